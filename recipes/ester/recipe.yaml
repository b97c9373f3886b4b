# yaml-language-server: $schema=../schema.json
# El Khoury, Laurent, Meignier and Petitrenaud, ICASSP 2012: Tables 2, 3 and 4.
vars:
  ester: null # the folder of ELRA's ESTER 1 release
  ester_annotations: null # the MDTM, UEM and list files of pyannote.db.ester

corpus:
  train: {use: ester, root: "${ester}", annotations: "${ester_annotations}", subset: ester1.trn}
  dev: {use: ester, root: "${ester}", annotations: "${ester_annotations}", subset: ester1.dev}
  test: {use: ester, root: "${ester}", annotations: "${ester_annotations}", subset: ester1.tst}
  # What the tree learns from: the training set's transcripts.
  text: {use: ester, root: "${ester}", annotations: "${ester_annotations}", subset: ester1.trn}

gallery: {from: train, least_seconds: 120} # section 4.1: speakers with 2 minutes of records
names: {from: [train, dev, test]} # section 4.1: the full names of all the speakers

models:
  ubm: {use: ubm, data: train}
  tree: {use: tree, data: text}

calibration: {data: dev, cohort: train, cohort_size: 40}

systems:
  transcript+gmm:
    extends: classic
    recognizer: whisper # the paper's own recogniser is not public
    scorer: {use: gmm-ubm, model: "${models.ubm}"}
    sources: [{use: tree, model: "${models.tree}"}]
  transcript: {extends: transcript+gmm, scorer: null}
  gmm: {extends: transcript+gmm, sources: []}
  as-published: # transcript+gmm with none of the departures that `classic` makes
    extends: transcript+gmm
    diarizer:
      music_first: false
      segmental_bic: false
      cluster_penalty: 3 # the paper gives none; this one suits the usual criterion
      clr_normalisation: cmvn
      clr_by_gender: true
    sources: [{use: tree, model: "${models.tree}", min_mass: 0}]
    fusion: {min_confidence: 0, min_alone: {words: 0}, full_claim_seconds: 0}
  default: {extends: default, calibrate: false}

conditions:
  reference: {turns: reference, words: reference}
  automatic: {turns: automatic, words: automatic}

reports:
  ester-table-2:
    use: corpus
    sets: [train, dev, test]
    paper: {train: [76, 7416, 11292], dev: [30, 2931, 4533], test: [10, 1082, 1541]}
  ester-table-3:
    use: errors
    systems: [transcript, gmm, transcript+gmm, as-published, default]
    paper: # Sub, Del, Ins, Err
      reference:
        transcript: [3.57, 6.29, 0.20, 10.06]
        gmm: [1.82, 58.05, 2.20, 62.07]
        transcript+gmm: [1.31, 0.94, 2.40, 4.65]
        as-published: [1.31, 0.94, 2.40, 4.65]
      automatic:
        transcript: [14.25, 25.69, 1.24, 41.17]
        gmm: [2.67, 57.15, 3.13, 62.95]
        transcript+gmm: [13.85, 14.69, 4.17, 32.72]
        as-published: [13.85, 14.69, 4.17, 32.72]
  ester-table-4:
    use: errors
    enrolled_only: true
    systems: [transcript, gmm, transcript+gmm, as-published, default]
    paper:
      reference:
        transcript: [1.86, 6.47, 1.06, 9.39]
        gmm: [0.50, 8.94, 3.86, 13.31]
        transcript+gmm: [0.26, 0.88, 2.83, 3.98]
        as-published: [0.26, 0.88, 2.83, 3.98]
      automatic:
        transcript: [3.62, 13.14, 4.82, 21.58]
        gmm: [1.17, 8.22, 4.97, 14.36]
        transcript+gmm: [2.44, 2.92, 8.65, 14.01]
        as-published: [2.44, 2.92, 8.65, 14.01]
