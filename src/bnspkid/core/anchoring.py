"""Find the speaker whom a correction means, in this analysis of the show or in a later one."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import inf

from bnspkid.core.timeline import Span, Turn, common, solo_turns

_WHOLE = 0.9  # a speaker with this share of their speech in the correction is the one meant
_PART = 0.3  # a speaker with this share of the correction's speech has the one meant among theirs
_SLIVER = 1.0  # seconds by which two analyses may differ on an edge


@dataclass(frozen=True)
class Claim:
    """The part of a present speaker that a correction is about."""

    label: str
    spans: Sequence[Span] | None = None  # None for all of their speech
    most: bool = True  # of their speech, so that what was believed of them was believed of this


def spans_of(turns: Iterable[Turn], label: str) -> tuple[Span, ...]:
    """Return a speaker as a correction records them."""
    return _rounded(turn for turn in turns if turn.speaker == label)


def claims(turns: Sequence[Turn], meant: Sequence[Span], until: float | None) -> list[Claim]:
    """Match recorded turns to the present speakers.

    A speaker who has those very turns is the answer. After a new analysis the person may be
    split between speakers, or share one with somebody else, whose speech is then left alone.
    Speech after `until` was not there to be seen, and follows the rest of its speaker.
    """
    if not meant:
        return []
    own, alone = _by_speaker(turns), _by_speaker(solo_turns(turns))
    for label, spans in own.items():
        if len(spans) == len(meant) and _rounded(spans) == _rounded(meant):
            return [Claim(label)]
    found = []
    for label, spans in own.items():
        seen = common(alone.get(label, spans), [Span(0.0, until or inf)])
        inside = _seconds(common(seen, meant))
        if inside and inside >= _WHOLE * _seconds(seen):
            found.append(Claim(label))
        elif (most := inside > _seconds(seen) / 2) or inside >= _PART * _seconds(meant):
            found += [Claim(label, part, most)] if (part := _within(spans, meant)) else []
    return found


def covers(spans: Sequence[Span], time: float) -> bool:
    """Tell whether a time lies in one of some sorted spans that do not overlap."""
    at = bisect_right(spans, time, key=lambda span: span.start) - 1
    return at >= 0 and time < spans[at].end


def _within(turns: Sequence[Span], meant: Sequence[Span]) -> list[Span]:
    """Return the parts of the turns that were meant. A sliver goes with the rest of its turn."""
    parts = []
    for turn in turns:
        inside = common([turn], (s for s in meant if s.start < turn.end and turn.start < s.end))
        seconds = _seconds(inside)
        if turn.duration - seconds < min(_SLIVER, seconds):
            parts.append(turn)
        elif seconds >= _SLIVER:
            parts += inside
    return parts


def _by_speaker(turns: Iterable[Turn]) -> dict[str, list[Span]]:
    spans: defaultdict[str, list[Span]] = defaultdict(list)
    for turn in turns:
        spans[turn.speaker].append(Span(turn.start, turn.end))
    return spans


def _rounded(spans: Iterable[Span]) -> tuple[Span, ...]:
    return tuple(sorted(Span(round(span.start, 3), round(span.end, 3)) for span in spans))


def _seconds(spans: Iterable[Span]) -> float:
    return sum(span.duration for span in spans)
