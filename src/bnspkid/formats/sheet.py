"""Tables as spreadsheets save them: any common separator, titles above, empty rows, any case."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice

from bnspkid.core.errors import InputError
from bnspkid.core.names import name_key
from bnspkid.formats.plain import Edit, Rename, between, lasting, located, seconds, shown
from bnspkid.formats.timing import Times, in_seconds

SEPARATORS = ",;\t|"
HEADER_ROWS = 30  # how far down a header is looked for

_HEAD = 100_000  # characters in which a header must lie
_LONGEST_CELL = 1 << 24  # one turn may be a whole lecture
_END = "\uffff"  # a last row, which a quote that is left open swallows
_TOTAL = re.compile(r"(?i)(grand )?totals?(:? ?\d*)")
_FORMULA = re.compile(r"'*\s*[-=+@\t\r]")
_UNIT = re.compile(r"[ (\[]+(?:in )?(?:s|secs?|seconde?s|(ms|msec|milliseconde?s))[)\]]?$")
_WHOLE_CELL = r'"(?:(?:[^"\t]|"")*+|(?:[^"\n]|"")*+)" *(?![^\t\n])'
_STRAY_QUOTE = re.compile(rf'(?<![^\t\n]) *+(?:{_WHOLE_CELL}|("[^\t\n]*))')
_GROUPED = {
    ".": re.compile(r"\d{1,3}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"\d{1,3}(\.\d{3})+(,\d*)?"),
}

Titles = Mapping[str, Collection[str]]  # a column, and the titles that it may have, best first

TIMED: Titles = {
    "show": ("show", "uri", "file", "filename", "file name", "recording", "fichier", "emission"),
    "start": (
        *("start", "start time", "starttime", "begin", "begin time", "onset", "debut", "from"),
        *("time", "timestamp", "timecode", "in", "tmin"),
    ),
    "end": ("end", "end time", "endtime", "stop", "offset", "fin", "to", "out", "tmax"),
    "duration": ("duration", "dur", "length", "duree"),
}


@dataclass(frozen=True)
class Row:
    line: int
    cells: Mapping[str, str]  # by column
    others: Mapping[str, str] = field(default_factory=dict)  # filled cells, by lower-case title
    header: "_Header | None" = None


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    cells: list[str]
    columns: Mapping[str, int]

    def row(self, line: int, row: list[str]) -> Row:
        if len(self.cells) == 1:  # with one column, a separator is part of the text
            row = [self.separator.join(filter(None, row))]
        if any(row[len(self.cells) :]):
            raise InputError(
                f"line {line}: has more cells than the header; "
                f"put quotes around a cell that holds {self.separator!r}"
            )
        named = {name: "".join(row[at : at + 1]) for name, at in self.columns.items()}
        others = {
            " ".join(title.lower().split()): cell
            for at, (title, cell) in enumerate(zip(self.cells, row, strict=False))
            if title and cell and at not in self.columns.values()
        }
        return Row(line, named, others, self)


def as_text(cell: str) -> str:
    """Keep a spreadsheet from taking a cell for a formula. Reading undoes this."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _as_typed(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def cells(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and trimmed cells of each row that is not empty or a comment."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    if separator == "\t":  # many writers of TSV never quote, so a stray quote is text
        text = _STRAY_QUOTE.sub(lambda cell: quoted(cell[1]) if cell[1] else cell[0], text)
    rows = csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=separator, skipinitialspace=True)
    line = 1
    with suppress(csv.Error):
        for row in rows:
            if row == [_END]:
                return
            if row and row[-1].endswith(_END):
                break
            trimmed = [_as_typed(cell.strip()) for cell in row]
            if any(trimmed) and not trimmed[0].startswith("# "):
                yield line, trimmed
            line = rows.line_num + 1
    raise InputError(f"line {line}: has an unclosed quote; close it")


def read_rows(text: str, titles: Titles, enough: Callable[[set[str]], bool]) -> list[Row] | None:
    """Return the rows below the first header whose columns are `enough`, or None if none is."""
    headers = [_header(text, separator, titles, enough) for separator in SEPARATORS]
    header = max(filter(None, headers), key=lambda h: (len(h.columns), len(h.cells)), default=None)
    if header is None:
        return None
    below = [(at, row) for at, row in cells(text, header.separator) if at > header.line]
    if below and _TOTAL.fullmatch(next(filter(None, below[-1][1]))):
        below.pop()
    return [header.row(line, row) for line, row in below if row != header.cells]


