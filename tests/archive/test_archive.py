import json
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
import toys
from filelock import FileLock

import bnspkid
from bnspkid import Archive, InputError
from bnspkid.archive import adding, index, relinking
from bnspkid.archive.adding import _can_travel
from bnspkid.storage import hub


def contents(archive):
    files = sorted((archive.folder / "shows").rglob("*.*"))
    return {
        str(f.relative_to(archive.folder)): f.read_bytes() for f in files
    }, archive.people().to_json()


def test_a_name_heard_once_names_that_voice_everywhere(labels, build):
    archive = build()
    assert labels(archive, "wed/talk") == ["Cy Dunn", "Ann Lee"]
    bob = labels(archive, "mon/news")[1]
    assert labels(archive, "tue/news") == [bob, "Ann Lee"]
    assert "at 0:16 in mon/news  archive: words: I'm Cy Dunn" in archive.explain("cy dunn")
    assert archive.people().values.tolist()[0][:3] == ["Ann Lee", 4, 32]
    assert archive.where(bob)[["show", "start"]].values.tolist() == [
        ["mon/news", 8],
        ["tue/news", 0],
        ["wed/news", 16],
    ]
    assert len(archive.people(by_show=True)) == 10
    assert (archive.folder / "shows/wed/talk.html").is_file()


def test_a_false_name_in_one_show_stays_there(labels, build, radio):
    toys.write_show(radio / "thu/news", [("Ann Lee", "I'm Eve Odd")], seed=9)
    archive = build()
    assert all("Ann Lee" in labels(archive, show) for show in ("mon/news", "tue/news", "wed/talk"))


def test_a_new_day_touches_no_earlier_audio_and_keeps_ids_and_corrections(
    labels, build, radio, calls
):
    archive = build()
    di = labels(archive, "wed/news")[0]
    archive.rename(labels(archive, "tue/news")[0], "Bob Ray")
    toys.write_show(radio / "a/first", [("Ed Fox", ""), ("Di Wu", ""), ("Bob Ray", "")], seed=9)
    shutil.rmtree(os.environ["BNSPKID_CACHE"])
    status = (radio / "tue/news.flac").stat()
    (radio / "tue/news.flac").write_bytes(bytes(status.st_size))  # would fail if it were opened
    os.utime(radio / "tue/news.flac", ns=(status.st_atime_ns, status.st_mtime_ns))
    calls()
    added = archive.add(radio, threads=1)
    assert (added.shows, added.failures, calls()["diarize"]) == (["a/first"], [], 1)
    assert labels(archive, "a/first")[1:] == [di, "Bob Ray"]
    assert labels(archive, "wed/news") == [di, "Ann Lee", "Bob Ray"]


def test_a_new_transcript_or_gallery_is_read_without_losing_corrections(
    build, radio, tmp_path, calls
):
    archive = build()
    archive.rename("Cy Dunn", "Cyrus Dunn")
    words = radio / "tue/news.json"
    said = json.loads(words.read_text("utf-8"))
    said["segments"][0]["words"] = [
        {"word": w.text, "start": w.start, "end": w.end} for w in toys.words("I'm Bob Ray", 0)
    ]
    words.write_text(json.dumps(said))
    calls()
    assert archive.add(radio, threads=1).shows == ["tue/news"]
    archive.add(radio, voices=toys.write_gallery(tmp_path / "voices", ["Di Wu"]), threads=1)
    assert calls()["diarize"] == 0
    assert set(archive.people().person) == {"Ann Lee", "Bob Ray", "Cyrus Dunn", "Di Wu"}


