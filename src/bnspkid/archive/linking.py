"""Link speakers across shows by voice: average linkage on calibrated likelihood ratios.

Before listening, a speaker is as likely to be any one of the archive's speakers as any other. So
a voice's prior odds are its share of the archive, as in the Chinese restaurant process.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from bnspkid.archive.neighbours import close_pairs
from bnspkid.modeling.agglomeration import agglomerate
from bnspkid.voice.evidence import log_prior_odds

SLACK = 2.0  # log odds by which one side of a pair may fall short
_ROUNDS = 3  # each searches among the groups so far, and finds pairs that the last one missed
_TRIAL_PRIOR = -5.0  # log odds, as in an archive of a dozen shows


@dataclass(frozen=True)
class Voiceprints:
    """A row per speaker and show. A cosine with one has the LLR slope * cosine + offset."""

    vectors: NDArray  # (speakers, dimensions), of unit length
    slopes: NDArray
    offsets: NDArray
    shows: Sequence[str]
    given: Sequence[str | None]  # names that users gave: two that differ are never linked

    def only(self, rows: NDArray) -> "Voiceprints":
        shows, given = [self.shows[row] for row in rows], [self.given[row] for row in rows]
        return Voiceprints(self.vectors[rows], self.slopes[rows], self.offsets[rows], shows, given)


def link(
    prints: Voiceprints, population: int, held: NDArray | None = None
) -> tuple[NDArray, NDArray]:
    """Return each speaker's group, as its first row, and the probability that they belong there.

    The rows are part of an archive of `population` speakers. Those with the same number in `held`
    start as one group. Two speakers of one show never share a group. The result depends on the
    order of the rows only through ties and the approximate search, so give them in a fixed order.
    """
    groups = _Groups(prints, np.arange(len(prints.vectors)) if held is None else held, population)
    loose = np.flatnonzero(groups.sizes[groups.of_row] == 1)
    if len(loose) and log_prior_odds(population) < _TRIAL_PRIOR:
        labels = groups.first[groups.of_row]
        labels[loose] = loose[_frequent_voices(prints.only(loose), population)]
        groups = _Groups(prints, labels, population)
    groups = _grown(groups)
    chances = 1 / (1 + np.exp(-np.clip(groups.belonging(), -30, 30)))
    return groups.first[groups.of_row], np.where(groups.sizes[groups.of_row] > 1, chances, 1.0)


def trial_prior(population: int, sizes: NDArray) -> NDArray:
    """Return the highest log prior odds on which a speaker is tried in groups of these sizes."""
    return np.maximum(log_prior_odds(population / sizes), _TRIAL_PRIOR)


def _frequent_voices(prints: Voiceprints, population: int) -> NDArray:
    """Return each row's first row in the groups that their own size bears out.

    In a large archive, no two of a host's shows may be alike enough to start a group, although
    hundreds together leave no doubt. So groups are grown on trial, and then lose the members who
    don't belong on the true prior.
    """
    rows = np.arange(len(prints.vectors))
    groups = _grown(_Groups(prints, rows, population, on_trial=True))
    while True:
        doubtful = (groups.sizes[groups.of_row] > 1) & (groups.belonging() < 0)
        if not doubtful.any():
            return groups.first[groups.of_row]
        groups = _Groups(prints, np.where(doubtful, -1 - rows, groups.of_row), population)


def _grown(groups: "_Groups") -> "_Groups":
    for seed in range(_ROUNDS):
        slopes, offsets = (groups.lines / groups.sizes[:, None]).T
        floors = (-offsets - groups.prior(groups.sizes.max()) - SLACK) / np.maximum(slopes, 1e-6)
        means = groups.sums / groups.sizes[:, None]
        pairs = close_pairs(means, floors.astype(np.float32), seed=seed)
        labels = agglomerate(groups, neighbours=pairs)[groups.of_row]
        groups = _Groups(groups.prints, labels, groups.population, on_trial=groups.on_trial)
    return groups


def stable_ids(groups: Sequence[int], earlier: Sequence[int | None], first_free: int) -> list[int]:
    """Give each group the id that most of it had; a group with none left gets a new one."""
    claims = Counter((g, old) for g, old in zip(groups, earlier, strict=True) if old is not None)
    ids: dict[int, int] = {}
    taken = set()
    for group, old in sorted(claims, key=lambda claim: (-claims[claim], claim[1], claim[0])):
        if group not in ids and old not in taken:
            ids[group] = old
            taken.add(old)
    numbers = defaultdict(count(first_free).__next__, ids)
    return [numbers[group] for group in groups]


class _Groups:
    """Each group's sums, from which the mean log odds between two groups follow at once."""

    def __init__(
        self, prints: Voiceprints, labels: NDArray, population: int, *, on_trial: bool = False
    ) -> None:
        self.prints, self.population, self.on_trial = prints, population, on_trial
        _, self.first, self.of_row = np.unique(labels, return_index=True, return_inverse=True)
        self.sizes = np.bincount(self.of_row).astype(np.float32)
        self.sums = self._summed(prints.vectors.astype(np.float32, copy=False))
        self.lines = self._summed(np.column_stack([prints.slopes, prints.offsets]))
        self.shows: list[set[str]] = [set() for _ in self.first]
        self.given: list[str | None] = [None] * len(self.first)
        for group, show, given in zip(
            self.of_row.tolist(), prints.shows, prints.given, strict=True
        ):
            self.shows[group].add(show)
            self._name(group, given)

    def __len__(self) -> int:
        return len(self.first)

    def prior(self, sizes: NDArray) -> NDArray:
        if self.on_trial:
            return trial_prior(self.population, sizes)
        return log_prior_odds(self.population / sizes)

    def belonging(self) -> NDArray:
        """Return the log odds that each row is the voice of the rest of its group."""
        prints, others = self.prints, np.maximum(self.sizes[self.of_row] - 1, 1)
        cosines = (np.einsum("ij,ij->i", prints.vectors, self.sums[self.of_row]) - 1) / others
        return prints.slopes * cosines + prints.offsets + log_prior_odds(self.population / others)

    def distances(self, one: int, others: NDArray) -> NDArray:
        """Return minus the log odds. Only the nearest matters, so the bans are checked up to it."""
        sizes = self.sizes[others]
        cosines = self.sums[others] @ self.sums[one] / (sizes * self.sizes[one])
        lines = self.lines[others] / sizes[:, None] + self.lines[one] / self.sizes[one]
        prior = self.prior(np.maximum(sizes, self.sizes[one]))
        distances = -(lines[:, 0] * cosines + lines[:, 1]) / 2 - prior
        while distances[at := distances.argmin()] < 0 and self._kept_apart(one, others[at]):
            distances[at] = np.inf
        return distances

    def merge(self, into: int, other: int) -> None:
        for sums in (self.sizes, self.sums, self.lines):
            sums[into] += sums[other]
        small, large = sorted((self.shows[into], self.shows[other]), key=len)
        large |= small
        self.shows[into] = large
        self._name(into, self.given[other])

    def _kept_apart(self, one: int, other: int) -> bool:
        names = {self.given[one], self.given[other]} - {None}
        return len(names) > 1 or not self.shows[one].isdisjoint(self.shows[other])

    def _name(self, group: int, given: str | None) -> None:
        if given is not None:
            self.given[group] = given

    def _summed(self, rows: NDArray) -> NDArray:
        starts = np.cumsum(self.sizes, dtype=int) - self.sizes.astype(int)
        return np.add.reduceat(rows[np.argsort(self.of_row, kind="stable")], starts)
