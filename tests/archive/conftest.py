import os
import signal
import sqlite3
import traceback
import warnings
from itertools import count
from pathlib import Path

import av
import pytest
import toys

from bnspkid import Archive
from bnspkid.archive import adding
from bnspkid.archive.index import Index

SCRIPTS = {
    "mon/news": [("Ann Lee", "I'm Ann Lee"), ("Bob Ray", ""), ("Cy Dunn", "I'm Cy Dunn")],
    "tue/news": [("Bob Ray", ""), ("Ann Lee", "")],
    "wed/news": [("Di Wu", ""), ("Ann Lee", "I'm Ann Lee"), ("Bob Ray", "")],
    "wed/talk": [("Cy Dunn", "that was Cy Dunn"), ("Ann Lee", "")],
}


@pytest.fixture(autouse=True)
def in_this_process(monkeypatch):
    """One thread's shows are analysed without a worker, which takes a second to start."""
    monkeypatch.setattr(adding, "_can_travel", lambda _: False)


@pytest.fixture
def radio(tmp_path):
    for seed, (name, script) in enumerate(SCRIPTS.items()):
        toys.write_show(tmp_path / "radio" / name, script, seed)
    return tmp_path / "radio"


@pytest.fixture
def build(tmp_path, request, toy_config):
    """Return a function that makes an archive, by default of the four shows in `radio`."""

    def built(name="archive", inputs=None, **options):
        inputs, archive = inputs or request.getfixturevalue("radio"), Archive(tmp_path / name)
        archive.add(
            inputs, **{"transcripts": inputs, "config": toy_config, "threads": 1, **options}
        )
        return archive

    return built


@pytest.fixture
def record(tmp_path):
    """Return a function that writes a show in the folder `record.folder`."""

    def recorded(name, *script, seed=None):
        script = [(part, "") if isinstance(part, str) else part for part in script]
        return toys.write_show(
            recorded.folder / name, script, next(seeds) if seed is None else seed
        )

    recorded.folder, seeds = tmp_path / "tapes", count(100)
    return recorded


@pytest.fixture(scope="session")
def labels():
    return lambda archive, show: [turn.speaker for turn in archive.show(show).turns]


@pytest.fixture(scope="session")
def retag():
    def retagged(path, **tags):
        with av.open(path) as old, av.open(new := path.with_name("new.flac"), "w") as out:
            out.metadata.update(tags)
            stream = out.add_stream_from_template(old.streams.audio[0])
            for packet in filter(lambda packet: packet.size, old.demux()):
                packet.stream = stream
                out.mux(packet)
        new.replace(path)

    return retagged


@pytest.fixture(scope="session")
def killed():
    """Return a function that runs a call in a copy of this process, and kills it at some write.

    It tells whether the kill came before the end.
    """

    if not hasattr(os, "fork"):
        pytest.skip("needs a system that can fork")

    def fused(function, writes):
        def counted(*arguments, **options):
            if next(writes) == 0:
                os.kill(os.getpid(), signal.SIGKILL)
            return function(*arguments, **options)

        return counted

    def run(call, after):
        with warnings.catch_warnings(category=DeprecationWarning, action="ignore"):
            child = os.fork()
        if child == 0:
            writes = count(after, -1)
            for owner, name in ((Index, "run"), (Index, "remember"), (Path, "replace")):
                setattr(owner, name, fused(getattr(owner, name), writes))
            try:
                call()
            except BaseException:
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert code in (0, -signal.SIGKILL)
        return code != 0

    return run


@pytest.fixture(scope="session")
def sql():
    def rows(archive, query):
        db = sqlite3.connect(archive.folder / "index.sqlite")
        try:
            return db.execute(query).fetchall()
        finally:
            db.close()

    return rows
