"""One show on its own: all that the archive keeps of its sound. This runs on the workers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bnspkid.archive.fingerprint import begins_with, fingerprint, is_encoding_of
from bnspkid.archive.metadata import tagged_fields
from bnspkid.archive.settings import Settings
from bnspkid.archive.shows import paired, parsed, together
from bnspkid.core.audio import Audio
from bnspkid.core.corrections import Correction, united
from bnspkid.core.errors import InputError
from bnspkid.core.record import layers_of
from bnspkid.core.result import Layers, Result
from bnspkid.core.stages import Transcript
from bnspkid.pipeline.config import load_config
from bnspkid.pipeline.material import Material, read_material
from bnspkid.pipeline.pipeline import Pipeline
from bnspkid.pipeline.runner import Runner
from bnspkid.pipeline.stages import Stages
from bnspkid.pipeline.voices import Voices
from bnspkid.pipeline.workers import Remote
from bnspkid.storage.digests import digest

Voiceprint = tuple[NDArray, float, float]  # a cosine with the vector has the LLR slope * c + offset

SAME_LENGTH = 0.3  # seconds, which a container or a codec may add or take away

_ANY_SOUND = Audio(np.zeros(1))


@dataclass(frozen=True)
class Earlier:
    """What the archive holds of the show whose file this is, or was until it was overwritten."""

    same_file: bool
    fingerprint: bytes | None
    key: str | None
    stages: Mapping[str, str]
    result: str  # as `shows.parsed` takes it
    prints: Mapping[str, Voiceprint]
    corrections: tuple[Correction, ...]
    same_transcript: bool


@dataclass(frozen=True)
class Arrival:
    audio: Path
    transcript: Path | None = None
    captions: Path | None = None
    earlier: Earlier | None = None


@dataclass(frozen=True)
class Analysis:
    continues: bool  # it is the earlier show's sound
    fingerprint: bytes
    tagged: Mapping[str, str]
    key: str | None
    stages: Mapping[str, str]
    result: Result | None = None  # with its own layers; None where the earlier one still holds
    prints: Mapping[str, Voiceprint] = field(default_factory=dict)
    corrections: tuple[Correction, ...] = ()  # that came with a transcript
    took_transcript: bool = True


class Analyser:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.pipeline = Pipeline(
            settings.config,
            voices=settings.voices,
            language=settings.language,
            text=settings.text,
            screen=settings.screen,
        )

    @cached_property
    def voices(self) -> Voices:
        """Linking takes vectors, so a config that scores in another way lends its voice model."""
        stages = self.pipeline.stages
        if stages.scorer and stages.scorer.name == "cosine":
            return self.pipeline.voices
        stages = Stages(load_config(stages.config, scorer="cosine"))
        assert stages.scorer is not None
        return Voices(stages, stages.scorer, ())

    def key(self, material: Material) -> str:
        """Return the pipeline's key for all but the sound, then a digest of the transcript.

        The sound is known by its fingerprint, and a transcript may go once its words are stored.
        """
        rest = replace(material, uri="", recording=_ANY_SOUND, transcript=None, corrections=())
        key = digest(self.pipeline.key(rest), self.pipeline.stages.embedder.identity)
        return (
            f"{key} {digest(material.transcript, material.corrections)}"
            if material.transcript
            else key
        )

    def prepared_key(self, material: Material) -> str:
        """Meet a missing calibration or a bad clip before any show is begun."""
        _ = self.voices.calibration, self.pipeline.gallery and self.pipeline.voices.models
        return self.key(material)

    def analyse(self, arrival: Arrival) -> Analysis:
        material, earlier = self._material(arrival), arrival.earlier
        known = earlier and earlier.same_file and earlier.fingerprint
        print_ = known or fingerprint(Runner(material).recording)
        blank = Analysis(False, print_, tagged_fields(arrival.audio), self.key(material), {})
        if earlier is None:
            return self._gathered(blank, material)
        old = parsed(earlier.result)
        former = earlier.fingerprint or b""
        if earlier.same_file or begins_with(print_, former) or is_encoding_of(print_, former):
            blank = replace(blank, continues=True)
            if not earlier.same_file and has_grown(
                old.duration, Runner(material).recording.duration
            ):
                return self._gathered(blank, material)
            if blank.key in (earlier.key, (earlier.key or "").partition(" ")[0]):
                return replace(blank, key=earlier.key, stages=earlier.stages)
            return self._read_again(blank, material, earlier, old)
        if earlier.fingerprint is None:
            new = self._gathered(blank, material)
            if _alike(new, old, earlier.prints):
                return replace(new, continues=True)
        if earlier.same_transcript:  # it was left there, and is of the recording that is gone
            material = replace(material, transcript=None, corrections=())
            blank = replace(blank, key=self.key(material), took_transcript=False)
        return self._gathered(blank, material)

    def _material(self, arrival: Arrival) -> Material:
        return read_material(
            arrival.audio,
            transcript=arrival.transcript,
            captions=arrival.captions,
            names=self.settings.names,
            hints=self.settings.hints,
        )

    def _gathered(
        self, analysis: Analysis, material: Material, earlier: Earlier | None = None
    ) -> Analysis:
        """Run the pipeline up to its decision, which waits for the other shows."""
        said = united(earlier.corrections if earlier else (), material.corrections)
        show, layers = self.pipeline.gather(replace(material, corrections=said))
        stored, keys = material.stored, self._stage_keys(material)
        same_turns = stored and layers_of(stored).turns == layers.turns
        if earlier and same_turns and earlier.stages.get("voices") == keys["voices"]:
            prints = earlier.prints
        else:
            prints = self.voices.voiceprints(Runner(material), layers.turns, layers.vectors)
        own = replace(layers, vectors=None, corrections=())
        return replace(
            analysis,
            stages={**analysis.stages, **keys},
            result=replace(show, layers=own),
            prints=prints,
            corrections=material.corrections,
        )

    def _read_again(
        self, analysis: Analysis, material: Material, earlier: Earlier, old: Result
    ) -> Analysis:
        """Keep the turns, words and screen text whose stages are still those that made them."""
        layers, now = layers_of(old), self._stage_keys(Material("", _ANY_SOUND))
        stale = {role for role, key in earlier.stages.items() if now.get(role, key) != key}
        given: dict[str, object] = {}
        kept = set()
        if "diarizer" not in stale:
            bare = Layers(layers.turns, listened=True, words=layers.words, captions=layers.captions)
            given |= {"turns": layers.turns, "stored": replace(old, layers=bare)}
            kept.add("diarizer")
        typed = not all(word.recognised for word in layers.words)
        if not material.transcript and layers.words and (typed or "recognizer" not in stale):
            given |= {"transcript": Transcript(layers.words, old.language), "trusted": True}
            kept.add("recognizer")
        was_read = "screen" in earlier.stages
        holds = "screen" in now and "screen" not in stale if was_read else layers.captions
        if material.captions is None and holds:
            given["captions"] = layers.captions
            kept.add("screen")
        stages = {role: key for role, key in earlier.stages.items() if role in kept}
        new = self._gathered(
            replace(analysis, stages=stages),
            replace(material, **given),  # type: ignore[arg-type]
            earlier,
        )
        assert new.result is not None
        makers = {role: old.provenance[role] for role in kept & old.provenance.keys()}
        makers |= {"voice_model": self.pipeline.stages.embedder.identity}
        return replace(
            new, result=replace(new.result, provenance={**new.result.provenance, **makers})
        )

    def _stage_keys(self, material: Material) -> dict[str, str]:
        """Return the keys of the stages whose work the material does not bring."""
        used, language = self.pipeline.stages_for(material), self.pipeline.language
        return {"voices": self.pipeline.stages.embedder.identity} | {
            role: digest(stage.key, language) if role == "recognizer" else digest(stage.key)
            for role, stage in used.items()
            if role != "scorer"
        }


def analyse(analyser: Remote[Analyser], arrival: Arrival) -> tuple[Path, Analysis | InputError]:
    """A bad recording or transcript is an answer, so that it stops no other show."""
    try:
        return arrival.audio, analyser.value.analyse(arrival)
    except InputError as error:
        return arrival.audio, error


def has_grown(before: float | None, now: float | None) -> bool:
    return (now or 0.0) > (before or 0.0) + SAME_LENGTH


def _alike(new: Analysis, old: Result, prints: Mapping[str, Voiceprint]) -> bool:
    """Tell whether the same voices speak at the same times. Version 1 kept no fingerprint."""
    assert new.result is not None
    before, now = layers_of(old).turns, layers_of(new.result).turns
    if not (before and now) or has_grown(new.result.duration, old.duration):
        return False
    shared = together(before, now)

    def differ(one: str, other: str) -> bool:
        if one not in prints or other not in new.prints:
            return False
        vector, slope, offset = new.prints[other]
        return bool(slope * (vector @ prints[one][0]) + offset < 0)

    pairs = (pair for pair in paired(before, now) if not differ(*pair))
    agreeing = sum(shared[pair] for pair in pairs) / sum(turn.duration for turn in before)
    starts = np.array([turn.start for turn in now])
    in_step = np.mean([np.abs(starts - turn.start).min() < 0.5 for turn in before])
    return bool(agreeing > 0.75 and in_step > 0.5)
