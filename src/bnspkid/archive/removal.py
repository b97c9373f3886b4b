"""Take a person out of an archive: every name that they had, and their voice."""

import json
import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from bnspkid.archive import history, queries, shows
from bnspkid.archive.index import Index, as_json
from bnspkid.archive.pooling import spelt_alike
from bnspkid.archive.striking import Striker, digests_of, may_hold, parts_of, phrase_of
from bnspkid.core.anchoring import spans_of
from bnspkid.core.corrections import Correction, signature
from bnspkid.core.errors import InputError
from bnspkid.core.names import Person, is_anonymous, name_key, tidy_name
from bnspkid.core.people import Directory
from bnspkid.core.record import layers_of, presented
from bnspkid.core.result import Layers, Result
from bnspkid.core.runtime import track
from bnspkid.core.timeline import Caption

Voices = Mapping[str, Collection[str]]  # by show, the ids of some speakers


def striker_of(index: Index, *texts: str) -> Striker:
    """Return a striker for texts that are not a show's words, such as its title."""
    return Striker(_removed(index), texts)


def remove_person(index: Index, person: str) -> list[str]:
    """Erase a person in one transaction, and return the names that were struck."""
    person, number = tidy_name(person), queries.number_of(person)
    voices = _voices_of(index, person)
    names = _names_of(index, person, voices)
    # A number is remembered too, so that the same command can be given again.
    mark = "" if number is None else f"#{number}"
    again = striker_of(index).is_name(person) or mark in _removed(index)
    with index.changing():
        forms = digests_of(names) | ({mark: False} if mark else {})
        index.db.executemany(
            "INSERT INTO removed VALUES (?, ?) "
            "ON CONFLICT DO UPDATE SET whole = MAX(whole, excluded.whole)",
            forms.items(),
        )
        found = _strike_records(index)
        for name in track(index.column("SELECT name FROM shows"), "Striking"):
            text = index.value("SELECT result FROM analyses WHERE show = ?", name)
            if name in voices or may_hold(text, names):
                found |= _strike_stored(index, name, voices.get(name, ()))
            found |= _strike_facts(index, index.show(name))
        if not (found or again):
            raise InputError(queries.nobody(index, person))
        index.remember(purging=True)
    return names


def without_removed(index: Index, show: Result, erased: Collection[str] = ()) -> Result:
    """Strike a show as `shows.load` gives it, and see that a removed person's voice is not kept.

    The speakers `erased`, and any who bear a removed name, are left unnamed by a correction.
    """
    recording, layers = index.show(show.uri)["recording"], layers_of(show)
    query = "SELECT correction FROM corrections WHERE recording = ? AND erases"
    erasures = map(history.decoded, index.column(query, recording))
    gone = {speaker for each in erasures for speaker in shows.meant_by(each, layers.turns)}
    if not ((removed := _removed(index)) or gone):
        return show
    is_removed = Striker(removed).is_name
    owners = shows.owners_of(presented(show, shows.fusion_of(index).decided(layers)))
    new = {*erased, *(id_ for id_, s in owners.items() if s.name and is_removed(s.name))} - gone
    for speaker in sorted(new):
        spans = spans_of(layers.turns, speaker)
        parts: dict[str, Any] = {"until": show.duration, "only_here": True, **signature()}
        history.record(index, recording, Correction(kind="clear", speaker=spans, **parts), erases=1)
    for speaker in (gone := gone | new):
        query = "UPDATE voices SET vector = NULL, linked = 0 WHERE show = ? AND speaker = ?"
        index.run(query, show.uri, speaker)
    others = {piece.name for piece in layers.evidence if piece.speaker not in gone}
    others |= {each.name for each in layers.directory.people}
    others |= {*index.column("SELECT label FROM speakers WHERE show = ? AND confidence", show.uri)}
    texts = [" ".join(word.text for word in layers.words), *(c.text for c in layers.captions)]
    strike = Striker(removed, texts, others, present=bool(gone))
    layers = replace(_struck(layers, strike, gone), corrections=history.applied(index, recording))
    notes = tuple(map(strike.path, show.notes))
    return replace(show, layers=layers, notes=notes, provenance=_plain(show.provenance, strike))


def struck_correction(correction: Correction, strike: Striker) -> Correction:
    """A correction that gave a removed name leaves its speaker unnamed."""
    correction = replace(correction, by=strike.path(correction.by))
    if correction.kind == "words":
        return replace(correction, text=strike.text(correction.text))
    if correction.kind == "undo" or strike.path(correction.text) == correction.text:
        return correction
    if correction.kind == "name":
        return replace(correction, kind="clear", text="", to=(), only_here=True)
    return replace(correction, text="")


