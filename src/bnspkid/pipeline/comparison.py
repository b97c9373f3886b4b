"""Score shows against their references."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, field, replace
from math import isnan
from pathlib import Path
from typing import Any

from bnspkid.core.errors import InputError
from bnspkid.core.result import Result
from bnspkid.core.runtime import Progress, track
from bnspkid.core.timeline import Span
from bnspkid.evaluation.bootstrap import paired_bootstrap
from bnspkid.evaluation.errors import (
    COLLAR,
    DiarizationErrors,
    NamingErrors,
    diarization_errors,
    naming_errors,
)
from bnspkid.evaluation.regions import without_noises
from bnspkid.evaluation.speakers import GivenName, Retrieval, given_names, speaker_counts
from bnspkid.evaluation.tally import Tally, shared_time
from bnspkid.formats import table
from bnspkid.formats.rttm import read_noises
from bnspkid.formats.uem import read_uem
from bnspkid.pipeline.api import computing
from bnspkid.pipeline.material import File, show_key
from bnspkid.pipeline.show import Show

log = logging.getLogger("bnspkid")

Shows = File | Show | Sequence[Show]

_PREFERRED = {".rttm": 0, ".mdtm": 1, ".json": 2}


@dataclass(frozen=True)
class Scores(Tally):
    """The measures of one show; they add up over shows."""

    diarization: DiarizationErrors
    naming: NamingErrors
    speakers: Retrieval  # with their names spelt exactly
    people: Retrieval = field(default_factory=Retrieval)  # in a near spelling too

    @classmethod
    def of(
        cls,
        reference: Result,
        hypothesis: Result,
        *,
        collar: float = COLLAR,
        scored: Sequence[Span] | None = None,
    ) -> "Scores":
        return cls(
            diarization_errors(reference.turns, hypothesis.turns, collar=collar, scored=scored),
            naming_errors(reference.turns, hypothesis.turns, collar=collar, scored=scored),
            speaker_counts(reference.turns, hypothesis.turns, scored=scored),
            speaker_counts(reference.turns, hypothesis.turns, scored=scored, exact=False),
        )

    def percentages(self) -> dict[str, float]:
        counted = {"precision": self.speakers.precision, "recall": self.speakers.recall}
        counted |= {"person_precision": self.people.precision, "person_recall": self.people.recall}
        rates = {**self.diarization.rates(), **self.naming.rates(), **counted}
        return {measure: 100 * rate for measure, rate in rates.items()}

    def to_json(self) -> dict[str, Any]:
        rates = {
            measure: None if isnan(rate) else rate for measure, rate in self.percentages().items()
        }
        return rates | {"parts": asdict(self)}


@dataclass(frozen=True)
class Evaluation:
    """One system's scores on each show, and each name that it gave with a confidence.

    >>> found = evaluate("examples/newscast.rttm", "examples/newscast.rttm")
    >>> found.to_dataframe().loc["newscast", ["der", "err", "recall"]].tolist()
    [0.0, 0.0, 100.0]
    """

    shows: Mapping[str, Scores]
    names: Sequence[GivenName] = field(default=(), compare=False)

    @property
    def total(self) -> Scores:
        first, *rest = self.shows.values()
        return sum(rest, first)

    def to_dataframe(self) -> Any:
        """Return a pandas frame with a row of percentages for each show."""
        import pandas as pd

        return pd.DataFrame({uri: own.percentages() for uri, own in self.shows.items()}).T

    def compare(self, other: "Evaluation", *, seed: int = 0) -> Any:
        """Return a frame of this system's DER and Err minus another's, by the paired bootstrap."""
        import pandas as pd

        if lone := self.shows.keys() ^ other.shows.keys():
            raise InputError(f"only one system was scored on {min(lone)}; use one reference")
        rows = {}
        for measure, part in (("der", "diarization"), ("err", "naming")):
            sides = ([getattr(s.shows[uri], part) for uri in self.shows] for s in (self, other))
            *gap, p_value = astuple(paired_bootstrap(next(sides), next(sides), seed=seed))
            rows[measure] = [*(100 * value for value in gap), p_value]
        return pd.DataFrame(rows, index=["difference", "low", "high", "p"]).T

    def plot_names(self) -> Any:
        """Draw the names given against the names wrong, as the least confidence falls."""
        from bnspkid.report.curves import plot_names

        return plot_names(self.names)

    def plot_reliability(self) -> Any:
        """Draw how often names of each confidence are right."""
        from bnspkid.report.curves import plot_reliability

        return plot_reliability(self.names)

    def __repr__(self) -> str:
        rates = self.total.percentages()
        return (
            "Evaluation(" + ", ".join(f"{name}={rate:.2f}%" for name, rate in rates.items()) + ")"
        )


def evaluate(
    reference: Shows,
    hypothesis: Shows,
    *,
    uem: File | None = None,
    collar: float = COLLAR,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Measure DER, Err and the precision and recall of names. Each side may be a folder.

    Shows are paired by name, and a reference with no hypothesis counts as all missed.

    >>> evaluate("examples/newscast.rttm", "examples/newscast.rttm").total.naming.rate
    0.0
    """
    with computing(threads, progress=progress):
        return _evaluate(reference, hypothesis, uem, collar)


