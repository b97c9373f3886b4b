"""The scorers of the REPERE systems, with their enrolment rules (Charlet et al., section 2.3)."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Audio, join
from bnspkid.core.errors import InputError, ModelError
from bnspkid.core.stages import Embedder, Model
from bnspkid.core.timeline import Span
from bnspkid.embedding.ivector import KIND, IVectorEmbedder
from bnspkid.modeling.efr import EFR
from bnspkid.modeling.plda import PLDA
from bnspkid.modeling.scatter import normalise_length
from bnspkid.storage.digests import digest, file_digest
from bnspkid.storage.models import load_model
from bnspkid.voice.scoring import embed
from bnspkid.voice.speech import SHORTEST, crops

PLDA_KIND = "plda"


@dataclass(frozen=True, kw_only=True)
class _VectorScorer(ABC):
    """A person is one vector, or a set of them whose best match counts."""

    _UNHEARD: ClassVar[float] = 0.0  # the score of sound with no speech in it

    embedder: Embedder
    least_seconds: float = 0.0
    most_seconds: float | None = None
    several: bool = False

    def __post_init__(self) -> None:
        if self.least_seconds < 0:
            raise InputError("least_seconds can't be negative")
        if self.most_seconds is not None and self.most_seconds < max(self.least_seconds, SHORTEST):
            raise InputError(f"most_seconds can't be under least_seconds, or under {SHORTEST}")

    def enroll(self, speech: Sequence[Audio]) -> Model:
        """Model the first `most_seconds`, or with `several` each further such stretch too.

        A stretch under `least_seconds` is left out, and a person with none is declined.
        """
        sound = join(speech)
        step = self.most_seconds or max(sound.duration, SHORTEST)
        starts = np.arange(0, sound.duration, step)[: None if self.several else 1].tolist()
        stretches = crops(sound, [Span(start, start + step) for start in starts])
        vectors = self._heard([each for each in stretches if each.duration >= self.least_seconds])
        return {"vectors": vectors.astype(np.float32)} if len(vectors) else {}

    def score(self, speech: Sequence[Audio], models: Sequence[Model]) -> NDArray:
        """Score one vector of all the speech against each model."""
        return self.match(models, [self.probe(speech)])[:, 0]

    def probe(self, speech: Sequence[Audio]) -> Model:
        """Return all that scoring needs of some speech; nothing if no voice is heard in it."""
        vectors = self._heard([join(speech)])
        return {"vector": vectors[0]} if len(vectors) else {}

    def match(self, models: Sequence[Model], probes: Sequence[Model]) -> NDArray:
        """Score each probe against each model: (models, probes)."""
        scores = np.full((len(models), len(probes)), self._UNHEARD)
        if not (models and (heard := [at for at, probe in enumerate(probes) if probe])):
            return scores
        enrolled = [model["vectors"] for model in models]
        tested = np.stack([probes[at]["vector"] for at in heard])
        if any(vectors.shape[1:] != tested.shape[1:] for vectors in enrolled):
            raise ModelError("these people were enrolled with another voice model: enrol them anew")
        firsts = np.cumsum([0, *map(len, enrolled[:-1])])
        scores[:, heard] = np.maximum.reduceat(self._compare(np.vstack(enrolled), tested), firsts)
        return scores

    def _heard(self, speech: Sequence[Audio]) -> NDArray:
        """Return the vectors of the pieces that hold speech."""
        audible = [piece for piece in speech if piece.duration >= SHORTEST and piece.samples.any()]
        return self._vectors(audible) if audible else np.empty((0, 0))

    @abstractmethod
    def _vectors(self, speech: Sequence[Audio]) -> NDArray: ...

    @abstractmethod
    def _compare(self, enrolled: NDArray, probes: NDArray) -> NDArray: ...


@dataclass(frozen=True, kw_only=True)
class WccnScorer(_VectorScorer):
    """PERCOL's decision: the cosine after WCCN, which an i-vector model's `embed` has applied.

    >>> from bnspkid import read_audio
    >>> helen = read_audio("examples/voices/Helen Marsh/bulletin.opus")
    >>> scorer = WccnScorer(embedder=IVectorEmbedder())
    >>> scorer.score([helen], [scorer.enroll([helen])]).round(3)
    array([1.])
    """

    @property
    def identity(self) -> str | None:
        return getattr(self.embedder, "identity", None)

    def _vectors(self, speech: Sequence[Audio]) -> NDArray:
        vectors = embed(self.embedder, speech)
        return normalise_length(vectors[vectors.any(axis=1)])

    def _compare(self, enrolled: NDArray, probes: NDArray) -> NDArray:
        return enrolled @ probes.T


@dataclass(frozen=True, kw_only=True)
class PldaScorer(_VectorScorer):
    """QCOMPERE's and SODA's decision: Eigen Factor Radial normalisation, then Gaussian PLDA.

    Both come from the i-vector model's own file, or for any voice model from `model`, a file that
    `train_plda` made with it.

    >>> scorer = PldaScorer(embedder=IVectorEmbedder(), least_seconds=30)
    >>> scorer.enroll([Audio(np.zeros(16_000))])  # too little speech
    {}
    """

    _UNHEARD: ClassVar[float] = -100.0

    model: Path | None = None

    @property
    def identity(self) -> str | None:
        voice = getattr(self.embedder, "identity", None)
        return digest(voice, file_digest(self.model))[:16] if self.model else voice

    @cached_property
    def _back_end(self) -> tuple[EFR, PLDA]:
        arrays: Model = {}
        if self.model:
            arrays = load_model(self.model, PLDA_KIND)[0]
        elif isinstance(self.embedder, IVectorEmbedder):
            arrays = load_model(self.embedder.model, KIND)[0]
        if "plda.mean" not in arrays:
            raise ModelError(
                "this voice model has no PLDA: make one with the trainer `plda`, "
                "and give it as the scorer's `model`"
            )
        return EFR.from_arrays(arrays, "efr."), PLDA.from_arrays(arrays, "plda.")

    def _vectors(self, speech: Sequence[Audio]) -> NDArray:
        efr, vectors = self._back_end[0], plda_vectors(self.embedder, speech)
        if vectors.shape[1] != efr.means_.shape[1]:
            raise ModelError(f"{self.model}: was trained with another voice model; train it anew")
        return efr.transform(vectors)

    def _compare(self, enrolled: NDArray, probes: NDArray) -> NDArray:
        return self._back_end[1].score(enrolled, probes)


def plda_vectors(embedder: Embedder, speech: Sequence[Audio]) -> NDArray:
    """Return what PLDA reads of the pieces that hold speech: raw i-vectors, or embeddings."""
    if isinstance(embedder, IVectorEmbedder):
        vectors = embedder.ivectors(speech)
    else:
        vectors = embed(embedder, speech)
    return vectors[vectors.any(axis=1)]
