"""Eigen Factor Radial normalisation (Bousquet, Matrouf and Bonastre 2011)."""

from collections.abc import Mapping
from typing import Self

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.errors import InputError
from bnspkid.modeling.scatter import normalise_length, whitener


class EFR:
    """Repeat w ← V^-1/2 (w - mean), then w ← w / ‖w‖, with V the total covariance at that point.

    The training vectors end on the unit sphere, centred and with equal variance in all directions.

    >>> vectors = np.random.default_rng(0).exponential([1, 9], size=(500, 2))
    >>> np.cov(EFR(iterations=5).fit(vectors).transform(vectors).T).diagonal().round(1).tolist()
    [0.5, 0.5]
    """

    means_: NDArray  # (iterations, dimensions)
    whiteners_: NDArray  # (iterations, dimensions, dimensions)

    def __init__(self, *, iterations: int = 2) -> None:
        if iterations < 1:
            raise InputError("Eigen Factor Radial normalisation needs an iteration or more")
        self.iterations = iterations

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray], prefix: str = "") -> Self:
        efr = cls(iterations=len(arrays[prefix + "means"]))
        efr.means_, efr.whiteners_ = arrays[prefix + "means"], arrays[prefix + "whiteners"]
        return efr

    def to_arrays(self, prefix: str = "") -> dict[str, NDArray]:
        return {prefix + "means": self.means_, prefix + "whiteners": self.whiteners_}

    def fit(self, vectors: NDArray) -> Self:
        means, whiteners = [], []
        for _ in range(self.iterations):
            means.append(vectors.mean(0))
            whiteners.append(whitener(np.atleast_2d(np.cov(vectors.T))))
            vectors = normalise_length((vectors - means[-1]) @ whiteners[-1])
        self.means_, self.whiteners_ = np.array(means), np.array(whiteners)
        return self

    def transform(self, vectors: NDArray) -> NDArray:
        for mean, white in zip(self.means_, self.whiteners_, strict=True):
            vectors = normalise_length((vectors - mean) @ white)
        return vectors
