"""CLR clustering: joining the clusters of one person, whatever the background behind them."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.timeline import Turn, speaking_time
from bnspkid.diarization.frames import Frames, by_speaker, gather, relabel
from bnspkid.diarization.gender import Condition
from bnspkid.diarization.ubm import Background
from bnspkid.modeling.agglomeration import agglomerate
from bnspkid.modeling.clr import ClrClusters

Normalisation = Literal["show", "cmvn", "warp"]

# The threshold and the relevance of MAP that suit each normalisation, with the shipped UBM.
_SETTINGS = {"show": (0.03, 8.0), "cmvn": (0.05, 16.0), "warp": (0.1, 16.0)}
_SHOW_FRAMES = 500  # the weight of the show's mean and variance in those of a cluster
_SHOW_HEARD = 300  # seconds that give the show's
_HEARD = 90  # seconds of each speaker
_CLASH = 0.3  # of CLR; not a ban, since a few seconds can be misjudged
_SOFTNESS = 0.1  # of CLR, over which the odds of being one person grow by e


def cluster_clr(
    cepstra: Frames,
    turns: Sequence[Turn],
    *,
    background: Background | None = None,
    normalisation: Normalisation = "show",
    threshold: float | None = None,
    conditions: Mapping[str, Condition] | None = None,
    strict: bool = False,
    least: int = 1,
) -> tuple[Turn, ...]:
    """Merge speakers while their CLR exceeds `threshold`, down to no fewer than `least`.

    Speakers whose `conditions` clearly differ in gender or bandwidth need a CLR higher by 0.3, or
    if `strict` never merge. With the normalisation "show", a cluster's mean and variance lean on
    the show's: those of a few seconds hold more of the voice and the words than of the channel.

    >>> from bnspkid import read_audio
    >>> from bnspkid.diarization import read_cepstra
    >>> cepstra = read_cepstra(read_audio("examples/newscast.opus"))
    >>> turns = [Turn(3, 10, "a"), Turn(10, 18, "b"), Turn(19, 44, "c")]  # a and b are one person
    >>> [turn.speaker for turn in cluster_clr(cepstra, turns)]
    ['a', 'c']
    """
    speakers = by_speaker(turns)
    known = [(conditions or {}).get(speaker, Condition(None, None)) for speaker in speakers]
    threshold = _SETTINGS[normalisation][0] if threshold is None else threshold
    clusters = _Compatible(
        _clusters(cepstra, speakers, background, normalisation), known, np.inf if strict else _CLASH
    )
    return _merged(turns, agglomerate(clusters, threshold=-threshold, least=least))


def reduce_speakers(
    cepstra: Frames,
    turns: Sequence[Turn],
    count: int,
    *,
    background: Background | None = None,
    normalisation: Normalisation = "show",
    threshold: float | None = None,
) -> tuple[Turn, ...]:
    """Merge speakers until `count` are left, each time at the least expected error.

    Merging by CLR alone would join two main speakers sooner than give up a stray second of noise.
    """
    speakers, seconds = by_speaker(turns), speaking_time(sorted(turns))
    threshold = _SETTINGS[normalisation][0] if threshold is None else threshold
    clusters = _ByRisk(
        _clusters(cepstra, speakers, background, normalisation), list(seconds.values()), threshold
    )
    return _merged(turns, agglomerate(clusters, threshold=np.inf, least=count))


def _clusters(
    cepstra: Frames,
    speakers: Mapping[str, Sequence[Turn]],
    background: Background | None,
    normalisation: Normalisation,
) -> ClrClusters:
    background = background or Background.load()
    features = replace(
        background.features, normalisation="none" if normalisation == "show" else normalisation
    )

    def frames(turns: Sequence[Turn], seconds: int = _HEARD) -> NDArray:
        return features.complete(gather(cepstra, turns, seconds=seconds))

    everybody = sorted(turn for own in speakers.values() for turn in own)
    show = frames(everybody, _SHOW_HEARD if normalisation == "show" else 0)
    prior = (show.mean(axis=0), show.var(axis=0)) if len(show) else None

    def read(turns: Sequence[Turn]) -> NDArray:
        return _standardised(frames(turns), *prior) if prior else frames(turns)

    readers = [partial(read, own) for own in speakers.values()]
    return ClrClusters(background.mixture, readers, relevance=_SETTINGS[normalisation][1])


def _standardised(frames: NDArray, mean: NDArray, variance: NDArray) -> NDArray:
    """Standardise by a mean and a variance between the frames' own and those given."""
    if not len(frames):
        return frames
    own = len(frames) / (len(frames) + _SHOW_FRAMES)
    spread = np.sqrt(own * frames.var(axis=0) + (1 - own) * variance + 1e-8)
    return (frames - own * frames.mean(axis=0) - (1 - own) * mean) / spread


def _merged(turns: Sequence[Turn], groups: NDArray) -> tuple[Turn, ...]:
    names = list(by_speaker(turns))
    return relabel(turns, {name: names[group] for name, group in zip(names, groups, strict=True)})


class _Compatible:
    """Puts clusters of different genders or bands farther apart."""

    def __init__(
        self, clusters: ClrClusters, conditions: Sequence[Condition], clash: float
    ) -> None:
        self._clusters, self._clash = clusters, clash
        self._known = np.array([[value or "" for value in astuple(c)] for c in conditions])

    def __len__(self) -> int:
        return len(self._clusters)

    def distances(self, one: int, others: NDArray) -> NDArray:
        own, theirs = self._known[one], self._known[others]
        clash = ((own != theirs) & (own != "") & (theirs != "")).any(axis=1)
        return self._clusters.distances(one, others) + np.where(clash, self._clash, 0)

    def merge(self, into: int, other: int) -> None:
        self._clusters.merge(into, other)
        self._known[into] = np.where(self._known[into] != "", self._known[into], self._known[other])


class _ByRisk:
    """Measures a merge by the log of the seconds at stake times the odds against it."""

    def __init__(self, clusters: ClrClusters, seconds: Sequence[float], threshold: float) -> None:
        self._clusters, self._seconds, self._threshold = clusters, np.array(seconds), threshold

    def __len__(self) -> int:
        return len(self._clusters)

    def distances(self, one: int, others: NDArray) -> NDArray:
        margin = -self._clusters.distances(one, others) - self._threshold
        at_stake = np.minimum(self._seconds[one], self._seconds[others])
        return np.log(at_stake + 1e-3) - np.logaddexp(0, margin / _SOFTNESS)

    def merge(self, into: int, other: int) -> None:
        self._clusters.merge(into, other)
        self._seconds[into] += self._seconds[other]
