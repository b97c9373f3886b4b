"""Fine-tune a pretrained BERT to read whom a mention points to, on a CPU or a GPU."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from scipy.optimize import minimize
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from bnspkid.core.errors import InputError, ModelError
from bnspkid.core.runtime import runtime, track
from bnspkid.experiments.training.context_lessons import Heard, Lessons
from bnspkid.experiments.training.encoder_network import Reader
from bnspkid.storage.hub import fetch
from bnspkid.text.context.encoder import Encoder, blended, worth_reading
from bnspkid.text.context.lexicon import Kind
from bnspkid.text.context.linear import sigmoid
from bnspkid.text.context.passages import SPECIAL, Passages

LANGUAGE = "en"

_WORDS, _LAYERS = 8000, 5  # the first layers are kept; the last serves its own task
_BATCH, _SORTED = 32, 16  # passages; batches that are drawn together and cut by length
_RATE, _NEW_RATE = 1e-4, 2e-4  # for pretrained weights, and for those that start from nothing
_WARMING, _ROUNDED = 0.05, 0.4  # shares of the steps: a rising rate, and rounded weights at last
_HELD_OUT = 10  # one show in so many is kept for the blend


@dataclass(frozen=True)
class Course:
    """The mentions that an encoder reads, with a passage for each."""

    rows: NDArray  # among all the lessons
    passages: list[NDArray]
    sources: NDArray

    @classmethod
    def of(cls, heard: Sequence[Heard], logits: NDArray, words: NDArray) -> "Course":
        rows, passages, sources, first = [], [], [], 0
        for item in heard:
            sample = item.sample
            if sample.language == LANGUAGE:
                chosen = worth_reading(logits[first : first + len(item.mentions)])
                own = Passages(sample.talk, sample.reading, item.mentions, words)
                rows += (first + chosen).tolist()
                passages += [own[at] for at in chosen]
                sources += [sample.source] * len(chosen)
            first += len(item.mentions)
        return cls(np.array(rows, int), passages, np.unique(sources, return_inverse=True)[1])


def train_encoder(
    name: str, heard: Sequence[Heard], lessons: Lessons, logits: NDArray, count: int, seed: int
) -> tuple[Encoder, NDArray]:
    """Train on `count` passages. Return the encoder, and the cues' logits joined with its own.

    They are joined only in the shows that it never saw. In the others it is right too often, and
    trees that learnt from that would give more wrong names.
    """
    spelt = vocabulary(heard)
    words = np.array(list(spelt), np.uint32)
    course = Course.of(heard, logits, words)
    held = lessons.shows[course.rows] % _HELD_OUT == 0
    if held.all() or not held.any():
        raise InputError(f"the text encoder needs more transcripts in `{LANGUAGE}`: give more")
    torch.manual_seed(seed)
    network = pretrained(name, [*SPECIAL, *spelt.values()])
    drawn = draw(course, lessons, logits, ~held, count, np.random.default_rng(seed))
    fine_tune(network, course, lessons.targets[course.rows], drawn)
    encoder = Encoder(LANGUAGE, words, network.deflated_graph(), np.zeros(0))
    read, rows = encoder.read(list(compress(course.passages, held))), course.rows[held]
    blend = fit_blend(logits[rows], read, lessons, rows)
    logits = logits.copy()
    logits[rows] = blended(logits[rows], read, blend)
    return replace(encoder, blend=blend), logits


def vocabulary(heard: Sequence[Heard]) -> dict[int, str]:
    """Return how the lexicon's most widespread words are written, in the order of their hashes."""
    shows: Counter[int] = Counter()
    texts: Counter[tuple[int, str]] = Counter()
    for sample in (item.sample for item in heard if item.sample.language == LANGUAGE):
        words = sample.reading.words.tolist()
        own = dict(zip(words, map(str.lower, sample.talk.tokens.texts), strict=True))
        shows.update(word for word in own if word > 2 * len(Kind))  # lower ones stand for kinds
        texts.update(own.items())
    usual = dict(pair for pair, _ in reversed(texts.most_common()))
    return {word: usual[word] for word in sorted(dict(shows.most_common(_WORDS)))}


