"""Fit logistic regression on hashed features, and score each row as if it had not been seen."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bnspkid.experiments.training.forking import forked_map
from bnspkid.text.context.linear import BITS, Linear, sigmoid

FOLDS = 3

_BATCH = 2048
_EPOCHS = 4
_MOST_FEATURES = 200_000  # those with the greatest weights, which bounds a model's size


@dataclass(frozen=True)
class Pace:
    """Adagrad's settings. With few epochs they also do the regularising."""

    rate: float
    damping: float  # the first sum of squares, which keeps the weights of rare features small


def fit_linear(
    features: NDArray,
    targets: NDArray,
    weights: NDArray,
    shows: NDArray,
    folds: NDArray,
    *,
    pace: Pace,
    least_shows: int,
    seed: int,
) -> tuple[Linear, NDArray]:
    """Return the model, and each row's logits from a model that saw none of its fold.

    Shapes: features (rows, n), targets (rows, outputs), the others (rows,), with a show's
    rows together. A feature that is in fewer than `least_shows` shows gets no weight.
    """
    kept = _widespread(features, shows, least_shows)
    numbers = np.full(1 << BITS, len(kept), np.int32)
    numbers[kept] = np.arange(len(kept))
    columns = numbers[features]

    def fit(fold: int) -> tuple[NDArray, NDArray]:
        rows = np.random.default_rng([seed, fold]).permutation(np.flatnonzero(folds != fold))
        return _adagrad(columns, targets, weights, rows, len(kept) + 1, pace)

    *partial, (matrix, bias) = forked_map(fit, range(FOLDS + 1))  # no row is in the last fold
    held_out = np.zeros(targets.shape, np.float32)
    for fold, (own, own_bias) in enumerate(partial):
        held_out[folds == fold] = _one_hot(columns[folds == fold], len(own)) @ own + own_bias
    sizes = np.abs(matrix[:-1]).max(axis=1)
    telling = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_FEATURES])
    width = np.array(features.shape[1])
    return Linear(kept[telling].astype(np.uint32), matrix[telling], bias, width), held_out


def _widespread(features: NDArray, shows: NDArray, least: int) -> NDArray:
    counts = np.zeros(1 << BITS, np.int32)
    for block in np.split(features, np.flatnonzero(np.diff(shows)) + 1):
        counts[block.ravel()] += 1  # once, however often a feature repeats
    return np.flatnonzero(counts >= least)


def _one_hot(columns: NDArray, width: int) -> NDArray:
    from scipy.sparse import csr_array

    starts = np.arange(len(columns) + 1, dtype=np.int32) * columns.shape[1]
    ones = np.ones(columns.size, np.float32)
    return csr_array((ones, columns.ravel(), starts), shape=(len(columns), width))


def _adagrad(
    columns: NDArray, targets: NDArray, weights: NDArray, rows: NDArray, width: int, pace: Pace
) -> tuple[NDArray, NDArray]:
    """Return the weights, averaged over the last epoch, and the bias. The last column is void."""
    prior = (weights[rows] @ targets[rows] + 0.5) / (weights[rows].sum() + 1)
    bias = np.log(prior / (1 - prior)).astype(np.float32)
    matrix = np.zeros((width, targets.shape[1]), np.float32)
    squares = np.full_like(matrix, pace.damping)
    average = np.zeros_like(matrix)
    parts = np.array_split(rows, max(len(rows) // _BATCH, 20))
    batches = [(_one_hot(columns[at], width), targets[at], weights[at, None]) for at in parts]
    for epoch in range(_EPOCHS):
        for inputs, wanted, weight in batches:
            gradient = inputs.T @ (weight * (sigmoid(inputs @ matrix + bias) - wanted))
            gradient[-1] = 0
            squares += gradient**2
            matrix -= pace.rate * gradient / np.sqrt(squares)
            if epoch == _EPOCHS - 1:
                average += matrix
    return average / len(batches), bias
