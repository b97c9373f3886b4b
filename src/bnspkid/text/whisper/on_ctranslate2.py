"""Whisper on CTranslate2: for a GPU, and for models that come in that library's format."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Audio
from bnspkid.core.timeline import Span
from bnspkid.embedding.cuda import preload_cublas_12
from bnspkid.text.whisper.network import CONTEXT, FRAME, Aligned, Decoded, Encoded, frames_of
from bnspkid.text.whisper.spectrogram import log_mel
from bnspkid.text.whisper.tokenizer import Tokenizer
from bnspkid.text.whisper.weights import tokenizer_file
from bnspkid.text.whisper.windows import WINDOW

_PRECISIONS = {"cpu": ("int8", "float32"), "cuda": ("float16", "int8_float32", "float32")}
_BATCH = {"cpu": 4, "cuda": 12}


class CTranslate2Network:
    def __init__(self, folder: Path, *, device: str, threads: int) -> None:
        if device == "cuda" and not ctranslate2.get_cuda_device_count():
            raise RuntimeError("no CUDA device is found: check the driver, or use --device cpu")
        if device == "cuda":
            preload_cublas_12()
        supported = ctranslate2.get_supported_compute_types(device)
        precision = next(kind for kind in _PRECISIONS[device] if kind in supported)
        self._model = ctranslate2.models.Whisper(
            str(folder), device, compute_type=precision, intra_threads=threads
        )
        size = 51766 + self._model.num_languages if self._model.is_multilingual else 51864
        self.tokenizer = Tokenizer(tokenizer_file(folder, size))
        self.window, self.batch = WINDOW, _BATCH[device]
        end, last = self.tokenizer.end, self.tokenizer.no_times
        self._barred = [*self.tokenizer.unspoken(), *range(end + 1, last + 1)]

    def encode(self, audio: Audio, *, hasty: bool = False) -> Encoded:
        mel = _stored(log_mel(audio.samples, self._model.n_mels, CONTEXT)[None])
        states = np.array(self._model.encode(mel, to_cpu=True))
        return Encoded(states, audio.duration, states.shape[-1])

    def languages(self, window: Encoded, parts: Sequence[Span]) -> NDArray:
        # The library wants whole windows, and to attend to a part is to attend to copies of it.
        copies = [np.resize(window.states[0, frames_of(p)], window.states.shape) for p in parts]
        ranked = map(dict, self._model.detect_language(_stored(np.concatenate(copies))))
        codes = [f"<|{code}|>" for code in self.tokenizer.languages]
        return np.array([[rated.get(code, 0.0) for code in codes] for rated in ranked])

    def decode(self, windows: Sequence[Encoded], opening: list[int], beam: int) -> list[Decoded]:
        results = self._model.generate(
            _stored(np.concatenate([window.states for window in windows])),
            [opening] * len(windows),
            beam_size=beam,
            suppress_tokens=self._barred,
            return_scores=True,
            return_no_speech_prob=True,
        )
        return [
            Decoded(
                [token for token in result.sequences_ids[0] if token < self.tokenizer.end],
                result.scores[0],
                result.no_speech_prob,
            )
            for result in results
        ]

    def go_on(
        self, window: Encoded, opening: list[int], before: list[int], count: int
    ) -> list[int]:
        return self.decode([window], opening + before, 1)[0].tokens[len(before) :][:count]

    def align(self, window: Encoded, opening: list[int], tokens: list[int]) -> Aligned:
        length = max(round(2 * window.duration / FRAME), 16)
        (result,) = self._model.align(_stored(window.states), opening[:-1], [tokens], length)
        rows, frames = np.array(result.alignments).T
        firsts = np.minimum(np.searchsorted(rows, np.arange(len(tokens) + 1)), len(rows) - 1)
        probabilities = np.maximum(result.text_token_probs, 1e-20)
        return Aligned(frames[firsts] * FRAME, np.log(probabilities))

    def score(
        self, window: Encoded, opening: list[int], before: list[int], tokens: list[int]
    ) -> NDArray:
        return self.align(window, opening, before + tokens).log_probabilities[len(before) :]


def _stored(array: NDArray) -> Any:
    return ctranslate2.StorageView.from_array(np.ascontiguousarray(array))
