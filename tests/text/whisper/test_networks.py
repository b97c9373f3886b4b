"""Our own arithmetic against faster-whisper's and CTranslate2's."""

from itertools import product

import ctranslate2
import numpy as np
import onnx
import pytest
import tokenizers
from faster_whisper.feature_extractor import FeatureExtractor
from faster_whisper.tokenizer import Tokenizer as TheirTokenizer

from bnspkid.core.timeline import Span
from bnspkid.text.whisper import on_ctranslate2, on_onnx
from bnspkid.text.whisper.on_ctranslate2 import CTranslate2Network
from bnspkid.text.whisper.on_onnx import OnnxNetwork
from bnspkid.text.whisper.search import search
from bnspkid.text.whisper.spectrogram import log_mel
from bnspkid.text.whisper.timing import first_frames
from bnspkid.text.whisper.weights import converted

TINY = "openai/whisper-tiny"


@pytest.fixture(scope="module")
def theirs(tiny_folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(on_ctranslate2._PRECISIONS, "cpu", ("float32",))
        return CTranslate2Network(converted(TINY, "float16"), device="cpu", threads=1)


@pytest.fixture(scope="module")
def thinned(tiny_folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(on_onnx._THINNING, (384, True), (None, 1))
        return OnnxNetwork(converted(TINY, "int8"), threads=1)


@pytest.mark.parametrize("bands", [80, 128])
def test_the_spectrogram_is_whispers(audio, bands):
    samples = audio.crop(3, 8).samples
    expected = FeatureExtractor(feature_size=bands)(np.pad(samples, (0, 16_000)), padding=0)
    np.testing.assert_allclose(log_mel(samples, bands, 6.0), expected, atol=2e-3)


def test_the_special_tokens_are_whispers(tokenizer, tiny_folder):
    vocabulary = tokenizers.Tokenizer.from_file(str(tiny_folder / "tokenizer.json"))
    other = TheirTokenizer(vocabulary, True, "transcribe", "fr")
    assert tokenizer.opening("fr") == [*other.sot_sequence, other.no_timestamps]
    assert tokenizer.no_speech == other.no_speech
    allowed = set(other.non_speech_tokens) - set(tokenizer.unspoken())
    assert {tokenizer.decode([token]).strip(" -[(\ufffd") for token in allowed} <= {""}


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 0.01), ("int8", 0.05)])
def test_both_runtimes_hear_the_same(theirs, audio, precision, tolerance):
    ours, sound = OnnxNetwork(converted(TINY, precision), threads=1), audio.crop(19, 48.5)
    opening, part = ours.tokenizer.opening("en"), [Span(2, 7)]
    one, other = ours.encode(sound), theirs.encode(sound)
    (decoded,) = theirs.decode([other], opening, 1)
    mine, wanted = (n.align(e, opening, decoded.tokens) for n, e in ((ours, one), (theirs, other)))
    assert len(decoded.tokens) > 50
    assert np.abs(mine.log_probabilities - wanted.log_probabilities).mean() < tolerance
    assert np.percentile(np.abs(mine.edges - wanted.edges), 90) <= 0.06
    np.testing.assert_allclose(ours.languages(one, part), theirs.languages(other, part), atol=0.05)
    if precision == "float32":
        assert ours.decode([one], opening, 1)[0].tokens == decoded.tokens
        for network, window in ((ours, one), (theirs, other)):
            assert network.go_on(window, opening, decoded.tokens[:9], 5) == decoded.tokens[9:14]


@pytest.mark.parametrize("part", ["encoder", "decoder"])
def test_no_two_neighbouring_products_overflow_sixteen_bits(tiny_folder, part):
    graph = onnx.load(converted(TINY, "int8") / f"{part}.onnx").graph
    weights = {node.input[1] for node in graph.node if node.op_type == "MatMulIntegerToFloat"}
    matrices = [onnx.numpy_helper.to_array(t) for t in graph.initializer if t.name in weights]
    widest = max(np.abs(matrix[::2].astype(int) + matrix[1::2]).max() for matrix in matrices)
    assert 255 * widest <= np.iinfo(np.int16).max


