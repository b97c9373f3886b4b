"""Tracks cut into phrases: the pieces that are embedded, and that each get one speaker."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.timeline import Span, Turn
from bnspkid.diarization.segmentation import NOBODY, OFFSET, STEP, Tracks

_PAUSE = 1.0  # seconds of silence that do not end a track's turn
_LONG_PAUSE = 1.5  # the same, once the voices before and after are known to be one
_LONG_TURN = 10.0  # seconds
_BLIP = 0.1  # seconds; a shorter turn is the network's hesitation
_SOLO = 0.4  # seconds alone, under which a phrase is heard with whoever speaks over it
_SURE = 0.92  # probability of speech; instruments that pass for a voice stay under it
_RETURN = 0.4  # the probability of another speaker when a track resumes after a break
_CROSSING = 0.4  # seconds of overlap that the network reports at a clean change of speaker
_SEAM = 15  # frames on each side of a cut that tell whether the speaker changes there
_SMOOTHING = np.hanning(15).astype(np.float32)


@dataclass(frozen=True, slots=True)
class Phrase(Span):
    track: int
    turn: int  # shared by a track's phrases that follow one another with no break
    speech: tuple[Span, ...]  # where its voice is best heard
    alone: bool  # whether nobody else speaks there
    sure: bool  # whether the network is sure, at some moment, that this is speech
    change: float  # the probability that the phrase before it in its track is someone else's


def cut_phrases(tracks: Tracks, seconds: float) -> list[Phrase]:
    """Cut turns where the network is least sure, into phrases of up to about twice `seconds`.

    The phrases come track by track, each track in order of time.
    """
    lead = np.subtract(tracks.odds[:, 0], tracks.odds[:, 1], dtype=np.float32)
    certainty = np.convolve(lead, _SMOOTHING, "same")
    phrases = []
    for turn, (track, first, last) in enumerate(_turns(tracks)):
        unshared = tracks.speaking[first:last, 1] == NOBODY
        cuts = first + _cuts(certainty[first:last], unshared, round(seconds / STEP))
        # A long turn has speech to spare, so its phrases are heard only in part.
        most = round(seconds / STEP) if (last - first) * STEP > _LONG_TURN else last - first
        phrases += [_phrase(tracks, track, turn, a, b, a > first, most) for a, b in pairwise(cuts)]
    return phrases


def join_phrases(phrases: Sequence[Phrase], labels: NDArray, tracks: Tracks) -> list[Turn]:
    """Join each speaker's phrases into turns, numbering the speakers as they first speak."""
    frames = defaultdict(list)
    silence = (1 - 2 * tracks.odds[:, 2].astype(np.float32)).clip(0)  # less, where in doubt
    for phrase, label in sorted(zip(phrases, labels, strict=True), key=lambda pair: pair[0].start):
        frames[label].append([round((time - OFFSET) / STEP) for time in (phrase.start, phrase.end)])
    turns = sorted(
        (_time(start), _time(end), f"speaker#{number}")
        for number, own in enumerate(frames.values(), 1)
        for start, end in _bridge(own, tracks, silence, _LONG_PAUSE)
    )
    return sorted(Turn(round(a, 3), round(b, 3), label) for a, b, label in _abutted(turns))


def _turns(tracks: Tracks) -> Iterator[tuple[int, int, int]]:
    """Yield each track's stretches of speech in frames, joined across its silent pauses."""
    runs = defaultdict(list)
    for column in tracks.speaking.T:
        edges = np.flatnonzero(np.diff(column, prepend=NOBODY, append=NOBODY)).tolist()
        for start, end in pairwise(edges):
            runs[int(column[start])].append([start, end])
    runs.pop(NOBODY, None)
    silence = np.broadcast_to(1.0, len(tracks.odds))
    for track, own in sorted(runs.items()):
        for start, end in _bridge(own, tracks, silence, _PAUSE):
            if (end - start) * STEP >= _BLIP:
                yield track, start, end


def _bridge(
    runs: Iterable[list[int]], tracks: Tracks, silence: NDArray, longest: float
) -> list[list[int]]:
    """Join runs of frames across gaps with few seconds of `silence`, unless someone replies."""
    joined: list[list[int]] = []
    for start, end in sorted(runs):
        gap = slice(joined[-1][1] if joined else start, start)
        reply = (tracks.speaking[gap, 0] != NOBODY).sum() * STEP
        if joined and silence[gap].sum() * STEP <= longest and reply < 2 * _BLIP:
            joined[-1][1] = max(joined[-1][1], end)
        else:
            joined.append([start, end])
    return joined


def _abutted(turns: list[tuple[float, float, str]]) -> list[tuple[float, float, str]]:
    """Make turns meet where one only just runs into the next, as the network hears a hard cut."""
    for at in range(1, len(turns)):
        (start, end, speaker), (next_start, next_end, next_speaker) = turns[at - 1 : at + 1]
        if start < next_start < end < min(next_end, next_start + _CROSSING):
            middle = (next_start + end) / 2
            turns[at - 1 : at + 1] = (start, middle, speaker), (middle, next_end, next_speaker)
    return turns


def _cuts(certainty: NDArray, unshared: NDArray, size: int) -> NDArray:
    """Halve a turn again and again, leaving every part some frames that nobody else has."""
    frames = np.flatnonzero(unshared)
    cuts, pending = [0, len(unshared)], [frames]
    while pending:
        part = pending.pop()
        if len(part) > 2 * size:
            at = size // 2 + certainty[part[size // 2 : -size // 2]].argmin()
            cuts.append(part[at])
            pending += [part[:at], part[at:]]
    return np.sort(cuts)


def _phrase(
    tracks: Tracks, track: int, turn: int, start: int, end: int, follows: bool, most: int
) -> Phrase:
    speaking = tracks.speaking[start:end]
    active = (speaking == track).any(axis=1)
    solo = active & (speaking[:, 1] == NOBODY)
    alone = solo.sum() >= min(_SOLO / STEP, 0.8 * active.sum())
    best = (solo if alone else active) | ~active.any()
    best &= np.abs(np.cumsum(best) - best.sum() / 2) <= most / 2 + 1
    runs = start + np.flatnonzero(np.diff(best, prepend=False, append=False)).reshape(-1, 2)
    return Phrase(
        _time(start),
        _time(end),
        track,
        turn,
        speech=tuple(Span(_time(a), _time(b)) for a, b in runs),
        alone=bool(alone),
        sure=bool(tracks.odds[start:end, 2].max() >= _SURE),
        change=_change(tracks.odds[max(start - _SEAM, 0) : start + _SEAM]) if follows else _RETURN,
    )


def _change(seam: NDArray) -> float:
    """Return how likely the network missed a change here: more with a second voice or a pause.

    This is a logistic regression on the two logs, fitted on packages, meetings and real air.
    """
    second, pause = float(seam[:, 1].max()) + 0.003, 1.003 - float(seam[:, 2].min())
    odds = 1.25 * second**0.53 * pause**0.36
    return odds / (1 + odds)


def _time(frame: int) -> float:
    return OFFSET + STEP * int(frame)
