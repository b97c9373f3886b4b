"""The cross likelihood ratio between clusters (Reynolds et al. 1998; Barras et al. 2006).

CLR(i, j) = log p(xᵢ|Mⱼ)/p(xᵢ|UBM) / nᵢ + log p(xⱼ|Mᵢ)/p(xⱼ|UBM) / nⱼ, where M is the UBM with
its means MAP-adapted to a cluster. With frames kept in the Gaussians that the UBM gives them, it
is a function of Baum-Welch statistics, so a merge reads no frame again.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from bnspkid.modeling.gmm import GMM


class ClrClusters:
    """Clusters for `agglomerate`, at a distance of minus their CLR. Each reads its own frames."""

    def __init__(
        self, ubm: GMM, clusters: Sequence[Callable[[], NDArray]], *, relevance: float = 16.0
    ) -> None:
        self._relevance = relevance
        self._counts = np.zeros((len(clusters), len(ubm.weights_)), np.float32)
        self._sums = np.zeros((len(clusters), *ubm.means_.shape), np.float32)
        for at, read in enumerate(clusters):
            data = ubm.statistics(read())
            centred = data.first - data.zeroth[:, None] * ubm.means_
            self._counts[at], self._sums[at] = data.zeroth, centred / np.sqrt(ubm.variances_)
        self._squares = np.einsum("nkd,nkd->nk", self._sums, self._sums)

    def __len__(self) -> int:
        return len(self._counts)

    def distances(self, one: int, others: NDArray) -> NDArray:
        # In the UBM's standard deviations, MAP moves a Gaussian's mean by its sum times its gain.
        counts, own = self._counts[others], self._counts[one]
        gains, own_gains = 1 / (counts + self._relevance), 1 / (own + self._relevance)
        shared = (self._sums.swapaxes(0, 1) @ self._sums[one, :, :, None])[:, others, 0].T
        there = gains * (shared - gains * self._squares[others] * own / 2)
        back = own_gains * (shared - own_gains * self._squares[one] * counts / 2)
        frames = np.maximum(counts.sum(axis=1), 1)
        return -(there.sum(axis=1) / max(own.sum(), 1) + back.sum(axis=1) / frames)

    def merge(self, into: int, other: int) -> None:
        self._counts[into] += self._counts[other]
        self._sums[into] += self._sums[other]
        self._squares[into] = np.square(self._sums[into]).sum(axis=1)
