"""The frames that every step of the classic chain reads, and their link to turns."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Recording
from bnspkid.core.timeline import Span, Turn, join_turns
from bnspkid.diarization.sound import by_blocks
from bnspkid.features.frontend import Cepstra
from bnspkid.features.spectrum import FRAME_RATE


def read_cepstra(recording: Recording, features: Cepstra | None = None) -> NDArray:
    """Return the log energy and the raw cepstra of every 10 ms: (frames, 20) by default.

    >>> from bnspkid import Audio
    >>> read_cepstra(Audio(np.zeros(16_000))).shape
    (98, 20)
    """
    return by_blocks((features or Cepstra()).static, recording, FRAME_RATE, "Measuring voices")


def within(cepstra: NDArray, span: Span) -> NDArray:
    """Return the frames of one span."""
    first, last = (max(round(time * FRAME_RATE), 0) for time in (span.start, span.end))
    return cepstra[first:last]


def by_speaker(turns: Iterable[Turn]) -> dict[str, list[Turn]]:
    """Group turns by speaker, in order of first appearance."""
    groups = defaultdict(list)
    for turn in sorted(turns):
        groups[turn.speaker].append(turn)
    return dict(groups)


def gather(cepstra: NDArray, spans: Sequence[Span], *, seconds: int) -> NDArray:
    """Put the spans' frames end to end; of more than `seconds`, keep seconds spread evenly."""
    parts = (within(cepstra, span) for span in spans)
    pieces = [
        part[at : at + FRAME_RATE] for part in parts for at in range(0, len(part), FRAME_RATE)
    ]
    if len(pieces) > seconds:
        pieces = [pieces[at * len(pieces) // seconds] for at in range(seconds)]
    return np.concatenate([cepstra[:0], *pieces])


def relabel(turns: Iterable[Turn], labels: Mapping[str, object]) -> tuple[Turn, ...]:
    """Give speakers new labels, and join the turns that then touch."""
    return join_turns(replace(turn, speaker=str(labels[turn.speaker])) for turn in turns)


def sections(turns: Sequence[Turn], seconds: float) -> list[list[Turn]]:
    """Split turns by their start among the fewest equal periods of at most `seconds`."""
    end = max((turn.end for turn in turns), default=0)
    length = end / np.ceil(end / seconds) if end > 0 else 1
    return [list(group) for _, group in groupby(sorted(turns), lambda turn: turn.start // length)]
