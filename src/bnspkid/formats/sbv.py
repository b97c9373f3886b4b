"""YouTube's SBV subtitles: `0:00:01.000,0:00:02.500` above each cue."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bnspkid.core.result import Result
from bnspkid.formats import srt
from bnspkid.formats.cues import Cue, blocks
from bnspkid.formats.dialogue import from_cues, renamed_cues
from bnspkid.formats.plain import Edit, Rename

TIMING = re.compile(r"\s*(\d+:[\d:]+\.\d+) ?, ?(\d+:[\d:]+\.\d+)()\s*")


def parse(text: str, stem: str) -> list[Result]:
    return [from_cues(stem, _cues(text))]


def relabel(text: str, rename: Rename) -> Iterator[Edit]:
    return renamed_cues(text, _cues(text), rename)


def _cues(text: str) -> list[Cue]:
    cues = blocks(text, TIMING)
    return [srt.plain(replace(cue, text=cue.text.replace("[br]", "\n"))) for cue in cues]
