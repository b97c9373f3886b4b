"""Where the shows under review are kept: in a result file, or in an archive."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Protocol

from bnspkid.archive.archive import Archive
from bnspkid.archive.history import Conflict, Taken, objection
from bnspkid.archive.index import is_archive
from bnspkid.core.corrections import Correction
from bnspkid.core.errors import InputError
from bnspkid.core.record import layers_of, with_corrections
from bnspkid.core.result import Result
from bnspkid.formats import document, json, table
from bnspkid.formats.plain import content_of, located, text_in
from bnspkid.report.media import probe
from bnspkid.report.page import layered


class Store(Protocol):
    first: str | None  # the show to open; with None, the overview
    overview: Path | None

    def result(self, name: str) -> Result:
        """Return a show as it stands now, with its layers."""

    def elsewhere(self, name: str) -> Mapping[str, int]:
        """Count, for each label, the other shows that follow its name."""

    def take(self, name: str, corrections: Sequence[Correction]) -> Taken:
        """Keep the new corrections. The others tell what their maker had seen."""


def open_store(path: Path, audio: Path | None = None) -> Store:
    """Open an archive or a result. One in an archive's own folder is corrected in the archive."""
    path = path.expanduser().resolve()
    folder = next(filter(is_archive, (path, *path.parents)), None)
    is_show = folder is not None and folder / "shows" in path.parents and path.is_file()
    if folder is None or not (is_show or path in (folder, folder / "index.html")):
        return ResultFile(path, audio)
    if audio:
        raise InputError(f"{folder}: an archive knows its recordings; leave out --audio")
    first = path.relative_to(folder / "shows").with_suffix("").as_posix() if is_show else None
    return Archived(folder, first)


class ResultFile:
    """One show in our JSON. It is read anew each time, as other programs may write it too."""

    overview: Path | None = None

    def __init__(self, path: Path, audio: Path | None) -> None:
        self.path, self.audio = path, audio and audio.expanduser().absolute()
        self.first: str | None = path.stem
        self.result(path.stem)
        table.check_destination(path)
        if self.audio and not probe(self.audio):
            raise InputError(f"{audio}: is missing, or has no sound; give the show's recording")

    def result(self, name: str) -> Result:
        if name != self.first:
            raise InputError(f"{self.path}: does not hold the show {name}")
        result = _read(self.path)
        return replace(result, audio=str(self.audio)) if self.audio else result

    def elsewhere(self, name: str) -> Mapping[str, int]:
        return {}

    def take(self, name: str, corrections: Sequence[Correction]) -> Taken:
        result, outcome = self.result(name), Taken()
        history, seen = list(layers_of(result).corrections), {each.id for each in corrections}
        known = {each.id for each in history}
        for correction in (each for each in corrections if each.id not in known):
            if reason := objection(correction, history, seen):
                outcome.conflicts.append(Conflict(correction, reason))
            else:
                history.append(correction)
                outcome.taken.append(correction)
        if outcome.taken:
            table.write([with_corrections(result, outcome.taken)], self.path)
        return outcome


class Archived:
    """The shows of an archive."""

    def __init__(self, folder: Path, first: str | None) -> None:
        self.archive, self.first = Archive(folder), first
        self.overview: Path | None = folder / "index.html"
        self.elsewhere, self.take = self.archive.elsewhere, self.archive.take
        if first is not None:
            self.result(first)

    def result(self, name: str) -> Result:
        return layered(self.archive.show(name).result)


def _read(path: Path) -> Result:
    """Read a file that can take corrections without losing anything that it holds."""
    if path.is_dir():
        raise InputError(f"{path}: not an archive; give a result, or a folder of `bnspkid archive`")
    if path.suffix.lower() in (".html", ".htm"):
        raise InputError(f"{path}: is a page already; open it in a browser, or give a .json result")
    return _parsed(path, content_of(path))


@lru_cache(maxsize=1)  # a long show takes half a second, and is read before each correction
def _parsed(path: Path, content: bytes) -> Result:
    with located(str(path)):
        parsed = json.load(text_in(content)) if table.extension_of(path) == ".json" else None
        if isinstance(parsed, list) and parsed and all(map(document.is_ours, parsed)):
            raise InputError(
                "holds a list of shows; split it with `bnspkid convert FILE '{stem}.json'`"
            )
        if not isinstance(parsed, dict) or parsed.get("format") != "bnspkid":
            raise InputError(
                "only a result of bnspkid can keep corrections; "
                "make one with `bnspkid convert FILE result.json`"
            )
        return layered(document.from_document(parsed))
