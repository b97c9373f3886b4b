"""Audacity's labels: `start<TAB>end<TAB>label`, where a label is a speaker or what is said."""

import re
from collections.abc import Iterator
from statistics import median

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.formats import labels
from bnspkid.formats.cues import Cue, Voice, timed
from bnspkid.formats.dialogue import from_cues, renamed_cues
from bnspkid.formats.plain import Edit, Rename, located, seconds, shown
from bnspkid.formats.segments import ends_sentence
from bnspkid.formats.timing import Times, mended

_TIME = r' *"?(\d+(?:\.\d+(?:[eE][-+]?\d+)?|,\d+(?="? *(?:[\t;]|$)))?)"? *'
LABEL = re.compile(rf'{_TIME}[\t;,]{_TIME}(?:[\t;,] *"?(.*?)"?)?')


def parse(text: str, stem: str) -> list[Result]:
    return [from_cues(stem, _cues(text), prose=True)]


def relabel(text: str, rename: Rename) -> Iterator[Edit]:
    return renamed_cues(text, _cues(text), rename, prose=True)


def _cues(text: str) -> list[Cue]:
    """Read the labels, without a title above them and the lines of frequencies between them."""
    cues, offset = [], 0
    times: list[Times] = []
    for number, line in enumerate(text.split("\n"), 1):
        with located(f"line {number}"):
            if (found := LABEL.fullmatch(line.rstrip())) and found[3]:
                cues.append(
                    Cue(0, 0, found[3], place=(offset + found.start(3), offset + found.end(3)))
                )
                start, end = mended(seconds(found[1]), seconds(found[2]))
                times.append((start, None if end == start else end))  # a point holds to the next
            elif not found and (cues or "\t" in line) and line.strip() and line[0] != "\\":
                raise InputError(
                    f"expected a start, an end and a label with tabs between, not {shown(line)}"
                )
        offset += len(line) + 1
    cues = timed(cues, times)
    if not _are_speakers(cues):
        return cues
    ends = [cue.start for cue in cues[1:]] + [cues[-1].end]
    return [
        Cue(
            cue.start,
            max(cue.start, until) if end is None else cue.end,
            "",
            (Voice(0, cue.text, cue.place),),
        )
        for cue, (_, end), until in zip(cues, times, ends, strict=True)
    ]


def _are_speakers(cues: list[Cue]) -> bool:
    """Tell names from speech: they are short, and far too slow to be what is said."""
    if not cues or any(len(cue.text.split()) > 6 or ": " in cue.text for cue in cues):
        return False
    if all(labels.is_placeholder(cue.text) for cue in cues):
        return True
    slow = median(cue.duration / len(cue.text.split()) for cue in cues) > 1
    named = sum(labels.is_capitalised(c.text) and not ends_sentence(c.text) for c in cues)
    return named >= 0.9 * len(cues) or (slow and not any(labels.is_prose(c.text) for c in cues))
