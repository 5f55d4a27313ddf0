"""Puts readings into a plant, each whole in its own transaction, carrying on past the bad ones."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from copy import copy
from dataclasses import dataclass
from datetime import datetime
from sqlite3 import Row

from bdx_desktop.domain.cores import with_progress
from bdx_desktop.domain.errors import BdxError, ReadError, SettingError
from bdx_desktop.domain.plant import Target
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import Recording, Settings
from bdx_desktop.plant.file import Plant
from bdx_desktop.workflows.plant.editing import point_named
from bdx_desktop.workflows.plant.finding import RouteFile
from bdx_desktop.workflows.plant.landing import Landed, land
from bdx_desktop.workflows.plant.placing import Placement
from bdx_desktop.workflows.plant.preparing import (
    NO_OPTIONS,
    Options,
    Ready,
    analysed,
    prepare,
    typed_settings,
    without,
)
from bdx_desktop.workflows.plant.recordings import narrowed


@dataclass(frozen=True)
class Outcome:
    placement: Placement
    result: Landed | BdxError


def import_files(
    plant: Plant, placements: Sequence[Placement], options: Options = NO_OPTIONS, progress: Progress = SILENT
) -> Iterator[Outcome]:
    """One outcome each, in order. A failure of the plant itself, such as a full disk, stops the import."""
    plant = plant.during(progress)

    def attempt(placement: Placement, step: Progress) -> Ready | Row | BdxError:
        try:
            return prepare(plant, placement, options, step)
        except (ReadError, SettingError) as error:
            return _bare(error)

    attempts = with_progress(
        attempt,
        placements,
        progress,
        lambda each: f"Importing {each.file.path.name}",
        lambda each: each.file.size,
    )
    with closing(attempts):
        for placement, prepared in zip(placements, attempts, strict=True):
            yield Outcome(placement, _landed(plant, placement, prepared, options))


def add_recording(
    plant: Plant, target: Target, recording: Recording, taken_at: datetime, options: Options = NO_OPTIONS
) -> Landed:
    """For one that is already open, or was made here."""
    file = RouteFile(recording.path or plant.path, recording.name, recording.name, None)
    placement = Placement(file, target, fixed_at=taken_at)
    ready = analysed(plant, placement, recording, options, SILENT)
    with plant.writing() as db:
        return land(db, placement, ready, options)


def add_open_recording(
    plant: Plant, recording: Recording, target: Target, taken_at: datetime, channel: str = ""
) -> Landed:
    """What was typed for the recording becomes the point's own setting, where the point has none."""
    recording, known = narrowed(recording, channel), point_named(plant, target).defaults.given()
    typed = typed_settings(recording, "bearing")
    lacking = {name: value for name, value in typed.items() if name not in known}
    return add_recording(
        plant, target, without(recording, lacking), taken_at, Options(Settings(**lacking), channel)
    )


def _landed(
    plant: Plant, placement: Placement, prepared: Ready | Row | BdxError, options: Options
) -> Landed | BdxError:
    if isinstance(prepared, BdxError):
        return prepared
    try:
        with plant.writing() as db:
            return land(db, placement, prepared, options)
    except (ReadError, SettingError) as error:
        return _bare(error)


def _bare(error: BdxError) -> BdxError:
    """Its traceback would keep the file's samples in memory until the import ends."""
    return copy(error)
