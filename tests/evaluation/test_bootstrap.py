import numpy as np
import pytest
from scipy.stats import ttest_rel

from bnspkid import InputError
from bnspkid.evaluation import NamingErrors, paired_bootstrap


def two_systems(rng, shows, gain=0.0):
    """Shows of unequal length and difficulty, on which each system has its own skewed luck."""
    totals, difficulty = rng.uniform(300, 3600, shows), rng.beta(2, 10, shows)
    rates = difficulty * rng.gamma(8, 1 / 8, (2, shows)) * [[1], [1 - gain]]
    return [
        [NamingErrors(r * t, total=t) for r, t in zip(own, totals, strict=True)] for own in rates
    ]


@pytest.mark.parametrize("shows", [5, 12, 40])
def test_two_equal_systems_are_called_different_one_time_in_twenty(shows):
    rng = np.random.default_rng(shows)
    found = [paired_bootstrap(*two_systems(rng, shows), draws=150, seed=n) for n in range(2000)]
    rejected = [gap.p_value < 0.05 for gap in found]
    assert 0.03 < np.mean(rejected) < 0.07
    assert rejected == [not gap.low < 0 < gap.high for gap in found]


def test_a_real_gain_is_found():
    rng = np.random.default_rng(0)
    found = [paired_bootstrap(*two_systems(rng, 40, gain=0.3), draws=150) for _ in range(40)]
    assert np.mean([gap.low > 0 for gap in found]) > 0.8


def test_on_shows_of_one_length_it_is_the_paired_t_test():
    wrong = np.random.default_rng(0).uniform(5, 30, (2, 9))
    sides = ([NamingErrors(seconds, total=100) for seconds in own] for own in wrong)
    ours, theirs = paired_bootstrap(*sides, draws=20_000), ttest_rel(*wrong / 100)
    assert ours.p_value == pytest.approx(theirs.pvalue, abs=0.01)
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs.confidence_interval()), abs=0.002)


def test_a_system_equals_itself_and_one_show_proves_nothing():
    first, second = two_systems(np.random.default_rng(0), 6)
    assert paired_bootstrap(first, first).p_value == 1
    assert np.isnan(paired_bootstrap(first[:1], second[:1]).p_value)
    with pytest.raises(InputError, match="the same shows"):
        paired_bootstrap(first, second[1:])
