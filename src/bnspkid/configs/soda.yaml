# SODA, in Table 1 and section 2.3 of Charlet, Poignant, Bredin, Fredouille and Meignier,
# "What Makes a Speaker Recognizable in TV Broadcast?". It names by the voice alone.
# No model is shipped: a recipe trains one as `training` says. "Ours" marks the paper's silences.
extends: null

# I-vector clustering by integer linear programming, after the BIC steps.
# Ours: the BIC settings; it uses the model below, and its threshold is calibrated on the dev set.
diarizer: ilp

scorer:
  use: plda # after Eigen Factor Radial normalisation. Ours: two iterations, two-covariance PLDA
  least_seconds: 60
  most_seconds: 720 # one i-vector. Ours: of the first 12 min

# Each cluster takes its own best-scoring name, so a person who is split in two keeps both parts.
# The paper normalises no scores: recipes/repere calibrates with no T-norm cohort.
fusion:
  exclusive: false
  min_confidence: 0.5 # ours: the paper's task is open-set, but it gives no rule for strangers

training:
  use: ivector
  features:
    use: cepstra
    kind: mfcc
    coefficients: 19
    energy: false
    deltas: true
    delta_energy: true
    double_deltas: 11
    normalisation: cmvn
    bands: 24 # ours, from 20 Hz to 8 kHz, on the frames that an energy detector keeps
  components: 1024 # diagonal, gender independent
  rank: 300
  iterations: 3 # ours: EM with minimum divergence, from principal components
  plda: true
  shrinkage: 0.1 # ours
  # The paper has 4,150 sessions of 680 speakers. Ours, for a corpus with few sessions a speaker:
  # 30 s of each recording, as it is and through one random channel, in pieces of 10 s.
  excerpt_seconds: 30
  channels: 1
  piece_seconds: 10
