"""Voice vectors of whole recordings, for a researcher's own back end."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Audio, blocks
from bnspkid.core.errors import InputError
from bnspkid.core.runtime import Progress, parallel_map, track
from bnspkid.modeling.scatter import normalise_length
from bnspkid.pipeline.api import computing, configured
from bnspkid.pipeline.config import ConfigLike
from bnspkid.pipeline.material import Material, Sound, open_recording
from bnspkid.pipeline.runner import Runner
from bnspkid.pipeline.stage import Stage
from bnspkid.pipeline.stages import Stages
from bnspkid.voice import scoring

_BLOCK = 600.0  # seconds held in memory


def embed(
    audio: Sound | Iterable[Sound],
    *,
    config: ConfigLike = "default",
    voice_model: Any = None,
    threads: int | None = None,
    device: str | None = None,
    progress: Progress | None = None,
) -> NDArray:
    """Return the unit voice vector of a recording of one person, or a row for each of several.

    A recording is a path, an `Audio`, or `(samples, rate)`. Silence gives a vector of zeros.
    Vectors are cached, and the options are `identify`'s.

    >>> from pathlib import Path
    >>> vectors = embed(sorted(Path("examples/voices").glob("*/*")), voice_model="builtin")
    >>> (vectors @ vectors.T > 0.9).tolist()
    [[True, False], [False, True]]
    """
    sounds: Any = [audio] if (single := _is_one(audio)) else list(audio)  # type: ignore[arg-type]
    if not sounds:
        raise InputError("there is no recording to embed; check the paths")
    embedder = Stages(configured(config, voice_model)).embedder
    with computing(threads, device, progress):
        _ = embedder.instance, embedder.key  # built once, before the threads start
        rows = parallel_map(lambda sound: _vector(embedder, sound), sounds)
        vectors = np.array(list(track(rows, "Embedding", len(sounds))))
    return vectors[0] if single else vectors


def _is_one(audio: object) -> bool:
    with_rate = isinstance(audio, tuple) and len(audio) == 2 and isinstance(audio[1], int)
    return with_rate or isinstance(audio, str | PathLike | Audio | np.ndarray)


def _vector(embedder: Stage, sound: Sound) -> NDArray:
    recording = open_recording(sound)

    def compute() -> dict[str, NDArray]:
        total: Any = 0
        for block in blocks(recording, _BLOCK) if recording.duration else [Audio(np.zeros(1))]:
            vector = normalise_length(scoring.embed(embedder.instance, [block])[0])
            total += vector * block.duration * bool(block.samples.any())
        return {"vector": normalise_length(total)}

    return Runner(Material("", recording)).arrays(embedder, compute)["vector"]
