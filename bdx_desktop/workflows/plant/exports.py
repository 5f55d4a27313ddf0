"""The plant's list as rows, for a script or a maintenance system."""

from __future__ import annotations

import csv
import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from bdx_desktop.domain.cores import size_of
from bdx_desktop.domain.errors import ExportError
from bdx_desktop.domain.saving import replacing
from bdx_desktop.domain.standing import Standing
from bdx_desktop.plant.file import Plant

_FORMULA = re.compile(r"(^|[;\t\r\n])(?=\s*[=+\-@＝＋－＠])")


def as_text(text: str) -> str:
    """A spreadsheet shows this as it is, also where it splits cells at semicolons or tabs."""
    return _FORMULA.sub(r"\1'", text)


def status_row(standing: Standing, today: datetime) -> dict[str, Any]:
    point, judgement = standing.point, standing.judgement
    return {
        "point": point.path,
        "measurements": standing.measurements,
        "verdict": standing.verdict,
        "area": point.machine.area or None,
        "machine": point.machine.name,
        "point_name": point.name,
        "bearing": point.settings.bearing.name if point.settings.bearing else None,
        "severity": judgement.severity.name.lower() if judgement and judgement.verdict.is_fault else None,
        "confidence": judgement.confidence if judgement else None,
        "overruled": standing.overruled,
        "needs_action": standing.needs_action,
        "worse": standing.worse,
        "zone": standing.zone,
        "velocity_rms_mm_s": standing.velocity_mm_s,
        "rms_over_baseline": standing.change,
        "rul_hours": standing.rul_hours,
        "rul_low_hours": standing.rul_low_hours,
        "rul_high_hours": standing.rul_high_hours,
        "life_ends": standing.life_ends and standing.life_ends.date().isoformat(),
        "last_measured": standing.measured_at and standing.measured_at.isoformat(" ", "seconds"),
        "measure_by": standing.measure_by and standing.measure_by.date().isoformat(),
        "overdue_days": standing.overdue_days(today),
        "act_by": standing.act_by and standing.act_by.date().isoformat(),
        "action": judgement.advice.action if judgement else None,
        "reason": judgement.reason if judgement else None,
    }


def write_status_csv(plant: Plant, standings: Sequence[Standing], path: Path) -> None:
    plant.protect(path)
    if size_of(path) and path.suffix.lower() not in (".csv", ".txt"):
        raise ExportError(
            f"{path.name} exists and is no CSV, so the list must not replace it. Choose another name."
        )
    if not standings:
        raise ExportError("There is nothing to export: no point is listed.")
    today = datetime.now()
    rows = [status_row(each, today) for each in standings]
    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow(rows[0])
        writer.writerows(map(_cell, row.values()) for row in rows)


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.6g}"
    return as_text(value) if isinstance(value, str) else value
