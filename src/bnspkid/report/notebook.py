"""The compact view of a show in a notebook. It has no script, and takes the notebook's colours."""

from collections.abc import Sequence

from markupsafe import Markup

from bnspkid.core.audio import Recording
from bnspkid.core.result import Result
from bnspkid.core.timeline import Turn, join_turns
from bnspkid.report.lineup import Entry, extent, lineup, ticks
from bnspkid.report.templating import embedded_sound, templates

_SOUND = 600.0  # seconds: the most that a view adds to the notebook's file
_SAMPLE = 8.0  # seconds of each speaker in a longer show
_ROWS = 60
_COLUMNS = 1000  # the timeline's resolution
_THINNEST = 4  # columns of a turn


def render_view(result: Result, recording: Recording | None) -> str:
    """Return the timeline, the speakers and a player; for a long show, a sample of each voice.

    >>> "Ann Lee" in render_view(Result("news", (Turn(0, 9, "Ann Lee"),)), None)
    True
    """
    entries = lineup(result)
    seconds = max(extent(result), recording.duration if recording else 0.0)
    sampled = recording if recording and recording.duration > _SOUND else None
    rows = [
        (entry, _path(entry.turns, seconds), _sample(entry, sampled)) for entry in entries[:_ROWS]
    ]
    view = templates().get_template("view.html")
    return view.render(
        result=result,
        seconds=seconds,
        entries=entries,
        rows=rows,
        columns=_COLUMNS,
        marks=[mark for mark in ticks(seconds, most=5) if mark < 0.9 * seconds],
        sampled=sampled is not None,
        sound=embedded_sound(None if sampled else recording),
    )


def _sample(entry: Entry, recording: Recording | None) -> Markup:
    turn = entry.longest
    end = min(turn.end, turn.start + _SAMPLE)
    return embedded_sound(recording.crop(turn.start, end) if recording else None)


def _path(turns: Sequence[Turn], seconds: float) -> str:
    """Draw turns as an SVG path, whose size is bounded however many they are."""
    scale = _COLUMNS / (seconds or 1.0)
    edges = ((int(turn.start * scale), round(turn.end * scale)) for turn in turns)
    bars = join_turns(Turn(left, max(right, left + _THINNEST), "") for left, right in edges)
    return "".join(f"M{bar.start} 0H{bar.end}V1H{bar.start}z" for bar in bars)
