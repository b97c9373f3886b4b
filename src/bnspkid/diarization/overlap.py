"""Overlapped speech: finding it and giving it a second speaker (Charlet, Barras, Liénard 2013)."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Audio, Recording
from bnspkid.core.timeline import Span, Turn, join_turns, stretches
from bnspkid.diarization.sound import STEP_RATE, by_blocks
from bnspkid.features.frontend import Cepstra
from bnspkid.features.texture import STEP
from bnspkid.modeling.gmm import GMM
from bnspkid.modeling.viterbi import runs, viterbi
from bnspkid.storage.models import SHIPPED, load_model

OVERLAP = SHIPPED / "overlap.safetensors"
FEATURES = Cepstra(coefficients=12, double_deltas=12, normalisation="sliding", speech_only=False)

_BIAS = 3.0  # log-likelihood by which two voices must beat one in each 100 ms
_CHANGE = 16.0  # log-likelihood paid on entering or leaving an overlap
_NEAR = 1.0  # seconds: a speaker farther from an overlap is not its second voice
_MARK = "\0"  # a label that no speaker has


def detect_overlap(recording: Recording, *, model: Path = OVERLAP) -> list[Span]:
    """Return where a mixture of two voices beats a mixture of one, by Viterbi decoding.

    >>> from bnspkid import read_audio
    >>> audio = read_audio("examples/newscast.opus")
    >>> detect_overlap(audio.crop(20, 30))
    []
    """
    arrays, _ = load_model(model, "overlap")
    mixtures = [GMM.from_arrays(arrays, prefix) for prefix in ("one.", "two.")]

    def score(audio: Audio) -> NDArray:
        frames = FEATURES.extract(audio)
        scores = [gmm.score_samples(frames[: len(frames) // STEP * STEP]) for gmm in mixtures]
        return np.column_stack([row.reshape(-1, STEP).sum(axis=1) for row in scores])

    scores = by_blocks(score, recording, STEP_RATE, "Finding overlaps") - [0, _BIAS]
    path = viterbi(scores, _CHANGE)
    return [Span(first / STEP_RATE, last / STEP_RATE) for first, last, two in runs(path) if two]


def without_overlap(turns: Sequence[Turn], overlaps: Sequence[Span]) -> tuple[Turn, ...]:
    """Cut the overlaps out of the turns.

    >>> without_overlap([Turn(0, 3, "a")], [Span(1, 4)])
    (Turn(start=0, end=1, speaker='a'),)
    """
    marked = [*turns, *(Turn(span.start, span.end, _MARK) for span in overlaps)]
    clear = ((span, speakers) for span, speakers in stretches(marked) if _MARK not in speakers)
    return join_turns(Turn(span.start, span.end, s) for span, speakers in clear for s in speakers)


def add_second_speakers(turns: Sequence[Turn], overlaps: Sequence[Span]) -> tuple[Turn, ...]:
    """Give each overlap to the nearest other speaker too, if one is within a second of it."""
    starts, ends = np.array([(turn.start, turn.end) for turn in turns]).reshape(-1, 2).T
    speakers = np.array([turn.speaker for turn in turns])
    added = []
    for overlap in overlaps:
        for at in np.flatnonzero((starts < overlap.end) & (ends > overlap.start)).tolist():
            start, end = max(turns[at].start, overlap.start), min(turns[at].end, overlap.end)
            gaps = np.where(
                speakers == speakers[at], np.inf, np.maximum(starts - end, start - ends)
            )
            if gaps.min() <= _NEAR:
                added.append(Turn(start, end, turns[int(gaps.argmin())].speaker))
    return join_turns([*turns, *added])
