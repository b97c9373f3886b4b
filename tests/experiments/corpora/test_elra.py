"""ESTER and REPERE: the real annotations, and stand-ins for what ELRA sells."""

import shutil
from dataclasses import replace

import pytest

from bnspkid.core.audio import Audio
from bnspkid.core.errors import InputError
from bnspkid.core.names import is_anonymous, name_key
from bnspkid.experiments.corpora.elra import plain_label, read_ester, read_repere
from bnspkid.experiments.corpora.episode import Episode
from bnspkid.experiments.corpora.mediaeval import read_mediaeval
from bnspkid.formats.audio import read_audio, write_flac
from bnspkid.formats.segments import Segment, assemble, text_of

from ...standins import build_ester, build_repere

SCRIPT = [
    Segment(0.5, 4, "Zoé Lefèvre", "Bonsoir, avec Luc Petit, et Zoé Lefèvre ce soir."),
    Segment(4, 6, "speaker#7", "Le générique."),
    Segment(5, 8, "Luc Petit", "Merci à vous."),
]


@pytest.fixture
def episode(tmp_path):
    write_flac(Audio([0.1] * 128_000), tmp_path / "a.flac")
    return Episode(assemble("a", SCRIPT), tmp_path / "a.flac", genders={"Zoé Lefèvre": "female"})


def script_of(reference):
    said = {}
    for word in reference.words:
        who = "nobody" if is_anonymous(word.speaker) else name_key(word.speaker)
        said[who] = f"{said.get(who, '')} {word.text}".strip()
    return said


def hours(spans):
    return sum(span.duration for span in spans) / 3600


def test_repere_test2_is_the_papers(shared):
    episodes = read_repere(annotations=shared / "data/annotations/repere", subset="phase2.tst")
    named = [(e.uri, t) for e in episodes for t in e.reference.turns if not is_anonymous(t.speaker)]
    speakers = {(uri, turn.speaker) for uri, turn in named}
    speech = hours(turn for _, turn in named)
    assert (len(episodes), len(speakers)) == (62, 480)
    assert sum(uri in label for uri, label in speakers) == 5
    figures = speech, hours(s for e in episodes for s in e.scored), len(named) / 480
    assert figures == pytest.approx((9.98, 10.26, 6.19), abs=0.005)
    assert speech * 3600 / len(named) == pytest.approx(12.11, abs=0.005)


@pytest.mark.parametrize(("part", "length"), [("trn", 81.3), ("dev", 7.8), ("tst", 9.9)])
def test_esters_public_split(shared, part, length):
    episodes = read_ester(annotations=shared / "data/annotations/ester", subset=f"ester1.{part}")
    assert round(hours(span for e in episodes for span in e.scored), 1) == length
    assert not any(t.speaker.startswith(e.uri) for e in episodes for t in e.reference.turns)
    assert {sex for e in episodes for sex in e.genders.values()} == {"female", "male"}


def test_mediaevals_outputs(shared):
    data = shared / "data"
    episodes = read_mediaeval(
        automatic=data / "repere-automatic", annotations=data / "annotations/repere", subset="dev2"
    )
    lines = {
        k: (data / f"repere-automatic/{k}/dev2.MESeg").read_text("utf-8").splitlines()
        for k in ("speaker", "written", "spoken")
    }
    assert len(episodes) == 27
    assert sum(len(e.automatic_turns) for e in episodes) == len(lines["speaker"])
    assert sum(len(e.captions) for e in episodes) == len(lines["written"])
    starts = {(e.uri, round(w.start, 2)) for e in episodes for w in e.automatic_words}
    heard = [(row[0], float(row[1])) in starts for row in map(str.split, lines["spoken"])]
    assert sum(heard) > 0.98 * len(heard)


@pytest.mark.parametrize(
    ("label", "plain", "anonymous"),
    [
        ("show_Inconnu_3", "Inconnu_3", True),
        ("show_auditeur_2", "auditeur_2_speaker#1", True),
        ("show_Laura_show", "Laura_show", False),
        ("SHOW_Anne Roy", "Anne_Roy", False),
        ("Bono", "Bono", False),
    ],
)
def test_labels(label, plain, anonymous):
    assert (plain_label(label, "show"), is_anonymous(plain)) == (plain, anonymous)


@pytest.mark.parametrize(
    ("build", "read", "listed", "folder"),
    [
        (build_ester, read_ester, "ester1.tst", "test"),
        (build_repere, read_repere, "phase2.tst", "test2"),
    ],
)
def test_a_release_with_and_without_the_public_lists(
    tmp_path, episode, build, read, listed, folder
):
    standin = build(tmp_path, train=[episode] * 2, test=[episode])
    (both,) = read(root=standin.root, annotations=standin.annotations, subset=listed)
    (alone,) = read(root=standin.root, subset=folder)
    assert (both.uri, both.audio, both.scored) == (alone.uri, alone.audio, alone.scored)
    assert read_audio(both.audio).duration == 8
    assert script_of(alone.reference) == script_of(both.reference) == script_of(episode.reference)
    assert [(t.start, t.end) for t in both.reference.turns] == [(s.start, s.end) for s in SCRIPT]
    assert both.genders == {both.reference.turns[0].speaker: "female"}


def test_all_missing_files_are_listed_and_audio_is_optional(tmp_path, episode):
    standin = build_ester(tmp_path, test=[replace(episode, audio=None)] * 2)
    options = {"root": standin.root, "annotations": standin.annotations, "subset": "ester1.tst"}
    assert [(e.audio, len(e.reference.words)) for e in read_ester(**options, audio=False)] == [
        (None, 14)
    ] * 2
    shutil.rmtree(standin.root / "DATA")
    with pytest.raises(InputError, match=r"0301.*wav.*0302.*wav.*0301.*trs.*0302.*trs"):
        read_ester(**options)
    with pytest.raises(InputError, match=r"use ester1\.tst"):
        read_ester(annotations=standin.annotations, subset="test")


def test_words_that_two_snippets_share_come_once(tmp_path, episode):
    standin = build_repere(tmp_path, test=[episode])
    (show,) = read_mediaeval(
        automatic=standin.automatic, annotations=standin.annotations, subset="test2"
    )
    assert text_of(show.automatic_words).startswith(f"{SCRIPT[0].text} Le")
    assert show.automatic_words[2] == replace(episode.reference.words[2], speaker=None)
    assert [caption.text for caption in show.captions] == ["Zoe Lefevre", "Luc Petit"]
