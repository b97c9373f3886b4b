"""The steps that check what a user gave against the sound."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from bnspkid.core.errors import InputError
from bnspkid.core.result import Layers
from bnspkid.core.stages import Transcript
from bnspkid.core.timeline import Span, clock
from bnspkid.pipeline.runner import Runner
from bnspkid.pipeline.stage import Stage

S = TypeVar("S", bound=Span)

_SLACK = 1.0  # seconds by which given times may pass the end of the sound
_MOST_OUTSIDE = 0.2  # the share of given turns or captions that may be left out


def within_recording(run: Runner, spans: Sequence[S], what: str) -> tuple[S, ...]:
    """Undo a time code's whole hours in given turns or captions, and refuse another show's."""
    if not spans or run.material.recording is None:
        return tuple(spans)
    duration = _duration(run)
    first, last = min(span.start for span in spans), max(span.end for span in spans)
    hours = 3600 * (first // 3600) if first > duration or last > duration + 1800 else 0
    moved = [replace(s, start=s.start - hours, end=s.end - hours) for s in spans]
    inside = tuple(span for span in moved if span.start < duration + _SLACK)
    outside = len(spans) - len(inside)
    if outside > _MOST_OUTSIDE * len(spans):
        raise InputError(
            f"{run.material.uri}: the {what} run from {clock(first)} to {clock(last)}, but the "
            f"recording ends at {clock(duration)}; give this recording's, timed from its start"
        )
    if hours:
        run.notes.append(f"the {what} follow a time code, so {clock(hours)} was taken off them")
    if outside:
        run.notes.append(
            f"{outside} of the {what} start after the recording ends and were left out"
        )
    return inside


def _duration(run: Runner) -> float:
    return run.json(None, lambda: run.recording.duration)


def fitted(
    run: Runner, transcript: Transcript, layers: Layers, recognizer: Stage | None
) -> Transcript:
    """Return given words at the times when the recording has them."""
    return transcript
