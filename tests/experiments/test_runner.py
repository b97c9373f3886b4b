import json
import random
import shutil
import subprocess
import sys
import time

import jsonschema
import pytest
import toys
import yaml

import bnspkid
from bnspkid import InputError, ModelError, run_recipe
from bnspkid.experiments.plan import Plan
from bnspkid.experiments.recipe import json_schema, load_recipe
from bnspkid.features import Cepstra
from bnspkid.storage.hub import CAMPPLUS

RECIPE = """\
vars: {data: ./data}
corpus:
  train: {use: folder, path: "${data}/train"}
  dev: {use: folder, path: "${data}/dev"}
  test: {use: folder, path: "${data}/test"}
gallery: {from: train, least_seconds: 10}
names: {from: [train, test]}
systems:
  both:
    voice_model: {use: toys.embed}
    diarizer: toys.Diarizer
    sources: [toys.SelfIntroductions]
  voice: {extends: both, sources: []}
reports:
  sizes: {use: corpus, sets: [train, test]}
  main:
    use: errors
    systems: [both, voice]
    paper: {automatic: {both: [1, 2, 3, 6]}}
"""


@pytest.fixture
def recipe(tmp_path):
    ann, bob, cy, di = (("Ann Lee", ""), ("Bob Ray", ""), ("Cy Dunn", "I'm Cy Dunn"), ("Di Wu", ""))
    scripts = {
        "train/a": [ann, bob, ann, bob, di],
        "dev/b": [bob, cy, ann],
        "test/c": [ann, cy],
        "test/d": [di, bob],
    }
    for seed, (name, script) in enumerate(scripts.items()):
        toys.write_show(tmp_path / "data" / name, script, seed)
    (tmp_path / "recipe.yaml").write_text(RECIPE)
    return tmp_path / "recipe.yaml"


@pytest.fixture
def run(recipe, tmp_path):
    return lambda *changes, out="out": run_recipe(recipe, changes, out=tmp_path / out, threads=1)


def errors(outcome):
    return outcome.tables["main/errors"].set_index("System")["Err"].to_dict()


def test_a_recipe_gives_tables_results_and_what_it_takes_to_repeat_them(run, tmp_path):
    outcome = run()
    assert errors(outcome) == {"both": 25, "voice": 50}
    assert "25.00 (0.0 to 50.0)" in outcome.report
    assert "1.00 + 2.00 + 3.00 = 6.00" in outcome.report
    assert r"\toprule" in (outcome.folder / "reports/main/errors.tex").read_text("utf-8")
    assert json.loads((outcome.folder / "versions.json").read_text("utf-8"))["packages"]["numpy"]
    assert bnspkid.Show.load(outcome.folder / "results/both/automatic/c.json").names == [
        "Ann Lee",
        "Cy Dunn",
    ]
    given = {"voices": outcome.folder / "voices", "config": outcome.folder / "systems/voice.yaml"}
    assert bnspkid.identify(toys.voice("Bob Ray", 9), **given).names == ["Bob Ray"]
    assert (
        run_recipe(
            outcome.folder / "recipe.resolved.yaml", out=tmp_path / "again", threads=1
        ).report
        == outcome.report
    )


def test_only_what_changed_is_done_again(run, calls, tmp_path):
    first = run()
    assert calls()["diarize"] == 2  # the two systems share it
    assert run().report == first.report
    assert not calls()
    with_plug_in = run("systems.mine={extends: both, scorer: toys.FittedScorer}")
    assert errors(with_plug_in) == {"both": 25, "voice": 50, "mine": 25}
    assert (made := calls())["score"] > 0 == made["diarize"]
    toys.write_show(tmp_path / "data/test/d", [("Ann Lee", ""), ("Bob Ray", "")], seed=9)
    assert errors(run()) == {"both": 0, "voice": 25}
    assert calls()["diarize"] == 1


def test_a_list_of_values_gives_a_row_each_and_a_curve(run, calls):
    outcome = run("systems.both.fusion.min_confidence=[0.5, 1]", "systems.voice=null")
    assert errors(outcome) == {"both (min_confidence=0.5)": 25, "both (min_confidence=1)": 100}
    assert calls()["diarize"] == 2  # once for each show
    assert outcome.tables["main/sweeps-err"]["fusion.min_confidence"].tolist() == [0.5, 1]
    assert (outcome.folder / "reports/main/both-err.png").is_file()


