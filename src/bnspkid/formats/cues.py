"""Cues, the timed blocks of text that every subtitle format holds, and those that repeat."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise

from bnspkid.core.errors import InputError
from bnspkid.core.timeline import Caption, Span
from bnspkid.formats.markup import evenly_spaced
from bnspkid.formats.plain import located, seconds, shown
from bnspkid.formats.timing import Times, completed, mended

_TIME = r"(\d[\d:.,]*)"
_ARROW = re.compile(rf"\s*{_TIME}\s*(?:-{{1,2}}>|[–—]>|→)\s*{_TIME}(\s.*)?")
_LOOKS_TIMED = re.compile(r"\s*-?\d+:\d[\d:.,]*\s*(-|$)|.*-->\s*\d+:\d")
_NO_CUE = re.compile(r"(NOTE|STYLE|REGION)(\s|$)")
_SETTING = re.compile(r"\s\[([^\[\]]+)\]\s*$")  # where ElevenLabs puts the speaker
_HIGHLIGHT = re.compile(r"(?i)<u>|<b>|<font\b|<c\b")
_ROLLING = 0.25  # the share of cues that repeat the one before, in a file that rolls
_JOINED = 2.0  # seconds between two cues that may still share a line


@dataclass(frozen=True, slots=True)
class Voice:
    """A speaker whom the format itself marks, from one character of a cue's text on."""

    at: int
    label: str | None  # None where the voice ends
    place: tuple[int, int] | None = None  # of the label in the file


@dataclass(frozen=True, slots=True)
class Cue(Span):
    text: str  # its lines, without markup
    voices: tuple[Voice, ...] = ()
    times: tuple[tuple[int, float], ...] = ()  # characters whose time is given
    place: tuple[int, int] = (0, 0)  # of the text and its markup in the file


def blocks(text: str, timing: re.Pattern[str] = _ARROW) -> list[Cue]:
    """Return the text below each line of times, markup included. Unreadable times are an error."""
    lines = text.split("\n")
    offsets = list(accumulate((len(line) + 1 for line in lines), initial=0))
    starts = [at for at, line in enumerate(lines) if _is_timing(timing, line, lines[at - 1])]
    if not starts and text.strip() and not text.lstrip().upper().startswith("WEBVTT"):
        raise InputError("has no subtitles: expected lines like 00:00:01,000 --> 00:00:02,500")
    times: list[Times] = []
    cues = []
    for at, until in pairwise([*starts, len(lines)]):
        with located(f"line {at + 1}"):
            found = timing.fullmatch(lines[at])
            if not found:
                raise InputError(f"expected two times with --> between, not {shown(lines[at])}")
            times.append(mended(_seconds(found[1]), _seconds(found[2])))
        kept = _body(lines[at + 1 : until], until < len(lines))
        body = "\n".join(lines[at + 1 + line].strip() for line in kept)
        place = offsets[at + 1], offsets[at + 2 + kept[-1]] - 1 if kept else offsets[at + 1]
        voices: tuple[Voice, ...] = ()
        if voice := _SETTING.search(lines[at]):
            where = offsets[at] + voice.start(1), offsets[at] + voice.end(1)
            voices = (Voice(0, voice[1], where),)
        cues.append(Cue(0, 0, body, voices, place=place))
    return timed(cues, times)


def timed(cues: Sequence[Cue], times: Sequence[Times]) -> list[Cue]:
    """Give cues their times, and estimate those that are missing."""
    spans = completed(times, [cue.text for cue in cues])
    return [replace(cue, start=a, end=b) for cue, (a, b) in zip(cues, spans, strict=True)]


def as_captions(cues: Sequence[Cue]) -> list[Caption]:
    return [Caption(cue.start, cue.end, cue.text.strip()) for cue in cues]


def _seconds(time: str) -> float:
    return seconds(re.sub(r"(:\d\d):(\d{3})$", r"\1.\2", time))


