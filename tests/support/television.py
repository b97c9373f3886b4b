"""Small videos with text on them, made for tests."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import av
import numpy as np
from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

SIZE = 480, 272


@dataclass(frozen=True)
class Text:
    start: float
    end: float
    text: str
    place: tuple[int, int] = (40, 190)
    size: int = 18
    boxed: bool = True
    speed: float = 0  # pixels a second, leftwards
    drawn_in: float = 0  # seconds over which its letters come one by one

    def draw(self, draw, time):
        font, (left, top) = _font(self.size), self.place
        at = round(left - self.speed * (time - self.start)), top
        share = min((time - self.start) / self.drawn_in, 1) if self.drawn_in else 1
        if self.boxed:
            draw.rectangle(
                np.add(draw.textbbox(at, self.text, font), (-6, -3, 6, 3)).tolist(), "navy"
            )
        shown = self.text[: round(share * len(self.text))]
        draw.text(at, shown, "white", font, stroke_width=int(not self.boxed), stroke_fill="black")


@cache
def _font(size):
    look = font_manager.FontProperties(family="DejaVu Sans", weight="bold")
    return ImageFont.truetype(font_manager.findfont(look), size)


def picture(texts, time):
    """Draw the texts over blotches that drift."""
    blotches = np.random.default_rng(0).integers(40, 200, (9, 64, 3), np.uint8)
    left = 1.5 * time % 48
    image = Image.fromarray(blotches).resize(SIZE, Image.BILINEAR, (left, 0, left + 16, 9))
    for text in texts:
        if text.start <= time < text.end:
            text.draw(ImageDraw.Draw(image), time)
    return np.asarray(image)


def film(
    path, texts, seconds, *, codec="libx264", rate=25, key=250, times=None, width=None,
    turned=False, interlaced=False, offset=0, sound=None,
):  # fmt: skip
    """Write a video. `times` are its frames' where they are uneven, and `width` the stored one."""
    with av.open(path, "w") as container:
        options = {"flags": "+ildct+ilme"} if interlaced else {}
        options |= {"preset": "veryfast"} if codec == "libx264" else {"b": "1500k"}
        stream = container.add_stream(codec, rate, options)
        coder = stream.codec_context
        coder.width, coder.height = SIZE[::-1] if turned else (width or SIZE[0], SIZE[1])
        coder.gop_size, coder.thread_count = key, 1
        coder.sample_aspect_ratio = Fraction(SIZE[0], width or SIZE[0])
        if turned:
            stream.set_display_rotation(-90)
        packets = []
        if sound is not None:
            track = container.add_stream("flac", 16000, layout="mono")
            frame = av.AudioFrame.from_ndarray(sound.samples[None], "flt", "mono")
            frame.sample_rate, frame.pts = 16000, 0
            packets += [*track.encode(frame), *track.encode(None)]
        for time in times or np.arange(0, seconds, 1 / rate).tolist():
            pixels = picture(texts, time).copy()
            if interlaced:
                pixels[1::2] = picture(texts, time + 0.5 / rate)[1::2]
            frame = av.VideoFrame.from_ndarray(np.rot90(pixels, int(turned)).copy(), "rgb24")
            frame.pts, frame.time_base = round((time + offset) * rate), Fraction(1, rate)
            packets += stream.encode(frame)
        packets += stream.encode(None)
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path
