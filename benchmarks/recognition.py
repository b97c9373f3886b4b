"""Measure what recognition costs, its word errors, and how many names come through it.

python benchmarks/voiced_passages.py ../shared/data/transcripts/eval PASSAGES
python benchmarks/recognition.py names PASSAGES --list ../shared/data/transcripts/eval
python benchmarks/recognition.py air ../shared/data/air
python benchmarks/recognition.py speed ../shared/data/air --senko PYTHON
python benchmarks/recognition.py changes ../shared/data/transcripts/eval

The passages are synthetic speech; the town halls in `air` are real television.
"""

import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
import wave
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

from diarization import SENKO
from rapidfuzz.distance import Levenshtein

import bnspkid
from bnspkid.core.audio import RATE, join
from bnspkid.core.names import is_anonymous, name_key, tidy_name
from bnspkid.core.result import Result
from bnspkid.core.stages import Transcript
from bnspkid.core.timeline import Span, Turn, Word
from bnspkid.experiments.corpora.scripts import read_scripts
from bnspkid.formats import table
from bnspkid.formats.audio import read_audio
from bnspkid.pipeline.config import load_config
from bnspkid.pipeline.material import Material
from bnspkid.pipeline.pipeline import Pipeline
from bnspkid.storage.folders import cache_folder
from bnspkid.text.whisper.changes import around_changes
from bnspkid.text.whisper.recognizer import Whisper
from bnspkid.text.whisper.weights import converted, origin_of
from bnspkid.text.whisper.windows import unite, within

FASTER_WHISPER = """
import sys, wave, numpy
from faster_whisper import BatchedInferencePipeline, WhisperModel
model = WhisperModel(sys.argv[1], "cpu", compute_type="int8", cpu_threads=1)
for path in sys.argv[2:]:
    with wave.open(path) as file:
        samples = numpy.frombuffer(file.readframes(file.getnframes()), "<i2") / numpy.float32(32768)
    said, _ = BatchedInferencePipeline(model).transcribe(samples, beam_size=1, word_timestamps=True)
    print("".join(segment.text for segment in said))
"""


def read_passages(folder: Path) -> list[Result]:
    passages = []
    for path in sorted(folder.glob("*.json")):
        said = [
            [Word(*word, turn["speaker"]) for word in turn["words"]]
            for turn in json.loads(path.read_text())
        ]
        turns = tuple(Turn(words[0].start, words[-1].end, words[0].speaker) for words in said)
        words = tuple(word for words in said for word in words)
        passages.append(Result(path.stem, turns, words, audio=str(path.with_suffix(".wav"))))
    return passages


def scripts_in(path: Path) -> list[Result]:
    files = sorted(path.glob("*.jsonl.gz")) if path.is_dir() else [path]
    return [episode.reference for episode in read_scripts(files=files)]


def unlabelled(words: Iterable[Word], language: str | None = "en") -> Transcript:
    return Transcript(tuple(replace(word, speaker=None) for word in words), language)


def names_given(reference: Result, result: Result) -> dict[str, str]:
    """Map each true speaker who got a name to that name."""
    labels = {round(turn.start, 2): turn.speaker for turn in result.turns}
    pairs = ((turn.speaker, labels.get(round(turn.start, 2))) for turn in reference.turns)
    return {who: label for who, label in pairs if label and not is_anonymous(label)}


def same_person(name: str, other: str) -> bool:
    return SequenceMatcher(None, name_key(name), name_key(other)).ratio() >= 0.75


def tally(given: dict[str, str], clean: dict[str, str]) -> Counter[str]:
    """Count the clean text's right names that are still given, and the names that are wrong."""
    right, kept = ({w for w, n in own.items() if same_person(n, w)} for own in (clean, given))
    spelt = {who for who, name in given.items() if name_key(name) == name_key(who)}
    return Counter(
        clean=len(right),
        clean_wrong=len(clean) - len(right),
        kept=len(right & kept),
        spelt=len(right & spelt),
        wrong=len(given) - len(kept),
    )


