"""Train the classic system's mixtures of male and female, studio and telephone speech."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from bnspkid.core.audio import Audio, join
from bnspkid.core.errors import InputError
from bnspkid.core.runtime import track
from bnspkid.core.timeline import Turn
from bnspkid.diarization.gender import CONDITIONS, GmmGenderDetector, voice_frames
from bnspkid.diarization.ubm import without_energy
from bnspkid.experiments.corpora.episode import Episode, utterances
from bnspkid.experiments.training import augmentation
from bnspkid.features.channel import telephone
from bnspkid.features.frontend import Cepstra
from bnspkid.modeling.gmm import GMM
from bnspkid.storage.models import save_model


def train_ubm(
    data: Sequence[Episode],
    *,
    features: Cepstra | None = None,
    components: int = 128,
    hours: float = 2.0,
    seed: int = 0,
    out: Path,
) -> None:
    """Train a UBM of four parts with `components` Gaussians each, on at most `hours` of speech."""
    features = without_energy(features or Cepstra())
    parts = _train_parts(data, features.extract, components, hours, seed)
    save_model(out, "ubm", GMM.concatenate(parts).to_arrays(), {"features": features.config})


def train_gender(
    data: Sequence[Episode], *, components: int = 32, hours: float = 2.0, seed: int = 0, out: Path
) -> None:
    """Train the four mixtures that tell gender and bandwidth."""
    parts = _train_parts(data, voice_frames, components, hours, seed)
    arrays: dict[str, NDArray] = {}
    for (gender, band), part in zip(CONDITIONS, parts, strict=True):
        arrays |= part.to_arrays(f"{gender}.{band}.")
    save_model(out, "gender", arrays)


def excerpts(
    data: Sequence[Episode], hours: float, rng: Generator
) -> Iterator[tuple[Audio, str | None]]:
    """Yield an equal share of `hours` from each speaker of each episode, with their gender."""
    count = sum(len({turn.speaker for turn in episode.reference.turns}) for episode in data)
    seconds = max(3600 * hours / max(count, 1), 3.0)
    for utterance in track(utterances(data), "Reading speech", count):
        start = rng.uniform(0, max(utterance.duration - seconds, 0))
        piece = join(utterance.speech).crop(start, start + seconds)
        if piece.duration >= 1:
            yield Audio(piece.samples.copy()), utterance.gender


def _train_parts(
    data: Sequence[Episode],
    extract: Callable[[Audio], NDArray],
    components: int,
    hours: float,
    seed: int,
) -> list[GMM]:
    """Fit a mixture for each condition. All speech serves both bands: telephones are simulated.

    Where the corpus gives no gender, the shipped detector does.
    """
    rng, detector = np.random.default_rng(seed), GmmGenderDetector()
    frames: defaultdict[tuple[str | None, str], list[NDArray]] = defaultdict(list)
    for speech, gender in excerpts(data, hours, rng):
        gender = gender or detector.genders(speech, [Turn(0, speech.duration, "")]).get("")
        frames[gender, "studio"].append(extract(_in_a_room(speech, rng)))
        frames[gender, "telephone"].append(extract(_by_telephone(_in_a_room(speech, rng), rng)))
    if missing := {gender for gender, band in CONDITIONS if not frames[gender, band]}:
        raise InputError(f"the corpus has no audio of {' or '.join(sorted(missing))} speakers")
    return [GMM(components, seed=seed).fit(np.concatenate(frames[c])) for c in CONDITIONS]


def _in_a_room(speech: Audio, rng: Generator) -> Audio:
    effects = (augmentation.equalise, augmentation.reverberate, augmentation.add_noise)
    for effect, odds in zip(effects, (0.5, 0.25, 0.3), strict=True):
        if rng.random() < odds:
            speech = effect(speech, rng)
    return speech


def _by_telephone(speech: Audio, rng: Generator) -> Audio:
    """A line, or now and then only a recording at 8 kHz; then the broadcast's own faint hiss."""
    if rng.random() < 0.8:
        speech = telephone(speech, rng)
    else:
        from scipy.signal import resample_poly

        speech = Audio(resample_poly(speech.samples, 1, 2), speech.rate // 2)
    hiss = rng.standard_normal(len(speech.samples), np.float32)
    return augmentation.mix(speech, hiss, rng.uniform(35, 80))
