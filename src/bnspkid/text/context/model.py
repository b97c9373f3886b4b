"""The trained parts of the context model, their file, and the way from a talk to its pairs."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.errors import ModelError
from bnspkid.storage.models import SHIPPED, load_model, save_model
from bnspkid.text.context.cast import gather
from bnspkid.text.context.cues import cue_features
from bnspkid.text.context.encoder import Encoder
from bnspkid.text.context.finder import choose, proposals, span_features
from bnspkid.text.context.forest import Forest
from bnspkid.text.context.guesses import Guess, without_coin_tosses
from bnspkid.text.context.lexicon import FOREIGN, Lexicon, Reading
from bnspkid.text.context.linear import Linear, sigmoid
from bnspkid.text.context.links import pointing
from bnspkid.text.context.mentions import Mention, find_mentions
from bnspkid.text.context.pairs import Pairs, describe_pairs, with_rivalry
from bnspkid.text.context.roles import with_roles
from bnspkid.text.context.talk import Talk
from bnspkid.text.spelling import Spellings

CONTENDER = -5.5  # the first round's logit below which a pair is dropped

_PRECISION = 1 / 64  # of the linear weights in a file
_RELEASED_WIDTHS = {"finder.width": 31, "cues.width": 132}  # files of release 0.1 state none


@dataclass(frozen=True)
class ContextModel:
    lexicons: Mapping[str, Lexicon]  # by language
    finder: Linear  # a span: is it a full name?
    cues: Linear  # a mention: whom does it point to?
    first_round: Forest  # a pair: is this speaker that person?
    second_round: Forest  # the same, knowing the rivals' scores
    features: tuple[str, ...] | None  # of a pair; None for a file of release 0.1
    encoder: Encoder | None = None
    path: Path = Path()

    def mentions(
        self, talk: Talk, language: str, spellings: Spellings
    ) -> tuple[Reading, list[Mention]]:
        """Return the kinds of the tokens, and the places where people are named."""
        lexicon = self.lexicons.get(language) or Lexicon.from_text(talk.tokens)
        reading = lexicon.read(talk.tokens, talk.edges[:-1])
        spans = proposals(talk, reading)
        logits = self.finder.logits(span_features(talk, reading, spans))[:, 0]
        found = choose(talk, reading, spans, logits)
        return reading, find_mentions(talk, reading, found, spellings, language)

    def guesses(self, talk: Talk, language: str, spellings: Spellings) -> list[Guess]:
        """Score the plausible pairs of a speaker and a person who is mentioned."""
        language = language if language in self.lexicons else FOREIGN
        reading, mentions = self.mentions(talk, language, spellings)
        if not mentions:
            return []
        if self.features and "roles" in self.features:
            mentions = with_roles(talk, reading, mentions, language)
        logits = self.cues.logits(cue_features(talk, reading, mentions, language))
        if self.encoder and self.encoder.language == language:
            logits = self.encoder.revised(talk, reading, mentions, logits)
        cues = sigmoid(logits)
        cast = gather(talk, mentions, cues, spellings, language)
        pairs = describe_pairs(talk, reading, mentions, cues, cast, spellings.directory, language)
        pairs = self._own_features(pairs)
        logits = self.first_round.logits(pairs.features)
        kept = logits > CONTENDER
        probabilities = sigmoid(self.second_round.logits(with_rivalry(pairs, logits)[kept]))
        chances = pointing(talk, np.array([mention.start for mention in mentions]), cues)
        chances += 0.01 * cues[:, -1:]
        guesses = [
            Guess(
                talk.labels[speaker],
                cast[candidate],
                probability,
                [(float(chances[at, speaker]), mentions[at]) for at in cast[candidate].mentions],
            )
            for speaker, candidate, probability in zip(
                pairs.speakers[kept], pairs.candidates[kept], probabilities.tolist(), strict=True
            )
        ]
        return without_coin_tosses(guesses, talk)

    def _own_features(self, pairs: Pairs) -> Pairs:
        if self.features is None:
            return pairs.only(pairs.names[: pairs.names.index("list_size") + 1])
        if unknown := sorted(set(self.features) - set(pairs.names)):
            raise ModelError(f"{self.path}: needs the feature {unknown[0]}; upgrade bnspkid")
        return pairs.only(self.features)

    def save(self, path: Path) -> None:
        arrays: dict[str, NDArray] = {}
        for language, lexicon in self.lexicons.items():
            words = sorted(lexicon.kinds)
            arrays[f"{language}.words"] = np.array(words, np.uint32)
            arrays[f"{language}.kinds"] = np.array([lexicon.kinds[w] for w in words], np.uint8)
        for part in ("finder", "cues", "first_round", "second_round"):
            arrays |= {f"{part}.{name}": array for name, array in vars(getattr(self, part)).items()}
        for part in ("finder", "cues"):
            weights = np.round(arrays[f"{part}.weights"] / _PRECISION) * _PRECISION + 0.0  # no -0
            arrays[f"{part}.weights"] = weights.astype(np.float16)
        metadata: dict[str, object] = {"languages": list(self.lexicons), "features": self.features}
        if self.encoder:
            arrays |= {
                f"encoder.{k}": getattr(self.encoder, k) for k in ("words", "graph", "blend")
            }
            metadata["encoder"] = self.encoder.language
        save_model(path, "context", arrays, metadata, deflate=True)

    @classmethod
    def load(cls, path: Path) -> "ContextModel":
        arrays, metadata = load_model(path, "context")
        arrays = {name: np.array(width) for name, width in _RELEASED_WIDTHS.items()} | arrays

        def part(prefix: str) -> dict[str, NDArray]:
            own = (name for name in arrays if name.startswith(f"{prefix}."))
            return {name.removeprefix(f"{prefix}."): arrays[name] for name in own}

        lexicons = {}
        for language in metadata["languages"]:
            words, kinds = (part(language)[name].tolist() for name in ("words", "kinds"))
            lexicons[language] = Lexicon(language, dict(zip(words, kinds, strict=True)))
        return cls(
            lexicons,
            Linear(**part("finder")),
            Linear(**part("cues")),
            Forest(**part("first_round")),
            Forest(**part("second_round")),
            tuple(metadata.get("features") or ()) or None,
            Encoder(metadata["encoder"], **part("encoder"), path=path) if part("encoder") else None,
            path,
        )


@cache
def shipped_model() -> ContextModel:
    return ContextModel.load(SHIPPED / "context.safetensors")
