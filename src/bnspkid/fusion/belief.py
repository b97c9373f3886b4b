"""Belief functions over names (El Khoury et al. 2012, section 2)."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import exp, fsum, log, log1p
from statistics import fmean

from bnspkid.core.result import Evidence

_SUREST = 1 - 1e-12  # two certain pieces that disagree must leave a ratio to normalise


@dataclass(frozen=True)
class Belief:
    """What the conjunctive rule leaves on each single name, best first."""

    masses: Mapping[str, float]  # M({ω}), unnormalised: conflict takes its share
    shares: Mapping[str, float]  # the same with the conflict divided out (Dempster's rule)
    conflict: float  # M(∅)


def mixture(parts: Sequence[tuple[Belief, float]]) -> Belief:
    """Average the beliefs on the parts of some speech, each weighted by its seconds.

    >>> long, short = (combine([Evidence("s", "Ann", mass, "captions")]) for mass in (0.9, 0.5))
    >>> round(mixture([(long, 30), (short, 10)]).shares["Ann"], 2)
    0.8
    """
    if len(parts) == 1:
        return parts[0][0]
    beliefs, weights = [part for part, _ in parts], [max(seconds, 1e-9) for _, seconds in parts]
    names = {name for belief in beliefs for name in belief.shares}
    shares = {name: fmean([b.shares.get(name, 0) for b in beliefs], weights) for name in names}
    ranked = sorted(names, key=lambda name: (-shares[name], name))
    return Belief(
        masses={name: fmean([b.masses.get(name, 0) for b in beliefs], weights) for name in ranked},
        shares={name: shares[name] for name in ranked},
        conflict=fmean([belief.conflict for belief in beliefs], weights),
    )


def combine(evidence: Iterable[Evidence]) -> Belief:
    """Combine evidence on one speaker by the conjunctive rule (eq. 2-4 and 7).

    Each piece bears on a single name, so the rule has a closed form: a name keeps its own
    support, times the doubt left by every other name and by what speaks against it.

    >>> belief = combine([Evidence("s", "Ann", 0.8, "voice"), Evidence("s", "Bob", 0.5, "words")])
    >>> round(belief.masses["Ann"], 2), round(belief.conflict, 2), round(belief.shares["Ann"], 2)
    (0.4, 0.4, 0.67)
    """
    log_doubt: defaultdict[str, float] = defaultdict(
        float
    )  # logs: an anchor has hundreds of pieces
    log_spared: defaultdict[str, float] = defaultdict(float)
    for piece in evidence:
        (log_spared if piece.against else log_doubt)[piece.name] += log1p(-min(piece.mass, _SUREST))
    log_undecided = fsum(log_doubt.values())
    log_odds = {  # of the name's mass to the undecided mass
        name: log1p(-exp(doubt)) - doubt + log_spared[name]
        for name, doubt in log_doubt.items()
        if exp(doubt) < 1
    }
    top = max([0.0, *log_odds.values()])
    log_total = top + log(exp(-top) + fsum(exp(odds - top) for odds in log_odds.values()))
    ranked = sorted(log_odds, key=lambda name: (-log_odds[name], name))
    return Belief(
        masses={name: exp(log_odds[name] + log_undecided) for name in ranked},
        shares={name: exp(log_odds[name] - log_total) for name in ranked},
        conflict=max(1 - exp(log_total + log_undecided), 0.0),
    )
