"""Whisper's weights in CTranslate2's layout, for a GPU."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec

from bnspkid.text.whisper.tokenizer import Tokenizer
from bnspkid.text.whisper.transformer import Weights


def write_model(settings: Mapping[str, Any], weights: Weights, out: Path) -> None:
    """Write a model in half precision into a folder that already holds its tokenizer."""
    spec = WhisperSpec(
        settings["encoder_layers"],
        settings["encoder_attention_heads"],
        settings["decoder_layers"],
        settings["decoder_attention_heads"],
    )
    _fill_encoder(spec.encoder, weights)
    _fill_decoder(spec.decoder, weights)
    _describe(spec, settings, Tokenizer(out / "tokenizer.json"))
    spec.validate()
    spec.optimize(quantization="float16")
    spec.save(str(out))


def _fill_encoder(encoder: Any, weights: Weights) -> None:
    _fill_linear(encoder.conv1, weights, "encoder.conv1")
    _fill_linear(encoder.conv2, weights, "encoder.conv2")
    _fill_stack(encoder, weights, "encoder")


def _fill_decoder(decoder: Any, weights: Weights) -> None:
    decoder.embeddings.weight = weights("decoder.embed_tokens.weight")
    decoder.projection.weight = weights("proj_out.weight")
    _fill_stack(decoder, weights, "decoder")
    for number, layer in enumerate(decoder.layer):
        name = f"decoder.layers.{number}.encoder_attn"
        _fill_attention(layer.attention, weights, name, fused=("q", "kv", "o"))


def _fill_stack(stack: Any, weights: Weights, part: str) -> None:
    """Fill what the encoder and the decoder have in common."""
    stack.position_encodings.encodings = weights(f"{part}.embed_positions.weight")
    _fill_norm(stack.layer_norm, weights, f"{part}.layer_norm")
    for number, layer in enumerate(stack.layer):
        name = f"{part}.layers.{number}"
        _fill_attention(layer.self_attention, weights, f"{name}.self_attn", fused=("qkv", "o"))
        _fill_linear(layer.ffn.linear_0, weights, f"{name}.fc1")
        _fill_linear(layer.ffn.linear_1, weights, f"{name}.fc2")
        _fill_norm(layer.ffn.layer_norm, weights, f"{name}.final_layer_norm")


def _fill_attention(attention: Any, weights: Weights, name: str, fused: Sequence[str]) -> None:
    """`fused` tells which of the query, key, value and output projections share a matrix."""
    _fill_norm(attention.layer_norm, weights, f"{name}_layer_norm")
    for linear, letters in zip(attention.linear, fused, strict=True):
        parts = (f"{name}.{letter.replace('o', 'out')}_proj" for letter in letters)
        _fill_linear(linear, weights, *parts)


def _fill_linear(linear: Any, weights: Weights, *names: str) -> None:
    matrices = [weights(f"{name}.weight") for name in names]
    none = np.zeros(len(matrices[0]), np.float32)
    biases = [none if name.endswith("k_proj") else weights(f"{name}.bias") for name in names]
    linear.weight = np.concatenate(matrices) if len(names) > 1 else matrices[0]
    linear.bias = np.concatenate(biases)


def _fill_norm(norm: Any, weights: Weights, name: str) -> None:
    norm.gamma, norm.beta = weights(f"{name}.weight"), weights(f"{name}.bias")


def _describe(spec: Any, settings: Mapping[str, Any], tokenizer: Tokenizer) -> None:
    """Give the model its tokens, and the attention heads that follow the speech in time."""
    tokens = [tokenizer.name(number) for number in range(tokenizer.no_times + 1)]
    times = (f"<|{step * 0.02:.2f}|>" for step in range(settings["vocab_size"] - len(tokens)))
    spec.register_vocabulary([*tokens, *times])
    spec.config.lang_ids = list(tokenizer.languages.values())
    spec.config.suppress_ids = tokenizer.unspoken()
    spec.config.suppress_ids_begin = tokenizer.blank
    spec.config.alignment_heads = settings["alignment_heads"]
