"""Opens a recording of any supported format."""

import csv
import hashlib
import re
from pathlib import Path

import numpy as np

from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import Origin, Recording, Signal, Source
from bdx_desktop.domain.units import known_unit
from bdx_desktop.locations import RESOURCES_DIR
from bdx_desktop.readers.bearing_list import bundled_bearing
from bdx_desktop.readers.failures import reading
from bdx_desktop.readers.numbers import is_number

FILE_PATTERNS = (
    "*.mat",
    "*.csv",
    "*.txt",
    "*.tsv",
    "*.dat",
    "*.asc",
    "*.h5",
    "*.hdf5",
    "*.wav",
    "*.uff",
    "*.unv",
    "*.tdms",
    "*.lvm",
    "*.xlsx",
)


def read_recording(path: Path | str, progress: Progress = SILENT) -> Recording:
    path = Path(path)
    progress.report(0, f"Reading {path.name}")
    with reading(path):
        raw = path.read_bytes()
        kind, reader = (
            ("MAT", _mat)
            if raw[:6] == b"MATLAB"
            else ("HDF5", _hdf5)
            if raw[1:4] == b"HDF"
            else ("Text", _text)
        )
        return Recording(path.name, tuple(reader(path)), path, kind, sha256=hashlib.sha256(raw).hexdigest())


def _hdf5(path: Path) -> list[Signal]:
    import h5py

    with h5py.File(path) as file:
        return [
            Signal(
                name,
                data[()].ravel(),
                float(data.attrs.get("sample_rate_hz", 0)) or None,
                known_unit(data.attrs.get("unit", "")),
                sources=dict.fromkeys(("sample_rate_hz", "unit"), Source(Origin.FILE, "attribute")),
            )
            for name, data in file.items()
        ]


def _mat(path: Path) -> list[Signal]:
    from scipy.io import loadmat

    with path.open("rb") as file:
        variables = loadmat(file)
    records = {
        int(r["record"]): r
        for r in csv.DictReader((RESOURCES_DIR / "cwru-records.csv").read_text().splitlines())
    }
    ends = {"DE": ("drive end", "6205-2RS"), "FE": ("fan end", "6203-2RS"), "BA": ("base", "")}
    signals = []
    for name, values in variables.items():
        if match := re.fullmatch(r"X(\d+)_(DE|FE|BA)_time", name):
            number = int(match[1])
            record = records[{173: 174, 48: 3005}.get(number, number)]
            position, bearing = ends[match[2]]
            sources = dict.fromkeys(
                ("sample_rate_hz", "unit", "shaft_rpm", "bearing"), Source(Origin.LAYOUT, "CWRU record")
            )
            signals.append(
                Signal(
                    name,
                    values.ravel(),
                    float(record["sample_rate_hz"]),
                    "g",
                    shaft_rpm=float(record["nominal_rpm"]),
                    bearing=bundled_bearing(bearing) if bearing else None,
                    position=position,
                    sources=sources,
                )
            )
        elif getattr(values, "size", 0) > 16:
            signals.append(Signal(name, values.ravel()))
    return signals


def _text(path: Path) -> list[Signal]:
    with path.open() as file:
        first = file.readline().strip()
    separator = next((s for s in ";\t," if s in first), None)
    headed = not is_number(first.split(separator)[0])
    columns = np.loadtxt(path, delimiter=separator, skiprows=int(headed), ndmin=2).T
    if columns.shape == (6, 2560):
        return [
            Signal(name, values, 25600.0, "g")
            for name, values in zip(("horizontal", "vertical"), columns[4:], strict=True)
        ]
    names = first.split(separator) if headed else [str(n + 1) for n in range(len(columns))]
    rate_hz = (
        25600.0
        if first.startswith("Horizontal_vibration")
        else 20480.0
        if columns.shape == (4, 20480)
        else None
    )
    return [Signal(name, values, rate_hz) for name, values in zip(names, columns, strict=True)]
