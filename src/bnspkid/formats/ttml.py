"""Timed Text (TTML, DFXP, EBU-TT, IMSC), with speakers as agents or as labels in the text."""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from xml.etree.ElementTree import Element

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.formats.cues import Cue, Voice, timed
from bnspkid.formats.dialogue import from_cues, renamed_cues
from bnspkid.formats.plain import Edit, Rename, located, seconds, shown
from bnspkid.formats.segments import language_code
from bnspkid.formats.timing import Times, mended
from bnspkid.formats.xml import LANGUAGE, renamed_attributes, root_of

_OFFSET = re.compile(r"([\d.]+)(h|ms|m|s|f|t)")
_FRAMES = re.compile(r"(\d+:\d\d:\d\d)[:;](\d{1,3})(?:\.\d+)?")
_PARAGRAPH = re.compile(r"(?s)<!--.*?-->|<(?:\w+:)?p(?:\s[^<>]*)?(?:/>|>(.*?)</(?:\w+:)?p\s*>)")
_AGENT_NAME = re.compile(r"<(?:\w+:)?name\b[^<>]*>\s*([^<>]*[^<>\s])")
_escape = partial(html.escape, quote=False)


@dataclass(frozen=True)
class _Context:
    """What an element inherits."""

    units: Mapping[str, float]  # seconds in each unit of time
    names: Mapping[str, str]  # of the agents, by id
    start: float = 0.0
    end: float | None = None
    agent: str | None = None

    def within(self, element: Element, since: float | None = None) -> "_Context":
        origin = self.start if since is None else since
        given = _attributes(element)
        start = origin + self._seconds(given.get("begin", "0"))
        end = origin + self._seconds(given["end"]) if "end" in given else self.end
        if "dur" in given and "end" not in given:
            end = start + self._seconds(given["dur"])
        agent = self.names.get(given["agent"], given["agent"]) if "agent" in given else self.agent
        return replace(self, start=start, end=end, agent=agent)

    def _seconds(self, time: str) -> float:
        if offset := _OFFSET.fullmatch(time.strip()):
            return seconds(round(_number(offset[1]) * self.units[offset[2]], 6))
        if clock := _FRAMES.fullmatch(time.strip()):
            return round(seconds(clock[1]) + int(clock[2]) * self.units["f"], 6)
        return seconds(time)


def parse(text: str, stem: str) -> list[Result]:
    root = root_of(text, "tt", "a Timed Text file")
    languages = (e.get(LANGUAGE) for e in (root, *root.iter("div")))
    language = language_code(next(filter(None, languages), None))
    return [from_cues(stem, _cues(root), language=language)]


def relabel(text: str, rename: Rename) -> Iterator[Edit]:
    """Rename an agent's name, or its id if it has none, and the labels in the text."""
    root = root_of(text, "tt", "a Timed Text file")
    names = _names(root)
    for found in _AGENT_NAME.finditer(text):
        if name := rename(html.unescape(found[1])):
            yield *found.span(1), _escape(name)

    def as_id(label: str) -> str | None:
        name = None if label in names else rename(label)
        return name and re.sub(r"[^\w.-]+", "_", name)

    yield from renamed_attributes(text, r"\w+", "agent", as_id)
    yield from renamed_attributes(text, "agent", "id", as_id)
    body = re.search(r"<(?:\w+:)?body\b|$", text)
    found_all = _PARAGRAPH.finditer(text, body.start() if body else 0)
    places = (found.span(1) for found in found_all if not found[0].startswith("<!--"))
    cues = [replace(cue, place=place) for cue, place in zip(_cues(root), places, strict=False)]
    yield from renamed_cues(text, cues, rename, escape=_escape)


def _attributes(element: Element) -> dict[str, str]:
    return {key.rpartition("}")[2]: value for key, value in element.items()}


def _names(root: Element) -> dict[str, str]:
    agents = ((_attributes(a).get("id", ""), a.findtext("name")) for a in root.iter("agent"))
    return {key: " ".join(name.split()) for key, name in agents if name and name.strip()}


def _number(text: str) -> float:
    if not re.fullmatch(r"\d{1,18}(\.\d*)?", text):
        raise InputError(f"{shown(text)} is not a number; correct it")
    return float(text)


def _units(root: Element) -> dict[str, float]:
    given = _attributes(root)
    over, _, under = " ".join(given.get("frameRateMultiplier", "1 1").split()).partition(" ")
    frames = _number(given.get("frameRate", "30")) * _number(over) / (_number(under) or 1) or 30
    ticks = _number(given.get("tickRate", "0")) or (frames if "frameRate" in given else 1)
    return {"h": 3600, "m": 60, "s": 1, "ms": 0.001, "f": 1 / frames, "t": 1 / ticks}


def _cues(root: Element) -> list[Cue]:
    cues: list[Cue] = []
    times: list[Times] = []
    for number, (element, context) in enumerate(_paragraphs(root), 1):
        with located(f"paragraph {number}"):
            pieces = list(_pieces(element, context))
            cues.append(_cue(pieces, context))
            spoken = [c for text, c in pieces if text.strip()] or [context]
            start, ends = min(c.start for c in spoken), [c.end for c in spoken if c.end is not None]
            times.append(mended(start, max(ends)) if ends else (start or None, None))
    return timed(cues, times)


def _paragraphs(root: Element) -> Iterator[tuple[Element, _Context]]:
    def below(parent: Element, context: _Context) -> Iterator[tuple[Element, _Context]]:
        since = None
        for child in parent:
            if child.tag in ("body", "div", "p"):
                own = context.within(child, since)
                yield from [(child, own)] if child.tag == "p" else below(child, own)
                since = own.end if parent.get("timeContainer") == "seq" else None

    return below(root, _Context(_units(root), _names(root)))


def _pieces(element: Element, context: _Context) -> Iterator[tuple[str, _Context]]:
    yield re.sub(r"\s+", " ", element.text or ""), context
    for child in element:
        if child.tag == "br":
            yield "\n", context
        elif child.tag == "span":
            yield from _pieces(child, context.within(child))
        yield re.sub(r"\s+", " ", child.tail or ""), context


def _cue(pieces: list[tuple[str, _Context]], whole: _Context) -> Cue:
    voices, times, length, agent = [], [], 0, None
    for text, context in pieces:
        if text.strip() and context.agent != agent:
            agent = context.agent
            voices.append(Voice(length, agent))
        if text.strip() and context.start != whole.start:
            times.append((length, context.start))
        length += len(text)
    return Cue(0, 0, "".join(text for text, _ in pieces), tuple(voices), tuple(times))
