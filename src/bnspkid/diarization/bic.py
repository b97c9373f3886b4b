"""BIC segmentation and clustering: the first, cautious steps of the classic chain."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.timeline import Span, Turn, join_turns
from bnspkid.diarization.frames import (
    Frames,
    by_speaker,
    frame_range,
    relabel,
    seconds_of,
    sections,
)
from bnspkid.diarization.sound import STEP_RATE
from bnspkid.features.texture import STEP
from bnspkid.modeling import bic
from bnspkid.modeling.agglomeration import agglomerate

_DIMENSIONS = 13  # the energy and 12 cepstra
_WINDOW = 20  # steps compared on each side of a possible change
_SPACING = 8  # steps: the shortest segment
_LONGEST = 3000  # steps searched at once, which bounds memory
_SECTION = 900.0  # seconds clustered at once, which keeps time linear; CLR joins the sections


def segment_bic(
    cepstra: Frames, speech: Sequence[Span], *, penalty: float = 1.5
) -> tuple[Turn, ...]:
    """Cut speech where the voice changes; each segment gets a label of its own.

    Peaks of the likelihood ratio propose changes, and those with ΔBIC > 0 at λ = `penalty` stay.

    >>> from bnspkid import read_audio
    >>> from bnspkid.diarization import read_cepstra
    >>> cepstra = read_cepstra(read_audio("examples/newscast.opus"))
    >>> any(18 < turn.start < 19.5 for turn in segment_bic(cepstra, [Span(10, 30)]))
    True
    """
    turns = []
    for first, steps in _step_moments(cepstra, speech):
        edges = [0, *bic.change_points(steps, window=_WINDOW, spacing=_SPACING), len(steps)]
        labels = bic.join_neighbours(np.add.reduceat(steps, edges[:-1]), penalty)
        for (start, end), label in zip(pairwise(edges), labels, strict=True):
            times = (first + start) / STEP_RATE, (first + end) / STEP_RATE
            turns.append(Turn(*times, f"{first}.{label}"))
    return join_turns(turns)


def cluster_bic(
    cepstra: Frames,
    turns: Sequence[Turn],
    *,
    penalty: float = 2.2,
    least: int = 1,
    segmental: bool = True,
) -> tuple[Turn, ...]:
    """Merge speakers, each one full-covariance Gaussian, while ΔBIC < 0 at λ = `penalty`.

    Each quarter of an hour is clustered apart, into no fewer than `least` speakers.

    >>> from bnspkid import read_audio
    >>> from bnspkid.diarization import read_cepstra
    >>> cepstra = read_cepstra(read_audio("examples/newscast.opus"))
    >>> turns = [Turn(3, 10, "a"), Turn(10, 18, "b"), Turn(19, 44, "c")]  # a and b are one person
    >>> len({turn.speaker for turn in cluster_bic(cepstra, turns)})
    2
    """
    clustered: list[Turn] = []
    for number, section in enumerate(sections(turns, _SECTION)):
        heard = by_speaker(turn for turn in section if frame_range(cepstra, turn))
        if heard:
            sets = np.array([_moments(cepstra, own) for own in heard.values()])
            groups = agglomerate(bic.BicClusters(sets, penalty, segmental=segmental), least=least)
            for own, group in zip(heard.values(), groups, strict=True):
                clustered += relabel(own, {own[0].speaker: f"{number}.{group}"})
    return join_turns(clustered)


def _moments(cepstra: Frames, spans: Sequence[Span]) -> NDArray:
    pieces = seconds_of(cepstra, spans, _LONGEST // STEP_RATE)
    return np.sum([bic.moments(cepstra[piece][:, :_DIMENSIONS]) for piece in pieces], axis=0)


def _step_moments(cepstra: Frames, speech: Sequence[Span]) -> Iterator[tuple[int, NDArray]]:
    """Yield the first step of each stretch of speech, and the moments of its steps."""
    for span in speech:
        last = min(round(span.end * STEP_RATE), len(cepstra) // STEP)
        for first in range(max(round(span.start * STEP_RATE), 0), last, _LONGEST):
            frames = cepstra[first * STEP : min(first + _LONGEST, last) * STEP][:, :_DIMENSIONS]
            yield first, bic.moments(frames.reshape(-1, STEP, frames.shape[1]))
