"""voices add, list and remove."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from bnspkid.cli import options as o
from bnspkid.cli.console import complain, print_table, say
from bnspkid.core.errors import InputError

app = typer.Typer(
    help="Add, list and remove the people of a gallery.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Folder = Annotated[Path, Option("--voices", metavar="DIR", help="The gallery.")]
_USUAL = Path("voices")


@app.command()
def add(
    name: Annotated[
        str,
        Argument(metavar="NAME|RESULT", help="The person; or a result saved from the review page."),
    ],
    sources: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE]...", help="Clips of them, or results they speak in."),
    ] = None,
    voices: Folder = _USUAL,
    start: Annotated[
        str, Option(metavar="TIME", help="Where their speech starts, as 75 or 1:15.")
    ] = "0",
    end: Annotated[str | None, Option(metavar="TIME", help="Where it ends.")] = None,
    speaker: Annotated[
        str | None, Option(metavar="LABEL", help="Their label in the result, if it is not NAME.")
    ] = None,
    audio: Annotated[
        Path | None, Option(metavar="FILE", help="The result's recording, if it is elsewhere.")
    ] = None,
    config: o.Config = "default",
    voice_model: o.VoiceModel = None,
) -> None:
    """Enrol a person from clips, a time range or an earlier result.

    Given only a result, enrol everyone whose name you corrected or confirmed in it.
    """
    from bnspkid.formats import table
    from bnspkid.pipeline.enrolment import Gallery, vouched_for
    from bnspkid.pipeline.material import open_recording
    from bnspkid.pipeline.show import Show

    def load(path: Path) -> Show:
        show = Show.load(path)
        return Show(show.result, open_recording(audio)) if audio else show

    gallery = Gallery(voices, config=config, voice_model=voice_model)
    if sources:
        results = [path for path in sources if table.extension_of(path) in table.READABLE]
        clips = [path for path in sources if path not in results]
        written = gallery.add(
            name, *clips, start=_seconds(start), end=_seconds(end) if end else None
        )
        written += [gallery.add_speaker(load(path), speaker or name, name) for path in results]
        say("\n".join(f"added {path}" for path in written))
        return
    if not Path(name).is_file():
        raise InputError(f"{name}: give a clip or a result after the name")
    show, refused = load(Path(name)), False
    if not (people := [speaker] if speaker else vouched_for(show)):
        raise InputError(
            f"{name}: no name in it was corrected or confirmed; choose one with --speaker"
        )
    for person in people:
        try:
            say(f"added {gallery.add_speaker(show, person)}")
        except InputError as error:
            complain(error)
            refused = True
    if refused:
        raise typer.Exit(2)


@app.command("list")
def list_people(voices: Folder = _USUAL) -> None:
    """List the people and their clips."""
    from bnspkid.voice.gallery import read_gallery

    rows = [(member.name, len(member.clips)) for member in read_gallery(voices)]
    print_table(["Name", "Clips"], rows, right=(1,))


@app.command()
def remove(name: str, voices: Folder = _USUAL) -> None:
    """Delete a person's clips, and every model of their voice in the cache."""
    from bnspkid.voice.gallery import remove_person

    left = remove_person(voices, name)
    say(
        "\n".join([f"removed {name}", *(f"note: {path} is no clip, and was kept" for path in left)])
    )


def _seconds(time: str) -> float:
    try:
        parts = reversed(time.replace(",", ".").split(":"))
        return sum(float(part) * 60**place for place, part in enumerate(parts))
    except ValueError:
        raise InputError(f"{time} is not a time: write 75, 1:15 or 1:01:15") from None
