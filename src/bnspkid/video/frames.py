"""Decode the few frames that a schedule asks for, on the same clock as the sound."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av

from bnspkid.core.timeline import clock
from bnspkid.formats.decoding import opened
from bnspkid.formats.packets import TimedPackets, picture_stream
from bnspkid.video.schedule import Schedule

_PAIR = 0.06  # seconds between two frames, at least, for moving text to show its motion
_HELD = 0.2  # seconds; a frame that is shown for so long is a still
_SHORTEST_RUN = 0.3  # seconds
_LONGEST_RUN, _LARGEST_RUN = 2000, 1 << 26  # packets and bytes
_PER_FRAME, _PER_BYTE = 4.5e-4, 9e-8  # the work of decoding 720p H.264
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


def has_video(path: Path) -> bool:
    """Tell whether a file has moving pictures. The cover of an album is none."""
    with opened(path) as container:
        return picture_stream(container) is not None


class Frames:
    """Decodes a video stream once. `notes` tells how that went, when `looks` has ended."""

    def __init__(self, container: Any, stream: Any, schedule: Schedule) -> None:
        self.stream, self.schedule = stream, schedule
        self.packets = TimedPackets(container, stream)
        self._decoder = stream.codec_context
        self._faults: list[float] = []
        self._seen = False

    def looks(self) -> Iterator[Look]:
        if self._decoder is None:
            return
        self._decoder.thread_count = 1
        for run in self._runs():
            wanted, needed = self._chosen(run)
            yield from _paired(self._decoded(run, needed), wanted)

    @property
    def notes(self) -> tuple[str, ...]:
        if not self._seen:
            return ("The picture can't be decoded, so the screen was not read.",)
        faults = self._faults + self.packets.faults
        stated = float((self.stream.duration or 0) * self.stream.time_base)
        if self.packets.reached < stated - _MISSING:
            faults.append(self.packets.reached)
        if not faults:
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

    def _chosen(self, run: _Run) -> tuple[deque[tuple[float, float]], int]:
        """Return the wanted frames' spans, and the number of packets that they need."""
        ordered = sorted(run.times)
        ends = dict(zip(ordered, [*ordered[1:], max(run.end, ordered[-1])], strict=True))
        stills = any(end - time >= _HELD for time, end in ends.items())
        self._decoder.skip_frame = "DEFAULT" if stills else "NONREF"
        scale = min(1, _PIXELS / max(self._decoder.width * self._decoder.height, 1))
        work, latest, candidates = [0.0], -1e9, []
        for at, (time, packet) in enumerate(zip(run.times, run.packets, strict=True)):
            work.append(work[-1] + _PER_FRAME + scale * _PER_BYTE * packet.size)
            if stills or time > latest:  # others come out of order, and may be skipped
                candidates.append((time, at + 1))
            latest = max(latest, time)
        candidates.sort()
        wanted: deque[tuple[float, float]] = deque()
        needed = 0
        for at, (time, count) in enumerate(candidates):
            if ends[time] - time < _HELD:
                later = (c for t, c in candidates[at + 1 : at + 12] if t >= time + _PAIR)
                if not (count := next(later, 0 if at else count)):
                    continue
            more = max(work[count] - work[needed], 0)
            if self.schedule.wants(time, ends[time], more, key=not at) or not (self._seen or at):
                wanted.append((time, ends[time]))
                self.schedule.spent += more
                needed = max(needed, count)
        return wanted, len(run.packets) if run.cut else needed

    def _decoded(self, run: _Run, count: int) -> Iterator[tuple[float, Any]]:
        """Yield the frames of a run's first packets with their times."""
        if not count:
            return
        shift = run.times[0] - float(run.packets[0].pts * self.stream.time_base)
        time = run.times[0]
        for packet in run.packets[:count] + [None] * (not run.cut):
            try:
                frames = self._decoder.decode(packet)
            except av.FFmpegError:
                self._faults.append(time)
                continue
            for frame in frames:
                if frame.pts is not None:
                    time = float(frame.pts * self.stream.time_base) + shift
                if frame.is_corrupt and time >= run.times[0]:
                    self._faults.append(time)
                self._seen = True
                yield time, frame
        del self._faults[1:]
        if not run.cut:
            self._decoder.flush_buffers()


def _paired(
    frames: Iterator[tuple[float, Any]], wanted: deque[tuple[float, float]]
) -> Iterator[Look]:
    first = None
    for time, frame in frames:
        if first and time >= first.time + _PAIR - 1e-3:
            yield Look(first.time, first.until, first.frame, frame)
            first = None
        while wanted and time >= wanted[0][0] - 1e-3:
            start, until = wanted.popleft()
            if until - start >= _HELD:
                yield Look(time, max(time, until), frame, frame)
            else:
                first = first or Look(time, max(time, until), frame, frame)
    if first:
        yield first
