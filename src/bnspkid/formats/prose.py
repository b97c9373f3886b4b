"""Text as people and tools lay out a transcript: headings with a speaker or a time, and speech."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from bnspkid.core.result import Result
from bnspkid.formats import labels
from bnspkid.formats.changes import starts_with_label
from bnspkid.formats.cues import Cue, Voice, timed
from bnspkid.formats.dialogue import from_cues
from bnspkid.formats.markup import evenly_spaced
from bnspkid.formats.plain import located, seconds
from bnspkid.formats.segments import ends_sentence
from bnspkid.formats.timing import Times, notes_on

_CLOCK = r"(?:\d{1,3}:)?\d{1,3}:[0-6]?\d(?:[.,]\d{1,3})?(?![\d:])"
_TIMES = rf"(?P<start>{_CLOCK})(?:[ \t]*(?:-{{1,2}}>|[-–—])[ \t]*(?P<end>{_CLOCK}))?"
_SECONDS = r"(?P<start>\d+\.\d+)s?[ \t]*(?:-{1,2}>|-)[ \t]*(?P<end>\d+\.\d+)s?"
_NAME = r"(?P<name>[^\W_][^\n\t:\[\]]{0,70}?)"
_HEADINGS = [
    re.compile(rf"[ \t*#]*{pattern}[ \t*]*")
    for pattern in (
        rf"[\[(]?{_TIMES}[\])]?[ \t]+\[{_NAME}\](?=[ \t]*$)",  # ElevenLabs
        rf"\[{_NAME}\][ \t]+{_TIMES}(?=[ \t]*$)",  # Zoom's captions
        rf"SPEAKER: {_NAME}(?<![.?!,])(?=[ \t]*$)",  # Speechmatics
        rf"{_NAME}\**:?\**[ \t]*[\[(]{_TIMES}[\])]\**:?",  # Rev
        rf"{_NAME}\**:?(?:\t|  )[ \t]*{_TIMES}",  # Otter, Teams, Rev AI
        rf"{_NAME}\**:? (?:[-–|] )?{_TIMES}(?=[ \t]*$)",
        rf"{_TIMES} {_NAME}(?<![.?!,])(?=[ \t]*$)",  # Word
        rf"[\[(]{_TIMES}[\])](?: [-–])?",
        rf"[\[(]?{_SECONDS}[\])]?",
        rf"{_TIMES}(?=[ \t]*$|\t|  | [-–] | [^:]{{1,40}}:\s)(?: [-–])?",
    )
]
_TITLE_LINES = 40
_WRAPPED = 40  # characters of a line that may be part of a sentence
_ALONE = re.compile(rf"[ \t*#]*{_NAME}[ \t*]*")
_NOT_SAID = re.compile(
    r"(?i)\W*(transcribed by \S+|this (editable )?transcript was .*|summary keywords|speakers"
    r"|[^:]{1,60} ((started|stopped) transcription|a (commencé|démarré|arrêté) la transcription"
    r"|transkription (gestartet|beendet)|(ha (iniciado|detenido)|inició|detuvo) la transcripción)"
    r"|transcript\. use arrow keys .*|\[by:.*\]|<!--.*-->|[-=_*]+)\W*"
)
# Teams' window, copied as text, has initials, a name and the time above each speaker's first line.
_SPELT_TIME = r"(?:\d{1,2} (?:hour|minute|second)s? ?){1,3}"
_PASTED = re.compile(rf"(?m)^(?:[A-Z]{{1,3}}[ \t]*\n+)?.{{1,70}}\n{_SPELT_TIME}{_CLOCK}[ \t]*$")
_PASTED_HEADING = re.compile(rf"(?m)^(.{{1,70}}?) ({_SPELT_TIME})[ \t]*$")


def from_prose(uri: str, text: str) -> Result:
    cues, notes = lines(text)
    return replace(from_cues(uri, cues, prose=True), notes=notes)


def lines(text: str) -> tuple[list[Cue], tuple[str, ...]]:
    """Return a cue for each line of speech, with the heading above it, and notes on the times."""
    cues: list[Cue] = []
    times: list[Times] = []
    for cue, given in _without_titles(_with_lone_names(list(_lines(text)))):
        if cues and not cues[-1].text.strip() and _adds_to(cues[-1], times[-1], cue, given):
            cue = replace(cue, voices=cues.pop().voices + cue.voices)
            given = max(times.pop(), given, key=lambda pair: pair[0] is not None)
        cues.append(cue)
        times.append(given)
    return timed(cues, times), notes_on(times)


def _adds_to(heading: Cue, times: Times, cue: Cue, given: Times) -> bool:
    return not (heading.voices and cue.voices) and (times[0] is None or given[0] is None)


def _lines(text: str) -> Iterator[tuple[Cue, Times]]:
    offset = 0
    for number, line in enumerate(_unpasted(evenly_spaced(text)).split("\n"), 1):
        if line.strip() and not _NOT_SAID.fullmatch(line[:300]):
            with located(f"line {number}"):
                yield _line(line, offset)
        offset += len(line) + 1


def _unpasted(text: str) -> str:
    """Lay out a copy of Teams' window as its download is. Every word keeps its place."""
    if "second" not in text or not _PASTED.search(text):
        return text

    def with_clock(heading: re.Match[str]) -> str:
        counts = {unit: int(count) for count, unit in re.findall(r"(\d+) (\w)", heading[2])}
        clock = f" {60 * counts.get('h', 0) + counts.get('m', 0)}:{counts.get('s', 0):02}"
        return f"{heading[1]} {clock}".ljust(len(heading[0]))

    blanked = _PASTED.sub(lambda found: re.sub(".", " ", found[0]), text)
    return _PASTED_HEADING.sub(with_clock, blanked)


