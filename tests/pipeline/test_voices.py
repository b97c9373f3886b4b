"""A show's speakers are embedded once, and compared with the gallery and with one another."""

from pathlib import Path

import numpy as np
import pytest
import toys

import bnspkid
from bnspkid import Audio, Turn
from bnspkid.core.audio import join
from bnspkid.core.timeline import Span
from bnspkid.core.vectors import VoiceVectors
from bnspkid.features.channel import telephone
from bnspkid.formats.audio import read_audio, write_flac
from bnspkid.pipeline.material import Material
from bnspkid.pipeline.pipeline import Pipeline
from bnspkid.pipeline.runner import Runner
from bnspkid.voice.gallery import add_clip

PEOPLE = ["Ann Lee", "Bob Ray", "Cy Dunn", "Ann Lee"]
TURNS = tuple(Turn(8 * at, 8 * at + 8, label) for at, label in enumerate("abcd"))


class Listening(toys.Diarizer):
    """Hands on a vector for the first half of each turn but the last."""

    def __init__(self, embedder):
        self.embedder = embedder

    def listen(self, recording, *, speakers=None):
        spans = np.array([(turn.start, turn.middle) for turn in TURNS[:-1]])
        vectors = self.embedder.embed([recording.crop(*span) for span in spans])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return TURNS, VoiceVectors(spans, vectors, np.zeros(len(spans)))


@pytest.fixture
def sound():
    return join([toys.voice(person, 8, at) for at, person in enumerate(PEOPLE)])


@pytest.mark.parametrize("given", [TURNS, None])
def test_a_speaker_is_embedded_once_for_the_gallery_merging_and_the_archive(
    given, sound, toy_config, tmp_path, calls
):
    gallery = toys.write_gallery(tmp_path / "voices", ["Bob Ray", "Di Wu"])
    pipeline = Pipeline(bnspkid.load_config(toy_config, diarizer=Listening), voices=gallery)
    _ = pipeline.voices.models, calls()
    material = Material("news", sound, given)
    show = pipeline.run(material)
    layers = show.layers
    prints = pipeline.voices.voiceprints(Runner(material), layers.turns, layers.vectors)
    assert calls()["embed"] == len(TURNS) == len(prints)
    assert [speaker.name for speaker in show.speakers if speaker.name] == ["Bob Ray"]
    assert [pair for *pair, chance in layers.same_voice if chance > 0.5] == [
        ["speaker#1", "speaker#4"]
    ]
    vector, slope, offset = prints["speaker#1"]
    ratios = [slope * (vector @ prints[f"speaker#{n}"][0]) + offset for n in (2, 4)]
    assert ratios[0] < 0 < ratios[1]


def test_likeness_compares_any_two_parts_and_is_nothing_for_silence(sound, toy_config):
    voices, padded = Pipeline(toy_config).voices, join([sound, Audio(np.zeros(64_000))])
    run = Runner(Material("news", padded))
    chances = [voices.likeness(run, None, [Span(0, 4)], [Span(at, at + 4)]) for at in (24, 8, 32)]
    assert chances[0] > 0.5 > chances[1] >= chances[2] == 0


def test_likeness_embeds_only_what_the_diarizer_did_not_and_that_once(sound, toy_config, calls):
    pipeline = Pipeline(bnspkid.load_config(toy_config, diarizer=Listening))
    _, found = pipeline.stages.diarizer.instance.listen(sound)
    run, _ = Runner(Material("news", sound)), calls()
    assert pipeline.voices.likeness(run, found, [Span(0, 8)], [Span(8, 16)]) < 0.5
    assert not calls()["embed"]
    chances = [
        pipeline.voices.likeness(run, found, [Span(at, at + 8)], [Span(24, 32)]) for at in (0, 8)
    ]
    assert chances[0] > 0.5 > chances[1]
    assert calls()["embed"] == 1


def test_a_copied_clip_enrols_only_its_main_voice_and_nobody_if_it_has_none(tmp_path, caplog):
    examples = Path(__file__).parents[2] / "examples"
    helen, daniel = (
        read_audio(examples / f"voices/{name}/bulletin.opus").crop(0, 16)
        for name in ("Helen Marsh", "Daniel Foster")
    )
    write_flac(join([helen, daniel.crop(0, 6)]), tmp_path / "Mostly Helen.flac")
    write_flac(join([helen.crop(0, 10), daniel.crop(0, 10)]), tmp_path / "Half Each.flac")
    write_flac(daniel, tmp_path / "Only Daniel.flac")
    add_clip(tmp_path, "Vouched For", join([helen.crop(0, 10), daniel.crop(0, 10)]))
    voices = Pipeline(bnspkid.load_config(voice_model="builtin"), voices=tmp_path).voices
    assert list(voices.models) == ["Mostly Helen", "Only Daniel", "Vouched For"]
    assert "Half Each.flac: not used" in caplog.text
    scorer, model = voices.scorer.instance, voices.models["Mostly Helen"]
    clean, mixed = scorer.enroll([helen]), scorer.enroll([helen, daniel.crop(0, 6)])
    kept, alone, blended = scorer.score([daniel], [model, clean, mixed])
    assert kept == pytest.approx(alone, abs=0.07)
    assert blended > kept + 0.1


def test_what_was_taken_for_singing_is_noted(sound, toy_config):
    class Singing(Listening):
        def listen(self, recording, *, speakers=None):
            return TURNS[:1], super().listen(recording)[1], [Span(8, 14), Span(20, 32)]

    show = Pipeline(bnspkid.load_config(toy_config, diarizer=Singing)).diarize(Material("", sound))
    assert any(note.startswith("18 s between 0:08 and 0:32") for note in show.notes)


@pytest.fixture
def named(shared, tmp_path):
    """Return a function that enrols some clips, and names each of some others in one show."""

    def names(enrolled, clips, least=0.5):
        for name, clip in enrolled.items():
            add_clip(tmp_path / "voices", name, clip)
        ends = np.cumsum([0, *(clip.duration for clip in clips)]).tolist()
        turns = [Turn(*ends[at : at + 2], str(at)) for at in range(len(clips))]
        model = shared / "models/campplus.onnx"
        show = bnspkid.identify(
            join(clips), voices=tmp_path / "voices", turns=turns, text=False, voice_model=model
        )
        return [s.name if (s.confidence or 0) >= least else None for s in show.speakers]

    return names


def test_actors_who_sound_alike_never_surely_get_the_wrong_name(shared, named):
    """The fourth scores 0.63 with the first, which is more than the first does."""

    def recordings(person):
        clips = map(read_audio, sorted(shared.glob(f"data/wild/drama{person:02}/*"))[:9])
        return sorted(clips, key=lambda clip: -clip.duration)

    actors = {person: recordings(person) for person in (7, 8, 9, 10, 11, 14, 15, 17)}
    enrolled = {"Alma Arden": join(actors[7][1:]), "Edith Elwes": join(actors[11][1:3])}
    names = named(enrolled, [own[0].crop(0, 10) for own in actors.values()], least=0.9)
    assert names[1:] == [None, None, None, "Edith Elwes", None, None, None]


def test_on_the_telephone_a_caller_is_known_and_other_callers_are_not(shared, named):
    def reader(number, session):
        path = sorted(shared.glob(f"data/speech/cast/ls{number}-*"))[session]
        return read_audio(path).crop(0, 12)

    rng = np.random.default_rng(0)
    callers = [telephone(reader(number, 0), rng) for number in (1272, 2086, 251, 2428)]
    assert named({"Boris Brisk": reader(1272, 1)}, callers) == ["Boris Brisk", None, None, None]
