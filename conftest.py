import json
import os
import shutil
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parent

os.environ.setdefault("OMP_NUM_THREADS", "1")  # the tests run side by side

if not find_spec("torch"):  # doctests are sought by importing every module
    collect_ignore_glob = ["src/bnspkid/experiments/training/encoder*.py"]


@pytest.fixture(autouse=True)
def own_folders(request, tmp_path_factory, monkeypatch):
    """Give each test an empty cache of results and no user calibrations."""
    cache = request.config.cache.mkdir(os.environ.get("PYTEST_XDIST_WORKER", "alone"))
    for part in cache.iterdir():
        if part.is_file():
            part.unlink()
        elif part.name != "models":  # which are converted once
            shutil.rmtree(part)
    monkeypatch.setenv("BNSPKID_CACHE", str(cache))
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests/support"), prepend=os.pathsep)
    monkeypatch.setenv("BNSPKID_DATA", str(tmp_path_factory.mktemp("data")))
    monkeypatch.delenv("BNSPKID_VOICE_MODEL", raising=False)


@pytest.fixture(scope="session")
def shared():
    """The folder of data and models that lies beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("needs the data in ../shared")
    return folder


@pytest.fixture(scope="session")
def replay():
    """The corpus that benchmarks/make_replay.py built in $BNSPKID_REPLAY."""
    if not os.environ.get("BNSPKID_REPLAY"):
        pytest.skip("needs the replay corpus in $BNSPKID_REPLAY")
    return Path(os.environ["BNSPKID_REPLAY"])


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture
def toy_config(tmp_path):
    """A config file of the toy plug-ins, calibrated."""
    import toys

    import bnspkid

    path = tmp_path / "toy.yaml"
    path.write_text(json.dumps({"extends": "default", **toys.CONFIG}))
    bnspkid.calibrate(toys.write_gallery(tmp_path / "everyone", toys.PITCH), config=path)
    return path


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """Return a function that counts the toy plug-ins' calls since it was last asked."""
    log = tmp_path / "calls.log"
    log.touch()
    monkeypatch.setenv("TOYS_LOG", str(log))

    def taken():
        counts = Counter(log.read_text().split())
        log.write_text("")
        return counts

    return taken


@pytest.fixture
def cli(capsys):
    """Run a command in this process; return its exit code, output and error output."""
    from bnspkid.cli.app import run

    def command(*arguments):
        code = run([str(argument) for argument in arguments])
        return (code, *capsys.readouterr())

    return command