def test_the_best_on_dev_alone_is_run_on_test(run):
    sweep = "systems.voice.sources=[[], [{use: toys.SelfIntroductions, mass: 0.9}]]"
    outcome = run(sweep, "systems.voice.choose=err")
    tried = outcome.tables["choices/voice"]
    assert (tried["Err"].round().tolist(), tried["Chosen"].tolist()[1]) == ([33, 0], "yes")
    assert errors(outcome) == {"both": 25, "voice": 25}
    assert sorted(path.name for path in (outcome.folder / "results").iterdir()) == ["both", "voice"]
    assert bnspkid.load_config(outcome.folder / "systems/voice.yaml").sources[0]["mass"] == 0.9
    with pytest.raises(InputError, match="test show c is also in the set test"):
        run(sweep, "systems.voice.choose={data: test}")
    with pytest.raises(InputError, match="needs a list of values"):
        run("systems.voice.choose=err")


def test_five_bic_penalties_compute_the_features_once(examples, tmp_path, monkeypatch):
    seconds, static = [], Cepstra.static
    monkeypatch.setattr(
        Cepstra, "static", lambda *given: seconds.append(given[1].duration) or static(*given)
    )
    diarizer = {"use": "bic", "cluster_penalty": [1.5, 2, 2.5, 3, 30]}
    recipe = {
        "corpus": {"test": {"use": "folder", "path": str(examples / "newscast.opus")}},
        "systems": {"bic": {"extends": None, "diarizer": diarizer}},
    }
    (tmp_path / "sweep.yaml").write_text(json.dumps(recipe))
    outcome = run_recipe(tmp_path / "sweep.yaml", out=tmp_path / "out", threads=1)
    *sound, merged = outcome.tables["errors/errors"]["DER"]
    assert (len(sound), max(sound) < 3, merged > 30) == (4, True, True)
    assert 90 < sum(seconds) < 100  # the show, with a margin around each block


def test_a_swept_model_makes_a_variant_of_each_system_that_uses_it(recipe, tmp_path):
    changes = {
        "models.ubm": {"use": "ubm", "data": "train", "components": [8, 16]},
        "systems.voice.scorer": {"use": "gmm-ubm", "model": "${models.ubm}", "top": [1, 5]},
    }
    plan = Plan(load_recipe(recipe, changes, tmp_path)[0], tmp_path)
    assert [call.options["components"] for call in plan.models.values()] == [8, 16]
    assert len(plan.families["voice"]) == 4
    scorer = plan.systems["voice (components=16, top=1)"].config.scorer
    assert (scorer["top"], "components=16" in scorer["model"]) == (1, True)


def test_systems_are_compared_with_a_baseline(run):
    outcome = run("reports.gap={use: comparison, baseline: voice}")
    (row,) = outcome.tables["gap/comparison"].to_dict("records")
    assert (row["System"], row["Err gap"], row["DER gap"], row["DER p"]) == ("both", -25, 0, 1)
    assert row["Err p"] == pytest.approx(0.5, abs=0.02)  # t = 1 on two shows


def test_a_recipe_of_trials_needs_no_shows(examples, tmp_path):
    trials = str(examples / "trials/trials")
    scorers = {"voice_model": "builtin", "scorer": {"sweep": ["cosine", "gmm-ubm"]}}
    recipe = {
        "systems": {"s": scorers},
        "reports": {"v": {"use": "verification", "trials": trials}},
    }
    (tmp_path / "trials.yaml").write_text(json.dumps(recipe))
    outcome = run_recipe(tmp_path / "trials.yaml", out=tmp_path / "out", threads=1)
    found = outcome.tables["v/verification"].set_index("System")
    alone = bnspkid.verify(trials, config="classic").measures()
    assert found.loc["s (scorer=gmm-ubm)"].tolist() == pytest.approx(list(alone.values()), rel=1e-4)
    assert found["EER (%)"].max() < 15
    assert r"EER (\%)" in (outcome.folder / "reports/v/verification.tex").read_text("utf-8")
    assert (outcome.folder / "reports/v/det.pdf").is_file()
    changes = {"systems.s.choose": {"by": "eer", "trials": trials}}
    with pytest.raises(InputError, match="other trials than the test's"):
        run_recipe(tmp_path / "trials.yaml", changes, out=tmp_path / "out")


@pytest.fixture
def own_data(examples, tmp_path):
    recipe = {
        "corpus": {"test": {"use": "folder", "path": str(examples / "newscast.opus")}},
        "gallery": str(examples / "voices"),
        "systems": {"ours": {"sources": []}},
        "conditions": {"automatic": None, "reference": {"turns": "reference"}},
    }
    (tmp_path / "own.yaml").write_text(json.dumps(recipe))
    return lambda *changes: run_recipe(
        tmp_path / "own.yaml", changes, out=tmp_path / "out", threads=1
    )


def test_a_recipe_with_only_a_test_set_keeps_the_shipped_thresholds(own_data):
    outcome = own_data("voice_model=builtin")
    assert not (outcome.folder / "calibrations").exists()
    result = bnspkid.Show.load(outcome.folder / "results/ours/reference/newscast.json")
    assert result.names == ["Helen Marsh", "Daniel Foster"]


