"""A list of runs to learn from, each with how it ended."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from bdx_desktop.domain.errors import BdxError, ReadError, SettingError
from bdx_desktop.domain.run import NO_RUN_SETTINGS, RunSettings
from bdx_desktop.domain.signal import Settings
from bdx_desktop.domain.tuning import MAX_LISTED
from bdx_desktop.readers.headings import HERTZ_PER, SECONDS_PER, heading_unit, unit_key
from bdx_desktop.readers.tables import column_key, number_at, read_known_columns

if TYPE_CHECKING:
    import pandas as pd

_HEADINGS = {
    "path": ("path", "file", "folder", "run"),
    "failed": ("failed", "failure", "ran to failure"),
    "interval": ("interval_s", "interval", "interval_min", "interval_h", "interval_hours", "interval_days"),
    "channel": ("channel",),
    "rate": ("sample_rate_hz", "sample rate"),
    "onset": ("onset", "fpt", "fpt_index"),
    "end": ("end", "end_index"),
}
_ANSWERS = dict.fromkeys(("yes", "y", "true", "1", "1.0", "failed", "ja", "oui", "wahr"), True)
_ANSWERS |= dict.fromkeys(("no", "n", "false", "0", "0.0", "survived", "nein", "non", "falsch"), False)


@dataclass(frozen=True)
class ListedRun:
    """A row with an `error` has nothing but its file."""

    file: str
    path: Path
    failed: bool = False
    settings: RunSettings = NO_RUN_SETTINGS
    onset_index: int | None = None
    end_index: int | None = None
    error: str = ""


def read_run_list(path: Path) -> list[ListedRun]:
    table, columns = read_known_columns(path, _HEADINGS)
    for needed in ("path", "failed"):
        if needed not in columns:
            raise ReadError(
                f"{path.name} has no “{needed}” column. Its headings: {', '.join(table.columns)}. "
                "It needs path and failed (yes or no), and interval_s for runs that carry no times."
            )
    if not 0 < len(table) <= MAX_LISTED:
        raise ReadError(f"{path.name} lists {len(table):,} runs. List from 1 to {MAX_LISTED}, one a row.")
    return [_row(path, table, line, columns) for line in table.index]


def _row(listing: Path, table: pd.DataFrame, line: int, columns: dict[str, str]) -> ListedRun:
    cells = {key: table.at[line, heading] for key, heading in columns.items()}
    file = cells["path"]
    path = listing.parent / Path(file.replace("\\", "/")).expanduser()

    def number(key: str, units: dict[str, float]) -> float | None:
        value = number_at(table, line, columns[key]) if key in columns else None
        heading = columns.get(key, "")
        # Elsewhere a trailing “h” may mean horizontal.
        unit = "h" if column_key(heading) == "interval_h" else unit_key(heading_unit(heading))
        if value is not None and unit and unit not in units:
            raise SettingError(f"“{columns[key]}” is in a unit that does not fit it.")
        return value and value * units.get(unit, 1.0)

    def index(key: str) -> int | None:
        value = number(key, {})
        if value is not None and not (value >= 0 and float(value).is_integer()):
            raise SettingError(f"“{columns[key]}” must be the number of a reading, counted from 0.")
        return None if value is None else int(value)

    try:
        if not file:
            raise SettingError("It names no run.")
        if (failed := _ANSWERS.get(cells["failed"].casefold())) is None:
            raise SettingError(
                f"“{columns['failed']}” is “{cells['failed']}”. Write yes if the run ended in failure, "
                "and no if the bearing was still running."
            )
        settings = RunSettings(
            channel=cells.get("channel") or None,
            interval_s=number("interval", SECONDS_PER),
            signal=Settings(sample_rate_hz=number("rate", HERTZ_PER)),
        )
        return ListedRun(file, path, failed, settings, index("onset"), index("end"))
    except SettingError as error:
        return ListedRun(file, path, error=f"{listing.name}, line {line}: {error}")
    except BdxError as error:
        return ListedRun(file, path, error=str(error))
