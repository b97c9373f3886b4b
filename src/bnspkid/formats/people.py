"""Name lists: one person a line, `Robert Smith | Bob Smith`, or a table with a header."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from bnspkid.core.errors import InputError
from bnspkid.core.names import Person, name_key, tidy_name
from bnspkid.formats.feed import is_feed
from bnspkid.formats.plain import reading, shown
from bnspkid.formats.sheet import HEADER_ROWS, Row, cells, read_rows

Entry = tuple[int, list[str]]  # a line's number, and its name then aliases

_TITLES = {
    "full": ("full name", "fullname", "nom complet", "speaker name", "display name"),
    "name": ("name", "names", "nom", "noms", "nombre"),
    "first": ("first name", "firstname", "first", "given name", "forename", "prenom", "vorname"),
    "last": (
        "last name",
        "lastname",
        "last",
        "surname",
        "family name",
        "nom de famille",
        "nachname",
    ),
    "aliases": ("aliases", "alias", "aka", "also known as", "other names", "variants"),
    "nickname": ("nickname", "nicknames", "surnom"),
    **{f"alias {n}": (f"alias {n}", f"alias{n}") for n in range(1, 10)},
}
_MOST_WORDS = 9  # in a name, with its particles and titles
_PRIVATE_TITLE = re.compile(r"mail|courriel|phone|\btel|mobile|\bfax|add?ress|contact|birth|\bfee")
_CONTACT = re.compile(r"\w@\w|^\+?(\d[ ().-]{0,2}){9,15}$")
_NAME_COLUMNS = {"full", "name", "first", "last"}
_ROLES = ("speaker", "speakers", "person", "people", "guest", "guests", "locuteur", "intervenant")
_ALIAS_MARK = re.compile(r"[|;\t=]|: ")
_BULLET = re.compile(r"^(?:[-*•]|\d+[.)]|\w+:)\s+")
_BRACKET = re.compile(r"([^()]+)\(([^()]*)\)([^()]*)")
_SUFFIX = re.compile(r"(?i), ?(jr|sr|ii|iii|iv)\b")
_PARTICLES = {"le", "la", "de", "du", "des", "van", "von", "der", "den", "di", "da", "del", "el"}


def read_people(path: Path) -> tuple[Person, ...]:
    """Read a list in its order. A person who is listed twice gets the aliases of both lines."""
    with reading(path) as text:
        if is_feed(text) or text.lstrip().lower().startswith(("<?xml", "<!doctype", "<html")):
            raise InputError("is a feed or a web page, not a list of names; give it as --hints")
        is_table = path.suffix.lower() in (".csv", ".tsv")
        if (rows := _rows(text, is_table=is_table)) is not None:
            entries = [(row.line, _named(row)) for row in rows]
        else:
            entries = _from_bare_table(text) if is_table else list(_from_lines(text))
        named = [(line, _unbracketed(*names)) for line, names in entries if names[0].strip()]
        fields = {row.line: _fields(row) for row in rows or ()}
        people = _merged(_resolve_commas(named), (fields.get(line, {}) for line, _ in named))
        if not people:
            raise InputError("holds no names; write one a line")
        if wordy := next((p.name for p in people if len(p.name.split()) > _MOST_WORDS), None):
            raise InputError(f"{shown(wordy)} is prose, not a name; give show notes as --hints")
        return people


def _rows(text: str, *, is_table: bool) -> list[Row] | None:
    """Return the rows of a table that has a header."""
    rows = read_rows(text, _TITLES, lambda has: bool(has & _NAME_COLUMNS))
    if rows is not None or not is_table:
        return rows
    rows = read_rows(text, {**_TITLES, "name": _ROLES}, lambda has: "name" in has) or []
    named = sum(" " in row.cells["name"] for row in rows) > len(rows) / 2  # else `guest` is a role
    return rows if named else None


def _fields(row: Row) -> dict[str, str]:
    """Return the other cells, but not a guest list's contact details: results get passed on."""
    return {
        title: cell
        for title, cell in row.others.items()
        if not _PRIVATE_TITLE.search(name_key(title)) and not _CONTACT.search(cell)
    }


def _named(row: Row) -> list[str]:
    cell = row.cells.get
    if cell("first") and not cell("full"):
        last = cell("last") or cell("name", "")  # beside a first name, `nom` is the last name
        name = last if last.startswith(f"{cell('first')} ") else f"{cell('first')} {last}"
    elif cell("last") and cell("name") and " " not in cell("name", ""):
        name = f"{cell('name')} {cell('last')}"  # beside a surname, `name` is the first name
    else:
        name = cell("full") or cell("name") or cell("last", "")
    aliases = ",".join(text for column, text in row.cells.items() if column not in _NAME_COLUMNS)
    return [*_ALIAS_MARK.split(name), *re.split("[,;|/\n]", aliases)]


