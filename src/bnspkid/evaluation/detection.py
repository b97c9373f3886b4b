"""Measures of speaker verification. `same` marks the target trials, and a higher score is likelier.

Rates are fractions. Detection costs are normalised, so that 1 is the cost of ignoring the sound.
"""

from math import log

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bnspkid.core.errors import InputError

P_TARGET = 0.01


def det_curve(same: ArrayLike, scores: ArrayLike) -> tuple[NDArray, NDArray, NDArray]:
    """Return the false-alarm rate and the miss rate at each threshold, and the thresholds.

    A trial is accepted from its threshold up. The curve runs from accepting all to accepting none.

    >>> false_alarms, misses, _ = det_curve([False, True, False, True], [1, 2, 3, 4])
    >>> false_alarms.tolist(), misses.tolist()
    ([1.0, 0.5, 0.5, 0.0, 0.0], [0.0, 0.0, 0.5, 0.5, 1.0])
    """
    targets, others = map(np.sort, _sides(same, scores))
    thresholds = np.append(np.unique(np.concatenate([targets, others])), np.inf)
    misses, rejections = (np.searchsorted(own, thresholds) / len(own) for own in (targets, others))
    return 1 - rejections, misses, thresholds


def eer(same: ArrayLike, scores: ArrayLike) -> float:
    """Return the equal error rate, where the curve, joined by straight lines, has both rates equal.

    >>> eer([False, False, True, False, True, True], [1, 2, 3, 4, 5, 6]) == 1 / 3
    True
    """
    false_alarms, misses, _ = det_curve(same, scores)
    return float(np.interp(0, misses - false_alarms, misses))


def min_dcf(
    same: ArrayLike,
    scores: ArrayLike,
    *,
    p_target: float = P_TARGET,
    c_miss: float = 1.0,
    c_false_alarm: float = 1.0,
) -> float:
    """Return NIST's detection cost at the threshold that is best for these very trials.

    >>> min_dcf([False, True, False, True], [1, 2, 3, 4])
    0.5
    """
    of_false_alarm, of_miss = _prices(p_target, c_miss, c_false_alarm)
    false_alarms, misses, _ = det_curve(same, scores)
    return float((of_false_alarm * false_alarms + of_miss * misses).min())


def actual_dcf(
    same: ArrayLike,
    llrs: ArrayLike,
    *,
    p_target: float = P_TARGET,
    c_miss: float = 1.0,
    c_false_alarm: float = 1.0,
) -> float:
    """Return the detection cost of natural log-likelihood ratios at the Bayes threshold.

    >>> actual_dcf([False, True, True], [-3, 2, 7])  # the threshold is log 99, or 4.6
    0.5
    """
    of_false_alarm, of_miss = _prices(p_target, c_miss, c_false_alarm)
    (targets, others), threshold = _sides(same, llrs), log(of_false_alarm / of_miss)
    return float(
        of_false_alarm * (others >= threshold).mean() + of_miss * (targets < threshold).mean()
    )


def cllr(same: ArrayLike, llrs: ArrayLike) -> float:
    """Return the cost of natural log-likelihood ratios in bits (Brümmer and du Preez 2006).

    >>> cllr([True, False], [0, 0])  # ratios that say nothing
    1.0
    """
    targets, others = _sides(same, llrs)
    return float((np.logaddexp(0, -targets).mean() + np.logaddexp(0, others).mean()) / log(4))


def min_cllr(same: ArrayLike, scores: ArrayLike) -> float:
    """Return the Cllr that the best rising map of the scores would have on these very trials.

    >>> min_cllr([False, True, False, True], [1, 2, 3, 4])
    0.5
    """
    from scipy.optimize import isotonic_regression
    from scipy.special import entr

    false_alarms, misses, _ = det_curve(same, scores)
    targets = np.diff(misses) / 2  # each score's share of the trials, at even priors
    trials = targets - np.diff(false_alarms) / 2
    posteriors = isotonic_regression(targets / trials, weights=trials).x.clip(0, 1)
    return float(trials @ (entr(posteriors) + entr(1 - posteriors)) / log(2))


def _prices(p_target: float, c_miss: float, c_false_alarm: float) -> tuple[float, float]:
    """Return the normalised weights of the false-alarm rate and of the miss rate."""
    if not (0 < p_target < 1 and c_miss > 0 and c_false_alarm > 0):
        raise InputError("p_target must lie between 0 and 1, and both costs be positive")
    of_false_alarm, of_miss = c_false_alarm * (1 - p_target), c_miss * p_target
    least = min(of_false_alarm, of_miss)
    return of_false_alarm / least, of_miss / least


def _sides(same: ArrayLike, scores: ArrayLike) -> tuple[NDArray, NDArray]:
    """Return the scores of the target trials, and those of the others."""
    labels, values = np.asarray(same), np.asarray(scores, float)
    if labels.ndim != 1 or labels.shape != values.shape:
        raise InputError(f"the labels have shape {labels.shape} and the scores {values.shape}")
    if labels.dtype != bool and not np.isin(labels, (0, 1)).all():
        raise InputError("give first the labels, as True and False or 1 and 0, then the scores")
    if not np.isfinite(values).all():
        raise InputError("the scores hold NaN or infinity; give every trial a finite score")
    labels = labels.astype(bool)
    if labels.all() or not labels.any():
        raise InputError("the trials need both targets and non-targets to be measured")
    return values[labels], values[~labels]
