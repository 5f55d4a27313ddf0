"""A run kept as a folder with a file for each snapshot."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import pairwise
from pathlib import Path

from bdx_desktop.domain.errors import ReadError, SettingError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.run import Run, RunSettings, Snapshot
from bdx_desktop.domain.signal import Recording, Settings, Signal
from bdx_desktop.dsp.indicators import MIN_SAMPLES
from bdx_desktop.readers.files import read_recording
from bdx_desktop.readers.run_builder import MAX_READINGS, Reading, assemble, measure_like
from bdx_desktop.readers.run_names import Entry, series

_LAYOUT_INTERVALS_S = {"PRONOSTIA layout": 10.0, "XJTU-SY layout": 60.0}
_DOCUMENTS = frozenset({".md", ".pdf", ".png", ".jpg", ".jpeg", ".ini", ".db", ".json", ".zip", ".docx"})
_NAMES_SHOWN = 3


@dataclass(frozen=True)
class _Clock:
    """`time_s` places a file, and gives None for one that it cannot place."""

    description: str
    time_s: Callable[[Entry, Recording], float | None]
    started_at: datetime | None = None


def read_folder(folder: Path, settings: RunSettings, progress: Progress) -> Iterator[Callable[[], Run]]:
    """After each file, yields a function that gives the run so far."""
    try:
        entries, strays = series(_files(folder), dates_matter=settings.interval_s is None)
    except (ReadError, OSError) as error:
        raise ReadError(f"Cannot read {folder.resolve().name}: {error}.") from error
    left_out = {path.name: "not part of the series" for path in strays}
    readings: dict[float, Reading] = {}
    first: Recording | None = None

    def so_far() -> Run:
        assert first is not None
        run = assemble(
            folder.resolve().name,
            readings.values(),
            followed,
            channels=tuple(signal.name for signal in first.signals),
            timed_by=clock.description,
            path=folder,
            notes=_notes(left_out),
        )
        start_s = float(run.time_s[0])
        started_at = clock.started_at and clock.started_at + timedelta(seconds=start_s)
        return replace(run, time_s=run.time_s - start_s, started_at=started_at)

    for done, entry in enumerate(entries):
        progress.report(done / len(entries), f"Reading {entry.path.name}")
        load = partial(_load, entry.path, settings.signal)
        try:
            recording = load()
            if first is None:
                followed = recording.channel(settings.channel) if settings.channel else recording.signals[0]
                clock = _choose_clock(folder, entries, recording, settings.interval_s)
                first = recording
            channel = matching_channel(recording, [signal.name for signal in first.signals], followed)
            time_s = clock.time_s(entry, recording)
            if time_s is None or time_s in readings:
                cause = "it has no time" if time_s is None else "an earlier file has the same time"
                raise ReadError(f"{entry.path.name}: {cause}.")
        except ReadError as error:
            left_out[entry.path.name] = str(error).partition(": ")[2].partition(". ")[0].rstrip(".")
        else:
            measures = measure_like(recording.signals[channel], followed)
            readings[time_s] = Reading(time_s, Snapshot(entry.path.name, load, channel), measures)
        if readings:
            yield so_far
    if len(readings) < len(entries) / 2:
        name, cause = list(left_out.items())[-1]
        raise ReadError(
            f"{folder.name}: only {len(readings)} of {len(entries)} files can be used as snapshots. "
            f"{name}: {cause}."
        )


def _files(folder: Path) -> list[Path]:
    visible = [path for path in folder.iterdir() if not path.name.startswith((".", "~$", "__"))]
    files = [path for path in visible if path.suffix.casefold() not in _DOCUMENTS and path.is_file()]
    folders = sorted(path for path in visible if path.is_dir())
    if len(files) > MAX_READINGS:
        raise ReadError(f"it holds over {MAX_READINGS:,} files. Keep a part of them in another folder")
    if len(files) < 2 and len(folders) == 1:
        return files or _files(folders[0])
    if len(files) < 2 and folders:
        raise ReadError(f"it holds folders, not snapshots. Open one bearing's, such as “{folders[0].name}”")
    if not files:
        raise ReadError("it holds no snapshot files. Open a folder with one file for each reading")
    return files


def _load(path: Path, settings: Settings) -> Recording:
    recording = read_recording(path)
    if max(len(signal.samples) for signal in recording.signals) < MIN_SAMPLES:
        raise ReadError(f"{path.name}: it has fewer than {MIN_SAMPLES} samples, too few for a waveform.")
    return recording.with_settings(settings) if settings.given() else recording


def matching_channel(recording: Recording, channels: Sequence[str], followed: Signal) -> int:
    """The same sensor: by name, or by place where instruments put a serial number in the name."""
    names = [signal.name.casefold() for signal in recording.signals]
    if followed.name.casefold() in names:
        channel = names.index(followed.name.casefold())
    elif len(names) == len(channels):
        channel = channels.index(followed.name)
    else:
        raise ReadError(f"{recording.name}: it has no channel “{followed.name}”.")
    signal = recording.signals[channel]
    convertible = signal.scale and followed.scale and signal.scale.quantity == followed.scale.quantity
    if signal.unit and followed.unit and signal.unit != followed.unit and not convertible:
        raise ReadError(f"{recording.name}: it is in {signal.unit}, and the run is in {followed.unit}.")
    return channel


def _choose_clock(
    folder: Path, entries: Sequence[Entry], first: Recording, interval_s: float | None
) -> _Clock:
    named_start = entries[0].date
    numbers = [entry.number for entry in entries if entry.number is not None and not entry.date]
    numbered = len(set(numbers)) == len(entries)
    if interval_s is not None:
        steps = Counter(later - earlier for earlier, later in pairwise(numbers))
        # In a series that counts by one, a missing number is a missed reading.
        counts_by_one = numbered and steps[1] > 0.8 * steps.total()
        slots = dict(zip(entries, numbers if counts_by_one else range(len(entries)), strict=True))
        return _Clock(
            f"the stated interval of {interval_s:g} s",
            lambda entry, _: (slots[entry] - slots[entries[0]]) * interval_s,
            named_start,
        )
    if named_start and len({entry.date for entry in entries}) == len(entries):
        return _Clock("the file names", lambda entry, _: _since(named_start, entry.date), named_start)
    if all(entry.elapsed_s is not None for entry in entries) and numbered:
        return _Clock("the file names", lambda entry, _: entry.elapsed_s)
    layout = first.format.rpartition(", ")[2]
    if numbered and (step_s := _LAYOUT_INTERVALS_S.get(layout)):
        return _Clock(f"the {layout}, {step_s:g} s a file", lambda entry, _: (entry.number or 0) * step_s)
    if start := _naive(first.recorded_at):
        return _Clock(
            "the dates in the files", lambda _, file: _since(start, _naive(file.recorded_at)), start
        )
    if named_start:
        return _Clock("the file names", lambda entry, _: _since(named_start, entry.date), named_start)
    raise SettingError(
        f"{folder.name}: neither the names nor the contents of its files say when they were taken. "
        "Give the interval between snapshots, or put the date in each name.",
        "interval_s",
    )


def _naive(date: datetime | None) -> datetime | None:
    return date.astimezone(UTC).replace(tzinfo=None) if date and date.tzinfo else date


def _since(start: datetime, date: datetime | None) -> float | None:
    return (date - start).total_seconds() if date else None


def _notes(left_out: dict[str, str]) -> tuple[str, ...]:
    if not left_out:
        return ()
    # Faulty snapshots come last, and matter more than strays.
    shown = "; ".join(f"{name} ({cause})" for name, cause in list(left_out.items())[: -_NAMES_SHOWN - 1 : -1])
    more = f"; and {len(left_out) - _NAMES_SHOWN} more" if len(left_out) > _NAMES_SHOWN else ""
    return (f"Left out: {shown}{more}.",)
