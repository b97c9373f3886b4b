import re
from base64 import b64decode
from dataclasses import replace

import numpy as np
import pytest

from bnspkid.core.audio import RATE, Audio
from bnspkid.core.result import Result
from bnspkid.core.timeline import Turn
from bnspkid.formats.audio import read_audio
from bnspkid.report.notebook import render_view


class Hours:
    """Three hours of silence, made as they are asked for."""

    duration = 10_800.0

    def crop(self, start, end):
        return Audio(np.zeros(round((end - start) * RATE), np.float32))


def sounds(view, folder):
    """Return the seconds that each player holds."""
    seconds = []
    for text in re.findall(r'base64,([^"]+)"', view):
        (folder / "sound.opus").write_bytes(b64decode(text))
        seconds.append(read_audio(folder / "sound.opus").duration)
    return seconds


def test_a_short_show_has_its_speakers_and_all_its_sound(result, tmp_path):
    view = render_view(result, Hours().crop(0, 25))
    assert re.findall(r'scope="row"[^>]*>([^<]+?)\s*<', view) == [
        "Bob Ray",
        "speaker#1",
        "speaker#2",
        "Ann Lee",
    ]
    assert "74% ?" in view
    assert 'd="M0 0H320V1H0zM760 0H960V1H760z"' in view
    assert sounds(view, tmp_path) == pytest.approx([25], abs=0.05)


def test_a_long_show_stays_small_with_a_sample_of_each_voice(tmp_path):
    turns = [Turn(at, at + 0.5, f"speaker#{at % 2}") for at in range(10_000)]
    view = render_view(Result("long", (*turns, Turn(10_000, 10_800, "Ann Lee"))), Hours())
    assert sounds(view, tmp_path) == pytest.approx([0.5, 0.5, 8], abs=0.05)
    assert len(view) < 60_000


def test_a_name_that_was_only_heard_is_marked_and_fields_are_shown(result):
    ann, bob, *others = result.speakers
    ann, bob = replace(ann, heard=True), replace(bob, fields={"role": "Mayor", "party": "<Green>"})
    rows = render_view(replace(result, speakers=(ann, bob, *others)), None).split("<tr")[2:]
    assert ["(heard)" in row for row in rows] == [False, False, False, True]
    assert "Mayor · &lt;Green&gt;" in rows[0]


def test_markup_stays_text(result):
    text = '"><script>alert(1)</script>'
    hostile = replace(result.relabel({"Ann Lee": text}), uri=text, notes=(text,))
    view = render_view(hostile, None)
    assert "<script" not in view
    assert view.count("&lt;script&gt;") == 3


def test_an_empty_result_has_no_table_and_no_player():
    view = render_view(Result("silence"), Audio(np.zeros(0)))
    assert "0 speakers" in view
    assert "<table" not in view
    assert "<audio" not in view
