# yaml-language-server: $schema=../schema.json
# Charlet, Poignant, Bredin, Fredouille and Meignier: Tables 2 and 3, Figures 1 to 4.
vars:
  repere: null # the folder of ELRA's REPERE release
  repere_annotations: null # the MDTM, UEM and list files of pyannote.db.repere

corpus:
  train: {use: repere, root: "${repere}", annotations: "${repere_annotations}", subset: phase2.trn}
  dev: {use: repere, root: "${repere}", annotations: "${repere_annotations}", subset: phase2.dev}
  test: {use: repere, root: "${repere}", annotations: "${repere_annotations}", subset: phase2.tst}

gallery: {from: train, least_seconds: 30} # each system then applies its own rule of Table 1

systems: # each config's `training` section trains its voice model on the set `train`
  # The paper has no T-norm, so there is no cohort. Ours: the bar for strangers is fitted on `dev`.
  percol: {extends: percol, calibrate: {cohort: null}}
  qcompere: {extends: qcompere, calibrate: {cohort: null}}
  soda: {extends: soda, calibrate: {cohort: null}}

conditions:
  reference: {turns: reference, words: reference}
  automatic: {turns: automatic, words: automatic}

reports:
  repere:
    use: recognizability
    systems: [percol, qcompere, soda]
    conditions: [automatic, reference]
    paper_table_2: # mean Fm, the same in dictionary, out of it, in it, in it with Fm = 0
      percol: [36.1, 62.8, 200, 277, 79]
      qcompere: [38.1, 68.4, 209, 268, 63]
      soda: [35.1, 61.9, 204, 273, 86]
      oracle: [46.2, 72.2, 172, 305, 63]
    paper_table_3: # all characteristics, then the optimal subset; recognised, then not
      [[94.5, 93.4, 94.0], [75.8, 79.0, 77.4], [95.6, 94.6, 95.0], [80.0, 82.7, 81.4]]
