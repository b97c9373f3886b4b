"""Whisper on ONNX Runtime, for the CPU: the graphs of `transformer.py`, and a loop around them."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Audio
from bnspkid.core.runtime import onnx_runtime
from bnspkid.core.timeline import Span
from bnspkid.text.whisper.network import CONTEXT, FRAME, SMALL, Aligned, Decoded, Encoded, frames_of
from bnspkid.text.whisper.search import search
from bnspkid.text.whisper.spectrogram import log_mel
from bnspkid.text.whisper.timing import first_frames
from bnspkid.text.whisper.tokenizer import Tokenizer
from bnspkid.text.whisper.windows import WINDOW

Arrays = Mapping[str, NDArray]

_BATCH_BYTES = 120e6  # of what the decoder attends to
_BARRED = -1e4
# Whisper was trained on 30 s, but the smaller models read a shorter window as well, in less time.
_WINDOWS = {384: 17.0, 512: 17.0}  # seconds, by the model's width
_SILENCE, _SHORTEST = 1.8, 6.0  # seconds that follow the sound, and of both together
# Speech changes less often than every 20 ms, so the encoder may drop every other frame once it has
# attended to them all. These are the layers at which it does, as a rule and in haste, by the
# model's width and whether it is multilingual. `tiny` would take accents for other languages.
_THINNING = {(512, False): (2, 0), (768, False): (None, 3), (768, True): (None, 3)}


class OnnxNetwork:
    def __init__(self, folder: Path, *, threads: int) -> None:
        self.tokenizer = Tokenizer(folder / "tokenizer.json")
        self._encoder, self._decoder = (
            _session(folder / f"{part}.onnx", threads) for part in ("encoder", "decoder")
        )
        self._memory = [port.name for port in self._encoder.get_outputs()]
        shapes = {port.name: port.shape for port in self._decoder.get_inputs()}
        self._no_past = {
            name: np.zeros((1, shape[1], 0, shape[3]), np.float32)
            for name, shape in shapes.items()
            if name.startswith("past")
        }
        _, heads, _, size = shapes["past_keys.0"]
        self._width, self.window = heads * size, _WINDOWS.get(heads * size, WINDOW)
        exact = all(port.type != "tensor(int8)" for port in self._decoder.get_inputs())
        kind = self._width, self.tokenizer.multilingual
        self._thinning = (None, None) if exact else _THINNING.get(kind, (None, None))
        frames = self.window / FRAME / (1 if self._thinning[0] is None else 2)
        window_bytes = len(self._no_past) * heads * size * frames
        self.batch = min(max(round(_BATCH_BYTES / window_bytes), 2), 24)
        self._free, self._not_text, self._unspoken = np.zeros((3, *shapes["barred"]), np.float32)
        self._not_text[self.tokenizer.end + 1 :] = self._unspoken[self.tokenizer.end + 1 :] = (
            _BARRED
        )
        self._unspoken[json.loads((folder / "unspoken.json").read_bytes())] = _BARRED

    def encode(self, audio: Audio, *, hasty: bool = False) -> Encoded:
        short = round(min(max(audio.duration + _SILENCE, _SHORTEST), CONTEXT), 1)
        seconds = short if self._width <= SMALL else CONTEXT
        shapes = {port.name: port.shape for port in self._encoder.get_inputs()}
        mel = log_mel(audio.samples, shapes["mel"][1], seconds)[None]
        steps = [1 + (layer == self._thinning[hasty]) for layer in range(*shapes["steps"])]
        memory = self._encoder.run(None, {"mel": mel, "steps": np.array(steps, np.int64)})
        states = dict(zip(self._memory, memory, strict=True))
        return Encoded(states, audio.duration, self._width, max(steps))

    def languages(self, window: Encoded, parts: Sequence[Span]) -> NDArray:
        codes = list(self.tokenizer.languages.values())
        barred = self._free + _BARRED
        barred[codes] = 0
        heard = [frames_of(part, FRAME * window.step) for part in parts]
        unheard = _all_but(heard, _frames(window))[None, None]
        starts, given = [[self.tokenizer.start]] * len(parts), {**window.states, "unheard": unheard}
        return np.exp(self.run(given, starts, range(len(parts)), barred)[0][:, codes])

    def decode(self, windows: Sequence[Encoded], opening: list[int], beam: int) -> list[Decoded]:
        memory = _stacked(windows)
        rows = np.arange(len(windows))[:, None] * len(opening)
        asked = rows + np.array([opening.index(self.tokenizer.start), len(opening) - 1])
        rated, seen, past = self.run(memory, [opening] * len(windows), asked.ravel(), self._free)
        no_speech = np.exp(rated[::2, self.tokenizer.no_speech]).tolist()
        first = rated[1::2] + self._unspoken
        first[:, self.tokenizer.blank] = _BARRED
        first -= np.log(np.exp(first, dtype=np.float64).sum(axis=1, keepdims=True))
        trails = [_Trail([own], []) for own in seen] if beam == 1 else []
        steps = _Steps(self, memory, past, self._unspoken, first, trails)
        texts, decodings = search(steps, first, beam, self.tokenizer.end), []
        for at, (score, text) in enumerate(texts):
            aligned = None
            if trails and len(trails[at].log_probabilities) == len(text):
                edges = _edges(np.concatenate(trails[at].attention, axis=1), windows[at], opening)
                aligned = Aligned(edges, np.array(trails[at].log_probabilities))
            decodings.append(Decoded(text, score, no_speech[at], aligned))
        return decodings

    def go_on(
        self, window: Encoded, opening: list[int], before: list[int], count: int
    ) -> list[int]:
        given, tokens, past = opening + before, list[int](), None
        while len(tokens) < count:
            rated, _, past = self.run(
                window.states, [given], [len(given) - 1], self._unspoken, past
            )
            if (given := [int(rated.argmax())]) == [self.tokenizer.end]:
                break
            tokens += given
        return tokens

    def align(self, window: Encoded, opening: list[int], tokens: list[int]) -> Aligned:
        asked = np.arange(len(tokens)) + len(opening) - 1
        rated, attention, _ = self.run(window.states, [opening + tokens], asked, self._not_text)
        return Aligned(_edges(attention[0], window, opening), rated[np.arange(len(tokens)), tokens])

    def score(
        self, window: Encoded, opening: list[int], before: list[int], tokens: list[int]
    ) -> NDArray:
        asked = np.arange(len(tokens)) + len(opening + before) - 1
        rated = self.run(window.states, [opening + before + tokens], asked, self._not_text)[0]
        return rated[np.arange(len(tokens)), tokens]

    def run(
        self, memory: Arrays, tokens: Any, asked: Any, barred: NDArray, past: Arrays | None = None
    ) -> tuple[NDArray, NDArray, Arrays]:
        """Run the decoder once (see `write_decoder`). The last result is a new `past`."""
        tokens = np.asarray(tokens, np.int64)
        past = past or {n: np.repeat(empty, len(tokens), 0) for n, empty in self._no_past.items()}
        places = np.arange(tokens.shape[1]) + next(iter(past.values())).shape[2]
        given = {"tokens": tokens, "places": places, "asked": np.asarray(asked, np.int64)}
        given |= {
            "barred": barred,
            "unheard": np.zeros((1, 1, 1, memory["keys.0"].shape[-1]), np.float32),
        }
        rated, attention, *present = self._decoder.run(None, {**given, **memory, **past})
        return rated, attention, dict(zip(past, present, strict=True))


class _Trail(NamedTuple):
    """What a greedy search met in one window: enough to time its words with no second pass."""

    attention: list[NDArray]  # (heads, tokens, frames) for each step
    log_probabilities: list[float]


@dataclass
class _Steps:
    """The decoder's state between two tokens. It rearranges `_memory` in place."""

    _network: OnnxNetwork
    _memory: Arrays
    _past: Arrays
    _barred: NDArray
    _rated: NDArray  # by the last step
    _trails: list[_Trail]  # of the windows that go on; none under a beam

    def step(self, windows: Sequence[int], parents: Sequence[int], tokens: NDArray) -> NDArray:
        for place, source in enumerate(windows):
            for array in self._memory.values() if place != source else ():
                array[place] = array[source]
        self._memory = {name: array[: len(windows)] for name, array in self._memory.items()}
        if list(parents) != list(range(len(next(iter(self._past.values()))))):
            self._past = {name: array[parents] for name, array in self._past.items()}
        asked = np.arange(len(tokens))
        rated, attention, self._past = self._network.run(
            self._memory, tokens, asked, self._barred, self._past
        )
        self._trails = [self._trails[source] for source in windows if self._trails]
        for place, trail in enumerate(self._trails):
            trail.attention.append(attention[place])
            trail.log_probabilities.append(self._rated[windows[place], tokens[place, 0]])
        self._rated = rated
        return rated


