"""When each file of a folder of snapshots was taken."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.signal import Recording
from bdx_desktop.readers.run_names import Entry

_LAYOUT_INTERVALS_S = {"PRONOSTIA layout": 10.0, "XJTU-SY layout": 60.0}


@dataclass(frozen=True)
class Clock:
    """`time_s` places a file, and gives None for one that it cannot place."""

    description: str
    time_s: Callable[[Entry, Recording], float | None]
    started_at: datetime | None = None


def choose_clock(folder: Path, entries: Sequence[Entry], first: Recording, interval_s: float | None) -> Clock:
    named_start = entries[0].date
    numbers = [entry.number for entry in entries if entry.number is not None and not entry.date]
    numbered = len(set(numbers)) == len(entries)
    if interval_s is not None:
        steps = Counter(later - earlier for earlier, later in pairwise(numbers))
        # In a series that counts by one, a missing number is a missed reading.
        counts_by_one = numbered and steps[1] > 0.8 * steps.total()
        slots = dict(zip(entries, numbers if counts_by_one else range(len(entries)), strict=True))
        return Clock(
            f"the stated interval of {interval_s:g} s",
            lambda entry, _: (slots[entry] - slots[entries[0]]) * interval_s,
            named_start,
        )
    if named_start and len({entry.date for entry in entries}) == len(entries):
        return Clock("the file names", lambda entry, _: _since(named_start, entry.date), named_start)
    if all(entry.elapsed_s is not None for entry in entries) and numbered:
        return Clock("the file names", lambda entry, _: entry.elapsed_s)
    layout = first.format.rpartition(", ")[2]
    if numbered and (step_s := _LAYOUT_INTERVALS_S.get(layout)):
        return Clock(f"the {layout}, {step_s:g} s a file", lambda entry, _: (entry.number or 0) * step_s)
    if start := _naive(first.recorded_at):
        return Clock("the dates in the files", lambda _, file: _since(start, _naive(file.recorded_at)), start)
    if named_start:
        return Clock("the file names", lambda entry, _: _since(named_start, entry.date), named_start)
    raise SettingError(
        f"{folder.name}: neither the names nor the contents of its files say when they were taken. "
        "Give the interval between snapshots, or put the date in each name.",
        "interval_s",
    )


def _naive(date: datetime | None) -> datetime | None:
    return date.astimezone(UTC).replace(tzinfo=None) if date and date.tzinfo else date


def _since(start: datetime, date: datetime | None) -> float | None:
    return (date - start).total_seconds() if date else None
