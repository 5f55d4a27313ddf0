"""The plant's list for a maintenance system, and any measurement as a file that BDX and others can read."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from bdx_desktop.domain.errors import ExportError, SettingError
from bdx_desktop.domain.plant import Measurement, Target
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.saving import replacing
from bdx_desktop.domain.signal import Recording, Signal
from bdx_desktop.domain.standing import Standing
from bdx_desktop.plant import assets, measurements
from bdx_desktop.plant.file import Plant
from bdx_desktop.workflows.plant.recordings import load_recording

_FORMULA = re.compile(r"(^|[;\t\r\n])(?=\s*[=+\-@＝＋－＠])")
_CHUNK_ROWS = 20_000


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
        "last_measured": standing.measured_at and standing.measured_at.isoformat(" ", "seconds"),
        "measure_by": standing.measure_by and standing.measure_by.date().isoformat(),
        "overdue_days": standing.overdue_days(today),
        "act_by": standing.act_by and standing.act_by.date().isoformat(),
        "action": judgement.advice.action if judgement else None,
        "reason": judgement.reason if judgement else None,
    }


def write_status_csv(plant: Plant, standings: Sequence[Standing], path: Path) -> None:
    plant.protect(path)
    if not standings:
        raise ExportError("There is nothing to export: no point is listed.")
    rows = [status_row(each, datetime.now()) for each in standings]
    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow(rows[0])
        writer.writerows(map(_cell, row.values()) for row in rows)


def find_measurement(plant: Plant, target: Target, taken: str = "") -> Measurement:
    """The point's latest reading whose date and time start with `taken`."""
    with plant.reading() as db:
        if not (point := assets.point_named(db, target)).id:
            raise SettingError(f"{plant.name} has no point {target}. `bdx status` lists its points.")
        readings = measurements.measurements(db, point.id)
    if found := [each for each in readings if str(each.taken_at).startswith(taken.replace("T", " "))]:
        return found[-1]
    dates = ", ".join(f"{each.taken_at:%Y-%m-%d %H:%M}" for each in readings[-5:])
    raise SettingError(f"{point.path} has no such reading. Its latest: {dates or 'none'}.")


def export_measurement(plant: Plant, measurement_id: int, path: Path, progress: Progress = SILENT) -> None:
    """The samples as stored, with their settings. The suffix chooses the format."""
    plant.protect(path)
    if (write := WRITERS.get(path.suffix.lower())) is None:
        raise ExportError(f"Cannot save {path.name}: its name must end in one of {', '.join(WRITERS)}.")
    recording = load_recording(plant, measurement_id)
    with replacing(path) as scratch:
        write(recording, scratch, progress)


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.6g}"
    return as_text(value) if isinstance(value, str) else value


def _facts(recording: Recording, signal: Signal) -> dict[str, Any]:
    assert recording.recorded_at is not None
    facts = {
        "sample_rate_hz": signal.sample_rate_hz,
        "shaft_rpm": signal.shaft_rpm,
        "unit": signal.unit,
        f"sensitivity_{signal.unit}_per_g": signal.sensitivity,
        "recorded_at": recording.recorded_at.isoformat(" ", "seconds"),
    }
    return {name: value for name, value in facts.items() if value is not None}


def _identifiers(recording: Recording) -> list[str]:
    """Names that MATLAB and HDF5 take, and that no spreadsheet reads as a formula."""
    names: list[str] = []
    for number, signal in enumerate(recording.signals, 1):
        name = re.sub(r"\W+", "_", signal.name, flags=re.ASCII).strip("_")[:24]
        names.append(name if name[:1].isalpha() and name not in names else f"ch{number}_{name}".rstrip("_"))
    return names


def _write_csv(recording: Recording, path: Path, progress: Progress) -> None:
    signals = recording.signals
    facts = [_facts(recording, each) | {"unit": None} for each in signals]
    if any(each != facts[0] for each in facts):
        raise ExportError(
            "This reading's channels have different settings, which a CSV cannot hold. Use HDF5."
        )
    length = max(len(each.samples) for each in signals)
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerows((name, value) for name, value in facts[0].items() if value is not None)
        named = zip(_identifiers(recording), signals, strict=True)
        writer.writerow(as_text(f"{name} ({each.unit})" if each.unit else name) for name, each in named)
        for start in range(0, length, _CHUNK_ROWS):
            progress.report(start / length, "Saving the reading")
            block = np.full((min(_CHUNK_ROWS, length - start), len(signals)), math.nan)
            for column, signal in zip(block.T, signals, strict=True):
                part = signal.samples[start : start + _CHUNK_ROWS]
                column[: len(part)] = part
            writer.writerows(block.tolist())


def _write_mat(recording: Recording, path: Path, progress: Progress) -> None:
    from scipy.io import savemat

    channels = zip(_identifiers(recording), recording.signals, strict=True)
    variables = {name: {name: signal.samples, **_facts(recording, signal)} for name, signal in channels}
    savemat(path, variables, oned_as="column")


def _write_hdf5(recording: Recording, path: Path, progress: Progress) -> None:
    import h5py

    with h5py.File(path, "w", track_order=True) as file:
        for name, signal in zip(_identifiers(recording), recording.signals, strict=True):
            file.create_dataset(name, data=signal.samples).attrs.update(_facts(recording, signal))


WRITERS: dict[str, Callable[[Recording, Path, Progress], None]] = {
    ".csv": _write_csv,
    ".mat": _write_mat,
    ".h5": _write_hdf5,
    ".hdf5": _write_hdf5,
}
