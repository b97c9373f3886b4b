"""Plots over many trials or shows. Each takes one system, or several in a mapping by name."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from bnspkid.evaluation.detection import det_curve
from bnspkid.evaluation.speakers import GivenName
from bnspkid.evaluation.verification import Verification
from bnspkid.report.figure import new_figure
from bnspkid.report.lineup import COLOURS

T = TypeVar("T")

Names = Sequence[GivenName]

_GREY = "#6b7280"
_RATES = np.array([0.001, 0.01, 0.1, 0.5, 2, 5, 10, 20, 40, 60, 80]) / 100  # marked on a DET plot
_BINS = np.array([0, 0.2, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 1.01])  # narrower where most names lie
_MARKED = (0.9, 0.5)  # confidences


def plot_det(scorers: Verification | Mapping[str, Verification]) -> Figure:
    """Draw misses against false alarms on normal deviate scales, with a dot at the EER.

    >>> from bnspkid.evaluation import Trials, score_trials
    >>> trials = Trials.all_pairs(range(40), np.arange(40) // 4)
    >>> figure = plot_det(score_trials(trials, np.random.default_rng(0).normal(size=(40, 8))))
    """
    from scipy.special import ndtri

    figure, axes = _plot("false alarms (%)", "misses (%)", width=5.2, height=5.2)
    finest, worst = 0.02, 0.0
    for name, found, colour in _each(scorers):
        rates = np.clip(det_curve(found.same, found.scores)[:2], 1e-7, 1 - 1e-7)
        equal = float(np.interp(0, rates[1] - rates[0], rates[1]))
        label = f"{name}{': ' if name else ''}EER {equal:.2%}"
        axes.plot(*_corners(ndtri(rates)), color=colour, label=label)
        axes.plot(ndtri(equal), ndtri(equal), "o", color=colour, markersize=4)
        finest, worst = min(finest, 1 / (~found.same).sum()), max(worst, equal)
    rates = _RATES[(max(finest, 1e-4) / 2 <= _RATES) & (max(0.6, 2 * worst) >= _RATES)]
    marks, labels = ndtri(rates), [f"{100 * rate:g}" for rate in rates]
    axes.set(xticks=marks, yticks=marks, xticklabels=labels, yticklabels=labels, aspect="equal")
    axes.set(xlim=marks[[0, -1]], ylim=marks[[0, -1]])
    axes.axline((0, 0), slope=1, color=_GREY, linewidth=0.6, linestyle=":")
    return _with_legend(figure, axes, "best")


def plot_names(systems: Names | Mapping[str, Names]) -> Figure:
    """Draw the names given against the names wrong, as the least confidence falls.

    >>> figure = plot_names([GivenName("Ann Lee", 0.9, True), GivenName("Bo Ek", 0.6, False)])
    """
    figure, axes = _plot("names given", "names wrong")
    for name, names, colour in _each(systems):
        confidence, right = _arrays(names)
        bars = np.unique([*confidence, 2.0])[::-1]
        given, wrong = (_at_least(own, bars) for own in (confidence, confidence[~right]))
        axes.plot(given, wrong, color=colour, label=name, clip_on=False)
        points = {
            (_at_least(confidence, bar), _at_least(confidence[~right], bar)): bar
            for bar in _MARKED[::-1]
        }
        for point, bar in points.items():
            axes.plot(*point, "o", color=colour, markersize=4, clip_on=False)
            above = {"xytext": (-3, 5), "textcoords": "offset points", "ha": "right"}
            axes.annotate(f"≥ {bar}", point, color=colour, fontsize=8, **above)  # type: ignore[arg-type]
    axes.locator_params(integer=True)
    axes.set(xlim=(0, max(axes.get_xlim()[1], 1)), ylim=(0, max(1.05 * axes.get_ylim()[1], 1)))
    return _with_legend(figure, axes, "upper left")


def plot_reliability(systems: Names | Mapping[str, Names]) -> Figure:
    """Draw how often names of each confidence are right, with 95% Wilson intervals.

    A calibrated system follows the diagonal; one that lies below it is too sure.

    >>> figure = plot_reliability([GivenName("Ann Lee", 0.9, True)])
    """
    figure, axes = _plot("confidence", "share of names right", width=5.2, height=5.2)
    axes.axline((0, 0), slope=1, color=_GREY, linewidth=0.6, linestyle=":")
    for name, names, colour in _each(systems):
        confidence, right = _arrays(names)
        _, bins, sizes = np.unique(
            np.digitize(confidence, _BINS), return_inverse=True, return_counts=True
        )
        sure, share = (np.bincount(bins, own) / sizes for own in (confidence, right))
        centre = (sizes * share + 1.92) / (sizes + 3.84)
        reach = 1.96 * np.sqrt(sizes * share * (1 - share) + 0.96) / (sizes + 3.84)
        axes.vlines(sure, centre - reach, centre + reach, color=colour, alpha=0.35)
        label = f"{name}{': ' if name else ''}{len(names)} names"
        axes.plot(sure, share, "o-", color=colour, markersize=4, label=label)
    axes.set(xlim=(0, 1.02), ylim=(-0.02, 1.02), aspect="equal")
    return _with_legend(figure, axes, "lower right")


def plot_sweep(
    curves: Mapping[str, Sequence[tuple[object, float]]], *, setting: str, measure: str
) -> Figure:
    """Draw a measure against the values of a setting, which may be numbers or names.

    >>> figure = plot_sweep({"bic": [(1.5, 9.1), (2, 7.4)]}, setting="penalty", measure="DER (%)")
    """
    figure, axes = _plot(setting, measure)
    values = list(dict.fromkeys(value for points in curves.values() for value, _ in points))
    numeric = all(type(value) in (int, float) for value in values)
    places = dict(zip(values, values if numeric else range(len(values)), strict=True))
    for (name, points), colour in zip(curves.items(), cycle(COLOURS)):
        ordered = sorted((places[value], result) for value, result in points)
        axes.plot(*zip(*ordered, strict=True), "o-" if numeric else "o", color=colour, label=name)
    axes.set_xticks(np.array(list(places.values())), map(str, places), parse_math=False)
    return _with_legend(figure, axes, "best")


def _each(systems: T | Mapping[str, T]) -> Iterator[tuple[str, T, str]]:
    named = systems if isinstance(systems, Mapping) else {"": systems}
    return zip(named, named.values(), cycle(COLOURS), strict=False)


def _plot(x: str, y: str, *, width: float = 6.0, height: float = 4.0) -> tuple[Figure, Axes]:
    figure = new_figure(width, height)
    axes = figure.add_subplot(xlabel=x, ylabel=y)
    axes.grid(color=_GREY, alpha=0.15)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _with_legend(figure: Figure, axes: Axes, place: str) -> Figure:
    if axes.get_legend_handles_labels()[0]:
        for text in axes.legend(loc=place, fontsize=9).get_texts():  # type: ignore[call-overload]
            text.set_parse_math(False)
    return figure


def _corners(points: NDArray) -> NDArray:
    """Drop the points inside the straight runs of a (2, points) staircase."""
    straight = (points[:, :-2] == points[:, 2:]).any(axis=0)
    return points[:, np.r_[True, ~straight, True]]


def _arrays(names: Names) -> tuple[NDArray, NDArray]:
    return np.array([n.confidence for n in names], float), np.array([n.right for n in names], bool)


def _at_least(confidences: NDArray, bars: NDArray | float) -> NDArray:
    return len(confidences) - np.searchsorted(np.sort(confidences), bars)
