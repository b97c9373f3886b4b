"""The words that stand beside a name on screen, pooled over the languages: a screen mixes them."""

import tomllib
from collections.abc import Iterable

from bnspkid.text.languages import FOLDER, language

_FILES = [tomllib.loads(path.read_text("utf-8")) for path in sorted(FOLDER.glob("*/screen.toml"))]


def _words(field: str) -> frozenset[str]:
    return frozenset(word for file in _FILES for word in file.get(field, "").split())


JOBS = language().jobs | _words("short_jobs")
HONORIFICS = JOBS | language().titles.keys() | _words("short_titles")  # before a name
KEPT_TITLES = _words("kept_titles")  # with one name after it, such a title is part of the name
QUALIFIERS = _words("qualifiers")  # they narrow a job, where a headline would have a verb
SITE_OPENINGS = _words("site_openings")  # of the names of places and bodies
SITE_ENDINGS = _words("site_endings") | language().organisations
DEGREES = _words("degrees")
LINKS = _words("links")  # between two names
SMALL_WORDS = _words("small_words")  # in lower case in a role
CREDITS = _words("credits")  # a line that opens with one names people who are not heard
CRAFTS = _words("crafts")  # a line of these alone, above a name, makes it a credit
UNHEARD_CRAFTS = _words("unheard_crafts")  # and these do so below it too
SILENT_ROLES = _words("silent_roles")  # one alone marks a photograph or a programme's title
# What may open a caption before the name of the person who is heard.
LEAD_INS = tuple(tuple(phrase.split()) for file in _FILES for phrase in file["lead_ins"])


def is_job(keys: Iterable[str]) -> bool:
    """Tell whether these words describe somebody, as in "Senior political editor"."""
    return not JOBS.isdisjoint(keys)
