"""Write what a larger model heard in some excerpts back into the transcript."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from math import prod

from bnspkid.core.names import name_key
from bnspkid.core.timeline import Span, Word
from bnspkid.text.whisper.windows import within

_LOST = 0.5  # a hearing with under this share of the letters has skipped speech
_LESS = 0.3  # of the first hearing's confidence
_UNSURE = 0.4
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
    for old, new, same in _blocks(first, second):
        at_edge = any(word in edges for word in (*old, *new))
        span = Span(min(w.start for w in (*old, *new)), max(w.end for w in (*old, *new)))
        near = Span(span.start - _NEARLY, span.end + _NEARLY)
        if same:
            words += map(_agreed, old, new, (word not in edges for word in old))
        elif (
            _is_worse(new, old)
            or any(within(settled, word) for word in old)
            or (at_edge and not within(doubtful, near))
        ):
            words += old
        else:
            words += _retimed(new, old) if old else new
    return words


def _blocks(
    first: Sequence[Word], second: Sequence[Word]
) -> Iterator[tuple[Sequence[Word], Sequence[Word], bool]]:
    ours, theirs = ([name_key(word.text) for word in words] for words in (first, second))
    for change, start, stop, begin, end in SequenceMatcher(None, ours, theirs, False).get_opcodes():
        yield first[start:stop], second[begin:end], change == "equal"


def _is_worse(new: Sequence[Word], old: Sequence[Word]) -> bool:
    """Tell a hearing that skips speech, is much less sure, or unsurely undoes a name."""
    letters = [sum(len(word.text) for word in words) for words in (new, old)]
    capitals = [sum(word.text[0].isupper() for word in words) for words in (new, old)]
    sure = [prod(word.confidence or 0.0 for word in words) for words in (new, old)]
    undoes = capitals[0] < capitals[1] and sure[0] < _UNSURE
    return letters[0] < _LOST * letters[1] or (bool(old) and sure[0] < _LESS * sure[1]) or undoes


def _agreed(old: Word, new: Word, inside: bool) -> Word:
    """Keep a word's time. Inside an excerpt it takes the larger model's capital and punctuation."""
    confidence = max(old.confidence or 0.0, new.confidence or 0.0)
    trusted = inside and (new.text[0].isupper() or (new.confidence or 0.0) >= confidence)
    return replace(old, text=new.text if trusted else old.text, confidence=confidence)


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
