"""A recipe is an experiment as data: what it may hold, and how it is read."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from bnspkid.core.errors import InputError
from bnspkid.core.names import nearest
from bnspkid.formats.yaml import parse_yaml
from bnspkid.pipeline.config import Config
from bnspkid.pipeline.settings import (
    Keys,
    SettingError,
    anchored,
    merged,
    pointing_into,
    read_settings,
    validated,
)

Call = dict[str, Any]  # `use` and the options of what it names
Changes = Sequence[str] | Mapping[str, Any]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Enrolment(_Section):
    """A gallery cut from the named speakers of a set."""

    source: str = Field(alias="from")
    least_seconds: float = 30.0
    most_seconds: float = 900.0


class NameList(_Section):
    """The list of all the named speakers of some sets."""

    sources: list[str] = Field(alias="from")


class Calibrating(_Section):
    data: str = "dev"
    cohort: str | None = Field(default=None, description="the set that gives the T-norm cohort")
    cohort_size: int = Field(default=40, ge=2)


class Choice(_Section):
    """How the best variant of a sweep is chosen: by Err or DER on a set, or by EER on trials."""

    by: Literal["err", "der", "eer"] = "err"
    data: str = "dev"
    trials: Path | None = None
    audio: list[Path] | Path | None = None


class Condition(_Section):
    """What a system is given. `automatic` is the corpus's own automatic output, or the system's."""

    turns: Literal["reference", "automatic"] = "automatic"
    words: Literal["reference", "automatic"] = "automatic"
    gallery: bool = True
    names: bool = True
    screen: bool = Field(default=True, description="false withholds the picture and the captions")


class Recipe(_Section):
    """An experiment. An entry of a mapping that is set to null is dropped."""

    vars: dict[str, Any] = Field({}, description="values for ${name}; null must be given")
    seed: int = Field(0, ge=0)
    corpus: dict[str, list[Call]] = Field({}, description="sets, each of one reader or several")
    test: str = Field("test", description="the set that the systems run on")
    gallery: Path | Enrolment | None = None
    names: Path | NameList | None = None
    models: dict[str, Call] = Field({}, description="trainers; ${models.NAME} is the file")
    voice_model: str = Field("campplus", description="of the systems that leave theirs as auto")
    calibration: Calibrating | None = Field(None, description="by default on `dev`, if it exists")
    systems: dict[str, dict[str, Any]] = Field({}, description="configs; one may extend another")
    conditions: dict[str, Condition] = {"automatic": Condition()}
    reports: dict[str, Call] = {}
    dropped: list[str] = Field([], exclude=True)  # null systems, which reports may still list


class _Variable(Template):
    idpattern = "(?!)"  # only ${name} is a variable, so that a bare $ stays text
    braceidpattern = r"[\w./-]+"


def load_recipe(path: Path, changes: Changes, out: Path) -> tuple[Recipe, list[Path]]:
    """Read a recipe with its changes and variables applied; return the files read too."""
    settings, files = read_settings(path, lambda name, folder: folder / name)
    for key, value in _changes(changes).items():
        known = [*Recipe.model_fields, *(settings.get("vars") or {})]
        if key.split(".")[0] not in known:
            raise InputError(f"{key}: no such variable or key in {path}{nearest(key, known)}")
        for part in reversed(
            ["vars", key] if key in (settings.get("vars") or {}) else key.split(".")
        ):
            value = {part: value}
        settings = merged(settings, value)
    with pointing_into(files):
        if isinstance(systems := settings.get("systems"), dict):
            settings["dropped"] = [name for name, system in systems.items() if system is None]
        for section in ("corpus", "models", "systems", "conditions", "reports"):
            if isinstance(entries := settings.get(section), dict):
                settings[section] = {name: e for name, e in entries.items() if e is not None}
        if isinstance(corpus := settings.get("corpus"), dict):
            settings["corpus"] = {k: v if isinstance(v, list) else [v] for k, v in corpus.items()}
        draft = validated(Recipe, {k: v for k, v in settings.items() if k in ("vars", "models")})
        values = draft.vars | {
            f"models.{name}": str(model_file(out, name)) for name in draft.models
        }
        filled = {k: v if k == "vars" else _filled(v, values, (k,)) for k, v in settings.items()}
        return validated(Recipe, filled), files


def model_file(out: Path, name: str) -> Path:
    return out / "models" / f"{name}.safetensors"


def json_schema() -> dict[str, Any]:
    """Describe recipes as written, with the options of every reader, trainer and report."""
    from bnspkid.experiments.calls import READERS, REPORTS, TRAINERS, schema_of

    def entries(*schemas: dict[str, Any]) -> dict[str, Any]:
        return {"type": "object", "additionalProperties": {"anyOf": [*schemas, {"type": "null"}]}}

    schema = Recipe.model_json_schema()
    system = Config.model_json_schema()
    del system["properties"]["files"], schema["properties"]["dropped"]
    for key in ("voice_belief", "calibrations"):  # which may be swept
        system["properties"][key] = {"anyOf": [system["properties"][key], {"type": "array"}]}
    system["properties"] |= {
        "extends": {"type": ["string", "null"]},
        "calibrate": {"type": ["boolean", "object"]},
        "choose": {"anyOf": [Choice.model_json_schema(), {"enum": ["err", "der", None]}]},
    }
    reader = schema_of(READERS)
    schema["properties"] |= {
        "extends": {"type": ["string", "array"], "items": {"type": "string"}},
        "corpus": entries(reader, {"type": "array", "items": reader}),
        "models": entries(schema_of(TRAINERS)),
        "systems": entries(system),
        "conditions": entries({"$ref": "#/$defs/Condition"}),
        "reports": entries(schema_of(REPORTS)),
    }
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _changes(changes: Changes) -> dict[str, Any]:
    if isinstance(changes, Mapping):
        return {k: str(v) if isinstance(v, Path) else v for k, v in changes.items()}
    parsed = {}
    for change in changes:
        key, equals, text = change.partition("=")
        if not equals:
            raise InputError(f"{change}: write a change as key=value")
        parsed[key] = anchored(parse_yaml(text), Path())
    return parsed


def _filled(value: Any, values: Mapping[str, Any], keys: Keys) -> Any:
    if isinstance(value, dict):
        return {key: _filled(item, values, (*keys, key)) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, values, (*keys, at)) for at, item in enumerate(value)]
    if not isinstance(value, str):
        return value
    for name in _Variable(value).get_identifiers():
        if name not in values:
            raise SettingError(keys, f"no variable is called {name}{nearest(name, values)}")
        if values[name] is None:
            raise SettingError(keys, f"give {name}=... after the recipe's name")
        if value == f"${{{name}}}":
            return values[name]
    return _Variable(value).safe_substitute(values)
