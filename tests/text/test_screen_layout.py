"""Screens as lines with boxes. A line is (text, left, top, height), and its width follows."""

import csv

import pytest

from bnspkid.core.stages import Case
from bnspkid.core.timeline import Caption
from bnspkid.text.screen.showings import find_showings

NAME = ("MARIA NOVAK", 0.1, 0.72, 0.06)
ROLE = ("Economics editor", 0.1, 0.78, 0.05)
QUOTE = [
    ("We have been told for years that", 0.2, 0.3, 0.07),
    ("the wall was safe, and it never was.", 0.2, 0.37, 0.07),
]


def screen(*lines, start=1.0, end=5.0):
    return [
        Caption(
            start, end, text, (left, top, min(left + 0.25 * height * len(text), 1), top + height)
        )
        for text, left, top, height in lines
    ]


def found(*captions):
    showings = find_showings(Case((), captions=captions))
    return [(showing.name, showing.role) for showing in showings if showing.namehood > 0.5]


@pytest.mark.parametrize(
    "lines",
    [
        [NAME, ROLE],
        [NAME, ("ECONOMICS EDITOR", 0.3, 0.725, 0.05)],
        [("Economics editor", 0.1, 0.68, 0.04), NAME],
        [("MARIA", 0.1, 0.72, 0.06), ("NOVAK", 0.18, 0.72, 0.06), ROLE],
        [NAME, ROLE, ("MARKETS FALL AS TALKS STALL", 0.1, 0.83, 0.09)],
        [("SOURCES: TALKS HAVE STALLED", 0.1, 0.63, 0.09), NAME, ROLE],
        [("SANTA FE", 0.1, 0.68, 0.04), NAME, ROLE],
        [NAME, ROLE, ("@marianovak", 0.1, 0.83, 0.04)],
        [("MARIA NOVAK", 0.1, 0.1, 0.06), ("Economics editor", 0.1, 0.16, 0.05)],
    ],
)
def test_a_name_is_read_with_its_role(lines):
    ((name, role),) = found(*screen(*lines))
    assert (name, role.lower()) == ("Maria Novak", "economics editor")


@pytest.mark.parametrize(
    "lines",
    [
        [("Maria Novak", 0.2, 0.18, 0.06), ("@marianovak", 0.2, 0.24, 0.05), *QUOTE],
        [*QUOTE, ("Maria Novak", 0.2, 0.52, 0.06), ("Mayor", 0.2, 0.58, 0.05)],
        [*QUOTE, NAME, ROLE],
        [("— Maria Novak, mayor", 0.3, 0.72, 0.06)],
        [("PRODUCER", 0.1, 0.67, 0.05), NAME],
        [("WITH", 0.05, 0.735, 0.04), NAME],
        [("MARIA NOVAK", 0.8, 0.85, 0.04)],
        [("MARIA NOVAK", 0.3, 0.94, 0.04)],
        [("MARIA NOVAK", 0.6, 0.2, 0.06)],
    ],
    ids=["post", "quotation", "card", "dash", "credit", "title", "logo", "ticker", "photograph"],
)
def test_other_names_on_screen_label_nobody(lines):
    assert found(*screen(*lines)) == []


def test_a_caption_stays_one_while_a_quotation_comes_and_goes():
    lines = *screen(NAME, ROLE, end=20), *screen(*QUOTE, start=6, end=12)
    assert found(*lines) == [("Maria Novak", "Economics editor")]


def test_an_employer_who_is_named_after_somebody_is_no_second_person():
    lines = screen(NAME, ("Analyst", 0.1, 0.78, 0.05), ("Edward Jones", 0.1, 0.83, 0.05))
    assert found(*lines) == [("Maria Novak", "Analyst, Edward Jones")]


def test_a_split_screen_captions_two_people():
    other = ("PETER LUND", 0.55, 0.72, 0.06), ("Mayor", 0.55, 0.78, 0.05)
    assert found(*screen(NAME, ROLE, *other)) == [
        ("Maria Novak", "Economics editor"),
        ("Peter Lund", "Mayor"),
    ]


def test_a_headline_that_was_already_up_is_no_role():
    headline = screen(("TALKS STALL", 0.1, 0.78, 0.06), start=0, end=30)
    assert found(*headline, *screen(NAME, start=10, end=14)) == [("Maria Novak", "")]


def test_doubtful_words_are_a_name_where_the_channel_puts_its_names():
    doubtful = screen(("MORT SCHAFFNER", *NAME[1:]), start=100, end=104)
    names = ["MARIA NOVAK", "PETER LUND", "ANNA MEYER", "JOHN MCALLISTER", "SARAH KOWALSKI"]
    clear = [
        screen((n, *NAME[1:]), start=10 * at, end=10 * at + 4)[0] for at, n in enumerate(names)
    ]

    def namehood(*captions):
        showings = find_showings(Case((), captions=captions))
        return sum(showing.namehood for showing in showings if showing.start == 100)

    assert namehood(*doubtful) < 0.5 < namehood(*doubtful, *clear)


def test_real_frames_name_their_speaker_and_nobody_else(shared):
    from bnspkid.video.reader import ScreenReader

    with (shared / "data/screen/frames.tsv").open() as file:
        truth = {row["file"][:-4]: row["name"] for row in csv.DictReader(file, delimiter="\t")}
    frames = "cable000 cable003 cable005 fox012 fox019 fox052 fox078 knme011 knme028 knme032"
    for frame in frames.split():
        lines = ScreenReader().read_screen(shared / f"data/screen/frames/{frame}.jpg").captions
        assert [name for name, _ in found(*lines)] == [truth[frame]] * bool(truth[frame])
