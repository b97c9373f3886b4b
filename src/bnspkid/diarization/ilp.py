"""SODA's diarizer: BIC clusters, joined by integer linear programming on their i-vectors."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Audio, Recording, Utterance, join
from bnspkid.core.errors import InputError, ModelError
from bnspkid.core.runtime import track
from bnspkid.core.stages import Embedder
from bnspkid.core.timeline import Turn
from bnspkid.diarization.classic import BicDiarizer
from bnspkid.diarization.clr import reduce_speakers
from bnspkid.diarization.frames import by_speaker, read_cepstra, relabel
from bnspkid.diarization.resegmentation import resegment
from bnspkid.modeling.ilp import cluster_ilp
from bnspkid.modeling.scatter import normalise_length

_HEARD = 120.0  # seconds of each cluster, from its longest turns
_PIECE = 20.0  # seconds, the most of a calibration piece
_LEAST_PIECE = 3.0
_UTTERANCES = 200  # more would change the threshold little
_STRANGER_ODDS = 30  # of two clusters of a show being two people, times the cost of joining them


@dataclass(frozen=True, kw_only=True)
class IlpDiarizer:
    """Speech detection, BIC segmentation and clustering, Viterbi decoding, ILP, Viterbi again.

    The distance is 1 - cosine. On an i-vector model's vectors, whitened within speakers and of
    unit length, that is half the squared Mahalanobis distance. `calibration` holds δ as
    `threshold` (Dupuy et al. 2014).

    >>> from bnspkid import read_audio
    >>> audio = read_audio("examples/newscast.opus")
    >>> from bnspkid.embedding.ivector import IVectorEmbedder
    >>> diarizer = IlpDiarizer(embedder=IVectorEmbedder(), calibration={"threshold": 0.6})
    >>> len({turn.speaker for turn in diarizer.diarize(audio, speakers=3)})
    3
    """

    embedder: Embedder
    calibration: Mapping[str, float] | None = None

    def __post_init__(self) -> None:
        if self.calibration is not None and set(self.calibration) != {"threshold"}:
            raise ModelError("ilp: the calibration must hold a threshold: run `bnspkid calibrate`")

    def diarize(self, recording: Recording, *, speakers: int | None = None) -> Sequence[Turn]:
        """Return turns; there are `speakers` speakers if the speech has that many segments."""
        if self.calibration is None:
            raise ModelError("ilp has no threshold for this voice model: run `bnspkid calibrate`")
        if speakers is not None and speakers < 1:
            raise InputError(f"the number of speakers must be 1 or more, not {speakers}")
        bic, least = BicDiarizer(clr_rounds=0), speakers or 1
        turns = bic.diarize(recording)
        if len(by_speaker(turns)) < least:
            return bic.diarize(recording, speakers=speakers)
        turns = self.cluster(recording, turns, self.calibration["threshold"], least=least)
        cepstra = read_cepstra(recording)
        if speakers and len(by_speaker(turns)) > speakers:
            turns = reduce_speakers(cepstra, turns, speakers)
        if len(by_speaker(decoded := resegment(cepstra, turns))) >= least:
            turns = decoded
        return relabel(turns, {old: f"speaker#{n}" for n, old in enumerate(by_speaker(turns), 1)})

    def cluster(
        self, recording: Recording, turns: Sequence[Turn], threshold: float, *, least: int = 1
    ) -> tuple[Turn, ...]:
        """Join the speakers of the turns; the threshold falls if fewer than `least` are left."""
        clusters = by_speaker(turns)
        speech = (_longest(recording, own) for own in track(clusters.values(), "Measuring voices"))
        distances = self._distances(speech)
        for lowered in [*np.linspace(threshold, 0, 20), -1.0]:
            centres = cluster_ilp(distances, lowered)
            if len(set(centres)) >= least:
                break
        labels = list(clusters)
        return relabel(turns, {old: labels[at] for old, at in zip(labels, centres, strict=True)})

    def calibrate(self, speech: Sequence[Utterance]) -> dict[str, float]:
        """Find the δ that best parts two ends of one utterance from two people's speech."""
        usable = [utterance for utterance in speech if utterance.duration >= 2 * _LEAST_PIECE]
        usable = usable[:: -(-len(usable) // _UTTERANCES) or 1]
        people = np.array([utterance.speaker for utterance in usable]).repeat(2)
        if len(set(people)) < 2:
            raise InputError(
                f"calibration needs two people or more with {2 * _LEAST_PIECE:.0f} s of speech in "
                "one recording, better twenty: add more voices"
            )
        distances = self._distances(end for utterance in usable for end in _ends(utterance))
        same = np.sort(distances.diagonal(1)[::2])
        other = np.sort(distances[people[:, None] != people])
        points = np.unique(np.concatenate([same, other]))
        cuts = (points[1:] + points[:-1]) / 2
        if not len(cuts):
            raise ModelError("the voice model does not tell these people apart")
        split = 1 - np.searchsorted(same, cuts) / len(same)
        joined = np.searchsorted(other, cuts) / len(other)
        return {"threshold": float(cuts[np.argmin(split + _STRANGER_ODDS * joined)])}

    def _distances(self, speech: Iterator[Audio]) -> NDArray:
        vectors = normalise_length(np.array([self.embedder.embed([piece])[0] for piece in speech]))
        return 1 - np.atleast_2d(vectors @ vectors.T)


def _longest(recording: Recording, turns: Sequence[Turn]) -> Audio:
    pieces, left = [], _HEARD
    for turn in sorted(turns, key=lambda turn: -turn.duration):
        if left > 0:
            pieces.append(recording.crop(turn.start, min(turn.end, turn.start + left)))
            left -= turn.duration
    return join(pieces)


def _ends(utterance: Utterance) -> tuple[Audio, Audio]:
    whole = join(utterance.speech)
    seconds = min(whole.duration / 2, _PIECE)
    return whole.crop(0, seconds), whole.crop(whole.duration - seconds, whole.duration)
