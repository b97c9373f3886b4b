"""Whisper's weights from transformers' layout to the one that runs them, with no torch."""

import json
import shutil
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (teaches numpy the bfloat16 of many fine-tunes)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from bnspkid.text.whisper.tokenizer import Tokenizer
from bnspkid.text.whisper.transformer import Weights, write_decoder, write_encoder


def convert(
    settings: Mapping[str, Any], shards: Sequence[Path], tokenizer: Path, precision: str, out: Path
) -> None:
    """Write a model into the folder `out`: `float16` for CTranslate2, the others as ONNX.

    `settings` is config.json updated with generation_config.json.
    """
    settings, weights = {**settings, "alignment_heads": _timing_heads(settings)}, _reader(shards)
    shutil.copyfile(tokenizer, out / "tokenizer.json")
    if precision == "float16":
        from bnspkid.text.whisper.ctranslate2_format import write_model

        write_model(settings, weights, out)
    else:
        write_encoder(settings, weights, precision, out / "encoder.onnx")
        write_decoder(settings, weights, precision, out / "decoder.onnx")
        (out / "unspoken.json").write_text(json.dumps(Tokenizer(tokenizer).unspoken()))


def _reader(shards: Sequence[Path]) -> Weights:
    """Return a function that reads one array at a time, so that a large model fits in memory."""
    places: dict[str, tuple[Path, str]] = {}
    for shard in shards:
        with safe_open(shard, "numpy") as file:
            places |= {name.removeprefix("model."): (shard, name) for name in file.keys()}  # noqa: SIM118

    def read(name: str) -> NDArray:
        tied = name == "proj_out.weight" and name not in places
        shard, stored = places["decoder.embed_tokens.weight" if tied else name]
        with safe_open(shard, "numpy") as file:
            return np.asarray(file.get_tensor(stored), np.float32)

    return read


def _timing_heads(settings: Mapping[str, Any]) -> list[Sequence[int]]:
    """Return the layer and number of the attention heads that follow the speech in time."""
    layers, heads = settings["decoder_layers"], settings["decoder_attention_heads"]
    # A distilled model may still list the heads of layers that it has lost.
    listed = [pair for pair in settings.get("alignment_heads") or () if pair[0] < layers]
    return listed or list(product(range(layers // 2, layers), range(heads)))
