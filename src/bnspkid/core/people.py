"""The one directory of people: who can be named, how each name is written, and what is known."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from bnspkid.core.names import Person, name_key


@dataclass(frozen=True)
class Directory:
    """Everybody whose spelling is attested. Where two entries differ, the earlier one holds.

    Attributes:
        listed: the closed list, with the gallery's people. With None, anybody can be named.
        hinted: people who are likely to speak, and shut nobody out.
        known: other attested spellings, such as the gallery's and the screen's.

    >>> directory = Directory([Person("Robert Li", ("Bob Li",), {"party": "Green"})])
    >>> directory.find("BOB LI").name, directory.allows("Ann Lee")
    ('Robert Li', False)
    """

    listed: tuple[Person, ...] | None = None
    hinted: tuple[Person, ...] = ()
    known: tuple[str, ...] = ()

    @property
    def closed(self) -> bool:
        return self.listed is not None

    @cached_property
    def people(self) -> tuple[Person, ...]:
        """Those who can be named, once each. In an open directory others can be named too."""
        return tuple(dict.fromkeys(self._index.values()))

    def find(self, name: str) -> Person | None:
        """Find a person by name or alias, however it is cased or accented."""
        return self._index.get(name_key(name))

    def allows(self, name: str) -> bool:
        return not self.closed or self.find(name) is not None

    def is_hinted(self, name: str) -> bool:
        return self.find(name) in self._hinted

    def spelling(self, name: str) -> str:
        """Write a name as the directory does, or else as it is."""
        return person.name if (person := self.find(name)) else name

    def enrolling(self, names: Iterable[str]) -> "Directory":
        """Add a gallery's people, who belong to a closed list too."""
        names = tuple(names)
        unlisted = [Person(name) for name in names if not self.find(name)]
        listed = None if self.listed is None else (*self.listed, *unlisted)
        return Directory(listed, self.hinted, (*self.known, *names))

    def about(self, texts: Iterable[str]) -> "Directory":
        """Keep only the people who share a word with the texts: all that one show can need."""
        words = {word for text in set(texts) for word in _words(text)}

        def occurs(*names: str) -> bool:
            return any(not words.isdisjoint(_words(name)) for name in names)

        listed = self.listed and tuple(p for p in self.listed if occurs(p.name, *p.aliases))
        return Directory(listed, self.hinted, tuple(filter(occurs, self.known)))

    @cached_property
    def _hinted(self) -> frozenset[Person]:
        return frozenset(filter(None, (self.find(person.name) for person in self.hinted)))

    @cached_property
    def _index(self) -> dict[str, Person]:
        if self.listed is not None:
            return _indexed(self.listed)
        return _indexed(map(Person, self.known)) | _indexed(self.hinted)


def _indexed(people: Iterable[Person]) -> dict[str, Person]:
    """A name wins over another person's alias, and an alias that two people share finds nobody."""
    names: dict[str, Person] = {}
    aliases: defaultdict[str, set[Person]] = defaultdict(set)
    for person in people:
        first = names.setdefault(name_key(person.name), person)
        for alias in person.aliases:
            aliases[name_key(alias)].add(first)
    sole = {key: owners.pop() for key, owners in aliases.items() if len(owners) == 1}
    return names | {key: person for key, person in sole.items() if key not in names}


def _words(text: str) -> set[str]:
    """Return the first letters of each word, so that "Bennett's" and "Bennet!" find Bennett."""
    return {"".join(filter(str.isalnum, word))[:4] for word in name_key(text).split()}
