"""Voice vectors from a WeSpeaker or 3D-Speaker network in an ONNX file, CAM++ among them."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import RATE, Audio
from bnspkid.core.errors import ModelError
from bnspkid.embedding import campplus
from bnspkid.embedding.graph import built_once
from bnspkid.embedding.network import Network, load_once
from bnspkid.embedding.pieces import embed_in_chunks
from bnspkid.features.spectrum import Window, filterbank
from bnspkid.storage.digests import file_digest
from bnspkid.storage.hub import CAMPPLUS

_LEVEL = 0.1  # root mean square given to every piece


class OnnxEmbedder:
    """A network from (batch, frames, bands) of Kaldi's filterbank to one vector."""

    def __init__(self, *, model: Path) -> None:
        self.model = Path(model)
        if not self.model.is_file():
            raise ModelError(f"{model}: no such model file")

    @property
    def identity(self) -> str:
        content = file_digest(self.model)
        return "campplus" if content == CAMPPLUS.sha256 else content

    def prepare(self) -> None:
        built_once(campplus.rebuild, self.model)

    def embed(self, speech: Sequence[Audio]) -> NDArray:
        """Return (pieces, dimensions) unit vectors. Neither level nor batch changes a vector."""
        return embed_in_chunks(load_once(_load, self.model), speech)


def _load(path: Path) -> Callable[[Audio], NDArray]:
    graph = built_once(campplus.rebuild, path)
    network = Network(path, graph)
    name, shape = next(iter(network.inputs.items()), ("", []))
    if graph:
        name, shape = network.metadata["input"], ["batch", "frames", campplus.BANDS]
    bands, wespeaker = _describe(network, name, shape)

    def vector(audio: Audio) -> NDArray:
        frames = _frames(audio, bands, wespeaker=wespeaker)
        return network(*(campplus.inputs(frames) if graph else [frames[None]])).ravel()

    return vector


def _frames(audio: Audio, bands: int, *, wespeaker: bool = False) -> NDArray:
    # Once the mean is removed, level matters only through the filterbank's floor.
    gain = _LEVEL / max(float(np.std(audio.samples)), 1e-10) * (32768 if wespeaker else 1)
    window: Window = "hamming" if wespeaker else "povey"
    frames = filterbank(Audio(audio.samples * gain), bands=bands, window=window)
    return frames - frames.mean(axis=0)


def _describe(network: Network, name: str, shape: Sequence[int | str]) -> tuple[int, bool]:
    """Return the number of bands, and whether the network is WeSpeaker's, from its input."""
    # sherpa-onnx's exports carry metadata. The toolkits' own differ only in their input's name.
    framework = network.metadata.get(
        "framework", "3d-speaker" if name == "feature" else "wespeaker"
    )
    if framework not in ("wespeaker", "3d-speaker") or len(shape) != 3 or isinstance(shape[1], int):
        raise ModelError(
            f"{network.path}: not a WeSpeaker or 3D-Speaker model, "
            "which takes (batch, any number of frames, bands)"
        )
    if (rate := network.metadata.get("sample_rate", str(RATE))) != str(RATE):
        raise ModelError(f"{network.path}: made for {rate} Hz; choose a model for {RATE} Hz")
    return shape[2] if isinstance(shape[2], int) else 80, framework == "wespeaker"
