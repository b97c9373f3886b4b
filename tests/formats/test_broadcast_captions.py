"""Captions and their labels, as they are broadcast."""

from pathlib import Path

import pytest
from exchange import cued, read, runs

from bnspkid.core.timeline import Turn
from bnspkid.formats import table
from bnspkid.formats.labels import name_in
from bnspkid.formats.renaming import with_names


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["ANN: a", "- b\n- c", "ANN: d"], [("ANN", "a"), ("?", "b"), ("?", "c"), ("ANN", "d")]),
        (["- a\n- b", "-5 degrees"], [(None, "a b -5 degrees")]),
        (["MAN: a", "ANN: b", "MAN: c"], [("MAN", "a"), ("ANN", "b"), ("MAN#2", "c")]),
        ([">> Ann: a >> b", ">>> c"], [("Ann", "a"), ("?", "b"), ("?", "c")]),
        ([">> HERE IS THE THING: NO", "YES"], [("?", "HERE IS THE THING: NO YES")]),
        (["<i>ANN (on phone):</i> a", "{\\an8}BO [sighs]: b"], [("ANN", "a"), ("BO", "b")]),
        (["♪ la ♪ [door\nslams]", "the UN (a body) *laughs*"], [(None, "la the UN (a body)")]),
        (["No.", "No.", "No.", "Yes."], [(None, "No. No. No. Yes.")]),
        (
            ["Good", "Good eve", "Good evening,\nall", "all\nof you"],
            [(None, "Good evening, all of you")],
        ),
    ],
)
def test_captions_as_they_are_broadcast(texts, expected):
    found = runs(read("a.srt", cued(*texts)))
    assert [("?" if "unknown" in str(who) else who, said) for who, said in found] == expected


def test_each_man_gets_his_own_name_and_repeated_lines_get_theirs():
    texts = ["MAN: a", "MAN: a\n<i>ANN</i>: b", "<i>ANN</i>: b\nMAN: c", "MAN: c\nd"]
    names = {"a": {"MAN#2": "Bo", "ANN": "Ann Lee"}}
    expected = ["MAN: a", "MAN: a\n<i>Ann Lee</i>: b", "<i>Ann Lee</i>: b\nBo: c", "Bo: c\nd"]
    assert with_names(cued(*texts).encode(), Path("a.srt"), names).decode() == cued(*expected)


def test_smaller_misreads(tmp_path):
    assert runs(read("a.vtt", cued("<v Ann>a</v> b"))) == [("Ann", "a"), (None, "b")]
    assert read("a.vtt", "00:03:59.000 --> 00:03:60.000\na").words[0].end == 240
    assert read("a.rttm", "SPEAKER a 1 1* 2* <NA> <NA> x <NA>").turns == (Turn(1, 3, "x"),)
    stm = read("a.stm", "a 1 x 0 1 <o> IGNORE_TIME_SEGMENT_IN_SCORING\na 1 y 1 2 b")
    assert stm.turns == (Turn(1, 2, "y"),)
    table.write(
        [read("a.csv", "start,end,speaker,text\n0.5,1,Ann,item [ 1")], tmp_path / "a.TextGrid"
    )
    grid = read("a.TextGrid", (tmp_path / "a.TextGrid").read_text().replace("0.5 ", "6.25e-05 "))
    assert (runs(grid), grid.turns[0].start) == ([("Ann", "item [ 1")], 6.25e-05)
    assert read("a.csv", "start_ms,end_ms,speaker\n500,900,x").turns == (Turn(0.5, 0.9, "x"),)


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("Whitlock, Nora", "Nora Whitlock"),
        ("Le Pen, Marine", "Marine Le Pen"),
        ("Jane Doe, Senator", "Jane Doe"),
        ("Al Gore, Jr.", "Al Gore, Jr."),
        ("Owen Pardee (Guest)", "Owen Pardee"),
        ("Jean-Luc_Petit", "Jean-Luc Petit"),
        *((label, None) for label in ("Studio 2", "A", "F4", "ch_0", "MAN#2", "Reporter", "Host")),
    ],
)
def test_the_name_in_a_label(label, name):
    assert name_in(label) == name
