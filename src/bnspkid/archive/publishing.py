"""Decide each show with what the others say of its voices, and write what that changes."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bnspkid.archive import passages, shows
from bnspkid.archive.index import Index, as_json
from bnspkid.archive.overview import render_overview
from bnspkid.archive.pooling import Lesson, spelt_alike
from bnspkid.archive.relinking import relink
from bnspkid.core.errors import InputError
from bnspkid.core.names import anonymous, name_key
from bnspkid.core.record import layers_of, presented
from bnspkid.core.result import GIVEN, Evidence, Layers, Result, Speaker
from bnspkid.core.runtime import track
from bnspkid.core.timeline import speaking_time
from bnspkid.pipeline.output import write_results
from bnspkid.report.page import render_page
from bnspkid.storage.atomic import write_atomically
from bnspkid.storage.cache import forget

EXTENSIONS = (".json", ".rttm", ".html")
LEFT_UNNAMED = "a user left this voice unnamed in another show"


def show_file(folder: Path, show: str, extension: str) -> Path:
    return folder / "shows" / f"{show}{extension}"


def publish(index: Index) -> None:
    """Bring the links, the files and the tables for questions up to date."""
    relink(index)
    _delete_abandoned(index)
    root = index.folder / "shows"
    due = [
        name
        for name, published in index.rows("SELECT name, published FROM shows ORDER BY name")
        if not (published and all(os.path.exists(f"{root}/{name}{e}") for e in EXTENSIONS))  # noqa: PTH110
    ]
    for name in track(due, "Naming"):
        _publish_show(index, name)
    write_atomically(index.folder / "index.html", render_overview(index))
    if index.setting("purging"):
        forget()  # any entry may hold a removed person's name or voice, under any former digest
        index.run("INSERT INTO passages (passages) VALUES ('optimize')")
        index.run("VACUUM")
        index.remember(purging=False)


def current(index: Index, name: str) -> Result:
    """Return a show as the archive now has it, with the archive's numbers for ids."""
    show, row, voices = shows.load(index, name), index.show(name), index.voices_of(name)
    if not all(voice["lesson"] for voice in voices.values()):
        raise InputError(f"{name}: is still being added; ask again when that run has ended")
    ids = {speaker: anonymous(voice["person"]) for speaker, voice in voices.items()}
    lessons = {ids[speaker]: Lesson.parse(voice["lesson"]) for speaker, voice in voices.items()}
    layers = _renumbered(layers_of(show), ids)
    layers = shows.fusion_of(index).decided(replace(layers, evidence=(*_taught(layers, lessons),)))
    decision = tuple(_completed(index, speaker, lessons) for speaker in layers.decision)
    show = replace(
        show,
        provenance={**show.provenance, "archive": {"recording": row["token"]}},
        first_free=row["spare"] or 1 + max((v["person"] for v in voices.values()), default=0),
    )
    return presented(show, replace(layers, decision=decision))


def _renumbered(layers: Layers, ids: Mapping[str, str]) -> Layers:
    moved = Result("", layers.turns, layers.words, evidence=layers.evidence).relabel(ids)
    return replace(
        layers,
        turns=tuple(sorted(moved.turns)),
        words=moved.words,
        evidence=moved.evidence,
        same_voice=tuple((ids[one], ids[other], p) for one, other, p in layers.same_voice),
        genders={ids[id_]: gender for id_, gender in layers.genders.items() if id_ in ids},
    )


def _taught(layers: Layers, lessons: Mapping[str, Lesson]) -> Iterator[Evidence]:
    """Yield the show's own evidence, spelt as the archive spells it, and the other shows'."""
    for piece in layers.evidence:
        names = (each.name for each in lessons[piece.speaker].supports if piece.heard)
        yield replace(
            piece, name=next((n for n in names if spelt_alike(n, piece.name)), piece.name)
        )
    for speaker, lesson in lessons.items():
        yield from lesson.evidence(speaker)
        if lesson.unnamed:
            denied = {e.name for e in layers.evidence if e.speaker == speaker and not e.against}
            yield from (Evidence(speaker, n, 1.0, GIVEN, against=True) for n in sorted(denied))


