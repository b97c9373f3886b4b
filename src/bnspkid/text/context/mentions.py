"""Every place where a person is named, in full or by one part of the name."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import takewhile

import numpy as np

from bnspkid.text import languages
from bnspkid.text.context.finder import Found, unbroken_spans, written
from bnspkid.text.context.lexicon import Kind, Mark, Reading, Shape
from bnspkid.text.context.talk import Talk
from bnspkid.text.languages import PARTICLES
from bnspkid.text.sounds import sound_distance
from bnspkid.text.spelling import (
    SAME_PERSON,
    SUFFIXES,
    Keys,
    Spellings,
    are_two_first_names,
    are_two_surnames,
    letter_likeness,
    name_distance,
    name_parts,
)
from bnspkid.text.tokens import name_tokens

_LEAST_NAMEHOOD = 0.025
_TRUSTED_NAMEHOOD = 0.5
_OUTSHONE = 5  # times less likely than another name with the same word
_LISTED_SLIP = 0.24  # a closed list makes a farther spelling worth a look
_LONG_LIST = 5000  # names; in a longer list something is near any words
_PART_SLIP = 0.11  # a first name or surname alone gives less to go on


class Form(IntEnum):
    FULL = 0
    FIRST = 1
    LAST = 2
    ROLE = 6  # "the Prime Minister"; the cues keep 3 to 5 for the other forms after a title


@dataclass(frozen=True, slots=True)
class Mention:
    start: int  # tokens
    stop: int
    form: Form
    name: str = ""  # a full name: the trusted spelling if there is one, else as heard
    part: Keys = ()  # the first name or surname that was meant
    namehood: float = 0.0
    heard: str = ""  # the full name as it stands in the words
    trusted: bool = False
    slip: float = 0.0  # the distance from what was heard to the trusted name or the part
    holders: tuple[str | Keys, ...] = ()  # of a role: their full names, or parts of them

    @property
    def said(self) -> tuple[str | Keys, ...]:
        """The full names or parts that it may stand for, the likeliest first."""
        return self.holders or (self.name or self.part,)


def find_mentions(
    talk: Talk, reading: Reading, found: Sequence[Found], spellings: Spellings, language: str
) -> list[Mention]:
    """Return mentions that don't overlap, in order. `found` is the finder's, likeliest first."""
    free = [True] * len(talk.tokens)
    mentions = _claim(_full_names(talk, reading, found, spellings, language), free)
    parts: dict[Keys, Form] = {}
    for name in dict.fromkeys(mention.name for mention in mentions):
        for part, first in name_parts(name_tokens(name)).items():
            parts[part] = Form.FIRST if first else Form.LAST
    mentions += _claim(_partial_names(talk, reading, parts, spellings, language), free)
    return sorted(mentions, key=lambda mention: mention.start)


def _claim(mentions: Iterable[Mention], free: list[bool]) -> list[Mention]:
    kept = []
    for mention in mentions:
        if all(free[mention.start : mention.stop]):
            free[mention.start : mention.stop] = [False] * (mention.stop - mention.start)
            kept.append(mention)
    return kept


def _full_names(
    talk: Talk, reading: Reading, found: Sequence[Found], spellings: Spellings, language: str
) -> list[Mention]:
    """List the full names in order of priority: trusted, nearly so, then merely name-like."""
    tokens, cased = talk.tokens, reading.cased
    hopeful = takewhile(lambda span: span.namehood >= _LEAST_NAMEHOOD, found)
    people = [span for span in hopeful if not _is_no_person(talk, reading, span)]
    likely = _likely(tokens.keys, [s for s in people if not _is_first_name(talk, s, language)])
    spans = [(span.start, span.stop) for span in likely]
    heard = [written(tokens, *span, cased=cased) for span in spans]
    untrusted = [
        Mention(span.start, span.stop, Form.FULL, name, (), span.namehood, name)
        for span, name in zip(likely, heard, strict=True)
    ]
    directory = spellings.directory
    if not directory.people:
        return untrusted
    short = len(directory.people) <= _LONG_LIST
    guesses = _around_trusted_parts(talk, reading, spellings) if short else []
    spans += guesses
    heard += [written(tokens, *span, cased=cased) for span in guesses]
    expected = directory.closed or (directory.hinted and talk.recognised)
    within = _LISTED_SLIP if short and expected else SAME_PERSON
    distinct = list(dict.fromkeys(heard))
    nearest = dict(zip(distinct, spellings.nearest(distinct, language, within), strict=True))
    matches = [
        (0.0, match.start, match.stop, match.name)
        for match in spellings.find(tokens)
        if match.stop - match.start > 1 and _stands_alone(talk, match.start, match.stop)
    ]
    matches += sorted(
        (near[1], *span, near[0])
        for span, name in zip(spans, heard, strict=True)
        if (near := nearest[name]) and _stands_alone(talk, *span)
        if talk.recognised or not (near[1] and are_two_surnames(name, near[0], language))
    )
    namehoods = {(span.start, span.stop): span.namehood for span in found}
    trusted = []
    for slip, start, stop, name in matches:
        namehood = max(namehoods.get((start, stop), 0.0), _TRUSTED_NAMEHOOD)
        said = written(tokens, start, stop, cased=cased) if slip else name
        trusted.append(Mention(start, stop, Form.FULL, name, (), namehood, said, True, slip))
    return trusted + untrusted


def _is_no_person(talk: Talk, reading: Reading, span: Found) -> bool:
    """Tell "Sophia University", and the name in "George Mason University", from a person."""
    goes_on = span.stop not in talk.edges and reading.marks[span.stop - 1] == Mark.NONE
    goes_on = goes_on and reading.shapes[span.stop] == Shape.CAPITAL
    words = talk.tokens.keys[span.start : span.stop + bool(goes_on)]
    return not languages.language().organisations.isdisjoint(words)


def _is_first_name(talk: Talk, span: Found, language: str) -> bool:
    """Tell "Sam Jr", "Mary Ann" and "José Luis", which lack a surname."""
    last = talk.tokens.keys[span.stop - 1]
    second = last in SUFFIXES or last in languages.language(language).second_names
    return second and span.stop - span.start == 2


def _likely(keys: Keys, found: Sequence[Found]) -> list[Found]:
    """Drop "Maria wonders" when "Maria Novak" is said, and "Le Pen" beside "Marine Le Pen"."""
    likely = []
    best: dict[str, Found] = {}
    for span in found:
        said = keys[span.start : span.stop]
        rivals = [best.setdefault(key, span) for key in (said[0], said[-1])]
        surname = said[0] in PARTICLES and said == keys[rivals[1].start + 1 : rivals[1].stop]
        if not surname and all(
            rival.namehood < _OUTSHONE * span.namehood
            or name_distance(" ".join(said), " ".join(keys[rival.start : rival.stop]))
            <= SAME_PERSON
            for rival in rivals
        ):
            likely.append(span)
    return likely


def _stands_alone(talk: Talk, start: int, stop: int) -> bool:
    """Refuse Marie Le Pen in "Jean-Marie Le Pen", and the father in "Al Unser Jr"."""
    marks, keys = talk.tokens.marks, talk.tokens.keys
    compound = marks[stop - 1] == "-" or (start > 0 and marks[start - 1] == "-")
    return not compound and keys[stop : stop + 1] != ("jr",)


def _around_trusted_parts(
    talk: Talk, reading: Reading, spellings: Spellings
) -> list[tuple[int, int]]:
    """Return short spans with one end right, where the other may have become common words."""
    keys = talk.tokens.keys
    namelike = _namelike(reading)
    first = np.fromiter(map(spellings.longest.__contains__, keys), bool, len(keys)) & namelike
    last = np.fromiter(map(spellings.last_keys.__contains__, keys), bool, len(keys)) & namelike
    words = reading.kinds <= Kind.FUNCTION
    spans = np.vstack([
        unbroken_spans(talk, reading, first, words),
        unbroken_spans(talk, reading, words, last & (reading.kinds <= Kind.RARE)),
    ])  # fmt: skip
    return [(start, stop) for start, stop in spans.tolist() if stop - start <= 4]


def _namelike(reading: Reading) -> np.ndarray:
    kinds = reading.kinds
    titled = np.roll((kinds == Kind.TITLE) & reading.joined, 1)  # Dr King
    if reading.cased:
        opening = (reading.shapes == Shape.OPENING) & (kinds <= Kind.FREQUENT)
        capital = (reading.shapes >= Shape.CAPITAL) & (kinds <= Kind.PARTICLE)
        capital |= (reading.shapes == Shape.CAPITAL) & (kinds == Kind.TITLE) & titled
        return opening | capital | (kinds == Kind.UNKNOWN)
    return (kinds <= Kind.FREQUENT) | ((kinds == Kind.PARTICLE) & reading.first_name)


def _partial_names(
    talk: Talk, reading: Reading, parts: dict[Keys, Form], spellings: Spellings, language: str
) -> list[Mention]:
    """List the parts of names heard in full or listed, their misspellings, and lone first names."""
    keys, marks = talk.tokens.keys, talk.tokens.marks
    namelike = _namelike(reading)
    unknown = reading.kinds == Kind.UNKNOWN
    proper = unknown | ((reading.shapes == Shape.CAPITAL) & (reading.kinds >= Kind.EITHER))
    odd = {keys[at] for at in np.flatnonzero(proper & namelike).tolist()}
    slips = _misspelt_parts(sorted(odd), parts, language)
    openers = {part[0] for part in parts if part} | slips.keys()
    opens = np.fromiter(map(openers.__contains__, keys), bool, len(keys))
    opens &= namelike | (reading.kinds == Kind.PARTICLE)
    strangers = proper & namelike & (reading.first_name | bool(spellings.forms))
    mentions = []
    for start in np.flatnonzero(opens | strangers).tolist():
        if start and marks[start - 1] == "-" and namelike[start - 1]:
            continue
        for stop in range(min(start + 3, len(keys)), start, -1):
            part = keys[start:stop]
            if not namelike[stop - 1] or (marks[stop - 1] == "-" and namelike[stop % len(keys)]):
                continue
            if part in parts:
                mentions.append(Mention(start, stop, parts[part], part=part))
            elif spellings.bearers(part):
                form = Form.FIRST if reading.first_name[start] else Form.LAST
                mentions.append(Mention(start, stop, form, part=part))
            elif len(part) == 1 and part[0] in slips:
                meant, slip = slips[part[0]]
                mentions.append(Mention(start, stop, parts[meant], part=meant, slip=slip))
            elif reading.first_name[start] and all(m == "-" for m in marks[start : stop - 1]):
                mentions.append(Mention(start, stop, Form.FIRST, part=part))
    return mentions


def _misspelt_parts(
    words: list[str], parts: dict[Keys, Form], language: str
) -> dict[str, tuple[Keys, float]]:
    """Map each word that sounds like a part of a name to that part, with the distance."""
    words = [word for word in words if (word,) not in parts]
    targets = list(parts)
    letters = ["".join(part) for part in targets]
    slips: dict[str, tuple[Keys, float]] = {}
    for row, column in np.argwhere(letter_likeness(words, letters)).tolist():
        word = words[row]
        if parts[targets[column]] == Form.FIRST and are_two_first_names(
            word, letters[column], language
        ):
            continue
        slip = sound_distance(word, letters[column], language)
        if slip < slips.get(word, ((), _PART_SLIP))[1]:
            slips[word] = targets[column], slip
    return slips
