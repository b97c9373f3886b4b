"""What the context model concludes: how likely a speaker is to be a person who is mentioned."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from bnspkid.text.context.cast import Candidate
from bnspkid.text.context.mentions import Mention
from bnspkid.text.context.talk import Talk

_PLAUSIBLE = 0.25
_TOGETHER = 20  # tokens between two names


@dataclass(frozen=True)
class Guess:
    """That a speaker is a candidate, with how strongly each of the mentions says so."""

    speaker: str
    candidate: Candidate
    probability: float
    mentions: list[tuple[float, Mention]]


def without_coin_tosses(guesses: list[Guess], talk: Talk) -> list[Guess]:
    """Give even odds to two newcomers who are only ever named together: order is a weak cue."""
    entrances = dict(zip(talk.labels, talk.edges[talk.debuts].tolist(), strict=True))
    by_turns = defaultdict(list)
    for guess in guesses:
        places = np.array([mention.start for _, mention in guess.mentions])
        if guess.probability > _PLAUSIBLE and places[0] < entrances[guess.speaker]:
            by_turns[tuple(talk.turn_at(places).tolist())].append((guess, places))
    tossed = {
        id(one)
        for group in by_turns.values()
        for (one, ours), (other, theirs) in permutations(group, 2)
        if one.speaker != other.speaker and 0 < np.abs(ours - theirs).max() <= _TOGETHER
    }
    return [
        replace(guess, probability=min(guess.probability, 0.5)) if id(guess) in tossed else guess
        for guess in guesses
    ]
