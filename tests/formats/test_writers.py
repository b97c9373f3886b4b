"""What we write reads back, and other tools accept it."""

import csv
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import pytest
from praatio import textgrid

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.core.timeline import Turn, Word, join_turns
from bnspkid.formats import table
from bnspkid.formats.segments import Segment, assemble

SHOW = assemble(
    "news",
    [
        Segment(0.5, 20, "Zoé O'Neill", "Good evening, this is the news. " * 9),
        Segment(18, 22.25, "speaker#1", "=1+1 <script> & so --> on"),
        Segment(30, 31, "Zoé O'Neill"),
    ],
    language="en",
)
SPEECH = 24.75


def written(folder, extension, show=SHOW):
    table.write([show], folder / f"news{extension}")
    return folder / f"news{extension}"


def run(program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    done = subprocess.run([program, *arguments], capture_output=True, text=True, check=True)
    return done.stdout


def test_md_eval_accepts_rttm(tmp_path):
    path = written(tmp_path, ".rttm")
    report = run("sctk", "md-eval", "-r", path, "-s", path)
    assert float(re.search(r"SCORED SPEAKER TIME =\s*([\d.]+)", report)[1]) == SPEECH


@pytest.mark.parametrize("kind", ["rttm", "mdtm"])
def test_pyannote_accepts_turns(tmp_path, kind):
    load = getattr(pytest.importorskip("pyannote.database.util"), f"load_{kind}")
    chart = load(written(tmp_path, f".{kind}"))["news"].chart()
    assert chart == [("Zoé_O'Neill", 20.5), ("speaker#1", 4.25)]


def test_praatio_accepts_textgrid(tmp_path):
    grid = textgrid.openTextgrid(written(tmp_path, ".TextGrid"), includeEmptyIntervals=False)
    assert grid.validate("error")
    assert [tuple(e) for e in grid.getTier("speaker#1").entries] == [
        (18, 22.25, "=1+1 <script> & so --> on")
    ]
    assert len(grid.getTier("Zoé O'Neill - words").entries) == 54


@pytest.mark.parametrize("extension", [".srt", ".vtt"])
def test_ffmpeg_accepts_subtitles(tmp_path, extension):
    path = written(tmp_path, extension)
    packets = json.loads(run("ffprobe", "-v", "error", "-show_packets", "-of", "json", path))
    durations = [float(packet["duration_time"]) for packet in packets["packets"]]
    assert sum(durations) == pytest.approx(22.25 - 0.5)
    assert max(durations) <= 7
    assert "Good evening" in run("ffmpeg", "-v", "error", "-i", path, "-f", "ass", "-")


@pytest.mark.parametrize("show", [SHOW, Result("empty"), Result("a", words=(Word(0, 1, "\x01"),))])
def test_transcriber_files_follow_the_dtd(tmp_path, shared, show):
    shutil.copy(shared / "data/formats/trs/trans-14.dtd", tmp_path)
    assert "<Section" in run("xmllint", "--nonet", "--valid", written(tmp_path, ".trs", show))


def test_csv_holds_no_formula(tmp_path):
    show = assemble("-a", [Segment(0, 1, "=cmd|x", "@a"), Segment(1, 2, "'+1", "'tis")])
    path = written(tmp_path, ".csv", show)
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(file) for cell in row)
    assert table.read(path) == [show]


def test_text_transcript(tmp_path):
    words = [
        Word(3661, 3662, text, "Ann") for text in ("Ask", "'em,", "Jean", "-Luc", "O", "'Hara.")
    ]
    text = written(tmp_path, ".txt", Result("news", words=tuple(words))).read_text()
    assert text == "news\n====\n\n[1:01:01] Ann\nAsk 'em, Jean-Luc O'Hara.\n"


def test_whisperx_layout(tmp_path):
    content = json.loads(written(tmp_path, ".whisperx.json").read_bytes())
    assert (
        content["segments"][0]["text"]
        == "Good evening, this is the news. " * 1 + "Good evening, this is the news."
    )
    assert content["segments"][0]["words"][0] == content["word_segments"][0]
    assert content["word_segments"][0].keys() == {"word", "start", "end", "speaker"}


@pytest.mark.parametrize("extension", sorted(table.WRITABLE & table.READABLE))
def test_an_empty_show_reads_back(tmp_path, extension):
    assert table.read(written(tmp_path, extension, Result("news"))) == [Result("news")]


@pytest.mark.parametrize(
    "extension", [".csv", ".srt", ".vtt", ".trs", ".textgrid", ".whisperx.json"]
)
def test_turns_alone_and_words_alone_read_back(tmp_path, extension):
    (turns,) = table.read(written(tmp_path, extension, replace(SHOW, words=())))
    assert (join_turns(turns.turns), turns.words) == (SHOW.turns, ())
    words = (Word(1, 2, "Hello"), Word(9, 10, "there."))
    assert table.read(written(tmp_path, extension, Result("news", words=words)))[0].words == words


def test_words_alone_do_not_make_an_empty_rttm(tmp_path):
    with pytest.raises(InputError, match="words but no speakers"):
        written(tmp_path, ".rttm", Result("a", words=(Word(0, 1, "a"),)))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("extension", [".rttm", ".mdtm", ".csv"])
def test_several_shows_in_one_file(tmp_path, extension):
    shows = [Result(uri, (Turn(0, 1, "NA"),)) for uri in ("NA", "001")]
    table.write(shows, tmp_path / "new" / f"all{extension}")
    assert table.read(tmp_path / "new" / f"all{extension}") == shows


def test_bad_outputs_are_refused_before_any_work(tmp_path, monkeypatch):
    given = written(tmp_path, ".rttm")
    (tmp_path / "folder.rttm").mkdir()
    os.link(given, tmp_path / "link.rttm")
    for name, message in {
        "a.ctm": "can't write .ctm",
        "a": "no extension",
        "a.vtt": "one show, not 2",
        "folder.rttm": "in the way",
        "news.rttm/a.rttm": "not a folder",
        "link.rttm": "also an input",
        f"{'a' * 300}.rttm": "can't be written",
    }.items():
        with pytest.raises(InputError, match=message):
            table.check_writable(tmp_path / name, shows=2, inputs=[given])
    table.check_writable(tmp_path / "new/deep/a.RTTM", shows=2, inputs=[given])
    assert not (tmp_path / "new").exists()
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anywhere
    with pytest.raises(InputError, match="no permission"):
        table.check_writable(tmp_path / "a.rttm")
