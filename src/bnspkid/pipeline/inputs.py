"""Find one show's turns or words in the file that a user gave."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from bnspkid.core.errors import InputError
from bnspkid.core.names import nearest, tidy_name
from bnspkid.core.result import Result
from bnspkid.formats import table

T = TypeVar("T")

File = str | PathLike[str]


def read_show(file: Any, uri: str | None = None, alone: bool = True) -> Result:
    """Read a file's only show, or the one called `uri`."""
    uri = uri or Path(file).stem
    shows = table.read(for_stem(file, uri))
    return pick({show.uri: show for show in shows}, file, uri, alone)


def read_words(file: Any, uri: str, alone: bool = True) -> Result:
    show = read_show(file, uri, alone)
    if show.turns and not show.words:
        raise InputError(f"{file}: holds turns but no words; give it as --turns")
    return show


def read_turns(file: File, uri: str, alone: bool = True) -> Result:
    show = read_show(file, uri, alone)
    if show.words and not show.turns:
        raise InputError(f"{file}: holds words but no speakers; give it as --transcript")
    return show


def pick(shows: Mapping[Any, T], file: File, uri: str, alone: bool) -> T:
    """Take the show called `uri`, or a file's only show unless the file serves other shows too."""
    if len(shows) == 1 and (alone or "{stem}" in str(file)):
        return next(iter(shows.values()))
    for name, show in shows.items():
        if name and show_key(name) == show_key(uri):
            return show
    hint = nearest(uri, filter(None, shows)) if alone else "; use {stem} for a file per recording"
    raise InputError(f"{file}: has no show called {uri}{hint}")


def for_stem(file: File, stem: str) -> Path:
    return Path(str(file).replace("{stem}", stem)).expanduser()


def show_key(uri: str) -> str:
    """Return a show's name whatever its case, Unicode form, and spaces or underscores."""
    return tidy_name(uri).casefold()
