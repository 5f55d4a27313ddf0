"""Where every point stands, worst first."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace

from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.plant import PlantError
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.standing import Standing
from bdx_desktop.plant import assets
from bdx_desktop.plant.file import Plant
from bdx_desktop.plant.standings import save_standing, saved_standings
from bdx_desktop.workflows.plant.assessing import standing_of
from bdx_desktop.workflows.plant.reanalysis import reanalyse_stale
from bdx_desktop.workflows.plant.runs import point_history

_SAVED_TOGETHER = 100


def plant_status(
    plant: Plant, progress: Progress = SILENT, point_ids: Collection[int] | None = None
) -> list[Standing]:
    """First analyses again whatever a changed setting has put out of date. The file need not be writable."""
    plant = plant.during(progress)
    unsaved_machines = reanalyse_stale(plant, progress.part(0, 0.7))
    with plant.reading() as db:
        points = [each for each in assets.points(db) if point_ids is None or each.id in point_ids]
        known = saved_standings(db, [each for each in points if each.machine.id not in unsaved_machines])
    changed, assessing = [each for each in points if each.id not in known], progress.part(0.7, 1)
    for start in range(0, len(changed), _SAVED_TOGETHER):
        fresh = []
        for index, point in enumerate(changed[start : start + _SAVED_TOGETHER], start):
            assessing.report(index / len(changed), f"Assessing {point.path}")
            # Another program may have deleted the point meanwhile.
            with suppress(SettingError):
                fresh.append(standing_of(point_history(plant, point.id, progress)))
        known |= {each.point.id: each for each in fresh}
        # Only a cache, so it is not worth a wait, and a read-only or full disk does without.
        with suppress(PlantError), replace(plant, patience_s=0).writing() as db:
            for standing in fresh:
                if standing.point.machine.id not in unsaved_machines:
                    save_standing(db, standing)
    return _worst_first(known.values())


def last_status(plant: Plant) -> list[Standing] | None:
    """The list as it was last worked out, to show while `plant_status` renews it. None unless it is whole."""
    with plant.reading() as db:
        points = assets.points(db)
        known = saved_standings(db, points, outdated_too=True)
    return _worst_first(known.values()) if len(known) == len(points) else None


def _worst_first(standings: Iterable[Standing]) -> list[Standing]:
    by_name = sorted(standings, key=lambda each: each.point.path.casefold())
    return sorted(by_name, key=lambda each: each.urgency, reverse=True)
