"""Random sounds that are not speech, of kinds that a folder of music tends to lack."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from bnspkid.core.audio import RATE, Audio

_TABLE = 2048  # samples in one period of an instrument's wave
_HOP = 128  # samples from one frame of the vocoder to the next


def melody(length: int, rng: Generator) -> Audio:
    """Play `length` samples on a made-up solo instrument, with vibrato, slides and rests."""
    orders = np.arange(1, 25)
    lowest = 55 * 2 ** rng.uniform(0, 3.5)
    amplitudes = rng.lognormal(0, 0.7, len(orders)) / orders ** rng.uniform(0.3, 2.5)
    wave = np.fft.irfft(np.r_[0, amplitudes * (orders * lowest < RATE / 4)], _TABLE)
    beat, attack = rng.uniform(0.08, 0.4), rng.uniform(0.003, 0.06)
    decay, vibrato, slide = rng.exponential(3), rng.exponential(0.004), rng.exponential(0.02)
    samples, at = np.zeros(length), 0
    while at < length:
        t = np.arange(min(int(beat * rng.choice([1, 1, 1, 2, 2, 4]) * RATE), length - at)) / RATE
        bend = vibrato * np.sin(2 * np.pi * 5.5 * t) + slide * rng.normal() * np.exp(-t / 0.04)
        hertz = lowest * 2 ** (rng.integers(13) / 12) * (1 + bend)
        envelope = np.minimum(np.minimum(t, t[-1] - t) / attack, 1) * np.exp(-decay * t)
        if not at or rng.random() > 0.12:
            phase = (np.cumsum(hertz) * _TABLE / RATE).astype(int) % _TABLE
            samples[at : at + len(t)] = wave[phase] * envelope * rng.lognormal(0, 0.3)
        at += len(t)
    return Audio(samples)


def singing(speech: Audio, rng: Generator, *, sung: bool = True) -> Audio:
    """Have a vocoder sing the start of some speech, for as long: its vowels are held on notes.

    If not `sung`, it keeps the pace of speech and a gliding pitch. That is speech with all the
    vocoder's faults, so a classifier can't take those for the mark of a song.
    """
    from scipy.ndimage import gaussian_filter1d, maximum_filter1d
    from scipy.signal import istft, stft

    layout = {"nperseg": 4 * _HOP, "noverlap": 3 * _HOP}
    power = np.abs(stft(np.resize(speech.samples, len(speech.samples) + RATE), **layout)[2]) ** 2
    envelopes = np.sqrt(gaussian_filter1d(power, 3.5, axis=0) + 1e-14)
    low = gaussian_filter1d(power[2:32].sum(axis=0), 2)  # under 1 kHz
    voiced = (low > power[64:].sum(axis=0)) & (low > 0.03 * low.mean())
    syllables = np.cumsum(np.diff(np.sign(np.diff(low, prepend=0)), prepend=0) > 0)
    holds = 1 + rng.exponential(rng.uniform(1, 4), syllables[-1] + 1)[syllables] * sung
    vowels = voiced & (low > 0.35 * maximum_filter1d(low, 15))
    stays = np.where(vowels, holds, np.where(voiced | (not sung), 1, 0.6))
    frames = np.searchsorted(np.cumsum(stays), np.arange(int(stays.sum())))[: len(low)]
    seconds = np.arange(len(frames)) * _HOP / RATE

    def wander(semitones: float, steps: float) -> NDArray:
        curve = gaussian_filter1d(rng.normal(size=len(frames)), steps)
        return semitones * curve / curve.std()

    if sung:
        notes = np.cumsum(rng.choice([-4, -2, -2, -1, 0, 0, 1, 2, 2, 5], syllables[-1] + 1))
        tune = gaussian_filter1d(np.abs(notes % 24 - 12.0)[syllables[frames]], rng.uniform(1, 6))
        vibrato = rng.exponential(0.2) * np.sin(2 * np.pi * rng.uniform(4.5, 6.5) * seconds)
        tune += vibrato + wander(rng.uniform(0.05, 0.35), 6)
    else:
        tune = wander(rng.uniform(1.5, 4), rng.uniform(6, 14)) + wander(0.3, 2)
    hertz = rng.uniform(95, 280 if sung else 230) * 2 ** (tune / 12)
    hertz = np.interp(np.arange(len(frames) * _HOP), np.arange(len(frames)) * _HOP, hertz)
    phase, orders = np.pi * np.cumsum(hertz) / RATE, 2 * (RATE / 2 // hertz) - 1
    pulses = np.sin(orders * phase) * np.sin(phase) / (np.sin(phase) ** 2 + 1e-12) - 1
    buzz, hiss = (
        stft(source, **layout)[2][:, : len(frames)]
        for source in (pulses / np.sqrt(orders), rng.normal(size=len(pulses)))
    )
    breath = np.linspace(0.02, rng.uniform(0.1, 1.5), len(buzz))[:, None]
    source = np.where(voiced[frames], buzz + breath * hiss, hiss)
    shape = gaussian_filter1d(envelopes[:, frames], 1 + 2 * sung, axis=1)
    return Audio(np.resize(istft(source * shape, **layout)[1], len(speech.samples)))


def clatter(length: int, rng: Generator, *, regular: bool = False) -> Audio:
    """Strike made-up objects: knocks, claps or rain at random times, or drums on a beat."""
    from scipy.signal import lfilter

    samples = rng.normal(0, 1e-3, length)
    gap = RATE * (rng.uniform(0.1, 0.5) if regular else np.exp(rng.uniform(-4.5, 0)))
    strikes = []
    for _ in range(3):
        size = int(RATE * np.exp(rng.uniform(-4, -1)))
        radius, angle = 1 - np.exp(rng.uniform(-5, -0.5)), np.exp(rng.uniform(-4, 0.7))
        ring = lfilter([1], [1, -2 * radius * np.cos(angle), radius**2], rng.normal(size=size))
        strikes.append(ring / ring.std() * np.exp(-6 * np.arange(size) / size))
    at = 0
    while at < length:
        strike = strikes[rng.integers(len(strikes))][: length - at]
        samples[at : at + len(strike)] += strike * rng.lognormal(0, 0.5)
        at += int(gap if regular else rng.exponential(gap)) + 1
    return Audio(samples)
