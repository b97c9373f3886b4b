"""Find which recordings are new, moved or changed, and what each show is called."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from bnspkid.archive import files, history
from bnspkid.archive.analysis import Arrival, Earlier
from bnspkid.archive.catalogue import describe
from bnspkid.archive.fingerprint import fingerprint, is_encoding_of
from bnspkid.archive.index import Index
from bnspkid.archive.metadata import tagged_fields
from bnspkid.archive.removal import striker_of
from bnspkid.archive.settings import Settings
from bnspkid.core.errors import InputError
from bnspkid.core.runtime import track
from bnspkid.formats import table
from bnspkid.formats.audio import AudioFile
from bnspkid.pipeline.inputs import for_stem, show_key
from bnspkid.pipeline.runner import step_key
from bnspkid.storage.cache import cached_json, recording_group
from bnspkid.storage.digests import digest, file_digest

_SHOWS = (
    "SELECT name, recording, audio, audio_state, digest, token, transcript, stamp, settings "
    "FROM shows JOIN recordings ON recording = id"
)


@dataclass
class Found:
    """A file that was given."""

    path: Path
    name: str  # its stem, or its path below the folder given; then its name in the archive
    state: str
    digest: str
    row: sqlite3.Row | None  # the show that has these bytes, or else had this path
    aliases: list[str] = field(default_factory=list)  # names that its other files may have
    transcript: str | None = None
    captions: str | None = None
    stamp: str = ""

    @property
    def size(self) -> int:
        return int(self.state.split()[0])

    @property
    def is_known(self) -> bool:
        return self.row is not None and self.row["digest"] == self.digest

    @property
    def has_moved(self) -> bool:
        assert self.row is not None
        return self.is_known and self.row["audio"] != str(self.path)


class Intake:
    """The work that some inputs bring. A known file of the same size and time is not opened.

    Iterating gives the shows to analyse, longest first, each read from the index only then.
    """

    def __init__(self, index: Index, inputs: Sequence[Path], settings: Settings, key: str) -> None:
        self.index, self.settings, self.key = index, settings, key
        self.failures: list[InputError] = []
        self._strike, self._known = striker_of(index), index.rows(_SHOWS)
        self._transcripts = files.transcripts_in(settings.transcripts)
        self._captions = files.captions_in(settings.captions)
        found = _without_encodings(self._identified(self._listed(inputs)))
        self._name(found)
        self._follow(found)
        self._readers = defaultdict(list)  # by their transcripts' place; in version 1, content
        for row in index.rows(f"{_SHOWS} WHERE transcript NOTNULL"):
            self._readers[row["transcript"].partition(" ")[0]].append(row)
        for each in found:
            self._add_files(each)
        due = [f for f in found if not (f.row and f.is_known and f.row["stamp"] == f.stamp)]
        self.due = sorted(due, key=lambda each: -each.size)

    def __len__(self) -> int:
        return len(self.due)

    def __getitem__(self, at: int) -> Arrival:
        found = self.due[at]
        transcript, captions = (Path(p) if p else None for p in (found.transcript, found.captions))
        return Arrival(found.path, transcript, captions, self._earlier(found))

    def place(self, found: Found) -> dict[str, str | None]:
        """Return the columns that say where a show lies. A path with a removed name is not kept."""
        path = str(found.path)
        hidden = self._strike.path(path) != path
        return {"audio": None if hidden else path, "audio_state": found.state}

    def _listed(self, inputs: Sequence[Path]) -> list[tuple[Path, str]]:
        """List the inputs, and the shows that can't be linked until their voices are heard anew."""
        listed = []
        for given in inputs:
            try:
                listed += files.recordings_in(given)
            except InputError as error:
                self.failures.append(error)
        query = "SELECT audio, name FROM shows WHERE json_extract(stages, '$.voices') != ?"
        former = self.index.rows(query, self.index.setting("voice_identity"))
        paths = {path for path, _ in listed} if former else set()
        return listed + [
            (Path(a), n) for a, n in former if files.state_of(a) and Path(a) not in paths
        ]

    def _identified(self, listed: Sequence[tuple[Path, str]]) -> list[Found]:
        """Match files to known shows by content, else by place. A copy is not a second show."""
        by_path = {row["audio"]: row for row in self._known}
        by_digest = {row["digest"]: row for row in self._known}
        found: dict[str, Found] = {}
        order = sorted(listed, key=lambda each: (str(each[0]) not in by_path, str(each[0])))
        for path, name in track(order, "Looking for new shows"):
            row, state = by_path.get(str(path)), files.state_of(path) or "0"
            try:
                content = (
                    row["digest"] if row and row["audio_state"] == state else file_digest(path)
                )
                str(path).encode()
            except InputError as error:
                self.failures.append(error)
            except UnicodeError:
                self.failures.append(InputError(f"{str(path)!r}: is not in UTF-8; rename it"))
            else:
                found.setdefault(
                    content, Found(path, name, state, content, by_digest.get(content, row))
                )
        for each in found.values():
            if each.row and not each.is_known and each.row["digest"] in found:
                each.row = None  # the show that lay here was moved
        return list(found.values())

    def _name(self, found: Sequence[Found]) -> None:
        """A show is called as its file is. Namesakes take their folder's name, else a digest."""
        new, renamed = [], set()
        for each in found:
            each.aliases = [each.name, each.path.stem]
            each.name = _short(self._strike.path(each.name))
            if each.row is None or (each.has_moved and not keeps_name(each.row, each)):
                new.append(each)
                renamed.add(each.row and each.row["name"])
            else:
                each.name = each.row["name"]
        taken = [show_key(row["name"]) for row in self._known if row["name"] not in renamed]
        for longer in (_with_folder, _with_digest) if new else ():
            uses = Counter([*taken, *(show_key(each.name) for each in new)])
            for each in new:
                if uses[show_key(each.name)] > 1:
                    each.name = self._strike.path(longer(each))
        for each in found:
            each.aliases = list(dict.fromkeys(map(show_key, each.aliases)))
        shared = Counter(alias for each in found for alias in each.aliases)
        for each in found:
            each.aliases = [show_key(each.name), *(a for a in each.aliases if shared[a] == 1)]

    def _follow(self, found: Sequence[Found]) -> None:
        """Note where the known files now lie. Two shows may have swapped their names."""
        index, moved = self.index, []
        with index.changing():
            for each in found:
                if each.row and each.is_known:
                    now = {"name": each.name, **self.place(each)}
                    if each.has_moved and any(
                        each.row[key] != now[key] for key in ("name", "audio")
                    ):
                        index.update_show(each.row["name"], name=f"/{each.digest}", published=0)
                        moved.append((each, now))
                    elif each.row["audio_state"] != each.state:
                        index.update_show(each.name, audio_state=each.state)
            for each, now in moved:
                index.update_show(f"/{each.digest}", **now)
                index.run("DELETE FROM abandoned WHERE name = ?", f"/{each.digest}")
                describe(index, each.name, tagged=tagged_fields(each.path))

    def _add_files(self, found: Found) -> None:
        transcripts = filter(None, map(self._transcripts.get, found.aliases))
        found.transcript = next((path for path in transcripts if self._is_free(path, found)), None)
        found.captions = next(filter(None, map(self._captions.get, found.aliases)), None)
        lists = [p for p in (self.settings.names, self.settings.hints) if p is not None]
        lists = [for_stem(p, found.path.stem) if "{stem}" in str(p) else p for p in lists]
        found.stamp = digest(self.key, *map(stamp_of, [found.transcript, found.captions, *lists]))

    def _is_free(self, transcript: str, found: Found) -> bool:
        """Tell whether a transcript is no other show's, such as a namesake's or a moved one's."""
        own, stamp = found.row and found.row["recording"], stamp_of(transcript) or ""
        if not (readers := self._readers.get(stamp.partition(" ")[0], [])):
            is_named = self._transcripts.get(found.aliases[0]) == transcript and found.row is None
            readers = [] if is_named else self._readers.get(file_digest(Path(transcript)), [])
        if any(row["recording"] == own for row in readers):
            return True
        stem = show_key(table.stem_of(Path(transcript)))
        return not any(
            row["transcript"] == stamp or show_key(Path(row["audio"] or "").stem) == stem
            for row in readers
        )

    def _earlier(self, found: Found) -> Earlier | None:
        if found.row is None:
            return None
        index, recording = self.index, found.row["recording"]
        show = index.show(index.value("SELECT name FROM shows WHERE recording = ?", recording))
        prints = {
            speaker: (np.frombuffer(row["vector"], "<f4"), row["slope"], row["offset"])
            for speaker, row in index.voices_of(show["name"]).items()
            if row["vector"] is not None
        }
        return Earlier(
            show["digest"] == found.digest,
            show["fingerprint"],
            show["key"],
            json.loads(show["stages"]),
            index.value("SELECT result FROM analyses WHERE show = ?", show["name"]),
            prints,
            history.applied(index, recording),
            found.transcript is not None and show["transcript"] == stamp_of(found.transcript),
        )


