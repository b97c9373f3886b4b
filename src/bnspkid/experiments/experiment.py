"""Carry out a plan: train, enrol, calibrate, and run each system on each test show."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from graphlib import CycleError, TopologicalSorter
from math import isnan
from operator import call
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bnspkid.core.errors import InputError
from bnspkid.core.names import Person
from bnspkid.core.result import Result
from bnspkid.core.runtime import track
from bnspkid.core.stages import Transcript
from bnspkid.evaluation.detection import eer
from bnspkid.evaluation.errors import diarization_errors, naming_errors
from bnspkid.experiments.calibration import (
    calibrate_diarizer,
    calibrate_scorer,
    sample_people,
    speech_of,
)
from bnspkid.experiments.calls import Call
from bnspkid.experiments.corpora.episode import Episode
from bnspkid.experiments.enrolment import cut_gallery, named_people
from bnspkid.experiments.plan import Plan
from bnspkid.experiments.recipe import Choice, Condition, Enrolment, NameList, model_file
from bnspkid.experiments.sets import CorpusSet
from bnspkid.experiments.systems import TRAINING_SET, System
from bnspkid.experiments.verification import verify_with
from bnspkid.experiments.workspace import Product
from bnspkid.formats import table
from bnspkid.formats.audio import AudioFile
from bnspkid.pipeline.code import code_key
from bnspkid.pipeline.material import Material, people_from
from bnspkid.pipeline.pipeline import Pipeline
from bnspkid.pipeline.runner import step_key
from bnspkid.pipeline.stage import Stage, TrainingSpeech
from bnspkid.pipeline.stages import Stages, calibration_name
from bnspkid.pipeline.workers import Remote, run_tasks
from bnspkid.storage.digests import digest, file_digest
from bnspkid.voice.gallery import Member, read_gallery


@dataclass(frozen=True)
class Task:
    """Work that makes one product, wherever it runs."""

    product: Product
    work: Callable[[], None]

    def __call__(self) -> None:
        self.work()
        self.product.finish()


@dataclass(frozen=True)
class ShowTask:
    """All the variants of one system on one show, which share its sound and its features."""

    pipelines: Remote[dict[str, Pipeline]]
    episode: Episode
    runs: Sequence[tuple[str, Condition, Product]]

    def __call__(self) -> None:
        recording = AudioFile(self.episode.audio) if self.episode.audio else None
        for system, given, product in self.runs:
            pipeline = self.pipelines.value[_setup(system, given)]
            table.write([pipeline.run(_material(self.episode, given, recording))], product.path)
            product.finish()


class Experiment:
    def __init__(self, plan: Plan, scheduler: str | None = None) -> None:
        self.plan, self.recipe, self.out, self.scheduler = plan, plan.recipe, plan.out, scheduler
        self.chosen: dict[str, str] = {}  # the best variant of each sweep that asks for it
        self.tried: dict[str, float] = {}  # each such variant's error on dev, in percent
        self._pipelines: dict[str, Remote[dict[str, Pipeline]]] = {}

    def run(self) -> None:
        """Make whatever is missing or stale."""
        plan, runs = self.plan, self.plan.runs()
        pairs = [(v, c) for s, c in runs for v in plan.families.get(s, [s])]
        self._check_voice_models(pairs)
        self._train()
        calibrations = {t.product.path: t for pair in pairs for t in self._calibrations(*pair)}
        self._do(list(calibrations.values()), "Calibrating")
        for family, choice in plan.choices.items():
            self._choose(family, choice, [c for s, c in runs if s == family])
        if runs:
            self._run_shows(runs, self.recipe.test)

    @property
    def test(self) -> list[Episode]:
        return self.plan.sets[self.recipe.test].episodes

    def system(self, name: str) -> System:
        return self.plan.systems[self.chosen.get(name, name)]

    def results(self, system: str, condition: str, data: str | None = None) -> list[Result]:
        """Read a system's result on each show of the test set, or of another."""
        episodes = self.plan.sets[data].episodes if data else self.test
        return [table.read(self.result_file(system, condition, e, data))[0] for e in episodes]

    def result_file(
        self, system: str, condition: str, episode: Episode, data: str | None = None
    ) -> Path:
        folder = "results" if data in (None, self.recipe.test) else "choices"
        return self.out / folder / system / condition / f"{quote(episode.uri, safe=' ')}.json"

    def scorer(self, system: str) -> Stage | None:
        return Stages(self.system(system).config, self._training).scorer

    @cached_property
    def people(self) -> tuple[Person, ...] | None:
        names = self.recipe.names
        if isinstance(names, NameList):
            return named_people(e for name in names.sources for e in self.plan.sets[name].episodes)
        return people_from(names)

    @cached_property
    def gallery_folder(self) -> Path | None:
        rule = self.recipe.gallery
        if not isinstance(rule, Enrolment):
            return rule and rule.absolute()
        source = self.plan.sets[rule.source]
        product = Product(self.out, self.out / "voices", step_key(cut_gallery, source.key, rule))
        if not product.fresh:
            cut_gallery(
                source.episodes, least=rule.least_seconds, most=rule.most_seconds, out=product.path
            )
            product.finish()
        return product.path

    @cached_property
    def gallery(self) -> list[Member]:
        return read_gallery(self.gallery_folder) if self.gallery_folder else []

    @cached_property
    def given_key(self) -> str:
        """Digest the gallery and the name list."""
        return digest([(m.name, m.content()) for m in self.gallery], self.people)

    def pipeline(self, system: str, condition: str) -> Pipeline:
        setup = _setup(self.chosen.get(system, system), self.recipe.conditions[condition])
        return self._family(self.system(system).family).value[setup]

    @property
    def _training(self) -> TrainingSpeech | None:
        train = self.plan.sets.get(TRAINING_SET)
        return TrainingSpeech(train.key, train.speech) if train else None

    def _family(self, family: str) -> Remote[dict[str, Pipeline]]:
        if family not in self._pipelines:
            makers = {}
            for name in self.plan.families[family]:
                config = self.plan.systems[name].config
                for given in self.recipe.conditions.values():
                    makers[_setup(name, given)] = partial(
                        Pipeline,
                        config,
                        voices=self.gallery_folder if given.gallery and config.scorer else None,
                        people=self.people if given.names else None,
                        text=bool(config.sources),
                        training=self._training,
                    )
            self._pipelines[family] = Remote(partial(_built, makers))
        return self._pipelines[family]

    def _check_voice_models(self, pairs: Sequence[tuple[str, str]]) -> None:
        heard = pairs and any(episode.audio for episode in self.test)
        needs = [(s, self.recipe.conditions[c].turns == "automatic") for s, c in pairs if heard]
        for report in self.plan.reports.values():
            if report.name == "verification":
                families = (self.plan.families.get(s, [s]) for s in self.plan.systems_of(report))
                needs += [(variant, False) for family in families for variant in family]
        for system, diarizing in needs:
            self.system(system).check_voice_model(diarizing=diarizing)

    def _do(self, tasks: Sequence[Task], title: str) -> None:
        self._work([task for task in tasks if not task.product.fresh], title)

    def _work(self, tasks: Sequence[Callable[[], None]], title: str) -> None:
        for _ in track(run_tasks(call, tasks, scheduler=self.scheduler), title, len(tasks)):
            pass

    def _train(self) -> None:
        """Train side by side the models that wait for no other."""
        names = {model_file(self.out, name): name for name in self.plan.models}
        needs = {
            n: {names[p] for p in c.paths() if p in names} for n, c in self.plan.models.items()
        }
        order = TopologicalSorter(needs)
        try:
            order.prepare()
        except CycleError as error:
            raise InputError(
                f"the models {' and '.join(error.args[1][1:])} need each other"
            ) from None
        while ready := order.get_ready():
            self._do([self._model(name) for name in ready], "Training")
            order.done(*ready)

    def _model(self, name: str) -> Task:
        trainer, seed = self.plan.models[name], self.recipe.seed
        sets = {option: self.plan.sets[each] for option, each in trainer.sets.items()}
        key = digest(trainer.content(file_digest), {o: each.key for o, each in sets.items()}, seed)
        path = model_file(self.out, name)
        return Task(Product(self.out, path, key), partial(_train, trainer, sets, seed, path))

    def _calibrations(self, system: str, condition: str) -> Iterator[Task]:
        rule, folder = self.system(system).calibration, self.system(system).config.calibrations
        if not (rule and folder):
            return
        stages = self.pipeline(system, condition).stages
        dev, cohort = self.plan.sets[rule.data], self.plan.sets.get(rule.cohort or "")

        def task(stage: Stage, work: Callable[..., None], *inputs: object) -> Task:
            path = folder / calibration_name(stage)
            key = stage.key and step_key(calibrate_scorer, stage.key, dev.key, inputs)
            return Task(Product(self.out, path, key), partial(work, stage, dev, out=path))

        if any(episode.audio for episode in self.test):
            if scorer := stages.scorer:
                size, seed = rule.cohort_size, self.recipe.seed
                work = partial(
                    _calibrate_scorer, gallery=self.gallery, cohort=cohort, size=size, seed=seed
                )
                yield task(scorer, work, self.given_key, cohort and cohort.key, size, seed)
            diarizer = (
                stages.bare_diarizer
                if self.recipe.conditions[condition].turns == "automatic"
                else None
            )
            if diarizer and diarizer.lacks("calibration"):
                yield task(diarizer, _calibrate_diarizer)

    def _choose(self, family: str, choice: Choice, conditions: Sequence[str]) -> None:
        """Measure each variant away from the test set, over all its conditions together."""
        names, conditions = self.plan.families[family], conditions or list(self.recipe.conditions)
        if not choice.trials:
            self._run_shows([(name, c) for name in names for c in conditions], choice.data)
        self.tried |= {name: 100 * self._dev_error(name, choice, conditions) for name in names}
        if any(isnan(self.tried[name]) for name in names):
            raise InputError(f"the set {choice.data} has no scored speech to choose {family} on")
        self.chosen[family] = min(names, key=self.tried.__getitem__)

    def _dev_error(self, system: str, choice: Choice, conditions: Sequence[str]) -> float:
        if choice.trials:
            if (scorer := self.scorer(system)) is None:
                raise InputError(f"the system {system} has no scorer, so it has no EER")
            found = verify_with(scorer, choice.trials, audio=choice.audio, dev=None)
            return eer(found.same, found.scores)
        measure = naming_errors if choice.by == "err" else diarization_errors
        episodes = self.plan.sets[choice.data].episodes
        errors: list[Any] = [
            measure(episode.reference.turns, result.turns, scored=episode.scored)
            for condition in conditions
            for episode, result in zip(
                episodes, self.results(system, condition, choice.data), strict=True
            )
        ]
        return sum(errors[1:], errors[0]).rate

    def _run_shows(self, runs: Sequence[tuple[str, str]], data: str) -> None:
        """Run the longest shows first, so that no worker is left alone with one at the end."""
        episodes = sorted(self.plan.sets[data].episodes, key=lambda e: -len(e.reference.words))
        tasks = []
        for family in dict.fromkeys(self.system(system).family for system, _ in runs):
            own = [(s, c) for s, c in runs if self.system(s).family == family]
            for episode in episodes:
                wanted = (self._run(*pair, episode, data) for pair in own)
                if stale := [run for run in wanted if not run[2].fresh]:
                    tasks.append(ShowTask(self._family(family), episode, stale))
        self._work(tasks, "Running systems")

    def _run(
        self, system: str, condition: str, episode: Episode, data: str
    ) -> tuple[str, Condition, Product]:
        given = self.recipe.conditions[condition]
        recording = AudioFile(episode.audio) if episode.audio else None
        key = self.pipeline(system, condition).key(_material(episode, given, recording))
        path = self.result_file(system, condition, episode, data)
        product = Product(self.out, path, key and digest(key, code_key("bnspkid.formats.document")))
        return self.chosen.get(system, system), given, product


