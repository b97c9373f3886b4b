import numpy as np
import pytest
import soundfile
from scipy.signal import stft, welch

from bnspkid.core.audio import RATE, Audio
from bnspkid.core.errors import InputError
from bnspkid.experiments.training import augmentation as aug
from bnspkid.experiments.training.synthesis import singing
from bnspkid.formats.audio import read_audio

NOISE = Audio(np.random.default_rng(0).normal(0, 0.05, RATE))


def tone(hertz, seconds=1.0):
    return Audio(0.1 * np.sin(2 * np.pi * hertz * np.arange(seconds * RATE) / RATE))


def decibels(audio, low, high):
    hertz, power = welch(audio.samples, RATE, nperseg=1024)
    return 10 * np.log10(power[(hertz >= low) & (hertz < high)].sum())


def degraded(audio, seed):
    rng = np.random.default_rng(seed)
    return aug.degrade(audio, rng, music=[tone(440, 0.3)], babble=[NOISE]).samples


def test_a_chain_keeps_length_and_level_and_follows_its_seed():
    for seed in range(30):
        samples = degraded(NOISE, seed)
        assert samples.shape == NOISE.samples.shape
        assert samples.std() == pytest.approx(0.05, rel=0.03)
        assert np.array_equal(samples, degraded(NOISE, seed))
        assert not np.allclose(samples, degraded(NOISE, seed + 1))


@pytest.mark.parametrize("length", [0, 1, 5000])
def test_silence_stays_silent(length):
    for seed in range(20):
        samples = degraded(Audio(np.zeros(length)), seed)
        assert len(samples) == length
        assert np.all(np.abs(samples) < 1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_a_telephone_cuts_bass_and_treble(seed):
    line = aug.telephone(NOISE, np.random.default_rng(seed))
    assert decibels(line, 4300, 8000) < decibels(line, 500, 3000) - 50
    assert decibels(line, 20, 70) < decibels(line, 1000, 1050) - 6


@pytest.mark.parametrize("seed", range(5))
def test_a_room_keeps_the_direct_sound_and_decays(seed):
    response = aug.reverberate(Audio(np.eye(1, RATE)[0]), np.random.default_rng(seed)).samples
    assert np.abs(response).argmax() == 0
    assert response[800:1600].std() > 10 * response[8000:].std() > 0


def test_backgrounds_lie_as_far_down_as_said():
    mixed = aug.mix(tone(500), tone(3000).samples * 7, 12)
    assert decibels(mixed, 400, 600) - decibels(mixed, 2900, 3100) == pytest.approx(12, abs=0.1)
    bed = aug.add_music(tone(500), np.random.default_rng(0), [tone(3000, 0.25)])
    assert 6 <= decibels(bed, 400, 600) - decibels(bed, 2900, 3100) <= 22


def test_speed_moves_pitch_and_length():
    faster = aug.change_speed(tone(1000), 1.1)
    assert faster.duration == pytest.approx(1 / 1.1, abs=1e-3)
    assert decibels(faster, 1050, 1150) > decibels(faster, 950, 1050) + 30


def test_music_is_read_from_folders(tmp_path):
    (tmp_path / "notes.txt").write_text("no sound")
    with pytest.raises(InputError, match="no sound files"):
        aug.read_music([tmp_path])
    (tmp_path / "album").mkdir()
    soundfile.write(tmp_path / "album/long.wav", tone(440, 70).samples, RATE)
    soundfile.write(tmp_path / "silent.wav", np.zeros(RATE), RATE)
    assert [piece.duration for piece in aug.read_music([tmp_path])] == [60]


def test_a_sung_vowel_holds_its_pitch_and_a_spoken_one_glides(examples):
    speech = read_audio(examples / "newscast.opus").crop(5, 11)

    def steadiness(sung):
        voice = singing(speech, np.random.default_rng(0), sung=sung)
        assert voice.duration == speech.duration
        spectra = np.abs(stft(voice.samples, nperseg=1024)[2][:130])
        spectra /= np.linalg.norm(spectra, axis=0) + 1e-9
        return (spectra[:, 3:] * spectra[:, :-3]).sum(axis=0).mean()

    assert steadiness(sung=True) > steadiness(sung=False) + 0.1
