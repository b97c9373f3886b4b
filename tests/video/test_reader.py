import io
from base64 import b64decode

import av
import numpy as np
import pytest
from PIL import Image
from television import Text, film, picture

from bnspkid.core.timeline import Turn
from bnspkid.video.ocr import Ocr
from bnspkid.video.reader import ScreenReader

TURNS = Turn(0, 5, "A"), Turn(5, 10, "B")
CAPTIONS = (
    Text(0.5, 4, "MARIA NOVAK"),
    Text(0.5, 4, "Economics editor", (40, 215), 13),
    Text(6, 9.5, "Peter Lund", boxed=False),
)


def read(path, turns=TURNS, **options):
    return ScreenReader(**options).read_screen(path, turns)


def texts(screen):
    return sorted(line.text for line in screen.captions)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return film(tmp_path_factory.mktemp("video") / "plain.mp4", CAPTIONS, 10, key=25)


def test_a_line_has_its_time_place_and_picture(plain):
    screen = read(plain)
    lines = {line.text: line for line in screen.captions}
    assert len(screen.captions) == 3 and not screen.notes
    for drawn in CAPTIONS:
        line = lines[drawn.text]
        assert (line.start, line.end) == pytest.approx((drawn.start, drawn.end), abs=1)
        assert line.box[:2] == pytest.approx(np.divide(drawn.place, (480, 272)), abs=0.025)
    image = Image.open(io.BytesIO(b64decode(lines["MARIA NOVAK"].picture)))
    assert image.format == "JPEG" and 100 < image.width <= 480 and image.height > 40


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("long-runs.mkv", {}),
        ("tape.mpg", {"codec": "mpeg2video", "interlaced": True, "key": 12}),
        ("late-clock.ts", {"offset": 5000, "key": 50}),
        ("anamorphic.mp4", {"width": 240}),
        ("phone.mp4", {"turned": True}),
        ("key-frames-only.avi", {"codec": "mpeg4", "key": 1}),
        ("reordered.avi", {}),
        ("one-a-second.mp4", {"rate": 1}),
        ("slides.mkv", {"times": [0, 0.52, 4, 6, 9.52, 10]}),
    ],
)
def test_odd_pictures_read_alike(tmp_path, name, form):
    if "turned" in form and not hasattr(av.VideoStream, "set_display_rotation"):
        pytest.skip("this PyAV can't write a rotation")
    screen = read(film(tmp_path / name, CAPTIONS, 10, **form))
    assert texts(screen) == sorted(drawn.text for drawn in CAPTIONS) and not screen.notes
    (last,) = (line for line in screen.captions if line.text == "Peter Lund")
    assert (last.start, last.end) == pytest.approx((6, 9.5), abs=1.1)
    assert last.box[:2] == pytest.approx((40 / 480, 190 / 272), abs=0.025)


def test_recordings_that_were_joined_share_one_clock(tmp_path):
    parts = [
        film(tmp_path / f"{at}.ts", [Text(1, 4, text)], 5)
        for at, text in enumerate(["Ann Lee", "Peter Lund"])
    ]
    (tmp_path / "both.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    first, second = read(tmp_path / "both.ts").captions
    assert (first.text, second.text) == ("Ann Lee", "Peter Lund") and 5 <= second.start < 7


def test_a_ticker_is_not_read_and_a_line_that_stays_is_read_once(tmp_path, monkeypatch):
    readings, read_line = [], Ocr.read
    monkeypatch.setattr(Ocr, "read", lambda *a: readings.append(found := read_line(*a)) or found)
    ticker = Text(0, 10, "Ann Lee wins the cup  " * 9, (0, 245), 14, speed=60)
    screen = read(film(tmp_path / "v.mp4", [Text(0, 10, "STORM HITS THE COAST"), ticker], 10))
    (line,) = screen.captions
    assert line.text == "STORM HITS THE COAST" and line.duration > 9
    assert len(readings) == 1


def test_a_name_that_is_caught_half_drawn_is_given_whole(tmp_path):
    drawn = Text(0.4, 4, "ROBERT MCALLISTER", drawn_in=1.1)
    assert texts(read(film(tmp_path / "v.mp4", [drawn], 5))) == ["ROBERT MCALLISTER"]


def test_a_name_that_is_caught_rising_from_behind_a_banner_is_read_again(
    shared, tmp_path, monkeypatch
):
    frames = [Image.open(shared / f"data/screen/frames/fox08{n}.jpg") for n in (2, 3)]
    monkeypatch.setattr("television.SIZE", (1280, 720))
    monkeypatch.setattr("television.picture", lambda _, time: np.asarray(frames[time >= 3]))
    screen = read(film(tmp_path / "v.mp4", [], 6, rate=1), [Turn(0, 6, "A")], budget=0)
    assert [text[:11] for text in texts(screen) if "NOEM" in text] == ["KRISTI NOEM"]


def test_a_line_of_which_only_the_name_changes_is_a_new_line(tmp_path):
    role = " | Republican candidate"
    drawn = [Text(0, 5, "Ann Lee" + role, size=15), Text(5, 10, "Joe Fox" + role, size=15)]
    screen = read(film(tmp_path / "v.mp4", drawn, 10))
    assert [line.text[:7] for line in screen.captions] == ["Ann Lee", "Joe Fox"]


def test_first_turns_are_watched_with_no_budget(plain):
    assert {"MARIA NOVAK", "Peter Lund"} <= set(texts(read(plain, budget=0)))


def test_a_cover_picture_is_no_video(tmp_path):
    with av.open(tmp_path / "song.mp3", "w") as container:
        sound, cover = container.add_stream("libmp3lame", 16000), container.add_stream("png")
        cover.codec_context.width, cover.codec_context.height = 480, 272
        cover.codec_context.pix_fmt = "rgb24"
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 80000), np.float32), "flt", "mono")
        frame.sample_rate = 16000
        container.mux(cover.encode(av.VideoFrame.from_ndarray(picture(CAPTIONS, 1), "rgb24")))
        container.mux([*sound.encode(frame), *sound.encode(None)])
    with av.open(tmp_path / "song.mp3") as container:
        assert container.streams.video
    screen = read(tmp_path / "song.mp3")
    assert not screen.captions and not screen.notes