def _without_encodings(found: Sequence[Found]) -> list[Found]:
    """Of `news.wav` and `news.mp3` with one sound, keep the known one, or else the larger."""
    kept: defaultdict[str, list[Found]] = defaultdict(list)
    for each in sorted(found, key=lambda each: (each.row is None, -each.size)):
        namesakes = kept[str(each.path).removesuffix(each.path.suffix)]
        if each.row or not any(is_encoding_of(_heard(each), _heard(one)) for one in namesakes):
            namesakes.append(each)
    wanted = {each.digest for namesakes in kept.values() for each in namesakes}
    return [each for each in found if each.digest in wanted]


def _heard(found: Found) -> bytes:
    """Return a file's fingerprint. One that can't be decoded is reported when it is analysed."""

    def work() -> str:
        return fingerprint(AudioFile(found.path)).hex()

    try:
        kept = cached_json(step_key(work, found.digest), work, group=recording_group(found.digest))
    except InputError:
        return b""
    return bytes.fromhex(kept)


def keeps_name(show: sqlite3.Row, found: Found) -> bool:
    """Tell whether a show that turns up elsewhere has only changed its folder."""
    if show["audio"] is not None:
        return Path(show["audio"]).stem == found.path.stem
    return bool(show["name"].rpartition("/")[2].startswith(found.name.rpartition("/")[2]))


def stamp_of(path: Path | str | None) -> str | None:
    return None if path is None else f"{digest(str(path))[:16]} {files.state_of(path)}"


def _short(name: str) -> str:
    """Leave room in a file's name for a digest and an extension."""
    folder, slash, stem = name.rpartition("/")
    return folder + slash + stem.encode()[:220].decode(errors="ignore")


def _with_folder(found: Found) -> str:
    above = found.path.parts[1 : -1 - found.name.count("/")]
    return "/".join([*above[-1:], found.name])


def _with_digest(found: Found) -> str:
    return f"{found.name}-{found.digest[:8]}"
