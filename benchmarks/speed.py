"""Time each command on small and large inputs, with peak memory. See also functions.py.

python benchmarks/speed.py REPLAY --voice-model M [--only PATTERN] [--senko PYTHON] [--folder DIR]

Each case is a new process on one thread with an empty cache, unless it says "cached". The long
recordings repeat the replay's test shows; galleries and lists are filled with made-up people.
"""

import argparse
import os
import random
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir
from itertools import cycle, product
from pathlib import Path

from diarization import SENKO

from bnspkid import Audio, Result, Show, Turn, Word
from bnspkid.core.audio import join
from bnspkid.experiments.corpora.folder import read_folder
from bnspkid.formats.audio import AudioFile, write_flac

ROOT = Path(__file__).parents[1]
LENGTHS = {"30s": 30, "1h": 3600, "10h": 36_000}
IDENTIFY = "import bnspkid, sys; bnspkid.identify(sys.argv[1], voice_model=sys.argv[2], threads=1)"
SHOW = (
    "import bnspkid, sys; show = bnspkid.Show.load(sys.argv[1]); show._repr_html_(); "
    "show.rename(show.names[0], 'A B').to_dataframe(); show.plot_timeline().savefig('out.png')"
)


ARCHIVE = (
    "people list archive",
    "shows list archive",
    "search archive the",
    "people rename archive speaker#1 'Ann Lee'",
    "people where archive 'Ann Lee'",
    "people explain archive 'Ann Lee'",
    "people history archive",
    "people correct archive archive/shows/1h.json",
    "people export archive exported",
    "people remove archive 'Ann Lee'",
    "shows drop archive 1h",
)


class Repeated:
    """Some shows end to end, again and again, as one recording with its turns and words."""

    def __init__(self, shows: Path, duration: float) -> None:
        self.duration, self.parts, turns, words, clock = duration, [], [], [], 0.0
        episodes = [(AudioFile(e.audio), e.reference) for e in read_folder(path=shows)]
        for recording, show in cycle(episodes):
            if clock >= duration:
                break
            self.parts.append((clock, recording))
            turns += [
                Turn(t.start + clock, min(t.end + clock, duration), t.speaker)
                for t in show.turns
                if t.start + clock < duration
            ]
            words += [
                Word(w.start + clock, w.end + clock, w.text, w.speaker)
                for w in show.words
                if w.end + clock < duration
            ]
            clock += recording.duration
        self.show = Show(Result("show", tuple(turns), tuple(words), language="en"))

    def crop(self, start: float, end: float) -> Audio:
        end = min(end, self.duration)
        return join(
            [
                part.crop(start - at, end - at)
                for at, part in self.parts
                if at < end and start < at + part.duration
            ]
        )


def make(name: str, replay: Path) -> str:
    """Write one input into the current folder, unless it is there."""
    stem, _, kind = name.partition(".")
    if Path(name).exists():
        return name
    if stem in LENGTHS and kind in ("flac", "wav"):
        write_flac(Repeated(replay / "test", LENGTHS[stem]), Path(f"{stem}.flac"))
        if kind == "wav":
            subprocess.run(["ffmpeg", "-v", "error", "-i", f"{stem}.flac", name], check=True)
    elif kind == "words":
        Repeated(replay / "test", LENGTHS[stem]).show.save(f"{name}/{stem}.vtt")
    elif stem in LENGTHS:
        Repeated(replay / "test", LENGTHS[stem]).show.save(name)
    elif kind == "txt":
        real = (replay / "names.txt").read_text("utf-8").splitlines()
        parts = [sorted({person.split()[at] for person in real}) for at in (0, -1)]
        everyone = list(map(" ".join, product(*parts)))
        Path(name).write_text("\n".join(random.Random(0).sample(everyone, int(stem))), "utf-8")
    else:
        clips = cycle(map(AudioFile, sorted(replay.glob("voices/*/*.flac"))))
        for number in range(int(stem)):
            write_flac(
                next(clips).crop(number / 50, number / 50 + 6), Path(name, f"Person {number}.flac")
            )
    return name


