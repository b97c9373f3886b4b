"""A show keeps all that is known of it, and gives the same answer when it is read again."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import pytest
import toys

import bnspkid
from bnspkid import Evidence, InputError, Show

SCRIPT = [("Ann Lee", "I'm Ann Lee"), ("Bob Ray", ""), ("Cy Dunn", ""), ("Ann Lee", "")]


@pytest.fixture
def audio(tmp_path):
    return toys.write_show(tmp_path / "news", SCRIPT)


@pytest.fixture
def hearing(toy_config):
    """A config whose recognizer hears the first speaker say "I'm Ed Fox"."""
    return {"extends": toy_config, "recognizer": "toys.Recognizer"}


def verdicts(show):
    return [(s.label, s.confidence, s.heard) for s in show.speakers]


def reloaded(show, folder):
    show.save(folder / "saved.json")
    return Show.load(folder / "saved.json")


def test_every_later_step_repeats_a_saved_result(audio, hearing, tmp_path):
    voices = toys.write_gallery(tmp_path / "voices", ["Bob Ray"])
    show = bnspkid.identify(audio, voices=voices, config=hearing)
    assert [(s.name, s.heard) for s in show.speakers[:2]] == [("Ed Fox", True), ("Bob Ray", False)]
    saved = tmp_path / "saved.json"
    assert reloaded(show, tmp_path).result == show.result
    assert "vectors" not in saved.read_text("utf-8")
    for again in (
        bnspkid.name(saved, config=hearing),
        bnspkid.name(saved, config=hearing, keep_names=True),
        bnspkid.identify(audio, turns=saved, transcript=saved, voices=voices, config=hearing),
    ):
        assert verdicts(again) == verdicts(show)
        assert again.words == show.words


def test_a_saved_result_keeps_the_list_that_it_was_named_from(audio, hearing, tmp_path):
    people = [bnspkid.Person("Edward Fox", ("Ed Fox",), {"party": "Green"}), "Zoe Quirk"]
    show = reloaded(bnspkid.identify(audio, names=people, config=hearing), tmp_path)
    again = bnspkid.name(show, config=hearing).speakers[0]
    assert (again.name, again.heard, again.fields) == ("Edward Fox", False, {"party": "Green"})
    assert "Quirk" not in (tmp_path / "saved.json").read_text("utf-8")


def test_a_list_that_is_stored_only_in_part_gives_the_answer_of_the_whole(audio, hearing, tmp_path):
    config = hearing | {"sources": ["toys.ListReader"]}
    show = bnspkid.identify(audio, names=["Ed Fox", "Zoe Quirk"], config=config)
    again = bnspkid.name(reloaded(show, tmp_path), config=config)
    assert verdicts(again) == verdicts(show)
    assert again.speakers[0].confidence == 0.8
    assert bnspkid.name(again, names=["Ed Fox"], config=config).speakers[0].confidence == 0.9


def test_a_heard_name_is_marked_and_enrolled_only_once_it_is_attested(audio, hearing, tmp_path):
    show, gallery = bnspkid.identify(audio, config=hearing), bnspkid.Gallery(tmp_path / "voices")
    assert "Ed Fox (heard)" in repr(show)
    assert "only heard" in show.explain("Ed Fox")
    show.save(tmp_path / "saved.json")
    assert json.loads((tmp_path / "saved.json").read_text("utf-8"))["speakers"][0]["heard"] is True
    with pytest.raises(InputError, match="only heard"):
        gallery.add_speaker(show, "Ed Fox")
    attested = (
        show.rename("Ed Fox", "Ed Fox"),
        bnspkid.name(show, hints=["Ed Fox"], config=hearing),
        bnspkid.name(show.edit_words(1, 2, "Ed Fox"), config=hearing),
    )
    for each in attested:
        gallery.add_speaker(each, "Ed Fox")
    assert gallery.names() == ["Ed Fox"]


@pytest.mark.parametrize("keep_names", [False, True])
def test_a_name_that_was_taken_away_stays_away(audio, hearing, tmp_path, keep_names):
    show = reloaded(bnspkid.identify(audio, config=hearing).rename("Ed Fox", None), tmp_path)
    assert bnspkid.name(show, config=hearing, keep_names=keep_names).names == []
    assert bnspkid.identify(audio, turns=show, config=hearing, keep_names=keep_names).names == []


def test_the_result_of_another_recording_is_refused(audio, hearing, tmp_path):
    show = bnspkid.identify(audio, config=hearing).rename("Ed Fox", "Ann Lee")
    other = toys.write_show(tmp_path / "other", [*SCRIPT[1:], *SCRIPT])
    with pytest.raises(InputError, match="give this recording's own"):
        bnspkid.identify(other, transcript=show, config=hearing)


def test_an_edited_word_is_read_by_the_sources(audio, hearing):
    show = bnspkid.identify(audio, config=hearing).edit_words(1.5, 2, "Fawkes")
    assert bnspkid.name(show, config=hearing).names == ["Ed Fawkes"]


def test_an_edit_by_hand_in_the_saved_file_is_kept(audio, hearing, tmp_path):
    bnspkid.identify(audio, config=hearing).rename("speaker#1", "Bob Ray").save(tmp_path / "a.json")
    document = json.loads((tmp_path / "a.json").read_text("utf-8"))
    document["turns"][2]["speaker"] = "Bob Ray"
    (tmp_path / "a.json").write_text(json.dumps(document))
    show = bnspkid.name(tmp_path / "a.json", config=hearing)
    assert [turn.speaker for turn in show.turns] == ["Ed Fox", "Bob Ray", "Ed Fox"]
    assert show.turns[1].end == document["turns"][2]["end"]


def test_the_order_of_the_sources_does_not_matter(audio, toy_config):
    class Screen:
        def spellings(self, case):
            return ["Zoé Roy"]

        def evidence(self, case):
            yield Evidence(case.turns[0].speaker, "ZOE ROY", 0.4, "captions")

    class Ear:
        def evidence(self, case):
            yield Evidence(case.turns[0].speaker, "Zoe Roy", 0.5, "lab", heard=True)
            yield from (Evidence(case.turns[1].speaker, n, 0.2, "lab") for n in case.known)

    first, second = (
        bnspkid.identify(audio, config={"extends": toy_config, "sources": list(sources)}).result
        for sources in permutations([Screen(), Ear()])
    )
    assert (first.speakers, first.evidence) == (second.speakers, second.evidence)
    assert verdicts(Show(first))[0] == ("Zoé Roy", 0.7, False)
    assert first.speakers[1].beliefs == {"Zoé Roy": 0.2}


def test_a_part_that_a_source_cuts_off_gets_a_plain_id(audio, toy_config):
    class Cutter:
        def recut(self, case):
            *rest, last = case.turns
            return replace(case, turns=(*rest, replace(last, speaker="any label")))

        def evidence(self, case):
            yield Evidence(case.turns[-1].speaker, "Di Wu", 0.9, "lab")

    show = bnspkid.identify(audio, config={"extends": toy_config, "sources": [Cutter()]})
    assert show.speaker("Di Wu").ids == ("speaker#4",)


def test_a_step_is_repeated_for_its_own_code_and_for_no_other(tmp_path):
    package = tmp_path / "bnspkid"
    shutil.copytree(Path(bnspkid.__file__).parent, package, ignore=lambda *_: ["__pycache__"])
    script = (
        "from bnspkid.pipeline.code import code_key\n"
        "for module in 'text.whisper.recognizer', 'diarization.classic':\n"
        "    print(code_key(f'bnspkid.{module}', 'bnspkid.pipeline.recognition',"
        " leaving='bnspkid.pipeline'))"
    )

    def keys_after_changing(pattern):
        for file in package.glob(pattern):
            file.write_bytes(file.read_bytes() + b"\n")
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split()

    words, turns = keys_after_changing("nothing")
    assert keys_after_changing("report/**/*.css") == [words, turns]
    assert keys_after_changing("fusion/*.py") == [words, turns]
    new_words, same_turns = keys_after_changing("text/whisper/*.py")
    assert (new_words != words, same_turns) == (True, turns)
    assert keys_after_changing("models/ubm.safetensors")[1] != turns


def test_a_config_extends_the_default_unless_it_says_otherwise(tmp_path):
    (tmp_path / "lab.yaml").write_text("fusion: {min_confidence: 0.8}")
    config, default = bnspkid.load_config(tmp_path / "lab.yaml"), bnspkid.load_config()
    assert (config.sources, config.fusion["min_confidence"]) == (default.sources, 0.8)
    (tmp_path / "both.yaml").write_text("extends: [classic, lab.yaml]")
    assert bnspkid.load_config(tmp_path / "both.yaml").recognizer is None
    (tmp_path / "bare.yaml").write_text("extends: null\ndiarizer: bic")
    assert bnspkid.load_config(tmp_path / "bare.yaml").sources == []
