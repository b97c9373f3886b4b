"""WebVTT subtitles, with speakers as voices: `<v Jane Doe>Good evening.`"""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.core.timeline import Caption
from bnspkid.formats.changes import as_speech
from bnspkid.formats.cues import Cue, Voice, as_captions, blocks, without_markup
from bnspkid.formats.dialogue import from_cues, renamed_cues
from bnspkid.formats.plain import Edit, Rename, seconds
from bnspkid.formats.segments import language_code
from bnspkid.formats.subtitles import subtitles, timing

_VOICE = re.compile(r"<[vV](?:\.[^\s<>]*)?\s+(?P<voice>[^<>]*)>")
_TAG = re.compile(
    rf"{_VOICE.pattern}|<(?P<end>/[vV])>|<(?P<time>(?:\d{{1,4}}:)?\d\d:[0-5]\d\.\d+)>"
    r"|<rt>[^<>]*|</?\w[^<>]*>"
)
_LANGUAGE = re.compile(r"\s*WEBVTT.*\n(?:.+\n){0,5}?Language: *(\S+)")
_escape = partial(html.escape, quote=False)


def parse_captions(text: str) -> list[Caption]:
    """Return the cues' lines without their tags."""
    return as_captions([_plain(text, cue) for cue in blocks(text)])


def parse(text: str, stem: str) -> list[Result]:
    """Read the voices; a file with none may name speakers in its text, as Zoom's do."""
    if not text.strip():
        raise InputError("is empty, where WebVTT starts with WEBVTT; export it again")
    language = _LANGUAGE.match(text)
    return [from_cues(stem, _cues(text), language=language_code(language and language[1]))]


def relabel(text: str, rename: Rename) -> Iterator[Edit]:
    return renamed_cues(text, _cues(text), rename, escape=_escape)


def _cues(text: str) -> list[Cue]:
    return without_markup(blocks(text), partial(_plain, text))


def _plain(file: str, cue: Cue) -> Cue:
    """Turn a cue's tags into voices and times."""
    places = (tag.span("voice") for tag in _VOICE.finditer(file, *cue.place))
    voices, times, text, done = list(cue.voices), [], "", 0
    for tag in _TAG.finditer(cue.text):
        text += html.unescape(cue.text[done : tag.start()])
        done = tag.end()
        if tag["time"]:
            times.append((len(text), seconds(tag["time"])))
        elif tag["voice"] is not None:
            label = " ".join(html.unescape(tag["voice"]).split())
            voices.append(Voice(len(text), label or None, next(places, None)))
        elif tag["end"]:
            voices.append(Voice(len(text), None))
    text += html.unescape(cue.text[done:])
    return replace(cue, text=text, voices=tuple(voices), times=tuple(times))


def render(result: Result) -> str:
    """Write a voice on every cue, which players do not show. With no words, show the label."""
    written = ["WEBVTT\n"]
    cues = subtitles(result)
    for cue, after in zip(cues, [*cues[1:], None], strict=False):
        label = _escape(" ".join((cue.speaker or "").split()))
        text = _escape(as_speech("\n".join(cue.lines))) or f"[{label}]"
        closing = "</v>" if label and after and not after.speaker else ""
        written.append(f"{timing(cue, '.')}\n{label and f'<v {label}>'}{text}{closing}\n")
    return "\n".join(written)
