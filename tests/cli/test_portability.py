"""What other systems, shells and disks do to a command."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import toys

import bnspkid
from bnspkid.cli import expanded
from bnspkid.storage import atomic


@pytest.fixture
def saved(tmp_path):
    turns = (bnspkid.Turn(0, 9, "Recep Erdoğan"),)
    bnspkid.Show(bnspkid.Result("news", turns)).save(tmp_path / "news.json")
    return tmp_path / "news.json"


def explain(path, **options):
    command = [sys.executable, "-m", "bnspkid", "explain", str(path)]
    return subprocess.run(command, stderr=subprocess.PIPE, check=False, **options)


def test_redirected_output_is_utf8_whatever_the_code_page(saved):
    done = explain(saved, stdout=subprocess.PIPE, env={**os.environ, "PYTHONIOENCODING": "cp1252"})
    assert "Erdoğan" in done.stdout.decode()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_output_is_one_line(saved):
    with Path("/dev/full").open("w") as full:
        done = explain(saved, stdout=full)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)


def test_wildcards_are_expanded_and_other_arguments_kept(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b [live].mp3", "a.mp3", "c.txt"):
        Path(name).touch()
    arguments = ["identify", "*.mp3", "b [live].*", "-o", "{stem}.json", "none*.wav"]
    files = ["a.mp3", "b [live].mp3", "b [live].mp3"]
    assert expanded(arguments) == ["identify", *files, "-o", "{stem}.json", "none*.wav"]


def test_a_read_only_cache_and_gallery_cost_only_time(tmp_path, toy_config, monkeypatch, caplog):
    audio = toys.write_show(tmp_path / "news", [("Bob Ray", ""), ("Ann Lee", "")])
    voices = toys.write_gallery(tmp_path / "voices", ["Bob Ray"])
    monkeypatch.setenv("BNSPKID_CACHE", str(tmp_path / "cache"))

    def refuse(path, *_, **__):  # the tests may run as root, whom no permission stops
        raise PermissionError(13, "Permission denied", str(path))

    monkeypatch.setattr(atomic.Path, "mkdir", refuse)
    monkeypatch.setattr(Path, "unlink", refuse)
    assert bnspkid.identify(audio, voices=voices, config=toy_config).names == ["Bob Ray"]
    assert bnspkid.diarize(audio, config="classic").result.duration == 16
    assert caplog.text.count("nothing is cached") == 1
    with pytest.raises(bnspkid.InputError, match="can't be deleted"):
        bnspkid.Gallery(voices, config=toy_config).remove("Bob Ray")
