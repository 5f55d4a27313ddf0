import os
import shutil
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.plant import Machine, Point, Target
from bdx_desktop.domain.signal import Settings
from bdx_desktop.workflows.importing import Answers, layout_of, remember_answers
from bdx_desktop.workflows.opening import open_recording
from bdx_desktop.workflows.plant import editing
from bdx_desktop.workflows.plant.finding import find_files
from bdx_desktop.workflows.plant.importing import Options, import_files
from bdx_desktop.workflows.plant.patterns import Pattern
from bdx_desktop.workflows.plant.placing import place_by_name, place_on, suggest_pattern
from bdx_desktop.workflows.plant.recordings import load_recording
from bdx_desktop.workflows.plant.runs import point_history
from bdx_desktop.workflows.plant.status import plant_status

PUMP = ("--point", "Pump/DE", "--rpm", 1800, "--bearing", 6205)
KNOWN = [
    Point(Machine(machine, area, id=number), point)
    for number, (area, machine, point) in enumerate(
        [
            ("", "Feed pump 1", "DE H"),
            ("", "P-101", "NDE"),
            ("", "Mühle", "DE"),
            ("North", "Fan", "DE"),
            ("South", "Fan", "DE"),
        ]
    )
]


def placed(*names, pattern="", points=KNOWN):
    placements = place_by_name(find_files([f"/plant/{name}" for name in names]), points, pattern)
    return sorted(placements, key=lambda each: [f"/plant/{n}" in each.file.label for n in names].index(True))


def readings(plant):
    return [each.measurement for each in point_history(plant, editing.points(plant)[0].id).readings]


@pytest.mark.parametrize(
    ("name", "pattern", "target", "date"),
    [
        ("Feed_pump_1_DE_H_2024-03-01.csv", "", "Feed pump 1/DE H", "2024-03-01 00:00"),
        ("p101-nde-20240301T141500.CSV", "", "P-101/NDE", "2024-03-01 14:15"),
        ("MU\u0308HLE_de.csv", "", "Mühle/DE", None),
        ("P-101/NDE 1 Mar 2024.wav", "", "P-101/NDE", "2024-03-01 00:00"),
        ("2024-03-01/P101_NDE.mat", "", "P-101/NDE", "2024-03-01 00:00"),
        ("P101/NDE/2024.03.01.10.32.39", "", "P-101/NDE", "2024-03-01 10:32"),
        ("P101_NDE_1709302500.h5", "", "P-101/NDE", "2024-03-01 14:15"),
        (
            "South/Fan_DE_25.03.2024.csv",
            "{area}/{machine}_{point}_{date}",
            "South/Fan/DE",
            "2024-03-25 00:00",
        ),
        ("2024-03-01_Mill_Motor.csv", "{date}_{machine}_{point}.csv", "Mill/Motor", "2024-03-01 00:00"),
        ("Mill/Motor_2_1_2024-03-01.csv", "{machine}/{point}_{date}", "Mill/Motor_2_1", "2024-03-01 00:00"),
        ("Mill_Motor_2024-03-01.csv", "{machine}_{point}_*", "Mill/Motor", "2024-03-01 00:00"),
        ("Mill_Motor_run 7.csv", "{machine}_{point}_*", "Mill/Motor", None),
    ],
)
def test_names_give_the_point_and_date(name, pattern, target, date):
    (placement,) = placed(name, pattern=pattern)
    assert str(placement.target) == target
    assert (placement.named_at and f"{placement.named_at:%Y-%m-%d %H:%M}") == date


@pytest.mark.parametrize(
    ("name", "pattern", "problem"),
    [
        ("Fan_DE.csv", "", "North/Fan/DE or South/Fan/DE"),
        ("Feed pump 11_DE_H.csv", "", "fits neither"),
        ("P-101_NDE_V.csv", "", "fits neither"),
        ("Big_mill_motor.csv", "{machine}_{point}", "Big/mill_motor or Big_mill/motor"),
    ],
)
def test_an_unclear_name_is_not_guessed(name, pattern, problem):
    (placement,) = placed(name, pattern=pattern)
    assert placement.target is None
    assert problem in placement.problem


