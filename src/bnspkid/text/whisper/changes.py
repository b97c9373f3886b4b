"""Choose the part of a show's speech in which its speakers' names are likely to be said.

People are named as they first come in and as they leave, and far less in between. Distances are
counted in seconds of speech, so a jingle between an introduction and the voice costs nothing.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from bnspkid.core.audio import Recording
from bnspkid.core.timeline import Span, Turn
from bnspkid.text.whisper.windows import Window, best_cut, unite, within

SHARE = 0.6  # of the speech that is heard at most; less loses over one name in twenty
_LEAST = 60.0  # seconds heard however short the show
_INTERJECTION = 1.0  # seconds; a shorter turn is no change of speaker
_SHORTEST = 3.0  # seconds; a shorter piece holds no phrase
_SLACK = 0.6  # seconds by which a cut moves to find a pause


class _Reach(NamedTuple):
    """Seconds heard on each side of a moment, before all are scaled to the share."""

    before: float
    after: float


_OPENING = _Reach(0, 30)
_CLOSE = _Reach(12, 0)
_FIRST_START = _Reach(28, 6)  # "...our correspondent Jane Doe." "Hello, I'm Jane Doe."
_FIRST_END = _Reach(3, 8)  # "That was Jane Doe."
_LAST_END = _Reach(6, 7)  # "Jane Doe, Paris." "Thank you, Jane."
_OTHER_START = _Reach(3, 1.5)  # "Jane, why?"


def around_changes(turns: Sequence[Turn], speech: Sequence[Span]) -> list[Span]:
    """Return the parts of `speech` (sorted and disjoint) around the changes between turns."""
    whole = Window(tuple(speech))
    budget = max(SHARE * whole.duration, _LEAST)
    if whole.duration <= budget:
        return list(speech)
    moments = [(0.0, _OPENING), (whole.duration, _CLOSE)]
    moments += [(whole.own_time(time), reach) for time, reach in _changes(turns)]

    def heard(percent: int) -> list[Span]:
        spans = (
            Span(time - before * percent / 100, time + after * percent / 100)
            for time, (before, after) in moments
        )
        long = unite((span for span in spans if span.duration >= _SHORTEST), gap=_SHORTEST / 2)
        return within(long, Span(0.0, whole.duration))

    fitting = bisect_right(range(300), budget, key=lambda p: sum(s.duration for s in heard(p)))
    return [part for span in heard(fitting - 1) for part in whole.parts(span.start, span.end)]


def cut_at_pauses(
    recording: Recording, chosen: Sequence[Span], speech: Sequence[Span]
) -> list[Span]:
    """Move each cut that falls inside the speech to a pause, so that no word is halved."""

    def moved(time: float) -> float:
        search = Span(time - _SLACK, time + _SLACK)
        return best_cut(recording, search) if within(speech, search) == [search] else time

    return unite(Span(moved(span.start), moved(span.end)) for span in chosen)


def naming_times(turns: Sequence[Turn]) -> list[Span]:
    """Return the times of a show at which a speaker is likeliest to be named."""
    first, last = min(turn.start for turn in turns), max(turn.end for turn in turns)
    moments = [(first, _OPENING), (last, _CLOSE), *_changes(turns)]
    return [Span(time - before, time + after) for time, (before, after) in moments]


def change_times(turns: Sequence[Turn]) -> list[float]:
    """Return the sorted times at which one speaker gives way to another."""
    pairs = pairwise(sorted(turns))
    return sorted((a.end + b.start) / 2 for a, b in pairs if a.speaker != b.speaker)


def _changes(turns: Sequence[Turn]) -> Iterator[tuple[float, _Reach]]:
    kept = sorted(turn for turn in turns if turn.duration >= _INTERJECTION)
    last_ends: dict[str, float] = {}
    for speaker, run in groupby(kept, lambda turn: turn.speaker):
        own = list(run)
        if speaker in last_ends:
            yield own[0].start, _OTHER_START
        else:
            yield own[0].start, _FIRST_START
            yield own[-1].end, _FIRST_END
        last_ends[speaker] = own[-1].end
    yield from ((end, _LAST_END) for end in last_ends.values())
