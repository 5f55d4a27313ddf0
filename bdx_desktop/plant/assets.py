"""Machines, their points, and the bearings replaced on them."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import lru_cache
from sqlite3 import Connection, Row

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.plant import Machine, Point, Replacement, Target, name_key
from bdx_desktop.domain.signal import Settings
from bdx_desktop.plant.encoding import settings_of, settings_text, time_text
from bdx_desktop.plant.file import insert, update

_CHOOSE = "Choose another name."
_GONE = "That {} has been deleted. Restore it from Recently deleted first."


def machines(db: Connection) -> list[Machine]:
    return [_machine(row) for row in db.execute("SELECT * FROM machines WHERE deletion_id IS NULL")]


def machine(db: Connection, machine_id: int) -> Machine:
    row = db.execute("SELECT * FROM machines WHERE id = ? AND deletion_id IS NULL", (machine_id,)).fetchone()
    if row is None:
        raise SettingError(_GONE.format("machine"))
    return _machine(row)


def points(db: Connection) -> list[Point]:
    owners = {each.id: each for each in machines(db)}
    rows = db.execute("SELECT * FROM points WHERE deletion_id IS NULL")
    return [_point(row, owners[row["machine_id"]]) for row in rows if row["machine_id"] in owners]


def points_of(db: Connection, owner: Machine) -> list[Point]:
    rows = db.execute("SELECT * FROM points WHERE machine_id = ? AND deletion_id IS NULL", (owner.id,))
    return [_point(row, owner) for row in rows]


def point(db: Connection, point_id: int) -> Point:
    row = db.execute("SELECT * FROM points WHERE id = ? AND deletion_id IS NULL", (point_id,)).fetchone()
    if row is None:
        raise SettingError(_GONE.format("point"))
    return _point(row, machine(db, row["machine_id"]))


def machine_among(found: Sequence[Machine], name: str, area: str) -> Machine:
    """`found` all have this name, and without an area there may be only one. A new machine has the id 0."""
    if in_area := [each for each in found if name_key(each.area) == name_key(area)]:
        return in_area[0]
    if area:
        return next((each for each in found if not each.area), Machine(name, area))
    if len(found) > 1:
        areas = " and ".join(each.area for each in found)
        raise SettingError(f"There is a machine “{name}” in {areas}. Name it as Area/Machine/Point.")
    return found[0] if found else Machine(name)


def find_point(db: Connection, owner: Machine, name: str) -> Point | None:
    return next((each for each in points_of(db, owner) if name_key(each.name) == name_key(name)), None)


def point_named(db: Connection, target: Target) -> Point:
    """What does not exist yet has the id 0."""
    owner = machine_among(_named(db, target.machine), target.machine, target.area)
    return find_point(db, owner, target.point) or Point(owner, target.point)


def check_machine_name(db: Connection, named: Machine, remedy: str = _CHOOSE) -> None:
    if any(e.id != named.id and name_key(e.area) == name_key(named.area) for e in _named(db, named.name)):
        raise SettingError(f"There is already a machine “{named.name}” in this area. {remedy}")


def check_point_name(db: Connection, named: Point, remedy: str = _CHOOSE) -> None:
    if any(
        e.id != named.id and name_key(e.name) == name_key(named.name) for e in points_of(db, named.machine)
    ):
        raise SettingError(f"{named.machine.name} already has a point “{named.name}”. {remedy}")


def save_machine(db: Connection, edited: Machine) -> Machine:
    check_machine_name(db, edited)
    return write_machine(db, edited)


def write_machine(db: Connection, edited: Machine) -> Machine:
    """For one that was found by its name, which then cannot clash."""
    values = {
        "area": edited.area,
        "name": edited.name,
        "settings": settings_text(Settings(shaft_rpm=edited.shaft_rpm, machine=edited.machine_class)),
        "round_days": edited.round_days,
        "life_model": edited.life_model,
        "diagnosis_model": edited.diagnosis_model,
        "note": edited.note,
    }
    if not edited.id:
        return replace(edited, id=insert(db, "machines", values))
    before = machine(db, edited.id)
    update(db, "machines", edited.id, values)
    for each in points_of(db, before) if before != edited else ():
        touch(db, each.id, each.analysis_inputs != replace(each, machine=edited).analysis_inputs)
    return edited


def save_point(db: Connection, edited: Point) -> Point:
    owner = machine(db, edited.machine.id)
    check_point_name(db, edited)
    values = {
        "machine_id": owner.id,
        "name": edited.name,
        "direction": edited.direction,
        "channel": edited.channel,
        "settings": settings_text(replace(edited.settings, machine=None)),
        "sensitivity_unit": edited.sensitivity_unit,
        "alert_ratio": edited.alert_ratio,
        "danger_ratio": edited.danger_ratio,
    }
    if not edited.id:
        return point(db, insert(db, "points", values))
    before = point(db, edited.id)
    update(db, "points", edited.id, values)
    if (after := point(db, edited.id)) != before:
        touch(db, edited.id, before.analysis_inputs != after.analysis_inputs)
    return point(db, edited.id)


def touch(db: Connection, point_id: int, reanalyse: bool = False) -> None:
    """Outdate the standings of the point's machine, which depend on each other, and perhaps its results."""
    db.execute(
        "UPDATE points SET revision = revision + 1 "
        "WHERE machine_id = (SELECT machine_id FROM points WHERE id = ?)",
        (point_id,),
    )
    if reanalyse:
        db.execute("UPDATE measurements SET stale = stale + 1 WHERE point_id = ?", (point_id,))


