"""A show's voice vectors: made once, for clustering, the gallery, merging and the archive."""

from dataclasses import dataclass

from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class VoiceVectors:
    """A vector for each of some stretches of one voice. They are tied to times, not to speakers,
    so they still hold when turns are cut again or corrected.
    """

    spans: NDArray  # (pieces, 2): start and end in seconds
    vectors: NDArray  # (pieces, dimensions)
