"""The commands, put together."""

import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from bnspkid import __version__
from bnspkid.cli import (
    archives,
    files,
    models,
    naming,
    recipes,
    research,
    review,
    transcripts,
    voices,
)
from bnspkid.cli.console import complain, reporting
from bnspkid.core.errors import BnspkidError, InputError

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    naming.identify,
    naming.diarize,
    transcripts.name,
    files.explain,
    review.review,
    files.evaluate,
    research.verify,
    files.convert,
    recipes.run,
    recipes.schema,
    archives.archive,
    archives.search,
    models.calibrate,
    models.fetch,
    models.rules,
    models.clear_cache,
):
    app.command()(command)
app.add_typer(voices.app, name="voices")
app.add_typer(archives.people, name="people")
app.add_typer(archives.shows, name="shows")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"bnspkid {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Say who speaks when in radio and TV, by name."""


def run(arguments: Sequence[str]) -> int:
    """Run one command and return its exit code: 2 for bad input."""
    try:
        try:
            with reporting():
                app(list(arguments), prog_name="bnspkid")
        finally:
            sys.stdout.flush()
    except BnspkidError as error:
        complain(error)
        return 2
    except OSError as error:
        return _failed(error)
    except MemoryError:
        complain(InputError("the memory ran out; free some, or give fewer --threads"))
        return 2
    except SystemExit as stop:
        return int(stop.code or 0)
    return 0


def _failed(error: OSError) -> int:
    """Report a full disk or a forbidden file in one line. A closed pipe is no fault."""
    try:
        sys.stdout.flush()
    except OSError:  # so that Python does not try again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if isinstance(error, BrokenPipeError):
        return 0
    place = f"{error.filename}: " if error.filename else ""
    complain(InputError(f"{place}{error.strerror or error}; check the free space and your rights"))
    return 2
