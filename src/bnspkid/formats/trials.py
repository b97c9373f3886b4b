"""Lists of verification trials as VoxCeleb and Kaldi write them, and files of their scores."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bnspkid.core.errors import InputError
from bnspkid.formats.plain import reading, shown
from bnspkid.storage.atomic import write_atomically

_WORDS = {"target": 1, "tgt": 1, "true": 1, "nontarget": 0, "non-target": 0, "imp": 0, "false": 0}
_LABELS = {**_WORDS, "1": 1, "0": 0, "1.0": 1, "0.0": 0}
_ANSWERS = {"label", "score", "target", "targettype", "same"}
_TESTS = {"test", "segmentid", "second", "file2", "utt2"}
_HEADINGS = {
    *_ANSWERS,
    *_TESTS,
    *["enrol", "enroll", "enrolment", "enrollment", "model", "modelid", "first", "file1", "utt1"],
}
_TOP = 10_000  # characters in which the table starts
_LAYOUTS = "`1 first.wav second.wav` (VoxCeleb) or `model test target` (Kaldi)"
_MOST_PAIRED = 10_000  # recordings, which make 50 million trials


@dataclass(frozen=True, eq=False, repr=False)
class Trials:
    """Pairs of an enrolment and a test recording, and whether each is one person.

    >>> trials = Trials.all_pairs(["a1.wav", "a2.wav", "b1.wav"], ["Ann", "Ann", "Bob"])
    >>> trials, trials.same.tolist()
    (Trials(3 trials of 3 recordings, 1 targets), [True, False, False])
    """

    names: tuple[str, ...]  # of the recordings, and of Kaldi's enrolled speakers
    enrolments: NDArray  # (trials,): places in `names`
    tests: NDArray
    same: NDArray | None = None  # (trials,); None for a list whose answers are withheld

    @classmethod
    def all_pairs(
        cls,
        recordings: Sequence[str | PathLike[str]],
        speakers: ArrayLike,
        sessions: ArrayLike | None = None,
    ) -> Self:
        """Pair each recording with each later one, unless both are one speaker's in one session."""
        people = np.unique(np.asarray(speakers), return_inverse=True)[1]
        if len(people) != len(recordings):
            raise InputError(f"{len(recordings)} recordings have {len(people)} speakers")
        if len(people) > _MOST_PAIRED:
            raise InputError(f"over {_MOST_PAIRED} recordings make too many pairs; list the trials")
        first, second = np.triu_indices(len(people), 1)
        same = people[first] == people[second]
        if sessions is not None:
            when = np.unique(np.asarray(sessions), return_inverse=True)[1]
            kept = ~same | (when[first] != when[second])
            first, second, same = first[kept], second[kept], same[kept]
        return cls(tuple(map(str, recordings)), first, second, same)

    def __len__(self) -> int:
        return len(self.tests)

    def __repr__(self) -> str:
        targets = "no answers" if self.same is None else f"{self.same.sum()} targets"
        return f"Trials({len(self)} trials of {len(self.names)} recordings, {targets})"


def read_trials(path: str | PathLike[str]) -> Trials:
    """Read a list with a trial a line: `1 a.wav b.wav`, `model test target`, or only the pair.

    >>> trials = read_trials("examples/trials/trials")
    >>> trials.names[trials.enrolments[0]], trials.names[trials.tests[0]], bool(trials.same[0])
    ('helen', 'helen-01', True)
    """
    with reading(Path(path).expanduser()) as text:
        columns = _columns(text, _LAYOUTS)
        if len(columns) == 2:
            return Trials(*_indexed(*columns))
        at = _label_column(columns)
        labels = columns.pop(at)
        codes, written = labels.factorize()
        answers = np.array([_LABELS.get(label.strip().casefold(), -1) for label in written])[codes]
        if (answers < 0).any():
            line = labels.index[answers.argmin()]
            raise InputError(
                f"line {line}: {shown(labels[line])} is not 1, 0, target or nontarget; "
                f"write {_LAYOUTS}"
            )
        return Trials(*_indexed(*columns), answers == 1)


