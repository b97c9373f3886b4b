"""The figures of the REPERE paper (Charlet et al.), drawn from an `Analysis`."""

from collections.abc import Iterator, Mapping
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bnspkid.core.errors import InputError
from bnspkid.core.names import nearest
from bnspkid.evaluation.analysis import ORACLE, Analysis
from bnspkid.report.figure import new_figure
from bnspkid.report.lineup import COLOURS

_GREY = "#6b7280"
_RECOGNISED, _MISSED = "#d6e9f8", "#fbdcc4"
_BINS = ["0", *(f"{low}–{low + 10}" for low in range(0, 100, 10))]
_DRAWN_DEPTH = 3


def plot_fm_distribution(analysis: Analysis) -> Figure:
    """Figure 1: each system's speaker-shows in its dictionary, by Fm.

    >>> from bnspkid import Turn
    >>> from bnspkid.evaluation import Enrolment, SystemOutput, analyse
    >>> shows = {"news": [Turn(0, 6, "Ann Lee")]}
    >>> ours = SystemOutput(shows, {"Ann Lee": Enrolment(60, 1)}, on_reference_turns=shows)
    >>> figure = plot_fm_distribution(analyse(shows, {"ours": ours}))
    """
    systems = _known(analysis).groupby("system", sort=False)["Fm"]
    return _histogram(dict(iter(systems)), "Speaker-shows in the dictionary, by Fm")


def plot_diarization_effect(analysis: Analysis, system: str | None = None) -> Figure:
    """Figure 2: one system on its own and on reference turns; by default the first with both.

    >>> from bnspkid import Turn
    >>> from bnspkid.evaluation import Enrolment, SystemOutput, analyse
    >>> shows = {"news": [Turn(0, 6, "Ann Lee")]}
    >>> ours = SystemOutput(shows, {"Ann Lee": Enrolment(60, 1)}, on_reference_turns=shows)
    >>> figure = plot_diarization_effect(analyse(shows, {"ours": ours}))
    """
    systems = list(analysis.performance["system"])
    if system is not None and system not in systems:
        raise InputError(f"no system is called {system}{nearest(system, systems)}")
    both = _known(analysis).dropna(subset="Fm on reference turns")
    system = system or next(iter(both["system"]), None)
    own = both[both["system"] == system]
    if own.empty:
        return _notice("No speaker-show in the dictionary was also named on reference turns.")
    series = {"automatic turns": own["Fm"], "reference turns": own["Fm on reference turns"]}
    return _histogram(series, f"The effect of diarization errors on {system}")


def plot_importances(analysis: Analysis) -> Figure:
    """Figure 3: each selected characteristic's importance over the leave-one-out rotations.

    >>> from bnspkid import Turn
    >>> from bnspkid.evaluation import Enrolment, SystemOutput, analyse
    >>> shows = {"news": [Turn(0, 6, "Ann Lee")]}
    >>> ours = SystemOutput(shows, {"Ann Lee": Enrolment(60, 1)}, on_reference_turns=shows)
    >>> figure = plot_importances(analyse(shows, {"ours": ours}))
    """
    if analysis.prediction is None:
        return _notice(" ".join(analysis.notes))
    importances = analysis.prediction.importances
    names = list(importances.mean().sort_values().index)
    figure = new_figure(7, 1.3 + 0.4 * len(names))
    axes = figure.subplots()
    rows = np.arange(len(names))
    low, median, high = importances[names].quantile([0.25, 0.5, 0.75]).to_numpy()
    axes.hlines(rows, importances[names].min(), importances[names].max(), _GREY, linewidth=1)
    axes.barh(rows, high - low, 0.5, low, color=_RECOGNISED, edgecolor=COLOURS[0], zorder=2)
    axes.vlines(median, rows - 0.25, rows + 0.25, COLOURS[0], linewidth=2, zorder=3)
    axes.set_yticks(rows, names)
    axes.use_sticky_edges = False
    axes.set_xlim(left=0)
    axes.set_xlabel(f"Gini importance: range, quartiles and median of {len(importances)} rotations")
    _finish(axes, "What tells recognised speakers from the others")
    return figure


