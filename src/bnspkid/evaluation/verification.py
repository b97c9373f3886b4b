"""A scorer's answers to a list of trials, and the table that a paper prints of them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import nan
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bnspkid.core.errors import InputError
from bnspkid.evaluation.detection import P_TARGET, actual_dcf, cllr, eer, min_cllr, min_dcf
from bnspkid.formats.trials import Trials, read_scores, read_trials, write_scores
from bnspkid.modeling.likelihood_ratios import LinearCalibration
from bnspkid.modeling.pairs import cosine_pairs

__all__ = [  # the lists' readers and writers are offered beside their measures
    "HEADINGS", "Trials", "Verification", "read_scores", "read_trials", "score_trials",
    "verification_table", "write_scores",
]  # fmt: skip

HEADINGS = {
    "eer": "EER (%)",
    "min_dcf": "minDCF",
    "actual_dcf": "actDCF",
    "cllr": "Cllr",
    "min_cllr": "minCllr",
}


@dataclass(frozen=True, eq=False, repr=False)
class Verification:
    """A score for each trial and, once they are calibrated, log-likelihood ratios.

    >>> trials = Trials.all_pairs(["a1", "a2", "b1", "b2"], ["Ann", "Ann", "Bob", "Bob"])
    >>> Verification(trials, np.array([0.9, 0.1, 0.2, 0.1, 0.3, 0.8])).measures()["eer"]
    0.0
    """

    trials: Trials
    scores: NDArray
    llrs: NDArray | None = None

    @property
    def same(self) -> NDArray:
        if self.trials.same is None:
            raise InputError("the list does not say which trials are targets, so it has no errors")
        return self.trials.same

    def calibrated(self, dev: "Verification | None" = None) -> Self:
        """Add the ratios, by a linear map that is fitted on the same scorer's `dev` trials.

        With none, half the enrolled speakers give the map for the other half, and the reverse.
        If they are too few for that, there are no ratios.
        """
        if dev is not None:
            fitted = LinearCalibration().fit(dev.scores, dev.same)
            return replace(self, llrs=fitted.transform(self.scores))
        llrs, half = np.empty(len(self.scores)), self._half()
        for own in (half, ~half):
            if self.same[~own].all() or not self.same[~own].any():
                return self
            fitted = LinearCalibration().fit(self.scores[~own], self.same[~own])
            llrs[own] = fitted.transform(self.scores[own])
        return replace(self, llrs=llrs)

    def measures(self, *, p_target: float = P_TARGET) -> dict[str, float]:
        """Return the EER in percent, and the costs. Those that need ratios are NaN without."""
        same, scores, llrs = self.same, self.scores, self.llrs
        return {
            "eer": 100 * eer(same, scores),
            "min_dcf": min_dcf(same, scores, p_target=p_target),
            "actual_dcf": nan if llrs is None else actual_dcf(same, llrs, p_target=p_target),
            "cllr": nan if llrs is None else cllr(same, llrs),
            "min_cllr": min_cllr(same, scores),
        }

    def __repr__(self) -> str:
        measures = {} if self.trials.same is None else self.measures()
        parts = [f"{len(self.trials)} trials", *(f"{k}={v:.3f}" for k, v in measures.items())]
        return f"Verification({', '.join(parts)})"

    def _half(self) -> NDArray:
        """Mark the trials of every other speaker. Recordings joined by target trials are one."""
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        trials, size = self.trials, len(self.trials.names)
        pairs = trials.enrolments[self.same], trials.tests[self.same]
        links = coo_array((np.ones(len(pairs[0])), pairs), shape=(size, size))
        speakers = connected_components(links, directed=False)[1]
        ranks = np.argsort(np.argsort(-np.bincount(speakers), kind="stable"))
        return (ranks % 2 == 0)[speakers][trials.enrolments]


def score_trials(
    trials: Trials, vectors: ArrayLike | Mapping[str, ArrayLike], back_end: Any = None
) -> Verification:
    """Score voice vectors by their cosine, or by a `back_end` such as a fitted `PLDA`.

    `vectors` has a row for each of `trials.names`, or maps those names to vectors.

    >>> trials = Trials.all_pairs(["a1", "a2", "b1"], ["Ann", "Ann", "Bob"])
    >>> score_trials(trials, [[1, 0], [4, 3], [0, 1]]).scores.round(1).tolist()
    [0.8, 0.0, 0.6]
    """
    if isinstance(vectors, Mapping):
        if lacking := [name for name in trials.names if name not in vectors]:
            raise InputError(f"{len(lacking)} recordings have no vector, such as {lacking[0]}")
        vectors = [np.asarray(vectors[name]) for name in trials.names]
    rows = np.asarray(vectors)
    if rows.ndim != 2 or len(rows) != len(trials.names):
        raise InputError(
            f"the vectors have shape {rows.shape}: give a row for each of the "
            f"{len(trials.names)} names of the trials"
        )
    pairs = cosine_pairs if back_end is None else back_end.score_pairs
    return Verification(trials, pairs(rows, trials.enrolments, trials.tests))


def verification_table(scorers: Mapping[str, Verification], *, p_target: float = P_TARGET) -> Any:
    """Return a pandas frame with a row of measures for each scorer; `to_latex` typesets it.

    >>> trials = Trials.all_pairs(["a1", "a2", "b1"], ["Ann", "Ann", "Bob"])
    >>> verification_table({"cosine": score_trials(trials, [[1, 0], [4, 3], [0, 1]])})
            EER (%)  minDCF  actDCF  Cllr  minCllr
    cosine      0.0     0.0     NaN   NaN      0.0
    """
    import pandas as pd

    rows = [found.measures(p_target=p_target) for found in scorers.values()]
    return pd.DataFrame(rows, index=list(scorers)).rename(columns=HEADINGS)
