"""The one pipeline: audio to turns, turns and words to evidence, evidence to names."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from bnspkid import __version__
from bnspkid.core.errors import InputError
from bnspkid.core.names import Person
from bnspkid.core.people import Directory
from bnspkid.core.record import layers_of, presented
from bnspkid.core.result import Layers, Result, Speaker
from bnspkid.core.stages import Case, Transcript
from bnspkid.core.timeline import Span, speaking_time
from bnspkid.formats.audio import AudioFile
from bnspkid.formats.labels import name_in
from bnspkid.pipeline import sources
from bnspkid.pipeline.code import code_key
from bnspkid.pipeline.config import ConfigLike, load_config
from bnspkid.pipeline.material import Material
from bnspkid.pipeline.recognition import recognise
from bnspkid.pipeline.runner import Runner
from bnspkid.pipeline.screen import read_screen
from bnspkid.pipeline.stage import Stage, TrainingSpeech
from bnspkid.pipeline.stages import Stages
from bnspkid.pipeline.transcripts import fitted, fitted_captions, within_recording
from bnspkid.pipeline.turns import find_turns, given_turns
from bnspkid.pipeline.voices import Voices
from bnspkid.storage.digests import digest
from bnspkid.text.alignment import lay_words
from bnspkid.text.language import guess_language, language_code
from bnspkid.voice.gallery import read_gallery

log = logging.getLogger("bnspkid")


class Pipeline:
    """A config with a gallery and a name list, ready for any number of shows.

    Args:
        voices: a gallery folder.
        people: the closed list of names; the gallery's people belong to it too.
        text: whether words are recognised and read.
        screen: whether a video's picture is read.
        language: of the shows, in place of the transcript's or the detected one.
        speakers: how many speak in each show, if that is known.
        keep_names: whether real names among the labels of given turns are taken as certain.
        training: the speech on which plug-ins with a `fit` method are fitted.
    """

    def __init__(
        self,
        config: ConfigLike = "default",
        *,
        voices: Path | None = None,
        people: Sequence[Person] | None = None,
        text: bool = True,
        screen: bool = True,
        language: str | None = None,
        speakers: int | None = None,
        keep_names: bool = False,
        training: TrainingSpeech | None = None,
    ) -> None:
        if speakers is not None and speakers < 1:
            raise InputError(f"the number of speakers is {speakers}: give 1 or more")
        self.stages = Stages(load_config(config), training)
        self.gallery = read_gallery(voices) if voices else []
        if voices and not self.gallery:
            log.warning("%s holds no clips, so no voice is known", voices)
        if self.gallery and self.stages.config.scorer is None:
            raise InputError(f"{voices}: this config has no scorer, so it can't use a gallery")
        self.people = None if people is None else tuple(people)
        self.text, self.screen, self.speakers, self.keep_names = text, screen, speakers, keep_names
        self.language = language and language_code(language)

    def run(self, material: Material) -> Result:
        """Name the speakers of one show."""
        show, layers = self.gather(material)
        return presented(show, self.stages.fusion.decided(layers))

    def gather(self, material: Material) -> tuple[Result, Layers]:
        """Return what is known of the show as a whole, and its layers but for the decision."""
        used, run = self.stages_for(material), Runner(material)
        self._prepare(used)
        show, layers = self._facts(run), self._turns(run)
        layers = replace(layers, directory=self._directory(material, layers))
        if stage := used.get("screen"):
            layers = replace(layers, captions=read_screen(run, stage, layers.turns))
        elif material.captions is not None:
            layers = replace(layers, captions=fitted_captions(run, material.captions, layers))
        layers, language = self._add_words(run, layers, used.get("recognizer"))
        layers = self._recut(run, layers, language)
        layers = self._add_genders(run, layers)
        layers = self._add_text_evidence(run, layers, language)
        layers = self._add_voices(run, layers)
        layers = sources.sifted(layers)
        if self.keep_names:
            earlier = layers_of(material.stored) if material.stored else Layers()
            layers = sources.with_kept_names(layers, earlier)
        return self._signed(replace(show, language=language), run, used), layers

    def diarize(self, material: Material) -> Result:
        """Return the show's turns, with speakers numbered as they appear."""
        run = Runner(material)
        show, layers = self._facts(run), self._turns(run)
        decision = tuple(Speaker(id_, ids=(id_,)) for id_ in speaking_time(layers.turns))
        show = self._signed(show, run, {"diarizer": self.stages.diarizer})
        return presented(show, replace(layers, decision=decision))

    def key(self, material: Material) -> str | None:
        """Digest all that the result of a show depends on; None with a live object."""
        stages, hears = self.stages, self._hears(material)
        used = [*self.stages_for(material).values(), stages.gender, *stages.sources]
        if material.recording is not None and material.transcript and stages.recognizer:
            used.append(stages.recognizer)  # which may be asked where the words lie
        keys = [stage.key for stage in (*used, hears and stages.scorer) if stage]
        settings = stages.fusion, stages.config.voice_belief, self.text, self.language
        given = self.people, self.speakers, self.keep_names, hears and self.voices.key, material.key
        return digest(keys, settings, given, code_key(__name__)) if all(keys) else None

    @cached_property
    def voices(self) -> Voices:
        if self.stages.scorer is None:
            raise InputError("this config has no scorer, so it can't compare voices")
        return Voices(self.stages, self.stages.scorer, self.gallery)

    def stages_for(self, material: Material) -> dict[str, Stage]:
        """Return the stages whose work is not given."""
        stages, used = self.stages, {}
        if material.recording is not None:
            used = {
                "diarizer": stages.diarizer if material.turns is None else None,
                "recognizer": stages.recognizer if self.text and not material.transcript else None,
                "screen": stages.screen if self.screen and material.captions is None else None,
                "scorer": stages.scorer if self.gallery else None,
            }
        return {role: stage for role, stage in used.items() if stage}

    def _hears(self, material: Material) -> bool:
        """Tell whether voices are compared, with the gallery or with one another."""
        wanted = self.gallery or self.stages.fusion.merge_on
        return bool(wanted and material.recording is not None and self.stages.config.scorer)

    def _prepare(self, used: dict[str, Stage]) -> None:
        """Meet every missing model or bad clip now, not an hour into the run."""
        if "scorer" in used:
            _ = self.voices.models
        if "recognizer" in used:
            used["recognizer"].prepare()

    def _facts(self, run: Runner) -> Result:
        material = run.material
        if (recording := material.recording) is None:
            show = material.stored or Result(material.uri)
            run.notes += [note for note in show.notes if not note.startswith(sources.UNUSED)]
            return replace(show, uri=material.uri)
        duration, notes = run.json(
            None, lambda: [recording.duration, getattr(recording, "notes", ())]
        )
        run.notes += notes
        path = str(recording.path.resolve()) if isinstance(recording, AudioFile) else None
        return Result(material.uri, duration=duration, audio=path)

    def _turns(self, run: Runner) -> Layers:
        material = run.material
        if material.recording is None:
            words = material.transcript.words if material.transcript else ()
            layers = layers_of(material.stored or Result("", material.turns or (), words))
        elif material.stored:
            stored = layers_of(material.stored)
            layers = Layers(
                within_recording(run, stored.turns, "turns"), stored.labels, listened=True
            )
        elif material.turns is not None:
            layers = given_turns(within_recording(run, material.turns, "turns"))
        else:
            layers = find_turns(run, self.stages.diarizer, self.speakers)
        return replace(layers, corrections=material.corrections)

    def _directory(self, material: Material, layers: Layers) -> Directory:
        """A stored show keeps its list and hints, unless it is given others."""
        stored = layers.directory
        listed = next(
            (p for p in (material.people, self.people, stored.listed) if p is not None), None
        )
        directory = Directory(listed, material.hints or stored.hinted, stored.known)
        return directory.enrolling(member.name for member in self.gallery)

    def _add_words(
        self, run: Runner, layers: Layers, recognizer: Stage | None
    ) -> tuple[Layers, str | None]:
        material = run.material
        said = material.transcript or Transcript((), None)
        if material.recording is None:
            said = replace(said, words=layers.words)
        elif material.transcript:
            if not material.trusted:
                said, turns = fitted(run, said, layers, self.stages.recognizer)
                layers = replace(layers, turns=turns)
        elif recognizer and layers.turns:
            likely = (*(material.people or self.people or ()), *material.hints)
            said = recognise(run, recognizer, layers.turns, self.language, likely)
        elif self.text and layers.turns:
            run.notes.append(
                f"{sources.UNUSED}: this config recognises no speech; give --transcript"
            )
        run.notes += said.notes
        words, stored = said.words, material.stored and material.stored.layers
        laid = material.recording is None or (stored and stored.words == words)
        if not laid or not {word.speaker for word in words} <= speaking_time(layers.turns).keys():
            words = lay_words(words, layers.turns)
        stated = said.language and language_code(said.language)
        return replace(layers, words=words), self.language or stated or guess_language(words)

    def _recut(self, run: Runner, layers: Layers, language: str | None) -> Layers:
        """Part speakers, unless a user vouched for them or a stored show was already cut."""
        stored = run.material.stored
        cut = stored and stored.layers and stored.layers.captions == layers.captions
        if cut or (self.keep_names and any(map(name_in, layers.labels.values()))):
            return layers
        case = sources.recut(self.stages.sources, self._case(run, layers, language))
        return replace(layers, turns=case.turns, words=case.words)

    def _add_genders(self, run: Runner, layers: Layers) -> Layers:
        stage, turns = self.stages.gender, layers.turns
        if not (stage and run.material.recording is not None and self.text and layers.words):
            return layers
        found = run.json(stage, lambda: dict(stage.instance.genders(run.recording, turns)), turns)
        return replace(layers, genders=found)

    def _add_text_evidence(self, run: Runner, layers: Layers, language: str | None) -> Layers:
        """Ask every source. Of a stored show's evidence, what can't be asked again is kept."""
        words = sources.edited_words(layers) if self.text else ()
        case = self._case(run, replace(layers, words=words), language)
        key = sources.reading_key(self.stages.sources, case)
        if key and key == layers.read_as and run.material.people is self.people is None:
            return layers  # read from the whole list, of which the show keeps only a part
        case = sources.attested(self.stages.sources, case)
        new = list(sources.ask(run, self.stages.sources, case))
        renewed = {"words", "captions", *(piece.source for piece in new)}
        kept = (piece for piece in layers.evidence if piece.source not in renewed)
        return replace(layers, evidence=(*kept, *new), directory=case.directory, read_as=key)

    def _add_voices(self, run: Runner, layers: Layers) -> Layers:
        """Compare the speakers with the gallery and with one another, if anything hangs on it."""
        wanted = self.gallery or layers.vectors or sources.contested(layers.evidence)
        if not (wanted and layers.turns and self._hears(run.material)):
            return layers
        voices, turns = self.voices, layers.turns
        vectors = voices.vectors(run, turns, layers.vectors)
        matches = voices.evidence(run, turns, vectors) if self.gallery else ()
        alike = voices.same_voice(run, turns, vectors) if self.stages.fusion.merge_on else ()
        evidence = (*layers.evidence, *matches)
        return replace(layers, vectors=vectors, same_voice=alike, evidence=evidence)

    def _case(self, run: Runner, layers: Layers, language: str | None) -> Case:
        recording, directory = run.material.recording, layers.directory
        return Case(
            layers.turns,
            layers.words,
            language,
            directory.listed,
            directory.known,
            layers.captions,
            layers.genders,
            recording,
            recognised=any(word.recognised for word in layers.words),
            hints=directory.hinted,
            listened=layers.listened,
            same_voice=partial(self._likeness, run, layers) if self._hears(run.material) else None,
        )

    def _likeness(
        self, run: Runner, layers: Layers, spans: Sequence[Span], others: Sequence[Span]
    ) -> float:
        return self.voices.likeness(run, layers.vectors, spans, others)

    def _signed(self, show: Result, run: Runner, used: dict[str, Stage]) -> Result:
        """Record in the result what made it."""
        stages = self.stages
        embedders = [s.options["embedder"] for s in used.values() if "embedder" in s.options]
        provenance = {
            "voice_model": embedders[0].identity if embedders else None,
            **show.provenance,
            "bnspkid": __version__,
            "config": stages.config.files[0].stem if stages.config.files else None,
            **{role: stage.description for role, stage in used.items()},
            "sources": [stage.description for stage in stages.sources],
            "fusion": dict(vars(stages.fusion)),
        }
        notes = tuple(dict.fromkeys([*stages.notes, *run.notes]))
        return replace(show, notes=notes, provenance=provenance)
