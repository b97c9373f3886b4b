"""The reports that a recipe may ask for. `paper` holds published figures to print beside ours."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from bnspkid.evaluation.bootstrap import bootstrap_interval
from bnspkid.evaluation.errors import COLLAR, keep_names
from bnspkid.evaluation.speakers import (
    GivenName,
    Retrieval,
    given_names,
    named_time,
    speaker_times,
)
from bnspkid.evaluation.tally import Tally, share
from bnspkid.experiments.experiment import Experiment
from bnspkid.experiments.sweeps import variant_name
from bnspkid.experiments.tables import Estimate, Picture, Table
from bnspkid.pipeline.comparison import Scores
from bnspkid.text.spelling import Spellings
from bnspkid.text.tokens import tokenize

T = TypeVar("T", bound=Tally)


def describe_corpus(
    *,
    experiment: Experiment,
    sets: list[str],
    paper: Mapping[str, tuple[float, int, int]] | None = None,
) -> Iterator[Table]:
    """Count each set's hours, turns and spoken full names (ESTER's Table 2)."""
    listed, rows = Spellings(experiment.people or ()), []
    for name in sets:
        episodes = experiment.plan.sets[name].episodes
        spans = [e.scored or e.reference.turns for e in episodes]
        said = (listed.find(tokenize(word.text for word in e.reference.words)) for e in episodes)
        counts = {
            "Hours": sum(span.duration for own in spans for span in own) / 3600,
            "Turns": sum(len(episode.reference.turns) for episode in episodes),
            "Full names": sum(map(len, said)),
        }
        theirs = zip(counts, (paper or {}).get(name, ()), strict=False)
        rows.append(
            {
                "Set": name,
                "Shows": len(episodes),
                **counts,
                **{f"Paper: {k.lower()}": v for k, v in theirs},
            }
        )
    yield Table("corpus", "The corpus.", rows)


def errors(
    *,
    experiment: Experiment,
    systems: Sequence[str] = (),
    conditions: Sequence[str] = (),
    enrolled_only: bool = False,
    collar: float = COLLAR,
    paper: Mapping[str, Mapping[str, tuple[float, float, float, float]]] | None = None,
    seed: int = 0,
) -> Iterator[Table | Picture]:
    """Give Sub, Del, Ins, Err and DER (ESTER's Table 3; with `enrolled_only`, its Table 4).

    `paper` gives Sub, Del, Ins and Err by condition and system.
    """
    enrolled = [member.name for member in experiment.gallery]
    rows, listing = [], []
    for condition in conditions:
        for system in systems:
            shows, run = [], {"Condition": condition, "System": system}
            for episode, result in zip(
                experiment.test, experiment.results(system, condition), strict=True
            ):
                sides = [episode.reference, result]
                if enrolled_only:
                    sides = [
                        replace(side, turns=keep_names(side.turns, enrolled)) for side in sides
                    ]
                shows.append(Scores.of(*sides, collar=collar, scored=episode.scored))
                listing.append({**run, "Show": episode.uri, **shows[-1].percentages()})
            rates = sum(shows[1:], shows[0]).percentages()
            row: dict[str, Any] = {
                **run,
                "Sub": rates["sub"],
                "Del": rates["del"],
                "Ins": rates["ins"],
            }
            row["Err"] = percent([show.naming for show in shows], lambda e: e.rate, seed)
            if experiment.recipe.conditions[condition].turns == "automatic":
                row["DER"] = percent([show.diarization for show in shows], lambda e: e.rate, seed)
            if theirs := (paper or {}).get(condition, {}).get(system):
                row["Paper: Sub + Del + Ins = Err"] = "{:.2f} + {:.2f} + {:.2f} = {:.2f}".format(
                    *theirs
                )
            rows.append(row)
    who = "; everyone outside the gallery counts as anonymous" if enrolled_only else ""
    yield Table("errors", f"Percent of speech time, with 95% intervals over shows{who}.", rows)
    yield Table("shows", "Each show.", listing, printed=False)
    for measure in ("Err", "DER"):
        found = [(r["System"], r["Condition"], r[measure].value) for r in rows if measure in r]
        yield from sweep_curves(experiment, found, measure)


def speakers(
    *,
    experiment: Experiment,
    systems: Sequence[str] = (),
    conditions: Sequence[str] = (),
    seed: int = 0,
) -> Iterator[Table | Picture]:
    """Give the mean Fm of named speakers, the F-measure by time, and how right sure names are."""
    from bnspkid.report.curves import plot_names, plot_reliability

    rows = []
    for condition in conditions:
        names: dict[str, list[GivenName]] = {system: [] for system in systems}
        for system in systems:
            measures, times = [], []
            for episode, result in zip(
                experiment.test, experiment.results(system, condition), strict=True
            ):
                truth, scored = episode.reference.turns, episode.scored
                each = [
                    t.f_measure
                    for t in speaker_times(truth, result.turns, scored=scored).values()
                    if t.expected
                ]
                measures.append(Retrieval(correct=sum(each), expected=len(each)))
                times.append(named_time(truth, result.turns, scored=scored))
                names[system] += given_names(truth, result, scored=scored)
            sure = [name.right for name in names[system] if name.confidence >= 0.9]
            rows.append(
                {
                    "Condition": condition,
                    "System": system,
                    "Mean Fm": percent(measures, lambda total: total.recall, seed),
                    "F by time": percent(times, lambda total: total.f_measure, seed),
                    "Names at 0.9 or more": len(sure),
                    "Right of those": 100 * share(sum(sure), len(sure)),
                }
            )
        yield Picture(f"names-{condition}", "Names given and wrong", plot_names(names))
        yield Picture(f"reliability-{condition}", "Reliability", plot_reliability(names))
    yield Table("speakers", "Percent, with 95% intervals over shows.", rows)


def sweep_curves(
    experiment: Experiment, found: Iterable[tuple[str, str, float]], measure: str
) -> Iterator[Table | Picture]:
    """Draw a measure in percent against each sweep's first setting, from (system, line, value)."""
    curves: defaultdict[tuple[str, str], dict[str, list[Any]]] = defaultdict(dict)
    rows = []
    for name, line, value in found:
        if (system := experiment.plan.systems.get(name)) and system.point:
            (setting, label), *others = system.point.items()
            own = variant_name(line, dict(others)).strip()
            curves[system.family, setting].setdefault(own, []).append((label, value))
            where = {"System": system.family} | ({"Condition": line} if line else {})
            rows.append({**where, **system.point, measure: value})
    for (family, setting), lines in curves.items():
        from bnspkid.report.curves import plot_sweep

        figure = plot_sweep(lines, setting=setting, measure=f"{measure} (%)")
        yield Picture(f"{family}-{measure.lower()}", f"{measure} of {family}", figure)
    if rows:
        yield Table(f"sweeps-{measure.lower()}", "", rows, printed=False)


def percent(shows: Sequence[T], measure: Callable[[T], float], seed: int) -> Estimate:
    low, high = bootstrap_interval(shows, measure, seed=seed)
    return Estimate(100 * measure(sum(shows[1:], shows[0])), 100 * low, 100 * high)