def plot_decision_tree(analysis: Analysis) -> Figure:
    """Figure 4: the tree of all the speaker-shows, cut at depth 3.

    >>> from bnspkid import Turn
    >>> from bnspkid.evaluation import Enrolment, SystemOutput, analyse
    >>> shows = {"news": [Turn(0, 6, "Ann Lee")]}
    >>> ours = SystemOutput(shows, {"Ann Lee": Enrolment(60, 1)}, on_reference_turns=shows)
    >>> figure = plot_decision_tree(analyse(shows, {"ours": ours}))
    """
    if analysis.prediction is None:
        return _notice(" ".join(analysis.notes))
    tree, names = analysis.prediction.tree.tree_, analysis.prediction.selected
    places = _places(tree)
    columns, depth = np.max(list(places.values()), axis=0) + 1
    figure = new_figure(max(1.55 * columns, 5), 0.6 + 1.15 * depth)
    axes = figure.subplots()
    for node, place in places.items():
        children = tree.children_left[node], tree.children_right[node]
        if children[0] not in places:
            found = round(tree.value[node].item() * tree.n_node_samples[node])
            missed = tree.n_node_samples[node] - found
            colour = _RECOGNISED if found > missed else _MISSED
            _box(axes, place, f"✓ {found} recognised\n× {missed} not", colour)
            continue
        _box(axes, place, f"{names[tree.feature[node]]}\n≤ {tree.threshold[node]:.4g}?", "white")
        for child, answer in zip(children, ("yes", "no"), strict=True):
            line = np.array([place, places[child]])
            axes.plot(*line.T, color=_GREY, linewidth=1)
            _box(axes, line.mean(axis=0), answer, "white", edge="none")
    axes.set(xlim=(-0.5, columns - 0.5), ylim=(depth - 0.6, -0.4))
    axes.set_axis_off()
    axes.set_title("Not recognised (×) against recognised, at least in part (✓)")
    return figure


def _known(analysis: Analysis) -> pd.DataFrame:
    rows = analysis.speaker_shows
    return rows[rows["in dictionary"] & (rows["system"] != ORACLE)]


def _histogram(series: Mapping[str, pd.Series], title: str) -> Figure:
    """Draw bars side by side. Fm = 0, the paper's "not recognised", has a bin of its own."""
    if not series:
        return _notice("No speaker of the references is in a system's dictionary.")
    figure = new_figure(8, 3.8)
    axes = figure.subplots()
    width, bars = 0.8 / len(series), []
    for at, values in enumerate(series.values()):
        bins = np.ceil(values.to_numpy() / 10).clip(max=len(_BINS) - 1).astype(int)
        lefts = np.arange(len(_BINS)) - 0.4 + at * width
        counts, colour = np.bincount(bins, minlength=len(_BINS)), COLOURS[at % len(COLOURS)]
        bars.append(axes.bar(lefts, counts, width, align="edge", color=colour))
    axes.set_xticks(range(len(_BINS)), _BINS)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Fm (%)", ylabel="speaker-shows")
    for label in axes.legend(bars, series, loc="upper center", frameon=False).get_texts():
        label.set_parse_math(False)
    _finish(axes, title)
    return figure


def _places(tree: Any) -> dict[int, tuple[float, int]]:
    """Return the column and depth of each drawn node: leaves side by side, parents between."""
    places: dict[int, tuple[float, int]] = {}

    def place(node: int, depth: int, columns: Iterator[int]) -> float:
        children = tree.children_left[node], tree.children_right[node]
        if depth == _DRAWN_DEPTH or children[0] < 0:
            places[node] = next(columns), depth
        else:
            places[node] = sum(place(child, depth + 1, columns) for child in children) / 2, depth
        return places[node][0]

    place(0, 0, iter(range(2**_DRAWN_DEPTH)))
    return places


def _box(axes: Axes, place: Any, text: str, colour: str, edge: str = _GREY) -> None:
    frame = {"boxstyle": "round,pad=0.4", "facecolor": colour, "edgecolor": edge}
    axes.text(place[0], place[1], text, ha="center", va="center", fontsize=9, bbox=frame)


def _finish(axes: Axes, title: str) -> None:
    axes.set_title(title, parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)


def _notice(text: str) -> Figure:
    """Say why there is nothing to draw, so that a report has all its figures."""
    figure = new_figure(7, 1.2)
    figure.text(0.5, 0.5, fill(text, 80), ha="center", va="center", color=_GREY)
    return figure
