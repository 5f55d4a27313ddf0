"""The plant's long jobs. Those that need the readers or the models import them, off the interface thread."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from bdx_desktop.domain.plant import Target
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.signal import Recording
from bdx_desktop.domain.standing import Standing
from bdx_desktop.plant.file import Plant
from bdx_desktop.report.details import ReportDetails
from bdx_desktop.workflows.plant import editing
from bdx_desktop.workflows.plant.exports import write_status_csv
from bdx_desktop.workflows.plant.status import plant_status

if TYPE_CHECKING:
    from bdx_desktop.workflows.plant.importing import Outcome
    from bdx_desktop.workflows.plant.landing import Landed
    from bdx_desktop.workflows.plant.machine_list import Listed
    from bdx_desktop.workflows.plant.placing import Placement


_PAINTING_S = 0.03


def after_painting(job: Callable[[Progress], object]) -> Callable[[Progress], object]:
    """Gives the window a head start: a new page paints several times slower beside a busy worker."""

    def run(progress: Progress) -> object:
        progress.cancelled.wait(_PAINTING_S)
        progress.report(0)
        return job(progress)

    return run


def import_route(
    placements: Sequence[Placement], pattern: str | None, plant: Plant, progress: Progress
) -> list[Outcome]:
    """The plant remembers the pattern, unless it is None."""
    from bdx_desktop.workflows.plant.importing import import_files
    from bdx_desktop.workflows.plant.preparing import Options

    if pattern is not None:
        plant.set("pattern", pattern)
    return list(import_files(plant, placements, Options(remembered=True), progress))


def add_one(
    recording: Recording, answer: tuple[Target, datetime, str], plant: Plant, progress: Progress
) -> Landed:
    from bdx_desktop.workflows.plant.importing import add_open_recording

    return add_open_recording(plant, recording, *answer)


def import_list(path: Path, plant: Plant, progress: Progress) -> Listed:
    from bdx_desktop.workflows.plant.machine_list import import_machine_list

    return import_machine_list(plant, path, progress)


def load_reading(measurement_id: int, plant: Plant, progress: Progress) -> Recording:
    from bdx_desktop.workflows.plant.recordings import load

    stored = load(plant, measurement_id)
    name = f"{stored.point.machine.name}, {stored.point.name}, {stored.measurement.taken_at:%Y-%m-%d %H.%M}"
    return replace(stored.recording, name=name)


def undo_deletion(plant: Plant, progress: Progress) -> str:
    for deletion in editing.deletions(plant)[:1]:
        editing.restore(plant, deletion.id)
        return f"Restored {deletion.description}."
    return "Nothing has been deleted."


def write_route_pdf(
    shown: Sequence[Standing], details: ReportDetails, path: Path, plant: Plant, progress: Progress
) -> None:
    from bdx_desktop.report.route_pages import write_route_report

    write_route_report(
        plant, _current(shown, plant, progress.part(0, 0.1)), path, details, progress.part(0.1, 1)
    )


def write_list(shown: Sequence[Standing], path: Path, plant: Plant, progress: Progress) -> None:
    write_status_csv(plant, _current(shown, plant, progress), path)


def write_reading(measurement_id: int, path: Path, plant: Plant, progress: Progress) -> None:
    from bdx_desktop.workflows.plant.reading_export import export_measurement

    export_measurement(plant, measurement_id, path, progress)


def _current(shown: Sequence[Standing], plant: Plant, progress: Progress) -> list[Standing]:
    """The list on show may be behind an import, or a change of settings."""
    return plant_status(plant, progress, {each.point.id for each in shown})
