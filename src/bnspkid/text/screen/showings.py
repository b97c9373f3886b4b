"""When each person's name is on screen, under its best spelling."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress, pairwise
from math import tanh

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from bnspkid.core.names import Person, name_key
from bnspkid.core.stages import Case
from bnspkid.core.timeline import Span, Turn, speaking_time
from bnspkid.text.first_names import first_names
from bnspkid.text.screen.layout import sightings
from bnspkid.text.spelling import Spellings, are_two_first_names
from bnspkid.text.tokens import name_tokens

ATTESTED = 0.9  # the namehood from which a spelling on screen can be trusted

_FLICKER = 1.0  # seconds for which OCR may lose a caption that stays on screen
_LEAST_NAMEHOOD = 0.3
_KNOWN = 6.0  # the log odds of a name that is in the directory, whatever it looks like
_LETTERS_PER_SLIP = 8
_MISREAD = 78  # the percentage of letters that two readings of one speaker's name share


@dataclass(frozen=True, slots=True)
class Showing(Span):
    name: str
    namehood: float  # the probability that it is a person's name, where a speaker's would be
    text: str  # the whole caption, on one line
    trusted: bool  # it is spelt as in the directory
    role: str = ""
    picture: str = ""


def find_showings(case: Case) -> list[Showing]:
    """List the names on screen. Those outside a closed list stay, to compete for their speakers."""
    found = sightings(tuple(case.captions))
    trusted = _trusted_spellings(list(dict.fromkeys(s.label.name for s in found)), case)
    showings = []
    for sighted in found:
        caption, label, name = sighted.caption, sighted.label, trusted.get(sighted.label.name)
        namehood = _probability(label.odds + sighted.placing)
        if name and namehood < ATTESTED:  # above it, the screen may be what attests the name
            namehood = _probability(max(label.odds, _KNOWN) + sighted.placing)
        if namehood >= _LEAST_NAMEHOOD:
            shown = name or label.name, namehood, sighted.text, bool(name), label.role
            showings.append(Showing(caption.start, caption.end, *shown, caption.picture))
    return _joined(_one_reading_each(_joined(showings), case))


def _probability(log_odds: float) -> float:
    return (1 + tanh(log_odds / 2)) / 2


def speakers_under(spans: Iterable[Span], turns: Sequence[Turn]) -> Iterator[dict[str, float]]:
    """Yield for each span the seconds that each speaker talks in it."""
    starts, ends = np.array([(turn.start, turn.end) for turn in turns]).reshape(-1, 2).T
    for span in spans:
        met = compress(turns, ((starts < span.end) & (ends > span.start)).tolist())
        inside = (Turn(max(t.start, span.start), min(t.end, span.end), t.speaker) for t in met)
        yield speaking_time(turn for turn in inside if turn.duration > 0)


@lru_cache(maxsize=2)
def _spellings(people: tuple[Person, ...]) -> Spellings:
    return Spellings(people)


def _trusted_spellings(names: Sequence[str], case: Case) -> dict[str, str]:
    """Match names to the list or the known ones: by sound, or else by a misread letter or two."""
    people = case.directory.people
    if not people or not names:
        return {}
    spellings = _spellings(people)
    forms = {" ".join(form): name for form, name in spellings.forms.items()}
    trusted = {}
    for name, near in zip(names, spellings.nearest(names, case.language), strict=True):
        if near and (near[1] == 0 or " " in name):
            trusted[name] = near[0]
        elif " " in name and (meant := _misread(name, forms, case.language)):
            trusted[name] = meant
    return trusted


def _misread(name: str, forms: Mapping[str, str], language: str | None) -> str | None:
    read = " ".join(name_tokens(name))
    slips = min(len(read) // _LETTERS_PER_SLIP, 2)
    near = process.extract(read, forms.keys(), scorer=Levenshtein.distance, score_cutoff=slips)
    meant = {forms[form] for form, _, _ in near if not _two_people(read, form, language)}
    return meant.pop() if len(meant) == 1 else None


def _two_people(one: str, other: str, language: str | None) -> bool:
    """Tell names that differ in a way that OCR does not bring about, as Eric from Erica."""
    ours, theirs = name_tokens(one), name_tokens(other)
    if ours[0] != theirs[0] and are_two_first_names(ours[0], theirs[0], language):
        return True
    surnames = first_names().surnames
    return ours[-1] != theirs[-1] and ours[-1] in surnames and theirs[-1] in surnames


def _one_reading_each(showings: Sequence[Showing], case: Case) -> list[Showing]:
    """Respell near names that are shown over one speaker. Over two, they may be two people."""
    seconds: Counter[str] = Counter()
    over: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for showing, speakers in zip(showings, speakers_under(showings, case.turns), strict=True):
        seconds.update({showing.name: showing.duration})
        over[showing.name].update(speakers)
    speaker = {name: max(times, key=times.__getitem__, default="") for name, times in over.items()}
    trusted = {showing.name for showing in showings if showing.trusted}
    said = f" {name_key(' '.join(word.text for word in case.words))} "
    best: dict[str, str] = {}
    cut = {one for one, other in pairwise(sorted(seconds)) if other[:-2].startswith(one)}

    def rank(name: str) -> tuple[bool, bool, bool, float, str]:
        return (
            name not in trusted,
            f" {name_key(name)} " not in said,
            name in cut,
            -seconds[name],
            name,
        )

    for name in sorted(seconds, key=rank):
        rivals = (other for other in best.values() if speaker[other] == speaker[name])
        same = [other for other in best.values() if name_key(other) == name_key(name)]
        same += [other for other in rivals if _one_person(name, other, case.language)]
        best[name] = same[0] if same and name not in trusted else name
    return [replace(s, name=best[s.name], trusted=best[s.name] in trusted) for s in showings]


def _one_person(one: str, other: str, language: str | None) -> bool:
    alike = other.startswith(one) or fuzz.ratio(name_key(one), name_key(other)) >= _MISREAD
    return alike and not _two_people(one, other, language)


def _joined(showings: Iterable[Showing]) -> list[Showing]:
    """Join the readings of one caption in successive frames."""
    joined: list[Showing] = []
    latest: dict[str, int] = {}
    for showing in sorted(showings, key=lambda s: (s.start, s.end, s.name)):
        at = latest.get(showing.name)
        if at is not None and showing.start - joined[at].end <= _FLICKER:
            clearest = max(joined[at], showing, key=lambda s: (bool(s.role), s.namehood))
            end, namehood = (
                max(joined[at].end, showing.end),
                max(joined[at].namehood, showing.namehood),
            )
            joined[at] = replace(clearest, start=joined[at].start, end=end, namehood=namehood)
        else:
            latest[showing.name] = len(joined)
            joined.append(showing)
    return joined
