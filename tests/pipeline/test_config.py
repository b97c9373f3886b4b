import importlib
import sys

import pytest

from bnspkid import InputError, ModelError, load_config
from bnspkid.pipeline import registry
from bnspkid.pipeline.config import CONFIGS
from bnspkid.pipeline.stage import Stage
from bnspkid.pipeline.stages import Stages
from bnspkid.pipeline.voice_model import FALLBACK
from bnspkid.storage import hub


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.yaml")), ids=lambda path: path.stem)
def test_shipped_configs_name_real_stages_and_options(path):
    assert Stages(load_config(path.stem)).named()


@pytest.mark.parametrize("name", registry.BUILT_IN)
def test_built_in_stages_pass_the_check_that_a_labs_do(name):
    registry.check_kind(registry.find(name, ()), None, ())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("diarizr: bic", "line 2: diarizr: no such key; did you mean diarizer"),
        (
            "diarizer: nueral",
            "line 2: diarizer.use: no stage is called nueral; did you mean neural",
        ),
        ("scorer:\n  use: gmm-ubm\n  relevence: 3", "line 4: .*did you mean relevance"),
        ("scorer:\n  use: gmm-ubm\n  top: many", "line 4: scorer.top: .*integer"),
        ("fusion:\n  rule: vote", "line 3: fusion.rule: .*dempster"),
        ("scorer: bic", "BicDiarizer is no scorer: it needs the methods enroll and score"),
        ("scorer: {use: subprocess.Popen, args: ls}", "Popen is no scorer"),
        ("scorer: no.such.Thing", "can't be imported"),
    ],
)
def test_a_wrong_setting_gets_its_line_and_the_nearest_name(tmp_path, text, message):
    (tmp_path / "lab.yaml").write_text(f"extends: default\n{text}\n")
    with pytest.raises(InputError, match=message):
        Stages(load_config(tmp_path / "lab.yaml"))


def test_extending_merges_options_and_finds_files_beside_the_config(tmp_path):
    (tmp_path / "base.yaml").write_text("extends: classic\nscorer: {model: ubm.safetensors}")
    (tmp_path / "ubm.safetensors").touch()
    (tmp_path / "lab.yaml").write_text("extends: base.yaml\nscorer: {top: 5}\ngender: null")
    config = load_config(tmp_path / "lab.yaml")
    assert config.scorer == {"use": "gmm-ubm", "model": str(tmp_path / "ubm.safetensors"), "top": 5}
    assert config.gender is None
    (tmp_path / "base.yaml").write_text("extends: lab.yaml")
    with pytest.raises(InputError, match="extends itself"):
        load_config(tmp_path / "lab.yaml")


def test_a_plug_ins_key_follows_its_code_its_imports_and_its_files(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    code = "import lab_maths\nclass Lab:\n  def __init__(self, model): ...\n  def embed(self): ..."
    files = {"lab_code.py": code, "lab_maths.py": "X = 1", "weights.bin": "1"}
    keys = set()
    for changed in [None, *files]:
        for name, text in files.items():
            (tmp_path / name).write_text(text + "\n#" * (name == changed))
        importlib.invalidate_caches()
        keys.add(
            Stage.parse(
                {"use": "lab_code.Lab", "model": str(tmp_path / "weights.bin")}, "embedder", ()
            ).key
        )
    del sys.modules["lab_code"], sys.modules["lab_maths"]
    assert len(keys) == 4


def test_auto_falls_back_to_the_built_in_model_and_says_so(monkeypatch, caplog):
    def refuse():
        raise ModelError("no network")

    monkeypatch.setattr(hub, "fetch_default_voice_model", refuse)
    stages = Stages(load_config())
    assert (stages.embedder.identity, stages.notes) == ("builtin", [FALLBACK])
    assert caplog.messages == [FALLBACK]


@pytest.mark.parametrize("name", ["models/typo.onnx", "/no/such/file", "typo", "./a/b"])
def test_a_mistyped_path_is_not_sent_to_the_hub(monkeypatch, name):
    monkeypatch.delattr(hub, "fetch_voice_model")
    with pytest.raises(ModelError, match="no such voice model"):
        _ = Stages(load_config(voice_model=name)).embedder
