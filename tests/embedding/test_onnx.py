import subprocess
import sys

import numpy as np
import onnx
import onnxruntime
import pytest

from bnspkid.core.audio import Audio
from bnspkid.core.errors import ModelError
from bnspkid.core.runtime import running
from bnspkid.embedding import campplus
from bnspkid.embedding.graph import Graph, read_layers
from bnspkid.embedding.network import Network
from bnspkid.embedding.onnx import OnnxEmbedder
from bnspkid.features.spectrum import filterbank
from bnspkid.formats.audio import read_audio


def write_model(path, name="feats", shape=("B", "T", 80), **metadata):
    """Write a network whose vector is the deviation of each band."""
    graph = Graph()
    x = graph.input(name, shape)
    path.write_bytes(graph.serialize(graph.add("ReduceL2", x, axes=[1], keepdims=0), metadata))
    return path


@pytest.fixture(scope="module")
def speech(examples):
    return read_audio(examples / "newscast.opus")


@pytest.fixture(scope="module")
def embedder(shared):
    return OnnxEmbedder(model=shared / "models/campplus.onnx")


@pytest.mark.parametrize(
    ("name", "metadata", "scale", "window"),
    [
        ("feats", {}, 32768, "hamming"),
        ("feature", {}, 1, "povey"),
        ("x", {"framework": "3d-speaker", "sample_rate": "16000"}, 1, "povey"),
        ("feature", {"framework": "wespeaker"}, 32768, "hamming"),
    ],
)
def test_each_toolkit_gets_its_own_features(tmp_path, speech, name, metadata, scale, window):
    kaldi = pytest.importorskip("kaldi_native_fbank")
    samples = speech.crop(4, 6).samples
    samples = samples * (0.1 / samples.std())
    options = kaldi.FbankOptions()
    options.mel_opts.num_bins, options.frame_opts.dither = 64, 0
    options.frame_opts.window_type = window
    bank = kaldi.OnlineFbank(options)
    bank.accept_waveform(16000, (samples * scale).tolist())
    expected = np.std([bank.get_frame(at) for at in range(bank.num_frames_ready)], axis=0)
    model = write_model(tmp_path / "m.onnx", name, ("B", "T", 64), **metadata)
    (vector,) = OnnxEmbedder(model=model).embed([Audio(samples)])
    assert vector == pytest.approx(expected / np.linalg.norm(expected), rel=5e-3)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"sample_rate": "8000"}, "8000 Hz"),
        ({"framework": "nemo"}, "not a WeSpeaker"),
        ({"shape": ("B", "samples")}, "not a WeSpeaker"),
        ({"shape": ("B", 200, 80)}, "any number of frames"),
    ],
)
def test_other_networks_are_refused(tmp_path, speech, options, advice):
    with pytest.raises(ModelError, match=advice):
        OnnxEmbedder(model=write_model(tmp_path / "m.onnx", **options)).embed([speech.crop(4, 5)])


def test_a_missing_or_damaged_file_is_one_line(tmp_path):
    with pytest.raises(ModelError, match="no such model"):
        OnnxEmbedder(model=tmp_path / "m.onnx")
    (tmp_path / "m.onnx").write_text("version https://git-lfs")
    with pytest.raises(ModelError, match=r"\A.*m\.onnx: can't be loaded.*\Z"):
        OnnxEmbedder(model=tmp_path / "m.onnx").embed([])


@pytest.mark.skipif(
    "CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="may have a GPU"
)
def test_a_missing_gpu_is_an_error_even_after_a_run_on_the_processor(tmp_path):
    embedder = OnnxEmbedder(model=write_model(tmp_path / "m.onnx"))
    assert embedder.embed([]).shape == (0, 80)
    with running(device="cuda"), pytest.raises(ModelError, match="no CUDA GPU"):
        embedder.embed([])


