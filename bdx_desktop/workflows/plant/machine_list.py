"""Imports a list of machines and points from a table, one row for each point."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.errors import ReadError, SettingError
from bdx_desktop.domain.plant import Machine, Point, name_key
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import Settings
from bdx_desktop.plant import assets
from bdx_desktop.plant.file import Plant
from bdx_desktop.readers.headings import vibration_unit
from bdx_desktop.workflows.bearings import find_bearing
from bdx_desktop.workflows.plant.machine_rows import (
    Row,
    bearing_of,
    direction_of,
    machine_class_of,
    read_rows,
    sensitivity_unit_of,
)


@dataclass
class Listed:
    """`skipped` are rows left out; `remarks` are about rows that went in without one of their values."""

    points: dict[int, Point] = field(default_factory=dict)
    machines: dict[int, Machine] = field(default_factory=dict)
    added: int = 0
    skipped: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def import_machine_list(plant: Plant, path: Path, progress: Progress = SILENT) -> Listed:
    """Adds new points and updates known ones; a blank cell changes nothing."""
    if plant.is_at(path):
        raise ReadError(f"{path.name} is the plant itself, not a machine list.")
    listed, rows, find = Listed(), read_rows(path), cache(find_bearing)
    with plant.during(progress).writing() as db:
        by_name: dict[str, dict[int, Machine]] = defaultdict(dict)
        for machine in assets.machines(db):
            by_name[name_key(machine.name)][machine.id] = machine
        for done, row in enumerate(rows):
            progress.report(done / len(rows), f"Reading {path.name}")
            db.execute("SAVEPOINT row")
            try:
                _take(db, row, by_name[name_key(row.machine)], find, listed)
            except (ReadError, SettingError) as error:
                db.execute("ROLLBACK TO row")
                where = "" if isinstance(error, ReadError) else f"{path.name}, line {row.line}: "
                listed.skipped.append(f"{where}{error}")
            db.execute("RELEASE row")
    listed.remarks = list(dict.fromkeys(listed.remarks))
    return listed


def _take(
    db: Connection, row: Row, namesakes: dict[int, Machine], find: Callable[[str], Bearing], listed: Listed
) -> None:
    area, name = row.area, row.machine
    machine = assets.machine_among([*namesakes.values()], name, area)
    rpm, earlier = row.number("rpm"), listed.machines.get(machine.id)
    # A gearbox's points turn at different speeds: the first is the machine's, and the others their own.
    own_rpm = rpm if earlier and earlier.shaft_rpm != rpm else None
    machine = replace(
        machine,
        **_given(
            area=area or None,
            shaft_rpm=rpm if own_rpm is None else None,
            round_days=row.number("round"),
            machine_class=machine_class_of(row, name, listed.remarks),
        ),
    )
    machine = assets.write_machine(db, machine)
    direction = direction_of(row.text("direction"))
    point_name = f"{row.text('point')} {direction}" if row.shares_name else row.text("point")
    point = assets.find_point(db, machine, point_name) or Point(machine, point_name)
    if point.id in listed.points:
        raise SettingError(f"{point.path} is listed twice. Give each point its own name.")
    unit, sensitivity = row.text("unit"), row.number("sensitivity")
    given: dict[str, Any] = Settings(
        sample_rate_hz=row.number("rate"),
        unit=vibration_unit(unit) or unit or None,
        sensitivity=sensitivity,
        bearing=bearing_of(row, find, listed.remarks),
    ).given() | ({} if rpm is None else {"shaft_rpm": own_rpm})
    changes = _given(
        direction=direction or None,
        channel=row.text("channel") or None,
        sensitivity_unit=sensitivity_unit_of(row, given.get("unit")) if sensitivity else None,
    )
    saved = assets.save_point(db, replace(point, settings=replace(point.settings, **given), **changes))
    listed.machines[machine.id], listed.points[saved.id] = machine, saved
    namesakes[machine.id] = machine
    listed.added += not point.id


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
