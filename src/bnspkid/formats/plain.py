"""What every text format needs: its text, its lines, its times, and errors that say where."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Protocol, TypeVar

from charset_normalizer import from_bytes

from bnspkid.core.errors import InputError

T = TypeVar("T")
Edit = tuple[int, int, str]  # a stretch of a text, and what takes its place

MAX_BYTES = 256 << 20
MAX_DEPTH = 64
MAX_SECONDS = 1e8
STANDARD_INPUT = Path("-")

_EARLIEST = -0.5  # tools that pad their segments start a little before 0, which is read as 0
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):((?:[0-5]?\d|60)(?:\.\d*)?)")  # some round 59.9996 up to 60


class Rename(Protocol):
    def __call__(self, label: str, show: str | None = None) -> str | None:
        """Return the name for a speaker's label, or None to leave it."""


@contextmanager
def reading(path: Path, *, limit: int = MAX_BYTES) -> Iterator[str]:
    """Yield a file's text with Unix line ends, and put its path before any error in the block."""
    content = content_of(path, limit=limit)
    with located(str(path)):
        yield text_in(content)


def content_of(path: Path, *, limit: int = MAX_BYTES) -> bytes:
    """Return the bytes of a file, or of standard input if the path is `-`."""
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: can't be read ({error.strerror}); check the path") from error
    if len(content) > limit:
        raise InputError(f"{path}: is over the limit of {limit >> 20} MB; split it")
    return content


def text_in(content: bytes) -> str:
    """Return the text with Unix line ends and no byte order marks."""
    return decode(content)[0].replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def decode(content: bytes) -> tuple[str, str]:
    """Return the text, and the encoding in which its accents are written."""
    # Tables of numbers look like noise to the library's statistics, so they get no sample.
    match = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252", "latin_1"],
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError("is not text in a known encoding; save it as text in UTF-8")
    if match.encoding.startswith("utf"):
        return text, match.encoding
    from ftfy import fix_encoding

    mended = "\n".join(map(fix_encoding, text.split("\n")))  # UTF-8 with a stray byte in it
    return mended, "utf_8" if len(mended) < len(text) else match.encoding


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put a place, such as a path or "line 3", before any error raised in the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def records(text: str, parse: Callable[[list[str]], T | None]) -> Iterator[T]:
    """Parse each line's space-separated fields. Blank lines, comments and Nones are skipped."""
    for number, line in enumerate(text.split("\n"), 1):
        fields = line.partition(" ;; ")[0].split()
        if fields and not fields[0].startswith(";;") and fields[0] != "#":
            try:
                record = parse(fields)
            except InputError as error:
                raise InputError(f"line {number}: {error}") from error
            if record is not None:
                yield record


def expect(fields: list[str], layout: str) -> None:
    """Refuse a line that has fewer fields than the layout has words."""
    if len(fields) < len(layout.split()):
        raise InputError(f"expected `{layout}` with spaces between, not {shown(' '.join(fields))}")


def seconds(value: object) -> float:
    """Read a time given in seconds or as a clock, with a decimal point or comma.

    >>> seconds("12,5"), seconds("1:02:03.5")
    (12.5, 3723.5)
    """
    return max(0.0, _signed(value))


def _signed(value: object) -> float:
    if type(value) is float and 0 <= value <= MAX_SECONDS:  # as most of JSON's are
        return value
    text = str(value).strip().replace(",", ".")
    try:
        clock = _CLOCK.fullmatch(text) if ":" in text else None
        if clock:
            time = round(3600 * float(clock[1] or 0) + 60 * float(clock[2]) + float(clock[3]), 6)
        else:
            time = float(text)
    except ValueError:
        time = -1
    if not _EARLIEST <= time <= MAX_SECONDS:
        raise InputError(f"{shown(value)} is not a time; write seconds from 0, such as 12.5")
    return time


def between(start: object, end: object) -> tuple[float, float]:
    """Read a start and an end."""
    first, last = seconds(start), seconds(end)
    if last < first:
        raise InputError(f"the end ({last:g} s) is before the start ({first:g} s); correct one")
    return first, last


def lasting(start: object, duration: object) -> tuple[float, float]:
    """Read a start and a duration as a start and an end."""
    first, length = _signed(start), _signed(duration)
    if length < 0:
        raise InputError(f"the duration {shown(duration)} is negative; correct it")
    return max(0.0, first), max(0.0, first, round(first + length, 6))


def shown(value: object) -> str:
    """Quote a piece of a file for a one-line message."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def one_field(label: str) -> str:
    """Write a name or a show for a format that is split on spaces."""
    return "_".join(label.split()) or "_"


def start_and_duration(start: float, end: float) -> str:
    """Write both to the millisecond, so that turns that touch still do."""
    return f"{start:.3f} {round(end, 3) - round(start, 3):.3f}"


def edited(text: str, edits: Iterable[Edit]) -> str:
    """Apply edits. Of two that overlap, the earlier is taken.

    >>> edited("A: yes", [(0, 1, "Ann")])
    'Ann: yes'
    """
    pieces, done = [], 0
    for start, end, new in sorted(edits):
        if start >= done:
            pieces += [text[done:start], new]
            done = end
    return "".join(pieces) + text[done:]


def renamed_field(text: str, rename: Rename, *, show: int, label: int) -> Iterator[Edit]:
    """Put names in one column of a format that is split on spaces."""
    for line in re.finditer(r"(?m)^(?!;;|# ).+", text):
        fields = list(re.finditer(r"\S+", line[0]))
        if len(fields) > label and (name := rename(fields[label][0], fields[show][0])):
            start, end = fields[label].span()
            yield line.start() + start, line.start() + end, one_field(name)
