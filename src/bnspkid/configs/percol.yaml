# PERCOL, in Table 1 and section 2.3 of Charlet, Poignant, Bredin, Fredouille and Meignier,
# "What Makes a Speaker Recognizable in TV Broadcast?". It names by the voice alone.
# No model is shipped: a recipe trains one as `training` says. "Ours" marks the paper's silences.
extends: null

# Two stages, with overlapped-speech detection. Ours: BIC, then CLR and Viterbi by turns.
diarizer: { use: bic, clr_rounds: 2, overlap: true }

scorer:
  use: wccn # cosine distance scoring after within-class covariance normalisation
  least_seconds: 30
  most_seconds: 150
  several: true # an i-vector for each 2 min 30, the last one 30 s or more. Ours: the best counts

# Each cluster takes its own best-scoring name, so a person who is split in two keeps both parts.
# The paper normalises no scores: recipes/repere calibrates with no T-norm cohort.
fusion:
  exclusive: false
  min_confidence: 0.5 # ours: the paper's task is open-set, but it gives no rule for strangers

training:
  use: ivector
  features:
    use: cepstra
    kind: lfcc
    coefficients: 19
    energy: false
    deltas: true
    delta_energy: true
    double_deltas: 11
    normalisation: cmvn
    bands: 24 # ours, from 20 Hz to 8 kHz, on the frames that an energy detector keeps
  components: 512 # diagonal, gender independent
  rank: 200
  iterations: 3 # ours: EM with minimum divergence, from principal components
  shrinkage: 0.1 # ours
  # The paper has 7,500 sessions of 1,200 speakers. Ours, for a corpus with few sessions a speaker:
  # 30 s of each recording, as it is and through one random channel, in pieces of 10 s.
  excerpt_seconds: 30
  channels: 1
  piece_seconds: 10
