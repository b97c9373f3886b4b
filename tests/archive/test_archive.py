import json
import os
import shutil
import signal
import subprocess
import sys
import time

import pytest
import toys
from filelock import FileLock

import bnspkid
from bnspkid import Archive, InputError

SCRIPTS = {
    "mon/news": [("Ann Lee", "I'm Ann Lee"), ("Bob Ray", ""), ("Cy Dunn", "I'm Cy Dunn")],
    "tue/news": [("Bob Ray", ""), ("Ann Lee", "")],
    "wed/news": [("Di Wu", ""), ("Ann Lee", "I'm Ann Lee"), ("Bob Ray", "")],
    "wed/talk": [("Cy Dunn", "that was Cy Dunn"), ("Ann Lee", "")],
}


@pytest.fixture
def radio(tmp_path):
    for seed, (name, script) in enumerate(SCRIPTS.items()):
        toys.write_show(tmp_path / "radio" / name, script, seed)
    return tmp_path / "radio"


@pytest.fixture
def build(tmp_path, radio, toy_config):
    def built(name="archive", inputs=radio, **options):
        archive = Archive(tmp_path / name)
        archive.add(inputs, transcripts=inputs, config=toy_config, **{"threads": 1, **options})
        return archive

    return built


def labels(archive, show):
    return [turn.speaker for turn in archive.show(show).turns]


def contents(archive):
    files = sorted((archive.folder / "shows").rglob("*.*"))
    return {
        str(f.relative_to(archive.folder)): f.read_bytes() for f in files
    }, archive.people().to_json()


def test_a_name_heard_once_names_that_voice_everywhere(build):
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


def test_a_false_name_in_one_show_stays_there(build, radio):
    toys.write_show(radio / "thu/news", [("Ann Lee", "I'm Eve Odd")], seed=9)
    archive = build()
    assert all("Ann Lee" in labels(archive, show) for show in SCRIPTS)


def test_a_new_day_touches_no_earlier_audio_and_keeps_ids_and_corrections(build, radio, calls):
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
    said = json.loads(words.read_text())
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


def test_a_correction_saved_from_a_page_reaches_every_show(build, tmp_path):
    archive = build()
    show = archive.show("tue/news")
    show.rename(show.turns[0].speaker, "<b>Bob</b>").save(tmp_path / "saved.json")
    assert archive.correct(tmp_path / "saved.json") == ["<b>Bob</b>"]
    assert labels(archive, "mon/news")[1] == "<b>Bob</b>"
    assert "<b>Bob" not in (archive.folder / "index.html").read_text()
    archive.rename("Ann Lee", None)
    assert "Ann Lee" not in labels(archive, "mon/news")


def test_a_removed_person_is_gone_and_stays_gone(build, radio):
    archive = build()
    with bnspkid.archive.index.open_index(archive.folder) as index:
        vectors = [
            v
            for (v,) in index.rows(
                "SELECT vector FROM voices "
                "WHERE person = (SELECT person FROM voices WHERE guess = 'Cy Dunn')"
            )
        ]
    archive.remove("Cy Dunn")
    toys.write_show(radio / "thu/news", [("Cy Dunn", "I'm Cy Dunn"), ("Ann Lee", "")], seed=9)
    archive.add(radio, threads=1)
    stored = b"".join(f.read_bytes() for f in archive.folder.rglob("*") if f.is_file())
    assert len(vectors) == 2
    assert b"dunn" not in stored.lower()
    assert not any(vector in stored for vector in vectors)
    assert labels(archive, "thu/news")[1] == "Ann Lee"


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


def test_local_workers_give_the_same_archive(build):
    assert contents(build("two", threads=2)) == contents(build("one"))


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
