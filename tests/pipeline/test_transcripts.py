"""Given words, turns and captions against the example's sound. The recognizer knows the script."""

import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import bnspkid
from bnspkid import Audio, Caption, Turn, Word
from bnspkid.core.errors import InputError
from bnspkid.core.stages import Transcript
from bnspkid.formats import table
from bnspkid.formats.audio import read_audio
from bnspkid.text.anchoring import anchors, retimed
from bnspkid.text.synchrony import FRAME, Synchrony

CASES = Path(__file__).parents[1] / "formats" / "cases"


class Hearer:
    """Hears the true words inside the turns, but for one in six."""

    def __init__(self, words):
        self.words = [replace(w, text="uh") if at % 6 == 5 else w for at, w in enumerate(words)]
        self.seconds = 0

    def transcribe(self, recording, speech, *, language, names):
        self.seconds += sum(turn.duration for turn in speech)
        inside = (w for w in self.words if any(t.start - 0.2 < w.start < t.end for t in speech))
        return Transcript(tuple(inside), "en")


@pytest.fixture(scope="module")
def news(examples):
    turns, words = (table.read(examples / f"newscast.{kind}")[0] for kind in ("rttm", "json"))
    return read_audio(examples / "newscast.opus"), turns.turns, words.words


def identify(audio, turns, transcript, recognizer=None, **options):
    config = {"recognizer": recognizer, "scorer": None, "sources": []}
    return bnspkid.identify(audio, turns=turns, transcript=transcript, config=config, **options)


def warped(spans, warp):
    return tuple(replace(span, start=warp(span.start), end=warp(span.end)) for span in spans)


def said(show):
    return [(word.speaker, word.text) for word in show.words]


@pytest.fixture(scope="module")
def true(news, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BNSPKID_CACHE", str(tmp_path_factory.mktemp("cache")))
        return identify(*news[:2], Transcript(news[2], "en"))


def test_a_transcript_that_fits_is_neither_moved_nor_recognised(news):
    audio, turns, words = news
    hearer = Hearer(words)
    show = identify(audio, turns, Transcript(words, "en"), hearer)
    assert [(w.start, w.end) for w in show.words] == [(w.start, w.end) for w in words]
    assert (hearer.seconds, show.notes) == (0, ())


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("newscast-late.srt", "was 6.0 s late"),
        ("newscast-timecode.srt", "10:00:00 was taken off"),
        ("newscast-credit.json", 'nobody speaks and were left out: "Thanks for watching!'),
    ],
)
def test_the_sound_alone_mends_these(news, true, name, note):
    show = identify(*news[:2], CASES / name)
    assert said(show) == said(true)
    assert note in " ".join(show.notes)


def test_another_voice_before_the_show_gets_no_words(news, true, examples):
    audio, turns, words = news
    other = read_audio(examples / "dev/evening.opus").crop(5, 20)
    turns = (Turn(0, 15, "other"), *warped(turns, lambda time: time + 15))
    show = identify(Audio(np.r_[other.samples, audio.samples]), turns, Transcript(words, "en"))
    assert [w.start - 15 for w in show.words] == pytest.approx([w.start for w in words], abs=0.2)
    assert "speaker#1" not in {word.speaker for word in show.words}


@pytest.mark.parametrize(
    ("warp", "note"),
    [
        (lambda t: t * 1.04, "s late at its end"),
        (lambda t: t * 0.96, "s early at its end"),
        (lambda t: t + 6 + 4 * np.sin(t / 9), "moved to fit"),
    ],
)
def test_drift_and_a_wandering_lag_are_undone(news, true, warp, note):
    audio, turns, words = news
    show = identify(audio, turns, Transcript(warped(words, warp), "en"), Hearer(words))
    assert said(show) == said(true)
    assert note in show.notes[0]


