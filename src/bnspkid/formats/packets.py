"""A video stream's packets, timed on the same clock as the decoded sound."""

from collections.abc import Iterator
from typing import Any

import av

_EARLIER, _LATER = 2, 600  # seconds; a longer jump in a broadcast stream is a change of clock
_WIDTH_AT = {"h264": 4, "hevc": 21}  # the byte of a stream's header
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
        stamp, width = round(origin / tick) - step, _length_width(self.stream.codec_context)
        for packet in self._demuxed():
            if packet.pts is None:
                packet.pts = stamp + step if packet.dts is None else packet.dts
            stamp = packet.pts
            time = stamp * tick - origin
            if jumps and not -_EARLIER < time - self.reached < _LATER:
                origin, time = origin + time - self.reached, self.reached
            if not self.faults and (packet.is_corrupt or (width and not _is_whole(packet, width))):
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


def _length_width(coder: Any) -> int:
    """Return the bytes in which H.264 or HEVC in MP4 or Matroska gives a unit's length, else 0."""
    header, at = (coder.extradata or b"", _WIDTH_AT.get(coder.name)) if coder else (b"", None)
    return (header[at] & 3) + 1 if at and len(header) > at and header[0] == 1 else 0


def _is_whole(packet: Any, width: int) -> bool:
    """Tell whether a packet's units fill it exactly. This finds damage with no decoding."""
    data, at = memoryview(packet), 0
    while at + width <= len(data) and (length := int.from_bytes(data[at : at + width])):
        at += width + length
    return 0 < at <= len(data) and not any(data[at : at + width])
