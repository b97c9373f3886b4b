"""The neural chain: segmentation, a few voice vectors a turn, and clustering."""

from collections.abc import Mapping, Sequence
from itertools import chain, groupby
from pathlib import Path
from typing import Literal

import numpy as np

from bnspkid.core.audio import Recording, Utterance
from bnspkid.core.errors import InputError, ModelError
from bnspkid.core.stages import Embedder
from bnspkid.core.timeline import Span, Turn, join_turns
from bnspkid.core.vectors import NO_VECTORS, VoiceVectors
from bnspkid.diarization.listening import Listener
from bnspkid.diarization.phrases import Phrase, cut_phrases, join_phrases
from bnspkid.diarization.segmentation import NOBODY, segment
from bnspkid.diarization.similarity import VoiceScale, fit_scale
from bnspkid.diarization.sound import is_music
from bnspkid.diarization.speakers import find_speakers
from bnspkid.storage.hub import SEGMENTATION

_SHORTEST = 0.3  # seconds of a recording that can hold a word


class NeuralDiarizer:
    """Find who speaks when, overlaps included, with any calibrated embedder.

    `segmentation` is a local ONNX file of segmentation-3.0, in place of the hub's.
    `precision` is that of its LSTMs on a processor; a GPU always uses float32.

    >>> from bnspkid.embedding.ivector import IVectorEmbedder
    >>> from bnspkid.formats.audio import read_audio
    >>> from bnspkid.storage.models import SHIPPED, load_model
    >>> _, stored = load_model(SHIPPED / "calibrations/builtin.neural.safetensors", "calibration")
    >>> diarizer = NeuralDiarizer(embedder=IVectorEmbedder(), calibration=stored["values"])
    >>> turns = diarizer.diarize(read_audio("examples/newscast.opus"))  # doctest: +SKIP
    """

    def __init__(
        self,
        *,
        embedder: Embedder,
        calibration: Mapping[str, float] | None = None,
        segmentation: Path | None = None,
        precision: Literal["int8", "float32"] = "int8",
    ) -> None:
        if segmentation is not None and not segmentation.is_file():
            raise ModelError(f"{segmentation}: no such model file")
        self.embedder = embedder
        self.calibration = calibration
        self.segmentation = segmentation
        self.precision = precision

    def prepare(self) -> Path:
        """Return the segmentation model, downloading it the first time."""
        try:
            return self.segmentation or SEGMENTATION.fetch()
        except ModelError as error:
            raise ModelError(f"{error}; `--config classic` and `--turns` need none") from error

    def calibrate(self, speech: Sequence[Utterance]) -> dict[str, float]:
        """Fit the embedder's scale and threshold. One clip for each of a few people will do."""
        return fit_scale(self.embedder, speech)

    def diarize(self, recording: Recording, *, speakers: int | None = None) -> Sequence[Turn]:
        return self.listen(recording, speakers=speakers)[0]

    def listen(
        self, recording: Recording, *, speakers: int | None = None
    ) -> tuple[Sequence[Turn], VoiceVectors, Sequence[Span]]:
        """Return the turns, the voice vectors that it took to find them, and what was sung."""
        if self.calibration is None:
            raise ModelError("this voice model has no calibration: run `bnspkid calibrate`")
        if speakers is not None and speakers < 1:
            raise InputError(f"the number of speakers must be 1 or more, not {speakers}")
        scale = VoiceScale.of(self.calibration)
        if recording.duration < _SHORTEST:
            return (), NO_VECTORS, ()
        tracks = segment(recording, self.prepare(), int8=self.precision == "int8")
        phrases = _spoken(recording, cut_phrases(tracks, scale.phrase_seconds))
        if not phrases:
            return (), NO_VECTORS, ()
        listener = Listener(recording, phrases, self.embedder, scale)
        labels = find_speakers(listener, speakers, lambda own: is_music(recording, _spans(own)))
        rows = np.flatnonzero(labels != NOBODY)
        turns = join_phrases([phrases[row] for row in rows], labels[rows], tracks)
        sung = _spans([phrases[row] for row in np.flatnonzero(labels == NOBODY)])
        return turns, listener.vectors(rows), sung


def _spoken(recording: Recording, phrases: Sequence[Phrase]) -> list[Phrase]:
    """Drop the turns that the network doubts, if they are music. Faint speech stays."""
    turns = (list(turn) for _, turn in groupby(phrases, lambda phrase: phrase.turn))
    kept = (t for t in turns if any(p.sure for p in t) or not is_music(recording, _spans(t)))
    return list(chain.from_iterable(kept))


def _spans(phrases: Sequence[Phrase]) -> Sequence[Span]:
    return join_turns(Turn(phrase.start, phrase.end, "") for phrase in phrases)
