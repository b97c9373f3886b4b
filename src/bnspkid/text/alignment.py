"""Lay a transcript on the turns, word by word.

Word times and turn edges are both a little off, and turns overlap where words can't. So the
speakers are chosen together, as the cheapest path through the turns near each word (Viterbi).
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from bnspkid.core.timeline import Turn, Word
from bnspkid.text.tokens import tokenize

_REACH = 1.2  # seconds outside a turn at which a word may still belong to it
_COST_PER_SECOND = 4.0  # of a word that lies outside its turn
_CHANGE_COSTS = {".": 0.3, "?": 0.3, ",": 3.0, "": 5.0, "-": 10.0}  # by the mark before the change
_UNPUNCTUATED_CHANGE_COST = 1.5
_MARKED_CHANGE_COST = 0.1  # where the transcript itself has a change of speaker
_CLEAR_PAUSE = 0.5  # seconds of silence that halve the cost of a change
_TURN_REWARD = 2.0  # for giving a turn its first word


class _Path(NamedTuple):
    cost: float
    turn: int
    latest: int  # the last turn to start among those that have words
    before: "_Path | None"


def lay_words(words: Sequence[Word], turns: Sequence[Turn]) -> tuple[Word, ...]:
    """Give each word, in spoken order, to a speaker. With no turns there are no words.

    The speaker changes by preference at a sentence's end or a pause, and a short turn inside
    another's keeps a sentence that fits it.
    """
    if not words or not turns:
        return ()
    turns = sorted(turns)
    paths: list[_Path] = []
    for near, change in zip(_near_turns(words, turns), _change_costs(words), strict=True):
        paths = [_extend(paths, turns, turn, cost, change) for turn, cost in near]
    path: _Path | None = min(paths, key=lambda path: path.cost)
    speakers = []
    while path is not None:
        speakers.append(turns[path.turn].speaker)
        path = path.before
    return tuple(
        replace(word, speaker=speaker)
        for word, speaker in zip(words, reversed(speakers), strict=True)
    )


def _extend(
    paths: list[_Path], turns: Sequence[Turn], turn: int, cost: float, change: float
) -> _Path:
    """Return the cheapest way to put the next word in `turn`."""
    best, lowest = None, 0.0
    for path in paths:
        total = path.cost
        if turns[path.turn].speaker != turns[turn].speaker:
            total += change - _TURN_REWARD * (turn > path.latest)
        if best is None or total < lowest:
            best, lowest = path, total
    return _Path(lowest + cost, turn, max(turn, best.latest) if best else turn, best)


def _near_turns(words: Sequence[Word], turns: Sequence[Turn]) -> list[list[tuple[int, float]]]:
    """List for each word the turns within reach, or else the nearest, with their costs."""
    middles = [(word.start + word.end) / 2 for word in words]
    order = sorted(range(len(words)), key=middles.__getitem__)
    times = [middles[at] for at in order]
    near: list[list[tuple[int, float]]] = [[] for _ in words]
    for index, turn in enumerate(turns):
        first, last = bisect_left(times, turn.start - _REACH), bisect_left(times, turn.end + _REACH)
        for at in order[first:last]:
            near[at].append((index, _COST_PER_SECOND * _distance(middles[at], turn)))
    starts = [turn.start for turn in turns]
    last_to_end = list(accumulate(((turn.end, at) for at, turn in enumerate(turns)), max))
    for options, middle in zip(near, middles, strict=True):
        if not options:
            after = bisect_right(starts, middle)
            around = last_to_end[max(after - 1, 0)][1], min(after, len(turns) - 1)
            options += [(at, _COST_PER_SECOND * _distance(middle, turns[at])) for at in around]
    return near


def _distance(time: float, turn: Turn) -> float:
    return max(turn.start - time, time - turn.end, 0.0)


def _change_costs(words: Sequence[Word]) -> list[float]:
    """Price a change of speaker before each word."""
    tokens = tokenize(word.text for word in words)
    punctuated = any(mark in (".", "?") for mark in tokens.marks)
    marks = dict(zip(tokens.words, tokens.marks, strict=True))
    spoken = [at in marks for at in range(len(words))]
    costs, mark = [0.0], marks.get(0, "")
    for at in range(1, len(words)):
        cost = _CHANGE_COSTS[mark] if punctuated else _UNPUNCTUATED_CHANGE_COST
        if not spoken[at] and words[at].text not in ("-", "–", "—", "«"):
            cost = _CHANGE_COSTS["-"]  # detached punctuation stays with the word before
        if words[at].speaker != words[at - 1].speaker:
            cost = min(cost, _MARKED_CHANGE_COST)
        pause = max(words[at].start - words[at - 1].end, 0.0)
        costs.append(cost / (1 + pause / _CLEAR_PAUSE))
        mark = marks.get(at, mark)
    return costs
