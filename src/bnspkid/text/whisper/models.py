"""Whisper's models as the run needs them: converted for its device, loaded once, tried at once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bnspkid.core.audio import RATE, Audio
from bnspkid.core.errors import BnspkidError, ModelError
from bnspkid.core.runtime import runtime
from bnspkid.storage.hub import first_line
from bnspkid.text.whisper.network import Network
from bnspkid.text.whisper.weights import Origin, converted, identity_of

_loading = threading.Lock()


class Choice(NamedTuple):
    first: Origin  # hears everything
    second: Origin | None  # listens again to names


class Models:
    """`spotter` tells the languages apart, if the model for English can't."""

    def __init__(
        self, english: Choice, other: Choice, spotter: Origin | None = None, *, precision: str
    ) -> None:
        self._english, self._other, self.spotter = english, other, spotter
        self._precision = precision
        self.judge = other.second or other.first  # has the last word on a language
        self.origins = [origin for origin in dict.fromkeys([*english, *other, spotter]) if origin]

    def choice(self, language: str) -> Choice:
        return self._english if language == "en" else self._other

    def prepare(self, origin: Origin) -> Path:
        """Return a model's folder. One for CTranslate2 is also run, since that can fail late."""
        folder = self._folder(origin)
        if (folder / "model.bin").is_file():
            self.network(origin)
        return folder

    def network(self, origin: Origin) -> Network:
        folder = self._folder(origin)
        with _loading:
            return _load(folder, runtime().device, runtime().threads, identity_of(origin))

    def _folder(self, origin: Origin) -> Path:
        return converted(origin, "float16" if runtime().device == "cuda" else self._precision)


@lru_cache(maxsize=3)
def _load(folder: Path, device: str, threads: int, _identity: str) -> Network:
    """Open a model, and keep it for the next show unless its files change."""
    try:
        if not (folder / "model.bin").is_file():
            from bnspkid.text.whisper.on_onnx import OnnxNetwork

            return OnnxNetwork(folder, threads=threads)
        from bnspkid.text.whisper.on_ctranslate2 import CTranslate2Network

        network = CTranslate2Network(folder, device=device, threads=threads)
        if device == "cuda":  # its libraries are only looked for now
            network.encode(Audio(np.zeros(RATE, np.float32)))
        return network
    except BnspkidError:
        raise
    except Exception as error:  # the runtimes' errors have no common base
        raise ModelError(f"{folder}: can't be loaded on {device} ({first_line(error)})") from error


@contextmanager
def advising() -> Iterator[None]:
    """Say what can be done without Whisper, when it can't be had or its runtime fails."""
    try:
        yield
    except Exception as error:
        # CTranslate2 raises RuntimeError, as when a GPU is full; ONNX Runtime has its own classes.
        running = type(error) is RuntimeError or type(error).__module__.startswith("onnxruntime")
        if not (running or isinstance(error, ModelError)):
            raise
        cause = f"Whisper failed ({first_line(error)})" if running else str(error)
        raise ModelError(
            f"{cause}. Without Whisper, --transcript FILE gives the words, "
            "and --no-text names by voice and captions"
        ) from error
