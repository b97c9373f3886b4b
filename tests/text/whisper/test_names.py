"""What is heard again, and what becomes of the two hearings."""

from collections import Counter
from itertools import pairwise

import pytest

from bnspkid.core.timeline import Span, Turn, Word
from bnspkid.text.whisper.biasing import Expected
from bnspkid.text.whisper.doubts import doubts, excerpts
from bnspkid.text.whisper.languages import Part, contradiction, is_fluent, label
from bnspkid.text.whisper.pooling import pooled
from bnspkid.text.whisper.splicing import spliced

FILLER = "and the river rose again that night as it does every spring. "


def heard(text, start=0.0):
    """Three words a second; "word/0.2" gives a confidence."""
    parts = [(*word.split("/"), "0.95")[:2] for word in text.split()]
    return [
        Word(start + at / 3, start + (at + 1) / 3, word, None, True, float(confidence))
        for at, (word, confidence) in enumerate(parts)
    ]


def text(words):
    return " ".join(word.text for word in words)


def heard_again(words, turns, names=()):
    chosen = excerpts(doubts(words, turns, "en", Expected(names)), words).spans
    return text(w for w in words if any(span.start < w.middle < span.end for span in chosen))


def test_an_unsure_name_at_a_hand_over_is_heard_again_and_a_sure_one_is_not():
    report = "Here is our correspondent Maria Okafer/0.2 in Lagos. "
    words = heard(FILLER * 20 + "So said President Barack Obama. " + report + FILLER * 20)
    change = next(word.end for word in words if word.text == "Lagos.")
    turns = [Turn(0, change, "a"), Turn(change, words[-1].end, "b")]
    again = heard_again(words, turns)
    assert "Maria Okafer" in again and len(again.split()) < 25
    assert heard_again(words, turns, ["Maria Okafer"]) == ""


def test_a_show_full_of_unsure_names_is_heard_again_within_a_share():
    names = [f"Thanks to Maria {a}o{b}ano/0.1 there. " for a in "BDKLMPRT" for b in "bdklmprt"]
    words = heard("".join(name + FILLER for name in names))
    turns = [Turn(at, at + 5, f"s{at}") for at in range(0, int(words[-1].end), 5)]
    assert 0.1 < len(heard_again(words, turns).split()) / len(words) < 0.16


def test_a_last_turn_that_ends_without_words_is_heard_again():
    words = heard(FILLER * 3)
    (doubt,) = doubts(words, [Turn(0, words[-1].end + 2, "a")], "en", Expected([]))
    assert doubt.span == Span(words[-1].end, words[-1].end + 2)


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        ("so fears a Rudd/0.6 comeback this year", "who fears a Rudd comeback this year"),
        ("who fears this year", "who fears a rude comeback this year"),
        ("who fears a Roode/0.01 comeback this year", "who fears a rude comeback this year"),
        ("We live here. We live here.", "who fears a rude comeback this year"),
        ("", "who fears a rude comeback this year"),
    ],
)
def test_the_second_hearing_wins_unless_it_skips_or_guesses(second, expected):
    first = heard("who fears a rude/0.3 comeback this year")
    assert text(spliced(first, heard(second), [Span(0, 3)], [first[3]], [])) == expected


def test_a_name_is_respelt_only_by_a_surer_hearing_and_a_refused_one_leaves_no_capital():
    first, core = heard("so Alex Blumberg/0.2 if you lose"), [Span(0.4, 1)]
    for name, expected in ("Lumber./0.1", "Blumberg if"), ("Bloomberg./0.3", "Bloomberg. If"):
        second = heard(f"so Alex {name} If you lose")
        assert expected in text(spliced(first, second, [Span(0, 2)], core, []))


