"""Results of stages, kept by the digest of all that they depend on."""

import contextlib
import json
import logging
import os
import shutil
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from bnspkid.core.errors import InputError
from bnspkid.storage.atomic import write_atomically
from bnspkid.storage.digests import digest, file_digest
from bnspkid.storage.folders import cache_folder, cache_root

T = TypeVar("T")

_DEFAULT_MEGABYTES = 2000
_MARKS = 50_000  # of the tally, in a tenth of the limit; by default each is a block of the disk


def cached_json(key: str | None, compute: Callable[[], Any], *, group: str = "shows") -> Any:
    """Return the JSON value kept under `key`, computing it first if need be. No key, no cache."""
    return _cached(key, group, compute, lambda value: json.dumps(value).encode(), json.loads)


def cached_arrays(
    key: str | None, compute: Callable[[], Mapping[str, NDArray]], *, group: str = "shows"
) -> Mapping[str, NDArray]:
    """Do as `cached_json` does, for named arrays."""

    def dump(arrays: Mapping[str, NDArray]) -> bytes:
        return safetensors.numpy.save({k: np.array(a, order="C") for k, a in arrays.items()})

    return _cached(key, group, compute, dump, safetensors.numpy.load)


def remembered_digest(path: Path, *, group: str = "shows") -> str:
    """Return a file's digest, reading the file only if it is new or was touched."""
    try:
        status = path.stat()
    except OSError:
        return file_digest(path)  # which says what is wrong
    state = (str(path.absolute()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return cached_json(digest(state), lambda: file_digest(path), group=group)


def forget(group: str = "") -> None:
    """Delete one group of entries, or all of them."""
    folder = cache_root() / "results" / group
    try:
        if folder.exists():
            shutil.rmtree(folder)
    except OSError as error:
        raise InputError(f"{folder}: can't be deleted ({error.strerror})") from error


def forget_recording(content: str) -> None:
    """Delete the turns, words, voice vectors and screen text of the file with this digest."""
    forget(recording_group(content))


def recording_group(content: str) -> str:
    return f"show-{content[:24]}"


def groups_remembering(files: Iterable[Path]) -> set[str]:
    """Name the groups in which `remembered_digest` met any of these files, under whatever path."""
    wanted = {json.dumps(file_digest(file)).encode() for file in files}
    groups = set()
    for path in cache_root().glob("results/*/[!.]*"):
        with contextlib.suppress(OSError):
            if path.stat().st_size in map(len, wanted) and path.read_bytes() in wanted:
                groups.add(path.parent.name)
    return groups


@lru_cache
def _warn_once(message: str) -> None:
    logging.getLogger("bnspkid").warning(message)


def _cached(
    key: str | None,
    group: str,
    compute: Callable[[], T],
    dump: Callable[[T], bytes],
    load: Callable[[bytes], T],
) -> T:
    if key is None:
        return compute()
    path = cache_root() / "results" / group / key
    with contextlib.suppress(OSError):
        os.utime(path)
    with contextlib.suppress(OSError, ValueError, safetensors.SafetensorError):
        return load(path.read_bytes())
    content = dump(compute())
    try:
        write_atomically(cache_folder("results") / group / key, content)
    except InputError:
        _warn_once(f"{cache_root()} can't be written, so nothing is cached; set BNSPKID_CACHE")
    else:
        _keep_within_limit(len(content))
    return load(content)  # so that a first run and a second give the very same value


def _keep_within_limit(added: int) -> None:
    """Trim whenever a tenth of the limit has been added, since listing a full cache is slow.

    All processes count what they add in one file, whose length in bytes is the tally.
    """
    setting = os.environ.get("BNSPKID_CACHE_MB") or _DEFAULT_MEGABYTES
    try:
        limit = float(setting) * 1e6
    except ValueError:
        raise InputError(f"BNSPKID_CACHE_MB is {setting!r}: give a number of megabytes") from None
    path = cache_root() / f"added-under-{limit:g}"
    with contextlib.suppress(OSError), path.open("ab") as tally:
        is_new = not tally.tell()
        tally.write(bytes(1 + min(int(_MARKS * 10 * added / max(limit, 1)), _MARKS)))
        if is_new or tally.tell() > _MARKS:
            tally.truncate(1)
            _trim(cache_folder("results"), limit)


def _trim(folder: Path, limit: float) -> None:
    """Delete the entries used longest ago until the rest fill nine tenths of the limit."""
    entries = []
    for path in folder.glob("*/[!.]*"):
        with contextlib.suppress(FileNotFoundError):  # another process may be trimming too
            status = path.stat()
            entries.append((status.st_mtime_ns, status.st_size, path))
    total = 0
    for _, size, path in sorted(entries, reverse=True):
        total += size
        if total > 0.9 * limit:
            with contextlib.suppress(OSError):
                path.unlink()
                path.parent.rmdir()  # if that was its last entry
