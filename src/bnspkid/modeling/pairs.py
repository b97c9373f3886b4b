"""Scoring a long list of pairs with a few matrix products."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from bnspkid.modeling.scatter import normalise_length

_COLUMNS = 256  # of one product


def groups(keys: NDArray) -> Iterator[NDArray]:
    """Yield the places of each value among small whole numbers, lowest value first."""
    order = np.argsort(keys.astype(np.min_scalar_type(keys.max(initial=0))), kind="stable")
    yield from filter(len, np.split(order, np.cumsum(np.bincount(keys))))


def by_blocks(
    match: Callable[[NDArray, NDArray], NDArray], first: NDArray, second: NDArray
) -> NDArray:
    """Score pairs of indices, where `match(rows, columns)` scores all of some against others.

    A block takes only the rows that its pairs need, so a sparse list costs little.
    """
    scores = np.empty(len(first))
    for places in groups(second // _COLUMNS):
        (rows, row), (columns, column) = _distinct(first[places]), _distinct(second[places])
        scores[places] = match(rows, columns).take(row * len(columns) + column)
    return scores


def symmetric_products(left: NDArray, right: NDArray, first: NDArray, second: NDArray) -> NDArray:
    """Return left[i] · right[j] for each pair, given that it equals left[j] · right[i]."""
    left, right = left.astype(np.float32), right.astype(np.float32)
    lower, higher = np.minimum(first, second), np.maximum(first, second)  # half the matrix
    return by_blocks(lambda rows, columns: left[rows] @ right[columns].T, lower, higher)


def cosine_pairs(vectors: NDArray, first: NDArray, second: NDArray) -> NDArray:
    """Return the cosine of each pair of rows `vectors[first[k]]` and `vectors[second[k]]`.

    >>> cosine_pairs(np.array([[2, 0], [0, 1], [3, 4]]), [0, 0], [1, 2]).round(2).tolist()
    [0.0, 0.6]
    """
    units = normalise_length(vectors)
    return symmetric_products(units, units, first, second)


def _distinct(indices: NDArray) -> tuple[NDArray, NDArray]:
    """Do as `np.unique` with `return_inverse` does, with no sorting."""
    present = np.bincount(indices) > 0
    return np.flatnonzero(present), (np.cumsum(present) - 1)[indices]
