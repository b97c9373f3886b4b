import random
from dataclasses import replace

import pytest

from bnspkid import InputError, Result, Show, Speaker, Turn, Word
from bnspkid.core.record import layers_of, presented, with_corrections
from bnspkid.core.timeline import speaking_time
from bnspkid.formats.document import from_document, to_document


def show_of(*turns, names=()):
    """Make a show with a word each second. `names` were given by the pipeline."""
    turns = tuple(Turn(*turn) for turn in turns)
    words = (
        Word(s, s + 0.8, f"w{s}", t.speaker) for t in turns for s in range(int(t.start), int(t.end))
    )
    decided = (Speaker(s, 0.7 if s in names else None) for s in speaking_time(turns))
    return Show(Result("news", turns, tuple(sorted(words, key=lambda w: w.start)), tuple(decided)))


def who(show):
    return [(turn.start, turn.end, turn.speaker) for turn in show.turns]


def carried(old, new):
    """Lay the corrections of one analysis over another."""
    return Show(with_corrections(new.result, old.corrections))


@pytest.fixture
def show():
    return show_of(
        (0, 10, "Ann Lee"), (10, 20, "speaker#1"), (20, 30, "Ann Lee"), names=["Ann Lee"]
    )


@pytest.mark.parametrize(("to", "label"), [("Bo Ray", "Bo Ray"), (None, "speaker#2")])
def test_a_span_moves_to_a_new_speaker_with_its_words(show, to, label):
    moved = show.move(4, 6, to)
    assert who(moved)[:3] == [(0, 4, "Ann Lee"), (4, 6, label), (6, 10, "Ann Lee")]
    assert [word.speaker for word in moved.words[3:7]] == ["Ann Lee", label, label, "Ann Lee"]
    assert moved.speaker(label).confidence == (1 if to else None)
    assert moved.speaker("Ann Lee").confidence == 0.7


def test_a_speaker_who_loses_all_their_speech_is_gone(show):
    moved = show.move(10, 20, "ann lee")
    assert (who(moved), len(moved.result.speakers)) == ([(0, 30, "Ann Lee")], 1)


def test_missed_speech_can_be_given_a_speaker():
    show = show_of((0, 5, "speaker#1"), (9, 12, "speaker#2")).move(6, 8, "speaker#2")
    assert who(show)[1] == (6, 8, "speaker#2")


def test_in_an_overlap_one_speaker_can_be_moved_and_reworded():
    show = show_of((0, 10, "speaker#1"), (4, 6, "speaker#2"))
    moved = show.move(4, 6, "Cy Dunn", speaker="speaker#2")
    assert who(moved) == [(0, 10, "speaker#1"), (4, 6, "Cy Dunn")]
    words = show.edit_words(4, 6, "yes", speaker="speaker#2").words
    assert [word.text for word in words if word.speaker == "speaker#2"] == ["yes"]
    assert sum(word.speaker == "speaker#1" for word in words) == 10


def test_words_are_replaced_deleted_and_inserted(show):
    assert show.edit_words(1, 3, "a b").words[1:3] == (
        Word(1, 1.8, "a", "Ann Lee"),
        Word(2, 2.8, "b", "Ann Lee"),
    )
    assert [word.text for word in show.edit_words(1, 3, "").words[:2]] == ["w0", "w3"]
    assert show.edit_words(10.85, 10.95, "um").words[11] == Word(10.85, 10.95, "um", "speaker#1")


@pytest.mark.parametrize("span", [(5, 5), (-1, 3), (40, 50), (float("nan"), 3)])
def test_a_span_outside_the_show_is_refused(show, span):
    with pytest.raises(InputError, match="lasts 0:30"):
        show.move(*span, "Bo Ray")


def test_a_correction_says_who_and_when_and_can_be_undone(show):
    changed = show.rename("speaker#1", "Bo Ray", by="desk").move(0, 2, "Bo Ray")
    first = changed.corrections[0]
    assert (first.by, first.at[:2]) == ("desk", "20")
    assert who(changed.undo()) == who(show.rename("speaker#1", "Bo Ray"))
    assert who(changed.undo().undo()) == who(show)
    assert len(changed.undo().corrections) == 3
    with pytest.raises(InputError, match="no such correction"):
        show.undo()


def test_a_name_follows_the_voice_through_a_new_analysis_and_a_longer_recording(show):
    again = show_of((0, 10.3, "Eve"), (10.3, 19.8, "x"), (19.8, 30, "Eve"), (30, 90, "x"))
    named = carried(show.rename("speaker#1", "Bo Ray"), again)
    assert [turn.speaker for turn in named.turns] == ["Eve", "Bo Ray", "Eve", "Bo Ray"]


def test_a_name_covers_both_halves_of_a_voice_that_is_now_split(show):
    again = show_of((0, 10, "x"), (10, 20, "y"), (20, 30, "z"))
    assert carried(show.rename("Ann Lee", "Anne Leigh"), again).turns[2].speaker == "Anne Leigh"


def test_a_name_does_not_spread_to_a_voice_that_is_now_joined_to_it(show):
    again = show_of((0, 30, "Ann Lee"), names=["Ann Lee"])
    assert who(carried(show.rename("speaker#1", "Bo Ray"), again)) == [
        (0, 10, "Ann Lee"),
        (10, 20, "Bo Ray"),
        (20, 30, "Ann Lee"),
    ]
    assert carried(show.rename("Ann Lee", None), again).names == []


def test_a_guess_gives_way_to_a_name_that_the_user_gave_to_another(show):
    again = show_of((0, 10, "Bo Ray"), (10, 20, "x"), (20, 30, "Bo Ray"), names=["Bo Ray"])
    named = carried(show.rename("speaker#1", "Bo Ray"), again)
    assert [turn.speaker for turn in named.turns] == ["speaker#1", "Bo Ray", "speaker#1"]


@pytest.mark.parametrize("seed", range(40))
def test_any_corrections_replay_from_the_layers_and_survive_a_file(seed):
    rng = random.Random(seed)
    starts = [(at * 5 + rng.random(), f"speaker#{rng.randint(1, 4)}") for at in range(8)]
    show = show_of(*((start, start + rng.uniform(2, 7), label) for start, label in starts))
    for _ in range(8):
        one, other = (rng.choice(show.speakers).label for _ in range(2))
        name, start = rng.choice(["Ann Lee", "Bo Ray", None]), rng.uniform(0, 30)
        span = start, start + rng.uniform(0.1, 9)
        acts = [
            (show.rename, one, name),
            (show.merge, one, other),
            (show.move, *span, rng.choice([name, other])),
            (show.edit_words, *span, rng.choice(["", "one", "one two three"])),
        ]
        act, *arguments = rng.choice(acts + [(show.undo,)] * (len(show.corrections) == 3))
        show = act(*arguments)
    result = show.result
    assert presented(result, layers_of(result)) == result
    assert [s.label for s in result.speakers] == list(speaking_time(result.turns))
    assert {word.speaker for word in result.words} <= set(speaking_time(result.turns))
    read = from_document(to_document(result))
    assert (read, read.layers.corrections) == (result, result.layers.corrections)
    assert who(Show(presented(result, layers_of(replace(result, layers=None))))) == who(show)
