"""From the name of a voice model to the embedder that runs it."""

import logging
import os
import re
from pathlib import Path
from typing import Any

from bnspkid.core.errors import ModelError
from bnspkid.storage import hub

FALLBACK = "CAM++ can't be downloaded, so the less accurate built-in voice model is used"


def chosen(model: Any) -> Any:
    """Let the environment say what `auto` stands for."""
    return (os.environ.get("BNSPKID_VOICE_MODEL") or model) if model == "auto" else model


def resolved(name: str) -> tuple[dict[str, Any], list[str]]:
    """Return the embedder as a config would give it, and a note if it is not the one asked for."""
    if name == "auto":
        try:
            return {"use": "onnx", "model": hub.fetch_default_voice_model()}, []
        except ModelError:
            logging.getLogger("bnspkid").warning(FALLBACK)
            return {"use": "ivector"}, [FALLBACK]
    if name == "campplus":
        return {"use": "onnx", "model": hub.CAMPPLUS.fetch()}, []
    if name == "builtin":
        return {"use": "ivector"}, []
    if not is_file_name(name):
        return {"use": "onnx", "model": hub.fetch_voice_model(name)}, []
    if not (path := Path(name).expanduser()).is_file():
        raise ModelError(f"{name}: no such voice model; give auto, builtin, a file or owner/repo")
    return {"use": "ivector" if path.suffix == ".safetensors" else "onnx", "model": path}, []


def fetch_default() -> None:
    try:
        hub.fetch_default_voice_model(insist=True)
    except ModelError as error:
        raise ModelError(f"{error}; `--voice-model builtin` needs no download") from error


def is_file_name(model: str) -> bool:
    """Tell a path from a model's name, so that a mistyped path is never sent to the hub."""
    on_hub = re.fullmatch(r"(\w[\w.-]*)/\w[\w.-]*(?<!\.onnx)(?<!\.safetensors)(/.+\.onnx)?", model)
    return Path(on_hub[1]).is_dir() if on_hub else model not in ("auto", "builtin", "campplus")
