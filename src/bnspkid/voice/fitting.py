"""Fit a scorer's calibration to the scores of people whose names are known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.errors import InputError
from bnspkid.core.stages import Model
from bnspkid.voice.calibration import Calibration, Company, Scores

_TARGET_PRIOR = 0.02  # the fit is best where names are given: among strangers' highest scores
_MISLABELLED = 0.1  # the largest share of "true" trials in which someone else may speak
_ALIKE = 0.5  # the share of shows that are drawn from like voices only
_SHOWS = 600  # drawn from each pool
_SPEAKERS, _PEOPLE = 10, 30  # at most, in a show and in its gallery


@dataclass(frozen=True)
class Trial:
    """Some speech of one person, scored against all of a gallery."""

    scores: Scores
    person: str
    own: int | None  # the place of their model, if they have one
    whole: bool = True  # all that they say in a recording; else an excerpt


def fit_calibration(
    pools: Sequence[Sequence[Trial]], cohort: Sequence[Model] = (), *, seed: int = 0
) -> Calibration:
    """Fit the paper's figures on whole speakers, and the ratios on shows drawn from the trials.

    A pool is the trials against one gallery. Pools count equally, whatever their sizes.
    """
    whole = [trial for pool in pools for trial in pool if trial.whole]
    targets = np.array([t.scores.normalised[t.own] for t in whole if t.own is not None])
    if len(targets) < 2 or not all(map(_has_both_kinds, pools)):
        raise InputError(
            "too little speech to calibrate on: give at least two people, "
            "better twenty, with 30 s or more each"
        )
    rivals = [np.delete(t.scores.normalised, [] if t.own is None else t.own).max() for t in whole]
    company = Company(*np.mean([_company(pool) for pool in pools], axis=0).tolist())
    rng = np.random.default_rng(seed)
    return Calibration(
        cohort,
        _logistic_weights([_shows(pool, company, rng) for pool in pools]).tolist(),
        _cut_off(targets, np.array(rivals)),
        float(targets.mean()),
        max(float(targets.std()), 1e-6),
        company,
    )


def _has_both_kinds(pool: Sequence[Trial]) -> bool:
    return any(trial.own is not None and len(trial.scores.raw) > 1 for trial in pool)


def _same(pool: Sequence[Trial]) -> NDArray:
    return np.array([np.arange(len(trial.scores.raw)) == trial.own for trial in pool])


def _company(pool: Sequence[Trial]) -> tuple[float, float]:
    raw, same = np.array([trial.scores.raw for trial in pool]), _same(pool)
    usual = raw[~same & (raw >= np.median(raw[~same]))].mean()
    return usual, max((usual + raw[same].mean()) / 2, usual)


def _shows(
    pool: Sequence[Trial], company: Company, rng: np.random.Generator
) -> tuple[NDArray, NDArray]:
    """Draw shows and galleries of all sizes; return each pair's features, and if it is a match."""
    features, same = np.array([trial.scores.features() for trial in pool]), _same(pool)
    persons = np.array([trial.person for trial in pool])
    people = [np.flatnonzero(persons == person) for person in np.unique(persons)]
    drawn, matches = [], []
    for _ in range(_SHOWS):
        rows, columns = np.array([rng.choice(own) for own in people]), np.arange(same.shape[1])
        if rng.random() < _ALIKE:  # as when all share a language: keep those nearest to someone
            near = np.argsort(-features[rng.choice(rows), :, 0])
            columns = near[: max(len(near) // 2, 2)]
            rows = rows[np.argsort(-features[rows][:, columns, 0].mean(axis=1))]
            rows = rows[: max(len(rows) // 2, 2)]
        rows = rng.permutation(rows)[: rng.integers(1, _SPEAKERS + 1)]
        # The show's own speakers come early in the gallery, so that a small one has matches too.
        order = rng.exponential(size=len(columns)) / (1 + 4 * same[rows].any(axis=0)[columns])
        size = round(np.exp(rng.uniform(0, np.log(_PEOPLE))))
        cells = np.ix_(rows, columns[order.argsort()[:size]])
        table = features[cells]
        # Matches are kept out, or the fit would learn that everyone who speaks is enrolled.
        table[..., 4] = company.excess(np.where(same[cells], company.usual, table[..., 0]))
        drawn.append(table.reshape(-1, table.shape[-1]))
        matches.append(same[cells].ravel())
    hits, misses = same.sum(), (~same).sum()
    labels = np.where(np.concatenate(matches), (hits + 1) / (hits + 2), 1 / (misses + 2))
    return np.concatenate(drawn), labels


def _logistic_weights(pools: Sequence[tuple[NDArray, NDArray]]) -> NDArray:
    """Fit prior-weighted logistic regression, then take the prior out again.

    Platt's soft labels keep the slope finite where the trials separate perfectly, and gentler
    the fewer they are. Bounds keep a higher score from meaning less, and higher company more.
    Real clips now and then hold the wrong voice. Those would flatten the slope, so the ratio that
    is fitted to the labels has a floor, their share, which the result leaves out.
    """
    from scipy.optimize import minimize
    from scipy.special import expit, logit

    def weighed(same: NDArray) -> NDArray:
        return np.where(same, _TARGET_PRIOR / same.sum(), (1 - _TARGET_PRIOR) / (~same).sum())

    features, labels = map(np.concatenate, zip(*pools, strict=True))
    shares = np.concatenate([weighed(own > 0.5) for _, own in pools]) / len(pools)
    centre, scale = features.mean(axis=0), np.maximum(features.std(axis=0), 1e-9)
    centre[3], scale[3] = 0, 1
    standard = (features - centre) / scale

    def loss(values: NDArray) -> tuple[float, NDArray]:
        weights, wrong = values[:-1], values[-1]
        voiced = standard @ weights + np.log1p(-wrong)
        ratios = np.logaddexp(voiced, np.log(wrong))
        odds, right = ratios + logit(_TARGET_PRIOR), np.exp(voiced - ratios)
        errors = shares * (expit(odds) - labels)
        by_share = errors @ ((1 - right) / wrong - right / (1 - wrong))
        value = shares @ (np.logaddexp(0, odds) - labels * odds)
        return 100 * value, 100 * np.r_[(errors * right) @ standard, by_share]

    bounds = [(0, None), (0, None), (None, None), (None, None), (None, 0), (1e-3, _MISLABELLED)]
    start = np.r_[np.zeros(len(scale)), 0.01]
    weights = minimize(loss, start, jac=True, bounds=bounds).x[:-1] / scale
    weights[3] -= weights @ centre
    return weights


def _cut_off(targets: NDArray, rivals: NDArray) -> float:
    """Find where true speakers lost, plus strangers who would get a name, are fewest."""
    points = np.unique(np.concatenate([targets, rivals]))
    cuts = (points[1:] + points[:-1]) / 2 if len(points) > 1 else points
    lost = np.searchsorted(np.sort(targets), cuts) / len(targets)
    named = 1 - np.searchsorted(np.sort(rivals), cuts) / len(rivals)
    return float(cuts[np.argmin(lost + named)])