def test_day_and_month_need_another_file_to_settle_them():
    (alone,) = placed("P101_NDE_03-04-2024.csv", pattern="{machine}_{point}")
    assert (str(alone.target), alone.named_at) == ("P-101/NDE", None)
    assert "day first or month first" in alone.date_problem
    assert placed("P101_NDE_03-04-2024.csv", "P101_NDE_25-04-2024.csv")[0].named_at == datetime(2024, 4, 3)
    assert placed("P101_NDE_03-04-2024.csv", "P101_NDE_03-25-2024.csv")[0].named_at == datetime(2024, 3, 4)


def test_a_pattern_carries_speed_and_load():
    (placement,) = placed("P101_NDE_1480rpm_75.csv", pattern="{machine}_{point}_{rpm}rpm_{load}")
    assert (placement.shaft_rpm, placement.load_percent) == (1480, 75)


@pytest.mark.parametrize(
    "pattern", ["{point}", "{machine}_{sensor}", "{machine}{point}", "{machine}" + "_*" * 9]
)
def test_bad_patterns_are_explained(pattern):
    with pytest.raises(SettingError):
        Pattern.parse(pattern)


names = st.text("abcXYZüß", min_size=1, max_size=8)


@given(names, names, st.datetimes(datetime(1990, 1, 1), datetime(2090, 1, 1)), st.sampled_from("_/-"))
def test_any_name_made_by_a_pattern_is_read_back(machine, point, moment, joint):
    name = f"{machine}{joint}{point}_{moment:%Y-%m-%d_%H-%M-%S}.csv"
    (placement,) = placed(name, pattern=f"{{machine}}{joint}{{point}}_{{date}}", points=[])
    assert (placement.target, placement.named_at) == (Target(machine, point), moment.replace(microsecond=0))


@pytest.mark.parametrize(
    "layout", ["{machine}_{point}_{date}", "{machine}/{point}_{date}", "{machine}/{point}/*"]
)
def test_a_new_plant_is_offered_a_pattern(write, tmp_path, layout):
    for machine in ("Pump 1", "Fan"):
        write(layout.replace("*", "{date}").format(machine=machine, point="DE", date="2024-03-01") + ".h5")
    assert suggest_pattern(find_files([tmp_path / "route"]), []) == layout


def test_a_route_lands_once_and_bad_files_are_listed(bdx, write, tmp_path):
    plant, route = tmp_path / "route" / "works.bdx", tmp_path / "route"
    for seed, name in enumerate(["Fan_DE_2024-03-01", "Fan_DE_2024-04-01", "Pump_DE_2024-03-01"]):
        write(f"{name}.h5", seed)
    write("Pump_DE_2024-04-01.h5", 9, Verdict.INNER_RACE)
    write("Pump_DE_2024-05-01.h5", 10, sample_rate_hz=None)
    write("stray.h5", 11)
    (route / "Mill_DE_2024-03-01.csv").write_text("nothing here")
    (route / "notes.pdf").write_text("ignored")
    settings = "--rpm", 1800, "--bearing", 6205
    rows = bdx("import", plant, route, "--pattern", "{machine}_{point}_{date}", *settings, status=1)
    errors = {Path(row["file"]).name: row["error"] for row in rows if "error" in row}
    assert sorted(errors) == ["Mill_DE_2024-03-01.csv", "Pump_DE_2024-05-01.h5", "stray.h5"]
    assert "--rate" in errors["Pump_DE_2024-05-01.h5"]
    listed = [(row["point"], row["measurements"], row["verdict"]) for row in bdx("status", plant)]
    assert listed == [("Pump/DE", 2, "inner_race"), ("Fan/DE", 2, "healthy")]

    shutil.copy(route / "Fan_DE_2024-03-01.h5", route / "Fan_DE_2024-03-01 (copy).h5")
    write("Fan_DE_2024-03-02.h5", 0, comment="the same waveform, saved again")
    write("Fan_DE_2024-05-01.h5", 12, Verdict.OUTER_RACE)
    states = [row.get("status") for row in bdx("import", plant, route, status=1)]
    assert (states.count("imported"), states.count("duplicate")) == (1, 6)
    fan = next(row for row in bdx("status", plant) if row["point"] == "Fan/DE")
    assert (fan["measurements"], fan["verdict"], fan["worse"]) == (3, "outer_race", True)


