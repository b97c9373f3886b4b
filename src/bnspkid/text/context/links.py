"""Each mention of each candidate, ready to be pooled into features."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnspkid.text.context.cast import Candidate
from bnspkid.text.context.mentions import Form, Mention
from bnspkid.text.context.talk import Talk

Columns = dict[str, Any]  # by the feature's name

FAR = 1e5  # stands for a distance to something that isn't there
FORMS = {"full": Form.FULL, "first": Form.FIRST, "last": Form.LAST}


def pointing(talk: Talk, starts: NDArray, cues: NDArray) -> NDArray:
    """Return how likely each mention is to name each speaker; shape (mentions, speakers)."""
    chances = np.zeros((len(starts), len(talk.labels) + 1), np.float32)  # the last is NOBODY's
    rows = np.arange(len(starts))
    for speakers, chance in zip(talk.roles[talk.turn_at(starts)].T, cues.T[:-1], strict=True):
        chances[rows, speakers] = np.maximum(chances[rows, speakers], chance)
    return chances[:, :-1]


class Links:
    """One row for each mention of each candidate, sorted by candidate and then by place."""

    def __init__(
        self, talk: Talk, mentions: Sequence[Mention], cues: NDArray, cast: Sequence[Candidate]
    ) -> None:
        self.mention = np.concatenate([candidate.mentions for candidate in cast])
        self.counts = np.array([len(candidate.mentions) for candidate in cast])
        self.candidate = np.repeat(np.arange(len(cast)), self.counts)
        self.firsts = np.cumsum(self.counts) - self.counts
        self.start, self.form = np.array([(m.start, m.form) for m in mentions])[self.mention].T
        self.full = self.form == Form.FULL
        self.turn = talk.turn_at(self.start)
        self.roles = talk.roles[self.turn]
        self.rivals = np.bincount(self.mention)[self.mention] - 1
        self.cues = cues[self.mention] * self._weights(len(mentions))[:, None]
        self.present = self.cues[:, -1]
        self.chances = pointing(talk, self.start, self.cues)
        first_full = self.least(np.where(self.full, self.turn, FAR))
        self.introduced = np.where(first_full < FAR, first_full, self.turn[self.firsts])
        self.heard_before = np.searchsorted(talk.debuts, self.introduced, side="right")

    def total(self, values: NDArray) -> NDArray:
        return np.add.reduceat(values, self.firsts, dtype=np.float32)

    def best(self, values: NDArray) -> NDArray:
        return np.maximum.reduceat(values, self.firsts)

    def least(self, values: NDArray) -> NDArray:
        return np.minimum.reduceat(values, self.firsts)

    def _weights(self, mentions: int) -> NDArray:
        """Give a part that several people share mostly to the one last named in full."""
        rows = np.arange(len(self.start))
        latest = np.maximum.accumulate(np.where(self.full, rows, 0))
        named = self.full[latest] & (self.candidate[latest] == self.candidate)
        recency = np.where(named, self.start[latest], -1)
        most_recent = np.full(mentions, -1)
        np.maximum.at(most_recent, self.mention, recency)
        return np.where(recency == most_recent[self.mention], 1.0, 0.5).astype(np.float32)


def best_other(table: NDArray) -> NDArray:
    """Return for each cell the greatest other value in its row, or 0 if it is alone."""
    if table.shape[1] < 2:
        return np.zeros_like(table)
    second, first = np.partition(table, -2, axis=1)[:, -2:].T
    return np.where(table == first[:, None], second[:, None], first[:, None])
