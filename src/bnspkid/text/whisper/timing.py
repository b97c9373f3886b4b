"""The times of tokens, from where the decoder's attention lay as it wrote each."""

import numpy as np
from numpy.typing import NDArray

_SMOOTHING = 2  # frames on each side


def first_frames(attention: NDArray, opening: int = 0, step: int = 1) -> NDArray:
    """Return the frame at which each token starts, from attention of shape (heads, tokens, frames).

    This is dynamic time warping, a token at a time: each takes a run of frames, which may begin on
    the last frame of the token before. The `opening` tokens get no time, but they draw off the
    attention that the others would seem to pay to frames that none of them is about. Frames
    that lie a longer `step` apart need less smoothing.
    """
    attention = attention / (attention.sum(axis=2, keepdims=True) + 1e-20)
    attention -= attention.mean(axis=1, keepdims=True)
    attention /= np.sqrt(np.mean(attention**2, axis=1, keepdims=True)) + 1e-20
    edge = _SMOOTHING // step
    gains = np.pad(attention[:, opening:].mean(axis=0), ((0, 0), (edge, edge)), "edge")
    frames = attention.shape[2]
    gains = np.mean([gains[:, at : at + frames] for at in range(2 * edge + 1)], axis=0)
    totals = np.cumsum(gains, axis=1, dtype=np.float64)
    best, entries, diagonals = totals[0], [], []
    for total, gain in zip(totals[1:], gains[1:], strict=True):
        earlier = np.concatenate([[-np.inf], best[:-1]])
        diagonals.append(earlier >= best)
        entries.append(np.maximum(earlier, best) - (total - gain))
        best = np.maximum.accumulate(entries[-1]) + total
    starts, last = np.zeros(len(totals), int), frames - 1
    for token in range(len(totals) - 1, 0, -1):
        starts[token] = entries[token - 1][: last + 1].argmax()
        last = starts[token] - diagonals[token - 1][starts[token]]
    return starts
