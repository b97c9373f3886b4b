import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
import toys

from bnspkid import Archive, InputError
from bnspkid.archive import migration, settings
from bnspkid.archive.access import reading
from bnspkid.pipeline.config import load_config

OLD = Path(__file__).with_name("version-1")
SCRIPTS = json.loads((OLD / "scripts.json").read_text("utf-8"))


@pytest.fixture
def old(tmp_path, record):
    """The archive that version-1/make.py made."""
    (tmp_path / "old/.archive").mkdir(parents=True)
    for seed, (name, script) in enumerate(SCRIPTS.items()):
        toys.write_show(record.folder / name, script, seed)
    with closing(sqlite3.connect(tmp_path / "old/index.sqlite")) as db:
        db.executescript(
            (OLD / "index.sql").read_text("utf-8").replace("RADIO", str(record.folder))
        )
    return Archive(tmp_path / "old")


def assert_as_it_was(archive):
    before, now = pd.read_csv(OLD / "people.csv"), archive.people(by_show=True)
    pd.testing.assert_frame_equal(now[now.show.isin(SCRIPTS)][before.columns], before)


def test_it_opens_with_its_names_numbers_and_corrections(old, cli):
    assert "Anne Leigh" in cli("people", "list", old.folder)[1]
    assert_as_it_was(old)
    assert old.search("fine morning").values.tolist()[0][1:4] == ["wed", 1.0, "speaker#5"]
    assert sorted(old.history("tue").kind) == ["clear", "name", "name"]
    assert len(list(old.folder.glob("shows/*"))) == 9


def test_its_corrections_and_its_removal_hold_in_new_and_reread_shows(
    old, record, toy_config, labels, retag, calls, sql
):
    retag(record.folder / "tue.flac", title="Tuesday")
    record(
        "x",
        ("Cy Dunn", "I'm Cy Dunn"),
        ("Ed Fox", "I'm Ed Fox"),
        ("Ann Lee", "I'm Ann Lee"),
        "Bob Ray",
    )
    calls()
    old.add(record.folder, threads=1)
    assert calls()["diarize"] == 2  # the new show, and the one that could not be known by its bytes
    assert_as_it_was(old)
    assert labels(old, "x")[1:] == ["speaker#4", "Anne Leigh", "Bob Ray"]
    assert not any(
        b"dunn" in f.read_bytes().lower() for f in old.folder.rglob("*.*") if f.is_file()
    )
    assert sql(old, "SELECT show FROM voices WHERE vector ISNULL ORDER BY 1") == [
        ("mon",),
        ("wed",),
        ("x",),
    ]


def test_a_page_saved_before_the_migration_adds_only_what_is_new(old, record, labels, tmp_path):
    page = tmp_path / "wed.json"
    page.write_text((OLD / "wed.json").read_text("utf-8").replace("RADIO", str(record.folder)))
    old.rename("Bob Ray", "Robert Ray")
    with pytest.raises(InputError, match="Bob Ray was not applied"):
        old.correct(page)
    assert labels(old, "wed")[:3] == ["Di Wu", "Anne Leigh", "Robert Ray"]


def test_a_killed_migration_can_be_run_again(old, killed, sql):
    versions = set()
    for after in (12, 35, 55, 80, 10):
        killed(old.people, after)
        versions |= {*sql(old, "PRAGMA user_version")}
    assert versions == {(1,), (2,)}
    assert_as_it_was(old)
    assert len(old.history()) == 9


def test_the_former_default_config_becomes_the_present_one(old):
    with closing(sqlite3.connect(old.folder / "index.sqlite")) as db, db:
        config = json.dumps(migration._DEFAULT | {"voice_model": "campplus"})
        db.execute("UPDATE settings SET value = ? WHERE key = 'config'", [config])
    with reading(old.folder) as index:
        assert settings.stored_config(index) == load_config(voice_model="campplus")
