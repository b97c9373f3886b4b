"""The order, colours and standing of speakers, which the page, the view and the plots share."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Literal, get_args

from bnspkid.core.names import is_anonymous
from bnspkid.core.result import Result, Speaker
from bnspkid.core.timeline import Span, Turn, join_turns, speaking_time

Standing = Literal["doubtful", "unnamed", "named"]

SURE = 0.9  # a name with less confidence is doubtful

# Mid tones, which show on white and on black. The most distinct go to those who speak most.
COLOURS = (
    *("#3b82d9", "#e8802a", "#2ea36f", "#d9548c", "#8e6bd9", "#c9a218", "#1fa8b8", "#d9534a"),
    *("#7fa832", "#a9714b", "#c46fd1", "#5f7f9e", "#79aef0", "#f0a070", "#62c7a0", "#e895b5"),
    *("#6466c9", "#8f8a3a", "#2f7f7f", "#a85a6a"),
)

_PAUSE = 2.0  # seconds between two words that end a turn, in a result that has only words


@dataclass(frozen=True)
class Entry:
    """One speaker as drawn."""

    speaker: Speaker
    turns: tuple[Turn, ...]
    colour: str

    @property
    def label(self) -> str:
        return self.speaker.label

    @property
    def seconds(self) -> float:
        return sum(turn.duration for turn in self.turns)

    @property
    def longest(self) -> Turn:
        return max(self.turns, key=lambda turn: turn.duration)

    @property
    def standing(self) -> Standing:
        """A name that came with a file has no confidence, and is not doubted."""
        if self.speaker.confidence is None:
            return "unnamed" if is_anonymous(self.label) else "named"
        return "doubtful" if self.speaker.confidence < SURE else "named"


def lineup(result: Result) -> list[Entry]:
    """List the speakers: doubtful names, the unnamed, then the rest, each by speaking time.

    >>> turns = (Turn(0, 9, "Ann Lee"), Turn(9, 10, "speaker#1"))
    >>> [entry.label for entry in lineup(Result("news", turns))]
    ['speaker#1', 'Ann Lee']
    """
    turns = join_turns(result.turns) or _turns_of_words(result)
    own: defaultdict[str, list[Turn]] = defaultdict(list)
    for turn in turns:
        own[turn.speaker].append(turn)
    seconds = speaking_time(turns)
    decided = {speaker.label: speaker for speaker in result.speakers}
    entries = (
        Entry(decided.get(label, Speaker(label)), tuple(own[label]), colour)
        for label, colour in zip(sorted(own, key=lambda s: -seconds[s]), cycle(COLOURS))
    )
    return sorted(entries, key=lambda entry: get_args(Standing).index(entry.standing))


def extent(result: Result) -> float:
    """Return the seconds that a timeline of the result spans."""
    spans: Sequence[Span] = (*result.turns, *result.words)
    return max([result.duration or 0.0, *(span.end for span in spans)])


def percent(share: float) -> str:
    """Write a belief so that only certainty reads 100%.

    >>> percent(0.9997), percent(0.568)
    ('99%', '57%')
    """
    return f"{share if share >= 1 else min(share, 0.99):.0%}"


def ticks(seconds: float, *, most: int) -> list[int]:
    """Return round times from 0 to `seconds`, with at most `most` steps between them.

    >>> ticks(200, most=4)
    [0, 60, 120, 180]
    """
    steps = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800)
    hours = 3600 * (int(seconds / most // 3600) + 1)
    step = next((step for step in steps if step * most >= seconds), hours)
    return list(range(0, int(seconds) + 1, step))


def _turns_of_words(result: Result) -> tuple[Turn, ...]:
    spoken = (Turn(word.start, word.end, word.speaker) for word in result.words if word.speaker)
    return join_turns(spoken, gap=_PAUSE)
