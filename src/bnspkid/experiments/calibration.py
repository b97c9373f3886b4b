"""Fit the thresholds that belong to one voice model or scorer."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np

from bnspkid.core.audio import Audio, Utterance, join
from bnspkid.core.errors import InputError
from bnspkid.core.names import is_anonymous, name_key
from bnspkid.core.runtime import Progress, parallel_map, track
from bnspkid.core.stages import Model, Scorer
from bnspkid.core.timeline import Span, speaking_time
from bnspkid.experiments.corpora.episode import Episode, utterances
from bnspkid.experiments.corpora.folder import read_folder
from bnspkid.experiments.training.augmentation import degrade
from bnspkid.features.channel import telephone
from bnspkid.formats.audio import read_audio
from bnspkid.pipeline.api import computing, configured
from bnspkid.pipeline.config import ConfigLike
from bnspkid.pipeline.material import File
from bnspkid.pipeline.stage import Stage
from bnspkid.pipeline.stages import Stages, calibration_name, user_calibrations
from bnspkid.storage.models import save_model
from bnspkid.voice.calibration import OTHER_VOICES
from bnspkid.voice.fitting import Trial, fit_calibration
from bnspkid.voice.gallery import Member, read_gallery
from bnspkid.voice.scoring import enroll, model_norms, score
from bnspkid.voice.speech import crops, split, spread

_LONGEST = 120.0  # seconds kept of one person in one recording
_EXCERPTS = (2.0, 5.0, 15.0)  # seconds: the lengths at which scores are tried besides the whole
_RECORDINGS = 12  # of one person, at most, that are tried
_FEWEST_PROBES = 60  # a small set is cut into more excerpts to reach this


def calibrate(
    voices: File | None = None,
    *,
    shows: File | None = None,
    config: ConfigLike = "default",
    voice_model: Any = None,
    out: File | None = None,
    seed: int = 0,
    threads: int | None = None,
    device: str | None = None,
    progress: Progress | None = None,
) -> list[Path]:
    """Fit a config's thresholds on a gallery, on labelled shows, or best on both.

    `shows` is a folder of recordings, each with a named reference of the same stem. The files
    go to `out`, or else to the user's data folder, where later runs find them.

    >>> from tempfile import mkdtemp
    >>> files = calibrate("examples/voices", shows="examples/dev", config="classic", out=mkdtemp())
    >>> [file.name for file in files]
    ['classic.gmm-ubm.safetensors']
    """
    if voices is None and shows is None:
        raise InputError("give a gallery, or a folder of labelled shows, to calibrate on")
    stages = Stages(configured(config, voice_model))
    gallery = read_gallery(Path(voices)) if voices else []
    if shows:
        speech = speech_of(read_folder(path=Path(shows)))
    else:
        speech, gallery = list(gallery_speech(gallery)), []
    folder = Path(out) if out else user_calibrations()
    written = []
    with computing(threads, device, progress):
        if scorer := stages.scorer:
            written.append(folder / calibration_name(scorer))
            calibrate_scorer(scorer, speech, gallery, seed=seed, out=written[-1])
        if (diarizer := stages.bare_diarizer) and diarizer.lacks("calibration"):
            written.append(folder / calibration_name(diarizer))
            calibrate_diarizer(diarizer, speech, out=written[-1])
    return written


def calibrate_diarizer(stage: Stage, speech: Sequence[Utterance], *, out: Path) -> None:
    save_model(out, "calibration", {}, {"values": stage.instance.calibrate(speech)})


def calibrate_scorer(
    stage: Stage,
    speech: Sequence[Utterance],
    gallery: Sequence[Member] = (),
    *,
    cohort: Sequence[Utterance] = (),
    strangers: Sequence[Utterance] = (),
    more: Sequence[Sequence[Utterance]] = (),
    other_voices: float = OTHER_VOICES,
    seed: int = 0,
    out: Path,
) -> None:
    """Score speech against a gallery; with none, each person's first part enrols them.

    The `cohort` is kept for T-norm. `strangers` are enrolled too, to show the false matches of a
    larger gallery. Each of `more` is other people's speech, tried apart with the same weight.
    """
    scorer, rng = stage.instance, np.random.default_rng(seed)
    norm = _enrolled(scorer, _in_all_channels(cohort, rng))
    if gallery:
        models = {name_key(m.name): m.model(scorer, stage.key) for m in track(gallery, "Enrolling")}
    else:
        models, speech = _self_enrolled(scorer, speech)
    models = _enrolled(scorer, _in_all_channels(strangers, rng)) | models
    pools = [(models, speech), *(_self_enrolled(scorer, people) for people in more)]
    trials = [_trials(scorer, *pool, list(norm.values()), rng) for pool in pools]
    fitted = fit_calibration(trials, list(norm.values()), seed=seed)
    replace(fitted, other_voices=other_voices).save(out, cohort_speakers=list(norm))


def _trials(
    scorer: Scorer,
    people: Mapping[str, Model],
    speech: Sequence[Utterance],
    cohort: Sequence[Model],
    rng: np.random.Generator,
) -> list[Trial]:
    places = {name: at for at, name in enumerate(name for name in people if people[name])}
    models = [people[name] for name in places]
    z_norms = model_norms(scorer, models, cohort)

    def trial(numbered: tuple[int, Utterance]) -> Trial:
        at, probe = numbered
        scores = replace(score(scorer, probe.speech, models, cohort), model_norms=z_norms)
        return Trial(scores, probe.speaker, places.get(probe.speaker), whole=at < len(speech))

    probes = [*speech, *_variants(speech, rng)] if models else []
    return list(track(parallel_map(trial, enumerate(probes)), "Calibrating", len(probes)))


def speech_of(episodes: Iterable[Episode]) -> list[Utterance]:
    """Return each speaker's speech in each episode, cut to a length that fits in memory."""
    return [_shortened(each) for each in utterances(episodes) if each.duration >= 1]


