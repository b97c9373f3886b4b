"""A frame as a viewer sees it, upright and with square pixels, and where it may hold text."""

from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from bnspkid.video.frames import Look

SIDE = 360  # pixels of the shorter side at which text is found; a caption is then 8 or more high
STILL = 0.45  # the share of a line's edges that hold still; a ticker has about 0.15 by chance

_LONGEST = 4 * SIDE
_STROKE = 32  # grey levels across the edge of a letter, at least
_DRIFT = 0.4  # the share by which an edge that holds still may change
_CELL = 4  # pixels
_WORD = (8, 2)  # cells across and down, about the smallest word
_DENSE = 0.075  # the share of a word's pixels that are rising edges, and again falling ones
_MARGIN, _FLANK = 12, 44  # pixels above and below a band, and beside it


class Box(NamedTuple):
    """A rectangle in the pixels of the small picture."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def area(self) -> tuple[slice, slice]:
        """The index of these pixels in an array."""
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def overlap(self, other: "Box") -> float:
        """Return the intersection over the union."""
        across = min(self.right, other.right) - max(self.left, other.left)
        down = min(self.bottom, other.bottom) - max(self.top, other.top)
        both = max(across, 0) * max(down, 0)
        return both / (self.width * self.height + other.width * other.height - both)


class Camera:
    """Turns one stream's frames into pictures."""

    def __init__(self, pixel_aspect: float) -> None:
        self.pixel_aspect = pixel_aspect
        self._grey, self._colour = VideoReformatter(), VideoReformatter()

    def edges(self, frame: Any) -> NDArray:
        """Return the small picture's change of brightness from left to right."""
        width, height = frame.width * self.pixel_aspect, frame.height
        scale = min(SIDE / min(width, height), _LONGEST / max(width, height))
        across, down = (max(round(side * scale / _CELL), 1) * _CELL for side in (width, height))
        grey = self._grey.reformat(frame, across, down, "gray", interpolation="AREA").to_ndarray()
        return cv2.Sobel(_upright(grey, frame), cv2.CV_16S, 1, 0, ksize=1)

    def colours(self, frame: Any) -> NDArray:
        """Return blue, green and red at the frame's own size."""
        colours: NDArray = self._colour.reformat(frame, format="bgr24").to_ndarray()
        if frame.interlaced_frame:  # blending the fields takes the comb out of what moves
            colours = cv2.GaussianBlur(colours, (1, 3), 0)
        return _upright(colours, frame)


def _upright(pixels: NDArray, frame: Any) -> NDArray:
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))


def alike(edges: NDArray, others: NDArray) -> NDArray:
    """Mark the strong edges that the others have too."""
    strength = np.abs(edges)
    return (strength >= _STROKE) & (np.abs(edges - others) * round(10 / _DRIFT) < 10 * strength)


class Picture:
    """One look at the screen."""

    def __init__(self, look: Look, camera: Camera) -> None:
        self.look, self._camera = look, camera
        self.edges = camera.edges(look.frame)
        later = self.edges if look.later is look.frame else camera.edges(look.later)
        self.still = alike(self.edges, later if later.shape == self.edges.shape else self.edges)
        self._strong = np.abs(self.edges) >= _STROKE
        self.height, self.width = self.edges.shape

    def place(self, box: Box) -> tuple[float, float, float, float]:
        """Return a box in shares of the picture's width and height."""
        shares = np.divide(box, (self.width, self.height) * 2).round(3)
        return tuple(shares.tolist())

    def stillness(self, box: Box) -> float:
        """Return the share of a box's strong edges that hold still."""
        strong = np.count_nonzero(self._strong[box.area])
        return int(np.count_nonzero(self.still[box.area])) / max(int(strong), 1)

    def is_wiped(self, box: Box) -> bool:
        """Tell whether one end of a line is going while the rest holds still."""
        ends = box._replace(right=box.left + box.height), box._replace(left=box.right - box.height)
        return min(map(self.stillness, ends)) < self.stillness(box) / 3

    def crop(self, box: Box, width: int, height: int) -> NDArray:
        """Return a box in colour at any size, with all the detail that the frame has."""
        down, across = np.divide(self._colours.shape[:2], self.edges.shape)
        rows = slice(int(box.top * down), int(np.ceil(box.bottom * down)))
        pixels = self._colours[rows, int(box.left * across) : int(np.ceil(box.right * across))]
        method = cv2.INTER_AREA if height < len(pixels) else cv2.INTER_CUBIC
        return cv2.resize(pixels, (width, height), interpolation=method)

    def bands(self, fresh: NDArray) -> list[Box]:
        """Return boxes, one above another, in which the marked edges are as dense as in text."""
        rising, falling = (_density(fresh & side) for side in (self.edges > 0, self.edges < 0))
        dense = np.minimum(rising, falling) >= _DENSE
        dense &= _density(self.still) >= STILL * _density(self._strong)  # which a ticker's are not
        rows = dense.any(axis=1).repeat(_CELL)
        rows = np.convolve(rows, np.ones(2 * _MARGIN + 1))[_MARGIN:-_MARGIN] > 0
        ends = np.flatnonzero(np.diff(rows, prepend=False, append=False)).reshape(-1, 2)
        bands = []
        for top, bottom in ends.tolist():
            columns = _CELL * np.flatnonzero(dense[top // _CELL : bottom // _CELL].any(axis=0))
            left, right = int(columns[0]) - _FLANK, int(columns[-1]) + _FLANK
            bands.append(Box(max(left, 0), top, min(right, self.width), bottom))
        return bands

    @cached_property
    def _colours(self) -> NDArray:
        return self._camera.colours(self.look.frame)


def _density(marks: NDArray) -> NDArray:
    size = marks.shape[1] // _CELL, marks.shape[0] // _CELL
    cells = cv2.resize(marks.view(np.uint8) * np.uint8(255), size, interpolation=cv2.INTER_AREA)
    return cv2.blur(cells, _WORD) / np.float32(255)
