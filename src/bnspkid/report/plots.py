"""Plots of one show. Each has a row for each speaker, in the order of the review page."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from bnspkid.core.names import is_anonymous, name_key, tidy_name
from bnspkid.core.result import Result
from bnspkid.core.timeline import Turn, clock
from bnspkid.evaluation.tally import shared_time
from bnspkid.fusion.assignment import assign
from bnspkid.report.figure import new_figure
from bnspkid.report.lineup import COLOURS, Entry, extent, lineup, percent, ticks

_GREY = "#6b7280"
_LONGEST_LABEL = 36  # characters
_LEAST_BELIEF = 0.01  # a name that no speaker believes this much gets no column
_SPARE_NAMES = 20  # columns for names that nobody was given


def plot_timeline(result: Result, reference: Sequence[Turn] | None = None) -> Figure:
    """Draw who speaks when. A `reference` is drawn in grey, with its labels on the right.

    A row holds the result's and the reference's speaker of one name. The speakers left over
    are paired by the time that they share, so a wrong name faces the right one.

    >>> figure = plot_timeline(Result("news", (Turn(0, 9, "Ann Lee"),)), [Turn(0, 8, "Ann_Lee")])
    """
    entries = lineup(result)
    truths = _facing(entries, reference or ())
    labels = [_caption(entry) for entry in entries] + [""] * (len(truths) - len(entries))
    figure, axes = _rows(result.uri, labels, width=11, pitch=0.34 if reference else 0.26)
    for row, entry in enumerate(entries):
        _bars(axes, entry.turns, (row - 0.35, 0.42 if reference else 0.7), entry.colour)
    axes.grid(axis="y", color=_GREY, alpha=0.15)
    if reference:
        for row, truth in enumerate(truths):
            _bars(axes, [t for t in reference if t.speaker == truth], (row + 0.13, 0.22), _GREY)
        _label_reference(axes, truths)
    _time_axis(axes, max([extent(result), *(turn.end for turn in reference or ())]), "time")
    return figure


def plot_speaking_time(result: Result) -> Figure:
    """Draw how long each speaker talks, and their share of all the speech.

    >>> figure = plot_speaking_time(Result("news", (Turn(0, 9, "Ann Lee"),)))
    """
    entries = lineup(result)
    seconds = [entry.seconds for entry in entries]
    figure, axes = _rows(result.uri, [_caption(entry) for entry in entries], width=8, pitch=0.26)
    bars = axes.barh(range(len(entries)), seconds, 0.7, color=[e.colour for e in entries])
    total = sum(seconds) or 1.0
    amounts = [f"{clock(own)}  ({own / total:.1%})" for own in seconds]
    axes.bar_label(bars, amounts, padding=4, fontsize=9)
    _time_axis(axes, 1.25 * max(seconds, default=0.0), "speaking time")
    return figure


def plot_beliefs(result: Result) -> Figure:
    """Draw each speaker's belief in each name, in percent, and frame the names that were given.

    >>> figure = plot_beliefs(Result("news", (Turn(0, 9, "speaker#1"),)))
    """
    entries = lineup(result)
    names = _believed_names(entries)
    beliefs = np.array([[e.speaker.beliefs.get(name, 0.0) for name in names] for e in entries])
    width = max(4.0 + 0.34 * len(names), 6.0)
    figure, axes = _rows(result.uri, [_short(e.label) for e in entries], width=width, pitch=0.3)
    slanted: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(names)), map(_short, names), parse_math=False, **slanted)
    if not names:
        _say(axes, "nothing points to a name" if entries else "")
        return figure
    figure.set_figheight(figure.get_figheight() + 0.06 * max(len(_short(n)) for n in names))
    shades = LinearSegmentedColormap.from_list("belief", ["#f6f8fb", COLOURS[0], "#16406f"])
    cells = axes.pcolormesh(
        np.arange(len(names) + 1) - 0.5,
        np.arange(len(entries) + 1) - 0.5,
        100 * beliefs,
        cmap=shades,
        clim=(0, 100),
        edgecolors="white",
    )
    figure.colorbar(cells, label="belief (%)", aspect=10 + len(entries), pad=0.02)
    axes.set_xlabel("name (framed where it was given)")
    for row, column in np.argwhere(beliefs >= _LEAST_BELIEF).tolist():
        _cell(axes, row, column, beliefs[row, column], given=entries[row].label == names[column])
    return figure


def _rows(title: str, labels: Sequence[str], *, width: float, pitch: float) -> tuple[Figure, Axes]:
    """Start a plot with the labels from top to bottom, `pitch` inches apart."""
    figure = new_figure(width, 1.1 + pitch * max(len(labels), 2))
    axes = figure.add_subplot()
    axes.set_title(_short(title, 70), loc="left", parse_math=False)
    axes.set_yticks(range(len(labels)), labels, parse_math=False)
    axes.set_ylim(max(len(labels), 1) - 0.5, -0.5)
    axes.tick_params(length=0, labelsize=9)
    axes.spines[:].set_visible(False)
    if not labels:
        _say(axes, "no speakers")
    return figure, axes


def _say(axes: Axes, text: str) -> None:
    axes.text(0.5, 0.5, text, transform=axes.transAxes, ha="center", va="center", color=_GREY)


def _time_axis(axes: Axes, seconds: float, label: str) -> None:
    marks = ticks(seconds, most=10)
    axes.set_xticks(marks, map(clock, marks))
    axes.set(xlim=(0, seconds or 1.0), xlabel=label, axisbelow=True)
    axes.grid(axis="x", color=_GREY, alpha=0.15)


def _bars(axes: Axes, turns: Sequence[Turn], band: tuple[float, float], colour: str) -> None:
    spans = [(turn.start, turn.duration) for turn in turns]
    axes.broken_barh(spans, band, color=colour, linewidth=0.4)  # the edge keeps short turns visible


def _label_reference(axes: Axes, truths: Sequence[str]) -> None:
    right = axes.secondary_yaxis("right")
    labels = (label if is_anonymous(label) else tidy_name(label) for label in truths)
    right.set_yticks(range(len(truths)), map(_short, labels), parse_math=False)
    right.tick_params(length=0, labelsize=9, labelcolor=_GREY)
    right.spines[:].set_visible(False)
    axes.set_title("reference in grey", loc="right", fontsize=9, color=_GREY)


def _facing(entries: Sequence[Entry], reference: Sequence[Turn]) -> list[str]:
    """Return the reference's label for each entry's row (or ""), then those that face nobody."""
    labels = dict.fromkeys(turn.speaker for turn in reference)
    named = {name_key(label): label for label in labels if not is_anonymous(label)}
    pairs = {e.label: named.pop(name_key(e.label)) for e in entries if name_key(e.label) in named}
    truth = [turn for turn in reference if turn.speaker not in pairs.values()]
    answer = [turn for entry in entries if entry.label not in pairs for turn in entry.turns]
    pairs |= assign(_time_together(answer, truth))
    alone = [label for label in labels if label not in pairs.values()]
    return [pairs.get(entry.label, "") for entry in entries] + alone


def _time_together(ours: Sequence[Turn], theirs: Sequence[Turn]) -> dict[str, dict[str, float]]:
    together: dict[str, dict[str, float]] = {turn.speaker: defaultdict(float) for turn in ours}
    for voices, seconds in shared_time(ours, theirs, collar=0.0, scored=None).items():
        for one, other in product(*voices):
            together[one][other] += seconds
    return together


def _believed_names(entries: Sequence[Entry]) -> list[str]:
    """Return the names given and the best of the others, so ordered that they form a diagonal."""
    best: defaultdict[str, tuple[float, int]] = defaultdict(lambda: (0.0, 0))
    for row, entry in enumerate(entries):
        for name, belief in entry.speaker.beliefs.items():
            best[name] = max(best[name], (belief, row))
    given = {e.label: row for row, e in enumerate(entries) if e.label in e.speaker.beliefs}
    spare = [name for name in best if name not in given and best[name][0] >= _LEAST_BELIEF]
    spare = sorted(spare, key=lambda name: -best[name][0])[:_SPARE_NAMES]
    rows = given | {name: best[name][1] for name in spare}
    return sorted(rows, key=lambda name: rows[name])


def _cell(axes: Axes, row: int, column: int, belief: float, *, given: bool) -> None:
    ink = "white" if belief > 0.45 else "black"
    axes.text(column, row, percent(belief)[:-1], ha="center", va="center", fontsize=8, color=ink)
    if given:
        corner = (column - 0.5, row - 0.5)
        axes.add_patch(Rectangle(corner, 1, 1, fill=False, ec=COLOURS[1], lw=1.8, clip_on=False))


def _caption(entry: Entry) -> str:
    """Return the label, with the confidence of a doubtful name."""
    doubt = percent(entry.speaker.confidence or 0.0)
    return _short(entry.label) + (f" ({doubt} sure)" if entry.standing == "doubtful" else "")


def _short(text: str, longest: int = _LONGEST_LABEL) -> str:
    text = " ".join(text.split())
    return text if len(text) <= longest else text[: longest - 1] + "…"
