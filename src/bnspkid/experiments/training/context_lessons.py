"""What the cues and the encoder learn from: each mention, and whom it truly points to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bnspkid.experiments.training.context_samples import Sample
from bnspkid.experiments.training.forking import forked_map
from bnspkid.text.context.mentions import Mention

_SYNTHETIC_CUE = 1.5  # the weight of a mention in a synthetic show


@dataclass(frozen=True)
class Heard:
    sample: Sample
    mentions: list[Mention]


@dataclass(frozen=True)
class Lessons:
    """What there is to learn from each mention of all the samples, in order."""

    targets: NDArray  # (mentions, outputs) it names who has each role, and somebody present
    weights: NDArray
    shows: NDArray
    folds: NDArray

    @classmethod
    def of(cls, heard: Sequence[Heard]) -> "Lessons":
        targets, weights = zip(*forked_map(_lesson, heard), strict=True)
        own = [(item.sample.number, item.sample.fold) for item in heard]
        shows, folds = np.repeat(own, list(map(len, targets)), axis=0).T
        return cls(np.vstack(targets), np.concatenate(weights), shows, folds)


def _lesson(item: Heard) -> tuple[NDArray, NDArray]:
    sample, talk = item.sample, item.sample.talk
    said = [mention.said for mention in item.mentions]
    bearers = {own: np.any(list(map(sample.bearers, own)), axis=0) for own in set(said)}
    named = np.array([[*bearers[name], False] for name in said])  # the last is NOBODY
    roles = talk.roles[talk.turn_at(np.array([mention.start for mention in item.mentions]))]
    targets = np.c_[np.take_along_axis(named, roles, axis=1), named.any(axis=1)]
    counts = Counter(said)
    weights = np.array([min(1, 8 / counts[name]) ** 0.7 for name in said], np.float32)
    weights *= sample.weight
    if sample.synthetic:  # a phrase of the patterns may be all that is known of a language's air
        weights *= _SYNTHETIC_CUE
    if sample.partly_named:
        anonymous = np.array([not name for name in sample.truth] + [False])
        weights *= named.any(axis=1) | ~anonymous[roles[:, :2]].any(axis=1)
    return targets.astype(np.float32), weights
