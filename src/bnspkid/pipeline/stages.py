"""The stages of one config, joined to the voice model and to their calibrations."""

import re
from functools import cached_property
from pathlib import Path
from typing import Any

from bnspkid.core.errors import InputError, ModelError
from bnspkid.fusion.decision import Fusion
from bnspkid.pipeline import voice_model
from bnspkid.pipeline.config import Config
from bnspkid.pipeline.registry import checked_options
from bnspkid.pipeline.settings import pointing_into
from bnspkid.pipeline.stage import Stage, TrainingSpeech
from bnspkid.storage.folders import data_folder
from bnspkid.storage.models import SHIPPED, load_model


class Stages:
    """Every option is checked on construction; nothing is loaded or fetched until it is used."""

    def __init__(self, config: Config, training: TrainingSpeech | None = None) -> None:
        self.config, self.training = config, training
        self.notes: list[str] = []
        self._diarizer = self._parse(config.diarizer, "diarizer", "diarizer")
        self._scorer = self._parse(config.scorer, "scorer", "scorer")
        self.gender = self._parse(config.gender, "gender detector", "gender")
        self.recognizer = self._parse(config.recognizer, "recognizer", "recognizer")
        self.screen = self._parse(config.screen, "screen reader", "screen")
        self._sources = [
            self._parse(spec, "source", "sources", at) for at, spec in enumerate(config.sources)
        ]
        self.named()
        with pointing_into(config.files):
            self.fusion = Fusion(**checked_options(Fusion, config.fusion, ("fusion",)))

    @cached_property
    def embedder(self) -> Stage:
        model = voice_model.chosen(self.config.voice_model)
        if isinstance(model, str | Path):
            model, self.notes = voice_model.resolved(str(model))
        stage = self._parse(model, "embedder", "voice_model")
        if stage is None:
            raise ModelError(
                "this config ships no voice model: train one with a recipe such as "
                "recipes/replay, then use the config that it writes"
            )
        return stage

    @cached_property
    def bare_diarizer(self) -> Stage | None:
        """The diarizer before it is given its calibration."""
        return self._with_embedder(self._diarizer)

    @cached_property
    def diarizer(self) -> Stage:
        stage = self.bare_diarizer
        if stage is None:
            raise InputError("this config has no diarizer: give the turns with --turns")
        if stage.lacks("calibration"):
            _, metadata = load_model(self.calibration_of(stage), "calibration")
            return stage.given(calibration=metadata["values"])
        return stage

    @cached_property
    def scorer(self) -> Stage | None:
        return self._with_embedder(self._scorer)

    @cached_property
    def sources(self) -> list[Stage]:
        return [stage for stage in map(self._with_embedder, self._sources) if stage]

    def calibration_of(self, stage: Stage) -> Path:
        """Find a stage's calibration: the config's, else the user's, else a shipped one."""
        folders = [self.config.calibrations, user_calibrations(), SHIPPED / "calibrations"]
        for folder in folders:
            if folder and (path := folder / calibration_name(stage)).is_file():
                return path
        raise ModelError(
            f"{stage.name} has no calibration for this model, and none can be borrowed: "
            "run `bnspkid calibrate GALLERY` with the same config and voice model"
        )

    def named(self) -> list[Stage | Path]:
        """List the stages that the config names, and its voice model if that is a file."""
        model = self.config.voice_model
        if not isinstance(model, str | Path):
            model = self._parse(model, "embedder", "voice_model")
        else:
            model = Path(model) if voice_model.is_file_name(str(model)) else None
        named = [model, self._diarizer, self._scorer, self.gender, self.recognizer, self.screen]
        return [each for each in (*named, *self._sources) if each is not None]

    def pinned_voice_model(self) -> Any:
        """Return the voice model as a setting that gives this same model anywhere, any day."""
        model = voice_model.chosen(self.config.voice_model)
        if model == "auto":
            return self.embedder.identity
        is_file = isinstance(model, str | Path) and voice_model.is_file_name(str(model))
        return str(Path(model).expanduser().resolve()) if is_file else model

    def fetch(self) -> None:
        """Download and convert whatever the stages need. Falling back is a failure here."""
        hears = (stage and stage.lacks("embedder") for stage in (self._diarizer, self._scorer))
        if any(hears) and voice_model.chosen(self.config.voice_model) == "auto":
            voice_model.fetch_default()
        for stage in (self.bare_diarizer, self.scorer, self.recognizer, self.screen, *self.sources):
            if stage:
                stage.prepare()

    def _parse(self, spec: Any, kind: str, *keys: str | int) -> Stage | None:
        if spec is None:
            return None
        with pointing_into(self.config.files):
            return Stage.parse(spec, kind, keys).trained_on(self.training)

    def _with_embedder(self, stage: Stage | None) -> Stage | None:
        return stage.given(embedder=self.embedder) if stage and stage.lacks("embedder") else stage


def user_calibrations() -> Path:
    return data_folder() / "calibrations"


def calibration_name(stage: Stage) -> str:
    return f"{stage.identity}.{re.sub(r'[^A-Za-z0-9-]+', '_', stage.name)}.safetensors"
