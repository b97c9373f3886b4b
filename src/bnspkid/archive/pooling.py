"""Pool what each show says of one voice, so that a wrong name does not spread."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from math import expm1, log1p
from typing import NamedTuple

from bnspkid.archive.index import as_json
from bnspkid.core.names import name_key
from bnspkid.core.result import GIVEN, Evidence, mass_for

SOURCE = "archive"

_TRUST = 0.97  # in one other show, however sure it is
_FULL_VOTE = 0.75
_SUREST = 0.995
_LEAST_MASS = 0.02
_SAME_LETTERS = 0.8  # the ratio from which a name that was only heard is a spelling of another


@dataclass(frozen=True)
class Appearance:
    """One voice in one show."""

    show: str
    belonging: float  # the probability that it is this voice
    claim: Evidence | None = None  # the name that the show gave alone; the mass is its confidence
    given: str | None = None  # by a user; "" to stay unnamed


class Support(NamedTuple):
    """Other shows' support for a name, with the moment in the surest of them."""

    name: str
    mass: float
    source: str
    show: str
    time: float | None
    quote: str
    heard: bool
    role: str


@dataclass(frozen=True)
class Lesson:
    """What one appearance learns from the others."""

    supports: tuple[Support, ...] = ()
    unnamed: bool = False  # a user took this voice's name away
    recurs: bool = False

    def evidence(self, speaker: str) -> list[Evidence]:
        return [Evidence(speaker, **each._asdict()) for each in self.supports]

    @property
    def text(self) -> str:
        return as_json([self.supports, self.unnamed, self.recurs])

    @classmethod
    def parse(cls, text: str) -> "Lesson":
        supports, unnamed, recurs = json.loads(text)
        return cls(tuple(Support(*each) for each in supports), unnamed, recurs)

    def is_near(self, new: "Lesson", votes: Collection[tuple[str, str]]) -> bool:
        """Tell whether a lesson says nearly the same, and still points at votes that stand."""
        old, now = ({(s.name, s.source, s.heard): s.mass for s in x.supports} for x in (self, new))
        return (
            (self.unnamed, self.recurs) == (new.unnamed, new.recurs)
            and all(abs(old.get(key, 0) - now.get(key, 0)) <= 0.03 for key in {*old, *now})
            and all((each.show, each.quote) in votes for each in self.supports)
        )


def lessons(appearances: Sequence[Appearance]) -> Iterator[Lesson]:
    """Yield what each appearance learns from the others.

    Only a name that a show gave on its own evidence votes, so an inherited name never does, and
    weak hints never add up. A name's support is scaled by its squared share of the votes: one
    show against one names nobody, and two against one give the majority 0.8. A user's word
    replaces the votes, but never another user's word.
    """
    recurs = len(appearances) > 1
    vouched = next((each for each in appearances if each.given is not None), None)
    ballots = [] if vouched else _ballots(appearances)
    for each in appearances:
        if vouched is None:
            yield Lesson(_from_votes(each, ballots), False, recurs)
        elif each.given is not None or each.belonging < 0.5:
            yield Lesson(recurs=recurs)
        elif word := vouched.claim:
            mass = round(min(each.belonging, _SUREST), 3)
            support = Support(
                word.name, mass, GIVEN, vouched.show, word.time, word.quote, False, word.role
            )
            yield Lesson((support,), False, recurs)
        else:
            yield Lesson((), True, recurs)


def spelt_alike(one: str, other: str) -> bool:
    return SequenceMatcher(None, name_key(one), name_key(other)).ratio() >= _SAME_LETTERS


class _Ballot:
    """The shows that give a voice one name."""

    def __init__(self, name: str, votes: Sequence[tuple[str, Evidence]], share: float) -> None:
        self.name, self.share = name, share
        self.heard = all(vote.heard for _, vote in votes)
        roles = Counter(vote.role for _, vote in votes if vote.role)
        self.role = max(roles, key=roles.__getitem__, default="")
        self.log_doubts = {show: log1p(-vote.mass) for show, vote in votes}
        self.log_doubt = sum(self.log_doubts.values())
        self.best = sorted(votes, key=lambda vote: (-round(vote[1].mass, 2), vote[0]))[:2]

    def probability(self, appearance: Appearance) -> float:
        """Return what the shows other than this one make of the name."""
        support = -expm1(self.log_doubt - self.log_doubts.get(appearance.show, 0.0))
        return min(support, _SUREST) * self.share * appearance.belonging

    def support(self, appearance: Appearance, mass: float) -> Support:
        show, vote = next(each for each in self.best if each[0] != appearance.show)
        return Support(self.name, mass, SOURCE, show, vote.time, vote.quote, self.heard, self.role)


def _ballots(appearances: Sequence[Appearance]) -> list[_Ballot]:
    claims = [(each, each.claim) for each in appearances if each.claim]
    spellings = _spellings([claim for _, claim in claims])
    votes: defaultdict[str, list[tuple[str, Evidence]]] = defaultdict(list)
    for each, claim in claims:
        vote = replace(claim, mass=claim.mass * each.belonging * _TRUST)
        votes[spellings[claim.name]].append((each.show, vote))
    squares = {name: sum(_weight(vote) for _, vote in cast) ** 2 for name, cast in votes.items()}
    shares = {name: square / sum(squares.values()) for name, square in squares.items()}
    return [_Ballot(n, votes[n], shares[n]) for n in sorted(votes) if shares[n] >= _LEAST_MASS]


def _spellings(claims: Sequence[Evidence]) -> dict[str, str]:
    """Map a name that was only heard to a like one that is attested, or else heard more often."""
    counts = Counter(claim.name for claim in claims)
    attested = {claim.name for claim in claims if not claim.heard}
    spellings: dict[str, str] = {}
    for name in sorted(counts, key=lambda name: (name not in attested, -counts[name], name)):
        same = (
            other
            for other in dict.fromkeys(spellings.values())
            if name_key(other) == name_key(name)
            or (name not in attested and spelt_alike(name, other))
        )
        spellings[name] = next(same, name)
    return spellings


def _from_votes(appearance: Appearance, ballots: Sequence[_Ballot]) -> tuple[Support, ...]:
    chances = [ballot.probability(appearance) for ballot in ballots]
    return tuple(
        ballot.support(appearance, round(mass_for(chance, 1 - sum(chances)), 3))
        for ballot, chance in zip(ballots, chances, strict=True)
        if chance >= _LEAST_MASS
    )


def _weight(vote: Evidence) -> float:
    """Fairly sure shows count alike, so that a confident error outvotes none; a coin toss, half."""
    return min(vote.mass / _FULL_VOTE, 1.0) ** 2 + 1e-9
