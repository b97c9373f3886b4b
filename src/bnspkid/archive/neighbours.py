"""Find close pairs among many vectors.

Faiss would do this, but on macOS it crashes a process that has loaded scikit-learn or torch,
because each of their wheels brings its own OpenMP.
"""

from math import isqrt

import numpy as np
from numpy.typing import NDArray

from bnspkid.modeling.scatter import normalise_length

_EXACT = 3000  # up to this many vectors, every pair is compared
_NEAREST = 8
_PROBES = 8  # cells in which each vector's neighbours are looked for
_STEPS = 2
_BLOCK = 1 << 20  # cosines at a time


def close_pairs(vectors: NDArray, floors: NDArray, *, seed: int = 0) -> NDArray:
    """Return (pairs, 2) indices: each vector with its nearest, if the cosine passes its floor.

    Large sets are searched approximately; another seed misses other pairs.
    """
    vectors = np.ascontiguousarray(vectors, np.float32)
    if len(vectors) <= _EXACT:
        cosines, nearest = _nearest(vectors, vectors, min(_NEAREST + 1, len(vectors)))
    else:
        cosines, nearest = _in_cells(vectors, seed)
    rows, ranks = np.nonzero(cosines > floors[:, None])
    return np.column_stack([rows, nearest[rows, ranks]])


def _in_cells(vectors: NDArray, seed: int) -> tuple[NDArray, NDArray]:
    """Search an inverted file: each cell is compared at once with all the vectors that probe it."""
    size = len(vectors)
    centres = vectors[np.random.default_rng(seed).choice(size, 2 * isqrt(size), replace=False)]
    for _ in range(_STEPS):  # of spherical k-means
        homes = _nearest(vectors, centres, 1)[1].ravel()
        sums = np.array([vectors[rows].sum(axis=0) for rows in _by_cell(homes, len(centres))])
        centres = normalise_length(sums)
    cosines, probed = _nearest(vectors, centres, _PROBES)
    homes = probed[np.arange(size), cosines.argmax(axis=1)]
    cosines = np.full((probed.size, _NEAREST + 1), -np.inf, np.float32)
    nearest = np.zeros(cosines.shape, np.int32)
    cells = _by_cell(homes, len(centres)), _by_cell(probed.ravel(), len(centres))
    for members, probes in zip(*cells, strict=True):
        if count := min(len(members), _NEAREST + 1):
            found = _nearest(vectors[probes // _PROBES], vectors[members], count)
            cosines[probes, :count], nearest[probes, :count] = found[0], members[found[1]]
    cosines, best = _greatest(cosines.reshape(size, -1), _NEAREST + 1)
    return cosines, np.take_along_axis(nearest.reshape(size, -1), best, axis=1)


def _nearest(vectors: NDArray, among: NDArray, count: int) -> tuple[NDArray, NDArray]:
    """Return the cosines and rows of each vector's nearest, in no order."""
    blocks = np.array_split(vectors, len(vectors) * len(among) // _BLOCK + 1)
    cosines, rows = zip(*(_greatest(block @ among.T, count) for block in blocks), strict=True)
    return np.vstack(cosines), np.vstack(rows)


def _greatest(values: NDArray, count: int) -> tuple[NDArray, NDArray]:
    if count == 1:
        columns = values.argmax(axis=1, keepdims=True)
    else:
        columns = np.argpartition(values, -count, axis=1)[:, -count:].copy()
    return np.take_along_axis(values, columns, axis=1), columns


def _by_cell(cells: NDArray, count: int) -> list[NDArray]:
    order = np.argsort(cells, kind="stable")
    return np.split(order, np.searchsorted(cells[order], np.arange(1, count)))
