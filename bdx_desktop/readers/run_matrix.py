"""A run kept as an HDF5 or MAT matrix with a row for each snapshot."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bdx_desktop.domain.errors import ReadError, SettingError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.run import Run, RunSettings, Snapshot
from bdx_desktop.domain.signal import Array, Recording, Signal
from bdx_desktop.dsp.indicators import MIN_SAMPLES, measure
from bdx_desktop.readers.channels import find_channels
from bdx_desktop.readers.content import NO_HINTS, Content, Scope
from bdx_desktop.readers.failures import reading
from bdx_desktop.readers.formats import hdf5, mat
from bdx_desktop.readers.formats.mat_structure import check_v5
from bdx_desktop.readers.formats.variables import Annotated, collect
from bdx_desktop.readers.run_builder import MAX_READINGS, Reading, assemble, each_read
from bdx_desktop.readers.run_names import SECONDS_IN
from bdx_desktop.readers.run_rows import StoredRows
from bdx_desktop.readers.tables import column_key

_TIME_WORDS = frozenset({"time", "times", "t", "elapsed", "hours", "days"})
_USUAL_SENSORS, _MOST_SENSORS = 32, 64
_LONGEST_USUAL_SNAPSHOT = 2**16
MOST_BYTES_HELD = 2**25


def is_matrix_format(head: bytes) -> bool:
    return mat.is_mat(head) or hdf5.is_hdf5(head)


def has_many_rows(path: Path, head: bytes) -> bool:
    """Whether a matrix has more rows than a recording has sensors; no values are loaded."""
    if hdf5.is_hdf5(head):
        with hdf5.open_hdf5(path) as file:
            shapes = [getattr(item, "shape", None) or () for item in hdf5.audit(file, path)[0].values()]
    else:
        from scipy.io import whosmat

        # A v4 file starts with a small number, and later ones with text.
        if 0 not in head[:4]:
            check_v5(path)
        shapes = [shape for _, shape, _ in whosmat(str(path))]
    # MATLAB's HDF5 files store rows as columns.
    way = -1 if mat.is_mat(head) and hdf5.is_hdf5(head) else 1
    matrices = [shape[::way] for shape in shapes if _is_matrix(shape[::way])]
    return any(
        shape[0] > (_MOST_SENSORS if max(shape[1:]) > _LONGEST_USUAL_SNAPSHOT else _USUAL_SENSORS)
        for shape in matrices
    )


def read_matrix(
    path: Path, head: bytes, settings: RunSettings, progress: Progress
) -> Iterator[Callable[[], Run]]:
    """After each row, yields a function that gives the run so far."""
    with reading(path):
        tree = (
            mat.load_mat(path)
            if mat.is_mat(head)
            else hdf5.load_hdf5(path, progress.part(0, 0.1), partial(_value_of, path))
        )[0]
        arrays = dict(_arrays(tree, ()))
        matrices = {"/".join(scope): scope for scope, each in arrays.items() if _is_matrix(each.value.shape)}
        if not matrices:
            raise ReadError(
                f"it has no matrix with a row of at least {MIN_SAMPLES} samples for each snapshot. "
                "If it is one snapshot of many, open their folder."
            )
        names = Recording(path.name, tuple(Signal(name, np.empty(0)) for name in matrices))
        channel = names.channel(settings.channel).name if settings.channel else next(iter(matrices))
        rows = arrays[matrices[channel]].value
        if len(rows) > MAX_READINGS:
            raise ReadError(f"“{channel}” has over {MAX_READINGS:,} rows. A run has one row a snapshot.")
        time_s, timed_by = _times(path, arrays, matrices[channel], settings.interval_s)
        content = collect(_with_first_row_of(tree, matrices[channel]), Content(""))
        described = [*find_channels(content, NO_HINTS).signals.values(), Signal("", rows[0])][0]
        template = replace(described, name=channel, notes=()).with_settings(settings.signal)

    def load(row: int) -> Recording:
        with reading(path) if isinstance(rows, StoredRows) else nullcontext():
            samples = rows[row] if rows.dtype.kind == "f" else rows[row].astype(np.float64)
        return Recording(f"{path.name}, reading {row}", (replace(template, samples=samples),))

    def read(row: int) -> Reading:
        snapshot = Snapshot(f"reading {row}", partial(load, row))
        return Reading(float(time_s[row]), snapshot, measure(snapshot.signal().samples))

    readings: list[Reading] = []
    so_far = partial(
        assemble, path.stem, readings, template, channels=tuple(matrices), timed_by=timed_by, path=path
    )
    for each in each_read(read, range(len(rows)), 8 * rows.shape[1]):
        progress.part(0.1, 1).report(len(readings) / len(rows), f"Reading {path.name}")
        readings.append(each)
        yield so_far


def _value_of(path: Path, dataset: Any) -> Any:
    is_large = _is_matrix(dataset.shape) and dataset.dtype.kind in "fiu" and dataset.nbytes > MOST_BYTES_HELD
    return StoredRows.of(path, dataset) if is_large else dataset[()]


def _is_matrix(shape: tuple[int, ...]) -> bool:
    return len(shape) == 2 and shape[0] > 0 and shape[1] >= MIN_SAMPLES


def _arrays(group: Mapping[str, Any], scope: Scope) -> Iterator[tuple[Scope, Annotated]]:
    """Every array of real numbers, attributes included."""
    for name, item in group.items():
        value, attributes = (item.value, item.attributes) if isinstance(item, Annotated) else (item, {})
        if isinstance(value, Mapping):
            yield from _arrays(value, (*scope, name))
        elif isinstance(value, StoredRows):
            yield (*scope, name), item
            yield from _arrays(attributes, (*scope, name))
        elif isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "fiu":
            # MATLAB stores a vector as a matrix of one row.
            value = np.asarray(value)
            is_vector = value.ndim == 2 and len(value) == 1 and bool(_TIME_WORDS & _words(name))
            yield (*scope, name), Annotated(value[0] if is_vector else value, attributes)
            yield from _arrays(attributes, (*scope, name))


def _with_first_row_of(group: Mapping[str, Any], chosen: Scope) -> dict[str, Any]:
    """The file as if it held one snapshot, so that its rate and unit are found as a recording's are."""
    kept: dict[str, Any] = {}
    for name, item in group.items():
        value = item.value if isinstance(item, Annotated) else item
        if (name,) == chosen:
            kept[name] = replace(item, value=value[0]) if isinstance(item, Annotated) else value[0]
        elif isinstance(item, Mapping):
            kept[name] = _with_first_row_of(item, chosen[1:] if chosen[:1] == (name,) else ())
        elif not isinstance(value, list) and np.size(value) == 1 and name != "interval_s":
            kept[name] = item
    return kept


