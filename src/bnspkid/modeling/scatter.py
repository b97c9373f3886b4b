"""Covariances of labelled vectors, and the linear maps built on them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bnspkid.core.errors import InputError


def normalise_length(vectors: NDArray) -> NDArray:
    """Scale each row to length one; a row of zeros stays as it is.

    >>> normalise_length(np.array([[3, 4], [0, 0]])).tolist()
    [[0.6, 0.8], [0.0, 0.0]]
    """
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def class_means(vectors: NDArray, labels: ArrayLike) -> tuple[NDArray, NDArray, NDArray]:
    """Return each class's mean and size, and the index of each vector's class."""
    _, index, sizes = np.unique(np.asarray(labels), return_inverse=True, return_counts=True)
    if len(sizes) < 2 or sizes.max() < 2:
        raise InputError("training needs two speakers or more, and one with several pieces")
    sums = np.zeros((len(sizes), vectors.shape[1]))
    np.add.at(sums, index, vectors)
    return sums / sizes[:, None], sizes, index


def within_covariance(vectors: NDArray, labels: ArrayLike) -> NDArray:
    """Return the pooled, unbiased covariance about the class means."""
    means, sizes, index = class_means(vectors, labels)
    residuals = vectors - means[index]
    return residuals.T @ residuals / (len(vectors) - len(sizes))


def shrink(covariance: NDArray, share: float) -> NDArray:
    """Move a covariance by `share` of the way to the sphere of the same trace."""
    sphere = np.eye(len(covariance)) * np.trace(covariance) / len(covariance)
    return (1 - share) * covariance + share * sphere


def whitener(covariance: NDArray) -> NDArray:
    """Return the symmetric inverse square root of a covariance."""
    variances, axes = np.linalg.eigh(covariance)
    return (axes / np.sqrt(np.maximum(variances, 1e-10 * variances[-1]))) @ axes.T


def diagonalise(between: NDArray, within: NDArray) -> tuple[NDArray, NDArray]:
    """Return ψ, falling, and the columns A such that A' within A = I and A' between A = diag ψ."""
    white = whitener(within)
    ratios, axes = np.linalg.eigh(white @ between @ white)
    return np.maximum(ratios[::-1], 0), white @ axes[:, ::-1]
