"""A config chooses the stages of the pipeline and their options."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from bnspkid.core.errors import InputError
from bnspkid.core.names import nearest
from bnspkid.formats.yaml import read_yaml
from bnspkid.pipeline.settings import merged, pointing_into, read_settings, validated

CONFIGS = Path(__file__).parents[1] / "configs"


class Config(BaseModel):
    """A stage is a name, a mapping of `use` and options, or in Python an object; null drops it."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    voice_model: Any = Field(None, description="auto, builtin, a hub name, a path or an embedder")
    diarizer: Any = None
    gender: Any = None
    scorer: Any = None
    voice_belief: Literal["posterior", "cdf"] = "posterior"
    recognizer: Any = None
    screen: Any = Field(None, description="reads the text in a video's picture")
    sources: list[Any] = Field([], description="of evidence besides the voice")
    fusion: dict[str, Any] = {}
    calibrations: Path | None = Field(None, description="a folder to look in before the usual ones")
    training: dict[str, Any] = Field({}, description="how a recipe trains the voice model")
    files: list[Path] = Field([], exclude=True, repr=False)


ConfigLike = str | Path | Mapping[str, Any] | Config


def load_config(config: ConfigLike = "default", **changes: Any) -> Config:
    """Read a shipped config by name, or a YAML file, or a mapping over the config it `extends`.

    Either extends `default` unless it says otherwise; `extends: null` starts from nothing.

    >>> load_config("classic", fusion={"min_confidence": 0.9}).fusion["rule"]
    'conjunctive'
    """
    if isinstance(config, Mapping):
        own = {key: value for key, value in config.items() if key != "extends"}
        return load_config(
            config.get("extends", "default") or Config.model_validate({}), **merged(own, changes)
        )
    if isinstance(config, Config):
        settings, files = dict(config), config.files
    else:
        settings, files = read_settings(find_config(str(config), Path()), find_config)
        if not any(map(_is_root, files)):
            default, shipped = read_settings(CONFIGS / "default.yaml", find_config)
            settings, files = merged(default, settings), files + shipped
    with pointing_into(files):
        return validated(Config, merged(settings, changes) | {"files": files})


def _is_root(file: Path) -> bool:
    return file.parent == CONFIGS or read_yaml(file).get("extends", "default") is None


def find_config(name: str, folder: Path) -> Path:
    shipped = {path.stem: path for path in CONFIGS.glob("*.yaml")}
    if name in shipped:
        return shipped[name]
    if not (folder / name).is_file():
        raise InputError(
            f"{name}: neither a config file nor a shipped config{nearest(name, shipped)}"
        )
    return folder / name