def _is_timing(timing: re.Pattern[str], line: str, above: str) -> bool:
    if "-->" in line and _LOOKS_TIMED.match(line) and not _NO_CUE.match(line):
        return True
    if found := timing.fullmatch(line):
        return not found[1].isdigit() or not found[3]  # "3 -> 4 goals" is speech
    return bool(above.strip().isdigit() and _LOOKS_TIMED.match(line))


def _body(lines: list[str], followed: bool) -> list[int]:
    """Pick a cue's lines, without the next cue's number or name and the comments before it."""
    lines = [line.strip() for line in lines]
    filled = [at for at, line in enumerate(lines) if line]
    if followed and filled:
        last = filled[-1]
        apart = last > 0 and not lines[last - 1]
        closes = last == len(lines) - 1
        if (apart and closes) or (lines[last].isdigit() and (closes or (apart and filled[1:]))):
            filled.pop()
    for place, at in enumerate(filled):
        if at and not lines[at - 1] and _NO_CUE.match(lines[at]):
            return filled[:place]
    return filled


def without_markup(cues: Sequence[Cue], plain: Callable[[Cue], Cue]) -> list[Cue]:
    """Remove markup. Cues that only move a highlight along one text become its words' times."""
    merged = []
    pairs = ((cue, plain(cue)) for cue in cues)
    for _, group in groupby(pairs, lambda pair: evenly_spaced(pair[1].text)):
        run = list(group)
        times = {
            len(plain(replace(cue, text=cue.text[: mark.start()])).text): cue.start
            for cue, _ in reversed(run)
            if run[1:] and (mark := _HIGHLIGHT.search(cue.text))
        }
        if len(times) < 2 and not (times and len(run[0][1].text.split()) == 1):
            merged += [cue for _, cue in run]
            continue
        first, last = run[0][1], run[-1][1]
        place = first.place[0], last.place[1]
        voices = tuple(voice for _, cue in run for voice in cue.voices)
        merged.append(
            Cue(first.start, last.end, first.text, voices, tuple(sorted(times.items())), place)
        )
    return merged


def unrolled(cues: Sequence[Cue]) -> list[Cue]:
    """Blank what each cue repeats of the one before, if the file rolls or paints its lines."""
    shown = [at for at, cue in enumerate(cues) if cue.text.strip()]
    repeats = {after: _repeated(cues[before], cues[after]) for before, after in pairwise(shown)}
    growing = sum(0 < count < len(cues[at].text.rstrip()) for at, count in repeats.items())
    often = sum(map(bool, repeats.values())) >= max(_ROLLING * len(repeats), 2)
    if not (often or growing >= 20) or not (growing or len(repeats) > 10):
        return list(cues)
    fresh, latest = list(cues), shown[0]
    for at, count in repeats.items():
        if count:
            fresh[latest], fresh[at] = _handed_over(fresh[latest], cues[at], count)
        if fresh[at].text.strip():
            latest = at
    return fresh


def _repeated(before: Cue, cue: Cue) -> int:
    """Count the characters at a cue's start that were the last lines of the cue before."""
    if cue.start - before.end > _JOINED and "\n" not in cue.text:
        return 0
    new = "".join(cue.text.split())
    for old in _endings(before.text):
        if old and new.startswith(old):
            places = [at for at, character in enumerate(cue.text) if not character.isspace()]
            return places[len(old) - 1] + 1
    return 0


def _endings(text: str) -> Iterator[str]:
    lines = ["".join(line.split()) for line in text.rsplit("\n", 15)]  # a screen has 15 rows
    return ("".join(lines[at:]) for at in range(len(lines)))


def _handed_over(before: Cue, cue: Cue, count: int) -> tuple[Cue, Cue]:
    """Leave the repeated characters to the cue before, with the rest of a word cut short there."""
    rest = re.split(r"\s|>>", cue.text[count:], maxsplit=1)[0]
    count += len(rest)
    text = re.sub(".", " ", cue.text[:count]) + cue.text[count:]
    times = tuple(mark for mark in cue.times if mark[0] >= count)
    end = before.end if text.strip() else max(before.end, min(cue.end, before.end + _JOINED))
    before = replace(before, end=end, text=before.text.rstrip() + rest)
    return before, replace(cue, text=text, times=times)
