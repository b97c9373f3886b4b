"""Settle the given words that lie outside every turn: they were invented, or the diarizer erred."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, count, groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.anchoring import covers
from bnspkid.core.names import anonymous
from bnspkid.core.timeline import Span, Turn, Word, join_turns
from bnspkid.formats.segments import ends_sentence
from bnspkid.text.synchrony import FRAME

_PASSAGE = 15  # different words: more than the credits and loops that Whisper invents
_FAINT = 20  # dB below the show's speech, at which nothing is said
_FAR = 2.0  # seconds from any turn, in the middle of a show, at which nobody speaks


def missed_turns(words: Sequence[Word], turns: Sequence[Turn], levels: NDArray) -> list[Turn]:
    """Give a speaker of its own to each passage that has sound and no turn, as under loud music."""
    speech = join_turns(Turn(turn.start, turn.end, "") for turn in turns)
    runs = [(heard, list(run)) for heard, run in groupby(words, lambda w: covers(speech, w.middle))]
    usual = _level([word for heard, run in runs if heard for word in run], levels)
    missed = [
        Span(run[0].start, max(word.end for word in run))
        for heard, run in runs
        if not heard
        and len({word.text.casefold() for word in run}) >= _PASSAGE
        and _level(run, levels) > usual - _FAINT
    ]
    taken = {turn.speaker for turn in turns}
    fresh = (id_ for id_ in map(anonymous, count(len(taken) + 1)) if id_ not in taken)
    return [Turn(span.start, span.end, id_) for span, id_ in zip(missed, fresh, strict=False)]


def _level(words: Sequence[Word], levels: NDArray) -> float:
    frames = [int(word.middle / FRAME) for word in words]
    return float(np.median(levels.take(frames, mode="clip"))) if frames and len(levels) else np.inf


def spoken_and_not(words: Sequence[Word], turns: Sequence[Turn]) -> tuple[list[Word], list[Word]]:
    """Set apart whole sentences where nobody speaks, such as the credits that Whisper invents."""
    starts = [turn.start for turn in turns]
    ends = list(accumulate((turn.end for turn in turns), max))
    kept: list[Word] = []
    silent: list[Word] = []
    for sentence in _sentences(words):
        after = bisect_left(starts, sentence[-1].end)
        gaps = [sentence[0].start - ends[after - 1]] if after else []
        gaps += [start - sentence[-1].end for start in starts[after : after + 1]]
        (silent if min(gaps) > (0.25 if len(gaps) == 1 else _FAR) else kept).extend(sentence)
    return kept, silent


def _sentences(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    cuts = [
        at
        for at, (before, word) in enumerate(pairwise(words), 1)
        if ends_sentence(before.text) or word.start - before.end > _FAR
    ]
    return (words[first:last] for first, last in pairwise([0, *cuts, len(words)]))
