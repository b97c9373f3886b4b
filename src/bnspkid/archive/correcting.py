"""Take corrections into an archive: those of a page or a result, and those of a whole voice."""

import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bnspkid.archive import history, queries, shows
from bnspkid.archive.fingerprint import begins_with, fingerprint
from bnspkid.archive.history import Conflict, Taken
from bnspkid.archive.index import Index
from bnspkid.archive.removal import striker_of, struck_correction
from bnspkid.core.anchoring import spans_of
from bnspkid.core.corrections import Correction, in_force, signature
from bnspkid.core.errors import InputError
from bnspkid.core.names import is_anonymous, name_key, tidy_name
from bnspkid.core.record import layers_of
from bnspkid.core.result import Result
from bnspkid.core.runtime import track
from bnspkid.core.timeline import Span
from bnspkid.formats.audio import AudioFile
from bnspkid.storage.digests import digest, file_digest

_WAS_REMOVED = "the name of a person who was removed from this archive can't be given again"


def take(index: Index, name: str, offered: Sequence[Correction]) -> Taken:
    """Apply those of a show's corrections that are new, and conflict with none that were unseen."""
    recording, strike = index.show(name)["recording"], striker_of(index)
    known = {*index.column("SELECT id FROM corrections WHERE recording = ?", recording)}
    struck = [struck_correction(each, strike) for each in offered]
    pairs = zip(offered, struck, strict=True)
    barred = [new for old, new in pairs if old.kind != new.kind and old.id not in known]
    with index.changing():
        outcome = history.take(index, recording, [each for each in struck if each not in barred])
        if outcome.taken:
            before = index.voices_of(name)
            shows.appraise(index, shows.load(index, name))
            outcome.notes.extend(_partings(index, name, before))
    outcome.conflicts.extend(Conflict(each, _WAS_REMOVED) for each in barred)
    return outcome


def corrections_in(result: Result) -> list[Correction]:
    """Return a saved result's corrections, and one for each name that was typed into its file."""
    layers, said = layers_of(result), []
    for id_, label in layers.labels.items() if result.layers is None else ():
        if not is_anonymous(label):
            spans = spans_of(layers.turns, id_)
            parts: dict[str, Any] = {"until": result.duration, "id": digest(spans, label)[:16]}
            said.append(Correction(kind="name", speaker=spans, text=tidy_name(label), **parts))
    return [*layers.corrections, *said]


def show_of(index: Index, result: Result) -> str:
    """Find the show that a result is of, by its sound and not by its name."""
    query = "SELECT name FROM shows JOIN recordings ON recording = id WHERE {} = ?"
    audio = Path(result.audio) if result.audio and Path(result.audio).is_file() else None
    if isinstance(mark := result.provenance.get("archive"), dict):
        name = index.value(query.format("token"), str(mark.get("recording")))
    else:
        same_file = index.column(query.format("digest"), file_digest(audio)) if audio else []
        namesakes = index.column(query.format("name"), result.uri)
        name = next((n for n in [*same_file, *namesakes] if _is_of(index, n, result, audio)), None)
    if name is None:
        raise InputError(
            f"{result.uri}: this result is of a recording that the archive does not hold; "
            "correct the show on its page in the archive"
        )
    return str(name)


def rename(index: Index, person: str, name: str | None, by: str | None) -> None:
    """Correct each show where a person speaks. The corrections share an id, to be undone as one."""
    if name is not None and (is_anonymous(name) or not name_key(name)):
        raise InputError(f"{name!r} is not a name; give one, or none to leave the voice unnamed")
    if name is not None and striker_of(index).path(name) != name:
        raise InputError(_WAS_REMOVED)
    signed: dict[str, Any] = signature(by)
    with index.changing():
        rows = queries.appearances(index, person)
        for show in track(sorted({row["show"] for row in rows}), "Correcting"):
            own = [row for row in rows if row["show"] == show]
            taken = "" if is_anonymous(own[0]["label"]) else own[0]["label"]
            kind: Any = "clear" if name is None else "name"
            act = Correction(kind=kind, text=taken if name is None else tidy_name(name), **signed)
            _record(index, show, _about(index, show, [row["speaker"] for row in own], act))


