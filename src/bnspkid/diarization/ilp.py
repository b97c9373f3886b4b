"""SODA's diarizer: BIC clusters, joined by integer linear programming on their i-vectors."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Audio, Recording, Utterance, join
from bnspkid.core.errors import InputError, ModelError
from bnspkid.core.runtime import track
from bnspkid.core.stages import Embedder
from bnspkid.core.timeline import Span, Turn
from bnspkid.diarization.bic import cluster_bic, segment_bic
from bnspkid.diarization.classic import BicDiarizer
from bnspkid.diarization.clr import reduce_speakers
from bnspkid.diarization.frames import by_speaker, read_cepstra, relabel
from bnspkid.diarization.resegmentation import resegment
from bnspkid.modeling.ilp import cluster_ilp
from bnspkid.modeling.scatter import normalise_length

# λ of the usual BIC, which makes longer clusters than the segmental one, and so surer i-vectors.
_PENALTY = 3.0
_HEARD = 120.0  # seconds of each cluster, from its longest turns
_LEAST_PIECE = 3.0
_UTTERANCES = 200  # more would change the threshold little
_CAST = 8  # utterances in a show made for calibration
_TRIED = 50  # thresholds
_TIE = 0.01  # of the speech: thresholds whose errors differ by less are as good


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
        bic = BicDiarizer(clr_rounds=0, segmental_bic=False, cluster_penalty=_PENALTY)
        least = speakers or 1
        turns = bic.diarize(recording)
        if len(by_speaker(turns)) < least:
            return bic.diarize(recording, speakers=speakers)
        turns = self.cluster(recording, turns, self.calibration["threshold"], least=least)
        cepstra = bic.cepstra(recording)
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
        """Fit δ on shows made of `speech`: of those that err least, the one that counts best.

        Each utterance is first cut into BIC clusters, as `diarize` would find it. Those differ
        in their sound, and lie much farther apart than two long pieces of one voice do.
        """
        usable = [utterance for utterance in speech if utterance.duration >= 2 * _LEAST_PIECE]
        usable = usable[:: -(-len(usable) // _UTTERANCES) or 1]
        if len({utterance.speaker for utterance in usable}) < 2:
            raise InputError(
                f"calibration needs two people or more with {2 * _LEAST_PIECE:.0f} s of speech in "
                "one recording, better twenty: add more voices"
            )
        count = max(len(usable) // _CAST, 1)
        shows = [self._show(usable[at::count]) for at in track(range(count), "Calibrating")]
        farthest = np.median(
            np.concatenate([apart[seconds @ seconds.T == 0] for apart, seconds in shows])
        )
        if not farthest > 1e-6:
            raise ModelError("the voice model does not tell these people apart")
        tried = np.linspace(0, farthest, _TRIED)
        errors, excess = np.sum([list(_outcomes(*show, tried)) for show in shows], axis=0).T
        good = errors <= errors.min() + _TIE * sum(seconds.sum() for _, seconds in shows)
        miscount = np.where(good, abs(excess), np.inf)
        return {"threshold": float(np.median(tried[miscount == miscount.min()]))}

    def _show(self, speech: Sequence[Utterance]) -> tuple[NDArray, NDArray]:
        """Return the distances between clusters, and their (clusters, people) seconds."""
        pieces = [(each.speaker, piece) for each in speech for piece in _bic_clusters(each)]
        people = np.array([person for person, _ in pieces])
        seconds = np.array([[piece.duration] for _, piece in pieces])
        distances = self._distances(piece for _, piece in pieces)
        return distances, seconds * (people[:, None] == np.unique(people))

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


def _bic_clusters(utterance: Utterance) -> list[Audio]:
    """Cut one person's speech as the first steps would; if they leave it whole, in two."""
    sound = join(utterance.speech).crop(0, _HEARD)
    cepstra, whole = read_cepstra(sound), Span(0, sound.duration)
    clusters = by_speaker(
        cluster_bic(cepstra, segment_bic(cepstra, [whole]), penalty=_PENALTY, segmental=False)
    )
    if len(clusters) < 2:
        return [sound.crop(0, whole.end / 2), sound.crop(whole.end / 2, whole.end)]
    return [_longest(sound, turns) for turns in clusters.values()]


def _outcomes(
    distances: NDArray, seconds: NDArray, thresholds: NDArray
) -> Iterator[tuple[float, int]]:
    """Yield at each rising threshold the seconds confused, and the speakers found in excess."""
    from scipy.optimize import linear_sum_assignment

    shared, people = seconds, seconds.shape[1]
    for threshold in thresholds:
        if len(shared) > people / 2:  # with fewer, it only gets worse, and the solver slow
            centres = cluster_ilp(distances, threshold)
            shared = (np.unique(centres)[:, None] == centres) @ seconds
        right = shared[linear_sum_assignment(shared, maximize=True)].sum()
        yield shared.sum() - right, len(shared) - people
