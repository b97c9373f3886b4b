"""A table with one row per turn, for spreadsheets: show, start, end, speaker, confidence, text."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.formats import sheet, timing
from bnspkid.formats.labels import is_nobody
from bnspkid.formats.markup import without_directions
from bnspkid.formats.plain import Edit, Rename, between, located
from bnspkid.formats.segments import Segment, by_show, segments_of
from bnspkid.formats.sheet import Row, as_text

_TITLES = {
    "speaker": (
        *("speaker", "speaker name", "name", "label", "speaker id", "speaker label"),
        *("locuteur", "nom", "who", "participant", "person", "character"),
    ),
    "text": (
        *("text", "transcript", "transcription", "words", "word", "utterance", "texte"),
        *("content", "dialogue", "speech", "sentence", "line"),
    ),
}
_WHISPER_CPP = re.compile(r'start,end,(speaker,)?text\n\d+,\d+,([\d?],)?"')


def parse(text: str, stem: str) -> list[Result]:
    """Read rows of turns or of text. With both a speaker and a text, they need no times."""
    rows = _rows(text)
    times = sheet.times_of(rows)
    texts = [row.cells.get("text", "") for row in rows]
    notes = timing.notes_on(times)
    if rows and not sheet.stated_unit(rows[0]) and _are_milliseconds(rows, times, texts):
        times, notes = timing.in_seconds(times), (timing.IN_MILLISECONDS,)
    shows: defaultdict[str, list[int]] = defaultdict(list)
    for at, row in enumerate(rows):
        shows[row.cells.get("show") or stem].append(at)
        with located(f"line {row.line}"):
            times[at] = _checked(times[at], texts[at])
    segments = []
    for uri, own in shows.items():
        spans = timing.completed([times[at] for at in own], [texts[at] for at in own])
        segments += [(uri, _segment(rows[at], *span)) for at, span in zip(own, spans, strict=True)]
    return [replace(show, notes=notes) for show in by_show(segments, stem)]


def relabel(text: str, rename: Rename) -> Iterator[Edit]:
    return sheet.renamed_cells(text, _rows(text), "speaker", rename)


def _rows(text: str) -> list[Row]:
    if _WHISPER_CPP.match(text):  # some versions escape quotes as C does
        text = re.sub(r'\\(["\\])(?!\n|\Z)', lambda c: c[1] * (1 + (c[1] == '"')), text)

    def enough(has: set[str]) -> bool:
        timed = sheet.is_timed(has) and bool(has & _TITLES.keys())
        return timed or has >= {"speaker", "text"} or has >= {"start", "text"}

    rows = sheet.read_rows(text, {**sheet.TIMED, **_TITLES}, enough)
    if rows is None:
        raise InputError("has no header; its first row should be start,end,speaker,text")
    return rows


def _are_milliseconds(rows: list[Row], times: list[timing.Times], texts: list[str]) -> bool:
    clocks = any(":" in row.cells.get("start", "") for row in rows)
    return not clocks and timing.are_milliseconds(times, texts)


def _checked(times: timing.Times, text: str) -> timing.Times:
    start, end = times
    if start is None or end is None:
        if not text:
            raise InputError("has neither text nor a start and an end; fill them in or remove it")
        return times
    return timing.mended(start, end) if text else between(start, end)


def _segment(row: Row, start: float, end: float) -> Segment:
    speaker, text = row.cells.get("speaker", ""), row.cells.get("text", "")
    said = without_directions(text).strip()
    nobody = not speaker or is_nobody(speaker) or (text and not said)
    return Segment(start, end, None if nobody else speaker, said)


def render(results: Sequence[Result]) -> str:
    """Write the table after a byte order mark, without which Excel garbles accents."""
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(["show", "start", "end", "speaker", "confidence", "text"])
    for result in results:
        named = (s for s in result.speakers if s.confidence is not None)
        confidences = {speaker.label: f"{speaker.confidence:.3f}" for speaker in named}
        for segment in segments_of(result):
            speaker = segment.speaker or ""
            row = [result.uri, f"{segment.start:.3f}", f"{segment.end:.3f}", speaker]
            writer.writerow(map(as_text, [*row, confidences.get(speaker, ""), segment.text]))
    return "\ufeff" + table.getvalue()