def test_the_order_of_arrival_changes_no_name(build, radio):
    whole = build()
    for day in ("wed", "tue", "mon"):
        by_day = build("by-day", radio / day)
    assert by_day.add(radio).shows == []  # all known, under whatever names
    columns = ["shows", "seconds", "confidence"]
    one, other = (a.people().dropna().set_index("person")[columns] for a in (whole, by_day))
    assert list(one.index) == list(other.index) == ["Ann Lee", "Cy Dunn"]
    assert one.to_numpy() == pytest.approx(other.to_numpy())
    assert set(by_day.where("Ann Lee").show) == {"news", "talk", "tue/news", "mon/news"}


def test_a_correction_saved_from_a_page_reaches_every_show(labels, build, tmp_path):
    archive = build()
    show = archive.show("tue/news")
    show.rename(show.turns[0].speaker, "<b>Bob</b>").save(tmp_path / "saved.json")
    assert archive.correct(tmp_path / "saved.json") == ["<b>Bob</b>"]
    assert labels(archive, "mon/news")[1] == "<b>Bob</b>"
    assert "<b>Bob" not in (archive.folder / "index.html").read_text("utf-8")
    archive.rename("Ann Lee", None)
    assert "Ann Lee" not in labels(archive, "mon/news")


def test_the_learnt_gallery_names_voices_elsewhere(build, tmp_path, toy_config):
    assert build().export_gallery(tmp_path / "learnt") == ["Ann Lee", "Cy Dunn"]
    show = bnspkid.identify(toys.voice("Cy Dunn", 9), voices=tmp_path / "learnt", config=toy_config)
    assert show.names == ["Cy Dunn"]


def test_a_corrupt_recording_is_reported_and_skipped(cli, radio, tmp_path, toy_config):
    (radio / "broken.mp3").write_text("no sound")
    out = tmp_path / "archive"
    code, _, err = cli(
        "archive",
        radio,
        "--out",
        out,
        "--transcripts",
        radio,
        "--config",
        toy_config,
        "--threads",
        1,
    )
    assert (code, "broken.mp3" in err, "analysed: 4; skipped: 1" in err) == (2, True, True)
    assert cli("people", "list", out)[1].splitlines()[1].split()[:4] == ["Ann", "Lee", "4", "32.00"]
    assert len(json.loads(cli("people", "where", out, "ann_lee", "--json")[1])) == 4
    assert "did you mean Ann Lee" in cli("people", "where", out, "Anne Lee")[2]


def test_a_second_run_or_another_voice_model_is_refused(build, radio):
    archive = build()
    with FileLock(archive.folder / ".archive/lock"), pytest.raises(InputError, match="another run"):
        archive.add(radio)
    with pytest.raises(InputError, match="another model"):
        archive.add(radio, voice_model="builtin")
    with pytest.raises(InputError, match="another model"):
        archive.add(radio, config={"voice_model": "builtin"})


def test_local_workers_give_the_same_archive(build):
    assert contents(build("two", threads=2)) == contents(build("one"))


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
def test_killing_a_worker_and_then_the_driver_loses_nothing(
    build, radio, tmp_path, toy_config, calls, monkeypatch
):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setenv("TOYS_PAUSE", "1")
    out = tmp_path / "killed"

    def start_and_wait_for(diarized):
        options = [
            "--out",
            out,
            "--transcripts",
            radio,
            "--config",
            toy_config,
            "--scheduler",
            cluster.scheduler_address,
        ]
        driver = subprocess.Popen([sys.executable, "-m", "bnspkid", "archive", radio, *options])
        while diarized > 0 and driver.poll() is None:
            diarized -= calls()["diarize"]
            time.sleep(0.05)
        return driver

    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        driver = start_and_wait_for(3)
        driver.kill()
        assert driver.wait() == -signal.SIGKILL
        toys.write_show(radio / "thu/news", [("Ed Fox", ""), ("Ann Lee", "")], seed=8)
        toys.write_show(radio / "fri/news", [("Ed Fox", ""), ("Di Wu", "")], seed=9)
        time.sleep(1)
        calls()
        driver = start_and_wait_for(2)
        os.kill(cluster.workers[0].pid, signal.SIGKILL)
        assert driver.wait(timeout=120) == 0
    monkeypatch.delenv("TOYS_PAUSE")
    assert contents(Archive(out)) == contents(build("unbroken"))


