"""The Bayesian information criterion on full-covariance Gaussians (Chen and Gopalakrishnan 1998).

A set of frames is held as its moments: the sum of z zᵀ with z = [1, x]. Moments add up, and their
determinant gives the covariance's, so frames are read once.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

_RIDGE = 1e-3  # added to variances, so that steady sound has a finite likelihood


def moments(frames: NDArray) -> NDArray:
    """Turn (..., frames, d) into (..., d + 1, d + 1).

    >>> moments(np.array([[1.0], [3.0]])).round().tolist()
    [[2.0, 4.0], [4.0, 10.0]]
    """
    z = np.concatenate([np.ones((*frames.shape[:-1], 1)), frames], axis=-1)
    ridge = np.diag([0, *[_RIDGE * frames.shape[-2]] * frames.shape[-1]])
    return z.swapaxes(-1, -2) @ z + ridge


def cost(sets: NDArray) -> NDArray:
    """Return n/2 log|Σ| for each set's moments: minus its log-likelihood, up to a constant."""
    count = sets[..., 0, 0]
    roots = np.linalg.cholesky(sets).diagonal(axis1=-2, axis2=-1)[..., 1:]
    return count * (np.log(roots).sum(axis=-1) - roots.shape[-1] / 2 * np.log(count))


def parameters(sets: NDArray) -> int:
    """Count a Gaussian's free parameters: d + d(d + 1)/2."""
    d = sets.shape[-1] - 1
    return d + d * (d + 1) // 2


def delta_bic(one: NDArray, other: NDArray, penalty: float) -> NDArray:
    """Return ΔBIC with λ = `penalty`: above zero, two Gaussians beat one.

    >>> one, again = np.random.default_rng(0).normal(size=(2, 99, 2))
    >>> one, again, other = moments(one), moments(again), moments(again + 3)
    >>> bool(delta_bic(one, again, 1.0) < 0 < delta_bic(one, other, 1.0))
    True
    """
    both = one + other
    price = parameters(both) / 2 * np.log(both[..., 0, 0])
    return cost(both) - cost(one) - cost(other) - penalty * price


def change_points(steps: NDArray, *, window: int, spacing: int) -> list[int]:
    """Return where the likelihood ratio between `window` steps before and after peaks.

    `steps` holds the moments of consecutive short stretches. Peaks lie more than `spacing` steps
    apart, and at least that far from the ends, near which the windows are cut short.
    """
    at = np.arange(spacing, len(steps) - spacing + 1)
    if not len(at):
        return []
    sums = np.concatenate([np.zeros_like(steps[:1]), np.cumsum(steps, axis=0)])
    before = sums[at] - sums[np.maximum(at - window, 0)]
    after = sums[np.minimum(at + window, len(steps))] - sums[at]
    ratios = delta_bic(before, after, 0.0)
    nearby = sliding_window_view(np.pad(ratios, spacing, constant_values=-np.inf), 2 * spacing + 1)
    return at[nearby.argmax(axis=1) == spacing].tolist()


def join_neighbours(segments: NDArray, penalty: float) -> NDArray:
    """Label consecutive segments' moments, joining each to those before it while ΔBIC < 0."""
    labels = np.zeros(len(segments), int)
    for at in range(1, len(segments)):
        so_far = segments[:at][labels[:at] == labels[at - 1]].sum(axis=0)
        labels[at] = labels[at - 1] + (delta_bic(so_far, segments[at], penalty) > 0)
    return labels


class BicClusters:
    """Clusters for `agglomerate`, each one Gaussian, at a distance of segmental ΔBIC.

    Each Gaussian pays for its parameters by the log of its own frames (Stafylakis et al. 2010).
    By the log of the pair's, as in `delta_bic`, a long cluster would swallow any short turn;
    that is the usual criterion, which `segmental=False` gives.
    """

    def __init__(self, sets: NDArray, penalty: float, *, segmental: bool = True) -> None:
        self._sets, self._costs, self._penalty = sets.copy(), cost(sets), penalty
        self._segmental = segmental

    def __len__(self) -> int:
        return len(self._sets)

    def distances(self, one: int, others: NDArray) -> NDArray:
        both = self._sets[one] + self._sets[others]
        gain = cost(both) - self._costs[one] - self._costs[others]
        counts = both[:, 0, 0]
        if self._segmental:
            counts = self._sets[one, 0, 0] * self._sets[others, 0, 0] / counts
        return gain - self._penalty * parameters(both) / 2 * np.log(counts)

    def merge(self, into: int, other: int) -> None:
        self._sets[into] += self._sets[other]
        self._costs[into] = cost(self._sets[into])
