"""Bearing lists: the bundled table, and users' own."""

from __future__ import annotations

import csv
import io
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.errors import ReadError, SettingError
from bdx_desktop.locations import RESOURCES_DIR
from bdx_desktop.readers.decoding import decode
from bdx_desktop.readers.failures import reading
from bdx_desktop.readers.tables import number_at, read_known_columns

if TYPE_CHECKING:
    import pandas as pd

_HEADINGS = {
    "designation": ("designation", "bearing", "name", "model", "part number", "part no"),
    "maker": ("maker", "manufacturer", "make", "brand"),
    "kind": ("type", "kind"),
    "source": ("source", "primary source"),
    "bpfo": ("bpfo",),
    "bpfi": ("bpfi",),
    "bsf": ("bsf", "bsf spin"),
    "ftf": ("ftf",),
    "elements": ("elements", "elements per row", "rolling elements", "balls", "rollers", "n", "z"),
    "element_diameter": (
        "element diameter mm",
        "element d mm",
        "element diameter",
        "ball diameter mm",
        "ball diameter",
        "bd",
    ),
    "pitch_diameter": ("pitch diameter mm", "pitch d mm", "pitch diameter", "pd"),
    "contact": ("contact deg", "contact angle deg", "contact angle", "angle"),
}
_ORDERS = ("bpfo", "bpfi", "bsf", "ftf")
SAVED_COLUMNS = ("designation", "maker", "type", *_ORDERS, "source")
_GEOMETRY = ("elements", "element_diameter", "pitch_diameter")


@cache
def bundled_bearings() -> tuple[Bearing, ...]:
    return read_saved_bearings(RESOURCES_DIR / "bearings.csv")


def bundled_bearing(designation: str) -> Bearing:
    return next(bearing for bearing in bundled_bearings() if bearing.designation == designation)


def read_saved_bearings(path: Path) -> tuple[Bearing, ...]:
    """A list that the product wrote needs no pandas. One that a spreadsheet saved again is like any other."""
    if not path.stat().st_size:
        return ()
    with reading(path):
        rows = csv.DictReader(io.StringIO(decode(path.read_bytes()), newline=""))
        if {*(rows.fieldnames or ())} >= {*SAVED_COLUMNS}:
            return tuple(_saved_bearing(row, rows.line_num) for row in rows)
    return tuple(read_bearing_list(path))


def _saved_bearing(row: dict[str, str], line: int) -> Bearing:
    if None not in (*row, *row.values()):
        with suppress(ValueError, SettingError):
            bpfo, bpfi, bsf, ftf = (float(row[order]) for order in _ORDERS)
            return Bearing(bpfo, bpfi, bsf, ftf, row["designation"], row["maker"], row["type"], row["source"])
    raise ReadError(f"line {line} does not give a bearing and its four fault orders.")


def read_bearing_list(path: Path) -> list[Bearing]:
    """Each row gives a designation, and either four orders or the geometry."""
    table, columns = read_known_columns(path, _HEADINGS)
    if "designation" not in columns or not (columns.keys() >= {*_ORDERS} or columns.keys() >= {*_GEOMETRY}):
        raise ReadError(
            f"{path.name} is not a bearing list. It needs a “designation” column, and either bpfo, bpfi, "
            "bsf and ftf, or elements, element_diameter_mm and pitch_diameter_mm. "
            f"Its headings: {', '.join(table.columns)}."
        )
    if table.empty:
        raise ReadError(f"{path.name} lists no bearings. Add a row for each below the headings.")
    bearings = []
    for line in table.index:
        try:
            bearings.append(_bearing(table, line, columns))
        except SettingError as error:
            raise ReadError(f"{path.name}, line {line}: {error}") from error
    return bearings


def _bearing(table: pd.DataFrame, line: int, columns: dict[str, str]) -> Bearing:
    def filled(*keys: str) -> list[float]:
        found = (number_at(table, line, columns[key]) for key in keys if key in columns)
        return [number for number in found if number is not None]

    def text(key: str) -> str:
        return table.at[line, columns[key]] if key in columns else ""

    if not text("designation"):
        raise SettingError("The designation is empty.")
    if len(orders := filled(*_ORDERS)) == len(_ORDERS):
        bearing = Bearing(orders[0], orders[1], orders[2], orders[3], source=table.attrs["name"])
    elif len(geometry := filled(*_GEOMETRY)) == len(_GEOMETRY) and geometry[0].is_integer():
        bearing = Bearing.from_geometry(int(geometry[0]), geometry[1], geometry[2], *filled("contact"))
    else:
        raise SettingError("Give all four orders, or a whole number of elements and both diameters.")
    return replace(
        bearing,
        designation=text("designation"),
        maker=text("maker"),
        kind=text("kind"),
        source=text("source") or bearing.source,
    )
