"""The sound and the picture of a review page."""

import io
import re
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from typing import Any

from markupsafe import Markup

from bnspkid.core.audio import Recording
from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.core.timeline import Span, join_turns
from bnspkid.report.lineup import lineup
from bnspkid.report.templating import embedded_sound

_CONTAINERS = {"mp4", "webm", "ogg", "mp3", "wav", "flac"}  # that browsers play, as FFmpeg has them
_CODECS = {"aac", "mp3", "opus", "vorbis", "flac", "pcm_s16le", "pcm_s24le", "pcm_f32le"}
_MOST_STILLS = 120  # in a page that travels alone; each takes about 10 kB
_HEIGHT = 240  # pixels of a still
_PAUSE = 3.0  # seconds; turns that are closer share a still
_KEY_INTERVAL = 10.0  # seconds between key frames, at most
_SETTLED = 1.0  # seconds into a turn by which the camera has found the speaker


@dataclass(frozen=True)
class Media:
    """What a page plays: the first of the `sources` that works, or else the embedded `sound`."""

    sources: Sequence[str] = ()  # URLs
    stills: Sequence[dict[str, Any]] = ()  # by time, each with its start, end and url
    sound: Markup = Markup()  # noqa: RUF009
    duration: float = 0.0


@dataclass(frozen=True)
class Probe:
    """What kind of file a recording is."""

    has_picture: bool
    is_playable: bool  # a browser will play the sound that was analysed


def embedded(result: Result, recording: Recording | None) -> Media:
    """Put the sound and a video's stills in the page. The video itself is played in place."""
    in_place = _local_urls(result.audio)
    if recording is None:
        return Media(in_place)
    stills: list[dict[str, Any]] = []
    found = probe(Path(result.audio or "")) if in_place else None
    if found and found.has_picture:
        spans = _chosen_spans(result)
        for span, jpeg in zip(spans, stills_of(Path(result.audio or ""), spans), strict=True):
            url = f"data:image/jpeg;base64,{b64encode(jpeg).decode()}"
            stills += [{"start": span.start, "end": span.end, "url": url}] if jpeg else []
    sources = in_place if found and found.has_picture and found.is_playable else ()
    return Media(sources, stills, embedded_sound(recording), recording.duration)


def probe(path: Path) -> Probe | None:
    """Return None for a file that is missing, or is no recording."""
    from bnspkid.formats.decoding import opened, ranked_tracks
    from bnspkid.formats.packets import picture_stream

    try:
        with opened(path) as container:
            if not (tracks := ranked_tracks(container)):
                return None
            codec = container.streams.audio[0].codec_context
            is_playable = (
                tracks[0] == 0
                and codec.codec.canonical_name in _CODECS
                and not _CONTAINERS.isdisjoint(container.format.name.split(","))
            )
            return Probe(picture_stream(container) is not None, is_playable)
    except InputError:
        return None


def shots(result: Result) -> tuple[Span, ...]:
    """Return the spans for each of which one still stands."""
    return join_turns(result.turns, gap=_PAUSE)


def stills_of(path: Path, spans: Sequence[Span]) -> list[bytes]:
    """Return a JPEG from within each span; an empty one where the picture can't be decoded."""
    from bnspkid.formats.decoding import opened
    from bnspkid.formats.packets import picture_stream

    with opened(path) as container:
        stream = picture_stream(container)
        frames = (stream and _frame_in(container, stream, span) for span in spans)
        return [_jpeg(frame, stream) if frame else b"" for frame in frames]


def _frame_in(container: Any, stream: Any, span: Span) -> Any:
    """Take a key frame from the span if it has one, since that needs no other frame decoded."""
    import av

    origin = (container.start_time or 0) / av.time_base
    earliest = origin + span.start + min(_SETTLED, span.duration / 2)
    with suppress(av.FFmpegError, ValueError):  # damage, or a codec that FFmpeg lacks
        # A seek in a broadcast stream lands between key frames, and the next may come too late.
        for time in (span.middle, span.start - _KEY_INTERVAL):
            container.seek(int((origin + time) / stream.time_base), stream=stream)
            packets = dropwhile(lambda packet: not packet.is_keyframe, container.demux(stream))
            frames = (frame for packet in packets for frame in packet.decode())
            frame = next((f for f in frames if f.time is None or f.time >= earliest), None)
            if frame and (frame.time or 0) <= origin + span.end:
                return frame
    return None


def _jpeg(frame: Any, stream: Any) -> bytes:
    shape = frame.width * float(stream.sample_aspect_ratio or 1) / frame.height
    image = frame.to_image(width=round(_HEIGHT * shape), height=_HEIGHT, interpolation="AREA")
    image.rotate(frame.rotation, expand=True).save(file := io.BytesIO(), "JPEG", quality=70)
    return file.getvalue()


def _chosen_spans(result: Result) -> list[Span]:
    """Show every speaker's longest turn, then the longest of the others."""
    longest = {entry.longest.start for entry in lineup(result)}

    def rank(span: Span) -> tuple[bool, float]:
        return not any(span.start <= start < span.end for start in longest), -span.duration

    return sorted(sorted(shots(result), key=rank)[:_MOST_STILLS])


def _local_urls(audio: str | None) -> tuple[str, ...]:
    """Return a path's URL, unless it names another machine."""
    url = Path(audio).as_uri() if audio and Path(audio).is_absolute() else ""
    return (url,) if re.match("file:///(?!/|%5C)", url) else ()