def read_scores(path: str | PathLike[str], trials: Trials) -> NDArray:
    """Read the trials' scores, in any order, from `model test score` or `score a.wav b.wav` lines.

    >>> trials = Trials.all_pairs(["a", "b"], ["Ann", "Bob"])
    >>> from tempfile import mkdtemp
    >>> file = Path(mkdtemp(), "scores")
    >>> write_scores(file, trials, [0.25])
    >>> read_scores(file, trials).tolist()
    [0.25]
    """
    import pandas as pd

    with reading(Path(path).expanduser()) as text:
        columns = _columns(text, "`model test score`")
        if len(columns) != 3:
            raise InputError("has no scores; write `model test score` on each line")
        written = columns.pop(0 if columns[2].iloc[0] in trials.names else 2)
        scores = pd.to_numeric(written.str.replace(",", "."), errors="coerce")
        if not np.isfinite(scores).all():
            line = np.isfinite(scores).idxmin()
            raise InputError(f"line {line}: {shown(written[line])} is not a score; write a number")
        size = len(trials.names)
        first, second = (pd.Index(trials.names).get_indexer(column) for column in columns)
        known = (first >= 0) & (second >= 0)
        found = scores[known].groupby((first * size + second)[known]).last()
        result = found.reindex(trials.enrolments * size + trials.tests).to_numpy(float)
        if len(lacking := np.flatnonzero(np.isnan(result))):
            pair = (trials.names[side[lacking[0]]] for side in (trials.enrolments, trials.tests))
            raise InputError(
                f"has no score for {len(lacking)} of the trials, such as {shown(' '.join(pair))}"
            )
        return result


def write_scores(path: str | PathLike[str], trials: Trials, scores: ArrayLike) -> None:
    """Write `model test score` lines, with tabs between the fields if a name holds a space.

    >>> from tempfile import mkdtemp
    >>> file = Path(mkdtemp(), "scores")
    >>> write_scores(file, Trials.all_pairs(["a", "b"], ["Ann", "Bob"]), [0.25])
    >>> file.read_text()
    'a b 0.25\\n'
    """
    names, gap = trials.names, "\t" if any(" " in name for name in trials.names) else " "
    columns = (np.asarray(each).tolist() for each in (trials.enrolments, trials.tests, scores))
    lines = (f"{names[a]}{gap}{names[b]}{gap}{s:.7g}\n" for a, b, s in zip(*columns, strict=True))
    write_atomically(Path(path).expanduser(), "".join(lines))


def _columns(text: str, layout: str) -> list[Any]:
    """Return two or three columns of text by line number, without comments or a header."""
    import pandas as pd

    text = re.sub(r"(?m)^[ \t]*#+( .*)?$", "", text) if "#" in text else text
    above, separator, fields, header = _first_row(text, layout)
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator or r"\s+",
            names=range(len(fields)),
            skiprows=above + header,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        line = re.search(r"line \d+", str(error))
        raise InputError(f"{line[0] if line else 'a line'}: expected {layout}") from None
    frame.index += above + header + 1
    order = [at for at in frame if fields[at]]
    if header:  # which may put the test before the enrolment
        order.sort(key=lambda at: (fields[at] in _ANSWERS, fields[at] in _TESTS))
    filled = (frame[order].to_numpy() != "").sum(axis=1)
    if len(short := frame.index[(filled > 0) & (filled < len(order))]):
        raise InputError(f"line {short[0]}: has too few fields; write {layout}")
    if not filled.any():
        raise InputError(f"is empty; write {layout} on each line")
    return [frame[at][filled > 0] for at in order]


def _first_row(text: str, layout: str) -> tuple[int, str | None, list[str], bool]:
    """Return the lines above the table, its separator, its first row, and if that is a header."""
    rows = []
    for above, line in enumerate(text[:_TOP].split("\n")):
        widths = (3,) if len(line.split()) == 3 else (2, 3)
        fits = (s for s in "\t;," if sum(bool(part.strip()) for part in line.split(s)) in widths)
        separator = next(fits, None)
        fields = [field.strip('" ').casefold() for field in line.split(separator)]
        if line.strip(" \t;,"):
            rows.append((above, separator, fields, _is_header(fields)))
    if not rows:
        raise InputError(f"is empty; write {layout} on each line")
    row = next((row for row in rows[:5] if row[3]), rows[0])
    if sum(map(bool, row[2])) not in (2, 3):
        line = shown(text[:_TOP].split("\n")[row[0]])
        raise InputError(f"line {row[0] + 1}: expected {layout}, not {line}")
    return row


def _is_header(fields: Sequence[str]) -> bool:
    return not _TESTS.isdisjoint(fields) and len(_HEADINGS.intersection(fields)) > 1


def _label_column(columns: Sequence[Any]) -> int:
    """Kaldi's label is last and VoxCeleb's first; recordings may be numbered on either side."""
    first, last = (columns[at].iloc[:1000].astype(str).str.casefold() for at in (0, 2))
    if last.isin(_WORDS).any():
        return 2
    return 0 if first.isin(_LABELS).mean() >= last.isin(_LABELS).mean() else 2


def _indexed(first: Any, second: Any) -> tuple[tuple[str, ...], NDArray, NDArray]:
    import pandas as pd

    codes, written = pd.factorize(np.concatenate([first, second]))
    names, places = np.unique([name.strip() for name in written], return_inverse=True)
    return tuple(names.tolist()), places[codes[: len(first)]], places[codes[len(first) :]]
