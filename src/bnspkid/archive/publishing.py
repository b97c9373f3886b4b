"""Link all the speakers, name every show again, and rewrite the files that this changes."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from bnspkid.archive.index import Index, final_labels
from bnspkid.archive.linking import Voiceprints, link, stable_ids
from bnspkid.archive.overview import render_overview
from bnspkid.archive.pooling import Appearance, inherited
from bnspkid.core.names import anonymous, name_key
from bnspkid.core.record import layers_of, presented
from bnspkid.core.result import Evidence
from bnspkid.core.runtime import track
from bnspkid.fusion.decision import Fusion
from bnspkid.pipeline.output import write_results
from bnspkid.storage.atomic import write_atomically
from bnspkid.storage.digests import digest

EXTENSIONS = (".json", ".rttm", ".html")

Lessons = Mapping[str, tuple[int, Sequence[Evidence] | None]]  # by speaker: id, what is inherited


def show_file(folder: Path, show: str, extension: str) -> Path:
    return folder / "shows" / f"{show}{extension}"


def publish(index: Index, folder: Path, fusion: Fusion) -> None:
    lessons: defaultdict[str, dict[str, tuple[int, list[Evidence] | None]]] = defaultdict(dict)
    for person, appearances in link_people(index).items():
        for each, evidence in zip(appearances, inherited(appearances), strict=True):
            lessons[each.show][each.speaker] = person, evidence
    for show, published in track(index.rows("SELECT name, published FROM shows"), "Naming"):
        key = digest(lessons[show], fusion)
        if key != published or not all(show_file(folder, show, e).exists() for e in EXTENSIONS):
            _publish_show(index, folder, show, lessons[show], fusion, key)
    write_atomically(folder / "index.html", render_overview(index))
    for leftover in folder.rglob(".*.part.*"):  # of a run that was killed as it wrote
        leftover.unlink()


def link_people(index: Index) -> dict[int, list[Appearance]]:
    """Link afresh in a fixed order, so that the order of arrival can't matter; keep the ids."""
    rows = index.rows(
        "SELECT * FROM speakers LEFT JOIN voices USING (show, speaker) ORDER BY show, speaker"
    )
    heard = np.flatnonzero([row["vector"] is not None for row in rows])
    groups, belonging = np.arange(len(rows)), np.ones(len(rows))
    if len(heard):
        own = [rows[at] for at in heard]
        prints = Voiceprints(
            np.frombuffer(b"".join(row["vector"] for row in own), "<f4").reshape(len(own), -1),
            np.array([row["slope"] for row in own]),
            np.array([row["offset"] for row in own]),
            [row["show"] for row in own],
            [row["given"] and name_key(row["given"]) for row in own],
        )
        first, belonging[heard] = link(prints)
        groups[heard] = heard[first]
    issued = index.settings().get("ids_issued", 0)
    ids = stable_ids(groups.tolist(), [row["person"] for row in rows], issued + 1)
    changed = [
        (n, r["show"], r["speaker"]) for n, r in zip(ids, rows, strict=True) if n != r["person"]
    ]
    with index.db:
        index.db.executemany(
            "UPDATE speakers SET person = ? WHERE show = ? AND speaker = ?", changed
        )
        index.remember(ids_issued=max([issued, *ids]))
    people: defaultdict[int, list[Appearance]] = defaultdict(list)
    for person, row, chance in zip(ids, rows, belonging.tolist(), strict=True):
        claim = row["claim"] and Evidence(**json.loads(row["claim"]))
        people[person].append(Appearance(row["show"], row["speaker"], chance, claim, row["given"]))
    return people


def _publish_show(
    index: Index, folder: Path, show: str, lessons: Lessons, fusion: Fusion, key: str
) -> None:
    own = index.analysis(show)
    evidence = [piece for piece in own.evidence if lessons[piece.speaker][1] is not None]
    evidence += [piece for _, pieces in lessons.values() for piece in pieces or ()]
    ids = {speaker: anonymous(person) for speaker, (person, _) in lessons.items()}
    show_ = replace(own, evidence=tuple(evidence)).relabel(ids)
    plain = layers_of(show_)
    layers = fusion.decided(replace(plain, labels={}))
    kept = (s if s.name else replace(s, label=plain.labels[s.ids[0]]) for s in layers.decision)
    named = presented(show_, replace(layers, decision=tuple(kept)))
    for extension in EXTENSIONS:
        write_results([named], show_file(folder, show, extension))
    confidences = {speaker.label: speaker.confidence for speaker in named.speakers}
    rows = [
        (label, name_key(label), confidences[label], show, speaker)
        for speaker, label in final_labels(own, named).items()
    ]
    with index.db:
        index.db.executemany(
            "UPDATE speakers SET label = ?, label_key = ?, confidence = ? "
            "WHERE show = ? AND speaker = ?",
            rows,
        )
        index.db.execute("UPDATE shows SET published = ? WHERE name = ?", [key, show])
