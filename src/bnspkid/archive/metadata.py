"""A show's date, channel, programme and other fields: from a table, its tags or its file's name."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from pathlib import Path

from bnspkid.core.errors import InputError
from bnspkid.core.names import name_key
from bnspkid.formats.plain import located, reading, shown
from bnspkid.formats.sheet import Row, read_rows
from bnspkid.formats.tags import read_tags
from bnspkid.pipeline.inputs import show_key

Fields = dict[str, str]

_TITLES = {
    "show": ("show", "uri", "file", "filename", "file name", "recording", "fichier"),
    "date": ("date", "air date", "broadcast date", "date de diffusion", "datum", "fecha"),
    "channel": ("channel", "station", "chaine"),
    "programme": ("programme", "program", "emission"),
}
_TAGS = {
    "channel": ("channel", "service_name", "station", "network", "icy-name", "publisher"),
    "programme": ("programme", "program", "show", "album"),
    "title": ("title",),
}
_DATE_TAGS = ("date", "tdrl", "tdrc", "origination_date", "date_released", "date_recorded")
_YEAR_FIRST = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_./ ]?)(\d\d)\2(\d\d)(?:\d{4}|\d{6})?(?!\d)")
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?) ?([-_./]) ?(\d\d?) ?\2 ?((?:19|20)\d\d|\d\d)(?!\d)")
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def read_metadata(path: Path) -> dict[str, Fields]:
    """Return the fields of each show in a table, by `show_key` of its name."""
    with reading(path) as text:
        rows = read_rows(text, _TITLES, lambda has: "show" in has)
        if rows is None:
            raise InputError("has no column `show`; its first row should be like show,date,channel")
        day_first, table = _day_first(rows), dict[str, Fields]()
        for row in rows:
            cells = {name_key(title): cell for title, cell in row.others.items()} | dict(row.cells)
            show = show_key(cells.pop("show").replace("\\", "/"))
            fields = {
                title: " ".join(cell.split()) for title, cell in cells.items() if title and cell
            }
            with located(f"line {row.line}"):
                fields |= {"date": _date(fields["date"], day_first)} if "date" in fields else {}
                if show and table.setdefault(show, fields) != fields:
                    raise InputError(f"{shown(row.cells['show'])} is there twice; keep one row")
        return table


def tagged_fields(path: Path) -> Fields:
    """Return what a file says of itself. The day when it was encoded is the last resort."""
    tags = {key: " ".join(text.split()) for key, text in read_tags(path).items()}
    found = {name: next(filter(None, map(tags.get, keys)), "") for name, keys in _TAGS.items()}
    stated, encoded = (
        " ".join(tags.get(k, "") for k in ks) for ks in (_DATE_TAGS, ["creation_time"])
    )
    fields = _dated(encoded) | named_fields(path) | _dated(stated)
    return {name: text for name, text in found.items() if text} | fields


def named_fields(path: Path) -> Fields:
    """Return the date in a file's name, or else in its folders', as in 2024/03/05/news.mp3."""
    return _dated(path.stem) or _dated("/".join(path.parts[-4:-1]))


def _dated(text: str) -> Fields:
    return {"date": day} if (day := next(_dates_in(text), None)) else {}


def row_for(table: Mapping[str, Fields], name: str, audio: str | None) -> str | None:
    """Find a show in the table by its name, or by the end of its path."""
    parts = Path(audio).parts if audio else ()
    ends = ["/".join(parts[-n:]) for n in (3, 2, 1) if parts]
    keys = [name, *(each for end in ends for each in (end, end.rpartition(".")[0])), audio or name]
    return next((key for key in map(show_key, keys) if key in table), None)


def _dates_in(text: str) -> Iterator[str]:
    """Yield the dates that can be read in one way only.

    >>> list(_dates_in("news_20240305_1800")), list(_dates_in("13-03-2024 05-03-2024"))
    (['2024-03-05'], ['2024-03-13'])
    """
    for year, _, month, day in _YEAR_FIRST.findall(text):
        yield from _real(int(year), int(month), int(day))
    for one, mark, other, year in _YEAR_LAST.findall(text):
        days = {*_real(int(year), int(other), int(one))}
        days |= set() if mark == "." else {*_real(int(year), int(one), int(other))}
        yield from days if len(days) == 1 and len(year) == 4 else ()


def _real(year: int, month: int, day: int) -> Iterator[str]:
    with suppress(ValueError):
        yield date(year, month, day).isoformat()


def _day_first(rows: Sequence[Row]) -> bool | None:
    """Tell the order of day and month from the dates that leave no doubt."""
    dates = filter(None, (_YEAR_LAST.match(row.cells.get("date", "")) for row in rows))
    orders = {
        int(each[3]) <= 12
        for each in dates
        if each[2] == "." or max(int(each[1]), int(each[3])) > 12
    }
    return orders.pop() if len(orders) == 1 else None


def _date(text: str, day_first: bool | None) -> str:
    from dateutil import parser

    if re.fullmatch(r"[1-6]\d{4}([.,]\d+)?", text):  # a cell that lost its format counts days
        return (_SPREADSHEET_EPOCH + timedelta(int(text[:5]))).isoformat()
    numbers = _YEAR_LAST.match(text)
    if numbers and day_first is None and int(numbers[1]) != int(numbers[3]):
        raise InputError(
            f"in {shown(text)}, the day or the month may come first; write dates as 2024-03-05"
        )
    with suppress(ValueError, OverflowError):
        options = {"dayfirst": bool(numbers and day_first), "ignoretz": True}
        # A part that the text lacks comes from the default, and so shows as a difference.
        days = {parser.parse(text, default=datetime(n, n, n), **options).date() for n in (1, 3)}
        if len(days) == 1 and (day := days.pop()).year > 1800:
            return day.isoformat()
    raise InputError(f"{shown(text)} is not a date; write it as 2024-03-05")
