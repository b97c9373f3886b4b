from .analysis import (
    plot_decision_tree,
    plot_diarization_effect,
    plot_fm_distribution,
    plot_importances,
)
from .curves import plot_det, plot_names, plot_reliability, plot_sweep
from .plots import plot_beliefs, plot_speaking_time, plot_timeline

__all__ = [
    "plot_beliefs",
    "plot_decision_tree",
    "plot_det",
    "plot_diarization_effect",
    "plot_fm_distribution",
    "plot_importances",
    "plot_names",
    "plot_reliability",
    "plot_speaking_time",
    "plot_sweep",
    "plot_timeline",
]
