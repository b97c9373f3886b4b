import io
from base64 import b64encode
from dataclasses import replace

import av
import numpy as np
import pytest
from PIL import Image

from bnspkid import Show
from bnspkid.core.record import presented
from bnspkid.core.result import Evidence, Result
from bnspkid.core.timeline import Caption, Turn, Word
from bnspkid.fusion.decision import Fusion
from bnspkid.report.page import render_page


@pytest.fixture(scope="session")
def result():
    """Ann Lee is sure, Bob Ray doubtful, and two speakers have no name. A word a second."""
    spans = [(0, 8, "a"), (8, 14, "b"), (14, 17, "c"), (17, 19, "d"), (19, 24, "a")]
    turns = tuple(Turn(float(start), float(end), speaker) for start, end, speaker in spans)
    words = tuple(
        Word(float(at), at + 0.9, f"word{at}", speaker)
        for start, end, speaker in spans
        for at in range(start, end)
    )
    evidence = (
        Evidence("a", "Ann Lee", 0.97, "voice", 0.0, "the enrolled voice"),
        Evidence("b", "Bob Ray", 0.8, "words", 6.0, "here is Bob Ray"),
        Evidence("b", "Zoé Dué", 0.3, "archive", 61.5, "the same voice", show="2024/late news"),
        Evidence("c", "Cy Orr", 0.2, "words", 20.0, "thanks, Cy"),
    )
    return Fusion().decide(Result("2025/news", turns, words, evidence=evidence, duration=25.0))


@pytest.fixture
def video(result, tmp_path, request):
    """The same show on television: red, then green from 8 s, when Bob Ray has a caption."""
    name, *codecs = getattr(request, "param", ("news.webm", "libvpx", "libopus"))
    with av.open(str(tmp_path / name), "w") as file:
        picture = file.add_stream(codecs[0], 5, width=320, height=180, pix_fmt="yuv420p")
        sound = file.add_stream(codecs[1], 48000, layout="mono")
        for at in range(125):
            colour = Image.new("RGB", (320, 180), "red" if at < 40 else "green")
            file.mux(picture.encode(av.VideoFrame.from_image(colour)))
            tone = (3000 * np.sin(np.arange(9600) / 20)).astype(np.int16)
            frame = av.AudioFrame.from_ndarray(tone[None], "s16", "mono")
            frame.sample_rate, frame.pts = 48000, 9600 * at
            file.mux(sound.encode(frame))
        file.mux([*picture.encode(None), *sound.encode(None)])
    Image.new("RGB", (120, 20)).save(jpeg := io.BytesIO(), "JPEG")
    shown = Caption(8.5, 12, "Bob Ray\nMayor", picture=b64encode(jpeg.getvalue()).decode())
    layers = result.layers
    ann, bob, *others = layers.decision
    read = Evidence(bob.ids[0], "Bob Ray", 0.9, "captions", 8.5, shown.text, picture=shown.picture)
    people = replace(ann, heard=True), replace(bob, fields={"role": "Mayor", "party": "Green"})
    layers = replace(
        layers, captions=(shown,), evidence=(*layers.evidence, read), decision=(*people, *others)
    )
    return Show.of(presented(replace(result, audio=str(tmp_path / name)), layers))


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("browser") / "downloads").mkdir()
    return folder


# While a browser lasts, Playwright holds the thread's event loop, which notebooks need.
@pytest.fixture(scope="module", params=["chromium", "firefox"])
def tab(request, downloads):
    """One tab serves a module, since a window costs Firefox more than a test does."""
    from browsing import launched

    with launched(request.param, downloads) as tab:
        yield tab


@pytest.fixture
def reader(tab, downloads):
    """A script's error, a breach of the policy or a request elsewhere fails the test."""
    from browsing import Reader, watched

    tab.set_viewport_size({"width": 1280, "height": 800})
    with watched(tab) as faults:
        yield Reader(tab, downloads)
        tab.evaluate("() => { try { localStorage.clear(); } catch {} }")
        tab.goto("about:blank")
    assert not faults


@pytest.fixture
def visit(reader, tmp_path):
    """Write a result's page and open it."""

    def visit(result, recording=None, address="", **archive):
        path = tmp_path / "shows" / "2025" / "news.html"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(render_page(result, recording, **archive), "utf-8")
        if reader.tab.url != "about:blank":  # or only the address would change
            reader.tab.goto("about:blank")
        reader.tab.goto(path.as_uri() + address)

    return visit
