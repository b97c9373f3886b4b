"""explain, evaluate and convert."""

import json
from math import isnan
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bnspkid.cli import options as o
from bnspkid.cli.console import plain, print_table

_MEASURES = {
    "der": "DER",
    "missed": "Missed",
    "false_alarm": "False alarm",
    "confusion": "Confusion",
    "err": "Err",
    "sub": "Sub",
    "del": "Del",
    "ins": "Ins",
    "precision": "Precision",
    "recall": "Recall",
}


def explain(
    result: Annotated[Path, Argument(help="A result saved as .json.")],
    speaker: Annotated[str | None, Argument(help="A name or label; everyone if left out.")] = None,
) -> None:
    """Print the evidence behind a result's names."""
    from bnspkid.pipeline.show import Show

    print(plain(Show.load(result).explain(speaker)))


def evaluate(
    reference: Annotated[Path, Argument(help="A file or folder of true turns.")],
    hypothesis: Annotated[Path, Argument(help="A file or folder of a system's turns.")],
    uem: Annotated[Path | None, Option(metavar="FILE", help="Score only these regions.")] = None,
    collar: Annotated[
        float, Option(metavar="SECONDS", help="Not scored, on each side of a true edge.")
    ] = 0.25,
    as_json: o.Json = False,
) -> None:
    """Measure diarization and naming errors, in percent."""
    from bnspkid.pipeline import comparison

    found = comparison.evaluate(reference, hypothesis, uem=uem, collar=collar)
    if as_json:
        shows = {uri: scores.to_json() for uri, scores in found.shows.items()}
        print(json.dumps(found.total.to_json() | {"shows": shows}, indent=2))
        return
    rows = []
    for uri, scores in [*found.shows.items(), *([("all", found.total)] * (len(found.shows) > 1))]:
        rates = scores.percentages()
        rows.append([uri, *("-" if isnan(rates[m]) else f"{rates[m]:.2f}" for m in _MEASURES)])
    print_table(["Show", *_MEASURES.values()], rows, right=range(1, len(_MEASURES) + 1))


def convert(
    source: Annotated[Path, Argument(metavar="INPUT")],
    target: Annotated[
        Path, Argument(metavar="OUTPUT", help="{stem} in it writes a file for each show.")
    ],
) -> None:
    """Write turns and words in another format, with their labels as they are."""
    from functools import partial

    from bnspkid.cli.batch import run_batch
    from bnspkid.formats import table
    from bnspkid.pipeline.inputs import with_stems
    from bnspkid.pipeline.show import Show

    run_batch(
        [(stem, partial(Show.of, show)) for stem, show in with_stems(source, table.read(source))],
        [target],
        [source],
        quiet=True,
    )
