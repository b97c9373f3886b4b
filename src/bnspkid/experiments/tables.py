"""Write a report's tables as Markdown, CSV and LaTeX, and its figures as PNG and PDF."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import isnan
from pathlib import Path
from typing import Any

from bnspkid.core.names import nearest
from bnspkid.formats.sheet import as_text
from bnspkid.storage.atomic import write_atomically


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, which is NaN where there is a single show."""

    value: float
    low: float
    high: float


class Fine(float):
    """A number that is printed with three decimals, such as a detection cost or a p-value."""


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    rows: Sequence[dict[str, Any]]  # of text, numbers, Estimates or None, by column
    printed: bool = True  # False for long listings, which go to CSV only


@dataclass(frozen=True)
class Picture:
    name: str
    title: str
    figure: Any  # matplotlib's


class Frames(Mapping[str, Any]):
    """The tables that reports wrote, as pandas frames by "report/table". Each is read on demand."""

    def __init__(self, folder: Path, reports: Iterable[str]) -> None:
        files = (file for name in reports for file in sorted((folder / name).glob("*.csv")))
        self._texts = {f"{f.parent.name}/{f.stem}": f.read_text("utf-8") for f in files}

    def __getitem__(self, name: str) -> Any:
        import pandas as pd

        if name not in self._texts:
            raise KeyError(f"no table is called {name}{nearest(str(name), self._texts)}")
        if not (text := self._texts[name]).strip():
            return pd.DataFrame()
        names = dict.fromkeys(("System", "Condition", "Show", "system", "show"), str)
        return pd.read_csv(io.StringIO(text), dtype=names, keep_default_na=False, na_values=[""])

    def __iter__(self) -> Iterator[str]:
        return iter(self._texts)

    def __len__(self) -> int:
        return len(self._texts)

    def __repr__(self) -> str:
        return f"Frames({list(self)})"


def write_report(name: str, items: Iterable[Table | Picture], folder: Path) -> None:
    parts = [f"## {name}"]
    for item in items:
        if isinstance(item, Picture):
            from bnspkid.report.figure import save_figure

            for extension in ("png", "pdf"):
                save_figure(item.figure, folder / f"{item.name}.{extension}")
            parts.append(f"{item.title}: `reports/{name}/{item.name}.png`")
            continue
        write_atomically(folder / f"{item.name}.csv", _csv(item.rows))
        if item.printed:
            markdown = _laid_out(item.rows, "pipe")
            write_atomically(folder / f"{item.name}.md", markdown + "\n")
            write_atomically(
                folder / f"{item.name}.tex", _laid_out(item.rows, "latex_booktabs") + "\n"
            )
            parts += [item.title, markdown] if item.rows else [item.title]
    write_atomically(folder / "README.md", "\n\n".join(parts) + "\n")


def _laid_out(rows: Sequence[dict[str, Any]], style: str) -> str:
    from tabulate import tabulate

    columns = list(dict.fromkeys(column for row in rows for column in row))
    cells = [[_shown(row.get(column)) for column in columns] for row in rows]
    sides = ["left" if any(isinstance(r.get(c), str) for r in rows) else "right" for c in columns]
    return tabulate(cells, columns, style, disable_numparse=True, colalign=sides if rows else None)


def _shown(value: Any) -> str:
    if isinstance(value, Estimate):
        spread = "" if isnan(value.low) else f" ({value.low:.1f} to {value.high:.1f})"
        return _shown(value.value) + spread
    if isinstance(value, float):
        return "-" if isnan(value) else f"{value:.{3 if isinstance(value, Fine) else 2}f}"
    return "" if value is None else str(value).replace("|", "/")


def _csv(rows: Sequence[dict[str, Any]]) -> str:
    flat = [dict(pair for cell in row.items() for pair in _fields(*cell)) for row in rows]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(column for row in flat for column in row)))
    writer.writeheader()
    writer.writerows(flat)
    return text.getvalue()


def _fields(column: str, value: Any) -> Iterable[tuple[str, Any]]:
    if isinstance(value, Estimate):
        for suffix, number in (("", value.value), (" low", value.low), (" high", value.high)):
            yield from _fields(column + suffix, number)
    elif isinstance(value, float):
        yield column, "" if isnan(value) else float(f"{value:.6g}")
    else:
        yield column, as_text(value) if isinstance(value, str) else value
