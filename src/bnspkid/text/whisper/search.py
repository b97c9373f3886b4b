"""Beam search over a batch of windows. A beam of one is greedy decoding."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from bnspkid.text.whisper.faults import before_loop

_LONGEST = 224  # tokens in a window's text, as in training
_LOOP_CHECK = 16  # tokens between two looks for a loop, which ends a text


class Stepper(Protocol):
    def step(self, windows: Sequence[int], parents: Sequence[int], tokens: NDArray) -> NDArray:
        """Extend the last step's texts `parents` by a token, and rate the tokens after it.

        `windows` are the places, in the last step, of the windows that go on.
        """


@dataclass
class _Beam:
    texts: list[tuple[float, list[int]]] = field(default_factory=lambda: [(0.0, [])])
    ended: list[tuple[float, list[int]]] = field(default_factory=list)  # per token

    def extend(self, rated: NDArray, size: int, end: int) -> list[int]:
        """Keep the likeliest continuations, and return their parents; none if the search ends."""
        options = [
            (score + float(rated[row, token]), row, token)
            for row, (score, _) in enumerate(self.texts)
            for token in _best(rated[row], size + (size > 1))
        ]
        texts: list[tuple[float, list[int]]] = []
        parents = []
        for rank, (score, row, token) in enumerate(sorted(options, reverse=True)):
            text = [*self.texts[row][1], token]
            looping = len(text) % _LOOP_CHECK == 0 and len(before_loop(text)) < len(text)
            if token == end or looping or len(text) == _LONGEST:
                if rank < size:
                    self.ended.append((score / len(text), text[: len(text) - (token == end)]))
            elif len(texts) < size:
                texts.append((score, text))
                parents.append(row)
        if not texts or len(self.ended) >= size:
            return []
        spare = size - len(texts)  # every window has as many texts
        self.texts = texts + [(-np.inf, texts[0][1])] * spare
        return parents + parents[:1] * spare


def search(stepper: Stepper, first: NDArray, size: int, end: int) -> list[tuple[float, list[int]]]:
    """Return each window's best text and its log probability per token.

    `first` rates the first token of each window; shape (windows, vocabulary).
    """
    beams = [_Beam() for _ in first]
    live, rated = beams, first
    while True:
        rows = len(rated) // len(live)
        parents = [
            [at * rows + row for row in beam.extend(rated[at * rows :][:rows], size, end)]
            for at, beam in enumerate(live)
        ]
        kept = _compact([bool(own) for own in parents])
        if not kept:
            return [max(beam.ended) for beam in beams]
        live = [live[at] for at in kept]
        tokens = np.array([[text[-1]] for beam in live for _, text in beam.texts])
        rated = stepper.step(kept, [row for at in kept for row in parents[at]], tokens)


def _best(rated: NDArray, count: int) -> list[int]:
    """Return the likeliest tokens. For so few, this is several times as fast as a partition."""
    left, tokens = rated.copy() if count > 1 else rated, list[int]()
    for _ in range(count):
        left[tokens] = -np.inf
        tokens.append(int(left.argmax()))
    return tokens


def _compact(goes_on: Sequence[bool]) -> list[int]:
    """Return the places of the windows that go on, with the last ones moved into the holes."""
    count = sum(goes_on)
    late = [at for at in range(count, len(goes_on)) if goes_on[at]]
    return [at if goes_on[at] else late.pop() for at in range(count)]
