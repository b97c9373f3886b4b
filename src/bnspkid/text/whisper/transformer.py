"""Whisper's encoder and decoder as ONNX graphs that are laid out for a CPU.

In `int8`, each row of activations and each column of weights has a scale of its own, so a window's
words don't depend on the others in its batch. What the decoder attends to is kept in bytes too:
it is read whole for every token, and in floats that reading would be most of decoding.
"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from bnspkid.text.whisper.graph import MappedGraph

Weights = Callable[[str], NDArray]  # from a name in transformers' layout to float32

_LAST = np.array([-1])
# Processors without VNNI add two neighbouring products in 16 bits. So either one side of each
# product has only 7 bits, or each pair of weights is scaled for its sum to fit in 8.
_HALF, _FULL = 63, 127
_LEAST_GELU = -0.17


class _Rows(NamedTuple):
    """Activations ready to be multiplied: floats, or bytes with a scale for each row."""

    values: str
    scales: str | None = None


def _float(value: float) -> NDArray:
    return np.array(value, np.float32)


def _byte(value: int) -> NDArray:
    return np.array(value, np.uint8)


class _Stack:
    """What the encoder and the decoder share. Activations have the shape (rows, width)."""

    def __init__(self, path: Path, weights: Weights, heads: int, precision: str) -> None:
        self.add, self.weights, self.heads = MappedGraph(path), weights, heads
        self.width = len(weights("encoder.conv1.bias"))
        self.exact = precision == "float32"

    def peak(self, x: str, axes: NDArray = _LAST) -> str:
        """Return the greatest magnitude along some axes, which is never zero."""
        lowest = self.add("Neg", self.add("ReduceMin", x, axes))
        return self.add("Max", self.add("ReduceMax", x, axes), lowest, _float(1e-6))

    def rows(self, x: str, *, least: float | None = None) -> _Rows:
        """Make activations ready; `least` is a bound under them, if one is known."""
        if self.exact:
            return _Rows(x)
        if least is None:
            peak = self.peak(x)
        else:
            peak = self.add("Max", self.add("ReduceMax", x, _LAST), _float(-least))
        scales = self.add("Mul", peak, _float(1 / _FULL))
        flat = self.add.reshape(scales, -1)
        zeros = self.add("Expand", _byte(128), self.add("Shape", flat))
        return _Rows(self.add("QuantizeLinear", x, flat, zeros, axis=0), scales)

    def normed(self, x: str, name: str) -> _Rows:
        gain, shift = self.weights(f"{name}.weight"), self.weights(f"{name}.bias")
        return self.rows(self.add("LayerNormalization", x, gain, shift))

    def product(self, x: _Rows, matrix: NDArray) -> str:
        """Multiply by the transpose of a matrix of shape (outputs, inputs)."""
        if x.scales is None:
            return self.add("MatMul", x.values, matrix.T)
        peaks = np.maximum(np.abs(matrix[:, ::2] + matrix[:, 1::2]).max(1), np.abs(matrix).max(1))
        scales = np.maximum(peaks, 1e-12) / _FULL
        whole = np.rint(matrix / scales[:, None]).astype(np.int8).T
        return self.add(
            "com.microsoft.MatMulIntegerToFloat", x.values, whole, x.scales, scales, _byte(128)
        )

    def linear(self, x: _Rows, name: str) -> str:
        product = self.product(x, self.weights(f"{name}.weight"))
        if name.endswith("k_proj"):  # which has no bias
            return product
        return self.add("Add", product, self.weights(f"{name}.bias"))

    def self_attention(
        self,
        x: str,
        layer: str,
        shape: str | NDArray,
        past: Sequence[str] = (),
        step: str | None = None,
    ) -> list[str]:
        """Return the new activations and, given the keys and values so far, those with the new."""
        normed = self.normed(x, f"{layer}.self_attn_layer_norm")
        asking = normed
        if step:
            x, scales = self.every(x, step), normed.scales and self.every(normed.scales, step)
            asking = _Rows(self.every(normed.values, step), scales)
        projected = [
            self.linear(asking if part == "q" else normed, f"{layer}.self_attn.{part}_proj")
            for part in "qkv"
        ]
        heard, *present = self.add.several(
            "com.microsoft.MultiHeadAttention",
            1 + len(past),
            *(self.add("Reshape", part, shape) for part in projected),
            *(["", "", "", *past] if past else []),
            num_heads=self.heads,
            unidirectional=int(bool(past)),
        )
        return [self.joined(x, heard, f"{layer}.self_attn"), *present]

    def every(self, x: str, step: str) -> str:
        """Keep one row in `step`."""
        first, stop = np.array([0]), np.array([np.iinfo(np.int64).max])
        return self.add("Slice", x, first, stop, np.array([0]), step)

    def joined(self, x: str, heard: str, attention: str) -> str:
        rows = self.rows(self.add.reshape(heard, -1, self.width))
        return self.add("Add", x, self.linear(rows, f"{attention}.out_proj"))

    def feed_forward(self, x: str, layer: str) -> str:
        normed = self.normed(x, f"{layer}.final_layer_norm")
        wide = self.product(normed, self.weights(f"{layer}.fc1.weight"))
        active = self.add("com.microsoft.BiasGelu", wide, self.weights(f"{layer}.fc1.bias"))
        return self.add("Add", x, self.linear(self.rows(active, least=_LEAST_GELU), f"{layer}.fc2"))


def write_encoder(settings: Mapping[str, Any], weights: Weights, precision: str, out: Path) -> None:
    """From `mel` (1, bands, frames) to what each decoder layer attends to: see `_memory`.

    Each of the first layers attends to all its frames, but passes on only one in so many `steps`
    (layers,). These are all 1 in Whisper as it was trained.
    """
    stack = _Stack(out, weights, settings["encoder_attention_heads"], precision)
    add = stack.add
    x = _convolved(stack, add.input("mel", [1, weights("encoder.conv1.weight").shape[1], "frames"]))
    places = weights("encoder.embed_positions.weight")
    x = add("Add", x, add("Slice", places, np.array([0]), add("Shape", x, end=1)))
    thinning = settings["encoder_layers"] // 3 + 1
    steps = add.input("steps", [thinning], np.int64)
    for number in range(settings["encoder_layers"]):
        layer = f"encoder.layers.{number}"
        step = add("Gather", steps, np.array([number])) if number < thinning else None
        (x,) = stack.self_attention(x, layer, np.array([1, -1, stack.width]), step=step)
        x = stack.feed_forward(x, layer)
    states, heads = stack.normed(x, "encoder.layer_norm"), settings["decoder_attention_heads"]
    add.save(
        {
            f"{name}.{number}": value
            for number in range(settings["decoder_layers"])
            for name, value in _memory(stack, states, f"decoder.layers.{number}", heads).items()
        }
    )


def _convolved(stack: _Stack, mel: str) -> str:
    """Apply the two convolutions. The second is written as a product, which can be of bytes."""
    add, weights, width = stack.add, stack.weights, stack.width
    x = add("Conv", mel, *(weights(f"encoder.conv1.{p}") for p in ("weight", "bias")), pads=[1, 1])
    x = add("Transpose", add.reshape(add("Gelu", x), width, -1))
    before = add("Slice", x, np.array([1]), _LAST, np.array([0]), np.array([2]))
    before = add("Concat", np.zeros((1, width), np.float32), before, axis=0)
    threes = add("Concat", before, add.reshape(x, -1, 2 * width), axis=1)
    kernel = weights("encoder.conv2.weight").transpose(0, 2, 1).reshape(width, -1)
    product = stack.product(stack.rows(threes, least=_LEAST_GELU), kernel)
    return add("com.microsoft.BiasGelu", product, weights("encoder.conv2.bias"))


def _memory(stack: _Stack, states: _Rows, layer: str, heads: int) -> dict[str, str]:
    """Return `keys` (1, heads, size, frames) and `values` (1, heads, frames, size).

    Both are centred over the frames, and each channel has a scale. Softmax ignores the keys' mean.
    """
    add, frames, made = stack.add, np.array([0]), {}
    for name, levels, order in (("keys", _FULL, [0, 2, 3, 1]), ("values", _HALF, [0, 2, 1, 3])):
        x = stack.linear(states, f"{layer}.encoder_attn.{name[0]}_proj")
        mean = add("ReduceMean", x, frames)
        x = add("Sub", x, mean)
        scales = add("Mul", stack.peak(x, frames), _float(1 / levels))
        x = add("Div", x, scales)
        if not stack.exact:
            x = add("QuantizeLinear", x, _float(1), np.array(0, np.int8))
        x = add.reshape(x, 1, -1, heads, stack.width // heads)
        made[name] = add("Transpose", x, perm=order)
        made[f"{name}_scales"] = add.reshape(scales, 1, heads, 1, -1)
    sums = add("ReduceSum", add("Cast", made["keys"], to=TensorProto.FLOAT), np.array([2]))
    made["keys_sums"] = add("Mul", sums, _float(_HALF + 1))
    return made | {"values_mean": add.reshape(mean, 1, heads, 1, -1)}


def write_decoder(settings: Mapping[str, Any], weights: Weights, precision: str, out: Path) -> None:
    """From `tokens` (texts, length) to the `log_probabilities` of what follows the `asked` ones.

    Each window of the encoder's outputs has as many texts, next to each other. `barred` is added to
    the logits of the tokens, and `unheard` to those of the frames. `attention` (windows, heads,
    rows, frames) is that of the heads that keep time.
    """
    stack = _Stack(out, weights, settings["decoder_attention_heads"], precision)
    add, words = stack.add, weights("decoder.embed_tokens.weight")
    tokens = add.input("tokens", ["texts", "length"], np.int64)
    places = add.input("places", ["length"], np.int64)
    short = words if stack.exact else words.astype(np.float16)
    x = add("Cast", add("Gather", short, tokens), to=TensorProto.FLOAT)
    x = add("Add", x, add("Gather", weights("decoder.embed_positions.weight"), places))
    shape, x = add("Shape", x), add.reshape(x, -1, stack.width)
    unheard = add.input("unheard", ["windows or 1", 1, "rows or 1", "frames"])
    outputs, timing = dict[str, str](), list[str]()
    for number in range(settings["decoder_layers"]):
        layer, size = f"decoder.layers.{number}", stack.width // stack.heads
        names = f"past_keys.{number}", f"past_values.{number}"
        past = [add.input(name, ["texts", stack.heads, "past", size]) for name in names]
        x, *present = stack.self_attention(x, layer, shape, past)
        outputs |= {f"next_{name}": value for name, value in zip(names, present, strict=True)}
        x, attention = _cross_attention(stack, x, number, unheard)
        x = stack.feed_forward(x, layer)
        heads = [head for at, head in settings["alignment_heads"] if at == number]
        timing += [add("Gather", attention, np.array(heads), axis=1)] if heads else []
    asked = add("Gather", x, add.input("asked", ["asked"], np.int64))
    logits = stack.product(stack.normed(asked, "decoder.layer_norm"), weights("proj_out.weight"))
    logits = add("Add", logits, add.input("barred", [len(words)]))
    attention = add("Concat", *timing, axis=1)
    add.save({"log_probabilities": add("LogSoftmax", logits), "attention": attention} | outputs)


def _cross_attention(stack: _Stack, x: str, number: int, unheard: str) -> tuple[str, str]:
    """Return the new activations, and the attention; shape (windows, heads, rows, frames)."""
    add, heads, size = stack.add, stack.heads, stack.width // stack.heads
    kind, name = np.float32 if stack.exact else np.int8, f"decoder.layers.{number}.encoder_attn"
    keys = add.input(f"keys.{number}", ["windows", heads, size, "frames"], kind)
    values = add.input(f"values.{number}", ["windows", heads, "frames", size], kind)
    key_scales, value_scales, mean = (
        add.input(f"{port}.{number}", ["windows", heads, 1, size])
        for port in ("keys_scales", "values_scales", "values_mean")
    )
    query = stack.linear(stack.normed(x, f"{name}_layer_norm"), f"{name}.q_proj")
    shape = add("Concat", add("Shape", keys, end=1), np.array([-1, heads, size]), axis=0)
    query = add("Transpose", add("Reshape", query, shape), perm=[0, 2, 1, 3])
    query = add("Mul", query, add("Mul", key_scales, _float(size**-0.5)))

    sums = add.input(f"keys_sums.{number}", ["windows", heads, 1, "frames"])

    def times(left: str, right: str, scales: str, zero: int) -> str:
        if stack.exact:
            return add("MatMul", left, right)
        whole = add("QuantizeLinear", add("Div", left, scales), _float(1), _byte(zero))
        # Told of a zero point, the runtime would leave its kernel for one row, at 4 times the cost.
        product = add("Cast", add("MatMulInteger", whole, right), to=TensorProto.FLOAT)
        return add("Mul", add("Sub", product, sums) if zero else product, scales)

    scales = add("Mul", stack.peak(query), _float(1 / _HALF))
    attention = add("Softmax", add("Add", times(query, keys, scales, _HALF + 1), unheard))
    scales = add("Mul", add("ReduceMax", attention, _LAST), _float(1 / 255))
    heard = times(attention, values, scales, 0)
    heard = add("Add", add("Mul", heard, value_scales), mean)
    return stack.joined(x, add("Transpose", heard, perm=[0, 2, 1, 3]), name), attention
