"""Know a sound again when its file was retagged, recorded further or encoded anew."""

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import RATE, Recording

_BLOCK = 2  # seconds
_CHIRPS, _LEVELS = 4, 8  # numbers kept of each block
_TOLERANCE = 0.01  # far above the rounding of decoders, and below any difference of content
_AGREEING = 0.9  # of the blocks
_RANGE = 20  # dB below the median, beyond which codecs keep little
_STRETCH = 40  # levels that are compared at a time
_LEAST_CHANGE = 0.5  # dB of deviation, without which the levels tell nothing
_DELAYS = np.linspace(-0.6, 0.6, 13)  # in levels: a codec may add up to 0.15 s
_MOST_APART = 0.5  # of that deviation, in any stretch


def fingerprint(recording: Recording) -> bytes:
    """Keep of each block the waveform's direction among a few chirps, and its levels in dB."""
    size = _BLOCK * RATE
    phases = np.pi * np.arange(size) ** 2 / size
    chirps = np.cos(np.outer(phases, np.linspace(0.3, 0.9, _CHIRPS))).astype(np.float32)
    count = int(recording.duration // _BLOCK)
    directions, powers = np.zeros((count, _CHIRPS)), np.zeros((count, 5 * _LEVELS))
    for at in range(count):
        block = np.resize(recording.crop(_BLOCK * at, _BLOCK * (at + 1)).samples, size)
        directions[at] = block @ chirps
        powers[at] = np.square(block).reshape(5 * _LEVELS, -1).mean(axis=1)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True) + 1e-6
    # Smoothed over a second, so that the levels between two that are kept can be told.
    smooth = np.convolve(np.append(powers, 0), np.hanning(21))[10 : 10 + powers.size : 5]
    levels = 10 * np.log10(smooth + 1e-12).reshape(-1, _LEVELS)
    return np.hstack([directions, levels]).astype("<f2").tobytes()


def begins_with(later: bytes, earlier: bytes) -> bool:
    """Tell whether a sound is the very waveform of an earlier one, with or without more after it.

    The last block does not count, since a recorder may have been in the middle of writing it.
    """
    old = _rows(earlier)[:-1, :_CHIRPS]
    if len(later) < len(earlier) or not old.any():
        return False
    new = _rows(later)[: len(old), :_CHIRPS]
    sounding = old.any(axis=1) | new.any(axis=1)
    return bool((np.abs(new - old).max(axis=1) < _TOLERANCE)[sounding].mean() >= _AGREEING)


def is_encoding_of(one: bytes, other: bytes) -> bool:
    """Tell whether two sounds are as long, and rise and fall together from start to end.

    A repeat of a programme may do so too, so this is asked only of files with the same name.
    """
    levels = [_rows(print_)[:, _CHIRPS:].ravel() for print_ in (one, other)]
    count = min(map(len, levels))
    if count < _STRETCH or max(map(len, levels)) > count + _LEVELS:
        return False
    old, new = (np.maximum(each[:count] - np.median(each[:count]), -_RANGE) for each in levels)
    places = np.arange(count)
    gaps = ((old - np.interp(places + delay, places, new))[2:-2] for delay in _DELAYS)
    apart = max(map(np.std, np.array_split(min(gaps, key=np.std), count // _STRETCH)))
    return bool(old.std() > _LEAST_CHANGE and apart < _MOST_APART * old.std())


def opening(print_: bytes) -> bytes:
    """Return the first minute's part, which is enough to rule out nearly all other recordings."""
    return print_[: 60 // _BLOCK * (_CHIRPS + _LEVELS) * 2]


def _rows(print_: bytes) -> NDArray:
    return np.frombuffer(print_, "<f2").reshape(-1, _CHIRPS + _LEVELS).astype(np.float32)
