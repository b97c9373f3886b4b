"""The frames that every step of the classic chain reads, and their link to turns."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Recording
from bnspkid.core.timeline import Span, Turn, join_turns
from bnspkid.diarization.sound import block_rows, by_blocks
from bnspkid.features.frontend import Cepstra
from bnspkid.features.spectrum import FRAME_RATE
from bnspkid.formats.audio import AudioFile
from bnspkid.storage.rows import StoredRows

T = TypeVar("T")

Frames = NDArray | StoredRows  # read only by slices of rows

_known: WeakKeyDictionary[AudioFile, dict[Hashable, Any]] = WeakKeyDictionary()


def read_cepstra(recording: Recording, features: Cepstra | None = None) -> NDArray:
    """Return the log energy and the raw cepstra of every 10 ms: (frames, 20) by default.

    >>> from bnspkid import Audio
    >>> read_cepstra(Audio(np.zeros(16_000))).shape
    (98, 20)
    """
    return by_blocks((features or Cepstra()).static, recording, FRAME_RATE, "Measuring voices")


def stored_cepstra(recording: Recording, features: Cepstra) -> Frames:
    """Do as `read_cepstra` does, into a scratch file: an hour would take 29 MB of memory."""
    blocks = block_rows(features.static, recording, FRAME_RATE, "Measuring voices")
    return once(recording, replace(features, normalisation="none"), lambda: StoredRows(blocks))


def once(recording: Recording, key: Hashable, compute: Callable[[], T]) -> T:
    """Keep a value for as long as its file is open, so that variants of a diarizer share it.

    Samples in memory may be changed by their owner, so nothing is kept of them.
    """
    known = _known.setdefault(recording, {}) if isinstance(recording, AudioFile) else {}
    if key not in known:
        known[key] = compute()
    return known[key]


def frame_range(cepstra: Frames, span: Span) -> range:
    """Return the numbers of a span's frames."""
    first, last = (max(round(time * FRAME_RATE), 0) for time in (span.start, span.end))
    return range(len(cepstra))[first:last]


def seconds_of(cepstra: Frames, spans: Iterable[Span], length: int = 1) -> list[slice]:
    """Cut the spans' frames into pieces of at most `length` seconds."""
    parts, step = (frame_range(cepstra, span) for span in spans), length * FRAME_RATE
    return [slice(at, min(at + step, part.stop)) for part in parts for at in part[::step]]


def by_speaker(turns: Iterable[Turn]) -> dict[str, list[Turn]]:
    """Group turns by speaker, in order of first appearance."""
    groups = defaultdict(list)
    for turn in sorted(turns):
        groups[turn.speaker].append(turn)
    return dict(groups)


def gather(cepstra: Frames, spans: Sequence[Span], *, seconds: int) -> NDArray:
    """Put the spans' frames end to end; of more than `seconds`, keep seconds spread evenly."""
    pieces = seconds_of(cepstra, spans)
    if len(pieces) > seconds:
        pieces = [pieces[at * len(pieces) // seconds] for at in range(seconds)]
    return np.concatenate([cepstra[piece] for piece in [slice(0), *pieces]])


def relabel(turns: Iterable[Turn], labels: Mapping[str, object]) -> tuple[Turn, ...]:
    """Give speakers new labels, and join the turns that then touch."""
    return join_turns(replace(turn, speaker=str(labels[turn.speaker])) for turn in turns)


def sections(turns: Sequence[Turn], seconds: float) -> list[list[Turn]]:
    """Split turns by their start among the fewest equal periods of at most `seconds`."""
    end = max((turn.end for turn in turns), default=0)
    length = end / np.ceil(end / seconds) if end > 0 else 1
    return [list(group) for _, group in groupby(sorted(turns), lambda turn: turn.start // length)]
