"""A list of arrays on disk, for training data that may outgrow memory."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from bnspkid.storage.folders import scratch_file


class Spool:
    """Arrays written once to a nameless scratch file, and read back as often as needed.

    >>> [array.tolist() for array in Spool(np.arange(n) for n in (1, 2))]
    [[0], [0, 1]]
    """

    def __init__(self, arrays: Iterable[NDArray] = ()) -> None:
        self._file = scratch_file(self)
        self._entries: list[tuple[int, tuple[int, ...], np.dtype]] = []
        for array in arrays:
            self.append(array)

    def append(self, array: NDArray) -> None:
        self._entries.append((self._file.seek(0, 2), array.shape, array.dtype))
        self._file.write(array.tobytes())

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, at: int) -> NDArray:
        offset, shape, dtype = self._entries[at]
        array = np.empty(shape, dtype)
        self._file.seek(offset)
        self._file.readinto(array.reshape(-1))  # type: ignore[attr-defined]
        return array

    def __iter__(self) -> Iterator[NDArray]:
        return map(self.__getitem__, range(len(self)))
