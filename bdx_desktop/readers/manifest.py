"""A list of recordings with their settings, one row per channel."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.errors import BdxError, ReadError, SettingError
from bdx_desktop.domain.signal import NO_SETTINGS, Settings
from bdx_desktop.readers.headings import HERTZ_PER, RPM_PER, heading_unit, unit_key, vibration_unit
from bdx_desktop.readers.tables import column_key, number_at, read_known_columns

if TYPE_CHECKING:
    import pandas as pd

_HEADINGS = {
    "file": ("file", "path", "filename", "file path", "recording"),
    "channel": ("channel",),
    "sample_rate_hz": ("sample_rate_hz", "sample rate", "sampling rate hz", "sampling rate", "fs", "fs hz"),
    "shaft_rpm": ("shaft_rpm", "rpm", "speed rpm", "shaft speed rpm", "shaft speed", "speed"),
    "unit": ("unit", "units"),
    "sensitivity": ("sensitivity",),
    **{order: (order,) for order in ("bpfo", "bpfi", "bsf", "ftf")},
}
_CONVERSIONS = {"sample_rate_hz": HERTZ_PER, "shaft_rpm": RPM_PER}


@dataclass(frozen=True)
class ManifestRow:
    """`extra` holds the other columns under lower-case keys. A row with an `error` has no settings."""

    file: str
    path: Path
    channel: str | None = None
    settings: Settings = NO_SETTINGS
    extra: dict[str, str] = field(default_factory=dict)
    error: str = ""


def read_manifest(path: Path | str) -> list[ManifestRow]:
    path = Path(path)
    table, columns = read_known_columns(path, _HEADINGS)
    if "file" not in columns:
        raise ReadError(
            f"{path.name} has no “file” column. Its headings: {', '.join(table.columns)}. "
            "Add a column of recordings' paths."
        )
    if table.empty:
        raise ReadError(f"{path.name} lists no recordings. Add a row for each below the headings.")
    return [_row(path, table, line, columns) for line in table.index]


def _row(manifest: Path, table: pd.DataFrame, line: int, columns: dict[str, str]) -> ManifestRow:
    cells = dict(table.loc[line])
    file = cells[columns["file"]]
    extra = {column_key(name): cell for name, cell in cells.items() if name not in columns.values()}
    settings, error = NO_SETTINGS, ""
    try:
        if not file:
            raise SettingError("It names no file.")
        settings = _settings(table, line, columns)
    except SettingError as failure:
        error = f"{manifest.name}, line {line}: {failure}"
    except BdxError as failure:
        error = str(failure)
    path = manifest.parent / Path(file.replace("\\", "/")).expanduser()
    return ManifestRow(file, path, cells.get(columns.get("channel")) or None, settings, extra, error)


def _settings(table: pd.DataFrame, line: int, columns: dict[str, str]) -> Settings:
    def number(key: str) -> float | None:
        value = number_at(table, line, columns[key]) if key in columns else None
        unit = unit_key(heading_unit(columns.get(key, "")))
        if value is None or not unit or key not in _CONVERSIONS:
            return value
        if unit not in _CONVERSIONS[key]:
            raise SettingError(f"“{columns[key]}” is in a unit that does not fit it.", key)
        return value * _CONVERSIONS[key][unit]

    orders = [order for key in ("bpfo", "bpfi", "bsf", "ftf") if (order := number(key)) is not None]
    if 0 < len(orders) < 4:
        raise SettingError("Give all four of bpfo, bpfi, bsf and ftf, or none.", "bearing")
    return Settings(
        sample_rate_hz=number("sample_rate_hz"),
        shaft_rpm=number("shaft_rpm"),
        sensitivity=number("sensitivity"),
        unit=vibration_unit(table.at[line, columns["unit"]]) if "unit" in columns else None,
        bearing=Bearing(orders[0], orders[1], orders[2], orders[3], source=f"orders in {table.attrs['name']}")
        if orders
        else None,
    )
