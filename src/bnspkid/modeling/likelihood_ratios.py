"""From any scorer's scores to log-likelihood ratios (Brümmer and du Preez 2006)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bnspkid.core.errors import InputError

_MOST = 20_000  # scores of each kind, evenly by rank: more would not move two parameters


class LinearCalibration:
    """Fit `slope_ * score + offset_` by logistic regression, weighted for the prior `p_target`.

    Platt's soft labels keep the slope finite where the trials separate perfectly.

    >>> scores = np.random.default_rng(0).normal([10, 8], size=(5000, 2)).ravel()
    >>> calibration = LinearCalibration().fit(scores, [True, False] * 5000)
    >>> calibration.transform([8, 9, 10]).round().astype(int).tolist()
    [-2, 0, 2]
    """

    slope_: float
    offset_: float

    def __init__(self, *, p_target: float = 0.5) -> None:
        if not 0 < p_target < 1:
            raise InputError(f"p_target is {p_target}: give a number between 0 and 1")
        self.p_target = p_target

    def fit(self, scores: ArrayLike, same: ArrayLike) -> Self:
        from scipy.optimize import minimize
        from scipy.special import expit, logit

        scores, same = np.asarray(scores, float), np.asarray(same, bool)
        hits, misses = int(same.sum()), int((~same).sum())
        if not (hits and misses):
            raise InputError("calibration needs both target and non-target trials")
        kinds = [_thinned(scores[same]), _thinned(scores[~same])]
        sizes = list(map(len, kinds))
        labels = np.repeat([(hits + 1) / (hits + 2), 1 / (misses + 2)], sizes)
        shares = np.repeat(np.array([self.p_target, 1 - self.p_target]) / sizes, sizes)
        values = np.concatenate(kinds)
        centre, scale = values.mean(), values.std() or 1.0
        features = np.column_stack([(values - centre) / scale, np.ones(len(values))])

        def loss(weights: NDArray) -> tuple[float, NDArray]:
            odds = features @ weights + logit(self.p_target)
            value = shares @ (np.logaddexp(0, odds) - labels * odds)
            return value, (shares * (expit(odds) - labels)) @ features

        slope, offset = minimize(loss, np.zeros(2), jac=True, tol=1e-8).x
        self.slope_, self.offset_ = float(slope / scale), float(offset - slope * centre / scale)
        return self

    def transform(self, scores: ArrayLike) -> NDArray:
        return self.slope_ * np.asarray(scores, float) + self.offset_


def _thinned(scores: NDArray) -> NDArray:
    step = len(scores) // _MOST + 1
    return np.sort(scores)[step // 2 :: step]
