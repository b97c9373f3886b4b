from dataclasses import replace

import pytest

from bnspkid.core.result import Result
from bnspkid.core.timeline import Turn
from bnspkid.report.lineup import COLOURS, extent, lineup, percent, ticks


def test_doubtful_names_come_first_and_sure_ones_last(result):
    assert [(entry.label, entry.standing) for entry in lineup(result)] == [
        ("Bob Ray", "doubtful"),
        ("speaker#1", "unnamed"),
        ("speaker#2", "unnamed"),
        ("Ann Lee", "named"),
    ]


def test_colours_follow_speaking_time(result):
    assert [entry.colour for entry in lineup(result)] == [*COLOURS[1:4], COLOURS[0]]


def test_names_from_a_file_are_not_doubted():
    entries = lineup(Result("news", (Turn(0, 5, "Ann Lee"), Turn(5, 6, "SPEAKER_00"))))
    assert [entry.standing for entry in entries] == ["unnamed", "named"]


def test_words_stand_in_for_missing_turns(result):
    ann = lineup(replace(result, turns=()))[-1]
    assert ann.turns == (Turn(0, 7.9, "Ann Lee"), Turn(19, 23.9, "Ann Lee"))


def test_the_extent_covers_the_recording_and_every_turn(result):
    assert (extent(result), extent(replace(result, duration=3)), extent(Result("x"))) == (25, 24, 0)


def test_only_certainty_reads_a_hundred():
    assert [percent(share) for share in (0.004, 0.9999, 1.0)] == ["0%", "99%", "100%"]


@pytest.mark.parametrize("seconds", [4, 59, 90, 2590, 10_800, 36_000, 400_000])
def test_ticks_are_few_and_inside(seconds):
    marks = ticks(seconds, most=8)
    assert 3 <= len(marks) <= 9
    assert marks[-1] <= seconds < marks[-1] + marks[1]
