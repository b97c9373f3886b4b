from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import butter, sosfilt

from bnspkid.core.audio import Audio
from bnspkid.core.errors import InputError, ModelError
from bnspkid.core.runtime import running
from bnspkid.core.timeline import Span, Turn, speaking_time
from bnspkid.diarization.classic import BicDiarizer
from bnspkid.diarization.clr import cluster_clr, reduce_speakers
from bnspkid.diarization.frames import read_cepstra
from bnspkid.diarization.gender import Condition, GmmGenderDetector
from bnspkid.diarization.overlap import add_second_speakers, detect_overlap, without_overlap
from bnspkid.diarization.resegmentation import resegment
from bnspkid.diarization.sound import classify_sound, detect_speech
from bnspkid.evaluation.errors import diarization_errors
from bnspkid.experiments.training.augmentation import mix
from bnspkid.experiments.training.synthesis import melody
from bnspkid.features.cepstra import mfcc
from bnspkid.features.frontend import Cepstra
from bnspkid.formats.audio import AudioFile, read_audio


def read_turns(path):
    rows = (line.split() for line in path.read_text("utf-8").splitlines())
    return [Turn(float(row[3]), float(row[3]) + float(row[4]), row[7]) for row in rows]


def seconds(spans):
    return sum(span.duration for span in spans)


@pytest.fixture(scope="module")
def show(examples):
    return read_audio(examples / "newscast.opus")


@pytest.fixture(scope="module")
def truth(examples):
    return read_turns(examples / "newscast.rttm")


@pytest.fixture(scope="module")
def cepstra(show):
    return read_cepstra(show)


@pytest.fixture(scope="module")
def found(show):
    return BicDiarizer().diarize(show)


@pytest.fixture(scope="module")
def voices(show, truth):
    """Ten seconds of the anchor and of the reporter."""
    return [show.crop(turn.start, turn.start + 10) for turn in truth[:2]]


def test_the_example_keeps_every_turn(found, truth):
    assert diarization_errors(truth, found).rate < 0.02
    assert len(found) == len(truth)


@pytest.mark.parametrize(
    "options",
    [
        {"clr_normalisation": "warp", "clr_by_gender": True},
        {"clr_rounds": 2, "overlap": True},
        {"music_first": False, "segmental_bic": False, "clr_normalisation": "cmvn"},
    ],
)
def test_the_papers_variants(show, truth, options):
    assert diarization_errors(truth, BicDiarizer(**options).diarize(show)).rate < 0.03


@pytest.mark.parametrize("gain", [1e-3, 30])
def test_level_does_not_matter(show, found, gain):
    turns = BicDiarizer().diarize(Audio(show.samples * gain))
    assert diarization_errors(found, turns, collar=0).rate < 0.005


@pytest.mark.parametrize("speakers", [1, 2, 5])
def test_the_number_of_speakers_is_honoured(show, speakers):
    assert len(speaking_time(BicDiarizer().diarize(show, speakers=speakers))) == speakers


def test_the_right_number_changes_nothing(show, found):
    assert BicDiarizer().diarize(show, speakers=len(speaking_time(found))) == found


@pytest.mark.parametrize("length", [0, 0.01, 0.2])
def test_a_tiny_clip_has_no_turns(voices, length):
    assert BicDiarizer(overlap=True).diarize(voices[0].crop(1, 1 + length)) == ()


@pytest.mark.parametrize("length", [1.2, 3])
def test_a_short_clip_has_one_speaker(voices, length):
    turns = BicDiarizer(overlap=True).diarize(voices[0].crop(0, length))
    assert {turn.speaker for turn in turns} == {"speaker#1"}


def test_silence_hiss_hum_and_a_tune_have_no_turns():
    rng = np.random.default_rng(7)
    hum = 0.3 * np.sin(np.arange(80_000) * np.pi / 160)
    tune = melody(80_000, rng).samples
    for samples in (np.zeros(80_000), rng.normal(0, 0.1, 80_000), hum, tune):
        assert BicDiarizer().diarize(Audio(samples)) == ()


def test_real_music_and_noise_are_not_speech_but_speech_over_them_is(shared, voices):
    for path in sorted((shared / "data/sounds").glob("*/*.opus")):
        sound = read_audio(path).crop(0, 62)
        assert detect_speech(sound) == [], path.name
        bed = np.resize(sound.samples, len(voices[1].samples))
        assert seconds(detect_speech(mix(voices[1], bed, 14))) > 9, path.name


def test_real_air_loses_its_jingle_only(shared):
    air = read_audio(shared / "data/formats/trs/frint980428.wav")
    (jingle,) = classify_sound(air)["music"]
    assert (jingle.start, jingle.end) == pytest.approx((4.736, 9.609), abs=0.4)
    assert seconds(BicDiarizer().diarize(air)) == pytest.approx(15, abs=0.8)


def test_a_replay_show(replay):
    turns = BicDiarizer().diarize(read_audio(replay / "dev/dev-feature2.flac"))
    assert diarization_errors(read_turns(replay / "dev/dev-feature2.rttm"), turns).rate < 0.06