def struck_fields(fields: Mapping[str, str], strike: Striker) -> dict[str, str]:
    return {key: strike.text(strike.path(value, "[removed]")) for key, value in fields.items()}


def _removed(index: Index) -> dict[str, bool]:
    return {key: bool(whole) for key, whole in index.rows("SELECT * FROM removed")}


def _voices_of(index: Index, person: str) -> dict[str, set[str]]:
    """Find a person's voice by its label, or by a name that it lost or had respelt."""
    rows = index.rows(
        "SELECT v.show, v.speaker, person, guess, given, label, confidence "
        "FROM voices v LEFT JOIN speakers s ON (s.show, s.speaker) = (v.show, shown)"
    )
    key, number = name_key(person), queries.number_of(person)
    once = {
        (name, speaker)
        for name, correction in _namings(index)
        if name_key(correction.text) == key
        for speaker in shows.meant_by(correction, layers_of(shows.load(index, name)).turns)
    }

    def is_them(row: sqlite3.Row) -> bool:
        if row["person"] == number or name_key(row["label"] or "") == key:
            return True
        had = name_key(row["guess"] or "") == key or (row["show"], row["speaker"]) in once
        return had and (row["confidence"] is None or _resembles(row["label"], person))

    people = {row["person"] for row in rows if is_them(row)}
    voices: dict[str, set[str]] = {}
    for row in (row for row in rows if row["person"] in people):
        voices.setdefault(row["show"], set()).add(row["speaker"])
    return voices


def _names_of(index: Index, person: str, voices: Voices) -> list[str]:
    """List every name that a voice bears or bore, but for those that are now somebody else's."""
    own, had = {person}, set()
    for name, speakers in voices.items():
        layers, rows = layers_of(shows.load(index, name)), index.voices_of(name)
        query = "SELECT label FROM speakers WHERE show = ? AND speaker = ?"
        own |= {index.value(query, name, rows[speaker]["shown"]) for speaker in speakers}
        had |= {rows[speaker]["guess"] for speaker in speakers}
        for correction in layers.corrections:
            meant = correction.kind in ("name", "clear") and shows.meant_by(
                correction, layers.turns
            )
            had |= {correction.text} if meant and {*meant} <= {*speakers} else set()
        known = [each for each in own | had if each]
        hinted = {piece.name for piece in layers.evidence if piece.speaker in speakers}
        had |= {name for name in hinted if any(spelt_alike(name, each) for each in known)}
        had |= _aliases(layers.directory, known)
        had |= {
            form for e in layers.evidence if e.name in had for form in _misheard(e.name, e.quote)
        }
    for name in filter(None, {*own, *had}):
        query = "SELECT names FROM people WHERE label_key = ?"
        had |= {name, *json.loads(index.value(query, name_key(name)) or "[]")}
    borne = {
        row["label_key"]
        for row in index.rows(
            "SELECT v.show, v.speaker, label_key FROM voices v "
            "JOIN speakers s ON (s.show, s.speaker) = (v.show, shown) WHERE confidence"
        )
        if row["speaker"] not in voices.get(row["show"], ())
    }
    names = (name for name in had if name and not is_anonymous(name) and phrase_of(name))
    return sorted(name for name in names if name_key(name) not in borne)


def _aliases(directory: Directory, names: Iterable[str]) -> set[str]:
    people = filter(None, map(directory.find, names))
    return {name for person in people for name in (person.name, *person.aliases)}


def _misheard(name: str, quote: str) -> Iterator[str]:
    """Yield what a transcript wrote where it was taken to mean a name."""
    words = re.findall(r"\w+(?:(?:-|['’](?!s\b))\w+)*", quote)
    for run in zip(*(words[at:] for at in range(len(name.split()))), strict=False):
        if all(word[0].isupper() for word in run) and spelt_alike(" ".join(run), name):
            yield " ".join(run)


def _resembles(one: str, other: str) -> bool:
    shared = {*map(name_key, parts_of(one))} & {*map(name_key, parts_of(other))}
    return bool(shared) or spelt_alike(one, other)


def _namings(index: Index) -> list[tuple[str, Correction]]:
    rows = index.rows("SELECT name, correction FROM corrections JOIN shows USING (recording)")
    said = ((name, history.decoded(text)) for name, text in rows)
    return [(name, each) for name, each in said if each.kind in ("name", "clear")]


