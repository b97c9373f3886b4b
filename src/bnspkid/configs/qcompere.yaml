# QCOMPERE, in Table 1 and section 2.3 of Charlet, Poignant, Bredin, Fredouille and Meignier,
# "What Makes a Speaker Recognizable in TV Broadcast?". It names by the voice alone.
# No model is shipped: a recipe trains one as `training` says. "Ours" marks the paper's silences.
extends: null

# Multi-stage: BIC, then CLR on warped features within each gender and band. Ours: the threshold,
# and that a cluster whose gender or band is unclear may join either.
diarizer: { use: bic, clr_normalisation: warp, clr_by_gender: true, clr_threshold: 0.1 }

scorer:
  use: plda # after Eigen Factor Radial normalisation. Ours: two iterations, two-covariance PLDA
  least_seconds: 30 # one i-vector of all of a person's speech, however long

# Each cluster takes its own best-scoring name, so a person who is split in two keeps both parts.
# The paper normalises no scores: recipes/repere calibrates with no T-norm cohort.
fusion:
  exclusive: false
  min_confidence: 0.5 # ours: the paper's task is open-set, but it gives no rule for strangers

training:
  use: ivector
  features:
    use: cepstra
    kind: plp
    coefficients: 15
    energy: false
    deltas: true
    delta_energy: true
    normalisation: warp # over a sliding window of 3 s
    bands: 24 # ours, from 20 Hz to 8 kHz, on the frames that an energy detector keeps
  components: 256 # diagonal; multilingual in the paper, here as the corpus is
  rank: 400
  iterations: 3 # ours: EM with minimum divergence, from principal components
  plda: true
  shrinkage: 0.1 # ours
  # The paper has 39,356 segments, about 15 a speaker. Ours, for a corpus with few sessions a
  # speaker: 30 s of each recording, as it is and through one random channel, in pieces of 10 s.
  excerpt_seconds: 30
  channels: 1
  piece_seconds: 10
