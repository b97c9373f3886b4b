"""Simulate television over the montage's sound: real caption texts, drawn in many styles.

    make_video.py MONTAGE SCREEN OUT [--subset dev|test|unseen]

SCREEN holds frames/, frames.tsv and captions-{train,eval}.jsonl. The pictures are parts of the real
frames, panned and shaken. Each show has its own format, font, box, animation and clutter, and the
narrator speaks over real tweets and quotations. `dev` takes its texts from the training captions,
and the others from the evaluation's. OUT gets each video, its turns and its true captions.
"""

import argparse
import csv
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from random import Random

import av
import cv2
import numpy as np
from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

from bnspkid.core.audio import RATE
from bnspkid.core.timeline import Caption, Turn, speaking_time
from bnspkid.formats.audio import read_audio
from bnspkid.formats.captions import write_captions
from bnspkid.formats.rttm import parse

FPS = 25
SUBSETS = {"dev": slice(0, 7), "test": slice(7, 21), "unseen": slice(21, 28)}
FONTS = ("DejaVu Sans", "DejaVu Serif", "Liberation Sans", "Liberation Sans Narrow", "STIXGeneral")
HEADLINES = """Storm closes harbour bridge|Council votes on new budget|Peter Sullivan resigns
Markets fall as talks stall|Police question Nora Barnett|Rail strike enters third day
Okafor: we will not give in|Farmers fear a dry summer|Remembering Lucas Moreau"""
PLACES = ["Baton Rouge", "Milton Keynes", "Santa Barbara", "Earlier today", "Courtesy: Priya Raman"]
COLOURS = [("white", "#10306a"), ("black", "#f0f0f0"), ("white", "#a01818"), ("#ffe060", "#202020")]


@dataclass(frozen=True)
class Format:
    name: str
    shown: tuple[int, int]
    stored: tuple[int, int]
    bit_rate: int
    key_frames: int  # frames from one to the next, at most
    codec: str = "libx264"
    extension: str = ".mp4"


FORMATS = [
    Format("broadcast", (1280, 720), (1280, 720), 2_500_000, 50, extension=".ts"),
    Format("web", (1280, 720), (1280, 720), 1_500_000, 250),
    Format("tape", (640, 480), (720, 480), 2_000_000, 15, "mpeg2video", ".ts"),
    Format("anamorphic", (1024, 576), (544, 576), 900_000, 50, extension=".mkv"),
    Format("phone", (360, 640), (360, 640), 600_000, 30),
    Format("variable", (854, 480), (854, 480), 600_000, 125, extension=".mkv"),
    Format("small", (480, 360), (480, 360), 200_000, 250),
]


@dataclass(frozen=True)
class Style:
    font: str
    size: float  # of a name, as a share of the picture's shorter side
    colours: tuple[str, str]
    opacity: int  # of the box; with none, the letters have an outline
    one_row: bool
    centred: bool
    down: float
    animation: str
    clutter: bool  # a headline, a ticker and a clock

    @classmethod
    def drawn(cls, random: Random, *, tape: bool) -> "Style":
        look = font_manager.FontProperties(
            family=random.choice(FONTS),
            style=random.choice(["normal"] * 3 + ["italic"]),
            weight=random.choice(["normal", "bold", "bold"]),
        )
        return cls(
            font_manager.findfont(look),
            random.uniform(0.05 if tape else 0.036, 0.065),
            COLOURS[0] if tape else random.choice(COLOURS),
            0 if tape else random.choice([0, 170, 255, 255]),
            not tape and random.random() < 0.25,
            random.random() < 0.35,
            random.uniform(0.64, 0.72),
            random.choice(["cut", "fade", "wipe", "slide"]),
            not tape and random.random() < 0.7,
        )


@dataclass(frozen=True)
class Overlay:
    start: float
    end: float
    pixels: np.ndarray  # RGBA
    left: int
    top: int
    animation: str = "cut"

    def draw(self, picture: np.ndarray, time: float) -> None:
        done = min((time - self.start) / 0.4, (self.end - time) / 0.4, 1)
        pixels, left = self.pixels, self.left
        if self.animation == "wipe":
            pixels = pixels[:, : max(int(done * pixels.shape[1]), 1)]
        elif self.animation == "slide":
            left -= int((1 - done) * (left + pixels.shape[1]))
        elif self.animation == "ticker":
            left -= int(time * picture.shape[1] / 10) % (pixels.shape[1] - picture.shape[1])
        pixels = pixels[: len(picture) - self.top, max(-left, 0) : picture.shape[1] - left]
        under = picture[self.top :, max(left, 0) :][: len(pixels), : pixels.shape[1]]
        if under.size:
            alpha = pixels[..., 3] * np.float32((done if self.animation == "fade" else 1) / 255)
            colours = cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)
            under[:] = cv2.blendLinear(colours, under.copy(), alpha, 1 - alpha)


