"""The user's changes to a plant. Each is saved at once; `plant_status` then brings the results up to date."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import fields, replace
from sqlite3 import Connection
from typing import Any, Literal, TypeVar

from bdx_desktop.domain.plant import (
    Deletion,
    Machine,
    Measurement,
    PlantError,
    Point,
    Replacement,
    Ruling,
    Target,
)
from bdx_desktop.domain.signal import Settings
from bdx_desktop.plant import assets, deleting, measurements, waveforms
from bdx_desktop.plant.file import Plant
from bdx_desktop.workflows.plant.recordings import point_at, supplied

Record = TypeVar("Record", Machine, Point, Measurement, Settings)


def machines(plant: Plant) -> list[Machine]:
    with plant.reading() as db:
        return assets.machines(db)


def points(plant: Plant) -> list[Point]:
    with plant.reading() as db:
        return assets.points(db)


def point_named(plant: Plant, target: Target) -> Point:
    with plant.reading() as db:
        return assets.point_named(db, target)


def save_machine(
    plant: Plant, machine: Machine, correct_earlier: bool = True, seen: Machine | None = None
) -> Machine:
    """Without `correct_earlier`, the readings so far keep the speed that they were taken at."""
    with plant.writing() as db:
        if machine.id:
            saved = assets.machine(db, machine.id)
            machine = _merged(saved, seen, machine)
            for point in () if correct_earlier else assets.points_of(db, saved):
                _keep_settings(db, point, replace(point, machine=machine))
        return assets.save_machine(db, machine)


def save_point(plant: Plant, point: Point, correct_earlier: bool = True, seen: Point | None = None) -> Point:
    """Without `correct_earlier`, the readings so far keep their settings, as after a change of sensor."""
    with plant.writing() as db:
        if point.id:
            saved = assets.point(db, point.id)
            point = _merged(saved, seen, point)
            if not correct_earlier:
                _keep_settings(db, saved, point)
        machine = point.machine if point.machine.id else assets.save_machine(db, point.machine)
        return assets.save_point(db, replace(point, machine=machine))


def assign_model(
    plant: Plant, machine_ids: Sequence[int], task: Literal["forecast", "diagnose"], model: str
) -> None:
    """`model` is a name or folder, as for `--model`. An empty one goes back to the default."""
    with plant.writing() as db:
        for machine in [assets.machine(db, each) for each in machine_ids]:
            assigned = (
                replace(machine, life_model=model)
                if task == "forecast"
                else replace(machine, diagnosis_model=model)
            )
            assets.save_machine(db, assigned)


def save_measurement(plant: Plant, measurement: Measurement, seen: Measurement | None = None) -> None:
    with plant.writing() as db:
        measurement = _merged(measurements.measurement(db, measurement.id), seen, measurement)
        assets.point(db, measurement.point_id)
        measurements.save_measurement(db, measurement)


def overrule(plant: Plant, measurement_id: int, ruling: Ruling | None) -> None:
    """None withdraws the ruling."""
    with plant.writing() as db:
        measurements.set_ruling(db, measurement_id, ruling)


def replace_bearing(plant: Plant, replacements: Sequence[Replacement]) -> None:
    """One for each point on that bearing. Readings from then on start a new baseline."""
    with plant.writing() as db:
        assets.add_replacements(db, replacements)


def analyse_again(plant: Plant, point_ids: Sequence[int]) -> None:
    """With this release's models."""
    with plant.writing() as db:
        for point_id in point_ids:
            assets.touch(db, point_id, reanalyse=True)


def delete(plant: Plant, table: deleting.Table, ids: Sequence[int], description: str) -> int:
    """Returns what `restore` takes."""
    with plant.writing() as db:
        return deleting.delete(db, table, ids, description)


def deletions(plant: Plant) -> list[Deletion]:
    with plant.reading() as db:
        return deleting.deletions(db)


def restore(plant: Plant, *deletion_ids: int) -> None:
    with plant.writing() as db:
        for each in deletion_ids:
            deleting.restore(db, each)


def purge(plant: Plant, deletion_ids: Sequence[int]) -> None:
    """For good. The file then shrinks."""
    with plant.writing() as db:
        deleting.purge(db, deletion_ids)
    # Shrinking needs room for a second copy. Without it, later readings still reuse the space.
    with suppress(PlantError):
        plant.compact()


def _merged(saved: Record, seen: Record | None, edited: Record) -> Record:
    """Only what the user changed in `seen`, so that another program's change meanwhile is not undone."""
    if seen is None:
        return edited
    changes: dict[str, Any] = {}
    for name in (each.name for each in fields(edited)):
        old, new = getattr(seen, name), getattr(edited, name)
        if new != old:
            changes[name] = _merged(getattr(saved, name), old, new) if isinstance(new, Settings) else new
    return replace(saved, **changes)


def _keep_settings(db: Connection, before: Point, after: Point) -> None:
    for each in measurements.measurements(db, before.id):
        stated = waveforms.stated_settings(db, each.id).with_settings(each.typed)
        old, new = (supplied(point_at(db, point, each.taken_at), stated) for point in (before, after))
        if kept := {
            name: value for name, value in old.items() if name != "machine" and new.get(name) != value
        }:
            measurements.save_measurement(db, replace(each, typed=Settings(**kept | each.typed.given())))
