"""Run a job on each input of a command, and deliver the results."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import typer

from bnspkid.cli.console import complain, plain, print_table, say
from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.pipeline.api import files_among
from bnspkid.pipeline.inputs import for_stem
from bnspkid.pipeline.output import check_output, check_screen_output, write_results
from bnspkid.pipeline.show import Show
from bnspkid.pipeline.voice_model import FALLBACK

Job = tuple[str, Callable[[], Show]]  # the stem, and the work


def run_batch(
    jobs: Sequence[Job],
    outputs: Sequence[Path],
    inputs: Sequence[object],
    *,
    explain: bool = False,
    quiet: bool = False,
    screen: Path | None = None,
) -> None:
    """A job that fails on its own input stops no other, and makes the exit code 2."""
    _check(outputs, [stem for stem, _ in jobs], inputs)
    if screen:
        _check_screen(screen, outputs, [stem for stem, _ in jobs], inputs)
    separate = [path for path in outputs if len(jobs) == 1 or "{stem}" in str(path)]
    results: list[Result] = []
    for stem, work in jobs:
        try:
            show = work()
            for path in separate:
                write_results([show.result], for_stem(path, stem), show.recording)
        except InputError as error:
            complain(error)
            continue
        results.append(show.result if len(separate) < len(outputs) else Result(stem))
        if not quiet:
            _print(show, summary=not outputs, explain=explain, titled=len(jobs) > 1)
    for path in outputs if results else ():
        if path not in separate:
            write_results(results, path)
    if len(results) < len(jobs):
        raise typer.Exit(2)


def _check(outputs: Sequence[Path], stems: Sequence[str], inputs: Iterable[object]) -> None:
    for stem, count in Counter(stems).most_common(1) if outputs else ():
        if count > 1:
            raise InputError(
                f"{count} inputs are called {stem}, and their results would collide; rename one"
            )
    files = {path for stem in stems for path in files_among(list(inputs), stem)}
    for path in outputs:
        if "{stem}" not in str(path):
            check_output(path, files, shows=len(stems))
        for stem in stems if "{stem}" in str(path) else ():
            check_output(for_stem(path, stem), files)


def _check_screen(
    path: Path, outputs: Sequence[Path], stems: Sequence[str], inputs: Sequence[object]
) -> None:
    if len({for_stem(path, stem) for stem in stems}) < len(stems) or path in outputs:
        raise InputError(f"{path}: would be written twice; give each its own name, with {{stem}}")
    for stem in stems:
        check_screen_output(for_stem(path, stem), files_among(inputs, stem))


def _print(show: Show, *, summary: bool, explain: bool, titled: bool) -> None:
    for note in show.notes:
        if note != FALLBACK:  # which was said once, when it happened
            say(f"note: {show.uri}: {note}")
    if titled and (summary or explain):
        print(f"\n{plain(show.uri)}")
    if not show.turns:
        say(f"note: {show.uri}: no speech was found")
    elif explain:
        print(plain(show.explain()))
    elif summary:
        print_table(["Speaker", "Confidence", "Time", "Reason"], show.summary(), right=(1, 2))
