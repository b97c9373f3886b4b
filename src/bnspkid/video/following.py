"""Follow each line of text from look to look, and read only those that are new."""

from base64 import b64encode
from collections import deque
from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from bnspkid.text.screen.namehood import namehood
from bnspkid.text.screen.reading import NEVER, read_labels
from bnspkid.text.tokens import name_tokens
from bnspkid.video.lines import LEGIBLE, Line, Reading
from bnspkid.video.ocr import Ocr
from bnspkid.video.pictures import SIDE, Box, Picture, alike

_HEIGHTS = (0.022 * SIDE, 0.17 * SIDE)  # of a caption's line; others are small print and titles
_UPPER = 0.5  # the share of the picture that seldom holds a caption
_HABIT = 2  # names in the lower part, after which a channel is taken to put them there
_IS_NAME = 3.0  # log odds
_DRAWN = 1.0  # seconds in which a line may still be growing
_PATIENCE = 4.0  # seconds for which an unclear name is looked at again
_REMEMBERED = 64  # lines that may come back, such as logos, and need no second reading
# A name is read again until two readings agree: with this margin above and below, and stretched.
_VARIATIONS = ((0.08, 1.3), (-0.06, 1.2))
_PICTURE_WIDTH, _PICTURE_LINE, _PICTURE_QUALITY = 480, 28, 60


class Follower:
    """Is shown pictures in the order of time, and gives out the lines that have gone."""

    def __init__(self, ocr: Ocr) -> None:
        self.named = False  # the latest picture brought a clear name
        self._ocr = ocr
        self._up: list[Line] = []
        self._gone: deque[Line] = deque(maxlen=_REMEMBERED)
        self._known = np.zeros((0, 0), np.int16)  # the still edges that were last searched
        self._latest = 0.0
        self._low_names = 0

    def see(self, picture: Picture, *, whole: bool = True) -> list[Line]:
        """Take the next picture. Unless `whole`, its upper half is searched only with a reason."""
        ended, look = [], picture.look
        if picture.edges.shape != self._known.shape:
            ended, self._known = self.finish(look.time), np.zeros_like(picture.edges)
        fresh = picture.still & ~alike(picture.edges, self._known)
        lost = [line for line in self._up if self._has_changed(line, picture, fresh)]
        self._up = [line for line in self._up if line not in lost]
        for line in lost:  # what is left of a line that changed is part of a new one
            fresh[line.box.area] = picture.still[line.box.area]
        for line in self._up:
            if line.is_in_doubt(fresh):
                line.readings.append(self._read(picture, line.box, *_VARIATIONS[0]))
                line.picture = _snapshot(picture, line.box, [other.box for other in self._up])
        middle = 0 if whole or self._low_names < _HABIT else int(_UPPER * picture.height)
        new = self._search(picture, fresh, slice(middle, None), lost)
        names = [line for line in new if line.reading().is_name]
        if middle and any(other.box.top < line.box.top for line in names for other in new):
            new += self._search(picture, fresh, slice(middle), lost)  # it may be under a quotation
        self._take_names(picture, new)
        for line in self._up:
            line.last = look.until
        for line in lost:
            line.after = look.time
        self._gone.extend(lost)
        self._latest = look.until
        return ended + _legible(lost)

    def is_unsure(self) -> bool:
        """Tell whether a name has lately come up that was not read clearly."""
        recent = (line.reading() for line in self._up if self._latest < line.first + _PATIENCE)
        return any(reading.odds > _IS_NAME and not reading.sure for reading in recent)

    def finish(self, time: float) -> list[Line]:
        lines, self._up = self._up, []
        self._gone.clear()
        for line in lines:
            line.after = max(time, line.last)
        return _legible(lines)

    def _has_changed(self, line: Line, picture: Picture, fresh: NDArray) -> bool:
        young = picture.look.time < line.first + _DRAWN
        return not line.is_in(picture) or (young and line.has_grown(fresh))

    def _search(
        self, picture: Picture, fresh: NDArray, rows: slice, lost: list[Line]
    ) -> list[Line]:
        marks = np.zeros_like(fresh)
        marks[rows] = fresh[rows]
        for line in self._up:
            marks[line.box.area] = False
        self._known[rows] = picture.edges[rows] * picture.still[rows]
        new = []
        for box in (box for band in picture.bands(marks) for box in self._ocr.find(picture, band)):
            shaped = _HEIGHTS[0] <= box.height <= _HEIGHTS[1] and box.width >= 1.5 * box.height
            if not shaped or any(_holds(line.box, box) for line in self._up):
                continue
            if picture.is_wiped(box):
                self._known[box.area] = 0
            else:
                new.append(self._follow(picture, box, lost))
        return new

    def _follow(self, picture: Picture, box: Box, lost: list[Line]) -> Line:
        """Follow a line from now on. It may be one that was thought lost, or one that has grown."""
        look, edges = picture.look, picture.edges[box.area] * picture.still[box.area]
        line = Line(box, picture.place(box), edges, self._latest, look.time, look.until)
        again = (old for old in reversed(self._gone) if _holds(old.box, box) and old.is_in(picture))
        known = next((old.reading() for old in again if not old.reading().is_name), None)
        line.readings = [known or self._read(picture, box)]
        if not known and (line.reading().is_name or _may_lack_a_space(line.reading().text)):
            for margin, stretch in _VARIATIONS:
                line.readings.append(self._read(picture, box, margin, stretch))
                if line.readings[-1].letters == line.readings[0].letters:
                    break
        lost += [old for old in self._up if _holds(box, old.box)]
        self._up = [old for old in self._up if old not in lost] + [line]
        for old in lost:
            if (_holds(old.box, box) or _holds(box, old.box)) and line.take_over(old):
                lost.remove(old)
                break
        return line

    def _read(self, picture: Picture, box: Box, margin: float = 0, stretch: float = 1) -> Reading:
        rows = round(margin * box.height)
        box = box._replace(
            top=max(box.top - rows, 0), bottom=min(box.bottom + rows, picture.height)
        )
        text, confidence, weakest = self._ocr.read(picture, box, stretch)
        odds = max((label.odds for label in read_labels(text)), default=NEVER)
        return Reading(text, confidence, weakest, odds)

    def _take_names(self, picture: Picture, new: Iterable[Line]) -> None:
        self.named = False
        for line in (line for line in new if line.reading().is_name and not line.picture):
            line.picture = _snapshot(picture, line.box, [other.box for other in self._up])
            low = line.box.bottom > _UPPER * picture.height
            if low and line.reading().sure and line.reading().odds > _IS_NAME:
                self.named, self._low_names = True, self._low_names + 1


