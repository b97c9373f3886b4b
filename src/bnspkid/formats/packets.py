"""A video stream's packets, timed on the same clock as the decoded sound."""

from collections.abc import Iterator
from typing import Any

import av

_EARLIER, _LATER = 2, 600  # seconds; a longer jump in a broadcast stream is a change of clock
_RATE = 25  # frames a second, where a file does not say


def picture_stream(container: Any) -> Any | None:
    """Return the largest stream of moving pictures, if there is one."""
    flags = av.stream.Disposition
    aside = flags.attached_pic | flags.still_image | flags.timed_thumbnails
    streams = [stream for stream in container.streams.video if not stream.disposition & aside]
    return max(
        streams, key=lambda s: s.codec_context.height if s.codec_context else 0, default=None
    )


class TimedPackets:
    """Yields packets in decoding order, each with the second at which its picture is shown."""

    def __init__(self, container: Any, stream: Any) -> None:
        self.container, self.stream = container, stream
        self.reached = 0.0  # the end of the latest picture
        self.faults: list[float] = []  # when the stream was first found damaged

    def __iter__(self) -> Iterator[tuple[float, Any]]:
        tick = float(self.stream.time_base)
        step = round(1 / (tick * float(self.stream.guessed_rate or _RATE)))
        origin = (self.container.start_time or 0) / av.time_base
        jumps = bool(self.container.format.flags & av.format.Flags.ts_discont.value)
        stamp = round(origin / tick) - step
        for packet in self._demuxed():
            if packet.pts is None:
                packet.pts = stamp + step if packet.dts is None else packet.dts
            stamp = packet.pts
            time = stamp * tick - origin
            if jumps and not -_EARLIER < time - self.reached < _LATER:
                origin, time = origin + time - self.reached, self.reached
            if packet.is_corrupt and not self.faults:
                self.faults.append(time)
            self.reached = max(self.reached, time + (packet.duration or step) * tick)
            yield time, packet

    def _demuxed(self) -> Iterator[Any]:
        try:
            yield from (packet for packet in self.container.demux(self.stream) if packet.size)
        except IndexError:  # PyAV's last step fails if a stream first appeared in mid-file
            return
        except av.FFmpegError:
            self.faults.append(self.reached)
