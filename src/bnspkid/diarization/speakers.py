"""From phrases to speakers, under one model of the odds that two stretches are one voice.

The log odds are the sum of what the voice vectors say (`VoiceScale.log_ratio`) and of what the
segmentation network says of phrases that touch. Clustering merges while the odds are over even.
Viterbi decoding then gives each phrase a speaker by the same odds.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bnspkid.diarization.listening import Listener
from bnspkid.diarization.phrases import Phrase
from bnspkid.diarization.segmentation import NOBODY
from bnspkid.diarization.similarity import VoiceScale
from bnspkid.modeling.agglomeration import agglomerate
from bnspkid.modeling.viterbi import viterbi

_NEAR = 1.0  # seconds within which one track hands over to another
_BLOCK = 1024  # phrases scored at once

Link = tuple[int, int, float]  # two rows, and the log odds that they are one voice


@dataclass(frozen=True)
class Priors:
    """Log odds that two phrases are one voice, before their vectors are compared."""

    anywhere: float = 0.75
    handover: float = -1.0  # added when the network hears one take over from the other
    overlap: float = -5.0  # added when it hears both at once
    voices: float = 10.0  # up to how many may speak for `anywhere` to hold

    def among(self, voices: float) -> "Priors":
        """The more people speak, the less likely any two phrases are the same one."""
        return replace(self, anywhere=self.anywhere - np.log(max(voices / self.voices, 1)))


PRIORS = Priors()


def find_speakers(
    heard: Listener,
    speakers: int | None = None,
    sung: Callable[[Sequence[Phrase]], bool] = lambda _: False,
) -> NDArray:
    """Return each phrase's speaker, or NOBODY for a voice whose phrases are `sung`.

    A first labelling tells who must be heard more, and what strangers score in this recording.
    A given number of speakers is a ceiling, which is met if the voices allow.
    """

    def spoken(labels: NDArray) -> NDArray:
        owners = (np.flatnonzero(labels == label).tolist() for label in range(labels.max() + 1))
        singers = np.array([sung([heard.phrases[row] for row in rows]) for rows in owners])
        return np.where(singers[labels], NOBODY, labels)

    heard.sample_turns()
    labels = _labels(heard, PRIORS)
    heard.sample_speakers(labels)
    heard.adapt(labels)
    priors = PRIORS.among(heard.scale.reliability(heard.means(labels)[1]).sum())
    labels = spoken(_labels(heard, priors))
    if speakers is None:
        return labels
    for trust in (4, 16):  # in the network, which may tell apart what the vectors do not
        if _count(labels) < speakers:
            stricter = replace(priors, handover=trust * priors.handover)
            labels = max(labels, spoken(_labels(heard, stricter)), key=_count)
    if _count(labels) > speakers:
        rows = np.flatnonzero(labels != NOBODY)
        found, places = np.unique(labels[rows], return_inverse=True)
        means, seconds = (each[found + 1] for each in heard.means(labels + 1))
        fewer = agglomerate(_Stakes(heard.scale, means, seconds), threshold=np.inf, least=speakers)
        labels[rows] = fewer[places]
    return labels


def _count(labels: NDArray) -> int:
    return len(set(labels.tolist()) - {NOBODY})


def _labels(heard: Listener, priors: Priors) -> NDArray:
    rivals = list(_rivals(heard.phrases, priors))
    rows = np.flatnonzero(heard.seconds)
    places = {row: place for place, row in enumerate(rows.tolist())}
    links = [
        (places[a], places[b], odds)
        for a, b, odds in (*_continuations(heard), *rivals)
        if a in places and b in places
    ]
    voices = _Voices(heard.scale, heard.voices[rows], heard.seconds[rows], links)
    groups = np.zeros(len(heard.phrases), int)  # an unheard phrase weighs nothing in its group
    groups[rows] = np.unique(agglomerate(voices, threshold=priors.anywhere), return_inverse=True)[1]
    return _decode(heard, groups, rivals)


def _continuations(heard: Listener) -> Iterator[Link]:
    """Link each phrase that was heard to the next such of its turn."""
    for turn in heard.turns:
        for a, b in pairwise(row for row in turn if heard.seconds[row]):
            same = np.prod([1 - phrase.change for phrase in heard.phrases[a + 1 : b + 1]])
            yield a, b, float(np.log(same / (1 - same)))


def _rivals(phrases: Sequence[Phrase], priors: Priors) -> Iterator[Link]:
    """Link the phrases of different tracks that overlap or follow one another."""
    recent: list[int] = []
    for row in sorted(range(len(phrases)), key=lambda row: phrases[row].start):
        phrase = phrases[row]
        recent = [other for other in recent if phrases[other].end + _NEAR > phrase.start]
        for other in recent:
            if phrases[other].track != phrase.track:
                shared = min(phrase.end, phrases[other].end) - phrase.start
                yield other, row, priors.handover + priors.overlap * min(max(shared, 0) / _NEAR, 1)
        recent.append(row)


class _Voices:
    """Clusters for `agglomerate`, at a distance of the log odds that they are two voices."""

    def __init__(
        self, scale: VoiceScale, voices: NDArray, seconds: NDArray, links: Sequence[Link] = ()
    ) -> None:
        self.scale, self.means, self.seconds = scale, voices.copy(), seconds.copy()
        self._voices = voices.copy()
        self._labels = np.arange(len(voices))
        self._links: defaultdict[int, list[tuple[int, float]]] = defaultdict(list)
        for a, b, odds in links:
            self._links[a].append((b, odds))
            self._links[b].append((a, odds))

    def __len__(self) -> int:
        return len(self.means)

    def distances(self, one: int, others: NDArray) -> NDArray:
        likeness = self.scale.likeness(self._voices[others], self._voices[one])
        ratios = self.scale.log_ratio(likeness, self.seconds[others], self.seconds[one])
        rows, odds = np.reshape(self._links[one], (-1, 2)).T
        linked = self._labels[rows.astype(int)]
        total, count = (np.bincount(linked, each, len(self))[others] for each in (odds, None))
        # The network repeats its mistakes on one pair of voices, so all their links count as one.
        return -ratios - total / count.clip(1)

    def merge(self, into: int, other: int) -> None:
        self.seconds[into] += self.seconds[other]
        share = self.seconds[other] / max(self.seconds[into], 1e-6)
        self.means[into] += (self.means[other] - self.means[into]) * share
        self._voices[into] = self.scale.levelled(self.means[into], self.seconds[into])
        self._labels[self._labels == other] = into
        links = self._links[into] + self._links.pop(other, [])
        self._links[into] = [link for link in links if self._labels[link[0]] != into]


class _Stakes(_Voices):
    """The same, at a distance of the speech that a merge puts at stake, by Ward's criterion."""

    def distances(self, one: int, others: NDArray) -> NDArray:
        gap = np.maximum(1 - self.scale.likeness(self.means[others], self.means[one]), 0.01)
        own, theirs = self.seconds[one], self.seconds[others]
        return gap * own * theirs / (own + theirs + 1e-6)


