"""How much a few words look like a person's name, whatever their case.

A small neural network judges from what is known of each word: how common it is as a first name, as
a surname, as an ordinary word and in the names of places and bodies, and what its letters are like.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from math import log1p
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.errors import ModelError
from bnspkid.storage.models import SHIPPED, load_model
from bnspkid.text.first_names import first_names
from bnspkid.text.languages import PARTICLES, language
from bnspkid.text.screen.terms import HONORIFICS

KIND = "caption-names"
STEPS = 16  # of a stored count's natural logarithm
BUCKETS = 1 << 15  # for runs of letters


class Uses(NamedTuple):
    """What is known of a word. Counts are logarithms."""

    given: float
    surname: float
    ordinary: float
    placed: float  # capitalised after "in" or "the"
    letters: float  # the log odds that a word so spelt is a name
    title: float
    body: float  # it is a word such as "university"


FEATURES = (
    *(f"{word}_{use}" for word in ("first", "inner", "last") for use in Uses._fields),
    "opens_with_initial",
    "initials",
    "particles",
    "words",
    "last_is_short",
)
_NO_WORD = Uses(0, 0, 0, 0, 0, 0, 0)


def hashed(text: str) -> int:
    return crc32(text.encode())


def letter_runs(key: str) -> list[int]:
    """Return the buckets of a word's runs of two to four letters."""
    word = f"<{key}>"
    return [
        hashed(word[at : at + n]) % BUCKETS for n in (2, 3, 4) for at in range(len(word) - n + 1)
    ]


class Namehood:
    """The model. It holds words as hashes, and no person's full name.

    >>> judge = namehood()
    >>> judge.odds(("maria", "novak")) > 0 > judge.odds(("peace", "corps"))
    True
    """

    def __init__(self, arrays: Mapping[str, NDArray]) -> None:
        self.arrays = arrays
        self.uses = lru_cache(maxsize=1 << 16)(self._look_up)

    def odds(self, keys: Sequence[str]) -> float:
        """Return the log odds of a name, where names and other lines are equally common."""
        arrays = self.arrays
        hidden = np.tanh(self.features(keys) @ arrays["hidden"] + arrays["hidden_bias"])
        return float(hidden @ arrays["output"] + arrays["output_bias"][0])

    def is_place(self, keys: Sequence[str]) -> bool:
        """Tell a well-known place or body, such as Santa Fe, however its letters are spaced."""
        return _row(self.arrays["places"], "".join(keys)) is not None

    def features(self, keys: Sequence[str], unfamiliar: Iterable[str] = ()) -> NDArray:
        """Describe two or more tokens. Training has some words be `unfamiliar` as names."""
        particles = [key for key in keys[1:-1] if key in PARTICLES]
        words = [key for key in keys if len(key) > 1 and key not in particles] or [keys[-1]]
        uses = [
            self.uses(key)._replace(given=0, surname=0) if key in unfamiliar else self.uses(key)
            for key in words
        ]
        opens = len(keys[0]) == 1 or len(words) == 1
        inner = min(uses[not opens : -1], key=_likeness, default=_NO_WORD)
        counts = opens, sum(len(key) == 1 for key in keys), len(particles), len(words)
        first = _NO_WORD if opens else uses[0]
        return np.array([*first, *inner, *uses[-1], *counts, len(keys[-1]) < 3], np.float32)

    def _look_up(self, key: str) -> Uses:
        row = _row(self.arrays["words"], key)
        counts = [0, 0, 0] if row is None else (self.arrays["counts"][row] / STEPS).tolist()
        surname, ordinary, placed = counts
        return Uses(
            2 * log1p(first_names().spread(key)),
            surname,
            ordinary,
            placed,
            float(np.clip(self.arrays["letters"][letter_runs(key)].sum(), -6, 6)),
            key in HONORIFICS,
            key in language().organisations,
        )


def _likeness(uses: Uses) -> float:
    return uses.given + uses.surname + uses.letters - 2 * uses.ordinary - uses.placed


def _row(hashes: NDArray, text: str) -> int | None:
    wanted = np.uint32(hashed(text))
    row = int(hashes.searchsorted(wanted))
    return row if row < len(hashes) and hashes[row] == wanted else None


@cache
def namehood() -> Namehood:
    """Load the shipped model, once."""
    path = SHIPPED / f"{KIND}.safetensors"
    arrays, metadata = load_model(path, KIND)
    if tuple(metadata["features"]) != FEATURES:
        raise ModelError(f"{path}: made by another version of bnspkid; train it again")
    return Namehood(arrays)
