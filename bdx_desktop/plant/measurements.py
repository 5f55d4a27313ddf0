"""Measurements, with the analyst's rulings."""

import json
from datetime import datetime
from sqlite3 import Connection, Row
from typing import Any

from bdx_desktop.domain.diagnosis import Severity, Verdict
from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.plant import Measurement, Ruling
from bdx_desktop.domain.signal import Recording
from bdx_desktop.plant.assets import touch
from bdx_desktop.plant.encoding import now_text, settings_of, settings_text, time_text
from bdx_desktop.plant.file import insert, update
from bdx_desktop.plant.results import ON_LIVING_POINTS, result_of, save_result
from bdx_desktop.plant.waveforms import add_channels, fingerprint

_SELECT = """
    SELECT m.id, point_id, taken_at, dated, settings, load_percent, note, file_name, results.*,
        r.verdict AS ruled_verdict, r.severity AS ruled_severity, r.reason AS ruled_reason, analyst, made_at
    FROM measurements m
    JOIN results ON results.measurement_id = m.id
    LEFT JOIN rulings r ON r.measurement_id = m.id AND withdrawn_at IS NULL
    WHERE deletion_id IS NULL
"""


def measurements(db: Connection, point_id: int) -> list[Measurement]:
    """Oldest first."""
    rows = db.execute(f"{_SELECT} AND point_id = ? ORDER BY taken_at, m.id", (point_id,))
    return [_measurement(row) for row in rows]


def measurement(db: Connection, measurement_id: int) -> Measurement:
    row = db.execute(f"{_SELECT} AND m.id = ?", (measurement_id,)).fetchone()
    if row is None:
        raise SettingError("That reading has been deleted. Restore it from Recently deleted first.")
    return _measurement(row)


def add_measurement(db: Connection, added: Measurement, recording: Recording, stale: bool = False) -> int:
    values = {
        **_editable(added),
        "file_name": added.file_name,
        "imported_at": now_text(),
        "stale": stale,
        **_content(recording),
    }
    measurement_id = insert(db, "measurements", values)
    add_channels(db, measurement_id, recording)
    save_result(db, measurement_id, added.result)
    return measurement_id


def mend_measurement(db: Connection, measurement_id: int, recording: Recording) -> None:
    """The rest of the file has arrived, or a sound copy of a damaged one. The note and the ruling stay."""
    update(db, "measurements", measurement_id, _content(recording))
    db.execute("DELETE FROM channels WHERE measurement_id = ?", (measurement_id,))
    add_channels(db, measurement_id, recording)
    touch(db, measurement(db, measurement_id).point_id)


def save_measurement(db: Connection, edited: Measurement) -> None:
    """Its point, date, settings, load and note."""
    before = measurement(db, edited.id)
    if edited.point_id != before.point_id:
        own = db.execute("SELECT fingerprint FROM measurements WHERE id = ?", (edited.id,)).fetchone()[0]
        if any(copy["point_id"] == edited.point_id for copy in copies(db, "fingerprint", own)):
            raise SettingError("That point already has this reading, perhaps under Recently deleted.")
    update(db, "measurements", edited.id, _editable(edited))
    if (edited.point_id, edited.typed, edited.taken_at) != (before.point_id, before.typed, before.taken_at):
        db.execute("UPDATE measurements SET stale = stale + 1 WHERE id = ?", (edited.id,))
    for point_id in {before.point_id, edited.point_id}:
        touch(db, point_id)


def copies(db: Connection, column: str, digest: str) -> list[Row]:
    """The measurements, deleted ones too, with this "fingerprint" or "file_sha256"."""
    columns = "m.id, point_id, p.channel, m.deletion_id"
    return db.execute(f"SELECT {columns} {ON_LIVING_POINTS} AND {column} = ?", (digest,)).fetchall()


def latest(db: Connection, point_id: int, file_name: str | None = None) -> Measurement | None:
    """The point's last measurement, or its last from a file of this name."""
    row = db.execute(
        f"{_SELECT} AND point_id = ? AND file_name = coalesce(?, file_name) "
        "ORDER BY taken_at DESC, m.id DESC",
        (point_id, file_name and file_name.encode(errors="replace").decode()),
    ).fetchone()
    return _measurement(row) if row else None


def has_real(db: Connection) -> bool:
    return db.execute("SELECT 1 FROM measurements WHERE NOT simulated").fetchone() is not None


def set_ruling(db: Connection, measurement_id: int, ruling: Ruling | None) -> None:
    """An earlier ruling is withdrawn, but stays on file."""
    touch(db, measurement(db, measurement_id).point_id)
    db.execute(
        "UPDATE rulings SET withdrawn_at = ? WHERE measurement_id = ? AND withdrawn_at IS NULL",
        (now_text(), measurement_id),
    )
    if ruling:
        values = {
            "measurement_id": measurement_id,
            "verdict": ruling.verdict.value,
            "severity": int(ruling.severity),
            "reason": ruling.reason,
            "analyst": ruling.analyst,
            "made_at": time_text(ruling.made_at),
        }
        insert(db, "rulings", values)


def _editable(each: Measurement) -> dict[str, Any]:
    return {
        "point_id": each.point_id,
        "taken_at": time_text(each.taken_at),
        "dated": each.dated,
        "settings": settings_text(each.typed),
        "load_percent": each.load_percent,
        "note": each.note,
    }


def _content(recording: Recording) -> dict[str, Any]:
    return {
        "file_format": recording.format,
        "file_sha256": recording.sha256,
        "file_notes": json.dumps(recording.notes),
        "fingerprint": fingerprint(recording),
        "simulated": recording.simulated,
    }


def _measurement(row: Row) -> Measurement:
    ruling = None
    if row["ruled_verdict"]:
        ruling = Ruling(
            Verdict(row["ruled_verdict"]),
            Severity(row["ruled_severity"]),
            row["ruled_reason"],
            row["analyst"],
            datetime.fromisoformat(row["made_at"]),
        )
    return Measurement(
        row["point_id"],
        datetime.fromisoformat(row["taken_at"]),
        row["file_name"],
        result_of(row),
        bool(row["dated"]),
        settings_of(row["settings"]),
        row["load_percent"],
        row["note"],
        ruling,
        row["id"],
    )