def test_a_gpu_that_fails_to_start_is_an_error(tmp_path, monkeypatch):
    session = onnxruntime.InferenceSession(write_model(tmp_path / "m.onnx"))
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: ["CUDAExecutionProvider"])
    monkeypatch.setattr(onnxruntime, "InferenceSession", lambda *_, **__: session)
    with running(device="cuda"), pytest.raises(ModelError, match="no CUDA GPU"):
        Network(tmp_path / "m.onnx")


def test_a_graph_gives_its_weights_back(tmp_path):
    graph, weights = Graph(), np.arange(6, dtype=np.float32).reshape(2, 3)
    output = graph.add("MatMul", graph.add("Relu", graph.input("x", [1, 2])), weights)
    (tmp_path / "m.onnx").write_bytes(graph.serialize(output))
    (layer,) = read_layers(tmp_path / "m.onnx")
    assert (layer.operator, layer.weights[0].tolist()) == ("MatMul", weights.tolist())
    assert Network(tmp_path / "m.onnx")(np.float32([[-1, 2]])).tolist() == [[6, 8, 10]]
    assert not campplus.rebuild(tmp_path / "m.onnx")


def test_rebuilt_campplus_equals_the_export(embedder, speech):
    exported = Network(embedder.model)
    rebuilt = Network(embedder.model, campplus.rebuild(embedder.model))
    for seconds in (2.02, 4.02):  # whole segments: older runtimes misjudge a partial one
        frames = filterbank(speech.crop(4, 4 + seconds))
        frames -= frames.mean(axis=0)
        vector = rebuilt(*campplus.inputs(frames))
        assert vector == pytest.approx(exported(frames[None]), abs=1e-3)


def test_any_file_with_campplus_layout_is_rebuilt_and_a_lookalike_is_not(
    embedder, speech, tmp_path
):
    model = onnx.load(embedder.model)
    model.doc_string = "another export"
    onnx.save(model, tmp_path / "same.onnx")
    piece = [speech.crop(4, 6.7)]
    assert campplus.rebuild(tmp_path / "same.onnx")
    assert (OnnxEmbedder(model=tmp_path / "same.onnx").embed(piece) == embedder.embed(piece)).all()
    next(node for node in model.graph.node if node.op_type == "Sigmoid").op_type = "Tanh"
    onnx.save(model, tmp_path / "other.onnx")
    assert not campplus.rebuild(tmp_path / "other.onnx")


def test_onnx_is_imported_only_to_prepare_a_model(tmp_path):
    model = write_model(tmp_path / "m.onnx")
    OnnxEmbedder(model=model).prepare()
    script = (
        "import sys; from bnspkid.embedding.onnx import OnnxEmbedder;"
        "OnnxEmbedder(model=sys.argv[1]).embed([]); print('onnx' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, model]).strip() == b"False"


def test_campplus_tells_voices_apart_at_any_length(embedder, speech):
    spans = [(4, 7), (46, 49), (20, 44), (30, 33), (5, 5.1), (5, 5)]
    vectors = embedder.embed([*(speech.crop(*span) for span in spans), Audio(np.zeros(16000))])
    cosines = vectors @ vectors.T
    assert embedder.identity == "campplus"
    assert np.diag(cosines) == pytest.approx(1, abs=1e-5)
    assert min(cosines[0, 1], cosines[2, 3]) > 0.6 > 0.4 > cosines[:2, 2:4].max()


def test_a_vector_depends_on_neither_batch_threads_nor_level(embedder, speech):
    pieces = [speech.crop(4, 5.5), speech.crop(20, 21), speech.crop(60, 60.7)]
    with running(threads=2):
        together = embedder.embed(pieces)
    with running(threads=1):
        assert (np.concatenate([embedder.embed([piece]) for piece in pieces]) == together).all()
    quiet = embedder.embed([Audio(pieces[0].samples / 3000)])
    assert quiet[0] == pytest.approx(together[0], abs=1e-4)