def spoilt(path, out, start, end):
    """Copy a video, with noise in place of most of the picture's bytes between two times."""
    content, random = bytearray(path.read_bytes()), np.random.default_rng(0)
    with av.open(path) as container:
        for packet in container.demux(video=0):
            if packet.size > 40 and start <= packet.pts * packet.time_base < end:
                at = content.find(bytes(packet))
                content[at + 20 : at + packet.size] = random.bytes(packet.size - 20)
    out.write_bytes(content)
    return out


def test_damage_gets_a_note_and_the_rest_is_read(plain, tmp_path):
    screen = read(spoilt(plain, tmp_path / "part.mp4", 1, 4))
    assert "Peter Lund" in texts(screen)
    assert len(screen.notes) == 1 and "damaged, first at 0:0" in screen.notes[0]


def test_damage_is_noticed_in_frames_that_are_never_decoded(plain, tmp_path):
    content = bytearray(plain.read_bytes())
    with av.open(plain) as container:
        packet = list(container.demux(video=0))[120]
        content[packet.pos : packet.pos + packet.size] = bytes(packet.size)
    (tmp_path / "hole.mp4").write_bytes(content)
    (note,) = read(tmp_path / "hole.mp4", (), budget=0).notes
    assert "damaged, first at 0:04" in note


def test_the_sound_of_a_ruined_video_is_still_used(tmp_path, examples):
    import bnspkid
    from bnspkid.formats.audio import read_audio

    sound = read_audio(examples / "newscast.opus").crop(0, 19)
    whole = film(tmp_path / "whole.mkv", [Text(4, 8, "Ann Lee")], 19, rate=5, sound=sound)
    show = bnspkid.identify(
        spoilt(whole, tmp_path / "ruined.mkv", 0, 19),
        turns=[Turn(3, 18.5, "A")],
        transcript={"segments": [{"start": 3, "end": 9, "text": "Good evening. I'm Helen Marsh."}]},
        language="en",
        voice_model="builtin",
    )
    assert show.names == ["Helen Marsh"]
    assert any("The picture" in note for note in show.notes)


def test_the_example_is_named_from_its_screen(examples, tmp_path):
    import bnspkid

    video, turns = examples / "television/late-news.mkv", examples / "dev/evening.rttm"
    given = {"turns": turns, "text": False, "voice_model": "builtin"}
    show = bnspkid.identify(video, **given)
    assert show.names == ["Helen Marsh", "Daniel Foster", "Laura Bennett"]
    assert show.speakers[2].fields["role"] == "Professor of civil engineering"
    assert all(piece.picture for piece in show.result.evidence)
    assert "Peter Sullivan" in [line.text for line in show.captions]
    assert "Peter Sullivan" not in [piece.name for piece in show.result.evidence]

    show.save_screen(tmp_path / "screen.csv")
    again = bnspkid.identify(video, captions=tmp_path / "screen.csv", **given)
    assert again.speakers == show.speakers
    assert bnspkid.identify(video, screen=False, **given).names == []
    show.save(tmp_path / "show.json")
    assert bnspkid.name(tmp_path / "show.json").speakers == show.speakers


def test_the_lines_are_those_that_rapidocr_reads(shared):
    from rapidocr import RapidOCR

    engine = RapidOCR(
        params={"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": 1}
    )
    for name in ("fox061", "knme016", "cable003"):
        path = shared / "data/screen/frames" / f"{name}.jpg"
        theirs = engine(path)
        long = {
            t.replace(" ", "")
            for t, p in zip(theirs.txts, theirs.scores, strict=True)
            if p > 0.9 and len(t) > 12
        }
        ours = {line.text.replace(" ", "") for line in read(path, ()).captions}
        assert long and len(long & ours) >= 0.7 * len(long)
