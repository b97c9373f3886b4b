"""One audio track through FFmpeg: 16 kHz blocks on the file's time line, and what went wrong."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, groupby
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import RATE
from bnspkid.core.errors import InputError

BLOCK = 10  # seconds
_SLACK = 0.06  # seconds by which time stamps may be off with nothing missing
_LONGEST_GAP = 600  # seconds; a longer jump is a change of clock
_TAGS = (b"ID3", b"TAG", b"APETAGEX")
_PLAYLISTS = {"hls", "concat", "dash", "sdp", "imf", "m3u", "m3u8", "pls", "mpd", "ffconcat"}
# Tags are often not UTF-8. PyAV 19 accepts them unasked, and no longer has this option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__ < "19" else {}


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """Open a local file. FFmpeg may use no other protocol, whatever the name or the content."""
    playlist = InputError(
        f"{path}: is a playlist, which is not followed; give the recording itself"
    )
    try:
        if not path.is_file():
            problem = "is not a file" if path.exists() else "no such file"
            raise InputError(f"{path}: {problem}; give the path of a recording on this computer")
        if not path.stat().st_size:
            raise InputError(f"{path}: is empty; copy the recording again")
        if path.suffix.lower()[1:] in _PLAYLISTS:
            raise playlist
        options = {"protocol_whitelist": "file"}
        with av.open(f"file:{path.absolute()}", container_options=options, **_ANY_TAGS) as file:
            if file.format.name in _PLAYLISTS:
                raise playlist
            yield file
    except (av.FFmpegError, OSError) as error:
        raise InputError(
            f"{path}: can't be decoded ({error.strerror}); is it a whole audio or video file?"
        ) from error


def ranked_tracks(container: Any) -> list[int]:
    """Order the audio tracks: the default first, commentary and audio description last."""
    flags = av.stream.Disposition
    aside = flags.comment | flags.visual_impaired | flags.descriptions

    def rank(at: int) -> tuple[bool, bool]:
        disposition = container.streams.audio[at].disposition
        return bool(disposition & aside), not disposition & flags.default

    tracks = enumerate(container.streams.audio)
    return sorted((at for at, stream in tracks if stream.codec_context is not None), key=rank)


class Track:
    """Decodes one track once. Its attributes tell how that went, when `blocks` has ended."""

    def __init__(self, container: Any, number: int) -> None:
        self.container = container
        self.stream = container.streams.audio[number]
        self.seconds = 0.0  # given out so far
        self.reached = 0.0  # the end of the latest packet of any stream, on the file's clock
        self.faults: list[float] = []  # when sound was missing or could not be decoded
        self.last_sizes: deque[int] = deque(maxlen=1000)  # of packets, in bytes
        self._origin = (container.start_time or 0) / av.time_base
        self.stream.codec_context.thread_count = 1
        if self.stream.codec_context.name == "flac":
            self.stream.codec_context.options = {"err_detect": "crccheck+explode"}

    def blocks(self) -> Iterator[NDArray[np.float32]]:
        """Yield arrays of shape (samples, channels); the channel count may change on the way."""
        for kind, run in groupby(self._frames(), _kind):
            yield from _resampled(run) if kind else _silence(sum(run))  # noqa: B031

    def _frames(self) -> Iterator[Any]:
        """Yield decoded frames, and the seconds of each gap before one."""
        for packet in self._packets():
            if packet.size:
                self.last_sizes.append(packet.size)
            try:
                frames = packet.decode()
            except av.FFmpegError:
                # A capture may start in the middle of a frame, and joined MP3s keep their tags.
                if packet.size and self.seconds and not bytes(packet).startswith(_TAGS):
                    self.faults.append(self.seconds)
                continue
            for frame in frames:
                if gap := self._gap_before(frame.time):
                    yield gap
                self.seconds += gap + frame.samples / frame.sample_rate
                frame.pts = None
                yield frame

    def _packets(self) -> Iterator[Any]:
        timed = self.stream.duration is not None  # else only the whole file has a length
        try:
            for packet in self.container.demux(self.stream) if timed else self.container.demux():
                if not timed and packet.pts is not None:
                    end = (packet.pts + (packet.duration or 0)) * float(packet.time_base)
                    self.reached = max(self.reached, end)
                if timed or packet.stream.index == self.stream.index:
                    yield packet
        except IndexError:  # PyAV's last step fails if a stream first appeared in mid-file
            return
        except av.FFmpegError as error:
            raise InputError(
                f"is damaged after {self.seconds:.1f} s ({error.strerror}); copy it again"
            ) from error

    def _gap_before(self, time: float | None) -> float:
        gap = 0.0 if time is None else time - self._origin - self.seconds
        if abs(gap) <= _SLACK:
            return 0.0
        if gap > 0 and self.seconds:
            self.faults.append(self.seconds)
        if 0 < gap <= _LONGEST_GAP:
            return gap
        self._origin += gap
        return 0.0


def _kind(frame: Any) -> tuple[str, str, int] | None:
    if isinstance(frame, float):
        return None
    return frame.format.name, frame.layout.name, frame.sample_rate


def _resampled(frames: Iterator[Any]) -> Iterator[NDArray]:
    resampler = av.AudioResampler("flt", rate=RATE)
    for gathered in chain(_gathered(frames), [None]):
        for frame in resampler.resample(gathered):
            yield frame.to_ndarray().reshape(frame.samples, -1)


def _gathered(frames: Iterator[Any]) -> Iterator[Any]:
    """Join frames into blocks, since each call of the resampler costs more than a frame does."""
    queue = av.AudioFifo()
    for frame in frames:
        queue.write(frame)
        while queue.samples >= BLOCK * frame.sample_rate:
            yield queue.read(BLOCK * frame.sample_rate)
    if queue.samples:
        yield queue.read()


def _silence(seconds: float) -> Iterator[NDArray[np.float32]]:
    for left in range(round(seconds * RATE), 0, -BLOCK * RATE):
        yield np.zeros((min(left, BLOCK * RATE), 1), np.float32)
