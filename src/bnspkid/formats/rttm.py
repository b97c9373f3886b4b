"""NIST's RTTM: `SPEAKER show channel start duration <NA> <NA> name <NA> <NA>`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.core.timeline import Span, Turn, Word
from bnspkid.formats.plain import (
    Edit,
    Rename,
    expect,
    lasting,
    one_field,
    reading,
    records,
    renamed_field,
    shown,
    start_and_duration,
)
from bnspkid.formats.segments import by_show, turns_only

_OTHER_TYPES = {
    *("SPKR-INFO", "SEGMENT", "NOSCORE", "NO_RT_METADATA", "NON-LEX", "NON-SPEECH"),
    *("FILLER", "EDIT", "IP", "CB", "A/P", "SU"),
}
_TRAILER = re.compile(r"(?i)<?NA>?|-?[\d.,]+(e-?\d+)?\*?")  # confidence, look-ahead time


def parse(text: str, stem: str) -> list[Result]:
    """Read SPEAKER lines as turns and LEXEME lines as words."""
    return by_show(records(text, _row), stem)


def read_noises(path: Path) -> dict[str, tuple[Span, ...]]:
    """Return each show's NON-LEX spans, such as breaths, which md-eval leaves unscored."""
    noises: defaultdict[str, list[Span]] = defaultdict(list)
    with reading(path) as text:
        for uri, span in records(text, _noise):
            noises[uri].append(span)
    return {uri: tuple(sorted(spans)) for uri, spans in noises.items()}


def _noise(fields: list[str]) -> tuple[str, Span] | None:
    if fields[0].upper() != "NON-LEX":
        return None
    expect(fields, "NON-LEX show channel start duration")
    return fields[1], Span(*_times(fields))


def _times(fields: list[str], at: int = 3) -> tuple[float, float]:
    return lasting(fields[at].rstrip("*"), fields[at + 1].rstrip("*"))  # a star marks an estimate


def _row(fields: list[str]) -> tuple[str, Turn | Word] | None:
    kind = fields[0].upper()
    if kind in _OTHER_TYPES or kind.startswith("#"):
        return None
    if kind not in ("SPEAKER", "LEXEME"):
        raise InputError(f"starts with {shown(fields[0])}, where RTTM has a type such as SPEAKER")
    expect(fields, f"{kind} show channel start duration <NA> <NA> name")
    if kind == "LEXEME":
        speaker = None if fields[7] == "<NA>" else fields[7]
        return fields[1], Word(*_times(fields), fields[5], speaker)
    at = _start_column(fields)
    return " ".join(fields[1 : at - 1]), Turn(*_times(fields, at), _name(fields[at + 4 :]))


def _start_column(fields: list[str]) -> int:
    """Find the start time, which a space in the show's name moves to the right."""
    columns = range(3, len(fields) - 4)
    return next((at for at in columns if fields[at + 2] == fields[at + 3] == "<NA>"), 3)


def _name(fields: list[str]) -> str:
    """Take the last fields without their trailers, so that a name may hold spaces."""
    for _ in range(2):
        if len(fields) > 1 and _TRAILER.fullmatch(fields[-1]):
            fields = fields[:-1]
    if "<NA>" in fields[1:]:
        raise InputError("has too many fields; put each turn on a line of its own")
    return "unknown" if fields == ["<NA>"] else " ".join(fields)


def render(results: Sequence[Result]) -> str:
    return "".join(
        f"SPEAKER {one_field(result.uri)} 1 {start_and_duration(turn.start, turn.end)} "
        f"<NA> <NA> {one_field(turn.speaker)} <NA> <NA>\n"
        for result in results
        for turn in turns_only(result)
    )


def relabel(text: str, rename: Rename) -> Iterator[Edit]:
    return renamed_field(text, rename, show=1, label=7)
