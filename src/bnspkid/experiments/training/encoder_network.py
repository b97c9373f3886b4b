"""The text encoder in torch: a BERT that also sees the other columns, and its ONNX graph.

Weights are rounded to a few levels, about 3.4 bits each once deflated, so that the model fits in
the wheel. Training can run on the rounded weights, and so makes up for the rounding.
"""

import zlib
from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from bnspkid.embedding.graph import Graph
from bnspkid.text.context.cues import OUTPUTS
from bnspkid.text.context.passages import COLUMNS, PLACES, VALUES

_EPSILON = 1e-12
_STEP = 0.42  # between two levels, in standard deviations of a row
_WIDEST = 63  # processors without VNNI add two products in 16 bits


def levels(matrix: Tensor) -> tuple[Tensor, Tensor]:
    """Return whole numbers, and the step that each row's are multiples of."""
    step = _STEP * matrix.norm(dim=-1, keepdim=True) / matrix.shape[-1] ** 0.5 + 1e-9
    return (matrix / step).round_().clamp_(-_WIDEST, _WIDEST), step


def _rounded(matrix: Tensor) -> Tensor:
    """Gradients pass as if nothing had been rounded (Bengio et al. 2013)."""
    return matrix - matrix.detach() + torch.mul(*levels(matrix.detach()))


class Layer(nn.Module):
    def __init__(self, weights: Mapping[str, Tensor], prefix: str, heads: int) -> None:
        super().__init__()

        def pair(name: str) -> nn.ParameterList:
            return nn.ParameterList(weights[f"{prefix}{name}.{k}"] for k in ("weight", "bias"))

        self.heads = heads
        self.query, self.key, self.value = (
            pair(f"attention.self.{name}") for name in ("query", "key", "value")
        )
        self.mixed, self.first_norm = map(
            pair, ("attention.output.dense", "attention.output.LayerNorm")
        )
        self.wider, self.narrower, self.second_norm = map(
            pair, ("intermediate.dense", "output.dense", "output.LayerNorm")
        )

    def forward(self, asking: Tensor, states: Tensor, hidden: Tensor, rounded: bool) -> Tensor:
        def linear(x: Tensor, own: nn.ParameterList) -> Tensor:
            return functional.linear(x, _rounded(own[0]) if rounded else own[0], own[1])

        query, key, value = (
            linear(x, own).view(*x.shape[:2], self.heads, -1).transpose(1, 2)
            for x, own in ((asking, self.query), (states, self.key), (states, self.value))
        )
        scores = query / query.shape[-1] ** 0.5 @ key.transpose(2, 3) + hidden
        attended = scores.softmax(dim=-1) @ value  # torch's fused form is slow on a CPU
        x = _norm(asking + linear(attended.transpose(1, 2).flatten(2), self.mixed), self.first_norm)
        changed = linear(functional.gelu(linear(x, self.wider)), self.narrower)
        return _norm(x + changed, self.second_norm)

    def write(self, graph: Graph, asking: str, states: str) -> str:
        def linear(x: str, own: nn.ParameterList) -> str:
            whole, step = (part.numpy() for part in levels(own[0]))
            matrix = whole.T.astype(np.int8)
            return graph.add(
                "com.microsoft.DynamicQuantizeMatMul", x, matrix, step[:, 0], "", own[1].numpy()
            )

        parts = linear(asking, self.query), linear(states, self.key), linear(states, self.value)
        attended = graph.add("com.microsoft.MultiHeadAttention", *parts, num_heads=self.heads)
        x = graph.add("Add", asking, linear(attended, self.mixed))
        x = _write_norm(graph, x, self.first_norm)
        changed = linear(graph.add("com.microsoft.Gelu", linear(x, self.wider)), self.narrower)
        return _write_norm(graph, graph.add("Add", x, changed), self.second_norm)


