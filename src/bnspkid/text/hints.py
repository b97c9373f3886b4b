"""Who is likely to speak, from a list, from show notes, from a podcast's feed or from tags."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from rapidfuzz import fuzz

from bnspkid.core.errors import InputError
from bnspkid.core.names import Person, name_key, tidy_name
from bnspkid.core.people import Directory
from bnspkid.formats.feed import Entry, is_feed, parse_feed, without_markup
from bnspkid.formats.people import read_people
from bnspkid.formats.plain import reading

log = logging.getLogger("bnspkid")

_TAGS = ("title", "subtitle", "artist", "album_artist", "comment", "description", "synopsis")
_MARKUP = re.compile(r"(?i)</?(html|body|p|br|div|li|ul|a|h[1-6]|strong|b)\b[^<>]*>")
_LONGEST_PROSE = 200_000  # characters; show notes have a few thousand
_SAME_TITLE = 92  # percent of the letters


def read_hints(path: Path, stem: str, tags: Mapping[str, str]) -> tuple[Person, ...]:
    """Read the people whom a file names. Of a feed, only the recording's episode is read."""
    with reading(path) as text:
        if is_feed(text):
            return _from_feed(text, stem, tags.get("title", ""))
    if path.suffix.lower() in (".csv", ".tsv"):
        return read_people(path)
    with suppress(InputError):  # then it is no list
        if all(map(_is_a_name, listed := read_people(path))):
            return listed
    if len(text) > _LONGEST_PROSE:
        raise InputError(f"{path}: has over {_LONGEST_PROSE:,} characters; give one show's notes")
    people = _in_prose(without_markup(text) if _MARKUP.search(text) else text)
    if not people:
        log.warning("%s names nobody in full, and gives no hint", path)
    return people


def tagged_people(tags: Mapping[str, str]) -> tuple[Person, ...]:
    """Return the people whom a recording's own tags name in full."""
    prose = "\n".join(without_markup(tags[name]) for name in _TAGS if name in tags)
    return _in_prose(prose[:_LONGEST_PROSE])


def once_each(people: Iterable[Person]) -> tuple[Person, ...]:
    return Directory(tuple(people)).people


def _in_prose(prose: str) -> tuple[Person, ...]:
    if not re.search(r"[^\W\d]{2}[^\S\n]+[^\W\d]", prose):
        return ()  # and the name finder need not load
    from bnspkid.text.finding import people_in

    return tuple(map(Person, people_in(re.sub(r"\]\([^()\s]*\)|[*_`#\[\]]", " ", prose))))


def _is_a_name(person: Person) -> bool:
    """Tell an entry of a list from a line of prose, in which a name has other words around it."""
    if re.search(r"[\d<>!?/&@#]|\w{4}\.( |$)", person.name):
        return False
    if len(person.name.split()) <= 2:
        return True
    words = name_key(person.name).split()
    found = [name_key(inner.name).split() for inner in _in_prose(person.name)]
    lower = sum(word.islower() for word in person.name.split())
    return words in found or (not found and lower <= 1 and len(words) <= 5)


def _from_feed(text: str, stem: str, title: str) -> tuple[Person, ...]:
    programme, episodes = _parsed(text)
    matched = _matching(episodes, stem, title)
    if len(matched) != 1:
        log.warning(
            "%s: %s of the feed, so only the programme's own people are hinted; "
            "name the file as the feed does, or after the episode's title",
            stem,
            f"matches {len(matched)} episodes" if matched else "matches no episode",
        )
    entries = [*(matched if len(matched) == 1 else ()), programme]
    stated = (Person(tidy_name(name)) for entry in entries for name in entry.people)
    return once_each([*stated, *(person for each in entries for person in _in_prose(each.prose))])


_parsed = lru_cache(maxsize=1)(parse_feed)  # one feed serves all of a programme's recordings


def _matching(episodes: Sequence[Entry], stem: str, title: str) -> list[Entry]:
    """Find the episodes by file name, else by title. Two titles with other numbers never match."""
    ours = [key for key in (_letters(stem), _letters(title)) if key]

    def filed(episode: Entry) -> bool:
        return _letters(stem) in map(_letters, episode.files)

    def titled(episode: Entry) -> bool:
        return _letters(episode.title) in ours

    def nearly(episode: Entry) -> bool:
        theirs = _letters(episode.title)
        numbers = set(re.findall(r"\d+", episode.title))
        alike = any(
            len(key) >= len(theirs) > 7 and fuzz.partial_ratio(key, theirs) >= _SAME_TITLE
            for key in ours
        )
        return alike and numbers <= set(re.findall(r"\d+", f"{stem} {title}"))

    found: list[Entry] = []
    for test in (filed, titled, nearly):
        if len(closer := list(filter(test, found or episodes))) == 1:
            return closer
        found = closer or found
    return found or list(episodes if len(episodes) == 1 else ())


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, name_key(text)))
