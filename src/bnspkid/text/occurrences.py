"""Spoken full names, each with the words and the turns around it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bnspkid.core.timeline import Turn, Word
from bnspkid.text.spelling import Match
from bnspkid.text.tokens import Tokens

ROLES = ("previous", "current", "next", "other")
WINDOW = 16  # symbols on each side of the name
EDGE = "|"  # the start or end of the turn
PERSON = "PERSON"  # another full name
MARKS = (",", ".", "?")

_PAUSE = 3.0  # seconds without words, across which none says anything of the name
_QUOTED = 8  # words on each side


@dataclass(frozen=True, slots=True)
class Occurrence:
    """The paper's o_j. Both sides list their symbols outwards, the nearest to the name first."""

    name: str
    time: float
    quote: str
    speakers: tuple[str | None, str, str | None]  # of the previous, current and next turn
    left: tuple[str, ...]
    right: tuple[str, ...]
    since_start: float  # seconds of the turn before the name
    until_end: float

    def unpunctuated(self) -> "Occurrence":
        left, right = (tuple(s for s in side if s not in MARKS) for side in (self.left, self.right))
        return replace(self, left=left, right=right)


def occurrences(
    words: Sequence[Word], turns: Sequence[Turn], tokens: Tokens, matches: Sequence[Match]
) -> Iterator[Occurrence]:
    """Describe each match. `tokens` are those of `words`, whose speakers are those of `turns`."""
    symbols = list(tokens.keys)
    for match in matches:
        symbols[match.start : match.stop] = [""] * (match.stop - match.start - 1) + [PERSON]
    text, timeline = _Text(words, tokens, symbols), _Timeline(turns)
    for match in matches:
        first, last = tokens.words[match.start], tokens.words[match.stop - 1]
        speaker, start, end = words[first].speaker, words[first].start, words[last].end
        if speaker is None or speaker not in timeline.labels:
            continue
        previous, turn, following = timeline.around(speaker, start)
        yield Occurrence(
            match.name,
            start,
            _quote(words, first, last),
            (previous, speaker, following),
            text.left(match.start, turn),
            text.right(match.stop - 1, turn),
            max(start - turn.start, 0.0),
            max(turn.end - end, 0.0),
        )


def is_punctuated(tokens: Tokens) -> bool:
    """Tell a transcript with sentences from a bare one with a stray full stop."""
    return 100 * (tokens.marks.count(".") + tokens.marks.count("?")) > len(tokens) / 2


@dataclass(frozen=True)
class _Text:
    words: Sequence[Word]
    tokens: Tokens
    symbols: Sequence[str]

    def left(self, first: int, turn: Turn) -> tuple[str, ...]:
        taken = self._run(first, -1)
        side = [s for at in taken[1:] for s in (self.tokens.marks[at], self.symbols[at])]
        return _window(side, self._word(taken[-1]).start - turn.start, len(taken))

    def right(self, last: int, turn: Turn) -> tuple[str, ...]:
        taken = self._run(last, 1)
        side = [s for at in taken for s in (self.symbols[at], self.tokens.marks[at])]
        return _window(side[1:], turn.end - self._word(taken[-1]).end, len(taken))

    def _run(self, start: int, step: int) -> list[int]:
        """List the tokens from `start` outwards while one speaker goes on."""
        taken = [start]
        while len(taken) <= WINDOW and 0 <= taken[-1] + step < len(self.tokens):
            near, far = self._word(taken[-1]), self._word(taken[-1] + step)
            if near.speaker != far.speaker or abs(far.start - near.start) > _PAUSE:
                break
            taken.append(taken[-1] + step)
        return taken

    def _word(self, token: int) -> Word:
        return self.words[self.tokens.words[token]]


def _window(side: Iterable[str], seconds_to_edge: float, taken: int) -> tuple[str, ...]:
    edge = [EDGE] if taken <= WINDOW and seconds_to_edge < _PAUSE else []
    return tuple(symbol for symbol in (*side, *edge) if symbol not in ("", "-"))[:WINDOW]


class _Timeline:
    """The paper's turns t_k: a turn lasts until someone else speaks."""

    def __init__(self, turns: Iterable[Turn]) -> None:
        self.turns: list[Turn] = []
        for turn in sorted(turns):
            if self.turns and self.turns[-1].speaker == turn.speaker:
                self.turns[-1] = replace(self.turns[-1], end=max(self.turns[-1].end, turn.end))
            else:
                self.turns.append(turn)
        self.labels = {turn.speaker for turn in self.turns}
        self._speakers = np.array([turn.speaker for turn in self.turns])
        self._starts = np.array([turn.start for turn in self.turns])
        self._ends = np.array([turn.end for turn in self.turns])

    def around(self, speaker: str, time: float) -> tuple[str | None, Turn, str | None]:
        """Return the speaker's turn at a time, between who speaks before and after it."""
        distances = np.maximum(self._starts - time, time - self._ends)
        at = int(np.where(self._speakers == speaker, distances, np.inf).argmin())
        turn = self.turns[at]
        later = (self.turns[index] for index in range(at + 1, len(self.turns)))
        following = next((t for t in later if t.speaker != speaker and t.end > turn.end), None)
        earlier = (self.turns[index] for index in reversed(range(at)))
        previous = next((t for t in earlier if t.speaker != speaker), None)
        return (
            previous.speaker if previous else None,
            turn,
            following.speaker if following else None,
        )


def _quote(words: Sequence[Word], first: int, last: int) -> str:
    """Quote the name with the words of its speaker around it."""
    start, stop, speaker = first, last + 1, words[first].speaker
    while start > max(first - _QUOTED, 0) and words[start - 1].speaker == speaker:
        start -= 1
    while stop < min(last + 1 + _QUOTED, len(words)) and words[stop].speaker == speaker:
        stop += 1
    return " ".join(word.text for word in words[start:stop])
