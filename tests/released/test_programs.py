"""The manual's examples, the notebooks and the models of release 0.1 work, unchanged."""

import io
import json
import subprocess
import tarfile
from pathlib import Path

import pytest
from manual import run_examples

import bnspkid

RELEASE = "57ca1f1"
PAGES = [
    *("archives", "classic", "command-line", "diarization", "evaluation", "ivectors", "names"),
    *("plugins", "python", "recipes", "recognition", "review", "tree", "voices"),
]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The release's manual, examples, recipes and shipped models, from the history."""
    parts = ["README.md", "docs", "examples", "recipes", "src/bnspkid/models"]
    try:
        command = ["git", "archive", RELEASE, *parts]
        packed = subprocess.check_output(command, cwd=Path(__file__).parents[2])
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("needs the project's git history")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(packed)) as files:
        files.extractall(folder, filter="data")
    return folder


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in PAGES)])
def test_the_manuals_examples_run(release, page, tmp_path, monkeypatch, cli):
    assert run_examples(release / page, release, tmp_path, monkeypatch, cli) > 0


@pytest.mark.parametrize("name", ["1-name-a-show", "2-stage-by-stage", "3-write-a-scorer"])
def test_the_notebooks_run_and_name_the_enrolled_people(release, name, monkeypatch):
    monkeypatch.chdir(release / "examples/notebooks")
    monkeypatch.setenv("BNSPKID_VOICE_MODEL", "builtin")
    names = {"__name__": "notebook"}
    for cell in json.loads(Path(f"{name}.ipynb").read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            exec("".join(cell["source"]), names)
    assert {"Helen Marsh", "Daniel Foster"} <= set(names["show"].names)


@pytest.mark.parametrize("source", ["context", "tree", "captions"])
def test_a_text_model_trained_with_the_release_still_names(release, examples, source):
    stage = {"use": source, "model": release / f"src/bnspkid/models/{source}.safetensors"}
    show = bnspkid.identify(
        examples / "newscast.opus",
        turns=examples / "newscast.rttm",
        transcript=examples / "newscast.json",
        captions=[bnspkid.Caption(22, 27, "DANIEL FOSTER\nTransport correspondent")],
        names=examples / "names.txt",
        config={"extends": "classic", "sources": [stage]},
    )
    assert show.turns[1].speaker == "Daniel Foster"
