"""Other programs lock, change or take away the plant and the route's files in the middle of a job."""

import sqlite3
import threading
from contextlib import closing
from dataclasses import replace

import pytest

from bdx_desktop.domain.errors import Cancelled
from bdx_desktop.domain.plant import PlantError, Target
from bdx_desktop.domain.progress import Progress
from bdx_desktop.plant import file
from bdx_desktop.workflows.plant import editing
from bdx_desktop.workflows.plant.finding import find_files
from bdx_desktop.workflows.plant.importing import import_files
from bdx_desktop.workflows.plant.placing import place_on
from bdx_desktop.workflows.plant.runs import point_history
from bdx_desktop.workflows.plant.status import last_status, plant_status


@pytest.fixture
def other(plant):
    with closing(sqlite3.connect(plant.path, isolation_level=None, check_same_thread=False)) as db:
        yield db


@pytest.fixture
def placements(write):
    paths = [write(f"2024-03-0{day}.h5", day) for day in (1, 2, 3)]
    return place_on(find_files(paths), Target("Pump", "DE"))


@pytest.mark.parametrize(
    "lock", [["BEGIN EXCLUSIVE"], ["BEGIN IMMEDIATE"], ["BEGIN", "SELECT * FROM points"]]
)
def test_a_lock_is_waited_for_and_the_wait_can_be_given_up(plant, other, placements, lock, monkeypatch):
    def importing(when_waiting):
        progress = Progress(lambda _, message: message.startswith("Waiting for") and when_waiting(progress))
        return list(import_files(plant, placements, progress=progress))

    for statement in lock:
        other.execute(statement).fetchall()
    with pytest.raises(Cancelled):
        importing(Progress.cancel)
    with monkeypatch.context() as short, pytest.raises(PlantError, match="keeps it locked"):
        short.setattr(file, "PATIENCE_S", 0)
        list(import_files(plant, placements))
    turn = threading.Lock()
    outcomes = importing(lambda _: turn.acquire(blocking=False) and other.rollback())
    assert [each.result.state for each in outcomes] == ["imported"] * 3


def test_the_list_does_not_wait_for_a_writer(plant, other, measure):
    measure(0)
    other.execute("BEGIN IMMEDIATE")
    messages = []
    assert plant_status(plant, Progress(lambda _, message: messages.append(message)))[0].measurements == 1
    assert not any("Waiting" in each for each in messages)


def test_a_plant_that_is_moved_during_an_import_keeps_what_had_landed(plant, placements, tmp_path):
    outcomes = import_files(plant, placements)
    next(outcomes)
    moved = plant.path.rename(tmp_path / "moved.bdx")
    with pytest.raises(PlantError, match="missing"):
        list(outcomes)
    assert not plant.path.exists()
    moved.rename(plant.path)
    assert [each.result.state for each in import_files(plant, placements)] == [
        "duplicate",
        "imported",
        "imported",
    ]


def test_a_file_that_vanishes_is_named_and_the_rest_go_in(plant, placements):
    placements[1].file.path.unlink()
    first, gone, last = (each.result for each in import_files(plant, placements))
    assert "2024-03-02.h5: there is no such file" in str(gone)
    assert first.is_new and last.is_new


def test_a_file_that_is_replaced_as_it_is_read_is_not_taken_for_the_new_one(plant, placements, write):
    def replace_once(*_):
        if len(reports) == 1:
            write("2024-03-01.h5", 9)
        reports.append(_)

    reports = []
    (outcome,) = import_files(plant, placements[:1], progress=Progress(replace_once))
    assert "2024-03-01.h5" in str(outcome.result)
    assert next(import_files(plant, placements[:1])).result.state == "imported"


def test_two_people_edit_one_record_and_neither_change_is_lost(plant, measure):
    landed = measure(0)
    point, machine = landed.point, landed.point.machine
    (reading,) = (each.measurement for each in point_history(plant, point.id).readings)
    for change in ({"note": "Runs hot"}, {"round_days": 7}):
        editing.save_machine(plant, replace(machine, **change), seen=machine)
    for change in ({"shaft_rpm": 1790}, {"sample_rate_hz": 12000}):
        editing.save_point(plant, replace(point, settings=replace(point.settings, **change)), seen=point)
    for change in ({"note": "Greased"}, {"load_percent": 50}):
        editing.save_measurement(plant, replace(reading, **change), seen=reading)
    history = point_history(plant, point.id)
    point, reading = history.point, history.readings[0].measurement
    assert (point.machine.note, point.machine.round_days) == ("Runs hot", 7)
    assert (point.settings.shaft_rpm, point.settings.sample_rate_hz) == (1790, 12000)
    assert (reading.note, reading.load_percent) == ("Greased", 50)


def test_the_list_of_an_earlier_release_can_be_shown_until_it_is_renewed(plant, other, measure):
    measure(0)
    assert last_status(plant) is None
    listed = plant_status(plant)
    other.execute("UPDATE standings SET release = '0.0', summary = replace(summary, 'healthy', 'cage')")
    assert last_status(plant)[0].verdict == "cage"
    assert plant_status(plant) == last_status(plant) == listed
