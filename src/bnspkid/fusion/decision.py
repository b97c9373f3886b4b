"""From the evidence on anonymous speakers to their names."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, islice
from math import prod
from typing import Literal

from bnspkid.core.errors import InputError
from bnspkid.core.names import anonymous, name_key
from bnspkid.core.people import Directory
from bnspkid.core.record import layers_of, presented
from bnspkid.core.result import GIVEN, Evidence, Layers, Result, Speaker
from bnspkid.core.timeline import speaking_time
from bnspkid.fusion.assignment import assign, favourites
from bnspkid.fusion.belief import Belief, combine, mixture

_NAMES_KEPT = 5
_LEAST_CLAIM = 0.25  # a fainter best name is no reason to compare two speakers
_FULL_SUPPORT = 0.5  # the mass from other sources at which a name no longer rests on one alone


@dataclass(frozen=True, kw_only=True)
class Fusion:
    """Combine each speaker's evidence, then name all the speakers at once.

    Attributes:
        rule: what the assignment maximises: the paper's unnormalised masses, or Dempster's.
            The confidence is always Dempster's, since conflict alone makes no name less likely.
        exclusive: whether a name goes to one speaker at most (eq. 5). If not, each speaker takes
            their own best name, and those who share one are shown as one.
        discounts: the factor on the masses of each source; 1 for a source that is not listed.
        min_confidence: a speaker stays unnamed below it.
        min_alone: a higher bar for a name that rests on one of the listed sources. It comes down
            to `min_confidence` as the support of other sources grows.
        full_claim_seconds: a speaker heard for less weighs that much less in the assignment, so
            that a stray fragment of a voice does not take the name from the rest of it.
        merge_on: sources that tell who a speaker is without regard to other speakers. Speakers
            to whom they give one name, or who share a voice and a best name, become one.
        merge_confidence: how sure those sources, or the likeness of the voices, must be.
        merge_given_confidence: the same for speakers whom an input file told apart.

    >>> from bnspkid.core.timeline import Turn
    >>> match = Evidence("A", "Ann Lee", 0.8, "voice")
    >>> show = Result("news", (Turn(0, 9, "A"),), evidence=(match,))
    >>> Fusion().decide(show).speakers[0].name
    'Ann Lee'
    """

    rule: Literal["dempster", "conjunctive"] = "dempster"
    exclusive: bool = True
    discounts: Mapping[str, float] = field(default_factory=dict)
    min_confidence: float = 0.5
    min_alone: Mapping[str, float] = field(default_factory=dict)
    full_claim_seconds: float = 0.0
    merge_on: Sequence[str] = ()
    merge_confidence: float = 0.5
    merge_given_confidence: float = 0.9

    def __post_init__(self) -> None:
        numbers = {name: value for name, value in vars(self).items() if "confidence" in name}
        for option, value in [*numbers.items(), *self.discounts.items(), *self.min_alone.items()]:
            if not 0 <= value <= 1:
                raise InputError(f"{option} is {value}: give a number from 0 to 1")

    def decide(self, result: Result) -> Result:
        """Name the speakers of a result from its evidence, and number the rest."""
        return presented(result, self.decided(layers_of(result)))

    def decided(self, layers: Layers) -> Layers:
        """Add the decision, which depends on nothing but these options and the other layers."""
        layers = replace(layers, evidence=_one_spelling(layers.evidence, layers.directory))
        merges, one_voice = self._merges(layers)
        merged = Result("", layers.turns, evidence=layers.evidence).relabel(merges)
        beliefs = self._merged_beliefs(layers, merges, one_voice)
        evidence = _by_speaker(merged.evidence)
        seconds = speaking_time(merged.turns)
        claims = {
            s: self._claims(beliefs[s], evidence[s], seconds[s]) for s in seconds if s in beliefs
        }
        names = assign(claims) if self.exclusive else favourites(claims)
        surest = {names[s]: s for s in sorted(names, key=lambda s: beliefs[s].shares[names[s]])}
        ids: defaultdict[str, list[str]] = defaultdict(list)
        for id_ in speaking_time(layers.turns):
            s = merges.get(id_, id_)
            ids[surest[names[s]] if s in names else s].append(id_)
        numbers, decision = count(1), []
        for s in ids:
            shares, pieces = beliefs[s].shares if s in beliefs else {}, evidence.get(s, [])
            speaker = (
                self._named(names[s], shares[names[s]], pieces, layers.directory)
                if s in names
                else Speaker(anonymous(next(numbers)), None, self._why_unnamed(shares, pieces))
            )
            kept = {name: round(share, 6) for name, share in islice(shares.items(), _NAMES_KEPT)}
            decision.append(replace(speaker, beliefs=kept, ids=tuple(ids[s])))
        return replace(layers, decision=tuple(decision))

    def beliefs(self, evidence: Iterable[Evidence]) -> dict[str, Belief]:
        """Discount the evidence and combine it, speaker by speaker. A user's word is final."""
        beliefs = {}
        for speaker, pieces in _by_speaker(evidence).items():
            heeded = [piece for piece in pieces if piece.source == GIVEN and not piece.against]
            beliefs[speaker] = combine(map(self._discounted, heeded or pieces))
        return beliefs

    def _merged_beliefs(
        self, layers: Layers, merges: Mapping[str, str], one_voice: Collection[str]
    ) -> dict[str, Belief]:
        """Pool the evidence on one voice. Speakers who only share a name get their mean belief.

        Two speakers under one caption don't confirm each other: one of them may be somebody else.
        """
        vouched = {merges.get(e.speaker, e.speaker) for e in layers.evidence if e.source == GIVEN}
        pools = {s: into for s, into in merges.items() if s in one_voice or into in vouched}
        pooled = Result("", layers.turns, evidence=layers.evidence).relabel(pools)
        seconds, parts = speaking_time(pooled.turns), defaultdict(list)
        for s, belief in self.beliefs(pooled.evidence).items():
            parts[merges.get(s, s)].append((belief, seconds.get(s, 0.0)))
        return {speaker: mixture(own) for speaker, own in parts.items()}

    def _discounted(self, piece: Evidence) -> Evidence:
        return replace(piece, mass=piece.mass * self.discounts.get(piece.source, 1.0))

    def _support(self, name: str, evidence: Iterable[Evidence]) -> list[Evidence]:
        """Return the pieces in favour of a name, strongest first."""
        pieces = (self._discounted(e) for e in evidence if e.name == name and not e.against)
        return sorted(pieces, key=lambda piece: -piece.mass)

    def _claims(
        self, belief: Belief, evidence: Sequence[Evidence], seconds: float
    ) -> dict[str, float]:
        weight = seconds / self.full_claim_seconds if seconds < self.full_claim_seconds else 1.0
        masses = belief.shares if self.rule == "dempster" else belief.masses
        likely = (n for n, share in belief.shares.items() if share >= self.min_confidence - 1e-9)
        return {
            n: weight * masses[n]
            for n in likely
            if belief.shares[n] >= self._bar(n, evidence) - 1e-9
        }

    def _bar(self, name: str, evidence: Sequence[Evidence]) -> float:
        """Return the confidence that a name needs."""
        support, bars = self._support(name, evidence), [self.min_confidence]
        for source in self.min_alone.keys() & {piece.source for piece in support}:
            others = 1 - prod(1 - piece.mass for piece in support if piece.source != source)
            alone = max(1 - others / _FULL_SUPPORT, 0.0)
            bars.append(alone * self.min_alone[source] + (1 - alone) * self.min_confidence)
        return max(bars)

    def _merges(self, layers: Layers) -> tuple[dict[str, str], set[str]]:
        """Map each speaker who repeats a person to the speaker who is most surely that person.

        Return too those of them who sound like that speaker.
        """
        given = layers.labels and layers.listened
        # Two lookalikes may each match one enrolled voice, so given turns must match each other.
        sources = {*self.merge_on, GIVEN} - ({"voice"} if given else set())
        direct = self.beliefs(piece for piece in layers.evidence if piece.source in sources)
        claims: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
        for speaker, belief in self.beliefs(layers.evidence).items():
            for name, share in islice(belief.shares.items(), 1):
                if share >= _LEAST_CLAIM:
                    claims[name].append((share, speaker))
        bar = self.merge_given_confidence if given else self.merge_confidence
        alike = {frozenset(pair) for *pair, chance in layers.same_voice if chance >= bar}

        def shown(speaker: str, name: str) -> bool:
            return speaker in direct and direct[speaker].shares.get(name, 0) >= bar

        merges, one_voice = {}, set()
        for name, claimants in claims.items():
            first, *others = [speaker for _, speaker in sorted(claimants, key=lambda c: -c[0])]
            for other in others:
                if self.merge_on and frozenset((first, other)) in alike:
                    one_voice.add(other)
                if other in one_voice or (shown(first, name) and shown(other, name)):
                    merges[other] = first
        return merges, one_voice

    def _named(
        self, name: str, share: float, evidence: Sequence[Evidence], directory: Directory
    ) -> Speaker:
        support, person = self._support(name, evidence), directory.find(name)
        role = next(({"role": piece.role} for piece in support if piece.role), {})
        return Speaker(
            name,
            round(share, 6),
            support[0].summary,
            heard=all(piece.heard for piece in support),
            fields=role | dict(person.fields if person else {}),
        )

    def _why_unnamed(self, shares: Mapping[str, float], evidence: Sequence[Evidence]) -> str:
        if not shares:
            return "nothing points to a name"
        name, share = next(iter(shares.items()))
        if share >= (bar := self._bar(name, evidence)):
            return f"{name} ({share:.2f}) fits another speaker better"
        return f"the best name, {name}, has {share:.2f} where {bar:.2f} is needed"


def _by_speaker(evidence: Iterable[Evidence]) -> dict[str, list[Evidence]]:
    groups: defaultdict[str, list[Evidence]] = defaultdict(list)
    for piece in evidence:
        groups[piece.speaker].append(piece)
    return dict(groups)


def _one_spelling(evidence: Sequence[Evidence], directory: Directory) -> tuple[Evidence, ...]:
    """Write each name one way: the user's, the directory's, or that of its best-attested piece.

    The pieces are sorted too, so that the order of the sources leaves no trace.
    """
    spellings: dict[str, str] = {}
    for e in sorted(evidence, key=lambda e: (e.source != GIVEN, e.heard, -e.mass, e.name)):
        name = directory.spelling(e.name)
        spellings.setdefault(name_key(name), e.name if e.source == GIVEN else name)
    attested = {name_key(directory.spelling(e.name)) for e in evidence if not e.heard}

    def respelt(piece: Evidence) -> Evidence:
        key = name_key(directory.spelling(piece.name))
        heard = key not in attested and directory.find(piece.name) is None
        return replace(piece, name=spellings[key], heard=heard)

    return tuple(sorted(map(respelt, evidence), key=lambda piece: piece.source))