def test_reading_by_blocks_leaves_no_seam(show, cepstra):
    assert show.duration > 60
    np.testing.assert_allclose(cepstra, mfcc(show), atol=1e-3)


def test_resegmentation_moves_a_wrong_edge_and_labels_a_short_turn(cepstra, truth):
    a, b, c, d, short, *rest = truth
    given = [replace(a, end=b.start + 1.5), replace(b, start=b.start + 1.5), c, d, *rest]
    assert short.duration < 3
    assert diarization_errors(truth, given).rate > 0.03
    assert diarization_errors(truth, resegment(cepstra, given, speech=truth)).rate < 0.005


def test_clr_joins_a_speakers_turns_less_readily_if_their_conditions_clash(cepstra, truth):
    turns = [Turn(turn.start, turn.end, str(at)) for at, turn in enumerate(truth[:3])]
    assert [turn.speaker for turn in cluster_clr(cepstra, turns)] == ["0", "1", "0"]
    conditions = {"0": Condition("female", "studio"), "2": Condition(None, "telephone")}
    thresholds = np.arange(0.15, 3, 0.25)
    plain, clashing = (
        sum(
            cluster_clr(cepstra, turns, threshold=t, conditions=c)[2].speaker == "0"
            for t in thresholds
        )
        for c in (None, conditions)
    )
    assert clashing < plain
    apart = cluster_clr(cepstra, turns, threshold=-99, conditions=conditions, strict=True)
    assert apart[0].speaker != apart[2].speaker


def test_clr_joins_a_persons_short_clusters(cepstra, truth):
    pieces = [(t.speaker, at) for t in truth for at in np.arange(t.start, t.end - 2.5, 5)]
    turns = cluster_clr(cepstra, [Turn(at, at + 2.5, f"{at}") for _, at in pieces])
    people = [Turn(at, at + 2.5, person) for person, at in pieces]
    assert diarization_errors(people, turns).rate < 0.1


def test_a_file_is_measured_once_and_its_frames_stay_on_disk(examples, cepstra, found):
    file, tasks = AudioFile(examples / "newscast.opus"), Counter()
    with running(progress=lambda task, done, _: tasks.update([task] * (done == 0))):
        turns = [BicDiarizer(cluster_penalty=penalty).diarize(file) for penalty in (2.2, 4)]
        stored = BicDiarizer().cepstra(file)
    assert (turns[0], tasks) == (found, {"Finding speech": 1, "Measuring voices": 1})
    assert not isinstance(stored, np.ndarray)
    assert (stored[5990:6010] == cepstra[5990:6010]).all()


def test_reducing_gives_up_a_stray_second_before_a_speaker(cepstra, truth):
    turns = reduce_speakers(cepstra, [Turn(1, 2, "jingle"), *truth], 3)
    assert diarization_errors(truth, turns).confusion == 0


def test_genders_and_bands(show, truth):
    detector = GmmGenderDetector()
    genders = {"Helen_Marsh": "female", "Daniel_Foster": "male", "Laura_Bennett": "female"}
    assert detector.genders(show, truth) == genders
    assert detector.conditions(show, truth)["Helen_Marsh"].band == "studio"
    line = Audio(sosfilt(butter(6, (300, 3400), "bandpass", fs=16_000, output="sos"), show.samples))
    assert detector.conditions(line, truth)["Helen_Marsh"] == Condition("female", "telephone")


def test_no_gender_without_a_voice():
    turns = [Turn(0, 2, "silent"), Turn(2, 2.01, "brief"), Turn(50, 60, "beyond the end")]
    assert GmmGenderDetector().genders(Audio(np.zeros(48_000)), turns) == {}


def test_overlap_is_found_where_two_voices_are_mixed(voices):
    a, b = (voice.samples / voice.samples.std() for voice in voices)
    overlaps = detect_overlap(Audio(np.pad(a, (0, 96_000)) + np.pad(b, (96_000, 0))))
    assert seconds(overlaps) > 1
    assert all(span.start > 5.7 and span.end < 10.3 for span in overlaps)


def test_an_overlap_gets_the_nearest_other_speaker_if_one_is_near():
    turns = [Turn(0, 10, "a"), Turn(10, 20, "b"), Turn(20.5, 30, "c")]
    overlaps = [Span(4, 5), Span(9, 11), Span(19, 20)]
    assert add_second_speakers(turns, overlaps) == (
        Turn(0, 11, "a"),
        Turn(9, 20, "b"),
        Turn(19, 20, "c"),
        Turn(20.5, 30, "c"),
    )
    assert speaking_time(without_overlap(turns, overlaps)) == {"a": 8, "b": 8, "c": 9.5}


def test_bad_options_are_refused(voices):
    with pytest.raises(InputError, match="cluster_penalty"):
        BicDiarizer(cluster_penalty=-1)
    with pytest.raises(InputError, match="1 or more"):
        BicDiarizer().diarize(voices[0], speakers=0)
    with pytest.raises(ModelError, match="other features"):
        BicDiarizer(features=Cepstra(kind="plp")).diarize(voices[0])
