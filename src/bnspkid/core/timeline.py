"""Things placed in time. All times are seconds from the start of the recording."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise


@dataclass(frozen=True, slots=True, order=True)
class Span:
    start: float
    end: float

    @property
    def duration(self) -> float:
        return self.end - self.start

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


@dataclass(frozen=True, slots=True, order=True)
class Turn(Span):
    """One speaker talking. Turns of different speakers may overlap.

    >>> Turn(3.0, 7.5, "Ann Lee").duration
    4.5
    """

    speaker: str


@dataclass(frozen=True, slots=True)
class Word(Span):
    """A word with its punctuation and no spaces. Readers estimate times that a file lacks.

    >>> Word(3.0, 3.5, "Hello,", "Ann Lee").text
    'Hello,'
    """

    text: str
    speaker: str | None = None
    recognised: bool = False  # by our recognizer, so the spelling is a guess; else it was given
    confidence: float | None = None  # the recogniser's, if it stated one

    def said_by(self, speaker: str | None) -> "Word":
        """Return the word with another speaker, in a third of the time that `replace` takes."""
        return Word(self.start, self.end, self.text, speaker, self.recognised, self.confidence)


@dataclass(frozen=True, slots=True, order=True)
class Caption(Span):
    """A line or a block of text shown on screen; its line breaks are kept.

    >>> Caption(12.0, 16.5, "Ann Lee").duration
    4.5
    """

    text: str
    box: tuple[float, ...] = ()  # left, top, right and bottom as shares of the picture, if known
    confidence: float = 1.0  # that it was read rightly
    picture: str = ""  # how it looked, as a JPEG in base64


def speaking_time(turns: Iterable[Turn]) -> dict[str, float]:
    """Sum the seconds of each speaker, in order of first appearance."""
    seconds: defaultdict[str, float] = defaultdict(float)
    for turn in turns:
        seconds[turn.speaker] += turn.duration
    return dict(seconds)


def join_turns(turns: Iterable[Turn], *, gap: float = 0.0) -> tuple[Turn, ...]:
    """Join each speaker's turns across gaps of at most `gap` seconds, and sort them."""
    joined: list[Turn] = []
    latest: dict[str, int] = {}
    for turn in sorted(turns):
        at = latest.get(turn.speaker)
        if at is not None and turn.start - joined[at].end <= gap + 1e-9:
            joined[at] = replace(joined[at], end=max(joined[at].end, turn.end))
        else:
            latest[turn.speaker] = len(joined)
            joined.append(turn)
    return tuple(sorted(joined))


def stretches(turns: Iterable[Turn]) -> Iterator[tuple[Span, frozenset[str]]]:
    """Cut time at every turn edge, and yield each piece that has speech with who is speaking."""
    changes: defaultdict[float, Counter[str]] = defaultdict(Counter)
    for turn in turns:
        changes[turn.start][turn.speaker] += 1
        changes[turn.end][turn.speaker] -= 1
    active: Counter[str] = Counter()
    for start, end in pairwise(sorted(changes)):
        active += changes[start]
        if active:
            yield Span(start, end), frozenset(active)


def solo_turns(turns: Iterable[Turn]) -> tuple[Turn, ...]:
    """Return the parts of the turns where nobody else speaks."""
    solo = ((span, min(speakers)) for span, speakers in stretches(turns) if len(speakers) == 1)
    return join_turns(Turn(span.start, span.end, speaker) for span, speaker in solo)


def common(spans: Iterable[Span], others: Iterable[Span]) -> list[Span]:
    """Return the time that lies both in `spans` and in `others`.

    >>> common([Span(0, 5)], [Span(1, 2), Span(4, 9)])
    [Span(start=1, end=2), Span(start=4, end=5)]
    """
    return _covered_by({"ours", "theirs"}, spans, others)


def without(spans: Iterable[Span], others: Iterable[Span]) -> list[Span]:
    """Return the time that lies in `spans` but not in `others`."""
    return _covered_by({"ours"}, spans, others)


def _covered_by(sides: set[str], ours: Iterable[Span], theirs: Iterable[Span]) -> list[Span]:
    turns = [Turn(s.start, s.end, "ours") for s in ours]
    turns += [Turn(s.start, s.end, "theirs") for s in theirs]
    return [span for span, present in stretches(turns) if present == sides]


def clock(seconds: float) -> str:
    """Write a time as a player does.

    >>> clock(75.4), clock(3675)
    ('1:15', '1:01:15')
    """
    minutes, rest = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )
