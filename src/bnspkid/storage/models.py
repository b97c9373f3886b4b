"""Trained models on disk: arrays with JSON metadata, in safetensors files that run no code."""

import json
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from bnspkid.core.errors import ModelError
from bnspkid.storage.atomic import write_atomically

SHIPPED = Path(__file__).parents[1] / "models"
VERSION = 2  # a file that is not deflated is still of version 1, which every release opens

_DEFLATED = "bnspkid.deflated"


def save_model(
    path: Path,
    kind: str,
    arrays: Mapping[str, NDArray],
    metadata: Any = None,
    *,
    deflate: bool = False,
) -> None:
    """Write a model. Arrays given as float16 take half the space and load as float32.

    To `deflate` is to compress all the arrays into one, which suits rounded weights.
    """
    header = json.dumps({"kind": kind, "version": VERSION if deflate else 1, "metadata": metadata})
    packed = {name: np.array(array, order="C") for name, array in arrays.items()}
    if deflate:
        packed = {_DEFLATED: np.frombuffer(zlib.compress(safetensors.numpy.save(packed)), np.uint8)}
    write_atomically(path, safetensors.numpy.save(packed, {"bnspkid": header}))


def load_model(path: Path, kind: str) -> tuple[dict[str, NDArray], Any]:
    """Read the arrays and the metadata of a model of the given kind."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})["bnspkid"])
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if _DEFLATED in arrays:
            arrays = safetensors.numpy.load(zlib.decompress(arrays[_DEFLATED].tobytes()))
    except FileNotFoundError as error:
        raise ModelError(f"{path}: no such model file") from error
    except (OSError, KeyError, ValueError, zlib.error, safetensors.SafetensorError) as error:
        raise ModelError(f"{path}: not a bnspkid model file, or a damaged one") from error
    if header["kind"] != kind:
        raise ModelError(f"{path}: holds a model of kind {header['kind']}, where {kind} is needed")
    if header["version"] > VERSION:
        raise ModelError(f"{path}: made by a newer bnspkid; upgrade to open it")
    widened = {k: a.astype(np.float32) if a.dtype == np.float16 else a for k, a in arrays.items()}
    return widened, header["metadata"]
