"""Whisper's three ways to fail: it loops, it invents text over music, and it skips speech."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from bnspkid.core.audio import Audio
from bnspkid.core.names import name_key
from bnspkid.core.timeline import Span, Word
from bnspkid.text.whisper.network import Decoded
from bnspkid.text.whisper.windows import levels, within
from bnspkid.text.whisper.words import Heard

_LONGEST_PHRASE = 60  # tokens
_LOOP_TOKENS = 16  # people say "no, no, no" too, but not for long
_INSTANT = 0.03  # seconds
_PILE = re.compile("000+(?:100+)*|00$")  # of instant words (0), with few others (1) among them
_SKIPPED_SECONDS = 1.5  # of sound without a word
_STRANDED = 1.5  # seconds at a window's end
_ALONE, _UNSURE = 0.7, -0.5  # seconds on each side of a word, and its log probability
_SEAM = 0.7  # seconds within which two hearings of a word are one
_QUIET = 25.0  # decibels under the window's loud parts


def before_loop(tokens: list[int]) -> list[int]:
    """Keep the tokens up to the end of the first saying of a phrase that goes round and round."""
    array = np.array(tokens)
    end = len(tokens)
    for period in range(1, min(_LONGEST_PHRASE, len(tokens) // 3) + 1):
        needed = max(2 * period, _LOOP_TOKENS)
        repeated = np.concatenate([[0], np.cumsum(array[period:] == array[:-period])])
        starts = np.flatnonzero(repeated[needed:] - repeated[:-needed] == needed)
        if len(starts):
            end = min(end, int(starts[0]) + period)
    return tokens[:end]


def is_invented(decoded: Decoded, duration: float) -> bool:
    """Tell text that has no speech behind it.

    Radford et al. (2022, section 4.5) ask for a high no-speech probability and a low likelihood.
    Stock phrases such as "Thanks for watching" are likely enough, but too short for their window.
    """
    if len(decoded.tokens) < duration:  # in a short window, even silence may pass for speech
        return decoded.no_speech > 0.6 or decoded.log_probability < -0.75
    return decoded.no_speech > 0.6 and decoded.log_probability < -1.0


def without_overrun(words: Sequence[Heard]) -> list[Heard]:
    """Drop the words that go on after the sound has ended, or say it again: they take no time."""
    marks = "".join("0" if w.end - w.start < _INSTANT else "1" for w in words)
    kept = list(words)
    for pile in reversed(list(_PILE.finditer(marks))):
        first, stop = pile.span()
        # The two sayings may share the time of their last word.
        edges = {name_key(word.text) for word in (*kept[first - 1 : first], *kept[stop : stop + 1])}
        del kept[first : stop + (first > 0 and stop < len(kept) and len(edges) == 1)]
    return kept


def skipped(words: Sequence[Heard], audio: Audio) -> list[Span]:
    """Return the stretches of a window that have sound and no words."""
    power = levels(audio)
    if not len(power):
        return []
    loud = power > max(np.percentile(power, 95) - _QUIET, -70)
    starts = [0.0, *(word.end for word in words)]
    ends = [*(word.start for word in words), audio.duration]
    return [
        Span(start, end)
        for start, end in zip(starts, ends, strict=True)
        if loud[round(100 * start) : round(100 * end)].sum() >= 100 * _SKIPPED_SECONDS
    ]


def without_stranded(words: list[Heard], audio: Audio) -> list[Heard]:
    """Drop the last words of a text that ended early, if they were timed at the window's end."""
    early = [word for word in words if word.start < audio.duration - _STRANDED]
    for gap in skipped(words, audio)[-1:]:
        if early and gap.start == early[-1].end:
            return early
    return words


def without_strays(words: list[Heard], audio: Audio) -> list[Heard]:
    """Drop an unsure word that stands alone in skipped speech, and would hide the gap.

    Whisper may skip a sign-off at a window's start, and time the next voice's first word in it.
    """
    ends = [0.0, *(word.end for word in words)]
    starts = [*(word.start for word in words[1:]), audio.duration]
    strays = [
        word
        for before, word, after in zip(ends, words, starts, strict=False)
        if min(word.start - before, after - word.end) >= _ALONE and word.log_probability < _UNSURE
    ]
    gaps = skipped([word for word in words if word not in strays], audio) if strays else []
    return [
        word for word in words if not (word in strays and within(gaps, Span(word.start, word.end)))
    ]


def merge_hearings(first: Sequence[Word], again: Sequence[Word]) -> list[Word]:
    """Add the words found in skipped stretches, but not those at their edges a second time."""
    starts: defaultdict[str, list[float]] = defaultdict(list)
    for word in first:
        starts[name_key(word.text)].append(word.start)
    new = (w for w in again if all(abs(w.start - s) > _SEAM for s in starts[name_key(w.text)]))
    return sorted([*first, *new], key=lambda word: word.start)
