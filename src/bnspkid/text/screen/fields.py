"""Cut a caption into fields, the parts of its lines between separators, and undo OCR's slips."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile

from bnspkid.text.languages import PARTICLES
from bnspkid.text.screen.namehood import namehood
from bnspkid.text.screen.terms import CRAFTS, CREDITS, HONORIFICS, LEAD_INS, LINKS, is_job
from bnspkid.text.tokens import Tokens, name_tokens, tokenize

_LONGEST_LINE = 200  # characters; a longer one is running text
_MOST_LINES = 12
_LINK = "|".join(sorted(LINKS))
_SEPARATOR = re.compile(
    rf"(?i)([,;|/•·►▶★*\t()\[\]–—:]|\s-\s|\s{{3,}}|\s(?:{_LINK}|&)\s|\s(?=@\w))"
)
_BAR = re.compile(r"(?<=\S{2}) [Il1!] (?=\S{2})")  # how OCR writes "|"
_NICKNAME = re.compile(
    r"""(?x)(?:(?<=[\w.]\s)|^)  (?: ["“«‘'] \s?\w+(?:\s\w+)?\s? ["”»’'] | \(\w{3,}\) )
    \s (?=[^\W\d][\w'’-]+ (?:\s[\w'’-]+)? \s*(?:$|[,(|]))"""
)
_SUFFIX_COMMA = re.compile(r",\s*(?=(?:jr|sr|ii|iii)\b\.?\s*(?:$|[,(|]))", re.IGNORECASE)
_BROKEN = re.compile(r"(?<=\w{2})-[ \t]*\n\s*(?=\w)")
_QUOTATION = re.compile(r'["“«]|:\s*\S+\s+\S+\s+\S')
_CAMEL = re.compile(r"(?:(?<=[a-z]{2})(?<!Mac|Del|Van|.de)|(?<=\w\.))(?=[A-Z]\w\w)")
_OKINA = re.compile(r"(?<=\w)[ʻ‘](?=\w)")
_DIGITS = str.maketrans("0158", "oisb")


@dataclass(frozen=True)
class Field:
    row: int
    tokens: Tokens
    after: str  # the separator before it, which is "" at the start of a line
    onward: str  # the line from this field to its end
    nicknamed: bool

    @property
    def keys(self) -> tuple[str, ...]:
        return self.tokens.keys

    @property
    def capitals(self) -> bool:
        return all(map(_is_capitals, self.tokens.texts))


def read_fields(text: str) -> list[Field]:
    """Return a caption's fields. A credit or a quotation has none, since it labels nobody."""
    lines = [line for line in _BROKEN.sub("-", text).splitlines() if line.strip()]
    fields: list[Field] = []
    for row, line in enumerate(lines[:_MOST_LINES]):
        if not row and is_credit(line):
            return []
        fields += _fields(row, line) if len(line) <= _LONGEST_LINE else []
    return fields


def is_credit(line: str) -> bool:
    """Tell a line that leads to the names of people who made the programme.

    >>> is_credit("EXECUTIVE PRODUCER"), is_credit("Photo: Ann Lee"), is_credit("Ann Lee, producer")
    (True, True, False)
    """
    keys = name_tokens(line.partition(":")[0])
    if not keys or any(keys[: len(words)] == words for words in LEAD_INS):
        return False
    return keys[0] in CREDITS or keys[-1] in ("by", "courtesy") or CRAFTS.issuperset(keys)


def with_separators(line: str) -> str:
    """Put back the bar that OCR takes for a letter, and the comma that it takes for a stop.

    >>> with_separators("ANN LEE I DIR.. FINANCE")
    'ANN LEE | DIR., FINANCE'
    """
    line = _BAR.sub(lambda bar: " | " if " " in line[: bar.start()] else bar[0], line)
    return re.sub(r"(?<=\w\.)\.(?= )", ",", line)


def _fields(row: int, line: str) -> list[Field]:
    line = _OKINA.sub("'", line.replace("_", " ").strip())
    line, nicknames = _NICKNAME.subn(_without_nickname, line)
    parts = ["", *_SEPARATOR.split(_SUFFIX_COMMA.sub(" ", with_separators(line)))]
    fields: list[Field] = []
    for at in range(1, len(parts), 2):
        after, words = parts[at - 1].strip() or " " * bool(fields), parts[at].split()
        for start, stop in pairwise(_changes_of_case(words)):
            tokens = tokenize(_spaced([_mended(word) for word in words[start:stop]]))
            onward = " ".join(words[start:]) + parts[at][len(parts[at].rstrip()) :]
            if len(tokens):
                onward += "".join(parts[at + 1 :])
                fields.append(Field(row, tokens, " " if start else after, onward, nicknames > 0))
    if not fields or (fields[0].keys[0] in CREDITS and not _leads_in(fields[0])):
        return []
    titled = any(is_job(field.keys) for field in fields) and not re.search('["“«]', line)
    return [] if _QUOTATION.search(line) and not (_leads_in(fields[0]) or titled) else fields


def _leads_in(field: Field) -> bool:
    return field.keys in LEAD_INS


def _without_nickname(match: re.Match[str]) -> str:
    """Drop a nickname, unless it stands for the first name."""
    alone = not match.start() and " " not in match.string[match.end() :].partition(",")[0]
    return match[0].strip()[1:-1] + " " if alone else ""


def _is_capitals(word: str) -> bool:
    return re.sub(r"^(Mc|Mac|De|Di|Le|La|de)(?=[A-Z]{2})", "", word).isupper()


def _changes_of_case(words: list[str]) -> list[int]:
    """Return the ends of the words, and where "MARIA NOVAK Economics editor" leaves capitals."""
    capitals = [_is_capitals(_mended(word)) and "." not in word for word in words]
    for at in range(2, len(words)):
        key = "".join(name_tokens(words[at]))
        named = capitals[at - 1] and len(words[at - 1]) > 3 and (capitals[0] or words[at].istitle())
        if named and not _is_capitals(_mended(words[at])) and len(key) > 3 and key not in PARTICLES:
            return [0, at, len(words)]
    tail = len(list(takewhile(_is_capitals, reversed(words))))
    keys = name_tokens(" ".join(words[len(words) - tail :]))
    uses = [namehood().uses(key) for key in keys if key not in PARTICLES]
    role = any(u.title or (tail > 1 and u.ordinary and not u.surname + u.given) for u in uses)
    if role and tail <= len(words) - 2 and all(word[0].isupper() for word in words):
        return [0, len(words) - tail, len(words)]  # Maria Novak ECONOMICS EDITOR
    return [0, len(words)]


def _mended(word: str) -> str:
    """Undo OCR's commonest slips: a digit in a word, and "l" for "I" among capitals.

    >>> _mended("N0VAK"), _mended("MARlA"), _mended("Wi1son"), _mended("2012")
    ('NOVAK', 'MARIA', 'Wilson', '2012')
    """
    digits = sum(map(str.isdigit, word))
    capitals = word.replace("l", "").isupper() and sum(map(str.isupper, word)) > 2
    if 0 < 2 * digits < len(word) - 1 and word[0].isalpha():
        word = (word if capitals else word.replace("1", "l")).translate(_DIGITS)
    return word.replace("l", "I").upper() if capitals else word


def _spaced(words: list[str]) -> Iterator[str]:
    """Put back the space that OCR lost in a name.

    >>> list(_spaced(["DENISEFORT"])), list(_spaced(["Dr.TomHoover"])), list(_spaced(["ANNAPOLIS"]))
    (['DENISE', 'FORT'], ['Dr.', 'Tom', 'Hoover'], ['ANNAPOLIS'])
    """
    bare = [word for word in words if word.lower().rstrip(".") not in HONORIFICS]
    for word in words:
        if bare != [word] or word.startswith("@"):
            yield word
        elif len(parts := _CAMEL.split(word)) > 1:
            yield from parts
        else:
            yield from _two_names(word)


def _two_names(word: str) -> tuple[str, ...]:
    judge, key = namehood(), "".join(name_tokens(word))
    if not word.isalpha() or len(key) != len(word) or any(judge.uses(key)[:4]):
        return (word,)
    cuts = {
        at: judge.uses(key[:at]).given + judge.uses(key[at:]).surname
        for at in range(3, len(key) - 2)
        if judge.uses(key[:at]).given > 2 and judge.uses(key[at:]).surname > 2
    }
    if not cuts or judge.is_place([key]):
        return (word,)
    at = max(cuts, key=cuts.__getitem__)
    return word[:at], word[at:]
