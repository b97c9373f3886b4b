"""Folders, turn lists, Kaldi folders, pyannote protocols, clips and scripts."""

import gzip
import json

import pytest

from bnspkid.core.audio import Audio
from bnspkid.core.errors import InputError
from bnspkid.core.timeline import Span, Turn, Word
from bnspkid.experiments.corpora.clips import read_clips
from bnspkid.experiments.corpora.episode import utterances
from bnspkid.experiments.corpora.folder import read_folder
from bnspkid.experiments.corpora.kaldi import read_kaldi
from bnspkid.experiments.corpora.mdtm import read_mdtm
from bnspkid.experiments.corpora.pyannote import read_pyannote
from bnspkid.experiments.corpora.scripts import read_scripts
from bnspkid.formats.audio import write_flac

RTTM = "SPEAKER a 1 0 1 <NA> <NA> Ann_Lee <NA>\nSPEAKER a 1 1 1 <NA> <NA> speaker#1 <NA>\n"


def lay_out(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            write_flac(Audio([0.1] * 32_000), folder / name)
        else:
            (folder / name).write_text(text)


def test_a_folder(tmp_path):
    words = {"language": "en", "segments": [{"start": 1.2, "end": 1.8, "text": "Hello"}]}
    lay_out(tmp_path, {"a.FLAC": None, "a.rttm": RTTM, "a.json": json.dumps(words)})
    lay_out(tmp_path, {"a.uem": "a 1 0 1.5", "._a.wav": "", "README.txt": "", "names.csv": ""})
    lay_out(tmp_path, {"old/a.b.flac": None, "old/a.b.rttm": RTTM, "voices/Ann.flac": None})
    first, second = read_folder(path=tmp_path)
    assert (first.uri, first.scored, first.reference.language) == ("a", (Span(0, 1.5),), "en")
    assert first.reference.words == (Word(1.2, 1.8, "Hello", "speaker#1"),)
    assert first.automatic_words == (Word(1.2, 1.8, "Hello"),)
    assert (second.uri, second.scored) == ("old/a.b", None)
    assert read_folder(path=tmp_path / "a.FLAC") == [first]
    speakers = [utterance.speaker for utterance in utterances([first, second])]
    assert speakers == ["ann lee", "a/speaker#1", "ann lee", "old/a.b/speaker#1"]


def test_a_folder_lists_all_that_is_missing(tmp_path):
    with pytest.raises(InputError, match="no recordings"):
        read_folder(path=tmp_path)
    lay_out(tmp_path, {"a.flac": None, "b.flac": None, "c.rttm": RTTM})
    with pytest.raises(InputError, match=r"a\.rttm.*b\.rttm.*c\.wav"):
        read_folder(path=tmp_path)


def test_mdtm_with_uem(tmp_path):
    turns = "NA 1 0 1 speaker NA adult_female Ann\n001 1 0 2 speaker NA 3 Bo\n"
    lay_out(tmp_path, {"x.mdtm": turns, "x.uem": "NA 1 0 9", "x.lst": "NA\n", "w/na.flac": None})
    options = {"path": tmp_path / "x.mdtm", "uem": tmp_path / "x.uem", "audio": tmp_path}
    (show,) = read_mdtm(**options, shows=tmp_path / "x.lst")
    assert (show.audio.name, show.scored, show.genders) == (
        "na.flac",
        (Span(0, 9),),
        {"Ann": "female"},
    )
    with pytest.raises(InputError, match=r"001 in .*uem; audio of 001"):
        read_mdtm(**options)


def test_kaldi_samples(shared):
    folder = shared / "data/formats"
    facts = json.loads((folder / "facts.json").read_text("utf-8"))
    for name in ("mini_librispeech", "mini_librispeech2"):
        fact = facts[f"kaldi/{name}/segments"]
        episodes = read_kaldi(path=folder / "kaldi" / name, audio=False)
        turns = [turn for e in episodes for turn in e.reference.turns]
        assert (len(episodes), len(turns)) == (fact["recordings"], fact["utterances"])
        assert len({speaker for e in episodes for speaker in e.genders}) == fact["speakers"]
        assert sum(turn.duration for turn in turns) == pytest.approx(fact["seconds"])
        assert sum(len(e.reference.words) for e in episodes) == fact["words"]


def test_kaldi_paths_are_found_and_commands_never_run(tmp_path):
    data = tmp_path / "data" / "train"
    lay_out(tmp_path, {"my audio/a.flac": None})
    lay_out(data, {"wav.scp": "u my audio/a.flac\n", "utt2spk": "u Ann\n"})
    (show,) = read_kaldi(path=data)
    assert (show.audio, show.reference.turns) == (
        tmp_path / "my audio/a.flac",
        (Turn(0, 2, "Ann"),),
    )
    lay_out(data, {"wav.scp": f"u touch {tmp_path / 'ran'} |\n"})
    with pytest.raises(InputError, match="commands are never run"):
        read_kaldi(path=data)
    assert not (tmp_path / "ran").exists()


def test_pyannote_samples(shared):
    pytest.importorskip("pyannote.database")
    database = shared / "data/formats/database_yml/mini/database.yml"
    protocol = "MyDatabase.SpeakerDiarization.MySpeakerDiarization"
    episodes = read_pyannote(database=database, protocol=protocol, subset="train", audio=False)
    assert [turn.speaker for e in episodes for turn in e.reference.turns] == [
        "speaker_A",
        "speaker_B",
    ]


def test_pyannote_audio_regions_and_errors(tmp_path):
    pytest.importorskip("pyannote.database")
    part = {"uri": "x.lst", "annotation": "x.rttm", "annotated": "x.uem"}
    protocols = {"Lab": {"SpeakerDiarization": {"P": {"scope": "global", "test": part}}}}
    text = json.dumps({"Databases": {"Lab": "{uri}.flac"}, "Protocols": protocols})
    lay_out(tmp_path, {"d.yml": text, "x.lst": "a", "x.rttm": RTTM, "x.uem": "a 1 0 2"})
    options = {"database": tmp_path / "d.yml", "protocol": "Lab.SpeakerDiarization.P"}
    with pytest.raises(InputError, match="audio of a"):
        read_pyannote(**options, subset="test")
    lay_out(tmp_path, {"a.flac": None})
    (show,) = read_pyannote(**options, subset="test")
    assert (show.audio, show.scored) == (tmp_path / "a.flac", (Span(0, 2),))
    with pytest.raises(InputError, match="the train set"):
        read_pyannote(**options, subset="train")


def test_clips(tmp_path):
    index = "file\tgroup\tspeaker\tsex\tseconds\na.flac\tx\t001\tF\t2\nb.flac\ty\t2\tM\t1\n"
    lay_out(tmp_path, {"index.tsv": index, "a.flac": None})
    (clip,) = read_clips(index=tmp_path / "index.tsv", group="x")
    assert (clip.reference.turns, clip.genders) == ((Turn(0, 2, "001"),), {"001": "female"})
    for group, message in {"y": "missing .*b.flac", "z": "use x, y"}.items():
        with pytest.raises(InputError, match=message):
            read_clips(index=tmp_path / "index.tsv", group=group)


def test_scripts(tmp_path):
    script = {"id": "a", "language": "en", "turns": [{"speaker": "Ann", "text": "a b c"}]}
    path = tmp_path / "a.jsonl.gz"
    path.write_bytes(gzip.compress(json.dumps(script).encode()))
    assert read_scripts(files=[path])[0].reference.turns == (Turn(0, 1, "Ann"),)
    path.write_text("{}")
    with pytest.raises(InputError, match="gzipped JSON lines"):
        read_scripts(files=[path])
