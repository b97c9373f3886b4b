"""Speakers' labels as transcripts write them: which are labels at all, and which are names."""

import re

from bnspkid.core.names import is_anonymous, tidy_name

_MACHINE = re.compile(
    r"(?i)(speaker|spk|spkr|sprecher|hablante|orador|intervenant|locuteur|guest|participant|channel"
    r"|ch|track|person|[fms])[ _#-]*(\d+|\?)|(speaker|sprecher|locuteur)[ _][a-z]|\d*[a-z]\d*|\?|uu"
)
_NO_SPEAKER = re.compile(r"(?i)(speaker ?)?\?|uu")  # whisper.cpp's and Speechmatics'
_ANYBODY = re.compile(
    r"(?i)((un(known|identified|named)|young|old|older|another|male|female|off-screen) ?)*"
    r"(man|woman|boy|girl|child|voice|speaker|person|all|both|crowd|audience( member)?|caller"
    r"|reporter|homme|femme|hombre|mujer|mann|frau|inconnue?)?"
)
_ROLE = re.compile(
    r"(?i)(the )?(host|guest|anchor|narrator|announcer|moderator|operator|interviewe[er]|reporter"
    r"|correspondent|presenter|chair(man|woman)?|clerk|witness|court|agent|customer|question|answer"
    r"|interpreter|translator|journalist|speaker|president|journaliste|narrateur|présentat\w+)"
)
_PLACE_OR_THING = re.compile(
    r"(?i)\d|@|\b(studio|room|office|desk|team|conference|meeting|iphone|ipad|phone|galaxy|laptop"
    r"|user|admin|mic|microphone|salle)\b"
)
_PROSE = frozenset(
    """
    a an the this that these those it i we you he she they my our your his her their is are was
    were be been has have had does did and or but so if as at by for from in into of on to with not
    no yes well now then here there what who why how when where which like said says say because
    oh okay ok look listen remember again also finally first second third last next just
    one two three four five six seven eight nine ten
    note notes warning update breaking headline headlines tonight today tomorrow example reminder
    step part chapter section rule tip fact number quote important attention answer result results
    title subject topic date time duration length location source language summary keywords file
    transcript transcription speakers participants attendees present recorded episode http https
    le les un une et est ce je tu il elle nous vous ils que qui pour dans sur avec dit alors voici
    der die das und ist ich wir sie ein eine nicht el los las una es por con dijo
    """.split()  # noqa: SIM905
)
_PARTICLE = re.compile(r"(de|du|des|van|von|der|den|la|le|el|al|da|di|del|bin|ben|ter|[dl]['’].+)")
_ASIDE = re.compile(r"\s*[(\[][^()\[\]]*[)\]]|\s+[|–—-]\s.*")
_SUFFIX = re.compile(r"(?i)(jr|sr|ii|iii|phd|md|esq)\.?")


def is_placeholder(label: str) -> bool:
    """Tell a label that a tool made up, such as `SPEAKER_01`, `A` or `F4`."""
    return is_anonymous(label) or bool(_MACHINE.fullmatch(label))


def is_nobody(label: str) -> bool:
    """Tell the label that a tool gives to words whose speaker it could not find."""
    return bool(_NO_SPEAKER.fullmatch(label))


def is_anybody(label: str) -> bool:
    """Tell a description, such as `MAN`, which may be another person each time."""
    return bool(_ANYBODY.fullmatch(label))


def is_role(label: str) -> bool:
    return bool(_ROLE.fullmatch(label)) or is_anybody(label)


def is_prose(text: str) -> bool:
    """Tell the start of a sentence, or a heading, from a speaker's label.

    >>> is_prose("Division One"), is_prose("Well, Ann"), is_prose("Marine Le Pen")
    (True, True, False)
    """
    words = without_post(text).replace(",", " ").split() or [""]
    ends = {re.split("['’]", word.lower())[0] for word in (words[0], words[-1]) if word[1:]}
    inner = [word for word in words[1:-1] if word.lower() in _PROSE and word[1:]]
    return len(words) > 6 or bool(ends & _PROSE) or len(inner) > 1


def without_post(label: str) -> str:
    """Cut `Jane Doe, professor of law` down to the name."""
    name = label.partition(",")[0]
    return name if len(name.split()) > 1 and is_capitalised(name) else label


def is_capitalised(text: str) -> bool:
    """Tell whether every word but a particle starts as a name's would."""
    words = text.split()
    inner = (word for word in words[:-1] if not _PARTICLE.fullmatch(word))
    return not any(word[0].islower() for word in (*inner, words[-1]))


def name_in(label: str) -> str | None:
    """Return the person's name that a label holds, or None if it holds none.

    >>> [name_in(label) for label in ("Doe, Jane", "jane doe (Guest)", "Studio 2", "MAN")]
    ['Jane Doe', 'Jane Doe', None, None]
    """
    name = tidy_name(_ASIDE.sub("", label))
    first, _, second = (part.strip() for part in name.partition(","))
    if second and not _SUFFIX.fullmatch(second):
        inverted = " " not in first and not is_role(second)
        particle = _PARTICLE.fullmatch(first.lower().partition(" ")[0])
        name = f"{second} {first}" if inverted or particle else first
    if not name or is_placeholder(label) or is_placeholder(name) or is_role(name):
        return None
    if _PLACE_OR_THING.search(name):
        return None
    return name.title() if name.islower() else name
