"""Describe each pair of a speaker and a candidate over the whole show, as a row of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.people import Directory
from bnspkid.text.context.cast import Candidate
from bnspkid.text.context.columns import (
    candidate_columns,
    manner_columns,
    renown_columns,
    show_columns,
    speaker_columns,
)
from bnspkid.text.context.lexicon import Reading
from bnspkid.text.context.linear import sigmoid
from bnspkid.text.context.links import Columns, Links, best_other
from bnspkid.text.context.mentions import Mention
from bnspkid.text.context.tables import (
    credible_tables,
    distance_tables,
    gender_agreement,
    queue_tables,
    role_tables,
    support_tables,
    topic_tables,
    turn_tables,
)
from bnspkid.text.context.talk import Talk

# With these, a list would make every name that it holds surer, the wrong ones too.
OF_THE_LIST = ("list_size", "nameable", "listed")

_LEAST_SUPPORT = 0.02  # pairs with less are not scored


@dataclass(frozen=True)
class Pairs:
    speakers: NDArray  # (pairs,)
    candidates: NDArray  # (pairs,)
    features: NDArray  # (pairs, features)
    names: tuple[str, ...]  # of the features

    def only(self, names: Sequence[str]) -> "Pairs":
        columns = [self.names.index(name) for name in names]
        return replace(self, features=self.features[:, columns], names=tuple(names))


def describe_pairs(
    talk: Talk,
    reading: Reading,
    mentions: Sequence[Mention],
    cues: NDArray,
    cast: Sequence[Candidate],
    directory: Directory,
    language: str,
) -> Pairs:
    """Describe the pairs that any cue supports. A new feature goes last: old files count them."""
    links = Links(talk, mentions, cues, cast)
    support = links.total(links.chances)
    order = np.arange(len(talk.labels)) - links.heard_before[:, None]
    likely = ((order >= -1) & (order <= 3)) | (talk.shares > 0.1)
    presence = links.best(links.present * links.full)[:, None]
    candidates, speakers = np.nonzero(support + 0.05 * presence * likely >= _LEAST_SUPPORT)
    pair, everywhere = (candidates, speakers), np.zeros(len(speakers), int)
    gender = gender_agreement(talk, cast, language)
    groups: list[tuple[Columns, Any]] = [
        ({"order": order, "gender_agreement": gender}, pair),
        (support_tables(links) | role_tables(talk, links) | distance_tables(talk, links), pair),
        (speaker_columns(talk, links), speakers),
        (candidate_columns(links, reading, mentions, cast, directory), candidates),
        (show_columns(talk, reading, directory), everywhere),
        (turn_tables(talk, links), pair),
        (renown_columns(talk, links, mentions, cast, language), candidates),
        (queue_tables(links, order) | topic_tables(talk, reading, links), pair),
        (credible_tables(links, mentions), pair),
        (manner_columns(talk, reading, language), speakers),
        ({"recognised": [talk.recognised]}, everywhere),
    ]
    columns = {name: np.asarray(own)[at] for group, at in groups for name, own in group.items()}
    features = np.column_stack(list(columns.values())).astype(np.float32)
    return Pairs(speakers, candidates, features, tuple(columns))


def with_rivalry(pairs: Pairs, logits: NDArray) -> NDArray:
    """Add to the features what a first round of scores says of each pair's rivals."""
    at = pairs.candidates, pairs.speakers
    chances = np.zeros((pairs.candidates.max(initial=0) + 1, pairs.speakers.max(initial=0) + 1))
    chances[at] = sigmoid(logits).clip(max=0.999)
    matched = matching_marginals(chances / (1 - chances))
    tables = [
        chances,
        matched,
        *(best_other(table) for table in (chances, matched)),
        *(best_other(table.T).T for table in (chances, matched)),
        chances / (chances.sum(axis=0) + 0.01),
        chances / (chances.sum(axis=1, keepdims=True) + 0.01),
        matched / (1.001 - (matched.sum(axis=0) - matched)),
        np.broadcast_to((1 - matched.sum(axis=0)).sum(), chances.shape),
    ]
    return np.column_stack([pairs.features, *(table[at] for table in tables)]).astype(np.float32)


def matching_marginals(odds: NDArray) -> NDArray:
    """Return each pair's probability when rows and columns are used at most once.

    It is estimated by loopy belief propagation, which is exact when the pairs form a tree.
    """
    from_rows = np.ones_like(odds)
    for _ in range(12):
        weighed = odds * from_rows
        from_columns = 1 / (1 + weighed.sum(axis=0) - weighed)
        weighed = odds * from_columns
        from_rows = 1 / (1 + weighed.sum(axis=1, keepdims=True) - weighed)
    weighed = odds * from_rows
    return weighed / (1 + weighed.sum(axis=0))
