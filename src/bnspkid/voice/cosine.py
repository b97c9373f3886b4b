"""The scorer that any embedder makes: the cosine between mean voice vectors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import RATE, Audio, join
from bnspkid.core.stages import Embedder, Model
from bnspkid.core.timeline import Span
from bnspkid.modeling.scatter import normalise_length
from bnspkid.voice.scoring import embed
from bnspkid.voice.speech import SHORTEST, split, spread

_PIECE = 8.0  # seconds embedded at once
_AMPLE = 48.0  # seconds of a speaker in all: a network's mean over more hardly moves


class CosineScorer:
    """Score by the cosine between mean unit vectors of pieces of speech.

    A model lies halfway between the voice as it was recorded and as a telephone would carry it,
    so that someone enrolled in the studio is known on the phone.
    """

    def __init__(self, *, embedder: Embedder) -> None:
        self.embedder = embedder

    def enroll(self, speech: Sequence[Audio]) -> Model:
        if not (pieces := self._pieces(speech)):
            return {}
        narrow = [_telephone_band(piece) for piece in pieces[::2]]
        return {"vector": normalise_length(self._vector(pieces) + self._vector(narrow))}

    def score(self, speech: Sequence[Audio], models: Sequence[Model]) -> NDArray:
        return self.match(models, [self.probe(speech)])[:, 0]

    def probe(self, speech: Sequence[Audio]) -> Model:
        """Return all that scoring needs of some speech; nothing if no voice is heard in it."""
        return {"vector": self._vector(pieces)} if (pieces := self._pieces(speech)) else {}

    def match(self, models: Sequence[Model], probes: Sequence[Model]) -> NDArray:
        """Score each probe against each model: (models, probes)."""
        scores = np.zeros((len(models), len(probes)))
        heard = [at for at, probe in enumerate(probes) if probe]
        scores[:, heard] = self.compare(models, [probes[at] for at in heard])
        return scores

    def compare(self, models: Sequence[Model], others: Sequence[Model]) -> NDArray:
        """Score models against models: (models, others)."""
        if not (models and others):
            return np.zeros((len(models), len(others)))
        rows, columns = (np.stack([model["vector"] for model in side]) for side in (models, others))
        return rows @ columns.T

    def _vector(self, pieces: Sequence[Audio]) -> NDArray:
        return normalise_length(normalise_length(embed(self.embedder, pieces)).mean(axis=0))

    def _pieces(self, speech: Sequence[Audio]) -> list[Audio]:
        sound, ample = join(speech), getattr(self.embedder, "ample_seconds", _AMPLE)
        parts = spread(split(Span(0, sound.duration), _PIECE), ample)
        pieces = (sound.crop(part.start, part.end) for part in parts)
        return [piece for piece in pieces if piece.duration >= SHORTEST and piece.samples.any()]


def _telephone_band(audio: Audio) -> Audio:
    """Keep 300 to 3400 Hz."""
    size = 1 << len(audio.samples).bit_length()
    hertz = np.maximum(np.fft.rfftfreq(size, 1 / RATE), 1)
    gains = ((1 + (300 / hertz) ** 8) * (1 + (hertz / 3400) ** 16)) ** -0.5 * (hertz < 4000)
    return Audio(np.fft.irfft(np.fft.rfft(audio.samples, size) * gains)[: len(audio.samples)])