def summary(counts: Counter[str]) -> str:
    clean = max(counts["clean"], 1)
    return (
        f"{counts['kept']} of the full text's {counts['clean']} names "
        f"({counts['kept'] / clean:.0%}), {counts['spelt']} spelt exactly; "
        f"{counts['wrong']} wrong (full text {counts['clean_wrong']})"
    )


def config_of(arguments: argparse.Namespace) -> dict:
    options = dict(option.split("=") for option in arguments.option)
    chosen = {key: None if value == "null" else value for key, value in options.items()}
    return {"extends": "default", "recognizer": {"use": "whisper", **chosen}}


def names(arguments: argparse.Namespace) -> None:
    """Name each passage from its audio and from its true words, on the true turns."""
    passages = read_passages(arguments.path)
    speakers = {turn.speaker for script in scripts_in(arguments.list) for turn in script.turns}
    listed = sorted(speaker for speaker in speakers if not is_anonymous(speaker))
    print(f"{len(passages)} passages, {sum(p.turns[-1].end for p in passages) / 60:.1f} min")
    for help_ in arguments.given:
        counts: Counter[str] = Counter()
        start = time.process_time()
        for passage in passages:
            cast = sorted({t.speaker for t in passage.turns if not is_anonymous(t.speaker)})
            given = {"nothing": {}, "list": {"names": listed}, "hints": {"hints": cast}}[help_]
            given |= {"turns": passage.turns, "config": config_of(arguments), "threads": 1}
            read = bnspkid.identify(passage.audio, transcript=unlabelled(passage.words), **given)
            clean = names_given(passage, read.result)
            result = bnspkid.identify(passage.audio, **given).result
            heard = names_given(passage, result)
            counts.update(tally(heard, clean))
            for who in sorted({*clean, *heard}) if arguments.verbose else ():
                if heard.get(who) != clean.get(who):
                    print(f"  {passage.uri}: {who}: {clean.get(who)} -> {heard.get(who)}")
        print(f"given {help_}: {summary(counts)}; {time.process_time() - start:.0f} CPU s")


def word_errors(text: str, reference: Path) -> tuple[int, int]:
    """Return the edits between a text and a WebVTT file's, and the latter's number of words."""
    lines = reference.read_text().splitlines()[1:]
    texts = text, " ".join(line for line in lines if "-->" not in line)
    ours, true = (re.findall(r"[a-z0-9']+", t.lower().replace("’", "'")) for t in texts)
    return Levenshtein.distance(ours, true), len(true)


def air(arguments: argparse.Namespace) -> None:
    """Name the real clips from their audio, without a list and with one of all their people."""
    references = [table.read(path)[0] for path in arguments.path.glob("townhall*.rttm")]
    people = {tidy_name(turn.speaker) for reference in references for turn in reference.turns}
    for listed in (None, sorted(name for name in people if not is_anonymous(name))):
        for clip in sorted(arguments.path.glob("*.opus")):
            show = bnspkid.identify(clip, names=listed, config=config_of(arguments), threads=1)
            line = (
                f"{clip.stem}, {'a' if listed else 'no'} list: {', '.join(show.names) or 'nobody'}"
            )
            if clip.with_suffix(".vtt").exists():
                text = " ".join(word.text for word in show.result.words)
                line += "; {} word errors in {}".format(
                    *word_errors(text, clip.with_suffix(".vtt"))
                )
            print(line, flush=True)


