"""Logistic regression on hashed features."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

BITS = 24

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 over the golden ratio (Fibonacci hashing)


def hashed(templates: Sequence[Sequence[NDArray]]) -> NDArray:
    """Turn each template, a conjunction of integer columns, into one feature per row.

    Columns of shape (rows, n) give a bag of n features that share their weights. The result has
    the shape (rows, features). A template's place in the list is part of the trained model.
    """
    features = []
    for number, columns in enumerate(templates, 1):
        state = np.full((1, 1), number << 40, np.uint64)
        for column in columns:
            state = (
                state + (column if column.ndim == 2 else column[:, None]).astype(np.uint64)
            ) * _MIXER
            state ^= state >> np.uint64(29)
        features.append((state * _MIXER >> np.uint64(64 - BITS)).astype(np.uint32))
    return np.hstack(features)


def sigmoid(logits: NDArray) -> NDArray:
    return 0.5 + 0.5 * np.tanh(logits / 2)


@dataclass(frozen=True)
class Linear:
    features: NDArray  # (n,) sorted; any other feature has no weight
    weights: NDArray  # (n, outputs)
    bias: NDArray  # (outputs,)
    width: NDArray  # () the columns of features that it was trained on; later ones are newer

    def logits(self, features: NDArray) -> NDArray:
        """Score rows of hashed features; shape (rows, outputs)."""
        features = features[:, : int(self.width)]
        at = np.searchsorted(self.features, features).clip(max=len(self.features) - 1)
        seen = (self.features[at] == features).astype(np.float32)
        return np.einsum("rf,rfo->ro", seen, self.weights[at]) + self.bias
