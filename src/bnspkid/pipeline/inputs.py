"""Find one show's turns or words in the file that a user gave."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count, groupby
from operator import attrgetter
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from bnspkid.core.errors import InputError
from bnspkid.core.names import nearest, tidy_name
from bnspkid.core.record import layers_of
from bnspkid.core.result import Result, Speaker
from bnspkid.core.timeline import Turn, join_turns, speaking_time
from bnspkid.formats import table
from bnspkid.formats.plain import located
from bnspkid.formats.segments import PAUSE, in_order, with_even_labels, with_speakers

T = TypeVar("T")

File = str | PathLike[str]


def read_show(file: Any, uri: str | None = None, alone: bool = True) -> Result:
    """Read a file's only show, or the one called `uri`. A recogniser's dict stands for a file."""
    if not isinstance(file, str | PathLike):
        from bnspkid.formats.dialects import from_value

        with located(_called(file)):
            return with_even_labels(from_value(file, uri or "transcript")[0])
    uri = uri or Path(file).stem
    shows = table.read(for_stem(file, uri))
    return pick({show.uri: show for show in shows}, file, uri, alone)


def read_words(file: Any, uri: str, alone: bool = True) -> Result:
    show = read_show(file, uri, alone)
    if show.turns and not show.words:
        raise InputError(f"{_called(file)}: holds turns but no words; give it as --turns")
    return show


def read_turns(file: File, uri: str, alone: bool = True) -> Result:
    show = read_show(file, uri, alone)
    if show.words and not show.turns:
        raise InputError(f"{file}: holds words but no speakers; give it as --transcript")
    return show


def _called(file: Any) -> str:
    return str(file) if isinstance(file, str | PathLike) else "the transcript"


def told_apart(show: Result) -> Result:
    """Give each run of words that have no speaker an unknown one, so that nobody else gets them."""
    if not show.turns or show.layers or all(word.speaker for word in show.words):
        return show
    taken = {turn.speaker for turn in show.turns}
    fresh = (label for n in count(1) if (label := f"unknown#{n}") not in taken)
    turns, words = list(show.turns), []
    for speaker, group in groupby(with_speakers(show.words, show.turns), attrgetter("speaker")):
        run = list(group)
        if speaker is None:
            label = next(fresh)
            run = [replace(word, speaker=label) for word in run]
            turns += join_turns((Turn(w.start, w.end, label) for w in run), gap=PAUSE)
        words += run
    return in_order(replace(show, turns=tuple(turns), words=tuple(words)))


def speakers_by_label(given: Result, result: Result) -> dict[str, Speaker]:
    """Map each label of a file to the speaker that it became. One shared by two has no name."""
    given = told_apart(given)
    before, after = layers_of(given), layers_of(result)
    seconds, kept = speaking_time(before.turns), speaking_time(after.turns)
    labels = {id_: speaker.label for speaker in given.speakers for id_ in speaker.ids}
    labels = labels or {id_: speaker.label for speaker in before.decision for id_ in speaker.ids}
    whole = {id_ for id_ in labels if kept.get(id_, 0) >= 0.9 * seconds.get(id_, 0)}
    decided = {id_: speaker for speaker in result.speakers for id_ in speaker.ids if id_ in whole}
    return {label: decided.get(id_) or Speaker(label) for id_, label in labels.items()}


def with_stems(path: Path, shows: Sequence[Result]) -> list[tuple[str, Result]]:
    """Pair each of a file's shows with the stem that its outputs take: never a path."""
    if len(shows) == 1:
        return [(table.stem_of(path), shows[0])]
    return [(re.sub(r"^\.|[/\\:\x00]", "_", show.uri), show) for show in shows]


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
