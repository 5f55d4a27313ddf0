"""Saves a measurement as a file that BDX and other programs can read."""

from __future__ import annotations

import csv
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from bdx_desktop.domain.errors import ExportError, SettingError
from bdx_desktop.domain.plant import Measurement, Target
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.saving import replacing
from bdx_desktop.domain.signal import Recording, Signal
from bdx_desktop.plant import assets, measurements
from bdx_desktop.plant.file import Plant
from bdx_desktop.workflows.plant.exports import as_text
from bdx_desktop.workflows.plant.recordings import load_recording

_CHUNK_ROWS = 20_000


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
    if (write := _WRITERS.get(path.suffix.lower())) is None:
        raise ExportError(f"Cannot save {path.name}: its name must end in one of {', '.join(_WRITERS)}.")
    recording = load_recording(plant.during(progress), measurement_id)
    with replacing(path) as scratch:
        write(recording, scratch, progress)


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
    with path.open("wb") as file:
        savemat(file, variables, oned_as="column")


def _write_hdf5(recording: Recording, path: Path, progress: Progress) -> None:
    import h5py

    with h5py.File(path, "w", track_order=True) as file:
        for name, signal in zip(_identifiers(recording), recording.signals, strict=True):
            file.create_dataset(name, data=signal.samples).attrs.update(_facts(recording, signal))


_WRITERS: dict[str, Callable[[Recording, Path, Progress], None]] = {
    ".csv": _write_csv,
    ".mat": _write_mat,
    ".h5": _write_hdf5,
    ".hdf5": _write_hdf5,
}
