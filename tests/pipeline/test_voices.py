"""A show's speakers are embedded once, and compared with the gallery and with one another."""

import numpy as np
import pytest
import toys

import bnspkid
from bnspkid import Audio, Turn
from bnspkid.core.audio import join
from bnspkid.core.timeline import Span
from bnspkid.core.vectors import VoiceVectors
from bnspkid.features.channel import telephone
from bnspkid.formats.audio import read_audio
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
    chances = [voices.likeness(padded, [Span(0, 4)], [Span(at, at + 4)]) for at in (24, 8, 32)]
    assert chances[0] > 0.5 > chances[1] >= chances[2] == 0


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
