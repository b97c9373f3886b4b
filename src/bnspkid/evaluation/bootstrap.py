"""How far a figure, or the gap between two systems, would move with another draw of shows."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass
from math import nan, sqrt
from operator import attrgetter
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.errors import InputError
from bnspkid.evaluation.tally import Tally

T = TypeVar("T", bound=Tally)

_RATE = attrgetter("rate")


@dataclass(frozen=True)
class Difference:
    """The first system's measure minus the second's, its interval, and the two-sided p-value."""

    value: float
    low: float
    high: float
    p_value: float


def bootstrap_interval(
    shows: Sequence[T],
    measure: Callable[[T], float] = _RATE,
    *,
    level: float = 0.95,
    draws: int = 2000,
    seed: int = 0,
) -> tuple[float, float]:
    """Return the percentile interval of a measure of the summed shows, drawn with replacement.

    Errors within a show are not independent, so whole shows are drawn. One show tells nothing of
    the spread, and gives NaN.

    >>> from bnspkid.evaluation import NamingErrors
    >>> shows = [NamingErrors(1, total=10), NamingErrors(3, total=10)]
    >>> bootstrap_interval(shows, lambda errors: errors.rate)
    (0.1, 0.3)
    """
    _check(level, draws)
    if len(shows) < 2 or np.isnan(values := _drawn(shows, measure, draws, seed)).all():
        return nan, nan
    low, high = np.nanquantile(values, [(1 - level) / 2, (1 + level) / 2]).tolist()
    return low, high


def paired_bootstrap(
    first: Sequence[T],
    second: Sequence[T],
    measure: Callable[[T], float] = _RATE,
    *,
    level: float = 0.95,
    draws: int = 2000,
    seed: int = 0,
) -> Difference:
    """Compare two systems' errors on the same shows, given in the same order.

    Each draw takes the same shows for both systems, so a hard show counts against neither. The
    spread of the draws is read through Student's t: their bare percentiles would call two equal
    systems different one time in six on five shows.

    >>> from bnspkid.evaluation import NamingErrors
    >>> old = [NamingErrors(seconds, total=100) for seconds in (12, 31, 8, 24, 19)]
    >>> new = [NamingErrors(seconds, total=100) for seconds in (10, 27, 7, 21, 14)]
    >>> gain = paired_bootstrap(old, new)
    >>> round(gain.value, 2), round(gain.low, 2), round(gain.high, 2), gain.p_value < 0.05
    (0.03, 0.01, 0.05, True)
    """
    from scipy.special import stdtr, stdtrit

    _check(level, draws)
    if not first or len(first) != len(second):
        raise InputError(
            f"the systems have {len(first)} and {len(second)} shows: give both the same shows"
        )
    value = measure(sum(first[1:], first[0])) - measure(sum(second[1:], second[0]))
    gaps = _drawn(first, measure, draws, seed) - _drawn(second, measure, draws, seed)
    freedom = len(first) - 1
    if not freedom or np.isnan(gaps).all():
        return Difference(value, nan, nan, nan)
    error = float(np.nanstd(gaps)) * sqrt(len(first) / freedom)
    reach = float(stdtrit(freedom, (1 + level) / 2)) * error
    p_value = 2 * float(stdtr(freedom, -abs(value) / max(error, 1e-12)))
    return Difference(value, value - reach, value + reach, p_value)


def _check(level: float, draws: int) -> None:
    if not 0 < level < 1 or draws < 1:
        raise InputError(f"the level must be between 0 and 1 with draws > 0, not {level}, {draws}")


def _drawn(shows: Sequence[T], measure: Callable[[T], float], draws: int, seed: int) -> NDArray:
    """Measure each draw of shows. One seed draws the same shows of every system."""
    evenly = np.full(len(shows), 1 / len(shows))
    repeats = np.random.default_rng(seed).multinomial(len(shows), evenly, draws)
    sums = repeats @ np.array([astuple(show) for show in shows], float)
    return np.array([measure(type(shows[0])(*row)) for row in sums.tolist()])
