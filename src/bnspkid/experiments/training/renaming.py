"""Give a script's speakers other names, since a few people speak in most training shows."""

import re
from collections.abc import Iterable
from functools import cache
from random import Random

from bnspkid.text.first_names import first_names
from bnspkid.text.languages import other_forms


class Renaming:
    """Replace the words of two-word names by common ones, in any text or label.

    A first name keeps its gender, and one that may be said in a familiar form stays.

    >>> swap = Renaming(["Michael Novak"], "en", Random(0))
    >>> swap("Michael Novak's view") == f"Michael {swap('Novak')}'s view" != "Michael Novak's view"
    True
    """

    def __init__(self, names: Iterable[str], language: str, random: Random) -> None:
        self._words: dict[str, str] = {}
        for first, last in (name.split() for name in names if re.fullmatch(r"\w\w+ \w\w+", name)):
            self._words[last] = random.choice(_surnames()).title()
            gender = first_names().gender(first, language)
            if gender and not other_forms(first.lower()):
                self._words[first] = random.choice(_first_names(gender, language)).title()
        self._pattern = re.compile(rf"\b(?:{'|'.join(self._words)})\b")

    def __call__(self, text: str) -> str:
        return self._pattern.sub(lambda word: self._words[word[0]], text) if self._words else text


@cache
def _surnames() -> list[str]:
    return sorted(first_names().surnames)


@cache
def _first_names(gender: str, language: str) -> list[str]:
    """List each name once for each country's list that holds it."""
    base = first_names()
    suitable = (key for key in base.rows if base.gender(key, language) == gender)
    return [key for key in suitable for _ in range(base.spread(key))]
