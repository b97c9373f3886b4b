"""Write what a larger model heard in some excerpts back into the transcript."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from math import inf, prod

from bnspkid.core.names import name_key
from bnspkid.core.timeline import Span, Word
from bnspkid.text.whisper.windows import within

_LOST = 0.5  # a hearing with under this share of the letters has skipped speech
_LESS = 0.3  # of the first hearing's confidence
_UNSURE = 0.4
_CHANCE = 2  # words of which a hearing may be sure by chance
_TOGETHER = 0.8  # seconds within which two hearings of a word lie
_NEARLY = 0.25  # seconds by which two hearings' times may differ


def spliced(
    first: Sequence[Word],
    second: Sequence[Word],
    excerpts: Sequence[Span],
    doubtful: Sequence[Span],
    settled: Sequence[Span],
) -> list[Word]:
    """Return a transcript with the `second` hearing of its excerpts. All spans are sorted.

    The second hearing is believed, but not where it skips speech or is much less sure, nor on
    `settled` words. At an excerpt's edges, where it lacks context and may meet half a word, it is
    believed only on `doubtful` speech.
    """
    second, done = sorted(second, key=lambda word: word.middle), 0
    words: list[Word] = []
    for excerpt in excerpts:
        old, new = _inside(first, excerpt), _inside(second, excerpt)
        words += [*first[done : old.start], *_splice(first[old], second[new], doubtful, settled)]
        done = old.stop
    return _in_order([*words, *first[done:]])


def _splice(
    first: Sequence[Word],
    second: Sequence[Word],
    doubtful: Sequence[Span],
    settled: Sequence[Span],
) -> list[Word]:
    words: list[Word] = []
    edges = [*first[:1], *first[-1:], *second[:1], *second[-1:]]
    blocks = list(_blocks(first, second))
    if not any(same for _, _, same in blocks) and sum(map(_is_sure, first)) > _CHANCE:
        return list(first)  # the second hearing is about something else, so it is invented

    def is_believed(old: Sequence[Word], new: Sequence[Word]) -> bool:
        at_edge = any(word in edges for word in (*old, *new))
        start, end = min(w.start for w in (*old, *new)), max(w.end for w in (*old, *new))
        if at_edge and not within(doubtful, Span(start - _NEARLY, end + _NEARLY)):
            return False
        return not (_is_worse(new, old) or any(within(settled, word) for word in old))

    changed = [False, *(not same and is_believed(old, new) for old, new, same in blocks), False]
    for at, (old, new, same) in enumerate(blocks):
        if same:
            touching = [old[0]] * changed[at] + [old[-1]] * changed[at + 2]
            words += (_agreed(o, n, o in touching) for o, n in zip(old, new, strict=True))
        elif changed[at + 1]:
            words += _retimed(new, old) if old else new
        else:
            words += old
    return words


def _blocks(
    first: Sequence[Word], second: Sequence[Word]
) -> Iterator[tuple[Sequence[Word], Sequence[Word], bool]]:
    """Yield stretches of the two hearings, and whether their words and times agree."""
    keys = [name_key(word.text) for word in first]

    def twin(word: Word) -> int | None:
        key = name_key(word.text)
        alike = ((abs(first[at].middle - word.middle), at) for at, k in enumerate(keys) if k == key)
        apart, at = min(alike, default=(inf, None))
        return at if apart <= _TOGETHER else None

    ours, theirs = list[int | None](range(len(first))), list(map(twin, second))
    for change, start, stop, begin, end in SequenceMatcher(None, ours, theirs, False).get_opcodes():
        yield first[start:stop], second[begin:end], change == "equal"


def _is_sure(word: Word) -> bool:
    return (word.confidence or 0.0) >= _UNSURE


def _is_worse(new: Sequence[Word], old: Sequence[Word]) -> bool:
    """Tell a hearing that skips speech, is much less sure, or unsurely changes a name."""
    letters = [sum(len(word.text) for word in words) for words in (new, old)]
    capitals = [sum(word.text[0].isupper() for word in words) for words in (new, old)]
    sure = [prod(word.confidence or 0.0 for word in words) for words in (new, old)]
    undoes = capitals[0] < capitals[1] and sure[0] < _UNSURE
    least = sure[1] * (1.0 if 0 < capitals[1] >= capitals[0] else _LESS)
    return letters[0] < _LOST * letters[1] or (bool(old) and sure[0] < least) or undoes


def _agreed(old: Word, new: Word, by_a_change: bool) -> Word:
    """Keep a word as it was, but next to other words take their punctuation and a new capital."""
    text = new.text if by_a_change and (new.text[0].isupper() or old.text.islower()) else old.text
    return replace(old, text=text, confidence=max(old.confidence or 0.0, new.confidence or 0.0))


def _retimed(new: Sequence[Word], old: Sequence[Word]) -> list[Word]:
    """Give words that replace as many others those words' times, which had more context."""
    if len(new) != len(old):
        return list(new)
    return [replace(n, start=o.start, end=o.end) for n, o in zip(new, old, strict=True)]


def _inside(words: Sequence[Word], span: Span) -> slice:
    edges = (bisect_left(words, time, key=lambda w: w.middle) for time in (span.start, span.end))
    return slice(*edges)


def _in_order(words: Sequence[Word]) -> list[Word]:
    """Mend the times where two hearings meet, so that sorting keeps the order of the words."""
    ordered = list(words[:1])
    for word in words[1:]:
        start = max(word.start, ordered[-1].end)
        ordered.append(replace(word, start=start, end=max(word.end, start)))
    return ordered
