import numpy as np
import pytest

from bnspkid.core.timeline import Turn
from bnspkid.video.schedule import Schedule


def looks(schedule, seconds, *, run=10.0, named=()):
    """Offer ten frames a second, with a key frame every `run` seconds, and return those taken."""
    taken, decoded = [], 0.0
    for time in (np.arange(10 * seconds) / 10).tolist():
        key = time // run * run
        decoding = 0.01 + 0.03 * (time - max(key, decoded))
        if schedule.wants(time, time + 0.1, decoding, key=key if key == time else key + run):
            schedule.spent, decoded = schedule.spent + decoding + 0.02, time
            taken.append(time)
            if any(start <= time < start + 0.2 for start in named):
                schedule.found_name(time)
    return np.array(taken)


@pytest.mark.parametrize("run", [0.5, 2.0, 10.0])
def test_an_hour_keeps_to_its_budget(run):
    turns = [Turn(12 * at, 12 * at + 11, f"s{at % 20}") for at in range(300)]
    schedule = Schedule(turns, 40, 3600)
    looks(schedule, 3600, run=run)
    assert 30 < schedule.spent < 44


@pytest.mark.parametrize("run", [0.5, 2.0, 3.0, 10.0])
def test_no_caption_falls_between_the_looks_at_a_new_speaker(run):
    turns = [Turn(23.3 * at, 23.3 * at + 20, f"s{at}") for at in range(8)]
    schedule = Schedule(turns, 0, 200)
    schedule.spent = 100
    taken = looks(schedule, 200, run=run)
    for turn in turns:
        inside = taken[(taken > turn.start) & (taken < turn.end)] - turn.start
        assert inside[-1] > 6 and np.diff(inside, prepend=0).max() < 2.45


def test_a_name_gets_one_more_look_and_ends_the_watch():
    schedule = Schedule([Turn(0, 20, "A")], 0, 20)
    schedule.spent = 100
    assert looks(schedule, 20, named=[1.1]) == pytest.approx([1.2, 1.5], abs=0.11)
