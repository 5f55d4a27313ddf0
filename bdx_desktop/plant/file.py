"""Opens a plant file, and reads or changes it in transactions."""

from __future__ import annotations

import os
import sqlite3
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from bdx_desktop.domain.plant import PlantError, Result
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.saving import replacing
from bdx_desktop.plant import schema
from bdx_desktop.plant.failures import DAMAGED, MISSING, NOT_A_PLANT, explained, primary_code, unusable

PATIENCE_S = 60.0
_TRY_S = 0.25


@dataclass(frozen=True)
class Plant:
    """Holds no connection, so any thread may use it, and other programs may use the file meanwhile.

    Nothing but SQLite may open the file: on POSIX, closing any handle drops the process's locks on it.
    `unsaved` holds results that the file could not take, by measurement, each with its point's revision.
    """

    path: Path
    unsaved: dict[int, tuple[int, Result]] = field(default_factory=dict, compare=False, repr=False)
    progress: Progress = field(default=SILENT, compare=False, repr=False)
    patience_s: float | None = field(default=None, compare=False)

    @classmethod
    def open(cls, path: str | Path, create: bool = False, progress: Progress = SILENT) -> Plant:
        """Brings a file of an earlier format up to date, and keeps a copy of it as it was."""
        plant = cls(Path(path).absolute())
        is_new = not os.path.isfile(plant.path)
        if is_new and not create:
            raise PlantError(f"There is no plant file {plant.path}. Check the name and folder.")
        try:
            plant.during(progress)._upgrade("rwc" if create else "rw")
        except PlantError:
            with suppress(OSError):
                if is_new and not plant.path.stat().st_size:
                    plant.path.unlink()
            raise
        return plant

    @property
    def name(self) -> str:
        return self.path.stem

    def during(self, progress: Progress) -> Plant:
        """For one job, which is told of a wait for another program's lock, and may give it up."""
        return replace(self, progress=progress)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view. Writers wait for it, so slow work belongs outside."""
        with self._connected() as db:
            if not self._begin(db):
                raise unusable(self.path, DAMAGED)
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """All of the block's changes are on disk when it ends, or none is."""
        with self._connected() as db:
            db.execute("PRAGMA foreign_keys = ON")
            self._begin(db, "IMMEDIATE")
            yield db
            self._when_free(db, "COMMIT")

    def get(self, name: str) -> str:
        with self.reading() as db:
            row = db.execute("SELECT value FROM properties WHERE name = ?", (name,)).fetchone()
        return row[0] if row else ""

    def set(self, name: str, value: str) -> None:
        with self.writing() as db:
            insert(db, "properties", {"name": name, "value": value}, "OR REPLACE")

    def stamp(self) -> tuple[int, float]:
        """Differs after a change by any program. The time alone would not: some disks keep it to 2 s."""
        with self.reading() as db:
            revisions = db.execute("SELECT total(revision) + count(*) FROM points").fetchone()[0]
        try:
            return self.path.stat().st_mtime_ns, revisions
        except OSError as error:
            raise unusable(self.path, MISSING) from error

    def back_up(self, path: Path) -> None:
        """A whole copy, even while another program writes. A damaged plant never replaces a sound backup."""
        self.protect(path)
        with replacing(path) as scratch, explained(path), closing(sqlite3.connect(scratch)) as copy:
            with self.reading() as db, explained(path):
                db.backup(copy)
            with explained(self.path):
                if copy.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                    raise unusable(self.path, DAMAGED)

    def compact(self) -> None:
        with self._connected() as db:
            self._when_free(db, "VACUUM")

    def is_at(self, path: Path) -> bool:
        try:
            return path.samefile(self.path)
        except (OSError, ValueError):
            return False

    def protect(self, output: Path) -> None:
        """Refuse to let an export take the plant's place."""
        if self.is_at(output):
            raise PlantError(f"{output.name} is the plant itself. Save under another name.")

    @contextmanager
    def _connected(self, mode: str = "rw") -> Iterator[Connection]:
        # An empty authority keeps a network share's server in the path, where SQLite wants it.
        address = "file://" + self.path.as_uri().removeprefix("file:").replace("///", "/", 1)
        with (
            explained(self.path),
            closing(sqlite3.connect(f"{address}?mode={mode}", _TRY_S, isolation_level=None, uri=True)) as db,
        ):
            db.row_factory, db.text_factory = sqlite3.Row, bytes.decode
            yield db

    def _when_free(self, db: Connection, statement: str) -> Any:
        """For a statement that takes a lock. SQLite's own wait could not be cancelled."""
        deadline = time.monotonic() + (PATIENCE_S if self.patience_s is None else self.patience_s)
        while True:
            try:
                return db.execute(statement).fetchone()
            except sqlite3.OperationalError as error:
                if primary_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
            self.progress.report(0, f"Waiting for another program to finish with {self.path.name}")

    def _begin(self, db: Connection, kind: str = "") -> int:
        """Gives the format: 0 for an empty file, which is what a kill during its creation leaves."""
        self._when_free(db, f"BEGIN {kind}")
        application, version = (
            self._when_free(db, f"PRAGMA {name}")[0] for name in ("application_id", "user_version")
        )
        if application != schema.APPLICATION_ID and (
            application or version or db.execute("SELECT 1 FROM sqlite_master").fetchone()
        ):
            raise unusable(self.path, NOT_A_PLANT)
        if version > len(schema.STEPS):
            raise PlantError(
                f"{self.path.name} was saved by a newer version of BDX, in format {version}; this one reads "
                f"up to format {len(schema.STEPS)}. The file has not been changed. Update BDX to open it."
            )
        return int(version)

    def _upgrade(self, mode: str) -> None:
        with self._connected(mode) as db:
            version = self._begin(db)
            db.execute("COMMIT")
            if version == len(schema.STEPS):
                return
            if version:
                self.back_up(self.path.with_name(f"{self.name} (format {version}){self.path.suffix}"))
            for step in schema.STEPS[self._begin(db, "IMMEDIATE") :]:
                for statement in step:
                    db.execute(statement)
            db.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {len(schema.STEPS)}")
            self._when_free(db, "COMMIT")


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
