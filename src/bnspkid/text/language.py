"""Tell the language of a transcript that does not state it."""

import re
from collections.abc import Sequence

from bnspkid.core.timeline import Word
from bnspkid.text.languages import LANGUAGES, language

_SAMPLED = 3000  # words, spread over the whole transcript
_RENAMED = {"iw": "he", "jw": "jv"}  # CLD2 has two codes that ISO 639-1 withdrew


def language_code(name: str) -> str:
    """Write a language as ISO 639-1 does.

    >>> language_code("fr-FR"), language_code("English"), language_code("deu")
    ('fr', 'en', 'de')
    """
    code = re.split("[-_]", name.strip().casefold())[0]
    return next((own for own in LANGUAGES if code in language(own).names), code)


def guess_language(words: Sequence[Word]) -> str | None:
    """Return the ISO 639-1 code of the main language, or None if the words don't tell."""
    import pycld2

    text = " ".join(word.text for word in words[:: len(words) // _SAMPLED + 1])
    printable = "".join(filter(str.isprintable, text))
    code = pycld2.detect(printable, isPlainText=True, bestEffort=True)[2][0][1].partition("-")[0]
    return None if code in ("un", "xx") else _RENAMED.get(code, code)
