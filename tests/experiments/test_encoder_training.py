"""The text encoder's network and training, on a tiny BERT with random weights."""

import json
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from tokenizers import Tokenizer, models

from bnspkid.core.errors import ModelError
from bnspkid.core.result import Result
from bnspkid.core.timeline import Turn, Word
from bnspkid.experiments.corpora.episode import Episode
from bnspkid.experiments.training.context import train_context
from bnspkid.experiments.training.patterns import Patterns
from bnspkid.text.context.encoder import Encoder
from bnspkid.text.context.model import ContextModel
from bnspkid.text.context.passages import COLUMNS, PLACES, VALUES
from bnspkid.text.languages import FOLDER

torch = pytest.importorskip("torch")
training = pytest.importorskip("bnspkid.experiments.training.encoder")

WIDTH, HEADS, LAYERS = 32, 4, 2
WORDS = ["[UNK]", "[SEP]", "[MASK]", "john", "mary", "smith", "reports", "."]


@pytest.fixture
def layers():
    torch.manual_seed(0)
    options = {"dropout": 0, "activation": "gelu", "layer_norm_eps": 1e-12, "batch_first": True}
    return [torch.nn.TransformerEncoderLayer(WIDTH, HEADS, 64, **options) for _ in range(LAYERS)]


@pytest.fixture
def bert(tmp_path, layers):
    """A folder that holds torch's own layers under BERT's names."""
    from safetensors.torch import save_file

    sizes = {"word": len(WORDS), "position": 512, "token_type": 2}
    tensors = {f"embeddings.{k}_embeddings.weight": torch.randn(n, WIDTH) for k, n in sizes.items()}
    modules = {"embeddings.LayerNorm": torch.nn.LayerNorm(WIDTH)}
    for number, layer in enumerate(layers):
        prefix = f"encoder.layer.{number}."
        for key in ("weight", "bias"):
            parts = getattr(layer.self_attn, f"in_proj_{key}").chunk(3)
            for name, part in zip(("query", "key", "value"), parts, strict=True):
                tensors[f"{prefix}attention.self.{name}.{key}"] = part.clone()
        modules |= {
            f"{prefix}attention.output.dense": layer.self_attn.out_proj,
            f"{prefix}attention.output.LayerNorm": layer.norm1,
            f"{prefix}intermediate.dense": layer.linear1,
            f"{prefix}output.dense": layer.linear2,
            f"{prefix}output.LayerNorm": layer.norm2,
        }
    for name, module in modules.items():
        tensors |= {f"{name}.{key}": value for key, value in module.state_dict().items()}
    save_file(tensors, tmp_path / "model.safetensors")
    settings = {"model_type": "bert", "num_attention_heads": HEADS, "num_hidden_layers": LAYERS}
    (tmp_path / "config.json").write_text(json.dumps(settings))
    pieces = models.WordPiece({word: at for at, word in enumerate(WORDS)}, unk_token="[UNK]")
    Tokenizer(pieces).save(str(tmp_path / "tokenizer.json"))
    return str(tmp_path)


def passages(count, seed=0):
    random, limits = np.random.default_rng(seed), [len(WORDS), PLACES, *[VALUES] * 7]
    return [
        random.integers(limits, size=(random.integers(3, 30), len(COLUMNS))).astype(np.int16)
        for _ in range(count)
    ]


def course_of(own, targets):
    rows, ones = np.arange(len(own)), np.ones(len(own))
    return training.Course(rows, own, targets, ones, 0 * rows, rows % 3, ones)


def test_the_network_computes_what_torch_s_own_layers_do_whatever_the_padding(bert, layers):
    network, own = training.pretrained(bert, WORDS), passages(5)
    with torch.no_grad():
        for passage, logits in zip(own, network(*training.padded(own), rounded=False), strict=True):
            symbols, places = torch.as_tensor(passage[:, :2]).long().T
            states = network.symbols[symbols] + network.places[places]
            states = torch.nn.functional.layer_norm(states, [WIDTH], eps=1e-12)[None]
            expected = network.head(torch.nn.Sequential(*layers)(states)[0, 0])
            np.testing.assert_allclose(logits, expected, atol=1e-4)


def test_training_learns_from_a_column_and_the_graph_gives_the_same(bert, monkeypatch):
    monkeypatch.setattr(training, "_NEW_RATE", 0.03)
    network, seen, unseen = training.pretrained(bert, WORDS), passages(1920), passages(100, 1)

    def targets(own):
        return np.array([[passage[0, 2] < 8] * 8 for passage in own], np.float32)

    course = course_of(seen, targets(seen))
    training.fine_tune(network, course, np.split(course.rows, 60), rounded=0.4)
    read = Encoder("en", np.zeros(0), network.deflated_graph(), np.zeros(0)).read(unseen)
    assert np.mean((read > 0) == targets(unseen)) > 0.95
    np.testing.assert_allclose(read, network(*training.padded(unseen), rounded=True), atol=0.1)


def test_a_fold_is_read_by_a_network_that_never_saw_it(bert, monkeypatch):
    monkeypatch.setattr(training, "_NEW_RATE", 0.03)
    held = np.arange(300) % 3 == 1
    course = course_of(passages(300), np.tile(held[:, None], 8).astype(np.float32))
    _, read = training.without_fold(training.pretrained(bert, WORDS), course, 1, 3000, 0)
    assert (read[held] < -3).all()  # all that it was shown said no
    assert not read[~held].any()


def test_another_kind_of_model_is_refused(bert, tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(ModelError, match="not a BERT"):
        training.pretrained(bert, WORDS)


def test_a_lab_s_model_keeps_its_encoder(bert, tmp_path):
    pytest.importorskip("lightgbm")
    patterns, random, data = Patterns(FOLDER / "en/patterns.yaml"), Random(0), []
    for number in range(24):
        script = patterns.show(["Mary Ekdal", "John Liberov", "Anna Osk"], ["It rains."], random)
        said = [(who, word) for who, text in script for word in text.split()]
        words = tuple(Word(at, at + 1, word, who) for at, (who, word) in enumerate(said))
        turns = tuple(Turn(word.start, word.end, word.speaker) for word in words)
        data.append(Episode(Result(str(number), turns, words, language="en")))
    train_context(data, patterns=[], trees=5, encoder=bert, passages=64, out=tmp_path / "out")
    encoder = ContextModel.load(tmp_path / "out").encoder
    assert encoder.blend.shape == (3, 8)
    assert encoder.blend[0].min() > 0
    assert np.isfinite(encoder.read(passages(3))).all()
    with pytest.raises(ModelError, match="out: its text encoder is damaged"):
        replace(encoder, graph=encoder.graph[:99]).read(passages(1))
