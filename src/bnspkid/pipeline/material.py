"""What is given of one show, read from files or taken as values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from bnspkid.core.audio import Audio, Recording
from bnspkid.core.corrections import Correction, united
from bnspkid.core.errors import InputError
from bnspkid.core.names import Person, tidy_name
from bnspkid.core.record import layers_of
from bnspkid.core.result import Result
from bnspkid.core.stages import Transcript
from bnspkid.core.timeline import Caption, Turn, clock
from bnspkid.formats.audio import AudioFile
from bnspkid.formats.captions import read_captions
from bnspkid.formats.people import read_people
from bnspkid.formats.tags import read_tags
from bnspkid.pipeline.inputs import File as File
from bnspkid.pipeline.inputs import for_stem, pick, read_turns, read_words, told_apart
from bnspkid.pipeline.inputs import show_key as show_key
from bnspkid.storage.cache import remembered_digest
from bnspkid.storage.digests import digest, file_digest
from bnspkid.text.hints import once_each, read_hints, tagged_people

_SAME_LENGTH = 1.0  # seconds by which two encodings of one recording may differ

Sound = File | Audio | tuple[Any, int]  # the last: samples and their rate
Names = File | Sequence[str | Person]


@dataclass(frozen=True)
class Material:
    """Whatever is given here stands in for the stage that would make it."""

    uri: str
    recording: Recording | None = None
    turns: tuple[Turn, ...] | None = None
    transcript: Transcript | None = None
    captions: tuple[Caption, ...] | None = None
    people: tuple[Person, ...] | None = None  # this show's closed list, in place of the pipeline's
    hints: tuple[Person, ...] = ()
    corrections: tuple[Correction, ...] = ()
    stored: Result | None = None  # the show that gave the turns, with all that it knew
    video: Path | None = None  # the picture, if it is in another file than the sound
    trusted: bool = False  # the transcript is a corpus's, so it is not checked against the sound

    @cached_property
    def sound_key(self) -> str | None:
        """Digest the sound, unless it is a recording of the user's own making."""
        if isinstance(self.recording, AudioFile):
            return remembered_digest(self.recording.path)
        if isinstance(self.recording, Audio):
            return sha256(np.ascontiguousarray(self.recording.samples).data).hexdigest()
        return None

    @property
    def key(self) -> str:
        """Digest all that is given."""
        files = self.sound_key, self.video and remembered_digest(self.video)
        given = [
            getattr(self, f.name) for f in fields(self) if f.name not in ("recording", "video")
        ]
        return digest(files, given, self.stored and self.stored.layers)


def read_material(
    sound: Sound,
    *,
    turns: File | Result | Sequence[Turn] | None = None,
    transcript: File | Result | Transcript | Mapping[str, Any] | None = None,
    captions: File | Sequence[Caption] | None = None,
    names: Names | None = None,
    hints: Names | None = None,
    alone: bool = True,
) -> Material:
    """Gather a show's inputs. `{stem}` in a path stands for the recording's name.

    From a file of several shows, the one with that name is taken. A file of one show is taken
    whatever it calls it, unless the same file serves other recordings too (not `alone`). A result
    of ours, given as the turns or the transcript, brings its corrections.
    """
    recording = open_recording(sound)
    path = recording.path if isinstance(recording, AudioFile) else None
    uri = path.stem if path else "audio"
    if isinstance(turns, str | PathLike):
        turns = read_turns(turns, uri, alone)
    if not isinstance(transcript, Result | Transcript | None):
        transcript = read_words(transcript, uri, alone)
    shows = [given for given in (turns, transcript) if isinstance(given, Result)]
    for show in shows:
        _check_is_of(show, recording, uri)
    return Material(
        uri,
        recording,
        turns.turns if isinstance(turns, Result) else _sorted(turns),
        _words_of(transcript) if isinstance(transcript, Result) else transcript,
        captions_for(captions, uri, alone),
        people_from(names, uri),
        hints_for(hints, uri, path),
        united(*(layers_of(show).corrections for show in shows)),
        turns if isinstance(turns, Result) else None,
    )


def transcript_material(
    show: Result,
    captions: File | Sequence[Caption] | None = None,
    *,
    names: Names | None = None,
    hints: Names | None = None,
    stem: str | None = None,
    alone: bool = True,
) -> Material:
    """Take a show with no audio, whose file already tells the speakers apart."""
    if not show.turns and not show.layers:  # a result of ours may have found no speech
        raise InputError(
            f"{show.uri}: the transcript has no speakers; give it with its audio, "
            "as in `bnspkid identify AUDIO --transcript FILE`"
        )
    show = told_apart(show)
    stem, layers = stem or show.uri, layers_of(show)
    return Material(
        show.uri,
        None,
        show.turns,
        _words_of(show),
        captions_for(captions, show.uri, alone),
        people_from(names, stem),
        hints_for(hints, stem, None),
        layers.corrections,
        show,
    )


def _check_is_of(show: Result, recording: Recording, uri: str) -> None:
    """Refuse our result of another recording: its corrections would reach other voices."""
    if show.layers and show.duration and abs(show.duration - recording.duration) > _SAME_LENGTH:
        raise InputError(
            f"{uri}: lasts {clock(recording.duration)}, but the result given for it is of "
            f"{show.uri}, which lasts {clock(show.duration)}; give this recording's own"
        )


def _sorted(turns: Sequence[Turn] | None) -> tuple[Turn, ...] | None:
    return None if turns is None else tuple(sorted(turns))


def _words_of(show: Result) -> Transcript:
    """Return a show's words as they were before any correction."""
    return Transcript((show.layers or show).words, show.language, () if show.layers else show.notes)


def open_recording(sound: Sound) -> Audio | AudioFile:
    if isinstance(sound, str | PathLike):
        path = Path(sound).expanduser()
        if not path.is_file():
            problem = (
                "is a folder; give its recordings"
                if path.is_dir()
                else "no such file; check the path"
            )
            raise InputError(f"{path}: {problem}")
        return AudioFile(path)
    if not isinstance(sound, Audio | tuple):
        raise InputError("give a path, or samples with their rate: `(samples, 16000)`")
    audio = sound if isinstance(sound, Audio) else Audio(*sound)
    if not np.isfinite(audio.samples).all():
        raise InputError("the samples hold NaN or infinity; replace them with zeros")
    return audio


def people_from(names: Names | None, stem: str = "") -> tuple[Person, ...] | None:
    if isinstance(names, str | PathLike):
        path = for_stem(names, stem)
        return _read_people(path, file_digest(path) if path.is_file() else "")
    if names is None:
        return None
    return tuple(Person(tidy_name(name)) if isinstance(name, str) else name for name in names)


@lru_cache(maxsize=1)
def _read_people(path: Path, content: str) -> tuple[Person, ...]:
    """Read a list once for all the shows that share it."""
    return read_people(path)


def hints_for(hints: Names | None, stem: str, recording: Path | None) -> tuple[Person, ...]:
    """Return the people whom the hints name, and those in the recording's own tags."""
    tags = read_tags(recording) if recording else {}
    if isinstance(hints, str | PathLike):
        hints = read_hints(for_stem(hints, stem), stem, tags)
    return once_each([*(people_from(hints) or ()), *tagged_people(tags)])


def captions_for(
    captions: File | Sequence[Caption] | None, uri: str, alone: bool
) -> tuple[Caption, ...] | None:
    if not isinstance(captions, str | PathLike):
        return None if captions is None else tuple(captions)
    shows = read_captions(for_stem(captions, uri))
    return pick(shows, captions, uri, alone) if shows else ()
