"""Podcast feeds, in RSS or Atom: what each episode and the programme say of themselves."""

import re
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from bnspkid.formats.xml import root_of

_FEED = re.compile(r"\s*(<[?!][^<]*)*<(?:rdf:)?(rss|feed|RDF)[\s>]")
_PROSE = {"title", "subtitle", "summary", "description", "encoded", "content", "author", "creator"}
_NOT_SPEAKING = {
    "writing",
    "audio production",
    "audio post-production",
    "visuals",
    "administration",
}
_BLOCKS = {"p", "br", "li", "div", "tr", "td", "h1", "h2", "h3", "h4", "h5", "h6", "title"}


@dataclass(frozen=True)
class Entry:
    """An episode, or the programme as a whole."""

    title: str
    files: tuple[str, ...]  # the stems of its sound files, and its id
    people: tuple[str, ...]  # from Podcasting 2.0's `person` elements
    prose: str


def is_feed(text: str) -> bool:
    return _FEED.match(text[:10_000]) is not None


def parse_feed(text: str) -> tuple[Entry, list[Entry]]:
    """Return the programme and its episodes. Nothing that the feed links to is fetched."""
    root = root_of(text, _FEED.findall(text[:10_000])[0][1], "a podcast feed")
    channel = next((child for child in root if child.tag == "channel"), root)
    episodes = [element for element in root.iter() if element.tag in ("item", "entry")]
    return _entry(channel), list(map(_entry, episodes))


def without_markup(text: str) -> str:
    """Return the text of HTML, with a line for each block.

    >>> without_markup("<p>With <b>Ann</b> Lee &amp; Bo Ray</p><p>Music").split("\\n")[1]
    'With Ann Lee & Bo Ray'
    """
    parser = _Text()
    parser.feed(text)
    parser.close()
    return "".join(parser.parts)


def _entry(element: Any) -> Entry:
    texts = [(child.tag, " ".join(child.itertext()).strip(), child.attrib) for child in element]
    addresses = [
        attributes.get("url") or attributes.get("href", "")
        for tag, _, attributes in texts
        if tag == "enclosure" or attributes.get("rel") == "enclosure"
    ]
    files = [PurePosixPath(unquote(address.partition("?")[0])).stem for address in addresses]
    people = [
        text
        for tag, text, attributes in texts
        if tag == "person" and text and attributes.get("group", "").lower() not in _NOT_SPEAKING
    ]
    return Entry(
        next((text for tag, text, _ in texts if tag == "title"), ""),
        (*files, *(text for tag, text, _ in texts if tag in ("guid", "id"))),
        tuple(people),
        "\n".join(without_markup(text) for tag, text, _ in texts if tag in _PROSE),
    )


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.parts += "\n" * (tag in _BLOCKS)

    def handle_endtag(self, tag: str) -> None:
        self.parts += "\n" * (tag in _BLOCKS)

    def handle_data(self, data: str) -> None:
        if self.cdata_elem not in ("script", "style"):
            self.parts.append(data)
