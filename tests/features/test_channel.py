import numpy as np
import pytest

from bnspkid.core.audio import RATE, Audio
from bnspkid.features.channel import convolved, narrowness, telephone
from bnspkid.formats.audio import read_audio


@pytest.mark.parametrize(
    ("low", "high", "expected"), [(0, 8000, 0), (0, 3900, 0.75), (300, 3400, 1)]
)
def test_narrowness_knows_the_telephone(low, high, expected):
    spectrum = np.fft.rfft(np.random.default_rng(0).normal(size=RATE))
    spectrum[:low] = spectrum[high:] = 0
    assert narrowness(Audio(np.fft.irfft(spectrum))) == pytest.approx(expected)


def test_hiss_neither_hides_a_telephone_nor_makes_one(examples):
    speech = read_audio(examples / "newscast.opus").crop(5, 8)
    hiss = np.random.default_rng(0).normal(0, speech.samples.std() / 20, len(speech.samples))
    assert narrowness(Audio(telephone(speech).samples + hiss)) > 0.7
    assert narrowness(Audio(speech.samples + hiss)) == 0


def test_a_response_is_applied_as_numpy_does():
    rng = np.random.default_rng(0)
    samples, response = rng.normal(size=1000), rng.normal(size=90)
    expected = np.convolve(samples, response)[7:1007]
    found = convolved(Audio(samples), response, delay=7).samples
    assert found / found.std() == pytest.approx(expected / expected.std(), abs=1e-4)
