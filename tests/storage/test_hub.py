import hashlib
import json
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from bnspkid.core.errors import ModelError
from bnspkid.core.runtime import running
from bnspkid.storage import hub

COMMIT = "c" * 40
WEIGHTS = b"weights" * 1000


class Handler(BaseHTTPRequestHandler):
    """The two calls of the hub's API that are used: a listing, and a file."""

    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path.startswith("/api/models/"):
            name = self.path.removeprefix("/api/models/").partition("?")[0]
            files = [{"rfilename": file} for file in self.server.files.get(name, {})]
            body = json.dumps({"id": name, "siblings": files}).encode() if files else None
        else:
            name, _, rest = self.path[1:].partition("/resolve/")
            body = self.server.files.get(name, {}).get(rest.partition("/")[2])
        self.send_response(200 if body else self.server.refusal)
        self.send_header("Content-Length", str(len(body or b"")))
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha256(body or b"").hexdigest())
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body or b"")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


def point_at(port, monkeypatch):
    endpoint = f"http://127.0.0.1:{port}"
    template = endpoint + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", endpoint)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)


@pytest.fixture
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.refusal = [], 403
        server.files = {"lab/voice": {"README.md": b"hello", "onnx/model.onnx": WEIGHTS}}
        point_at(server.server_port, monkeypatch)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("revision", [None, COMMIT])
def test_a_file_is_downloaded_once_with_progress(server, revision):
    reports = []
    with running(progress=lambda *report: reports.append(report)):
        path = hub.fetch("lab/voice", "onnx/model.onnx", revision=revision)
    assert path.read_bytes() == WEIGHTS
    assert reports[-1] == ("Downloading lab/voice", len(WEIGHTS), len(WEIGHTS))
    server.requests.clear()
    assert hub.fetch("lab/voice", "onnx/model.onnx", revision=revision) == path
    assert server.requests == []


def test_a_cached_file_needs_no_http_client(server):
    hub.fetch("lab/voice", "onnx/model.onnx")
    script = (
        "import sys; from bnspkid.storage import hub; hub.fetch_voice_model('lab/voice');"
        "from huggingface_hub.constants import HF_HUB_DISABLE_TELEMETRY as quiet;"
        "print(quiet, [name for name in sys.modules if name.startswith(('httpx', 'requests'))])"
    )
    environment = {**os.environ, "HF_HUB_CACHE": constants.HF_HUB_CACHE, "HF_HUB_OFFLINE": "1"}
    del environment["HF_HUB_DISABLE_TELEMETRY"]
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert output.strip() == "True []"


def test_a_damaged_file_is_refused_and_then_replaced(server):
    pinned = hub.HubFile(
        "lab/voice", "onnx/model.onnx", COMMIT, hashlib.sha256(WEIGHTS).hexdigest()
    )
    pinned.fetch().write_bytes(b"half")
    with pytest.raises(ModelError, match="wrong SHA-256"):
        pinned.fetch()
    assert pinned.fetch().read_bytes() == WEIGHTS


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_hub_is_asked_again_and_its_fault_is_not_remembered(server, monkeypatch, status):
    digest = hashlib.sha256(WEIGHTS).hexdigest()
    monkeypatch.setattr(hub, "CAMPPLUS", hub.HubFile("lab/busy", "a.onnx", COMMIT, digest))
    monkeypatch.setattr(hub, "WAITS", (0, 0))
    server.refusal = status
    with pytest.raises(ModelError, match=f"answers {status}.*try again later"):
        hub.fetch_default_voice_model()
    assert len(server.requests) == 3

    def recover(_):
        server.files["lab/busy"] = {"a.onnx": WEIGHTS}

    monkeypatch.setattr(hub.time, "sleep", recover)
    assert hub.fetch_default_voice_model().read_bytes() == WEIGHTS