def _decode(heard: Listener, own: NDArray, rivals: Sequence[Link]) -> NDArray:
    """Give every phrase one of the groups that the heard ones are in, numbered from 0."""
    scale, seconds = heard.scale, heard.seconds
    means, totals = heard.means(own)
    levelled, scores = scale.levelled(means, totals), np.empty((len(own), len(means)), np.float32)
    for start in range(0, len(own), _BLOCK):
        rows = slice(start, start + _BLOCK)
        likeness = scale.likeness(heard.voices[rows], levelled)
        scores[rows] = scale.log_ratio(likeness, seconds[rows, None], totals)
    for row in np.flatnonzero(seconds).tolist():  # a phrase is no evidence for itself
        voice, group = heard.voices[row], own[row]
        rest = max(totals[group] - seconds[row], 1e-3)
        mean = means[group] + (means[group] - voice) * (seconds[row] / rest) * (rest > 1e-3)
        likeness = scale.likeness(voice, scale.levelled(mean, rest))
        scores[row, group] = scale.log_ratio(likeness, seconds[row], rest)
    alone = np.bincount(own, seconds * [phrase.alone for phrase in heard.phrases]) > 0
    scores[:, ~alone & alone.any()] = -np.inf  # a blend of two voices is no third one
    for a, b, odds in rivals:
        for row, rival in (a, b), (b, a):
            scores[row, own[rival]] += odds * (seconds[rival] > 0)
    changes = np.array([phrase.change for phrase in heard.phrases])
    tracks = np.array([phrase.track for phrase in heard.phrases])
    prices = np.log(1 / changes - 1).clip(0.1) * (tracks == np.roll(tracks, 1))
    # A change is free between tracks, so they are decoded apart, which holds less in memory.
    cuts = np.flatnonzero(np.diff(tracks)) + 1
    paths = map(viterbi, np.split(scores, cuts), np.split(prices, cuts))
    return np.unique(np.concatenate(list(paths)), return_inverse=True)[1]