def test_an_inserted_advert_gets_no_words(news, examples):
    audio, turns, words = news
    cut, advert = turns[3].start - 0.1, read_audio(examples / "dev/evening.opus").crop(5, 35)
    samples = np.r_[audio.crop(0, cut).samples, advert.samples, audio.crop(cut, 999).samples]
    turns, heard = (warped(spans, lambda t: t + 30 * (t > cut)) for spans in (turns, words))
    turns = (*turns, Turn(cut, cut + 30, "advert"))
    show = identify(Audio(samples), turns, Transcript(words, "en"), Hearer(heard))
    assert [w.start for w in show.words] == pytest.approx([w.start for w in heard], abs=0.3)
    assert "such as an advert" in show.notes[0]


def test_untimed_text_is_aligned_or_else_refused(news, true, tmp_path):
    audio, turns, words = news
    path = tmp_path / "script.txt"
    path.write_text(" ".join(word.text for word in words), encoding="utf-8")
    show = identify(audio, turns, path, Hearer(words))
    assert said(show) == said(true)
    assert not any(word.recognised for word in show.words)
    with pytest.raises(InputError, match="no recognizer"):
        identify(audio, turns, path)


@pytest.mark.parametrize("recognises", [True, False])
def test_another_show_s_words_are_refused(news, examples, recognises):
    (heard,) = table.read(examples / "dev/evening.json")
    evening = examples / "dev/evening"
    with pytest.raises(InputError, match=r"not those of this recording|recording ends at 1:10"):
        identify(
            evening.with_suffix(".opus"),
            evening.with_suffix(".rttm"),
            examples / "newscast.json",
            Hearer(heard.words) if recognises else None,
        )
    if recognises:
        with pytest.raises(InputError, match="not those of this recording"):
            identify(*news[:2], examples / "dev/evening.json", Hearer(news[2]))


def test_turns_and_captions_outside_the_recording(news):
    audio, turns, _ = news
    captions = [Caption(36_005, 36_009, "Helen Marsh")]
    show = identify(audio, warped(turns, lambda t: t + 36_000), None, captions=captions)
    assert [t.start for t in show.turns] == pytest.approx([t.start for t in turns])
    assert show.result.layers.captions[0].start == 5
    with pytest.raises(InputError, match="the turns run from"):
        identify(audio, warped(turns, lambda t: t * 3), None)
    with pytest.raises(InputError, match="the captions run from"):
        identify(audio, turns, None, captions=[Caption(500, 505, "Helen Marsh")])


def test_a_long_debate_with_few_changes_fits_on_timing_alone(replay):
    show = replay / "test" / "test-french"
    (turns,), (given,) = (table.read(show.with_suffix(kind)) for kind in (".rttm", ".json"))
    hearer = Hearer(())
    found = identify(show.with_suffix(".flac"), turns.turns, show.with_suffix(".json"), hearer)
    assert ([w.start for w in found.words], hearer.seconds) == ([w.start for w in given.words], 0)


def test_a_passage_that_was_cut_from_the_recording_is_left_out():
    rng = random.Random(0)
    words = [Word(at / 3, at / 3 + 0.3, f"w{rng.randrange(500)}") for at in range(150)]
    heard = [*words[:50], *warped(words[100:], lambda time: time - 50 / 3)]
    assert retimed(words, heard, anchors(words, heard), 34) == [
        *heard[:50],
        *[None] * 50,
        *heard[50:],
    ]


def test_a_recogniser_s_dict_is_a_transcript(news, true, examples):
    content = json.loads((examples / "newscast.json").read_bytes())
    assert said(identify(*news[:2], content)) == said(true)
    assert len(bnspkid.name(json.loads((CASES / "deepgram.json").read_bytes())).names) == 3


def test_words_that_a_file_gives_to_nobody_go_to_nobody_else():
    lines = [("A", "I'm Ann Lee."), ("?", "And I'm Bo Ray."), ("A", "Good evening.")]
    segments = [
        {"start": 3 * n, "end": 3 * n + 3, "speaker": who, "text": text}
        for n, (who, text) in enumerate(lines)
    ]
    speakers = [word.speaker for word in bnspkid.name({"segments": segments}).words]
    assert speakers[0] == speakers[-1] != speakers[3] == speakers[6]


