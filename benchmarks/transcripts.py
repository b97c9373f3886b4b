"""Spoil the times of real transcripts, and count the words that keep their speaker.

    python benchmarks/transcripts.py FOLDER [--reference-turns]
    python benchmarks/transcripts.py REPLAY/test --by-timing

The folder holds recordings (.opus), each with a transcript (.vtt) and turns (.rttm) of its name.
A word is right if it goes to the speaker that it gets with the transcript's own times.

The replay's voices do not say its words, so `--by-timing` counts the transcripts that timing alone
confirms: each show's own, and the other shows' when they are stretched to end with it.
"""

import argparse
import random
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from math import perm
from pathlib import Path

import numpy as np

import bnspkid
from bnspkid.core.audio import RATE, Audio
from bnspkid.core.errors import InputError
from bnspkid.core.stages import Transcript
from bnspkid.core.timeline import Caption, Turn, Word
from bnspkid.formats import table
from bnspkid.formats.audio import read_audio
from bnspkid.formats.captions import read_captions
from bnspkid.formats.dialogue import from_captions
from bnspkid.formats.prose import from_prose
from bnspkid.text.synchrony import Synchrony, loudness

TARGET = 0.97
MOST_CPU = 2.0  # seconds an hour, to check a transcript that fits


def warped(cues: Sequence[Caption], warp: Callable[[float], float]) -> Transcript:
    moved = [Caption(max(warp(c.start), 0), max(warp(c.end), 0), c.text) for c in cues]
    return Transcript(from_captions("", moved).words, "en")


def spoilt(cues: Sequence[Caption]) -> Iterator[tuple[str, Transcript]]:
    for delay in (2, 4, 6, 9, 12):
        yield "Delayed by 2 to 12 s", warped(cues, lambda t, delay=delay: t + delay)
    for rate in (0.96, 1.04):
        yield "Drifting by 4%", warped(cues, lambda t, rate=rate: t * rate)
    untimed = from_prose("", "\n".join(cue.text for cue in cues))
    yield "Stripped of its times", Transcript(untimed.words, "en", untimed.notes)
    rng, knots = random.Random(0), np.arange(0, cues[-1].end + 30, 30)
    lags = [rng.uniform(2, 12) for _ in knots]
    yield "A lag that wanders from 2 to 12 s", warped(cues, lambda t: t + np.interp(t, knots, lags))
    yield "A time code from 10:00:00", warped(cues, lambda t: t + 36_000)


def words_of(audio: Audio, turns: Sequence[Turn], transcript: Transcript) -> Sequence[Word]:
    config = {"sources": [], "scorer": None}
    return bnspkid.identify(
        audio, transcript=transcript, turns=turns, config=config, threads=1
    ).words


def agreeing(found: Sequence[Word], true: Sequence[Word]) -> int:
    texts = ([word.text for word in words] for words in (found, true))
    blocks = SequenceMatcher(None, *texts, autojunk=False).get_matching_blocks()
    return sum(
        found[a + n].speaker == true[b + n].speaker for a, b, size in blocks for n in range(size)
    )


def with_advert(
    audio: Audio, turns: Sequence[Turn], advert: Audio, at: float
) -> tuple[Audio, list[Turn]]:
    """Insert other speech, whose turn has the label of the first speaker, to keep their ids."""
    cut, length = round(at * RATE), advert.duration
    samples = np.concatenate([audio.samples[:cut], advert.samples, audio.samples[cut:]])
    before = [replace(t, end=min(t.end, at)) for t in turns if t.start < at]
    after = [
        Turn(max(t.start, at) + length, t.end + length, t.speaker) for t in turns if t.end > at
    ]
    return Audio(samples), [*before, Turn(at, at + length, turns[0].speaker), *after]


def by_timing(folder: Path) -> int:
    shows = {path: table.read(path.with_suffix(".json"))[0].words for path in folder.glob("*.flac")}
    own = foreign = 0
    for path, words in shows.items():
        levels, turns = loudness(read_audio(path)), bnspkid.diarize(path, threads=1).turns
        own += Synchrony(words, levels, turns).fits()
        for others in (each for each in shows.values() if each is not words):
            by = words[-1].end / others[-1].end
            stretched = [replace(w, start=w.start * by, end=w.end * by) for w in others]
            check = Synchrony(stretched, levels, turns)
            foreign += check.fits() or check.fits_on_the_whole()
    print(f"Confirmed: {own} of {len(shows)}; of other shows: {foreign} of {perm(len(shows), 2)}")
    return int(own < len(shows))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--reference-turns", action="store_true", help="in place of diarization")
    parser.add_argument("--by-timing", action="store_true", help="for a set of the replay corpus")
    options = parser.parse_args()
    if options.by_timing:
        return by_timing(options.folder)
    paths = [path.with_suffix(".opus") for path in sorted(options.folder.glob("*.vtt"))]
    shares: dict[str, list[tuple[int, int]]] = {}
    unmoved = refused = 0
    cpu = hours = 0.0
    for path, other in zip(paths, paths[1:] + paths[:1], strict=True):
        audio, cues = read_audio(path), read_captions(path.with_suffix(".vtt"))[None]
        turns = table.read(path.with_suffix(".rttm"))[0].turns
        turns = turns if options.reference_turns else bnspkid.diarize(audio, threads=1).turns
        given = warped(cues, float)
        true = words_of(audio, turns, given)
        unmoved += [word.start for word in true] == [word.start for word in given.words]
        start = time.process_time()
        fits = Synchrony(given.words, loudness(audio), turns).fits()
        cpu += time.process_time() - start if fits else float("inf")
        hours += audio.duration / 3600
        tried = [(kind, audio, turns, transcript) for kind, transcript in spoilt(cues)]
        longer = with_advert(
            audio, turns, read_audio(other).crop(20, 50), cues[len(cues) // 2].start
        )
        for kind, *case in [*tried, ("30 s of other speech inserted", *longer, given)]:
            shares.setdefault(kind, []).append((agreeing(words_of(*case), true), len(true)))
        try:
            words_of(audio, turns, warped(read_captions(other.with_suffix(".vtt"))[None], float))
        except InputError:
            refused += 1
    print("| Transcript | Words with the same speaker, % | In the worst case, % |\n|---|--:|--:|")
    for kind, counts in shares.items():
        right, total = map(sum, zip(*counts, strict=True))
        print(f"| {kind} | {100 * right / total:.1f} | {100 * min(a / b for a, b in counts):.1f} |")
    print(f"\nOf {len(paths)} transcripts, {unmoved} were not moved")
    print(f"(at {cpu / hours:.2f} CPU s an hour), and {refused} were refused on another recording.")
    worst = min(sum(a for a, _ in counts) / sum(b for _, b in counts) for counts in shares.values())
    return int(worst < TARGET or min(unmoved, refused) < len(paths) or cpu / hours > MOST_CPU)


if __name__ == "__main__":
    sys.exit(main())
