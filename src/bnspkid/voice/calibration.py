"""What one scorer's scores mean: T-norm, the paper's cut-off and belief, and likelihood ratios."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import erfc, sqrt
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.stages import Model
from bnspkid.storage.models import load_model, save_model

OTHER_VOICES = 3.0  # even a gallery of one meets other voices

_SMALL_COHORT, _NEAREST = 50, 30


def norms(cohort_scores: NDArray) -> NDArray:
    """Return the mean and the deviation of (..., cohort) scores.

    A large cohort counts by its nearest voices, which share the speaker's gender and channel. A
    small one counts whole, as in the paper.
    """
    size = cohort_scores.shape[-1]
    nearest = np.sort(cohort_scores)[..., -(size if size <= _SMALL_COHORT else _NEAREST) :]
    return np.array([nearest.mean(axis=-1), np.maximum(nearest.std(axis=-1), 1e-9)])


@dataclass(frozen=True)
class Scores:
    """One speaker's scores against a gallery.

    >>> Scores(raw=np.array([2.0, 5.0]), cohort=np.array([1.0, 3.0]), seconds=10).normalised
    array([0., 3.])
    """

    raw: NDArray  # (people,)
    cohort: NDArray  # (cohort,)
    seconds: float  # of speech scored
    model_norms: NDArray | None = None  # (2, people): the `norms` of each model against the cohort
    company: NDArray | None = None  # (people,): see `Company`; None where nothing else is known

    @property
    def normalised(self) -> NDArray:
        """T-norm, or with `model_norms` its mean with Z-norm. With no cohort, the raw scores."""
        if len(self.cohort) < 2:
            return self.raw
        sides = [norms(self.cohort), *([] if self.model_norms is None else [self.model_norms])]
        return np.mean([(self.raw - mean) / deviation for mean, deviation in sides], axis=0)

    def features(self) -> NDArray:
        """Return (people, 5): short speech scores lower and less surely, so its length counts."""
        brevity = np.clip(self.seconds, 1, 30) ** -0.5
        company = 0 if self.company is None else self.company
        return np.column_stack(np.broadcast_arrays(self.raw, self.normalised, brevity, 1, company))


@dataclass(frozen=True)
class Company:
    """What strangers score in a show: it is higher where they share a language, line or manner.

    Nearly all of a show's other scores are strangers'. So a speaker's match with a person is set
    against that speaker's scores with the rest of the gallery, and against that person's scores
    with the rest of the show. The upper half of each counts, since the lower is mostly the other
    gender.
    """

    usual: float  # the mean of the upper half of strangers' scores, which counts as one more score
    ceiling: float  # a score counts for no more, since a higher one may be a true match

    def excess(self, table: NDArray) -> NDArray:
        """Return how far over the usual the company lies, for each of (speakers, people) scores.

        >>> Company(usual=0.0, ceiling=0.5).excess(np.array([[0.9, 0.4], [0.2, 0.0]]))
        array([[0.15 , 0.125],
               [0.125, 0.15 ]])
        """
        over = np.minimum(table, self.ceiling) - self.usual
        return (_upper_half_of_rest(over) + _upper_half_of_rest(over.T).T) / 2


def _upper_half_of_rest(rows: NDArray) -> NDArray:
    """Average, for each entry, a zero and the upper half of the other entries of its row."""
    half, ranked = rows.shape[1] // 2, -np.sort(-rows, axis=1)
    total = ranked[:, : half + 1].sum(axis=1, keepdims=True)
    return (total - np.maximum(rows, ranked[:, half, None])) / (half + 1)


@dataclass(frozen=True)
class Calibration:
    """Belongs to one scorer with one model, and is never borrowed for another.

    >>> from bnspkid.storage.models import SHIPPED
    >>> calibration = Calibration.load(SHIPPED / "calibrations/campplus.cosine.safetensors")
    >>> cohort = np.linspace(-0.1, 0.3, len(calibration.cohort))
    >>> calibration.log_likelihood_ratios(Scores(np.array([0.1, 0.8]), cohort, 20)) > 0
    array([False,  True])
    """

    cohort: Sequence[Model]
    weights: Sequence[float]  # from `Scores.features` to the log-likelihood ratio
    cut_off: float  # on normalised scores (section 3.1)
    mean: float  # μ and σ of the true speakers' normalised scores (section 3.2)
    deviation: float
    company: Company | None = None  # with none, there is no weight for it either
    other_voices: float = OTHER_VOICES  # that the prior allows for, besides the gallery's

    def log_likelihood_ratios(self, scores: Scores) -> NDArray:
        return scores.features()[:, : len(self.weights)] @ np.asarray(self.weights)

    def adapted(self, speakers: Sequence[Scores], *, square: bool = False) -> list[Scores]:
        """Give the scores of one show's speakers their company.

        With `square`, the people are those same speakers, and their own scores are left out.
        """
        if self.company is None or not speakers:
            return list(speakers)
        table = np.array([scores.raw for scores in speakers])
        if square:
            np.fill_diagonal(table, self.company.usual)
        rows = self.company.excess(table)
        return [replace(scores, company=row) for scores, row in zip(speakers, rows, strict=True)]

    def true_speaker_cdf(self, score: float) -> float:
        """Return F of El Khoury et al. 2012, eq. 6."""
        return erfc((self.mean - score) / (self.deviation * sqrt(2))) / 2

    def save(self, path: Path, *, cohort_speakers: Sequence[str] = ()) -> None:
        arrays = {
            f"{number}/{name}": compact(array)
            for number, model in enumerate(self.cohort)
            for name, array in model.items()
        }
        values = {name: value for name, value in vars(self).items() if name != "cohort"}
        values["company"] = self.company and vars(self.company)
        save_model(path, "calibration", arrays, {"values": values, "cohort": cohort_speakers})

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        arrays, metadata = load_model(path, "calibration")
        cohort: dict[int, dict[str, NDArray]] = {}
        for key, array in arrays.items():
            number, _, name = key.partition("/")
            cohort.setdefault(int(number), {})[name] = array
        values = metadata["values"]
        values["company"] = values.get("company") and Company(**values["company"])
        return cls([cohort[number] for number in sorted(cohort)], **values)


def compact(array: NDArray) -> NDArray:
    """Halve a float32 array's size where half precision holds its values."""
    array = np.asarray(array)
    fits = array.dtype == np.float32 and 1e-2 < np.abs(array).max(initial=0) < 6e4
    return array.astype(np.float16) if fits else array
