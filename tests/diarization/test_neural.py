"""The neural chain with its real networks."""

from itertools import pairwise

import numpy as np
import pytest

from bnspkid.core.audio import RATE, Audio, Utterance, join
from bnspkid.core.errors import InputError, ModelError
from bnspkid.core.runtime import running
from bnspkid.core.timeline import Span
from bnspkid.diarization.neural import NeuralDiarizer
from bnspkid.diarization.pyannet import load_pyannet
from bnspkid.embedding.graph import Graph
from bnspkid.embedding.ivector import IVectorEmbedder
from bnspkid.embedding.network import Network
from bnspkid.embedding.onnx import OnnxEmbedder
from bnspkid.evaluation.errors import diarization_errors
from bnspkid.features.channel import telephone
from bnspkid.formats import rttm
from bnspkid.formats.audio import read_audio
from bnspkid.storage.hub import SEGMENTATION
from bnspkid.storage.models import SHIPPED, load_model


def shipped(embedder, **options):
    path = SHIPPED / "calibrations" / f"{embedder.identity}.neural.safetensors"
    calibration = load_model(path, "calibration")[1]["values"]
    return NeuralDiarizer(embedder=embedder, calibration=calibration, **options)


def reference(path):
    return rttm.parse(path.with_suffix(".rttm").read_text(), path.stem)[0].turns


def labels(turns):
    return "".join(turn.speaker[-1] for turn in turns)


@pytest.fixture(scope="module")
def segmentation():
    try:
        return SEGMENTATION.fetch()
    except ModelError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def diarizer(segmentation, shared):
    return shipped(OnnxEmbedder(model=shared / "models/campplus.onnx"))


@pytest.fixture(scope="module")
def newscast(examples):
    return read_audio(examples / "newscast.opus")


def test_the_rebuilt_network_equals_the_export(segmentation, newscast):
    windows = newscast.crop(10, 30).samples.reshape(2, 1, -1)
    expected = np.exp(Network(segmentation)(windows))
    assert np.exp(load_pyannet(segmentation, False)(windows)) == pytest.approx(expected, abs=1e-3)
    reduced = np.exp(load_pyannet(segmentation, True)(windows))
    assert (reduced.argmax(axis=2) == expected.argmax(axis=2)).mean() > 0.99


def test_the_example_is_right_on_any_number_of_threads(diarizer, newscast, examples):
    with running(threads=1):
        turns = diarizer.diarize(newscast)
    assert labels(turns) == "1213131"
    assert diarization_errors(reference(examples / "newscast.opus"), turns).rate < 0.01
    with running(threads=3):
        assert diarizer.diarize(newscast, speakers=3) == turns


def test_level_does_not_matter(diarizer, newscast):
    clip = newscast.crop(12, 25)
    loud, quiet = (diarizer.diarize(Audio(clip.samples * gain)) for gain in (1, 2**-12))
    assert (labels(loud), quiet) == ("12", loud)


@pytest.mark.parametrize("samples", [0, 1, 3200, 5 * RATE])
def test_silence_and_noise_give_no_turns(diarizer, samples):
    for level in (0, 0.1):
        assert not diarizer.diarize(Audio(np.random.default_rng(0).normal(0, level, samples)))


def test_a_word_gives_a_turn_but_a_fragment_does_not(diarizer, newscast):
    assert not diarizer.diarize(newscast.crop(5, 5.2))
    (turn,) = diarizer.diarize(newscast.crop(5, 6))
    assert 0 <= turn.start < turn.end - 0.5 <= 0.5


def test_music_gives_no_turns_and_no_new_speaker(diarizer, shared):
    music = join([read_audio(p).crop(0, 8) for p in sorted(shared.glob("data/sounds/music/*"))])
    assert not diarizer.diarize(music)
    voice = read_audio(shared / "data/speech/cast/ls1272-128104.opus").crop(0, music.duration + 8)
    bed = np.pad(music.samples, (len(voice.samples) - len(music.samples), 0))
    mixed = voice.samples + bed * (0.3 * voice.samples.std() / music.samples.std())
    assert set(labels(diarizer.diarize(Audio(mixed)))) == {"1"}


