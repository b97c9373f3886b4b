"""One table from a file's extension to the module that reads or writes it.

A module reads with `parse(text, stem) -> list[Result]`, or with `parse_bytes(content, stem)` if
the format is binary. It writes with `render(results) -> str` if the format holds several shows,
and with `render(result) -> str` if it holds one. With `relabel(text, rename)` it yields the edits
that put names in a file.
"""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from stat import S_ISREG
from typing import Any

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.formats.plain import STANDARD_INPUT, content_of, located, text_in
from bnspkid.formats.segments import with_even_labels
from bnspkid.storage.atomic import write_atomically


@dataclass(frozen=True)
class Format:
    module: str
    writer: str | None = None  # the module that writes it
    several_shows: bool = False
    binary: bool = False
    sure: bool = True  # that a file with this extension, found in a folder, holds turns or words

    def load(self) -> Any:
        return import_module(f"bnspkid.formats.{self.module}")


_VIDEO = Format("tracks", binary=True, sure=False)
_VIDEO_EXTENSIONS = (
    ".mkv",
    ".mp4",
    ".m4v",
    ".mov",
    ".webm",
    ".ts",
    ".mts",
    ".m2ts",
    ".mpg",
    ".mpeg",
    ".mxf",
)

FORMATS = {
    ".whisperx.json": Format("dialects", "whisper"),
    ".json": Format("dialects", "document", several_shows=True),
    ".rttm": Format("rttm", "rttm", several_shows=True),
    ".mdtm": Format("mdtm", "mdtm", several_shows=True),
    ".csv": Format("csv", "csv", several_shows=True),
    ".tsv": Format("csv"),
    ".trs": Format("transcriber", "transcriber"),
    ".textgrid": Format("textgrid", "textgrid"),
    ".eaf": Format("elan"),
    ".vtt": Format("webvtt", "webvtt"),
    ".srt": Format("srt", "srt"),
    ".sbv": Format("sbv"),
    ".ttml": Format("ttml"),
    ".dfxp": Format("ttml"),
    ".itt": Format("ttml"),
    ".scc": Format("broadcast"),
    ".stl": Format("broadcast", binary=True),
    ".stm": Format("stm"),
    ".ctm": Format("ctm"),
    ".seg": Format("lium"),
    ".meseg": Format("mediaeval"),
    ".lrc": Format("txt"),
    ".docx": Format("docx", binary=True, sure=False),
    ".txt": Format("txt", "txt", several_shows=True, sure=False),
    ".md": Format("txt", sure=False),
    ".xml": Format("ttml", sure=False),
    ".html": Format("podcast", sure=False),
    **dict.fromkeys(_VIDEO_EXTENSIONS, _VIDEO),
}
READABLE = frozenset(extension for extension, kind in FORMATS.items() if kind.sure)
WRITABLE = frozenset(extension for extension, kind in FORMATS.items() if kind.writer)

_AUDACITY = Format("audacity")
_LABELS = re.compile(
    r'(?m)^ *"?\d[\d.,eE+]*"? *([\t;]|(?<=\.\d{6}),) *"?\d[\d.,eE+]*"? *([\t;,]|$)'
)
_SIGNATURES = {
    ".docx": r"\APK\x03\x04",
    ".stl": r"\A\d{3}STL\d\d\.01",
    ".json": r'\A\s*(\{\s*"|\[\s*\{)',
    ".vtt": r"\A\s*WEBVTT",
    ".scc": r"\A\s*Scenarist_SCC",
    ".textgrid": r'\A\s*File type = "ooTextFile',
    ".eaf": r"(?s)\A\s*(?=<).*<ANNOTATION_DOCUMENT\b",
    ".trs": r"(?s)\A\s*(?=<).*<Trans\b",
    ".ttml": r"(?s)\A\s*(?=<).*<(\w+:)?tt\b",
    ".html": r"(?si)\A\s*(?=<).*<(cite|time|p)\b",
    ".srt": r"\A\s*\d+ *\n *\d+:\d\d:\d\d[,.]\d+ *-->",
    ".sbv": r"\A\s*\d+:\d\d:\d\d\.\d+,\d+:\d\d:",
    ".rttm": r"(?m)^(SPEAKER|SPKR-INFO) \S+ \d+ [\d.<]",
    ".csv": r'(?im)\A(?=.*[,;\t])(?=.*\b(start|speaker)\b)(?=.*\b(end|text)\b)[\w ,;\t"()]+$',
}


