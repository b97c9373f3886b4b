"""Viterbi decoding when any state may follow any other, at one price."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def viterbi(log_likelihoods: NDArray, penalty: ArrayLike) -> NDArray:
    """Return the best state of each row of (steps, states), less `penalty` for each change.

    `penalty` is a number, or one for each step: the price of a change on entering it.

    >>> viterbi(np.array([[0, -3], [-1, 0], [0, -3], [-9, 0]]), 2).tolist()
    [0, 0, 0, 1]
    """
    steps = len(log_likelihoods)
    path = np.zeros(steps, int)
    if not steps:
        return path
    prices = np.broadcast_to(penalty, steps).tolist()
    totals = np.array(log_likelihoods, np.float64)  # of the best path that ends in each state
    for before, now, price in zip(totals, totals[1:], prices[1:], strict=False):
        now += np.maximum(before, before[before.argmax()] - price)
    leaders, best = totals.argmax(axis=1), totals.max(axis=1)
    state = leaders[-1]
    for step in range(steps - 1, 0, -1):
        path[step] = state
        if best[step - 1] - totals[step - 1, state] > prices[step]:
            state = leaders[step - 1]
    path[0] = state
    return path


def runs(path: NDArray) -> list[tuple[int, int, int]]:
    """Return the first step, the step after the last, and the state of each constant stretch.

    >>> runs(np.array([4, 4, 1]))
    [(0, 2, 4), (2, 3, 1)]
    """
    starts = np.flatnonzero(np.r_[len(path) > 0, path[1:] != path[:-1]]).tolist()
    ends = [*starts[1:], len(path)]
    return list(zip(starts, ends, path[starts].tolist(), strict=False))
