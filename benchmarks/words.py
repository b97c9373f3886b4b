"""Measure naming from the words alone, on transcripts where words stand for time.

    words.py DATA [--model FILE] [--only SOURCE]...    every eval source, then the speed
    words.py DATA --unseen                             each source with a model trained without it

DATA is the folder that holds `transcripts/`. The floor is the share of words by people whose full
name is never said. "Sure" is the precision of the names given with a confidence of 0.9 or more.
"""

import argparse
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from pathlib import Path

from bnspkid.core.names import Person, is_anonymous
from bnspkid.core.result import Result
from bnspkid.core.stages import Case
from bnspkid.core.timeline import Word, speaking_time
from bnspkid.evaluation.errors import naming_errors
from bnspkid.evaluation.speakers import confident_counts, speaker_counts
from bnspkid.experiments.corpora.episode import Episode
from bnspkid.experiments.corpora.scripts import WORDS_PER_SECOND, read_scripts
from bnspkid.experiments.training.context import train_context
from bnspkid.experiments.training.text_degradations import unpunctuated
from bnspkid.fusion.decision import Fusion
from bnspkid.pipeline.config import load_config
from bnspkid.text.context.source import ContextSource
from bnspkid.text.languages import FOLDER
from bnspkid.text.name_list import NameList
from bnspkid.text.tokens import tokenize

PATTERNS = sorted(FOLDER.glob("*/patterns.yaml"))
RADIO = "en-npr-planet-money"
KIN = {"en-cnn-ac360": "en-cnn-tonight-inferred"}  # the same channel's newscasts
UNSEEN_WORDS = 150_000  # of each training source, which keeps seven trainings affordable


def read(path: Path) -> list[Result]:
    return [episode.reference for episode in read_scripts(files=[path])]


def names_in(shows: Sequence[Result]) -> tuple[Person, ...]:
    labels = {turn.speaker for show in shows for turn in show.turns}
    return tuple(Person(label) for label in sorted(labels) if not is_anonymous(label))


def bare(show: Result) -> Result:
    """Remove capitals and punctuation."""
    texts = ((word, unpunctuated(word.text.lower())) for word in show.words)
    return replace(show, words=tuple(replace(word, text=text) for word, text in texts if text))


def with_evidence(show: Result, source: ContextSource, people: tuple[Person, ...] | None) -> Result:
    hidden = show.relabel({label: f"S{n}" for n, label in enumerate(speaking_time(show.turns))})
    evidence = source.evidence(Case(hidden.turns, hidden.words, show.language, people))
    return Result(show.uri, hidden.turns, evidence=tuple(evidence))


def never_named_seconds(show: Result) -> float:
    people = names_in([show])
    said = {m.name for m in NameList(people).find(tokenize(word.text for word in show.words))}
    seconds = speaking_time(show.turns)
    return sum(seconds[person.name] for person in people if person.name not in said)


def report(
    title: str,
    shows: Sequence[Result],
    source: ContextSource,
    thresholds: Sequence[float],
    people: tuple[Person, ...] | None = None,
) -> None:
    undecided = [with_evidence(show, source, people) for show in shows]
    never_named = sum(map(never_named_seconds, shows))
    for least in thresholds:
        decided = map(Fusion(min_confidence=least).decide, undecided)
        results = list(zip((show.turns for show in shows), decided, strict=True))
        errors = sum(naming_errors(truth, result.turns, collar=0) for truth, result in results)
        counts = sum(speaker_counts(truth, result.turns) for truth, result in results)
        sure = sum(confident_counts(truth, result) for truth, result in results)
        floor = never_named / errors.total
        rates = (errors.rate, floor, counts.precision, counts.recall, sure.precision)
        cells = " | ".join(f"{100 * rate:.1f}" for rate in rates)
        print(f"| {title} | {least} | {cells} | {counts.given:.0f} |", flush=True)


def without(name: str, data: Path, out: Path) -> ContextSource:
    """Train on the start of every other source, and on the synthetic patterns."""
    episodes = []
    for path in sorted((data / "transcripts/train").glob("*.jsonl.gz")):
        if not path.name.startswith(KIN.get(name, name)):
            episodes += first_episodes(path)
    train_context(episodes, patterns=PATTERNS, readings=1, synthetic=400, trees=200, out=out)
    return ContextSource(model=out)


@cache
def first_episodes(path: Path) -> list[Episode]:
    episodes = read_scripts(files=[path])
    totals = accumulate(len(episode.reference.words) for episode in episodes)
    return episodes[: sum(total <= UNSEEN_WORDS for total in totals)]


def speed(shows: Sequence[Result], model: Path) -> None:
    """Time one hour of speech, made of shows laid end to end."""
    spoken = [(w.text, f"{show.uri}/{w.speaker}") for show in shows[:9] for w in show.words]
    words = tuple(
        Word(at / WORDS_PER_SECOND, (at + 1) / WORDS_PER_SECOND, text, speaker)
        for at, (text, speaker) in enumerate(spoken[: 3600 * WORDS_PER_SECOND])
    )
    started = time.process_time()
    source = ContextSource(model=model)
    languages = source.languages
    loaded = time.process_time()
    pieces = list(source.evidence(Case((), words, "en")))
    print(
        f"CPU s: {loaded - started:.2f} to load {', '.join(languages)}; "
        f"{time.process_time() - loaded:.2f} for an hour of text ({len(pieces)} pieces)\n"
    )


def main() -> None:
    shipped = Fusion(**load_config().fusion)
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path, default=ContextSource().model)
    parser.add_argument("--only", action="append", help="an eval source, such as " + RADIO)
    parser.add_argument("--unseen", action="store_true")
    parser.add_argument(
        "--min-confidence", type=float, nargs="+", default=[shipped.min_alone["words"]]
    )
    args = parser.parse_args()

    folder = args.data / "transcripts/eval"
    sources = args.only or sorted(path.name.split(".")[0] for path in folder.glob("*.jsonl.gz"))
    if not args.unseen:
        speed(read(folder / f"{RADIO}.jsonl.gz"), args.model)  # first, while every cache is cold
    print("| Source | Least confidence | Err | Floor | Precision | Recall | Sure | Names given |")
    print("|---" * 8 + "|")
    least = args.min_confidence
    for name in sources:
        shows = read(folder / f"{name}.jsonl.gz")
        if args.unseen:
            with tempfile.TemporaryDirectory() as scratch:
                report(name, shows, without(name, args.data, Path(scratch) / "context"), least)
            continue
        source = ContextSource(model=args.model)
        report(name, shows, source, least)
        if name == RADIO:
            everyone = names_in(shows + read(args.data / f"transcripts/train/{RADIO}.jsonl.gz"))
            report(f"{name}, list of {len(everyone)}", shows, source, least, everyone)
            report(f"{name}, no capitals or punctuation", list(map(bare, shows)), source, least)


if __name__ == "__main__":
    main()
