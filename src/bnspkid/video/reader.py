"""The `ocr` stage: the lines of text in a video, with their times and places."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bnspkid.core.errors import InputError
from bnspkid.core.runtime import runtime
from bnspkid.core.stages import Screen
from bnspkid.core.timeline import Caption, Turn, join_turns

if TYPE_CHECKING:
    from bnspkid.video.lines import Line

_TASK = "Reading the screen"
_REACH = 1.5  # seconds by which a line is taken to outlast the looks that saw it, at most
_PAUSE = 1.0
_COMPARING = 0.003  # the work of comparing a look with the one before


@dataclass(frozen=True, kw_only=True)
class ScreenReader:
    """Read the text that holds still on screen, with PP-OCR's models.

    Each speaker's first turns are always watched. Other frames are read for as long as `budget`
    lasts, which is about the CPU seconds to spend on an hour of 720p video.
    """

    budget: float = 40.0

    def __post_init__(self) -> None:
        if not self.budget >= 0:
            raise InputError("budget is in CPU seconds for an hour of video, and can't be negative")

    def read_screen(self, path: Path | str, turns: Sequence[Turn] = ()) -> Screen:
        """Return the lines, sorted. A file with no moving picture has none."""
        from bnspkid.formats.decoding import opened
        from bnspkid.formats.packets import picture_stream

        with opened(Path(path)) as container:
            stream = picture_stream(container)
            if stream is None:
                return Screen()
            with _one_thread():
                return self._watch(container, stream, turns)

    def _watch(self, container: Any, stream: Any, turns: Sequence[Turn]) -> Screen:
        from av import FFmpegError

        from bnspkid.video.following import Follower
        from bnspkid.video.frames import Frames
        from bnspkid.video.ocr import Ocr
        from bnspkid.video.pictures import Camera, Picture
        from bnspkid.video.schedule import Schedule

        length = int((container.duration or 0) / 1e6)
        schedule, ocr = Schedule(turns, self.budget, length), Ocr()
        frames, follower = Frames(container, stream, schedule), Follower(ocr)
        camera = Camera(float(stream.sample_aspect_ratio or 1))
        joined = join_turns(turns, gap=_PAUSE)
        changes = np.unique([time for turn in joined for time in (turn.start, turn.end)])
        report = runtime().progress or (lambda *_: None)
        captions = []
        for look in frames.looks():
            report(_TASK, int(look.time), max(length, int(look.time)) + 1)
            try:
                picture = Picture(look, camera)
            except FFmpegError:  # a damaged header may state a format that does not exist
                frames.mark_damaged(look.time)
                continue
            lines = follower.see(picture, whole=schedule.has_spare(look.time))
            if follower.named:
                schedule.found_name(look.time)
            if follower.is_unsure():
                schedule.look_again(look.time)
            captions += [_caption(line, changes) for line in lines]
            schedule.spent, ocr.work = schedule.spent + ocr.work + _COMPARING, 0
        captions += [_caption(line, changes) for line in follower.finish(frames.packets.reached)]
        report(_TASK, length + 1, length + 1)
        return Screen(tuple(sorted(c for c in captions if c.text)), frames.notes)


def _caption(line: "Line", changes: NDArray) -> Caption:
    """Put a line's ends half way to the looks without it, but not across a change of turn."""
    start = max(
        (line.before + line.first) / 2, line.first - _REACH, *changes[changes <= line.first][-1:]
    )
    end = min((line.last + line.after) / 2, line.last + _REACH, *changes[changes >= line.last][:1])
    reading = line.reading()
    return Caption(
        round(max(float(start), 0), 2),
        round(max(float(end), 0), 2),
        reading.text,
        box=line.place,
        confidence=round(reading.confidence, 3),
        picture=line.picture,
    )


@contextmanager
def _one_thread() -> Iterator[None]:
    """Keep OpenCV from starting threads, which cost more than they save on small pictures."""
    import cv2

    before = cv2.getNumThreads()
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(before)
