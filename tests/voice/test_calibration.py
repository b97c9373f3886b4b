import numpy as np
import pytest
from scipy import stats

from bnspkid import Evidence, InputError
from bnspkid.fusion.belief import combine
from bnspkid.storage.models import save_model
from bnspkid.voice.calibration import Calibration, Company, Scores
from bnspkid.voice.evidence import cdf_evidence, posterior_evidence
from bnspkid.voice.fitting import Trial, fit_calibration

BLANK = Evidence("s", "", 0, "voice")
NONE = np.empty(0)


@pytest.fixture(scope="module")
def calibration():
    """Fitted where strangers score N(0, 1) and true speakers N(4, 1), so LLR = 4 s - 8."""
    rng = np.random.default_rng(0)
    places = np.arange(4000) % 10
    raw = rng.normal(size=(4000, 10)) + 4 * np.eye(10)[places]
    pool = [Trial(Scores(r, NONE, 30), str(own), own) for r, own in zip(raw, places, strict=True)]
    return fit_calibration([pool])


def test_the_fit_recovers_the_true_likelihood_ratio(calibration):
    scores = np.array([1.0, 2.0, 3.0])
    ratios = calibration.log_likelihood_ratios(Scores(scores, NONE, 30))
    assert ratios == pytest.approx(4 * scores - 8, abs=0.35)


def test_the_papers_belief_is_the_true_speaker_cdf_above_the_cut_off(calibration):
    assert 2.3 < calibration.cut_off < 3.1  # between the best of nine strangers and the truth
    (piece,) = cdf_evidence(BLANK, Scores(np.array([2.0, 5.0]), NONE, 30), "ab", calibration)
    assert (piece.name, piece.mass) == ("b", pytest.approx(stats.norm.cdf(5, 4, 1), abs=0.02))


def test_t_norm_counts_deviations_above_the_cohort():
    cohort = np.array([1.0, 2.0, 6.0])
    assert Scores(cohort, cohort, 9).normalised == pytest.approx(stats.zscore(cohort))


@pytest.mark.parametrize("people", [1, 30, 3000])
def test_strangers_stay_unnamed_however_large_the_gallery(calibration, people):
    rng, names = np.random.default_rng(1), list(map(str, range(people)))
    named = 0
    for _ in range(300):
        scores = Scores(rng.normal(size=people), NONE, 30)
        shares = combine(posterior_evidence(BLANK, scores, names, calibration, ())).shares
        named += max(shares.values(), default=0) >= 0.5
    assert named / 300 < 0.1  # a fixed cut-off at 2.7 would name 3000 people's strangers always


def test_a_voice_that_does_not_fit_speaks_against_a_proposed_name(calibration):
    scores = Scores(np.zeros(2), NONE, 30)
    (piece,) = posterior_evidence(BLANK, scores, ["Ann", "Bob"], calibration, {"bob"})
    assert (piece.name, piece.against) == ("Bob", True)
    assert combine([piece, Evidence("s", "Bob", 0.8, "words")]).shares["Bob"] < 0.2


def test_a_saved_calibration_scores_as_before(calibration, tmp_path):
    cohort = [{"v": np.full(3, n + 1, np.float32), "big": np.float32([1e7])} for n in range(12)]
    Calibration(**{**vars(calibration), "cohort": cohort}).save(tmp_path / "c")
    loaded = Calibration.load(tmp_path / "c")
    assert [(m["v"][0], m["big"][0]) for m in loaded.cohort] == [(n + 1, 1e7) for n in range(12)]
    assert (loaded.weights, loaded.company) == (calibration.weights, calibration.company)


def test_a_file_of_the_first_release_scores_as_it_did(tmp_path):
    values = {"weights": [19.0, 0.8, 7.3, -14.8], "cut_off": 5.4, "mean": 8.9, "deviation": 1.8}
    save_model(tmp_path / "c", "calibration", {}, {"values": values, "cohort": []})
    old, scores = Calibration.load(tmp_path / "c"), Scores(np.array([0.2, 0.7]), NONE, 25)
    (adapted,) = old.adapted([scores])
    assert old.log_likelihood_ratios(adapted) == pytest.approx(19.8 * scores.raw + 7.3 / 5 - 14.8)


@pytest.mark.parametrize("shape", [(1, 1), (1, 6), (2, 3), (5, 1), (7, 8)])
def test_company_is_the_upper_half_of_the_other_scores_in_the_row_and_the_column(shape):
    table = np.random.default_rng(0).uniform(-0.2, 0.9, shape)

    def level(others):
        upper = np.sort(others.clip(max=0.5) - 0.1)[len(others) // 2 :]
        return upper.sum() / (len(upper) + 1)

    for (row, column), excess in np.ndenumerate(Company(usual=0.1, ceiling=0.5).excess(table)):
        levels = level(np.delete(table[row], column)), level(np.delete(table[:, column], row))
        assert excess == pytest.approx(np.mean(levels))


def two_languages(seed, wrong=0.0):
    """Trials of 40 people, of whom the first 20 all sound somewhat alike."""
    rng, people = np.random.default_rng(seed), np.arange(800) % 40
    raw = rng.normal(0, 0.09, (800, 40)) + 0.35 * np.outer(people < 20, np.arange(40) < 20)
    true = rng.random(800) >= wrong
    raw[true, people[true]] = rng.normal(0.7, 0.09, true.sum())
    return [Trial(Scores(r, NONE, 30), str(own), own) for r, own in zip(raw, people, strict=True)]


def test_one_score_means_less_among_voices_that_are_alike():
    fitted = fit_calibration([two_languages(0)])

    def ratio(strangers):
        table = np.full((6, 6), strangers)
        table[0, 0] = 0.5
        first, *_ = fitted.adapted([Scores(row, NONE, 30) for row in table])
        return fitted.log_likelihood_ratios(first)[0]

    assert ratio(0.35) < 0 < 2 < ratio(0.0)


def test_a_few_clips_of_the_wrong_voice_do_not_flatten_the_fit():
    clean, noisy = (fit_calibration([two_languages(0, wrong)]) for wrong in (0, 0.07))
    assert sum(noisy.weights[:2]) > 0.8 * sum(clean.weights[:2])


def test_too_few_people_are_refused():
    with pytest.raises(InputError, match="at least two people"):
        fit_calibration([[Trial(Scores(np.ones(1), NONE, 30), "a", 0)] * 3])
