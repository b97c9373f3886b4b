"""Transcripts as web pages. Podcasting 2.0 has a `<cite>`, a `<time>` and a `<p>` for each turn."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.formats.cues import Cue, Voice, timed
from bnspkid.formats.dialogue import from_cues, renamed_cues
from bnspkid.formats.plain import Edit, Rename, seconds
from bnspkid.formats.timing import Times, notes_on

_PART = re.compile(r"(?i)<(cite|time|p)(?:\s[^<>]*)?>\s*((?:[^<]++|<(?!/?(?:cite|time|p)\b))*+)")
_TAG = re.compile(r"<[^<>]*>")


def parse(text: str, stem: str) -> list[Result]:
    cues, times = _cues(text)
    return [replace(from_cues(stem, cues, prose=True), notes=notes_on(times))]


def relabel(text: str, rename: Rename) -> Iterator[Edit]:
    escape = partial(html.escape, quote=False)
    return renamed_cues(text, _cues(text)[0], rename, escape=escape, prose=True)


def _cues(text: str) -> tuple[list[Cue], list[Times]]:
    cues: list[Cue] = []
    times: list[Times] = []
    voices: tuple[Voice, ...] = ()
    start = None
    for part in _PART.finditer(text):
        said = " ".join(html.unescape(_TAG.sub(" ", part[2])).split())
        if part[1].lower() == "cite":
            end = part.start(2) + len(part[2].rstrip(" :\n"))
            voices = (Voice(0, said.rstrip(" :") or None, (part.start(2), end)),)
        elif part[1].lower() == "time":
            start = seconds(said)
        elif said:
            cues.append(Cue(0, 0, said, voices, place=part.span(2)))
            times.append((start, None))
            voices, start = (), None
    if not cues:
        raise InputError("has no paragraphs of speech; a transcript has them in <p>")
    return timed(cues, times), times
