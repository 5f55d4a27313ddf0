"""Opens a plant file, and reads or changes it in transactions."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from bdx_desktop.domain.plant import PlantError
from bdx_desktop.domain.saving import replacing
from bdx_desktop.plant import schema

_WAIT_S = 60.0
_NOT_A_PLANT = "it is not a BDX plant file. Choose a file that ends in .bdx, or make a new plant."
_DAMAGED = "it is damaged. Go back to a backup, and import the readings since then again."
_KEPT = "Everything saved before is safe."
_CAUSES = {
    sqlite3.SQLITE_FULL: f"the disk is full. {_KEPT} Free some space, then try again.",
    sqlite3.SQLITE_IOERR: f"the disk is full or no longer there. {_KEPT} Check it, then try again.",
    sqlite3.SQLITE_BUSY: "another program has kept it locked for a minute. Let that finish, then try again.",
    sqlite3.SQLITE_CANTOPEN: "it or its folder is missing, full or closed to you. Check the path.",
    sqlite3.SQLITE_NOTADB: _NOT_A_PLANT,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
}


class ReadOnly(PlantError):
    """The plant can be read, but not changed."""


@dataclass(frozen=True)
class Plant:
    """Holds no connection, so any thread may use it, and other programs may use the file meanwhile.

    Nothing but SQLite may open the file: on POSIX, closing any handle drops the process's locks on it.
    """

    path: Path

    @classmethod
    def open(cls, path: str | Path, create: bool = False) -> Plant:
        """Brings a file of an earlier format up to date, and keeps a copy of it as it was."""
        plant = cls(Path(path).absolute())
        if not create and not plant.path.is_file():
            raise PlantError(f"There is no plant file {plant.path}. Check the name and folder.")
        with plant._connected("rwc" if create else "rw") as db:
            db.execute("BEGIN")
            version = plant._version(db)
            db.execute("COMMIT")
            if 0 < version < len(schema.STEPS):
                plant.back_up(plant.path.with_name(f"{plant.name} (format {version}){plant.path.suffix}"))
            if version < len(schema.STEPS):
                plant._upgrade(db)
        return plant

    @property
    def name(self) -> str:
        return self.path.stem

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view. Writers wait for it, so slow work belongs outside."""
        with self._connected() as db:
            db.execute("BEGIN")
            self._version(db)
            try:
                yield db
            except (ValueError, LookupError) as error:
                # SQLite checks its own structure only, so a garbled value shows when it is decoded.
                raise PlantError(f"Cannot use {self.path.name}: {_DAMAGED}") from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All of the block's changes are on disk when it ends, or none is."""
        with self._connected() as db:
            db.execute("PRAGMA foreign_keys = ON")
            db.execute("BEGIN IMMEDIATE")
            self._version(db)
            yield db
            db.execute("COMMIT")

    def get(self, name: str) -> str:
        with self.reading() as db:
            row = db.execute("SELECT value FROM properties WHERE name = ?", (name,)).fetchone()
        return row[0] if row else ""

    def set(self, name: str, value: str) -> None:
        with self.writing() as db:
            insert(db, "properties", {"name": name, "value": value}, "OR REPLACE")

    def back_up(self, path: Path) -> None:
        """A whole copy, even while another program writes."""
        self.protect(path)
        with (
            self._connected() as db,
            replacing(path) as scratch,
            self._explained(path),
            closing(sqlite3.connect(scratch)) as copy,
        ):
            db.backup(copy)

    def compact(self) -> None:
        with self._connected() as db:
            db.execute("VACUUM")

    def is_at(self, path: Path) -> bool:
        return path.exists() and self.path.exists() and path.samefile(self.path)

    def protect(self, output: Path) -> None:
        """Refuse to let an export take the plant's place."""
        if self.is_at(output):
            raise PlantError(f"{output.name} is the plant itself. Save under another name.")

    @contextmanager
    def _connected(self, mode: str = "rw") -> Iterator[Connection]:
        # An empty authority keeps a network share's server in the path, where SQLite wants it.
        address = "file://" + self.path.as_uri().removeprefix("file:").replace("///", "/", 1)
        with (
            self._explained(self.path),
            closing(sqlite3.connect(f"{address}?mode={mode}", _WAIT_S, isolation_level=None, uri=True)) as db,
        ):
            db.row_factory, db.text_factory = sqlite3.Row, bytes.decode
            yield db

    @staticmethod
    @contextmanager
    def _explained(path: Path) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_READONLY:
                raise ReadOnly(f"{path.name} or its folder is read-only. Work on a copy.") from error
            raise PlantError(f"Cannot use {path.name}: {_CAUSES.get(code, f'{error}.')}") from error

    def _version(self, db: Connection) -> int:
        """0 for an empty file, which is what a kill during its creation leaves."""
        application, version = (
            db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")
        )
        if application != schema.APPLICATION_ID and (
            application or version or db.execute("SELECT 1 FROM sqlite_master").fetchone()
        ):
            raise PlantError(f"Cannot use {self.path.name}: {_NOT_A_PLANT}")
        if version > len(schema.STEPS):
            raise PlantError(
                f"{self.path.name} was saved by a newer version of BDX, in format {version}; this one reads "
                f"up to format {len(schema.STEPS)}. The file has not been changed. Update BDX to open it."
            )
        return int(version)

    def _upgrade(self, db: Connection) -> None:
        db.execute("BEGIN IMMEDIATE")
        for step in schema.STEPS[self._version(db) :]:
            for statement in step:
                db.execute(statement)
        db.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {len(schema.STEPS)}")
        db.execute("COMMIT")


def insert(db: Connection, table: str, values: Mapping[str, Any], on_conflict: str = "") -> int:
    marks = ", ".join("?" * len(values))
    statement = f"INSERT {on_conflict} INTO {table} ({', '.join(values)}) VALUES ({marks})"
    return db.execute(statement, _bindable(values)).lastrowid or 0


def update(db: Connection, table: str, row_id: int, values: Mapping[str, Any]) -> None:
    changes = ", ".join(f"{name} = ?" for name in values)
    db.execute(f"UPDATE {table} SET {changes} WHERE id = ?", (*_bindable(values), row_id))


def _bindable(values: Mapping[str, Any]) -> list[Any]:
    """A file's name may hold bytes that are no text."""
    return [v.encode(errors="replace").decode() if isinstance(v, str) else v for v in values.values()]
