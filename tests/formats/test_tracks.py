import io
import re
from fractions import Fraction

import av
import numpy as np
import pytest

from bnspkid.core.errors import InputError
from bnspkid.core.timeline import Caption
from bnspkid.formats import table, tracks
from bnspkid.formats.captions import read_captions, write_captions

SRT = "1\n00:00:01,000 --> 00:00:03,000\n{}\n\n2\n00:00:04,000 --> 00:00:05,000\n>> Thanks.\n"


def spoken(result):
    return " ".join(word.text for word in result.words)


def with_tracks(path, *texts):
    """Write a Matroska file of subtitle tracks, each given as (text, language, disposition)."""
    with av.open(path, "w") as target:
        packets = []
        for text, language, disposition in texts:
            with av.open(io.BytesIO(SRT.format(text).encode()), format="srt") as source:
                stream = target.add_stream_from_template(source.streams[0])
                stream.metadata["language"], stream.disposition = language, disposition
                for packet in (packet for packet in source.demux() if packet.size):
                    packet.stream = stream
                    packets.append(packet)
        target.mux(sorted(packets, key=lambda packet: packet.pts))
    return path


def test_the_whole_track_is_read_without_its_markup(tmp_path):
    forced = "Sign.", "eng", av.stream.Disposition.forced.value
    result = tracks.read(
        with_tracks(tmp_path / "v.mkv", forced, ("<i>Ça va,</i>\nAnne ?", "fra", 0))
    )
    assert spoken(result).replace(" ?", "?") == "Ça va, Anne? Thanks." and result.language == "fr"
    assert [(turn.start, turn.end) for turn in result.turns] == [(1, 3), (4, 5)]


def with_closed_captions(path, pairs, codec):
    """Write 6 s of video whose frames carry CEA-608's byte pairs, by frame number."""
    with av.open(path, "w") as target:
        stream = target.add_stream(codec, 30, {"bf": "2"}, width=64, height=64)
        packets = []
        for number in range(180):
            frame = av.VideoFrame.from_ndarray(np.full((64, 64, 3), number, np.uint8), "rgb24")
            frame.pts, frame.time_base = number, Fraction(1, 30)
            packets += stream.encode(frame)
        for packet in [*packets, *stream.encode(None)]:
            pair = bytes(b | (b.bit_count() + 1) % 2 << 7 for b in pairs.get(packet.pts, b"\0\0"))
            data = b"GA94\x03\x42\xff\xfc" + pair + b"\xfd\xd8\xd9\xff"
            if codec == "libx264":
                data = b"\x06\x04" + bytes([len(data) + 3]) + b"\xb5\x00\x31" + data + b"\x80"
            first_slice = re.search(rb"\x00\x00\x01[\x01\x41\x65]", bytes(packet)).start()
            data = b"\0\0\1" + (data if codec == "libx264" else b"\xb2" + data)
            marked = av.Packet(bytes(packet)[:first_slice] + data + bytes(packet)[first_slice:])
            marked.pts, marked.dts, marked.time_base = packet.pts, packet.dts, packet.time_base
            marked.stream, marked.is_keyframe = stream, packet.is_keyframe
            target.mux(marked)
    return path


@pytest.mark.parametrize("codec", ["libx264", "mpeg2video"])
def test_pop_on_captions_are_timed_by_when_they_show(tmp_path, codec):
    load, row, show, erase = b"\x14\x20", b"\x14\x70", b"\x14\x2f", b"\x14\x2c"
    pairs = dict(enumerate([load, row, b"GO", b"OD", b" D", b"AY"])) | {30: show, 90: erase}
    pairs |= dict(enumerate([load, b"\x14\x2e", row, b"BY", b"E."], 95)) | {120: show, 150: erase}
    result = tracks.read(with_closed_captions(tmp_path / "v.ts", pairs, codec))
    assert spoken(result) == "GOOD DAY BYE."
    times = [result.words[0].start, result.words[1].end, result.words[2].start, result.words[2].end]
    assert times == pytest.approx([1, 3, 4, 5], abs=0.05)


def test_real_roll_up_captions_give_each_word_of_the_first_channel_once(shared):
    result = tracks.read(shared / "data/screen/closed-captions-608.ts")
    assert spoken(result) == "RT QUESTION PERIOD, FOLKS. WE’RE LOSING TIME FROM QUESTION PERIOD."


def test_a_video_without_subtitles_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"v\.ts: has no subtitles; leave out --transcript"):
        tracks.read(with_closed_captions(tmp_path / "v.ts", {}, "libx264"))


def test_the_example_is_its_own_transcript(examples):
    (show,) = table.read(examples / "television/late-news.mkv")
    assert spoken(show) == spoken(table.read(examples / "dev/evening.json")[0])


def test_the_screens_lines_come_back_from_a_table(tmp_path):
    lines = Caption(1, 2.5, '=Zoë, "ed"', (0.1, 0.7, 0.4, 0.8), 0.93), Caption(3, 4, "Two\nlines")
    write_captions({"news": lines}, tmp_path / "screen.csv")
    assert "'=Zoë" in (tmp_path / "screen.csv").read_text("utf-8")
    assert read_captions(tmp_path / "screen.csv") == {"news": lines}


def test_a_box_that_is_no_number_is_refused(tmp_path):
    (tmp_path / "s.csv").write_text("start,end,text,left,top,right,bottom\n1,2,Ann Lee,a,0,1,1\n")
    with pytest.raises(InputError, match=r"starts at 1 s.*not a number"):
        read_captions(tmp_path / "s.csv")
