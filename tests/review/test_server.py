"""What `bnspkid review` serves, to whom, and what it refuses to open."""

import json
import shutil
import signal
import subprocess
import sys
from dataclasses import asdict, replace
from functools import partial
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import toys
from serving import served

from bnspkid import Archive, Result, Show, Turn
from bnspkid.core.errors import InputError
from bnspkid.report.page import identity
from bnspkid.review.server import Server
from bnspkid.review.stores import open_store


@pytest.fixture
def file(tmp_path, examples):
    audio = shutil.copy(examples / "newscast.opus", tmp_path)
    turns = (Turn(0, 9, "Ann Lee"), Turn(9, 12, "speaker#1"))
    Show(Result("news", turns, audio=str(audio))).save(path := tmp_path / "é #1.json")
    return path


@pytest.fixture
def server(file):
    with served(file) as server:
        yield server


def ask(url, body=None, **headers):
    """Return the status, the headers and the content."""
    parts = urlsplit(url)
    connection = HTTPConnection(parts.netloc)
    connection.request("GET" if body is None else "POST", parts.path, body, headers)
    with connection.getresponse() as response:
        return response.status, response.headers, response.read()


def origin(server):
    return f"http://{urlsplit(server.url).netloc}"


def renaming(file, **changes):
    show = Show.load(file)
    made = [asdict(each) | changes for each in show.rename("speaker#1", "Bob Ray").corrections]
    return json.dumps({"identity": identity(show.result), "corrections": made})


def test_a_correction_is_saved_once_however_often_it_is_sent(server, file):
    body = renaming(file)
    for _ in range(2):
        status, _, answer = ask(server.url, body, Origin=origin(server))
        assert (status, json.loads(answer)["conflicts"]) == (200, [])
    assert (Show.load(file).names, len(Show.load(file).corrections)) == (["Ann Lee", "Bob Ray"], 1)


def test_only_its_own_page_is_answered(server, file):
    before, own = file.read_bytes(), origin(server)
    secret = urlsplit(server.url).path.split("/")[1]
    assert own.startswith("http://127.0.0.1:")
    assert ask(server.url)[0] == 200
    refused = [
        ask(f"{own}/"),
        ask(server.url.replace(secret, secret[:-1])),
        ask(server.url.replace(secret, "%C3%A9")),
        ask(server.url, Host="example.org"),
        ask(server.url, Origin="http://example.org"),
        ask(server.url, renaming(file)),
        ask(server.url, renaming(file), Origin="null"),
        ask(server.url, renaming(file), Origin="http://127.0.0.1:1"),
        ask(server.url, renaming(file), Host="example.org", Origin="http://example.org"),
    ]
    assert [status for status, _, _ in refused] == [403] * len(refused)
    assert not any(secret.encode() in content for _, _, content in refused)
    assert file.read_bytes() == before


def test_the_address_that_starts_the_browser_works_once(server):
    status, headers, _ = ask(server.invitation)
    assert (status, origin(server) + headers["Location"]) == (302, server.url)
    assert ask(server.invitation)[0] == 403


def test_the_recording_is_served_in_ranges_and_no_other_file(server, file):
    ask(server.url)
    url = server.url.replace("/shows/", "/recordings/").removesuffix(".html")
    status, _, content = ask(url, Range="bytes=100-199")
    assert (status, content) == (206, file.with_name("newscast.opus").read_bytes()[100:200])
    assert ask(url.rsplit("/", 1)[0] + "/../newscast.opus")[0] == 404

    Show(replace(Show.load(file).result, audio=str(file))).save(file)  # which is no recording
    with served(file) as other:
        assert b"recordings/" not in ask(other.url)[2]
        assert ask(other.url.replace("/shows/", "/recordings/").removesuffix(".html"))[0] == 404


@pytest.mark.parametrize(
    "changes",
    [
        {"kind": "paint"},
        {"text": " "},
        {"kind": "move", "span": {"start": 5, "end": 1}},
        {"kind": "words", "span": {"start": -5, "end": 1}},
        {"kind": "move", "span": {"start": 0, "end": float("inf")}},
    ],
)
def test_a_bad_correction_leaves_the_file_alone(server, file, changes):
    before = file.read_bytes()
    status, _, answer = ask(server.url, renaming(file, **changes), Origin=origin(server))
    assert status in (400, 409) and json.loads(answer)["error"]
    assert file.read_bytes() == before


def test_no_correction_reaches_a_show_that_took_the_files_place(server, file):
    body = renaming(file)
    Show(Result("news", (Turn(0, 9.1, "Cy Orr"), Turn(9.1, 12, "speaker#1")))).save(file)
    status, _, answer = ask(server.url, body, Origin=origin(server))
    assert (status, Show.load(file).names) == (409, ["Cy Orr"])
    assert "Reload" in json.loads(answer)["error"]


def test_a_result_inside_an_archive_is_corrected_in_the_archive(tmp_path, toy_config):
    toys.write_show(tmp_path / "radio" / "a", [("Ann Lee", "I'm Ann Lee"), ("Bob Ray", "")])
    archive = Archive(tmp_path / "archive")
    archive.add(tmp_path / "radio", transcripts=tmp_path / "radio", config=toy_config, threads=1)
    store = open_store(archive.folder / "shows" / "a.json")
    store.take(store.first, archive.show("a").rename("Ann Lee", "Di Poe").corrections)
    assert archive.show("a").names == ["Di Poe"]


def test_what_cannot_keep_corrections_is_refused(tmp_path, examples, file):
    (tmp_path / "two.json").write_text(f"[{file.read_text('utf-8')}]", "utf-8")
    (tmp_path / "news.html").touch()
    told = {
        examples / "newscast.json": "bnspkid convert",  # a recogniser's, which must not be replaced
        examples / "newscast.rttm": "bnspkid convert",
        tmp_path / "two.json": "split it",
        tmp_path / "news.html": "open it in a browser",
        tmp_path / "none.json": "check the path",
        tmp_path: "not an archive",
    }
    for path, advice in told.items():
        with pytest.raises(InputError, match=advice):
            open_store(path)
    with pytest.raises(InputError, match="has no sound"):
        open_store(file, audio=examples / "names.txt")


def test_a_port_that_is_taken_is_an_error(server, file):
    with pytest.raises(InputError, match="in use"):
        Server(open_store(file), urlsplit(server.url).port)


@pytest.mark.skipif(sys.platform == "win32", reason="has no signal for Ctrl+C")
def test_the_command_prints_its_address_and_stops_quietly(file, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", ":".join(sys.path))
    command = [sys.executable, "-m", "bnspkid", "review", file, "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # Tests that run as a shell's background job ignore Ctrl+C, and so would their child.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, preexec_fn=heed, **pipes) as process:
        try:
            url = process.stdout.readline().decode().strip()
            assert b"Ann Lee" in ask(url)[2]
        finally:
            process.send_signal(signal.SIGINT)
        assert (len(process.stderr.readlines()), process.wait()) == (1, 0)
