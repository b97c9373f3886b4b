"""What is known of each language. A language is one folder here, named by its ISO 639-1 code.

`words.toml` holds its titles, jobs and particles, `sounds.toml` how its letters sound,
`nicknames.txt` the familiar forms of its first names, and `patterns.yaml` the habits of its air.
"""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

FOLDER = Path(__file__).parent
LANGUAGES = tuple(sorted(path.parent.name for path in FOLDER.glob("*/words.toml")))

Words = frozenset[str]


@dataclass(frozen=True)
class Language:
    """A language's words, as token keys: in lower case, with no accents.

    >>> language("de").titles["frau"], "corresponsal" in language("es").jobs
    ('female', True)
    """

    titles: Mapping[str, str | None]  # they stand before a name; each with the gender it implies
    two_surnames: bool  # the first of which is the one that people are called by
    names: Words  # of the language itself
    abbreviations: Words  # a full stop after them ends no sentence
    jobs: Words  # they describe somebody, before a name, after it or in its place
    articles: Words  # the definite ones that stand before a job
    portfolio: Words  # the small words in a long job, such as Minister for Trade and Industry
    organisations: Words  # a name with one of them is a body's, a place's or a programme's
    feminine: Words  # pronouns and forms of address
    masculine: Words
    first_person: Words  # pronouns, by which patterns tell a clip's sentences from a narrator's
    second_names: Words  # they end a double first name, and are hardly ever surnames
    particles: Words  # inside names
    lower_particles: Words  # those that are written in lower case there


@cache
def language(code: str | None = None) -> Language:
    """Return a language. For None or one with no folder, pool the words of all the folders."""
    codes = [code] if code in LANGUAGES else LANGUAGES
    files = [tomllib.loads((FOLDER / str(own) / "words.toml").read_text("utf-8")) for own in codes]

    def words(field: str) -> Words:
        return frozenset(word for file in files for word in file.get(field, "").split())

    titles: dict[str, str | None] = dict.fromkeys(words("titles"))
    titles |= dict.fromkeys(words("titles_of_men"), "male")
    titles |= dict.fromkeys(words("titles_of_women"), "female")
    return Language(
        titles,
        all(file.get("two_surnames", False) for file in files),
        *(words(field.name) for field in fields(Language)[2:]),
    )


PARTICLES = language().particles  # names travel, so every language has them all


@cache
def sound_rules(code: str) -> tuple[tuple[re.Pattern[str], str], ...]:
    """Return the substitutions that turn a language's letters into rough sounds."""
    rules = tomllib.loads((FOLDER / code / "sounds.toml").read_text("utf-8"))["rules"]
    return tuple((re.compile(pattern), sound) for pattern, sound in rules)


def other_forms(first_name: str) -> tuple[str, ...]:
    """Return the nicknames of a lower-case first name, or the names that it is short for.

    >>> other_forms("michael"), other_forms("steve"), other_forms("pepe")
    (('mike',), ('stephen', 'steven'), ('jose',))
    """
    return _nicknames().get(first_name, ())


@cache
def _nicknames() -> dict[str, tuple[str, ...]]:
    table: dict[str, dict[str, None]] = {}
    for path in sorted(FOLDER.glob("*/nicknames.txt")):
        for formal, *nicknames in filter(None, map(str.split, path.read_text("utf-8").split("\n"))):
            for nickname in nicknames:
                table.setdefault(formal, {})[nickname] = None
                table.setdefault(nickname, {})[formal] = None
    return {name: tuple(forms) for name, forms in table.items()}