def _words(name: str) -> set[str]:
    return set(column_key(name).split("_"))


def _times(
    path: Path, arrays: Mapping[Scope, Annotated], matrix: Scope, interval_s: float | None
) -> tuple[Array, str]:
    rows = len(arrays[matrix].value)
    if interval_s is not None:
        return np.arange(rows) * interval_s, f"the stated interval of {interval_s:g} s"
    for scope, each in arrays.items():
        name = column_key(scope[-1])
        unit = each.attributes.get("unit", each.attributes.get("units", name.split("_")[-1]))
        unit_s = SECONDS_IN.get(unit.decode(errors="replace") if isinstance(unit, bytes) else str(unit))
        if unit_s and _TIME_WORDS & _words(name) and each.value.size == rows:
            if not np.isfinite(each.value).all():
                raise ReadError(f"“{scope[-1]}” has a missing time. Fill it in, or give the interval.")
            return each.value.ravel() * unit_s, f"the variable “{scope[-1]}”"
        if name == "interval_s" and each.value.size == 1 and 0 < (step_s := each.value.item()) < np.inf:
            return np.arange(rows) * float(step_s), f"the file's interval of {step_s:g} s"
    raise SettingError(
        f"{path.name} does not say when its rows were taken. Give the interval between snapshots, "
        "or store a vector named time_s beside them.",
        "interval_s",
    )
