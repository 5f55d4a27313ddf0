"""Measurements, with their results and the analyst's rulings."""

import json
import math
from datetime import datetime
from sqlite3 import Connection, Row
from typing import Any

import numpy as np

from bdx_desktop.domain.diagnosis import Advice, Severity, Verdict
from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.plant import Judgement, Line, Measurement, Result, Ruling
from bdx_desktop.domain.signal import Recording
from bdx_desktop.plant.assets import touch
from bdx_desktop.plant.encoding import now_text, settings_of, settings_text, time_text
from bdx_desktop.plant.file import insert, update
from bdx_desktop.plant.waveforms import add_channels, fingerprint

_SELECT = """
    SELECT m.id, point_id, taken_at, dated, settings, load_percent, note, file_name, results.*,
        r.verdict AS ruled_verdict, r.severity AS ruled_severity, r.reason AS ruled_reason, analyst, made_at
    FROM measurements m
    JOIN results ON results.measurement_id = m.id
    LEFT JOIN rulings r ON r.measurement_id = m.id AND withdrawn_at IS NULL
    WHERE deletion_id IS NULL
"""
_ON_LIVING_POINTS = """
    FROM measurements m JOIN points p ON p.id = point_id JOIN machines ON machines.id = machine_id
    WHERE p.deletion_id IS NULL AND machines.deletion_id IS NULL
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
    save_result(db, measurement_id, added.point_id, added.result)
    return measurement_id


def complete_measurement(db: Connection, partial: Measurement, recording: Recording, result: Result) -> None:
    """The rest of the file has arrived. The note and the ruling stay."""
    update(db, "measurements", partial.id, _content(recording))
    db.execute("DELETE FROM channels WHERE measurement_id = ?", (partial.id,))
    add_channels(db, partial.id, recording)
    save_result(db, partial.id, partial.point_id, result)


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
    return db.execute(f"SELECT {columns} {_ON_LIVING_POINTS} AND {column} = ?", (digest,)).fetchall()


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


def stale_measurements(db: Connection) -> list[tuple[int, int]]:
    """Each one's id, and how often it has been put out of date."""
    rows = db.execute(
        f"SELECT m.id, stale {_ON_LIVING_POINTS} AND m.deletion_id IS NULL "
        "AND m.id IN (SELECT id FROM measurements INDEXED BY measurements_stale WHERE stale)"
    )
    return [(row[0], row[1]) for row in rows]


def mark_fresh(db: Connection, measurement_id: int, stale: int) -> bool:
    """False if its settings have changed again since `stale` was read."""
    statement = "UPDATE measurements SET stale = 0 WHERE id = ? AND stale = ?"
    return db.execute(statement, (measurement_id, stale)).rowcount > 0


def save_result(db: Connection, measurement_id: int, point_id: int, result: Result) -> None:
    judgement = result.judgement
    lines = [[each.channel, each.element.value, each.amplitudes, each.prominences] for each in result.lines]
    values = {
        "measurement_id": measurement_id,
        "analysed_at": now_text(),
        "models": json.dumps(result.models),
        "channel": result.channel,
        "judged": result.judged,
        "verdict": judgement.verdict.value,
        "severity": int(judgement.severity),
        "confidence": _real(judgement.confidence),
        "reason": judgement.reason,
        "action": judgement.advice.action,
        "deadline_days": judgement.advice.deadline_days,
        "next_measurement_days": judgement.advice.next_measurement_days,
        "sample_rate_hz": _real(result.sample_rate_hz),
        "shaft_rpm": _real(result.shaft_rpm),
        "unit": result.unit,
        "velocity_mm_s": _real(result.velocity_mm_s),
        "zone": result.zone,
        "indicators": json.dumps({k: float(v) for k, v in result.indicators.items() if math.isfinite(v)}),
        "lines": json.dumps(lines),
        "spectrum": result.spectrum.astype("<f4").tobytes(),
    }
    insert(db, "results", values, "OR REPLACE")
    touch(db, point_id)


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


def _real(value: float | None) -> float | None:
    """SQLite would store a numpy number as a blob."""
    return None if value is None else float(value)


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
        _result(row),
        bool(row["dated"]),
        settings_of(row["settings"]),
        row["load_percent"],
        row["note"],
        ruling,
        row["id"],
    )


def _result(row: Row) -> Result:
    advice = Advice(row["action"], row["deadline_days"], row["next_measurement_days"])
    return Result(
        Judgement(
            Verdict(row["verdict"]), Severity(row["severity"]), row["confidence"], row["reason"], advice
        ),
        row["channel"],
        bool(row["judged"]),
        json.loads(row["models"]),
        row["sample_rate_hz"],
        row["shaft_rpm"],
        row["unit"],
        row["velocity_mm_s"],
        row["zone"],
        json.loads(row["indicators"]),
        np.frombuffer(row["spectrum"], "<f4"),
        tuple(
            Line(channel, Verdict(element), tuple(amplitudes), tuple(prominences))
            for channel, element, amplitudes, prominences in json.loads(row["lines"])
        ),
    )
