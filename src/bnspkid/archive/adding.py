"""Add recordings to an archive."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bnspkid.archive.analysis import Analyser, Analysis, Arrival, analyse
from bnspkid.archive.catalogue import describe_all, list_people
from bnspkid.archive.index import Index
from bnspkid.archive.intake import Intake
from bnspkid.archive.metadata import read_metadata
from bnspkid.archive.settings import Settings
from bnspkid.archive.storing import Store
from bnspkid.core.errors import InputError
from bnspkid.core.runtime import track
from bnspkid.pipeline.material import Material, people_from
from bnspkid.pipeline.workers import KILLED, Remote, run_tasks

log = logging.getLogger("bnspkid")


@dataclass(frozen=True)
class Added:
    shows: list[str]  # analysed in this run
    failures: list[InputError]  # each skipped, and tried again next time


def add(index: Index, inputs: Sequence[Path], settings: Settings, scheduler: str | None) -> Added:
    """Analyse what is new or out of date. Each show is stored as it ends."""
    analyser = Remote(partial(Analyser, settings))
    table = read_metadata(settings.metadata) if settings.metadata else None
    shared = "{stem}" not in str(settings.names)
    people = people_from(settings.names) if shared else None
    key = analyser.value.prepared_key(Material("", people=people))
    settings.check_paths()
    settings.keep(index, analyser.value.pipeline.stages)
    if people is not None:
        list_people(index, people, whole=True)
    intake = Intake(index, inputs, settings, key)
    store, found, done = Store(intake), {each.path: each for each in intake.due}, []
    work, isolated = partial(analyse, analyser), _can_travel(analyser.value)
    answers = run_tasks(work, intake, scheduler=scheduler, lost=_lost, isolated=isolated)
    for path, answer in track(answers, "Analysing shows", len(intake)):
        if isinstance(answer, InputError):
            intake.failures.append(answer)
        elif name := store.put(found[path], answer):
            done.append(name)
    if table is not None:
        describe_all(index, table)
    if behind := index.value("SELECT COUNT(*) FROM shows WHERE settings IS NOT ?", key):
        log.warning(
            "shows that were analysed with other options or another version: %d; "
            "give their recordings again to bring them up to date",
            behind,
        )
    return Added(sorted(done), sorted(intake.failures, key=str))


def _can_travel(analyser: Analyser) -> bool:
    """Tell whether a worker can do the work. A user's live object may not survive being sent."""
    return all(isinstance(each, Path) or each.key for each in analyser.pipeline.stages.named())


def _lost(arrival: Arrival) -> tuple[Path, Analysis | InputError]:
    return arrival.audio, InputError(f"{arrival.audio}: {KILLED}")