def _setup(system: str, given: Condition) -> str:
    """Name a pipeline. Conditions that differ only in what a show comes with share one."""
    return f"{system}/{given.gallery}/{given.names}"


def _built(makers: Mapping[str, Callable[[], Pipeline]]) -> dict[str, Pipeline]:
    return {setup: make() for setup, make in makers.items()}


def _train(trainer: Call, sets: dict[str, CorpusSet], seed: int, out: Path) -> None:
    trainer(**{option: each.episodes for option, each in sets.items()}, seed=seed, out=out)


def _calibrate_scorer(
    stage: Stage,
    dev: CorpusSet,
    *,
    gallery: Sequence[Member],
    cohort: CorpusSet | None,
    size: int,
    seed: int,
    out: Path,
) -> None:
    people = sample_people(cohort.episodes, size, seed=seed) if cohort else []
    calibrate_scorer(stage, speech_of(dev.episodes), gallery, cohort=people, seed=seed, out=out)


def _calibrate_diarizer(stage: Stage, dev: CorpusSet, *, out: Path) -> None:
    calibrate_diarizer(stage, speech_of(dev.episodes), out=out)


def _material(episode: Episode, given: Condition, recording: AudioFile | None) -> Material:
    """Give a system what the condition allows. With audio, it finds automatic turns itself."""
    truth = episode.reference
    turns = (
        truth.turns
        if given.turns == "reference"
        else None
        if episode.audio
        else episode.automatic_turns
    )
    words = truth.words if given.words == "reference" else episode.automatic_words
    recognise = given.words == "automatic" and not words and episode.audio
    return Material(
        episode.uri,
        recording,
        turns,
        None if recognise else Transcript(words, truth.language),
        (episode.captions or None) if given.screen else (),
        video=episode.video if given.screen else None,
        trusted=True,
    )
