"""The three things asked of Whisper's network: a window's language, its tokens, and their times."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

from bnspkid.core.audio import Audio
from bnspkid.core.timeline import Span
from bnspkid.text.whisper.tokenizer import Tokenizer

CONTEXT = 30.0  # seconds that the encoder takes
SMALL = 768  # the width of that size
FRAME = 0.02  # seconds per row of the encoder's output


@dataclass(frozen=True, eq=False)
class Encoded:
    states: Any  # in the network's own form
    duration: float  # of the sound, without the padding
    width: int  # of the model
    step: int = 1  # frames from one row of the states to the next


@dataclass(frozen=True)
class Aligned:
    edges: NDArray  # (tokens + 1,) seconds: token i lies between edges i and i + 1
    log_probabilities: NDArray  # (tokens,)


@dataclass(frozen=True)
class Decoded:
    tokens: list[int]
    log_probability: float  # per token
    no_speech: float  # the network's own probability that nobody speaks
    aligned: Aligned | None = None  # if it came at no cost


class Network(Protocol):
    tokenizer: Tokenizer
    window: float  # seconds of speech that are best encoded at once
    batch: int  # windows that are best decoded at once

    def encode(self, audio: Audio, *, hasty: bool = False) -> Encoded:
        """Encode up to 30 s; if `hasty`, perhaps in less time and with a few more errors."""

    def languages(self, window: Encoded, parts: Sequence[Span]) -> NDArray:
        """Return the probabilities of `tokenizer.languages`, in a row for each part alone."""

    def decode(self, windows: Sequence[Encoded], opening: list[int], beam: int) -> list[Decoded]:
        """Decode each window with no text before it: an error can't spread to the next."""

    def go_on(
        self, window: Encoded, opening: list[int], before: list[int], count: int
    ) -> list[int]:
        """Return the likeliest tokens after those `before`, one by one, and `count` at most."""

    def align(self, window: Encoded, opening: list[int], tokens: list[int]) -> Aligned:
        """Time and score the given tokens."""

    def score(
        self, window: Encoded, opening: list[int], before: list[int], tokens: list[int]
    ) -> NDArray:
        """Return the log probability of each of the tokens, after those `before`."""


def frames_of(span: Span, frame: float = FRAME) -> slice:
    """Return the encoder's rows for a span of a window; at least one."""
    first = min(round(span.start / frame), round(CONTEXT / frame) - 1)
    return slice(first, max(round(span.end / frame), first + 1))
