"""Pack speech into Whisper's 30 s windows, leaving out what lies between the turns."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import RATE, Audio, Recording, join
from bnspkid.core.timeline import Span

WINDOW = 29.5  # seconds; Whisper ends its text more reliably when some silence follows
MARGIN = 0.2  # seconds heard beyond a turn's edges, which are never exact
_SEARCH = 5.0  # seconds at a window's end in which its cut is sought
_BY = 3.0  # seconds
_PAUSE = 20  # frames of 10 ms over which a cut should be quiet
_EDGE_BONUS = 12.0  # decibels in favour of a cut at the edge of a turn


@dataclass(frozen=True)
class Window:
    """Pieces of the recording that are heard end to end."""

    pieces: tuple[Span, ...]

    @cached_property
    def _offsets(self) -> list[float]:
        return [0.0, *accumulate(piece.duration for piece in self.pieces)]

    @property
    def duration(self) -> float:
        return self._offsets[-1]

    def audio(self, recording: Recording) -> Audio:
        return join([recording.crop(piece.start, piece.end) for piece in self.pieces])

    def own_time(self, time: float) -> float:
        """Return the seconds of the window that come before a time of the recording."""
        at = max(bisect_right(self.pieces, time, key=lambda piece: piece.start) - 1, 0)
        piece = self.pieces[at]
        return self._offsets[at] + min(max(time - piece.start, 0.0), piece.duration)

    def own_times(self, times: Sequence[float]) -> list[float]:
        """Do as `own_time` does, for those of some sorted times that are in or by the window."""
        first = bisect_left(times, self.pieces[0].start - _BY)
        return [
            self.own_time(t) for t in times[first : bisect_right(times, self.pieces[-1].end + _BY)]
        ]

    def parts(self, start: float, end: float) -> list[Span]:
        """Return where a span of the window's own time lies in the recording, piece by piece."""
        start, end = (min(max(time, 0.0), self.duration) for time in (start, end))
        first = min(bisect_right(self._offsets, start), len(self.pieces)) - 1
        last = max(bisect_left(self._offsets, end), first + 1)
        return [
            Span(piece.start + max(start - offset, 0.0), min(piece.start + end - offset, piece.end))
            for piece, offset in zip(
                self.pieces[first:last], self._offsets[first:last], strict=True
            )
        ]


def unite(spans: Iterable[Span], *, gap: float = 0.0) -> list[Span]:
    """Sort spans, and merge those that overlap or lie within `gap` seconds."""
    united: list[Span] = []
    for start, end in sorted((span.start, span.end) for span in spans if span.duration > 0):
        if united and start - united[-1].end <= gap:
            united[-1] = Span(united[-1].start, max(united[-1].end, end))
        else:
            united.append(Span(start, end))
    return united


def within(spans: Sequence[Span], limits: Span) -> list[Span]:
    """Return what lies inside the limits, of sorted and disjoint spans."""
    first = bisect_right(spans, limits.start, key=lambda span: span.end)
    last = bisect_left(spans, limits.end, key=lambda span: span.start)
    return [Span(max(s.start, limits.start), min(s.end, limits.end)) for s in spans[first:last]]


def with_margins(speech: Iterable[Span], duration: float) -> list[Span]:
    """Widen the speech a little, within a recording of this duration."""
    wide = (Span(max(s.start - MARGIN, 0.0), min(s.end + MARGIN, duration)) for s in unite(speech))
    return unite(wide, gap=MARGIN)


def pack(
    recording: Recording, spans: Sequence[Span], turns: Iterable[Span] = (), size: float = WINDOW
) -> list[Window]:
    """Fill windows with sorted, disjoint spans, cutting at a gap, a turn's edge or a pause."""
    edges = sorted(time for turn in turns for time in (turn.start, turn.end))
    windows, pieces, room = [], [], size
    for span in spans:
        while span.duration > room:
            if room > _SEARCH:
                latest = span.start + room
                cut = best_cut(recording, Span(latest - _SEARCH, latest), edges)
                pieces.append(Span(span.start, cut))
                span = Span(cut, span.end)
            windows.append(Window(tuple(pieces)))
            pieces, room = [], size
        pieces.append(span)
        room -= span.duration
    return [*windows, Window(tuple(pieces))] if pieces else windows


def levels(audio: Audio) -> NDArray:
    """Return the power of each 10 ms, in decibels."""
    hop = RATE // 100
    frames = audio.samples[: len(audio.samples) // hop * hop].reshape(-1, hop)
    return 10 * np.log10(np.mean(frames**2, axis=1) + 1e-9)


def best_cut(recording: Recording, search: Span, edges: Sequence[float] = ()) -> float:
    """Return the quietest moment, by preference at the edge of a turn."""
    power = levels(recording.crop(search.start, search.end))
    costs = np.convolve(power, np.ones(_PAUSE) / _PAUSE, "valid")
    times = search.start + (np.arange(len(costs)) + _PAUSE / 2) / 100
    near = np.array(edges[bisect_left(edges, search.start) : bisect_right(edges, search.end)])
    at_edge = (np.abs(times[:, None] - near) < 0.3).any(axis=1)
    return round(float(times[np.argmin(costs - _EDGE_BONUS * at_edge)]), 2)
