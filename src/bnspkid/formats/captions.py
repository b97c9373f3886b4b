"""On-screen text with its times, from a table, subtitles or MediaEval's lists."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from bnspkid.core.errors import InputError
from bnspkid.core.timeline import Caption
from bnspkid.formats import mediaeval, srt, webvtt
from bnspkid.formats.plain import located, reading, shown
from bnspkid.formats.sheet import as_text, timed_rows
from bnspkid.storage.atomic import write_atomically

Rows = Iterator[tuple[str | None, Caption]]

_TEXT = {"text": ("text", "caption", "name", "texte", "nom", "label", "title", "speaker")}
_BOX = ("left", "top", "right", "bottom")
_NUMBERS = {column: (column,) for column in (*_BOX, "confidence")}


def read_captions(path: Path) -> dict[str | None, tuple[Caption, ...]]:
    """Return the captions of each show, sorted; under None where the file names no show."""
    extension = path.suffix.lower()
    if extension not in _READERS:
        raise InputError(f"{path}: captions are read from {', '.join(_READERS)} files")
    shows: defaultdict[str | None, list[Caption]] = defaultdict(list)
    with reading(path) as text:
        for uri, caption in _READERS[extension](text):
            if caption.text.strip():
                shows[uri].append(caption)
    return {uri: tuple(sorted(captions)) for uri, captions in shows.items()}


def write_captions(shows: Mapping[str, Sequence[Caption]], path: Path) -> None:
    """Write each show's lines as a CSV table that `read_captions` takes back, without pictures."""
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(["show", "start", "end", "text", *_NUMBERS])
    for uri, captions in shows.items():
        for caption in captions:
            times, box = (f"{caption.start:.3f}", f"{caption.end:.3f}"), caption.box or [""] * 4
            writer.writerow([as_text(uri), *times, as_text(caption.text), *box, caption.confidence])
    write_atomically(path, ("\ufeff" + table.getvalue()).encode())


def _from_table(table: str) -> Rows:
    for start, end, row in timed_rows(table, _TEXT | _NUMBERS):
        if "text" not in row:
            raise InputError("has no column of text; its first row should be start,end,text")
        text = row["text"].replace("\xa0", " ")
        with located(f"the row that starts at {start:g} s"):
            caption = Caption(start, end, text, _box(row), _confidence(row))
        yield row.get("show") or None, caption


def _box(row: Mapping[str, str]) -> tuple[float, ...]:
    """Return the box, if the row has one in shares of the picture. Pixels can't be placed."""
    if not all(row.get(side) for side in _BOX):
        return ()
    left, top, right, bottom = box = tuple(_number(row[side]) for side in _BOX)
    return box if 0 <= left < right <= 1 and 0 <= top < bottom <= 1 else ()


def _confidence(row: Mapping[str, str]) -> float:
    try:
        number = _number(row.get("confidence", ""))
    except InputError:  # another tool's own words, such as "high"
        return 1.0
    return number if 0 <= number <= 1 else number / 100 if 1 < number <= 100 else 1.0


def _number(cell: str) -> float:
    try:
        return float(cell.replace(",", ".").rstrip("% "))
    except ValueError:
        raise InputError(f"{shown(cell)} is not a number; write a share, such as 0.75") from None


def _from_list(text: str) -> Rows:
    for show in mediaeval.parse(text, ""):
        for turn in show.turns:
            yield show.uri, Caption(turn.start, turn.end, mediaeval.written_name(turn.speaker))


def _from_srt(text: str) -> Rows:
    return ((None, caption) for caption in srt.parse_captions(text))


def _from_webvtt(text: str) -> Rows:
    return ((None, caption) for caption in webvtt.parse_captions(text))


_READERS = {
    ".csv": _from_table,
    ".tsv": _from_table,
    ".srt": _from_srt,
    ".vtt": _from_webvtt,
    ".meseg": _from_list,
}
