"""What transcripts hold that nobody says: annotators' marks and stage directions."""

import re

_PERSON_TAG = re.compile(r"(?:<|&lt;)/?pers\b[^<>&]{0,200}(?:&apos;[^<>&]{0,200})?(?:>|&gt;)")
_ENTITY = re.compile(r"\[(?:pers|fonc|org|loc|gsp|prod|time|amount|fac|unk)(?:[./][\w./-]*)?\s")
_EVENT = re.compile(r"\[[^\[\]]*\]")
_SPELLING_DOUBT = re.compile(r"(?<!\S)(?:\^+|\*)(?=\w)")

SOUND = re.compile(
    r"""(?ix) \b(?: laugh|chuckl|giggl|applau|cheer|clap|music|sigh|cough|gasp|groan|sob|scream
    |inaudible|indistinct|indiscern|unintellig|cross[ -]?talk|silence|pause|noise|static|b?leep|beep
    |whisper|singing|speaking|speaks|phone|foreign|translat|interpret|voice-?over|video|clip
    |commercial|sound|blank|rires?|musique|lachen|beifall|musik|risas|aplausos|música|ph\b|sic\b
    )"""
)
_DIRECTION = re.compile(
    r"(?:\[[^\[\]]{0,300}\]|\([^()]{0,300}\)|(?<!\S)\*[^*\n]{1,60}\*(?!\w)"
    r"|<(?:inaudible|crosstalk|laugh|unk|noise|foreign|affirmative|silence)[^<>\n]{0,30}>)"
    r"(?: ?:(?!\S))?|[♪♫♬♩]+|(?<!\S)¶+(?!\S)"
)
_BLANK = re.compile(r"[\xa0\u202f\u3000]|\x1b\[[\d;]*m")
_SET_APART = re.compile(r"""(?:^|\n|[.!?:…>♪\])]["”»]?|(?:^|\s)[-–—])\s*$""")


def evenly_spaced(text: str) -> str:
    """Write no-break spaces and a terminal's colour codes as spaces, character for character."""
    return _BLANK.sub(lambda found: " " * len(found[0]), text)


def without_directions(text: str) -> str:
    """Blank out stage directions and marks, so that every word keeps its place.

    Parentheses inside a sentence are speech, unless they name a sound.

    >>> without_directions("[music] The UN (United Nations) (laughs) met. (Doors shut)").split()
    ['The', 'UN', '(United', 'Nations)', 'met.']
    """
    text = evenly_spaced(text)

    def blanked(found: re.Match[str]) -> str:
        if found[0][0] in "(*":
            before = text[max(found.start() - 40, 0) : found.start()]
            padded = found[0][1].isspace() or not any(map(str.isalnum, found[0]))
            if not (padded or SOUND.search(found[0]) or _SET_APART.search(before)):
                return found[0]
        return re.sub(".", " ", found[0])

    return _DIRECTION.sub(blanked, text)


def without_person_tags(text: str) -> str:
    """Remove REPERE's `<pers=First_LAST>` and `</pers>`, escaped for XML or not."""
    return _PERSON_TAG.sub(" ", text)


def spoken(text: str) -> str:
    """Keep the words of entities, and drop their tags and bracketed events.

    >>> spoken("[r] avec [pers.hum ^^Simon Tivolle ] et <pers=Anne_ROY> Anne </pers>")
    'avec Simon Tivolle et Anne'
    """
    text = _EVENT.sub(_kept, without_person_tags(text))
    return " ".join(_SPELLING_DOUBT.sub("", _ENTITY.sub(" ", text).replace("]", " ")).split())


def _kept(bracket: re.Match[str]) -> str:
    return bracket[0] if _ENTITY.match(bracket[0]) else " "
