"""Give all the hearings of one name the same spelling, and the likeliest.

Each hearing votes for its spelling of each word with its confidence. A spelling that is known to
exist, in a list or in the base of first names and surnames, counts for more.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import prod
from typing import NamedTuple

import numpy as np

from bnspkid.core.names import name_key
from bnspkid.core.timeline import Span, Word
from bnspkid.text.finding import full_names
from bnspkid.text.first_names import first_names
from bnspkid.text.sounds import sound_distance
from bnspkid.text.spelling import letter_likeness
from bnspkid.text.whisper.biasing import Expected, split_affixes
from bnspkid.text.whisper.doubts import is_proper

_NAMEHOOD = 0.25
_SURE = 0.7  # a confidence from which a spelling that exists is kept, if no hearing disputes it
_GUESS = 0.3  # and one under which a spelling that is not known to exist is a guess
_APART = 0.2, 0.3  # the greatest `sound_distance` between hearings of a name, and with a guess
_APART_ALONE = 0.1  # and between a lone first name or surname and the one in a full name
_EXISTS, _LISTED = 3.0, 100.0  # by which a vote is multiplied


class _Vote(NamedTuple):
    spelling: str
    confidence: float
    at: int | None  # the word's place in the transcript; None if it was overruled


_Name = tuple[_Vote, ...]  # one hearing of a full name


def pooled(
    words: Sequence[Word], earlier: Sequence[Word], language: str, expected: Expected
) -> list[Word]:
    """Respell the names in `words`. `earlier` is the transcript before any second listening."""
    names = list(_names(words, language))
    kept, first = ({(word.start, word.text) for word in own} for own in (words, earlier))
    if earlier is not words:
        changed = (name for name in _names(earlier, language) if _gone(name, earlier, kept))
        names += [tuple(vote._replace(at=None) for vote in name) for name in changed]
    groups = _groups(names, language, expected)
    columns = [list(column) for group in groups for column in zip(*group, strict=True)]
    listed = {vote for name in names if _written(name) in expected for vote in name}
    _add_lone_words(columns, words, language)
    respelt = list(words)
    for column in columns:
        winner = _elect(column, listed)
        for vote in column:
            if vote.at is None or vote in listed:
                continue
            undisputed = (words[vote.at].start, words[vote.at].text) in first
            if not (undisputed and vote.confidence >= _SURE and _exists(vote.spelling)):
                head, _, tail = split_affixes(words[vote.at].text)
                respelt[vote.at] = replace(words[vote.at], text=head + winner + tail)
    return respelt


def settled(words: Sequence[Word], expected: Expected) -> list[Span]:
    """Return the names that a second hearing could only respell: listed, or sure and known."""
    votes = (_vote(words, at) for at in range(len(words)) if is_proper(words, at))
    sure = (vote.at for vote in votes if vote.confidence >= _SURE and _exists(vote.spelling))
    return [*expected.said(words), *(words[at] for at in sure if at is not None)]


def _names(words: Sequence[Word], language: str) -> Iterator[_Name]:
    for found in full_names([word.text for word in words], language):
        if found.namehood >= _NAMEHOOD:
            yield tuple(_vote(words, at) for at in range(found.start, found.stop))


def _vote(words: Sequence[Word], at: int) -> _Vote:
    return _Vote(split_affixes(words[at].text)[1], words[at].confidence or 0.0, at)


def _gone(name: _Name, earlier: Sequence[Word], kept: set[tuple[float, str]]) -> bool:
    own = (earlier[vote.at] for vote in name if vote.at is not None)
    return any((word.start, word.text) not in kept for word in own)


def _written(name: _Name) -> str:
    return " ".join(vote.spelling for vote in name)


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, name_key(text)))


def _groups(names: Sequence[_Name], language: str, expected: Expected) -> list[list[_Name]]:
    """Gather each hearing around the surest one that it sounds like."""
    spellings: defaultdict[str, list[_Name]] = defaultdict(list)
    for name in sorted(names, key=lambda name: -prod(vote.confidence for vote in name)):
        spellings[_written(name)].append(name)
    order = sorted(spellings, key=lambda written: written not in expected)
    letters = [_letters(written) for written in order]
    groups: dict[int, list[_Name]] = {}
    for at, row in enumerate(letter_likeness(letters, letters)):
        name = spellings[order[at]][0]
        like = (other for other in np.flatnonzero(row[:at]).tolist() if other in groups)
        same = [other for other in like if _sound_alike(name, groups[other][0], language)]
        own = len(same) != 1 or order[at] in expected
        groups.setdefault(at if own else same[0], []).extend(spellings[order[at]])
    return list(groups.values())


def _sound_alike(name: _Name, other: _Name, language: str) -> bool:
    """Tell two hearings of one name from two people, such as Eric and Erica Novak."""
    genders = {first_names().gender(_written(each), language) for each in (name, other)}
    if len(name) != len(other) or genders == {"female", "male"}:
        return False
    pairs = ((_letters(a.spelling), _letters(b.spelling)) for a, b in zip(name, other, strict=True))
    made_up = any(vote.confidence < _GUESS and not _exists(vote.spelling) for vote in name)
    return sum(sound_distance(*pair, language) for pair in pairs) <= _APART[made_up]


def _add_lone_words(columns: list[list[_Vote]], words: Sequence[Word], language: str) -> None:
    """Add each first name or surname that is said alone to the one column that it sounds like."""
    taken = {vote.at for column in columns for vote in column}
    lone = [
        _vote(words, at) for at in range(len(words)) if at not in taken and is_proper(words, at)
    ]
    heads = [_letters(column[0].spelling) for column in columns]
    rows = letter_likeness([_letters(vote.spelling) for vote in lone], heads)
    for vote, row in zip(lone, rows, strict=True):
        own, like = _letters(vote.spelling), np.flatnonzero(row).tolist()
        near = [at for at in like if sound_distance(own, heads[at], language) <= _APART_ALONE]
        if len(near) == 1 and (vote.confidence < _SURE or own == heads[near[0]]):
            columns[near[0]].append(vote)


def _elect(column: Sequence[_Vote], listed: set[_Vote]) -> str:
    tally: Counter[str] = Counter()
    for vote in column:
        known = _LISTED if vote in listed else _EXISTS if _exists(vote.spelling) else 1.0
        tally.update({vote.spelling: known * (vote.confidence + 0.01) ** 0.5})
    return tally.most_common(1)[0][0]


def _exists(spelling: str) -> bool:
    base, key = first_names(), name_key(spelling)
    return key in base or key in base.surnames
