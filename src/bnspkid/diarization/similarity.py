"""One scale of likeness for any voice model, length of speech and bandwidth.

The vector of a short piece is its speaker's vector plus noise, so its cosines shrink. As in
Spearman's correction for attenuation, dividing by the root of each side's reliability gives
what long pieces would score. What strangers score is then taken off, which is more when both
are on the telephone, or when all the recording's voices are alike. One voice comes out near 1, and
two near 0.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bnspkid.core.audio import Audio, Utterance, join
from bnspkid.core.errors import InputError, ModelError
from bnspkid.core.stages import Embedder
from bnspkid.features.channel import narrowness, telephone
from bnspkid.modeling.scatter import normalise_length

_ONSET = 0.25  # seconds of a piece that tell nothing of the voice
_SECONDS = 2.0  # of the pieces that calibrate
_PIECES = 4  # taken from each utterance
_UTTERANCES = 100  # more would change little
_SPEAKERS = 4  # the fewest that give a spread of scores
_TEMPER = 0.6  # on log-likelihood ratios, whose tails are heavier than the normal's
_LOOKALIKE = 0.47  # likeness of the most alike strangers in a show
_LEAST_THRESHOLD = 0.42  # a split only loses a name, where a merge gives a wrong one


@dataclass(frozen=True)
class VoiceScale:
    """What is known of a voice model's cosines."""

    stranger: float  # the mean cosine of two people's long speech
    telephone_stranger: float  # the same, with both on the telephone
    half_seconds: float  # the length at which half of a vector is noise
    noise: float  # the deviation of the likeness of two short pieces by strangers
    threshold: float  # the likeness that parts one voice from two

    @classmethod
    def of(cls, values: Mapping[str, float]) -> "VoiceScale":
        if set(values) != {field.name for field in fields(cls)}:
            raise ModelError("the calibration is not this diarizer's: run `bnspkid calibrate`")
        return cls(**values)

    @property
    def phrase_seconds(self) -> float:
        """The length of piece that tells a voice well enough."""
        return float(np.clip(round(1.6 * self.half_seconds) / 2, 1.5, 3))

    @property
    def telephone_loading(self) -> float:
        return max(self.telephone_stranger - self.stranger, 1e-6) ** 0.5

    def reliability(self, seconds: ArrayLike) -> NDArray:
        return np.divide(seconds, np.add(seconds, self.half_seconds))

    def describe(self, embedder: Embedder, pieces: Sequence[Audio]) -> tuple[NDArray, NDArray]:
        """Return each piece's voice, and its seconds of telling speech.

        A voice is the corrected vector and two loadings, whose products are what it scores with a
        stranger: for the telephone's band, and for all else. Voices can be averaged.
        """
        seconds = np.array([max(piece.duration - _ONSET, 0.05) for piece in pieces])
        vectors = _embed(embedder, pieces) / np.sqrt(self.reliability(seconds))[:, None]
        bands = [self.telephone_loading * narrowness(piece) for piece in pieces]
        usual = np.full(len(pieces), max(self.stranger, 0) ** 0.5)
        return np.c_[vectors, bands, usual].astype(np.float32), seconds

    def likeness(self, voices: NDArray, others: NDArray) -> NDArray:
        """Compare a voice, or rows of voices, with one or with rows of others."""
        stranger = np.minimum(voices[..., -2:] @ others[..., -2:].T, 0.95)
        return (voices[..., :-2] @ others[..., :-2].T - stranger) / (1 - stranger)

    def levelled(self, means: NDArray, seconds: ArrayLike) -> NDArray:
        """Shorten mean voices that are longer than so many seconds should leave them.

        A steady voice has less noise than was allowed for, and would seem more like everybody.
        """
        power = np.square(means[..., :-2]).sum(axis=-1) * self.reliability(seconds)
        means = means.copy()
        means[..., :-2] /= np.sqrt(np.maximum(power, 1))[..., None]
        return means

    def log_ratio(self, likeness: NDArray, seconds: ArrayLike, others: ArrayLike) -> NDArray:
        """Return the log-likelihood ratio of one voice to two, heard for so many seconds each.

        Likeness is taken to be normal about 0 for two voices, and about twice the threshold for
        one. Its variance is that of long speech divided by the two reliabilities.
        """
        variance = (self.noise * self.reliability(_SECONDS - _ONSET)) ** 2
        precision = self.reliability(seconds) * self.reliability(others) / variance
        return _TEMPER * 2 * self.threshold * precision * (likeness - self.threshold)

    def company(self, voices: NDArray, seconds: NDArray) -> NDArray:
        """Return each of a recording's voices' second loading, from how it scores with the rest.

        People who share a language, a studio or a manner sound alike to a voice model. The
        calibration's own figure counts as one more voice.
        """
        cosines = voices[:, :-2] @ voices[:, :-2].T - np.outer(voices[:, -2], voices[:, -2])
        weights = self.reliability(seconds) * (1 - np.eye(len(voices)))
        total = (weights * cosines.clip(0)).sum(axis=1) + max(self.stranger, 0)
        return np.sqrt(total / (weights.sum(axis=1) + 1))


