"""Put a list of verification trials to any scorer, hearing each recording once."""

import logging
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.audio import Audio
from bnspkid.core.errors import InputError, ModelError
from bnspkid.core.runtime import Progress, parallel_map, runtime, track
from bnspkid.core.stages import Model
from bnspkid.evaluation.verification import Verification
from bnspkid.experiments.corpora.trial_audio import Clip, find_clips, folder_trials
from bnspkid.formats.audio import AudioFile
from bnspkid.formats.trials import Trials, read_trials
from bnspkid.modeling.pairs import by_blocks, groups
from bnspkid.pipeline.api import computing, configured
from bnspkid.pipeline.config import ConfigLike
from bnspkid.pipeline.material import File
from bnspkid.pipeline.runner import step_key
from bnspkid.pipeline.stage import Stage
from bnspkid.pipeline.stages import Stages
from bnspkid.storage.cache import cached_arrays, remembered_digest
from bnspkid.storage.digests import digest
from bnspkid.voice.scoring import enroll, score

log = logging.getLogger("bnspkid")

Folders = File | Sequence[File] | None
_Side = tuple[NDArray, Callable[[Sequence[Audio]], Model]]  # names, and what models them


def verify(
    trials: File | Trials,
    *,
    audio: Folders = None,
    dev: File | Trials | None = None,
    config: ConfigLike = "default",
    voice_model: Any = None,
    threads: int | None = None,
    device: str | None = None,
    progress: Progress | None = None,
) -> Verification:
    """Score verification trials with a config's scorer, which needs no calibration for this.

    Args:
        trials: a list in VoxCeleb's or Kaldi's format, or a folder with a folder of recordings
            for each speaker, which are all paired.
        audio: the folders, or Kaldi data folders, that hold the recordings, if the list's own
            folder does not.
        dev: other trials, on which scores are turned into likelihood ratios for the actual DCF
            and Cllr. With none, each half of the enrolled speakers serves for the other.

    The other options are `identify`'s.

    >>> found = verify("examples/trials/trials", voice_model="builtin")
    >>> len(found.scores), found.measures()["eer"] < 10
    (135, True)
    """
    scorer = Stages(configured(config, voice_model)).scorer
    if scorer is None:
        raise InputError("this config has no scorer, so it can't compare voices")
    with computing(threads, device, progress):
        return verify_with(scorer, trials, audio=audio, dev=dev)


def verify_with(
    scorer: Stage, trials: File | Trials, *, audio: Folders, dev: File | Trials | None
) -> Verification:
    lists = [open_trials(each, audio) for each in (trials, dev) if each is not None]
    found, *fitting = (Verification(own, _scores(scorer, own, clips)) for own, clips in lists)
    return found.calibrated(*fitting) if fitting or found.trials.same is not None else found


def open_trials(given: File | Trials, audio: Folders) -> tuple[Trials, list[list[Clip]]]:
    """Read a list, and find the sound of each of its names."""
    listed = [audio] if isinstance(audio, str | PathLike) else audio or []
    folders = [Path(each).expanduser() for each in listed]
    if isinstance(given, Trials):
        return given, find_clips(given.names, folders or [Path()])
    path = Path(given).expanduser()
    trials = folder_trials(path) if path.is_dir() else read_trials(path)
    return trials, find_clips(trials.names, [path] if path.is_dir() else folders or [path.parent])


def _scores(stage: Stage, trials: Trials, clips: Sequence[Sequence[Clip]]) -> NDArray:
    """Score each trial. One that the scorer declines gets the lowest score, as a rejection."""
    scorer, sounds = stage.instance, _Sounds(stage, clips)
    sides: list[_Side] = [(trials.enrolments, partial(enroll, scorer))]
    sides += [(trials.tests, scorer.probe)] if hasattr(scorer, "match") else []
    models, *heard = sounds.described(sides)
    usable = _made(models)[trials.enrolments]
    scores = np.zeros(len(trials))
    if heard:
        (probes,) = heard
        usable &= _made(probes)[trials.tests]

        def match(rows: NDArray, columns: NDArray) -> NDArray:
            met = [models[at] for at in rows.tolist()], [probes[at] for at in columns.tolist()]
            return np.asarray(scorer.match(*met))

        scores[usable] = by_blocks(match, trials.enrolments[usable], trials.tests[usable])
    else:
        scores[usable] = sounds.scored(models, trials.enrolments[usable], trials.tests[usable])
    if not usable.any():
        raise ModelError(f"{stage.name} declined every recording: are they too short for it?")
    if not usable.all():
        names = (trials.names[side[usable.argmin()]] for side in (trials.enrolments, trials.tests))
        log.warning(
            "%d trials, such as %s, have too little speech for this scorer and count as rejected",
            (~usable).sum(),
            " against ".join(names),
        )
    return np.where(usable, scores, scores[usable].min())


def _made(models: Sequence[Model]) -> NDArray:
    return np.array(list(map(bool, models)))


class _Sounds:
    """The recordings of a list, and the cache of what one scorer makes of them."""

    def __init__(self, stage: Stage, clips: Sequence[Sequence[Clip]]) -> None:
        self._stage, self._clips = stage, clips
        self._maker = stage.key and step_key(verify_with, stage.key, runtime().device)
        self._open = lru_cache(2 * runtime().threads)(AudioFile)  # segments share their file
        self._digest = lru_cache(None)(remembered_digest)

    def described(self, sides: Sequence[_Side]) -> list[list[Model]]:
        """Return for each side a model of each name, which is empty if the side lacks that name."""
        count = len(self._clips)
        needs = np.array([np.bincount(indices, minlength=count) > 0 for indices, _ in sides])
        made: list[list[Model]] = [[{}] * count for _ in sides]

        def describe(at: int) -> None:  # both sides at once, so that the file is decoded once
            for side in np.flatnonzero(needs[:, at]).tolist():
                work = partial(lambda model: model(self._speech(at)), sides[side][1])
                made[side][at] = cached_arrays(self._key(at, side), work)

        wanted = self._in_file_order(np.flatnonzero(needs.any(axis=0)).tolist())
        for _ in track(parallel_map(describe, wanted), "Hearing the recordings", len(wanted)):
            pass
        return made

    def scored(self, models: Sequence[Model], enrolments: NDArray, tests: NDArray) -> NDArray:
        """Score each test recording, in one call, against all the models that it meets."""
        places = {int(tests[own[0]]): own for own in groups(tests)}
        keys = [self._key(at) if model else None for at, model in enumerate(models)]

        def row(at: int) -> NDArray:
            met = enrolments[places[at]].tolist()

            def compute() -> dict[str, NDArray]:
                found = score(self._stage.instance, self._speech(at), [models[m] for m in met])
                return {"scores": found.raw}

            return cached_arrays(self._key(at, [keys[m] for m in met]), compute)["scores"]

        scores, wanted = np.empty(len(tests)), self._in_file_order(list(places))
        rows = track(parallel_map(row, wanted), "Scoring", len(wanted))
        for at, values in zip(wanted, rows, strict=True):
            scores[places[at]] = values
        return scores

    def _in_file_order(self, indices: Sequence[int]) -> list[int]:
        return sorted(indices, key=lambda at: str(self._clips[at][0].path))

    def _speech(self, at: int) -> list[Audio]:
        return [self._open(clip.path).crop(*clip.span) for clip in self._clips[at]]

    def _key(self, at: int, *inputs: object) -> str | None:
        contents = [(self._digest(clip.path), clip.span) for clip in self._clips[at]]
        return self._maker and digest(self._maker, contents, inputs)
