"""archive, search, and the people and shows commands that question and correct one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from bnspkid.cli import options as o
from bnspkid.cli.console import complain, plain, print_table, say

if TYPE_CHECKING:
    from bnspkid.archive.archive import Archive
    from bnspkid.archive.index import Index
    from bnspkid.archive.queries import Answer

people = typer.Typer(
    help="Question and correct an archive.", no_args_is_help=True, rich_markup_mode=None
)
shows = typer.Typer(
    help="List or drop an archive's shows.", no_args_is_help=True, rich_markup_mode=None
)

Folder = Annotated[Path, Argument(metavar="ARCHIVE")]
Person = Annotated[str, Argument(help="A name, or speaker#N.")]
Since = Annotated[
    str | None, Option(metavar="DATE", help="The first day: 2024-03-05, 2024-03 or 2024.")
]
Until = Annotated[str | None, Option(metavar="DATE", help="The last day, month or year.")]
Csv = Annotated[bool, Option("--csv", help="Print CSV.")]


def archive(
    out: Annotated[Path, Option(metavar="DIR", help="The archive, new or to add to.")],
    inputs: Annotated[list[Path] | None, Argument(metavar="AUDIO_OR_DIR...")] = None,
    transcripts: Annotated[
        Path | None, Option(metavar="DIR", help="Transcripts named as the recordings are.")
    ] = None,
    captions: Annotated[
        Path | None, Option(metavar="DIR", help="On-screen text named as the recordings are.")
    ] = None,
    metadata: Annotated[
        Path | None, Option(metavar="FILE", help="A CSV of show, date, channel and so on.")
    ] = None,
    voices: o.Voices = None,
    names: o.Names = None,
    hints: o.Hints = None,
    language: o.Language = None,
    text: Annotated[
        bool | None, Option("--text/--no-text", help="Use the words.", show_default=False)
    ] = None,
    screen: Annotated[
        bool | None,
        Option("--screen/--no-screen", help="Read a video's picture.", show_default=False),
    ] = None,
    config: Annotated[
        str | None, Option(metavar="NAME|FILE", help="A shipped config or a YAML file.")
    ] = None,
    voice_model: o.VoiceModel = None,
    speech_model: o.SpeechModel = None,
    threads: o.Threads = None,
    device: o.Device = "cpu",
    scheduler: o.Scheduler = None,
) -> None:
    """Name many recordings together, across shows.

    A name heard once names that voice in every show. Options left out stay as the archive last
    had them.
    """
    from bnspkid.archive.index import is_archive
    from bnspkid.core.errors import InputError

    if not inputs and not is_archive(out):
        raise InputError(f"{out}: is no archive yet; give the recordings to start it with")
    added = _open(out).add(
        *inputs or (),
        transcripts=transcripts,
        captions=captions,
        metadata=metadata,
        voices=voices,
        names=names,
        hints=hints,
        language=language,
        text=text,
        screen=screen,
        config=config,
        voice_model=voice_model,
        speech_model=speech_model,
        threads=threads,
        device=device,
        scheduler=scheduler,
    )
    for failure in added.failures:
        complain(failure)
    overview = out / "index.html"
    say(f"shows analysed: {len(added.shows)}; skipped: {len(added.failures)}; see {overview}")
    if added.failures:
        raise typer.Exit(2)


def search(
    folder: Folder,
    words: Annotated[
        list[str], Argument(metavar="WORDS...", help='All must be said; also "a phrase" and budg*.')
    ],
    person: Annotated[str | None, Option(metavar="NAME", help="Only what they said.")] = None,
    since: Since = None,
    until: Until = None,
    limit: Annotated[int, Option(metavar="N", help="The most matches to give.")] = 50,
    as_csv: Csv = False,
    as_json: o.Json = False,
) -> None:
    """Find what was said in an archive, with links that play it."""
    from bnspkid.archive import queries
    from bnspkid.core.timeline import clock

    with _reading(folder) as index:
        answer = queries.search(index, " ".join(words), person, since, until, limit)
    if as_csv or as_json:
        _print(answer, as_csv, as_json)
        return
    for day, show, start, speaker, quote, link in answer.rows:
        heading = "  ".join(filter(None, [day, show, clock(start), speaker]))
        print(plain(f"{heading}\n  {quote}\n  {link}\n"))
    if not answer.rows:
        say("nothing was found")


@people.command("list")
def list_people(
    folder: Folder,
    since: Since = None,
    until: Until = None,
    by: Annotated[
        list[str] | None,
        Option(
            metavar="FIELD", help="week, month, or a field such as channel or party; repeat it."
        ),
    ] = None,
    by_show: Annotated[
        bool, Option("--by-show", help="A row for each speaker of each show.")
    ] = False,
    as_csv: Csv = False,
    as_json: o.Json = False,
) -> None:
    """Say who spoke how long, in seconds."""
    from bnspkid.archive.queries import speaking_times

    with _reading(folder) as index:
        _print(speaking_times(index, by or (), since, until, by_show=by_show), as_csv, as_json)


@people.command()
def where(folder: Folder, person: Person, as_csv: Csv = False, as_json: o.Json = False) -> None:
    """Say where and when a person speaks."""
    from bnspkid.archive.queries import turns_of

    with _reading(folder) as index:
        _print(turns_of(index, person), as_csv, as_json)


@people.command()
def explain(folder: Folder, person: Person) -> None:
    """Point to the shows and moments that gave a name."""
    print(plain(_open(folder).explain(person)))


@people.command()
def rename(
    folder: Folder,
    person: Person,
    name: Annotated[str, Argument(help='Their name; "" keeps the voice unnamed.')],
) -> None:
    """Name a voice in every show, now and to come."""
    _open(folder).rename(person, name or None)


@people.command()
def correct(
    folder: Folder, result: Annotated[Path, Argument(help="Saved from a show's page.")]
) -> None:
    """Take the corrections that you made on a show's page."""
    from bnspkid.archive.history import described
    from bnspkid.core.errors import InputError
    from bnspkid.pipeline.show import Show

    outcome = _open(folder).take(Show.load(result))
    say(f"corrections taken: {'; '.join(map(described, outcome.taken)) or 'none'}")
    for note in outcome.notes:
        say(f"note: {note}")
    for conflict in outcome.conflicts:
        complain(InputError(f"{result}: {conflict.reason}"))
    if outcome.conflicts:
        raise typer.Exit(2)


