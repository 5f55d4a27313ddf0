"""A run kept as a folder with a file for each snapshot."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path

from bdx_desktop.domain.cores import size_of
from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.run import Run, RunSettings, Snapshot
from bdx_desktop.domain.signal import Recording, Settings, Signal
from bdx_desktop.dsp.indicators import MIN_SAMPLES
from bdx_desktop.readers.files import read_recording
from bdx_desktop.readers.run_builder import MAX_READINGS, Reading, assemble, each_read, measure_like
from bdx_desktop.readers.run_clock import choose_clock
from bdx_desktop.readers.run_names import Entry, natural_key, series

_DOCUMENTS = frozenset({".md", ".pdf", ".png", ".jpg", ".jpeg", ".ini", ".db", ".json", ".zip", ".docx"})
_NAMES_SHOWN = 3


def read_folder(folder: Path, settings: RunSettings, progress: Progress) -> Iterator[Callable[[], Run]]:
    """After each file, yields a function that gives the run so far."""
    try:
        entries, strays = series(_files(folder), dates_matter=settings.interval_s is None)
    except (ReadError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ReadError(f"Cannot read {folder.resolve().name}: {cause}.") from error
    left_out = {path.name: "not part of the series" for path in strays}
    readings: dict[float, Reading] = {}
    usable = _from_first_readable(entries, settings.signal, left_out, progress)
    if not usable:
        raise _too_few(folder, 0, len(entries), left_out)
    first = _load(usable[0].path, settings.signal)
    followed = first.channel(settings.channel) if settings.channel else first.signals[0]
    channels = tuple(signal.name for signal in first.signals)
    clock = choose_clock(folder, entries, first, settings.interval_s)

    def read(entry: Entry) -> Reading | str:
        """A file that cannot be used gives the cause."""
        try:
            recording = _load(entry.path, settings.signal)
            channel = matching_channel(recording, channels, followed)
        except ReadError as error:
            return _cause(error)
        if (time_s := clock.time_s(entry, recording)) is None:
            return "it has no time"
        load = partial(_load_again, entry.path, settings.signal, len(recording.signals))
        measures = measure_like(recording.signals[channel], followed)
        return Reading(time_s, Snapshot(entry.path.name, load, channel), measures)

    def so_far() -> Run:
        details = {"channels": channels, "timed_by": clock.description, "notes": _notes(left_out)}
        run = assemble(folder.resolve().name, readings.values(), followed, path=folder, **details)
        start_s = float(run.time_s[0])
        started_at = clock.started_at and clock.started_at + timedelta(seconds=start_s)
        return replace(run, time_s=run.time_s - start_s, started_at=started_at)

    for done, result in enumerate(each_read(read, usable, size_of(usable[0].path))):
        entry = usable[done]
        progress.report(done / len(usable), f"Reading {entry.path.name}")
        if isinstance(result, str):
            left_out[entry.path.name] = result
        elif readings.setdefault(result.time_s, result) is not result:
            left_out[entry.path.name] = "an earlier file has the same time"
        if readings:
            yield so_far
    if len(readings) < len(entries) / 2:
        raise _too_few(folder, len(readings), len(entries), left_out)


def _from_first_readable(
    entries: list[Entry], settings: Settings, left_out: dict[str, str], progress: Progress
) -> list[Entry]:
    for index, entry in enumerate(entries):
        progress.report(0, f"Reading {entry.path.name}")
        try:
            _load(entry.path, settings)
        except ReadError as error:
            left_out[entry.path.name] = _cause(error)
        else:
            return entries[index:]
    return []


def _cause(error: ReadError) -> str:
    return str(error).partition(": ")[2].partition(". ")[0].rstrip(".")


def _too_few(folder: Path, usable: int, count: int, left_out: dict[str, str]) -> ReadError:
    name, cause = list(left_out.items())[-1]
    return ReadError(
        f"{folder.name}: only {usable} of {count} files can be used as snapshots. {name}: {cause}."
    )


def bearing_folders(path: Path) -> list[Path]:
    """The folders inside, if it is a folder that holds several in place of snapshots."""
    try:
        files, folders = _contents(path)
    except OSError:
        return []
    return folders if len(files) < 2 <= len(folders) else []


def _contents(folder: Path) -> tuple[list[Path], list[Path]]:
    with os.scandir(folder) as listing:
        visible = [
            (folder / each.name, each) for each in listing if not each.name.startswith((".", "~$", "__"))
        ]
    files = [path for path, each in visible if path.suffix.casefold() not in _DOCUMENTS and each.is_file()]
    return files, sorted(
        (path for path, each in visible if each.is_dir()), key=lambda path: natural_key(path.name)
    )


def _files(folder: Path) -> list[Path]:
    files, folders = _contents(folder)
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


def _load_again(path: Path, settings: Settings, channel_count: int) -> Recording:
    recording = _load(path, settings)
    if len(recording.signals) != channel_count:
        raise ReadError(f"{path.name} has changed since its history was read. Open the history again.")
    return recording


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


def _notes(left_out: dict[str, str]) -> tuple[str, ...]:
    if not left_out:
        return ()
    # Faulty snapshots come last, and matter more than strays.
    shown = "; ".join(f"{name} ({cause})" for name, cause in list(left_out.items())[: -_NAMES_SHOWN - 1 : -1])
    more = f"; and {len(left_out) - _NAMES_SHOWN} more" if len(left_out) > _NAMES_SHOWN else ""
    return (f"Left out: {shown}{more}.",)
