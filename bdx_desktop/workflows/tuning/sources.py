"""Opens what a list names, carrying on past the rows that cannot be read."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.errors import BdxError, Cancelled, ReadError, SettingError
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.run import NO_RUN_SETTINGS, ChannelNeeded, Run, RunSettings
from bdx_desktop.domain.signal import Settings, Signal
from bdx_desktop.domain.tuning import MAX_LISTED, Life, Specimen
from bdx_desktop.readers.manifest import ManifestRow, read_manifest
from bdx_desktop.readers.run_list import ListedRun, read_run_list
from bdx_desktop.readers.runs import read_run
from bdx_desktop.workflows.opening import open_recording
from bdx_desktop.workflows.tuning.checks import trimmed

Row = TypeVar("Row", ListedRun, ManifestRow)
Item = TypeVar("Item")
# Told each file that could not be read. It may raise, to stop at the first.
FailureListener = Callable[[str, BdxError], None]


def open_first_channel(path: Path, settings: RunSettings, progress: Progress = SILENT) -> Run:
    try:
        return read_run(path, settings, progress)
    except ChannelNeeded as needed:
        if settings.channel is not None or not needed.choices:
            raise
        return read_run(path, replace(settings, channel=needed.choices[0]), progress)


def open_channel(path: Path, settings: RunSettings, progress: Progress) -> tuple[Signal, tuple[str, ...]]:
    """The chosen or the first channel of a recording, and the names of all."""
    recording = open_recording(path, settings.signal, progress)
    signal = recording.channel(settings.channel) if settings.channel else recording.signals[0]
    return trimmed(signal), tuple(each.name for each in recording.signals)


def listed_lives(
    path: Path,
    on_failure: FailureListener,
    settings: RunSettings = NO_RUN_SETTINGS,
    progress: Progress = SILENT,
) -> list[Life]:
    """A row's own settings come before those given for all."""

    def opened(row: ListedRun, step: Progress) -> Life:
        own = _over(settings, row.settings)
        return Life(open_first_channel(row.path, own, step), row.failed, row.onset_index, row.end_index)

    return _each(read_run_list(path), opened, on_failure, progress)


def listed_specimens(
    path: Path,
    on_failure: FailureListener,
    settings: RunSettings = NO_RUN_SETTINGS,
    progress: Progress = SILENT,
) -> list[Specimen]:
    def opened(row: ManifestRow, step: Progress) -> Specimen:
        own = _over(settings, RunSettings(channel=row.channel, signal=row.settings))
        return Specimen(
            row.file, open_channel(row.path, own, step)[0], condition_of(row, path), bearing_of(row)
        )

    return _each(read_recording_list(path), opened, on_failure, progress)


def read_recording_list(path: Path) -> list[ManifestRow]:
    rows = read_manifest(path)
    if len(rows) > MAX_LISTED:
        raise ReadError(f"{path.name} lists {len(rows):,} recordings. List at most {MAX_LISTED}.")
    if "label" not in rows[0].extra:
        raise ReadError(f"{path.name} has no “label” column. Add each bearing's condition, such as healthy.")
    return rows


def condition_of(row: ManifestRow, listing: Path) -> Verdict | None:
    from bdx_desktop.workflows.evaluate import label_of

    return label_of(row, listing) if row.extra["label"].casefold() not in ("", "unknown") else None


def bearing_of(row: ManifestRow) -> str:
    return row.extra.get("bearing_id", "")


def _over(common: RunSettings, own: RunSettings) -> RunSettings:
    return RunSettings(
        channel=own.channel or common.channel,
        interval_s=own.interval_s or common.interval_s,
        signal=Settings(**common.signal.given() | own.signal.given()),
    )


def _each(
    rows: Sequence[Row],
    opened: Callable[[Row, Progress], Item],
    on_failure: FailureListener,
    progress: Progress,
) -> list[Item]:
    items = []
    for index, row in enumerate(rows):
        step = progress.step(index, len(rows))
        step.report(0, f"Reading {row.path.name}")
        try:
            if row.error:
                raise SettingError(row.error)
            items.append(opened(row, step))
        except Cancelled:
            raise
        except BdxError as error:
            on_failure(row.file, error)
    return items