@people.command()
def history(
    folder: Folder,
    show: Annotated[str | None, Option(metavar="NAME", help="Only this show's.")] = None,
    as_csv: Csv = False,
    as_json: o.Json = False,
) -> None:
    """List the corrections, with who made each and when."""
    from bnspkid.archive.queries import corrections

    with _reading(folder) as index:
        _print(corrections(index, show), as_csv, as_json)


@people.command()
def undo(
    folder: Folder, correction: Annotated[str, Argument(metavar="ID", help="As in the history.")]
) -> None:
    """Take a correction back."""
    _open(folder).undo(correction)


@people.command()
def remove(folder: Folder, person: Person) -> None:
    """Delete a person's voice models and every name that they had."""
    from bnspkid.core.names import name_key

    names = {name_key(name): name for name in _open(folder).remove(person)}
    others = [name for key, name in names.items() if key != name_key(person)]
    say(f"removed {person}" + (f", also as {', '.join(others)}" if others else ""))


@people.command()
def export(
    folder: Folder,
    voices: Annotated[Path, Argument(metavar="GALLERY")],
    min_confidence: Annotated[float, Option(metavar="P", help="Leave out names below it.")] = 0.9,
) -> None:
    """Write the voices that the archive has named as a gallery."""
    names = _open(folder).export_gallery(voices, min_confidence=min_confidence)
    say(f"people enrolled in {voices}: {len(names)}")


@shows.command("list")
def list_shows(folder: Folder, as_csv: Csv = False, as_json: o.Json = False) -> None:
    """List the shows with their dates and fields."""
    from bnspkid.archive import queries

    with _reading(folder) as index:
        _print(queries.list_shows(index), as_csv, as_json)


@shows.command()
def drop(folder: Folder, names: Annotated[list[str], Argument(metavar="SHOW...")]) -> None:
    """Take shows out of an archive. Their recordings are not touched."""
    _open(folder).drop(*names)
    say(f"shows dropped: {len({*names})}")


def _open(folder: Path) -> "Archive":
    from bnspkid.archive.archive import Archive

    return Archive(folder)


@contextmanager
def _reading(folder: Path) -> Iterator["Index"]:
    from bnspkid.archive.access import reading

    with reading(folder) as index:
        yield index


def _print(answer: "Answer", as_csv: bool, as_json: bool) -> None:
    if as_csv or as_json:
        print(answer.to_json() if as_json else answer.to_csv(), end="")
        return
    rows = [
        [f"{c:.2f}" if isinstance(c, float) else "" if c is None else c for c in row]
        for row in answer.rows
    ]
    numeric = ("shows", "seconds", "confidence", "unnamed", "start", "end", "duration")
    numbers = [at for at, name in enumerate(answer.columns) if name in numeric]
    print_table([name.capitalize() for name in answer.columns], rows, right=numbers)
