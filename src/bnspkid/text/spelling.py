"""Match a name as it was heard or read to the spellings that can be trusted."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from rapidfuzz import fuzz, process

from bnspkid.core.names import Person
from bnspkid.text.first_names import first_names
from bnspkid.text.languages import other_forms
from bnspkid.text.name_list import NameList
from bnspkid.text.sounds import sound_distance
from bnspkid.text.tokens import name_tokens

SAME_PERSON = 0.15  # the greatest `name_distance` between two spellings of one name
SUFFIXES = frozenset({"jr", "junior", "sr", "senior", "ii", "iii"})

_OTHER_FORM = 0.08  # the distance of a nickname, or of a middle name left out
_HOMOPHONES = 0.025  # Michel and Michèle
_WEAK_VOWEL = 0.06  # Karen and Karin, but not Tim and Tom
_CLEAR_LEAD = 0.03  # over the second nearest person
_LIKE_LETTERS = 62  # percent; spellings that share less are not compared by sound
_SHORTLIST = 6
_BLOCK = 64  # names compared with the whole list at once


def name_distance(first: str, second: str, language: str | None = None) -> float:
    """Return 0 for one spelling, a little for a slip, and up to 1 for different people.

    Only the words that differ count, so a long first name excuses no other surname.

    >>> name_distance("Simon Tival", "Simon Tivolle") < SAME_PERSON
    True
    >>> name_distance("Eric Novak", "Erica Novak")
    1.0
    """
    ours, theirs = name_tokens(first), name_tokens(second)
    if _letters(ours) == _letters(theirs):
        return 0.0
    if not ours or not theirs or (ours[-1] in SUFFIXES) != (theirs[-1] in SUFFIXES):
        return 1.0
    if _lacks_middle(first, second) or _lacks_middle(second, first):
        return _OTHER_FORM
    if len(ours) == len(theirs) > 1 and ours[0] != theirs[0]:
        if theirs[0] in other_forms(ours[0]):
            return _OTHER_FORM + _differing_sounds(ours[1:], theirs[1:], language)
        if are_two_first_names(ours[0], theirs[0], language):
            return 1.0
    return _differing_sounds(ours, theirs, language)


class Spellings:
    """Trusted names, to be found from a near spelling.

    >>> trusted = Spellings(["Simon Tivolle", "Anna Meyer", "Anna Mayer"])
    >>> trusted.best("simon tival"), trusted.best("Anna Mayer"), trusted.best("Anna Moyer")
    ('Simon Tivolle', 'Anna Mayer', None)
    """

    def __init__(self, people: Iterable[str | Person]) -> None:
        self.exact = NameList(Person(p) if isinstance(p, str) else p for p in people)
        self._forms = list(self.exact.forms)
        self._letters = [_letters(form) for form in self._forms]

    def best(self, heard: str, language: str | None = None) -> str | None:
        """Return the trusted name that was meant, or None if none is near or two are."""
        match = self.nearest([heard], language)[0]
        return match[0] if match else None

    def nearest(
        self, heard: Sequence[str], language: str | None = None, within: float = SAME_PERSON
    ) -> list[tuple[str, float] | None]:
        """Return for each name the one trusted name that is clearly nearest, and its distance."""
        matches = []
        for at in range(0, len(heard), _BLOCK):
            block = heard[at : at + _BLOCK]
            likeness = letter_likeness([_letters(name_tokens(n)) for n in block], self._letters)
            for name, row in zip(block, likeness, strict=True):
                like = np.flatnonzero(row)
                shortlist = like[np.argsort(100 - row[like], kind="stable")[:_SHORTLIST]]
                matches.append(self._choose(name, shortlist.tolist(), language, within))
        return matches

    def _choose(
        self, heard: str, shortlist: list[int], language: str | None, within: float
    ) -> tuple[str, float] | None:
        if (name := self.exact.forms.get(name_tokens(heard))) is not None:
            return name, 0.0
        distances: dict[str, float] = {}
        for form in (self._forms[at] for at in shortlist):
            name = self.exact.forms[form]
            written = name if name_tokens(name) == form else " ".join(form)
            distances[name] = min(name_distance(heard, written, language), distances.get(name, 1))
        (least, name), (second, _), *_ = sorted(
            [(distance, name) for name, distance in distances.items()] + [(2.0, "")] * 2
        )
        return (name, least) if least <= within and second - least >= _CLEAR_LEAD else None


def letter_likeness(rows: Sequence[str], columns: Sequence[str]) -> np.ndarray:
    """Return the percentage of letters that each pair shares; 0 if too few to sound alike."""
    return process.cdist(
        rows, columns, scorer=fuzz.ratio, score_cutoff=_LIKE_LETTERS, dtype=np.uint8
    )


def _letters(keys: Sequence[str]) -> str:
    return "".join(keys).replace("'", "")


def _differing_sounds(ours: Sequence[str], theirs: Sequence[str], language: str | None) -> float:
    while min(len(ours), len(theirs)) > 1 and ours[0] == theirs[0]:
        ours, theirs = ours[1:], theirs[1:]
    while min(len(ours), len(theirs)) > 1 and ours[-1] == theirs[-1]:
        ours, theirs = ours[:-1], theirs[:-1]
    whole = sound_distance(_letters(ours), _letters(theirs), language)
    if len(ours) != len(theirs):
        return whole
    pairs = zip(ours, theirs, strict=True)  # with a slip in each word, the worse one counts too
    return (whole + max(sound_distance(a, b, language) for a, b in pairs)) / 2


def _lacks_middle(short: str, long: str) -> bool:
    ours, theirs = (
        [name_tokens(word) for word in name.replace("_", " ").split()] for name in (short, long)
    )
    if not len(ours) == 2 < len(theirs) or ours[1] != theirs[-1]:
        return False
    return ours[0] == theirs[0] or "".join(ours[0]) in other_forms("".join(theirs[0]))


@lru_cache(maxsize=1 << 12)
def are_two_first_names(ours: str, theirs: str, language: str | None) -> bool:
    """Tell Mark from Mike and Eric from Erica, but not Jon from John."""
    base = first_names()
    spread = min(base.spread(ours), base.spread(theirs))
    if not spread or ours == theirs:
        return False
    distance = sound_distance(ours, theirs, language)
    if {base.gender(ours, language), base.gender(theirs, language)} == {"female", "male"}:
        return language == "en" or distance > _HOMOPHONES or ours[:-2] not in theirs
    return spread > 1 and distance > _WEAK_VOWEL
