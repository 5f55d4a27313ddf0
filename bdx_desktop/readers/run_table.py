"""A run kept as a table of overall values."""

from __future__ import annotations

import re
import unicodedata
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bdx_desktop.domain.errors import ReadError, SettingError
from bdx_desktop.domain.run import ChannelNeeded, Run, RunSettings
from bdx_desktop.domain.signal import Array
from bdx_desktop.domain.units import known_unit
from bdx_desktop.readers.dates import is_moment, readings
from bdx_desktop.readers.formats.tdms import is_tdms
from bdx_desktop.readers.formats.uff import is_uff
from bdx_desktop.readers.formats.wav import is_wav
from bdx_desktop.readers.formats.xlsx import is_workbook
from bdx_desktop.readers.run_builder import MAX_READINGS
from bdx_desktop.readers.run_names import SECONDS_IN, UNIX_EPOCH
from bdx_desktop.readers.tables import column_key, dates, find_column, holds_numbers, numbers, read_table

if TYPE_CHECKING:
    import pandas as pd

_LEVEL = re.compile(r"rms|overall|(?<![a-z])oa(?![a-z])")
_COMPANIONS = {"peak": re.compile(r"peak|(?<![a-z])pk(?![a-z])"), "kurtosis": re.compile(r"kurt")}
_CLOCK_ONLY = re.compile(r"\d+:\d\d")
_TIME_WORDS = frozenset({"time", "t", "date", "datetime", "timestamp", "elapsed", "age", "runtime", "when"})
_NOT_MEASURED = frozenset({"alarm", "alert", "limit", "threshold", "baseline", "status", "unit"})
_SMALL_WORKBOOK_BYTES = 2**19
_SMALL_TABLE_BYTES = 2**23
_SPREADSHEET_EPOCH = datetime(1899, 12, 30)
_SPREADSHEET_DAYS = (25_000, 75_000)
_UNIX_SECONDS = (5e8, 5e9)


def is_trend_table(path: Path, head: bytes) -> bool:
    """Reading a whole waveform as a table is slow, so only files whose start names a level are tried."""
    if is_workbook(head):
        may_be = path.stat().st_size < _SMALL_WORKBOOK_BYTES
    elif is_wav(head) or is_tdms(head) or is_uff(head):
        may_be = False
    else:
        may_be = bool(_LEVEL.search(head.replace(b"\0", b"").decode("latin-1").casefold()))
    if not may_be or path.stat().st_size > _SMALL_TABLE_BYTES:
        return False
    table = read_table(path)
    return any((numbers(table, heading) >= 0).any() for heading in _level_columns(table))


def read_trend_table(path: Path, settings: RunSettings) -> Run:
    table = read_table(path)
    if len(table) > MAX_READINGS:
        raise ReadError(
            f"{path.name} has over {MAX_READINGS:,} rows. Keep fewer readings, such as one an hour."
        )
    if table.empty:
        raise ReadError(f"{path.name} has headings, but no readings.")
    table, point, points = _one_point(table, path, settings.channel)
    channels = _level_columns(table)
    if not channels:
        raise ReadError(
            f"{path.name} has no RMS column, so it is not a trend table. A run is a folder of snapshots, an "
            "HDF5 or MAT file with a row for each snapshot, or a table with a time column and an RMS column."
        )
    channel = _chosen(channels, None if point else settings.channel, path)
    indicators = {"rms": _levels(table, channel, path)}
    for name, pattern in _COMPANIONS.items():
        if heading := _companion(table, pattern, channel, channels):
            indicators[name] = numbers(table, heading)

    if settings.interval_s is None:
        time_s, started_at, timed_by = _times(table, path, channels)
    else:
        time_s, started_at = np.arange(len(table)) * settings.interval_s, None
        timed_by = f"the stated interval of {settings.interval_s:g} s"
    usable = np.isfinite(time_s) & np.isfinite(indicators["rms"])
    if not usable.any():
        raise ReadError(f"{path.name} has no row with both a time and a value of “{channel}”.")
    rows = np.flatnonzero(np.isfinite(time_s))
    rows = rows[np.argsort(time_s[rows], kind="stable")]
    lines = ", ".join(map(str, table.index[~usable][:5]))
    return Run(
        path.stem,
        time_s[rows],
        {name: values[rows] for name, values in indicators.items()},
        unit=settings.signal.unit or _unit(channel),
        channel=point or channel,
        channels=tuple(points or channels),
        started_at=started_at,
        timed_by=timed_by,
        path=path,
        notes=(f"Rows without a time or a value, unused: {(~usable).sum()} (line {lines}).",)
        if lines
        else (),
    )


def _level_columns(table: pd.DataFrame) -> list[str]:
    levels = [str(heading) for heading in table.columns if _LEVEL.search(heading.casefold())]
    words = {heading: set(_words(heading)) for heading in levels if not _NOT_MEASURED & set(_words(heading))}
    # `rms` is the main sensor and `rms_vertical` a further one, whichever column comes first.
    return sorted(words, key=lambda heading: any(other < words[heading] for other in words.values()))


def _words(heading: str) -> list[str]:
    return column_key(heading).split("_")


def _one_point(table: pd.DataFrame, path: Path, wanted: str | None) -> tuple[pd.DataFrame, str, list[str]]:
    """A route export mixes measuring points, and their readings must never be joined into one history."""
    names = ("machine", "asset", "equipment", "bearing", "point", "location", "sensor", "channel", "axis")
    headings = [
        h for name in (*names, "direction") if (h := find_column(table, name, f"{name} id", f"{name} name"))
    ]
    headings = [heading for heading in headings if len(set(table[heading]) - {""}) > 1]
    if not headings:
        return table, "", []
    labels = table[headings].replace("", None).ffill().fillna("").agg("/".join, axis=1)
    points = list(labels.unique())
    if wanted is None:
        raise ChannelNeeded(
            f"{path.name} mixes the readings of {len(points)} points. Choose one: {', '.join(points[:12])}.",
            points,
        )
    point = _chosen(points, wanted, path)
    return table[labels == point], point, points


