# yaml-language-server: $schema=../schema.json
# The sound, voice and caption models of src/bnspkid/models, each under its file's name.
vars:
  data: null # the folder with speech/, wild/, transcripts/, annotations/ and repere-automatic/
  replay: null # the folder that benchmarks/make_replay.py wrote; only dev and the gallery are read
  music: null # the folder with singularity/ and others/: see the README
  campplus: null # the ONNX file of CAM++

corpus:
  speech: {use: clips, index: "${data}/speech/index.tsv", group: train}
  dev: {use: folder, path: "${replay}/dev"}
  transcripts:
    use: scripts
    files:
      - "${data}/transcripts/train/de-bundestag.jsonl.gz"
      - "${data}/transcripts/train/en-australia-pm.jsonl.gz"
      - "${data}/transcripts/train/en-changelog.jsonl.gz"
      - "${data}/transcripts/train/en-cnn-tonight-inferred.jsonl.gz"
      - "${data}/transcripts/train/en-cnn10.jsonl.gz"
      - "${data}/transcripts/train/en-cnn2018.jsonl.gz"
      - "${data}/transcripts/train/en-debates.jsonl.gz"
      - "${data}/transcripts/train/en-earnings21.jsonl.gz"
      - "${data}/transcripts/train/en-fox2018.jsonl.gz"
      - "${data}/transcripts/train/en-msnbc2018.jsonl.gz"
      - "${data}/transcripts/train/en-npr-planet-money.jsonl.gz"
      - "${data}/transcripts/train/en-tv-interviews-2016.jsonl.gz"
      - "${data}/transcripts/train/es-mananeras.jsonl.gz"
      - "${data}/transcripts/train/fr-assemblee.jsonl.gz"
      - "${data}/transcripts/train/fr-fredsum.jsonl.gz"
  television:
    - &dev2
      use: mediaeval
      automatic: "${data}/repere-automatic"
      annotations: "${data}/annotations/repere"
      subset: dev2
    - {<<: *dev2, subset: test1}

models:
  ubm: {use: ubm, data: speech}
  gender: {use: gender, data: speech}
  overlap: {use: overlap, data: speech}
  sound: &sound {use: sound, data: speech, music: ["${music}/singularity", "${music}/others"]}
  songs: {<<: *sound, songs: 0.45}
  builtin:
    use: ivector
    data: speech
    features: # three extractors, whose vectors are joined: the telephone band, and two wide ones
      - {coefficients: 20, energy: false, bands: 40, low: 230, high: 3600, normalisation: none}
      - {coefficients: 20, energy: false, bands: 64, high: 7600, normalisation: none}
      - {coefficients: 20, energy: false, bands: 64, high: 7600, normalisation: cmvn}
    components: 128
    rank: 200
    iterations: 3
    piece_seconds: 4
    excerpt_seconds: 20
    speeds: [0.9, 1.0, 1.1]
    channels: 3
    music: ["${music}/singularity"]
    pool_channels: true
    dimensions: 200
    shrinkage: 0.1

  caption-names:
    use: caption-names
    data: transcripts
    captions: "${data}/screen/captions-train.jsonl"
    surnames: "${data}/names/surnames-us-2010.tsv.gz"
  captions: {use: captions, data: television}

  calibrations/classic.gmm-ubm:
    use: calibration
    stage: scorer
    config: classic
    model: "${models.ubm}"
    data: dev
    gallery: "${replay}/voices"
    others: speech
    cohort: 40
  calibrations/campplus.cosine: &cosine
    use: calibration
    stage: scorer
    model: "${campplus}"
    data: dev
    gallery: "${replay}/voices"
    galleries: &real ["${data}/wild"] # only weights are fitted on these; no voice of theirs is kept
    others: speech
    cohort: 150
  # On real voices this model finds lookalikes, and its diarizer merges them. With 30 other voices
  # in the prior, its confidences hold on the automatic turns of other montages than the reported one.
  calibrations/builtin.cosine: {<<: *cosine, model: "${models.builtin}", other_voices: 30}
  calibrations/campplus.neural:
    {use: calibration, stage: diarizer, model: "${campplus}", data: dev, galleries: *real}
  # The built-in model hardly tells the real voices apart, and their scale would blunt it on all.
  calibrations/builtin.neural:
    {use: calibration, stage: diarizer, model: "${models.builtin}", data: dev}
