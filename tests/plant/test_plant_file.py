import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest

from bdx_desktop.domain.diagnosis import Severity, Verdict
from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.plant import Machine, PlantError, Point, Replacement, Target
from bdx_desktop.domain.signal import Origin, Recording, Signal
from bdx_desktop.plant import schema
from bdx_desktop.plant.file import Plant
from bdx_desktop.workflows.plant import editing
from bdx_desktop.workflows.plant.importing import add_recording
from bdx_desktop.workflows.plant.recordings import load_recording
from bdx_desktop.workflows.plant.runs import closed_runs, point_history
from bdx_desktop.workflows.plant.status import plant_status

VERSION_1 = Path(__file__).with_name("version-1.bdx")


def sql(path, *statements):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        return [db.execute(each).fetchall() for each in statements][-1]


@pytest.fixture
def stored(tmp_path):
    """A simulated plant, as the first release saved it. It is never saved again."""
    return Path(shutil.copy(VERSION_1, tmp_path / "old.bdx"))


def test_a_version_1_file_opens_whole(stored):
    plant = Plant.open(stored)
    (standing,) = plant_status(plant)
    point, machine = standing.point, standing.point.machine
    assert (machine.area, point.path, point.direction) == ("Boiler house", "Speisepumpe Ü/DE", "horizontal")
    assert (machine.shaft_rpm, machine.round_days, machine.note) == (1800, 14, "Duty pump")
    assert machine.machine_class.limits_mm_s == (1.4, 2.8, 4.5)
    assert (point.settings.sensitivity, point.sensitivity_unit, point.alert_ratio) == (100, "mV", 2.5)
    assert point.settings.bearing.bpfo == pytest.approx(3.5848, abs=1e-4)
    assert plant.get("pattern") == "{machine}_{point}_{date}"

    first, second, third = (each.measurement for each in point_history(plant, point.id).readings)
    assert [each.taken_at for each in (first, second, third)] == [
        datetime(2024, m, 1, 8, 30) for m in (1, 2, 3)
    ]
    assert (first.note, first.load_percent, third.typed.shaft_rpm) == ("After alignment", 80, 1790)
    assert second.result.judgement.verdict is Verdict.OUTER_RACE
    assert second.result.models["envelope"] == "1"
    assert (third.ruling.verdict, third.ruling.severity) == (Verdict.CAGE, Severity.EARLY)
    assert (standing.verdict, standing.overruled, standing.measurements) == (Verdict.CAGE, True, 3)
    assert third.ruling.reason == "Rattles by ear"

    signals = [load_recording(plant, each.id).signals[0] for each in (first, second, third)]
    digest = hashlib.sha256(b"".join(each.samples.tobytes() for each in signals)).hexdigest()
    assert digest == "70987ae82da716e746b8425cf28c8057a65329ca08e508264af78981597543fb"
    assert (signals[0].unit, signals[0].sensitivity, signals[0].sample_rate_hz) == ("V", 0.1, 12000)
    assert signals[0].sources["sample_rate_hz"].origin is Origin.SIMULATION

    (closed,) = closed_runs(plant)
    assert (closed.run.failed, closed.replacement.found, len(closed.run)) == (True, Verdict.OUTER_RACE, 2)
    (deletion,) = editing.deletions(plant)
    editing.restore(plant, deletion.id)
    assert {each.point.name for each in plant_status(plant)} == {"DE", "NDE"}


def test_the_released_format_has_not_changed(stored, plant):
    """A new format is a new step in the schema, and both ways to it must give the same tables."""
    Plant.open(stored)
    layout = "SELECT name, sql FROM sqlite_master ORDER BY name"
    assert sql(stored, layout) == sql(plant.path, layout)


def test_an_upgrade_keeps_a_copy_and_a_failed_one_changes_nothing(stored, monkeypatch):
    released, added = schema.STEPS, "ALTER TABLE machines ADD COLUMN maker TEXT"
    Plant.open(stored)
    before = stored.read_bytes()
    monkeypatch.setattr(schema, "STEPS", (*released, (added, "not SQL")))
    with pytest.raises(PlantError):
        Plant.open(stored)
    assert stored.read_bytes() == before
    monkeypatch.setattr(schema, "STEPS", (*released, (added,)))
    assert plant_status(Plant.open(stored))[0].measurements == 3
    assert sql(stored, "PRAGMA user_version") == [(len(released) + 1,)]
    assert sql(stored.with_name(f"old (format {len(released)}).bdx"), "PRAGMA user_version") == [
        (len(released),)
    ]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: sql(path, "PRAGMA user_version = 99"), "newer version"),
        (lambda path: sql(path, "PRAGMA application_id = 0", "PRAGMA user_version = 0"), "not a BDX plant"),
        (lambda path: path.write_text("time,acc\n" * 200), "not a BDX plant"),
        (lambda path: path.write_bytes(path.read_bytes()[:20000]), "damaged"),
    ],
)
def test_other_files_are_refused_untouched(stored, spoil, message):
    spoil(stored)
    before = stored.read_bytes()
    with pytest.raises(PlantError, match=message):
        plant_status(Plant.open(stored, create=True))
    assert stored.read_bytes() == before
    assert [each.name for each in stored.parent.iterdir()] == [stored.name]


