from itertools import combinations

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from bnspkid.modeling.agglomeration import agglomerate


def together(labels):
    return np.equal.outer(labels, labels)


class Centroids:
    """A merged cluster can lie closer to a third than either part did, which a lazy queue fears."""

    def __init__(self, points):
        self.sums, self.sizes = points.copy(), np.ones((len(points), 1))

    def __len__(self):
        return len(self.sums)

    def distances(self, one, others):
        centres = self.sums / self.sizes
        return np.linalg.norm(centres[others] - centres[one], axis=1)

    def merge(self, into, other):
        self.sums[into] += self.sums[other]
        self.sizes[into] += self.sizes[other]


@pytest.mark.parametrize("seed", range(8))
def test_every_merge_is_that_of_scipy(seed):
    points = np.random.default_rng(seed).normal(size=(40, 5))
    labels = np.arange(40)
    for step, pair in enumerate(linkage(points, "centroid")[:, :2]):
        labels[np.isin(labels, pair)] = 40 + step
        found = agglomerate(Centroids(points), threshold=np.inf, least=39 - step)
        assert (together(found) == together(labels)).all()
        assert (found == together(labels).argmax(axis=1)).all()


def test_a_threshold_stops_the_merging():
    points = np.random.default_rng(0).normal(size=(60, 2)) * 0.1 + np.arange(60)[:, None] % 4
    expected = fcluster(linkage(points, "average"), 4, "maxclust")
    assert (together(agglomerate(Centroids(points), threshold=1.0)) == together(expected)).all()


def test_only_neighbours_are_merged():
    rng = np.random.default_rng(0)
    points, pairs = rng.normal(size=(50, 3)), rng.integers(50, size=(30, 2))
    _, expected = connected_components(coo_array((np.ones(30), pairs.T), shape=(50, 50)))
    found = agglomerate(Centroids(points), threshold=np.inf, neighbours=pairs)
    assert (together(found) == together(expected)).all()
    everyone = np.array(list(combinations(range(50), 2)))
    found = agglomerate(Centroids(points), threshold=1.2, neighbours=everyone)
    assert (found == agglomerate(Centroids(points), threshold=1.2)).all()
