"""The archive's SQLite file. It is the truth: the files under shows/ are written from it."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from bnspkid.core.errors import InputError
from bnspkid.core.names import nearest

FILE = "index.sqlite"
VERSION = 2

_PATIENCE = 20.0  # seconds for another program to let go of the file
_SAFE = "nothing that it held is lost"
_LOCKED = f"another program has it locked; close that program and try again: {_SAFE}"
_FORBIDDEN = "can't be opened for writing; check who may write to it and to its folder"
_DAMAGED = "is damaged; keep this file, which holds the corrections, and restore a copy beside it"
_ADVICE = {
    sqlite3.SQLITE_BUSY: _LOCKED,
    sqlite3.SQLITE_LOCKED: _LOCKED,
    sqlite3.SQLITE_FULL: f"the disk is full; free some space and try again: {_SAFE}",
    sqlite3.SQLITE_IOERR: f"the disk failed or is over quota; check it and try again: {_SAFE}",
    sqlite3.SQLITE_READONLY: _FORBIDDEN,
    sqlite3.SQLITE_CANTOPEN: _FORBIDDEN,
    sqlite3.SQLITE_PERM: _FORBIDDEN,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


def is_archive(folder: Path) -> bool:
    return (folder / FILE).is_file()


@contextmanager
def open_index(folder: Path, *, create: bool = False) -> Iterator["Index"]:
    """Open the file as it is. `access.reading` and `access.writing` also bring it up to date."""
    path = folder / FILE
    absent = f"{folder}: not an archive; make one with `bnspkid archive AUDIO --out DIR`"
    if not create and not is_archive(folder):
        raise InputError(absent)
    if not path.exists():
        path.touch(mode=0o600)  # it holds voice vectors
    try:
        with closing(sqlite3.connect(path, timeout=_PATIENCE, isolation_level=None)) as connection:
            index = Index(connection, folder)
            if index.version > VERSION:
                raise InputError(f"{path}: made by a newer bnspkid; upgrade to open it")
            if index.version == 0 and not create:
                raise InputError(absent)
            if index.version == 0:
                with index.changing():
                    index.make_tables()
            yield index
    except sqlite3.Error as error:
        if advice := _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
            raise InputError(f"{path}: {advice}") from error
        raise


class Index:
    """Changes are made inside `with index.changing():`, so that each is whole or absent."""

    def __init__(self, db: sqlite3.Connection, folder: Path) -> None:
        self.db, self.folder = db, folder
        db.row_factory = sqlite3.Row
        db.execute("PRAGMA secure_delete = ON")
        db.execute("PRAGMA foreign_keys = ON")

    @property
    def version(self) -> int:
        return int(self.value("PRAGMA user_version"))

    @contextmanager
    def changing(self) -> Iterator[None]:
        if self.db.in_transaction:
            yield
            return
        self.db.execute("BEGIN IMMEDIATE")
        with self.db:
            yield

    def make_tables(self) -> None:
        """Run the schema a statement at a time, since `executescript` would end the transaction."""
        statement = ""
        for line in (
            Path(__file__).with_name("schema.sql").read_text("utf-8").splitlines(keepends=True)
        ):
            if sqlite3.complete_statement(statement := statement + line):
                self.db.execute(statement)
                statement = ""

    def rows(self, query: str, *values: Any) -> list[sqlite3.Row]:
        return self.db.execute(query, values).fetchall()

    def column(self, query: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.db.execute(query, values)]

    def value(self, query: str, *values: Any) -> Any:
        """Return the first cell of the answer, or None."""
        return next(iter(self.column(query, *values)), None)

    def run(self, statement: str, *values: Any) -> None:
        self.db.execute(statement, values)

    def insert(self, table: str, /, **columns: Any) -> int:
        names, marks = ", ".join(f'"{name}"' for name in columns), ", ".join("?" * len(columns))
        statement = f"INSERT INTO {table} ({names}) VALUES ({marks})"
        return self.db.execute(statement, [*columns.values()]).lastrowid or 0

    def setting(self, key: str, default: Any = None) -> Any:
        text = self.value("SELECT value FROM settings WHERE key = ?", key)
        return default if text is None else json.loads(text)

    def remember(self, **settings: Any) -> None:
        pairs = [(key, as_json(value)) for key, value in settings.items()]
        self.db.executemany("INSERT OR REPLACE INTO settings VALUES (?, ?)", pairs)

    def show(self, name: str) -> sqlite3.Row:
        query = "SELECT * FROM shows JOIN recordings ON recording = id WHERE name = ?"
        if rows := self.rows(query, name):
            return rows[0]
        hint = nearest(name, self.column("SELECT name FROM shows"))
        raise InputError(f"{self.folder}: no show is called {name}{hint}")

    def update_show(self, name: str, /, **columns: Any) -> None:
        """Set some columns of a show. Under a new name, its former files are to be deleted."""
        if columns.get("name", name) != name:
            self.run("INSERT OR IGNORE INTO abandoned VALUES (?)", name)
        else:
            columns.pop("name", None)
        settings = ", ".join(f'"{column}" = ?' for column in columns)
        self.run(f"UPDATE shows SET {settings} WHERE name = ?", *columns.values(), name)

    def voices_of(self, show: str) -> dict[str, sqlite3.Row]:
        return {r["speaker"]: r for r in self.rows("SELECT * FROM voices WHERE show = ?", show)}


def as_json(value: Any) -> str:
    """Write text as it is, so that whoever looks for a name in the file finds it."""
    return json.dumps(value, ensure_ascii=False, default=str, separators=(",", ":"))
