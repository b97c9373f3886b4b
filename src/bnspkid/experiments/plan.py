"""Check a whole recipe before any work, and hold its parts ready to run."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from bnspkid.core.errors import InputError
from bnspkid.core.names import nearest
from bnspkid.experiments.calls import READERS, REPORTS, Call, paths_in
from bnspkid.experiments.recipe import Enrolment, NameList, Recipe, model_file
from bnspkid.experiments.sets import CorpusSet
from bnspkid.experiments.systems import TRAINING_SET, Lineup
from bnspkid.pipeline.registry import parameters
from bnspkid.pipeline.settings import Keys, SettingError
from bnspkid.pipeline.stages import Stages
from bnspkid.storage.cache import remembered_digest
from bnspkid.voice.gallery import read_gallery

_NAME = re.compile(r"\w[\w .+-]*")


class Plan:
    """Raises a SettingError for a wrong setting, and lists all missing files in one InputError."""

    def __init__(self, recipe: Recipe, out: Path) -> None:
        self.recipe, self.out = recipe, out
        _check_names(recipe)
        self.sets = {
            name: CorpusSet(
                name,
                tuple(Call.parse(r, READERS, ("corpus", name, at)) for at, r in enumerate(readers)),
            )
            for name, readers in recipe.corpus.items()
        }
        lineup = Lineup(recipe, out)
        self.models, self.systems = lineup.models, lineup.systems
        self.families: dict[str, list[str]] = {name: [] for name in recipe.systems}
        for name, system in self.systems.items():
            self.families[system.family].append(name)
        self.choices = {s.family: s.choice for s in self.systems.values() if s.choice}
        reports = recipe.reports or ({"errors": {"use": "errors"}} if self.systems else {})
        self.reports = {n: Call.parse(c, REPORTS, ("reports", n)) for n, c in reports.items()}
        if self.choices:
            self.reports = {"choices": Call.parse({"use": "choices"}, REPORTS, ())} | self.reports
        self._check_references()
        self._check_files()

    def systems_of(self, report: Call) -> list[str]:
        """A report shows the systems that it lists, and every system that no report lists.

        A sweep stands for all its variants, unless one is to be chosen.
        """
        if "systems" not in parameters(report.function):
            return []
        listed = {
            name for each in self.reports.values() for name in each.options.get("systems", ())
        }
        own = [n for n in report.options.get("systems", self.families) if n in self.families]
        families = dict.fromkeys([*own, *(name for name in self.families if name not in listed)])
        return [n for f in families for n in ([f] if f in self.choices else self.families[f])]

    def conditions_of(self, report: Call) -> list[str]:
        if "conditions" not in parameters(report.function):
            return []
        return list(report.options.get("conditions", self.recipe.conditions))

    def runs(self) -> list[tuple[str, str]]:
        """List each system and condition that some report needs."""
        pairs = (
            (s, c)
            for r in self.reports.values()
            for s in self.systems_of(r)
            for c in self.conditions_of(r)
        )
        return list(dict.fromkeys(pairs))

    def refuse_leaks(self) -> None:
        """Refuse to train, calibrate or enrol on a test show, known by its name or its sound."""
        self._refuse_heard_trials()
        if (test := self.sets.get(self.recipe.test)) is None:
            return
        for uri, count in Counter(uri for uri, _, _ in test.contents).most_common(1):
            if count > 1:
                raise InputError(f"the set {test.name} holds {uri} twice; keep one")
        marks = test.marks()
        for name in dict.fromkeys(name for _, name in self._learning_sets()):
            for mark in filter(self.sets[name].marks().__contains__, marks):
                raise InputError(
                    f"the test show {marks[mark]} is also in the set {name}, which trains or "
                    "calibrates; take it out of one of them"
                )
        gallery = read_gallery(self.recipe.gallery) if isinstance(self.recipe.gallery, Path) else []
        for clip in (clip for member in gallery for clip in member.clips):
            if uri := marks.get(remembered_digest(clip)):
                raise InputError(f"{clip}: is the test show {uri}; enrol from other recordings")

    def _refuse_heard_trials(self) -> None:
        """Refuse to train on a recording of a report's trials, known by its sound."""
        from bnspkid.experiments.verification import open_trials

        trained = [name for call in self.models.values() for name in call.sets.values()]
        trained += [TRAINING_SET] if self.systems and TRAINING_SET in self.sets else []
        reports = (call.options for call in self.reports.values() if call.name == "verification")
        for options in reports if trained else ():
            heard = {mark: name for name in trained for mark in self.sets[name].marks()}
            _, clips = open_trials(options["trials"], options.get("audio"))
            for path in dict.fromkeys(clip.path for own in clips for clip in own):
                if name := heard.get(remembered_digest(path)):
                    raise InputError(
                        f"{path}: is tested in {options['trials'].name} and is also in the set "
                        f"{name}, which trains; take it out of one of them"
                    )

    def _learning_sets(self) -> Iterator[tuple[Keys, str]]:
        """Yield each set that something learns from, with the setting that names it."""
        recipe = self.recipe
        for name, call in self.models.items():
            yield from ((("models", name, option), each) for option, each in call.sets.items())
        if isinstance(recipe.gallery, Enrolment):
            yield ("gallery", "from"), recipe.gallery.source
        if self.systems and TRAINING_SET in self.sets:  # plug-ins are fitted on it
            yield ("corpus",), TRAINING_SET
        for system in self.systems.values():
            if rule := system.calibration:
                keys = ("calibration",) if recipe.calibration else ("systems", system.family)
                yield from (((*keys, k), v) for k, v in dict(rule).items() if isinstance(v, str))
            if system.choice and system.choice.by != "eer":
                yield ("systems", system.family, "choose"), system.choice.data

    def _check_references(self) -> None:
        recipe = self.recipe
        wanted: list[tuple[Keys, str, Mapping[str, Any], str]] = [
            (keys, name, self.sets, "set") for keys, name in self._learning_sets()
        ]
        for name, choice in self.choices.items():
            if (choice.by == "eer") != bool(choice.trials):
                raise SettingError(
                    ("systems", name, "choose"), "`by: eer` and `trials` go together"
                )
            tested = (report.options.get("trials") for report in self.reports.values())
            if choice.trials and choice.trials.absolute() in tested:
                raise SettingError(
                    ("systems", name, "choose"), "choose on other trials than the test's"
                )
        if self.runs():
            wanted.append((("test",), recipe.test, self.sets, "set"))
        if isinstance(recipe.names, NameList):
            wanted += [(("names", "from"), name, self.sets, "set") for name in recipe.names.sources]
        kinds: dict[str, Mapping[str, Any]] = {
            "set": self.sets,
            "condition": recipe.conditions,
            "system": self.families,
        }
        for report, call in self.reports.items():
            for kind, known in kinds.items():
                keys: Keys = ("reports", report, f"{kind}s")
                wanted += [(keys, name, known, kind) for name in call.options.get(f"{kind}s", ())]
        for keys, name, known, kind in wanted:
            if name not in known and not (kind == "system" and name in recipe.dropped):
                raise SettingError(keys, f"no {kind} is called {name}{nearest(name, known)}")

    def _check_files(self) -> None:
        calls = [
            *self.models.values(),
            *self.reports.values(),
            *(read for s in self.sets.values() for read in s.readers),
        ]
        paths = [path for call in calls for path in call.paths()]
        paths += paths_in([self.recipe.gallery, self.recipe.names])
        paths += paths_in([dict(choice) for choice in self.choices.values()])
        paths += paths_in([Stages(system.config).named() for system in self.systems.values()])
        made = {model_file(self.out, name) for name in self.models}
        if missing := sorted({str(p) for p in paths if p not in made and not p.exists()}):
            raise InputError(f"the recipe needs files that are not there: {', '.join(missing)}")


def _check_names(recipe: Recipe) -> None:
    """These names become file names."""
    for section in ("models", "systems", "conditions", "reports"):
        for name in getattr(recipe, section):
            parts = name.split("/") if section == "models" else [name]
            if not all(map(_NAME.fullmatch, parts)):
                raise SettingError((section, name), "a name may hold letters, digits and . + - _")
