"""Match a name as it was heard or read to the spellings that can be trusted."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from rapidfuzz import fuzz, process

from bnspkid.core.names import Person
from bnspkid.core.people import Directory
from bnspkid.text import languages
from bnspkid.text.first_names import first_names
from bnspkid.text.languages import PARTICLES, other_forms
from bnspkid.text.sounds import sound_distance
from bnspkid.text.tokens import Tokens, name_tokens

Keys = tuple[str, ...]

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
    short, long = sorted((ours, theirs), key=len)
    if language and languages.language(language).two_surnames and _lacks_surname(short, long):
        return _OTHER_FORM
    if len(ours) == len(theirs) > 1 and ours[0] != theirs[0]:
        if theirs[0] in other_forms(ours[0]):
            return _OTHER_FORM + _differing_sounds(ours[1:], theirs[1:], language)
        if are_two_first_names(ours[0], theirs[0], language):
            return 1.0
    return _differing_sounds(ours, theirs, language)


@dataclass(frozen=True, slots=True)
class Match:
    start: int  # token indices; `tokens.words` maps them to words
    stop: int
    name: str  # as the directory writes it, even if an alias was said


class Spellings:
    """Searches a directory, or any names, by what is heard. A search costs little at any size.

    >>> trusted = Spellings(["Simon Tivolle", "Anna Meyer", "Anna Mayer"])
    >>> trusted.best("simon tival"), trusted.best("Anna Mayer"), trusted.best("Anna Moyer")
    ('Simon Tivolle', 'Anna Mayer', None)
    """

    def __init__(self, people: Directory | Iterable[str | Person]) -> None:
        if not isinstance(people, Directory):
            people = Directory(tuple(Person(p) if isinstance(p, str) else p for p in people))
        self.directory = people
        self.forms: dict[Keys, str] = {}  # the tokens of each name and alias, to the name
        for person in people.people:
            self.forms.setdefault(name_tokens(person.name), person.name)
        for person in people.people:
            for alias in (alias for alias in person.aliases if people.find(alias) == person):
                self.forms.setdefault(name_tokens(alias), person.name)
        self.forms.pop((), None)
        self._forms = list(self.forms)
        self._letters = [_letters(form) for form in self._forms]

    @cached_property
    def longest(self) -> dict[str, int]:
        """The number of tokens in the longest name that starts with each key."""
        return {form[0]: len(form) for form in sorted(self._forms, key=len)}

    @cached_property
    def last_keys(self) -> frozenset[str]:
        return frozenset(form[-1] for form in self._forms)

    def find(self, tokens: Tokens) -> list[Match]:
        """Return the longest exact matches from left to right. None runs across punctuation.

        >>> from bnspkid.text.tokens import tokenize
        >>> people = Spellings([Person("Jean-Luc Noël"), Person("Robert Li", ("Bob Li",))])
        >>> [match.name for match in people.find(tokenize("jean luc noel, BOB LI's".split()))]
        ['Jean-Luc Noël', 'Robert Li']
        """
        matches: list[Match] = []
        longest = self.longest
        for start, key in enumerate(tokens.keys):
            if key not in longest or (matches and start < matches[-1].stop):
                continue
            for stop in range(min(start + longest[key], len(tokens)), start, -1):
                name = self.forms.get(tokens.keys[start:stop])
                if name is not None and _unbroken(tokens, start, stop):
                    matches.append(Match(start, stop, name))
                    break
        return matches

    def bearers(self, part: Keys) -> set[str]:
        """Return who is listed or hinted with this first name or surname; two stand for many."""
        if len(part) == 1 and part in self._holding.get(part[0], ()):
            owner = self.forms[part]
            if name_tokens(owner) != part:  # a one-word alias settles who is meant
                return {owner}
        names = set()
        for key in (part[0], *other_forms(part[0])):
            for form in self._holding.get(key, ()):
                if part in name_parts(form):
                    names.add(self.forms[form])
                if len(names) > 1:
                    return names
        return names

    @cached_property
    def _holding(self) -> dict[str, list[Keys]]:
        holding = defaultdict(list)
        for form, name in self.forms.items():
            if self.directory.closed or self.directory.is_hinted(name):
                for key in form:
                    holding[key].append(form)
        return holding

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
        if (name := self.forms.get(name_tokens(heard))) is not None:
            return name, 0.0
        distances: dict[str, float] = {}
        for form in (self._forms[at] for at in shortlist):
            name = self.forms[form]
            written = name if name_tokens(name) == form else " ".join(form)
            distances[name] = min(name_distance(heard, written, language), distances.get(name, 1))
        (least, name), (second, _), *_ = sorted(
            [(distance, name) for name, distance in distances.items()] + [(2.0, "")] * 2
        )
        return (name, least) if least <= within and second - least >= _CLEAR_LEAD else None


@lru_cache(maxsize=1 << 14)
def name_parts(keys: Keys) -> dict[Keys, bool]:
    """Return the ways to call somebody by less than their full name; True for a first name."""
    if keys and keys[-1] in SUFFIXES:
        keys = keys[:-1]
    if len(keys) < 2:
        return {keys: True}
    parts = {keys[at:]: False for at in range(1, len(keys)) if len(keys[at]) > 1}
    if len(keys) > 2 and len(keys[-2]) > 2 and keys[-2] not in PARTICLES:
        parts[keys[-2:-1]] = False  # the first of two surnames
    for at in range(1, len(keys)):
        if len(keys[at - 1]) > 1 and (at == 1 or keys[at - 1] not in PARTICLES):
            parts[keys[:at]] = True
    return parts | {(other,): True for other in other_forms(keys[0])}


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


def _unbroken(tokens: Tokens, start: int, stop: int) -> bool:
    """Allow hyphens, an initial's full stop and the comma before "Jr"."""
    return all(
        tokens.marks[at] in ("", "-") or len(tokens.keys[at]) == 1 or tokens.keys[at + 1] == "jr"
        for at in range(start, stop - 1)
    )


def _lacks_surname(short: Keys, long: Keys) -> bool:
    """Tell whether one name is the other without its second surname or a given name."""
    rest = iter(long)
    return 1 < len(short) < len(long) and short[0] in long[:2] and all(k in rest for k in short)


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


def are_two_surnames(one: str, other: str, language: str | None) -> bool:
    """Tell whether two full names end in common surnames that sound different.

    >>> are_two_surnames("Jo Chen", "Jo Chin", "en"), are_two_surnames("Jo Lee", "Jo Li", "en")
    (True, False)
    """
    ours, theirs = (name_tokens(name)[-1] for name in (one, other))
    common = {ours, theirs} <= first_names().surnames
    return common and sound_distance(ours, theirs, language) > _WEAK_VOWEL