def _may_lack_a_space(text: str) -> bool:
    """Tell a line that opens with a first name and runs on into an unknown word."""
    key, uses = "".join(name_tokens(text.partition(" ")[0])), namehood().uses
    unknown = len(key) > 7 and not any(uses(key)[:4])
    return unknown and any(uses(key[:at]).given for at in range(3, len(key) - 2))


def _holds(outer: Box, inner: Box) -> bool:
    """Tell whether a box lies on another's row, and reaches no letter beyond it."""
    slack = outer.height // 2
    level = inner._replace(left=outer.left, right=outer.right).overlap(outer) >= 0.5
    return level and inner.left >= outer.left - slack and inner.right <= outer.right + slack


def _legible(lines: list[Line]) -> list[Line]:
    return [line for line in lines if line.reading().confidence >= LEGIBLE]


def _snapshot(picture: Picture, box: Box, around: list[Box]) -> str:
    """Return a JPEG, in base64, of a line with the one under it, which is often a role."""
    under = [
        other
        for other in around
        if abs(other.top - box.bottom) < 0.6 * box.height
        and other.left < box.right
        and other.right > box.left
        and other.height <= 1.2 * box.height
    ]
    lefts, tops, rights, bottoms = zip(box, *under, strict=True)
    whole = Box(min(lefts), min(tops), max(rights), max(bottoms))
    scale = min(_PICTURE_WIDTH / whole.width, _PICTURE_LINE / box.height)
    pixels = picture.crop(whole, round(whole.width * scale), max(round(whole.height * scale), 1))
    options = [cv2.IMWRITE_JPEG_QUALITY, _PICTURE_QUALITY, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
    return b64encode(cv2.imencode(".jpg", pixels, options)[1].tobytes()).decode()
