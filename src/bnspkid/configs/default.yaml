# Neural diarization, CAM++ voices, Whisper, and a learned model of how names are said on air.
voice_model: auto
diarizer: neural
scorer: cosine
recognizer: whisper
screen: ocr
sources: [captions, context]
fusion:
  rule: dempster
  min_confidence: 0.5
  min_alone: {words: 0.6} # a wrong name is worse than none, and words alone err most
  merge_on: [voice, captions]
