"""Find the names that label people in a caption, among job titles, headlines and credits.

A label is a name that fills a field of a line, but for the titles around it. A name inside a
headline ("Merkel meets Barack Obama") is not one, even if it is on the list.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bnspkid.text.context.finder import LONGEST, written
from bnspkid.text.context.lexicon import Kind, Lexicon
from bnspkid.text.first_names import first_names
from bnspkid.text.languages import PARTICLES
from bnspkid.text.screen.titles import CREDITS, HONORIFICS, JOBS, LEAD_INS, QUALIFIERS, is_job
from bnspkid.text.spelling import SUFFIXES
from bnspkid.text.tokens import Tokens, tokenize

CLEAR, DOUBTFUL, UNLIKE = 2, 1, 0  # how much some words look like a person's name

_FIELDS = re.compile(r"[,;|/•·\t()\[\]–—:]|\s-\s|\s{3,}|\s(?:and|et|&)\s", re.IGNORECASE)
_NICKNAME = re.compile(r'(?<=\w )["“«]\s*\w+\s*["”»] (?=\w)')
_SUFFIX_COMMA = re.compile(r",(?=\s*(?:jr|sr)\b)", re.IGNORECASE)
_QUOTATION = re.compile(r'["“«]|:\s*\S+\s+\S+\s+\S')
_VERB_ENDINGS = ("ed", "es", "ing", "ns", "ts", "ks", "ls", "ds", "rs", "ys", "ps", "ms", "ws")
_DIGITS = str.maketrans("0158", "oisb")


@dataclass(frozen=True)
class Label:
    """Words that stand where a name would."""

    name: str
    look: int
    described: bool  # a title goes with it
    secondary: bool  # it follows a name or a job title, as an employer does


def read_labels(text: str, lexicons: Sequence[Lexicon]) -> Iterator[Label]:
    """Yield what may be names in one caption. `lexicons` tell the ordinary words."""
    fields = [(row, field) for row, line in enumerate(text.splitlines()) for field in _fields(line)]
    jobs = [is_job(field.keys) for _, field in fields]
    named_row = None
    for at, (row, field) in enumerate(fields):
        kinds = _kinds(field, lexicons)
        start, stop = _without_titles(field.keys, kinds)
        if not 0 < stop - start <= LONGEST + 2:
            continue
        look = _look(field, start, stop, kinds)
        described = stop - start < len(field) or any(jobs[at + 1 : at + 2])
        after_job = at > 0 and jobs[at - 1] and named_row is not None
        secondary = not described and (after_job or named_row not in (None, row))
        yield Label(_spelt(field, start, stop), look, described, secondary)
        if look == CLEAR or (look and described):
            named_row = row


def _fields(line: str) -> list[Tokens]:
    """Cut a line at its separators. A credit or a quotation labels nobody."""
    line = _SUFFIX_COMMA.sub("", _NICKNAME.sub("", line.replace("_", " ")))
    fields = [tokenize(map(_mended, part.split())) for part in _FIELDS.split(line)]
    fields = [field for field in fields if len(field)]
    if not fields or fields[0].keys[0] in CREDITS:
        return []
    lead_in = any(fields[0].keys == words for words in LEAD_INS)
    titled = any(is_job(field.keys) for field in fields) and '"' not in line and "«" not in line
    return [] if _QUOTATION.search(line) and not (lead_in or titled) else fields


def _mended(word: str) -> str:
    """Undo OCR's commonest slips: a digit in a word, and "l" for "I" among capitals.

    >>> _mended("N0VAK"), _mended("MARlA"), _mended("Wi1son"), _mended("2012")
    ('NOVAK', 'MARIA', 'Wilson', '2012')
    """
    digits = sum(map(str.isdigit, word))
    capitals = word.replace("l", "").isupper() and sum(map(str.isupper, word)) > 2
    if 0 < 2 * digits < len(word) - 1:
        word = (word if capitals else word.replace("1", "l")).translate(_DIGITS)
    return word.replace("l", "I").upper() if capitals else word


def _kinds(field: Tokens, lexicons: Sequence[Lexicon]) -> Mapping[str, int]:
    starts = np.zeros(1, int)
    kinds = np.max([lexicon.read(field, starts).kinds for lexicon in lexicons], axis=0)
    return dict(zip(field.keys, kinds.tolist(), strict=True))


def _without_titles(keys: tuple[str, ...], kinds: Mapping[str, int]) -> tuple[int, int]:
    """Return the tokens left between "Former Prime Minister" and "Senior Political Editor"."""

    def qualifies(key: str) -> bool:
        proper = kinds[key] in (Kind.PROPER, Kind.EITHER) and key not in first_names()
        return proper or key in QUALIFIERS or key in JOBS

    start = max((len(words) for words in LEAD_INS if keys[: len(words)] == words), default=0)
    for at in range(start, len(keys) - 2):
        if keys[at] in HONORIFICS:
            start = at + 1
        elif not qualifies(keys[at]):
            break
    stop = next((at for at in range(start + 2, len(keys)) if _is_title(keys, at)), len(keys))
    while start + 2 < stop < len(keys) and qualifies(keys[stop - 1]):
        stop -= 1
    return start, stop


def _is_title(keys: Sequence[str], at: int) -> bool:
    """Tell a job from a surname such as Le Maire."""
    return keys[at] in JOBS and not (at == len(keys) - 1 and keys[at - 1] in PARTICLES)


def _look(field: Tokens, start: int, stop: int, kinds: Mapping[str, int]) -> int:
    base = first_names()
    keys = [key for key in field.keys[start:stop] if key not in SUFFIXES]
    if len(keys) < 2 or not all(key.rstrip("'").isalpha() for key in keys) or len(keys[-1]) < 2:
        return UNLIKE
    if set(field.marks[start : stop - 1]) == {"-"}:
        return UNLIKE
    first, *rest = keys
    if len(first) < 2:  # J.D. Lund is a name, and J. Lund only a part of one
        return DOUBTFUL if len(rest) == 2 and len(rest[0]) < 2 else UNLIKE
    inner = [
        key
        for before, key in pairwise(keys[:-1])
        if len(key) > 1 and key not in base and PARTICLES.isdisjoint((before, key))
    ]
    if len(inner) > 2 or any(kinds[k] > Kind.PROPER and k not in base.surnames for k in inner):
        return UNLIKE
    last, plain_first = rest[-1], kinds[first] != Kind.UNKNOWN
    if _is_title(keys, len(keys) - 1) or first in JOBS or (plain_first and first not in base):
        return UNLIKE
    if last in base.surnames or last in base:
        two_words = plain_first and kinds[last] != Kind.UNKNOWN  # Virginia Beach, Bill Price
        return CLEAR if first in base and not two_words else DOUBTFUL
    if kinds[last] != Kind.UNKNOWN:
        return DOUBTFUL if first in base and not inner else UNLIKE
    if last.endswith(_VERB_ENDINGS):
        return UNLIKE if inner and PARTICLES.isdisjoint(rest) else DOUBTFUL  # Ann Lee testifies
    return CLEAR if first in base else DOUBTFUL


def _spelt(field: Tokens, start: int, stop: int) -> str:
    texts = [text for text in field.texts[start:stop] if len(text.rstrip("'")) > 1]
    cased = not any(map(str.isupper, texts)) and not all(map(str.islower, texts))
    return written(field, start, stop, cased=cased)
