"""Find the names that label people in a caption, among job titles, headlines and credits.

A label is a name that fills a field of a line, but for the titles around it. A name inside a
headline ("Merkel meets Barack Obama") is not one, even if it is on the list.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from bnspkid.text.context.finder import written
from bnspkid.text.languages import PARTICLES, language
from bnspkid.text.screen import terms
from bnspkid.text.screen.fields import Field, read_fields
from bnspkid.text.screen.namehood import namehood
from bnspkid.text.screen.terms import HONORIFICS, JOBS, QUALIFIERS, is_job
from bnspkid.text.spelling import SUFFIXES
from bnspkid.text.tokens import Tokens, name_tokens, tokenize

NEVER = -30.0  # the log odds of words that can't be a name, unless a list says that they are

_LONGEST = 7  # tokens
_SUREST = 5.0  # the most that the words alone can say
# What is added to the log odds of the words for what stands around them.
_TITLED, _DESCRIBED, _EMPLOYED, _FOLLOWED = 3.5, 3.0, 2.0, 0.7
_ODD_CASE, _PLACE, _LATER = -5.0, -6.0, -2.0
_PARTY = re.compile(r"(?i)[dril]( [a-z]+)?")
_JUMBLED = re.compile(r"[A-Z]{3}[a-z]|\w{3}[a-z][A-Z]{2}|^(?!Mc|Mac|D|L)[A-Z][a-z]+[A-Z]{2}")
# OCR mistakes the case of letters that keep their shape, as in "BoWie" but not "McCoy" or "JoAnn".
_INNER_CAPITAL = re.compile(
    r"(?<=[a-z])(?<![DLM][aceiou])(?<!Mac|Del|Van|itz)(?<!\b[dl][aei])[COSUVWXZ]"
)
_LIFE = 25  # years; fewer are a term of office
_ROLE_LINES = 3


@dataclass(frozen=True)
class Label:
    """Words that stand where a name would."""

    name: str
    odds: float  # the log odds that they are a person's name
    row: int
    opens: bool  # its row
    described: bool  # a title or a job goes with them
    role: str


@lru_cache(maxsize=1 << 14)
def read_labels(text: str) -> tuple[Label, ...]:
    """Return what may be names in one caption.

    >>> label = read_labels("ARCHBISHOP ROBERT (BOB) SANCHEZ\\nDIOCESE OF SANTA FE")[0]
    >>> label.name, label.role
    ('Robert Sanchez', 'Diocese of Santa Fe')
    """
    fields = list(_rejoined(read_fields(text)))
    found = {at: label for at in range(len(fields)) if (label := _label(fields, at))}
    labels, named, rivals = [], None, 0
    for at, label in found.items():
        if named is None:
            odds = label.odds + _LATER * rivals
        elif _is_second_person(fields, named, at, label):
            odds = label.odds
        else:
            continue
        labels.append((at, replace(label, odds=odds)))
        rivals += label.odds > -_SUREST
        named = at if odds > 0 else named
    people = [at for at, label in labels if label.odds > 0]
    return tuple(replace(one, role=_role(fields, at, people) or one.role) for at, one in labels)


def _is_second_person(fields: Sequence[Field], named: int, at: int, label: Label) -> bool:
    """Tell a second name from the first one's employer or town, such as Morgan Stanley."""
    field = fields[at]
    if field.row == fields[named].row and at == named + 1:
        linked = field.after.lower() in terms.LINKS | {"&"}
        return linked or (field.after in "|/ " and label.odds >= _SUREST)
    if field.after == "," or field.after.lower() in terms.LINKS | {"&"}:
        return False
    return label.described and at > named + 1 and label.odds >= _SUREST + _DESCRIBED


