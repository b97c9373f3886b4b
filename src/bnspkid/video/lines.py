"""A line of text while it is on screen, and its readings."""

from collections import Counter
from dataclasses import dataclass, field
from math import inf

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from bnspkid.video.pictures import Box, Picture, alike

LEGIBLE = 0.7  # the mean probability of a line's letters

_SURE = 0.9  # the probability of its least likely letter
_MAY_BE_NAME = -2.0  # log odds
_KEPT = 0.45  # the share of its edges that every stretch of a line keeps while it is up
_SLIPS = 2  # the letters by which doubtful readings of one line may differ
_CHANGED = 0.05  # new edges, as a share of a line's own
_READINGS = 8  # of one line, at most


@dataclass(frozen=True)
class Reading:
    text: str
    confidence: float
    weakest: float
    odds: float  # the log odds that it holds a person's name

    @property
    def is_name(self) -> bool:
        return self.odds > _MAY_BE_NAME

    @property
    def weight(self) -> float:
        """Its vote. Of two spellings that were read, the one that is more like a name gains."""
        return 1.5 ** max(self.odds, _MAY_BE_NAME) / (1.1 - self.weakest)

    @property
    def letters(self) -> str:
        return self.text.replace(" ", "")

    @property
    def sure(self) -> bool:
        return self.weakest >= _SURE


@dataclass(eq=False)
class Line:
    box: Box
    place: tuple[float, ...]  # the box, in shares of the picture
    edges: NDArray  # those that held still, and 0 elsewhere
    before: float  # the last look without it
    first: float
    last: float
    after: float = inf  # the first look without it
    readings: list[Reading] = field(default_factory=list)
    picture: str = ""

    def is_in(self, picture: Picture) -> bool:
        """Tell whether it is still there, with no word of it changed."""
        kept = alike(self.edges, picture.edges[self.box.area]).sum(axis=0)
        window = np.ones(2 * self.box.height)
        had = np.convolve(np.count_nonzero(self.edges, axis=0), window)
        return bool((np.convolve(kept, window) >= _KEPT * had)[had >= had.max() / 2].all())

    def has_grown(self, fresh: NDArray) -> bool:
        """Tell whether as many new edges as half a letter has have come at its end."""
        box = self.box
        end = box._replace(left=box.right - box.height // 2, right=box.right + box.height)
        usual = np.count_nonzero(self.edges) * box.height / box.width
        return bool(np.count_nonzero(fresh[end.area]) > usual / 4)

    def reading(self) -> Reading:
        """Return the text that the readings agree on most, spaced as is most like a name."""
        votes: Counter[str] = Counter()
        for reading in self.readings:
            votes.update({reading.letters: reading.weight})
        agreed = (r for r in self.readings if r.letters == votes.most_common(1)[0][0])
        return max(agreed, key=lambda reading: (round(reading.odds), reading.confidence))

    def is_in_doubt(self, fresh: NDArray) -> bool:
        """Tell a name that this frame may show better, as it has new edges where the name is."""
        best = self.reading()
        settled = sum(r.sure and r.letters == best.letters for r in self.readings) >= 2
        changed = np.count_nonzero(fresh[self.box.area]) > _CHANGED * np.count_nonzero(self.edges)
        return best.is_name and bool(changed) and not settled and len(self.readings) < _READINGS

    def take_over(self, old: "Line") -> bool:
        """Go on from a line that was lost here, if this is the same text, or more or less of it."""
        ours, theirs = self.reading(), old.reading()
        common = min(len(ours.letters), len(theirs.letters))
        sure = ours.sure and theirs.sure
        part = abs(len(ours.letters) - len(theirs.letters)) > (not sure) and common > 3
        if part and ours.letters[: common - 1] == theirs.letters[: common - 1]:
            if len(theirs.letters) > common:
                self.readings, self.place = [], old.place
            kept = [] if self.readings else old.readings
        elif Levenshtein.distance(ours.letters, theirs.letters) <= (0 if sure else _SLIPS):
            kept = old.readings
        else:
            return False
        self.before, self.first = old.before, old.first
        self.readings += kept[:_READINGS]
        self.picture = old.picture if kept else ""
        return True
