"""Time every public function of the packages, on a small input and a large one.

OMP_NUM_THREADS=1 python benchmarks/functions.py SHOWS --voice-model M [--only PATTERN]

SHOWS is a folder of recordings with named references, which are put end to end for the sound.
Turns, vectors and trials are drawn at random. `speed.py` times the top-level jobs, as commands.
"""

import argparse
import inspect
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import is_dataclass, replace
from functools import cache, partial
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from speed import Repeated

import bnspkid
from bnspkid import Evidence, Result, Show, Turn, Word, fusion, report, voice
from bnspkid import diarization as d
from bnspkid import evaluation as e
from bnspkid import features as f
from bnspkid import modeling as m
from bnspkid.core.timeline import Span
from bnspkid.embedding.ivector import IVectorEmbedder
from bnspkid.pipeline.api import configured
from bnspkid.pipeline.stages import Stages

Cases = Iterator[tuple[str, Callable[[], Any]]]  # a title that names what is timed, and the work


class Size(NamedTuple):
    seconds: int  # of sound
    turns: int  # of one show, with ten words each
    speakers: int
    vectors: int  # all pairs of which are trials


SMALL, LARGE = Size(30, 40, 4, 80), Size(900, 8000, 200, 1400)


def sound(size: Size, shows: Path, model: str) -> Cases:
    repeated = Repeated(shows, size.seconds)
    audio, turns = repeated.crop(0, size.seconds), repeated.show.turns
    pieces = [audio.crop(turn.start, turn.end) for turn in turns if turn.duration > 1]
    frames, energy, cepstra = f.mfcc(audio), f.log_energy(audio), d.read_cepstra(audio)
    whole, stages = [Span(0, size.seconds)], Stages(configured("default", model))
    for each in (f.filterbank, f.mfcc, f.lfcc, f.plp, f.log_energy, f.Cepstra().extract):
        yield each.__qualname__, partial(each, audio)
    for each in (f.deltas, f.standardise, f.standardise_sliding, f.warp, m.moments):
        yield each.__name__, partial(each, frames)
    yield "select_speech", partial(f.select_speech, energy)
    for each in (d.read_cepstra, d.classify_sound, d.detect_speech, d.detect_overlap):
        yield each.__name__, partial(each, audio)
    yield "segment_bic", partial(d.segment_bic, cepstra, whole)
    apart = [replace(turn, speaker=str(at)) for at, turn in enumerate(turns)]
    yield "cluster_bic", partial(d.cluster_bic, cepstra, apart)
    yield "cluster_clr", partial(d.cluster_clr, cepstra, apart)
    yield "resegment", partial(d.resegment, cepstra, turns, speech=whole)
    yield "GmmGenderDetector", partial(d.GmmGenderDetector().genders, audio, turns)
    ilp = d.IlpDiarizer(embedder=(builtin := IVectorEmbedder()), calibration={"threshold": 0.6})
    for diarizer in (d.BicDiarizer(), ilp, stages.diarizer.instance):
        yield type(diarizer).__name__, partial(diarizer.diarize, audio)
    yield "embed, built-in", partial(bnspkid.embed, pieces, voice_model="builtin")
    scorers = voice.CosineScorer(embedder=builtin), voice.WccnScorer(embedder=builtin)
    for scorer in (*scorers, voice.GmmUbmScorer()):
        yield f"{type(scorer).__name__}, ten voices", partial(enrol_and_score, scorer, pieces)
    ubm = cache(lambda: m.GMM(64).fit(frames))
    statistics = cache(lambda: m.collect(ubm(), np.array_split(frames, size.seconds // 2)))
    yield "GMM of 64", ubm
    yield "collect", statistics
    yield "TotalVariability of 10", lambda: m.TotalVariability(10).fit([statistics()])
    yield "delta_bic", partial(m.delta_bic, m.moments(frames), m.moments(frames[::2]), 1.0)


def enrol_and_score(scorer: Any, pieces: list[bnspkid.Audio]) -> None:
    models = [scorer.enroll(pieces[:3])] * 10
    for at in range(0, len(pieces), 3):
        scorer.score(pieces[at : at + 3], models)


def drawn_show(size: Size, seed: int) -> Result:
    rng = np.random.default_rng(seed)
    edges = np.cumsum(rng.uniform(1, 8, size.turns + 1)).round(2).tolist()
    who = [f"Ann {chr(65 + n % 26)}{chr(97 + n // 26)}son" for n in range(size.speakers)]
    said = rng.integers(size.speakers, size=(size.turns, 2)).tolist()
    turns = [Turn(*edges[at : at + 2], f"speaker#{n + 1}") for at, (n, _) in enumerate(said)]
    words = [
        Word(turn.start + n / 10, turn.start + (n + 1) / 10, "word", turn.speaker)
        for turn in turns
        for n in range(10)
    ]
    evidence = [
        Evidence(turn.speaker, who[pair[at % 4 == 0]], 0.5, "words", turn.start)
        for at, (turn, pair) in enumerate(zip(turns, said, strict=True))
    ]
    return Result("show", tuple(turns), tuple(words), evidence=tuple(evidence))


def turns_and_names(size: Size) -> Cases:
    undecided = drawn_show(size, 0)
    yield "Fusion.decide", (decided := cache(partial(fusion.Fusion().decide, undecided)))
    result, truth = decided(), fusion.Fusion().decide(drawn_show(size, 1)).turns
    yield "combine", partial(fusion.combine, undecided.evidence)
    names = [speaker.label for speaker in result.speakers]
    yield "assign", partial(fusion.assign, {n: dict.fromkeys(names, 0.1) for n in names})
    measures = e.diarization_errors, e.naming_errors, e.speaker_times, e.named_time
    for each in (*measures, e.speaker_counts):
        yield each.__name__, partial(each, truth, result.turns)
    for each in (e.given_names, e.confident_counts):
        yield each.__name__, partial(each, truth, result)
    yield "keep_names", partial(e.keep_names, truth, names[::2])
    yield "same_person, each name", lambda: [e.same_person(name, names[0]) for name in names]
    errors = [e.NamingErrors(at % 7, total=20) for at in range(size.turns)]
    yield "bootstrap_interval", partial(e.bootstrap_interval, errors, lambda total: total.rate)
    yield "paired_bootstrap", partial(e.paired_bootstrap, errors, errors[::-1])
    parts = range(0, min(size.turns, 100), 20)  # it grows thousands of trees, so it gets five shows
    shows = {str(at): truth[at : at + 20] for at in parts}
    ours = {uri: own[::2] for uri, own in shows.items()}
    enrolled = {name: e.Enrolment(30 + at, 1 + at % 3) for at, name in enumerate(names)}
    system = e.SystemOutput(ours, enrolled, on_reference_turns=shows)
    yield (
        "analyse, up to 100 speaker-shows",
        (analysis := cache(partial(e.analyse, shows, {"ours": system}))),
    )
    for each in (report.plot_fm_distribution, report.plot_diarization_effect):
        yield each.__name__, partial(drawn, each, analysis())
    for each in (report.plot_importances, report.plot_decision_tree):
        yield each.__name__, partial(drawn, each, analysis())
    for each in (report.plot_timeline, report.plot_speaking_time, report.plot_beliefs):
        yield each.__name__, partial(drawn, each, result)
    given = [e.GivenName("A", 0.5 + at / size.turns / 2, at % 5 > 0) for at in range(size.turns)]
    for each in (report.plot_names, report.plot_reliability):
        yield each.__name__, partial(drawn, each, given)
    curve = {"ours": [(at, at % 5) for at in range(size.speakers)]}
    yield "plot_sweep", partial(drawn, report.plot_sweep, curve, setting="bar", measure="Err")
    yield from a_show(Show(result), names, truth)


def a_show(show: Show, names: list[str], truth: tuple[Turn, ...]) -> Cases:
    yield "Show.rename", (renamed := cache(partial(show.rename, names[0], "Bo Ek")))
    yield "Show.undo", lambda: renamed().undo()
    yield "Show.merge", partial(show.merge, *names[:2])
    yield "Show.move", partial(show.move, 10, 20, names[1])
    yield (
        "Show.edit_words",
        partial(show.edit_words, *[show.words[0].start + s for s in (0, 1)], "a"),
    )
    for method in (show.explain, show.to_annotation, show._repr_html_):
        yield method.__qualname__, method
    yield "Show.to_dataframe, from_dataframe", lambda: Show.from_dataframe(show.to_dataframe())
    for kind in ("json", "vtt", "TextGrid", "html"):
        yield f"Show.save, {kind}", partial(show.save, FOLDER / f"show.{kind}")
    yield "Show.load", partial(Show.load, FOLDER / "show.json")
    yield "evaluate", partial(bnspkid.evaluate, Show(Result("show", truth)), show)


def vectors_and_trials(size: Size) -> Cases:
    rng, people = np.random.default_rng(0), np.arange(size.vectors) // 4
    vectors = rng.normal(rng.normal(size=(size.vectors, 40))[people]).astype(np.float32)
    trials = e.Trials.all_pairs([f"clip{n}" for n in range(size.vectors)], people)
    yield "normalise_length", partial(m.normalise_length, vectors)
    yield "EFR", partial(m.EFR().fit, vectors)
    for model in (m.WCCN(), m.PLDA()):
        yield type(model).__name__, partial(model.fit, vectors, people)
    unit = m.normalise_length(vectors)
    yield "cluster_ilp", partial(m.cluster_ilp, 1 - unit @ unit.T, 0.5)
    yield "cosine_pairs", partial(m.cosine_pairs, vectors, trials.enrolments, trials.tests)
    yield "score_trials", partial(e.score_trials, trials, vectors)
    found = e.score_trials(trials, vectors)
    for each in (e.det_curve, e.eer, e.min_dcf, e.actual_dcf, e.cllr, e.min_cllr):
        yield each.__name__, partial(each, trials.same, found.scores)
    yield "LinearCalibration", partial(m.LinearCalibration().fit, found.scores, trials.same)
    yield "verification_table", partial(e.verification_table, {"cosine": found})
    yield "plot_det", partial(drawn, report.plot_det, found)
    yield "write_scores", partial(e.write_scores, FOLDER / "scores", trials, found.scores)
    yield "read_scores", partial(e.read_scores, FOLDER / "scores", trials)
    rows = zip(trials.same, trials.enrolments, trials.tests, strict=True)
    (FOLDER / "trials").write_text("".join(f"{s:d} c{a} c{b}\n" for s, a, b in rows), "ascii")
    yield "read_trials", partial(e.read_trials, FOLDER / "trials")
    for person in range(size.vectors):
        (FOLDER / f"Person {person}.flac").touch()
    yield "read_gallery", partial(voice.read_gallery, FOLDER)


def drawn(plot: Callable[..., Any], *arguments: Any, **options: Any) -> None:
    plot(*arguments, **options).savefig(BytesIO(), format="png")


def untimed(titles: str) -> list[str]:
    """List the public functions, and classes other than plain values, that no case names."""
    public = {n: getattr(p, n) for p in (d, e, f, m, fusion, report, voice) for n in p.__all__}
    working = (
        n for n, each in public.items() if inspect.isfunction(each) or not is_dataclass(each)
    )
    named = {*re.findall(r"\w+", titles), "PldaScorer"}  # which has no shipped model
    return [name for name in working if name not in named]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shows", type=Path)
    parser.add_argument("--voice-model", default="campplus")
    parser.add_argument("--only", default="", help="a regular expression for the groups of cases")
    args = parser.parse_args()
    groups = {
        "sound": partial(sound, shows=args.shows, model=args.voice_model),
        "turns and names": turns_and_names,
        "vectors and trials": vectors_and_trials,
    }
    print(f"CPU s; the small case includes imports and loading.\n{SMALL}\n{LARGE}\n")
    print("| Function | Small | Large |\n|---|--:|--:|")
    titles = []
    for cases in (cases for name, cases in groups.items() if re.search(args.only, name)):
        small = {title: timed(work) for title, work in cases(SMALL)}
        for title, work in cases(LARGE):
            print(f"| {title} | {small[title]} | {timed(work)} |", flush=True)
            titles.append(title)
    if not args.only and (left := untimed(" ".join(titles))):
        sys.exit(f"not timed: {', '.join(left)}")


def timed(work: Callable[[], Any]) -> str:
    start = time.process_time()
    work()
    return f"{time.process_time() - start:.2f}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, bnspkid.computing(threads=1):
        FOLDER = Path(scratch)
        main()