def test_a_plant_upgraded_by_another_program_is_no_longer_written(plant):
    sql(plant.path, "PRAGMA user_version = 99")
    with pytest.raises(PlantError, match="newer version"):
        editing.save_machine(plant, Machine("Pump"))


def test_a_missing_plant_is_not_made_by_looking(tmp_path, plant):
    with pytest.raises(PlantError, match="no plant file"):
        Plant.open(tmp_path / "typo.bdx")
    plant.path.unlink()
    with pytest.raises(PlantError, match="missing"):
        plant_status(plant)
    assert not list(tmp_path.glob("*.bdx"))


@pytest.mark.parametrize("kind", ["<f4", "<f8", ">f8", "<i4"])
def test_waveforms_come_back_exactly(plant, waveform, kind):
    samples = (waveform(1) * 1e8).astype(kind)
    if kind != "<i4":
        samples[100:120] = np.nan
    signal = Signal(
        "acc", samples, 12000.0, "Pa", shaft_rpm=np.float64(1800), position="drive end", notes=("a gap",)
    )
    landed = add_recording(plant, Target("Pump", "DE"), Recording("x", (signal,)), datetime(2024, 1, 1))
    back = load_recording(plant, landed.measurement.id).signals[0]
    np.testing.assert_array_equal(back.samples, samples)
    assert (back.unit, back.position, back.notes, back.shaft_rpm) == ("Pa", "drive end", ("a gap",), 1800)


def test_standings_are_only_a_cache(plant, measure):
    measure(0, Verdict.OUTER_RACE)
    fresh = plant_status(plant)
    assert plant_status(plant) == fresh
    for spoil in (
        "DELETE FROM standings",
        f"UPDATE standings SET summary = '{json.dumps({'other': 1})}'",
        "UPDATE standings SET summary = CAST(x'ff7b' AS TEXT)",
    ):
        sql(plant.path, spoil)
        assert plant_status(plant) == fresh


def test_deleting_can_be_undone_until_it_is_purged(plant, measure):
    measure(0)
    landed = measure(1, Verdict.OUTER_RACE)
    before = plant_status(plant)
    targets = {"measurements": landed.measurement, "points": landed.point, "machines": landed.point.machine}
    for table, deleted in targets.items():
        deletion = editing.delete(plant, table, [deleted.id], table)
        assert [each.verdict for each in plant_status(plant)] == [Verdict.HEALTHY] * (table == "measurements")
        editing.restore(plant, deletion)
        assert plant_status(plant) == before
    size = plant.path.stat().st_size
    editing.delete(plant, "measurements", [landed.measurement.id], "reading")
    editing.purge(plant, [editing.delete(plant, "machines", [landed.point.machine.id], "Pump")])
    assert sql(plant.path, "SELECT count(*) FROM channels") == [(0,)]
    assert editing.deletions(plant) == []
    assert plant.path.stat().st_size < size - 100_000


def test_a_restore_that_would_clash_changes_nothing(plant, measure):
    landed = measure(0)
    reading = editing.delete(plant, "measurements", [landed.measurement.id], "reading")
    machine = editing.delete(plant, "machines", [landed.point.machine.id], "Pump")
    rival = editing.save_machine(plant, Machine("PUMP"))
    for deletion, message in ((reading, "machine has been deleted"), (machine, "Rename that one")):
        with pytest.raises(SettingError, match=message):
            editing.restore(plant, deletion)
    editing.save_machine(plant, replace(rival, name="Spare"))
    for deletion in (machine, reading):
        editing.restore(plant, deletion)
    assert plant_status(plant)[0].measurements == 1


def test_a_backup_is_a_whole_plant_and_never_replaces_the_original(plant, measure, tmp_path):
    measure(0)
    plant.back_up(tmp_path / "copy.bdx")
    assert plant_status(Plant.open(tmp_path / "copy.bdx")) == plant_status(plant)
    with pytest.raises(PlantError, match="the plant itself"):
        plant.back_up(plant.path)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Machine(" "),
        lambda: Machine("x" * 201),
        lambda: Machine("Pump", round_days=0),
        lambda: Point(Machine("Pump"), "DE", alert_ratio=5),
        lambda: Replacement(1, datetime(2024, 1, 1), True, Verdict.HEALTHY),
        lambda: Target.parse("Pump"),
    ],
)
def test_impossible_records_are_refused(make):
    with pytest.raises(SettingError):
        make()
