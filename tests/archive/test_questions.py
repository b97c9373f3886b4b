import csv
import json
from datetime import date
from urllib.parse import parse_qs, urlsplit

import pytest

from bnspkid import InputError
from bnspkid.archive.metadata import named_fields, read_metadata


@pytest.fixture
def archive(build, record, retag, tmp_path):
    record("a", ("Ann Lee", "I'm Ann Lee and the budget is late"), ("Bob Ray", "late budgets é"))
    record("b_2024-03-10", "Ann Lee", ("Cy Dunn", "I'm Cy Dunn =the budget"))
    retag(record("c", ("Di Wu", "no budget")), date="2024-03-11", publisher="Two")
    record("undated", ("Ann Lee", "budget again"))
    (tmp_path / "shows.csv").write_text(
        "Our shows\n\nShow;Date;Channel;Host Desk\n"
        "a.flac;04/03/2024;One;=1+1\nB_2024-03-10;;One;\nx;25/03/2024;;\n",
        "utf-16",
    )
    (tmp_path / "names.csv").write_text("name,party\nAnn Lee,Red\nCy Dunn,Blue\nDi Wu,Blue\n")
    return build(
        inputs=record.folder, metadata=tmp_path / "shows.csv", names=tmp_path / "names.csv"
    )


def rows(frame, *columns):
    return frame[list(columns)].fillna("").values.tolist()


def test_speaking_time_is_summed_by_period_and_by_any_field(archive, labels, caplog):
    assert rows(archive.shows(), "show", "date", "channel") == [
        ["undated", "", ""],
        ["a", "2024-03-04", "One"],
        ["b_2024-03-10", "2024-03-10", "One"],
        ["c", "2024-03-11", "Two"],
    ]
    weekly = archive.people(by="week", since=2024)
    assert rows(weekly, "week", "person", "shows", "seconds", "unnamed") == [
        ["2024-03-04", "Ann Lee", 2, 16, 8],
        ["2024-03-04", "Cy Dunn", 1, 8, 8],
        ["2024-03-11", "", 0, 0, 8],
    ]
    assert "shows with no date are left out: 1" in caplog.text
    archive.rename(labels(archive, "c")[0], "Di Wu")
    assert rows(
        archive.people(by=["Channel", "party"], until="2024-03"), "channel", "party", "seconds"
    ) == [
        ["One", "Red", 16],
        ["One", "Blue", 8],
        ["Two", "Blue", 8],
    ]
    day = date(2024, 3, 10)
    assert rows(archive.people(since=day, until=day), "person") == [["Ann Lee"], ["Cy Dunn"]]
    for options, message in (
        ({"by": "chanel"}, "did you mean channel"),
        ({"since": "3/4/24"}, "not a date"),
    ):
        with pytest.raises(InputError, match=message):
            archive.people(**options)


def test_the_table_comes_as_csv_in_which_text_stays_text(archive, cli):
    code, out, _ = cli(
        "people", "list", archive.folder, "--by", "host desk", "--by", "month", "--csv"
    )
    first = next(csv.DictReader(out.splitlines()))
    assert (code, first["host desk"], first["month"], first["seconds"]) == (
        0,
        "'=1+1",
        "2024-03",
        "8.0",
    )


def test_search_finds_words_by_person_and_date(archive, cli, tmp_path):
    assert list(archive.search("BUDGET").show) == ["c", "b_2024-03-10", "a", "undated"]
    assert rows(
        archive.search("budget", person="ann lee", until="2024"), "show", "start", "quote"
    ) == [["a", 3.0, "I'm Ann Lee and the budget is late"]]
    assert list(archive.search("budget", since="2024-03-05", until="2024-03-10").person) == [
        "Cy Dunn"
    ]
    assert len(archive.search("late budget*")) == 2
    assert len(archive.search('"late budget"*')) == len(archive.search("e")) == 1
    assert archive.search('budget NOT late OR who:x ( " ^').empty
    assert len(archive.search("budget", limit=2)) == 2
    with pytest.raises(InputError, match="holds no word"):
        archive.search("?!")

    (found,) = json.loads(
        cli("search", archive.folder, "the", "budget", "--person", "Cy Dunn", "--json")[1]
    )
    link = urlsplit(found["link"])
    assert link.path == str(archive.folder / "shows/b_2024-03-10.html")
    assert parse_qs(link.fragment) == {"t": ["10.000"], "speaker": ["Cy Dunn"], "q": ["the budget"]}

    (tmp_path / "shows.csv").write_text("show,date\nundated,2025-01-01\n")
    archive.add()
    (tmp_path / "shows.csv").unlink()
    archive.add()
    assert list(archive.search("budget").show) == ["undated", "c", "b_2024-03-10", "a"]


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-03-05", "2024-03-25 18:00"),
        ("3/5/2024", "3/25/24 6:00 PM"),
        ("05/03/2024", "25/03/2024"),
        ("5.3.2024", "25.3.2024"),
        ("5 March 2024", '"Mar 25, 2024"'),
        ("45356", "20240325"),
    ],
)
def test_dates_are_read_as_spreadsheets_save_them(tmp_path, dates):
    (tmp_path / "shows.csv").write_text("show,date\na,{}\nb,{}\n".format(*dates))
    assert read_metadata(tmp_path / "shows.csv") == {
        "a": {"date": "2024-03-05"},
        "b": {"date": "2024-03-25"},
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("show,date\na,05/03/2024\n", "line 2: in '05/03/2024', the day or the month"),
        ("show,date\na,March 2024\n", "line 2: 'March 2024' is not a date"),
        ("show,channel\na,One\nA,Two\n", "line 3: 'A' is there twice"),
        ("title,date\na,2024-03-05\n", "has no column `show`"),
    ],
)
def test_an_unclear_table_is_refused(tmp_path, text, message):
    (tmp_path / "shows.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_metadata(tmp_path / "shows.csv")


@pytest.mark.parametrize(
    ("name", "day"),
    [
        ("BFM_2012-01-10_175800.mp4", "2012-01-10"),
        ("news202403051800.mp3", "2024-03-05"),
        ("2024/03/05/news.mp3", "2024-03-05"),
        ("news 05.03.2024.mp3", "2024-03-05"),
        ("news 05-03-2024.mp3", None),
        ("episode20241399.mp3", None),
    ],
)
def test_a_date_is_taken_from_a_name_only_where_it_is_sure(tmp_path, name, day):
    assert named_fields(tmp_path / name).get("date") == day
