"""Short shows written as scripts, and what the shipped context model makes of them."""

import re

from bnspkid.core.result import Result
from bnspkid.core.stages import Case
from bnspkid.core.timeline import Turn, Word
from bnspkid.fusion.decision import Fusion
from bnspkid.text.context.source import ContextSource

SOURCE = ContextSource()


BULLETIN = """
A: Good evening, I'm Irene Kowalczyk. The harbour strike has entered its second week, and the
 transport minister, Alan Prescott, has refused to comment. Tomas Okafor has been at the docks.
B: The cranes have not moved since Monday and the lorries are queuing for miles. Greta Lindqvist
 runs a small haulage firm. She says time is running out.
C: We can hold on for another week, and after that I will have to send my drivers home.
B: Talks resume in the morning. Tomas Okafor, Coast Radio, Dover.
A: Thanks, Tomas. And now the weather, which stays dry until the weekend.
"""


PEOPLE = {"A": "Irene Kowalczyk", "B": "Tomas Okafor", "C": "Greta Lindqvist"}


FILLER = "The figures are worse than last year and nobody expects them to improve before spring."


FRENCH = "La situation reste tendue et les négociations doivent reprendre demain matin."


def case(script, language="en", **options):
    turns, words = [], []
    for speaker, text in re.findall(r"^([A-Z]): (.*?)(?=^[A-Z]:|\Z)", script, re.M | re.S):
        first = len(words)
        words += [Word(n / 3, (n + 1) / 3, w, speaker) for n, w in enumerate(text.split(), first)]
        turns.append(Turn(first / 3, len(words) / 3, speaker))
    return Case(tuple(turns), tuple(words), language, **options)


def beliefs(script, language="en", **options):
    combined = Fusion().beliefs(SOURCE.evidence(case(script, language, **options)))
    return {speaker: belief.shares for speaker, belief in combined.items()}


def names(script, language="en", **options):
    given = case(script, language, **options)
    result = Fusion().decide(Result("show", given.turns, evidence=tuple(SOURCE.evidence(given))))
    labels = dict.fromkeys(turn.speaker for turn in given.turns)
    return {label: s.name for label, s in zip(labels, result.speakers, strict=True) if s.name}
