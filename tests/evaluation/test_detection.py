import numpy as np
import pytest
from scipy.interpolate import interp1d
from scipy.optimize import brentq
from scipy.stats import norm
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_curve

from bnspkid import InputError
from bnspkid.evaluation import (
    Trials,
    Verification,
    actual_dcf,
    cllr,
    det_curve,
    eer,
    min_cllr,
    min_dcf,
    score_trials,
    verification_table,
)
from bnspkid.modeling import PLDA, LinearCalibration


def drawn(seed, size=2000):
    """Trials of any balance and difficulty; odd seeds have many tied scores."""
    rng = np.random.default_rng(seed)
    same = rng.random(size) < rng.uniform(0.05, 0.6)
    scores = rng.normal(same * rng.uniform(0.5, 4), 1 + same * rng.random())
    return same, scores.round(1) if seed % 2 else scores


def balanced(same):
    return np.where(same, 1 / same.sum(), 1 / (~same).sum()) * len(same) / 2


@pytest.mark.parametrize("seed", range(12))
def test_eer_and_min_dcf_agree_with_scikit_learns_curve(seed):
    same, scores = drawn(seed)
    false_alarms, hits, _ = roc_curve(same, scores)
    crossing = brentq(lambda x: 1 - x - interp1d(false_alarms, hits)(x), 0, 1)
    assert eer(same, scores) == pytest.approx(crossing, abs=1e-9)
    for prior, miss in [(0.01, 1), (0.05, 1), (0.01, 10), (0.9, 1)]:
        costs = miss * prior * (1 - hits) + (1 - prior) * false_alarms
        expected = costs.min() / min(miss * prior, 1 - prior)
        assert min_dcf(same, scores, p_target=prior, c_miss=miss) == pytest.approx(expected)


def test_eer_and_min_dcf_agree_with_speechbrain():
    torch = pytest.importorskip("torch")
    theirs = pytest.importorskip("speechbrain.utils.metric_stats")
    same, scores = drawn(0)
    sides = torch.tensor(scores[same]), torch.tensor(scores[~same])
    assert eer(same, scores) == pytest.approx(theirs.EER(*sides)[0], abs=1e-3)
    assert min_dcf(same, scores) == pytest.approx(theirs.minDCF(*sides)[0] / 0.01, abs=1e-4)


def test_true_likelihood_ratios_cost_what_theory_says():
    rng = np.random.default_rng(0)
    same = np.arange(400_000) % 2 == 0
    llrs = rng.normal(np.where(same, 4.5, -4.5), 3)  # a variance of twice the mean
    assert eer(same, llrs) == pytest.approx(norm.sf(1.5), abs=0.002)
    cost = norm.cdf(np.log(19), 4.5, 3) + 19 * norm.sf(np.log(19), -4.5, 3)
    assert actual_dcf(same, llrs, p_target=0.05) == pytest.approx(cost, abs=0.01)
    assert actual_dcf(same, llrs + 3, p_target=0.05) > 2 * cost
    assert min_cllr(same, llrs) == pytest.approx(cllr(same, llrs), abs=0.002)
    fitted = LinearCalibration().fit(llrs / 10 + 7, same)
    assert (fitted.slope_, fitted.offset_) == pytest.approx((10, -70), rel=0.02)


@pytest.mark.parametrize("seed", range(4))
def test_cllr_and_calibration_agree_with_scikit_learn(seed):
    same, scores = drawn(seed)
    weights = balanced(same)

    def bits(posteriors):
        return log_loss(same, posteriors, sample_weight=weights) / np.log(2)

    assert cllr(same, scores) == pytest.approx(bits(1 / (1 + np.exp(-scores))))
    rising = IsotonicRegression().fit_transform(scores, same, sample_weight=weights)
    assert min_cllr(same, scores) == pytest.approx(bits(rising))
    theirs = LogisticRegression(C=1e9).fit(scores[:, None], same, sample_weight=weights)
    ours = LinearCalibration().fit(scores, same)
    assert ours.slope_ == pytest.approx(theirs.coef_[0, 0], rel=0.05)


def test_the_extremes():
    assert eer([0, 0, 1], [1, 2, 3]) == min_dcf([0, 0, 1], [1, 2, 3]) == 0
    assert eer([1, 0, 0], [1, 2, 3]) == min_dcf([1, 0, 0], [1, 2, 3]) == 1
    assert eer([0, 1], [5, 5]) == 0.5


@pytest.mark.parametrize(
    ("same", "scores", "message"),
    [
        ([0.3, 0.8], [0, 1], "first the labels"),
        ([1, 1], [0, 1], "both targets and non-targets"),
        ([1, 0], [0, np.nan], "NaN"),
        ([1, 0], [1], "shape"),
    ],
)
def test_what_cannot_be_measured_is_refused(same, scores, message):
    with pytest.raises(InputError, match=message):
        det_curve(same, scores)


@pytest.fixture
def people():
    rng = np.random.default_rng(0)
    speakers = np.arange(700) // 7
    return rng.normal(rng.normal(size=(100, 12))[speakers]) + 3, speakers


def test_a_list_of_pairs_scores_as_the_whole_matrix_does(people):
    vectors, speakers = people
    first, second = np.random.default_rng(1).integers(700, size=(2, 3000))
    trials = Trials(tuple(map(str, range(700))), first, second)
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    by_name = dict(zip(trials.names, vectors, strict=True))
    cosines = (units @ units.T)[first, second]
    assert score_trials(trials, by_name).scores == pytest.approx(cosines, abs=1e-6)
    plda = PLDA().fit(vectors, speakers)
    ratios = plda.score(vectors, vectors)[first, second]
    assert score_trials(trials, vectors, plda).scores == pytest.approx(ratios, abs=1e-4)
    with pytest.raises(InputError, match="a row for each of the 700"):
        score_trials(trials, vectors[1:])


def test_scores_are_calibrated_on_other_speakers(people):
    vectors, speakers = people
    found = score_trials(Trials.all_pairs(range(700), speakers), vectors)
    table = verification_table({"raw": found, "calibrated": found.calibrated()})
    assert np.isnan(table.loc["raw", "Cllr"])
    assert 0 < table.loc["calibrated", "Cllr"] - table.loc["raw", "minCllr"] < 0.05
    own = speakers[found.trials.enrolments] == 0
    changed = Verification(found.trials, found.scores - (own & found.same)).calibrated()
    assert (changed.llrs == found.calibrated().llrs)[own & ~found.same].all()
    assert (changed.llrs != found.calibrated().llrs)[~own].any()
