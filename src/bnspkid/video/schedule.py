"""Choose the frames to look at, so that the work goes where a name is likely to be shown.

Work is counted in the CPU seconds that it takes on a recent server core. It is estimated from
sizes and never timed, so a video gives the same result on any machine.
"""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from math import inf

import numpy as np

from bnspkid.core.timeline import Turn, join_turns

_PAUSE = 2.0  # seconds of silence after which a speaker opens a new turn
_OFFSETS = np.arange(1.0, 10, 1.5)  # seconds into a turn; a caption stays for longer than a step
_INTRODUCED = (7.0, 4.0)  # seconds of a speaker's first and second turns that are always watched
_SHORTEST = 1.0  # seconds; nobody is captioned for a shorter turn
_STEP = 2.0  # seconds between looks elsewhere
_NEAR = 0.4  # seconds within which one look serves for another
_ADVANCE = 3.0  # work that may be done before any is earned
_LOOK = 0.02  # the usual work of reading a frame
# A look is taken if the work in hand is this many times its cost.
_ALWAYS, _OPENING, _ELSEWHERE = -inf, 12.0, 60.0


class Schedule:
    """Earns `budget` seconds of work for each hour of video, and spends it on the best looks."""

    def __init__(self, turns: Sequence[Turn], budget: float) -> None:
        self._moments = deque(sorted(_openings(turns)))
        self._rate = budget / 3600
        self._latest = -inf
        self.spent = 0.0

    def wants(self, time: float, until: float, decoding: float, *, key: bool) -> bool:
        """Decide on a frame that is shown from `time` to `until`. Ask in the order of time.

        `decoding` is the work of reaching it, and `key` says that it needs no other frame.
        """
        moments, waited = self._moments, until - self._latest
        if not (moments and moments[0][0] < until) and waited < (_STEP / 2 if key else _STEP):
            return False
        price = _ELSEWHERE
        while moments and moments[0][0] < until + _NEAR * key:
            price = min(price, moments.popleft()[1])
        if _ADVANCE + self._rate * time - self.spent < price * (decoding + _LOOK):
            return False
        self._latest = time
        return True


def _openings(turns: Sequence[Turn]) -> Iterator[tuple[float, float]]:
    """Yield the moments at which a turn's caption may be up, each with its price."""
    heard: Counter[str] = Counter()
    for turn in join_turns(turns, gap=_PAUSE):
        if turn.duration < _SHORTEST:
            continue
        earlier = heard[turn.speaker]
        watched = _INTRODUCED[earlier] if earlier < len(_INTRODUCED) else 0
        heard[turn.speaker] += turn.duration > 2 * _SHORTEST
        for offset in _OFFSETS[turn.duration + _SHORTEST / 2 > _OFFSETS].tolist():
            moment = min(turn.start + offset, turn.end - _NEAR)
            yield moment, _ALWAYS if offset <= watched else _OPENING