def pretrained(name: str, symbols: Sequence[str]) -> Reader:
    """Load a folder or a hub model. A word of several pieces starts from their scaled sum."""
    config, tokenizer, weights = (
        Path(name, file) if Path(name).is_dir() else fetch(name, file)
        for file in ("config.json", "tokenizer.json", "model.safetensors")
    )
    settings, tensors = json.loads(config.read_bytes()), load_file(weights)
    if settings["model_type"] != "bert":
        raise ModelError(f"{name}: not a BERT; give one, such as a MiniLM")
    tensors = {key.removeprefix("bert."): tensor for key, tensor in tensors.items()}
    splitter, table = (
        Tokenizer.from_file(str(tokenizer)),
        tensors["embeddings.word_embeddings.weight"],
    )
    splitter.no_padding()
    pieces = (splitter.encode(symbol, add_special_tokens=False).ids for symbol in symbols)
    vectors = torch.stack([table[own].sum(dim=0) / max(len(own), 1) ** 0.75 for own in pieces])
    layers = min(settings["num_hidden_layers"], _LAYERS)
    return Reader(tensors, settings["num_attention_heads"], layers, vectors)


def draw(
    course: Course,
    lessons: Lessons,
    logits: NDArray,
    allowed: NDArray,
    count: int,
    random: np.random.Generator,
) -> list[NDArray]:
    """Return batches. Mentions that leave the cues in doubt, and small sources, come more often."""
    chances = sigmoid(logits[course.rows, :3])
    worth = np.sqrt((chances * (1 - chances)).sum(axis=1)) * lessons.weights[course.rows] * allowed
    worth /= np.sqrt(np.bincount(course.sources, worth)[course.sources] + 1e-9)
    evenly = (np.arange(count) + random.random()) * worth.sum() / count  # few repeats
    order = random.permutation(np.searchsorted(np.cumsum(worth), evenly))
    lengths = np.array(list(map(len, course.passages)))
    batches: list[NDArray] = []
    for pool in _cut(order, _BATCH * _SORTED):
        batches += _cut(pool[np.argsort(lengths[pool], kind="stable")], _BATCH)
    return [batches[at] for at in random.permutation(len(batches))]


def fine_tune(network: Reader, course: Course, targets: NDArray, batches: list[NDArray]) -> None:
    device = runtime().device
    prior = targets[np.concatenate(batches)].mean(axis=0).clip(0.001, 0.999)
    network.head.bias.data = torch.as_tensor(prior).logit()
    network.to(device)
    new = [network.columns, *network.head.parameters()]
    old = [own for own in network.parameters() if not any(own is other for other in new)]
    optimiser = torch.optim.AdamW([{"params": old}, {"params": new}], betas=(0.9, 0.98), fused=True)
    for step, batch in enumerate(track(batches, "Fine-tuning the text encoder"), 1):
        done = step / (len(batches) + 1)
        for group, rate in zip(optimiser.param_groups, (_RATE, _NEW_RATE), strict=True):
            group["lr"] = rate * min(done / _WARMING, 1 - done)
        passages, lengths = padded([course.passages[at] for at in batch])
        with torch.autocast(device, torch.bfloat16):
            logits = network(passages.to(device), lengths.to(device), rounded=done > 1 - _ROUNDED)
        loss = binary_cross_entropy_with_logits(logits, torch.as_tensor(targets[batch]).to(device))
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()


def padded(passages: Sequence[NDArray]) -> tuple[Tensor, Tensor]:
    """Pad to one of a few lengths, since the CPU's kernels are compiled for each."""
    lengths = torch.tensor(list(map(len, passages)))
    rows = pad_sequence([torch.as_tensor(own).long() for own in passages], batch_first=True)
    return torch.nn.functional.pad(rows, (0, 0, 0, -rows.shape[1] % 8)), lengths


def fit_blend(cues: NDArray, read: NDArray, lessons: Lessons, rows: NDArray) -> NDArray:
    """Calibrate the sum of the two logits for each output.

    They get one weight: the cues never saw these shows' sources but the encoder did, so separate
    weights would trust it more than it deserves on a new source.
    """

    def loss(line: NDArray, output: int) -> float:
        logits = line[0] * (cues + read)[:, output] + line[1]
        losses = np.logaddexp(0, logits) - lessons.targets[rows, output] * logits
        return float(lessons.weights[rows] @ losses + (line[0] - 0.5) ** 2 + line[1] ** 2)

    lines = [minimize(loss, np.array([0.5, 0]), (at,)).x for at in range(cues.shape[1])]
    return np.transpose(lines)[[0, 0, 1]].astype(np.float32)


def _cut(values: NDArray, size: int) -> Iterator[NDArray]:
    return (values[at : at + size] for at in range(0, len(values), size))
