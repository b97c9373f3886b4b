"""A show as the context model sees it: tokens in turns, and who speaks around each turn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.timeline import Turn, Word
from bnspkid.text.tokens import Tokens, tokenize

# The people whom a name said in a turn may point to.
ROLES = ("self", "next", "previous", "second_next", "second_previous", "newcomer", "last_newcomer")
NOBODY = -1
BLANK = "xxx"  # stands for a word that was spoken but not transcribed

_BLANKS_PER_SECOND = 3
_SHORTEST_HOLE = 2.0  # seconds


@dataclass(frozen=True)
class Talk:
    """Speakers are numbered in order of first appearance, and a turn ends when they change."""

    tokens: Tokens
    labels: tuple[str, ...]  # of the speakers
    edges: NDArray  # (turns + 1,) the first token of each turn, then the number of tokens
    speakers: NDArray  # (turns,)
    recognised: bool = False  # the spelling of the words is a guess

    @classmethod
    def of(cls, words: Sequence[str], labels: Sequence[str], *, recognised: bool = False) -> "Talk":
        """Build it from each word and the label of its speaker."""
        tokens = tokenize(words)
        spoken = list(map(labels.__getitem__, tokens.words))
        numbers = {label: number for number, label in enumerate(dict.fromkeys(spoken))}
        speakers = np.array(list(map(numbers.__getitem__, spoken)), int)
        starts = np.flatnonzero(np.diff(speakers, prepend=NOBODY))
        edges = np.append(starts, len(tokens))
        return cls(tokens, tuple(numbers), edges, speakers[starts], recognised)

    def turn_at(self, positions: NDArray) -> NDArray:
        return np.searchsorted(self.edges, positions, side="right") - 1

    @property
    def crowding(self) -> float:
        """Speakers per thousand tokens: low in an interview, high in a bulletin."""
        return 1000 * len(self.labels) / len(self.tokens)

    @cached_property
    def shares(self) -> NDArray:
        """Each speaker's share of the tokens."""
        return np.bincount(self.speakers, np.diff(self.edges)) / len(self.tokens)

    @cached_property
    def debuts(self) -> NDArray:
        """Each speaker's first turn."""
        return np.unique(self.speakers, return_index=True)[1]

    @cached_property
    def roles(self) -> NDArray:
        """The speaker in each of the `ROLES` for each turn, or `NOBODY`; shape (turns, roles)."""
        previous, second_previous = _two_others_before(self.speakers).T
        following, second_next = _two_others_before(self.speakers[::-1])[::-1].T
        latest = np.maximum.accumulate(self.speakers)
        newcomer = np.where(latest + 1 < len(self.labels), latest + 1, NOBODY)
        last_newcomer = latest - (latest == self.speakers)
        return np.column_stack(
            [
                self.speakers,
                following,
                previous,
                second_next,
                second_previous,
                newcomer,
                last_newcomer,
            ]
        )


def with_blanks(words: Sequence[Word], turns: Sequence[Turn]) -> list[Word]:
    """Put blanks where somebody speaks and the transcript has nothing.

    Otherwise the names on the two sides of a hole would seem next to the wrong speakers.
    """
    starts, ends = np.array([(turn.start, turn.end) for turn in turns]).reshape(-1, 2).T
    filled: list[Word] = []
    clock = -np.inf
    for word in [*words, Word(np.inf, np.inf, "")]:
        if word.start - clock >= _SHORTEST_HOLE:
            inside = np.minimum(ends, word.start) - np.maximum(starts, clock)
            for turn in sorted(compress(turns, inside >= _SHORTEST_HOLE)):
                filled += _blanks(max(turn.start, clock), min(turn.end, word.start), turn.speaker)
        filled.append(word)
        clock = max(clock, word.end)
    return filled[:-1]


def _blanks(start: float, end: float, speaker: str) -> Iterator[Word]:
    for at in range(int((end - start) * _BLANKS_PER_SECOND)):
        time = start + at / _BLANKS_PER_SECOND
        yield Word(time, time, BLANK, speaker)


def _two_others_before(speakers: NDArray) -> NDArray:
    """Return for each turn the two other speakers who were heard last; shape (turns, 2)."""
    recent: list[int] = []
    rows = []
    for speaker in speakers.tolist():
        others = [other for other in recent if other != speaker][:2]
        rows.append([*others, NOBODY, NOBODY][:2])
        recent = [speaker, *others]
    return np.array(rows, int).reshape(-1, 2)