def extension_of(path: Path) -> str:
    """Return the extension in lower case, both parts of `.whisperx.json` included."""
    name = path.name.lower()
    return next((known for known in FORMATS if name.endswith(known)), path.suffix.lower())


def stem_of(path: Path) -> str:
    """Return the file's name without its extension."""
    if path == STANDARD_INPUT:
        return "stdin"
    return path.name[: len(path.name) - len(extension_of(path))] or path.name


def read(path: Path | str) -> list[Result]:
    """Read each show of a file, with its labels as they are. There is always at least one.

    `-` is standard input.
    """
    path = Path(path)
    if path != STANDARD_INPUT and _format(path, FORMATS, "read turns or words from") is _VIDEO:
        return [_VIDEO.load().read(path)]
    return parse(content_of(path), path)


def content_to_rename(path: Path) -> bytes:
    """Return the bytes of a file that is to be written again with names."""
    if path != STANDARD_INPUT and _format(path, FORMATS, "read turns or words from") is _VIDEO:
        raise InputError(f"{path}: a video is not written again; write its names with -o FILE.srt")
    return content_of(path)


def parse(content: bytes, path: Path) -> list[Result]:
    """Read the shows of a file whose bytes are at hand."""
    stem = stem_of(path)
    with located(name_of(path)):
        kind, text = format_of(content, path)
        module = kind.load()
        shows = module.parse_bytes(content, stem) if kind.binary else module.parse(text, stem)
        return [with_even_labels(show) for show in shows]


def format_of(content: bytes, path: Path) -> tuple[Format, str]:
    """Return a file's format and text. The content decides where the extension says little."""
    kind = FORMATS.get(extension_of(path))
    if kind is None:
        kind = _signed(content[:16].decode("latin_1"))
        kind = kind if kind and kind.binary else FORMATS[".txt"]
    if kind.binary:
        return kind, ""
    text = text_in(content)
    if kind.sure:
        return kind, text
    return _signed(text[:4000]) or kind, text


def _signed(head: str) -> Format | None:
    found = (FORMATS[own] for own, signature in _SIGNATURES.items() if re.search(signature, head))
    return next(found, _AUDACITY if _LABELS.search(head[:300]) else None)


def name_of(path: Path) -> str:
    """Return what messages call a file."""
    return "standard input" if path == STANDARD_INPUT else str(path)


def write(results: Sequence[Result], path: Path | str) -> None:
    """Write shows in the format of the path's extension, creating missing folders."""
    path = Path(path)
    check_writable(path, shows=len(results))
    kind = FORMATS[extension_of(path)]
    with located(str(path)):
        text = import_module(f"bnspkid.formats.{kind.writer}").render(
            results if kind.several_shows else results[0]
        )
    write_atomically(path, text.encode(errors="replace"))


def check_writable(path: Path, *, shows: int = 1, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any work, a path that `write` could not write or that is an input."""
    if not _format(path, WRITABLE, "write").several_shows and shows != 1:
        raise InputError(
            f"{path}: this format holds one show, not {shows}; "
            "put {stem} in the name, or write .rttm, .csv or .json"
        )
    check_destination(path, inputs=inputs)


def check_destination(path: Path, *, inputs: Iterable[Path] = ()) -> None:
    """Refuse a place where no file can be made, or where one of the inputs lies."""
    try:
        with suppress(FileNotFoundError, NotADirectoryError):  # `exists` hides a name too long
            if not S_ISREG(path.stat().st_mode):
                raise InputError(f"{path}: a folder or a device is in the way; give another name")
            if any(given.exists() and path.samefile(given) for given in inputs):
                raise InputError(f"{path}: is also an input; give the output another name")
            if not os.access(path, os.W_OK):
                raise InputError(f"{path}: is read-only; give another name")
        folder = next(p for p in path.absolute().parents if p.exists() or p.is_symlink())
    except OSError as error:
        raise InputError(f"{path}: can't be written ({error.strerror})") from error
    if not folder.is_dir():
        raise InputError(f"{path}: {folder} is not a folder; choose another place")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"{path}: no permission to write in {folder}; choose another place")


def _format(path: Path, allowed: Collection[str], verb: str) -> Format:
    extension = extension_of(path)
    if extension not in allowed:
        kind = f"{extension} files" if extension else "a file with no extension"
        raise InputError(f"{path}: can't {verb} {kind}; use {', '.join(sorted(allowed))}")
    return FORMATS[extension]
