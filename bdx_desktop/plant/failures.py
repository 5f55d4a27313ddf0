"""What goes wrong with a plant file, in words that name the remedy."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bdx_desktop.domain.plant import PlantError

NOT_A_PLANT = "it is not a BDX plant file. Choose a file that ends in .bdx, or make a new plant."
DAMAGED = "it is damaged. Go back to a backup, and import the readings since then again."
_KEPT = "Everything saved before is safe."
MISSING = "it or its folder is missing, full or closed to you. Check the path."
_CAUSES = {
    sqlite3.SQLITE_READONLY: "it or its folder is read-only. Copy it to a folder of your own to change it.",
    sqlite3.SQLITE_READONLY_ROLLBACK: (
        "a change to it was interrupted, and it is read-only. Copy it and its .bdx-journal file to a folder "
        "of your own, and open the copy."
    ),
    sqlite3.SQLITE_READONLY_DBMOVED: MISSING,
    sqlite3.SQLITE_FULL: f"the disk is full. {_KEPT} Free some space, then try again.",
    sqlite3.SQLITE_IOERR: f"the disk is full or no longer there. {_KEPT} Check it, then try again.",
    sqlite3.SQLITE_BUSY: "another program keeps it locked. Let that finish, then try again.",
    sqlite3.SQLITE_CANTOPEN: MISSING,
    sqlite3.SQLITE_NOTADB: NOT_A_PLANT,
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    # BDX's own statements fail only where a table or a column has been lost.
    sqlite3.SQLITE_ERROR: DAMAGED,
}
# SQLite checks its own structure only, so a garbled value shows when it is decoded.
GARBLED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError)


def unusable(path: Path, cause: str) -> PlantError:
    return PlantError(f"Cannot use {path.name}: {cause}")


def primary_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        usual = _CAUSES.get(primary_code(error), f"{error}.")
        raise unusable(path, _CAUSES.get(getattr(error, "sqlite_errorcode", 0), usual)) from error
    except GARBLED as error:
        raise unusable(path, DAMAGED) from error
