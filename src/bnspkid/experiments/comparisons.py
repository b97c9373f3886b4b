"""Reports that set systems against one another: significance, verification, choices on dev."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from bnspkid.core.errors import InputError
from bnspkid.core.names import nearest
from bnspkid.evaluation.detection import P_TARGET
from bnspkid.evaluation.errors import COLLAR
from bnspkid.evaluation.verification import HEADINGS
from bnspkid.experiments.experiment import Experiment
from bnspkid.experiments.reports import sweep_curves
from bnspkid.experiments.tables import Estimate, Fine, Picture, Table
from bnspkid.experiments.verification import verify_with
from bnspkid.pipeline.comparison import Evaluation, Scores


def comparison(
    *,
    experiment: Experiment,
    systems: Sequence[str] = (),
    conditions: Sequence[str] = (),
    baseline: str | None = None,
    collar: float = COLLAR,
    seed: int = 0,
) -> Iterator[Table]:
    """Give each system's Err and DER minus the baseline's, by a paired bootstrap over shows.

    The baseline is the first system unless another is named.
    """
    baseline = baseline or next(iter(systems), "")
    if baseline not in systems:
        raise InputError(
            f"the baseline {baseline} is not in the report{nearest(baseline, systems)}"
        )

    def scored(system: str, condition: str) -> Evaluation:
        pairs = zip(experiment.test, experiment.results(system, condition), strict=True)
        return Evaluation(
            {e.uri: Scores.of(e.reference, r, collar=collar, scored=e.scored) for e, r in pairs}
        )

    rows = []
    for condition in conditions:
        base = scored(baseline, condition)
        diarized = experiment.recipe.conditions[condition].turns == "automatic"
        for system in (system for system in systems if system != baseline):
            gaps = scored(system, condition).compare(base, seed=seed)
            row: dict[str, Any] = {"Condition": condition, "System": system}
            for measure in ("Err", "DER") if diarized else ("Err",):
                *gap, p_value = gaps.loc[measure.lower()].tolist()
                row |= {f"{measure} gap": Estimate(*gap), f"{measure} p": Fine(p_value)}
            rows.append(row)
    title = f"Points of error above {baseline}, with 95% intervals and p-values over shows."
    yield Table("comparison", title, rows)


def verification(
    *,
    experiment: Experiment,
    trials: Path,
    audio: list[Path] | Path | None = None,
    dev: Path | None = None,
    p_target: float = P_TARGET,
    systems: Sequence[str] = (),
) -> Iterator[Table | Picture]:
    """Give each system's EER, minDCF, actual DCF and Cllr on a list of trials, and a DET plot.

    The options are those of `bnspkid verify`. A system with no scorer is left out.
    """
    from bnspkid.report.curves import plot_det

    found = {
        system: verify_with(scorer, trials, audio=audio, dev=dev)
        for system in systems
        if (scorer := experiment.scorer(system))
    }
    measures = {system: own.measures(p_target=p_target) for system, own in found.items()}
    rows = [
        {"System": system} | {HEADINGS[k]: v if k == "eer" else Fine(v) for k, v in own.items()}
        for system, own in measures.items()
    ]
    fitted = dev.name if dev else "the other half of the speakers"
    title = f"{trials.name}, with a target prior of {p_target}; scores are calibrated on {fitted}."
    yield Table("verification", title, rows)
    yield Picture("det", "DET plot", plot_det(found))
    yield from sweep_curves(experiment, [(s, "", own["eer"]) for s, own in measures.items()], "EER")


def choices(*, experiment: Experiment) -> Iterator[Table | Picture]:
    """Show how each variant did on dev. A recipe with a `choose` gets this report unasked."""
    for family, choice in experiment.plan.choices.items():
        measure = "Err" if choice.by == "err" else choice.by.upper()
        names, best = experiment.plan.families[family], experiment.chosen[family]
        rows = [
            experiment.system(name).point
            | {measure: experiment.tried[name], "Chosen": "yes" if name == best else ""}
            for name in names
        ]
        where = choice.trials.name if choice.trials else choice.data
        yield Table(family, f"{family} on {where}, in percent.", rows)
        curves = sweep_curves(experiment, [(n, "", experiment.tried[n]) for n in names], measure)
        yield from (item for item in curves if isinstance(item, Picture))
