"""Cut words into tokens that are the same whatever the case, accents and punctuation."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from bnspkid.core.names import name_key
from bnspkid.text.languages import language

SENTENCE_ENDS = frozenset(".?")

_PIECE = re.compile(
    r"""(?ix)
    ( (?<![^\W_]) (?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu) ' (?=\w\w|[aàyu]|$)  # l', d', qu'
    | 's (?![^\W_])                                                         # Maria's, here's
    | [^\W_]+ (?: '(?!s(?![^\W_])) [^\W_]+ )*                               # O'Brien, I'm
    )"""
)
_APOSTROPHES = str.maketrans("’ʼ`", "'''")
_HYPHENS = frozenset("-‐‑")


@dataclass(frozen=True)
class Tokens:
    """Parallel columns, with one entry per token."""

    keys: tuple[str, ...] = ()  # no case or accents; an apostrophe only in "l'" and "'s"
    texts: tuple[str, ...] = ()  # as written, without the punctuation around
    marks: tuple[str, ...] = ()  # what follows: "", ",", ".", "?", or "-" inside a compound
    words: tuple[int, ...] = ()  # the index of the word that holds the token

    def __len__(self) -> int:
        return len(self.keys)


def tokenize(words: Iterable[str]) -> Tokens:
    """Split off elisions, possessives and the parts of compounds. Punctuation becomes marks.

    >>> tokens = tokenize("Merci d'Écouter Jean-Luc , M. O'Brien's".split())
    >>> tokens.keys
    ('merci', "d'", 'ecouter', 'jean', 'luc', 'm', 'obrien', "'s")
    >>> tokens.marks
    ('', '', '', '-', ',', '', '', '')
    """
    pieces: list[tuple[str, str, str]] = []
    indices: list[int] = []
    for index, word in enumerate(words):
        leading, parts = _split(word)
        if leading and pieces and pieces[-1][2] not in SENTENCE_ENDS:
            pieces[-1] = (*pieces[-1][:2], leading)
        for part in parts:
            pieces.append(part)
            indices.append(index)
    if not pieces:
        return Tokens()
    keys, texts, marks = zip(*pieces, strict=True)
    return Tokens(keys, texts, marks, tuple(indices))


def name_tokens(name: str) -> tuple[str, ...]:
    """Return the keys that a name has when it is spoken.

    >>> name_tokens("Valéry_Giscard d’Estaing")
    ('valery', 'giscard', "d'", 'estaing')
    """
    if name.isascii() and name.replace(" ", "").isalpha():  # most of a long list
        return tuple(name.lower().split())
    return tuple(part[0] for word in name.replace("_", " ").split() for part in _split(word)[1])


@lru_cache(maxsize=1 << 17)
def _split(word: str) -> tuple[str, tuple[tuple[str, str, str], ...]]:
    """Return the mark that belongs to the word before, and each token's key, text and mark."""
    leading, *rest = _PIECE.split(unicodedata.normalize("NFC", word).translate(_APOSTROPHES))
    if not rest:
        return _mark(leading), ()
    parts = []
    for at in range(0, len(rest), 2):
        text, after = rest[at : at + 2]
        key = text.lower() if "'" in (text[0], text[-1]) else name_key(text)
        if after in _HYPHENS and at + 2 < len(rest):
            parts.append((key, text, "-"))
        else:
            parts.append((key, text, _mark(after.removeprefix(".") if _is_short(text) else after)))
    return "-" if leading in _HYPHENS else "", tuple(parts)  # Whisper writes "Jean", "-Luc"


def _is_short(text: str) -> bool:
    """Tell whether a full stop after this word marks an abbreviation or an initial."""
    initial = len(text) == 1 and text.isupper() and text != "I"
    return initial or text.lower() in language().abbreviations


def _mark(punctuation: str) -> str:
    if "?" in punctuation:
        return "?"
    if any(sign in punctuation for sign in ".!…"):
        return "."
    return "," if any(sign in punctuation for sign in ",;:-–—)") else ""
