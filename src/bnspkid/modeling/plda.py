"""Gaussian probabilistic linear discriminant analysis, in its two-covariance form (Ioffe 2006).

A speaker is y ~ N(mean, B) and each of their vectors is x ~ N(y, W). In the basis where W = I and
B = diag ψ, every dimension is a model of its own.
"""

from collections.abc import Mapping
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bnspkid.core.errors import InputError
from bnspkid.modeling.pairs import symmetric_products
from bnspkid.modeling.scatter import class_means, diagonalise, shrink, within_covariance


class PLDA:
    """Trained by EM. `shrinkage` then moves B and W towards spheres.

    Without it, fewer speakers than dimensions leave B singular, and few recordings a speaker
    leave W with directions so narrow that they decide every trial.

    >>> rng = np.random.default_rng(0)
    >>> vectors = rng.normal(rng.normal(scale=5, size=(40, 3)).repeat(2, axis=0))
    >>> plda = PLDA().fit(vectors, np.arange(80) // 2)
    >>> (plda.score(vectors[[0]], vectors[[1, 2]]) > 0).tolist()
    [[True, False]]
    """

    mean_: NDArray
    between_: NDArray  # B
    within_: NDArray  # W

    def __init__(self, *, iterations: int = 10, shrinkage: float = 0.1) -> None:
        if not 0 <= shrinkage <= 1 or iterations < 0:
            raise InputError("shrinkage must lie between 0 and 1, and iterations not be negative")
        self.iterations = iterations
        self.shrinkage = shrinkage

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray], prefix: str = "") -> Self:
        return cls()._set(*(arrays[prefix + name] for name in ("mean", "between", "within")))

    def to_arrays(self, prefix: str = "") -> dict[str, NDArray]:
        arrays = {"mean": self.mean_, "between": self.between_, "within": self.within_}
        return {prefix + name: array for name, array in arrays.items()}

    def fit(self, vectors: NDArray, labels: ArrayLike) -> Self:
        means, sizes, _ = class_means(vectors, labels)
        mean, within = means.mean(0), within_covariance(vectors, labels)
        scatter = within * (len(vectors) - len(sizes))
        self._set(mean, np.atleast_2d(np.cov(means.T)), shrink(within, 0.5))
        for _ in range(self.iterations):
            self._step(means - mean, sizes[:, None], scatter)
        covariances = (shrink(matrix, self.shrinkage) for matrix in (self.between_, self.within_))
        return self._set(mean, *covariances)

    def score(self, enrolled: NDArray, tests: NDArray) -> NDArray:
        """Return the log-likelihood ratio of same to different speakers, (enrolled, tests)."""
        return self._factors(enrolled)[0] @ self._factors(tests)[1].T

    def score_pairs(self, vectors: NDArray, first: NDArray, second: NDArray) -> NDArray:
        """Return the same ratio for each pair of rows, in single precision and linear memory."""
        return symmetric_products(*self._factors(vectors, np.float32), first, second)

    def _factors(self, vectors: NDArray, kind: type = np.float64) -> tuple[NDArray, NDArray]:
        """Return two forms of each vector, such that a ratio is one's first · another's second."""
        psi = self._psi
        cross, constant = psi / (1 + 2 * psi), (np.log1p(psi) - np.log1p(2 * psi) / 2).sum()
        u = (vectors - self.mean_).astype(kind) @ (self._basis * np.sqrt(cross)).astype(kind)
        own = (constant - u**2 @ (psi / (1 + psi)).astype(kind)).astype(kind) / 2
        ones = np.ones_like(own)
        return np.column_stack([u, own, ones]), np.column_stack([u, ones, own])

    def _step(self, offsets: NDArray, sizes: NDArray, scatter: NDArray) -> None:
        """Do one EM step, given the speakers' centred means and the scatter about them."""
        observed, back = offsets @ self._basis, np.linalg.inv(self._basis)
        variances = self._psi / (1 + sizes * self._psi)  # of each speaker's y, after the data
        speakers = sizes * variances * observed
        residuals = observed - speakers
        between = speakers.T @ speakers + np.diag(variances.sum(0))
        within = (sizes * residuals).T @ residuals + np.diag((sizes * variances).sum(0))
        self._set(
            self.mean_,
            back.T @ between @ back / len(sizes),
            (back.T @ within @ back + scatter) / sizes.sum(),
        )

    def _set(self, mean: NDArray, between: NDArray, within: NDArray) -> Self:
        self.mean_, self.between_, self.within_ = mean, between, within
        self._psi, self._basis = diagonalise(between, within)
        return self