def cpu_seconds(command: Sequence[object]) -> tuple[float, str]:
    """Run a command on one thread with no cached results, and return its time and its output."""
    with tempfile.TemporaryDirectory() as cache:
        Path(cache, "models").symlink_to(cache_folder("models").resolve())
        settings = {"BNSPKID_CACHE": cache, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(
            list(map(str, command)), env=os.environ | settings, capture_output=True, text=True
        )
    if done.returncode:
        sys.exit(done.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout


def speed(arguments: argparse.Namespace) -> None:
    """Time whole commands on the town halls, against faster-whisper `base` and senko."""
    clips = sorted(arguments.path.glob("townhall*.opus"))
    sounds = {clip.stem: read_audio(clip) for clip in clips}
    Whisper().prepare()
    base = converted(origin_of("base"), "float16")
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, f"{stem}.wav") for stem in sounds]
        for path, sound in zip(files, sounds.values(), strict=True):
            with wave.open(str(path), "wb") as file:
                file.setparams((1, 2, RATE, 0, "NONE", ""))
                file.writeframes((sound.samples.clip(-1, 1) * 32767).astype("<i2").tobytes())
        Path(folder, "ours.yaml").write_text(json.dumps(config_of(arguments)))
        ours = [sys.executable, "-m", "bnspkid", "identify", *files, "--threads", 1]
        ours += ["--config", Path(folder, "ours.yaml")]
        commands = {"identify": ours, "identify --names-only": [*ours, "--names-only"]}
        if arguments.senko:
            commands["faster-whisper"] = [sys.executable, "-c", FASTER_WHISPER, base, *files]
            cpu_seconds([arguments.senko, "-c", SENKO, folder, files[1]])  # it compiles at first
            commands["senko"] = [arguments.senko, "-c", SENKO, folder, *files]
        runs = {title: cpu_seconds(command) for title, command in commands.items()}
    hours = join(list(sounds.values())).duration / 3600
    peers = sum(runs[title][0] for title in ("faster-whisper", "senko") if title in runs)
    for title, (seconds, _) in runs.items():
        ratio = (
            f", {peers / seconds:.1f} times as fast as both peers"
            if peers and "identify" in title
            else ""
        )
        print(f"{title}: {seconds:.1f} CPU s, {seconds / hours:.0f} an hour{ratio}")
    if peers:
        texts = zip(runs["faster-whisper"][1].splitlines(), clips, strict=True)
        errors = sum(word_errors(text, clip.with_suffix(".vtt"))[0] for text, clip in texts)
        print(f"faster-whisper makes {errors} word errors")


def changes(arguments: argparse.Namespace) -> None:
    """Name whole transcripts from all their words, and from those that `hear: changes` reaches."""
    pipeline = Pipeline(load_config("default"))

    def named(script: Result, words: Iterable[Word]) -> dict[str, str]:
        material = Material(script.uri, None, script.turns, unlabelled(words, script.language))
        return names_given(script, pipeline.run(material))

    for path in sorted(arguments.path.glob("*.jsonl.gz")):
        counts: Counter[str] = Counter()
        for script in scripts_in(path)[: arguments.count]:
            spans = around_changes(script.turns, unite(script.turns))
            kept = [w for w in script.words if within(spans, Span(w.start + 0.1, w.end - 0.1))]
            counts.update(tally(named(script, kept), named(script, script.words)))
            counts.update(words=len(script.words), heard=len(kept))
        print(f"{path.name}: {counts['heard'] / counts['words']:.0%} heard, {summary(counts)}")


def main() -> None:
    jobs = {job.__name__: job for job in (names, air, speed, changes)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("job", choices=jobs)
    parser.add_argument("path", type=Path, help="voiced passages, real clips or transcripts")
    parser.add_argument("--list", type=Path, help="transcripts whose speakers make the name list")
    parser.add_argument("--given", nargs="+", default=["nothing", "list", "hints"])
    parser.add_argument("--option", action="append", default=[], help="of whisper: model=small")
    parser.add_argument("--senko", help="the Python of an environment with senko; times the peers")
    parser.add_argument("--count", type=int, help="scripts of each source, for `changes`")
    parser.add_argument("--verbose", action="store_true", help="print the names that differ")
    arguments = parser.parse_args()
    if arguments.job == "names" and arguments.list is None:
        parser.error("names needs --list")
    with tempfile.TemporaryDirectory() as cache:  # no transcript of an earlier run is reused
        Path(cache, "models").symlink_to(cache_folder("models"))
        os.environ["BNSPKID_CACHE"] = cache
        jobs[arguments.job](arguments)


if __name__ == "__main__":
    main()
