"""Error rates by time: the diarization error rate, and the ESTER paper's Err.

Rates are fractions, not percentages, and NaN where the reference has no scored speech.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bnspkid.core.names import is_anonymous, name_key
from bnspkid.core.timeline import Span, Turn
from bnspkid.evaluation.tally import Tally, Voices, names_among, share, shared_time

COLLAR = 0.25


@dataclass(frozen=True)
class DiarizationErrors(Tally):
    """Seconds of each kind of error, and of reference speech; overlap counts once per speaker.

    >>> (DiarizationErrors(confusion=2, total=10) + DiarizationErrors(missed=1, total=20)).rate
    0.1
    """

    confusion: float = 0.0
    missed: float = 0.0
    false_alarm: float = 0.0
    total: float = 0.0

    @property
    def rate(self) -> float:
        """The DER."""
        return share(self.confusion + self.missed + self.false_alarm, self.total)

    def rates(self) -> dict[str, float]:
        return {
            "confusion": share(self.confusion, self.total),
            "missed": share(self.missed, self.total),
            "false_alarm": share(self.false_alarm, self.total),
            "der": self.rate,
        }


@dataclass(frozen=True)
class NamingErrors(Tally):
    """Seconds with a wrong name, a missing name and a name for nobody named, and of all speech.

    >>> NamingErrors(substitution=1, deletion=4, total=10).rates()
    {'sub': 0.1, 'del': 0.4, 'ins': 0.0, 'err': 0.5}
    """

    substitution: float = 0.0
    deletion: float = 0.0
    insertion: float = 0.0
    total: float = 0.0

    @property
    def rate(self) -> float:
        """Err (El Khoury et al. 2012, eq. 8)."""
        return share(self.substitution + self.deletion + self.insertion, self.total)

    def rates(self) -> dict[str, float]:
        return {
            "sub": share(self.substitution, self.total),
            "del": share(self.deletion, self.total),
            "ins": share(self.insertion, self.total),
            "err": self.rate,
        }


def diarization_errors(
    reference: Sequence[Turn],
    hypothesis: Sequence[Turn],
    *,
    collar: float = COLLAR,
    scored: Sequence[Span] | None = None,
) -> DiarizationErrors:
    """Score who speaks when, under the best one-to-one mapping of labels. Overlap is scored.

    `collar` is the seconds left out on each side of a reference edge, and `scored` the UEM.

    >>> diarization_errors([Turn(0, 6, "A"), Turn(6, 10, "B")], [Turn(0, 10, "x")], collar=0).rate
    0.4
    """
    seconds = shared_time(reference, hypothesis, collar=collar, scored=scored)
    mapping = best_mapping(seconds)
    errors = DiarizationErrors()
    for (speaking, answered), duration in seconds.items():
        right = sum(mapping.get(label) in speaking for label in answered)
        wrong = _mismatches(len(speaking), len(answered), right)
        errors += DiarizationErrors(*(duration * count for count in (*wrong, len(speaking))))
    return errors


def naming_errors(
    reference: Sequence[Turn],
    hypothesis: Sequence[Turn],
    *,
    collar: float = COLLAR,
    scored: Sequence[Span] | None = None,
) -> NamingErrors:
    """Score names, whatever their case and accents, as a share of all reference speech.

    An anonymous speaker has no name: leaving them unnamed is right, naming them an insertion.

    >>> truth = [Turn(0, 6, "Zoé_MARTIN"), Turn(6, 10, "speaker#1")]
    >>> naming_errors(truth, [Turn(0, 10, "Zoe Martin")], collar=0)
    NamingErrors(substitution=0.0, deletion=0.0, insertion=4.0, total=10.0)
    """
    seconds = shared_time(reference, hypothesis, collar=collar, scored=scored)
    errors = NamingErrors()
    for (speaking, answered), duration in seconds.items():
        true, given = names_among(speaking), names_among(answered)
        wrong = _mismatches(len(true), len(given), len(true & given))
        people = len(true) + sum(map(is_anonymous, speaking))
        errors += NamingErrors(*(duration * count for count in (*wrong, people)))
    return errors


def keep_names(turns: Sequence[Turn], names: Iterable[str]) -> tuple[Turn, ...]:
    """Make everyone outside `names` anonymous, as in the ESTER paper's Table 4.

    >>> keep_names([Turn(0, 1, "Ann Lee"), Turn(1, 2, "Bo Ek")], ["ann lee"])[1].speaker
    'Bo Ek/speaker#0'
    """
    kept = {name_key(name) for name in names}
    return tuple(
        turn
        if is_anonymous(turn.speaker) or name_key(turn.speaker) in kept
        else replace(turn, speaker=f"{turn.speaker}/speaker#0")
        for turn in turns
    )


def _mismatches(true: int, given: int, right: int) -> tuple[int, int, int]:
    """Count the labels at one instant that are swapped, missing and extra."""
    return min(true, given) - right, max(true - given, 0), max(given - true, 0)


def best_mapping(seconds: Mapping[tuple[Voices, Voices], float]) -> dict[str, str]:
    """Map hypothesis labels to reference labels so that they share the most time."""
    from scipy.optimize import linear_sum_assignment

    together: defaultdict[tuple[str, str], float] = defaultdict(float)
    for (speaking, answered), duration in seconds.items():
        for label in answered:
            for speaker in speaking:
                together[label, speaker] += duration
    if not together:
        return {}
    (labels, rows), (speakers, columns) = (
        np.unique(side, return_inverse=True) for side in zip(*together, strict=True)
    )
    matrix = np.zeros((len(labels), len(speakers)))
    matrix[rows, columns] = list(together.values())
    rows, columns = linear_sum_assignment(matrix, maximize=True)
    return dict(zip(labels[rows].tolist(), speakers[columns].tolist(), strict=True))
