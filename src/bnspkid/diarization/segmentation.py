"""Who speaks in each frame, as tracks: voices followed for as long as they keep speaking.

The network (Plaquet and Bredin 2023) tells up to three speakers apart within ten seconds.
Its windows overlap a little, and by half where it is in doubt. A voice that two of them hear at
once is one track.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count, pairwise, permutations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import RATE, Recording
from bnspkid.core.errors import ModelError
from bnspkid.core.runtime import parallel_map, runtime, track
from bnspkid.diarization.pyannet import load_pyannet
from bnspkid.embedding.network import Network, load_once
from bnspkid.storage.digests import file_digest
from bnspkid.storage.hub import SEGMENTATION

WINDOW = 10 * RATE  # samples
FRAMES = 589  # in a window
STEP = 270 / RATE  # seconds from one frame to the next
OFFSET = 360 / RATE  # where the first frame's step begins: it is centred on sample 495
NOBODY = -1

_BATCH = 8  # windows; fixed, since int8 takes its scales from the whole batch
_HOP = 533  # frames from window to window: 9 s
_LINK = 0.2 / STEP  # frames of shared speech that make two windows' speakers one
_RUMBLE = 129  # samples in the running mean, which holds what lies under 90 Hz
_OVERLAP = 0.4
_SPEECH = 0.4
_DOUBT = 0.08  # mean probability of all but the likeliest class, over which a window is added
# The classes are nobody, three single speakers and three pairs.
_POWERSET = np.array(
    [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], np.float32
)
_TRUST = np.minimum(np.minimum(np.arange(FRAMES), np.arange(FRAMES)[::-1]) + 1, 120)  # edges less


@dataclass(frozen=True)
class Tracks:
    speaking: NDArray  # (frames, 2): the tracks that speak, likelier first, or NOBODY
    odds: NDArray  # (frames, 3): the probability of the first track, the second, and any speech


def segment(recording: Recording, model: Path, *, int8: bool) -> Tracks:
    """Run the network over a recording, and follow the voices from window to window."""
    network = load_once(_load, model, int8 and runtime().device == "cpu")
    starts = window_starts(recording.duration)
    windows = _classify_all(network, recording, starts, "Finding speech")
    doubts = [1 - windows[start].max(axis=1).mean(dtype=float) for start in starts]
    between = [
        (a + b) // 2
        for (a, b), doubt in zip(pairwise(starts), map(np.mean, pairwise(doubts)), strict=True)
        if doubt > _DOUBT and b - a > FRAMES // 2
    ]
    windows |= _classify_all(network, recording, between, "Finding changes of speaker")
    starts = sorted(windows)
    tracks = stitch(starts, (windows.pop(start).astype(np.float32) for start in starts))
    tracks.speaking[max(int((recording.duration - OFFSET) / STEP), 0) :] = NOBODY
    return tracks


def window_starts(duration: float) -> list[int]:
    """Return each window's first frame. The last window ends with the recording."""
    last = max(int(np.ceil((duration - WINDOW / RATE) / STEP - 0.5)), 0)
    return [*range(0, last, _HOP), last]


def stitch(starts: list[int], windows: Iterable[NDArray]) -> Tracks:
    """Join windows of (589, 7) class probabilities, averaging them where they overlap."""
    ends = [*starts[1:], starts[-1] + FRAMES]
    tracks = Tracks(np.full((ends[-1], 2), NOBODY, np.int32), np.zeros((ends[-1], 3), np.float16))
    votes: dict[int, NDArray] = {}  # each track's weighted activity, from this window's start on
    counts = np.zeros((FRAMES, 3))  # the same for nobody, one and two speaking
    fresh = count()
    for start, end, classes in zip(starts, ends, windows, strict=True):
        activity = (classes @ _POWERSET).T
        weight = counts.sum(axis=1)
        for voice, name in zip(activity, _link(activity, votes, weight, fresh), strict=True):
            votes[name] = votes.get(name, 0) + _TRUST * voice
        counts += _TRUST[:, None] * np.add.reduceat(classes, [0, 1, 4], axis=1)
        done = end - start
        speaking, odds = _elect(votes, counts)
        tracks.speaking[start:end], tracks.odds[start:end] = (
            speaking[:done],
            odds[:done],
        )
        counts = _advance(counts, done)
        votes = {name: _advance(each, done) for name, each in votes.items() if each[done:].any()}
    return tracks


