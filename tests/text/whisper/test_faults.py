import numpy as np
import pytest

from bnspkid.core.audio import RATE, Audio
from bnspkid.core.timeline import Span
from bnspkid.text.whisper.faults import (
    before_loop,
    is_invented,
    skipped,
    without_overrun,
    without_strays,
)
from bnspkid.text.whisper.network import Aligned, Decoded
from bnspkid.text.whisper.windows import Window
from bnspkid.text.whisper.words import Heard, place, timed_words


def heard(start, end):
    return Heard(" word", (0,), start, end, 0.0)


@pytest.mark.parametrize("period", [1, 2, 7, 40])
def test_a_loop_is_cut_after_its_first_round(period):
    opening, phrase = [900, 901, 902], list(range(period))
    assert before_loop((opening + phrase * 224)[:224]) == opening + phrase


def test_repeats_that_people_make_are_kept():
    for tokens in ([], [1], [5, 11] * 5 + [13], list(range(20)) * 2):
        assert before_loop(tokens) == tokens


def test_invented_text_is_told_from_hard_speech():
    assert is_invented(Decoded([1] * 5, -0.4, 0.9), 20)  # a stock phrase over silence
    assert is_invented(Decoded([1], -3.0, 0.1), 20)  # "Music"
    assert not is_invented(Decoded([1] * 70, -0.4, 0.9), 20)  # clear words over music
    assert not is_invented(Decoded([1] * 70, -1.3, 0.1), 20)  # a bad line


def test_words_piled_up_at_the_end_are_dropped():
    words = [heard(0, 1), heard(1, 1), heard(1, 2), heard(2, 2)]
    assert without_overrun(words) == words
    assert without_overrun([*words, heard(2, 2)]) == words[:3]


def test_a_second_saying_that_takes_no_time_is_dropped():
    texts = "we meet our goal we meet our goal but".split()  # noqa: SIM905
    times = [0, 1, 2, 3, 4, 4, 4, 4, 4.2, 5]
    words = [Heard(t, (0,), *times[at : at + 2], 0.0) for at, t in enumerate(texts)]
    assert " ".join(word.text for word in without_overrun(words)) == "we meet our goal but"


def test_sound_without_words_is_found_and_silence_is_not():
    samples = np.random.default_rng(0).normal(0, 0.1, 12 * RATE)
    samples[2 * RATE : 6 * RATE] = 0
    assert skipped([heard(0, 2), heard(6, 8)], Audio(samples)) == [Span(8, 12)]


def test_a_word_across_a_join_goes_to_one_side():
    window, speech = Window((Span(0, 5.2), Span(59.8, 70))), [Span(0, 5), Span(60, 70)]
    word = place(heard(4.9, 5.7), window, speech)
    assert (word.start, word.end, word.text) == (60, 60.3, "word")
    assert word.recognised and word.confidence == 1


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", " Jean-Luc O'Brien's here, at 3.5%.", "Jean-Luc O'Brien's here, at 3.5%."),
        ("fr", " Il dit : « Éloïse ? » - Oui.", "Il dit: «Éloïse?» -Oui."),
        ("en", " ...", ""),
        ("zh", "你，好。", "你， 好。"),
    ],
)
def test_punctuation_joins_the_words(tokenizer, language, text, expected):
    tokens = tokenizer.encode(text)
    aligned = Aligned(np.arange(len(tokens) + 1) / 10, np.zeros(len(tokens)))
    words = timed_words(tokens, aligned, tokenizer, language)
    assert ["".join(word.text.split()) for word in words] == expected.split()


def test_an_unsure_word_alone_in_skipped_speech_hides_no_gap():
    noise = Audio(np.random.default_rng(0).normal(0, 0.1, 5 * RATE).astype(np.float32))
    stray, rest = Heard(" Well,", (0,), 1.0, 1.6, -1.0), [heard(2.8, 4), heard(4, 5)]
    assert skipped([stray, *rest], noise) == []
    assert without_strays([stray, *rest], noise) == rest
    sure = [heard(1.0, 1.6), *rest]
    assert without_strays(sure, noise) == sure
    paused = Audio(noise.samples * (np.abs(np.arange(5 * RATE) / RATE - 1.3) < 0.3))
    assert without_strays([stray, *rest], paused) == [stray, *rest]
