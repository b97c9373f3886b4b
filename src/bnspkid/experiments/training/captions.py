"""Fit the weights that turn a caption's place on the turns into a probability."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from bnspkid.core.errors import InputError
from bnspkid.core.names import name_key
from bnspkid.core.runtime import track
from bnspkid.core.stages import Case
from bnspkid.core.timeline import Turn
from bnspkid.experiments.corpora.episode import Episode
from bnspkid.storage.models import save_model
from bnspkid.text.alignment import lay_words
from bnspkid.text.captions import KIND, CaptionSource
from bnspkid.text.screen.placement import FEATURES, placements
from bnspkid.text.screen.showings import find_showings, speakers_under


@dataclass(frozen=True)
class _Labelled:
    """The pieces of one speaker that the reference covers."""

    features: NDArray  # (pieces, names, FEATURES)
    truth: NDArray  # (pieces, names): the share of the piece that is this person's
    weights: NDArray  # (pieces,)


def train_captions(
    data: Sequence[Episode], *, reference_weight: float = 0.5, penalty: float = 3.0, out: Path
) -> None:
    """Fit a multinomial logistic regression over the names shown and "none of them".

    It learns from the episodes' automatic turns and, weighted by `reference_weight`, from their
    reference turns, since a user's turns may be of either kind. `penalty` is on squared weights.
    The automatic turns count twice: as they are, and as a first fit would part them.
    """
    if min(reference_weight, penalty) <= 0:
        raise InputError("reference_weight and penalty must be above zero")
    speakers = [
        speaker
        for episode in track(data, "Placing captions")
        for turns, weight in (
            (episode.automatic_turns, 1.0),
            (episode.reference.turns, 2 * reference_weight),
        )
        for speaker in _labelled(episode, turns, weight)
    ]
    if not any(speaker.truth.any() for speaker in speakers):
        raise InputError(
            "no caption names a speaker of the references: training needs episodes with captions "
            "and turns labelled with the same names"
        )
    save_model(out, KIND, {"weights": _fit(speakers, penalty)}, {"features": FEATURES})
    source = CaptionSource(model=out)
    for episode in data:
        parted = source.recut(Case(tuple(episode.automatic_turns), captions=episode.captions))
        speakers += _labelled(episode, parted.turns, 1.0)
    save_model(out, KIND, {"weights": _fit(speakers, penalty)}, {"features": FEATURES})


def _labelled(episode: Episode, turns: Sequence[Turn], weight: float) -> Iterator[_Labelled]:
    reference = episode.reference
    words = lay_words(episode.automatic_words or reference.words, turns)
    case = Case(tuple(turns), words, reference.language, captions=episode.captions)
    keyed = [Turn(turn.start, turn.end, name_key(turn.speaker)) for turn in reference.turns]
    for placement in placements(find_showings(case), turns, words):
        keys = [name_key(name[0].name) for name in placement.names]
        heard = list(speakers_under(placement.pieces, keyed))
        seconds = np.array([sum(speakers.values()) for speakers in heard])
        truth = np.array([[speakers.get(key, 0) for key in keys] for speakers in heard])
        if (known := seconds > 0).any():
            # A speaker's seconds are far from independent, so long speech counts for less.
            weights = weight * np.sqrt(seconds[known]) / max(seconds.sum(), 1) ** 0.25
            yield _Labelled(placement.features[known], truth[known] / seconds[known, None], weights)


def _fit(speakers: Sequence[_Labelled], penalty: float) -> NDArray:
    features = np.vstack([speaker.features.reshape(-1, len(FEATURES)) for speaker in speakers])
    truth = np.concatenate([speaker.truth.ravel() for speaker in speakers])
    weights = np.concatenate([speaker.weights for speaker in speakers])
    names = [len(row) for speaker in speakers for row in speaker.truth]
    piece = np.repeat(np.arange(len(names)), names)
    penalties = penalty * (np.array(FEATURES) != "bias")

    def loss(coefficients: NDArray) -> tuple[float, NDArray]:
        logits = features @ coefficients
        odds = np.exp(logits)
        totals = 1 + np.bincount(piece, odds)
        value = weights @ np.log(totals) - (weights[piece] * truth) @ logits
        gradient = features.T @ (weights[piece] * (odds / totals[piece] - truth))
        return value + penalties @ coefficients**2, gradient + 2 * penalties * coefficients

    fitted = minimize(loss, np.zeros(len(FEATURES)), jac=True, method="L-BFGS-B", tol=1e-12)
    return fitted.x.round(3)
