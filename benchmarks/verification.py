"""Time a million trials over 5,000 vectors of 192 dimensions, in CPU seconds.

    OMP_NUM_THREADS=1 python benchmarks/verification.py [--speechbrain] [--command]

SpeechBrain's `fast_PLDA_scoring` gets the same model and vectors, and the scores are compared. It
is timed with its trial index ready-made, both with and without its check of that index.
`--command` also times `bnspkid verify` on 5,000 clips of noise, with a voice model that costs
nothing: first with an empty cache, then with their vectors in it.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
import timeit
import wave
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bnspkid.evaluation import Trials, read_trials, score_trials
from bnspkid.modeling import PLDA

RECORDINGS, DIMENSIONS, TRIALS, EACH = 5000, 192, 1_000_000, 10


def seconds(job: Callable[[], object], repeat: int = 3) -> float:
    return min(timeit.repeat(job, timer=time.process_time, number=1, repeat=repeat))


def write_trials(path: Path, rng: np.random.Generator) -> None:
    first, second = rng.integers(RECORDINGS, size=(2, TRIALS))
    second[::20] = first[::20] // EACH * EACH + second[::20] % EACH
    names = [f"id{n // EACH:05}/{n:05}.wav" for n in range(RECORDINGS)]
    pairs = zip(first.tolist(), second.tolist(), strict=True)
    path.write_text(
        "".join(f"{a // EACH == b // EACH:d} {names[a]} {names[b]}\n" for a, b in pairs)
    )


def speechbrain(plda: PLDA, vectors: NDArray, trials: Trials, ours: float) -> None:
    from speechbrain.processing.PLDA_LDA import Ndx, StatObject_SB, fast_PLDA_scoring

    names, nothing = np.array(trials.names, object), np.full(RECORDINGS, None)
    side = StatObject_SB(names, names, nothing, nothing, np.ones((RECORDINGS, 1)), vectors)
    index = Ndx()
    index.modelset = index.segset = names
    index.trialmask = np.zeros((RECORDINGS, RECORDINGS), bool)
    index.trialmask[trials.enrolments, trials.tests] = True
    model = plda.mean_, np.linalg.cholesky(plda.between_), plda.within_

    def theirs(check: bool = False) -> NDArray:
        found = fast_PLDA_scoring(side, side, index, *model, check_missing=check)
        return found.scoremat[trials.enrolments, trials.tests]

    for name, check in (("by default", True), ("with no check", False)):
        taken = seconds(lambda check=check: theirs(check), 1 if check else 3)
        print(f"SpeechBrain {name}: {taken:.3f} s, {taken / ours:.1f} times ours")
    gap = abs(theirs() - score_trials(trials, vectors, plda).scores).max()
    print(f"the scores differ by at most {gap:.1e}")


def command(path: Path, trials: Trials, rng: np.random.Generator) -> None:
    for name in trials.names:
        (path.parent / name).parent.mkdir(exist_ok=True)
        with wave.open(str(path.parent / name), "wb") as file:
            file.setparams((1, 2, 16_000, 0, "NONE", ""))
            file.writeframes((rng.normal(0, 3000, 6400) * np.hanning(6400)).astype("<i2").tobytes())
    (path.parent / "samples.py").write_text(f"def embed(a): return a.samples[3000:][:{DIMENSIONS}]")
    (config := path.parent / "config.yaml").write_text("voice_model: {use: samples.embed}")
    own = os.environ | {"BNSPKID_CACHE": str(path.parent / "cache")}
    for run in ("first", "again"):
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        arguments = ["-m", "bnspkid", "verify", path, "--config", config, "--threads", "1"]
        subprocess.run([sys.executable, *arguments], check=True, cwd=path.parent, env=own)
        taken = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
        print(f"bnspkid verify, {run}: {taken:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speechbrain", action="store_true")
    parser.add_argument("--command", action="store_true")
    arguments = parser.parse_args()
    rng, speakers = np.random.default_rng(0), np.arange(RECORDINGS) // EACH
    vectors = rng.normal(rng.normal(0, 0.6, (RECORDINGS // EACH, DIMENSIONS))[speakers])
    plda = PLDA().fit(vectors, speakers)
    with tempfile.TemporaryDirectory() as folder:
        write_trials(path := Path(folder, "trials"), rng)
        print(f"reading the list: {seconds(lambda: read_trials(path), 2):.3f} s")
        trials = read_trials(path)
        print(f"cosine: {seconds(lambda: score_trials(trials, vectors)):.3f} s")
        print(f"PLDA: {(ours := seconds(lambda: score_trials(trials, vectors, plda))):.3f} s")
        found = score_trials(trials, vectors, plda)
        print(f"calibration and measures: {seconds(lambda: found.calibrated().measures()):.3f} s")
        if arguments.speechbrain:
            speechbrain(plda, vectors, trials, ours)
        if arguments.command:
            command(path, trials, rng)


if __name__ == "__main__":
    main()
