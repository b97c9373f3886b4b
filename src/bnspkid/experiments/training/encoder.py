"""Fine-tune a pretrained BERT to read whom a mention points to, on a CPU or a GPU."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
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
from bnspkid.experiments.training.context_samples import SYNTHETIC
from bnspkid.experiments.training.encoder_network import Reader
from bnspkid.experiments.training.sparse_logistic import FOLDS
from bnspkid.storage.hub import fetch
from bnspkid.text.context.encoder import Encoder, blended, worth_reading
from bnspkid.text.context.lexicon import Kind
from bnspkid.text.context.linear import sigmoid
from bnspkid.text.context.passages import SPECIAL, Passages

LANGUAGE = "en"

_WORDS, _LAYERS = 8000, 5  # the first layers are kept; the last serves its own task
_BATCH, _SORTED = 32, 16  # passages; batches that are drawn together and cut by length
_RATE, _NEW_RATE = 1e-4, 2e-4  # for pretrained weights, and for those that start from nothing
_TOGETHER = 0.42  # the share of the passages that is left for the mean of the folds' networks
_WARMING, _ROUNDED = 0.05, 0.75  # shares of the steps: a rising rate, and rounded weights at last
_EVEN = np.array([0.5, 0.5, 0])  # the blend where there is little to fit it on


@dataclass(frozen=True)
class Course:
    """The mentions that an encoder reads, with a passage for each."""

    rows: NDArray  # among all the lessons
    passages: list[NDArray]
    targets: NDArray
    worth: NDArray  # greater for a mention that leaves the cues in doubt
    sources: NDArray
    folds: NDArray
    real: NDArray  # the show is not synthetic

    @classmethod
    def of(
        cls, heard: Sequence[Heard], lessons: Lessons, logits: NDArray, words: NDArray
    ) -> "Course":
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
        chances = sigmoid(logits[rows, :3])
        return cls(
            np.array(rows, int),
            passages,
            lessons.targets[rows],
            np.sqrt((chances * (1 - chances)).sum(axis=1)) * lessons.weights[rows],
            np.unique(sources, return_inverse=True)[1],
            lessons.folds[rows],
            np.array([source != SYNTHETIC for source in sources]),
        )


def train_encoder(
    name: str, heard: Sequence[Heard], lessons: Lessons, logits: NDArray, count: int, seed: int
) -> tuple[Encoder, NDArray]:
    """Train on `count` passages in all. Return the encoder, and the logits joined with its kind's.

    An encoder is right too often in the shows that it has seen, and trees that learnt from that
    would give wrong names. So each fold is read by a network that was trained on the others. The
    encoder starts from the mean of their weights (Wortsman et al. 2022), and so loses little.
    """
    spelt = vocabulary(heard)
    words = np.array(list(spelt), np.uint32)
    course = Course.of(heard, lessons, logits, words)
    if len(set(course.folds)) < FOLDS:
        raise InputError(f"the text encoder needs more transcripts in `{LANGUAGE}`: give more")
    torch.manual_seed(seed)
    start = pretrained(name, [*SPECIAL, *spelt.values()])
    start.head.bias.data = torch.as_tensor(course.targets.mean(axis=0).clip(0.001, 0.999)).logit()
    networks, read = zip(
        *(without_fold(start, course, fold, count, seed) for fold in range(FOLDS)), strict=True
    )
    blend, logits = joined(course, lessons, logits, np.sum(read, axis=0))
    return Encoder(LANGUAGE, words, averaged(networks, course, count, seed), blend), logits


def without_fold(
    start: Reader, course: Course, fold: int, count: int, seed: int
) -> tuple[Reader, NDArray]:
    """Return a network, and its logits for the passages of the fold; those of the others are 0."""
    network, held = deepcopy(start), course.folds == fold
    count = round(count * (1 - _TOGETHER) / FOLDS)
    fine_tune(network, course, draw(course, ~held, count, np.random.default_rng([seed, fold])))
    read, device = np.zeros(course.targets.shape, np.float32), runtime().device
    with torch.no_grad(), torch.autocast(device, torch.bfloat16):
        for batch in _batches(course, np.flatnonzero(held)):
            passages, lengths = padded([course.passages[at] for at in batch])
            read[batch] = network(passages.to(device), lengths.to(device), rounded=False).cpu()
    return network, read


def averaged(networks: Sequence[Reader], course: Course, count: int, seed: int) -> NDArray:
    """Train the networks' mean on all the folds, in the end with rounded weights."""
    network, states = networks[0], [own.state_dict() for own in networks]
    network.load_state_dict({key: sum(s[key] for s in states) / len(states) for key in states[0]})
    drawn = draw(course, True, round(count * _TOGETHER), np.random.default_rng([seed, FOLDS]))
    fine_tune(network, course, drawn, rounded=_ROUNDED)
    return network.deflated_graph()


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
    course: Course, allowed: NDArray | bool, count: int, random: np.random.Generator
) -> list[NDArray]:
    """Return batches, in which the passages of small sources come more often."""
    worth = course.worth * allowed
    worth /= np.sqrt(np.bincount(course.sources, worth)[course.sources] + 1e-9)
    evenly = (np.arange(count) + random.random()) * worth.sum() / count  # few repeats
    order = random.permutation(np.searchsorted(np.cumsum(worth), evenly))
    batches = [batch for pool in _cut(order, _BATCH * _SORTED) for batch in _batches(course, pool)]
    return [batches[at] for at in random.permutation(len(batches))]


def fine_tune(network: Reader, course: Course, batches: list[NDArray], rounded: float = 0) -> None:
    """`rounded` is the share of the steps, at the end, that are taken on rounded weights."""
    device, targets = runtime().device, course.targets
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
            logits = network(passages.to(device), lengths.to(device), rounded=done > 1 - rounded)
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


def joined(
    course: Course, lessons: Lessons, logits: NDArray, read: NDArray
) -> tuple[NDArray, NDArray]:
    """Weigh the cues' logits and the encoder's, for each output. Return the blend and its logits.

    Synthetic shows don't count, since both have met all their patterns.
    """
    cues, weights = logits[course.rows], lessons.weights[course.rows] * course.real

    def loss(line: NDArray, output: int) -> float:
        own = blended(cues[:, output], read[:, output], line)
        losses = np.logaddexp(0, own) - course.targets[:, output] * own
        return float(weights @ losses + np.sum((line - _EVEN) ** 2))

    lines = [minimize(loss, _EVEN, (output,)).x for output in range(cues.shape[1])]
    blend, logits = np.transpose(lines).astype(np.float32), logits.copy()
    logits[course.rows] = blended(cues, read, blend)
    return blend, logits


def _batches(course: Course, chosen: NDArray) -> Iterator[NDArray]:
    """Put passages of like lengths together."""
    lengths = [len(course.passages[at]) for at in chosen]
    return _cut(chosen[np.argsort(lengths, kind="stable")], _BATCH)


def _cut(values: NDArray, size: int) -> Iterator[NDArray]:
    return (values[at : at + size] for at in range(0, len(values), size))
