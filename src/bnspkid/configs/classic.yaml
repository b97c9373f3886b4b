# El Khoury, Laurent, Meignier and Petitrenaud, ICASSP 2012. It needs no download.
# The paper's recogniser is not public: give a transcript, or add `recognizer: whisper`.
extends: null
diarizer: bic
gender: gmm
scorer: gmm-ubm
voice_belief: cdf # eq. 6
sources: [captions, tree] # captions speak only when they are given
fusion:
  rule: conjunctive # eq. 2, unnormalised
  min_confidence: 0.1 # ours: the paper has none, and its Table 1 gives a name at 0.11
  min_alone: {words: 0.2} # ours: below it, most names from the words alone are wrong
  full_claim_seconds: 60 # ours: in eq. 5, a fragment takes the name that its anchor lost to conflict
