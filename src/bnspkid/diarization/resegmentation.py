"""Viterbi resegmentation: moving turn edges, and finding short turns, with a mixture a speaker."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.timeline import Span, Turn
from bnspkid.diarization.frames import Frames, by_speaker, gather
from bnspkid.diarization.sound import STEP_RATE
from bnspkid.features.texture import STEP
from bnspkid.modeling.gmm import GMM
from bnspkid.modeling.viterbi import runs, viterbi

_COMPONENTS = 32  # of a speaker's mixture
_RELEVANCE = 8.0
_ITERATIONS = 2  # of MAP adaptation
_HEARD = 60  # seconds of each speaker that train their mixture
_STRIDE = 2  # frames from one that is scored to the next; neighbours overlap by more than half
_BLOCK = 600  # steps decoded at once
_MARGIN = 30  # steps decoded with a block on each side, for its edges to be right
_NEARBY = 3000  # steps around a block in which a speaker must talk to be a candidate in it
_KEPT = 400  # mixtures in memory; ten hours have thousands of BIC clusters
_FLOOR = 1e-3  # of a speaker's posterior, so that an odd frame does not rule them out
_SHORTEST = 7  # steps in a turn
_PAUSE = 0.5  # share of the penalty that a change costs in a pause


def resegment(
    cepstra: Frames,
    turns: Sequence[Turn],
    *,
    speech: Sequence[Span] | None = None,
    penalty: float = 60.0,
) -> tuple[Turn, ...]:
    """Give each 100 ms of speech to its likeliest speaker; a change costs `penalty`.

    The turns train the speakers' mixtures, and are the `speech` unless that is given. A speaker
    whom others explain better everywhere disappears.

    >>> from bnspkid import read_audio
    >>> from bnspkid.diarization import read_cepstra
    >>> cepstra = read_cepstra(read_audio("examples/newscast.opus"))
    >>> turns = [Turn(3, 18, "a"), Turn(19, 44, "b")]
    >>> resegment(cepstra, turns, speech=[Span(3, 57)])[-1].speaker  # the anchor is back
    'a'
    """
    speakers = list(by_speaker(turns).values())
    labels, spoken = np.full(len(cepstra) // STEP, -1), np.zeros(len(cepstra) // STEP, bool)
    for label, own in enumerate(speakers):
        _paint(labels, own, label)
    _paint(spoken, turns if speech is None else speech, True)
    if not _present(labels):
        return ()
    common = GMM(_COMPONENTS, iterations=0).fit(gather(cepstra, sorted(turns), seconds=5 * _HEARD))
    mixture_of = lru_cache(_KEPT)(lambda label: _adapted(common, cepstra, speakers[label]))
    decoded = np.full_like(labels, -1)
    for first in range(0, len(labels), _BLOCK):
        nearby = _present(labels[max(first - _NEARBY, 0) : first + _BLOCK + _NEARBY])
        steps = np.arange(max(first - _MARGIN, 0), min(first + _BLOCK + _MARGIN, len(labels)))
        steps = steps[spoken[steps]]
        if len(steps) and nearby:
            path = _decode(cepstra, steps, {label: mixture_of(label) for label in nearby}, penalty)
            inside = (steps >= first) & (steps < first + _BLOCK)
            decoded[steps[inside]] = path[inside]
    return tuple(
        Turn(start / STEP_RATE, end / STEP_RATE, speakers[label][0].speaker)
        for start, end, label in runs(decoded)
        if label >= 0
    )


def _paint(steps: NDArray, spans: Iterable[Span], value: int) -> None:
    for span in spans:
        first, last = (max(round(time * STEP_RATE), 0) for time in (span.start, span.end))
        steps[first:last] = value


def _present(labels: NDArray) -> list[int]:
    return np.unique(labels[labels >= 0]).tolist()


def _adapted(common: GMM, cepstra: Frames, turns: Sequence[Turn]) -> GMM:
    """Adapt the mixture of the whole show to one speaker, so that few frames cannot overfit."""
    frames, mixture = gather(cepstra, turns, seconds=_HEARD)[::_STRIDE], common
    for _ in range(_ITERATIONS):
        data = mixture.statistics(frames)
        counts = data.zeroth + _RELEVANCE * _COMPONENTS * common.weights_
        adapted = common.adapt(data, relevance=_RELEVANCE, variances=True).to_arrays()
        mixture = GMM.from_arrays({**adapted, "weights": counts / counts.sum()})
    return mixture


def _decode(
    cepstra: Frames, steps: NDArray, mixtures: Mapping[int, GMM], penalty: float
) -> NDArray:
    block = cepstra[steps[0] * STEP : (steps[-1] + 1) * STEP]
    frames = block[((steps - steps[0])[:, None] * STEP + np.arange(0, STEP, _STRIDE)).ravel()]
    # Pooled, the mixtures are scored in one product; a speaker's posterior is their share of it.
    posteriors = GMM.concatenate(list(mixtures.values())).predict_proba(frames)
    shares = posteriors.reshape(-1, _COMPONENTS) @ np.ones(_COMPONENTS, np.float32)
    scores = _STRIDE * np.log(shares + _FLOOR).reshape(len(steps), -1, len(mixtures)).sum(axis=1)
    prices = np.where(np.diff(steps, prepend=steps[0]) > 1, _PAUSE * penalty, penalty)
    return np.array(list(mixtures))[_absorb_blips(viterbi(scores, prices), scores)]


def _absorb_blips(path: NDArray, scores: NDArray) -> NDArray:
    """Give a run too short to be a turn, such as two voices at once, to the likelier neighbour."""
    for first, last, _ in runs(path):
        neighbours = path[[at for at in (first - 1, last) if 0 <= at < len(path)]]
        if last - first < _SHORTEST and len(neighbours) and path[first] not in neighbours:
            path[first:last] = neighbours[scores[first:last, neighbours].sum(axis=0).argmax()]
    return path
