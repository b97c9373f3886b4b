"""Decode the few frames that a schedule asks for, on the same clock as the sound."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import inf
from typing import Any

import av

from bnspkid.core.timeline import clock
from bnspkid.formats.packets import TimedPackets
from bnspkid.video.schedule import Schedule

_PAIR = 0.06  # seconds between two frames, at least, for moving text to show its motion
_HELD = 0.2  # seconds; a frame that is shown for so long is a still
_TICK = 1e-3
_DRAINED = 2.1  # seconds from a run's end within which another look is unlikely
_SHORTEST_RUN = 0.3  # seconds
_LONGEST_RUN, _LARGEST_RUN = 2000, 1 << 26  # packets and bytes
_PER_FRAME, _PER_BYTE = 5e-4, 1e-7  # the work of decoding 720p H.264
_PIXELS = 1280 * 720
_MISSING = 5.0  # seconds by which a whole stream may fall short of its stated length


@dataclass(frozen=True)
class Look:
    """A frame, and one that follows it closely, which is the same frame if it is a still."""

    time: float
    until: float
    frame: Any
    later: Any


@dataclass(frozen=True)
class _Run:
    """Packets in decoding order with their times, from one key frame to the next."""

    packets: list[Any]
    times: list[float]
    end: float
    cut: bool = False  # it was too long, so the next run goes on from it without a key frame


class Frames:
    """Decodes a video stream once. `notes` tells how that went, when `looks` has ended."""

    def __init__(self, container: Any, stream: Any, schedule: Schedule) -> None:
        self.stream, self.schedule = stream, schedule
        self.packets = TimedPackets(container, stream)
        self._decoder = stream.codec_context
        self._fed = 0  # the packets of the present run that the decoder has had
        self._ready: deque[Any] = deque()  # the frames that it has given
        self._fault = inf  # when it first failed
        self._seen = False

    def looks(self) -> Iterator[Look]:
        if self._decoder is None:
            return
        self._decoder.thread_count = 1
        # Smoothing the blocks' edges is a sixth of the work, and text reads as well without it.
        self._decoder.options = {"skip_loop_filter": "nokey"}
        for run in self._runs():
            yield from self._looks(run)

    def mark_damaged(self, time: float) -> None:
        self._fault = min(self._fault, time)

    @property
    def notes(self) -> tuple[str, ...]:
        if not self._seen:
            return ("The picture can't be decoded, so the screen was not read.",)
        faults = [self._fault, *self.packets.faults]
        stated = float((self.stream.duration or 0) * self.stream.time_base)
        if self.packets.reached < stated - _MISSING:
            faults.append(self.packets.reached)
        if min(faults) == inf:
            return ()
        return (
            f"The picture is damaged, first at {clock(max(min(faults), 0))}; "
            "names on screen may have been missed there.",
        )

    def _runs(self) -> Iterator[_Run]:
        packets: list[Any] = []
        times: list[float] = []
        size = 0
        for time, packet in self.packets:
            key = packet.is_keyframe
            full = len(packets) >= _LONGEST_RUN or size > _LARGEST_RUN
            if full or (key and packets and abs(time - times[0]) >= _SHORTEST_RUN):
                # A capture may start between key frames, with pictures that nobody can decode.
                if self._seen or full or packets[0].is_keyframe:
                    yield _Run(packets, times, time, cut=not key)
                packets, times, size = [], [], 0
            packets.append(packet)
            times.append(time)
            size += packet.size
        if packets:
            yield _Run(packets, times, self.packets.reached)

    def _looks(self, run: _Run) -> Iterator[Look]:
        """Ask the schedule about each frame, once it has heard what the frames before showed."""
        ordered = sorted(run.times)
        ends = dict(zip(ordered, [*ordered[1:], max(run.end, ordered[-1])], strict=True))
        stills = any(end - time >= _HELD for time, end in ends.items())
        self._decoder.skip_frame = "DEFAULT" if stills else "NONREF"
        pixels = max(self._decoder.width * self._decoder.height, _PIXELS)
        work = list(
            accumulate(_PER_FRAME + _PER_BYTE * p.size * _PIXELS / pixels for p in run.packets)
        )
        for at, (time, count) in enumerate(_reachable(run.times, ends, stills=stills)):
            held = ends[time] - time >= _HELD
            decoding = max(work[count - 1] - (work[self._fed - 1] if self._fed else 0), 0)
            key = run.end if at else time
            if self.schedule.wants(time, ends[time], decoding, key=key) or not (self._seen or at):
                self.schedule.spent += decoding
                frames = self._frames(run, count, drain=run.end - time < _DRAINED and not stills)
                first = next(((t, f) for t, f in frames if t >= time - _TICK), None)
                if first:
                    later = (f for t, f in frames if t >= first[0] + _PAIR - _TICK)
                    pair = first[1], first[1] if held else next(later, first[1])
                    yield Look(first[0], max(first[0], ends[time]), *pair)
        if run.cut:
            deque(self._frames(run, len(run.packets), drain=False), maxlen=0)
        else:
            self._decoder.flush_buffers()
        self._fed = 0
        self._ready.clear()

    def _frames(self, run: _Run, count: int, *, drain: bool) -> Iterator[tuple[float, Any]]:
        """Yield the next frames of a run with their times.

        A decoder holds frames back until it has some later packets. With `drain` it gives them up
        after `count` packets instead, and then has to start the run again.
        """
        shift = run.times[0] - float(run.packets[0].pts * self.stream.time_base)
        last, drained = count if drain and not run.cut else len(run.packets), False
        while self._ready or not (drained or (run.cut and self._fed >= last)):
            if self._ready:
                frame = self._ready.popleft()
                stamp = run.packets[0].pts if frame.pts is None else frame.pts
                time = float(stamp * self.stream.time_base) + shift
                if frame.is_corrupt and time >= run.times[0]:
                    self.mark_damaged(time)
                self._seen = True
                yield time, frame
            elif self._fed < last:
                self._feed(run.packets[self._fed], run.times[self._fed])
                self._fed += 1
            else:
                self._feed(None, run.times[0])
                self._decoder.flush_buffers()
                self._fed, drained = 0, True

    def _feed(self, packet: Any, time: float) -> None:
        try:
            self._ready += self._decoder.decode(packet)
        except av.FFmpegError:
            self.mark_damaged(time)


def _reachable(
    times: Sequence[float], ends: Mapping[float, float], *, stills: bool
) -> Iterator[tuple[float, int]]:
    """Yield the time of each frame that can be looked at, and the packets that a look needs.

    In moving pictures, frames that come out of order may be skipped, and are left out here.
    """
    latest = accumulate(times, max)
    frames = sorted((t, n) for n, t in enumerate(times, 1) if next(latest) == t or stills)
    for at, (time, count) in enumerate(frames):
        later = (n for t, n in frames[at + 1 : at + 12] if t >= time + _PAIR)
        needed = count if ends[time] - time >= _HELD else next(later, 0 if at else count)
        if needed:
            yield time, needed