def lettered(lines: Sequence[str], style: Style, side: int, widest: float) -> np.ndarray:
    """Draw a first line and smaller ones under it, shrunk if they don't fit."""
    sizes = [style.size * side * (0.75 if at else 1) for at in range(len(lines))]
    fonts = [ImageFont.truetype(style.font, size) for size in sizes]
    pad = sizes[0] / 3
    width = max(font.getlength(line) for font, line in zip(fonts, lines, strict=True)) + 2 * pad
    image = Image.new("RGBA", (int(width), int(1.25 * sum(sizes) + pad / 2)), style.colours[1])
    image.putalpha(style.opacity)
    outline = {} if style.opacity else {"stroke_width": 1 + side // 480}
    top = pad / 4
    for font, line in zip(fonts, lines, strict=True):
        left = (width - font.getlength(line)) / 2 if style.centred else pad
        ink, edge = style.colours if style.opacity else ("white", "black")
        ImageDraw.Draw(image).text((left, top), line, ink, font, stroke_fill=edge, **outline)
        top += 1.25 * font.size
    if width > widest:
        shrink = widest / width
        image = image.resize((int(widest), int(image.height * shrink**0.5)), Image.LANCZOS)
    return np.asarray(image)


def captioned(turns: Sequence[Turn], texts: dict[str, str], random: Random) -> list[Caption]:
    """Caption a person's first turn of some length, and some later ones, but not the narrator."""
    seen, captions = set(), []
    for turn in turns:
        first = turn.speaker not in seen
        if turn.speaker in texts and turn.duration > 2 and (first or random.random() < 0.25):
            start = turn.start + random.uniform(0.1, min(2.5, turn.duration / 4))
            end = min(start + random.uniform(3, 6), turn.end)
            captions.append(Caption(round(start, 2), round(end, 2), texts[turn.speaker]))
            seen.add(turn.speaker)
    return captions


def overlays(
    captions: Sequence[Caption], style: Style, size: tuple[int, int], end: float, random: Random
) -> Iterator[Overlay]:
    (width, height), side = size, min(size)
    for caption in captions:
        lines = caption.text.splitlines()
        one_row = style.one_row and width > height
        pixels = lettered([" | ".join(lines[:2])] if one_row else lines, style, side, 0.85 * width)
        left = (width - pixels.shape[1]) // 2 if style.centred else int(0.07 * width)
        top = min(int(style.down * height), int(0.845 * height) - len(pixels))
        yield Overlay(caption.start, caption.end, pixels, left, top, style.animation)
    small = replace(style, size=0.036, opacity=255)
    for start in np.arange(5, end, 25).tolist():
        pixels = lettered([random.choice(PLACES).upper()], small, side, width)
        yield Overlay(start, start + 6, pixels, int(0.05 * width), int(0.07 * height))
    if not style.clutter:
        return
    headlines = HEADLINES.upper().replace("\n", "|").split("|")
    banner = replace(style, size=0.06, opacity=255, colours=COLOURS[1])
    for start in np.arange(0, end, 15).tolist():
        pixels = lettered([random.choice(headlines)], banner, side, 0.85 * width)
        yield Overlay(start, start + 15, pixels, int(0.07 * width), int(0.85 * height))
    ticker = lettered(["  •  ".join(headlines + PLACES) * 2], small, side, 1e5)
    yield Overlay(0, end, ticker, 0, int(0.94 * height), "ticker")
    for minute in range(int(end // 60) + 1):
        pixels = lettered([f"NEWS 24  18:{minute:02}"], small, side, width)
        yield Overlay(60 * minute, 60 * minute + 60, pixels, width - pixels.shape[1], side // 20)


def shots(
    turns: Sequence[Turn], narrator: str, screen: Path, size: tuple[int, int], random: Random
) -> Iterator[np.ndarray]:
    """Yield pictures for ever, with a cut at each turn and every few seconds of the narrator's."""
    frames = sorted((screen / "frames").glob("*.jpg"))
    cards = [path for path in frames if path.name.startswith("cable")]
    scenes = [path for path in frames if "fox016" <= path.stem <= "fox103"]
    cuts = {
        int(FPS * time): turn.speaker == narrator
        for turn in turns
        for time in np.arange(turn.start, turn.end - 1, 4 if turn.speaker == narrator else 99)
    }
    noise = np.random.default_rng(0).integers(0, 7, (size[1] + 64, size[0], 3), np.uint8)
    for number in range(10**9):
        if number in cuts or not number:
            card = cuts.get(number) and size[0] > size[1] and random.random() < 0.15
            scene = np.asarray(Image.open(random.choice(cards if card else scenes)))
            scene = cv2.resize(scene, size) if card else scene[: int(0.72 * len(scene))]
            zoom = 1 if card else 1.15 * max(size[0] / scene.shape[1], size[1] / len(scene))
            room = np.array(scene.shape[1::-1]) * zoom - size
            pace, phase = random.choice([0, 0.03, 0.3, 0.6]), random.uniform(0, 6)
        shift = -room * (0.5 + 0.45 * np.sin(pace * number / FPS * np.array([1, 1.3]) + phase))
        picture = cv2.warpAffine(scene, np.column_stack([zoom * np.eye(2), shift]), size)
        yield cv2.add(picture, noise[random.randrange(64) :][: size[1]])


def write_video(
    path: Path, form: Format, pictures: Iterator[np.ndarray], sound: np.ndarray, rate: int = FPS
) -> None:
    with av.open(path, "w") as container:
        options = {"preset": "veryfast"} if form.codec == "libx264" else {"flags": "+ildct+ilme"}
        video = container.add_stream(form.codec, rate, options, bit_rate=form.bit_rate)
        video.codec_context.width, video.codec_context.height = form.stored[
            :: -1 if form.name == "phone" else 1
        ]
        video.codec_context.gop_size, video.codec_context.thread_count = form.key_frames, 1
        video.codec_context.sample_aspect_ratio = Fraction(*form.shown) / Fraction(*form.stored)
        if form.name == "phone":
            video.set_display_rotation(-90)
        audio = container.add_stream("aac", RATE, layout="mono", bit_rate=64_000)
        step, last = RATE // rate, None
        for number, picture in zip(range(len(sound) // step), pictures, strict=False):
            piece = av.AudioFrame.from_ndarray(
                sound[None, number * step :][:, :step], "flt", "mono"
            )
            piece.sample_rate, piece.pts = RATE, number * step
            container.mux(audio.encode(piece))
            if form.name == "variable" and number // 40 % 2 and number % 8:
                continue
            if form.name == "tape":  # every other row is from the moment before
                blurred = cv2.GaussianBlur(picture, (5, 1), 0)
                picture = blurred.copy()
                picture[1::2], last = (blurred if last is None else last)[1::2], blurred
            picture = np.ascontiguousarray(np.rot90(picture, int(form.name == "phone")))
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts, frame.time_base = number, Fraction(1, rate)
            container.mux(video.encode(frame))
        container.mux([*video.encode(None), *audio.encode(None)])


def real_captions(path: Path) -> dict[str, str]:
    """Return a caption's text for each full name."""
    texts = {}
    for line in path.read_text().splitlines():
        for caption in json.loads(line)["captions"]:
            last, _, first = caption["normalised"].partition(", ")
            if first and "," not in first and caption["text"].startswith(caption["name"]):
                texts[f"{first} {last}"] = "\n".join(caption["text"].strip().splitlines()[:3])
    return texts


def write_rttm(path: Path, turns: Sequence[Turn]) -> None:
    with path.open("w") as file:
        for turn in turns:
            times, name = (
                (f"{turn.start:.3f}", f"{turn.duration:.3f}"),
                turn.speaker.replace(" ", "_"),
            )
            row = ["SPEAKER", path.stem, 1, *times, "<NA>", "<NA>", name, "<NA>", "<NA>"]
            csv.writer(file, delimiter=" ", lineterminator="\n").writerow(row)


def make_show(sound: Path, form: Format, texts: dict[str, str], screen: Path, out: Path) -> None:
    random = Random(sound.stem)
    turns = parse(sound.with_suffix(".rttm").read_text(), sound.stem)[0].turns
    _narrator, *others = speaking_time(turns)
    names = dict(zip(others, random.sample(sorted(texts), len(others)), strict=True))
    turns = [replace(turn, speaker=names.get(turn.speaker, "speaker#1")) for turn in turns]
    captions = captioned(turns, {name: texts[name] for name in names.values()}, random)
    style, audio = Style.drawn(random, tape=form.name == "tape"), read_audio(sound)
    drawn = list(overlays(captions, style, form.shown, audio.duration, random))

    def pictures() -> Iterator[np.ndarray]:
        for number, picture in enumerate(shots(turns, "speaker#1", screen, form.shown, random)):
            for overlay in drawn:
                if overlay.start <= number / FPS < overlay.end:
                    overlay.draw(picture, number / FPS)
            yield picture

    stem = out / f"{sound.stem}-{form.name}"
    write_video(stem.with_suffix(form.extension), form, pictures(), audio.samples)
    write_rttm(stem.with_suffix(".rttm"), turns)
    write_captions({stem.name: captions}, stem.with_suffix(".csv"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name in ("montage", "screen", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--subset", choices=SUBSETS, default="test")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    dev, sounds = args.subset == "dev", sorted((args.montage / "shows").glob("*.flac"))
    texts = real_captions(args.screen / f"captions-{'train' if dev else 'eval'}.jsonl")
    for at, sound in enumerate(sounds[SUBSETS[args.subset]]):
        make_show(sound, FORMATS[at % len(FORMATS)], texts, args.screen, args.out)


if __name__ == "__main__":
    main()
