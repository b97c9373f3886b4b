"""name."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from bnspkid.cli import options as o
from bnspkid.cli.console import complain
from bnspkid.core.errors import InputError


def name(
    transcripts: Annotated[
        list[Path], Argument(metavar="TRANSCRIPT...", help="Files whose words have speakers.")
    ],
    names: o.Names = None,
    hints: o.Hints = None,
    captions: o.Captions = None,
    language: o.Language = None,
    keep_names: o.KeepNames = False,
    min_confidence: o.MinConfidence = None,
    config: o.Config = "default",
    explain: o.Explain = False,
    output: o.Outputs = None,
) -> None:
    """Name the speakers of transcripts, with no audio."""
    from bnspkid.cli.batch import run_batch, shows_in
    from bnspkid.core.result import Result
    from bnspkid.pipeline.api import configured
    from bnspkid.pipeline.material import transcript_material
    from bnspkid.pipeline.pipeline import Pipeline
    from bnspkid.pipeline.show import Show

    settings = configured(config, None, min_confidence)
    pipeline = Pipeline(settings, language=language, keep_names=keep_names)
    shows: list[tuple[str, Result]] = []
    unread = False
    for path in transcripts:
        try:
            shows += shows_in(path)
        except InputError as error:
            complain(error)
            unread = True

    def work(stem: str, show: Result) -> Show:
        material = transcript_material(
            show, captions, names=names, hints=hints, stem=stem, alone=len(shows) == 1
        )
        return Show.of(pipeline.run(material))

    jobs = [(stem, partial(work, stem, show)) for stem, show in shows]
    run_batch(jobs, output or [], [*transcripts, names, hints, captions], explain=explain)
    if unread:
        raise Exit(2)