def test_a_changed_config_is_applied_and_shows_left_behind_are_noted(
    labels, build, radio, toy_config, calls, caplog
):
    archive = build()
    calls()
    deaf = {"extends": str(toy_config), "sources": []}
    assert archive.add(radio / "mon", config=deaf, threads=1).shows == ["mon/news"]
    assert "other options or another version: 3" in caplog.text
    assert archive.add(radio, threads=1).shows == ["tue/news", "wed/news", "wed/talk"]
    assert archive.people().confidence.isna().all()
    assert calls() == {}  # the turns and the voice vectors were kept


def test_a_second_reading_keeps_names_heard_and_export_leaves_them_out(
    build, record, tmp_path, toy_config, calls, caplog
):
    record("a", "Ed Fox", "Bob Ray").with_suffix(".json").unlink()
    record("b", "Bob Ray", "Ed Fox").with_suffix(".json").write_text(
        json.dumps({"language": "en", "segments": [{"start": 1, "end": 2, "text": "hello"}]})
    )
    archive = build(
        inputs=record.folder, config={"extends": str(toy_config), "recognizer": "toys.Recognizer"}
    )
    first = archive.show("a")
    calls()
    gallery = toys.write_gallery(tmp_path / "voices", ["Bob Ray"])
    assert archive.add(record.folder, voices=gallery, threads=1).shows == ["a", "b"]
    assert not {"diarize", "transcribe"} & {*calls()}
    again = archive.show("a")
    assert all(word.recognised for word in again.words)
    assert again.speaker("Ed Fox").confidence == first.speaker("Ed Fox").confidence
    assert again.speaker("Ed Fox").heard
    assert archive.show("b").speaker("Ed Fox").heard
    assert archive.export_gallery(tmp_path / "learnt") == ["Bob Ray"]
    assert "only heard; confirm them first: Ed Fox" in caplog.text
    archive.rename("Ed Fox", "Ed Fox")
    assert archive.export_gallery(tmp_path / "learnt") == ["Bob Ray", "Ed Fox"]


def test_captions_and_hints_reach_their_shows(labels, build, record, tmp_path, toy_config):
    record("a", "Di Wu", ("Ann Lee", "I'm ann lee"))
    record("b", "Bob Ray", "Di Wu")
    (tmp_path / "screen").mkdir()
    (tmp_path / "screen/a.csv").write_text('start,end,text\n1,6,"Diana Wood\nMayor of Leeds"\n')
    (tmp_path / "hints.txt").write_text("Ann Lée\n", "utf-8")
    config = {"extends": str(toy_config), "sources": ["captions", "toys.SelfIntroductions"]}
    archive = build(
        inputs=record.folder,
        captions=tmp_path / "screen",
        hints=tmp_path / "hints.txt",
        config=config,
    )
    assert labels(archive, "a") == ["Diana Wood", "Ann Lée"]
    assert labels(archive, "b")[1] == "Diana Wood"
    assert archive.people(by="role").values.tolist()[0][:3] == ["Mayor of Leeds", 2, 16]


def test_a_deleted_recording_blocks_no_export_and_its_show_can_be_dropped(
    labels, build, radio, tmp_path
):
    archive = build()
    tuesday = archive.show("tue/news")
    archive.correct(tuesday.rename(tuesday.turns[0].speaker, "Bob Ray", by="Kim"))
    (radio / "mon/news.flac").unlink()
    assert archive.export_gallery(tmp_path / "learnt", min_confidence=0.7) == [
        "Ann Lee",
        "Bob Ray",
        "Cy Dunn",
    ]
    archive.drop("tue/news")
    assert list(archive.shows().show) == ["mon/news", "wed/news", "wed/talk"]
    assert not (archive.folder / "shows/tue").exists()
    assert set(archive.search("hello").show) == {"mon/news", "wed/news", "wed/talk"}
    assert labels(archive, "wed/news")[2] == "Bob Ray"
    assert archive.add(radio, threads=1).shows == ["tue/news"]
    assert [each.by for each in archive.show("tue/news").corrections] == ["Kim"]