def test_a_preview_changes_nothing(bdx, write, tmp_path):
    path = write("Fan_DE_2024-03-01.h5")
    (row,) = bdx("import", tmp_path / "new.bdx", path, "--pattern", "{machine}_{point}", "--preview")
    assert (row["point"], row["date"]) == ("Fan/DE", "2024-03-01 00:00:00")
    assert not (tmp_path / "new.bdx").exists()


def test_a_forgotten_plant_name_harms_no_reading(bdx, write):
    path = write("a.h5")
    before = path.read_bytes()
    with pytest.raises(SettingError, match="Name the plant file first"):
        bdx("import", path, write("b.h5"), *PUMP)
    assert path.read_bytes() == before


def test_undated_files_keep_their_order_and_give_no_forecast(bdx, plant, write, tmp_path):
    for number in (10, 2, 9, 1):
        os.utime(write(f"acc_{number}.h5", number), (1.7e9, 1.7e9 + 1 / number))
    bdx("import", plant.path, tmp_path / "route", *PUMP)
    os.utime(later := write("after.h5", 5, Verdict.OUTER_RACE), (1.7e9, 1.7e9))
    bdx("import", plant.path, later, "--point", "pump/de")
    assert [each.file_name for each in readings(plant)] == [
        *(f"acc_{n}.h5" for n in (1, 2, 9, 10)),
        "after.h5",
    ]
    assert "carry no dates" in plant_status(plant)[0].life_note
    later.unlink()
    bdx("import", plant.path, tmp_path / "route", *PUMP, "--interval", 600)
    times = [each.taken_at for each in readings(plant) if each.dated]
    assert [(each - times[0]).total_seconds() for each in times] == [0, 600, 1200, 1800]


def test_the_files_own_time_comes_first_unless_its_clock_was_not_set(bdx, plant, write):
    bdx("import", plant.path, write("1 Mar 2024.h5", 1, recorded_at="2024-03-01 14:05:00"), *PUMP)
    bdx("import", plant.path, write("2 Mar 2024.h5", 2, recorded_at="2000-01-01 00:03:00"), *PUMP)
    bdx("import", plant.path, write("Export 2024-06-01/a.h5", 3, recorded_at="2024-03-03 09:00:00"), *PUMP)
    assert [f"{each.taken_at:%m-%d %H:%M}" for each in readings(plant)] == [
        "03-01 14:05",
        "03-02 00:00",
        "03-03 09:00",
    ]


def test_settings_are_typed_once_and_can_be_corrected(bdx, plant, write):
    first = write("2024-03-01.h5", 1, Verdict.OUTER_RACE)
    assert bdx("import", plant.path, first, "--point", "Pump/DE")[0]["verdict"] == "inconclusive"
    bdx("import", plant.path, first, *PUMP)
    assert plant_status(plant)[0].verdict is Verdict.OUTER_RACE
    bdx("import", plant.path, write("2024-03-02.h5", 2), "--point", "Pump/DE", "--rpm", 1500)
    bdx("import", plant.path, write("2024-03-03.h5", 3, shaft_rpm=1200), "--point", "Pump/DE")
    assert [each.result.shaft_rpm for each in readings(plant)] == [1800, 1500, 1200]
    (point,) = editing.points(plant)
    editing.save_point(plant, replace(point, settings=replace(point.settings, shaft_rpm=1790)))
    plant_status(plant)
    assert [each.result.shaft_rpm for each in readings(plant)] == [1790, 1500, 1200]


def test_a_new_sensor_leaves_earlier_readings_alone(bdx, plant, write, waveform):
    machine = editing.save_machine(plant, Machine("Pump", shaft_rpm=1800))
    point = editing.save_point(plant, Point(machine, "DE", Settings(sensitivity=100), sensitivity_unit="mV"))
    bdx("import", plant.path, write("2024-03-01.h5", channels={"a": waveform(1) * 0.1}, unit="V"), *PUMP[:2])
    editing.save_point(plant, replace(point, settings=Settings(sensitivity=500)), correct_earlier=False)
    bdx("import", plant.path, write("2024-03-02.h5", channels={"a": waveform(2) * 500}, unit="mV"), *PUMP[:2])
    assert plant_status(plant)[0].change == pytest.approx(1, abs=0.05)
    assert [load_recording(plant, each.id).signals[0].sensitivity for each in readings(plant)] == [0.1, 500]


