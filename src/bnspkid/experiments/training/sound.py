"""Train the speech / music / silence classifier on simulated programmes."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from bnspkid.core.audio import RATE, Audio, join
from bnspkid.core.errors import InputError
from bnspkid.core.runtime import track
from bnspkid.diarization.sound import CLASSES, STEP_RATE
from bnspkid.experiments.corpora.episode import Episode
from bnspkid.experiments.training import augmentation
from bnspkid.experiments.training.synthesis import clatter, melody, singing
from bnspkid.experiments.training.ubm import excerpts
from bnspkid.features.channel import telephone
from bnspkid.features.texture import texture
from bnspkid.storage.models import save_model

_ODDS = (0.45, 0.3, 0.25)  # that the next part of a programme is speech, music or silence
_PROGRAMMES = 280  # in an hour, about
_HIDDEN = (96, 32)
_EPOCHS = 12


def train_sound(
    data: Sequence[Episode],
    *,
    music: Sequence[Path],
    hours: float = 5.0,
    songs: float = 0.0,
    seed: int = 0,
    out: Path,
) -> None:
    """Train on `hours` of programmes cut from the corpus's speech and the folders of `music`.

    The music should have no singing. Melodies and noises are synthesised too, and a vocoder
    sings over the share `songs` of the music.
    """
    rng = np.random.default_rng(seed)
    pieces = augmentation.read_music(music)
    voices = [speech for speech, _ in excerpts(data, hours / 2, rng)]
    if not voices or not pieces:
        raise InputError("the sound model needs a corpus with audio, and a folder of music")
    rows, classes = [], []
    for _ in track(range(round(hours * _PROGRAMMES) or 1), "Simulating programmes"):
        audio, truth = _programme(voices, pieces, songs, rng)
        rows.append(texture(audio))
        classes.append(truth[: len(rows[-1])])
    save_model(out, "sound", _fit_perceptron(np.concatenate(rows), np.concatenate(classes), seed))


def _programme(
    voices: Sequence[Audio], music: Sequence[Audio], songs: float, rng: Generator
) -> tuple[Audio, NDArray]:
    """Put parts end to end over a common background; return the class of each 100 ms too."""
    parts, truth = [], list[int]()
    for _ in range(rng.integers(1, 7)):
        kind = int(rng.choice(len(CLASSES), p=_ODDS))
        steps = round(np.exp(rng.uniform(np.log(5), np.log(120))))
        part = _part(CLASSES[kind], steps * RATE // STEP_RATE, voices, music, songs, rng)
        parts.append(part)
        truth += [kind] * steps
    audio, classes = join(parts), np.array(truth)
    if rng.random() < 0.25:  # a bed, which turns the pauses into music
        bed = _music(len(audio.samples), music, rng)
        audio = augmentation.mix(audio, bed.samples, rng.uniform(3, 20))
        classes[classes == CLASSES.index("silence")] = CLASSES.index("music")
    elif rng.random() < 0.5:
        audio = augmentation.mix(audio, _noise(len(audio.samples), rng).samples, rng.uniform(8, 45))
    if rng.random() < 0.1:
        audio = telephone(audio, rng)
    elif rng.random() < 0.1:
        audio = Audio(Audio(audio.samples, 2 * RATE).samples, RATE // 2)  # as stored at 8 kHz
    return audio, classes


def _part(
    kind: str,
    length: int,
    voices: Sequence[Audio],
    music: Sequence[Audio],
    songs: float,
    rng: Generator,
) -> Audio:
    if kind == "speech":
        audio, decibels = _speech(length, voices, music, songs, rng), rng.normal(0, 4)
    elif kind == "music":
        audio = _music(length, music, rng)
        if songs and rng.random() < songs:
            voice = singing(_cut(voices, length, rng.uniform(0.85, 1.25), rng), rng)
            voice = augmentation.reverberate(voice, rng) if rng.random() < 0.6 else voice
            audio = augmentation.mix(voice, audio.samples, rng.uniform(-5, 12))
        audio, decibels = _shaped(audio, rng), rng.normal(-2, 6)
    else:
        audio = _shaped(_noise(length, rng), rng)
        decibels = rng.uniform(-60, 3) if rng.random() < 0.8 else -400
    return Audio(audio.samples * (10 ** (decibels / 20) / (audio.samples.std() + 1e-9)))


def _speech(
    length: int, voices: Sequence[Audio], music: Sequence[Audio], songs: float, rng: Generator
) -> Audio:
    audio = _cut(voices, length, rng.uniform(0.85, 1.25), rng)
    if songs and rng.random() < songs / 3:
        audio = singing(audio, rng, sung=False)
    if rng.random() < 0.15:
        other = _cut(voices, length, 1.0, rng)
        audio = augmentation.mix(audio, other.samples, rng.uniform(0, 10))
    if rng.random() < 0.15:  # a broadcast compressor, which flattens the syllables
        power = np.pad(audio.samples**2, (0, -length % 800)).reshape(-1, 800).mean(axis=1)
        gain = (power + 0.02 * power.mean() + 1e-12) ** -rng.uniform(0.15, 0.4)
        audio = Audio(audio.samples * _stretched(gain, length))
    return augmentation.degrade(audio, rng, music=music, babble=voices)


def _music(length: int, music: Sequence[Audio], rng: Generator) -> Audio:
    if rng.random() < 0.3:
        audio = melody(length, rng)
    else:
        audio = _cut(music, length, 2 ** rng.uniform(-0.4, 0.8), rng)
    if rng.random() < 0.2:
        audio = augmentation.mix(audio, melody(length, rng).samples, rng.uniform(-8, 8))
    if rng.random() < 0.2:
        drums = clatter(length, rng, regular=True)
        audio = augmentation.mix(audio, drums.samples, rng.uniform(-8, 8))
    return augmentation.degrade(audio, rng)


def _noise(length: int, rng: Generator) -> Audio:
    audio = clatter(length, rng) if rng.random() < 0.4 else Audio(rng.standard_normal(length))
    if rng.random() < 0.7:
        colour = np.exp(-np.arange(200) / rng.uniform(1, 40))  # darker than white
        audio = Audio(np.convolve(audio.samples, colour.astype(np.float32))[:length])
    return augmentation.degrade(audio, rng)


def _cut(sounds: Sequence[Audio], length: int, speed: float, rng: Generator) -> Audio:
    """Take `length` samples from anywhere in one of the sounds, played at another speed."""
    samples = sounds[int(rng.integers(len(sounds)))].samples
    taken = samples.take(
        rng.integers(len(samples)) + np.arange(int(length * speed * 1.1)), mode="wrap"
    )
    return Audio(augmentation.change_speed(Audio(taken), round(speed * 20) / 20).samples[:length])


def _shaped(audio: Audio, rng: Generator) -> Audio:
    """Let sound swell, fade in or die away, as speech does, so that this alone proves nothing."""
    decibels = np.zeros(int(audio.duration * 20) + 2)
    times = np.arange(len(decibels)) / 20
    if rng.random() < 0.25:
        swells = rng.normal(0, rng.uniform(2, 8), int(audio.duration * rng.uniform(1, 8)) + 2)
        decibels += _stretched(swells, len(decibels))
    for distance, odds in ((times, 0.25), (times[::-1], 0.4)):
        if rng.random() < odds:
            seconds = min(rng.uniform(0.1, 2.5), audio.duration / 2)
            decibels -= rng.uniform(20, 80) * np.maximum(1 - distance / seconds, 0)
    return Audio(audio.samples * _stretched(10 ** (decibels / 20), len(audio.samples)))


def _stretched(curve: NDArray, length: int) -> NDArray:
    return np.interp(np.linspace(0, len(curve) - 1, length), np.arange(len(curve)), curve)


def _fit_perceptron(rows: NDArray, classes: NDArray, seed: int) -> dict[str, NDArray]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    arrays = {"mean": rows.mean(axis=0), "scale": rows.std(axis=0) + 1e-3}
    network = MLPClassifier(
        _HIDDEN, alpha=0.05, batch_size=256, max_iter=_EPOCHS, random_state=seed
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit((rows - arrays["mean"]) / arrays["scale"], classes)
    for layer, (weight, bias) in enumerate(zip(network.coefs_, network.intercepts_, strict=True)):
        arrays |= {f"weight{layer}": weight.astype(np.float16), f"bias{layer}": bias}
    return arrays
