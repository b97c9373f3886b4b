import re
import shutil

import pytest

import bnspkid
from bnspkid.storage.hub import SEGMENTATION

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")


@pytest.fixture
def run(examples, tmp_path, monkeypatch):
    """Run a notebook in a copy of the examples, and return it with the names in its `show`."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    folder = shutil.copytree(examples, tmp_path / "examples") / "notebooks"

    def run(name, last="print(*show.names, sep=', ')"):
        notebook = nbformat.read(folder / f"{name}.ipynb", as_version=4)
        assert not any(cell.get("outputs") for cell in notebook.cells), "store it without outputs"
        notebook.cells.append(nbformat.v4.new_code_cell(last))
        nbclient.execute(notebook, cwd=str(folder))
        return notebook, notebook.cells[-1].outputs[0].text.strip()

    return run


def shown(notebook, kind):
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    return [output.data[kind] for output in outputs if kind in output.get("data", ())]


def test_name_a_show(run, examples, tmp_path, monkeypatch):
    try:
        SEGMENTATION.fetch()
    except bnspkid.ModelError as error:
        pytest.skip(str(error))
    campplus = examples.parents[1] / "shared" / "models" / "campplus.onnx"
    monkeypatch.setenv("BNSPKID_VOICE_MODEL", str(campplus) if campplus.is_file() else "builtin")
    notebook, names = run("1-name-a-show")
    assert names == "Helen Marsh, Daniel Foster, Laura Bennett"
    assert "<audio" in shown(notebook, "text/html")[0]
    assert len(shown(notebook, "image/png")) == 3
    assert "Laura J. Bennett" in (tmp_path / "out" / "newscast.vtt").read_text("utf-8")


def test_the_stages_run_alone_give_the_names_of_the_classic_config(run, examples):
    notebook, names = run("2-stage-by-stage")
    show = bnspkid.identify(
        examples / "newscast.opus",
        voices=examples / "voices",
        transcript=examples / "newscast.json",
        names=examples / "names.txt",
        config="classic",
    )
    assert names == ", ".join(show.names)
    assert "Helen Marsh" in names
    assert len(shown(notebook, "image/png")) == 2


def test_write_a_scorer(run):
    _, names = run("3-write-a-scorer")
    assert names == "Helen Marsh, Daniel Foster"


def test_compare_two_scorers(run, tmp_path):
    notebook, rates = run("4-compare-two-scorers", "print(*table['EER (%)'])")
    assert [0 < float(rate) < 40 for rate in rates.split()] == [True, True]
    assert len(shown(notebook, "image/png")) == 1
    printed = "".join(o.get("text", "") for cell in notebook.cells for o in cell.get("outputs", ()))
    assert re.search(r"toprule.*EER \(\\%\).*cosine &.*GMM-UBM &", printed, re.DOTALL)
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    assert not re.search(r"(from|import) bnspkid\.\w+\.", code)
