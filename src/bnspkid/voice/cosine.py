"""The scorer that any embedder makes: the cosine between mean voice vectors."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Audio, Recording, join
from bnspkid.core.stages import Embedder, Model
from bnspkid.core.timeline import Span
from bnspkid.core.vectors import NO_VECTORS, VoiceVectors
from bnspkid.features.channel import narrowness, telephone
from bnspkid.modeling.scatter import normalise_length
from bnspkid.voice.scoring import embed
from bnspkid.voice.screening import main_voice
from bnspkid.voice.speech import SHORTEST, split, spread

_PIECE = 8.0  # seconds embedded at once
_AMPLE = 48.0  # seconds of a speaker in all: a network's mean over more hardly moves


class CosineScorer:
    """Score by the cosine between mean unit vectors of pieces of speech.

    A model also holds the voice as a telephone would carry it. Speech in the telephone's band is
    compared with the mean of the two, so that someone enrolled in the studio is known on the phone.

    >>> from bnspkid import read_audio
    >>> from bnspkid.embedding.ivector import IVectorEmbedder
    >>> scorer = CosineScorer(embedder=IVectorEmbedder())
    >>> helen = read_audio("examples/voices/Helen Marsh/bulletin.opus")
    >>> daniel = read_audio("examples/voices/Daniel Foster/bulletin.opus")
    >>> models = [scorer.enroll([daniel]), scorer.enroll([helen.crop(5, 15)])]
    >>> int(scorer.score([helen.crop(0, 5)], models).argmax())
    1
    """

    def __init__(self, *, embedder: Embedder) -> None:
        self.embedder = embedder

    @property
    def ample_seconds(self) -> float:
        return getattr(self.embedder, "ample_seconds", _AMPLE)

    def main_voice(self, clip: Audio) -> Audio | None:
        """Return the part of a clip that may be enrolled; None if no voice has most of it."""
        return main_voice(self.embedder, clip, self.ample_seconds)

    def enroll(self, speech: Sequence[Audio]) -> Model:
        sound = join(speech)
        if not (model := self.probe([sound])):
            return {}
        pieces = self._pieces(sound, [Span(0, sound.duration)], self.ample_seconds / 2)
        narrow = normalise_length(
            embed(self.embedder, [*map(telephone, pieces.values())] or [sound])
        )
        return {"vector": model["vector"], "telephone": normalise_length(narrow.mean(axis=0))}

    def score(self, speech: Sequence[Audio], models: Sequence[Model]) -> NDArray:
        return self.match(models, [self.probe(speech)])[:, 0]

    def probe(self, speech: Sequence[Audio]) -> Model:
        """Return all that scoring needs of some speech; nothing if no voice is heard in it."""
        sound = join(speech)
        return self.pool(self.listen(sound, [Span(0, sound.duration)], self.ample_seconds))

    def listen(self, recording: Recording, spans: Sequence[Span], seconds: float) -> VoiceVectors:
        """Embed about so many seconds of the spans."""
        if not (pieces := self._pieces(recording, spans, seconds)):
            return NO_VECTORS
        return VoiceVectors(
            np.array([(span.start, span.end) for span in pieces]),
            normalise_length(embed(self.embedder, list(pieces.values()))),
            np.array([narrowness(piece) for piece in pieces.values()]),
        )

    def pool(self, heard: VoiceVectors) -> Model:
        """Make a probe of one speaker's vectors."""
        if not heard.vectors.any():
            return {}
        shares = (heard.seconds / heard.seconds.sum()).astype(np.float32)
        return {"vector": normalise_length(shares @ heard.vectors), "narrow": shares @ heard.narrow}

    def match(self, models: Sequence[Model], probes: Sequence[Model]) -> NDArray:
        """Score each probe against each model: (models, probes)."""
        scores = np.zeros((len(models), len(probes)))
        if not (models and (heard := [at for at, probe in enumerate(probes) if probe])):
            return scores
        tested = np.stack([probes[at]["vector"] for at in heard], axis=1)
        narrow = np.array([probes[at].get("narrow", 0) for at in heard], np.float32)
        full = np.stack([model["vector"] for model in models])
        phone = np.stack([model.get("telephone", model["vector"]) for model in models])
        lengths = np.sqrt(1 + narrow**2 + 2 * np.outer((full * phone).sum(axis=1), narrow))
        scores[:, heard] = (full @ tested + narrow * (phone @ tested)) / lengths.clip(1e-6)
        return scores

    def compare(self, models: Sequence[Model], others: Sequence[Model]) -> NDArray:
        """Score models against models: (models, others)."""
        return self.match(models, others)

    def _pieces(
        self, recording: Recording, spans: Sequence[Span], seconds: float
    ) -> dict[Span, Audio]:
        parts = spread([part for span in spans for part in split(span, _PIECE)], seconds)
        pieces = {part: recording.crop(part.start, part.end) for part in parts}
        return {
            s: own for s, own in pieces.items() if own.duration >= SHORTEST and own.samples.any()
        }
