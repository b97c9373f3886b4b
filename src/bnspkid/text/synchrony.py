"""Tell from pauses and changes of speaker alone whether a transcript's times fit a recording.

In a transcript that fits, sentences start where the sound rises or another speaker takes over.
Each start is scored by the log likelihood ratio of that against chance. The same scores, over all
shifts, find a delay or an inserted advert (Viterbi). No speech is recognised.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import RATE, Recording, blocks
from bnspkid.core.timeline import Turn, Word
from bnspkid.formats.segments import ends_sentence

FRAME = 0.05  # seconds
CLOSE = 0.7  # seconds by which times may be off and still fit

# Kinds of transcript: the share of sentences that start as the sound rises, and that of changes of
# speaker that come at a sentence's start. The first two kinds are only timed at those changes.
_PRECISIONS = ((0, 0.5), (0, 0.85), (0.12, 0.6), (0.4, 0.8), (0.85, 0.8))
_RISE_RANKS = (0.8, 0.9, 0.95)
_RISE_RATIOS = (0.0625, 2.5, 5.0, 9.0)  # of a true start to chance, between those ranks
_PAUSE = 0.3  # seconds between two words
_SILENCE = 2.0  # seconds between two turns
_PART = 300  # seconds of transcript that must each fit
_ENDS_TOGETHER, _ENDS_APART = 4.0, 3.0  # log ratios, on the last word and the last speech
_STARTS_TOGETHER = 3.0  # the same for the first, where the show does not open with speech
_SURE = 3.0  # log ratio at which the given times are believed
_SURE_OF_SHIFT = 8.0  # the same for other times, after the cost of having searched for them
_MOST_LOST = 12.0  # log ratio against the shifts in any one stretch
_REACH = 1200  # seconds of shift that are searched, each way
_STEP_COST, _JUMP_COST = 2.5, 18.0  # of a shift's change by 0.1 s, and by any amount


def loudness(recording: Recording) -> NDArray:
    """Return the level of each frame in dB."""
    size = round(FRAME * RATE)
    powers = [np.empty(0, np.float32)]
    for block in blocks(recording, 60):
        frames = block.samples[: len(block.samples) // size * size].reshape(-1, size)
        powers.append(np.einsum("ij,ij->i", frames, frames) / size)
    return 10 * np.log10(np.concatenate(powers) + 1e-9)


class Synchrony:
    """Compares one transcript's words with one recording's loudness and turns."""

    def __init__(self, words: Sequence[Word], levels: NDArray, turns: Sequence[Turn]) -> None:
        self._words = words
        self._breaks = [at for at, pair in enumerate(pairwise(words), 1) if _is_break(*pair)]
        self._starts = np.array([words[at].start for at in self._breaks])
        self._speech_end, self._duration = max(turn.end for turn in turns), len(levels) * FRAME
        self._speech_start, changes = min(turn.start for turn in turns), _changes(turns)
        changing = min(len(changes) / max(len(self._breaks), 1), 1)
        rises, near = _rises(levels), _nearness(changes, len(levels))
        ratios = [
            (1 - q * changing) * (1 - p + p * rises) + q * changing * near for p, q in _PRECISIONS
        ]
        beyond = np.full((len(ratios), 1), 0.1)  # for any time outside the recording
        self._scores = np.log(np.hstack([beyond, ratios, beyond])).astype(np.float32)

    def fits(self) -> bool:
        """Tell whether the times, as they are, are borne out from the start to the end."""
        scores = self._best(self._starts)
        first, last = self._words[0].start, max(word.end for word in self._words)
        edges = np.linspace(first, last, max(int((last - first) / _PART), 2) + 1)[1:-1]
        parts = [part.sum() for part in np.split(scores, np.searchsorted(self._starts, edges))]
        if first > _SILENCE and abs(first - self._speech_start) < CLOSE:  # as after a jingle
            parts[0] += _STARTS_TOGETHER
        together = self._speech_end - 1 < last < min(self._speech_end + 2, self._duration + 1)
        apart = min(_ENDS_APART + abs(last - self._speech_end) / 2, 2.5 * _ENDS_APART)
        parts[-1] += _ENDS_TOGETHER if together else -apart
        # Words that end with the speech lack no advert, so a weak stretch among them is chance.
        throughout = min(parts) > (-2 if together else -1) * _SURE and (together or parts[-1] > 0)
        return bool(sum(parts) >= _SURE and throughout)

    def fits_on_the_whole(self) -> bool:
        """Tell whether the times are borne out in sum, though perhaps not everywhere."""
        return bool(self._best(self._starts).sum() >= 2 * _SURE)

    def shifts(self) -> NDArray | None:
        """Return the seconds to add to each word, if the sound shows them beyond doubt."""
        if not self._breaks:
            return None
        reach = min(_REACH, max(self._duration, self._words[-1].end))
        candidates = np.arange(-round(reach * 10), round(reach * 10) + 1) / 10
        paths = (self._best_path(candidates, scores) for scores in self._scores)
        path, score = max(paths, key=lambda found: found[1])
        scores = self._best(self._starts + candidates[path])
        gains = np.cumsum(np.r_[0, scores])
        lost = np.max(np.maximum.accumulate(gains) - gains)  # in the worst stretch
        unmoved = max(self._best(self._starts).sum(), 0)
        if score - np.log(len(candidates)) < unmoved + _SURE_OF_SHIFT or lost > _MOST_LOST:
            return None
        if np.any(np.diff(candidates[path]) < -np.abs(np.diff(self._starts)) - CLOSE):
            return None  # sentences would change their order
        before = np.searchsorted(self._breaks, np.arange(len(self._words)), side="right") - 1
        return candidates[path][np.maximum(before, 0)]

    def _best(self, times: NDArray) -> NDArray:
        """Score each start under the precision that suits them best."""
        return max(_at(self._scores, times), key=np.sum)

    def _best_path(self, candidates: NDArray, scores: NDArray) -> tuple[NDArray, float]:
        """Choose a shift for each start: it stays, creeps or, at a price, jumps."""
        totals = np.zeros(len(candidates), np.float32)
        moves = np.empty((len(self._starts), len(candidates)), np.int8)
        leaders = []
        for at, start in enumerate(self._starts):
            leaders.append(int(totals.argmax()))
            best, moves[at] = np.full_like(totals, totals[leaders[-1]] - _JUMP_COST), 2
            padded = np.pad(totals, 1, constant_values=-np.inf)
            for move, cost in ((-1, _STEP_COST), (1, _STEP_COST), (0, 0)):
                reached = padded[1 + move : 1 + move + len(totals)] - cost
                moves[at][reached >= best] = move
                np.maximum(best, reached, out=best)
            totals = best + _at(scores, start + candidates)
        path = [int(totals.argmax())]
        for at in range(len(self._starts) - 1, 0, -1):
            move = int(moves[at, path[-1]])
            path.append(leaders[at] if move == 2 else path[-1] + move)
        return np.array(path[::-1]), float(totals.max())


def _at(scores: NDArray, times: NDArray) -> NDArray:
    return scores.take(np.rint(times / FRAME).astype(np.int64) + 1, axis=-1, mode="clip")


def _is_break(before: Word, word: Word) -> bool:
    """Tell whether a word starts a sentence or follows a pause, at a time that the file gave."""
    paces = [each.duration / (len(each.text) + 1) for each in (before, word)]
    estimated = before.end == word.start and abs(paces[0] - paces[1]) < 0.0007
    starts = ends_sentence(before.text) or word.start - before.end > _PAUSE
    return word.speaker != before.speaker or (starts and not estimated)


def _changes(turns: Sequence[Turn]) -> list[float]:
    """Return when another speaker takes over, or anyone after a long silence."""
    pairs = pairwise(sorted(turns))
    return [b.start for a, b in pairs if a.speaker != b.speaker or b.start - a.end > _SILENCE]


def _rises(levels: NDArray) -> NDArray:
    """Return how much likelier than chance a sentence is to start at each frame."""
    sums = np.cumsum(np.pad(levels, (9, 8), mode="edge"), dtype=float)
    rise = sums[10:] - 2 * sums[5:-5] + sums[:-10]  # a quarter of a second against the one before
    nearby = np.lib.stride_tricks.sliding_window_view(rise, 7).max(axis=1)[: len(levels)]
    minutes = np.array_split(nearby, max(round(len(levels) * FRAME / 60), 1))
    ranks = np.concatenate([np.searchsorted(np.sort(part), part) / len(part) for part in minutes])
    return np.take(_RISE_RATIOS, np.searchsorted(_RISE_RANKS, ranks))


def _nearness(changes: Sequence[float], frames: int) -> NDArray:
    """Return the density of changes of speaker at each frame, with a mean of 1."""
    lags = np.arange(-60, 61) * FRAME
    kernel = np.sum([np.exp(-0.5 * (lags / width) ** 2) / width for width in (0.2, 0.7)], axis=0)
    counts = np.bincount(np.rint(np.array(changes) / FRAME).astype(int), minlength=frames)
    density = np.convolve(counts[:frames], kernel)[60:-60] + 1e-9
    return density / density.mean()
