"""Questions to the index. They read only, and need no lock."""

from __future__ import annotations

import calendar
import csv
import io
import json
import logging
import re
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from bnspkid.archive import history, passages
from bnspkid.archive.index import Index
from bnspkid.core.corrections import Correction, in_force
from bnspkid.core.errors import InputError
from bnspkid.core.names import name_key, nearest

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger("bnspkid")

Day = str | date | None

_OF_SHOWS = {
    "show": "name",
    "date": "date",
    "day": "date",
    "week": "date(date, 'weekday 0', '-6 days')",  # its Monday
    "month": "substr(date, 1, 7)",
    "year": "substr(date, 1, 4)",
}
_FIELD = "(SELECT value FROM json_each({0}.fields) WHERE name_key(key) = :f{1})"
_DATED = "(:since IS NULL OR date >= :since) AND (:until IS NULL OR date <= :until)"


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: list[tuple[Any, ...]]

    def to_dataframe(self) -> DataFrame:
        import pandas as pd

        frame = pd.DataFrame(self.rows, columns=self.columns)
        return frame.astype({"confidence": float}) if "confidence" in self.columns else frame

    def to_json(self) -> str:
        records = [dict(zip(self.columns, row, strict=True)) for row in self.rows]
        return json.dumps(records, ensure_ascii=False) + "\n"

    def to_csv(self) -> str:
        """Keep a spreadsheet from taking text for a formula, and from garbling accents."""
        from bnspkid.formats.sheet import as_text

        def written(cell: Any) -> Any:
            return as_text(cell) if isinstance(cell, str) else cell and round(cell, 3)

        rows = (map(written, row) for row in (self.columns, *self.rows))
        csv.writer(table := io.StringIO(), lineterminator="\n").writerows(rows)
        return ("" if table.getvalue().isascii() else "\ufeff") + table.getvalue()


def speaking_times(
    index: Index, by: Sequence[str], since: Day, until: Day, *, by_show: bool = False
) -> Answer:
    """Sum the seconds of each person, or of each value of a people's field, in groups of shows.

    The confidence is the mean over that time. `unnamed` is the time of all who have no name in the
    same group of shows; with no `by`, they also have rows of their own.
    """
    each = not by
    by = list(dict.fromkeys([*map(name_key, by), *["show"] * by_show]))
    of_shows, of_people = _fields(index, by)
    whom = of_people or {"person": "label_key"}
    values = _period(index, since, until) | {f"f{at}": name for at, name in enumerate(by)}
    groups = "".join(f", {column} AS g{at}" for at, column in enumerate(of_shows.values()))
    keys = "".join(f"g{at}, " for at in range(len(of_shows)))
    shown = ", ".join("MIN(label)" if name == "person" else whom[name] for name in whom)
    select = (
        f"WITH chosen AS (SELECT name{groups} FROM shows WHERE {_DATED} LIMIT -1) SELECT {keys}"
    )
    tables = "FROM chosen CROSS JOIN speakers ON show = name"
    named = index.db.execute(
        f"{select}{shown}, COUNT(DISTINCT show), SUM(seconds), "
        f"SUM(confidence * seconds) / SUM(seconds) {tables} LEFT JOIN people USING (label_key) "
        f"WHERE {each:d} OR confidence NOTNULL GROUP BY {keys}{', '.join(whom.values())}",
        values,
    ).fetchall()
    query = f"{select}SUM(seconds) {tables} WHERE confidence ISNULL GROUP BY {keys}NULL"
    unnamed = {row[:-1]: row[-1] for row in index.db.execute(query, values)}
    size = len(of_shows)
    rows = [(*row[size:-3], *row[:size], *row[-3:], unnamed.get(row[:size], 0.0)) for row in named]
    silent = unnamed.keys() - {row[:size] for row in named}
    rows += [(*[None] * len(whom), *group, 0, 0.0, None, unnamed[group]) for group in silent]
    rows.sort(key=lambda r: ([*map(_last, r[len(whom) : -4])], -r[-3], _last(r[0])))
    answer = Answer([*whom, *of_shows, "shows", "seconds", "confidence", "unnamed"], rows)
    return _without(answer, "shows") if "show" in by else answer


