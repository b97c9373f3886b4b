"""Gather the mentions into the people that they are about."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from bnspkid.text import languages
from bnspkid.text.context.mentions import Form, Mention
from bnspkid.text.context.talk import NOBODY, Talk
from bnspkid.text.first_names import first_names
from bnspkid.text.languages import other_forms
from bnspkid.text.sounds import sound_distance
from bnspkid.text.spelling import (
    SAME_PERSON,
    SUFFIXES,
    Keys,
    Spellings,
    letter_likeness,
    name_distance,
    name_parts,
)
from bnspkid.text.tokens import name_tokens

_OWN_WORD = 2.0  # votes for the way that people give their own name
_WHOLE = 0.3  # the namehood at which the longest form wins, where two given names pass for a name
_SURE_CUE = 0.7
_FAIR_CUE = 0.25
_MISHEARD = 0.36  # how far one word of a name may stray when the other word is right
_STEM = 3  # letters that a familiar form shares with the first name
_ONE_BREATH = 6  # tokens; two spellings this close together are two people


@dataclass(eq=False)
class Candidate:
    """Somebody who is mentioned. One who can't be named still competes for a speaker."""

    name: str  # empty if only a first name or a surname is known
    nameable: bool
    trusted: bool = False
    mentions: list[int] = field(default_factory=list)  # indices; a part may serve several people
    part: Keys = ()  # all that was heard, if the full name never was
    slip: float = 0.0  # from the trusted name to the nearest spelling that was heard


def gather(
    talk: Talk, mentions: Sequence[Mention], cues: NDArray, spellings: Spellings, language: str
) -> list[Candidate]:
    """Merge the spellings of each full name, then tie first names and surnames to them.

    `cues` holds the probability of each role for each mention.
    """
    cast = _named_in_full(talk, mentions, cues, spellings.directory.closed, language)
    bearers: defaultdict[str | Keys, list[Candidate]] = defaultdict(list)
    for candidate in cast:
        bearers |= {mentions[at].name: [candidate] for at in candidate.mentions}
        names = {candidate.name, *(mentions[at].heard for at in candidate.mentions)}
        for part in {part for name in names for part in name_parts(name_tokens(name))}:
            bearers[part].append(candidate)
    in_full, places = list(cast), defaultdict(list)
    for at, mention in enumerate(mentions):
        if mention.part:
            places[mention.part].append(at)
    for part, own in places.items():
        listed = _listed_bearer(part, spellings, cast)
        if listed and listed not in bearers[part]:
            bearers[part].append(listed)
        if not bearers[part]:
            bearers[part] += _called_familiarly(talk, mentions, cues, own, in_full, language)
        if not bearers[part]:
            cast.append(Candidate("", nameable=False, part=part))
            bearers[part].append(cast[-1])
    titles = languages.language(language).titles
    for at, mention in enumerate(mentions):
        title = titles.get(talk.tokens.keys[mention.start - 1]) if mention.start else None
        said = () if mention.form == Form.FULL else mention.said
        options = list(dict.fromkeys(candidate for own in said for candidate in bearers[own]))
        for candidate in [c for c in options if not _clashes(title, c.name, language)] or options:
            candidate.mentions.append(at)
    for candidate in cast:
        candidate.mentions.sort()
    return [candidate for candidate in cast if candidate.mentions]


def _listed_bearer(part: Keys, spellings: Spellings, cast: list[Candidate]) -> Candidate | None:
    """Return the only listed person with this first name or surname, added to the cast if new."""
    names = spellings.bearers(part)
    if len(names) != 1:
        return None
    for candidate in cast:
        if candidate.trusted and candidate.name in names:
            return candidate
    cast.append(Candidate(min(names), nameable=True, trusted=True, part=part))
    return cast[-1]


def _called_familiarly(
    talk: Talk,
    mentions: Sequence[Mention],
    cues: NDArray,
    places: list[int],
    cast: list[Candidate],
    language: str,
) -> list[Candidate]:
    """Take Leti for Leticia, or Katherine for Catherine, when both point to the same speaker."""
    said = mentions[places[0]].part[0]

    def is_like(first: str) -> bool:
        if first[:_STEM] == said[:_STEM]:
            return True
        return talk.recognised and sound_distance(first, said, language) <= SAME_PERSON / 3

    alike = [candidate for candidate in cast if is_like(name_tokens(candidate.name)[0])]
    pointed = _pointed(talk, mentions, cues, places, _FAIR_CUE) if alike else set()
    return [c for c in alike if _pointed(talk, mentions, cues, c.mentions, _SURE_CUE) & pointed]


def _clashes(gender: str | None, name: str, language: str) -> bool:
    return gender is not None and first_names().gender(name, language) not in (None, gender)


