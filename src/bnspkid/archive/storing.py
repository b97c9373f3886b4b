"""Put what a worker learnt in the index. A show is its sound, whatever became of its file."""

import logging
import sqlite3
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from bnspkid.archive import files, history, shows
from bnspkid.archive.analysis import Analysis, has_grown
from bnspkid.archive.catalogue import describe, list_people
from bnspkid.archive.fingerprint import begins_with, is_encoding_of, opening
from bnspkid.archive.index import as_json
from bnspkid.archive.intake import Found, Intake, keeps_name, stamp_of
from bnspkid.archive.removal import striker_of, struck_correction, without_removed
from bnspkid.core.record import layers_of
from bnspkid.storage.cache import forget_recording

log = logging.getLogger("bnspkid")

_RECORDINGS = (
    "SELECT id, token, name, audio, audio_state, duration FROM recordings "
    "LEFT JOIN shows ON recording = id"
)


class Store:
    def __init__(self, intake: Intake) -> None:
        self.intake, self.index = intake, intake.index

    def put(self, found: Found, analysis: Analysis) -> str | None:
        """Store a show in one transaction. Return its name, unless its analysis is as it was."""
        index = self.index
        if index.value("SELECT 1 FROM removed LIMIT 1"):
            forget_recording(found.digest)  # the cache has the names and voices unstruck
        with index.changing():
            show = found.row and self._recording(found.row["recording"])
            if show and not analysis.continues:
                self._set_aside(show, found)
                show = None
            if show is None and (show := self._lost(found, analysis)):
                now = analysis.result.duration if analysis.result else None
                if show["name"] and not has_grown(show["duration"], now):  # only its tags changed
                    analysis = replace(analysis, result=None, key=None)
            name = self._placed(show, found, analysis)
            if analysis.key:
                self._stamp(name, found, analysis)
            if analysis.result:
                self._analysed(name, found, analysis)
        return name if analysis.result else None

    def _recording(self, number: int) -> sqlite3.Row:
        return self.index.rows(f"{_RECORDINGS} WHERE id = ?", number)[0]

    def _set_aside(self, show: sqlite3.Row, found: Found) -> None:
        """Keep a show whose file was overwritten, and leave its name to the new recording."""
        if show["audio"] == str(found.path):
            name = f"{show['name']}-{show['token'][:8]}"
            self.index.update_show(show["name"], name=name, audio=None, published=0)
            log.warning(
                "%s is now another recording; the former one is kept as %s", found.path, name
            )

    def _lost(self, found: Found, analysis: Analysis) -> sqlite3.Row | None:
        """Find the recording that this one is or continues, among those whose file is gone."""
        whole = "SELECT fingerprint FROM recordings WHERE id = ?"
        new = analysis.fingerprint
        for number, (content, start, stem) in self._openings.items():
            namesake = stem == found.path.stem and is_encoding_of(opening(new), start)
            if content == found.digest or namesake or begins_with(new, start):
                show, old = self._recording(number), self.index.value(whole, number) or b""
                same = content == found.digest or begins_with(new, old)
                if (same or (namesake and is_encoding_of(new, old))) and _is_gone(show):
                    return show
        return None

    @cached_property
    def _openings(self) -> dict[int, tuple[str, bytes, str]]:
        """The digest, first minute and stem of each recording whose file is gone."""
        query = "SELECT digest, fingerprint FROM recordings WHERE id = ?"
        return {
            row["id"]: (content, opening(print_ or b""), Path(row["audio"] or "").stem)
            for row in filter(_is_gone, self.index.rows(_RECORDINGS))
            for content, print_ in self.index.rows(query, row["id"])
        }

    def _placed(self, show: sqlite3.Row | None, found: Found, analysis: Analysis) -> str:
        index, place = self.index, self.intake.place(found)
        number = (
            show["id"] if show else index.insert("recordings", token=found.digest[:16], digest="")
        )
        query = "UPDATE recordings SET digest = ?, fingerprint = ? WHERE id = ?"
        index.run(query, found.digest, analysis.fingerprint, number)
        former = show and show["name"]
        name = former if show and former and keeps_name(show, found) else found.name
        if name != former and index.value("SELECT 1 FROM shows WHERE name = ?", name):
            name = f"{name}-{found.digest[:8]}"
        if not (show and former):
            index.insert("shows", name=name, recording=number, duration=0, **place)
        elif (name, place["audio"]) == (former, show["audio"]):
            index.update_show(name, **place)
        else:
            index.update_show(former, name=name, **place, published=0)
        describe(index, name, tagged=analysis.tagged)
        return str(name)

    def _stamp(self, name: str, found: Found, analysis: Analysis) -> None:
        """Note what the analysis was made from, by which a later run knows that it still holds."""
        transcript = found.transcript if analysis.took_transcript else None
        self.index.update_show(
            name,
            **{"transcript": stamp_of(transcript)} if transcript else {},
            settings=self.intake.key,
            stamp=found.stamp,
            key=analysis.key,
            stages=as_json(analysis.stages),
        )

    def _analysed(self, name: str, found: Found, analysis: Analysis) -> None:
        assert analysis.result is not None
        index, recording = self.index, self.index.show(name)["recording"]
        strike = striker_of(index)
        brought = [struck_correction(each, strike) for each in analysis.corrections]
        for conflict in history.take(index, recording, brought).conflicts:
            log.warning("%s: %s", found.transcript, conflict.reason)
        layers = replace(layers_of(analysis.result), corrections=history.applied(index, recording))
        show = replace(analysis.result, uri=name, layers=layers)
        shows.renew_voices(index, show, analysis.prints)
        struck = without_removed(index, show)
        shows.save(index, struck)
        index.update_show(name, duration=show.duration or 0.0)
        list_people(index, layers_of(struck).directory.people, whole=False)


def _is_gone(show: sqlite3.Row) -> bool:
    return show["audio"] is None or files.state_of(show["audio"]) != show["audio_state"]
