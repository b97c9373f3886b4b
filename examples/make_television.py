"""Draw a picture for the second example show, with captions, a ticker, a post and subtitles.

python examples/make_television.py [FOLDER]
"""

import io
import json
import sys
from pathlib import Path

import av
import numpy as np
from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

from bnspkid.core.names import tidy_name
from bnspkid.core.timeline import Turn
from bnspkid.formats.rttm import parse

WIDTH, HEIGHT, FPS = 640, 360, 15
PEOPLE = {  # role, background, skin, clothes
    "Helen Marsh": ("Coast News", "#27496d", "#e8b894", "#8e2c48"),
    "Daniel Foster": ("Transport correspondent", "#6f8fa3", "#9c6b48", "#30503c"),
    "Laura Bennett": ("Professor of civil engineering", "#8a7a66", "#f0c8a8", "#2d3a66"),
}
POST = [
    "Peter Sullivan",
    "@mayor_sullivan",
    "My thanks go to the crews who are pumping",
    "tonight. The school hall will stay open for",
    "as long as any family needs it.",
]
POSTED = (17, 22)  # seconds
TICKER = "Ferry runs all night  •  Nora Barnett wins the regional cup  •  Fog by morning  •  " * 4


def font(size: int, weight: str = "normal") -> ImageFont.FreeTypeFont:
    look = font_manager.FontProperties(family="DejaVu Sans", weight=weight)
    return ImageFont.truetype(font_manager.findfont(look), size)


def picture(time: float, turns: tuple[Turn, ...]) -> Image.Image:
    turn = next((turn for turn in reversed(turns) if turn.start <= time), turns[0])
    role, background, skin, clothes = PEOPLE[tidy_name(turn.speaker)]
    image = Image.new("RGB", (WIDTH, HEIGHT), background)
    draw, middle = ImageDraw.Draw(image), 400 + 4 * np.sin(time)
    draw.ellipse((middle - 120, 190, middle + 120, 520), clothes)
    draw.ellipse((middle - 52, 60, middle + 52, 200), skin)
    if POSTED[0] <= time < POSTED[1]:
        draw.rounded_rectangle((90, 60, 550, 230), 10, "white")
        for row, line in enumerate(POST):
            draw.text((110, 75 + 29 * row), line, "black", font(19, "normal" if row else "bold"))
    first = next(own for own in turns if own.speaker == turn.speaker)
    if first.start + 1 <= time < first.start + 5:
        draw.rectangle((40, 240, 360, 298), "#f4f4f4")
        draw.text((52, 244), tidy_name(turn.speaker).upper(), "#10243c", font(22, "bold"))
        draw.text((52, 273), role, "#10243c", font(16))
    draw.rectangle((40, 302, 600, 330), "#b3202c")
    draw.text((52, 305), "SEA WALL GIVES WAY AT HIGH TIDE", "white", font(19, "bold"))
    draw.rectangle((0, 336, WIDTH, HEIGHT), "#10243c")
    draw.text((-round(30 * time), 339), TICKER, "white", font(14))
    return image


def subtitles(transcript: Path) -> bytes:
    """Return the words as SRT, eight to a cue, with no speakers."""

    def stamp(seconds: float) -> str:
        return f"00:{int(seconds // 60):02}:{seconds % 60:06.3f}".replace(".", ",")

    cues = []
    for segment in json.loads(transcript.read_text())["segments"]:
        for at in range(0, len(segment["words"]), 8):
            words = segment["words"][at : at + 8]
            times = f"{stamp(words[0]['start'])} --> {stamp(words[-1]['end'])}"
            cues.append(f"{len(cues) + 1}\n{times}\n{''.join(w['word'] for w in words).strip()}\n")
    return "\n".join(cues).encode()


def main(folder: Path) -> None:
    show, out = folder / "dev" / "evening", folder / "television" / "late-news.mkv"
    turns = parse(show.with_suffix(".rttm").read_text(), "evening")[0].turns
    out.parent.mkdir(exist_ok=True)
    with (
        av.open(show.with_suffix(".opus")) as sound,
        av.open(io.BytesIO(subtitles(show.with_suffix(".json"))), format="srt") as words,
        av.open(out, "w", options={"fflags": "+bitexact"}) as target,
    ):
        video = target.add_stream("libx264", FPS, {"crf": "32"}, width=WIDTH, height=HEIGHT)
        copies = [(s, target.add_stream_from_template(s.streams[0])) for s in (sound, words)]
        copies[1][1].metadata["language"] = "eng"
        packets = []
        for source, stream in copies:
            for packet in (packet for packet in source.demux() if packet.size):
                packet.stream = stream
                packets.append(packet)
        for number in range(int(FPS * sound.duration / av.time_base)):
            packets += video.encode(av.VideoFrame.from_image(picture(number / FPS, turns)))
        packets += video.encode(None)
        target.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parent)
