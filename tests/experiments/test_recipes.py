"""The shipped recipes, run small."""

import csv
import subprocess
import sys

import pytest

from bnspkid import load_config, run_recipe
from bnspkid.experiments.corpora.folder import read_folder
from bnspkid.experiments.experiment import _material
from bnspkid.experiments.plan import Plan
from bnspkid.experiments.recipe import load_recipe, model_file
from bnspkid.storage.models import SHIPPED

from ..standins import build_ester, build_repere


@pytest.fixture
def recipes(examples):
    return examples.parent / "recipes"


@pytest.fixture
def parts(examples):
    dev = read_folder(path=examples / "dev")
    return {"train": dev * 3, "dev": dev, "test": read_folder(path=examples / "newscast.opus")}


def table(outcome, name):
    with (outcome.folder / "reports" / f"{name}.csv").open() as file:
        return list(csv.DictReader(file))


def errors(outcome, report):
    return {
        (r["Condition"], r["System"]): float(r["Err"]) for r in table(outcome, f"{report}/errors")
    }


def test_the_ester_recipe_runs_on_a_tree_like_elras(recipes, parts, tmp_path):
    standin = build_ester(tmp_path, **parts)
    changes = {
        "ester": standin.root,
        "ester_annotations": standin.annotations,
        "voice_model": "builtin",
        "gallery.least_seconds": 20,
        "models.ubm": {"components": 8, "hours": 0.05},
        "models.tree": {"min_gain": 0.5, "min_examples": 1, "min_shows": 1},
        "systems.transcript+gmm.recognizer": "toys.Recognizer",
        "systems.default.recognizer": "toys.Recognizer",
    }
    outcome = run_recipe(recipes / "ester", changes, out=tmp_path / "out", threads=1)
    assert [row["Shows"] for row in table(outcome, "ester-table-2/corpus")] == ["3", "1", "1"]
    assert errors(outcome, "ester-table-3")["reference", "default"] == 0
    everyone = errors(outcome, "ester-table-3")
    for system in ("transcript+gmm", "as-published"):
        assert everyone["reference", system] == 0 < everyone["reference", "transcript"]
        assert everyone["automatic", system] < 3
    assert len(errors(outcome, "ester-table-4")) == 10
    published = load_config(outcome.folder / "systems/as-published.yaml")
    assert published.fusion["min_confidence"] == published.sources[0]["min_mass"] == 0
    assert "1.31 + 0.94 + 2.40 = 4.65" in outcome.report


def test_the_repere_recipes_run_on_a_tree_like_elras(recipes, parts, tmp_path, examples):
    standin = build_repere(tmp_path, **parts)
    small = {"components": 8, "rank": 10, "piece_seconds": 3}
    changes = {f"systems.{name}.training": small for name in ("percol", "qcompere", "soda")}
    changes |= {
        f"systems.{name}.scorer.least_seconds": 10 for name in ("percol", "qcompere", "soda")
    }
    changes |= {"repere": standin.root, "repere_annotations": standin.annotations}
    changes |= {"reports.repere.outputs": {"lab": str(standin.annotations / "phase2.tst.mdtm")}}
    outcome = run_recipe(recipes / "repere", changes, out=tmp_path / "out", threads=1)
    rows = {row["system"]: float(row["mean Fm"]) for row in table(outcome, "repere/table-2")}
    assert list(rows) == ["percol", "qcompere", "soda", "lab", "oracle"]
    assert rows["lab"] == rows["oracle"] == 100
    assert max(rows["percol"], rows["qcompere"], rows["soda"]) > 30
    assert len(list((outcome.folder / "reports/repere").glob("figure-?.png"))) == 4

    changes = {"mediaeval": standin.automatic, "repere_annotations": standin.annotations}
    outcome = run_recipe(recipes / "repere/captions.yaml", changes, out=tmp_path / "c", threads=1)
    assert float(table(outcome, "captions/speakers")[0]["Mean Fm"]) > 90


def test_the_screen_recipe_reads_the_picture_only_where_it_may(recipes, parts, tmp_path):
    standin = build_repere(tmp_path, test=parts["test"])
    (audio,) = standin.root.rglob("*.wav")
    (video := standin.root / f"{audio.stem}.MPG").write_bytes(b"a picture")
    changes = {"repere": standin.root, "repere_annotations": standin.annotations}
    plan = Plan(load_recipe(recipes / "repere/screen.yaml", changes, tmp_path)[0], tmp_path)
    (episode,) = plan.sets["test"].episodes
    deaf, seeing = (_material(episode, given, None) for given in plan.recipe.conditions.values())
    assert (episode.audio, deaf.captions, deaf.video) == (audio, (), None)
    assert (seeing.captions, seeing.video) == (None, video)


def test_the_example_plug_in_installs_and_joins_the_example_table(
    recipes, examples, tmp_path, monkeypatch
):
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--target",
        tmp_path / "site",
    ]
    subprocess.run([*install, examples / "plugin"], check=True)
    monkeypatch.syspath_prepend(tmp_path / "site")
    mine = "systems.mine={extends: gmm+tree, scorer: sphericity}"
    outcome = run_recipe(recipes / "example", [mine], out=tmp_path / "out", threads=1)
    found = errors(outcome, "errors")
    assert found["reference", "mine"] <= found["reference", "tree"]
    assert found["reference", "gmm+tree"] == 0 < found["reference", "gmm"]
    assert '"source": "voice"' in (
        outcome.folder / "results/mine/reference/newscast.json"
    ).read_text("utf-8").replace('":"', '": "')


def planned(recipe, shared, tmp_path, **more):
    for part in ("dev", "test", "voices", "names.txt"):
        (tmp_path / part).touch()
    changes = {"replay": tmp_path, "data": shared / "data", **more}
    return Plan(load_recipe(recipe, changes, tmp_path)[0], tmp_path)


def test_the_replay_recipe_differs_from_the_papers_only_in_its_corpus(recipes, shared, tmp_path):
    plan = planned(recipes / "replay/recipe.yaml", shared, tmp_path)
    assert list(plan.reports) == ["ester-table-2", "ester-table-3", "ester-table-4", "repere"]
    assert plan.systems_of(plan.reports["repere"]) == ["percol", "qcompere", "soda"]
    assert plan.systems["soda"].calibration.cohort is None
    assert plan.systems["gmm"].calibration.cohort == "train"
    assert plan.systems["soda"].config.calibrations != plan.systems["gmm"].config.calibrations
    assert {read.name for each in plan.sets.values() for read in each.readers} == {
        "clips",
        "folder",
        "scripts",
    }
    assert planned(recipes / "replay/shipped.yaml", shared, tmp_path).runs()


def test_the_builtin_recipe_makes_every_shipped_model(recipes, shared, tmp_path):
    (tmp_path / "singularity").touch()
    (tmp_path / "others").touch()
    local = {"music": tmp_path, "campplus": shared / "models/campplus.onnx"}
    plan = planned(recipes / "builtin-models/recipe.yaml", shared, tmp_path, **local)
    text = load_recipe(recipes / "builtin-models/text.yaml", {"data": shared / "data"}, tmp_path)[0]
    names = [*plan.models, *Plan(text, tmp_path).models]
    made = {model_file(tmp_path, name).relative_to(tmp_path / "models") for name in names}
    shipped = [path for path in SHIPPED.rglob("*") if path.is_file()]
    assert made == {path.relative_to(SHIPPED) for path in shipped}
    assert sum(path.stat().st_size for path in shipped) < 20e6
