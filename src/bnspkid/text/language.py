"""Tell the language of a transcript that does not state it."""

import re
from collections.abc import Sequence

from bnspkid.core.timeline import Word
from bnspkid.text.languages import LANGUAGES, language

_SAMPLED = 3000  # words, spread over the whole transcript
_PRIOR = 10.0  # added to the log likelihood of a language with a folder; it settles a few words


def language_code(name: str) -> str:
    """Write a language as ISO 639-1 does.

    >>> language_code("fr-FR"), language_code("English"), language_code("deu")
    ('fr', 'en', 'de')
    """
    code = re.split("[-_]", name.strip().casefold())[0]
    return next((own for own in LANGUAGES if code in language(own).names), code)


def guess_language(words: Sequence[Word]) -> str | None:
    """Return the ISO 639-1 code of the main language, or None if there are no letters."""
    text = " ".join(word.text for word in words[:: len(words) // _SAMPLED + 1]).lower()
    if not any(map(str.isalpha, text)):
        return None
    import py3langid

    scores = {code: score + _PRIOR * (code in LANGUAGES) for code, score in py3langid.rank(text)}
    return max(scores, key=scores.__getitem__)
