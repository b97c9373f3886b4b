"""Sound from any file that FFmpeg decodes, and sound to FLAC and Opus."""

import io
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import RATE, Audio, Recording, blocks
from bnspkid.core.errors import InputError
from bnspkid.core.runtime import track
from bnspkid.formats.mixing import Mixer
from bnspkid.formats.plain import located
from bnspkid.storage.atomic import replacing
from bnspkid.storage.folders import scratch_file

AUDIO_EXTENSIONS = frozenset({
    ".wav", ".flac", ".mp3", ".opus", ".ogg", ".oga", ".m4a", ".m4b", ".aac", ".sph", ".aif",
    ".aiff", ".aifc", ".au", ".caf", ".wma", ".mp2", ".ac3", ".amr", ".w64", ".bwf", ".mka", ".wv",
    ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".ts", ".mts", ".m2ts",
    ".mxf", ".wmv", ".flv", ".3gp", ".ogv",
})  # fmt: skip
_LONG = 300  # seconds of sound from which progress is reported


def read_audio(path: Path | str) -> Audio:
    """Decode a whole file into memory.

    >>> audio = read_audio("examples/newscast.opus")
    >>> audio.rate, audio.crop(3, 5).duration
    (16000, 2.0)
    """
    store = io.BytesIO()
    decoded = _decode(Path(path), store)
    return decoded.levelled(np.frombuffer(store.getbuffer(), np.float32))


class AudioFile:
    """A recording of any length. On first use it is decoded once, into a nameless scratch file."""

    def __init__(self, path: Path | str) -> None:
        self.path = Path(path)
        self._lock = threading.Lock()
        self._state: _Decoded | None = None

    @property
    def duration(self) -> float:
        return self._decoded().samples / RATE

    @property
    def notes(self) -> tuple[str, ...]:
        """What the user should be told: which track was taken, damage, clipping and the like."""
        return self._decoded().notes

    def crop(self, start: float, end: float) -> Audio:
        decoded = self._decoded()
        first, last = max(round(start * RATE), 0), round(min(end, self.duration) * RATE)
        samples = np.empty(max(last - first, 0), np.float32)
        with self._lock:
            decoded.store.seek(4 * first)
            decoded.store.readinto(samples)  # type: ignore[attr-defined]
        return decoded.levelled(samples)

    def _decoded(self) -> "_Decoded":
        with self._lock:
            if self._state is None:
                self._state = _decode(self.path, scratch_file(self))
            return self._state


@dataclass(frozen=True)
class _Decoded:
    store: IO[bytes]  # mono float32
    samples: int
    gain: float
    overshoots: bool
    notes: tuple[str, ...]

    def levelled(self, samples: NDArray[np.float32]) -> Audio:
        if self.gain != 1:
            samples *= self.gain
        return Audio(np.clip(samples, -1, 1, out=samples) if self.overshoots else samples)


def _decode(path: Path, store: IO[bytes]) -> _Decoded:
    """Write the best track that is not silent to the store."""
    from bnspkid.formats.decoding import opened, ranked_tracks

    tried = 0
    while True:
        with opened(path) as container, located(str(path)):
            ranked = ranked_tracks(container)
            if not ranked:
                raise InputError(
                    "has no audio track that can be decoded; give a recording with sound"
                )
            mixer, notes = _decode_track(path, container, ranked[tried], store)
            if not mixer.silent or tried + 1 == len(ranked):
                notes = _track_notes(container, ranked[tried]) + notes + mixer.notes()
                return _Decoded(store, mixer.samples, mixer.gain, mixer.peak > 1, tuple(notes))
        tried += 1


def _decode_track(
    path: Path, container: Any, number: int, store: IO[bytes]
) -> tuple[Mixer, list[str]]:
    from bnspkid.formats.completeness import check_complete
    from bnspkid.formats.decoding import BLOCK, Track

    source, mixer = Track(container, number), Mixer()
    pieces, expected = source.blocks(), (container.duration or 0) / 1e6
    if expected > _LONG:
        pieces = track(pieces, "Decoding", int(expected // BLOCK) + 1)
    store.seek(0)
    store.truncate()
    for block in pieces:
        try:
            store.write(mixer.mix(block).data)
        except OSError as error:
            raise InputError(
                f"its sound does not fit in the cache ({error.strerror}); "
                "free some space, or set BNSPKID_CACHE to another disk"
            ) from error
    notes = check_complete(path, source)
    if not mixer.samples:
        raise InputError("holds no sound that can be decoded; copy the recording again")
    return mixer, notes


def _track_notes(container: Any, number: int) -> list[str]:
    tracks = container.streams.audio
    if len(tracks) == 1:
        return []
    language = tracks[number].language or "und"
    stated = language.isprintable() and language != "und"
    which = f"{number + 1} ({language})" if stated else f"{number + 1}"
    return [
        f"Of {len(tracks)} audio tracks, number {which} was used; to take another, extract it "
        "with `ffmpeg -i FILE -map 0:a:N track.flac`, counting N from 0."
    ]


def write_flac(audio: Recording, path: Path) -> None:
    """Write 16-bit FLAC, atomically."""
    if not audio.duration:
        raise InputError(f"{path}: there is no sound to write")
    with replacing(path) as scratch, scratch.open("w+b") as file:
        _encode(audio, file, "flac", "flac", {})


def encode_opus(recording: Recording) -> bytes:
    """Return Ogg Opus (`audio/ogg`) that is clear enough to know a voice by: about 8 MB an hour."""
    file = io.BytesIO()
    options = {"b": "18000", "compression_level": "0", "application": "lowdelay"}
    _encode(recording, file, "ogg", "libopus", {**options, "frame_duration": "60"})
    return file.getvalue()


def _encode(
    recording: Recording, file: IO[bytes], kind: str, codec: str, options: Mapping[str, str]
) -> None:
    import av

    pieces = blocks(recording, 10)
    if recording.duration > _LONG:
        pieces = track(pieces, "Encoding", int(recording.duration // 10) + 1)
    with av.open(file, "w", kind, options={"fflags": "+bitexact"}) as container:
        stream: Any = container.add_stream(codec, RATE, dict(options), layout="mono", format="s16")
        for block in (piece.samples for piece in pieces if len(piece.samples)):
            samples = np.clip(np.rint(block * 32768), -32768, 32767).astype(np.int16)
            frame = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
            frame.sample_rate = RATE
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