def _evaluate(reference: Shows, hypothesis: Shows, uem: File | None, collar: float) -> Evaluation:
    references, hypotheses = read_shows(reference), read_shows(hypothesis)
    if not references:
        raise InputError(f"{reference}: holds no speaker turns; give the reference first")
    if len(references) == len(hypotheses) == 1:
        hypotheses = dict(zip(references, hypotheses.values(), strict=True))
    if hypotheses and not references.keys() & hypotheses.keys():
        raise InputError(
            f"the two sides have no show in common ({min(references)} against {min(hypotheses)}); "
            "give shows the same names in both"
        )
    for key in hypotheses.keys() - references.keys():
        log.warning("%s has no reference, and is not scored", hypotheses[key][0].uri)
    regions = {show_key(uri): spans for uri, spans in read_uem(Path(uem)).items()} if uem else None
    scores, names = {}, []
    for key, (truth, noises) in track(references.items(), "Scoring"):
        if regions is not None and key not in regions:
            log.warning("%s is not in the UEM, and is not scored", truth.uri)
            continue
        if key not in hypotheses:
            log.warning("%s has no hypothesis, and counts as missed", truth.uri)
        scored: Sequence[Span] | None = None if regions is None else regions[key]
        if noises:
            scored = without_noises(scored, noises, [*truth.turns, *truth.words])
        answer, _ = hypotheses.get(key, (Result(truth.uri), ()))
        scores[truth.uri] = Scores.of(truth, answer, collar=collar, scored=scored)
        names += given_names(truth.turns, answer, scored=scored)
    if not scores:
        raise InputError(f"{uem}: lists none of the reference's shows; check their names")
    return Evaluation(scores, tuple(names))


def read_shows(side: Shows) -> dict[str, tuple[Result, Sequence[Span]]]:
    """Read the shows that have turns, each with the breaths and coughs that md-eval leaves out.

    The parts of a show that lies in several files are joined.
    """
    parts: defaultdict[str, list[_Part]] = defaultdict(list)
    for part in _parts(side):
        parts[show_key(part.show.uri)].append(part)
    return {key: _joined(own) for key, own in parts.items()}


@dataclass(frozen=True)
class _Part:
    origin: str
    kind: str  # the file's extension
    show: Result
    noises: Sequence[Span] = ()


def _parts(side: Shows) -> Iterator[_Part]:
    """Yield the formats that are made for turns first."""
    if isinstance(side, Show) or (isinstance(side, Sequence) and not isinstance(side, str)):
        for number, show in enumerate([side] if isinstance(side, Show) else side, 1):
            yield _Part(f"show {number}", "", show.result)
        return
    path = Path(side).expanduser()
    files = [path]
    if path.is_dir():
        visible = (file for file in sorted(path.iterdir()) if not file.name.startswith("."))
        files = [file for file in visible if table.extension_of(file) in table.READABLE]
        files.sort(key=lambda file: _PREFERRED.get(table.extension_of(file), len(_PREFERRED)))
    for file in files:
        kind = table.extension_of(file)
        noises = read_noises(file) if kind == ".rttm" else {}
        shows = (show for show in table.read(file) if show.turns)
        yield from (_Part(str(file), kind, show, noises.get(show.uri, ())) for show in shows)


def _joined(parts: Sequence[_Part]) -> tuple[Result, Sequence[Span]]:
    """Join parts that cover different speech. The same speech in another format is a copy."""
    first, *others = parts
    show, noises = first.show, list(first.noises)
    for part in others:
        new = sorted(set(part.show.turns) - set(show.turns))
        shared = shared_time(new, show.turns, collar=0, scored=None)
        again = sum(seconds for (own, taken), seconds in shared.items() if own and taken)
        sizes = (sum(turn.duration for turn in side) for side in (new, show.turns))
        if again > min(sizes) / 2:
            if part.kind == first.kind:
                raise InputError(
                    f"{first.origin} and {part.origin} give different turns for the same speech "
                    f"of {show.uri}; keep one, or name the shows apart"
                )
            continue
        noises += part.noises
        show = replace(
            show,
            turns=tuple(sorted([*show.turns, *new])),
            words=show.words + part.show.words,
            speakers=show.speakers + part.show.speakers,
        )
    return show, noises
