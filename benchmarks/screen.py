"""How well, and at what cost, speakers are named from the screen.

    screen.py texts CAPTIONS            real captions as text, such as captions-eval.jsonl
    screen.py slides SCREEN VOICES OUT  the real frames as a slide show, over LibriSpeech readers
    screen.py video FOLDER              the simulated shows of make_video.py
    screen.py speed FOLDER              its 720p H.264 shows, joined and repeated for an hour
    screen.py lag AUTOMATIC ANNOTATIONS  REPERE's real captions, as they are and made late

The exit status is 1 if a target is missed.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import cycle, groupby
from pathlib import Path

import av
import numpy as np
from make_video import Format, write_rttm, write_video
from PIL import Image, ImageOps

import bnspkid
from bnspkid.core.audio import RATE
from bnspkid.core.names import name_key
from bnspkid.core.result import Result
from bnspkid.core.stages import Case
from bnspkid.core.timeline import Caption, Span, Turn
from bnspkid.evaluation.errors import naming_errors
from bnspkid.evaluation.speakers import speaker_counts
from bnspkid.experiments.corpora.mediaeval import read_mediaeval
from bnspkid.formats.audio import read_audio
from bnspkid.formats.rttm import parse
from bnspkid.pipeline.show import Show
from bnspkid.text.screen.lag import find_lag
from bnspkid.text.screen.showings import find_showings

SLIDE, SLIDE_RATE = 3, 10  # seconds a frame is shown, and frames a second
NARRATOR = "speaker#1"


def is_right(given: str, meant: str) -> bool:
    return SequenceMatcher(None, name_key(given), name_key(meant)).ratio() >= 0.75


def texts(captions: Path) -> bool:
    """Show each caption as a speaker of its own starts to talk, and see who is named."""
    counts: Counter[str] = Counter()
    for line in captions.read_text().splitlines():
        shown = json.loads(line)["captions"]
        turns = tuple(Turn(20 * at, 20 * at + 19, f"s{at}") for at in range(len(shown)))
        timed = [Caption(20 * at + 1, 20 * at + 6, one["text"]) for at, one in enumerate(shown)]
        show = bnspkid.name(Show(Result("show", turns)), captions=timed)
        for turn, caption in zip(show.turns, shown, strict=True):
            last, _, rest = caption["normalised"].partition(",")
            first, _, suffix = rest.partition(",")
            meant, given = f"{first} {last} {suffix}", turn.speaker in show.names
            counts.update(
                captions=1,
                given=given,
                right=given and any(is_right(turn.speaker, n) for n in (meant, caption["name"])),
                exact=given and name_key(turn.speaker) == name_key(meant),
            )
    given, right = counts["given"] / counts["captions"], counts["right"] / counts["given"]
    print(f"{counts['captions']} captions: {given:.1%} given, {right:.1%} of those right,", end=" ")
    print(f"{counts['exact'] / counts['given']:.1%} spelt as the annotation is")
    return given >= 0.97 and right >= 0.99


def make_slides(screen: Path, voices: Path, out: Path) -> None:
    with (screen / "frames.tsv").open() as file:
        rows = [(r["file"], r["name"] or NARRATOR) for r in csv.DictReader(file, delimiter="\t")]
    readers = groupby(sorted(voices.glob("*.opus")), lambda path: path.stem.partition("-")[0])
    speech = {}
    for name in dict.fromkeys(name for _, name in rows):
        samples = np.concatenate([read_audio(path).samples for path in next(readers)[1]])
        speech[name] = cycle(samples[: -(len(samples) % (SLIDE * RATE))].reshape(-1, SLIDE * RATE))

    def pictures() -> Iterator[np.ndarray]:
        for file, _ in rows:
            picture = ImageOps.pad(Image.open(screen / "frames" / file), (1280, 720))
            yield from [np.asarray(picture)] * (SLIDE * SLIDE_RATE)

    sound = np.concatenate([next(speech[name]) for _, name in rows])
    form = Format("slides", (1280, 720), (1280, 720), 1_000_000, 250)
    write_video(out, form, pictures(), sound, SLIDE_RATE)
    turns = [Turn(SLIDE * at, SLIDE * (at + 1), name) for at, (_, name) in enumerate(rows)]
    write_rttm(out.with_suffix(".rttm"), turns)


def reference(video: Path) -> tuple[Turn, ...]:
    return parse(video.with_suffix(".rttm").read_text(), video.stem)[0].turns


def slides(screen: Path, voices: Path, out: Path) -> bool:
    if not out.exists():
        make_slides(screen, voices, out)
    show, truth = bnspkid.identify(out, text=False, threads=1), reference(out)
    print(show)
    counts = speaker_counts(truth, show.turns)
    print(f"{counts}, Err {naming_errors(truth, show.turns).rate:.1%}")
    return counts.precision == counts.recall == 1


def video(folder: Path) -> bool:
    """Compare what the picture gives with what the captions that were drawn on it give."""
    errors, counts = {}, {}
    for path in sorted(p for p in folder.iterdir() if p.suffix in (".mp4", ".mkv", ".ts")):
        truth = reference(path)
        print(f"{path.name:28}", end="")
        for source, captions in (("true captions", path.with_suffix(".csv")), ("screen", None)):
            show = bnspkid.identify(path, captions=captions, text=False, threads=1)
            errors.setdefault(source, []).append(naming_errors(truth, show.turns))
            counts.setdefault(source, []).append(speaker_counts(truth, show.turns))
            print(f"{source} {errors[source][-1].rate:6.1%}", end="   ")
        print()
    for source in errors:
        print(f"{source}: Err {sum(errors[source]).rate:.1%}, {sum(counts[source])}")
    return sum(errors["screen"]).rate <= sum(errors["true captions"]).rate + 0.02


def joined(paths: list[Path], seconds: float, out: Path, *, speakers: int) -> None:
    """Repeat some videos' pictures without encoding them again. New speakers keep coming."""
    turns, reached, order = [], 0.0, {}
    with av.open(out, "w") as target, av.open(paths[0]) as first:
        stream = target.add_stream_from_template(first.streams.video[0])
        for number, path in enumerate(cycle(paths)):
            if reached >= seconds:
                break
            with av.open(path) as source:
                own = source.streams.video[0]
                shift, length = round(reached / own.time_base) - own.start_time, own.duration
                for packet in (packet for packet in source.demux(own) if packet.size):
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = stream
                    target.mux(packet)
                for turn in reference(path):
                    due = len(set(order.values())) <= speakers * (reached + turn.end) / 3600
                    name = order.setdefault((number, turn.speaker), f"s{len(order) if due else 0}")
                    turns.append(Turn(turn.start + reached, turn.end + reached, name))
                reached += float(length * own.time_base) + 0.2
    write_rttm(out.with_suffix(".rttm"), turns)


