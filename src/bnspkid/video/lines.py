"""Follow each line of text from look to look, and read only those that are new."""

from base64 import b64encode
from collections import Counter, deque
from dataclasses import dataclass, field
from math import inf

import cv2
import numpy as np
from numpy.typing import NDArray
from rapidfuzz import fuzz

from bnspkid.video.ocr import Ocr
from bnspkid.video.pictures import SIDE, Box, Picture, alike

_HEIGHTS = (0.022 * SIDE, 0.17 * SIDE)  # of a caption's line; others are small print and titles
_STILL = 0.45  # the share of a line's edges that hold still; a ticker has about 0.15 by chance
_KEPT = 0.45  # the share of its edges that every stretch of a line keeps while it is up
_SAME_PLACE = 0.7
_SAME_TEXT = 85  # the percentage of letters that two readings of one line share
_LEGIBLE, _SURE = 0.7, 0.97
_READINGS = 3
_REMEMBERED = 64  # lines that may come back, such as logos, and need no second reading
_PICTURE_WIDTH, _PICTURE_QUALITY = 400, 50
_PICTURED = (5, 70)  # the letters of a line that may hold a name


@dataclass(frozen=True)
class Reading:
    text: str
    confidence: float
    picture: str


@dataclass
class Line:
    """A line while it is on screen."""

    box: Box
    place: tuple[float, float, float, float]  # the box, in shares of the picture
    edges: NDArray  # those that held still, and 0 elsewhere
    before: float  # the last look without it
    first: float
    last: float
    after: float = inf  # the first look without it
    readings: list[Reading] = field(default_factory=list)

    def is_in(self, picture: Picture) -> bool:
        """Tell whether it is still there, with no word of it changed."""
        kept = alike(self.edges, picture.edges[self.box.area]).sum(axis=0)
        window = np.ones(2 * self.box.height)
        had = np.convolve(np.count_nonzero(self.edges, axis=0), window)
        return bool((np.convolve(kept, window) >= _KEPT * had)[had >= had.max() / 2].all())

    def reading(self) -> Reading:
        """Return the text that the readings agree on most, as it was read most surely."""
        votes: Counter[str] = Counter()
        for reading in self.readings:
            votes.update({reading.text.replace(" ", ""): 1 / (1.01 - reading.confidence)})
        agreed = (r for r in self.readings if r.text.replace(" ", "") == votes.most_common(1)[0][0])
        return max(agreed, key=lambda reading: (reading.text.count(" "), reading.confidence))


