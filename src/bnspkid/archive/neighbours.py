"""Find close pairs among many vectors."""

from math import isqrt

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.runtime import runtime

_EXACT = 3000  # up to this many vectors, every pair is compared
_NEAREST = 8
_PROBES = 8  # cells in which each vector's neighbours are looked for


def close_pairs(vectors: NDArray, floors: NDArray, *, seed: int = 0) -> NDArray:
    """Return (pairs, 2) indices: each vector with its nearest, if the cosine passes its floor.

    Large sets are searched approximately; another seed misses other pairs.
    """
    vectors = np.ascontiguousarray(vectors, np.float32)
    cosines, nearest = _exactly(vectors) if len(vectors) <= _EXACT else _in_cells(vectors, seed)
    rows, ranks = np.nonzero((cosines > floors[:, None]) & (nearest >= 0))
    return np.column_stack([rows, nearest[rows, ranks]])


def _exactly(vectors: NDArray) -> tuple[NDArray, NDArray]:
    cosines, count = vectors @ vectors.T, min(_NEAREST + 1, len(vectors))
    nearest = np.argpartition(cosines, -count, axis=1)[:, -count:]
    return np.take_along_axis(cosines, nearest, axis=1), nearest


def _in_cells(vectors: NDArray, seed: int) -> tuple[NDArray, NDArray]:
    """Search an inverted file, whose cells come from two steps of k-means."""
    import faiss

    faiss.omp_set_num_threads(runtime().threads)
    size, dimensions = vectors.shape
    cells = faiss.IndexFlatIP(dimensions)
    index = faiss.IndexIVFFlat(cells, dimensions, 2 * isqrt(size), faiss.METRIC_INNER_PRODUCT)
    index.cp.niter, index.cp.seed, index.cp.min_points_per_centroid = 2, seed, 1
    index.nprobe = _PROBES
    index.train(vectors)
    index.add(vectors)
    cosines, nearest = index.search(vectors, _NEAREST + 1)
    return cosines, nearest
