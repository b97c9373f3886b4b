"""Choose the frames to look at, so that the work goes where a name is likely to be shown.

Work is counted in the CPU seconds that it takes on a recent server core. It is estimated from
sizes and never timed, so a video gives the same result on any machine.
"""

from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from bnspkid.core.timeline import Turn, join_turns

_PAUSE = 1.5  # seconds of silence after which a speaker opens a new turn
_STEP = 2.0  # seconds between looks; a caption stays for longer
_OFFSETS = (1.2, 3.2, 5.2, 7.2, 9.2)  # seconds into a turn
_INTRODUCED = (8.0, 4.0)  # seconds of a speaker's first and second turns that are always watched
_EDGE = 0.6  # seconds at each end of a turn in which a caption is still coming or already going
_SOON = 0.3  # seconds in which a caption that is being drawn gets further
_LEAST_WORK = 5.0  # that any video gets, so that a short clip is read closely
_ADVANCE = 3.0  # work that may be done before any is earned
_LOOK = 0.02  # the usual work of reading a frame
# A look is taken if the work in hand is this many times its cost.
_ALWAYS, _OPENING, _UNNAMED, _ELSEWHERE = -inf, 2.0, 40.0, 70.0
_SPARE = 2.2  # work in hand


class _Moment(NamedTuple):
    """A time to look at. A key frame from `earliest` to `latest` serves too, and costs less."""

    time: float
    earliest: float
    latest: float
    opened: float  # when its turn did
    speaker: str
    introduces: bool


class Schedule:
    """Earns `budget` seconds of work for each hour of video, and spends it on the best looks."""

    def __init__(self, turns: Sequence[Turn], budget: float, duration: float) -> None:
        self._turns = join_turns(turns, gap=_PAUSE)
        self._moments = deque(sorted(_openings(self._turns)))
        self._rate = max(budget / 3600, _LEAST_WORK / duration if duration and budget else 0)
        self._named: set[str | None] = set()
        self._latest, self._again = -inf, inf
        self.spent = 0.0

    def wants(self, time: float, until: float, decoding: float, *, key: float) -> bool:
        """Decide on a frame that is shown from `time` to `until`. Ask in the order of time.

        `decoding` is the work of reaching it, and `key` the time of the next key frame, which is
        `time` if this is one.
        """
        moments, price = self._moments, inf
        while moments and (
            moments[0].earliest < until
            if key == time
            else moments[0].time < until and not until <= key <= moments[0].latest
        ):
            price = min(price, self._price(moments.popleft()))
        waited = until - self._latest
        if waited > 0.75 * _STEP if key == time else waited > 1.25 * _STEP and key > time + 1:
            price = min(price, _ELSEWHERE if self._speaker(time) in self._named else _UNNAMED)
        overdue = waited > _STEP / 2 if key == time else waited > _STEP and key > time + _SOON
        if until > self._again or (overdue and self._is_watching()):
            price = _ALWAYS
        elif waited > _STEP / 2 and self._is_watching():
            price = min(price, _UNNAMED)
        if self._in_hand(time) < price * (decoding + _LOOK):
            return False
        self._latest, self._again = time, inf
        return True

    def found_name(self, time: float) -> None:
        """Look once more, in case the name is not yet whole, and then less at this speaker."""
        self._named.add(self._speaker(time))
        self._again = time + _SOON

    def look_again(self, time: float) -> None:
        """Come back to a name that was unclear, whatever it costs."""
        self._again = min(self._again, time + _STEP / 2)

    def has_spare(self, time: float) -> bool:
        """Tell whether there is work in hand for what is unlikely to be a name."""
        return self._in_hand(time) > _SPARE

    def _in_hand(self, time: float) -> float:
        return _ADVANCE + self._rate * time - self.spent

    def _is_watching(self) -> bool:
        """Tell whether the latest look fell in an opening that still has to be watched."""
        following = self._moments[0] if self._moments else None
        return bool(
            following and following.opened < self._latest and self._price(following) == _ALWAYS
        )

    def _price(self, moment: _Moment) -> float:
        named = moment.speaker in self._named
        if moment.introduces and not named:
            return _ALWAYS
        if moment.time - moment.opened < _INTRODUCED[-1]:  # the diarizer may have the wrong person
            return _OPENING
        return _ELSEWHERE if named else _UNNAMED

    def _speaker(self, time: float) -> str | None:
        at = bisect_right(self._turns, time, key=lambda turn: turn.start)
        recent = reversed(self._turns[max(at - 4, 0) : at])
        return next((turn.speaker for turn in recent if turn.end > time), None)


def _openings(turns: Sequence[Turn]) -> Iterator[_Moment]:
    """Yield the moments at which a turn's caption may be up."""
    heard: Counter[str] = Counter()
    for turn in turns:
        earlier = heard[turn.speaker]
        watched = _INTRODUCED[earlier] if earlier < len(_INTRODUCED) else 0
        heard[turn.speaker] += turn.duration > 1.5 * _STEP
        earliest, last = turn.start + _EDGE, turn.end - _EDGE
        for offset in _OFFSETS:
            if earliest > last:
                break
            time = min(turn.start + offset, last)
            window = max(earliest, time - _STEP / 2), min(time + _STEP / 2, last)
            yield _Moment(time, *window, turn.start, turn.speaker, offset <= watched)
            earliest = time + _SOON
