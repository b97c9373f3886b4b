"""The REPERE paper's analysis as a report of a recipe."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from bnspkid.core.errors import InputError
from bnspkid.core.timeline import Turn
from bnspkid.evaluation.speakers import Retrieval
from bnspkid.experiments.experiment import Experiment
from bnspkid.experiments.reports import percent
from bnspkid.experiments.tables import Picture, Table
from bnspkid.formats.audio import AudioFile
from bnspkid.formats.people import read_people
from bnspkid.pipeline.comparison import read_shows
from bnspkid.pipeline.inputs import show_key
from bnspkid.voice.gallery import read_gallery

_PAPER_TABLE_3 = "Paper: P, R, F"


def recognizability(
    *,
    experiment: Experiment,
    systems: Sequence[str] = (),
    conditions: Sequence[str] = (),
    outputs: Mapping[str, Path] | None = None,
    dictionaries: Mapping[str, Path] | None = None,
    paper_table_2: Mapping[str, Sequence[str | int | float]] | None = None,
    paper_table_3: Sequence[Sequence[float]] = (),
    seed: int = 0,
) -> Iterator[Table | Picture]:
    """Analyse systems speaker by speaker (REPERE's Tables 2 and 3, Figures 1 to 4).

    The first condition is analysed; a later one on reference turns shows what diarization costs.
    `outputs` adds other systems by a file or folder of their turns, and `dictionaries` gives their
    galleries or name lists, if those are not the recipe's gallery.
    """
    from bnspkid.evaluation.analysis import SystemOutput, analyse
    from bnspkid.report import analysis as figures

    gallery = _dictionary(experiment.gallery_folder)
    ideal = [c for c in conditions[1:] if experiment.recipe.conditions[c].turns == "reference"]
    compared = {}
    for name in systems:
        pipeline = experiment.pipeline(name, conditions[0])
        enrolled = pipeline.voices.models if pipeline.gallery else ()
        turns = [_turns(experiment, name, condition) for condition in (conditions[0], *ideal[:1])]
        compared[name] = SystemOutput(turns[0], {n: gallery[n] for n in enrolled}, *turns[1:])
    for name, path in (outputs or {}).items():
        own = _dictionary(dictionaries[name]) if dictionaries and name in dictionaries else gallery
        compared[name] = SystemOutput(_turns_in(path, experiment), own)
    references = {episode.uri: episode.reference.turns for episode in experiment.test}
    found = analyse(
        references, compared, scored={e.uri: e.scored for e in experiment.test}, seed=seed
    )

    performance = _rows(found.performance)
    for row in performance:
        own_rows = found.speaker_shows[found.speaker_shows["system"] == row["system"]]
        shows = [Retrieval(fm.sum() / 100, 0, len(fm)) for _, fm in own_rows.groupby("show")["Fm"]]
        row["mean Fm"] = percent(shows, lambda total: total.recall, seed)
        if theirs := (paper_table_2 or {}).get(row["system"]):
            row["Paper: the first five"] = ", ".join(map(str, theirs))
    yield Table("table-2", "Table 2: speaker-shows, with Fm in percent.", performance)
    yield Table(
        "recurrence", "The oracle on single and recurrent speakers.", _rows(found.recurrence)
    )
    yield Table(
        "diarization", "Which failures vanish on reference turns.", _rows(found.diarization)
    )
    predicted = _rows(found.prediction.table) if found.prediction else []
    for row, published in zip(predicted, paper_table_3, strict=False):
        row[_PAPER_TABLE_3] = ", ".join(map(str, published))
    yield Table(
        "table-3", " ".join(["Table 3: predicting who is recognised.", *found.notes]), predicted
    )
    yield Table("speaker-shows", "", _rows(found.speaker_shows), printed=False)
    yield Table("characteristics", "", _rows(found.characteristics), printed=False)
    yield Picture("figure-1", "Figure 1", figures.plot_fm_distribution(found))
    yield Picture("figure-2", "Figure 2", figures.plot_diarization_effect(found))
    yield Picture("figure-3", "Figure 3", figures.plot_importances(found))
    yield Picture("figure-4", "Figure 4", figures.plot_decision_tree(found))


def _dictionary(path: Path | None) -> dict[str, Any]:
    """Return the speech that each person has in a gallery; a name list tells of none."""
    from bnspkid.evaluation.analysis import Enrolment

    if path is None:
        return {}
    if not path.is_dir():
        return {person.name: Enrolment(0, 0) for person in read_people(path)}
    return {
        member.name: Enrolment(sum(AudioFile(c).duration for c in member.clips), len(member.clips))
        for member in read_gallery(path)
    }


def _turns(experiment: Experiment, system: str, condition: str) -> dict[str, Sequence[Turn]]:
    return {result.uri: result.turns for result in experiment.results(system, condition)}


def _turns_in(path: Path, experiment: Experiment) -> dict[str, Sequence[Turn]]:
    shows = read_shows(path)
    uris = [episode.uri for episode in experiment.test if show_key(episode.uri) in shows]
    if not uris:
        raise InputError(f"{path}: holds none of the test shows, such as {experiment.test[0].uri}")
    return {uri: shows[show_key(uri)][0].turns for uri in uris}


def _rows(frame: Any) -> list[dict[str, Any]]:
    return frame.to_dict("records")
