"""The total-variability model, M = m + Tw, and its i-vectors w (Dehak et al. 2011).

Statistics are centred and whitened by the UBM, which takes m and Σ out of every formula. The
symmetric matrices are held in LAPACK's rectangular full packed form: that halves the two large
products, and its Cholesky routines are as fast as those for full matrices.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.errors import InputError
from bnspkid.core.runtime import track
from bnspkid.modeling.gmm import GMM

_POWER_STEPS = 2
_RELEVANCE = 4.0  # of the MAP supervectors whose principal components start EM
_RIDGE = 1e-2  # frames; keeps a component that no frame chose solvable


class Batch(NamedTuple):
    """The statistics of several pieces of speech, as float32."""

    zeroth: NDArray  # (pieces, components): N
    first: NDArray  # (pieces, components, dimensions): Σ^-1/2 Σ_t γ_t (x_t - m)

    @classmethod
    def zeros(cls, ubm: GMM, pieces: int) -> "Batch":
        first = np.zeros((pieces, *ubm.means_.shape), np.float32)
        return cls(np.zeros(first.shape[:2], np.float32), first)


def collect(ubm: GMM, pieces: Sequence[NDArray]) -> Batch:
    """Return the statistics of each (frames, dimensions) array (Dehak et al. 2011, eq. 3-5).

    >>> frames = np.random.default_rng(0).normal(size=(200, 3))
    >>> collect(GMM(4).fit(frames), [frames[:50], frames[50:]]).zeroth.sum(axis=1).round().tolist()
    [50.0, 150.0]
    """
    zeroth, first = Batch.zeros(ubm, len(pieces))
    for at, frames in enumerate(pieces):
        sums = ubm.statistics(frames)
        zeroth[at] = sums.zeroth
        first[at] = (sums.first - sums.zeroth[:, None] * ubm.means_) / np.sqrt(ubm.variances_)
    return Batch(zeroth, first)


class TotalVariability:
    """An i-vector extractor of `rank` dimensions.

    >>> rng = np.random.default_rng(0)
    >>> pieces = [rng.normal(rng.normal(size=3), size=(50, 3)) for _ in range(20)]
    >>> batch = collect(GMM(4).fit(pieces), pieces)
    >>> TotalVariability(2).fit([batch]).transform(batch).shape
    (20, 2)
    """

    matrix_: NDArray  # (rank, components, dimensions): Σ^-1/2 T, transposed

    def __init__(self, rank: int, *, iterations: int = 5, seed: int = 0) -> None:
        if rank < 1 or iterations < 0:
            raise InputError("i-vectors need a dimension or more, and no negative iterations")
        self.rank = rank
        self.iterations = iterations
        self.seed = seed

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray], prefix: str = "") -> Self:
        return cls(len(arrays[prefix + "matrix"]))._set(arrays[prefix + "matrix"])

    def to_arrays(self, prefix: str = "") -> dict[str, NDArray]:
        return {prefix + "matrix": self.matrix_}

    def fit(self, batches: Iterable[Batch]) -> Self:
        """Train on batches that can be iterated more than once; one is in memory at a time."""
        if isinstance(batches, Iterator):
            raise InputError("EM reads its statistics several times: give a list or a re-iterable")
        self._set(_principal_components(batches, self.rank, np.random.default_rng(self.seed)))
        for _ in track(range(self.iterations), "Training the total-variability matrix"):
            self.step(batches)
        return self

    def step(self, batches: Iterable[Batch]) -> float:
        """Do one EM step with minimum divergence (Kenny et al. 2008, section 3), in place.

        Return the mean log-likelihood that a piece gains over the UBM, before the step.
        """
        from scipy.linalg.lapack import spftri

        rows, columns = _packed_entries(self.rank)
        weighted = np.zeros_like(self._products)  # for each component, Σ N E[ww']
        crossed = np.zeros_like(self._flat)  # Σ E[w] F'
        moment, gain, count = np.zeros(len(rows)), 0.0, 0
        for batch in batches:
            linear, means, packed = self._posteriors(batch)
            gain += float((linear * means).sum() / 2 - np.log(packed[:, rows == columns]).sum())
            for factor, mean in zip(packed, means, strict=True):
                factor[:] = spftri(self.rank, factor)[0] + mean.take(rows) * mean.take(columns)
            weighted += batch.zeroth.T @ packed
            crossed += means.T @ batch.first.reshape(len(means), -1)
            moment += packed.sum(0)
            count += len(means)
        self._maximise(weighted, crossed.reshape(self.matrix_.shape), moment / count)
        return gain / count

    def transform(self, batch: Batch) -> NDArray:
        """Return the i-vectors, (pieces, rank) (Dehak et al. 2011, eq. 6)."""
        return self._posteriors(batch)[1]

    def _posteriors(self, batch: Batch) -> tuple[NDArray, NDArray, NDArray]:
        """Return T'F, the mean of w, and the packed Cholesky factor of its precision I + T'NT."""
        from scipy.linalg.lapack import spftrf, spftrs

        linear = batch.first.reshape(-1, self._flat.shape[1]) @ self._flat.T
        packed = batch.zeroth @ self._products
        packed[:, np.equal(*_packed_entries(self.rank))] += 1
        means = np.empty_like(linear)
        for at, precision in enumerate(packed):
            precision[:] = spftrf(self.rank, precision, overwrite_a=True)[0]
            means[at] = spftrs(self.rank, precision, linear[at, :, None])[0][:, 0]
        return linear, means, packed

    def _maximise(self, weighted: NDArray, crossed: NDArray, moment: NDArray) -> None:
        """Solve for each component's rows of T, then absorb the prior's new covariance in them."""
        from scipy.linalg.lapack import spftrf, spftrs

        rows, columns = _packed_entries(self.rank)
        weighted[:, rows == columns] += _RIDGE
        for component, matrix in enumerate(weighted):
            factor = spftrf(self.rank, matrix)[0]
            crossed[:, component] = spftrs(self.rank, factor, crossed[:, component])[0]
        prior = np.empty((self.rank, self.rank))
        prior[rows, columns] = prior[columns, rows] = moment
        self._set(np.tensordot(np.linalg.cholesky(prior).T.astype(np.float32), crossed, 1))

    def _set(self, matrix: NDArray) -> Self:
        self.matrix_ = np.ascontiguousarray(matrix, np.float32)
        self._flat = self.matrix_.reshape(self.rank, -1)
        vars(self).pop("_products", None)
        return self

    @cached_property
    def _products(self) -> NDArray:
        """Each component's T'T, packed: (components, rank (rank + 1) / 2)."""
        entries = np.ravel_multi_index(_packed_entries(self.rank), (self.rank, self.rank))
        products = np.empty((self.matrix_.shape[1], len(entries)), np.float32)
        for product, block in zip(products, self.matrix_.swapaxes(0, 1), strict=True):
            product[:] = (block @ block.T).take(entries)
        return products


@cache
def _packed_entries(rank: int) -> tuple[NDArray, NDArray]:
    """Return the row and the column of each entry of a packed symmetric matrix."""
    from scipy.linalg.lapack import dtrttf

    return np.divmod(dtrttf(np.arange(rank**2.0).reshape(rank, rank))[0].astype(np.intp), rank)


def _principal_components(batches: Iterable[Batch], rank: int, rng: np.random.Generator) -> NDArray:
    """Approximate T by subspace iteration on MAP supervectors, which saves most EM steps."""
    frames, pieces, shape = np.float32(0), 0, (0, 0)
    for batch in batches:
        frames, pieces = frames + batch.zeroth.sum(0), pieces + len(batch.zeroth)
        shape = batch.first.shape[1:]
    if pieces <= rank or shape[0] * shape[1] < rank:
        raise InputError(
            f"{pieces} pieces of speech and supervectors of {shape[0] * shape[1]} dimensions are "
            f"too few for i-vectors of {rank}: give more speech, or lower the rank"
        )
    scale = np.sqrt(frames / frames.sum() + 1e-8)[:, None]
    basis = rng.standard_normal((rank, shape[0] * shape[1]), np.float32)
    for _ in range(_POWER_STEPS + 1):
        image = np.zeros_like(basis)
        for batch in batches:
            offsets = batch.first * (scale / (batch.zeroth[:, :, None] + _RELEVANCE))
            offsets = offsets.reshape(-1, basis.shape[1])
            image += (basis @ offsets.T / pieces) @ offsets
        wide = image.astype(np.float64)
        squares, rotation = np.linalg.eigh(wide @ wide.T)
        variances = np.sqrt(np.maximum(squares, 1e-12 * squares[-1]))
        basis = (rotation / variances).T.astype(np.float32) @ image
    return (basis * np.sqrt(variances)[:, None]).reshape(rank, *shape) / scale
