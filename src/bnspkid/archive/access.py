"""Open an archive, and finish whatever an older version or a killed run left undone."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bnspkid.archive.index import VERSION, Index, open_index
from bnspkid.core.errors import InputError

log = logging.getLogger("bnspkid")


@contextmanager
def reading(folder: Path) -> Iterator[Index]:
    """Open an archive for questions. They need no lock, and load none of the pipeline."""
    with open_index(folder) as index:
        if index.version < VERSION or index.setting("unfinished"):
            try:
                with writing(folder):
                    pass
            except InputError as error:
                if index.version < VERSION:
                    raise
                log.warning("the latest changes may be missing from the answer (%s)", error)
        yield index


@contextmanager
def writing(folder: Path, *, adding: bool = False) -> Iterator[Index]:
    """Be the archive's only writer, and publish the changes at the end.

    A mark in the index says that publishing is due, so that the next run does it if this one dies.
    """
    from bnspkid.archive.migration import migrate
    from bnspkid.archive.publishing import publish
    from bnspkid.storage.folders import owned_folder

    if not adding:
        with open_index(folder):  # which refuses what is no archive, before it is marked
            pass
    with owned_folder(folder, ".archive", "an archive"), open_index(folder, create=adding) as index:
        if index.version < VERSION:
            migrate(index)
        if interrupted := index.setting("unfinished"):
            for leftover in folder.rglob(".*.part.*"):
                leftover.unlink()
        if interrupted and not adding:
            publish(index)
        index.remember(unfinished=True)
        try:
            yield index
        except InputError:  # a refusal, which leaves the files as they should be
            publish(index)
            index.remember(unfinished=False)
            raise
        publish(index)
        index.remember(unfinished=False)
