# yaml-language-server: $schema=../schema.json
# The configs as they ship, with their own models and thresholds, on the simulated replay corpus.
extends: corpus.yaml

corpus: {train: null, text: null}

systems:
  default: {calibrate: false}
  default-voice: {extends: default, sources: []}
  default-words: {extends: default, scorer: null}
  builtin: {extends: default, voice_model: builtin}
  builtin-voice: {extends: builtin, sources: []}
  classic: {extends: classic, calibrate: false}
  classic-voice: {extends: classic, sources: []}
  classic-words: {extends: classic, scorer: null}

conditions:
  reference: {turns: reference, names: false}
  automatic: {names: false}
  reference+list: {turns: reference}
  automatic+list: {}

reports:
  default:
    use: errors
    systems: [default, default-words, builtin]
    conditions: [reference, automatic]
  classic:
    use: errors
    systems: [classic, classic-voice, classic-words]
    conditions: [reference+list, automatic+list]
  voice-alone:
    use: errors
    enrolled_only: true
    systems: [default-voice, builtin-voice]
    conditions: [reference]
  confidence:
    use: speakers
    systems: [default]
    conditions: [reference, automatic]