def _link(
    activity: NDArray, votes: dict[int, NDArray], weight: NDArray, fresh: Iterator[int]
) -> list[int]:
    """Give each of a window's speakers the track that spoke along with them, or a new one."""
    names = [next(fresh) for _ in activity]
    known = sorted(votes, key=lambda name: -votes[name].sum())[:4]
    if not known:
        return names
    before = np.array([votes[name] for name in known]) / np.maximum(weight, 1)
    now = activity * (weight > 0)
    shared = np.minimum(now[:, None], before).sum(axis=2)
    either = np.maximum(now[:, None], before).sum(axis=2)
    shared[(shared < _LINK) | (shared < 0.4 * either)] = 0
    gains = np.pad(shared, [(0, 0), (0, 2)]).tolist()
    choices = permutations(range(len(known) + 2), len(names))
    best = max(choices, key=lambda choice: sum(map(list.__getitem__, gains, choice)))
    return [known[to] if gains[at][to] else names[at] for at, to in enumerate(best)]


def _elect(votes: dict[int, NDArray], counts: NDArray) -> tuple[NDArray, NDArray]:
    """Decide first how many speak in each frame, then who: a split vote loses no speech."""
    total = counts.sum(axis=1)
    shares = np.array(list(votes.values())).T / total[:, None]
    order = np.argsort(-shares, axis=1)[:, :2]
    present = np.c_[counts[:, 0] < (1 - _SPEECH) * total, counts[:, 2] > _OVERLAP * total]
    present[:, 1] &= present[:, 0]
    odds = np.c_[np.take_along_axis(shares, order, axis=1), 1 - counts[:, 0] / total]
    return np.where(present, np.array(list(votes))[order], NOBODY), odds


def _advance(array: NDArray, frames: int) -> NDArray:
    return np.concatenate([array[frames:], np.zeros_like(array[:frames])])


def _classify_all(
    network: Callable[[NDArray], NDArray], recording: Recording, starts: list[int], task: str
) -> dict[int, NDArray]:
    batches = [starts[first : first + _BATCH] for first in range(0, len(starts), _BATCH)]
    outputs = parallel_map(lambda batch: _classify(network, recording, batch), batches)
    windows = (each for batch in track(outputs, task, len(batches)) for each in batch)
    return {start: each.astype(np.float16) for start, each in zip(starts, windows, strict=True)}


def _classify(
    network: Callable[[NDArray], NDArray], recording: Recording, starts: list[int]
) -> NDArray:
    windows = np.zeros((len(starts), 1, WINDOW), np.float32)
    for (window,), start in zip(windows, starts, strict=True):
        samples = recording.crop(start * STEP, start * STEP + WINDOW / RATE).samples[:WINDOW]
        samples = _without_rumble(samples)
        # The network's own normalisation has a floor, under which level would matter.
        np.divide(samples, max(float(samples.std()), 1e-9), out=window[: len(samples)])
    return np.exp(network(windows))


def _without_rumble(samples: NDArray) -> NDArray:
    """Take off a running mean. Breath or wind on a microphone would else bury faint speech."""
    if not len(samples):
        return samples
    sums = np.cumsum(np.pad(samples, (_RUMBLE // 2 + 1, _RUMBLE // 2), "edge"))
    return samples - (sums[_RUMBLE:] - sums[:-_RUMBLE]) / _RUMBLE


def _load(path: Path, int8: bool) -> Callable[[NDArray], NDArray]:
    if file_digest(path) == SEGMENTATION.sha256:
        return load_pyannet(path, int8)
    network = Network(path)
    if network(np.zeros((1, 1, WINDOW), np.float32)).shape != (1, FRAMES, len(_POWERSET)):
        raise ModelError(f"{path}: not an export of segmentation-3.0 or of a fine-tune of it")
    return network
