"""Measure naming from the words alone, on transcripts where words stand for time.

    words.py DATA [--model FILE] [--only SOURCE]... [--given none|list|hints|foreign]...

DATA is the folder that holds `transcripts/`. A name is the right person's if its letters match
theirs by a ratio of 0.75. "Spoken" is the share of the named speakers whose full name is said, and
"Sure" is the precision of the names given with a confidence of 0.9 or more. Err wants exact
spellings, and its floor is the share of words by people whose full name is never said.

`list` and `hints` hold the speakers of all the source's shows, and everybody whom the show names
in full. `foreign` gives that list, and says that the language is one that the model lacks.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

from bnspkid.core.names import Person, name_key
from bnspkid.core.result import Layers, Result, Speaker
from bnspkid.core.stages import Case
from bnspkid.core.timeline import Word, speaking_time
from bnspkid.evaluation.errors import naming_errors
from bnspkid.experiments.corpora.scripts import WORDS_PER_SECOND, read_scripts
from bnspkid.experiments.training.text_degradations import unpunctuated
from bnspkid.fusion.decision import Fusion
from bnspkid.pipeline.config import load_config
from bnspkid.text.context.source import ContextSource
from bnspkid.text.finding import full_names
from bnspkid.text.spelling import Spellings
from bnspkid.text.tokens import tokenize

POOLED = ("en-cnn10", "en-npr", "en-cnn2018", "en-fox2018", "en-msnbc2018")
BRIEFINGS = "es-mananeras"  # its reporters are labelled anonymous even when they give their name


def is_anonymous(label: str) -> bool:
    return label.startswith("speaker#")


def read(path: Path) -> list[Result]:
    return [episode.reference for episode in read_scripts(files=[path])]


def speakers_of(shows: Sequence[Result]) -> list[str]:
    labels = {turn.speaker for show in shows for turn in show.turns}
    return sorted(label for label in labels if not is_anonymous(label))


def bare(show: Result) -> Result:
    """Remove capitals and punctuation."""
    texts = ((word, unpunctuated(word.text.lower())) for word in show.words)
    return replace(show, words=tuple(replace(word, text=text) for word, text in texts if text))


def forms(name: str, language: str | None) -> list[str]:
    """A Spanish name also counts by its first name and first surname."""
    words = name.split()
    if language != "es" or len(words) < 3:
        return [name]
    return [name, " ".join(words[:-1]), f"{words[0]} {words[-2]}"]


def is_right(given: str, truth: str, language: str | None) -> bool:
    ratios = (SequenceMatcher(None, name_key(given), name_key(f)) for f in forms(truth, language))
    return any(match.ratio() >= 0.75 for match in ratios)


def spoken_in(show: Result) -> set[str]:
    people = [Person(name, tuple(forms(name, show.language))) for name in speakers_of([show])]
    return {match.name for match in Spellings(people).find(tokenize(w.text for w in show.words))}


def decisions(
    show: Result, source: ContextSource, fusion: Fusion, given: str, listed: Sequence[str]
) -> Iterator[tuple[str, Speaker]]:
    """Yield each speaker's true label, and the decision on them."""
    truth = {f"S{number}": label for number, label in enumerate(speaking_time(show.turns))}
    hidden = show.relabel({label: own for own, label in truth.items()})
    case = Case(hidden.turns, hidden.words, "zz" if given == "foreign" else show.language)
    if given != "none":
        said = full_names([word.text for word in show.words], show.language)
        others = {found.name for found in said if found.namehood > 0.5}
        own = speakers_of([show])
        others = {n for n in others if not any(is_right(n, s, show.language) for s in own)}
        people = tuple(map(Person, [*listed, *sorted(others)]))
        case = replace(case, hints=people) if given == "hints" else replace(case, people=people)
    layers = Layers(hidden.turns, evidence=tuple(source.evidence(case)))
    for speaker in fusion.decided(layers).decision:
        yield from ((truth[own], speaker) for own in speaker.ids)