def _edges(attention: NDArray, window: Encoded, opening: list[int]) -> NDArray:
    """Return the seconds between tokens, from attention of shape (heads, tokens, frames)."""
    frame = FRAME * window.step
    heard = attention[..., : max(round(window.duration / frame), 8)]
    return first_frames(heard, len(opening) - 1, window.step) * frame


def _frames(window: Encoded) -> int:
    return int(window.states["keys.0"].shape[-1])


def _all_but(kept: Sequence[slice], frames: int) -> NDArray:
    """Return for each slice a row of logits that hides the other frames."""
    rows = np.full((len(kept), frames), _BARRED, np.float32)
    for row, own in zip(rows, kept, strict=True):
        row[own] = 0
    return rows


def _stacked(windows: Sequence[Encoded]) -> Arrays:
    """Put windows in one batch. The shorter ones are padded with frames that are hidden."""
    longest = max(windows, key=_frames)
    own = [slice(_frames(window)) for window in windows]
    memory = {"unheard": _all_but(own, _frames(longest))[:, None, None]}
    for name, array in longest.states.items():
        memory[name] = np.zeros((len(windows), *array.shape[1:]), array.dtype)
        for row, window in zip(memory[name], windows, strict=True):
            row[tuple(map(slice, window.states[name].shape[1:]))] = window.states[name][0]
    return memory


def _session(path: Path, threads: int) -> Any:
    onnxruntime = onnx_runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # it would be planned anew for every length
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