def _label(fields: Sequence[Field], at: int) -> Label | None:
    field, following = fields[at], fields[at + 1 : at + 3]
    start, stop = _without_titles(field.keys)
    if not 0 < stop - start <= _LONGEST or field.onward.startswith("@"):
        return None
    beside = ["".join(f.keys) for f in following[:1] if f.row == field.row]
    party = any(f.after == "(" and _PARTY.fullmatch(" ".join(f.keys)) for f in following[:1])
    titled = start > 0 or party or field.nicknamed or not terms.DEGREES.isdisjoint(beside)
    above = at == 1 and fields[0].keys[-1] in JOBS and len(fields) == 2
    job = stop < len(field.keys) or above or any(is_job(f.keys) for f in following)
    if following and _is_silent(following[0]):
        return None
    odds = _odds(field.tokens, start, stop, titled=titled, job=job)
    if start and namehood().uses(field.keys[start]).ordinary > 0 and stop - start > 2:
        titled = titled and namehood().uses(field.keys[start]).given > 0  # PRESIDENT MEETS ANN LEE
        odds += 0 if titled else _ODD_CASE
    employer = any(key in language().organisations for f in following for key in f.keys)
    odds += max(
        _TITLED * titled, _DESCRIBED * job, _EMPLOYED * employer, _FOLLOWED * bool(following)
    )
    around = field.tokens.texts[stop:] or field.tokens.texts[:start]
    role = _recased(" ".join(around)) if is_job(field.keys[:start] + field.keys[stop:]) else ""
    if above:
        role = _recased(fields[0].onward)
    name = _spelt(field.tokens, start, stop)
    return Label(name, odds, field.row, not field.after, titled or job, role)


def _is_silent(role: Field) -> bool:
    """Tell what follows the name of somebody who is not heard, such as the years of their life."""
    years = re.fullmatch(r"(\d{4}) ?[-–—] ?(\d{4})\)?", role.onward)
    if years:
        return int(years[2]) - int(years[1]) >= _LIFE
    return (terms.UNHEARD_CRAFTS | terms.SILENT_ROLES).issuperset(role.keys)


def _odds(tokens: Tokens, start: int, stop: int, *, titled: bool, job: bool) -> float:
    judge = namehood()
    keys = [key for key in tokens.keys[start:stop] if key not in SUFFIXES]
    if not keys or not all(key.rstrip("'").isalpha() for key in keys):
        return NEVER
    if len(keys) == 1:  # somebody in the street may be given a first name alone
        uses = judge.uses(keys[0])
        common = uses.given > max(2, uses.ordinary, uses.placed) and not uses.title
        return -_DESCRIBED / 2 if common and job and not titled else NEVER
    if len(keys[-1]) < 2 or set(tokens.marks[start : stop - 1]) == {"-"}:
        return NEVER
    if any(len(key) > 1 and key in terms.SMALL_WORDS - PARTICLES for key in keys[1:-1]):
        return NEVER
    if len(keys) == 2 and len(keys[0]) == 1:  # J.D. Lund is a name, and J. Lund a part of one
        return NEVER
    if keys[0] in terms.KEPT_TITLES and len(keys) == 2:
        return _SUREST / 2 if judge.uses(keys[1]).given else NEVER
    if len(keys) == 2 and keys[0] in HONORIFICS and not judge.uses(keys[0]).given:
        return NEVER
    texts = [t for t, key in zip(tokens.texts, tokens.keys, strict=True) if key in keys]
    lower = [text.islower() for text in texts if text.lower() not in PARTICLES and len(text) > 1]
    jumbled = (any(lower) and not all(lower)) or any(map(_JUMBLED.search, texts))
    site = keys[0] in terms.SITE_OPENINGS or keys[-1] in terms.SITE_ENDINGS
    if _is_initials(texts[0]):
        keys[:1] = keys[0]
    odds = min(judge.odds(keys), _SUREST)
    return odds + _ODD_CASE * jumbled + _PLACE * (judge.is_place(keys) or site) / (1 + job)


def _is_initials(text: str) -> bool:
    """Tell the first word of "CB Cotton" from that of "AL GORE"."""
    return re.fullmatch("[B-DF-HJ-NP-TV-XZ]{2}|[AEO]J", text) is not None


def _without_titles(keys: tuple[str, ...]) -> tuple[int, int]:
    """Return the tokens left between "Former Prime Minister" and "Senior Political Editor"."""

    def qualifies(key: str) -> bool:
        uses = namehood().uses(key)
        proper = uses.placed > max(uses.ordinary, uses.surname) and not uses.given
        return proper or key in QUALIFIERS or key in JOBS or key in ("u", "s", "'s")

    start = max((len(words) for words in terms.LEAD_INS if keys[: len(words)] == words), default=0)
    for at in range(start, len(keys) - 2):
        if keys[at] in HONORIFICS and not (keys[-1] in SUFFIXES and at == len(keys) - 3):
            start = at + 1
        elif not qualifies(keys[at]):
            break
    stop = next((at for at in range(start + 2, len(keys)) if _is_title(keys, at)), len(keys))
    while start + 2 < stop < len(keys) and qualifies(keys[stop - 1]):
        stop -= 1
    return start, stop


