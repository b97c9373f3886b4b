"""Calibration as a step of a recipe, for thresholds that ship with a model."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Literal

from bnspkid.core.errors import InputError
from bnspkid.experiments.calibration import (
    calibrate_diarizer,
    calibrate_scorer,
    gallery_speech,
    sample_people,
    speech_of,
)
from bnspkid.experiments.corpora.episode import Episode
from bnspkid.pipeline.config import load_config
from bnspkid.pipeline.stages import Stages
from bnspkid.voice.calibration import OTHER_VOICES
from bnspkid.voice.gallery import read_gallery


def train_calibration(
    data: Sequence[Episode],
    *,
    stage: Literal["scorer", "diarizer"],
    config: str = "default",
    model: Path | None = None,
    gallery: Path | None = None,
    galleries: Sequence[Path] = (),
    others: Sequence[Episode] = (),
    cohort: int = 0,
    strangers: int = 0,
    other_voices: float = OTHER_VOICES,
    seed: int = 0,
    out: Path,
) -> None:
    """Fit the thresholds of a config's scorer or diarizer, with another `model` file if given.

    The `cohort` and the `strangers` who swell the gallery are that many people of `others`.
    `galleries` are further folders of people, each with their recordings. A folder counts as much
    as `data`, so a few real voices are not outweighed by many simulated ones. The prior allows
    for `other_voices` besides a gallery's: more for a model that takes many strangers for one.
    """
    if not other_voices >= 0:
        raise InputError("other_voices can't be negative")
    settings = load_config(config)
    changes: dict[str, Any] = (
        {"voice_model": model} if settings.voice_model else {stage: {"model": model}}
    )
    stages = Stages(load_config(settings, **changes) if model else settings)
    chosen = stages.scorer if stage == "scorer" else stages.bare_diarizer
    if chosen is None:
        raise InputError(f"{config}: has no {stage} to calibrate")
    more = [list(gallery_speech(read_gallery(folder))) for folder in galleries]
    if stage == "diarizer":
        calibrate_diarizer(chosen, list(chain(speech_of(data), *more)), out=out)
        return
    people = sample_people(others, cohort + strangers, seed=seed)
    members = read_gallery(gallery) if gallery else []
    calibrate_scorer(
        chosen,
        speech_of(data),
        members,
        cohort=people[:cohort],
        strangers=people[cohort:],
        more=more,
        other_voices=other_voices,
        seed=seed,
        out=out,
    )