def replacements(db: Connection, point_id: int) -> list[Replacement]:
    rows = db.execute(
        "SELECT * FROM replacements WHERE point_id = ? AND deletion_id IS NULL ORDER BY replaced_at, id",
        (point_id,),
    )
    return [
        Replacement(
            point_id,
            datetime.fromisoformat(row["replaced_at"]),
            bool(row["failed"]),
            Verdict(row["found"]),
            row["note"],
            settings_of(row["settings"]).bearing,
            row["id"],
        )
        for row in rows
    ]


def add_replacements(db: Connection, added: Iterable[Replacement]) -> None:
    """The closed run keeps the point's present bearing, whatever is fitted next."""
    for each in added:
        bearing = each.bearing or point(db, each.point_id).settings.bearing
        values = {
            "point_id": each.point_id,
            "replaced_at": time_text(each.replaced_at),
            "failed": each.failed,
            "found": each.found.value,
            "note": each.note,
            "settings": settings_text(Settings(bearing=bearing)),
        }
        insert(db, "replacements", values)
        touch(db, each.point_id)


def _named(db: Connection, name: str) -> list[Machine]:
    # As one row: each row that is fetched lets go of the interpreter, and a busy import must win it back.
    (names,) = db.execute(
        "SELECT json_group_object(CAST(id AS TEXT), name) FROM machines WHERE deletion_id IS NULL"
    ).fetchone()
    return [machine(db, each) for each in _ids_by_key(names).get(name_key(name), ())]


@lru_cache(maxsize=1)
def _ids_by_key(names: str) -> dict[str, list[int]]:
    ids = defaultdict(list)
    for machine_id, name in json.loads(names).items():
        ids[name_key(name)].append(int(machine_id))
    return ids


def _machine(row: Row) -> Machine:
    settings = settings_of(row["settings"])
    return Machine(
        row["name"],
        row["area"],
        settings.machine,
        settings.shaft_rpm,
        row["round_days"],
        row["life_model"],
        row["diagnosis_model"],
        row["note"],
        row["id"],
    )


def _point(row: Row, owner: Machine) -> Point:
    return Point(
        owner,
        row["name"],
        settings_of(row["settings"]),
        row["direction"],
        row["channel"],
        row["sensitivity_unit"],
        row["alert_ratio"],
        row["danger_ratio"],
        row["id"],
        row["revision"],
    )
