"""Small shows for the tests of the review page."""

import numpy as np

from bnspkid.core.audio import RATE, Audio
from bnspkid.core.result import Result
from bnspkid.core.timeline import Turn, Word

SOUND = Audio(0.1 * np.sin(np.arange(25 * RATE) / 8))
AS_MADE = ("Ann Lee", "Bob Ray", "speaker#1", "speaker#2", "Ann Lee")


def crowd(speakers=25, turns=100):
    """A show of many speakers, with turns of ten seconds that start off the round second."""
    spoken = [Turn(10 * n + 0.37, 10 * n + 10.37, f"Person {n % speakers}") for n in range(turns)]
    words = [
        Word(t.start + 0.2 + at / 4, t.start + 0.4 + at / 4, f"t{n}w{at}", t.speaker)
        for n, t in enumerate(spoken)
        for at in range(39)
    ]
    return Result("crowd", tuple(spoken), tuple(words))


def talk(*lines):
    """A show of (speaker, what they say) pairs, a word a second."""
    turns, words = [], []
    for speaker, text in lines:
        start = len(words)
        words += [Word(at, at + 0.8, w, speaker, True) for at, w in enumerate(text.split(), start)]
        turns.append(Turn(start, len(words), speaker))
    return Result("talk", tuple(turns), tuple(words))