def cases(model: str, senko: str | None) -> Iterator[tuple[str, str]]:
    """Yield a title and a command; `@name` in it is an input to make."""
    voice, example = f"--voice-model {model} --threads 1", ROOT / "examples/newscast.opus"
    yield "--help", "bnspkid --help"
    yield "import bnspkid", "python -c 'import bnspkid'"
    for length in LENGTHS:
        given = f"@{length}.flac --turns @{length}.rttm --transcript @{length}.vtt"
        yield f"diarize, {length}", f"bnspkid diarize @{length}.flac {voice}"
        if senko and length != "10h":
            yield f"senko, {length}", f"{senko} -c {shlex.quote(SENKO)} . @{length}.wav"
        yield (
            f"diarize classic, {length}",
            f"bnspkid diarize @{length}.flac --config classic --threads 1",
        )
        yield (
            f"identify from turns, words and 10 voices, {length}",
            f"bnspkid identify {given} --voices @10.voices {voice}",
        )
        yield f"name, {length}", f"bnspkid name @{length}.vtt"
        yield (
            f"name --same-format, {length}",
            f"bnspkid name @{length}.vtt --same-format -o own.vtt",
        )
        yield f"name to a result, {length}", f"bnspkid name @{length}.vtt -o named.json"
        yield f"name again, {length}", "bnspkid name named.json"
        yield f"explain, {length}", "bnspkid explain named.json"
        yield f"convert, {length}", f"bnspkid convert @{length}.json out.vtt"
        yield f"evaluate, {length}", f"bnspkid evaluate @{length}.rttm @{length}.rttm"
        yield (
            f"Show: load, rename, frame, plot, view, {length}",
            (f"python -c {shlex.quote(SHOW)} @{length}.json"),
        )
    for size in (100, 100_000):
        yield f"name, 1h, list of {size}", f"bnspkid name @1h.vtt --names @{size}.txt"
        yield f"name, 1h, {size} hints", f"bnspkid name @1h.vtt --hints @{size}.txt"
    for size, state in product((10, 1000), ("", ", cached")):
        yield (
            f"identify, 30s, gallery of {size}{state}",
            f"bnspkid identify @30s.flac --no-text --voices @{size}.voices {voice}",
        )
    yield "voices list, 1000", "bnspkid voices list --voices @1000.voices"
    yield (
        "voices add, 25 s",
        f"bnspkid voices add Someone {example} --start 19 --end 44 --voice-model {model}",
    )
    yield "identify from audio alone, the example", f"bnspkid identify {example} {voice}"
    yield "voices remove", "bnspkid voices remove Someone"
    for flag in ("", " --names-only"):
        yield f"identify from audio alone, 1h{flag}", f"bnspkid identify @1h.flac {voice}{flag}"
    video = ROOT / "examples/television/late-news.mkv"
    yield "identify --no-text, the example video", f"bnspkid identify {video} --no-text {voice}"
    yield "verify, the example", f"bnspkid verify {ROOT}/examples/trials/trials {voice}"
    for command in ("rules", "schema", f"fetch --voice-model {model}", "clear-cache"):
        yield command.split()[0], f"bnspkid {command}"
    yield "bnspkid.identify, the example", f"python -c {shlex.quote(IDENTIFY)} {example} {model}"
    yield (
        "calibrate, 2 voices",
        f"bnspkid calibrate {ROOT}/examples/voices --config classic --out fit",
    )
    for state in ("", ", cached"):
        yield f"run, the example recipe{state}", f"bnspkid run {ROOT}/recipes/example --threads 1"
    for state in ("", ", cached"):
        given = "@1h.flac --transcripts @1h.words"
        yield f"archive, 1h with words{state}", f"bnspkid archive {given} --out archive {voice}"
    for command in ARCHIVE:
        yield f"archive of 1h: {command.partition(' archive')[0]}", f"bnspkid {command}"


def measure(command: list[str]) -> tuple[float, float, float]:
    """Return CPU seconds, wall seconds and peak megabytes."""
    python = {"bnspkid": [sys.executable, "-m", "bnspkid"], "python": [sys.executable]}
    timer = ["/usr/bin/time", "--format", "%U %S %M", "--output", "time.txt"]
    start = time.perf_counter()
    done = subprocess.run(
        [*timer, *python.get(command[0], command[:1]), *command[1:]], capture_output=True
    )
    if done.returncode:
        sys.exit(done.stderr.decode())
    user, system, kilobytes = map(float, Path("time.txt").read_bytes().split())
    return user + system, time.perf_counter() - start, kilobytes / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replay", type=lambda path: Path(path).resolve())
    parser.add_argument("--voice-model", default="campplus")
    parser.add_argument("--only", default="", help="a regular expression for the cases' titles")
    parser.add_argument("--senko", help="the Python of an environment with senko")
    parser.add_argument("--folder", type=Path, help="keep the inputs here, for the next run")
    args = parser.parse_args()
    model = (
        Path(args.voice_model).resolve() if Path(args.voice_model).exists() else args.voice_model
    )
    with tempfile.TemporaryDirectory() as scratch, chdir(args.folder or scratch):
        folder = Path.cwd()
        for made in ("archive", "exported", "fit", "out"):
            shutil.rmtree(made, ignore_errors=True)
        os.environ |= {
            "BNSPKID_CACHE": f"{folder}/cache",
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }
        measure(["bnspkid", "fetch", "--voice-model", str(model)])
        print("| Case | CPU s | Wall s | Peak MB |\n|---|--:|--:|--:|")
        for title, line in cases(str(model), args.senko):
            if re.search(args.only, title):
                command = [
                    make(w[1:], args.replay) if w[0] == "@" else w for w in shlex.split(line)
                ]
                if "cached" not in title:
                    shutil.rmtree("cache/results", ignore_errors=True)
                print(
                    "| {} | {:.2f} | {:.2f} | {:.0f} |".format(title, *measure(command)), flush=True
                )


if __name__ == "__main__":
    main()
