"""Times that a file leaves out, gives in another unit, or gets slightly wrong."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import median
from unicodedata import normalize

from bnspkid.core.errors import InputError

UNTIMED = "the transcript has no times, so they are estimated from the length of its words"
IN_MILLISECONDS = "the times are far too slow for seconds, so they were read as milliseconds"

Times = tuple[float | None, float | None]

_PACE = 15  # characters a second
_SLOWEST = 3  # times the usual length, beyond which a line is followed by silence
_TOO_SLOW = 50  # seconds a word, which nobody takes; in milliseconds, nobody is faster
_WORDS_IN_A_TURN = 10
_BACKWARDS = 5  # seconds by which an end may precede its start and be a slip


def completed(times: Sequence[Times], texts: Sequence[str]) -> list[tuple[float, float]]:
    """Give each line a start and an end. Lines between two known times share the gap by length.

    >>> completed([(2, None), (None, None), (4, None)], ["Yes.", "Not now, sir.", "Oh, I see why."])
    [(2, 2.526), (2.526, 4.0), (4, 5.0)]
    """
    lengths = [(len(" ".join(normalize("NFC", text).split())) + 1) / _PACE for text in texts]
    known = [at for at, (start, _) in enumerate(times) if start is not None or not at]
    spans: list[tuple[float, float]] = []
    for first, after in pairwise([*known, len(times)]):
        start, end = times[first][0] or 0, times[first][1]
        if end is not None and end >= start:
            spans.append((start, end))
            start, first = end, first + 1
        usual = sum(lengths[first:after])
        following = times[after][0] if after < len(times) else None
        room = usual if following is None or following < start else following - start
        room = room if room else min(usual, 0.5)  # two lines that start in one whole second
        scale = min(room / (usual or 1), _SLOWEST)
        edges = (round(start + scale * s, 3) for s in accumulate(lengths[first:after]))
        spans += pairwise([start, *(max(edge, start) for edge in edges)])
    return spans


def mended(start: float, end: float) -> Times:
    """Forget an end that lies a little before its start."""
    if end < start - _BACKWARDS:
        raise InputError(f"the end ({end:g} s) is before the start ({start:g} s); correct one")
    return start, end if end >= start else None


def are_milliseconds(times: Sequence[Times], texts: Sequence[str]) -> bool:
    """Tell the unit of bare numbers by the pace of the words, or else by the turns' length."""
    if any(time % 1 for pair in times for time in pair if time is not None):
        return False
    ends = [start for start, _ in times[1:]] + [None]
    paces = [
        (until - start) / (len(text.split()) or _WORDS_IN_A_TURN)
        for (start, end), following, text in zip(times, ends, texts, strict=False)
        if start is not None and (until := following if end is None else end) is not None
    ]
    enough = len(paces) >= 3 or (paces and any(texts))
    return bool(enough) and median(paces) > _TOO_SLOW


def in_seconds(times: Sequence[Times]) -> list[Times]:
    return [(start and start / 1000, end and end / 1000) for start, end in times]


def notes_on(times: Sequence[Times]) -> tuple[str, ...]:
    return (UNTIMED,) if times and all(start is None for start, _ in times) else ()
