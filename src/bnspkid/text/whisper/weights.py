"""From a model's size, hub name or folder to a folder that can be run, converted at most once."""

import json
import os
import re
import shutil
from pathlib import Path
from typing import Any

from bnspkid.core.errors import ModelError
from bnspkid.core.runtime import track
from bnspkid.storage.digests import digest
from bnspkid.storage.folders import cache_folder
from bnspkid.storage.hub import fetch

SIZES = (
    *(f"{size}{only}" for size in ("tiny", "base", "small", "medium") for only in ("", ".en")),
    *("large-v2", "large-v3", "large-v3-turbo"),
)
_MAKERS = "openai/whisper-"
_REVISIONS = {  # of the makers' repositories, so that an update of theirs changes no result
    "tiny": "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "tiny.en": "87c7102498dcde7456f24cfd30239ca606ed9063",
    "base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "base.en": "911407f4214e0e1d82085af863093ec0b66f9cd6",
    "small": "973afd24965f72e36ca33b3055d56a652f456b4d",
    "small.en": "e8727524f962ee844a7319d92be39ac1bd25655a",
    "medium": "abdf7c39ab9d0397620ccaea8974cc764cd0953e",
    "medium.en": "2e98eb6279edf5095af0c8dedb36bdec0acd172b",
    "large-v2": "ae4642769ce2ad8fc292556ccea8e901f1530655",
    "large-v3": "06f233fe06e710322aca913c1bc4249a0d71fce1",
    "large-v3-turbo": "41f01f3fe87f28c78e2fbf8b568835947dd65ed9",
}
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_SIZE_BY_VOCABULARY = {51864: "tiny.en", 51865: "tiny", 51866: "large-v3"}
_LAYOUT = 4  # of converted folders; raise it when the conversion changes

Origin = Path | str  # a folder or a hub repository


def origin_of(model: str) -> Origin:
    """Read the `model` option. A size wins over a folder of that name, as a folder over the hub."""
    if model in SIZES:
        return _MAKERS + model
    if model and Path(model).expanduser().is_dir():
        return Path(model).expanduser().resolve()
    if _HUB_NAME.fullmatch(model):
        return model
    raise ModelError(
        f"{model!r} is no Whisper model: give a folder, a hub name such as {_MAKERS}base, "
        f"or a size ({', '.join(SIZES)})"
    )


def identity_of(origin: Origin) -> str:
    """Name the weights without reading them: a folder counts by its files' sizes and dates."""
    if isinstance(origin, str):
        return f"{origin}@{revision[:12]}" if (revision := _revision(origin)) else origin
    states = {file.name: file.stat() for file in origin.iterdir() if file.is_file()}
    dates = {name: (state.st_size, state.st_mtime_ns) for name, state in states.items()}
    return f"{origin.name}@{digest(str(origin), dates)[:16]}"


def converted(origin: Origin, precision: str) -> Path:
    """Return the model as a folder that can be run; the first time, download and convert it."""
    if isinstance(origin, Path) and (origin / "model.bin").is_file():
        return origin
    name = identity_of(origin).replace("/", "--")
    folder = cache_folder("models") / f"{name}.{precision}.v{_LAYOUT}"
    if not folder.is_dir():
        from filelock import FileLock

        with FileLock(f"{folder}.lock"):
            if not folder.is_dir():
                _install(origin, precision, folder)
    return folder


def tokenizer_file(origin: Origin, vocabulary_size: int) -> Path:
    """Return the model's tokenizer, or for a fine-tune saved without one, its makers'."""
    if path := _find(origin, "tokenizer.json"):
        return path
    if vocabulary_size not in _SIZE_BY_VOCABULARY:
        raise ModelError(f"{origin}: has a vocabulary of its own and no tokenizer.json; add it")
    return _require(_MAKERS + _SIZE_BY_VOCABULARY[vocabulary_size], "tokenizer.json")


def _revision(repository: str) -> str | None:
    return _REVISIONS.get(repository.removeprefix(_MAKERS))


def _install(origin: Origin, precision: str, folder: Path) -> None:
    """Fill a scratch folder and rename it, so that `folder` is whole if it exists."""
    scratch = Path(f"{folder}.part")
    shutil.rmtree(scratch, ignore_errors=True)
    try:
        scratch.mkdir()
        _fill(origin, precision, scratch)
        for path in scratch.iterdir():
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        scratch.rename(folder)
    except ModelError:
        raise
    except Exception as error:  # safetensors and tokenizers raise plain Exceptions
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error).split("\n")[0]
        raise ModelError(f"{origin}: can't be converted ({cause})") from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _fill(origin: Origin, precision: str, out: Path) -> None:
    config = _read_json(origin, "config.json")
    if "suppress_ids" in config:  # published in CTranslate2's format
        shutil.copyfile(_require(origin, "model.bin"), out / "model.bin")
        for name in ("config.json", "tokenizer.json", "vocabulary.json", "vocabulary.txt"):
            if path := _find(origin, name):
                shutil.copyfile(path, out / name)
    elif config.get("model_type") == "whisper":
        from bnspkid.text.whisper.conversion import convert

        settings = _read_json(origin, "generation_config.json") | config
        shards, tokenizer = _shards(origin), tokenizer_file(origin, config["vocab_size"])
        for _ in track([origin], "Converting Whisper"):
            convert(settings, shards, tokenizer, precision, out)
    else:
        raise ModelError(f"{origin}: no config.json of a Whisper model is there; check the name")


def _shards(origin: Origin) -> list[Path]:
    if whole := _find(origin, "model.safetensors"):
        return [whole]
    if index := _read_json(origin, "model.safetensors.index.json"):
        return [_require(origin, Path(name).name) for name in set(index["weight_map"].values())]
    raise ModelError(
        f"{origin}: holds no model.safetensors, and pickled weights are never read; "
        "save it again with transformers' save_pretrained"
    )


def _read_json(origin: Origin, name: str) -> dict[str, Any]:
    path = _find(origin, name)
    return json.loads(path.read_bytes()) if path else {}


def _require(origin: Origin, name: str) -> Path:
    if path := _find(origin, name):
        return path
    raise ModelError(f"{origin}: {name} is missing")


def _find(origin: Origin, name: str) -> Path | None:
    """Return a file of the model, or None if it has none. A hub out of reach is an error."""
    if isinstance(origin, Path):
        return origin / name if (origin / name).is_file() else None
    try:
        return fetch(origin, name, revision=_revision(origin))
    except ModelError as error:
        if getattr(getattr(error.__cause__, "response", None), "status_code", None) == 404:
            return None
        raise