def test_a_loggers_channels_go_to_their_points(bdx, plant, write, waveform):
    path = write("Pump_2024-03-01.h5", channels={"ch1": waveform(1), "ch2": waveform(2, Verdict.OUTER_RACE)})
    for name, channel in (("DE", "ch1"), ("NDE", "ch2")):
        bdx("import", plant.path, path, *PUMP, "--point", f"Pump/{name}", "--channel", channel)
    write("Pump_2024-03-02.h5", channels={"ch1": waveform(3), "ch2": waveform(4, Verdict.OUTER_RACE)})
    bdx("import", plant.path, path.parent, "--pattern", "{machine}_{date}")
    listed = [(row["point"], row["measurements"], row["verdict"]) for row in bdx("status", plant.path)]
    assert listed == [("Pump/NDE", 2, "outer_race"), ("Pump/DE", 2, "healthy")]


def test_without_a_channel_the_worst_one_speaks(bdx, plant, write, waveform):
    path = write("a.h5", channels={"x": waveform(1), "y": waveform(2, Verdict.INNER_RACE)})
    bdx("import", plant.path, path, *PUMP)
    (row,) = bdx("status", plant.path)
    assert (row["measurements"], row["verdict"], row["reason"][:2]) == (1, "inner_race", "y:")


def test_a_moved_or_deleted_reading_does_not_come_back(bdx, plant, write):
    moved, deleted = write("Pump_DE_2024-03-01.h5", 1), write("Pump_DE_2024-03-02.h5", 2)
    bdx("import", plant.path, moved, deleted, *PUMP)
    first, second = readings(plant)
    other = editing.save_point(plant, Point(editing.machines(plant)[0], "NDE"))
    editing.save_measurement(plant, replace(first, point_id=other.id))
    editing.delete(plant, "measurements", [second.id], "a bad reading")
    rows = bdx("import", plant.path, moved.parent)
    assert [(row["point"], row["status"]) for row in rows] == [
        ("Pump/NDE", "duplicate"),
        ("Pump/DE", "deleted"),
    ]


def test_real_recordings(bdx, plant, data_dir):
    for name, point in (("97.h5", "Sound/DE"), ("105.h5", "Inner/DE"), ("130.h5", "Outer/DE")):
        path = data_dir / "recordings" / "cwru" / name
        bdx("import", plant.path, path, "--point", point, "--channel", "DE", "--rpm", 1797, "--bearing", 6205)
    rows = bdx("status", plant.path)
    assert {row["point"]: row["verdict"] for row in rows[:2]} == {
        "Inner/DE": "inner_race",
        "Outer/DE": "outer_race",
    }
    assert rows[2]["verdict"] == "healthy"


def test_a_sensitivity_given_for_millivolts_is_converted_for_a_later_file_in_volts(
    bdx, plant, write, waveform
):
    first = write("2024-03-01.h5", channels={"a": waveform(1) * 100}, unit="mV")
    bdx("import", plant.path, first, *PUMP, "--sensitivity", 100)
    bdx("import", plant.path, write("2024-03-02.h5", channels={"a": waveform(2) * 0.1}, unit="V"), *PUMP[:2])
    assert plant_status(plant)[0].change == pytest.approx(1, abs=0.05)


def test_remembered_answers_fill_in_what_the_point_lacks(plant, write, waveform):
    def imported(seed, point, remembered=True):
        channels = {"junk": waveform(0), "acc": waveform(seed)}
        path = write(f"{seed}.h5", channels=channels, sample_rate_hz=None, unit=None)
        answers = Answers(
            settings={"acc": Settings(sample_rate_hz=12000, unit="mV", sensitivity=100)}, skipped=("junk",)
        )
        remember_answers(layout_of(open_recording(path)), answers)
        (outcome,) = import_files(plant, place_on(find_files([path]), point), Options(remembered=remembered))
        return outcome.result

    def stored(landed):
        (signal,) = load_recording(plant, landed.measurement.id).signals
        return signal.name, signal.sample_rate_hz, signal.unit, signal.sensitivity

    assert "does not give its sample rate" in str(imported(1, Target("Pump", "DE"), remembered=False))
    first = imported(1, Target("Pump", "DE"))
    assert stored(first) == ("acc", 12000, "mV", 100)
    editing.save_point(plant, replace(first.point, settings=replace(first.point.settings, sensitivity=500)))
    assert stored(first) == stored(imported(2, Target("Pump", "DE"))) == ("acc", 12000, "mV", 500)
