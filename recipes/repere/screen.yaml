# yaml-language-server: $schema=../schema.json
# What the text on screen adds to the spoken names on REPERE, with nobody enrolled.
vars:
  repere: null # the folder of ELRA's REPERE release, with its videos
  repere_annotations: null

corpus:
  test: {use: repere, root: "${repere}", annotations: "${repere_annotations}", subset: phase2.tst}

systems:
  default: {extends: default}

conditions:
  sound: {screen: false}
  sound+screen: {screen: true}

reports:
  errors: {use: errors}
  speakers: {use: speakers}
