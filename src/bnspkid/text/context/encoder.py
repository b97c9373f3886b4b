"""A small fine-tuned text encoder, which reads again the mentions that may point to a speaker."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.errors import ModelError
from bnspkid.core.runtime import parallel_map
from bnspkid.embedding.network import Network
from bnspkid.text.context.lexicon import Reading
from bnspkid.text.context.mentions import Mention
from bnspkid.text.context.passages import COLUMNS, Passages
from bnspkid.text.context.talk import Talk

_WORTH_READING = -3.2  # the cues' logit for the speaker's own, the next or the previous name


def worth_reading(logits: NDArray) -> NDArray:
    """Return the mentions that the cues alone don't rule out."""
    return np.flatnonzero(logits[:, :3].max(axis=1) > _WORTH_READING)


def blended(cues: NDArray, read: NDArray, blend: NDArray) -> NDArray:
    """Weigh the cues' logits and the encoder's. `blend` has their weights and a bias, by output."""
    return blend[0] * cues + blend[1] * read + blend[2]


@dataclass(frozen=True)
class Encoder:
    language: str
    words: NDArray  # the vocabulary
    graph: NDArray  # the bytes of an ONNX graph, deflated
    blend: NDArray  # (3, outputs)
    path: Path = Path()

    def revised(
        self, talk: Talk, reading: Reading, mentions: Sequence[Mention], logits: NDArray
    ) -> NDArray:
        """Return the cues' logits, of shape (mentions, outputs), joined with the encoder's."""
        chosen, logits = worth_reading(logits), logits.copy()
        if len(chosen):
            passages = Passages(talk, reading, mentions, self.words)
            read = self.read([passages[at] for at in chosen])
            logits[chosen] = blended(logits[chosen], read, self.blend)
        return logits

    def read(self, passages: Sequence[NDArray]) -> NDArray:
        """Run each passage alone: in a batch, the others would change its rounding."""
        return np.vstack(list(parallel_map(self._network, passages)))

    @cached_property
    def _network(self) -> Network:
        try:
            network = Network(self.path, zlib.decompress(self.graph.tobytes()))
        except zlib.error as error:
            raise ModelError(f"{self.path}: its text encoder is damaged") from error
        if network.metadata.get("columns") != " ".join(COLUMNS):
            raise ModelError(f"{self.path}: its text encoder reads other columns; train it again")
        return network