def _completed(index: Index, speaker: Speaker, lessons: Mapping[str, Lesson]) -> Speaker:
    if speaker.name is None:
        reason = LEFT_UNNAMED if lessons[speaker.ids[0]].unnamed else speaker.reason
        return replace(speaker, label=speaker.ids[0], reason=reason)
    listed = index.value("SELECT fields FROM people WHERE label_key = ?", name_key(speaker.label))
    return replace(speaker, fields={**speaker.fields, **json.loads(listed or "{}")})


def _publish_show(index: Index, name: str) -> None:
    result = current(index, name)
    if _reserve_numbers(index, result):
        result = current(index, name)
    voices = index.voices_of(name).values()
    recurring = {anonymous(v["person"]) for v in voices if Lesson.parse(v["lesson"]).recurs}
    page = render_page(
        result,
        None,
        overview="../" * (name.count("/") + 1) + "index.html",
        elsewhere={s.label: True for s in result.speakers if recurring.intersection(s.ids)},
    )
    write_atomically(show_file(index.folder, name, ".html"), page)
    for extension in (".json", ".rttm"):
        write_results([result], show_file(index.folder, name, extension))
    with index.changing():
        store_answers(index, result)
        index.update_show(name, published=1)


def _reserve_numbers(index: Index, result: Result) -> bool:
    """See that the speakers whom corrections set apart have numbers that nobody else has."""
    row, layers = index.show(result.uri), layers_of(result)
    spares = map(anonymous, range(result.first_free, result.first_free + row["spares"]))
    strays = {s.label for s in result.speakers if not s.name} - {
        *speaking_time(layers.turns),
        *spares,
    }
    if strays:
        issued, count = (
            index.setting("ids_issued"),
            2 * len(result.speakers) + len(layers.corrections),
        )
        with index.changing():
            index.update_show(result.uri, spare=issued + 1, spares=count)
            index.remember(ids_issued=issued + count)
    return bool(strays)


def store_answers(index: Index, result: Result) -> None:
    """Put a decided show in the tables that questions are put to."""
    name, seconds = result.uri, speaking_time(result.turns)
    keys = {s.label: s.ids[0] if s.ids and s.name else s.label for s in result.speakers}
    starts = {turn.speaker: turn.start for turn in reversed(result.turns)}
    for table in ("speakers", "turns"):
        index.run(f"DELETE FROM {table} WHERE show = ?", name)
    for speaker in result.speakers:
        label = speaker.label
        index.insert(
            "speakers",
            show=name,
            speaker=keys[label],
            label=label,
            label_key=name_key(label),
            seconds=seconds[label],
            start=starts[label],
            confidence=speaker.confidence,
            heard=speaker.heard,
            fields=as_json(dict(speaker.fields)),
        )
    turns = [(name, keys[turn.speaker], turn.start, turn.end) for turn in result.turns]
    index.db.executemany("INSERT INTO turns VALUES (?, ?, ?, ?)", turns)
    owners = {id_: speaker for speaker in result.speakers for id_ in speaker.ids}
    owners |= shows.owners_of(result)
    for voice in index.voices_of(name).values():
        owner = owners.get(anonymous(voice["person"]))
        query = "UPDATE voices SET shown = ? WHERE show = ? AND speaker = ?"
        index.run(query, owner and keys[owner.label], name, voice["speaker"])
    passages.store(index, index.show(name), result.words)


def _delete_abandoned(index: Index) -> None:
    for name in index.column("SELECT name FROM abandoned"):
        for extension in EXTENSIONS:
            show_file(index.folder, name, extension).unlink(missing_ok=True)
        with suppress(OSError):  # a folder that still holds something stays
            for parent in Path(name).parents[:-1]:
                (index.folder / "shows" / parent).rmdir()
        index.run("DELETE FROM abandoned WHERE name = ?", name)
