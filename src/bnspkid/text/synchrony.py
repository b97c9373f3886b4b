"""Tell from pauses and changes of speaker alone whether a transcript's times fit a recording.

In a transcript that fits, sentences start where the sound rises or another speaker takes over.
Each start is scored by the log likelihood ratio of that against chance. The same scores, over all
shifts, find a delay or an inserted advert (Viterbi). No speech is recognised.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import RATE, Recording, blocks
from bnspkid.core.timeline import Turn, Word, join_turns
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
_BRIEF = 2.0  # seconds of a turn that may be the diarizer's slip, so that its change counts half
_AROUND = 30  # seconds each way, over which the usual rate of changes is taken
_PART = 300  # seconds of transcript that must each fit
# Log ratios of the last word's ending with the last speech, by the show's seconds. A programme
# fills a fixed slot, so its other episodes end when it does, whereas clips seldom do.
_ENDS_TOGETHER = {300: 4.0, 900: 1.0}
_ENDS_APART = 3.0
_STARTS_TOGETHER = 2.0  # the same for the first word, where the show does not open with speech
_WORDLESS, _WORDY = 1.5, -0.5  # the same for a silence in which the transcript has no word, or has
_SURE = 3.0  # log ratio at which the given times are believed
_SURE_OF_SHIFT = 8.0  # the same for other times, after the cost of having searched for them
_NUDGES = np.r_[-30:-7, 8:31] / 10  # seconds of delay, too small for the ends to give it away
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
        self._speech = join_turns((Turn(turn.start, turn.end, "") for turn in turns), gap=_SILENCE)
        self._duration = len(levels) * FRAME
        rises, (near, rate) = _rises(levels), _nearness(dict(_changes(turns)), len(levels))
        changing = np.minimum(rate * len(levels) / max(len(self._breaks), 1), 1)
        ratios = [
            (1 - q * changing) * (1 - p + p * rises) + q * changing * near for p, q in _PRECISIONS
        ]
        beyond = np.full((len(ratios), 1), 0.1)  # for any time outside the recording
        self._scores = np.log(np.hstack([beyond, ratios, beyond])).astype(np.float32)

    def fits(self) -> bool:
        """Tell whether the times, as they are, are borne out from the start to the end."""
        times, scores = self._clues()
        first, last = self._words[0].start, max(word.end for word in self._words)
        edges = np.linspace(first, last, max(int((last - first) / _PART), 2) + 1)[1:-1]
        parts = np.bincount(np.searchsorted(edges, times), scores, len(edges) + 1).astype(float)
        end = self._speech[-1].end
        together = end - 1 < last < min(end + 2, self._duration + 1)
        apart = min(_ENDS_APART + abs(last - end) / 2, 2.5 * _ENDS_APART)
        gain = np.interp(end, list(_ENDS_TOGETHER), list(_ENDS_TOGETHER.values()))
        parts[-1] += gain if together else -apart
        # Words that end with the speech lack no advert, so a weak stretch among them is chance.
        # The more stretches there are, the weaker the weakest is by chance alone.
        weakest = -(2 if together else 1) * _SURE - np.log(len(parts) / 2)
        throughout = parts.min() > weakest and (together or parts[-1] > 0)
        nudged = max(self._best(self._starts + nudge).sum() for nudge in _NUDGES)
        best_placed = nudged < self._best(self._starts).sum() + _SURE_OF_SHIFT
        return bool(parts.sum() >= _SURE and throughout and best_placed)

    def fits_on_the_whole(self) -> bool:
        """Tell whether the times are borne out in sum, though perhaps not everywhere."""
        return bool(self._clues()[1].sum() >= 1.5 * _SURE)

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

    def _clues(self) -> tuple[NDArray, NDArray]:
        """Return the time and the log ratio of each start and each silence, as the words lie."""
        middles = np.sort([word.middle for word in self._words])
        silences = np.array([(a.end, b.start) for a, b in pairwise(self._speech)]).reshape(-1, 2)
        inside = np.diff(np.searchsorted(middles, silences + np.array([CLOSE, -CLOSE])))[:, 0]
        among = (middles[0] < silences[:, 0]) & (silences[:, 1] < middles[-1])
        first = self._words[0].start
        opens = first > _SILENCE and abs(first - self._speech[0].start) < CLOSE  # after a jingle
        quiet = np.where(inside, _WORDY, _WORDLESS) * among
        scores = np.r_[opens * _STARTS_TOGETHER, self._best(self._starts), quiet]
        return np.r_[first, self._starts, silences[:, 1]], scores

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


def _changes(turns: Sequence[Turn]) -> Iterator[tuple[float, float]]:
    """Yield when another speaker takes over, or anyone after a long silence, with a weight.

    Where two turns overlap, a transcript goes from one to the other about half way.
    """
    floor, *later = sorted(turns)
    for turn in later:
        if turn.end <= floor.end:
            continue
        if turn.speaker != floor.speaker or turn.start - floor.end > _SILENCE:
            weight = 1.0 if min(floor.duration, turn.duration) > _BRIEF else 0.5
            yield max(turn.start, (turn.start + floor.end) / 2), weight
        floor = turn


def _rises(levels: NDArray) -> NDArray:
    """Return how much likelier than chance a sentence is to start at each frame."""
    sums = np.cumsum(np.pad(levels, (9, 8), mode="edge"), dtype=float)
    rise = sums[10:] - 2 * sums[5:-5] + sums[:-10]  # a quarter of a second against the one before
    nearby = np.lib.stride_tricks.sliding_window_view(rise, 7).max(axis=1)[: len(levels)]
    minutes = np.array_split(nearby, max(round(len(levels) * FRAME / 60), 1))
    ranks = np.concatenate([np.searchsorted(np.sort(part), part) / len(part) for part in minutes])
    return np.take(_RISE_RATIOS, np.searchsorted(_RISE_RANKS, ranks))


def _nearness(changes: Mapping[float, float], frames: int) -> tuple[NDArray, NDArray]:
    """Return each frame's density of changes over the usual one around it, and that usual one.

    A monologue has no changes to meet, so its sentences count neither for the times nor against.
    """
    lags = np.arange(-60, 61) * FRAME
    kernel = np.sum([np.exp(-0.5 * (lags / width) ** 2) / width for width in (0.2, 0.7)], axis=0)
    at = np.rint(np.array(list(changes)) / FRAME).astype(int)
    counts = np.bincount(at, list(changes.values()), frames)[:frames]
    density = np.convolve(counts, kernel / kernel.sum())[60:-60] + 1e-9
    reach = round(_AROUND / FRAME)
    sums = np.cumsum(np.pad(density, (reach + 1, reach), mode="symmetric"))
    usual = (sums[2 * reach + 1 :] - sums[: -2 * reach - 1]) / (2 * reach + 1)
    return density / usual, usual