class Reader(nn.Module):
    """Map passages to logits. `vectors` has a row for each symbol of the vocabulary."""

    def __init__(
        self, weights: Mapping[str, Tensor], heads: int, layers: int, vectors: Tensor
    ) -> None:
        super().__init__()
        weights = {name: tensor.float().clone() for name, tensor in weights.items()}
        places = weights["embeddings.position_embeddings.weight"][1 : PLACES + 1]
        places = places + weights["embeddings.token_type_embeddings.weight"][0]
        self.symbols, self.places = nn.Parameter(vectors.clone()), nn.Parameter(places)
        self.columns = nn.Parameter(torch.zeros((len(COLUMNS) - 2) * VALUES, vectors.shape[1]))
        self.norm = nn.ParameterList(
            weights[f"embeddings.LayerNorm.{key}"] for key in ("weight", "bias")
        )
        self.layers = [Layer(weights, f"encoder.layer.{n}.", heads) for n in range(layers)]
        self.add_module("stack", nn.ModuleList(self.layers))  # so that torch finds their weights
        self.head = nn.Linear(vectors.shape[1], len(OUTPUTS))
        self.offsets = np.r_[0, PLACES + VALUES * np.arange(len(COLUMNS) - 2)]

    def forward(self, passages: Tensor, lengths: Tensor, *, rounded: bool) -> Tensor:
        """Take the shapes (passages, symbols, columns) and (passages,)."""
        words = functional.embedding(passages[..., 0], self.symbols)
        table = torch.cat([self.places, self.columns])
        rows = passages[..., 1:] + torch.as_tensor(self.offsets, device=passages.device)
        known = table.new_zeros(*rows.shape[:2], len(table)).scatter_(2, rows, 1) @ table
        words = _rounded(words) if rounded else words
        states = _norm(words + known, self.norm)
        states = states.to(known.dtype)  # narrower under autocast
        padding = torch.arange(rows.shape[1], device=rows.device) >= lengths[:, None, None, None]
        hidden = -1e4 * padding.to(known.dtype)
        for layer in self.layers:
            asking = states[:, :1] if layer is self.layers[-1] else states
            states = layer(asking, states, hidden, rounded)
        return self.head(states[:, 0]).float()

    def deflated_graph(self) -> NDArray:
        """Return the graph for one passage of shape (symbols, columns)."""
        self.cpu().requires_grad_(False)
        graph = Graph()
        passage = graph.input("passage", ["symbols", len(COLUMNS)], np.int16)
        symbol, others = graph.several(
            "Split", 2, graph.add("Cast", passage, to=7), np.array([1, len(COLUMNS) - 1]), axis=1
        )
        whole, step = (part.numpy() for part in levels(self.symbols))
        words = graph.add("Cast", graph.add("Gather", whole.astype(np.int8), symbol), to=1)
        words = graph.add("Mul", words, graph.add("Gather", step, symbol))
        table = torch.cat([self.places, self.columns]).half().numpy()
        known = graph.add("Gather", table, graph.add("Add", others, self.offsets))
        known = graph.add("ReduceSum", graph.add("Cast", known, to=1), np.array([1]))
        states = graph.add("Transpose", graph.add("Add", words, known), perm=[1, 0, 2])
        states = _write_norm(graph, states, self.norm)
        for layer in self.layers[:-1]:
            states = layer.write(graph, states, states)
        first = graph.add("Gather", states, np.array([0]), axis=1)
        states = graph.add("Squeeze", self.layers[-1].write(graph, first, states), np.array([0]))
        logits = graph.add("Gemm", states, self.head.weight.numpy().T, self.head.bias.numpy())
        deflater = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
        content = graph.serialize(logits, {"columns": " ".join(COLUMNS)})
        return np.frombuffer(deflater.compress(content) + deflater.flush(), np.uint8)


def _norm(x: Tensor, own: nn.ParameterList) -> Tensor:
    return functional.layer_norm(x, x.shape[-1:], own[0], own[1], _EPSILON)


def _write_norm(graph: Graph, x: str, own: nn.ParameterList) -> str:
    return graph.add("LayerNormalization", x, own[0].numpy(), own[1].numpy(), epsilon=_EPSILON)
