"""A matplotlib figure that needs no pyplot, and so no display and no closing."""

from io import BytesIO
from pathlib import Path

from matplotlib.figure import Figure

from bnspkid.storage.atomic import replacing

_UNSTAMPED = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


class _NotebookFigure(Figure):
    """Notebooks learn to draw figures only once pyplot has made one, so this one draws itself."""

    def _repr_png_(self) -> bytes:
        picture = BytesIO()
        self.savefig(picture, format="png")
        return picture.getvalue()


def new_figure(width: float, height: float) -> Figure:
    """Return an empty figure of this size in inches."""
    return _NotebookFigure(figsize=(width, height), layout="constrained")


def save_figure(figure: Figure, path: Path) -> None:
    """Write a figure atomically, with no date in it, in the format of the path's extension."""
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=150, metadata=_UNSTAMPED.get(path.suffix.lower()))
