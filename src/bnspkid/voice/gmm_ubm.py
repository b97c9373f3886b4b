"""GMM-UBM speaker recognition (El Khoury et al. 2012, section 3.1; Reynolds et al. 2000)."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Audio, join
from bnspkid.core.errors import InputError
from bnspkid.core.stages import Model
from bnspkid.diarization.ubm import UBM, Background
from bnspkid.features.frontend import Cepstra
from bnspkid.modeling.gmm import GMM
from bnspkid.storage.digests import digest, file_digest

_RELEVANCE = 16.0
_TOP = 10
_LEAST_FRAMES = 50  # of speech, to enrol someone
_MOST_FRAMES = 6000  # scored for a speaker, spread over their speech: more changes no decision
_BATCH = 64  # models held as mixtures at once


class GmmUbmScorer:
    """Scores speech by its log-likelihood ratio between a person's mixture and the UBM.

    A person's model is the UBM with its means and variances MAP-adapted at the given
    `relevance`. For each frame only the UBM's `top` Gaussians are scored.

    >>> from bnspkid import read_audio
    >>> helen = read_audio("examples/voices/Helen Marsh/bulletin.opus")
    >>> scorer = GmmUbmScorer()
    >>> scorer.score([helen.crop(0, 5)], [scorer.enroll([helen.crop(5, 15)])]) > 0
    array([ True])
    """

    def __init__(
        self,
        *,
        model: Path = UBM,
        features: Cepstra | None = None,
        relevance: float = _RELEVANCE,
        top: int = _TOP,
    ) -> None:
        if relevance <= 0 or top < 1:
            raise InputError("gmm-ubm: relevance and top must be positive")
        self.model = model
        self.features = features
        self.relevance = relevance
        self.top = top

    @cached_property
    def identity(self) -> str:
        """Names all that a calibration depends on."""
        own = (file_digest(self.model), float(self.relevance), self.top)
        return "classic" if own == (file_digest(UBM), _RELEVANCE, _TOP) else digest(*own)

    @cached_property
    def _background(self) -> Background:
        return Background.load(self.model, self.features)

    def enroll(self, speech: Sequence[Audio]) -> Model:
        """Adapt the UBM to one person; decline under half a second of speech."""
        ubm, frames = self._background.mixture, self._background.features.extract(join(speech))
        if len(frames) < _LEAST_FRAMES:
            return {}
        adapted = ubm.adapt(ubm.statistics(frames), relevance=self.relevance, variances=True)
        return {name: array for name, array in adapted.to_arrays().items() if name != "weights"}

    def score(self, speech: Sequence[Audio], models: Sequence[Model]) -> NDArray:
        """Return the mean log-likelihood ratio of a frame for each model; 0 with no speech."""
        ubm, frames = self._background.mixture, self._background.features.extract(join(speech))
        frames = frames[:: len(frames) // _MOST_FRAMES + 1]
        scores = np.zeros(len(models))
        for at in range(0, len(models), _BATCH):
            batch = [GMM.from_arrays({**m, "weights": ubm.weights_}) for m in models[at:][:_BATCH]]
            scores[at : at + _BATCH] = ubm.log_likelihood_ratios(frames, batch, top=self.top)
        return scores