def _named_in_full(
    talk: Talk, mentions: Sequence[Mention], cues: NDArray, closed: bool, language: str
) -> list[Candidate]:
    """Let each spelling join a better attested one that sounds alike, or start a candidate."""
    spellings = _ranked_spellings(talk, mentions, cues, languages.language(language).two_surnames)
    letters = ["".join(name_tokens(mentions[places[0]].name)) for places in spellings]
    likeness = letter_likeness(letters, letters)
    cast: dict[int, Candidate] = {}  # by the rank of their best spelling
    for rank, places in enumerate(spellings):
        first = mentions[places[0]]
        like = [other for other in np.flatnonzero(likeness[rank]).tolist() if other in cast]
        if first.trusted:
            options = [(0.0, other) for other in like if cast[other].name == first.name]
        else:
            options = [(_distance(first.name, cast[o].name, language), o) for o in like]
        distance, other = min(options, default=(1.0, rank))
        if distance > SAME_PERSON and not first.trusted:
            for rival in like:
                hearings = places, spellings[rival]
                if _one_person_misheard(talk, mentions, cues, *hearings, language):
                    distance, other = SAME_PERSON, rival
        if distance <= SAME_PERSON and not _two_people(
            talk, mentions, cues, places, spellings[other]
        ):
            cast[other].mentions += places
        elif first.trusted and not options:
            cast[rank] = Candidate(first.name, True, True, list(places), slip=first.slip)
        else:
            name = Counter(mentions[at].heard for at in places).most_common(1)[0][0]
            cast[rank] = Candidate(name, not closed, False, list(places))
    return list(cast.values())


def _distance(first: str, second: str, language: str) -> float:
    """Within one show, Curtis Jones is also Allan Curtis Jones, and Marc Lamont has a Hill."""
    short, long = sorted((first.lower().split(), second.lower().split()), key=len)
    if len(long) == len(short) + 1 > 2 and short in (long[1:], long[:-1]):
        return 1.0 if long[-1].strip(".") in SUFFIXES else SAME_PERSON
    return name_distance(first, second, language)


def _ranked_spellings(
    talk: Talk, mentions: Sequence[Mention], cues: NDArray, two_surnames: bool
) -> list[list[int]]:
    """Return the mentions of each spelling of a full name, the best attested spelling first."""
    places = defaultdict(list)
    for at, mention in enumerate(mentions):
        if mention.form == Form.FULL:
            places[name_tokens(mention.heard)].append(at)
    alone = Counter(talk.tokens.keys[m.start] for m in mentions if m.part)

    def attestation(keys: Keys) -> tuple[bool, float, int, float]:
        own = [mentions[at] for at in places[keys]]
        votes = sum(0.5 + mention.namehood for mention in own) + 0.5 * alone[keys[-1]]
        votes += _OWN_WORD * (cues[places[keys], 0].max() > 0.5)
        formal = any(len(other) < len(keys[0]) for other in other_forms(keys[0]))
        length = len(keys) * (two_surnames and max(m.namehood for m in own) >= _WHOLE)
        return own[0].trusted, -own[0].slip, length, votes * (2 if formal else 1) + 0.2 * len(keys)

    return [places[keys] for keys in sorted(places, key=attestation, reverse=True)]


def _one_person_misheard(
    talk: Talk,
    mentions: Sequence[Mention],
    cues: NDArray,
    ours: list[int],
    theirs: list[int],
    language: str,
) -> bool:
    """Tell whether two names, such as Kirsten and Christine Vale, are two hearings of one.

    They must sound somewhat alike. Then it is enough that they point to the same speaker or, in
    recognised words, that only a first name of the same gender differs.
    """
    first, second = (name_tokens(mentions[places[0]].name) for places in (ours, theirs))
    if (first[-1] in SUFFIXES) != (second[-1] in SUFFIXES):
        return False
    given = sound_distance(first[0], second[0], language)
    family = sound_distance("".join(first[1:]), "".join(second[1:]), language)
    if min(given, family) > SAME_PERSON or max(given, family) > _MISHEARD:
        return False
    pointed = [_pointed(talk, mentions, cues, places, _FAIR_CUE) for places in (ours, theirs)]
    genders = {first_names().gender(keys[0], language) for keys in (first, second)}
    unsure = talk.recognised and family <= SAME_PERSON / 3 and not genders >= {"female", "male"}
    return unsure or bool(pointed[0] & pointed[1])


def _two_people(
    talk: Talk, mentions: Sequence[Mention], cues: NDArray, ours: list[int], theirs: list[int]
) -> bool:
    """Tell whether two spellings are said in one breath, or surely point to different speakers."""
    pointed = [_pointed(talk, mentions, cues, places, _SURE_CUE) for places in (ours, theirs)]
    if all(pointed) and not pointed[0] & pointed[1]:
        return True
    first, second = (np.array([mentions[at].start for at in own]) for own in (ours, theirs))
    close = np.abs(first[:, None] - second) <= _ONE_BREATH
    return bool((close & (talk.turn_at(first)[:, None] == talk.turn_at(second))).any())


def _pointed(
    talk: Talk, mentions: Sequence[Mention], cues: NDArray, places: list[int], least: float
) -> set[int]:
    """Return the speakers whom any of these mentions names with more than this probability."""
    roles = talk.roles[talk.turn_at(np.array([mentions[at].start for at in places]))]
    return set(roles[cues[places, :-1] > least].tolist()) - {NOBODY}