class Follower:
    """Is shown pictures in the order of time, and gives out the lines that have gone."""

    def __init__(self, ocr: Ocr) -> None:
        self._ocr = ocr
        self._up: list[Line] = []
        self._gone: deque[Line] = deque(maxlen=_REMEMBERED)
        self._known = np.zeros((0, 0), np.int16)  # the still edges of the latest picture
        self._latest = 0.0

    def see(self, picture: Picture) -> list[Line]:
        ended = []
        if picture.edges.shape != self._known.shape:
            ended, self._known = self.finish(picture.look.time), np.zeros_like(picture.edges)
        there = [line.is_in(picture) for line in self._up]
        lost = [line for line, stays in zip(self._up, there, strict=True) if not stays]
        self._up = [line for line, stays in zip(self._up, there, strict=True) if stays]
        unsure = [line for line in self._up if _is_unsure(line)]
        boxes = self._new_boxes(picture, lost)
        around = boxes + [line.box for line in self._up]
        for line in unsure:
            line.readings.append(self._read(picture, line.box, around))
        for box in boxes:
            self._take(picture, box, around, lost)
        for line in self._up:
            line.last = picture.look.until
        for line in lost:
            line.after = picture.look.time
        self._gone.extend(lost)
        self._known, self._latest = picture.edges * picture.still, picture.look.until
        return ended + _legible(lost)

    def finish(self, time: float) -> list[Line]:
        lines, self._up = self._up, []
        self._gone.clear()
        for line in lines:
            line.after = time
        return _legible(lines)

    def _new_boxes(self, picture: Picture, lost: list[Line]) -> list[Box]:
        for line in lost:  # what is left of a line that changed is part of a new one
            self._known[line.box.area] = 0
        fresh = picture.still & ~alike(picture.edges, self._known)
        for line in self._up:
            fresh[line.box.area] = False
        return [
            box
            for band in picture.bands(fresh)
            for box in self._ocr.find(picture, band)
            if _HEIGHTS[0] <= box.height <= _HEIGHTS[1]
            and box.width >= 1.5 * box.height
            and picture.stillness(box) >= _STILL
            and not any(_holds(line.box, box) for line in self._up)
        ]

    def _take(self, picture: Picture, box: Box, around: list[Box], lost: list[Line]) -> None:
        """Follow a line from now on. It may be one that was thought lost, or one that has grown."""
        look, edges = picture.look, picture.edges[box.area] * picture.still[box.area]
        line = Line(box, picture.place(box), edges, self._latest, look.time, look.until)
        again = (old for old in reversed(self._gone) if _holds(old.box, box) and old.is_in(picture))
        known = next((old.reading() for old in again if not _is_unsure(old)), None)
        line.readings = [known or self._read(picture, box, around)]
        text = line.readings[0].text
        for old in [old for old in self._up if _holds(box, old.box)]:
            self._up.remove(old)
            if old.reading().text in text:  # it was caught as it was being drawn
                line.before, line.first = old.before, old.first
            else:
                lost.append(old)
        for old in lost:
            same = fuzz.ratio(old.reading().text, text) >= _SAME_TEXT
            sure = min(old.reading().confidence, line.readings[0].confidence) >= _SURE
            if sure:  # two clear readings that differ are two texts, however alike
                same = old.reading().text.replace(" ", "") == text.replace(" ", "")
            if same and old.box.overlap(box) >= _SAME_PLACE / 2:
                line.before, line.first = old.before, old.first
                line.readings += old.readings[: 2 * _READINGS]
                lost.remove(old)
                break
        self._up.append(line)

    def _read(self, picture: Picture, box: Box, around: list[Box]) -> Reading:
        text, confidence = self._ocr.read(picture, box)
        pictured = confidence >= _LEGIBLE and _PICTURED[0] <= len(text) <= _PICTURED[1]
        return Reading(text, confidence, _snapshot(picture, box, around) if pictured else "")


def _holds(outer: Box, inner: Box) -> bool:
    """Tell whether a box lies on another's row, and reaches no letter beyond it."""
    slack = outer.height // 2
    rows = inner._replace(left=outer.left, right=outer.right).overlap(outer) >= _SAME_PLACE / 1.4
    return rows and inner.left >= outer.left - slack and inner.right <= outer.right + slack


def _is_unsure(line: Line) -> bool:
    return len(line.readings) < _READINGS and _LEGIBLE / 2 < line.reading().confidence < _SURE


def _legible(lines: list[Line]) -> list[Line]:
    return [line for line in lines if line.reading().confidence >= _LEGIBLE]


def _snapshot(picture: Picture, box: Box, around: list[Box]) -> str:
    """Return a JPEG, in base64, of a line with the one under it, which is often a role."""
    under = [
        other
        for other in around
        if abs(other.top - box.bottom) < box.height
        and other.left < box.right
        and other.right > box.left
        and other.height <= 1.2 * box.height
    ]
    lefts, tops, rights, bottoms = zip(box, *under, strict=True)
    whole = Box(min(lefts), min(tops), max(rights), max(bottoms))
    scale = min(_PICTURE_WIDTH / whole.width, 24 / box.height)
    pixels = picture.crop(whole, round(whole.width * scale), max(round(whole.height * scale), 1))
    options = [cv2.IMWRITE_JPEG_QUALITY, _PICTURE_QUALITY, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return b64encode(cv2.imencode(".jpg", pixels, options)[1].tobytes()).decode()
