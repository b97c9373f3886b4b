"""Cepstral coefficients and their time derivatives.

Each kind of cepstrum is a (frames, 1 + coefficients) float32 array at 100 frames a second:
the frame's log energy, then c1, c2... as Kaldi computes them with no liftering.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Audio
from bnspkid.features.spectrum import NYQUIST, band_energies, frame_energy, mel, triangles

FLOOR = float(np.finfo(np.float32).eps) / 2**30  # Kaldi's floor on energies, for samples in ±1


def log_energy(audio: Audio) -> NDArray:
    """Return the natural log of each frame's energy.

    >>> log_energy(Audio(np.zeros(16_000))).shape
    (98,)
    """
    return np.log(np.maximum(frame_energy(audio), FLOOR))


@cache
def cosine_basis(bands: int, coefficients: int) -> NDArray:
    """Return the (bands, coefficients) orthonormal DCT-II that gives c1, c2... of log energies."""
    angles = np.outer(np.arange(bands) + 0.5, np.arange(1, coefficients + 1)) * np.pi / bands
    basis = (np.sqrt(2 / bands) * np.cos(angles)).astype(np.float32)
    basis.flags.writeable = False
    return basis


def mfcc(
    audio: Audio,
    *,
    coefficients: int = 19,
    bands: int = 24,
    low: float = 20.0,
    high: float = NYQUIST,
) -> NDArray:
    """Compute mel-frequency cepstra.

    >>> mfcc(Audio(np.zeros(16_000))).shape
    (98, 20)
    """
    return _cepstra(audio, triangles(bands, low, high), coefficients)


def lfcc(
    audio: Audio,
    *,
    coefficients: int = 19,
    bands: int = 24,
    low: float = 20.0,
    high: float = NYQUIST,
) -> NDArray:
    """Compute linear-frequency cepstra: `mfcc` with filters spaced evenly in Hz.

    >>> lfcc(Audio(np.zeros(16_000))).shape
    (98, 20)
    """
    return _cepstra(audio, triangles(bands, low, high, linear=True), coefficients)


def plp(
    audio: Audio,
    *,
    coefficients: int = 15,
    bands: int = 24,
    low: float = 20.0,
    high: float = NYQUIST,
) -> NDArray:
    """Compute perceptual linear prediction cepstra (Hermansky 1990) on mel bands.

    The all-pole model has as many poles as there are coefficients.

    >>> plp(Audio(np.zeros(16_000))).shape
    (98, 16)
    """
    energies = np.maximum(band_energies(audio, triangles(bands, low, high)), FLOOR)
    loudness = np.cbrt(energies * _equal_loudness(bands, low, high))
    autocorrelation = np.fft.irfft(np.pad(loudness, ((0, 0), (1, 1)), mode="edge"))
    cepstra = _predictor_cepstra(_levinson(autocorrelation[:, : coefficients + 1].T.copy()))
    return np.column_stack([log_energy(audio), cepstra.T.astype(np.float32)])


def deltas(features: NDArray, *, reach: int = 2) -> NDArray:
    """Return each column's slope, by regression on `reach` frames each side; edges repeat.

    >>> deltas(np.arange(7.0)[:, None])[2:5, 0]
    array([1., 1., 1.])
    """
    frames = np.arange(len(features))
    slope = np.zeros_like(features)
    for lag in range(1, reach + 1):
        later, earlier = (features.take(frames + k, axis=0, mode="clip") for k in (lag, -lag))
        slope += lag * (later - earlier)
    return slope / (2 * sum(lag**2 for lag in range(1, reach + 1)))


def _cepstra(audio: Audio, filters: NDArray, coefficients: int) -> NDArray:
    logs = np.log(np.maximum(band_energies(audio, filters), FLOOR))
    return np.column_stack([log_energy(audio), logs @ cosine_basis(logs.shape[1], coefficients)])


def _equal_loudness(bands: int, low: float, high: float) -> NDArray:
    """The ear's sensitivity at each band's centre (Hermansky 1990, eq. 7, in Hz)."""
    squared = (700 * np.expm1(np.linspace(mel(low), mel(high), bands + 2)[1:-1] / 1127)) ** 2
    return (squared / (squared + 1.6e5)) ** 2 * (squared + 1.44e6) / (squared + 9.61e6)


def _levinson(r: NDArray) -> NDArray:
    """Solve for (order, frames) linear predictors, given (1 + order, frames) autocorrelations."""
    a = np.zeros_like(r[1:])
    error = r[0].copy()
    for i in range(len(a)):
        reflection = (r[i + 1] - np.einsum("kt,kt->t", a[:i], r[i:0:-1])) / error
        a[:i] -= reflection * a[:i][::-1]
        a[i] = reflection
        error *= 1 - reflection**2
    return a


def _predictor_cepstra(a: NDArray) -> NDArray:
    """Turn (order, frames) predictors into c1, c2... of their all-pole spectra."""
    c = a.copy()
    for n in range(1, len(a)):
        c[n] += np.einsum("k,kt,kt->t", np.arange(1, n + 1) / (n + 1), c[:n], a[:n][::-1])
    return c
