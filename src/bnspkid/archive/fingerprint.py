"""Know a sound again when its file was retagged, put in another container, or recorded further."""

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import RATE, Recording

_BLOCK = 2  # seconds
_CHIRPS = 4
_TOLERANCE = 0.01  # far above the rounding of decoders, and below any difference of content
_AGREEING = 0.9  # of the blocks


def fingerprint(recording: Recording) -> bytes:
    """Project each block of the waveform on a few chirps, and keep only the direction.

    Only the very same waveform gives the same directions, so a repeat of a programme is a new show.
    """
    size = _BLOCK * RATE
    phases = np.pi * np.arange(size) ** 2 / size
    chirps = np.cos(np.outer(phases, np.linspace(0.3, 0.9, _CHIRPS))).astype(np.float32)
    blocks = (
        recording.crop(_BLOCK * at, _BLOCK * (at + 1)).samples
        for at in range(int(recording.duration // _BLOCK))
    )
    rows = np.array([block @ chirps[: len(block)] for block in blocks]).reshape(-1, _CHIRPS)
    return (rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-6)).astype("<f2").tobytes()


def begins_with(later: bytes, earlier: bytes) -> bool:
    """Tell whether a sound is an earlier one, with or without more after it.

    The last block does not count, since a recorder may have been in the middle of writing it.
    """
    old = _rows(earlier)[:-1]
    if len(later) < len(earlier) or not old.any():
        return False
    new = _rows(later)[: len(old)]
    sounding = old.any(axis=1) | new.any(axis=1)
    return bool((np.abs(new - old).max(axis=1) < _TOLERANCE)[sounding].mean() >= _AGREEING)


def opening(print_: bytes) -> bytes:
    """Return the first minute's part, which is enough to rule out nearly all other recordings."""
    return print_[: 60 // _BLOCK * _CHIRPS * 2]


def _rows(print_: bytes) -> NDArray:
    return np.frombuffer(print_, "<f2").reshape(-1, _CHIRPS).astype(np.float32)
