"""Find by how much a list of captions runs late or early, from how its names sit on the turns.

A speaker's name comes up soon after they first speak, and goes before the next one does. Each lag
is scored by the log likelihood ratio of that against chance, summed over the names.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.timeline import Span, Turn, join_turns

_LAGS = np.arange(-480, 481) / 4  # seconds
_USUAL_LAG = 5.0  # seconds, beyond which a lag is the less likely the longer it is
_HABITS = (1.0, 4.0)  # mean seconds from a turn's start to its name, on prompt and slow channels
_AT_OPENING, _IN_ONE_TURN = 0.7, 0.85  # the shares of names that lie so
_LATER = 0.1  # how often a speaker's late turn is captioned, against their first
_SLACK = 0.4  # seconds by which a turn's edge may be off
_PAUSE = 1.5
_CLOSE = 2.0  # seconds of lag that put no name on another speaker
_SURE, _PER_NAME = 4.0, 0.2  # log ratio over the given times; a channel's habits add up too


def find_lag(names: Sequence[Span], turns: Sequence[Turn]) -> float:
    """Return the seconds by which the names are late, or 0 unless that is beyond doubt."""
    if not names or not (turns := join_turns((t for t in turns if t.duration), gap=_PAUSE)):
        return 0.0
    edges = np.array([*(turn.start for turn in turns), max(turn.end for turn in turns)])
    ranks: defaultdict[str, Iterator[int]] = defaultdict(partial(count, 1))
    weights = np.array([_LATER + 1 / next(ranks[turn.speaker]) ** 2 for turn in turns])
    by_habit = [[_scores(name, edges, weights, habit) for name in names] for habit in _HABITS]
    scores = np.sum(by_habit, axis=1).max(axis=0)
    scores -= np.log1p(np.abs(_LAGS) / _USUAL_LAG)
    best = int(scores.argmax())
    gain = scores[best] - max(scores[np.abs(_LAGS) <= _CLOSE].max(), 0)
    return float(_LAGS[best]) if gain >= _SURE + _PER_NAME * len(names) else 0.0


def _scores(name: Span, edges: NDArray, weights: NDArray, habit: float) -> NDArray:
    """Return one name's log ratio at each lag."""
    starts, opens, lengths = name.start - _LAGS + _SLACK, edges[:-1], np.diff(edges)
    turn = np.searchsorted(opens, starts, side="right") - 1
    inside = (turn >= 0) & (starts < edges[-1])
    waited = np.maximum(starts - opens[turn], 0)
    mass = np.mean(weights * (1 - np.exp(-lengths / habit)))
    density = weights[turn] * np.exp(-waited / habit) / habit / mass
    opening = 1 - _AT_OPENING + _AT_OPENING * density * lengths.mean()
    stay = max(name.duration - 2 * _SLACK, 0)
    by_chance = np.clip(np.maximum(lengths - stay, 0).sum() / lengths.sum(), 0.2, _IN_ONE_TURN)
    whole = waited + stay <= lengths[turn]
    held = np.where(whole, _IN_ONE_TURN / by_chance, (1 - _IN_ONE_TURN) / (1 - by_chance))
    return np.log(np.where(inside, opening * held, 1 - _IN_ONE_TURN))
