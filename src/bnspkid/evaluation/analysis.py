"""What makes a speaker recognizable (Charlet et al., sections 3 and 4), for any systems' turns.

The unit is the paper's SpkShow: one named speaker of the reference in one show. In the tables
precision, recall and Fm are in percent, as in the paper.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import nan

import pandas as pd

from bnspkid.core.errors import InputError
from bnspkid.core.names import name_key, nearest, tidy_name
from bnspkid.core.timeline import Span, Turn
from bnspkid.evaluation.characteristics import speech_characteristics
from bnspkid.evaluation.prediction import FEWEST, MOST_LEFT_OUT, Prediction, predict_recognition
from bnspkid.evaluation.speakers import speaker_times

ORACLE = "oracle"

_WELL = 90.0  # Fm
_SHORT = 10.0  # seconds of speech
_STEADY = 20  # speaker-shows of each outcome
_UNIT = ["show", "speaker"]

Shows = Mapping[str, Sequence[Turn]]  # by the show's name


@dataclass(frozen=True)
class Enrolment:
    """The speech that a system's model of one person was made from.

    >>> Enrolment(seconds=120, sessions=2).outside_seconds
    0.0
    """

    seconds: float
    sessions: int
    outside_seconds: float = 0.0  # the part of `seconds` that comes from other corpora


@dataclass(frozen=True)
class SystemOutput:
    """One system's named turns. A show that it lacks counts as one where it named nobody.

    >>> ours = SystemOutput({"news": [Turn(0, 6, "Ann Lee")]}, {"Ann Lee": Enrolment(60, 1)})
    """

    turns: Shows
    dictionary: Mapping[str, Enrolment]  # by name
    on_reference_turns: Shows | None = None  # its names when given the reference's diarization


@dataclass(frozen=True)
class Analysis:
    speaker_shows: pd.DataFrame  # a row per system, the oracle too, and speaker-show
    performance: pd.DataFrame  # Table 2: a row per system
    recurrence: pd.DataFrame  # the oracle on single and recurrent speakers
    diarization: pd.DataFrame  # what becomes of the failures on reference turns; may be empty
    characteristics: pd.DataFrame  # a row per speaker-show in any dictionary
    prediction: Prediction | None  # Table 3, and the matter of Figures 3 and 4
    notes: tuple[str, ...]  # what the reader should know, such as why there is no prediction


def analyse(
    references: Shows,
    systems: Mapping[str, SystemOutput],
    *,
    scored: Mapping[str, Sequence[Span] | None] | None = None,
    seed: int = 0,
) -> Analysis:
    """Run the whole analysis. `scored` holds each show's UEM.

    >>> truth = {"news": [Turn(0, 6, "Ann Lee"), Turn(6, 9, "Bo Ek")]}
    >>> system = SystemOutput({"news": [Turn(0, 6, "Ann Lee")]}, {"Ann Lee": Enrolment(60, 1)})
    >>> analyse(truth, {"ours": system}).performance["mean Fm"].tolist()
    [50.0, 50.0]
    """
    _check(references, systems)
    regions = {show: (scored or {}).get(show) for show in references}
    rows = [row for name in systems for row in _scores(references, name, systems[name], regions)]
    if not rows:
        raise InputError("the references have no named speaker in the scored regions")
    each = pd.DataFrame(rows)
    oracle = _oracle(each)
    known = oracle[oracle["in dictionary"]]
    described = _characteristics(known, references, regions)
    prediction = predict_recognition(
        described.drop(columns=[*_UNIT, "recognised"]), described["recognised"], seed=seed
    )
    everything = pd.concat([each, oracle], ignore_index=True)
    return Analysis(
        everything,
        _performance(everything),
        _recurrence(known),
        _diarization(everything),
        described,
        prediction,
        tuple(_notes(described, prediction)),
    )


def _check(references: Shows, systems: Mapping[str, SystemOutput]) -> None:
    if not systems or ORACLE in systems:
        raise InputError(f"give at least one system's output, and call none of them {ORACLE}")
    for name, system in systems.items():
        for shows in (system.turns, system.on_reference_turns):
            if shows and references.keys().isdisjoint(shows):
                show = next(iter(shows))
                raise InputError(
                    f"{name}: no reference is called {show}{nearest(show, references)}"
                )


def _scores(
    references: Shows, name: str, system: SystemOutput, regions: Mapping[str, Sequence[Span] | None]
) -> Iterator[dict[str, object]]:
    dictionary = {name_key(person): model for person, model in system.dictionary.items()}
    spellings = {name_key(t.speaker): t.speaker for turns in references.values() for t in turns}
    for show, truth in references.items():
        ideal, scored = system.on_reference_turns, regions[show]
        times = speaker_times(truth, system.turns.get(show, ()), scored=scored)
        retried = {} if ideal is None else speaker_times(truth, ideal.get(show, ()), scored=scored)
        for key, time in times.items():
            model = dictionary.get(key, Enrolment(0, 0))
            if time.expected:
                yield {
                    "system": name,
                    "show": show,
                    "speaker": tidy_name(spellings[key]),
                    "speech (s)": time.expected,
                    "precision": 100 * time.precision,
                    "recall": 100 * time.recall,
                    "Fm": 100 * time.f_measure,
                    "Fm on reference turns": 100 * retried[key].f_measure if retried else nan,
                    "in dictionary": key in dictionary,
                    "training (s)": model.seconds,
                    "training elsewhere (s)": model.outside_seconds,
                    "training sessions": model.sessions,
                }


def _oracle(each: pd.DataFrame) -> pd.DataFrame:
    """Take the best system for each speaker-show; of equals, the one with the most training."""
    ranked = each.sort_values(["Fm", "in dictionary", "training (s)"], ascending=False)
    anywhere = each.groupby(_UNIT)[["in dictionary", "Fm on reference turns"]].transform("max")
    best = ranked.drop_duplicates(_UNIT).assign(system=ORACLE, **anywhere)
    return best.sort_values(_UNIT)


def _performance(everything: pd.DataFrame) -> pd.DataFrame:
    def row(system: str, own: pd.DataFrame) -> dict[str, object]:
        known = own.loc[own["in dictionary"], "Fm"]
        return {
            "system": system,
            "mean Fm": own["Fm"].mean(),
            "mean Fm in dictionary": known.mean(),
            "out of dictionary": len(own) - len(known),
            "in dictionary": len(known),
            "in dictionary, Fm = 0": int((known == 0).sum()),
            "mean Fm in dictionary, above 0": known[known > 0].mean(),
        }

    return pd.DataFrame([row(*group) for group in everything.groupby("system", sort=False)])


def _recurrence(known: pd.DataFrame) -> pd.DataFrame:
    """Tell the failures of a voice model from those of a show."""
    own = known.groupby("speaker")["Fm"]
    recurrent, worst, best = own.transform("size") > 1, own.transform("min"), own.transform("max")
    groups = {
        "single": known[~recurrent],
        "recurrent": known[recurrent],
        "recurrent, missed in some shows": known[recurrent & (worst == 0) & (best > 0)],
        "recurrent, missed in every show": known[recurrent & (best == 0)],
    }
    return pd.DataFrame(
        {
            "group": name,
            "speakers": group["speaker"].nunique(),
            "speaker-shows": len(group),
            "Fm = 0": int((group["Fm"] == 0).sum()),
            "mean Fm above 0": group.loc[group["Fm"] > 0, "Fm"].mean(),
        }
        for name, group in groups.items()
    )


def _diarization(everything: pd.DataFrame) -> pd.DataFrame:
    def row(system: str, own: pd.DataFrame) -> dict[str, object]:
        failed, ideal = own["Fm"] == 0, own["Fm on reference turns"]
        hopeless = own[ideal == 0]
        short = hopeless["speech (s)"] < _SHORT
        return {
            "system": system,
            "Fm = 0": int(failed.sum()),
            f"of those, above {_WELL:g} on reference turns": int((ideal[failed] > _WELL).sum()),
            "Fm = 0 on reference turns": len(hopeless),
            f"of those, under {_SHORT:g} s of speech": int(short.sum()),
            "mean training of the others (s)": hopeless.loc[~short, "training (s)"].mean(),
        }

    retried = everything[everything["in dictionary"]].dropna(subset="Fm on reference turns")
    return pd.DataFrame([row(*group) for group in retried.groupby("system", sort=False)])


def _characteristics(
    known: pd.DataFrame, references: Shows, regions: Mapping[str, Sequence[Span] | None]
) -> pd.DataFrame:
    speech = {show: speech_characteristics(references[show], regions[show]) for show in references}
    spoken = [speech[show][name_key(speaker)] for show, speaker in known[_UNIT].to_numpy()]
    table = known[[*_UNIT, "training (s)", "training elsewhere (s)", "training sessions"]].copy()
    table.insert(
        3, "training in corpus (s)", known["training (s)"] - known["training elsewhere (s)"]
    )
    table = table.join(pd.DataFrame(spoken, known.index)).assign(recognised=known["Fm"] > 0)
    return table.reset_index(drop=True)


def _notes(described: pd.DataFrame, prediction: Prediction | None) -> Iterator[str]:
    found = int(described["recognised"].sum())
    missed = len(described) - found
    counts = f"of the speaker-shows in a dictionary, {found} are recognised and {missed} are not"
    if prediction is None:
        yield f"No prediction: {counts}; it takes {FEWEST} of each, with differing characteristics."
    elif min(found, missed) < _STEADY:
        yield f"The prediction rests on few cases, and chance weighs on it: {counts}."
    elif len(described) > MOST_LEFT_OUT:
        yield f"With {len(described)} speaker-shows, ten folds take the place of leaving one out."
