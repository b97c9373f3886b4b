"""Sound in memory, and what a stage may ask of a recording of any length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bnspkid.core.errors import InputError

RATE = 16_000


@dataclass(frozen=True, eq=False, init=False)
class Audio:
    """Mono float32 samples in ±1 at 16 kHz. Other rates and integer samples are converted.

    >>> Audio(np.zeros(44_100), 44_100).samples.shape
    (16000,)
    """

    samples: NDArray[np.float32]
    rate: int

    def __init__(self, samples: ArrayLike, rate: int = RATE) -> None:
        array = np.asarray(samples)
        if array.ndim != 1 or array.dtype.kind not in "fi" or rate <= 0:
            raise InputError(
                "audio must be one channel of signed samples with a positive rate, "
                f"not {array.dtype} of shape {array.shape} at {rate} Hz"
            )
        if array.dtype.kind == "i":
            array = array / -float(np.iinfo(array.dtype).min)
        if rate != RATE and len(array):
            from scipy.signal import resample_poly

            array = resample_poly(array, RATE, int(rate))
        object.__setattr__(self, "samples", array.astype(np.float32, copy=False))
        object.__setattr__(self, "rate", RATE)

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate

    def crop(self, start: float, end: float) -> "Audio":
        """Return the sound between two times in seconds, cut short at the edges."""
        return Audio(self.samples[max(round(start * RATE), 0) : max(round(end * RATE), 0)])


class Recording(Protocol):
    """Sound that may be too long to hold in memory. An `Audio` is one."""

    @property
    def duration(self) -> float: ...

    def crop(self, start: float, end: float) -> Audio: ...


@dataclass(frozen=True)
class Utterance:
    """What one person says in one recording: the unit of training and calibration.

    >>> Utterance("Ann Lee", "monday", [Audio(np.zeros(32_000))]).duration
    2.0
    """

    speaker: str
    session: str
    speech: Sequence[Audio]
    gender: str | None = None  # "female" or "male"

    @property
    def duration(self) -> float:
        return sum(piece.duration for piece in self.speech)


def blocks(recording: Recording, seconds: float) -> Iterator[Audio]:
    """Cut a recording into consecutive blocks; the last may be shorter."""
    for start in np.arange(0, recording.duration, seconds).tolist():
        yield recording.crop(start, start + seconds)


def join(speech: Sequence[Audio]) -> Audio:
    """Put pieces end to end."""
    return Audio(np.concatenate([np.empty(0, np.float32), *(piece.samples for piece in speech)]))
