"""A long array on disk, for frames that would make memory grow with the recording."""

import threading
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.errors import InputError
from bnspkid.storage.folders import scratch_file


class StoredRows:
    """Blocks of float32 rows, put end to end in a nameless scratch file and read back by slices.

    A memory map would not do: each page that is read stays in the process's memory.

    >>> StoredRows([np.zeros((2, 1)), np.ones((3, 1))])[1:3].tolist()
    [[0.0], [1.0]]
    """

    def __init__(self, blocks: Iterable[NDArray]) -> None:
        self._file = scratch_file(self)
        self._lock, self._rows, self._width = threading.Lock(), 0, 0
        for block in blocks:
            self._rows, self._width = self._rows + len(block), block.shape[1]
            try:
                self._file.write(block.astype(np.float32).tobytes())
            except OSError as error:
                raise InputError(
                    f"the features do not fit in the cache ({error.strerror}); "
                    "free some space, or set BNSPKID_CACHE to another disk"
                ) from error

    def __len__(self) -> int:
        return self._rows

    def __getitem__(self, rows: slice) -> NDArray:
        wanted = range(self._rows)[rows]
        array = np.empty((len(wanted), self._width), np.float32)
        with self._lock:
            self._file.seek(4 * self._width * wanted.start)
            self._file.readinto(array.reshape(-1))  # type: ignore[attr-defined]
        return array
