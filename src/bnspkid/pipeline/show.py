"""A result to look at, question, correct and save."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bnspkid.core.anchoring import spans_of
from bnspkid.core.audio import Recording
from bnspkid.core.corrections import Correction, Kind, in_force, signature
from bnspkid.core.errors import InputError, import_extra
from bnspkid.core.names import is_anonymous, name_key, nearest, tidy_name
from bnspkid.core.record import layers_of, with_corrections
from bnspkid.core.result import Result, Speaker
from bnspkid.core.timeline import Caption, Span, Turn, Word, clock, speaking_time
from bnspkid.formats.audio import AudioFile
from bnspkid.formats.captions import write_captions
from bnspkid.pipeline.explanation import Explanation, explain, titled
from bnspkid.pipeline.inputs import File, read_show
from bnspkid.pipeline.output import check_output, check_screen_output, write_results

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


@dataclass(frozen=True, repr=False)
class Show:
    """Who speaks when in one recording. It never changes: corrections return a new Show.

    >>> show = Show(Result("news", (Turn(0, 9, "speaker#1"), Turn(9, 12, "speaker#2"))))
    >>> show.rename("speaker#1", "Jane Doe").names
    ['Jane Doe']
    """

    result: Result
    recording: Recording | None = field(default=None, compare=False)
    inputs: tuple[Path, ...] = field(default=(), compare=False)  # which `save` won't overwrite

    @classmethod
    def load(cls, path: File, uri: str | None = None) -> Show:
        """Read a file of any format; `uri` picks one of several shows in it."""
        return cls.of(read_show(path, uri))

    @classmethod
    def of(cls, result: Result) -> Show:
        """Wrap a result, with its recording if that is still where it was."""
        audio = Path(result.audio) if result.audio else None
        return cls(result, AudioFile(audio) if audio and audio.is_file() else None)

    @classmethod
    def from_dataframe(cls, frame: DataFrame, uri: str = "show") -> Show:
        """Take turns from the columns start, end (both in seconds) and speaker."""
        columns = ["start", "end", "speaker"]
        if not set(columns) <= set(frame.columns) or frame[columns].isna().any(axis=None):
            raise InputError("the frame needs the columns start, end and speaker, with no gaps")
        rows = frame[columns].itertuples(index=False)
        return cls(Result(uri, tuple(sorted(Turn(float(a), float(b), str(s)) for a, b, s in rows))))

    @classmethod
    def from_annotation(cls, annotation: Any) -> Show:
        """Take the turns of a `pyannote.core.Annotation`."""
        tracks = annotation.itertracks(yield_label=True)
        turns = sorted(Turn(span.start, span.end, str(label)) for span, _, label in tracks)
        return cls(Result(annotation.uri or "show", tuple(turns)))

    @property
    def uri(self) -> str:
        return self.result.uri

    @property
    def turns(self) -> tuple[Turn, ...]:
        return self.result.turns

    @property
    def words(self) -> tuple[Word, ...]:
        return self.result.words

    @property
    def captions(self) -> tuple[Caption, ...]:
        """The text on screen, as it was read or given."""
        return layers_of(self.result).captions

    @property
    def notes(self) -> tuple[str, ...]:
        return self.result.notes

    @property
    def speakers(self) -> list[Speaker]:
        """The speakers as they appear. A name that came from a file has no confidence."""
        decided = {speaker.label: speaker for speaker in self.result.speakers}
        return [decided.get(label) or Speaker(label) for label in speaking_time(self.turns)]

    @property
    def names(self) -> list[str]:
        return [speaker.label for speaker in self.speakers if not is_anonymous(speaker.label)]

    def speaker(self, label: str) -> Speaker:
        """Find a speaker by name, in any case, or by label."""
        if found := self._find(label):
            return found
        hint = nearest(label, speaking_time(self.turns))
        raise InputError(f"{self.uri}: no speaker is called {label}{hint}")

    def explain(self, label: str | None = None) -> Explanation:
        """Give each piece of evidence on a speaker, or on everyone, and the runner-up."""
        speakers = self.speakers if label is None else [self.speaker(label)]
        return Explanation("\n\n".join(explain(self.result, speaker) for speaker in speakers))

    @property
    def corrections(self) -> tuple[Correction, ...]:
        """What users said of this show, oldest first, each with who said it and when."""
        return layers_of(self.result).corrections

    def rename(self, label: str, name: str | None, *, by: str | None = None) -> Show:
        """Vouch for a speaker's name, or with None take it away. One name makes one speaker.

        `by` says who makes the correction; it is the logged-in user unless given.
        """
        old = self.speaker(label).label
        if name is None:
            taken = "" if is_anonymous(old) else old
            return self._corrected("clear", by, speaker=self._spans(old), text=taken)
        if is_anonymous(name):
            return self.merge(name, old, by=by)
        name = _written(name)
        namesake = self._find(name)
        to = self._spans(namesake.label) if namesake and namesake.label != old else ()
        return self._corrected("name", by, speaker=self._spans(old), to=to, text=name)

    def merge(self, label: str, *others: str, by: str | None = None) -> Show:
        """Make several speakers one, under the first's label or else the first name among them."""
        show, first = self, self.speaker(label).label
        for other in dict.fromkeys(self.speaker(each).label for each in others):
            if other != first:
                show = show._corrected(
                    "merge", by, speaker=show._spans(other), to=show._spans(first)
                )
                first = other if is_anonymous(first) and not is_anonymous(other) else first
        return show

    def move(
        self,
        start: float,
        end: float,
        to: str | None,
        *,
        speaker: str | None = None,
        by: str | None = None,
    ) -> Show:
        """Give the speech between two times to another speaker, to a new name, or with None to a
        new unnamed speaker. Where people talk at once, `speaker` says whose speech is meant.

        >>> show = Show(Result("news", (Turn(0, 9, "Ann Lee"), Turn(9, 12, "speaker#1"))))
        >>> show.move(7, 9, "speaker#1").turns[1]
        Turn(start=7, end=12, speaker='speaker#1')
        """
        taker = None if to is None else self.speaker(to) if is_anonymous(to) else self._find(to)
        return self._corrected(
            "move",
            by,
            span=self._span(start, end),
            speaker=self._spans(speaker),
            to=self._spans(taker.label if taker else None),
            text="" if to is None or is_anonymous(to) else _written(to),
        )

    def edit_words(
        self,
        start: float,
        end: float,
        text: str,
        *,
        speaker: str | None = None,
        by: str | None = None,
    ) -> Show:
        """Put `text` in the place of the words between two times; an empty text deletes them.

        >>> show = Show(Result("news", words=(Word(0, 1, "Premier"), Word(1, 2, "Bly"))))
        >>> [word.text for word in show.edit_words(1, 2, "Bligh").words]
        ['Premier', 'Bligh']
        """
        span = self._span(start, end)
        return self._corrected("words", by, span=span, speaker=self._spans(speaker), text=text)

    def undo(self, correction: Correction | None = None, *, by: str | None = None) -> Show:
        """Take back a correction, by default the last one in force. It stays in the history."""
        standing = in_force(self.corrections)
        if not standing or (correction and correction.id not in {each.id for each in standing}):
            raise InputError(f"{self.uri}: there is no such correction to undo")
        return self._corrected("undo", by, text=(correction or standing[-1]).id)

    def save(self, path: File) -> None:
        """Write in the format of the extension: .json, .rttm, .vtt, .html and so on."""
        check_output(Path(path).expanduser(), self.inputs)
        write_results([self.result], Path(path).expanduser(), self.recording)

    def save_screen(self, path: File) -> None:
        """Write the text on screen as a CSV file, which `captions` reads back."""
        check_screen_output(Path(path).expanduser(), self.inputs)
        write_captions({self.uri: self.captions}, Path(path).expanduser())

    def to_dataframe(self) -> DataFrame:
        """Return a row per turn: start, end, speaker, confidence."""
        import pandas as pd

        confidences = {speaker.label: speaker.confidence for speaker in self.speakers}
        rows = [(t.start, t.end, t.speaker, confidences[t.speaker]) for t in self.turns]
        frame = pd.DataFrame(rows, columns=["start", "end", "speaker", "confidence"])
        return frame.astype({"start": float, "end": float, "confidence": float})

    def to_annotation(self) -> Any:
        """Return the turns as a `pyannote.core.Annotation`."""
        core = import_extra("pyannote.core", extra="annotation")
        records = ((core.Segment(t.start, t.end), n, t.speaker) for n, t in enumerate(self.turns))
        return core.Annotation.from_records(records, uri=self.uri)

    def plot_timeline(self, reference: Show | File | Sequence[Turn] | None = None) -> Figure:
        """Draw the turns, above a reference's if one is given."""
        from bnspkid.report.plots import plot_timeline

        if isinstance(reference, str | PathLike):
            reference = Show.load(reference, self.uri)
        return plot_timeline(
            self.result, reference.turns if isinstance(reference, Show) else reference
        )

    def plot_speaking_time(self) -> Figure:
        from bnspkid.report.plots import plot_speaking_time

        return plot_speaking_time(self.result)

    def plot_beliefs(self) -> Figure:
        """Draw the belief in each name for each speaker."""
        from bnspkid.report.plots import plot_beliefs

        return plot_beliefs(self.result)

    def summary(self) -> list[tuple[str, str, str, str]]:
        """Return name, confidence, speaking time and main reason as text, longest talker first."""
        seconds = speaking_time(self.turns)
        return [
            (titled(s), f"{s.confidence:.2f}" if s.name else "", clock(seconds[s.label]), s.reason)
            for s in sorted(self.speakers, key=lambda speaker: -seconds[speaker.label])
        ]

    def __repr__(self) -> str:
        rows = self.summary()
        width = max((len(row[0]) for row in rows), default=0)
        lines = [f"  {a:<{width}}  {b:>4}  {c:>7}  {d}".rstrip() for a, b, c, d in rows]
        return "\n".join([f"Show {self.uri!r}, {len(rows)} speakers", *lines])

    def _repr_html_(self) -> str:
        from bnspkid.report.notebook import render_view

        return render_view(self.result, self.recording)

    def _find(self, label: str) -> Speaker | None:
        speakers = {speaker.label: speaker for speaker in self.speakers}
        alike = (s for s in speakers.values() if name_key(s.label) == name_key(label))
        return speakers.get(label) or next(alike, None)

    def _spans(self, label: str | None) -> tuple[Span, ...]:
        return () if label is None else spans_of(self.turns, self.speaker(label).label)

    def _span(self, start: float, end: float) -> Span:
        extent = self._extent
        if not (0 <= start < end and start < extent):
            raise InputError(
                f"{self.uri}: lasts {clock(extent)}; give a start and a later end in seconds"
            )
        return Span(start, min(end, extent))

    @property
    def _extent(self) -> float:
        spans: Sequence[Span] = (*self.turns, *self.words)
        return max([self.result.duration or 0.0, *(span.end for span in spans)])

    def _corrected(self, kind: Kind, by: str | None, **parts: Any) -> Show:
        parts |= signature(by)
        correction = Correction(kind=kind, until=self._extent, **parts)
        return replace(self, result=with_corrections(self.result, [correction]))


def _written(name: str) -> str:
    if not name_key(name := tidy_name(name)):
        raise InputError("the name is empty: give None to leave the speaker unnamed")
    return name
