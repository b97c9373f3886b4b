"""Run a recipe, from its file to its tables."""

import json
import platform
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import yaml

from bnspkid import __version__
from bnspkid.core.runtime import Progress
from bnspkid.experiments.calls import Call
from bnspkid.experiments.experiment import Experiment
from bnspkid.experiments.plan import Plan
from bnspkid.experiments.recipe import Changes, load_recipe
from bnspkid.experiments.tables import Frames, write_report
from bnspkid.experiments.workspace import Product
from bnspkid.pipeline.api import computing
from bnspkid.pipeline.code import PACKAGE, code_key
from bnspkid.pipeline.material import File
from bnspkid.pipeline.settings import pointing_into
from bnspkid.storage.atomic import write_atomically
from bnspkid.storage.digests import digest, file_digest
from bnspkid.storage.folders import owned_folder


@dataclass(frozen=True, repr=False)
class Outcome:
    folder: Path
    report: str  # every table, as Markdown
    tables: Mapping[str, Any]  # pandas frames, by "report/table"

    def __repr__(self) -> str:
        return self.report

    def _repr_markdown_(self) -> str:
        return self.report


def run_recipe(
    recipe: File,
    changes: Changes = (),
    *,
    out: File | None = None,
    threads: int | None = None,
    device: str | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Outcome:
    """Run an experiment, doing only what `out` lacks or holds from other inputs.

    `changes` are "key=value" texts or a mapping; a key is a variable or a dotted setting. The
    outcome prints as the report, and its `tables` are pandas frames by "report/table".

    >>> from tempfile import mkdtemp
    >>> changes = {f"systems.{name}": None for name in ("gmm", "tree", "ivector+context")}
    >>> outcome = run_recipe("recipes/example", changes, out=mkdtemp(), threads=1)
    >>> outcome.tables["errors/errors"].set_index("Condition").loc["reference", "Err"].item()
    0.0
    """
    path = Path(recipe).expanduser()
    path = path / "recipe.yaml" if path.is_dir() else path
    name = path.absolute().parent.name if path.stem == "recipe" else path.stem
    folder = Path(out or Path("out", name)).expanduser().absolute()
    settings, files = load_recipe(path, changes, folder)
    with pointing_into(files):
        plan = Plan(settings, folder)
    with computing(threads, device, progress):
        plan.refuse_leaks()
        with owned_folder(folder, ".made", "an experiment's results"):
            _record(plan)
            experiment = Experiment(plan, scheduler)
            experiment.run()
            for name in [*plan.systems, *experiment.chosen]:
                config = {"extends": None, **experiment.system(name).config.model_dump()}
                write_atomically(folder / "systems" / f"{name}.yaml", _yaml(config))
            report = "\n".join(_report(experiment, *each) for each in plan.reports.items())
            write_atomically(folder / "report.md", report)
    return Outcome(folder, report, Frames(folder / "reports", plan.reports))


def _report(experiment: Experiment, name: str, call: Call) -> str:
    plan = experiment.plan
    systems, conditions = plan.systems_of(call), plan.conditions_of(call)
    key = None  # a report that does not rest on the test set is made anew, from cached scores
    if conditions or "sets" in call.options:
        runs = [(s, c, e) for s in systems for c in conditions for e in experiment.test]
        key = digest(
            call.content(file_digest),
            code_key(call.function.__module__),
            systems,
            conditions,
            [file_digest(experiment.result_file(*run)) for run in runs],
            [plan.sets[each].key for each in call.options.get("sets", [plan.recipe.test])],
            experiment.given_key,
            plan.recipe.seed,
        )
    product = Product(plan.out, plan.out / "reports" / name, key)
    if not product.fresh:
        lists = {"systems": systems, "conditions": conditions}
        options = {option: value for option, value in call.options.items() if option not in lists}
        items = replace(call, options=options)(
            experiment=experiment, seed=plan.recipe.seed, **lists
        )
        shutil.rmtree(product.path, ignore_errors=True)
        write_report(name, items, product.path)
        product.finish()
    return (product.path / "README.md").read_text("utf-8")


def _record(plan: Plan) -> None:
    """Write what it takes to repeat the run."""
    write_atomically(
        plan.out / "recipe.resolved.yaml", _yaml(plan.recipe.model_dump(by_alias=True))
    )
    versions = {
        "bnspkid": __version__,
        "code": file_digest(PACKAGE),
        "seed": plan.recipe.seed,
        "python": platform.python_version(),
        "platform": platform.platform(),
        "packages": dict(
            sorted((each.name, each.version) for each in distributions() if each.name)
        ),
    }
    write_atomically(plan.out / "versions.json", json.dumps(versions, indent=1))


def _yaml(settings: Any) -> str:
    plain = json.loads(json.dumps(settings, default=str))
    return yaml.safe_dump(plain, sort_keys=False, allow_unicode=True)