def undo(index: Index, id_: str, by: str | None) -> None:
    signed: dict[str, Any] = signature(by)
    query = "SELECT name FROM shows JOIN corrections USING (recording)"
    names = index.column(f"{query} WHERE id = ? AND conflict ISNULL AND NOT erases", id_)
    if not names:
        raise InputError(f"there is no correction {id_} to undo; see `bnspkid people history`")
    with index.changing():
        for name in names:
            _record(index, name, Correction(kind="undo", text=id_, **signed))


def hand_down(index: Index, name: str) -> None:
    """Before a show is dropped, move what users said of each voice to another of its shows."""
    show = shows.load(index, name)
    layers = layers_of(show)
    for speaker, voice in index.voices_of(name).items():
        heirs = index.rows(
            "SELECT v.show, shown, given FROM voices v JOIN speakers s ON (s.show, s.speaker) = "
            "(v.show, shown) WHERE person = ? AND v.show != ? ORDER BY seconds DESC, v.show",
            voice["person"],
            name,
        )
        if voice["given"] is None or not heirs or any(h["given"] is not None for h in heirs):
            continue
        own = [
            c for c in in_force(layers.corrections) if speaker in shows.meant_by(c, layers.turns)
        ]
        signed: dict[str, Any] = signature() | ({"by": own[-1].by, "at": own[-1].at} if own else {})
        kind: Any = "name" if voice["given"] else "clear"
        act = Correction(kind=kind, text=voice["given"], **signed)
        _record(index, heirs[0]["show"], _about(index, heirs[0]["show"], [heirs[0]["shown"]], act))


def _about(index: Index, show: str, speakers: Sequence[str], act: Correction) -> Correction:
    """Tie a correction to some published speakers. One who was set apart stays so."""
    query = 'SELECT start, "end" FROM turns WHERE show = ? AND speaker = ?'
    spans = sorted(Span(*turn) for each in speakers for turn in index.rows(query, show, each))
    voices = [voice for voice in index.voices_of(show).values() if voice["shown"] in speakers]
    apart = bool(voices) and all(voice["apart"] for voice in voices)
    return replace(act, speaker=tuple(spans), until=index.show(show)["duration"], only_here=apart)


def _record(index: Index, show: str, correction: Correction) -> None:
    history.record(index, index.show(show)["recording"], correction)
    shows.appraise(index, shows.load(index, show))


def _is_of(index: Index, name: str, result: Result, audio: Path | None) -> bool:
    """A result that has the show's very turns and words is of it, wherever its recording went."""
    row, own, theirs = index.show(name), layers_of(shows.load(index, name)), layers_of(result)
    if audio is None or str(audio) == row["audio"]:
        edges = ({(round(t.start, 2), round(t.end, 2)) for t in x.turns} for x in (own, theirs))
        same = next(edges) == next(edges) and len(own.words) == len(theirs.words)
        if (
            same
            and result.audio is not None
            and Path(result.audio).name == Path(row["audio"] or "").name
        ):
            return True
    if audio is None or abs(row["duration"] - (result.duration or 0)) > 0.1:
        return False
    stored = row["fingerprint"]
    same_file = file_digest(audio) == row["digest"]
    return same_file or bool(stored and begins_with(fingerprint(AudioFile(audio)), stored))


def _partings(index: Index, name: str, before: dict[str, sqlite3.Row]) -> Iterable[str]:
    """Say where a new name meets another that a user gave to the same voice."""
    for speaker, voice in index.voices_of(name).items():
        if voice["given"] in (None, before[speaker]["given"]) or voice["apart"]:
            continue
        query = "SELECT show, given FROM voices WHERE person = ? AND given NOTNULL ORDER BY show"
        others = index.rows(query, voice["person"])
        for show, given in [r for r in others if name_key(r[1]) != name_key(voice["given"])][:1]:
            yield (
                f"a user left this voice {given or 'unnamed'} in {show}, which stands, so the "
                f"speaker who is {voice['given'] or 'unnamed'} in {name} is now another person; "
                "`bnspkid people rename` changes a name in every show"
            )
