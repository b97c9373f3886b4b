"""Make the archive of format version 1 that the tests migrate, with bnspkid 0.1 (commit 57ca1f1).

PYTHONPATH=OLD/src:OLD/tests/support python tests/archive/version-1/make.py

It writes the index as SQL, and a result that was corrected but not yet handed in. `RADIO` stands
for the folder of the recordings, which the tests make again from scripts.json.
"""

import json
import os
import sqlite3
import tempfile
from pathlib import Path

import toys

import bnspkid

HERE = Path(__file__).parent


def make(folder):
    os.environ |= {"BNSPKID_CACHE": str(folder / "cache"), "BNSPKID_DATA": str(folder / "data")}
    radio, config = folder / "radio", {"extends": "default", **toys.CONFIG}
    bnspkid.calibrate(toys.write_gallery(folder / "everyone", toys.PITCH), config=config)
    for seed, (name, script) in enumerate(json.loads((HERE / "scripts.json").read_text()).items()):
        toys.write_show(radio / name, script, seed)
    archive = bnspkid.Archive(folder / "archive")
    archive.add(radio, transcripts=radio, config=config, threads=1)
    archive.rename(archive.show("tue").turns[0].speaker, "Bob Ray")
    archive.rename("Ann Lee", "Anne Leigh")
    archive.rename("Ed Fox", None)
    archive.remove("Cy Dunn")
    show = archive.show("wed")
    show.rename(show.turns[0].speaker, "Di Wu").save(folder / "wed.json")
    dump = sqlite3.connect(folder / "archive/index.sqlite").iterdump()
    return {
        "index.sql": "\n".join([*dump, "PRAGMA user_version = 1;\n"]),
        "wed.json": (folder / "wed.json").read_text(),
        "people.csv": archive.people(by_show=True).to_csv(index=False),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for file, text in make(Path(scratch)).items():
            (HERE / file).write_text(text.replace(f"{scratch}/radio", "RADIO"))
