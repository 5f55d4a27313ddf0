"""Real processes, killed, starved of disk, or not allowed to write."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest
from pypdf import PdfReader

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.plant.file import Plant
from bdx_desktop.workflows.plant import editing
from bdx_desktop.workflows.plant.recordings import load_recording
from bdx_desktop.workflows.plant.runs import point_history
from bdx_desktop.workflows.plant.status import plant_status

BDX = Path(sys.executable).with_name("bdx")
COUNT = 24
SETTINGS = ("--point", "Pump/DE", "--rpm", "1800", "--bearing", "6205")


@pytest.fixture
def route(write):
    paths = [write(f"2024-03-{day + 1:02}.h5", day) for day in range(COUNT)]
    return paths[0].parent


def start(path, route, within=(), **more):
    command = [*within, BDX, "import", path, route, *SETTINGS, "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **more)


def whole_readings(path, route):
    """The names of the plant's readings, each checked against its file."""
    plant = Plant.open(path)
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        counts = {
            db.execute(f"SELECT count(*) FROM {each}").fetchone()[0]
            for each in ("measurements", "channels", "results")
        }
    names = []
    for point in editing.points(plant):
        for reading in point_history(plant, point.id).readings:
            recording = load_recording(plant, reading.measurement.id)
            with h5py.File(route / recording.name) as file:
                np.testing.assert_array_equal(recording.signals[0].samples, file["acc"])
            names.append(recording.name)
    assert (
        counts
        == {len(names)}
        == {len(set(names))}
        == {sum(each.measurements for each in plant_status(plant))}
    )
    return names


def wait_for(condition, process):
    deadline = time.monotonic() + 120
    while not condition() and process.poll() is None and time.monotonic() < deadline:
        time.sleep(0.0002)


def test_killed_at_any_moment(tmp_path, route, bdx):
    path, journal = tmp_path / "works.bdx", tmp_path / "works.bdx-journal"
    chance, mid_write, reported = random.Random(0), 0, 0
    with start(path, route) as process:
        wait_for(path.exists, process)
        process.kill()
    assert whole_readings(path, route) == []
    for attempt in range(4):
        with start(path, route) as process:
            for line in process.stdout:
                if json.loads(line)["status"] == "imported":
                    break
            if attempt:
                size = path.stat().st_size
                wait_for(lambda: journal.exists() and path.stat().st_size > size, process)  # noqa: B023
            else:
                time.sleep(chance.uniform(0, 0.05))
            process.kill()
            reported += 1 + process.stdout.read().count('"imported"')
        mid_write += journal.exists()
        assert len(whole_readings(path, route)) >= reported
    assert mid_write, "no kill landed inside a transaction"
    bdx("import", path, route, *SETTINGS)
    assert len(whole_readings(path, route)) == COUNT


def test_a_full_disk(tmp_path, route, bdx):
    """A disk of 1 MB where the system lets a process mount one, and otherwise a limit on the file's size."""
    resource = pytest.importorskip("resource")
    path, disk = tmp_path / "works.bdx", tmp_path / "disk"
    disk.mkdir()
    mounting = ["unshare", "-rm", "sh", "-c"]
    mount = 'mount -t tmpfs -o size=1m none "$0"'
    if (
        shutil.which("unshare")
        and subprocess.run([*mounting, mount, disk], capture_output=True).returncode == 0
    ):
        script = f'{mount} && "$@"; status=$?; cp "$0"/* "$0"/..; exit $status'
        process = start(disk / path.name, route, [*mounting, script, disk])
    else:
        process = start(
            path, route, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))
        )
    with process:
        *landed, last = map(json.loads, process.stdout)
    assert process.returncode == 1
    assert "disk is full" in last["error"]
    assert 0 < len(landed) == len(whole_readings(path, route)) < COUNT
    bdx("import", path, route, *SETTINGS)
    assert len(whole_readings(path, route)) == COUNT


def test_two_imports_and_a_reader_share_the_plant(tmp_path, route, bdx):
    plant = Plant.open(tmp_path / "works.bdx", create=True)
    with start(plant.path, route) as other:
        first = other.stdout.readline()
        assert plant_status(plant)[0].measurements >= 1
        own = bdx("import", plant.path, route, *SETTINGS)
        rows = own + [json.loads(line) for line in (first, *other.stdout)]
    assert other.returncode == 0
    assert (
        [row["status"] for row in rows].count("imported") == len(whole_readings(plant.path, route)) == COUNT
    )


def as_a_user(*arguments, **more):
    """Root may write anywhere, unless it gives that right up."""
    within = []
    if sys.platform != "linux" or (os.geteuid() == 0 and not shutil.which("setpriv")):
        pytest.skip("Needs Linux, and as root setpriv")
    if os.geteuid() == 0:
        within = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    done = subprocess.run([*within, BDX, *arguments, "--json"], capture_output=True, text=True, **more)
    assert "Traceback" not in done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture
def outdated(plant, measure, tmp_path):
    """A plant whose one reading shows its fault only once it is analysed again with the corrected bearing."""
    point = measure(0, Verdict.OUTER_RACE).point
    wrong = replace(point.settings.bearing, bpfo=2.61, bpfi=4.39, bsf=1.83, ftf=0.37)
    editing.save_point(plant, replace(point, settings=replace(point.settings, bearing=wrong)))
    assert plant_status(plant)[0].verdict is not Verdict.OUTER_RACE
    editing.save_point(plant, point)
    (folder := tmp_path / "share").mkdir()
    yield plant.path.rename(folder / "works.bdx")
    folder.chmod(0o755)


@pytest.mark.parametrize("closed", ["file", "folder"])
def test_a_read_only_plant_is_listed_with_its_latest_settings_and_refuses_changes(outdated, write, closed):
    (outdated if closed == "file" else outdated.parent).chmod(0o555)
    before = outdated.read_bytes()
    assert as_a_user("status", outdated)[0]["verdict"] == "outer_race"
    (refusal,) = as_a_user("import", outdated, write("a.h5", 5), *SETTINGS)
    assert "works.bdx: it or its folder is read-only" in refusal["error"]
    assert outdated.read_bytes() == before
    assert list(outdated.parent.iterdir()) == [outdated]


def test_a_read_only_plant_is_reported_on_with_its_latest_settings(outdated, tmp_path):
    outdated.parent.chmod(0o555)
    as_a_user("report", outdated, tmp_path / "route.pdf")
    assert "Outer race fault" in PdfReader(tmp_path / "route.pdf").pages[1].extract_text()


def test_a_closed_folder_is_named(outdated, tmp_path):
    outdated.parent.chmod(0)
    assert "Check the name and folder" in as_a_user("status", outdated)[0]["error"]
    rows = as_a_user("import", tmp_path / "new.bdx", outdated.parent, outdated.with_name("a.csv"), *SETTINGS)
    assert "a.csv: permission denied" in rows[0]["error"]
    assert "Cannot look into the folder share" in rows[1]["error"]


def test_a_plant_on_a_full_disk_is_still_listed(outdated):
    resource = pytest.importorskip("resource")
    (row,) = as_a_user(
        "status", outdated, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    )
    assert row["verdict"] == "outer_race"
