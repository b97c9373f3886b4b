"""People's names, and the labels of speakers who have none."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache

_ANONYMOUS = re.compile(
    r"(?i)(speaker|spk|spkr|locuteur|inconnue?|unknown|voice|s|l)[ _#-]*\d+|(.*_)?spk\d+"
    r"|inconnu_.*|.*speaker#.+|inconnue?|unknown|\d+|(speaker|spk|spkr|locuteur)[ _#-]*[a-z]"
    r"|(speaker|spk|spkr)[ _#-]+[a-z]{2}"
)
# Unicode takes no accent off these letters.
_STROKED = str.maketrans(dict(zip("øłđðħıŧæœþ", [*"olddhit", "ae", "oe", "th"], strict=True)))
_PUNCTUATION = str.maketrans("-_.,", "    ", "'")


@dataclass(frozen=True, slots=True)
class Person:
    """Somebody who may speak or be spoken of.

    >>> Person("Robert Ray", aliases=("Bob Ray",)).aliases
    ('Bob Ray',)
    """

    name: str
    aliases: tuple[str, ...] = ()
    fields: Mapping[str, str] = field(default_factory=dict, compare=False)  # such as role and party


def anonymous(number: int) -> str:
    return f"speaker#{number}"


def is_anonymous(label: str) -> bool:
    """Tell a diarizer's or annotator's placeholder, such as `SPEAKER_01`, from a name."""
    return _ANONYMOUS.fullmatch(label) is not None


def tidy_name(label: str) -> str:
    """Write a name with single spaces and composed accents.

    >>> tidy_name("Jane_Doe ")
    'Jane Doe'
    """
    return " ".join(unicodedata.normalize("NFC", label).replace("_", " ").split())


@lru_cache(maxsize=1 << 18)
def name_key(name: str) -> str:
    """Return what all the ways to write one name share: no case, accents or punctuation.

    >>> name_key("Jean-Marie_LE_PEN") == name_key("Jean-Marie Le Pen")
    True
    """
    if name.isascii():
        return " ".join(name.lower().translate(_PUNCTUATION).split())
    plain = re.sub("[\u0300-\u036f'’ʼ]", "", unicodedata.normalize("NFKD", name.casefold()))
    return " ".join(re.sub(r"[-_.,‐‑–]", " ", plain.translate(_STROKED)).split())


def nearest(word: str, choices: Iterable[str]) -> str:
    """Return the end of an error message that suggests the likeliest choice, or lists them."""
    choices = sorted(choices)
    for match in get_close_matches(word, choices, n=1):
        return f"; did you mean {match}?"
    return f"; choose from {', '.join(choices)}" if 0 < len(choices) <= 25 else ""