class Deaf:
    """A diarizer that gives the turns that it was made with."""

    def __init__(self, turns):
        self.turns = turns

    def diarize(self, recording, *, speakers=None):
        return list(self.turns)


@pytest.mark.parametrize("audible", [True, False])
def test_a_speaker_whom_the_diarizer_missed_keeps_their_words(news, true, audible):
    audio, turns, words = news
    samples, missed = audio.samples.copy(), turns[1]
    if not audible:
        samples[int(missed.start * audio.rate) : int(missed.end * audio.rate)] *= 0.01
    diarizer = Deaf([turn for turn in turns if turn != missed])
    config = {"diarizer": diarizer, "recognizer": None, "scorer": None, "sources": []}
    show = bnspkid.identify(Audio(samples), transcript=Transcript(words, "en"), config=config)
    if audible:
        assert said(show) == said(true)
        assert "a speaker of its own" in show.notes[0]
    else:
        assert len(show.speakers) == 2
        assert "nobody speaks" in show.notes[-1]


def debate(seed, hours):
    """Quick exchanges between long monologues. The words do not follow the sound's level."""
    rng, turns, words, time = random.Random(seed), [], [], 0.0
    while time < 3600 * hours:
        start = time
        for _ in range(70 if len(turns) % 60 == 59 else rng.randint(1, 3)):
            words.append(Word(time, (time := time + rng.uniform(2, 7)), "sentence."))
            time += 0.2
        turns.append(Turn(max(start + rng.gauss(0, 0.15), 0), time - 0.2, f"s{len(turns) % 3}"))
    return words, np.random.default_rng(seed).normal(size=round(time / FRAME)), turns


def test_a_long_show_with_monologues_fits_unless_a_part_is_off():
    words, levels, turns = debate(0, 5)
    assert Synchrony(words, levels, turns).fits()
    off = [w if not 3000 < w.start < 4000 else warped([w], lambda t: t + 2)[0] for w in words]
    assert not Synchrony(off, levels, turns).fits()


def test_another_episode_that_ends_at_the_same_time_does_not_fit():
    for seed in range(10):
        (_, levels, turns), (words, *_) = debate(seed, 0.4), debate(seed + 10, 0.4)
        scale = turns[-1].end / words[-1].end
        assert not Synchrony(warped(words, lambda t, by=scale: t * by), levels, turns).fits()


def test_a_delay_too_small_to_show_at_the_end_is_undone(news):
    audio, turns, words = news
    show = identify(audio, turns, Transcript(warped(words, lambda t: t + 1.8), "en"))
    assert [w.start for w in show.words] == pytest.approx([w.start for w in words], abs=0.25)


@pytest.mark.parametrize("lag", [0, 9, -12, 40])
def test_captions_on_another_clock_still_name_the_right_speakers(lag):
    names = ["Maria Novak", "Peter Lund", "Ruth Calloway", "Tomas Okafor", "Irene Kowalczyk"]
    names += ["Helen Marsh", "Daniel Foster", "Laura Bennett"]
    rng, turns, captions, time = random.Random(1), [], [], 0.0
    for at, name in enumerate(names):
        start = time + rng.uniform(12, 30)
        turns += [Turn(time, start, "host"), Turn(start, time := start + 8, f"guest {at}")]
        captions.append(Caption(start + 1 + lag, start + 6 + lag, f"{name}\nResident"))
    show = bnspkid.name(bnspkid.Show(bnspkid.Result("news", tuple(turns))), captions=captions)
    assert [speaker.name for speaker in show.speakers] == [None, *names]
    assert ("the captions were about" in " ".join(show.notes)) == bool(lag)
    assert bnspkid.name(show).captions == show.captions