def test_a_word_that_is_said_again_later_is_not_taken_for_the_same_saying():
    first = heard("we thank a/0.3 chef/0.3 Ran/0.2 gapper./0.1 Asha, you know")
    second = heard("we thank Asha Ran ga ppa. Usher, you know")
    said = text(spliced(first, second, [Span(0, 3)], [Span(0.7, 2.3)], []))
    assert said == "we thank Asha Ran ga ppa. Usher, you know"


def test_speech_that_was_skipped_by_a_change_of_speaker_is_heard_again():
    before = heard(FILLER * 20)
    change = before[-1].end
    words = before + heard(FILLER * 20, change + 6)
    talking = [Turn(0, change, "a"), Turn(change, words[-1].end, "b")]
    (core,) = excerpts(doubts(words, talking, "en", Expected(())), words).cores
    assert (core.start, core.end) == (change, change + 6)
    jingle = [talking[0], Turn(change + 6, words[-1].end, "b")]
    assert doubts(words, jingle, "en", Expected(())) == []


def test_a_lost_sign_off_is_added_and_a_listed_name_is_kept():
    first, second = heard("says Anna Meyer today."), heard("says Anna Myers today. Tom Lee, News.")
    words = spliced(first, second, [Span(0, 3)], [Span(1.4, 3)], [Span(0.34, 1)])
    assert text(words) == "says Anna Meyer today. Tom Lee, News."
    assert all(a.end <= b.start for a, b in pairwise(words))


def pool(said, names=(), earlier=None):
    words = heard(said)
    return text(pooled(words, heard(earlier) if earlier else words, "en", Expected(names)))


def test_two_spellings_of_a_reporter_become_one():
    said = "Here is Ayesha/0.6 Rascoe/0.5 with more. " + FILLER + "I'm Aisha/0.2 Rasco./0.1 "
    result = pool(said + "Thank you, Iesha/0.1 and goodbye. It was Rasko's/0.2 report.")
    assert result.count("Ayesha Rascoe") == 2 and "Rascoe's report" in result


def test_a_spelling_that_exists_beats_a_slightly_surer_one():
    said, earlier = "I'm Don Lemmun./0.4 Good night.", "I'm Don Lemon./0.3 Good night."
    assert pool(said, earlier=earlier) == "I'm Don Lemon. Good night."


@pytest.mark.parametrize(
    ("one", "other", "names"),
    [
        ("Eric/0.5 Novak", "Erica/0.4 Novak", ()),
        ("Mark Miller", "Mike/0.5 Miller", ()),
        ("Sara Cohen", "Sarah Cohen", ()),
        ("Anna Meyer/0.3", "Anna Mayer/0.2", ("Anna Meyer", "Anna Mayer")),
    ],
)
def test_two_people_keep_their_names(one, other, names):
    said = f"Here is {one} with more. {FILLER} Our guest is {other} from Boston."
    assert pool(said, names) == text(heard(said))


def test_a_part_in_doubt_follows_its_neighbours_and_a_surprise_needs_more():
    def parts(*rated):
        return [Part(Span(4 * at, 4 * at + 4), row) for at, row in enumerate(rated)]

    english, french, vague = {"en": 0.99}, {"fr": 0.95}, {"en": 0.4, "fr": 0.3}
    assert label(parts(english, vague, french, vague, french), ["en"]) == ["en"] * 2 + ["fr"] * 3
    assert label(parts(english, {"hu": 0.83, "en": 0.05}), ["en"]) == ["en", "en"]


def test_only_many_sure_words_show_that_speech_is_english():
    spans = [Span(0, 2)]
    assert is_fluent(heard("we are back tomorrow with more"), spans)
    assert not is_fluent(heard("we are/0.3 back/0.2 tomorrow/0.6 with more"), spans)
    assert not is_fluent(heard("thank you"), spans)


def test_a_few_odd_seconds_contradict_no_language():
    assert contradiction("en", Counter(en=500, cy=8), 600) == []
    assert "like fr" in contradiction("en", Counter(fr=80, cy=30), 600)[0]
