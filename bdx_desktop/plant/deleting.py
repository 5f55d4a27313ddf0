"""Deleting only marks a row, so it can be undone until the user empties Recently deleted."""

from collections.abc import Sequence
from datetime import datetime
from sqlite3 import Connection
from typing import Literal, get_args

from bdx_desktop.domain.plant import Deletion
from bdx_desktop.plant import assets
from bdx_desktop.plant.encoding import now_text
from bdx_desktop.plant.file import insert

Table = Literal["machines", "points", "measurements", "replacements"]
_RENAME = "Rename that one, then restore this."


def delete(db: Connection, table: Table, ids: Sequence[int], description: str) -> int:
    deletion_id = insert(db, "deletions", {"deleted_at": now_text(), "description": description})
    statement = f"UPDATE {table} SET deletion_id = ? WHERE id = ? AND deletion_id IS NULL"
    db.executemany(statement, [(deletion_id, each) for each in ids])
    _touch_points(db, deletion_id)
    return deletion_id


def deletions(db: Connection) -> list[Deletion]:
    """Newest first."""
    rows = db.execute("SELECT id, deleted_at, description FROM deletions ORDER BY id DESC")
    return [Deletion(row[0], datetime.fromisoformat(row[1]), row[2]) for row in rows]


def restore(db: Connection, deletion_id: int) -> None:
    _touch_points(db, deletion_id)
    restored = {
        table: db.execute(f"SELECT * FROM {table} WHERE deletion_id = ?", (deletion_id,)).fetchall()
        for table in get_args(Table)
    }
    for table in restored:
        db.execute(f"UPDATE {table} SET deletion_id = NULL WHERE deletion_id = ?", (deletion_id,))
    db.execute("DELETE FROM deletions WHERE id = ?", (deletion_id,))
    # Reading each one back refuses a row whose owner is still deleted.
    for point_id in {row["point_id"] for row in restored["measurements"] + restored["replacements"]}:
        assets.point(db, point_id)
    for row in restored["machines"]:
        assets.check_machine_name(db, assets.machine(db, row["id"]), _RENAME)
    for row in restored["points"]:
        assets.check_point_name(db, assets.point(db, row["id"]), _RENAME)


def purge(db: Connection, deletion_ids: Sequence[int]) -> None:
    db.executemany("DELETE FROM deletions WHERE id = ?", [(each,) for each in deletion_ids])
    # An earlier deletion inside a purged machine has nothing left to restore.
    kept = " UNION ".join(
        f"SELECT deletion_id FROM {table} WHERE deletion_id IS NOT NULL" for table in get_args(Table)
    )
    db.execute(f"DELETE FROM deletions WHERE id NOT IN ({kept})")


def _touch_points(db: Connection, deletion_id: int) -> None:
    for (point_id,) in db.execute("SELECT id FROM points WHERE deletion_id = ?", (deletion_id,)).fetchall():
        assets.touch(db, point_id)
    for table in ("measurements", "replacements"):
        rows = db.execute(f"SELECT DISTINCT point_id FROM {table} WHERE deletion_id = ?", (deletion_id,))
        for (point_id,) in rows.fetchall():
            # A replacement decides which bearing the readings before it had.
            assets.touch(db, point_id, reanalyse=table == "replacements")
