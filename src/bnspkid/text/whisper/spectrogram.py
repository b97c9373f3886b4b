"""The log-mel spectrogram that Whisper was trained on (Radford et al. 2022, section 2.2)."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import RATE

_LENGTH, _HOP = 400, 160  # samples
_KNEE, _LOG_STEP = 15.0, np.log(6.4) / 27  # Slaney's scale is linear up to 15 mels, or 1 kHz
_RANGE = 8.0  # log10 of power


def log_mel(samples: NDArray, bands: int, seconds: float) -> NDArray:
    """Describe samples that are cut or padded with silence to `seconds`; shape (bands, frames)."""
    size = round(seconds * RATE)
    padded = np.pad(samples[:size], (0, max(size - len(samples), 0))).astype(np.float32)
    centred = np.pad(padded, _LENGTH // 2, "reflect")
    frames = np.lib.stride_tricks.sliding_window_view(centred, _LENGTH)[::_HOP][: size // _HOP]
    taper = (_LENGTH * np.hanning(_LENGTH + 1)[:-1]).astype(np.float32)
    spectrum = np.fft.rfft(frames * taper, norm="forward")  # only a `norm` keeps it in float32
    power = _filters(bands) @ (spectrum.real**2 + spectrum.imag**2).T
    logs = np.log10(np.maximum(power, 1e-10))
    return (np.maximum(logs, logs.max() - _RANGE) + 4) / 4


@cache
def _filters(bands: int) -> NDArray:
    """Return triangles of equal area; shape (bands, frequencies)."""
    mels = np.linspace(0, _KNEE + np.log(RATE / 2000) / _LOG_STEP, bands + 2)
    edges = 1000 * np.where(mels < _KNEE, mels / _KNEE, np.exp(_LOG_STEP * (mels - _KNEE)))
    hertz = np.fft.rfftfreq(_LENGTH, 1 / RATE)
    corners = np.lib.stride_tricks.sliding_window_view(edges, 3)
    triangles = [np.interp(hertz, at, [0, 2 / (at[2] - at[0]), 0]) for at in corners]
    return np.array(triangles, np.float32)
