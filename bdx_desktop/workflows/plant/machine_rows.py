"""What the rows of a machine list say, whatever its headings and units."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.errors import ReadError, SettingError
from bdx_desktop.domain.machine import MACHINE_CLASSES, MachineClass
from bdx_desktop.domain.plant import DIRECTIONS, name_key
from bdx_desktop.readers.headings import HERTZ_PER, RPM_PER, heading_unit, unit_key
from bdx_desktop.readers.numbers import BLANKS
from bdx_desktop.readers.tables import column_key, number_at, read_known_columns

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 20_000
_ORDERS = ("bpfo", "bpfi", "bsf", "ftf")
_HEADINGS = {
    "area": ("area", "plant area", "section"),
    "machine": ("machine", "machine name", "asset", "equipment"),
    "point": ("point", "point name", "measuring point", "measurement point"),
    "direction": ("direction", "axis", "orientation"),
    "bearing": ("bearing", "bearing number", "bearing type", "designation"),
    "rpm": ("rpm", "shaft rpm", "speed rpm", "shaft speed rpm", "shaft speed", "speed"),
    "power": ("power kw", "power hp", "power", "rated power", "kw", "hp"),
    "group": ("group", "power group", "iso group", "machine group"),
    "support": ("support", "foundation", "mounting"),
    "rate": ("sample rate hz", "sample rate", "sampling rate hz", "sampling rate", "fs"),
    "unit": ("unit", "units"),
    "sensitivity": ("sensitivity mv g", "sensitivity v g", "sensitivity", "sensor sensitivity"),
    "channel": ("channel",),
    "round": ("interval days", "round days", "days between readings", "interval"),
    **{order: (order,) for order in _ORDERS},
}
_FACTORS = {"rpm": RPM_PER, "rate": HERTZ_PER}
_NAMED_UNITS = {
    "power": {"kw": 1.0, "hp": 0.7457, "mw": 1000.0, "w": 0.001},
    "round": {"days": 1.0, "d": 1.0, "weeks": 7.0, "months": 30.0, "hours": 1 / 24, "h": 1 / 24},
}
_RAW_PER_G = {"mvg": "mV", "vg": "V", "countsg": "counts"}
_NAME_WORDS = {"rated", "power", "interval", "round", "between", "readings", "sensor", "sensitivity", "per"}
_EXAMPLES = {"power": "Power (kW)", "round": "Interval (days)"}
_SMALLEST_KW, _LARGE_KW = 15.0, 300.0


@dataclass(frozen=True)
class Row:
    """`shares_name` says that other rows give this point in other directions."""

    table: pd.DataFrame
    line: int
    columns: dict[str, str]
    cells: dict[str, str]
    area: str = ""
    machine: str = ""
    shares_name: bool = False

    def text(self, key: str) -> str:
        cell = self.cells.get(key, "")
        return "" if cell.lower() in BLANKS and key not in ("area", "machine", "point") else cell

    def number(self, key: str) -> float | None:
        """In rpm, Hz, kW or days, whatever unit the heading names."""
        if not self.text(key) or (value := number_at(self.table, self.line, self.columns[key])) is None:
            return None
        heading = self.columns[key]
        if key in _NAMED_UNITS:
            unit = _unit_in(heading)
            if unit not in _NAMED_UNITS[key]:
                raise SettingError(f"“{heading}” gives no clear unit. Name the column “{_EXAMPLES[key]}”.")
            return value * _NAMED_UNITS[key][unit]
        if key in _FACTORS and (unit := unit_key(heading_unit(heading))):
            if unit not in _FACTORS[key]:
                raise SettingError(f"“{heading}” is in a unit that does not fit it.")
            return value * _FACTORS[key][unit]
        return value


def _unit_in(heading: str) -> str:
    """All that is not the column's name, run together."""
    return "".join(word for word in column_key(heading).split("_") if word not in _NAME_WORDS)


def read_rows(path: Path) -> list[Row]:
    table, columns = read_known_columns(path, _HEADINGS)
    if missing := [key for key in ("machine", "point") if key not in columns]:
        raise ReadError(
            f"{path.name} has no “{missing[0]}” column. Its headings: {', '.join(table.columns)}. "
            "A machine list has a row for each point, under Machine and Point."
        )
    if not 0 < len(table) <= MAX_ROWS:
        raise ReadError(f"{path.name} has {len(table):,} rows. A machine list takes from 1 to {MAX_ROWS:,}.")
    rows, area, machine = [], "", ""
    for line, *cells in zip(table.index, *(table[each] for each in columns.values()), strict=True):
        row = Row(table, line, columns, dict(zip(columns, cells, strict=True)))
        # Merged cells leave the machine's name and area on its first row only.
        if row.text("machine") and (row.text("area") or name_key(row.text("machine")) != name_key(machine)):
            area, machine = row.text("area"), row.text("machine")
        rows.append(replace(row, area=area, machine=machine))
    places = [(row.area, row.machine, name_key(row.text("point"))) for row in rows]
    directions = Counter(
        place for place, _ in set(zip(places, (row.text("direction") for row in rows), strict=True))
    )
    return [replace(row, shares_name=directions[place] > 1) for row, place in zip(rows, places, strict=True)]


def direction_of(text: str) -> str:
    return next((each for each in DIRECTIONS if text and each.startswith(text.lower().rstrip("."))), text)


def sensitivity_unit_of(row: Row, unit: str | None) -> str:
    heading = row.columns["sensitivity"]
    if (written := _unit_in(heading)) in _RAW_PER_G:
        return _RAW_PER_G[written]
    if unit and unit in _RAW_PER_G.values() and not written:
        return unit
    raise SettingError(f"“{heading}” gives no unit per g. Name the column “Sensitivity (mV/g)”.")


def bearing_of(row: Row, find: Callable[[str], Bearing], remarks: list[str]) -> Bearing | None:
    designation = row.text("bearing")
    orders = [each for key in _ORDERS if (each := row.number(key)) is not None]
    if len(orders) == len(_ORDERS):
        bpfo, bpfi, bsf, ftf = orders
        return Bearing(bpfo, bpfi, bsf, ftf, designation, source=f"orders in {row.table.attrs['name']}")
    if orders:
        raise SettingError("Give all four of BPFO, BPFI, BSF and FTF, or none.")
    try:
        return find(designation.removesuffix(".0")) if designation else None
    except SettingError:
        remarks.append(
            f"The bearing table has no “{designation}”, so its points were given no bearing. Add it to the "
            "table, or add BPFO, BPFI, BSF and FTF columns, and import the list again."
        )
        return None


def machine_class_of(row: Row, name: str, remarks: list[str]) -> MachineClass | None:
    power_kw, support = row.number("power"), column_key(unicodedata.normalize("NFKC", row.text("support")))
    group = row.text("group").lower().removeprefix("group").strip()
    if not group and power_kw is not None:
        group = "1" if power_kw > _LARGE_KW else "2" if power_kw >= _SMALLEST_KW else "small"
    key = next(
        (each for each in MACHINE_CLASSES if support and each.startswith(f"{group[:1]}-{support}")), None
    )
    if group == "small":
        remarks.append(f"{name} is below {_SMALLEST_KW:g} kW. Give it its own zone limits to get a zone.")
    elif (group or support) and not key:
        remarks.append(
            f"{name} has no zone limits: they need its power or group (1, 2) and support (rigid, flexible)."
        )
    return MACHINE_CLASSES[key] if key else None
