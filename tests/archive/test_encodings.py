"""A recording that is encoded again, with loss and a codec's delay, stays one show."""

from pathlib import Path

import av
import numpy as np
import pytest

from bnspkid import Archive, Audio
from bnspkid.archive.fingerprint import fingerprint, is_encoding_of
from bnspkid.formats.audio import read_audio, write_flac

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module")
def newscast():
    return read_audio(EXAMPLES / "newscast.opus")


def encode(audio, path):
    with av.open(path, "w") as file:
        stream = file.add_stream("aac", 16_000, {"b": "24000", "aac_coder": "fast"}, layout="mono")
        frame = av.AudioFrame.from_ndarray(0.7 * audio.samples[None], "flt", "mono")
        frame.sample_rate = 16_000
        file.mux(stream.encode(frame) + stream.encode(None))
    return path


def test_an_encoding_is_told_from_an_edit_and_from_a_steady_sound(newscast, tmp_path):
    print_ = fingerprint(newscast)
    assert is_encoding_of(print_, fingerprint(read_audio(encode(newscast, tmp_path / "a.aac"))))
    edited = newscast.samples.copy()
    edited[160_000:256_000] = newscast.samples[400_000:496_000]
    assert not is_encoding_of(print_, fingerprint(Audio(edited)))
    assert not is_encoding_of(print_, fingerprint(newscast.crop(0, 30)))
    steady = fingerprint(Audio(np.full(320_000, 0.1)))
    assert not is_encoding_of(steady, steady)
    assert not is_encoding_of(print_, fingerprint(newscast.crop(0, 1)))


def test_a_second_encoding_is_no_second_show_and_takes_over_from_the_first(newscast, tmp_path):
    tapes, archive = tmp_path / "tapes", Archive(tmp_path / "archive")
    write_flac(newscast, master := tapes / "news.flac")
    copy = encode(newscast, tapes / "news.aac")
    assert archive.add(tapes, text=False, voice_model="builtin", threads=1).shows == ["news"]
    page = archive.show("news")
    archive.correct(page.rename(page.turns[0].speaker, "Ann Lee"))
    assert page.result.audio == str(master)
    master.unlink()
    archive.add(tapes, threads=1)
    assert list(archive.shows().show) == ["news"]
    after = archive.show("news")
    assert (after.result.audio, after.turns[0].speaker) == (str(copy), "Ann Lee")
    assert len(archive.history("news")) == 1