def test_a_windows_words_do_not_depend_on_its_batch(tiny_folder, audio):
    network = OnnxNetwork(converted(TINY, "int8"), threads=1)
    windows = [network.encode(audio.crop(*span)) for span in ((3, 7.5), (19, 31), (7.5, 14))]
    opening = network.tokenizer.opening("en")
    for beam in (1, 3):
        alone = [network.decode([window], opening, beam)[0].tokens for window in windows]
        assert [decoded.tokens for decoded in network.decode(windows, opening, beam)] == alone


@pytest.mark.parametrize("hasty", [False, True])
def test_a_greedy_search_times_its_words_as_a_second_pass_would(thinned, audio, hasty):
    network = thinned
    spans, opening = ((3, 7.5), (19, 31), (7.5, 14)), network.tokenizer.opening("en")
    windows = [network.encode(audio.crop(*span), hasty=hasty) for span in spans]
    for window, decoded in zip(windows, network.decode(windows, opening, 1), strict=True):
        free, wanted = decoded.aligned, network.align(window, opening, decoded.tokens)
        assert np.percentile(np.abs(free.edges - wanted.edges), 90) <= 0.04
        # The search bars a quotation mark, which often opens a text, and `align` does not.
        rated = network.run(window.states, [opening], [len(opening) - 1], network._unspoken)[0]
        expected = [rated[0, decoded.tokens[0]], *wanted.log_probabilities[1:]]
        assert np.abs(free.log_probabilities - expected).mean() < 0.02


def test_half_the_frames_keep_the_words_and_their_times(thinned, audio):
    network, sound = thinned, audio.crop(19, 31)
    whole, halved = network.encode(sound), network.encode(sound, hasty=True)
    assert whole.states["keys.0"].shape[-1] == 2 * halved.states["keys.0"].shape[-1]
    opening = network.tokenizer.opening("en")
    (decoded,) = network.decode([whole], opening, 1)
    aligned = network.align(halved, opening, decoded.tokens)
    assert aligned.log_probabilities.mean() > -0.5
    assert np.percentile(np.abs(aligned.edges - decoded.aligned.edges), 80) <= 0.1


def test_a_card_without_half_precision_gets_another(theirs, monkeypatch):
    asked = []

    def load(*_, compute_type, **__):
        asked.append(compute_type)
        return theirs._model

    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(ctranslate2, "get_supported_compute_types", lambda _: {"float32"})
    monkeypatch.setattr(on_ctranslate2, "preload_cublas_12", lambda: None)
    monkeypatch.setattr(ctranslate2.models, "Whisper", load)
    CTranslate2Network(converted(TINY, "float16"), device="cuda", threads=1)
    assert asked == ["float32"]


def test_a_beam_finds_the_text_that_a_greedy_search_misses():
    after = np.log([[0.3, 0.3, 0.4], [0.02, 0.03, 0.95]])  # tokens 0 and 1; 2 ends a text

    class Chain:
        def step(self, windows, parents, tokens):
            return after[tokens[:, 0]]

    first = np.log([[0.6, 0.399, 0.001]])
    assert search(Chain(), first.copy(), 1, 2)[0][1] == [0]
    assert search(Chain(), first.copy(), 2, 2)[0] == (pytest.approx(np.log(0.399 * 0.95) / 2), [1])


def test_time_warping_finds_each_tokens_frames():
    for seed, tokens in product(range(3), (2, 9)):
        rng = np.random.default_rng(seed)
        lengths = rng.integers(6, 20, tokens)
        attention = (
            np.repeat(np.eye(tokens), lengths, axis=1) + rng.random((3, 1, lengths.sum())) / 50
        )
        assert np.abs(first_frames(attention) - (np.cumsum(lengths) - lengths)).max() <= 2
