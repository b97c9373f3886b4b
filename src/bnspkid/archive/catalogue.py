"""Keep the fields of shows and of people in step with the tables that users give."""

import json
import logging
import sqlite3
from collections.abc import Mapping, Sequence

from bnspkid.archive import passages
from bnspkid.archive.index import Index, as_json
from bnspkid.archive.metadata import Fields, row_for
from bnspkid.archive.removal import striker_of, struck_fields
from bnspkid.core.names import Person, name_key
from bnspkid.storage.digests import digest

log = logging.getLogger("bnspkid")


def describe(index: Index, name: str, **parts: Mapping[str, str]) -> None:
    """Set a show's `tagged` or `described` fields, and with them its date."""
    show = index.show(name)
    strike = striker_of(index, *(text for part in parts.values() for text in part.values()))
    own = {key: json.loads(show[key]) for key in ("tagged", "described")}
    own |= {key: struck_fields(part, strike) for key, part in parts.items()}
    fields = own["tagged"] | own["described"]
    day = fields.pop("date", None)
    passages.redate(index, show, day)
    index.update_show(name, date=day, fields=as_json(fields), **{k: as_json(own[k]) for k in own})


def describe_all(index: Index, table: Mapping[str, Fields]) -> None:
    """Give each show its row. A show that the table lacks keeps what an earlier table said."""
    unused = set(table)
    with index.changing():
        show: sqlite3.Row
        for show in index.rows("SELECT name, audio, described FROM shows"):
            if (key := row_for(table, show["name"], show["audio"])) is not None:
                unused.discard(key)
                if as_json(table[key]) != show["described"]:
                    describe(index, show["name"], described=table[key])
    if unused:
        log.warning(
            "rows of the metadata that match no show: %d, such as %s", len(unused), min(unused)
        )


def list_people(index: Index, people: Sequence[Person], *, whole: bool) -> None:
    """Keep the aliases and fields of a name list, or add to them those of one show's list."""
    entries = [([each.name, *each.aliases], dict(each.fields)) for each in people]
    entries = [(names, fields) for names, fields in entries if names[1:] or fields]
    if whole and index.setting("people") == (key := digest(entries)):
        return
    strike = striker_of(index)
    entries = [entry for entry in entries if strike.path(as_json(entry)) == as_json(entry)]
    rows = [(name_key(n), as_json(ns), as_json(f)) for ns, f in entries for n in ns[1:]]
    rows += [(name_key(names[0]), as_json(names), as_json(fields)) for names, fields in entries]
    with index.changing():
        if whole:
            index.run("DELETE FROM people")
            index.remember(people=key)
        index.db.executemany("INSERT OR REPLACE INTO people VALUES (?, ?, ?)", rows)
