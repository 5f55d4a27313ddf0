"""A run kept as an HDF5 or MAT matrix with a row for each snapshot."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bdx_desktop.domain.errors import ReadError, SettingError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.run import Run, RunSettings, Snapshot
from bdx_desktop.domain.signal import Array, Origin, Recording, Signal, Source
from bdx_desktop.domain.units import known_unit
from bdx_desktop.dsp.indicators import MIN_SAMPLES, measure
from bdx_desktop.readers.failures import reading
from bdx_desktop.readers.run_builder import MAX_READINGS, Reading, assemble
from bdx_desktop.readers.run_names import SECONDS_IN
from bdx_desktop.readers.tables import column_key

MATRIX_SUFFIXES = (".h5", ".hdf5", ".hdf", ".mat")
MAX_VALUES = 500_000_000
_RATE_NAMES = (
    "sample_rate_hz",
    "sample_rate",
    "samplerate",
    "sampling_rate",
    "sampling_frequency",
    "fs",
    "sr",
)


@dataclass(frozen=True, eq=False)
class _Variable:
    """`values` is an array, or an HDF5 data set that is read when it is converted to one."""

    name: str
    values: Any
    attributes: Mapping[str, Any] = field(default_factory=dict)


def read_matrix(path: Path, settings: RunSettings, progress: Progress) -> Iterator[Callable[[], Run]]:
    """After each row, yields a function that gives the run so far."""
    progress.report(0, f"Reading {path.name}")
    with reading(path), _variables(path) as variables:
        matrices = {v.name: v for v in variables if _is_matrix(v.values)}
        if not matrices:
            raise ReadError(
                f"it has no matrix with a row of at least {MIN_SAMPLES} samples for each snapshot. "
                "If it is one snapshot of many, open their folder."
            )
        choice = Recording(path.name, tuple(Signal(name, np.empty(0)) for name in matrices))
        matrix = matrices[choice.channel(settings.channel).name if settings.channel else next(iter(matrices))]
        if matrix.values.size > MAX_VALUES or len(matrix.values) > MAX_READINGS:
            raise ReadError(
                f"“{matrix.name}” has over {MAX_READINGS:,} rows or {MAX_VALUES:,} values. A run has one row "
                "for each snapshot; keep a very long one as a folder of files."
            )
        rows = np.asarray(matrix.values)
        facts = {column_key(v.name.rpartition("/")[2]): v.values[()] for v in variables if v.values.size == 1}
        facts |= {column_key(name): value for name, value in matrix.attributes.items()}
        time_s, timed_by = _times(path, variables, facts, len(rows), settings.interval_s)
        template = _template(matrix.name, facts).with_settings(settings.signal)

    def load(row: int) -> Recording:
        samples = rows[row] if rows.dtype.kind == "f" else rows[row].astype(np.float64)
        return Recording(f"{path.name}, row {row + 1}", (replace(template, samples=samples),))

    readings: list[Reading] = []
    for row in range(len(rows)):
        progress.report(row / len(rows), f"Reading {path.name}")
        snapshot = Snapshot(f"row {row + 1}", partial(load, row))
        readings.append(Reading(float(time_s[row]), snapshot, measure(snapshot.signal().samples)))
        yield partial(
            assemble, path.stem, readings, template, channels=tuple(matrices), timed_by=timed_by, path=path
        )


@contextmanager
def _variables(path: Path) -> Iterator[list[_Variable]]:
    if path.suffix.casefold() == ".mat":
        from matio import load_from_mat

        yield list(_mat_variables(load_from_mat(str(path))))
        return
    import h5py

    found: list[_Variable] = []
    with h5py.File(path) as file:

        def collect(name: str, node: Any) -> None:
            if isinstance(node, h5py.Dataset) and node.shape is not None:
                found.append(_Variable(name, node, {**file.attrs, **node.parent.attrs, **node.attrs}))

        file.visititems(collect)
        yield found


def _mat_variables(variables: Mapping[str, Any], prefix: str = "") -> Iterator[_Variable]:
    for name, values in variables.items():
        if not isinstance(values, np.ndarray):
            continue
        if values.dtype.names and values.size == 1:
            fields = {key: values[key].item() for key in values.dtype.names}
            yield from _mat_variables(fields, f"{prefix}{name}/")
        else:
            yield _Variable(prefix + name, values)


def _is_matrix(values: Any) -> bool:
    shape = values.shape
    return values.dtype.kind in "fiu" and len(shape) == 2 and shape[1] >= MIN_SAMPLES


def _number(facts: Mapping[str, Any], name: str) -> float | None:
    value = np.asarray(facts.get(name, np.nan))
    is_positive = value.size == 1 and value.dtype.kind in "fiu" and 0 < value.item() < np.inf
    return float(value.item()) if is_positive else None


def _text(value: Any) -> str:
    item = np.asarray(value).ravel()[0]
    return item.decode(errors="replace") if isinstance(item, bytes) else str(item)


def _template(name: str, facts: Mapping[str, Any]) -> Signal:
    known: dict[str, Any] = {
        "sample_rate_hz": next(filter(None, (_number(facts, key) for key in _RATE_NAMES)), None),
        "shaft_rpm": _number(facts, "shaft_rpm") or _number(facts, "rpm"),
        "unit": known_unit(_text(facts.get("unit", facts.get("units", "")))),
    }
    sources = {key: Source(Origin.FILE) for key, value in known.items() if value}
    return Signal(name, np.empty(0), **known, sources=sources)


def _times(
    path: Path, variables: list[_Variable], facts: Mapping[str, Any], rows: int, interval_s: float | None
) -> tuple[Array, str]:
    if interval_s is not None:
        return np.arange(rows) * interval_s, f"the stated interval of {interval_s:g} s"
    for variable in variables:
        words = column_key(variable.name.rpartition("/")[2]).split("_")
        unit = _text(variable.attributes.get("unit", variable.attributes.get("units", words[-1])))
        is_time = bool({"time", "times", "t", "elapsed", "hours", "days"} & set(words))
        if is_time and unit in SECONDS_IN and variable.values.size == rows:
            time_s = np.asarray(variable.values, dtype=float).ravel() * SECONDS_IN[unit]
            if not np.isfinite(time_s).all():
                raise ReadError(f"“{variable.name}” has a missing time. Fill it in, or give the interval.")
            return time_s, f"the variable “{variable.name}”"
    if stored_s := _number(facts, "interval_s"):
        return np.arange(rows) * stored_s, f"the file's interval of {stored_s:g} s"
    raise SettingError(
        f"{path.name} does not say when its rows were taken. Give the interval between snapshots "
        "(--interval SECONDS), or store a vector named time_s beside them.",
        "interval_s",
    )
