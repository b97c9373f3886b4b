"""A show's voice vectors: made once, for clustering, the gallery, merging and the archive."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.timeline import Span

_MOSTLY = 0.8  # of a piece, which must lie in some spans to be theirs


@dataclass(frozen=True, eq=False)
class VoiceVectors:
    """A vector for each of some stretches of one voice.

    They are tied to times, not to speakers, so they still hold when turns are cut again or
    corrected.

    >>> vectors = VoiceVectors(np.array([[0, 2], [2, 4], [7, 9]]), np.eye(3), np.zeros(3))
    >>> vectors.inside([Span(0.1, 3), Span(6, 12)]).spans.tolist()
    [[0, 2], [7, 9]]
    """

    spans: NDArray  # (pieces, 2): start and end in seconds
    vectors: NDArray  # (pieces, dimensions), of unit length
    narrow: NDArray  # (pieces,): from 0 for full band to 1 for the telephone's

    @property
    def seconds(self) -> NDArray:
        return self.spans[:, 1] - self.spans[:, 0]

    def inside(self, spans: Sequence[Span]) -> "VoiceVectors":
        """Return the pieces that lie in the spans, which are in order and do not overlap."""
        edges = np.ravel([(0, 0), *((span.start, span.end) for span in spans)])
        passed = np.cumsum([0, 0, *(step for span in spans for step in (0, span.duration))])
        starts, ends = np.interp(self.spans.T, edges, passed)
        kept = ends - starts >= _MOSTLY * self.seconds
        return VoiceVectors(self.spans[kept], self.vectors[kept], self.narrow[kept])

    def __add__(self, other: "VoiceVectors") -> "VoiceVectors":
        if not (len(self.spans) and len(other.spans)):
            return self if len(self.spans) else other
        both = zip(vars(self).values(), vars(other).values(), strict=True)
        return VoiceVectors(*map(np.concatenate, both))


NO_VECTORS = VoiceVectors(np.zeros((0, 2)), np.zeros((0, 0), np.float32), np.zeros(0))
