"""Add voices to a gallery, after checking that each is one person and long enough."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bnspkid.core.audio import Audio, Recording, join
from bnspkid.core.errors import InputError
from bnspkid.core.result import GIVEN
from bnspkid.core.timeline import Span, Turn, clock, solo_turns, speaking_time
from bnspkid.pipeline.api import computing, configured
from bnspkid.pipeline.config import ConfigLike
from bnspkid.pipeline.material import File, Material, Sound, open_recording
from bnspkid.pipeline.runner import Runner
from bnspkid.pipeline.show import Show
from bnspkid.pipeline.stages import Stages
from bnspkid.pipeline.turns import find_turns
from bnspkid.pipeline.voices import Voices
from bnspkid.voice.gallery import add_clip, read_gallery, remove_person
from bnspkid.voice.speech import crops, speaker_spans

LEAST_SECONDS = 5.0
_STRAY_SECONDS, _STRAY_SHARE = 2.0, 0.1  # less than either of another voice is cut out


class Gallery:
    """A folder of people's voices.

    >>> Gallery("examples/voices").names()
    ['Daniel Foster', 'Helen Marsh']
    """

    def __init__(
        self, folder: File, *, config: ConfigLike = "default", voice_model: Any = None
    ) -> None:
        self.folder = Path(folder).expanduser()
        self._stages = Stages(configured(config, voice_model))

    def __fspath__(self) -> str:
        return str(self.folder)

    def names(self) -> list[str]:
        return [member.name for member in read_gallery(self.folder)]

    def add(
        self, name: str, *clips: Sound, start: float = 0.0, end: float | None = None
    ) -> list[Path]:
        """Enrol a person from clips, or from the part between two times. All are taken, or none."""
        speech = []
        for clip in clips:
            recording, where = (
                open_recording(clip),
                str(clip) if isinstance(clip, str | Path) else "the clip",
            )
            stop = recording.duration if end is None else min(end, recording.duration)
            if not 0 <= start < stop:
                raise InputError(
                    f"{where}: lasts {clock(recording.duration)}; give a range inside it"
                )
            speech.append(self._one_voice(_Part(recording, Span(start, stop)), where))
        return [add_clip(self.folder, name, piece) for piece in speech]

    def add_speaker(self, show: Show, speaker: str, name: str | None = None) -> Path:
        """Enrol a speaker of a result, under their name there or another."""
        found = show.speaker(speaker)
        label = found.label
        if found.heard and name is None:
            raise InputError(
                f"{show.uri}: {label} was only heard, and may be misspelt; "
                "confirm the name with `rename`, or give it in full to enrol the speaker under it"
            )
        if show.recording is None:
            raise InputError(f"{show.uri}: its recording can't be found; give it with --audio")
        speech = _enough(show.recording, show.turns, label, f"{label} in {show.uri}")
        return add_clip(self.folder, name or label, speech)

    def remove(self, name: str) -> None:
        """Delete a person's clips, and every model of their voice in the cache."""
        remove_person(self.folder, name)

    def _one_voice(self, part: "_Part", where: str) -> Audio:
        turns, main = self._turns(part)
        seconds = speaking_time(alone := solo_turns(turns))
        others = sum(seconds.values()) - seconds.get(main, 0)
        if others > max(_STRAY_SECONDS, _STRAY_SHARE * sum(seconds.values())):
            longest = max((t for t in alone if t.speaker == main), key=lambda t: t.duration)
            start, end = part.span.start + longest.start, part.span.start + longest.end
            raise InputError(
                f"{where}: holds {len(seconds)} voices; give a part with one, such as "
                f"--start {start:.1f} --end {end:.1f}"
            )
        return _enough(part, turns, main, where)

    def _turns(self, recording: Recording) -> tuple[Sequence[Turn], str]:
        """Diarize past the cache, which must keep nothing of a person who is later removed.

        Return the main speaker too, who takes the turns that the scorer finds to be theirs.
        """
        stages, run = self._stages, Runner(Material("", recording))
        with computing(None):
            layers = find_turns(run, stages.diarizer, None)
            turns: Sequence[Turn] = layers.turns
            seconds = speaking_time(solo_turns(turns))
            main = max(seconds, key=seconds.__getitem__, default="")
            spans = speaker_spans(turns)
            voices = stages.scorer and main in spans and Voices(stages, stages.scorer, ())
            for other in sorted(spans.keys() - {main}):
                if voices and voices.likeness(run, layers.vectors, spans[main], spans[other]) > 0.5:
                    turns = [replace(t, speaker=main) if t.speaker == other else t for t in turns]
        return turns, main


def _enough(recording: Recording, turns: Sequence[Turn], speaker: str, where: str) -> Audio:
    speech = join(crops(recording, speaker_spans(turns).get(speaker, [])))
    if speech.duration < LEAST_SECONDS:
        raise InputError(
            f"{where}: holds {speech.duration:.1f} s of speech; "
            f"give at least {LEAST_SECONDS:.0f} s, better 30"
        )
    return speech


def vouched_for(show: Show) -> list[str]:
    """List the speakers whose name a user gave or confirmed."""
    given = (e for e in show.result.evidence if e.source == GIVEN and not e.against)
    return list(dict.fromkeys(piece.name for piece in given if piece.name == piece.speaker))


class _Part:
    """A stretch of a recording, as a recording."""

    def __init__(self, recording: Recording, span: Span) -> None:
        self.recording, self.span, self.duration = recording, span, span.duration

    def crop(self, start: float, end: float) -> Audio:
        offset = self.span.start
        return self.recording.crop(offset + max(start, 0), offset + min(end, self.duration))