def _strike_stored(index: Index, name: str, erased: Collection[str]) -> bool:
    show = shows.load(index, name)
    struck = without_removed(index, show, erased)
    if changed := struck != show:
        shows.save(index, struck)
    if erased:  # so that no number links their turns
        query = "UPDATE voices SET person = NULL WHERE show = ? AND speaker = ?"
        for speaker in erased:
            number = index.voices_of(name)[speaker]["person"]
            index.run("INSERT OR IGNORE INTO unsettled VALUES (?)", number)
            index.run(query, name, speaker)
    return changed


def _strike_records(index: Index) -> bool:
    """Strike the corrections, those of dropped shows too, and the entries of the name list."""
    strike, found = Striker(_removed(index), present=True), set()
    for row in index.rows("SELECT * FROM corrections"):
        text = history.encoded(struck_correction(history.decoded(row["correction"]), strike))
        reason = row["conflict"] and strike.text(strike.path(row["conflict"], "[removed]"))
        if (text, reason) != (row["correction"], row["conflict"]):
            query = "UPDATE corrections SET correction = ?, conflict = ? WHERE number = ?"
            index.run(query, text, reason, row["number"])
            found.add(row["recording"])
    for name, recording in index.rows("SELECT name, recording FROM shows"):
        if recording in found:
            shows.appraise(index, shows.load(index, name))
    listed = index.rows("SELECT label_key, names || fields FROM people")
    gone = [(key,) for key, entry in listed if strike.path(entry) != entry]
    index.db.executemany("DELETE FROM people WHERE label_key = ?", gone)
    return bool(found or gone)


def _strike_facts(index: Index, show: sqlite3.Row) -> bool:
    """Strike a show's name and fields, and forget a path that holds a removed name."""
    plain = {key: json.loads(show[key]) for key in ("fields", "described", "tagged")}
    strike = striker_of(index, *plain["fields"].values())
    columns: dict[str, Any] = {k: as_json(struck_fields(v, strike)) for k, v in plain.items()}
    if (name := strike.path(show["name"])) != show["name"]:
        columns["name"] = f"{name}-{show['token'][:8]}"
    if show["audio"] and strike.path(show["audio"]) != show["audio"]:
        columns["audio"] = None
    if changed := any(show[column] != value for column, value in columns.items()):
        index.update_show(show["name"], **columns, published=0)
    return changed


def _struck(layers: Layers, strike: Striker, gone: Collection[str]) -> Layers:
    texts = strike.words([word.text for word in layers.words])
    quotes = {piece.quote: strike.text(piece.quote) for piece in layers.evidence}
    shown = [caption for caption in layers.captions if strike.text(caption.text) != caption.text]
    pictures = {caption.picture for caption in _beside(layers.captions, shown)}

    def picture(jpeg: str) -> str:
        return "" if jpeg in pictures else jpeg

    return replace(
        layers,
        labels={id_: label for id_, label in layers.labels.items() if strike.text(label) == label},
        same_voice=tuple(row for row in layers.same_voice if not {*row[:2]} & {*gone}),
        words=tuple(replace(w, text=text) for w, text in zip(layers.words, texts, strict=True)),
        captions=tuple(
            replace(c, text=strike.text(c.text), picture=picture(c.picture))
            for c in layers.captions
        ),
        directory=_struck_directory(layers.directory, strike),
        evidence=tuple(
            replace(
                piece,
                quote=quotes[piece.quote],
                role=strike.text(piece.role),
                picture=picture(piece.picture) if quotes[piece.quote] == piece.quote else "",
            )
            for piece in layers.evidence
            if piece.speaker not in gone and not _holds_name(piece.name, strike)
        ),
    )


def _holds_name(name: str, strike: Striker) -> bool:
    return strike.path(name) != name or strike.text(name) != name


def _beside(captions: Sequence[Caption], struck: Sequence[Caption]) -> list[Caption]:
    """The picture of one line may show the line above it."""
    return [c for c in captions if any(c.start <= s.end and s.start <= c.end for s in struck)]


def _struck_directory(directory: Directory, strike: Striker) -> Directory:
    def kept(people: Iterable[Person]) -> tuple[Person, ...]:
        return tuple(
            replace(
                person,
                aliases=tuple(each for each in person.aliases if strike.path(each) == each),
                fields=struck_fields(person.fields, strike),
            )
            for person in people
            if not _holds_name(person.name, strike)
        )

    known = tuple(name for name in directory.known if not _holds_name(name, strike))
    return Directory(directory.listed and kept(directory.listed), kept(directory.hinted), known)


def _plain(provenance: Mapping[str, Any], strike: Striker) -> Any:
    return json.loads(strike.path(as_json(provenance)))
