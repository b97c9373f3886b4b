"""The three jobs as one call each."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from bnspkid.core.errors import InputError
from bnspkid.core.runtime import Progress, running
from bnspkid.core.stages import Transcript
from bnspkid.core.timeline import Caption, Turn
from bnspkid.formats.table import stem_of
from bnspkid.pipeline.config import Config, ConfigLike, load_config
from bnspkid.pipeline.inputs import File, for_stem, read_show
from bnspkid.pipeline.material import Names, Sound, read_material, transcript_material
from bnspkid.pipeline.pipeline import Pipeline
from bnspkid.pipeline.show import Show


def identify(
    audio: Sound,
    *,
    voices: File | None = None,
    transcript: File | Show | Transcript | Mapping[str, Any] | None = None,
    captions: File | Sequence[Caption] | None = None,
    names: Names | None = None,
    hints: Names | None = None,
    turns: File | Show | Sequence[Turn] | None = None,
    text: bool = True,
    screen: bool = True,
    names_only: bool = False,
    language: str | None = None,
    speakers: int | None = None,
    keep_names: bool = False,
    min_confidence: float | None = None,
    config: ConfigLike = "default",
    voice_model: Any = None,
    speech_model: File | None = None,
    threads: int | None = None,
    device: str | None = None,
    progress: Progress | None = None,
) -> Show:
    """Say who speaks when in a recording, by name.

    Args:
        audio: a path, an `Audio`, or `(samples, rate)`.
        voices: a gallery folder.
        transcript: the words, in place of speech recognition: a file, or a recogniser's dict.
        captions: timed on-screen text, in place of reading a video's picture.
        names: the possible people. Without them, any name that is heard can be given.
        hints: people who are likely to speak: a list, or a file of names, show notes or a feed.
        turns: who speaks when, in place of diarization. Their labels are opaque.
        text: False leaves the words out, and so recognition.
        screen: False leaves a video's picture unread.
        names_only: recognise only the speech around changes of speaker, which is much faster.
        speakers: how many people speak, if that is known.
        keep_names: take real names among the labels of `turns` as certain.
        min_confidence: leave a speaker unnamed below it.
        config: a shipped config's name, a YAML file, or a mapping of changes to `default`.
        voice_model: "auto", "builtin", a hub name, a path, or an embedder.
        speech_model: Whisper's size, such as "small", a hub name or a folder.
        device: "cpu" or "cuda".
        progress: called with a task, the steps done and the steps in all.

    >>> show = identify("examples/newscast.opus", transcript="examples/newscast.json",
    ...                 turns="examples/newscast.rttm")
    >>> show.names
    ['Helen Marsh', 'Daniel Foster', 'Laura Bennett']
    """
    pipeline = Pipeline(
        configured(config, voice_model, min_confidence, speech_model, names_only),
        voices=None if voices is None else Path(voices).expanduser(),
        text=text,
        screen=screen,
        language=language,
        speakers=speakers,
        keep_names=keep_names,
    )
    material = read_material(
        audio,
        turns=turns.result if isinstance(turns, Show) else turns,
        transcript=transcript.result if isinstance(transcript, Show) else transcript,
        captions=captions,
        names=names,
        hints=hints,
    )
    with computing(threads, device, progress):
        result = pipeline.run(material)
    inputs = files_among([audio, transcript, captions, names, hints, turns], material.uri)
    return Show(result, material.recording, inputs)


def diarize(
    audio: Sound,
    *,
    speakers: int | None = None,
    config: ConfigLike = "default",
    voice_model: Any = None,
    threads: int | None = None,
    device: str | None = None,
    progress: Progress | None = None,
) -> Show:
    """Say who speaks when, as speaker#1, speaker#2 and so on. The options are `identify`'s.

    >>> len(diarize("examples/newscast.opus", config="classic").speakers)
    3
    """
    material = read_material(audio)
    pipeline = Pipeline(configured(config, voice_model), speakers=speakers)
    with computing(threads, device, progress):
        result = pipeline.diarize(material)
    return Show(result, material.recording, files_among([audio], material.uri))


def name(
    transcript: File | Show | Mapping[str, Any],
    *,
    names: Names | None = None,
    hints: Names | None = None,
    captions: File | Sequence[Caption] | None = None,
    language: str | None = None,
    keep_names: bool = False,
    min_confidence: float | None = None,
    config: ConfigLike = "default",
    threads: int | None = None,
    progress: Progress | None = None,
) -> Show:
    """Name the speakers of a transcript that already tells them apart. No audio is read.

    A show of ours keeps its corrections, and what its voices and its screen told.

    >>> heard = identify("examples/newscast.opus", transcript="examples/newscast.json",
    ...                  turns="examples/newscast.rttm", text=False)
    >>> heard.names, name(heard).names[0]
    ([], 'Helen Marsh')
    """
    show = transcript if isinstance(transcript, Show) else Show.of(read_show(transcript))
    pipeline = Pipeline(
        configured(config, None, min_confidence), language=language, keep_names=keep_names
    )
    stem = stem_of(Path(transcript)) if isinstance(transcript, str | PathLike) else show.uri
    material = transcript_material(show.result, captions, names=names, hints=hints, stem=stem)
    with computing(threads, None, progress):
        result = pipeline.run(material)
    inputs = files_among([transcript, captions, names, hints], stem)
    return Show(result, show.recording, inputs + show.inputs)


def configured(
    config: ConfigLike,
    voice_model: Any = None,
    min_confidence: float | None = None,
    speech_model: File | None = None,
    names_only: bool = False,
) -> Config:
    """Load a config with the options that override it."""
    loaded = load_config(config)
    changes: dict[str, Any] = {}
    if speech_model is not None or names_only:
        changes["recognizer"] = {} if loaded.recognizer else {"use": "whisper"}
        changes["recognizer"] |= {"model": str(speech_model)} if speech_model else {}
        changes["recognizer"] |= {"hear": "changes"} if names_only else {}
    if voice_model is not None:
        changes["voice_model"] = voice_model
    if min_confidence is not None:
        changes["fusion"] = {
            "min_confidence": min_confidence,
            "min_alone": dict.fromkeys(loaded.fusion.get("min_alone", ()), 0.0),
        }
    return load_config(loaded, **changes)


@contextmanager
def computing(
    threads: int | None, device: str | None = None, progress: Progress | None = None
) -> Iterator[None]:
    """Run stages on our own threads only: a BLAS that splits sums would change their rounding.

    >>> import bnspkid
    >>> with bnspkid.computing(threads=1, progress=lambda task, done, total: None):
    ...     speech = bnspkid.diarization.detect_speech(bnspkid.Audio([0.0] * 16_000))
    """
    if threads is not None and threads < 1:
        raise InputError(f"threads is {threads}: give 1 or more")
    if device not in (None, "cpu", "cuda"):
        raise InputError(f"the device is {device}: give cpu or cuda")
    with threadpool_limits(1), running(threads=threads, device=device, progress=progress):
        yield


def files_among(arguments: Sequence[object], stem: str) -> tuple[Path, ...]:
    return tuple(for_stem(each, stem) for each in arguments if isinstance(each, str | PathLike))
