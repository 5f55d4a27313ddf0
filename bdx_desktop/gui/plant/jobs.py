"""The plant's long jobs. Each imports its own workflow, which keeps torch off the interface thread."""

from __future__ import annotations

from collections.abc import Sequence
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

if TYPE_CHECKING:
    from bdx_desktop.workflows.plant.importing import Landed, Outcome
    from bdx_desktop.workflows.plant.machine_list import Listed
    from bdx_desktop.workflows.plant.placing import Placement


def import_route(plant: Plant, placements: Sequence[Placement], progress: Progress) -> list[Outcome]:
    from bdx_desktop.workflows.plant.importing import import_files

    return list(import_files(plant, placements, progress=progress))


def add_one(
    plant: Plant, recording: Recording, answer: tuple[Target, datetime, str], progress: Progress
) -> Landed:
    from bdx_desktop.workflows.plant.importing import add_open_recording

    return add_open_recording(plant, recording, *answer)


def import_list(plant: Plant, path: Path, progress: Progress) -> Listed:
    from bdx_desktop.workflows.plant.machine_list import import_machine_list

    return import_machine_list(plant, path, progress)


def load_reading(plant: Plant, measurement_id: int, progress: Progress) -> Recording:
    from bdx_desktop.workflows.plant.recordings import load

    stored = load(plant, measurement_id)
    name = f"{stored.point.machine.name}, {stored.point.name}, {stored.measurement.taken_at:%Y-%m-%d %H.%M}"
    return replace(stored.recording, name=name)


def write_route_pdf(
    plant: Plant, standings: Sequence[Standing], path: Path, details: ReportDetails, progress: Progress
) -> None:
    from bdx_desktop.report.route_pages import write_route_report

    write_route_report(plant, standings, path, details, progress)
