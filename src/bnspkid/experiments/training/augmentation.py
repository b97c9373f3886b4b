"""Random channels for training and calibration: microphones, rooms, noise, music, telephones.

Every draw comes from the generator that is passed in, so a seed repeats a result. A channel keeps
the length and the level of its input.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from bnspkid.core.audio import RATE, Audio
from bnspkid.core.errors import InputError
from bnspkid.features.channel import (
    HERTZ,
    at_level_of,
    band,
    convolved,
    filtered,
    level,
    ripples,
    telephone,
)
from bnspkid.features.spectrum import NYQUIST
from bnspkid.formats.audio import AudioFile

_SOUND_FILES = {".flac", ".m4a", ".mp3", ".oga", ".ogg", ".opus", ".wav"}
_EXCERPT = 60.0  # seconds kept of each piece of music


def degrade(
    audio: Audio, rng: Generator, *, music: Sequence[Audio] = (), babble: Sequence[Audio] = ()
) -> Audio:
    """Put speech through a random broadcast chain, which now and then leaves it nearly clean.

    `music` holds pieces to lay under the voice, and `babble` other people's speech.

    >>> degrade(Audio(np.ones(8000)), np.random.default_rng(0)).duration
    0.5
    """
    if rng.random() < 0.7:
        audio = equalise(audio, rng)
    if rng.random() < 0.4:
        audio = reverberate(audio, rng)
    if rng.random() < 0.45:
        audio = add_noise(audio, rng, babble=babble)
    if rng.random() < 0.3:
        audio = telephone(audio, rng)
    if rng.random() < 0.2 and music:
        audio = add_music(audio, rng, music)
    return mix(audio, rng.standard_normal(len(audio.samples), np.float32), rng.uniform(35, 70))


def equalise(audio: Audio, rng: Generator) -> Audio:
    """Imitate another microphone: a smooth response of a few decibels, and band edges."""
    decibels = ripples(rng, rng.uniform(1, 5))
    high = rng.uniform(5000, NYQUIST) if rng.random() < 0.2 else 2 * NYQUIST
    gains = 10 ** (decibels / 20) * band(rng.uniform(10, 150), 2, high, 16)
    return filtered(audio, gains)


def reverberate(audio: Audio, rng: Generator) -> Audio:
    """Add a room: early echoes, then a diffuse tail whose treble dies sooner than its bass."""
    decay = rng.uniform(0.12, 0.9)  # seconds to fall by 60 dB
    times = np.arange(int(decay * RATE)) / RATE
    noise = rng.standard_normal(len(times))
    bass = np.convolve(noise, np.hanning(9) / 4, "same")
    envelope = 10 ** (-3 * times / decay)
    response = bass * envelope + (noise - bass) * envelope ** rng.uniform(1, 2.5)
    response[: rng.integers(16, 240)] = 0
    response[rng.integers(30, 800, 6)] += rng.normal(0, 6, 6)
    response *= 10 ** (-rng.uniform(-2, 14) / 20) / np.linalg.norm(response)
    response[0] = 1
    return convolved(audio, response)


def add_noise(audio: Audio, rng: Generator, *, babble: Sequence[Audio] = ()) -> Audio:
    """Add coloured noise that swells and fades, or a crowd made of `babble`, 5 to 25 dB down."""
    length = len(audio.samples)
    if rng.random() < 0.3 and babble:
        noise = np.sum([_excerpt(babble, length, rng) for _ in range(rng.integers(4, 9))], axis=0)
        return mix(audio, noise, rng.uniform(10, 25))
    tilt = -rng.uniform(0, 8) * np.log2(np.maximum(HERTZ, 60))  # white to darker than brown
    gains = 10 ** ((tilt - tilt.max() + ripples(rng, 5)) / 20)
    noise = filtered(Audio(rng.standard_normal(length, np.float32)), gains)
    step = int(rng.uniform(0.1, 2) * RATE)
    swell = 10 ** (rng.normal(0, rng.uniform(0, 6), length // step + 2) / 20)
    gain = np.linspace(swell[:-1], swell[1:], step, axis=1, dtype=np.float32).ravel()[:length]
    return mix(audio, noise.samples * gain, rng.uniform(5, 25))


def add_music(audio: Audio, rng: Generator, music: Sequence[Audio]) -> Audio:
    """Lay one of the pieces of music 6 to 22 dB under the speech."""
    return mix(audio, _excerpt(music, len(audio.samples), rng), rng.uniform(6, 22))


def mix(audio: Audio, background: NDArray, decibels: float) -> Audio:
    """Add as many samples of background, so many decibels below the audio."""
    gain = level(audio.samples) / level(background) * 10 ** (-decibels / 20)
    return at_level_of(audio, audio.samples + gain * background)


def change_speed(audio: Audio, factor: float) -> Audio:
    """Play faster (above 1) or slower, to the nearest 1%. Pitch and formants move: a new voice."""
    return Audio(audio.samples, round(factor * 100) * RATE // 100)


def read_music(folders: Sequence[Path]) -> list[Audio]:
    """Read a minute from the middle of each sound file under the folders."""
    pieces = []
    for folder in folders:
        files = sorted(file for file in folder.rglob("*") if file.suffix.lower() in _SOUND_FILES)
        if not files:
            raise InputError(f"{folder}: holds no sound files; give a folder of music")
        for recording in map(AudioFile, files):
            start = max(recording.duration - _EXCERPT, 0) / 2
            pieces.append(recording.crop(start, start + _EXCERPT))
    return [piece for piece in pieces if piece.samples.any()]


def _excerpt(sounds: Sequence[Audio], length: int, rng: Generator) -> NDArray:
    """Loop one of the sounds from a random place, at unit level."""
    samples = sounds[int(rng.integers(len(sounds)))].samples
    start = rng.integers(max(len(samples), 1))
    excerpt = np.resize(
        np.concatenate([samples[start:][:length], samples[:start][:length]]), length
    )
    return excerpt / level(excerpt)