def _line(line: str, offset: int) -> tuple[Cue, Times]:
    """Take a speaker and a time off the start of a line."""
    for heading in _HEADINGS if line[:120].count(":") or "." in line[:12] else ():
        found = heading.match(line)
        parts = found.groupdict() if found else {}
        if found and _may_be_a_name(parts.get("name") or "A", found):
            start, end = (parts.get(edge) for edge in ("start", "end"))
            voices = (_voice(found, offset),) if "name" in parts else ()
            place = offset + found.end(), offset + len(line)
            cue = Cue(0, 0, line[found.end() :], voices, place=place)
            return cue, (seconds(start) if start else None, seconds(end) if end else None)
    return Cue(0, 0, line, place=(offset, offset + len(line))), (None, None)


def _may_be_a_name(name: str, heading: re.Match[str]) -> bool:
    if labels.is_placeholder(name) or labels.is_role(name):
        return True
    set_off = re.search(r"\t|  |[\[(]", heading[0].strip())
    return not labels.is_prose(name) and bool(set_off or labels.is_capitalised(name))


def _voice(found: re.Match[str], offset: int) -> Voice:
    return Voice(0, found["name"], (offset + found.start("name"), offset + found.end("name")))


def _with_lone_names(rows: list[tuple[Cue, Times]]) -> list[tuple[Cue, Times]]:
    """Find speakers who stand alone on a line: placeholders, or names that head lines of speech."""
    alone = {}
    for at, (cue, _) in enumerate(rows):
        found = not cue.voices and len(cue.text) < 80 and _ALONE.fullmatch(cue.text)
        if found and not found["name"].isdigit() and _is_lone_name(found["name"]):
            alone[at] = found
    timed_names = [at for at in alone if rows[at][1][0] is not None]
    heads = [at for at in alone if at + 1 < len(rows) and at + 1 not in alone]
    counts = Counter(alone[at]["name"] for at in heads)
    others = sum(bool(cue.voices) or starts_with_label(cue.text) for cue, _ in rows)
    recur = sum(count for count in counts.values() if count > 1) > others
    if len(timed_names) > max(others, len(rows) / 4):
        heads = sorted({*heads, *timed_names})
    elif not recur and (others or not any(map(labels.is_placeholder, counts))):
        return rows
    for at in heads:
        cue, given = rows[at]
        rows[at] = replace(cue, text="", voices=(_voice(alone[at], cue.place[0]),)), given
    return rows


def _is_lone_name(text: str) -> bool:
    if labels.is_placeholder(text) or labels.is_role(text):
        return True
    closed = ends_sentence(text) or text.endswith((",", ";", "-"))
    return not closed and not labels.is_prose(text) and labels.is_capitalised(text)


def _without_titles(rows: list[tuple[Cue, Times]]) -> list[tuple[Cue, Times]]:
    """Drop the title, date and list of people above the first speaker; sentences are kept."""
    top = [cue for cue, _ in rows[:400]]
    speakers = [at for at, cue in enumerate(top) if cue.voices]
    speakers = speakers or [at for at, cue in enumerate(top) if starts_with_label(cue.text)]
    if len(speakers) < 2 or speakers[0] > _TITLE_LINES:
        return rows
    first = speakers[0]
    if first and not top[first - 1].text:  # the time of the first speaker
        first -= 1
    ends = [at for at, cue in enumerate(top[:first]) if _is_sentence(cue.text)]
    wrapped = (at for at in range(max(ends, default=0)) if len(top[at].text) > _WRAPPED)
    return [rows[at] for at in sorted({*ends, *wrapped})] + rows[first:]


def _is_sentence(text: str) -> bool:
    return ends_sentence(text.strip()) and sum(word[0].isalpha() for word in text.split()) > 3
