"""Link again around the speakers who changed, and pass on what other shows say of each voice."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bnspkid.archive.index import Index, as_json
from bnspkid.archive.linking import SLACK, Voiceprints, link, stable_ids, trial_prior
from bnspkid.archive.pooling import Appearance, Lesson, lessons
from bnspkid.core.names import name_key
from bnspkid.core.result import Evidence

_ESTABLISHED = 50  # shows: a voice heard in more is not taken apart for one show's sake
_MANY = 2000  # changed speakers, from which it is quicker to link everybody afresh


@dataclass(frozen=True)
class _Member:
    row: sqlite3.Row
    belonging: float


def relink(index: Index) -> None:
    """Give every voice its person and its lesson, and mark the shows that this changes.

    The prior odds of a link step down each time that the archive doubles. Everybody is then linked
    afresh; in between, only those who sound like a changed speaker are.
    """
    changed = index.rows("SELECT * FROM voices WHERE NOT linked")
    people = set(index.column("SELECT person FROM unsettled"))
    if not (changed or people):
        return
    population = 1 << int(index.value("SELECT COUNT(*) FROM voices")).bit_length()
    if afresh := population != index.setting("population") or len(changed) > _MANY:
        rows = index.rows("SELECT * FROM voices")
    else:
        people |= {row["person"] for row in changed} | _sounding_like(index, changed, population)
        query = "SELECT * FROM voices WHERE person IN (SELECT value FROM json_each(?)) AND linked"
        rows = changed + index.rows(query, as_json([*people]))
    rows.sort(key=lambda row: (row["show"], row["speaker"]))
    groups, belonging = _groups(rows, population, hold=not afresh)
    issued = index.setting("ids_issued", 0)
    ids = stable_ids(groups.tolist(), [row["person"] for row in rows], issued + 1)
    members: defaultdict[int, list[_Member]] = defaultdict(list)
    for person, row, chance in zip(ids, rows, belonging.tolist(), strict=True):
        members[person].append(_Member(row, chance))
    with index.changing():
        former = [(person,) for person in people | {row["person"] for row in rows}]
        index.db.executemany("DELETE FROM centroids WHERE person = ?", former)
        for person, own in members.items():
            _store_centroid(index, person, [each.row for each in own if _is_linkable(each.row)])
            _teach(index, person, own)
        index.run("DELETE FROM unsettled")
        index.remember(ids_issued=max([issued, *ids]), population=population)


def _is_linkable(row: sqlite3.Row) -> bool:
    return row["vector"] is not None and not row["apart"]


def _arrays(rows: Sequence[sqlite3.Row]) -> tuple[NDArray, NDArray, NDArray]:
    vectors = np.frombuffer(b"".join([row["vector"] for row in rows]), "<f4")
    slopes, offsets = np.array([(row["slope"], row["offset"]) for row in rows]).T
    return vectors.reshape(len(rows), -1), slopes, offsets


def _sounding_like(index: Index, changed: Sequence[sqlite3.Row], population: int) -> set[int]:
    if not (changed := list(filter(_is_linkable, changed))):
        return set()
    (vectors, slopes, offsets), found = _arrays(changed), set()
    cursor = index.db.execute(
        "SELECT *, (SELECT COUNT(*) FROM voices WHERE person = centroids.person) AS size "
        "FROM centroids"
    )
    while block := cursor.fetchmany(2000):
        means, own_slopes, own_offsets = _arrays(block)
        doubled = (
            (means @ vectors.T) * (own_slopes[:, None] + slopes) + own_offsets[:, None] + offsets
        )
        prior = trial_prior(population, np.array([max(row["size"], 1) for row in block]))
        near = np.flatnonzero(doubled.max(axis=1) / 2 + prior > -SLACK)
        found |= {block[at]["person"] for at in near}
    return found


def _groups(rows: Sequence[sqlite3.Row], population: int, *, hold: bool) -> tuple[NDArray, NDArray]:
    """Return each row's group, and the probability that it belongs there."""
    groups, belonging = len(rows) + np.arange(len(rows)), np.ones(len(rows))
    heard = [at for at, row in enumerate(rows) if _is_linkable(row)]
    if own := [rows[at] for at in heard]:
        vectors, slopes, offsets = _arrays(own)
        given = [row["given"] and name_key(row["given"]) for row in own]
        prints = Voiceprints(vectors, slopes, offsets, [row["show"] for row in own], given)
        first, belonging[heard] = link(prints, population, _held(own, given) if hold else None)
        groups[heard] = np.array(heard)[first]
    # A speaker whose vector was of a former voice model stays with the person that they were.
    homes = {rows[at]["person"]: groups[at] for at in heard}
    taken = {(groups[at], rows[at]["show"]) for at in heard}
    for at, row in enumerate(rows):
        if row["vector"] is None and row["person"] and not row["apart"]:
            home = homes.setdefault(row["person"], groups[at])
            groups[at] = groups[at] if (home, row["show"]) in taken else home
    return groups, belonging


def _held(rows: Sequence[sqlite3.Row], given: Sequence[str | None]) -> NDArray:
    """Keep an established voice together, unless users have given it two names."""
    sizes = Counter(row["person"] for row in rows if row["linked"])
    named = {(row["person"], name) for row, name in zip(rows, given, strict=True)}
    names = Counter(person for person, name in named if name is not None)
    kept = {person for person, size in sizes.items() if size > _ESTABLISHED and names[person] < 2}
    return np.array(
        [-r["person"] if r["linked"] and r["person"] in kept else at for at, r in enumerate(rows)]
    )


def _store_centroid(index: Index, person: int, rows: Sequence[sqlite3.Row]) -> None:
    if len(rows) == 1:
        line = rows[0]["slope"], rows[0]["offset"], rows[0]["vector"]
    elif rows:
        vectors, slopes, offsets = _arrays(rows)
        line = slopes.mean(), offsets.mean(), vectors.mean(axis=0).astype("<f4").tobytes()
    else:
        return
    index.run("INSERT OR REPLACE INTO centroids VALUES (?, ?, ?, ?)", person, *line)


def _teach(index: Index, person: int, members: Sequence[_Member]) -> None:
    """Store each member's lesson. One more show of an established voice rewrites no other."""
    appearances = [
        Appearance(
            row["show"], chance, row["claim"] and Evidence(**json.loads(row["claim"])), row["given"]
        )
        for row, chance in ((each.row, each.belonging) for each in members)
    ]
    votes = {(each.show, each.claim.quote) for each in appearances if each.claim}
    for member, lesson in zip(members, lessons(appearances), strict=True):
        row = member.row
        if row["linked"] and row["person"] == person:
            old = Lesson.parse(row["lesson"])
            if old == lesson or (len(members) > _ESTABLISHED and old.is_near(lesson, votes)):
                continue
        index.run(
            "UPDATE voices SET person = ?, lesson = ?, linked = 1 WHERE show = ? AND speaker = ?",
            person,
            lesson.text,
            row["show"],
            row["speaker"],
        )
        index.run("UPDATE shows SET published = 0 WHERE name = ? AND published", row["show"])