def _header(
    text: str, separator: str, titles: Titles, enough: Callable[[set[str]], bool]
) -> _Header | None:
    with suppress(InputError):  # quotes may not pair up under the wrong separator
        for line, row in islice(cells(text[:_HEAD], separator), HEADER_ROWS):
            places = {_title_key(title): at for at, title in reversed(list(enumerate(row)))}
            found = {
                name: [places[t] for t in known if t in places] for name, known in titles.items()
            }
            columns = {name: at[0] for name, at in found.items() if at}
            if enough(set(columns)):
                return _Header(line, separator, row, columns)
    return None


def _title_key(title: str) -> str:
    return _UNIT.sub("", name_key(title[:100]).strip(" :*#"))


def timed_rows(text: str, titles: Titles) -> Iterator[tuple[float, float, Mapping[str, str]]]:
    """Yield the start, end and cells of a table that has times and at least one other column."""
    rows = read_rows(
        text, {**TIMED, **titles}, lambda has: is_timed(has) and bool(has & titles.keys())
    )
    if rows is None:
        raise InputError(f"has no header; its first row should be start,end,{','.join(titles)}")
    for row, times in zip(rows, times_of(rows), strict=True):
        with located(f"line {row.line}"):
            span = between(*("" if time is None else time for time in times))
        yield *span, row.cells


def is_timed(columns: set[str]) -> bool:
    return "start" in columns and bool(columns & {"end", "duration"})


def times_of(rows: list[Row]) -> list[Times]:
    """Read each row's start and end, in the unit that the header gives, else as they stand."""
    times = [[row.cells.get(name, "") for name in ("start", "end", "duration")] for row in rows]
    decimal = _decimal_mark([time for three in times for time in three])
    found: list[Times] = []
    for row, three in zip(rows, times, strict=True):
        with located(f"line {row.line}"):
            start, end, duration = (_ungrouped(time, decimal) for time in three)
            if duration and not end:
                found.append(lasting(start, duration))
            else:
                found.append(
                    (seconds(start) if start or end else None, seconds(end) if end else None)
                )
    return in_seconds(found) if rows and stated_unit(rows[0]) == "ms" else found


def stated_unit(row: Row) -> str | None:
    """Return "s" or "ms" if the title of the start column has a unit."""
    if not row.header or "start" not in row.header.columns:
        return None
    unit = _UNIT.search(name_key(row.header.cells[row.header.columns["start"]][:100]))
    return unit and ("ms" if unit[1] else "s")


def renamed_cells(text: str, rows: list[Row], column: str, rename: Rename) -> Iterator[Edit]:
    """Put names in one column, with quotes where the cell had them or the name needs them."""
    lines = [0, *(end.end() for end in re.finditer("\n", text))]
    for row in rows:
        label = row.cells.get(column)
        if row.header and label and (name := rename(label, row.cells.get("show") or None)):
            separator = row.header.separator
            whole = _WHOLE_CELL if separator == "\t" else r'"(?:[^"]|"")*+"'
            cell = rf"(?>(?: *{whole})?[^{separator}\n]*)"
            before = rf"(?:{cell}[{separator}]){{{row.header.columns[column]}}}"
            found = re.compile(rf"{before} *({cell})").match(text, lines[row.line - 1])
            if found and (old := found[1].rstrip()):
                bare = old[0] != '"' and not {separator, '"'} & set(name)
                yield (
                    found.start(1),
                    found.start(1) + len(old),
                    (str if bare else quoted)(as_text(name)),
                )


def _decimal_mark(times: list[str]) -> str | None:
    """Return the table's decimal mark, where one time shows it beyond doubt."""
    marks = (re.search(r"(?:[.,]\d{3}|^0|\d{4})([.,])\d|([.,])(?:\d\d?|\d{4,})$", t) for t in times)
    found = {mark[1] or mark[2] for mark in marks if mark}
    return found.pop() if len(found) == 1 else None


def _ungrouped(time: str, decimal: str | None) -> str:
    """Remove a unit and the marks between thousands."""
    time = re.sub(r"[\s'’]|s$", "", time)
    if decimal and _GROUPED[decimal].fullmatch(time):
        return time.replace("," if decimal == "." else ".", "")
    if "," in time and "." in time:
        raise InputError(f"{shown(time)} is not a time; write seconds, such as 1234.5")
    return time
