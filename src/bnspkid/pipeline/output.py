"""Write results to files, never over an input."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from bnspkid.core.audio import Recording
from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.formats import table
from bnspkid.storage.atomic import write_atomically


def check_output(path: Path, inputs: Iterable[Path], *, shows: int = 1) -> None:
    """Refuse a path that can't take the results, before any work is done."""
    if not _is_page(path):
        table.check_writable(path, shows=shows, inputs=inputs)
    elif shows > 1:
        raise InputError(f"{path}: a page holds one show; put {{stem}} in the name")
    else:
        table.check_destination(path, inputs=inputs)


def check_screen_output(path: Path, inputs: Iterable[Path]) -> None:
    if path.suffix.lower() != ".csv":
        raise InputError(f"{path}: the screen's text is saved as a table; end the name in .csv")
    table.check_destination(path, inputs=inputs)


def write_results(
    results: Sequence[Result], path: Path, recording: Recording | None = None
) -> None:
    """Write in the format of the path's extension; a page plays `recording`."""
    if _is_page(path):
        from bnspkid.report.page import render_page

        write_atomically(path, render_page(results[0], recording))
    else:
        table.write(results, path)


def _is_page(path: Path) -> bool:
    return path.suffix.lower() in (".html", ".htm")