def test_a_recipe_that_cannot_get_campplus_says_how_to_give_it(own_data, monkeypatch):
    def refuse(*_, **__):
        raise ModelError("no network")

    monkeypatch.setattr(type(CAMPPLUS), "fetch", refuse)
    with pytest.raises(ModelError, match=r"ours needs CAM\+\+.*voice_model=FILE.onnx.*no network"):
        own_data()


def test_a_cluster_gives_the_same_tables(run, recipe, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 2, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        outcome = run_recipe(recipe, out=tmp_path / "far", scheduler=cluster.scheduler_address)
    assert outcome.report == run().report


def test_a_result_that_was_edited_is_not_reused(run):
    first = run()
    (first.folder / "results/both/automatic/c.json").write_bytes(
        (first.folder / "results/voice/automatic/c.json").read_bytes()
    )
    assert run().report == first.report


def test_a_run_killed_at_random_resumes_to_the_same_tables(
    run, recipe, tmp_path, calls, monkeypatch
):
    unbroken = run(out="unbroken")
    made, rng = calls().total(), random.Random(0)
    monkeypatch.setenv("BNSPKID_CACHE", str(tmp_path / "cache"))
    for _ in range(2):
        command = [
            sys.executable,
            "-m",
            "bnspkid",
            "run",
            recipe,
            "--out",
            tmp_path / "out",
            "--threads",
            "1",
        ]
        process = subprocess.Popen(command, env={**toys.os.environ, "TOYS_PAUSE": "0.5"})
        left = rng.uniform(0.1, 0.5) * made
        while left > 0 and process.poll() is None:
            left -= calls().total()
            time.sleep(0.005)
        process.kill()
        assert process.wait() != 0
    assert run_recipe(recipe, out=tmp_path / "out", threads=2).report == unbroken.report


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("gallery:", "galery:", "line 6: galery: no such key; did you mean gallery"),
        ("least_seconds", "least_second", "line 6: .*did you mean least_seconds"),
        ("dev: {use: folder, path", "dev: {use: folder, pth", "line 4: .*did you mean path"),
        ("    diarizer:", "    diarizor:", "line 11: .*did you mean diarizer"),
        ("toys.Diarizer", "{use: bic, sped: 1}", "line 11: .*no such option"),
        ("use: errors", "use: erors", "line 17: .*did you mean errors"),
        (
            "[both, voice]",
            "[both, vioce]",
            "line 18: .*no system is called vioce; did you mean voice",
        ),
        ("${data}/dev", "${dta}/dev", "line 4: .*did you mean data"),
        ("data: ./data", "data: null", "line 3: .*give data="),
        ("./data", "./nowhere", "nowhere/dev, .*nowhere/test, .*nowhere/train"),
        ("[toys.SelfIntroductions]", "[contxt]", "line 12: .*did you mean context"),
        ("toys.Diarizer", "{use: bic, clr_rounds: [1, many]}", "line 11: .*not 'many'"),
        ("toys.Diarizer", "{sweep: []}", "line 11: .*needs a list of values"),
        ("  voice:", "  ../voice:", "a name may hold"),
    ],
)
def test_a_wrong_recipe_is_refused_before_any_work(run, recipe, tmp_path, old, new, message):
    recipe.write_text(RECIPE.replace(old, new))
    with pytest.raises(InputError, match=message):
        run()
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("where", ["dev", "train"])
def test_learning_from_a_test_show_is_refused_under_any_name(run, tmp_path, where):
    for extension in ("flac", "rttm"):
        shutil.copy(
            tmp_path / f"data/test/c.{extension}", tmp_path / f"data/{where}/copy.{extension}"
        )
    with pytest.raises(InputError, match=f"test show c is also in the set {where}"):
        run()


def test_training_on_a_recording_of_the_trials_is_refused(run, tmp_path):
    heard = min((tmp_path / "data/train").glob("*.flac"))
    shutil.copy(heard, tmp_path / "copy.flac")
    (tmp_path / "trials").write_text("0 copy.flac data/test/c.flac\n")
    with pytest.raises(InputError, match=r"copy\.flac: is tested in trials and is also in the set"):
        run(f"reports.v={{use: verification, trials: {tmp_path / 'trials'}}}")


def test_the_schema_takes_our_recipes_and_refuses_a_misspelt_key(examples):
    schema, recipes = json_schema(), examples.parent / "recipes"
    assert json.loads((recipes / "schema.json").read_text("utf-8")) == schema, (
        "run `bnspkid schema`"
    )
    for text in [RECIPE, *(path.read_text("utf-8") for path in recipes.glob("*/*.yaml"))]:
        jsonschema.validate(yaml.safe_load(text), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(yaml.safe_load(RECIPE.replace("sets:", "set:")), schema)
