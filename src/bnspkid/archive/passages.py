"""The full-text index of what was said.

A passage's rowid is its show's day, its recording's id and its place in the show, side by side. The
index can so give the latest matches first, or those between two dates, without reading the rest.
"""

import re
import sqlite3
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from hashlib import sha256
from itertools import groupby, islice

from bnspkid.archive.index import Index
from bnspkid.archive.striking import UNSPACED
from bnspkid.core.errors import InputError
from bnspkid.core.names import name_key
from bnspkid.core.timeline import Word

_PLACES, _RECORDINGS = 1 << 16, 1 << 24
_LONGEST = 400  # words: a longer turn is several passages
_AROUND = 12  # words quoted on each side of a match
_GAP = "\u200b"  # makes a token of each character, in scripts that have no spaces
_CHARACTER = re.compile(f"[{UNSPACED}]")
_TERM = re.compile(r'["“”„«»]([^"“”„«»]*)["“”„«»](\*?)|([^\s"“”„«»]+)')


@dataclass(frozen=True)
class Match:
    recording: int
    label: str
    start: float
    quote: str


def store(index: Index, show: sqlite3.Row, words: Sequence[Word]) -> None:
    """Write a show's passages, and leave alone those that are as they were."""
    first, last = rowids(show["date"], show["recording"])
    old = {row[0]: tuple(row) for row in _between(index, first, last)}
    runs = zip(range(last, first, -1), _runs(words), strict=False)
    new = {rowid: (rowid, *_passage(run)) for rowid, run in runs}
    index.db.executemany(
        "DELETE FROM passages WHERE rowid = ?", [(at,) for at in old if old[at] != new.get(at)]
    )
    insert(index, [new[at] for at in sorted(new) if new[at] != old.get(at)])


def redate(index: Index, show: sqlite3.Row, day: str | None) -> None:
    first, last = rowids(show["date"], show["recording"])
    shift = rowids(day, show["recording"])[0] - first
    if shift and (rows := _between(index, first, last)):
        index.run("DELETE FROM passages WHERE rowid BETWEEN ? AND ?", first, last)
        insert(index, [(rowid + shift, *rest) for rowid, *rest in rows])


def find(
    index: Index, words: str, labels: Sequence[str], days: tuple[str | None, str | None], limit: int
) -> list[Match]:
    """Return the passages that hold all the words, from the latest show back."""
    query = f"text : ({_expression(words)})"
    if labels:
        query += f" AND who : ({' OR '.join(map(token_of, labels))})"
    since, until = days
    rows = index.rows(
        "SELECT rowid, label, times, highlight(passages, 0, char(1), '') FROM passages "
        "WHERE passages MATCH ? AND rowid BETWEEN ? AND ? ORDER BY rowid DESC LIMIT ?",
        query,
        rowids(since or (until and "0001-01-01"), 0)[0],
        rowids(until or "9999-12-31", _RECORDINGS - 1)[1],
        limit,
    )
    return [_match(*row) for row in rows]


def rowids(day: str | None, recording: int) -> tuple[int, int]:
    first = (
        (date.fromisoformat(day).toordinal() if day else 0) * _RECORDINGS + recording
    ) * _PLACES
    return first, first + _PLACES - 1


def _between(index: Index, first: int, last: int) -> list[sqlite3.Row]:
    return index.rows("SELECT rowid, * FROM passages WHERE rowid BETWEEN ? AND ?", first, last)


def insert(index: Index, rows: Sequence[tuple[object, ...]]) -> None:
    statement = "INSERT INTO passages (rowid, text, who, label, times) VALUES (?, ?, ?, ?, ?)"
    index.db.executemany(statement, rows)


def _runs(words: Sequence[Word]) -> Iterator[list[Word]]:
    for _, run in groupby(words, lambda word: word.speaker):
        while part := list(islice(run, _LONGEST)):
            yield part


def _passage(words: Sequence[Word]) -> tuple[str, str, str, bytes]:
    label = words[0].speaker or ""
    text = " ".join([word.text.replace(" ", "\xa0") for word in words]).replace("\1", "")
    return (
        _parted(text),
        token_of(label),
        label,
        array("d", [word.start for word in words]).tobytes(),
    )


def _parted(text: str) -> str:
    return text if text.isascii() else _CHARACTER.sub(rf"{_GAP}\g<0>{_GAP}", text)


def token_of(label: str) -> str:
    """Return a label as one token."""
    return sha256(name_key(label).encode()).hexdigest()[:12]


def _expression(words: str) -> str:
    """Quote what the user typed, so that none of it is taken for the index's own syntax."""
    terms = [
        (phrase or word, "*" if star or word.endswith("*") else "")
        for phrase, star, word in _TERM.findall(words.replace("\0", " "))
    ]
    if quoted := [
        f'"{_parted(text)}"{star}' for text, star in terms if any(map(str.isalnum, text))
    ]:
        return " AND ".join(quoted)
    raise InputError(f"{words!r} holds no word to look for")


def _match(rowid: int, label: str, times: bytes, marked: str) -> Match:
    at = marked.partition("\1")[0].count(" ")
    words = marked.replace("\1", "").split(" ")
    start, stop = max(at - _AROUND, 0), at + _AROUND + 1
    quote = " ".join(words[start:stop]).replace(f"{_GAP} {_GAP}", "").replace(_GAP, "")
    quote = f"{'… ' * (start > 0)}{quote}{' …' * (stop < len(words))}"
    return Match(rowid // _PLACES % _RECORDINGS, label, array("d", times)[at], quote)