def cost(path: Path) -> tuple[float, float]:
    """Return the CPU seconds and the peak megabytes of reading a screen, start-up included."""
    program = """import sys, bnspkid.formats.rttm as rttm, onnxruntime, pathlib, time
path = pathlib.Path(sys.argv[1])
turns, before = rttm.parse(path.with_suffix(".rttm").read_text(), "")[0].turns, time.process_time()
from bnspkid.core.stages import Case
from bnspkid.text.captions import CaptionSource
from bnspkid.video.reader import ScreenReader
case = Case(turns, captions=ScreenReader().read_screen(path, turns).captions)
source = CaptionSource()
source.recut(case), source.spellings(case), list(source.evidence(case))
print(time.process_time() - before, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""
    output = subprocess.check_output([sys.executable, "-c", program, path], text=True)
    seconds, kilobytes = map(float, output.split())
    return seconds, kilobytes / 1024


def rapidocr_cost(path: Path, frames: int = 12) -> float:
    """Return RapidOCR's CPU seconds for a frame, with its defaults but for one thread."""
    from rapidocr import RapidOCR

    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    engine = RapidOCR(params={"Global.log_level": "error", **threads})
    with av.open(path) as container:
        container.streams.video[0].codec_context.skip_frame = "NONKEY"
        keys = [frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)]
    keys = keys[:: max(len(keys) // frames, 1)]
    engine(keys[0])
    before = time.process_time()
    for picture in keys:
        engine(picture)
    return (time.process_time() - before) / len(keys)


def speed(folder: Path, minutes: list[float], speakers: int) -> bool:
    hourly = []
    with tempfile.TemporaryDirectory() as scratch:
        for kind in ("broadcast.ts", "web.mp4"):
            paths = sorted(folder.glob(f"*-{kind}"))
            for length in minutes:
                joined(paths, 60 * length, out := Path(scratch) / kind, speakers=speakers)
                seconds, megabytes = cost(out)
                hourly.append(seconds * 3600 / reference(out)[-1].end)
                print(f"{kind}, {length:g} min: {hourly[-1]:.0f} CPU s an hour, {megabytes:.0f} MB")
        peer = 3600 * rapidocr_cost(paths[0])
    print(f"RapidOCR on one frame a second: {peer:.0f} CPU s, {peer / max(hourly):.0f} times more")
    return max(hourly) <= 60


def lag(automatic: Path, annotations: Path) -> bool:
    episodes = read_mediaeval(automatic=automatic, annotations=annotations, subset="test2")
    moved = []
    for late in (0, 7, -25):
        found = []
        for episode in episodes:
            shown = find_showings(Case(episode.automatic_turns, captions=episode.captions))
            names = [Span(s.start + late, s.end + late) for s in shown if s.namehood >= 0.5]
            found += filter(None, [find_lag(names, episode.automatic_turns)])
        right = sum(abs(each - late) <= 2 for each in found)
        print(f"{late} s late: {len(found)} of {len(episodes)} moved, {right} to within 2 s")
        moved.append(len(found))
    return not moved[0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("measure", choices=["texts", "slides", "video", "speed", "lag"])
    parser.add_argument("paths", type=Path, nargs="+")
    parser.add_argument("--minutes", type=float, nargs="+", default=[10, 60])
    parser.add_argument("--speakers", type=int, default=80, help="in an hour")
    args = parser.parse_args()
    options = (args.minutes, args.speakers) if args.measure == "speed" else ()
    return 0 if globals()[args.measure](*args.paths, *options) else 1


if __name__ == "__main__":
    raise SystemExit(main())