def turns_of(index: Index, person: str) -> Answer:
    query = 'SELECT show, start, "end", ? FROM turns WHERE show = ? AND speaker = ?'
    own = ((row["confidence"], row["show"], row["speaker"]) for row in appearances(index, person))
    turns = (tuple(turn) for values in own for turn in index.rows(query, *values))
    return Answer(["show", "start", "end", "confidence"], sorted(turns, key=lambda t: t[:3]))


def search(
    index: Index, words: str, person: str | None, since: Day, until: Day, limit: int
) -> Answer:
    """Find the turns that hold all the words, in the latest shows first."""
    if limit < 1:
        raise InputError(f"the limit is {limit}: give 1 or more")
    labels = sorted({row["label"] for row in appearances(index, person)}) if person else []
    period = _period(index, since, until)
    found = passages.find(
        index, words, labels, (period["since"], period["until"]), min(limit, 10**9) + 1
    )
    if len(found) > limit:
        log.warning("these are the latest %d matches; raise the limit for more", limit)
    rows, root, sought = [], index.folder.absolute().as_uri(), words.strip(' *"')
    for match in found[:limit]:
        ((show, day),) = index.rows(
            "SELECT name, date FROM shows WHERE recording = ?", match.recording
        )
        place = f"t={match.start:.3f}&speaker={quote(match.label)}&q={quote(sought)}"
        link = f"{root}/shows/{quote(show)}.html#{place}"
        rows.append((day, show, match.start, match.label or None, match.quote, link))
    return Answer(["date", "show", "start", "person", "quote", "link"], rows)


def list_shows(index: Index) -> Answer:
    shows = index.rows("SELECT name, date, duration, audio, fields FROM shows ORDER BY date, name")
    fields = [json.loads(show["fields"]) for show in shows]
    own = ["show", "date", "duration", "recording"]
    titles = sorted({title for each in fields for title in each} - {*own})
    rows = [
        (*show[:2], *map(each.get, titles), *show[2:4])
        for show, each in zip(shows, fields, strict=True)
    ]
    return Answer([*own[:2], *titles, *own[2:]], rows)


def corrections(index: Index, show: str | None) -> Answer:
    """List what users said, oldest first, and whether each is in force, undone or in conflict."""
    query = "SELECT name, corrections.* FROM corrections LEFT JOIN shows USING (recording)"
    chosen = (" WHERE recording = ?", index.show(show)["recording"]) if show else ("",)
    rows = index.rows(f"{query}{chosen[0]} ORDER BY number", *chosen[1:])
    said = [history.decoded(row["correction"]) for row in rows]
    applied: defaultdict[int, list[Correction]] = defaultdict(list)
    for row, each in zip(rows, said, strict=True):
        applied[row["recording"]] += [] if row["conflict"] else [each]
    standing = {(number, each.id) for number in applied for each in in_force(applied[number])}

    def state(row: sqlite3.Row, kind: str) -> str:
        counts = kind == "undo" or (row["recording"], row["id"]) in standing
        return "conflict" if row["conflict"] else "applied" if counts else "undone"

    return Answer(
        ["id", "at", "by", "show", "kind", "start", "text", "state"],
        [
            (c.id, c.at, c.by, row["name"], c.kind, history.start_of(c), c.text, state(row, c.kind))
            for row, c in zip(rows, said, strict=True)
        ],
    )


def followers(index: Index, show: str) -> dict[str, int]:
    """Count, by label, the other shows where a show's voices have no name from a user."""
    query = (
        "SELECT label, COUNT(DISTINCT other.show) FROM voices own "
        "JOIN speakers s ON (s.show, s.speaker) = (own.show, own.shown) "
        "JOIN voices other USING (person) "
        "WHERE own.show = ? AND other.show != own.show AND other.given ISNULL GROUP BY label"
    )
    return dict(map(tuple, index.rows(query, index.show(show)["name"])))


