"""Choosing which phrases to embed: few where one voice goes on, more where there is doubt."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Recording, join
from bnspkid.core.runtime import parallel_map, track
from bnspkid.core.stages import Embedder
from bnspkid.core.vectors import VoiceVectors
from bnspkid.diarization.phrases import Phrase
from bnspkid.diarization.similarity import VoiceScale
from bnspkid.modeling.scatter import normalise_length

_RISK = 0.4  # changes of speaker to be expected between two samples of a turn, at most
_LAST_RISK = 0.08  # the same, between its last sample and its end
_AGREE = 2.0  # log-likelihood ratio of two samples that have nobody else between them
_KNOWN = 20.0  # seconds that tell a speaker from all others
_SHARED = 0.15  # what a second tells of a voice while another speaks over it
_BATCH = 4  # pieces given to a thread at once


class Listener:
    """Embeds phrases as they are needed. It has a row for each, of zeros until it is heard."""

    def __init__(
        self, recording: Recording, phrases: Sequence[Phrase], embedder: Embedder, scale: VoiceScale
    ) -> None:
        self.phrases, self.scale = phrases, scale
        self.voices: NDArray = np.zeros((len(phrases), 0), np.float32)  # see `VoiceScale.describe`
        self.seconds: NDArray = np.zeros(len(phrases))  # of telling speech
        self._recording, self._embedder = recording, embedder
        rows = range(len(phrases))
        self.turns = [list(turn) for _, turn in groupby(rows, lambda row: phrases[row].turn)]

    def sample_turns(self) -> None:
        """Hear each turn's start, and again as often as its speaker may have changed."""
        self._hear([row for turn in self.turns for row in self._samples(turn)])

    def sample_speakers(self, labels: NDArray) -> None:
        """Hear more of the speakers who have been heard little."""
        wanted: list[int] = []
        lengths = np.array([phrase.duration for phrase in self.phrases])
        for label in np.unique(labels):
            own = labels == label
            unheard = np.flatnonzero(own & (self.seconds == 0))
            lacking = (_KNOWN - self.seconds[own].sum()) / lengths[own].mean()
            count = int(np.clip(np.ceil(lacking), 0, len(unheard)))
            wanted += unheard[np.linspace(0, len(unheard) - 1, count).astype(int)].tolist()
        self._hear(wanted)

    def means(self, labels: NDArray) -> tuple[NDArray, NDArray]:
        """Return each speaker's mean voice, and the seconds that it rests on."""
        seconds = np.bincount(labels, self.seconds)
        sums = np.zeros((len(seconds), self.voices.shape[1]), np.float32)
        np.add.at(sums, labels, self.voices * self.seconds[:, None].astype(np.float32))
        return sums / seconds.clip(1e-6)[:, None].astype(np.float32), seconds

    def adapt(self, labels: NDArray) -> None:
        """Learn from a first labelling what each voice scores with this recording's strangers."""
        means, seconds = self.means(labels)
        self.voices[:, -1] = self.scale.company(self.scale.levelled(means, seconds), seconds)[
            labels
        ]

    def vectors(self, rows: NDArray) -> VoiceVectors:
        """Return the vectors of those of the phrases that were heard with nobody else."""
        heard = [row for row in rows if self.seconds[row] and self.phrases[row].alone]
        speech = (self.phrases[row].speech for row in heard)
        spans = [(own[0].start, own[-1].end) for own in speech]
        vectors, bands = normalise_length(self.voices[heard, :-2]), self.voices[heard, -2]
        return VoiceVectors(
            np.reshape(spans, (-1, 2)), vectors, bands / self.scale.telephone_loading
        )

    def _samples(self, turn: list[int]) -> Iterator[int]:
        risk = np.inf
        for row in turn:
            risk += self.phrases[row].change
            if risk > (_LAST_RISK if row == turn[-1] else _RISK):
                risk = 0
                yield row

    def _hear(self, wanted: list[int]) -> None:
        """Embed the phrases, then bisect between samples that disagree until they are adjacent."""
        while wanted:
            batches = [wanted[at : at + _BATCH] for at in range(0, len(wanted), _BATCH)]
            results = parallel_map(self._describe, batches)
            for rows, voices, seconds in track(results, "Telling voices apart", len(batches)):
                if not self.voices.size:
                    self.voices = np.zeros((len(self.phrases), voices.shape[1]), np.float32)
                self.voices[rows], self.seconds[rows] = voices, seconds
            wanted = [row for turn in self.turns for row in self._doubts(turn)]

    def _doubts(self, turn: list[int]) -> Iterator[int]:
        voices, seconds = self.voices, self.seconds
        for a, b in pairwise(row for row in turn if seconds[row]):
            if b - a > 1:
                likeness = self.scale.likeness(voices[a], voices[b])
                if self.scale.log_ratio(likeness, seconds[a], seconds[b]) < _AGREE:
                    yield (a + b) // 2

    def _describe(self, rows: list[int]) -> tuple[list[int], NDArray, NDArray]:
        crop = self._recording.crop
        pieces = [join([crop(s.start, s.end) for s in self.phrases[row].speech]) for row in rows]
        voices, seconds = self.scale.describe(self._embedder, pieces)
        return rows, voices, seconds * [1 if self.phrases[row].alone else _SHARED for row in rows]
