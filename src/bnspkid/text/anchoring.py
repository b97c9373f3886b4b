"""Time a transcript's words by those that a recognizer heard."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from bnspkid.core.names import name_key
from bnspkid.core.timeline import Span, Word
from bnspkid.formats.segments import ends_sentence

_UNIT = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]|\w+")  # some scripts have no spaces
_RUN = 3  # words in a row that do not match by chance
_NEAR = 12  # words between two such runs, among which any match is believed
_PACE = 15  # characters a second
_FASTEST = 3  # times that pace, beyond which words were not said in the time that they have
_LOOSEST = {0.75: 1.2, 0.98: 8.0}  # seconds by which these shares of cues' words may be off
_PASSAGE = 12  # words: fewer are squeezed in rather than left out


def lags(words: Sequence[Word], heard: Sequence[Word]) -> list[float | None]:
    """For each run of heard words, say by how much the transcript has it later, if it has it."""
    times: defaultdict[tuple[str, ...], list[float]] = defaultdict(list)
    for run, word in _runs(words):
        times[run].append(word.start)
    return [
        min((time - word.start for time in times.get(run, ())), key=abs, default=None)
        for run, word in _runs(heard)
    ]


def steady_shifts(words: Sequence[Word], heard: Sequence[Word]) -> NDArray | None:
    """Return the seconds to add to each word, if one delay and one drift explain what was heard."""
    from scipy.stats import theilslopes

    counts = Counter(run for run, _ in _runs(words))
    times = {run: word.start for run, word in _runs(words) if counts[run] == 1}
    pairs = [(times[run], word.start - times[run]) for run, word in _runs(heard) if run in times]
    if len(pairs) < _PASSAGE or pairs[0][0] == pairs[-1][0]:
        return None
    given, shifts = np.array(pairs).T
    drift, delay, *_ = theilslopes(shifts, given, method="joint")
    errors = np.abs(shifts - delay - drift * given)
    if any(np.quantile(errors, share) > most for share, most in _LOOSEST.items()):
        return None
    return delay + drift * np.array([word.start for word in words])


def anchors(words: Sequence[Word], heard: Sequence[Word]) -> dict[int, int]:
    """Pair words of the transcript with the same words as heard, in order, by their indices."""
    (said, said_in), (got, got_in) = _units(words), _units(heard)
    codes = {unit: number for number, unit in enumerate({*said, *got})}
    steps = Levenshtein.opcodes([codes[unit] for unit in said], [codes[unit] for unit in got])
    runs = [run for run in steps.as_matching_blocks() if run.size]
    firm = [at for at, run in enumerate(runs) if run.size >= _RUN]
    kept = set(firm)
    for left, right in pairwise(firm):
        gaps = runs[right].a - runs[left].a, runs[right].b - runs[left].b
        if abs(gaps[0] - gaps[1]) <= _NEAR:
            kept.update(range(left, right))
    pairs: dict[int, int] = {}
    for run in (runs[at] for at in sorted(kept)):
        for step in range(run.size):
            pairs.setdefault(said_in[run.a + step], got_in[run.b + step])
    return pairs


def retimed(
    words: Sequence[Word], heard: Sequence[Word], pairs: dict[int, int], duration: float
) -> list[Word | None]:
    """Give each word its time in the recording, or None if it is in a passage that is not there."""
    timed: list[Word | None] = []
    marks = [(-1, -1), *pairs.items(), (len(words), len(heard))]
    for (before, heard_before), (at, heard_at) in pairwise(marks):
        start = heard[heard_before].end if before >= 0 else 0.0
        end = heard[heard_at].start if at < len(words) else duration
        run, others = words[before + 1 : at], heard[heard_before + 1 : heard_at]
        closed = before < 0 or ends_sentence(words[before].text)
        if run:
            timed += _between(run, others, Span(start, max(start, end)), closed, at < len(words))
        if at < len(words):
            timed.append(replace(words[at], start=heard[heard_at].start, end=heard[heard_at].end))
    return timed


def _between(
    run: Sequence[Word], heard: Sequence[Word], gap: Span, closed: bool, followed: bool
) -> Sequence[Word | None]:
    """Place words that were not recognised, in the gap between two that were.

    They take the times of whatever was heard in their place, if that is about as long. Otherwise
    the rest of an open sentence goes with the word before, and the others with the word after.
    """
    usual = _seconds(run)
    if len(run) >= _PASSAGE and usual > _FASTEST * gap.duration:
        return [None] * len(run)
    if heard and 0.5 <= _seconds(heard) / usual <= 2:
        places = (at * len(heard) // len(run) for at in range(len(run)))
        return [
            replace(word, start=heard[at].start, end=heard[at].end)
            for word, at in zip(run, places, strict=True)
        ]
    ends = (at + 1 for at, word in enumerate(run) if ends_sentence(word.text))
    cut = len(run) if not followed else 0 if closed else next(ends, len(run))
    scale = min(gap.duration / usual, 1)
    after = gap.end - scale * _seconds(run[cut:])
    return [*_paced(run[:cut], gap.start, scale), *_paced(run[cut:], after, scale)]


def _paced(words: Sequence[Word], start: float, scale: float) -> Iterator[Word]:
    edges = accumulate((scale * _seconds([word]) for word in words), initial=start)
    for word, (first, last) in zip(words, pairwise(edges), strict=True):
        yield replace(word, start=round(max(first, 0), 3), end=round(max(last, 0), 3))


def _seconds(words: Sequence[Word]) -> float:
    return sum(len(word.text) + 1 for word in words) / _PACE


def _units(words: Sequence[Word]) -> tuple[list[str], list[int]]:
    """Return what is compared of the words, and the word that holds each piece."""
    units = [(unit, at) for at, w in enumerate(words) for unit in _UNIT.findall(name_key(w.text))]
    return [unit for unit, _ in units], [at for _, at in units]


def _runs(words: Sequence[Word]) -> Iterator[tuple[tuple[str, ...], Word]]:
    units, owners = _units(words)
    for at in range(len(units) - _RUN + 1):
        yield tuple(units[at : at + _RUN]), words[owners[at]]
