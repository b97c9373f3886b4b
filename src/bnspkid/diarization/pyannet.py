"""The network of pyannote's segmentation-3.0, laid out anew around the weights of its ONNX file.

Its convolutions become two-dimensional, for which ONNX Runtime has its fast kernels, and are
parted from the LSTMs: the first want one window in the processor's cache, the second a batch.
"""

from collections.abc import Callable
from functools import partial
from itertools import dropwhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bnspkid.embedding.graph import Graph, Layer, built_once, read_layers
from bnspkid.embedding.network import Network

_BLOCK = 8  # channels are padded to a multiple of this, which the fast kernels need


def load_pyannet(path: Path, int8: bool) -> Callable[[NDArray], NDArray]:
    """Return a function from (windows, 1, samples) to (windows, frames, 7) log probabilities."""
    front = Network(path, built_once(_sincnet, path))
    back = Network(path, built_once(_classifier, path, int8))
    return lambda windows: back(np.concatenate([front(window[None]) for window in windows]))


def _sincnet(path: Path) -> bytes:
    graph, layers = Graph(), iter(read_layers(path))
    x = graph.add("InstanceNormalization", graph.input("x", [1, 1, "n"]), *next(layers).weights)
    x = graph.add("Unsqueeze", x, [2])
    x = graph.add("Conv", x, next(layers).weights[0][:, :, None], strides=[1, 10])
    x = graph.add("Sqrt", _pool(graph, graph.add("Mul", x, x)))  # |x|, with no change of layout
    x = _activate(graph, x, next(layers))
    for _ in range(2):
        kernel, bias = next(layers).weights
        x = graph.add("Conv", x, _pad(kernel, 0, 1)[:, :, None], _pad(bias, 0))
        x = _activate(graph, _pool(graph, x), next(layers))
    return graph.serialize(graph.add("Squeeze", x, [2]))


def _pool(graph: Graph, x: str) -> str:
    return graph.add("MaxPool", x, kernel_shape=[1, 3], strides=[1, 3])


def _activate(graph: Graph, x: str, norm: Layer) -> str:
    weights = (_pad(array, 0) for array in norm.weights)
    return graph.add("LeakyRelu", graph.add("InstanceNormalization", x, *weights))


def _classifier(path: Path, int8: bool) -> bytes:
    graph, layers = Graph(), dropwhile(lambda layer: layer.operator != "LSTM", read_layers(path))
    x = graph.add("Transpose", graph.input("x", ["windows", 64, "frames"]), perm=[2, 0, 1])
    for _ in range(4):
        x = _lstm(graph, x, next(layers), int8)
        x = graph.add("Reshape", graph.add("Transpose", x, perm=[0, 2, 1, 3]), [0, 0, -1])
    for activation in ("LeakyRelu", "LeakyRelu", "LogSoftmax"):
        x = graph.add("MatMul", x, *next(layers).weights)
        x = graph.add(activation, graph.add("Add", x, *next(layers).weights))
    return graph.serialize(graph.add("Transpose", x, perm=[1, 0, 2]))


def _lstm(graph: Graph, x: str, layer: Layer, int8: bool) -> str:
    forward, recurrent, bias = layer.weights
    forward = _pad(forward, 2)
    lstm = partial(graph.add, direction="bidirectional", hidden_size=128)
    if not int8:
        return lstm("LSTM", x, forward, recurrent, bias)
    (w, *w_scale), (r, *r_scale) = _quantise(forward), _quantise(recurrent)
    unused = [""] * 4  # lengths, the two initial states and peepholes
    return lstm("com.microsoft.DynamicQuantizeLSTM", x, w, r, bias, *unused, *w_scale, *r_scale)


def _quantise(weights: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Return transposed weights, with a scale and a zero point for each output.

    Only seven bits are used, because AVX2 saturates on a pair of products of eight.
    """
    scale = np.abs(weights).max(axis=2) / 63
    codes = np.round(weights / scale[..., None]).astype(np.int8)
    return codes.transpose(0, 2, 1), scale, np.zeros(scale.shape, np.int8)


def _pad(array: NDArray, *axes: int) -> NDArray:
    return np.pad(array, [(0, -n % _BLOCK if i in axes else 0) for i, n in enumerate(array.shape)])