def _chosen(names: list[str], wanted: str | None, path: Path) -> str:
    if wanted is None:
        return names[0]
    key = column_key(wanted)
    matches = [name for name in names if column_key(name) == key] or [
        name for name in names if key in column_key(name)
    ]
    # Beside `rms_vertical`, a plain `rms` is the other direction.
    if not matches and key == "horizontal" and len(names) == 2 and "vertical" in _words(names[1]):
        return names[0]
    if len(matches) != 1:
        raise SettingError(
            f"{path.name} has no single channel “{wanted}”. It has: {', '.join(names)}.", "channel"
        )
    return matches[0]


def _levels(table: pd.DataFrame, channel: str, path: Path) -> Array:
    values = numbers(table, channel)
    if "db" in _words(channel):
        return 10 ** (values / 20)
    if (values < 0).any():
        raise ReadError(
            f"{path.name}, line {table.index[values < 0][0]}: “{channel}” is negative, which an RMS cannot "
            "be. Clear the cell, or put “dB” in the heading if the values are decibels."
        )
    return values


def _companion(table: pd.DataFrame, pattern: re.Pattern, channel: str, channels: list[str]) -> str | None:
    """The column of the same sensor: it has no word that marks another RMS column, and is no alarm limit."""
    own = set(_words(channel))
    foreign = {word for other in channels for word in _words(other)} - own
    marks = own - {word for other in channels if other != channel for word in _words(other)}
    for heading in table.columns:
        words = set(_words(heading))
        if not pattern.search(heading.casefold()) or heading in channels or not holds_numbers(table, heading):
            continue
        if not words & (foreign | _NOT_MEASURED | {"frequency", "hz"}) and (
            channel == channels[0] or words & marks
        ):
            return str(heading)
    return None


def _unit(heading: str) -> str | None:
    plain = re.sub(r"rms|overall", " ", unicodedata.normalize("NFKC", heading), flags=re.IGNORECASE).replace(
        "_s", "/s"
    )
    return next(filter(None, map(known_unit, reversed(re.split(r"[\s_()\[\],]+", plain)))), None)


def _times(table: pd.DataFrame, path: Path, channels: list[str]) -> tuple[Array, datetime | None, str]:
    """Seconds on the run's own clock, the date at their zero, and where they came from."""
    others = [str(heading) for heading in table.columns if heading not in channels]
    named = [heading for heading in others if _TIME_WORDS & set(_words(heading))]
    written = [h for h in (*named, *others[:1]) if not holds_numbers(table, h) and _holds_dates(table, h)]
    if written:
        moments = _moments(table, written)
        start = np.nanmin(moments)
        started_at = start.astype("datetime64[us]").item()
        return (moments - start) / np.timedelta64(1, "s"), started_at, f"the column “{written[0]}”"

    for heading in named:
        if table[heading].str.match(_CLOCK_ONLY).all():
            return _clock_times(table, heading, path), None, f"the column “{heading}”"
    counted = [h for h in others if h not in named and _is_duration(h)]
    for heading in (*named, *counted):
        if placed := _numeric_times(table, heading):
            return *placed, f"the column “{heading}”"
    if named:
        raise SettingError(
            f"{path.name}: the column “{named[0]}” does not say its unit. Name it time_s, time_min, time_h "
            "or time_days, or give the interval between readings.",
            "interval_s",
        )
    raise SettingError(
        f"{path.name} has no time column. Add one with dates, or one named time_s, time_h or time_days, or "
        "give the interval between readings.",
        "interval_s",
    )


def _is_duration(heading: str) -> bool:
    return any(len(word) > 2 and word in SECONDS_IN for word in _words(heading))


def _holds_dates(table: pd.DataFrame, heading: str) -> bool:
    return any(is_moment(cell) and not _CLOCK_ONLY.match(cell) for cell in table[heading].iloc[:20])


def _moments(table: pd.DataFrame, written: list[str]) -> np.ndarray:
    clock = find_column(table, "time", "time of day", "hour")
    if clock and clock not in written and table[clock].str.match(_CLOCK_ONLY).any():
        table = table.copy()
        table[written[0]] = (table[written[0]] + " " + table[clock]).str.strip()
    return dates(table, written[0])


def _clock_times(table: pd.DataFrame, heading: str, path: Path) -> Array:
    time_s = readings(list(table[heading]))[0] / np.timedelta64(1, "s")
    if (np.diff(time_s) < 0).any():
        raise ReadError(f"{path.name}: the clock in “{heading}” runs backwards. Add a date column.")
    return time_s - np.nanmin(time_s)


def _numeric_times(table: pd.DataFrame, heading: str) -> tuple[Array, datetime | None] | None:
    values = numbers(table, heading)
    if np.isnan(values).all():
        return None
    first = float(np.nanmin(values))
    words = _words(heading)
    unit_s = next((SECONDS_IN[word] for word in reversed(words) if word in SECONDS_IN), None)
    for scale in (1.0, 0.001):
        if unit_s in (None, scale) and _UNIX_SECONDS[0] < first * scale < _UNIX_SECONDS[1]:
            return (values - first) * scale, UNIX_EPOCH + timedelta(seconds=first * scale)
    if unit_s:
        return values * unit_s, None
    if "date" in "".join(words) and _SPREADSHEET_DAYS[0] < first < _SPREADSHEET_DAYS[1]:
        return (values - first) * SECONDS_IN["day"], _SPREADSHEET_EPOCH + timedelta(days=first)
    return None
