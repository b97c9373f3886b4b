"""SubRip subtitles (.srt), with the speaker before the words: `Jane Doe: Good evening.`"""

import re
from collections.abc import Iterator
from dataclasses import replace

from bnspkid.core.names import is_anonymous
from bnspkid.core.result import Result
from bnspkid.core.timeline import Caption
from bnspkid.formats.changes import as_speech
from bnspkid.formats.cues import Cue, as_captions, blocks, without_markup
from bnspkid.formats.dialogue import from_captions, from_cues, renamed_cues
from bnspkid.formats.plain import Edit, Rename
from bnspkid.formats.subtitles import Subtitle, subtitles, timing

_MARKUP = re.compile(r"(?i)</?[bius]>|</?font\b[^<>\n]*>|\{\\[^{}]*\}")
_ESCAPED_CHEVRONS = "&gt;&gt;"


def parse_captions(text: str) -> list[Caption]:
    """Return the cues' lines without their styling."""
    return as_captions([plain(cue) for cue in blocks(text)])


def parse(text: str, stem: str) -> list[Result]:
    return [from_cues(stem, without_markup(blocks(text), plain))]


def relabel(text: str, rename: Rename) -> Iterator[Edit]:
    return renamed_cues(text, without_markup(blocks(text), plain), rename)


def plain(cue: Cue) -> Cue:
    return replace(cue, text=_MARKUP.sub("", cue.text).replace(_ESCAPED_CHEVRONS, ">>"))


def render(result: Result) -> str:
    """Name a speaker who takes over, and mark one who has no name with `>>`."""
    cues = subtitles(result, _opening)
    written = []
    for number, (before, cue) in enumerate(zip([None, *cues], cues, strict=False), 1):
        takes_over = cue.speaker != (before and before.speaker)
        written.append(f"{number}\n{timing(cue, ',')}\n{_text(cue, takes_over)}\n\n")
    return "".join(written)


def _text(cue: Subtitle, takes_over: bool) -> str:
    if not cue.lines:
        return f"[{' '.join((cue.speaker or '').split())}]:"
    text = "\n".join(cue.lines)
    opening = _opening(cue.speaker) if takes_over else ""
    return opening + as_speech(text.removeprefix(opening))


def _opening(speaker: str | None) -> str:
    if speaker is None or is_anonymous(speaker):
        return ">>"
    label = " ".join(speaker.split())
    back = from_captions("", [Caption(0, 1, f"{label}: a")])
    return f"{label}:" if [turn.speaker for turn in back.turns] == [label] else f"[{label}]:"