def test_fetch_fails_when_the_default_voice_model_does(server, cli):
    code, _, complaint = cli("fetch")
    assert (code, "ready" in complaint) == (2, False)
    assert "--voice-model builtin" in complaint


def test_two_bars_of_one_download_never_run_backwards():
    reports = []
    with running(progress=lambda _, done, total: reports.append((done, total))):
        bar = hub._progress_bar("Downloading")
    written, arrived = bar(total=100), bar(total=100)
    for each, step in [(arrived, 60), (written, 10), (arrived, 30), (written, 90)]:
        each.update(step)
        each.refresh()
    assert reports == [(0, 100), (60, 100), (90, 100), (100, 100)]


def test_no_network_gives_one_line_without_a_retry(server, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda _: pytest.fail("waited to retry"))
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        point_at(deaf.getsockname()[1], monkeypatch)
        with pytest.raises(ModelError, match="can't be downloaded") as caught:
            hub.fetch("lab/voice", "onnx/model.onnx")
    assert "\n" not in str(caught.value)


def test_a_silent_hub_is_not_waited_for(server, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10**9)
    monkeypatch.setattr(hub, "PATIENCE", (0.1, 0.1))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        point_at(silent.getsockname()[1], monkeypatch)
        with pytest.raises(ModelError, match="timed out"):
            hub.fetch("lab/voice", "onnx/model.onnx")


def test_a_repository_with_one_network_needs_no_file_name(server):
    path = hub.fetch_voice_model("lab/voice")
    server.requests.clear()
    assert hub.fetch_voice_model("lab/voice") == hub.fetch_voice_model("lab/voice/onnx/model.onnx")
    assert (path.read_bytes(), server.requests) == (WEIGHTS, [])


@pytest.mark.parametrize(
    ("name", "advice"),
    [("lab/many", "lab/many/a.onnx"), ("voice", "owner/repo"), ("lab/../x.onnx", "owner/repo")],
)
def test_an_unclear_name_gets_advice(server, name, advice):
    server.files["lab/many"] = {"a.onnx": WEIGHTS, "b.onnx": WEIGHTS}
    with pytest.raises(ModelError, match=advice):
        hub.fetch_voice_model(name)


def test_a_refusal_of_the_default_voice_is_remembered_for_a_day(server, monkeypatch):
    def requests_made(**options):
        server.requests.clear()
        with pytest.raises(ModelError):
            hub.fetch_default_voice_model(**options)
        return len(server.requests)

    with monkeypatch.context() as offline:
        offline.setattr(constants, "HF_HUB_OFFLINE", True)
        assert requests_made() == 0
    assert [requests_made(), requests_made(), requests_made(insist=True)] == [1, 0, 1]
    monkeypatch.setattr(hub, "RETRY_AFTER", -1)
    assert requests_made() == 1


def test_a_cached_default_voice_outweighs_an_earlier_refusal(server, monkeypatch):
    digest = hashlib.sha256(WEIGHTS).hexdigest()
    monkeypatch.setattr(hub, "CAMPPLUS", hub.HubFile("lab/late", "a.onnx", COMMIT, digest))
    with pytest.raises(ModelError):
        hub.fetch_default_voice_model()
    server.files["lab/late"] = {"a.onnx": WEIGHTS}
    assert hub.fetch_default_voice_model(insist=True) == hub.fetch_default_voice_model()


def test_a_broken_download_of_a_folder_is_resumed(server):
    files = server.files["lab/pipeline"] = {"config.yaml": b"a: 1", "part/w.bin": b""}
    with pytest.raises(ModelError, match=r"w\.bin"):
        hub.fetch_folder("lab/pipeline", "config.yaml")
    files["part/w.bin"] = WEIGHTS
    folder = hub.fetch_folder("lab/pipeline", "config.yaml")
    server.requests.clear()
    assert hub.fetch_folder("lab/pipeline", "config.yaml") == folder
    assert ((folder / "part/w.bin").read_bytes(), server.requests) == (WEIGHTS, [])