def _is_title(keys: Sequence[str], at: int) -> bool:
    """Tell a job or a degree from a surname, as in Pierre Le Maire or John A. Farmer."""
    surname = at == len(keys) - 1 and (keys[at - 1] in PARTICLES or len(keys[at - 1]) == 1)
    return (keys[at] in JOBS or keys[at] in terms.DEGREES) and not surname


def _rejoined(fields: Sequence[Field]) -> Iterator[Field]:
    """Join a name that is broken over two lines."""
    at = 0
    while at < len(fields):
        field = fields[at]
        if at + 1 < len(fields) and _goes_on(field, fields[at + 1], fields[at + 2 : at + 3]):
            at += 1
            tokens = tokenize(f"{field.onward} {_first_part(fields[at])}".split())
            field = replace(field, tokens=tokens)
        yield field
        at += 1


def _first_part(field: Field) -> str:
    return re.split(r"[,(|]", field.onward)[0]


def _goes_on(field: Field, below: Field, third: Sequence[Field]) -> bool:
    if field.after or below.after or field.capitals != below.capitals or len(field.keys) > 4:
        return False
    judge = namehood()
    given = [key for key in field.keys if key not in HONORIFICS]
    surname = [judge.uses(key) for key in below.keys if key not in PARTICLES]
    if not given or len(_first_part(below).split()) - len(below.keys) + len(surname) > 1:
        return False
    if not surname or any(u.title or max(u.placed, u.ordinary) > u.surname for u in surname):
        return False
    if judge.odds([*given, *below.keys]) < 0 or judge.is_place(below.keys):
        return False
    only_first = len(given) == 1 or all(judge.uses(k).given > judge.uses(k).surname for k in given)
    return only_first or any(f.capitals != below.capitals and not f.after for f in third)


def _role(fields: Sequence[Field], at: int, people: Sequence[int]) -> str:
    """Return what follows a name, up to the next person, without a party's letter or a degree."""
    rows: dict[int, str] = {}
    for field in fields[at + 1 : min([p for p in people if p > at], default=None)]:
        aside = field.after == "(" or "".join(field.keys) in terms.DEGREES
        aside = aside or field.onward.partition(")")[0].count("(") < (")" in field.onward)
        if not (field.row == fields[at].row and (aside or len(field.keys[0]) < 3)):
            rows.setdefault(field.row, "(" * (field.after == "(") + field.onward)
    lines = [line for line in rows.values() if not line.startswith("@")][:_ROLE_LINES]
    role = ""
    for line in (" ".join(line.split()) for line in lines):
        goes_on = not role or line[0].islower() or _is_unfinished(role)
        role += " " + line if goes_on else ", " + line
    return _recased(role.strip())


def _is_unfinished(role: str) -> bool:
    last = role.rpartition(" ")[2].lower()
    return last in terms.SMALL_WORDS or last.endswith((",", "&", "-", "'s"))


def _recased(role: str) -> str:
    """Write a role that is in capitals as a title, but for its abbreviations."""

    def word(match: re.Match[str]) -> str:
        key = "".join(name_tokens(match[0]))
        if key in terms.SMALL_WORDS and match.start() and len(key) > 1:
            return match[0].lower()
        uses = namehood().uses(key)
        known = len(key) > 4 or uses.ordinary > uses.placed or uses.surname > 2 or uses.body
        known = known or role[match.end() :].startswith(".")
        return match[0].capitalize() if known and key not in ("us", "ceo") else match[0]

    return re.sub(r"\w+(?:['’]S\b)?", word, role) if role.isupper() else role


def _spelt(tokens: Tokens, start: int, stop: int) -> str:
    texts = [text for text in tokens.texts[start:stop] if len(text.rstrip("'")) > 1]
    cased = not any(map(str.isupper, texts)) and not all(map(str.islower, texts))
    name = written(tokens, start, stop, cased=cased)
    words = _INNER_CAPITAL.sub(lambda letter: letter[0].lower(), name).split()
    if _is_initials(tokens.texts[start]):
        words[0] = tokens.texts[start]
    return " ".join(word.upper() if word in ("Ii", "Iii") else word for word in words)
