from itertools import product

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.stats import multivariate_normal

from bnspkid.modeling import bic
from bnspkid.modeling.agglomeration import agglomerate
from bnspkid.modeling.clr import ClrClusters
from bnspkid.modeling.gmm import GMM
from bnspkid.modeling.viterbi import runs, viterbi


def voice(who, frames, seed=0):
    """Frames that differ between voices in their covariance only."""
    mixing = np.random.default_rng(who).normal(size=(4, 4)) + 3 * np.eye(4)[::-1]
    return np.random.default_rng([who, seed]).normal(size=(frames, 4)) @ mixing * (1 + who) + 20


def fitted_log_likelihood(frames):
    return multivariate_normal(frames.mean(0), np.cov(frames.T, bias=True)).logpdf(frames).sum()


def same_partition(one, other):
    return np.array_equal(np.equal.outer(one, one), np.equal.outer(other, other))


def test_delta_bic_is_a_penalised_likelihood_ratio():
    a, b = 10 * voice(0, 300), 10 * voice(1, 500)  # large, so that the variance ridge is nothing
    gain = sum(map(fitted_log_likelihood, (a, b))) - fitted_log_likelihood(np.vstack([a, b]))
    ours = bic.delta_bic(bic.moments(a), bic.moments(b), 2.0)
    assert ours == pytest.approx(gain - 2.0 * 14 / 2 * np.log(800), abs=0.05)
    clusters = bic.BicClusters(np.array([bic.moments(a), bic.moments(b)]), 2.0)
    segmental = gain - 2.0 * 14 / 2 * (np.log(300) + np.log(500) - np.log(800))
    assert clusters.distances(0, np.array([1])) == pytest.approx([segmental], abs=0.05)


def test_constant_frames_have_a_finite_cost():
    assert np.isfinite(bic.cost(bic.moments(np.full((1000, 13), -36.0, np.float32))))


def test_changes_are_found_and_false_ones_joined():
    frames = np.vstack([voice(0, 700), voice(1, 150), voice(2, 900)])
    steps = bic.moments(frames.reshape(-1, 10, 4))
    edges = [0, *bic.change_points(steps, window=10, spacing=8)]
    labels = bic.join_neighbours(np.add.reduceat(steps, edges), 1.5)
    assert len(edges) > 3
    assert [edges[first] for first, _, _ in runs(labels)] == [0, 70, 85]


def test_clustering_finds_the_voices_or_the_number_asked():
    truth = [0, 1, 2, 1, 0, 0, 2, 1]
    sets = np.array([bic.moments(voice(who, 200, seed)) for seed, who in enumerate(truth)])
    assert agglomerate(bic.BicClusters(sets, 2.0)).tolist() == truth
    assert len(set(agglomerate(bic.BicClusters(sets, 2.0), least=5))) == 5
    assert len(set(agglomerate(bic.BicClusters(sets, 2.0), threshold=np.inf, least=2))) == 2


class Centroids:
    def __init__(self, points):
        self.members = [[point] for point in points]

    def __len__(self):
        return len(self.members)

    def distances(self, one, others):
        centres = np.array([np.mean(members, axis=0) for members in self.members])
        sizes = np.array([len(members) for members in self.members])
        ward = np.sqrt(2 * sizes[one] * sizes[others] / (sizes[one] + sizes[others]))
        return ward * np.linalg.norm(centres[others] - centres[one], axis=1)

    def merge(self, into, other):
        self.members[into] += self.members[other]


def test_agglomeration_agrees_with_scipy():
    points = np.random.default_rng(0).normal(size=(30, 2))
    expected = fcluster(linkage(points, "ward"), 1.5, "distance")
    assert same_partition(agglomerate(Centroids(points), threshold=1.5), expected)


def test_clr_equals_its_definition_when_frames_keep_their_gaussians():
    rng = np.random.default_rng(0)
    means, variances = np.array([[-30.0, 0], [30, 0]]), [[1, 4], [2, 1]]
    ubm = GMM.from_arrays({"weights": [0.5, 0.5], "means": means, "variances": variances})
    a, b, c = (means[rng.integers(2, size=n)] + rng.normal(1, 1, (n, 2)) for n in (40, 90, 60))

    def ratio(frames, owner):
        model = ubm.adapt(ubm.statistics(owner), relevance=16)
        return (model.score_samples(frames) - ubm.score_samples(frames)).mean()

    clusters, merged = ClrClusters(ubm, [a.copy, b.copy, c.copy]), np.vstack([a, c])
    one = np.array([1])
    assert -clusters.distances(0, one) == pytest.approx([ratio(a, b) + ratio(b, a)], abs=2e-3)
    clusters.merge(0, 2)
    expected = ratio(merged, b) + ratio(b, merged)
    assert -clusters.distances(0, one) == pytest.approx([expected], abs=2e-3)


@pytest.mark.parametrize("seed", range(10))
def test_viterbi_equals_brute_force(seed):
    rng = np.random.default_rng(seed)
    scores, prices = rng.normal(size=(6, 3)), rng.uniform(0, 2, 6)

    def total(path):
        return scores[range(6), path].sum() - prices[1:] @ (np.diff(path) != 0)

    assert tuple(viterbi(scores, prices)) == max(product(range(3), repeat=6), key=total)


def test_nothing_decodes_to_nothing():
    assert runs(viterbi(np.empty((0, 2)), 1.0)) == []
