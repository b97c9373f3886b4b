"""The telephone: how to put sound through one, and how to tell sound that came through one."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from bnspkid.core.audio import RATE, Audio
from bnspkid.features.spectrum import NYQUIST, mel

_TAPS = 512
HERTZ = np.fft.rfftfreq(_TAPS, 1 / RATE)  # where a filter's gains are given
_FRAME = 400  # samples, which give 40 Hz a bin


def telephone(audio: Audio, rng: Generator | None = None) -> Audio:
    """Imitate a telephone line: a narrow uneven band, saturation, and a codec's noise.

    Without `rng` the line is always the same: 300 to 3400 Hz, over noise 45 dB down.

    >>> noise = Audio(np.random.default_rng(0).normal(size=16_000))
    >>> narrowness(noise), narrowness(telephone(noise))
    (0.0, 1.0)
    """
    if rng is None:
        line = filtered(audio, band(300, 4, 3400, 8) * (HERTZ < 4000)).samples
        # With no floor, a voice model would still read the highs in what the filter lets through.
        floor = np.random.default_rng(0).standard_normal(len(line), np.float32)
        return Audio(line + floor * (level(line) / 180))
    gains = band(rng.uniform(120, 400), int(rng.integers(2, 7)), rng.uniform(3000, 3800), 8)
    gains *= (HERTZ < 4000) * 10 ** (ripples(rng, 2) / 20)
    ceiling = rng.uniform(3, 20)  # in multiples of the level
    samples = np.tanh(audio.samples / level(audio.samples) / ceiling)
    # A companding quantiser's error follows the signal: the modulated noise of ITU-T P.810.
    samples *= 1 + 10 ** (-rng.uniform(20, 40) / 20) * rng.standard_normal(len(samples), np.float32)
    return at_level_of(audio, filtered(Audio(samples), gains).samples)


def narrowness(audio: Audio) -> float:
    """Return 1 for the telephone's band, less if only the highs are cut, and 0 for full band.

    Hiss that is added later, as by requantising, is the same in loud and in quiet moments, so
    what the quiet ones hold is taken off.
    """
    frames = np.resize(audio.samples, (len(audio.samples) // _FRAME + 1, _FRAME))
    power = np.square(np.abs(np.fft.rfft(frames * np.hanning(_FRAME)))) + 1e-30

    def energies(low: int, high: int) -> NDArray:
        return power[:, low // 40 : high // 40].sum(axis=1)

    def drop(inner: NDArray, outer: float) -> float:
        return 10 * np.log10(inner.mean() / max(outer, 1e-6 * inner.mean()))

    inner, outer = energies(2200, 3300), energies(4400, 5500)
    hiss = np.median(outer[inner <= np.median(inner)]) if inner.std() > inner.mean() else 0
    highs = np.interp(drop(inner, outer.mean() - 1.1 * hiss), (17, 25), (0, 1))
    lows = np.interp(drop(energies(320, 1000), energies(80, 240).mean()), (8, 16), (0.75, 1))
    return float(highs * lows)


def band(low: float, low_order: float, high: float, high_order: float) -> NDArray:
    """Return the gains of a Butterworth high-pass and low-pass filter in series."""
    below, above = low / np.maximum(HERTZ, 1), HERTZ / high
    return ((1 + below ** (2 * low_order)) * (1 + above ** (2 * high_order))) ** -0.5


def ripples(rng: Generator, spread: float) -> NDArray:
    """Draw decibels over frequency: a few slow ripples along the mel scale."""
    orders = np.arange(1, 9)
    waves = np.cos(np.pi * np.outer(mel(HERTZ) / mel(NYQUIST), orders))
    return waves @ rng.normal(0, spread / orders)


def filtered(audio: Audio, gains: NDArray) -> Audio:
    """Apply the linear-phase filter that has these gains."""
    response = np.fft.fftshift(np.fft.irfft(gains)) * np.hanning(_TAPS + 1)[:-1]
    return convolved(audio, response, delay=_TAPS // 2)


def convolved(audio: Audio, response: NDArray, *, delay: int = 0) -> Audio:
    """Apply an impulse response, keeping the length and the level."""
    size = 1 << (len(audio.samples) + len(response)).bit_length()
    spectrum = np.fft.rfft(audio.samples, size) * np.fft.rfft(response.astype(np.float32), size)
    return at_level_of(audio, np.fft.irfft(spectrum)[delay : delay + len(audio.samples)])


def level(samples: NDArray) -> float:
    """Return the root mean square, which is never quite 0."""
    return float(np.sqrt(samples @ samples / max(len(samples), 1))) + 1e-12


def at_level_of(audio: Audio, samples: NDArray) -> Audio:
    return Audio(samples * (level(audio.samples) / level(samples)))
