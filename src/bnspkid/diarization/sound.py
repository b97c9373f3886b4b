"""Finding speech among music, jingles, noise and silence."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Audio, Recording
from bnspkid.core.runtime import parallel_map, track
from bnspkid.core.timeline import Span
from bnspkid.embedding.network import load_once
from bnspkid.features.spectrum import FRAME_RATE
from bnspkid.features.texture import REACH, STEP, texture
from bnspkid.modeling.viterbi import runs, viterbi
from bnspkid.storage.models import SHIPPED, load_model

SOUND = SHIPPED / "sound.safetensors"
SONGS = SHIPPED / "songs.safetensors"  # knows singing, but takes more instruments for speech
CLASSES = ("speech", "music", "silence")  # speech over music is speech; noise is silence
STEP_RATE = FRAME_RATE // STEP

_BLOCK = 60  # seconds
_CHANGE = 6.0  # log-probability paid for each change of class
_SUREST = 4.0  # log-odds: no step counts for more in decoding
_LEANING = 1.5  # log-odds added to speech, which loud music under a voice would otherwise hide
_SHORTEST = 0.3  # seconds
_CONVINCING = 50.0  # log-odds, summed over its steps, by which speech stands without company
_SWELL = 15  # steps: music no longer than this inside speech is a bed that swells over the voice
_SAMPLE, _SAMPLES = 6.0, 4  # seconds of each part that tells a singer, and how many parts
_SUNG = 1.5  # how much likelier than speech music must be, since a loud bed passes for it
_CONTEXT = 1.2  # seconds on each side of such a part
_COMPANY = 5 * STEP_RATE  # steps


def block_rows(
    describe: Callable[[Audio], NDArray], recording: Recording, rate: int, task: str
) -> Iterator[NDArray]:
    """Apply a function that gives `rate` rows a second to a recording, a minute at a time."""

    def block(start: int) -> NDArray:
        margin = min(start, REACH)
        rows = describe(recording.crop(start - margin, start + _BLOCK + REACH))
        return rows[round(margin * rate) :][: _BLOCK * rate]

    starts = range(0, int(recording.duration) + 1, _BLOCK)
    yield from track(parallel_map(block, starts), task, len(starts))


def by_blocks(
    describe: Callable[[Audio], NDArray], recording: Recording, rate: int, task: str
) -> NDArray:
    """Put the `block_rows` of a recording end to end, without holding them twice."""
    empty, room = describe(recording.crop(0, 0)), (int(recording.duration) + _BLOCK) * rate
    rows, filled = np.empty((room, *empty.shape[1:]), empty.dtype), 0
    for part in block_rows(describe, recording, rate, task):
        rows[filled : filled + len(part)] = part
        filled += len(part)
    return rows[:filled]


def classify_sound(recording: Recording, *, model: Path = SOUND) -> dict[str, list[Span]]:
    """Cut a recording into "speech", "music" and "silence" by Viterbi decoding.

    >>> classify_sound(Audio(np.zeros(32_000)))
    {'speech': [], 'music': [], 'silence': [Span(start=0.0, end=1.9)]}
    """
    classify = partial(_log_posteriors, load_model(model, "sound")[0])
    scores = by_blocks(classify, recording, STEP_RATE, "Finding speech")
    # Speech is decoded against the other two together, so that doubt between them is not speech.
    path = _decode_speech(scores[:, 0] - np.logaddexp(scores[:, 1], scores[:, 2]))
    for first, last, state in runs(path):
        if state:
            kinds = viterbi(scores[first:last, 1:], _CHANGE) + 1
            between_words = first > 0 and last < len(path) and last - first <= _SWELL
            path[first:last] = 0 if between_words and (kinds == 1).all() else kinds
    spans: dict[str, list[Span]] = {name: [] for name in CLASSES}
    for first, last, kind in runs(path):
        spans[CLASSES[kind]].append(Span(first / STEP_RATE, last / STEP_RATE))
    return spans


def detect_speech(recording: Recording, *, model: Path = SOUND) -> list[Span]:
    """Return where somebody speaks, over music or not.

    >>> from bnspkid import read_audio
    >>> speech = detect_speech(read_audio("examples/newscast.opus").crop(20, 30))
    >>> sum(span.duration for span in speech) > 9
    True
    """
    speech = classify_sound(recording, model=model)["speech"]
    return [span for span in speech if span.duration > _SHORTEST - 1e-6]


def is_music(recording: Recording, spans: Sequence[Span], *, model: Path = SONGS) -> bool:
    """Tell whether some spans hold music, sung or not, more than speech. A sample is heard."""
    network, shares = load_once(load_model, model, "sound")[0], np.zeros(len(CLASSES))
    parts = [part for span in spans for part in _cut(span)]
    longest = sorted(parts, key=lambda part: -round(part.duration))[
        : max(len(parts) // 2, _SAMPLES)
    ]
    for part in longest[:: -(-len(longest) // _SAMPLES)]:
        lead = min(part.start, _CONTEXT)
        scores = _log_posteriors(network, recording.crop(part.start - lead, part.end + _CONTEXT))
        inside = scores[int(lead * STEP_RATE) :][: round(part.duration * STEP_RATE) + 1]
        shares += np.exp(inside).sum(axis=0)
    return bool(shares[CLASSES.index("music")] > _SUNG * shares[CLASSES.index("speech")])


def _cut(span: Span) -> list[Span]:
    return [
        Span(at, min(at + _SAMPLE, span.end)) for at in np.arange(span.start, span.end, _SAMPLE)
    ]


def _decode_speech(log_odds: NDArray) -> NDArray:
    """Return 0 for each step of speech, else 1.

    Doubtful speech far from any convincing speech is taken for a phrase of the music.
    """
    leaning = np.clip(log_odds + _LEANING, -_SUREST, _SUREST)
    path = viterbi(np.column_stack([leaning, np.zeros_like(leaning)]), _CHANGE)
    accompanied = np.zeros(len(path), bool)
    speech = [(first, last) for first, last, state in runs(path) if not state]
    for first, last in speech:
        if np.minimum(log_odds[first:last], 2 * _SUREST).sum() > _CONVINCING:
            accompanied[max(first - _COMPANY, 0) : last + _COMPANY] = True
    for first, last in speech:
        path[first:last] = not accompanied[first:last].any()
    return path


def _log_posteriors(network: Mapping[str, NDArray], audio: Audio) -> NDArray:
    """Run the perceptron on each 100 ms: (steps, classes)."""
    values = (texture(audio) - network["mean"]) / network["scale"]
    for layer in range(sum(name.startswith("bias") for name in network)):
        inputs = np.maximum(values, 0) if layer else values
        values = inputs @ network[f"weight{layer}"] + network[f"bias{layer}"]
    return values - np.logaddexp.reduce(values, axis=1, keepdims=True)