def _from_lines(text: str) -> Iterator[Entry]:
    for number, line in enumerate(text.split("\n"), 1):
        line = _BULLET.sub("", line.partition(" # ")[0].strip())
        is_heading = line.endswith(":") or line.lower() in _ROLES
        if not line.startswith("#") and not is_heading:
            yield number, [name.strip(' ",') for name in _ALIAS_MARK.split(line)]


def _from_bare_table(text: str) -> list[Entry]:
    """Take the cells after the first for aliases, if most of them look like their name."""
    head = "\n".join(text.split("\n", HEADER_ROWS)[:HEADER_ROWS])
    separator = next((mark for mark in ";\t" if mark in head), ",")
    if "|" in head or (separator == "," and not re.search(r'"|,\S', head)):
        return list(_from_lines(text))
    rows = [(line, list(filter(None, row))) for line, row in cells(text, separator)]
    extra = [(line, _alike(row[0], cell)) for line, row in rows for cell in row[1:]]
    unlike = [line for line, alike in extra if not alike]
    if len(unlike) > len(extra) / 2:
        raise InputError(
            f"line {unlike[0]}: can't tell what the columns are; "
            "add a first row such as `name,aliases` or `first name,last name`"
        )
    return rows


def _alike(name: str, other: str) -> bool:
    """Tell whether `other` is plainly a form of a full name: its initials, or a word's start."""
    words, others = name_key(name).split(), name_key(other).split()
    shared = {word[:3] for word in words} & {word[:3] for word in others}
    initials = "".join(others) == "".join(word[0] for word in words)
    return len(words) > 1 and "@" not in other and (bool(shared - _PARTICLES) or initials)


def _unbracketed(name: str, *aliases: str) -> list[str]:
    """Keep the alias of `Robert (Bob) Smith`, and drop the remark of `Jane Doe (host)`."""
    bracket = _BRACKET.fullmatch(name)
    if not bracket:
        return [name, *aliases]
    name = f"{bracket[1]} {bracket[3]}"
    others = (f"{other} {bracket[3]}" for other in bracket[2].split(","))
    return [name, *(other for other in others if _alike(name, other)), *aliases]


def _comma_kind(name: str) -> str:
    """Tell `Doe, Jane` (inverted) from `Jane Doe, J. Doe` (aliases), or say that it is unclear."""
    head, *rest = name.split(",")
    if not rest:
        return "plain"
    surname = [word for word in head.split() if word.lower() not in _PARTICLES]
    if len(rest) == 1 and (len(surname) <= 1 or (head.isupper() and not name.isupper())):
        return "inverted"
    return "aliases" if any(_alike(head, other) for other in rest) else "unclear"


def _resolve_commas(entries: list[Entry]) -> Iterator[list[str]]:
    """Read the commas in each name; the list's other lines may settle an unclear one."""
    names = [_SUFFIX.sub(r" \1", entry[0]).strip(" ,") for _, entry in entries]
    kinds = list(map(_comma_kind, names))
    counts = Counter(kinds)
    usual = "aliases" if counts["aliases"] > counts["inverted"] else "unclear"
    if counts["inverted"] > counts["plain"] + counts["aliases"]:
        usual = "inverted"
    for (line, entry), name, kind in zip(entries, names, kinds, strict=True):
        parts, kind = name.split(","), usual if kind == "unclear" else kind
        if kind == "unclear" or (kind == "inverted" and len(parts) > 2):
            raise InputError(
                f"line {line}: in {shown(name)}, a first name, an alias or a role may follow "
                "the comma; write `First Last | alias`"
            )
        parts = [f"{parts[1]} {parts[0]}"] if kind == "inverted" else parts
        yield parts + [alias for aliases in entry[1:] for alias in aliases.split(",")]


def _merged(entries: Iterable[list[str]], fields: Iterable[dict[str, str]]) -> tuple[Person, ...]:
    people: dict[str, tuple[dict[str, str], dict[str, str]]] = {}  # spellings by key, and fields
    for entry, own in zip(entries, fields, strict=True):
        spellings = [(name_key(name), tidy_name(name)) for name in entry if name.strip()]
        if any(map(str.isalnum, entry[0])):
            known, facts = people.setdefault(spellings[0][0], ({}, {}))
            for key, spelling in spellings:
                known.setdefault(key, spelling)
            facts |= own | facts
    listed = (([*known.values()], facts) for known, facts in people.values())
    return tuple(Person(names[0], tuple(names[1:]), facts) for names, facts in listed)