def appearances(index: Index, person: str) -> list[sqlite3.Row]:
    """Return a person's rows of `speakers`, longest first; there is at least one.

    A person is found by their label, or by the number that their voice has whatever it is called.
    """
    query = (
        "SELECT * FROM speakers WHERE label_key = ? UNION SELECT speakers.* FROM voices "
        "JOIN speakers ON (speakers.show, speakers.speaker) = (voices.show, shown) "
        "WHERE person = ? ORDER BY seconds DESC, show"
    )
    if rows := index.rows(query, name_key(person), number_of(person)):
        return rows
    raise InputError(nobody(index, person))


def nobody(index: Index, person: str) -> str:
    names = index.column("SELECT DISTINCT label FROM speakers WHERE confidence")
    return f"nobody in the archive is called {person}{nearest(person, names)}"


def number_of(person: str) -> int | None:
    number = re.fullmatch(r"(?i)speaker#(\d{1,15})", person.strip())
    return int(number[1]) if number else None


def _fields(index: Index, by: Sequence[str]) -> tuple[dict[str, str], dict[str, str]]:
    """Return the SQL of those fields that shows have, and of those that people have."""
    keys = "SELECT DISTINCT key FROM (SELECT DISTINCT fields AS own FROM {}), json_each(own)"
    shows, people = {"channel", "programme"}, {"role"}
    if {*by} - {*_OF_SHOWS, "person"}:
        shows |= {*index.column(keys.format("shows"))}
        people |= {key for t in ("people", "speakers") for key in index.column(keys.format(t))}
    of_shows, of_people = {}, {}
    for at, name in enumerate(by):
        if name in _OF_SHOWS or name in shows:
            of_shows[name] = _OF_SHOWS.get(name) or _FIELD.format("shows", at)
        elif name == "person":
            of_people[name] = "label_key"
        elif name in map(name_key, people):
            own = (_FIELD.format(table, at) for table in ("people", "speakers"))
            of_people[name] = f"COALESCE({', '.join(own)})"
        else:
            choices = {*_OF_SHOWS, "person", *shows, *people}
            raise InputError(
                f"neither shows nor people have a field {name}{nearest(name, choices)}"
            )
    index.db.create_function("name_key", 1, name_key, deterministic=True)
    return of_shows, of_people


def _period(index: Index, since: Day, until: Day) -> dict[str, str | None]:
    first, last = _day(since, last=False), _day(until, last=True)
    if first and last and last < first:
        raise InputError(f"the period ends on {last}, before it starts; swap the dates")
    if (first or last) and (undated := index.value("SELECT COUNT(*) FROM shows WHERE date ISNULL")):
        log.warning(
            "shows with no date are left out: %d; give their dates with --metadata", undated
        )
    return {"since": first, "until": last}


def _day(given: Day, *, last: bool) -> str | None:
    """Return the first or last day of a year, a month or a day.

    >>> _day("2024-02", last=True), _day("2024", last=False)
    ('2024-02-29', '2024-01-01')
    """
    if given is None:
        return None
    text = given.isoformat()[:10] if isinstance(given, date) else str(given).strip()
    try:
        parts = re.fullmatch(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?", text)
        year, month, day = parts.groups() if parts else ("", "", "")
        year, month = int(year), int(month or (12 if last else 1))
        day = int(day or (calendar.monthrange(year, month)[1] if last else 1))
        return date(year, month, day).isoformat()
    except ValueError:
        raise InputError(f"{text!r} is not a date; write 2024-03-05, 2024-03 or 2024") from None


def _last(value: str | None) -> tuple[bool, str]:
    return value is None, value or ""


def _without(answer: Answer, column: str) -> Answer:
    at = answer.columns.index(column)
    return Answer(
        [*answer.columns[:at], *answer.columns[at + 1 :]],
        [(*row[:at], *row[at + 1 :]) for row in answer.rows],
    )
