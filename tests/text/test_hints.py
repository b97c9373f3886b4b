import av
import numpy as np
import pytest

import bnspkid
from bnspkid import InputError
from bnspkid.pipeline.material import hints_for, people_from

FEED = """<?xml version="1.0" encoding="UTF-8"?>
<!-- generated -->
<rss version="2.0" xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"
     xmlns:podcast="https://podcastindex.org/namespace/1.0">
<channel><title>The River Hour</title>
<podcast:person role="host">Nora Whitlock</podcast:person>
<podcast:person group="visuals" role="Cover Art Designer">Ida Brandt</podcast:person>
<item><title>Episode 12: Floods and farms</title>
  <description><![CDATA[<p>Our guest is <a href="/x">Owen Pardee</a>, a farmer.</p>]]></description>
  <enclosure url="https://example.org/audio/river%2012.mp3?id=4" type="audio/mpeg"/></item>
<item><title>Episode 13: Floods and farms</title>
  <podcast:person role="guest">Tessa Brandvold</podcast:person>
  <enclosure url="https://example.org/13/default.mp3" type="audio/mpeg"/></item>
</channel></rss>"""

ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>River</title>
<entry><title>Dams</title><summary type="html">We talk to &lt;b&gt;Owen Pardee&lt;/b&gt;.</summary>
<link rel="enclosure" href="https://example.org/dams-1.ogg"/></entry>
<entry><title>Weirs</title><summary>We talk to Maria Novak.</summary></entry></feed>"""


@pytest.fixture
def hinted(tmp_path):
    def read(text, stem="show", name="hints.txt", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return [person.name for person in hints_for(tmp_path / name, stem, None)]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "Owen Pardee\nMaria Novak | Mia\n",
        "Guests:\r\n- Pardee, Owen\r\n- Novak, Maria\r\n",
        "This week we talk to Owen Pardee, who farms by the river, and to Dr. Maria Novak.",
        "This week we talk to Owen Pardee, and to Maria Novak.".replace(" ", "\xa0"),
        "# Floods\n\nAn interview with Owen Pardee\nWith thanks to [Maria Novak](https://x.org/a).",
        "<html><style>p {}</style><p>With Owen Pardee</p><p>Reporting by Maria Novak</p>",
    ],
)
def test_a_list_and_show_notes_give_their_people(hinted, text):
    assert hinted(text) == hinted(text, encoding="utf-16") == ["Owen Pardee", "Maria Novak"]


@pytest.mark.parametrize(
    ("stem", "guest"),
    [
        ("River 12", "Owen Pardee"),
        ("episode_13_floods_and_farms", "Tessa Brandvold"),
        ("2024-03-01 Episode 12 - Floods and Farms", "Owen Pardee"),
    ],
)
def test_a_feed_gives_the_hosts_and_the_guests_of_the_episode_alone(hinted, stem, guest):
    assert set(hinted(FEED, stem)) == {"Nora Whitlock", guest}


def test_an_unknown_episode_gets_no_other_episodes_guests(hinted, caplog):
    assert hinted(FEED, "Episode 14 Floods and farms") == ["Nora Whitlock"]
    assert "matches no episode" in caplog.text


def test_atom_is_read_and_a_broken_feed_is_refused(hinted):
    assert hinted(ATOM, "dams-1") == ["Owen Pardee"]
    with pytest.raises(InputError, match=r"hints\.txt: is not well-formed"):
        hinted(FEED[:-30])


@pytest.mark.parametrize(
    "text", [FEED, ATOM, "This week we talk to a farmer about the river and all that it floods"]
)
def test_a_feed_or_prose_is_no_closed_list(tmp_path, text):
    (tmp_path / "names.txt").write_text(text)
    with pytest.raises(InputError, match="as --hints"):
        people_from(tmp_path / "names.txt")


@pytest.mark.parametrize("suffix", [".flac", ".opus"])
def test_a_recordings_own_tags_are_hints(tmp_path, suffix):
    path = tmp_path / f"show{suffix}"
    with av.open(str(path), "w") as file:
        file.metadata.update(title="An interview with Owen Pardee", artist="Maria Novak")
        stream = file.add_stream(
            "flac" if suffix == ".flac" else "libopus", rate=16_000, layout="mono"
        )
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 16_000), np.int16), layout="mono")
        frame.rate = 16_000
        file.mux([*stream.encode(frame), *stream.encode()])
    assert [p.name for p in hints_for(None, "show", path)] == ["Owen Pardee", "Maria Novak"]


def test_hints_respell_a_guest_and_shut_nobody_out(examples, tmp_path):
    given = {"transcript": examples / "newscast.json", "turns": examples / "newscast.rttm"}
    (tmp_path / "newscast.txt").write_text("Laura Bennet\n")
    audio, each = examples / "newscast.opus", tmp_path / "{stem}.txt"
    hinted = bnspkid.identify(audio, hints=each, voice_model="builtin", **given)
    assert hinted.names == ["Helen Marsh", "Daniel Foster", "Laura Bennet"]
    closed = bnspkid.identify(audio, names=each, voice_model="builtin", **given)
    assert closed.names == ["Laura Bennet"]
