"""MATLAB files: v4, v5 to v7, and v7.3."""

from __future__ import annotations

import struct
import warnings
from pathlib import Path
from typing import Any

import numpy as np

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.readers.content import Content, Hints
from bdx_desktop.readers.formats.hdf5 import audit, is_hdf5, open_hdf5
from bdx_desktop.readers.formats.mat_structure import check_v4, check_v5
from bdx_desktop.readers.formats.variables import Table, collect

# The loaders warn of MATLAB objects' display formats. A filter around each call would race between threads.
warnings.filterwarnings("ignore", module=rf"matio\b|scipy\.io\.matlab\b|{__name__}$")


def is_mat(head: bytes) -> bool:
    if head[124:128] in (b"\0\1IM", b"\1\0MI", b"\0\2IM", b"\2\0MI") or head.startswith(
        (b"MATLAB 5.0", b"MATLAB 7.3")
    ):
        return True
    return _v4_byte_order(head) is not None


def read_mat(path: Path, hints: Hints, progress: Progress) -> Content:
    variables, version = load_mat(path)
    return collect(variables, Content(f"MAT {version}"))


def load_mat(path: Path) -> tuple[dict[str, Any], str]:
    """The file's variables as nested dictionaries, lists, tables and arrays, and its version."""
    version, has_objects = _checked_version(path)
    if has_objects or version == "v7.3":
        from matio import load_from_mat

        variables = load_from_mat(path, add_table_attrs=True)
    else:
        # scipy knows no tables, but loads sooner, and reads the UTF-8 text that mat-io fails on.
        from scipy.io import loadmat

        with path.open("rb") as file:
            variables = loadmat(file)
    return {name: _plain(value) for name, value in variables.items() if not name.startswith("__")}, version


def _v4_byte_order(head: bytes) -> str | None:
    """A v4 file has no signature, so its first variable's header has to serve as one."""
    for order, machine in (("<", 0), (">", 1)):
        if len(head) > 21:
            kind, _, _, imaginary, name_bytes = struct.unpack_from(f"{order}5I", head)
            name = head[20 : 20 + name_bytes]
            plausible = (
                kind // 100 == 10 * machine and kind % 100 <= 52 and imaginary < 2 and 1 < name_bytes < 256
            )
            if plausible and name[:1].isalpha() and name.endswith(b"\0"):
                return order
    return None


def _checked_version(path: Path) -> tuple[str, bool]:
    """The version, and whether the file has a store of objects such as tables."""
    with path.open("rb") as file:
        head = file.read(1024)
    if order := _v4_byte_order(head):
        check_v4(path, order)
        return "v4", False
    if not is_hdf5(head):
        return "v5", check_v5(path)
    with open_hdf5(path) as hdf5:
        objects, outside = audit(hdf5, path)
    if outside:
        raise ReadError(f"{outside[0]} is a link to another file, which BDX does not follow. Open that file.")
    return "v7.3", "#subsystem#" in objects


def _plain(value: Any) -> Any:
    if type(value).__name__ == "DataFrame":
        columns = {str(name): column.to_numpy() for name, column in value.items()}
        units = [str(unit) for unit in value.attrs.get("VariableUnits") or value.attrs.get("varUnits") or []]
        if len(units) != len(columns):
            # A variable of several columns has one unit for them all.
            units = units * len(columns) if len(set(units)) == 1 else []
        if value.index.dtype.kind in "mM":
            return Table({str(value.index.name or "Time"): value.index.to_numpy(), **columns}, ["", *units])
        return Table(columns, units)
    if not isinstance(value, np.ndarray):
        return None
    if value.dtype.names:
        structs = [
            {name: _plain(item[name]) for name in value.dtype.names} for item in value.ravel(order="F")
        ]
        return structs[0] if len(structs) == 1 else structs
    if value.dtype == object:
        return [_plain(item) for item in value.ravel(order="F")]
    return value
