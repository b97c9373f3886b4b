"""What an archive was made with, which later runs keep unless told otherwise."""

import json
import logging
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from bnspkid.archive.index import Index
from bnspkid.core.errors import InputError
from bnspkid.pipeline import voice_model as voice_models
from bnspkid.pipeline.api import configured
from bnspkid.pipeline.config import Config, ConfigLike, load_config
from bnspkid.pipeline.stages import Stages

log = logging.getLogger("bnspkid")

_PATHS = ("transcripts", "captions", "metadata", "voices", "names", "hints")


@dataclass(frozen=True)
class Settings:
    config: Config  # with a voice model that means the same on every machine and day
    transcripts: Path | None = None
    captions: Path | None = None
    metadata: Path | None = None
    voices: Path | None = None
    names: Path | None = None
    hints: Path | None = None
    language: str | None = None
    text: bool = True
    screen: bool = True
    speech_model: str | None = None

    @classmethod
    def of(
        cls, index: Index, config: ConfigLike | None, voice_model: Any, **given: Any
    ) -> "Settings":
        """Take the options that are not None, and the archive's own for the rest."""
        stored = index.setting("options") if index.value("SELECT 1 FROM shows LIMIT 1") else {}
        if (table := stored.get("metadata")) and not Path(table).exists():
            log.warning("%s is gone; the shows keep the fields that it gave them", table)
            del stored["metadata"]
        options = stored | {name: value for name, value in given.items() if value is not None}
        options |= {n: Path(options[n]).expanduser().absolute() for n in _PATHS if options.get(n)}
        if (speech := options.get("speech_model")) is not None:
            path = Path(speech).expanduser()
            options["speech_model"] = str(path.absolute() if path.is_dir() else speech)
        own = stored_config(index) if stored else None
        loaded = configured(config or own or "default", speech_model=options.get("speech_model"))
        pinned = _voice_model(loaded, voice_model, own, index.setting("voice_identity"))
        return cls(load_config(loaded, voice_model=pinned), **options)

    def check_paths(self) -> None:
        """Refuse a mistyped path before the archive remembers it."""
        for option in ("transcripts", "captions"):
            if (folder := getattr(self, option)) and not folder.is_dir():
                raise InputError(f"{folder}: no such folder of {option}; check the path")
        if self.hints and "{stem}" not in str(self.hints) and not self.hints.is_file():
            raise InputError(f"{self.hints}: no such file of hints; check the path")

    def keep(self, index: Index, stages: Stages) -> None:
        """Store the settings, and mark what they put out of date."""
        before = index.setting("config")
        changes, fusion = _changes_to_default(self.config), _as_stored(vars(stages.fusion))
        with index.changing():
            for role in ("diarizer", "recognizer"):  # a show of version 1 has no stage keys
                if before is not None and before.get(role, ...) != changes.get(role, ...):
                    index.run("UPDATE shows SET stages = json_insert(stages, ?, '')", f"$.{role}")
            if index.setting("voice_identity") != stages.embedder.identity:
                index.run("UPDATE voices SET vector = NULL")
                index.run("DELETE FROM centroids")
            if index.setting("fusion") != fusion:
                index.run("UPDATE shows SET published = 0")
            options = {each.name: getattr(self, each.name) for each in fields(self)[1:]}
            index.remember(
                options=options,
                config=changes,
                fusion=fusion,
                voice_identity=stages.embedder.identity,
            )


def stored_config(index: Index) -> Config:
    """Only what differs from `default` is stored, so an archive follows that as it improves."""
    return Config(**dict(load_config()) | index.setting("config"))


def _changes_to_default(config: Config) -> dict[str, Any]:
    default = _as_stored(load_config().model_dump())
    return {k: v for k, v in _as_stored(config.model_dump()).items() if v != default[k]}


def _voice_model(config: Config, asked: Any, own: Config | None, identity: str | None) -> Any:
    model = asked or config.voice_model or "auto"
    if own is not None and model in ("auto", own.voice_model):
        return own.voice_model
    if voice_models.chosen(model) == "auto":
        voice_models.fetch_default()  # the choice is for good, so there is no falling back
    stages = Stages(load_config(config, voice_model=model))
    pinned, is_other = stages.pinned_voice_model(), stages.embedder.identity != identity
    if own is not None and is_other and pinned != own.voice_model:
        raise InputError(
            f"this archive's voices come from {own.voice_model}, and can't be compared with "
            "another model's; give no other voice model, or start a new archive"
        )
    return pinned


def _as_stored(settings: dict[str, Any]) -> dict[str, Any]:
    def path_text(value: object) -> str:
        if not isinstance(value, Path):
            raise InputError("an archive must find its stages again: name them by dotted path")
        return str(value)

    return dict(json.loads(json.dumps(settings, default=path_text)))