def counts(
    name: str, shows: Sequence[Result], source: ContextSource, fusion: Fusion, given: str
) -> Counter[str]:
    tally: Counter[str] = Counter()
    listed = speakers_of(shows)
    for show in shows:
        named, spoken = speakers_of([show]), spoken_in(show)
        decided = dict(decisions(show, source, fusion, given, listed))
        labels = {truth: speaker.name or "speaker#0" for truth, speaker in decided.items()}
        errors = naming_errors(show.turns, show.relabel(labels).turns, collar=0)
        seconds = speaking_time(show.turns)
        floor = sum(seconds[person] for person in named if person not in spoken)
        tally.update(named=len(named), spoken=len(spoken), floor=round(floor))
        tally.update(seconds=round(errors.total), wrong=round(errors.rate * errors.total))
        for truth, speaker in decided.items():
            if speaker.name and not (name == BRIEFINGS and is_anonymous(truth)):
                right = is_right(speaker.name, truth, show.language)
                sure, exact = (
                    (speaker.confidence or 0) >= 0.9,
                    name_key(speaker.name) == name_key(truth),
                )
                tally.update(
                    given=1, right=right, exact=exact, sure=sure, sure_right=sure and right
                )
    return tally


def report(title: str, tally: Counter[str]) -> None:
    shares = (
        "right/given",
        "right/named",
        "spoken/named",
        "right/spoken",
        "sure_right/sure",
        "exact/right",
        "wrong/seconds",
        "floor/seconds",
    )
    parts = (share.split("/") for share in shares)
    cells = " | ".join(f"{100 * tally[part] / max(tally[whole], 1):.1f}" for part, whole in parts)
    print(f"| {title} | {cells} | {tally['given']} |", flush=True)


def speed(shows: Sequence[Result], source: ContextSource) -> None:
    """Time one hour of speech, made of shows laid end to end."""
    spoken = [(w.text, f"{show.uri}/{w.speaker}") for show in shows[:9] for w in show.words]
    words = tuple(
        Word(at / WORDS_PER_SECOND, (at + 1) / WORDS_PER_SECOND, text, speaker)
        for at, (text, speaker) in enumerate(spoken[: 3600 * WORDS_PER_SECOND])
    )
    started = time.process_time()
    pieces = list(source.evidence(Case((), words, "en")))
    print(f"CPU s: {time.process_time() - started:.2f} for an hour ({len(pieces)} pieces)\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", type=Path, default=ContextSource().model)
    parser.add_argument("--only", action="append", help="an eval source, such as en-npr")
    parser.add_argument("--given", action="append", choices=["none", "list", "hints", "foreign"])
    parser.add_argument("--bare", action="store_true", help="remove capitals and punctuation")
    args = parser.parse_args()

    folder, source = args.data / "transcripts/eval", ContextSource(model=args.model)
    fusion = Fusion(**load_config().fusion)
    names = args.only or sorted(path.name.split(".")[0] for path in folder.glob("*.jsonl.gz"))
    speed(read(folder / "en-newshour.jsonl.gz"), source)  # first, while every cache is cold
    print(
        "| Source | Precision | Recall | Spoken | Of spoken | Sure | Exact | Err | Floor | Given |"
    )
    print("|---" + "|--:" * 9 + "|")
    for given in args.given or ["none"]:
        tallies, suffix = {}, "" if given == "none" else f", {given}"
        for name in names:
            shows = read(folder / f"{name}.jsonl.gz")
            shows = list(map(bare, shows)) if args.bare else shows
            tallies[name] = counts(name, shows, source, fusion, given)
            report(f"`{name}`{suffix}", tallies[name])
        if tallies.keys() >= set(POOLED):
            report(f"Five news sets, pooled{suffix}", sum(map(tallies.get, POOLED), Counter()))


if __name__ == "__main__":
    main()
