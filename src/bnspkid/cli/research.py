"""verify."""

import json
from math import isnan
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from bnspkid.cli import options as o
from bnspkid.cli.console import print_table, say
from bnspkid.core.errors import InputError

_PICTURES = (".png", ".pdf", ".svg")


def verify(
    trials: Annotated[
        Path, Argument(help="A trial list of VoxCeleb or Kaldi, or a folder of speakers' folders.")
    ],
    audio: Annotated[
        list[Path] | None,
        Option(metavar="DIR", help="Recordings or Kaldi data.  [default: the list's folder]"),
    ] = None,
    dev: Annotated[
        Path | None, Option(metavar="TRIALS", help="Calibrate the scores on these trials.")
    ] = None,
    scores: Annotated[
        Path | None, Option(metavar="FILE", help="Measure another system's scores; read no audio.")
    ] = None,
    llr: Annotated[
        bool, Option("--llr", help="The scores are log-likelihood ratios already.")
    ] = False,
    p_target: Annotated[float, Option(metavar="P", help="The prior in the detection cost.")] = 0.01,
    det: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the DET plot, as .png, .pdf or .svg.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Write each trial's score.")
    ] = None,
    config: o.Config = "default",
    voice_model: o.VoiceModel = None,
    threads: o.Threads = None,
    device: o.Device = "cpu",
    as_json: o.Json = False,
) -> None:
    """Score verification trials, and measure EER, minDCF, actual DCF and Cllr."""
    from dataclasses import replace

    from bnspkid.formats.table import check_destination
    from bnspkid.formats.trials import write_scores

    if not 0 < p_target < 1:
        raise InputError(f"--p-target is {p_target}: give a number between 0 and 1")
    if det and det.suffix.lower() not in _PICTURES:
        raise InputError(f"{det}: can't be drawn; use {', '.join(_PICTURES)}")
    if llr and dev:
        raise InputError("--llr takes the scores as they are, so leave out --dev")
    for path in filter(None, (det, output)):
        check_destination(path, inputs=list(filter(None, (trials, dev, scores))))
    if scores:
        found = _given(trials, scores, dev)
    else:
        from bnspkid.experiments import verification

        system = {"config": config, "voice_model": voice_model, "threads": threads}
        found = verification.verify(trials, audio=audio, dev=dev, device=device, **system)  # type: ignore[arg-type]
    found = replace(found, llrs=found.scores) if llr else found
    if output:
        write_scores(output, found.trials, found.scores)
        say(f"wrote {output}")
    if found.trials.same is None and not det:
        if not output:
            raise InputError(f"{trials}: has no answers to measure; give -o to write the scores")
        return
    if det:
        from bnspkid.report.curves import plot_det
        from bnspkid.report.figure import save_figure

        save_figure(plot_det(found), det)
        say(f"wrote {det}")
    _print(found, p_target, as_json)


def _given(trials: Path, scores: Path, dev: Path | None) -> Any:
    from bnspkid.evaluation.verification import Verification
    from bnspkid.formats.trials import read_scores, read_trials

    lists = map(read_trials, filter(None, (trials, dev)))
    found, *fitting = (Verification(own, read_scores(scores, own)) for own in lists)
    return found.calibrated(*fitting)


def _print(found: Any, p_target: float, as_json: bool) -> None:
    from bnspkid.evaluation.verification import HEADINGS

    measures = found.measures(p_target=p_target)
    counts = {"trials": len(found.trials), "targets": int(found.same.sum())}
    if found.llrs is None:
        say("note: too few speakers to calibrate the scores on; give --dev for actDCF and Cllr")
    if as_json:
        known = {name: None if isnan(value) else value for name, value in measures.items()}
        print(json.dumps(counts | {"p_target": p_target} | known, indent=2))
        return
    row = [*counts.values(), *("-" if isnan(v) else f"{v:.3f}" for v in measures.values())]
    print_table(["Trials", "Targets", *HEADINGS.values()], [row], right=range(len(row)))
