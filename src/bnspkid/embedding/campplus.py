"""CAM++ (Wang et al. 2023, section 2), laid out anew around the weights of an exported file.

The arithmetic is the export's, with frames as rows so that each layer is one matrix product,
and with each mask computed once a segment and not once a frame. It needs no AveragePool, which
ONNX Runtime 1.20 to 1.23 get wrong on the last, partial segment.
"""

from collections import deque
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.errors import ModelError
from bnspkid.embedding.graph import Graph, read_layers
from bnspkid.embedding.network import Network

BANDS = 80
_BLOCKS = ((12, 1), (24, 2), (16, 2))  # layers, dilation
_SEGMENT = 100  # frames that share a mask, after the stride of two
_EPSILON = 1e-5  # of batch normalisation

_Weights = deque[tuple[NDArray, ...]]


def rebuild(path: Path) -> bytes:
    """Return the faster graph of any CAM++ file, or nothing if the file has another layout.

    The two graphs are compared on whole segments, so a variant that only looks alike is left be.
    """
    layers = read_layers(path)
    convolutions = deque(tuple(layer.weights) for layer in layers if layer.operator == "Conv")
    norms = deque(tuple(each.weights) for each in layers if each.operator == "BatchNormalization")
    frames = np.random.default_rng(0).standard_normal((4 * _SEGMENT, BANDS), np.float32)
    try:
        graph, output = _graph(convolutions, norms)
        exported = Network(path)
        # Its input is noted too, since that tells which features a file without metadata takes.
        rebuilt = graph.serialize(output, exported.metadata | {"input": min(exported.inputs)})
        ours, theirs = Network(path, rebuilt)(*inputs(frames)), exported(frames[None])
        same = np.linalg.norm(ours - theirs) < 1e-3 * np.linalg.norm(theirs)
    except (IndexError, TypeError, ValueError, ModelError):  # the weights don't fit this layout
        return b""
    return rebuilt if same else b""


def _graph(convolutions: _Weights, norms: _Weights) -> tuple[Graph, str]:
    graph = Graph()
    x = _front_end(graph, convolutions)
    graph.input("pooling", ["segments", "rows"])
    graph.input("segment", ["rows"], "int64")
    for dilation in (1, 2):
        graph.input(f"taps{dilation}", ["rows", 3], "int64")
    for count, dilation in _BLOCKS:
        for _ in range(count):
            hidden = graph.add("Relu", _bottleneck(graph, x, norms, convolutions))
            x = graph.add("Concat", x, _masked_layer(graph, hidden, dilation, convolutions), axis=1)
        x = _bottleneck(graph, x, norms, convolutions)
    return graph, _pooled(graph, graph.add("Relu", x), norms, convolutions)


def inputs(frames: NDArray) -> list[NDArray]:
    """Return the graph's inputs for (frames, 80) of filterbank."""
    rows = np.arange((len(frames) + 1) // 2, dtype=np.int64)
    segment = rows // _SEGMENT
    member = segment == np.arange(segment[-1] + 1)[:, None]
    pooling = member / member.sum(axis=1, keepdims=True) + 1 / len(rows)
    taps = rows[:, None] + np.outer((1, 2), (-1, 0, 1))[:, None]
    taps[(taps < 0) | (taps >= len(rows))] = len(rows)  # a row of zeros is put there
    return [frames.T[None, None], pooling.astype(np.float32), segment, *taps]


def _front_end(graph: Graph, convolutions: _Weights) -> str:
    """Apply the residual 2-D convolutions and the first time-delay layer: (rows, 128)."""

    def convolve(x: str, stride: int = 1) -> str:
        weights = convolutions.popleft()
        pads = [weights[0].shape[-1] // 2] * 4
        return graph.add("Conv", x, *weights, strides=[stride, 1], pads=pads)

    x = graph.add("Relu", convolve(graph.input("frames", [1, 1, BANDS, "frames"])))
    for stride in (2, 1, 2, 1):
        residual = convolve(graph.add("Relu", convolve(x, stride)))
        x = graph.add("Relu", graph.add("Add", residual, x if stride == 1 else convolve(x, stride)))
    x = graph.add("Relu", convolve(x, 2))
    kernel, bias = convolutions.popleft()
    x = graph.add(
        "Conv", x, kernel.reshape(128, 32, 10, 5), bias, strides=[1, 2], pads=[0, 2, 0, 2]
    )
    return graph.add("Transpose", graph.add("Reshape", graph.add("Relu", x), [128, -1]))


def _bottleneck(graph: Graph, x: str, norms: _Weights, convolutions: _Weights) -> str:
    """Normalise, rectify and project. relu(ax + b) is a clip of x, with a and b folded onward."""
    a, b = _affine(*norms.popleft())
    knee = -b / a
    x = graph.add("Max", x, np.where(a > 0, knee, -np.inf))
    if (a < 0).any():
        x = graph.add("Min", x, np.where(a < 0, knee, np.inf))
    kernel, *bias = convolutions.popleft()
    return _linear(graph, x, kernel[..., 0] * a, sum(bias, kernel[..., 0] @ b))


def _masked_layer(graph: Graph, x: str, dilation: int, convolutions: _Weights) -> str:
    """Apply a time-delay layer times its context-aware mask."""
    (local,), squeeze, excite = (convolutions.popleft() for _ in range(3))
    spliced = graph.add("Gather", graph.add("Pad", x, [0, 0, 1, 0]), f"taps{dilation}")
    y = graph.add("MatMul", graph.add("Flatten", spliced), local.T.reshape(-1, len(local)))
    context = graph.add("Relu", _linear(graph, graph.add("MatMul", "pooling", x), *squeeze))
    mask = graph.add("Sigmoid", _linear(graph, context, *excite))
    return graph.add("Mul", y, graph.add("Gather", mask, "segment"))


def _pooled(graph: Graph, x: str, norms: _Weights, convolutions: _Weights) -> str:
    """Project the mean and the unbiased standard deviation over the rows."""
    mean = graph.add("ReduceMean", x, axes=[0])
    squares = graph.add("ReduceSumSquare", graph.add("Sub", x, mean), axes=[0])
    freedom = graph.add("Cast", graph.add("Sub", graph.add("Size", "segment"), 1), to=1)
    deviation = graph.add("Sqrt", graph.add("Div", squares, freedom))
    (kernel,), (a, b) = convolutions.popleft(), _affine(*norms.popleft())
    statistics = graph.add("Concat", mean, deviation, axis=1)
    return _linear(graph, statistics, kernel[..., 0] * a[:, None], b)


def _linear(graph: Graph, x: str, kernel: NDArray, bias: NDArray) -> str:
    return graph.add("Gemm", x, kernel.reshape(len(bias), -1), bias, transB=1)


def _affine(
    scale: NDArray, shift: NDArray, mean: NDArray, variance: NDArray
) -> tuple[NDArray, NDArray]:
    a = scale / np.sqrt(variance + _EPSILON)
    return a, shift - a * mean
