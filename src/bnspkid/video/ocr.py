"""Find and read lines of text with PP-OCR's two networks, whose files `rapidocr` installs."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from bnspkid.core.errors import ModelError
from bnspkid.embedding.network import Network, load_once
from bnspkid.video.pictures import STILL, Box, Picture

_GRID = 32  # the detector's sides are multiples of this
_INK, _LINE = 0.3, 0.55  # the detector's probabilities for a pixel, and for a line on average
_UNSHRINK = 1.5  # the detector marks a line's core, which is smaller by this times area / perimeter
_LEVEL = 0.55  # a level line fills this much of its box
_HEIGHT, _STEP = 48, 8  # pixels of the recogniser's input, and of each of its outputs
_WIDEST = 1600
_SPACE = 0.3  # the recogniser is shy of spaces, so one counts from this probability
_STROKES = frozenset(" |Il.,")  # it is always unsure of these, which says nothing of the rest
_PER_PIXEL, _PER_COLUMN = 2e-7, 4.4e-5  # the work of detecting and of recognising


def model_file(job: str) -> Path:
    """Return the file of the network for "det" or "rec", without importing `rapidocr`."""
    package = find_spec("rapidocr")
    if package and package.origin:
        for path in sorted(Path(package.origin).parent.glob(f"models/*_{job}_*.onnx")):
            return path
    raise ModelError("the models that read the screen are missing; reinstall `rapidocr`")


class Ocr:
    """Reads pictures, and counts its `work` as a schedule does."""

    def __init__(self) -> None:
        self._detector = load_once(Network, model_file("det"))
        self._recogniser = load_once(Network, model_file("rec"))
        self._letters = ["", *self._recogniser.metadata["character"].splitlines(), " "]
        self.work = 0.0

    def find(self, picture: Picture, band: Box) -> list[Box]:
        """Return the lines that are level and still in a band, however far they reach sideways."""
        left, right = _on_grid(band.left, band.right, picture.width)
        top, bottom = _on_grid(band.top, band.bottom, picture.height)
        boxes = list(self._lines(picture, Box(left, top, right, bottom)))
        if any(0 < box.left <= left or right <= box.right < picture.width for box in boxes):
            return list(self._lines(picture, Box(0, top, picture.width, bottom)))
        return boxes

    def _lines(self, picture: Picture, band: Box) -> Iterator[Box]:
        padding = (0, -band.height % _GRID), (0, -band.width % _GRID), (0, 0)
        pixels = np.pad(picture.crop(band, band.width, band.height), padding)
        ink = self._detector(_scaled(pixels))[0, 0]
        self.work += _PER_PIXEL * ink.size
        _, parts, sizes, _ = cv2.connectedComponentsWithStats((ink > _INK).view(np.uint8))
        for number, (x, y, across, down, area) in enumerate(sizes[1:].tolist(), 1):
            core = np.s_[y : y + down, x : x + across]
            if area < _LEVEL * across * down or ink[core][parts[core] == number].mean() < _LINE:
                continue
            grow = round(_UNSHRINK * across * down / (2 * (across + down))) + 1
            corners = np.add([x - grow, y - grow, x + across + grow, y + down + grow], band[:2] * 2)
            box = Box(*np.clip(corners, 0, (picture.width, picture.height) * 2).tolist())
            cut = (y <= 1 and band.top) or (
                y + down >= band.height - 1 and band.bottom < picture.height
            )
            if box.height and not cut and picture.stillness(box) >= STILL:
                yield box

    def read(self, picture: Picture, box: Box, stretch: float = 1.0) -> tuple[str, float, float]:
        """Return a line's text, and the mean and the least probability of its letters."""
        steps = round(stretch * _HEIGHT * box.width / box.height / _STEP)
        width = min(max(steps, 2) * _STEP, _WIDEST)
        chances = self._recogniser(_scaled(picture.crop(box, width, _HEIGHT)))[0]
        self.work += _PER_COLUMN * width
        best = chances.argmax(axis=1)
        sure = chances[np.arange(len(best)), best]
        kept = (best > 0) & (np.diff(best, prepend=0) != 0)
        spaces = (best == 0) & (chances[:, -1] >= _SPACE)
        best[spaces] = len(self._letters) - 1
        text = "".join(self._letters[at] for at in best[kept | spaces].tolist())
        letters = sure[kept & [self._letters[at] not in _STROKES for at in best.tolist()]]
        if not len(letters):
            return "", 0.0, 0.0
        return " ".join(text.split()), float(letters.mean()), float(letters.min())


def _scaled(pixels: NDArray) -> NDArray:
    return np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], np.float32) / 127.5 - 1


def _on_grid(start: int, stop: int, size: int) -> tuple[int, int]:
    """Widen a range about its middle to a multiple of the grid, as far as the picture allows."""
    length = min(-(-(stop - start) // _GRID) * _GRID, size)
    start = min(max((start + stop - length) // 2, 0), size - length)
    return start, start + length
