# yaml-language-server: $schema=../schema.json
# The text models in src/bnspkid/models. They take about an hour of CPU and 5 GB, nearly all of it
# for the text encoder, on a processor with bfloat16. `models.context.encoder=null` leaves it out.
vars:
  data: null # the folder with transcripts/, annotations/ and repere-automatic/

corpus:
  news:
    use: scripts
    files:
      - &money "${data}/transcripts/train/en-npr-planet-money.jsonl.gz"
      - &earnings "${data}/transcripts/train/en-earnings21.jsonl.gz"
      - &fredsum "${data}/transcripts/train/fr-fredsum.jsonl.gz"
      - "${data}/transcripts/train/en-cnn10.jsonl.gz"
      - "${data}/transcripts/train/en-cnn2018.jsonl.gz"
      - "${data}/transcripts/train/en-fox2018.jsonl.gz"
      - "${data}/transcripts/train/en-msnbc2018.jsonl.gz"
  talk:
    use: scripts
    files:
      - &changelog "${data}/transcripts/train/en-changelog.jsonl.gz"
      - &tonight "${data}/transcripts/train/en-cnn-tonight-inferred.jsonl.gz"
      - &interviews "${data}/transcripts/train/en-tv-interviews-2016.jsonl.gz"
      - &assemblee "${data}/transcripts/train/fr-assemblee.jsonl.gz"
      - "${data}/transcripts/train/en-australia-pm.jsonl.gz"
      - "${data}/transcripts/train/en-debates.jsonl.gz"
      - "${data}/transcripts/train/de-bundestag.jsonl.gz"
  invented:
    use: scripts
    files:
      - written/de-news.jsonl.gz
      - written/en-packages.jsonl.gz
      - written/en-public.jsonl.gz
      - written/en-world.jsonl.gz
      - written/es-news.jsonl.gz
      - written/fr-news.jsonl.gz
  briefings: {use: scripts, files: ["${data}/transcripts/train/es-mananeras.jsonl.gz"]}
  television:
    - &dev2
      use: mediaeval
      automatic: "${data}/repere-automatic"
      annotations: "${data}/annotations/repere"
      subset: dev2
    - &test1 {<<: *dev2, subset: test1}
  for-the-tree:
    - use: scripts
      files: [*money, *earnings, *fredsum, *changelog, *tonight, *interviews, *assemblee]
    - *dev2
    - *test1

models:
  first-names: {use: first-names}
  tree: {use: tree, data: for-the-tree, patterns: [../../src/bnspkid/text/languages/fr/patterns.yaml]}
  context:
    use: context
    data: news
    written: invented
    background: talk
    partly_named: briefings
    excerpts: television
    synthetic: 1500
    encoder: cross-encoder/ms-marco-MiniLM-L6-v2
