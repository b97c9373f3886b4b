"""Bring an archive of format version 1 up to date, in one transaction."""

import json
import logging
import sqlite3
from dataclasses import replace
from pathlib import Path
from typing import Any

from bnspkid.archive import history, shows
from bnspkid.archive.catalogue import describe
from bnspkid.archive.index import Index, as_json
from bnspkid.archive.metadata import named_fields
from bnspkid.archive.settings import stored_config
from bnspkid.core.anchoring import spans_of
from bnspkid.core.corrections import Correction
from bnspkid.core.record import layers_of
from bnspkid.core.result import Result
from bnspkid.core.runtime import track
from bnspkid.formats.document import from_document
from bnspkid.storage.digests import digest

log = logging.getLogger("bnspkid")

_TABLES = ("settings", "shows", "analyses", "speakers", "voices", "turns", "removed")
_OPTIONS = ("transcripts", "voices", "names", "language", "text")
_DEFAULT = {  # the config `default` of version 1
    "voice_model": "auto",
    "diarizer": "neural",
    "gender": None,
    "scorer": "cosine",
    "voice_belief": "posterior",
    "recognizer": "whisper",
    "sources": ["captions", "context"],
    "fusion": {
        "rule": "dempster",
        "min_confidence": 0.5,
        "min_alone": {"words": 0.6},
        "merge_on": ["voice", "captions"],
    },
    "calibrations": None,
    "training": {},
}


def migrate(index: Index) -> None:
    """Names that users gave become corrections. The files are left to the next publishing."""
    log.warning("%s was made by an earlier bnspkid, and is being brought up to date", index.folder)
    with index.changing():
        for name in index.column(
            "SELECT name FROM sqlite_master WHERE type = 'index' AND sql NOTNULL"
        ):
            index.run(f'DROP INDEX "{name}"')
        for table in _TABLES:
            index.run(f"ALTER TABLE {table} RENAME TO old_{table}")
        index.make_tables()
        old = {key: json.loads(text) for key, text in index.rows("SELECT * FROM old_settings")}
        _settings(index, old)
        index.run("INSERT INTO removed SELECT name_digest, 1 FROM old_removed")
        for row in track(index.rows("SELECT * FROM old_shows ORDER BY name"), "Migrating"):
            _show(index, row, old)
        for table in _TABLES:
            index.run(f"DROP TABLE old_{table}")
        index.remember(unfinished=True)


def _settings(index: Index, old: dict[str, Any]) -> None:
    if "config" not in old:
        return
    changes = {key: value for key, value in old["config"].items() if value != _DEFAULT.get(key)}
    if "captions" not in as_json(old["config"]["sources"]):
        changes["screen"] = None  # nothing would use what it read
    index.remember(
        config=changes,
        options={key: old[key] for key in _OPTIONS},
        voice_identity=old["voice_identity"],
        ids_issued=old.get("ids_issued", 0),
    )
    index.remember(fusion=stored_config(index).fusion)


def _show(index: Index, row: sqlite3.Row, settings: dict[str, Any]) -> None:
    name, content = row["name"], row["audio_digest"]
    recording = index.insert("recordings", token=content[:16], digest=content)
    index.insert(
        "shows",
        **{column: row[column] for column in ("name", "audio", "audio_state", "duration")},
        recording=recording,
        transcript=row["transcript_digest"],
        stages=as_json({"voices": settings["voice_identity"]}),
    )
    describe(index, name, tagged=named_fields(Path(row["audio"])))
    show = _analysis(index, row, attested=settings["names"] is not None)
    layers = layers_of(show)
    speakers = index.rows(
        "SELECT * FROM old_speakers LEFT JOIN old_voices USING (show, speaker) WHERE show = ?", name
    )
    ids = {label: id_ for id_, label in layers.labels.items()}
    for speaker in sorted(speakers, key=lambda speaker: speaker["speaker"]):
        id_, given = ids[speaker["speaker"]], speaker["given"]
        kept = {column: speaker[column] for column in ("person", "vector", "slope", "offset")}
        index.insert("voices", show=name, speaker=id_, **kept)
        if given is not None:
            erased = not given and speaker["vector"] is None
            correction = Correction(
                kind="name" if given else "clear",
                speaker=spans_of(layers.turns, id_),
                text=given,
                until=show.duration,
                only_here=erased,
                id=digest(speaker["person"], given, erased and id_)[:16],
            )
            history.record(index, recording, correction, erases=erased)
    said = history.applied(index, recording)
    show = replace(
        show, turns=(), words=(), evidence=(), layers=replace(layers, labels={}, corrections=said)
    )
    shows.save(index, show)


def _analysis(index: Index, row: sqlite3.Row, *, attested: bool) -> Result:
    """Words with no transcript were recognised, though a second reading forgot to say so."""
    document = json.loads(
        index.value("SELECT result FROM old_analyses WHERE show = ?", row["name"])
    )
    if document["words"] and row["transcript_digest"] is None:
        document["provenance"].setdefault("recognizer", {"use": "whisper"})
    show = replace(from_document(document), uri=row["name"], audio=row["audio"])
    if attested:
        show = replace(show, evidence=tuple(replace(each, heard=False) for each in show.evidence))
    return show
