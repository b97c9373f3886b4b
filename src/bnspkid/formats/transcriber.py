"""Transcriber's XML (.trs), in which ESTER and REPERE are transcribed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PureWindowsPath
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from bnspkid.core.names import is_anonymous
from bnspkid.core.result import Result
from bnspkid.core.timeline import Span, Turn, stretches
from bnspkid.formats.markup import spoken, without_person_tags
from bnspkid.formats.plain import Edit, Rename, between, located, seconds
from bnspkid.formats.segments import (
    Segment,
    assemble,
    deal,
    in_order,
    language_code,
    lines_of,
    text_of,
)
from bnspkid.formats.xml import LANGUAGE, renamed_attributes, root_of

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SOUND_EXTENSION = re.compile(r"(?i)\.(wav|sph|mp3|flac|ogg|aiff?|mpg|avi|mp4)$")


@dataclass(frozen=True)
class Transcription:
    """A show with what else a corpus needs from its file."""

    result: Result
    segments: tuple[Segment, ...]  # from one Sync to the next, with the text as typed
    genders: Mapping[str, str]
    transcribed: tuple[Span, ...]  # the sections that are not `nontrans`


def parse(text: str, stem: str) -> list[Result]:
    return [parse_transcription(text, stem).result]


def parse_transcription(text: str, stem: str) -> Transcription:
    root = root_of(without_person_tags(text), "Trans", "a Transcriber file")
    people = {s.get("id", ""): s for s in root.iter("Speaker")}
    names = {key: s.get("name", "").strip() or key for key, s in people.items()}
    turns: list[Turn] = []
    segments: list[Segment] = []
    for number, element in enumerate(root.iter("Turn"), 1):
        with located(f"turn {number}"):
            span = _span(element)
            speakers = [names.get(key, key) for key in element.get("speaker", "").split()]
            turns += [Turn(span.start, span.end, speaker) for speaker in speakers]
            segments += _segments(element, span, speakers)
    uri = _SOUND_EXTENSION.sub("", PureWindowsPath(root.get("audio_filename", "")).name) or stem
    language = language_code(root.get(LANGUAGE))
    told = assemble(uri, [replace(s, text=spoken(s.text)) for s in segments], language=language)
    kinds = {names[key]: person.get("type", "") for key, person in people.items()}
    return Transcription(
        in_order(replace(told, turns=tuple(turns))),
        tuple(segments),
        {name: kind for name, kind in kinds.items() if kind in ("female", "male")},
        tuple(_span(s) for s in root.iter("Section") if s.get("type") != "nontrans"),
    )


def relabel(text: str, rename: Rename) -> Iterator[Edit]:
    return renamed_attributes(text, "Speaker", "name", rename)


def _span(element: Element) -> Span:
    return Span(*between(element.get("startTime", ""), element.get("endTime", "")))


def _segments(turn: Element, span: Span, speakers: list[str]) -> Iterator[Segment]:
    """Cut a turn's text at each Sync, and share it among the speakers as each Who says."""
    times = [span.start]
    speaker = speakers[0] if speakers else None
    numbered = {str(number): name for number, name in enumerate(speakers, 1)}
    texts = defaultdict(list, {(0, speaker): [turn.text or ""]})
    for mark in turn:
        if mark.tag == "Sync":
            times.append(min(max(seconds(mark.get("time", "")), times[-1]), span.end))
        elif mark.tag == "Who":
            speaker = numbered.get(mark.get("nb", "").strip())
        texts[len(times) - 1, speaker].append(mark.tail or "")
    times.append(span.end)
    for (at, speaker), pieces in texts.items():
        if text := " ".join(" ".join(pieces).split()):
            yield Segment(times[at], times[at + 1], speaker, text)


def render(result: Result) -> str:
    """Write turns end to end, as Transcriber needs: overlaps and gaps are turns of their own."""
    pieces = _pieces(result)
    end = _time(pieces[-1][0].end if pieces else 0)
    root = Element("Trans", scribe="bnspkid", audio_filename=result.uri)
    if result.language and result.language.isalpha():
        root.set("xml:lang", result.language)
    labels = dict.fromkeys(speaker for _, texts in pieces for speaker in texts if speaker)
    keys = {label: f"spk{number}" for number, label in enumerate(labels, 1)}
    people = SubElement(root, "Speakers")
    for label, key in keys.items():
        scope = "local" if is_anonymous(label) else "global"
        SubElement(people, "Speaker", id=key, name=label, scope=scope)
    episode = SubElement(root, "Episode")
    section = SubElement(episode, "Section", type="report", startTime=_time(0), endTime=end)
    starts = {_time(turn.start) for turn in result.turns}
    for span, texts in pieces:
        present = " ".join(keys[speaker] for speaker in texts if speaker)
        if (
            not len(section)
            or _time(span.start) in starts
            or present != section[-1].get("speaker", "")
        ):
            attributes = {"speaker": present} if present else {}
            SubElement(section, "Turn", attributes, startTime=_time(span.start))
        _add_piece(section[-1], span, texts)
    indent(root, space="")
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE Trans SYSTEM "trans-14.dtd">\n'
    return head + _NOT_XML.sub("", tostring(root, encoding="unicode")) + "\n"


def _pieces(result: Result) -> list[tuple[Span, dict[str, str]]]:
    """Cut the whole show into spans, each with the text of everyone who speaks in it."""
    lines = lines_of(result, characters=120, seconds=15)
    spans = [(round(s.start, 3), round(s.end, 3), s.speaker or "") for s in lines]
    cut = stretches(Turn(start, max(end, start + 0.001), label) for start, end, label in spans)
    turns = [Turn(span.start, span.end, label) for span, labels in cut for label in sorted(labels)]
    texts: defaultdict[float, dict[str, str]] = defaultdict(dict)
    for turn, words in zip(turns, deal(result.words, turns), strict=True):
        texts[turn.start][turn.speaker] = text_of(words)
    edges = {0.0, round(result.duration or 0, 3), *texts, *(turn.end for turn in turns)}
    return [(Span(start, end), texts[start]) for start, end in pairwise(sorted(edges))]


def _add_piece(turn: Element, span: Span, texts: Mapping[str, str]) -> None:
    turn.set("endTime", _time(span.end))
    sync = SubElement(turn, "Sync", time=_time(span.start))
    speakers = [speaker for speaker in texts if speaker]
    if len(speakers) < 2:
        sync.tail = f"\n{' '.join(texts.values())}\n"
        return
    sync.tail = f"\n{texts.get('', '')}\n"
    for number, speaker in enumerate(speakers, 1):
        SubElement(turn, "Who", nb=str(number)).tail = f"\n{texts[speaker]}\n"


def _time(time: float) -> str:
    return f"{time:.3f}"
