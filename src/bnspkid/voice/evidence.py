"""From a speaker's scores to evidence on their name."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.names import name_key
from bnspkid.core.result import Evidence, mass_for
from bnspkid.voice.calibration import OTHER_VOICES, Calibration, Scores

SOURCE = "voice"

_SPLIT_ODDS = 0.05  # that two speakers of a show are one, before listening
_BEST_ODDS = 1000.0  # no calibration is trusted further than this on unseen recordings
_LEAST_ODDS = 0.02
_STRONGEST_DENIAL = 0.98


def log_prior_odds(people: float | NDArray, others: float = OTHER_VOICES) -> NDArray:
    """Return the log odds, before listening, that a speaker is a given one of so many people."""
    return -np.log(np.add(people, others))


def same_voice_chances(speakers: Sequence[Scores], calibration: Calibration) -> NDArray:
    """From each speaker's scores against all of them, return how likely each two are one voice."""
    adapted = calibration.adapted(speakers, square=True)
    ratios = np.array([calibration.log_likelihood_ratios(scores) for scores in adapted])
    log_odds = (ratios + ratios.T) / 2 + np.log(_SPLIT_ODDS)
    return 1 / (1 + np.exp(-log_odds.clip(-30, 30)))


def cdf_evidence(
    blank: Evidence, scores: Scores, names: Sequence[str], calibration: Calibration
) -> Iterator[Evidence]:
    """Support each name above the cut-off by the true-speaker CDF (El Khoury et al., eq. 6)."""
    for name, score in zip(names, scores.normalised.tolist(), strict=True):
        if score > calibration.cut_off:
            quote = f"T-norm score {score:.1f}, cut-off {calibration.cut_off:.1f}"
            yield replace(blank, name=name, mass=calibration.true_speaker_cdf(score), quote=quote)


def posterior_evidence(
    blank: Evidence,
    scores: Scores,
    names: Sequence[str],
    calibration: Calibration,
    proposed: Collection[str],
) -> Iterator[Evidence]:
    """Give masses that Dempster's rule turns into open-set posteriors.

    The prior of each person shrinks as the gallery grows, so strangers don't gain names with it.
    Of the names that other sources `proposed` (as keys), deny those that the voice does not fit.
    """
    ratios = calibration.log_likelihood_ratios(scores)
    log_odds = ratios + log_prior_odds(len(names), calibration.other_voices)
    odds = np.exp(log_odds - max(log_odds.max() - np.log(_BEST_ODDS), 0))
    heard = f"{scores.seconds:.0f} s of speech"
    for at, name in enumerate(names):
        if ratios[at] > 0 and odds[at] >= _LEAST_ODDS:
            quote = f"{heard} match the enrolled voice (score {scores.raw[at]:.2f})"
            yield replace(blank, name=name, mass=mass_for(float(odds[at]), 1), quote=quote)
        elif ratios[at] < 0 and name_key(name) in proposed:
            # Half the ratio: a bad line or a cold lowers scores more than the trials showed.
            mass = min(1 - float(np.exp(ratios[at] / 2)), _STRONGEST_DENIAL)
            quote = f"{heard} are unlike the enrolled voice (score {scores.raw[at]:.2f})"
            yield replace(blank, name=name, mass=mass, quote=quote, against=True)
