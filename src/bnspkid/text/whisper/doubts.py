"""Choose the few seconds of a show that are worth hearing again with a larger model."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from math import prod
from typing import NamedTuple

from bnspkid.core.names import name_key
from bnspkid.core.timeline import Span, Turn, Word
from bnspkid.text.finding import full_names
from bnspkid.text.whisper.biasing import Expected
from bnspkid.text.whisper.changes import change_times, naming_times
from bnspkid.text.whisper.windows import unite, within

_SHARE = 0.15  # of the words' time that is heard again at most
_LEAST = 24.0  # seconds for which there is room however short the show
_WORTH = 0.1  # the least that is heard again
_NEAR = 15.0  # seconds from a change of speaker at which a name matters half as much
_ASIDE = 0.4  # how much a name matters where speakers are seldom named
_LIKELY_NAME = 0.4  # a namehood
_CAPITAL, _PLAIN = 0.4, 0.15  # the chance that an unsure word by a hand-over hides a name
_HAND_OVER = 3.0, 2.0  # seconds before and after a change of speaker
_WORDLESS = 1.0  # seconds at the end of a turn, in which a sign-off may have been lost
_LOST, _LOST_REACH = 3.0, 8.0  # seconds of speech without words, and their most from a change
_BEFORE, _AFTER = (3.0, 5.5), (1.2, 2.8)  # the least and most seconds of context
_PUNCTUATION = {".": 0.5, "?": 0.5, "!": 0.5, ",": 0.15}  # worth a pause of so many seconds


class Doubt(NamedTuple):
    worth: float  # roughly, the chance that it hides a speaker's misheard name
    span: Span


class Excerpts(NamedTuple):
    spans: list[Span]  # sorted and disjoint
    cores: list[Span]  # the doubtful speech in them, without its context


def doubts(
    words: Sequence[Word], turns: Sequence[Turn], language: str, expected: Expected
) -> list[Doubt]:
    """Return the unsure names and hand-overs, those most worth hearing again first."""
    changes = [words[0].start, *change_times(turns), words[-1].end]
    naming = unite(naming_times(turns))
    found = [*_wordless(words, turns), *_lost(words, turns, changes[1:-1])]
    named, hearings = set(), Counter[str]()

    def matters(span: Span) -> float:
        distance = min(abs(change - span.middle) for change in _around(changes, span.middle))
        return (1.0 if within(naming, span) else _ASIDE) * _NEAR / (_NEAR + distance)

    for name in full_names([word.text for word in words], language):
        own = words[name.start : name.stop]
        span, chance = Span(own[0].start, own[-1].end), min(name.namehood / _LIKELY_NAME, 1.0)
        named |= set(range(name.start, name.stop)) if chance > _CAPITAL else set()
        cue = words[max(name.start - 1, 0) : name.start]  # "I'm", or was it "and"?
        hearings[name_key(name.name)] += 1
        unsure = 0.0 if name.name in expected else _unsureness(own) / hearings[name_key(name.name)]
        worth = chance * max(unsure, _unsureness(cue) ** 2) * matters(span)
        found.append(Doubt(worth, Span((cue or own)[0].start, span.end)))
    for at, word in enumerate(words):
        offsets = (change - word.middle for change in _around(changes, word.middle))
        if at in named:
            continue
        if is_proper(words, at):  # perhaps half a name: "dated Corn" for David Corn
            own = words[max(at - 1, 0) : at + 2]
            span = Span(own[0].start, own[-1].end)
            found.append(Doubt(_CAPITAL * _unsureness(own) ** 2 * matters(span), span))
        elif any(-_HAND_OVER[1] < offset < _HAND_OVER[0] for offset in offsets):
            found.append(Doubt(_PLAIN * _unsureness([word]) ** 2 * matters(word), word))
    return sorted((doubt for doubt in found if doubt.worth >= _WORTH), key=lambda d: -d.worth)


def excerpts(doubtful: Sequence[Doubt], words: Sequence[Word]) -> Excerpts:
    """Return the time around as many of the doubts as the show has room for."""
    budget = max(_SHARE * sum(word.duration for word in words), _LEAST)
    chosen, served = list[Span](), []
    for _, span in doubtful:
        start = _pause(words, span.start - _BEFORE[1], span.start - _BEFORE[0])
        new = Span(start, _pause(words, span.end + _AFTER[0], span.end + _AFTER[1]))
        cost = new.duration - sum(old.duration for old in within(chosen, new))
        if cost <= budget:
            chosen, budget = unite([*chosen, new]), budget - cost
            served.append(span)
    return Excerpts(chosen, unite(served))


def is_proper(words: Sequence[Word], at: int) -> bool:
    """Tell a word whose capital is not owed to the start of a sentence, or to being "I"."""
    text = words[at].text
    return (
        at > 0
        and words[at - 1].text[-1] not in ".?!"
        and text[:2].istitle()
        and text[1:2].islower()
    )


def _around(times: Sequence[float], time: float) -> Sequence[float]:
    at = bisect_left(times, time)
    return times[max(at - 1, 0) : at + 1]


def _unsureness(words: Sequence[Word]) -> float:
    return 1 - prod(word.confidence or 0.0 for word in words)


def _wordless(words: Sequence[Word], turns: Sequence[Turn]) -> Iterator[Doubt]:
    """Yield the end of each speaker's last turn, if no word was heard there."""
    for turn in {turn.speaker: turn for turn in sorted(turns)}.values():
        at = bisect_left(words, turn.end, key=lambda word: word.start)
        if at and turn.start < words[at - 1].end < turn.end - _WORDLESS:
            yield Doubt(_PLAIN, Span(max(words[at - 1].end, turn.end - _HAND_OVER[0]), turn.end))


def _lost(
    words: Sequence[Word], turns: Sequence[Turn], changes: Sequence[float]
) -> Iterator[Doubt]:
    """Yield the speech by a change of speaker that the first model has skipped each time."""
    speech = unite(turns)
    for before, after in pairwise(words):
        if after.start - before.end < _LOST:
            continue
        for change in _around(changes, (before.end + after.start) / 2):
            start, end = (
                max(before.end, change - _LOST_REACH),
                min(after.start, change + _LOST_REACH),
            )
            parts = within(speech, Span(start, max(start, end)))
            if sum(part.duration for part in parts) >= _LOST:
                yield Doubt(_CAPITAL, Span(parts[0].start, parts[-1].end))


def _pause(words: Sequence[Word], earliest: float, latest: float) -> float:
    """Return the best time between two words at which to cut: a pause, or a sentence's end."""
    first = bisect_left(words, earliest, key=lambda word: word.end)
    stop = min(bisect_right(words, latest, key=lambda word: word.end), len(words) - 1)
    if latest >= words[-1].end or earliest <= words[0].start:
        return latest if latest >= words[-1].end else earliest
    cuts = [
        (
            words[at + 1].start - words[at].end + _PUNCTUATION.get(words[at].text[-1], 0.0),
            min((words[at].end + words[at + 1].start) / 2, latest),
        )
        for at in range(first, stop)
    ]
    return max(cuts)[1] if cuts else (earliest + latest) / 2