def test_a_locked_index_and_a_full_disk_are_not_called_damage(build, monkeypatch):
    archive = build()
    monkeypatch.setattr(index, "_PATIENCE", 0.01)
    with closing(sqlite3.connect(archive.folder / "index.sqlite")) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(InputError, match=r"another program has it locked.*nothing"):
            archive.people()
    with pytest.raises(InputError, match="disk is full"), index.open_index(archive.folder) as full:
        full.run("PRAGMA max_page_count = 1")
        full.remember(filler="x" * 10**6)
    assert archive.people().person[0] == "Ann Lee"
    (archive.folder / "index.sqlite").write_text("no database " * 100)
    with pytest.raises(InputError, match="is damaged"):
        archive.people()


def test_no_archive_starts_on_the_fallback_voice_model(radio, tmp_path, monkeypatch):
    def offline(**_):
        raise bnspkid.ModelError("CAM++ can't be downloaded")

    monkeypatch.setattr(hub, "fetch_default_voice_model", offline)
    with pytest.raises(bnspkid.ModelError, match="--voice-model builtin"):
        Archive(tmp_path / "archive").add(radio)
    assert Archive(tmp_path / "archive").shows().empty


def test_a_show_that_kills_its_worker_is_reported_and_the_rest_go_on(
    build, record, tmp_path, toy_config, monkeypatch
):
    (tmp_path / "fatal.py").write_text(
        "import os, toys\n"
        "class Diarizer(toys.Diarizer):\n"
        "    def diarize(self, recording):\n"
        "        if recording.duration > 9:\n"
        "            os.kill(os.getpid(), 9)\n"
        "        return super().diarize(recording)\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(adding, "_can_travel", _can_travel)
    record("long", "Ann Lee", "Bob Ray")
    record("short", "Ann Lee")
    config = {"extends": str(toy_config), "diarizer": "fatal.Diarizer"}
    added = Archive(tmp_path / "archive").add(record.folder, config=config, threads=1)
    assert added.shows == ["short"]
    assert "long.flac: its worker died" in str(*added.failures)


def test_a_retrained_voice_model_renews_every_vector_that_it_can(build, radio, labels, sql):
    archive = build()
    bob = labels(archive, "tue/news")[0]
    with index.open_index(archive.folder) as stored:
        stored.remember(voice_identity="former")
        stored.run("UPDATE shows SET stages = json_set(stages, '$.voices', 'former')")
        stored.run("UPDATE shows SET stamp = NULL, key = NULL")
    (radio / "tue/news.flac").unlink()
    archive.add(toys.write_show(radio / "thu/news", [("Bob Ray", "")], seed=9), threads=1)
    assert sql(archive, "SELECT DISTINCT show FROM voices WHERE vector ISNULL") == [("tue/news",)]
    assert len(archive.where(bob)) == len(archive.where("Ann Lee")) == 4


def test_one_more_show_of_an_established_voice_rewrites_no_other(build, record, monkeypatch):
    monkeypatch.setattr(relinking, "_ESTABLISHED", 2)
    for name in "abcd":
        record(name, ("Ann Lee", "I'm Ann Lee"))
    archive = build(inputs=record.folder)
    written = {file: file.stat().st_mtime_ns for file in archive.folder.glob("shows/*")}
    archive.add(record("0", ("Ann Lee", "I'm Ann Lee")), record("1", "Ann Lee"), threads=1)
    assert written == {file: file.stat().st_mtime_ns for file in written}
    assert len(archive.where("Ann Lee")) == 6
