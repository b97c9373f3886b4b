"""Where bnspkid keeps things between runs."""

import os
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import platformdirs

from bnspkid.core.errors import InputError


def cache_root() -> Path:
    return Path(os.environ.get("BNSPKID_CACHE") or platformdirs.user_cache_path("bnspkid"))


def cache_folder(part: str) -> Path:
    """Return a part of the cache that only its owner can open, creating it if need be."""
    root = cache_root()
    try:
        (root / part).mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{root}: the cache can't be made here ({error.strerror}); set BNSPKID_CACHE"
        ) from error
    return root / part


def scratch_file(owner: object) -> IO[bytes]:
    """Open a nameless file that lasts as long as its owner.

    It lies in the cache if that can be written, since the system's folder may be in memory.
    """
    try:
        file = tempfile.TemporaryFile(dir=cache_folder("scratch"))  # noqa: SIM115
    except (InputError, OSError):
        file = tempfile.TemporaryFile()  # noqa: SIM115
    weakref.finalize(owner, file.close)
    return file


def data_folder() -> Path:
    """Return the folder of what users made and can't be recomputed: their calibrations."""
    return Path(os.environ.get("BNSPKID_DATA") or platformdirs.user_data_path("bnspkid"))


@contextmanager
def owned_folder(folder: Path, mark: str, purpose: str) -> Iterator[None]:
    """Be the only writer in a folder that is new, empty, or ours by the `mark` inside it.

    Files in it get replaced and deleted, so a folder that holds anything else is refused.
    """
    from filelock import FileLock, Timeout

    try:
        if folder.exists() and not (folder / mark).exists() and any(folder.glob("[!.]*")):
            raise InputError(f"{folder}: holds other files; give a new folder for {purpose}")
        (folder / mark).mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / mark / "lock")
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"{folder}: another run is writing here; wait until it ends") from None
    except OSError as error:
        raise InputError(f"{folder}: can't be written ({error.strerror})") from error
    try:
        yield
    finally:
        lock.release()