def test_a_song_is_nobody_even_after_a_hand_over(diarizer, newscast, shared):
    song, host = read_audio(shared / "data/air/song.opus"), newscast.crop(4, 16)
    assert not diarizer.diarize(song)
    for speakers in (None, 1):
        turns, vectors, sung = diarizer.listen(
            join([host, song.crop(10, 45), host]), speakers=speakers
        )
        assert labels(turns) == "11"
        assert turns[0].end < 13 < 46 < turns[1].start
        assert not len(vectors.inside([Span(13, 46)]).spans)
        assert 11 < sung[0].start < sung[-1].end < 48


@pytest.mark.parametrize("clip", ["trn01", "trn02", "tst01"])
def test_faint_speech_is_kept(diarizer, shared, clip):
    path = shared / f"data/meetings/{clip}.flac"
    errors = diarization_errors(reference(path), diarizer.diarize(read_audio(path)), collar=0)
    assert errors.missed < 0.9 * errors.total


def test_hard_cuts_give_no_overlap_and_keep_a_reply_of_one_second(diarizer, shared):
    narrator, guest, other = (
        read_audio(min(shared.glob(f"data/speech/cast/ls{reader}-*")))
        for reader in (1919, 1272, 2086)
    )
    clips = [narrator.crop(4, 9), guest.crop(3, 6), narrator.crop(9, 14), other.crop(4, 5)]
    turns = diarizer.diarize(join([*clips, narrator.crop(14, 18)]))
    assert labels(turns) == "12131"
    assert all(turn.end <= following.start for turn, following in pairwise(turns))
    assert [turn.start for turn in turns[1:]] == pytest.approx([5, 8, 13, 14], abs=0.5)


def test_requantising_a_quiet_call_keeps_the_count(diarizer, shared):
    one, other = (read_audio(min(shared.glob(f"data/wild/interview0{n}/*"))) for n in (3, 4))
    talk = [side.crop(at, at + 3) for at in range(0, 15, 3) for side in (one, other)]
    call = telephone(join(talk), np.random.default_rng(0)).samples
    call *= 0.003 / call.std()
    for steps in (2**23, 2**15, 2**13):
        assert set(labels(diarizer.diarize(Audio(np.round(call * steps) / steps)))) == {"1", "2"}


def test_overlapping_speech_gets_both_speakers(diarizer, shared):
    path = shared / "data/meetings/trn09.flac"
    errors = diarization_errors(reference(path), diarizer.diarize(read_audio(path)))
    assert errors.rate < 0.2  # one speaker at a time could not do better than 0.28


def test_a_gallery_of_single_clips_calibrates(diarizer, replay):
    clips = sorted(replay.glob("voices/*/*"))[:6]
    values = diarizer.calibrate([Utterance(c.parent.name, "", [read_audio(c)]) for c in clips])
    assert values["threshold"] == pytest.approx(diarizer.calibration["threshold"], abs=0.08)
    assert values["telephone_stranger"] > values["stranger"] + 0.1


def test_another_export_is_run_as_it_is_and_checked(diarizer, segmentation, newscast, tmp_path):
    path, clip = tmp_path / "tuned.onnx", newscast.crop(12, 25)
    path.write_bytes(segmentation.read_bytes() + b"\x32\x02v2")  # with a doc string
    expected = shipped(diarizer.embedder, precision="float32").diarize(clip)
    assert shipped(diarizer.embedder, segmentation=path).diarize(clip) == expected
    graph = Graph()
    path.write_bytes(graph.serialize(graph.add("Relu", graph.input("x", ["b", 1, "n"]))))
    with pytest.raises(ModelError, match="not an export of segmentation"):
        shipped(diarizer.embedder, segmentation=path).diarize(clip)


def test_bad_options_are_refused(newscast, tmp_path):
    with pytest.raises(ModelError, match="no such model"):
        NeuralDiarizer(embedder=None, segmentation=tmp_path / "none.onnx")
    with pytest.raises(ModelError, match="bnspkid calibrate"):
        NeuralDiarizer(embedder=None).diarize(newscast)
    with pytest.raises(InputError, match="1 or more"):
        NeuralDiarizer(embedder=None, calibration={}).diarize(newscast, speakers=0)


def test_the_built_in_model_tells_the_examples_voices_apart(segmentation, newscast, examples):
    turns = shipped(IVectorEmbedder()).diarize(newscast)
    assert len(set(labels(turns))) == 3
    assert diarization_errors(reference(examples / "newscast.opus"), turns).rate < 0.08
