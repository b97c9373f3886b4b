"""An archive: many shows, named together."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bnspkid.archive import adding, correcting, queries
from bnspkid.archive.access import reading, writing
from bnspkid.archive.adding import Added
from bnspkid.archive.export import export_gallery
from bnspkid.archive.history import Taken
from bnspkid.archive.index import Index
from bnspkid.archive.passages import store
from bnspkid.archive.publishing import current
from bnspkid.archive.queries import Day
from bnspkid.archive.removal import remove_person
from bnspkid.archive.settings import Settings
from bnspkid.core.corrections import Correction
from bnspkid.core.errors import InputError
from bnspkid.core.runtime import Progress, running
from bnspkid.pipeline.api import computing
from bnspkid.pipeline.config import ConfigLike
from bnspkid.pipeline.enrolment import vouched_for
from bnspkid.pipeline.explanation import Explanation
from bnspkid.pipeline.inputs import File
from bnspkid.pipeline.show import Show

if TYPE_CHECKING:
    from pandas import DataFrame

log = logging.getLogger("bnspkid")

_EXPLAINED_SHOWS = 5


class Archive:
    """A folder with a result for each show, an SQLite index and an overview page.

    A person is a name, in any case, or the `speaker#N` that a voice keeps across shows. A date is
    a `datetime.date`, or text such as "2024-03-05", "2024-03" or "2024".

    >>> import tempfile
    >>> archive = Archive(tempfile.mkdtemp())
    >>> archive.add("examples/newscast.opus", transcripts="examples", voice_model="builtin").shows
    ['newscast']
    >>> "Helen Marsh" in list(archive.people().person)
    True
    """

    def __init__(self, folder: File) -> None:
        self.folder = Path(folder).expanduser().absolute()

    def add(
        self,
        *inputs: File,
        transcripts: File | None = None,
        captions: File | None = None,
        metadata: File | None = None,
        voices: File | None = None,
        names: File | None = None,
        hints: File | None = None,
        language: str | None = None,
        text: bool | None = None,
        screen: bool | None = None,
        config: ConfigLike | None = None,
        voice_model: Any = None,
        speech_model: File | None = None,
        threads: int | None = None,
        device: str | None = None,
        scheduler: str | None = None,
        progress: Progress | None = None,
    ) -> Added:
        """Analyse the recordings, or folders of them, that are new or changed; then name all.

        The options are `identify`'s, and those left out stay as the archive last had them.

        Args:
            transcripts: a folder of transcripts that are named as the recordings are.
            captions: such a folder of timed on-screen text, in place of reading the picture.
            metadata: a CSV file with a `show` column, and a date, a channel or any other field.
            scheduler: the address of a Dask scheduler, whose workers then analyse the shows.
        """
        paths = [Path(each).expanduser() for each in inputs]
        with computing(threads, device, progress), writing(self.folder, adding=True) as index:
            settings = Settings.of(
                index,
                config,
                voice_model,
                transcripts=transcripts,
                captions=captions,
                metadata=metadata,
                voices=voices,
                names=names,
                hints=hints,
                language=language,
                text=text,
                screen=screen,
                speech_model=speech_model,
            )
            return adding.add(index, paths, settings, scheduler)

    def drop(self, *names: str) -> None:
        """Take shows out. Their corrections are kept, and hold again if a recording comes back."""
        with self._writing() as index, index.changing():
            for show in [index.show(name) for name in dict.fromkeys(names)]:
                correcting.hand_down(index, show["name"])
                store(index, show, ())
                index.run("DELETE FROM shows WHERE name = ?", show["name"])
                index.run("INSERT OR IGNORE INTO abandoned VALUES (?)", show["name"])

    def people(
        self,
        *,
        by: str | Sequence[str] = (),
        since: Day = None,
        until: Day = None,
        by_show: bool = False,
    ) -> DataFrame:
        """Say who spoke how long, with the time of the unnamed in the column `unnamed`.

        Args:
            by: "day", "week", "month", "year", "show", or any field of the shows or of the people.
                A field of the people, such as "party", takes the place of "person".
            by_show: give a row for each speaker of each show, named or not.
        """
        with reading(self.folder) as index:
            fields = [by] if isinstance(by, str) else by
            answer = queries.speaking_times(index, fields, since, until, by_show=by_show)
        return answer.to_dataframe()

    def where(self, person: str) -> DataFrame:
        """List a person's turns: show, start, end and the confidence in their name."""
        with reading(self.folder) as index:
            return queries.turns_of(index, person).to_dataframe()

    def search(
        self,
        words: str,
        *,
        person: str | None = None,
        since: Day = None,
        until: Day = None,
        limit: int = 50,
    ) -> DataFrame:
        """Find the turns that hold all the words, latest first, each with a link that plays it.

        Words in double quotes must come together, and `budg*` finds any word that starts so.
        """
        with reading(self.folder) as index:
            return queries.search(index, words, person, since, until, limit).to_dataframe()

    def shows(self) -> DataFrame:
        """List the shows with their dates, fields, lengths and recordings."""
        with reading(self.folder) as index:
            return queries.list_shows(index).to_dataframe()

    def show(self, name: str) -> Show:
        with reading(self.folder) as index:
            return Show.of(current(index, name))

    def explain(self, person: str) -> Explanation:
        """Give the evidence on a person in the shows where they speak longest."""
        with reading(self.folder) as index:
            rows = queries.appearances(index, person)[:_EXPLAINED_SHOWS]
        parts = (f"In {r['show']}, {self.show(r['show']).explain(r['label'])}" for r in rows)
        return Explanation("\n\n".join(parts))

    def elsewhere(self, name: str) -> dict[str, int]:
        """Count, for the speakers of a show, the other shows that a new name would reach."""
        with reading(self.folder) as index:
            return queries.followers(index, name)

    def rename(
        self,
        person: str,
        name: str | None,
        *,
        by: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Name a voice in every show, now and to come; with None, keep it unnamed.

        `by` says who makes the correction; it is the logged-in user unless given.
        """
        with self._writing(progress) as index:
            correcting.rename(index, person, name, by)

    def correct(self, corrected: File | Show, *, progress: Progress | None = None) -> list[str]:
        """Take the corrections that are new in one show's result, and return the names they give.

        One that conflicts with a correction that its maker had not seen is not applied, and raises
        an `InputError` once the others are taken.
        """
        show = corrected if isinstance(corrected, Show) else Show.load(corrected)
        outcome = self.take(show, progress=progress)
        for note in outcome.notes:
            log.warning(note)
        if outcome.conflicts:
            raise InputError(f"{show.uri}: {'; '.join(c.reason for c in outcome.conflicts)}")
        given = {each.text for each in outcome.taken if each.kind in ("name", "move")}
        return [name for name in dict.fromkeys([*vouched_for(show), *show.names]) if name in given]

    def take(
        self,
        show: str | Show,
        corrections: Sequence[Correction] = (),
        *,
        progress: Progress | None = None,
    ) -> Taken:
        """Do as `correct` does, and return what was taken and what conflicts.

        With a show's name, give all the corrections that their maker had seen, the new ones last.
        """
        with self._writing(progress) as index:
            if isinstance(show, Show):
                corrections = [*correcting.corrections_in(show.result), *corrections]
                show = correcting.show_of(index, show.result)
            return correcting.take(index, show, corrections)

    def history(self, show: str | None = None) -> DataFrame:
        """List every correction with who made it and when, and whether it is applied."""
        with reading(self.folder) as index:
            return queries.corrections(index, show).to_dataframe()

    def undo(self, correction: str, *, by: str | None = None) -> None:
        """Take back the correction with this id in the history. To undo an undo is to redo."""
        with self._writing() as index:
            correcting.undo(index, correction, by)

    def remove(self, person: str, *, progress: Progress | None = None) -> list[str]:
        """Delete a person's voice and every name that they had, and return those names."""
        with self._writing(progress) as index:
            return remove_person(index, person)

    def export_gallery(
        self, voices: File, *, min_confidence: float = 0.9, progress: Progress | None = None
    ) -> list[str]:
        """Enrol those whose names are sure and attested in a gallery, and return the names."""
        with running(progress=progress), reading(self.folder) as index:
            return export_gallery(index, Path(voices).expanduser(), min_confidence)

    @contextmanager
    def _writing(self, progress: Progress | None = None) -> Iterator[Index]:
        with computing(None, None, progress), writing(self.folder) as index:
            yield index
