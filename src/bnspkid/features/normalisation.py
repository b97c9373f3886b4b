"""Removing the channel from (frames, dimensions) features, one column at a time.

A sliding window is centred on its frame, and shifted to keep its length near the edges.
"""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

THREE_SECONDS = 301  # frames
_LEAST_VARIANCE = 1e-8
_BLOCK = 2048  # frames ranked at once


def standardise(features: NDArray) -> NDArray:
    """Give each column zero mean and unit variance.

    >>> standardise(np.array([[1.0], [5.0]])).round(3).tolist()
    [[-1.0], [1.0]]
    """
    if not len(features):
        return features
    centred = features - features.mean(axis=0, dtype=np.float64).astype(features.dtype)
    variance = np.square(centred).mean(axis=0, dtype=np.float64)
    return centred / np.sqrt(variance + _LEAST_VARIANCE).astype(features.dtype)


def standardise_sliding(features: NDArray, *, window: int = THREE_SECONDS) -> NDArray:
    """Standardise each frame by the mean and variance of the `window` frames around it.

    >>> standardise_sliding(np.arange(9.0)[:, None], window=3)[1:4, 0].tolist()
    [0.0, 0.0, 0.0]
    """
    if len(features) <= window:
        return standardise(features)
    wide = features - features.mean(axis=0, dtype=np.float64)
    mean = _moving_average(wide, window)
    variance = np.maximum(_moving_average(wide**2, window) - mean**2, 0)
    return ((wide - mean) / np.sqrt(variance + _LEAST_VARIANCE)).astype(features.dtype)


def warp(features: NDArray, *, window: int = THREE_SECONDS) -> NDArray:
    """Warp features (Pelecanos and Sridharan 2001).

    Each value becomes the standard normal quantile of its rank among the `window` frames
    around it.

    >>> warp(np.array([[1.0], [900.0], [2.0]])).round(2).ravel().tolist()
    [-0.97, 0.97, 0.0]
    """
    window = min(window, len(features))
    half, count = window // 2, len(features) - window + 1  # frames whose window is centred
    below = np.zeros(features.shape, np.uint16)
    below[:half] = (features[:half, None] > features[:window]).sum(axis=1)
    below[half + count :] = (features[half + count :, None] > features[-window:]).sum(axis=1)
    for first in range(0, count, _BLOCK):
        last = min(first + _BLOCK, count)
        centre, ranks = features[half + first : half + last], below[half + first : half + last]
        for offset in range(window):
            ranks += centre > features[first + offset : last + offset]
    quantiles = [NormalDist().inv_cdf((rank + 0.5) / window) for rank in range(window)]
    return np.array(quantiles, features.dtype)[below]


def _moving_average(values: NDArray, window: int) -> NDArray:
    sums = np.pad(np.cumsum(values, axis=0), ((1, 0), (0, 0)))
    averages = (sums[window:] - sums[:-window]) / window
    return np.pad(averages, ((window // 2, (window - 1) // 2), (0, 0)), mode="edge")
