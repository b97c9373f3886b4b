"""What kind of word each token is. This is how names are told from words in any case."""

from bisect import bisect_right
from collections.abc import Container, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from bnspkid.text import languages
from bnspkid.text.context.talk import BLANK
from bnspkid.text.first_names import first_names
from bnspkid.text.languages import PARTICLES
from bnspkid.text.tokens import Tokens

FOREIGN = "und"  # any language that a model has no lexicon for


class Kind(IntEnum):
    UNKNOWN = 0  # which most people's names are
    PROPER = 1  # capitalised, and not a person: places, bodies, months, titles
    EITHER = 2  # often capitalised, and often not
    RARE = 3
    ORDINARY = 4
    FREQUENT = 5
    FUNCTION = 6  # among the commonest words
    PARTICLE = 7
    LETTER = 8
    NUMBER = 9
    TITLE = 10


class Shape(IntEnum):
    CASELESS = 0  # the whole text is in one case
    LOWER = 1
    OPENING = 2  # capitalised at the start of a sentence
    CAPITAL = 3
    UPPER = 4


class Mark(IntEnum):
    NONE = 0
    HYPHEN = 1
    COMMA = 2
    STOP = 3
    QUESTION = 4
    UNPUNCTUATED = 5  # the whole text has no punctuation


_MARKS = {"": Mark.NONE, "-": Mark.HYPHEN, ",": Mark.COMMA, ".": Mark.STOP, "?": Mark.QUESTION}
_ALWAYS_CAPITAL = frozenset({"I", "I'm", "I'd", "I'll", "I've", "Im", "Ive", "OK"})  # and no names
_FEWEST_CAPITALS = 0.003  # share of the tokens, inside sentences
_FEWEST_MARKS = 0.01
_SPREADS = (1, 2, 5)  # national lists that hold a first name


@dataclass(frozen=True)
class Reading:
    """Columns of small integers, with one entry per token."""

    words: NDArray  # the word's hash if it is in the lexicon, else a small number for its kind
    kinds: NDArray
    spread: NDArray  # as a first name: 0 if it is none, up to 3 if it is used in many countries
    endings: NDArray  # a hash of an unknown word's last two letters
    shapes: NDArray
    marks: NDArray

    @property
    def sorts(self) -> NDArray:
        """The kind, the spread as a first name and the shape, as one number."""
        return (self.kinds * 4 + self.spread) * len(Shape) + self.shapes

    @cached_property
    def first_name(self) -> NDArray:
        return self.spread > 0

    @cached_property
    def joined(self) -> NDArray:
        """Whether no punctuation follows."""
        return (self.marks <= Mark.HYPHEN) | (self.marks == Mark.UNPUNCTUATED)

    @cached_property
    def cased(self) -> bool:
        return bool(self.shapes.any())

    @property
    def punctuated(self) -> bool:
        return not (self.marks == Mark.UNPUNCTUATED).any()


class Lexicon:
    """The kinds of a language's common words, by `word_hash`. It holds no people's names."""

    def __init__(self, language: str, kinds: Mapping[int, int]) -> None:
        self.language = language
        self.kinds = kinds
        self.titles = languages.language(language).titles
        self._code = lru_cache(maxsize=1 << 17)(self._look_up)

    @classmethod
    def from_text(cls, tokens: Tokens) -> "Lexicon":
        """Make do in a language with no lexicon: a word that is ever in one case is ordinary."""
        written = set(zip(tokens.keys, tokens.texts, strict=True))
        lower = (key for key, text in written if shape_of(text) != Shape.CAPITAL)
        return cls(FOREIGN, dict.fromkeys(map(word_hash, lower), Kind.ORDINARY))

    def read(self, tokens: Tokens, turn_starts: NDArray) -> Reading:
        codes = np.fromiter(map(self._code, tokens.keys), np.int64, len(tokens))
        marks = np.fromiter(map(_MARKS.__getitem__, tokens.marks), np.int16, len(tokens))
        opening = np.roll(marks >= Mark.STOP, 1)
        opening[turn_starts] = True
        kinds = (codes & 15).astype(np.int16)
        if np.sum(marks >= Mark.COMMA) <= _FEWEST_MARKS * np.sum(kinds != Kind.NUMBER):
            marks[marks != Mark.HYPHEN] = Mark.UNPUNCTUATED
        return Reading(
            words=(codes >> 16).astype(np.uint32),
            kinds=kinds,
            spread=(codes >> 4 & 3).astype(np.int16),
            endings=(codes >> 6 & 1023).astype(np.int16),
            shapes=_shapes(tokens, opening, kinds),
            marks=marks,
        )

    def _look_up(self, key: str) -> int:
        """Pack the word (32 bits), its ending (10), its spread (2) and kind (4)."""
        spread = bisect_right(_SPREADS, first_names().spread(key))
        listed = self.language != FOREIGN and (word_hash(key) in self.kinds or key in self.titles)
        kind = _evident_kind(key, self.titles) or self.kinds.get(word_hash(key), Kind.UNKNOWN)
        word = word_hash(self.language + key) if listed else kind * 2 + (spread > 0)
        ending = word_hash(key[-2:]) & 1023 if kind == Kind.UNKNOWN and not spread else 0
        return word << 16 | ending << 6 | spread << 4 | kind


def word_hash(key: str) -> int:
    return crc32(key.encode())


def _evident_kind(key: str, titles: Container[str]) -> Kind | None:
    if key == BLANK or not key.replace("'", "").isalpha():
        return Kind.NUMBER
    if key in titles:
        return Kind.TITLE
    if key in PARTICLES:
        return Kind.PARTICLE
    return Kind.LETTER if len(key) == 1 else None


@lru_cache(maxsize=1 << 17)
def shape_of(text: str) -> Shape:
    if text.islower() or text in _ALWAYS_CAPITAL or not any(map(str.isupper, text)):
        return Shape.LOWER
    return Shape.UPPER if len(text) > 1 and text.isupper() else Shape.CAPITAL


def _shapes(tokens: Tokens, opening: NDArray, kinds: NDArray) -> NDArray:
    shapes = np.fromiter(map(shape_of, tokens.texts), np.int16, len(tokens))
    shapes[opening & (shapes == Shape.CAPITAL)] = Shape.OPENING
    capitals = np.sum((shapes >= Shape.CAPITAL) & (kinds < Kind.FUNCTION))
    lower = np.sum((shapes == Shape.LOWER) & (kinds != Kind.NUMBER))
    words = np.sum(kinds != Kind.NUMBER)
    if capitals <= _FEWEST_CAPITALS * words or lower < 0.05 * words:
        shapes[:] = Shape.CASELESS
    return shapes
