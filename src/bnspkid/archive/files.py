"""Find recordings, and the transcripts and captions that are named as they are."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from bnspkid.core.errors import InputError
from bnspkid.formats import table
from bnspkid.formats.audio import AUDIO_EXTENSIONS
from bnspkid.pipeline.inputs import show_key

_NO_WORDS = (".rttm", ".mdtm", ".seg", ".meseg", ".uem")  # references may lie beside transcripts
_CAPTIONS = (".csv", ".tsv", ".meseg", ".vtt", ".srt", ".txt")


def recordings_in(given: Path) -> list[tuple[Path, str]]:
    """Return each recording's real path and its name: its stem, or its path below the folder."""
    if not given.is_dir():
        return [(given.resolve(), given.stem)]
    files = [(path, os.path.splitext(name)) for path, name in _visible(given.resolve())]  # noqa: PTH122
    found = [(Path(path), stem) for path, (stem, kind) in files if kind.lower() in AUDIO_EXTENSIONS]
    if not found:
        raise InputError(f"{given}: holds no sound or video files")
    return found


def transcripts_in(folder: Path | None) -> dict[str, str]:
    kinds = [extension for extension in table.FORMATS if extension not in _NO_WORDS]
    return _by_name(folder, kinds, lambda name: table.extension_of(Path(name)))


def captions_in(folder: Path | None) -> dict[str, str]:
    return _by_name(folder, _CAPTIONS, lambda name: Path(name).suffix.lower())


def state_of(path: Path | str | None) -> str | None:
    """Return a file's size and time, or None if it is not there."""
    try:
        status = os.stat(path or "")  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return f"{status.st_size} {status.st_mtime_ns}"


def _by_name(
    folder: Path | None, kinds: Sequence[str], kind_of: Callable[[str], str]
) -> dict[str, str]:
    """Map names to files. Of several files with one name, the first of the `kinds` is taken."""
    if folder is None:
        return {}
    files = [(kind_of(name), name, path) for path, name in _visible(folder)]
    ranked = sorted((f for f in files if f[0] in kinds), key=lambda f: -kinds.index(f[0]))
    return {show_key(name[: -len(kind)]): path for kind, name, path in ranked}


def _visible(folder: Path | str, prefix: str = "") -> Iterator[tuple[str, str]]:
    """Yield each file's real path, and its path below the folder. An archive's own are left out."""
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise InputError(f"{folder}: can't be read ({error.strerror})") from error
    if prefix and any(entry.name == ".archive" for entry in entries):
        return
    for entry in (entry for entry in entries if not entry.name.startswith(".")):
        if entry.is_dir(follow_symlinks=False):
            yield from _visible(entry.path, f"{prefix}{entry.name}/")
        elif not entry.is_dir():
            yield os.path.realpath(entry) if entry.is_symlink() else entry.path, prefix + entry.name