def sample_people(episodes: Sequence[Episode], count: int, *, seed: int = 0) -> list[Utterance]:
    """Return the longest recording of `count` people, drawn with odds that favour long speech."""
    longest: dict[str, tuple[float, int]] = {}
    for at, episode in enumerate(episodes):
        for label, seconds in speaking_time(episode.reference.turns).items():
            if not is_anonymous(label):
                person = name_key(label)
                longest[person] = max(longest.get(person, (0, 0)), (min(seconds, _LONGEST), at))
    luck = np.random.default_rng(seed).exponential(size=len(longest))
    ranked = sorted(zip(luck / [s**2 for s, _ in longest.values()], longest, strict=True))
    people = [person for _, person in ranked[:count]]
    chosen = [episodes[at] for at in sorted({longest[person][1] for person in people})]
    found = {(each.speaker, each.session): each for each in speech_of(chosen)}
    keys = ((person, episodes[longest[person][1]].uri) for person in people)
    return [found[key] for key in keys if key in found]


def gallery_speech(gallery: Sequence[Member]) -> Iterator[Utterance]:
    for member in gallery:
        for clip in member.clips:
            yield _shortened(Utterance(name_key(member.name), str(clip), [read_audio(clip)]))


def _shortened(utterance: Utterance) -> Utterance:
    if utterance.duration <= _LONGEST:
        return utterance
    spans = spread(split(Span(0, utterance.duration), 15.0), _LONGEST)
    return replace(utterance, speech=crops(join(utterance.speech), spans))


def _self_enrolled(
    scorer: Scorer, speech: Sequence[Utterance]
) -> tuple[dict[str, Model], list[Utterance]]:
    """Enrol each person's longest recording, or most of their only one; return the rest too."""
    people: defaultdict[str, list[Utterance]] = defaultdict(list)
    for utterance in speech:
        people[utterance.speaker].append(utterance)
    enrolment, probes = [], []
    for own in people.values():
        first, *rest = sorted(own, key=lambda utterance: -utterance.duration)
        if not rest:
            sound = join(first.speech)
            rest = [replace(first, speech=[sound.crop(0.6 * sound.duration, sound.duration)])]
            first = replace(first, speech=[sound.crop(0, 0.6 * sound.duration)])
        enrolment.append(first)
        probes += rest[:: len(rest) // _RECORDINGS + 1]
    return _enrolled(scorer, enrolment), probes


def _enrolled(scorer: Scorer, people: Sequence[Utterance]) -> dict[str, Model]:
    models = parallel_map(lambda each: (each.speaker, enroll(scorer, each.speech)), people)
    return {name: model for name, model in track(models, "Enrolling", len(people)) if model}


def _variants(speech: Sequence[Utterance], rng: np.random.Generator) -> Iterator[Utterance]:
    """Yield short excerpts, half of them through another channel, as real air will bring."""
    rounds = -(-_FEWEST_PROBES // max(len(speech) * len(_EXCERPTS), 1))
    for utterance in speech:
        sound = join(utterance.speech)
        for seconds in _EXCERPTS * rounds:
            if seconds < sound.duration:
                start = rng.uniform(0, sound.duration - seconds)
                excerpt = Audio(sound.crop(start, start + seconds).samples.copy())
                yield replace(
                    utterance, speech=[degrade(excerpt, rng) if rng.random() < 0.5 else excerpt]
                )


def _in_all_channels(people: Sequence[Utterance], rng: np.random.Generator) -> list[Utterance]:
    """Leave a third as they are, and put a third on the phone, where strangers sound most alike."""
    channels = cycle([lambda sound, _: sound, telephone, degrade])
    return [replace(each, speech=[next(channels)(join(each.speech), rng)]) for each in people]
