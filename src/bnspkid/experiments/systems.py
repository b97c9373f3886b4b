"""A recipe's models and systems, checked, with a variant for each value of a sweep."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from bnspkid.core.errors import InputError, ModelError
from bnspkid.experiments.calls import TRAINERS, Call
from bnspkid.experiments.recipe import Calibrating, Choice, Recipe, model_file
from bnspkid.experiments.sweeps import Point, variant_name, variants, with_swept_files
from bnspkid.pipeline.config import Config, find_config, load_config
from bnspkid.pipeline.settings import Keys, SettingError, merged, validated
from bnspkid.pipeline.stages import Stages
from bnspkid.storage.digests import digest, file_digest
from bnspkid.storage.hub import CAMPPLUS

TRAINING_SET = "train"


@dataclass(frozen=True)
class System:
    family: str  # the name in the recipe, which the variants of a sweep share
    config: Config
    calibration: Calibrating | None  # None keeps the thresholds that it came with
    choice: Choice | None
    point: Point = field(default_factory=dict)

    def check_voice_model(self, *, diarizing: bool) -> None:
        """Fetch CAM++ if it is needed, or say how to do without the download."""
        if self.config.voice_model != "campplus":
            return
        try:
            stages = Stages(self.config)
            _ = stages.scorer, diarizing and stages.bare_diarizer
        except ModelError as error:
            raise ModelError(
                f"the system {self.family} needs CAM++, and a recipe never takes another model in "
                "its place: add `voice_model=FILE.onnx` after the recipe's name for a local copy, "
                f"or `voice_model=builtin` ({error})"
            ) from error


class Lineup:
    """Reads the sections `models` and `systems`. A config that trains a model adds to `models`."""

    def __init__(self, recipe: Recipe, out: Path) -> None:
        self._recipe, self._out = recipe, out
        self._swept: dict[str, list[tuple[Point, str]]] = {}  # a model's file, to its variants'
        self.models: dict[str, Call] = {}
        self.systems: dict[str, System] = {}
        for name, spec in recipe.models.items():
            self._add_model(name, spec)
        for name in recipe.systems:
            self._add_system(name)

    def _add_model(self, name: str, spec: Mapping[str, Any]) -> None:
        keys = ("models", name)
        found = [
            (outer | {f"{name}.{key}": value for key, value in point.items()}, call)
            for outer, filled in with_swept_files(spec, self._swept)
            for point, call in variants(filled, lambda s: Call.parse(s, TRAINERS, keys), keys)
        ]
        self.models |= {variant_name(name, point): call for point, call in found}
        if found[0][0]:
            files = [(p, str(model_file(self._out, variant_name(name, p)))) for p, _ in found]
            self._swept[str(model_file(self._out, name))] = files

    def _add_system(self, name: str) -> None:
        keys = ("systems", name)
        for outer, filled in with_swept_files(self._inherited(name, ()), self._swept):
            for inner, (system, training) in variants(filled, partial(self._system, name), keys):
                own = variant_name(name, point := outer | inner)
                if system.choice and not point:
                    raise SettingError((*keys, "choose"), "needs a list of values to choose from")
                config = self._trained(system.config, training, own) if training else system.config
                self.systems[own] = replace(system, config=config, point=point)

    def _system(self, name: str, settings: Mapping[str, Any]) -> tuple[System, Call | None]:
        keys, settings = ("systems", name), dict(settings)
        rule = self._calibration(settings.pop("calibrate", None), (*keys, "calibrate"))
        choose = settings.pop("choose", None)
        choose = {"by": choose} if isinstance(choose, str) else choose
        choice = None if choose is None else validated(Choice, choose, (*keys, "choose"))
        if settings.get("voice_model") == "auto":  # a recipe never substitutes a model
            settings["voice_model"] = self._recipe.voice_model
        if settings.get("voice_model") in ("auto", "campplus"):
            settings["voice_model"] = _campplus()
        config, training = validated(Config, settings, keys), None
        if config.training and config.voice_model is None:
            spec = {"data": TRAINING_SET, **config.training}
            training = Call.parse(spec, TRAINERS, (*keys, "training"))
        if rule:
            own = "" if rule == (self._recipe.calibration or Calibrating()) else digest(rule)[:8]
            config = load_config(config, calibrations=self._out / "calibrations" / own)
        try:
            Stages(config)
        except SettingError as error:
            raise SettingError((*keys, *error.keys), error.problem) from None
        return System(name, config, rule, choice), training

    def _calibration(self, wish: Any, keys: Keys) -> Calibrating | None:
        """Calibrate if the system asks to, or else if the recipe has a dev set or a rule."""
        recipe = self._recipe
        if wish is None:
            wish = recipe.calibration is not None or Calibrating().data in recipe.corpus
        if wish is False:
            return None
        if not isinstance(wish, bool | dict):
            raise SettingError(keys, "give true, false, or changes to the recipe's `calibration`")
        rule = dict(recipe.calibration or Calibrating())
        return validated(Calibrating, rule | wish if isinstance(wish, dict) else rule, keys)

    def _trained(self, config: Config, training: Call, name: str) -> Config:
        """Give a config its voice model, which is trained once for all that ask for the same."""
        same = (n for n, call in self.models.items() if call == training)
        self.models[model := next(same, f"systems/{name}")] = training
        file = model_file(self._out, model)
        return load_config(config, voice_model={"use": training.name, "model": file})

    def _inherited(self, name: str, above: Sequence[str]) -> dict[str, Any]:
        """Merge a system over the system or config that it extends: by default, `default`."""
        own = dict(self._recipe.systems[name])
        parent = own.pop("extends", "default")
        if parent is None:
            return own
        if (parent := str(parent)) in self._recipe.systems and parent not in (name, *above):
            return merged(self._inherited(parent, (*above, name)), own)
        try:
            config = load_config(find_config(parent, Path()))
        except InputError as error:
            raise SettingError(("systems", name, "extends"), str(error)) from None
        return merged(config.model_dump(), own)


def _campplus() -> str:
    """Spare the download if the user's usual voice model is that very file."""
    local = Path(os.environ.get("BNSPKID_VOICE_MODEL") or "").expanduser()
    is_copy = local.is_file() and file_digest(local) == CAMPPLUS.sha256
    return str(local.absolute()) if is_copy else "campplus"
