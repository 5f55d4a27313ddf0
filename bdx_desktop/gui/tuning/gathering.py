"""Jobs that turn files, a list, or the plant's replaced bearings, into the wizard's entries."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from bdx_desktop.domain.errors import BdxError, SettingError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.run import RunSettings
from bdx_desktop.gui.tuning.shelf import Entry

if TYPE_CHECKING:
    from bdx_desktop.plant.file import Plant


def chosen_paths(paths: Sequence[Path], progress: Progress) -> list[Entry]:
    """A folder of bearings' folders stands for each of those."""
    from bdx_desktop.readers.run_folder import bearing_folders

    return [Entry(each.name, each) for path in paths for each in bearing_folders(path) or [path]]


def plant_runs(plant: Plant, progress: Progress) -> list[Entry]:
    from bdx_desktop.workflows.plant.runs import closed_runs

    closed = closed_runs(plant, progress)
    if not closed:
        raise SettingError("The plant has no finished run yet. Record a bearing's replacement on its point.")
    return [
        Entry(each.run.name, failed=each.run.failed, machine=each.point.machine.name, run=each.run)
        for each in closed
    ]


def listed_runs(path: Path, progress: Progress) -> list[Entry]:
    from bdx_desktop.readers.run_list import read_run_list

    return [
        Entry(row.path.name, error=SettingError(row.error))
        if row.error
        else Entry(row.path.name, row.path, row.settings, row.failed, row.onset_index, row.end_index)
        for row in read_run_list(path)
    ]


def listed_recordings(path: Path, progress: Progress) -> list[Entry]:
    from bdx_desktop.workflows.tuning.sources import bearing_of, condition_of, read_recording_list

    entries = []
    for row in read_recording_list(path):
        entry = Entry(row.path.name, row.path, RunSettings(channel=row.channel, signal=row.settings))
        try:
            entry.label, entry.bearing = condition_of(row, path), bearing_of(row)
            entry.error = SettingError(row.error) if row.error else None
        except BdxError as error:
            entry.error = error
        entries.append(entry)
    return entries
