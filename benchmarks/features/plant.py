"""A plant's week: importing a route, the list, a point's history, the reports and a watched folder."""

import shutil
import sqlite3
import time
from contextlib import closing
from dataclasses import replace

from benchmarks.harness import COMMAND_LINE, WINDOW, Case, Timing, command_timing, home, seconds_of

SCALE = {"small": 1, "large": 10}
ROUTE_POINTS = 6
BETWEEN_ACTIONS_S = 0.25


def route(folder, size, seed):
    """A plant with no readings, and its route."""
    from benchmarks.plants import fill, write_route

    machines = 5 * SCALE[size]
    write_route(folder / "route", machines, ROUTE_POINTS, 4.0, seed)
    return fill(folder / "works.bdx", machines, ROUTE_POINTS), folder / "route", machines * ROUTE_POINTS


def long_readings(folder, size, seed):
    from benchmarks.plants import fill, write_route

    seconds = 10 * SCALE[size]
    write_route(folder / "route", 1, ROUTE_POINTS, seconds, seed)
    return fill(folder / "works.bdx", 1, ROUTE_POINTS), folder / "route", seconds


def machine_list(folder, size, seed):
    points = 1000 * SCALE[size]
    rows = (
        f"Area {n % 20},Pump {n},P{place},6205,{1400 + seed % 99}"
        for n in range(points // 4)
        for place in range(4)
    )
    (folder / "machines.csv").write_text("\n".join(["Area,Machine,Point,Bearing,RPM", *rows]))
    return folder / "machines.csv", points


def many_points(folder, size, seed):
    """Listing reads no waveform, so these are cut short to spare the disk."""
    from benchmarks.plants import fill

    machines = 50 * SCALE[size]
    return fill(folder / "works.bdx", machines, 4, 50, 1.5, seed, 64), 4 * machines


def long_history(folder, size, seed):
    from benchmarks.plants import fill

    days = 100 * SCALE[size]
    return fill(folder / "works.bdx", 1, 1, days, 1.5, seed), days


def damaged_machines(folder, size, seed):
    from benchmarks.plants import fill

    machines = 5 * SCALE[size]
    return fill(folder / "works.bdx", machines, 2, 6, 4.0, seed), machines


def own_copy(plant):
    return shutil.copy(plant, home() / plant.name)


def change(plant, statement):
    with closing(sqlite3.connect(plant, isolation_level=None)) as db:
        db.execute(statement)


def in_window(window, job, start, **details):
    from bdx_desktop.gui.selftest import wait_until
    from benchmarks.heartbeat import window_timing

    ready_at = time.perf_counter() + BETWEEN_ACTIONS_S
    wait_until(lambda: time.perf_counter() > ready_at)
    timing = window_timing(job, start, lambda: window.workers.idle, **details)
    assert window.banner.property("tone") != "danger", window.banner.message.text()
    return timing


def window_on(plant):
    from benchmarks.heartbeat import started_window

    window = started_window()
    in_window(window, "", lambda: window.open_plant(own_copy(plant)))
    return window


def open_dialog():
    from PySide6.QtWidgets import QApplication

    return QApplication.activeModalWidget()


def answering(path):
    """The next save dialogs choose this path."""
    from unittest import mock

    from PySide6.QtWidgets import QFileDialog

    return mock.patch.multiple(QFileDialog, exec=lambda _: 1, selectedFiles=lambda _: [str(path)])


def import_by_command(prepared):
    plant, folder, count = prepared
    plant = own_copy(plant)
    yield command_timing(f"Import {count} readings of 4 s", "import", plant, folder, most_seconds=15)
    yield command_timing("The same folder again", "import", plant, folder)
    change(plant, "UPDATE measurements SET stale = 1")
    yield command_timing(f"Analyse {count} readings again", "status", plant)


def import_in_window(prepared):
    plant, folder, count = prepared
    window = window_on(plant)
    yield in_window(
        window, f"Preview {count} files", lambda: window.plant_view.commands.import_paths([folder])
    )
    yield in_window(window, f"Import {count} readings of 4 s", open_dialog().accept, most_seconds=15)
    assert sum(each.measurements for each in window.plant_desk.standings) == count
    window.close()


def long_readings_by_command(prepared):
    plant, folder, seconds = prepared
    plant = own_copy(plant)
    yield command_timing(f"Import {ROUTE_POINTS} readings of {seconds} s", "import", plant, folder)
    for kind in ("csv", "h5"):
        job = f"Export a reading of {seconds} s as .{kind}"
        yield command_timing(job, "export", plant, "Pump 0/P0", home() / f"reading.{kind}")


def machines_by_command(prepared):
    path, points = prepared
    yield command_timing(
        f"Import a machine list of {points:,} points", "import", home() / "new.bdx", "--machines", path
    )


def list_by_command(prepared):
    plant, points = prepared
    plant = own_copy(plant)
    yield command_timing(
        f"Assess {points:,} points of 50 readings, after an update", "status", plant, "--json"
    )
    yield command_timing(f"List {points:,} points", "status", plant)
    yield command_timing(f"Export {points:,} points as CSV", "report", plant, home() / "list.csv")


def list_in_window(prepared):
    from benchmarks.heartbeat import started_window, window_timing

    plant, points = prepared
    plant, window = own_copy(plant), started_window()
    job = f"Assess {points:,} points of 50 readings, after an update"
    yield in_window(window, job, lambda: window.open_plant(plant))
    view = window.plant_view
    assert len(view.list_page.table.items) == points
    desk = window.plant_desk
    desk.close()
    yield in_window(window, f"List {points:,} points", lambda: window.open_plant(plant), most_seconds=1)
    yield in_window(window, f"Search {points:,} points", lambda: view.list_page.search.setText("pump"))
    with answering(home() / "list.csv"):
        job = f"Export {points:,} points as CSV"
        yield in_window(window, job, lambda: view.commands.export_list(view.list_page.shown))
    desk.close()
    change(plant, "UPDATE standings SET release = 'earlier'")
    job = f"List {points:,} points after an update, while they are assessed"
    yield window_timing(job, lambda: window.open_plant(plant), lambda: desk.standings, most_seconds=1)
    window.close()


def history_in_window(prepared):
    plant, days = prepared
    window = window_on(plant)
    view, (point,) = window.plant_view, window.plant_desk.points
    yield in_window(window, f"Show a point of {days:,} readings", lambda: view.show_point(point.id))
    page = view.point_page
    yield in_window(window, "Choose another reading", lambda: page.readings.selectRow(5))
    assert not page.plots.spectrum.chart.is_empty
    yield in_window(window, "Show its life", lambda: page.plots.setCurrentIndex(1))
    with answering(home() / "reading.csv"):
        yield in_window(
            window, "Export a reading as .csv", lambda: view.commands.export_reading(page.reading)
        )
    window.close()


def report_by_command(prepared):
    plant, machines = prepared
    job = f"Route PDF, {machines} machines that need action"
    yield command_timing(job, "report", own_copy(plant), home() / "route.pdf")


def report_in_window(prepared):
    def start():
        window.plant_view.commands.route_report(window.plant_desk.standings)
        open_dialog().accept()

    plant, machines = prepared
    window = window_on(plant)
    with answering(home() / "route.pdf"):
        yield in_window(window, f"Route PDF, {machines} machines that need action", start)
    window.close()


def logger_folder(folder, size, seed):
    """A plant, the folder whose files it has taken already, and one file that is still to come."""
    from benchmarks.plants import fill, write_route

    count = 300 * SCALE[size]
    write_route(folder / "new", 1, 1, 4.0, seed)
    (folder / "logger").mkdir()
    for number in range(count):
        (folder / "logger" / f"Pump 0_P0_{number}.csv").touch()
    return fill(folder / "works.bdx", 1, 1, count // 10, 1.5, seed), folder, count


def watch_by_command(prepared):
    """What `bdx watch` does each second."""
    from bdx_desktop.plant.file import Plant
    from bdx_desktop.workflows.plant.watching import FolderWatch

    plant, folder, count = prepared
    logger = shutil.copytree(folder / "logger", home() / "logger")
    watch = FolderWatch(Plant.open(own_copy(plant)), logger, quiet_s=0)
    yield Timing(f"Look at a watched folder of {count:,} files", seconds_of(watch.poll, 5))
    shutil.copytree(folder / "new", logger, dirs_exist_ok=True)
    yield Timing(f"Take a new file, on a point of {count // 10} readings", seconds_of(watch.poll))


def watch_in_window(prepared):
    from bdx_desktop.workflows.plant.watching import QUIET_S
    from benchmarks.heartbeat import window_timing

    plant, folder, count = prepared
    logger = shutil.copytree(folder / "logger", home() / "logger")
    window = window_on(plant)
    desk = window.plant_desk
    desk.set_watch(logger)
    timing = window_timing(
        f"From a new file among {count:,} to the list",
        lambda: shutil.copytree(folder / "new", logger, dirs_exist_ok=True),
        lambda: desk.standings[0].measurements > count // 10,
    )
    yield replace(timing, note=f"waits {QUIET_S:g} s for the file to settle")
    window.close()


CASES = [
    Case(COMMAND_LINE, import_by_command, route),
    Case(WINDOW, import_in_window, route),
    Case(COMMAND_LINE, long_readings_by_command, long_readings),
    Case(COMMAND_LINE, machines_by_command, machine_list),
    Case(COMMAND_LINE, list_by_command, many_points),
    Case(WINDOW, list_in_window, many_points),
    Case(WINDOW, history_in_window, long_history),
    Case(COMMAND_LINE, report_by_command, damaged_machines),
    Case(WINDOW, report_in_window, damaged_machines),
    Case(COMMAND_LINE, watch_by_command, logger_folder),
    Case(WINDOW, watch_in_window, logger_folder),
]
