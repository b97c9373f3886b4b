import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import ctranslate2
import ml_dtypes
import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file
from scipy.special import erf, softmax

from bnspkid.core.audio import Audio
from bnspkid.core.errors import ModelError
from bnspkid.core.timeline import Turn
from bnspkid.text.whisper import conversion, weights
from bnspkid.text.whisper.recognizer import Whisper

WIDTH = 12


@pytest.fixture(autouse=True)
def models(own_folders, tmp_path, monkeypatch):
    """An empty cache of conversions."""
    monkeypatch.setenv("BNSPKID_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "models"


@pytest.fixture(scope="module")
def arrays(tiny_folder):
    """Random weights of a Whisper with one narrow layer on each side."""
    rng, narrow = np.random.default_rng(0), {384: WIDTH, 1536: 2 * WIDTH}
    with safe_open(tiny_folder / "model.safetensors", "numpy") as file:
        names = [n for n in file.keys() if "layers" not in n or "layers.0" in n]  # noqa: SIM118
        shapes = {name: file.get_slice(name).get_shape() for name in names}
    return {
        name: rng.normal(0, 0.2, [narrow.get(size, size) for size in shape]).astype(np.float32)
        for name, shape in shapes.items()
    }


@pytest.fixture
def save(tiny_folder, tmp_path):
    def save(name, *shards):
        folder = tmp_path / name
        folder.mkdir()
        config = json.loads((tiny_folder / "config.json").read_text())
        config |= {"encoder_layers": 1, "decoder_layers": 1}
        (folder / "config.json").write_text(json.dumps(config))
        for copied in ("tokenizer.json", "generation_config.json"):
            shutil.copy(tiny_folder / copied, folder)
        files = [f"model-{n}.safetensors" for n in range(len(shards))]
        for file, shard in zip(
            files if shards[1:] else ["model.safetensors"], shards, strict=False
        ):
            save_file(shard, folder / file)
        if shards[1:]:
            index = {key: file for file, shard in zip(files, shards, strict=True) for key in shard}
            (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": index}))
        return folder

    return save


@pytest.fixture
def hub(monkeypatch):
    """Stand in for the hub with a mapping of repositories to folders."""
    repositories = {}

    def fetch(repository, filename, revision):
        if repository not in repositories:
            raise ModelError(f"{repository}/{filename} can't be downloaded")
        if (repositories[repository] / filename).is_file():
            return repositories[repository] / filename
        missing = OSError()
        missing.response = SimpleNamespace(status_code=404)
        raise ModelError("404") from missing

    monkeypatch.setattr(weights, "fetch", fetch)
    return repositories


def hears(model):
    noise = Audio(np.random.default_rng(0).normal(0, 0.1, 16_000))
    return Whisper(model=str(model)).transcribe(noise, [Turn(0, 1, "a")], language="en")


def reference_encoder(arrays, mel):
    """Whisper's encoder (Radford et al. 2022, figure 1), for one layer of six heads."""
    w = {name.removeprefix("model.encoder."): array for name, array in arrays.items()}

    def gelu(x):
        return x * (1 + erf(x / np.sqrt(2))) / 2

    def convolve(x, name):
        frames = np.lib.stride_tricks.sliding_window_view(np.pad(x, ((1, 1), (0, 0))), 3, axis=0)
        return gelu(np.einsum("tik,oik->to", frames, w[f"{name}.weight"]) + w[f"{name}.bias"])

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5)
        return x * w[f"{name}.weight"] + w[f"{name}.bias"]

    def linear(x, name):
        return x @ w[f"layers.0.{name}.weight"].T + w.get(f"layers.0.{name}.bias", 0)

    x = convolve(convolve(mel.T, "conv1"), "conv2")[::2]
    x = x + w["embed_positions.weight"][: len(x)]
    h = norm(x, "layers.0.self_attn_layer_norm")
    q, k, v = (linear(h, f"self_attn.{p}_proj").reshape(len(x), 6, -1) for p in "qkv")
    attention = softmax(np.einsum("thd,shd->hts", q, k) / np.sqrt(WIDTH / 6), axis=2)
    x = x + linear(np.einsum("hts,shd->thd", attention, v).reshape(x.shape), "self_attn.out_proj")
    x = x + linear(gelu(linear(norm(x, "layers.0.final_layer_norm"), "fc1")), "fc2")
    return norm(x, "layer_norm")


def test_the_encoder_converted_for_a_gpu_equals_a_plain_one(arrays, save):
    model = ctranslate2.models.Whisper(str(weights.converted(save("a", arrays), "float16")))
    arrays = {name: array.astype(np.float16).astype(np.float32) for name, array in arrays.items()}
    mel = np.random.default_rng(1).normal(size=(1, 80, 200)).astype(np.float32)
    states = np.array(model.encode(ctranslate2.StorageView.from_array(mel)))
    np.testing.assert_allclose(states[0], reference_encoder(arrays, mel[0]), atol=1e-4)


def test_shards_in_bfloat16_convert_like_one_file(arrays, save):
    short = [(name, array.astype(ml_dtypes.bfloat16)) for name, array in arrays.items()]
    whole = save("whole", {name: array.astype(np.float32) for name, array in short})
    sharded = save("sharded", dict(short[::2]), dict(short[1::2]))
    one, other = (
        weights.converted(folder, "int8") / "decoder.weights" for folder in (whole, sharded)
    )
    assert one != other
    assert one.read_bytes() == other.read_bytes()


def test_a_fine_tune_needs_no_tokenizer_and_then_no_hub(arrays, save, hub, tiny_folder):
    folder = save("tuned", arrays)
    (folder / "tokenizer.json").unlink()
    (folder / "generation_config.json").unlink()
    hub |= {"lab/tuned": folder, "openai/whisper-tiny": tiny_folder}
    prepared = Whisper(model="lab/tuned").prepare()
    hub.clear()
    assert Whisper(model="lab/tuned").prepare() == prepared
    assert hears("lab/tuned").language == "en"


def test_ctranslate2_models_are_used_as_they_are(arrays, save, hub, tmp_path):
    ready = shutil.copytree(weights.converted(save("a", arrays), "float16"), tmp_path / "ready")
    hub["lab/ready"] = ready
    assert Whisper(model=str(ready)).prepare() == ready
    assert hears("lab/ready") == hears(ready)


def test_runs_side_by_side_convert_once(arrays, save, monkeypatch):
    folder, calls, convert = save("a", arrays), [], conversion.convert
    monkeypatch.setattr(conversion, "convert", lambda *given: calls.append(convert(*given)))
    with ThreadPoolExecutor(3) as pool:
        found = set(pool.map(lambda _: weights.converted(folder, "int8"), range(3)))
    assert len(calls) == len(found) == 1


def test_new_weights_in_a_folder_are_converted_anew(arrays, save):
    folder = save("a", arrays)
    first, identity = weights.converted(folder, "int8"), Whisper(model=str(folder)).identity
    save_file({k: v.astype(np.float16) for k, v in arrays.items()}, folder / "model.safetensors")
    assert weights.converted(folder, "int8") != first
    assert Whisper(model=str(folder)).identity != identity


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model.safetensors").write_bytes(b"cut"), "can't be converted"),
        (lambda folder: save_file({}, folder / "model.safetensors"), "lacks 'encoder.conv1"),
        (lambda folder: (folder / "model.safetensors").unlink(), "pickled weights are never"),
        (lambda folder: (folder / "config.json").write_text("{}"), "no config.json of a Whisper"),
    ],
)
def test_a_bad_folder_gives_one_line_and_leaves_no_model(arrays, save, models, damage, message):
    folder = save("a", arrays)
    damage(folder)
    with pytest.raises(ModelError, match=message) as caught:
        Whisper(model=str(folder)).prepare()
    assert "\n" not in str(caught.value)
    assert not [path for path in models.iterdir() if path.is_dir()]


def test_a_damaged_ctranslate2_folder_is_an_error(tmp_path):
    (tmp_path / "model.bin").write_bytes(b"\x06\0")
    with pytest.raises(ModelError, match="can't be loaded"):
        hears(tmp_path)


def test_the_makers_weights_are_pinned(monkeypatch):
    asked = []

    def refuse(repository, filename, revision):
        asked.append(revision)
        raise ModelError("no")

    monkeypatch.setattr(weights, "fetch", refuse)
    with pytest.raises(ModelError):
        Whisper().prepare()
    assert len(asked[0]) == 40 and f"whisper-base.en@{asked[0][:12]}" in Whisper().identity


def test_a_model_out_of_reach_says_what_works_without_it(hub):
    with pytest.raises(ModelError, match=r"whisper-medium.*--transcript.*--no-text"):
        Whisper(model="medium").prepare()


@pytest.mark.parametrize("model", ["bsae", "", "/no/such/folder", "../nothing"])
def test_an_unknown_model_is_refused_at_once(model):
    with pytest.raises(ModelError, match="tiny"):
        Whisper(model=model)
