"""Bottom-up clustering in which a merged cluster is modelled afresh."""

from heapq import heappop, heappush
from typing import Protocol

import numpy as np
from numpy.typing import NDArray


class Clusters(Protocol):
    def __len__(self) -> int: ...

    def distances(self, one: int, others: NDArray) -> NDArray:
        """Return how far one cluster lies from each of the others; infinity keeps them apart."""

    def merge(self, into: int, other: int) -> None:
        """Give `into` the data of `other`, which is not used again."""


def agglomerate(
    clusters: Clusters,
    *,
    threshold: float = 0.0,
    least: int = 1,
    neighbours: NDArray | None = None,
) -> NDArray:
    """Merge the closest pair until none is closer than `threshold`; label each first cluster.

    Whatever the threshold, merging stops at `least` clusters. A label is the index of the group's
    first member. With `neighbours`, (pairs, 2), two groups are compared only if a pair joins them.

    Memory is linear: each cluster remembers only its nearest, and looks again if that one has
    changed by the time that the pair comes first (Müllner 2011, section 3.1).
    """
    size = len(clusters)
    parents, alive = np.arange(size), np.ones(size, bool)
    merges = [0] * size  # that each cluster has taken part in
    near = None if neighbours is None else _adjacent(neighbours, size)
    queue: list[tuple[float, int, int, int, int]] = []

    def look(one: int) -> None:
        others = np.flatnonzero(alive) if near is None else np.array(sorted(near[one]), int)
        # An earlier cluster has already looked at this one, unless this one has changed since.
        others = others[others != one if merges[one] else others > one]
        if len(others):
            distances = clusters.distances(one, others)
            distance, other = float(distances.min()), int(others[distances.argmin()])
            if distance < threshold:
                heappush(queue, (distance, one, other, merges[one], merges[other]))

    for one in range(size):
        look(one)
    while queue and size > least:
        _, one, other, own, theirs = heappop(queue)
        if own != merges[one]:
            continue
        if theirs == merges[other]:
            one, other = sorted((one, other))
            clusters.merge(one, other)
            parents[other], alive[other], size = one, False, size - 1
            merges[one] += 1
            merges[other] += 1
            if near is not None:
                _hand_over(near, one, other)
        look(one)
    for row, parent in enumerate(parents):  # a parent comes before its children
        parents[row] = parents[parent]
    return parents


def _adjacent(pairs: NDArray, size: int) -> list[set[int]]:
    near: list[set[int]] = [set() for _ in range(size)]
    for one, other in pairs.tolist():
        if one != other:
            near[one].add(other)
            near[other].add(one)
    return near


def _hand_over(near: list[set[int]], into: int, other: int) -> None:
    for neighbour in near[other]:
        near[neighbour].remove(other)
        near[neighbour].add(into)
    near[into] |= near[other]
    near[into].discard(into)
    near[other] = set()
