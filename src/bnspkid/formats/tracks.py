"""The words inside a video file: a subtitle track, or CEA-608 captions in the picture's stream."""

import heapq
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import av

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.core.timeline import Caption
from bnspkid.formats.decoding import opened
from bnspkid.formats.dialogue import from_captions
from bnspkid.formats.packets import TimedPackets, picture_stream
from bnspkid.formats.segments import language_code

_ATSC = re.compile(rb"GA94\x03(.).", re.DOTALL)  # then as many triples as its first byte says
_REORDERED = 32  # packets by which a picture may come before its time
_OVERRIDE = re.compile(r"\{\\[^}]*\}|</?[A-Za-z][^<>]*>")
_ASS_FIELDS = 8  # before the text of an event
_TYPED = 0.5  # seconds from a line's last letter to its end
_LONGEST = 10.0  # seconds for which a cue with no end is taken to stay


def read(path: Path) -> Result:
    """Read the best text track that has any cues, or else the first channel of closed captions."""
    with opened(path) as container:
        tracks, pictures = _ranked(container), len(container.streams.subtitles)
    for index in tracks:
        with opened(path) as container:
            stream = container.streams[index]
            if cues := _ended(_subtitles(container, stream)):
                tag = None if stream.language == "und" else stream.language
                return from_captions(path.stem, cues, language_code(tag))
    with opened(path) as container:
        if (stream := picture_stream(container)) and (cues := _closed(container, stream)):
            return from_captions(path.stem, cues)
    lack = "its subtitles are pictures, not text" if pictures > len(tracks) else "has no subtitles"
    raise InputError(f"{path}: {lack}; leave out --transcript to have the speech recognised")


def _ranked(container: Any) -> list[int]:
    """Order the text tracks: whole ones first, in the language of the sound, the default."""
    flags, spoken = av.stream.Disposition, [s.language for s in container.streams.audio[:1]]

    def rank(stream: Any) -> tuple[bool, ...]:
        has = stream.disposition
        partial = bool(has & (flags.forced | flags.comment))
        return partial, stream.language not in spoken, not has & flags.default

    texts = (
        s for s in container.streams.subtitles if s.codec_context and s.codec_context.codec.text_sub
    )
    return [stream.index for stream in sorted(texts, key=rank)]


def _subtitles(container: Any, stream: Any) -> Iterator[Caption]:
    origin = (container.start_time or 0) / av.time_base
    for packet in container.demux(stream):
        if packet.size and packet.pts is not None:
            time = float(packet.pts * stream.time_base) - origin
            lasts = float((packet.duration or 0) * stream.time_base) or _LONGEST
            if (found := _decoded(stream.codec_context, packet)) is not None:
                yield Caption(time, time + lasts, _text(found))


def _decoded(decoder: Any, packet: Any) -> Any | None:
    try:
        return decoder.decode2(packet)
    except av.FFmpegError:  # one damaged cue costs no others
        return None


def _text(found: Any) -> str:
    """Return a cue's plain lines. FFmpeg gives every kind of text as ASS events."""
    events = [rect.ass.decode(errors="replace").split(",", _ASS_FIELDS)[-1] for rect in found]
    text = re.sub(r"\\[Nn]", "\n", _OVERRIDE.sub("", "\n".join(events))).replace("\\h", " ")
    return "\n".join(filter(None, map(str.strip, text.splitlines())))


def _ended(cues: Iterable[Caption]) -> list[Caption]:
    """End each cue that has no end of its own at the next, and drop those that clear the screen."""
    ordered = sorted(cues, key=lambda cue: cue.start)
    for at, (cue, following) in enumerate(pairwise(ordered)):
        if round(cue.duration, 6) == _LONGEST:
            ordered[at] = replace(cue, end=min(cue.end, following.start))
    return [
        replace(c, start=max(c.start, 0)) for c in ordered if c.text and c.end > max(c.start, 0)
    ]


def _closed(container: Any, stream: Any) -> list[Caption]:
    """Read CEA-608. Its decoder gives the whole screen at each change, down to a new letter."""
    decoder: Any = av.CodecContext.create("cc_dec", "r")
    decoder.options = {"data_field": "first", "real_time": "1", "real_time_latency_msec": "0"}
    decoder.options["pkt_timebase"] = "1/1000"
    cues = [Caption(0, 0, "")]
    for time, triples in _in_order(_caption_data(container, stream)):
        packet = av.Packet(triples)
        packet.pts = round(1000 * max(time, 0)) + 1
        found = _decoded(decoder, packet)
        if found is None or (text := _text(found)) == cues[-1].text:
            continue
        last, time = cues.pop(), max(time, 0)
        same_lines = last.text and text.count("\n") == last.text.count("\n")
        if same_lines and text.startswith(last.text[:-1]):  # its last line is being typed
            cues.append(Caption(last.start, time + _TYPED, text))
        else:
            cues += [replace(last, end=min(last.end, time)), Caption(time, time + _LONGEST, text)]
    return [cue for cue in cues if cue.text and cue.duration > 0]


def _caption_data(container: Any, stream: Any) -> Iterator[tuple[float, bytes]]:
    """Yield each picture's caption bytes (ATSC A/53), which are found with no decoding."""
    escaped = stream.codec_context is not None and stream.codec_context.name != "mpeg2video"
    for time, packet in TimedPackets(container, stream):
        data = memoryview(packet)
        for mark in _ATSC.finditer(data):
            length = 3 * (mark[1][0] & 0x1F)
            triples = bytes(data[mark.end() : mark.end() + 2 * length])
            if length:
                yield time, (triples.replace(b"\0\0\3", b"\0\0") if escaped else triples)[:length]


def _in_order(items: Iterator[tuple[float, bytes]]) -> Iterator[tuple[float, bytes]]:
    waiting: list[tuple[float, int, bytes]] = []
    for number, (time, data) in enumerate(items):
        heapq.heappush(waiting, (time, number, data))
        if len(waiting) > _REORDERED:
            yield heapq.heappop(waiting)[::2]
    yield from (item[::2] for item in sorted(waiting))
