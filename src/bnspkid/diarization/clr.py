"""CLR clustering: joining the clusters of one person, whatever the background behind them."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.timeline import Turn, speaking_time
from bnspkid.diarization.frames import by_speaker, gather, relabel
from bnspkid.diarization.gender import Condition
from bnspkid.diarization.ubm import Background
from bnspkid.modeling.agglomeration import agglomerate
from bnspkid.modeling.clr import ClrClusters

THRESHOLD = 0.15
_HEARD = 90  # seconds of each speaker
_CLASH = 0.3  # of CLR; not a ban, since a few seconds can be misjudged
_SOFTNESS = 0.1  # of CLR, over which the odds of being one person grow by e


def cluster_clr(
    cepstra: NDArray,
    turns: Sequence[Turn],
    *,
    background: Background | None = None,
    threshold: float = THRESHOLD,
    conditions: Mapping[str, Condition] | None = None,
    least: int = 1,
) -> tuple[Turn, ...]:
    """Merge speakers while their CLR exceeds `threshold`, down to no fewer than `least`.

    Speakers whose `conditions` clearly differ in gender or bandwidth need a CLR higher by 0.3.

    >>> from bnspkid import read_audio
    >>> from bnspkid.diarization import read_cepstra
    >>> cepstra = read_cepstra(read_audio("examples/newscast.opus"))
    >>> turns = [Turn(3, 10, "a"), Turn(10, 18, "b"), Turn(19, 44, "c")]  # a and b are one person
    >>> [turn.speaker for turn in cluster_clr(cepstra, turns)]
    ['a', 'c']
    """
    speakers = by_speaker(turns)
    known = [(conditions or {}).get(speaker, Condition(None, None)) for speaker in speakers]
    clusters = _Compatible(_clusters(cepstra, speakers, background), known)
    return _merged(turns, agglomerate(clusters, threshold=-threshold, least=least))


def reduce_speakers(
    cepstra: NDArray,
    turns: Sequence[Turn],
    count: int,
    *,
    background: Background | None = None,
    threshold: float = THRESHOLD,
) -> tuple[Turn, ...]:
    """Merge speakers until `count` are left, each time at the least expected error.

    Merging by CLR alone would join two main speakers sooner than give up a stray second of noise.
    """
    speakers, seconds = by_speaker(turns), speaking_time(sorted(turns))
    clusters = _ByRisk(_clusters(cepstra, speakers, background), list(seconds.values()), threshold)
    return _merged(turns, agglomerate(clusters, threshold=np.inf, least=count))


def _clusters(
    cepstra: NDArray, speakers: Mapping[str, Sequence[Turn]], background: Background | None
) -> ClrClusters:
    background = background or Background.load()
    heard = (gather(cepstra, own, seconds=_HEARD) for own in speakers.values())
    return ClrClusters(background.mixture, map(background.features.complete, heard))


def _merged(turns: Sequence[Turn], groups: NDArray) -> tuple[Turn, ...]:
    names = list(by_speaker(turns))
    return relabel(turns, {name: names[group] for name, group in zip(names, groups, strict=True)})


class _Compatible:
    """Puts clusters of different genders or bands farther apart."""

    def __init__(self, clusters: ClrClusters, conditions: Sequence[Condition]) -> None:
        self._clusters = clusters
        self._known = np.array([[value or "" for value in astuple(c)] for c in conditions])

    def __len__(self) -> int:
        return len(self._clusters)

    def distances(self, one: int, others: NDArray) -> NDArray:
        own, theirs = self._known[one], self._known[others]
        clash = ((own != theirs) & (own != "") & (theirs != "")).any(axis=1)
        return self._clusters.distances(one, others) + _CLASH * clash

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
