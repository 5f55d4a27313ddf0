"""What each measurement shows by itself, and which ones wait to be analysed again."""

import json
import math
from sqlite3 import Connection, Row
from typing import NamedTuple

import numpy as np

from bdx_desktop.domain.diagnosis import Advice, Severity, Verdict
from bdx_desktop.domain.plant import Judgement, Line, Result
from bdx_desktop.plant.assets import touch
from bdx_desktop.plant.encoding import now_text
from bdx_desktop.plant.file import insert

ON_LIVING_POINTS = """
    FROM measurements m JOIN points p ON p.id = point_id JOIN machines ON machines.id = machine_id
    WHERE p.deletion_id IS NULL AND machines.deletion_id IS NULL
"""
_VERDICTS = {each.value: each for each in Verdict}


class Stale(NamedTuple):
    """`mark` is how often the measurement has been put out of date, and `revision` is its point's."""

    id: int
    mark: int
    revision: int
    machine_id: int
    size: int


def stale_measurements(db: Connection) -> list[Stale]:
    size = "(SELECT total(length(samples)) FROM channels WHERE measurement_id = m.id)"
    rows = db.execute(
        f"SELECT m.id, stale, revision, machine_id, CAST({size} AS INTEGER) {ON_LIVING_POINTS} "
        "AND m.deletion_id IS NULL "
        "AND m.id IN (SELECT id FROM measurements INDEXED BY measurements_stale WHERE stale)"
    )
    return [Stale(*row) for row in rows]


def mark_fresh(db: Connection, measurement_id: int, stale: int) -> bool:
    """False if its settings have changed again since `stale` was read."""
    statement = "UPDATE measurements SET stale = 0 WHERE id = ? AND stale = ?"
    return db.execute(statement, (measurement_id, stale)).rowcount > 0


def save_result(db: Connection, measurement_id: int, result: Result) -> None:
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
    touch(db, db.execute("SELECT point_id FROM measurements WHERE id = ?", (measurement_id,)).fetchone()[0])


def result_of(row: Row) -> Result:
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
            Line(channel, _VERDICTS[element], tuple(amplitudes), tuple(prominences))
            for channel, element, amplitudes, prominences in json.loads(row["lines"])
        ),
    )


def _real(value: float | None) -> float | None:
    """SQLite would store a numpy number as a blob."""
    return None if value is None else float(value)
