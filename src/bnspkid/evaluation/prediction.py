"""Predict from a speaker's characteristics if they are recognised (Charlet et al., section 4.2)."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import sklearn
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeRegressor

from bnspkid.core.runtime import parallel_map, track
from bnspkid.evaluation.speakers import Retrieval

FEWEST = 2  # of each outcome: with one, leaving it out leaves nothing to learn from
MOST_LEFT_OUT = 600  # examples that are left out one by one, which takes time by their square

_NESTED_FOLDS = 10

Subset = tuple[int, ...]


@dataclass(frozen=True)
class Prediction:
    table: pd.DataFrame  # Table 3, in percent: a row per protocol and outcome
    selected: tuple[str, ...]  # the optimal subset
    importances: pd.DataFrame  # Gini importance: a row per rotation, a column per selected name
    tree: DecisionTreeRegressor  # of all the speaker-shows; a node's value is the share recognised


def predict_recognition(
    characteristics: pd.DataFrame, recognised: Sequence[bool], *, seed: int = 0
) -> Prediction | None:
    """Run the paper's experiment; None if nearly all speakers have one outcome, or are alike.

    The paper picks its optimal subset on the leave-one-out folds that it reports, which flatters
    it. The nested figure picks a subset anew inside each of ten folds, by ten inner folds.
    With more than `MOST_LEFT_OUT` examples, ten folds also take the place of leaving one out.
    """
    outcomes = np.array(recognised, bool)
    distinct = characteristics.loc[:, characteristics.nunique() > 1].T.drop_duplicates().T
    if min(outcomes.sum(), (~outcomes).sum()) < FEWEST or distinct.empty:
        return None
    values = distinct.to_numpy(np.float32)
    folds = np.arange(len(outcomes)) if len(outcomes) <= MOST_LEFT_OUT else _dealt(outcomes, seed)
    rotations = _Validation(values, outcomes, folds, seed)
    path = list(track(rotations.eliminations(), "Selecting characteristics", values.shape[1]))
    best = _best(path)
    guesses = {
        "all characteristics": path[0].guesses,
        "optimal subset": best.guesses,
        "nested selection": _nested_guesses(values, outcomes, seed),
    }
    names = tuple(distinct.columns[list(best.subset)])
    return Prediction(
        pd.DataFrame([row for name, g in guesses.items() for row in _rows(name, g, outcomes)]),
        names,
        pd.DataFrame(best.importances[:, best.subset], columns=list(names)),
        _grown(values[:, best.subset], outcomes, seed),
    )


@dataclass(frozen=True)
class _Trial:
    """A subset's cross-validation."""

    subset: Subset
    guesses: NDArray  # (examples,)
    importances: NDArray  # (folds, all characteristics)
    score: float  # the mean of the two outcomes' F-measures


@dataclass(frozen=True)
class _Validation:
    values: NDArray  # (examples, characteristics)
    outcomes: NDArray
    folds: NDArray  # of each example, numbered from 0
    seed: int

    def eliminations(self) -> Iterator[_Trial]:
        """Start from all characteristics, and each time drop the one that is best done without."""
        trial = self._trial(tuple(range(self.values.shape[1])))
        yield trial
        while len(trial.subset) > 1:
            smaller = parallel_map(partial(self._without, trial), trial.subset)
            trial = max(smaller, key=lambda candidate: candidate.score)
            yield trial

    def _without(self, trial: _Trial, dropped: int) -> _Trial:
        """A tree that never asked about the dropped characteristic stays as it is."""
        subset = tuple(at for at in trial.subset if at != dropped)
        stale = np.flatnonzero(trial.importances[:, dropped]).tolist()
        return self._refitted(subset, stale, trial.guesses.copy(), trial.importances.copy())

    def _trial(self, subset: Subset) -> _Trial:
        folds = self.folds.max() + 1
        importances = np.zeros((folds, self.values.shape[1]))
        return self._refitted(subset, range(folds), np.zeros_like(self.outcomes), importances)

    def _refitted(
        self, subset: Subset, folds: Sequence[int], guesses: NDArray, importances: NDArray
    ) -> _Trial:
        values = np.ascontiguousarray(self.values[:, subset])
        for fold in folds:
            held = self.folds == fold
            tree = _grown(values[~held], self.outcomes[~held], self.seed)
            guesses[held] = _guess(tree, values[held])
            importances[fold] = 0
            importances[fold, subset] = tree.tree_.compute_feature_importances()
        measures = [_detection(guesses, self.outcomes, kind).f_measure for kind in (True, False)]
        return _Trial(subset, guesses, importances, float(np.nanmean(measures)))


def _best(path: Iterable[_Trial]) -> _Trial:
    return max(path, key=lambda trial: (trial.score, -len(trial.subset)))


def _nested_guesses(values: NDArray, outcomes: NDArray, seed: int) -> NDArray:
    guesses, folds = np.zeros_like(outcomes), _dealt(outcomes, seed)
    for fold in track(range(folds.max() + 1), "Nested selection"):
        seen, truth = values[folds != fold], outcomes[folds != fold]
        subset = _best(_Validation(seen, truth, _dealt(truth, seed), seed).eliminations()).subset
        tree = _grown(seen[:, subset], truth, seed)
        guesses[folds == fold] = _guess(tree, values[folds == fold][:, subset])
    return guesses


def _dealt(outcomes: NDArray, seed: int) -> NDArray:
    """Deal the examples into folds like cards, one outcome after the other."""
    order = np.lexsort((np.random.default_rng(seed).random(len(outcomes)), outcomes))
    return np.argsort(order) % _NESTED_FOLDS


def _grown(values: NDArray, outcomes: NDArray, seed: int) -> DecisionTreeRegressor:
    """Fit one of some 30,000 small trees.

    On zeros and ones the variance is half the Gini impurity, so the regressor asks the classifier's
    questions. It takes half the time, for want of checks on the labels.
    """
    with sklearn.config_context(skip_parameter_validation=True):
        tree = DecisionTreeRegressor(random_state=seed)
        return tree.fit(values, outcomes.astype(float), check_input=False)


def _guess(tree: DecisionTreeRegressor, values: NDArray) -> NDArray:
    return tree.tree_.predict(np.ascontiguousarray(values))[:, 0] > 0.5


def _detection(guesses: NDArray, outcomes: NDArray, kind: bool) -> Retrieval:
    given, expected = guesses == kind, outcomes == kind
    return Retrieval(int((given & expected).sum()), int(given.sum()), int(expected.sum()))


def _rows(protocol: str, guesses: NDArray, outcomes: NDArray) -> Iterator[dict[str, object]]:
    for outcome, kind in (("recognised", True), ("not recognised", False)):
        found = _detection(guesses, outcomes, kind)
        yield {
            "protocol": protocol,
            "outcome": outcome,
            "speaker-shows": int(found.expected),
            "precision": 100 * found.precision,
            "recall": 100 * found.recall,
            "F-measure": 100 * found.f_measure,
        }
