"""Time questions to an archive of many simulated half-hour shows, and adding one show to it.

python benchmarks/archive_size.py FOLDER [--shows N]

The shows are put straight into the index, which is kept in FOLDER for the next run. Each has ten
speakers, 120 turns and 4,500 words in the full-text index; its recording and its files are empty,
and its stored analysis has no words. The show that is added is the example newscast, whose three
voices are the archive's most frequent. Times are CPU seconds of the command, start-up included.
"""

import argparse
import resource
import shutil
import subprocess
import sys
from array import array
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from linking import OFFSET, PER_SHOW, SLOPE, simulate

from bnspkid import Evidence, Result, Turn
from bnspkid.archive import files, passages, shows
from bnspkid.archive.catalogue import describe
from bnspkid.archive.index import Index, open_index
from bnspkid.archive.intake import Intake
from bnspkid.archive.publishing import EXTENSIONS, current, show_file, store_answers
from bnspkid.archive.relinking import relink
from bnspkid.archive.settings import Settings
from bnspkid.core.result import Layers
from bnspkid.storage.cache import forget

EXAMPLES = Path(__file__).parents[1] / "examples"
TURNS, WORDS, TURN_SECONDS = 120, 38, 15
FAMILIAR = ("Helen Marsh", "Daniel Foster", "Laura Bennett")


def timed(*arguments: object) -> tuple[float, int]:
    """Run a command; return its CPU seconds and the lines that it printed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "bnspkid", *map(str, arguments)]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return sum(after[:2]) - sum(before[:2]), printed.count(b"\n")


def add_example(archive: Path, *others: Path) -> float:
    forget()
    options = ["--transcripts", EXAMPLES, "--out", archive, "--threads", 1]
    return timed("archive", EXAMPLES / "newscast.opus", *others, *options)[0]


def fill(index: Index, recordings: Path, count: int, familiar: np.ndarray) -> None:
    rng = np.random.default_rng(0)
    people, vectors = simulate(count, familiar)
    odds = np.cumsum(1 / np.arange(1, 50_000))
    drawn = np.searchsorted(odds, rng.random((50_000, WORDS)) * odds[-1]).tolist()
    texts = [" ".join(f"w{word}" for word in row) for row in drawn]
    ids = [f"speaker#{n}" for n in range(1, PER_SHOW + 1)]
    turns = tuple(
        Turn(at * TURN_SECONDS, (at + 1) * TURN_SECONDS, ids[at % PER_SHOW]) for at in range(TURNS)
    )
    times = [
        array("d", np.linspace(t.start, t.end, WORDS, endpoint=False)).tobytes() for t in turns
    ]
    names = [f"{date(2024, 1, 1) + timedelta(n * 366 // count)}-show{n}" for n in range(count)]
    for n, name in enumerate(names):
        (audio := recordings / f"{name}.opus").touch()
        place = {"audio": str(audio), "audio_state": files.state_of(audio)}
        print_ = rng.random((900, 12)).astype("<f2").tobytes()
        number = index.insert("recordings", token=name, digest=name, fingerprint=print_)
        index.insert("shows", name=name, recording=number, duration=1800, **place)
        describe(index, name, tagged={"date": name[:10], "channel": f"Channel {n % 7}"})
        own = slice(n * PER_SHOW, (n + 1) * PER_SHOW)
        evidence = tuple(
            Evidence(id_, FAMILIAR[p] if p < len(familiar) else f"Person {p}", 0.9, "words", 1.0)
            for id_, p in zip(ids, people[own], strict=True)
            if rng.random() < 0.3
        )
        show = Result(name, duration=1800, layers=Layers(turns, evidence=evidence))
        prints = {id_: (v, SLOPE, OFFSET) for id_, v in zip(ids, vectors[own], strict=True)}
        shows.renew_voices(index, show, prints)
        shows.save(index, show)
    relink(index)
    for name in names:
        store_answers(index, result := current(index, name))
        last = passages.rowids(name[:10], index.show(name)["recording"])[1]
        rows = [
            (last - at, texts[text], passages.token_of(turn.speaker), turn.speaker, times[at])
            for at, (turn, text) in enumerate(
                zip(result.turns, rng.integers(len(texts), size=TURNS), strict=True)
            )
        ]
        passages.insert(index, rows[::-1])
        for extension in EXTENSIONS:
            show_file(index.folder, name, extension).touch()


def build(folder: Path, count: int) -> None:
    """Start from the archive of the example, so that the settings and the voices are real."""
    (folder / "recordings").mkdir(exist_ok=True)
    shutil.copytree(folder / "empty", folder / "full")
    with open_index(folder / "full") as index, index.changing():
        vectors = index.column("SELECT vector FROM voices ORDER BY speaker")
        passages.store(index, index.show("newscast"), ())
        for table in ("shows", "recordings"):
            index.run(f"DELETE FROM {table}")
        familiar = np.array([np.frombuffer(each, "<f4") for each in vectors[: len(FAMILIAR)]])
        fill(index, folder / "recordings", count, familiar)


def mark_as_analysed(folder: Path) -> None:
    with open_index(folder / "empty") as index:
        key, settings = index.value("SELECT settings FROM shows"), Settings.of(index, None, None)
    with open_index(folder / "full") as index, index.changing():
        for found in Intake(index, [folder / "recordings"], settings, key).due:
            index.update_show(found.name, settings=key, stamp=found.stamp, published=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shows", type=int, default=5000)
    args = parser.parse_args()
    folder, full = args.folder.resolve(), args.folder.resolve() / "full"
    for _ in range(2):  # the first converts the models
        shutil.rmtree(folder / "empty", ignore_errors=True)
        alone = add_example(folder / "empty")
    if not full.exists():
        build(folder, args.shows)
    mark_as_analysed(folder)
    print(f"Adding to an empty archive: {alone:.2f} s")
    for what, others in (("the show", []), ("all recordings", [folder / "recordings"])):
        seconds = add_example(full, *others)
        print(f"Adding to the full one, given {what}: {seconds:.2f} s, {seconds / alone:.1f} times")
        timed("shows", "drop", full, "newscast")
    for question in (
        ["search", full, "w0"],
        ["search", full, "w20000"],
        ["search", full, '"w1 w0 w2"', "--person", FAMILIAR[1]],
        ["search", full, "w3*", "--person", FAMILIAR[0], "--until", "2024-03"],
        ["people", "list", full, "--since", "2024", "--until", "2024", "--by", "week"],
        ["people", "list", full, "--by", "week", "--by", "channel", "--csv"],
        ["people", "where", full, FAMILIAR[0]],
    ):
        seconds, lines = timed(*question)
        print(f"{' '.join(str(w) for w in question if w != full)}: {seconds:.2f} s, {lines} lines")


if __name__ == "__main__":
    main()