def fit_scale(embedder: Embedder, speech: Sequence[Utterance]) -> dict[str, float]:
    """Fit a scale from pieces of one utterance against each other, and against other people's."""
    usable = [utterance for utterance in speech if utterance.duration >= _PIECES * _SECONDS]
    usable = usable[:: -(-len(usable) // _UTTERANCES) or 1]
    speakers = np.array([utterance.speaker for utterance in usable])
    if len(set(speakers)) < _SPEAKERS:
        raise InputError(
            f"calibration needs {_SPEAKERS} people with {_PIECES * _SECONDS:g} s of speech in one "
            f"recording, and found {len(set(speakers))}: add more voices"
        )
    pieces = [piece for utterance in usable for piece in _pieces(utterance)]
    same, other = _cosines(_embed(embedder, pieces), speakers)
    gap = same - other.mean()
    if not gap > max(other.std() / 4, 1e-6):
        raise ModelError("the voice model does not tell these people apart: check it and the clips")
    _, phone_other = _cosines(_embed(embedder, list(map(telephone, pieces))), speakers)
    stranger = other.mean() / same
    # A model that is unsteady from piece to piece drifts as far with mood and room.
    drifted = gap / (1 - other.mean())
    scale = VoiceScale(
        stranger=stranger,
        telephone_stranger=np.clip(phone_other.mean() / same, stranger, (1 + stranger) / 2),
        half_seconds=(_SECONDS - _ONSET) * max(1 / same - 1, 1e-3),
        noise=other.std() / gap,
        threshold=max((_LOOKALIKE + drifted) / 2, _LEAST_THRESHOLD),
    )
    return {name: round(float(value), 4) for name, value in asdict(scale).items()}


def _cosines(vectors: NDArray, speakers: NDArray) -> tuple[float, NDArray]:
    """Return the mean cosine within an utterance, and (pairs, pieces, pieces) across people."""
    cosines = (vectors @ vectors.T).reshape(len(speakers), _PIECES, -1, _PIECES).swapaxes(1, 2)
    within = np.einsum("aapq->apq", cosines)[:, ~np.eye(_PIECES, dtype=bool)]
    return float(within.mean()), cosines[speakers[:, None] != speakers]


def _embed(embedder: Embedder, pieces: Sequence[Audio]) -> NDArray:
    vectors = np.asarray(embedder.embed(pieces), np.float64)
    if vectors.ndim != 2 or len(vectors) != len(pieces) or not np.isfinite(vectors).all():
        raise ModelError(f"{type(embedder).__name__} must give one row of finite numbers a piece")
    return normalise_length(vectors)


def _pieces(utterance: Utterance) -> list[Audio]:
    whole = join(utterance.speech)
    starts = np.linspace(0, whole.duration - _SECONDS, _PIECES).tolist()
    return [Audio(whole.crop(start, start + _SECONDS).samples.copy()) for start in starts]
