"""Gender and bandwidth, from four mixtures: female and male, in the studio and by telephone."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Audio, Recording, join
from bnspkid.core.timeline import Turn, solo_turns
from bnspkid.features.cepstra import FLOOR, cosine_basis, log_energy
from bnspkid.features.energy import select_speech
from bnspkid.features.pitch import PITCH_STRIDE, pitch
from bnspkid.features.spectrum import NYQUIST, band_energies, triangles
from bnspkid.modeling.gmm import GMM
from bnspkid.storage.models import SHIPPED, load_model

GENDER = SHIPPED / "gender.safetensors"
GENDERS = ("female", "male")
BANDS = ("studio", "telephone")
CONDITIONS = tuple(product(GENDERS, BANDS))

_RANGE = 3e-4  # of a frame's strongest band; how empty an empty band is says nothing
_HEARD = 15  # seconds of each speaker
_CLEAR = 0.7  # mean log-likelihood ratio of a frame below which a voice is not clear
_DOUBT = 50  # frames of no opinion added to that mean, so that a word or two decides little


@dataclass(frozen=True)
class Condition:
    """What a voice sounds like; None where that is not clear."""

    gender: str | None  # "female" or "male"
    band: str | None  # "studio" or "telephone"


def voice_frames(audio: Audio) -> NDArray:
    """Return the log pitch, its strength and 12 raw cepstra of speech, every 40 ms."""
    energies = band_energies(audio, triangles(24, 20.0, NYQUIST))[::PITCH_STRIDE]
    floor = _RANGE * energies.max(axis=1, keepdims=True) + FLOOR
    cepstra = np.log(energies + floor) @ cosine_basis(24, 12)
    hertz, strength = pitch(audio)
    frames = np.column_stack([np.log(hertz), strength, cepstra])
    return frames[select_speech(log_energy(audio))[::PITCH_STRIDE]].astype(np.float32)


class GmmGenderDetector:
    """Tells each speaker's gender and bandwidth, as they sound, from any turns.

    >>> from bnspkid import read_audio
    >>> audio = read_audio("examples/newscast.opus")
    >>> GmmGenderDetector().genders(audio, [Turn(3, 18, "anchor"), Turn(19, 44, "reporter")])
    {'anchor': 'female', 'reporter': 'male'}
    """

    def __init__(self, *, model: Path = GENDER) -> None:
        self.model = model

    @cached_property
    def _mixtures(self) -> list[GMM]:
        arrays, _ = load_model(self.model, "gender")
        return [GMM.from_arrays(arrays, f"{gender}.{band}.") for gender, band in CONDITIONS]

    def genders(self, recording: Recording, turns: Sequence[Turn]) -> Mapping[str, str]:
        """Return "female" or "male" for each speaker whose voice is clear on it."""
        conditions = self.conditions(recording, turns)
        return {speaker: c.gender for speaker, c in conditions.items() if c.gender}

    def conditions(self, recording: Recording, turns: Sequence[Turn]) -> dict[str, Condition]:
        """Judge each speaker who ever talks alone, on seconds spread over their turns."""
        seconds: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
        for turn in solo_turns(turns):
            starts = np.arange(turn.start, min(turn.end, recording.duration)).tolist()
            seconds[turn.speaker] += [(start, min(start + 1, turn.end)) for start in starts]
        heard = {speaker: own[:: len(own) // _HEARD + 1] for speaker, own in seconds.items()}
        return {
            speaker: _condition(*self.log_ratios(join([recording.crop(*span) for span in own])))
            for speaker, own in heard.items()
        }

    def log_ratios(self, speech: Audio) -> tuple[float, float]:
        """Return how much likelier a frame is as female than male, and as studio than telephone."""
        frames = voice_frames(speech)
        scores = np.array([mixture.score_samples(frames) for mixture in self._mixtures])
        totals = scores.sum(axis=1).reshape(len(GENDERS), len(BANDS)) / (len(frames) + _DOUBT)
        (female, male), (studio, telephone) = totals.max(axis=1), totals.max(axis=0)
        return float(female - male), float(studio - telephone)


def _condition(female: float, studio: float) -> Condition:
    return Condition(
        GENDERS[female < 0] if abs(female) > _CLEAR else None,
        BANDS[studio < 0] if abs(studio) > _CLEAR else None,
    )
