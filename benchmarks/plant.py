"""Times a route import, a large plant, a route report and live input. All data is simulated.

python benchmarks/plant.py [import] [large] [report] [live] [--minutes 10]
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import soundfile
import virtual_device
from PySide6.QtCore import QEvent, QObject

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.machine import MACHINE_CLASSES
from bdx_desktop.domain.plant import Machine, Measurement, Point
from bdx_desktop.domain.signal import NO_SETTINGS, Recording, Settings, Signal
from bdx_desktop.gui.app import show_window
from bdx_desktop.gui.selftest import wait_until
from bdx_desktop.plant import assets, measurements
from bdx_desktop.plant.file import Plant
from bdx_desktop.simulation.demo import motor_waveform
from bdx_desktop.workflows.demo import DEMO_BEARING
from bdx_desktop.workflows.plant.analysis import analyse
from bdx_desktop.workflows.plant.recordings import completed

RATE_HZ = 25600
RPM = 1780.0
START = datetime(2026, 1, 5, 8)


def bdx(what, *arguments):
    """Times the whole command, its start included."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    command = [Path(sys.executable).with_name("bdx"), *map(str, arguments), "--json"]
    lines = subprocess.run(command, check=True, capture_output=True).stdout.splitlines()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{what}: {time.perf_counter() - began:.2f} s, {cpu_s:.2f} s of CPU; {len(lines):,} lines")


def waveform(seed, fault=None, seconds=4.0):
    return motor_waveform(DEMO_BEARING, RPM, RATE_HZ, seconds, fault, 8.0, seed)


def route_import(folder, _):
    route = folder / "route"
    route.mkdir()
    for number in range(300):
        name = f"Pump {number // 6}_P{number % 6}_2026-01-05.wav"
        soundfile.write(
            route / name, waveform(number, None if number % 10 else Verdict.OUTER_RACE), RATE_HZ, "FLOAT"
        )
    command = "import", folder / "route.bdx", route, "--pattern", "{machine}_{point}_{date}"
    bdx(
        "300 readings of 4 s at 25.6 kHz, imported and diagnosed",
        *command,
        "--rpm",
        RPM,
        "--unit",
        "g",
        "--bearing",
        6205,
    )
    bdx("The same folder again", *command)


def fill(path, machine_count, point_count, reading_count, reading):
    """`reading(point, point_number, week)` gives a recording and its result."""
    with Plant.open(path, create=True).writing() as db:
        for number in range(machine_count):
            machine = assets.save_machine(
                db, Machine(f"Pump {number}", f"Area {number % 20}", MACHINE_CLASSES["2-rigid"], RPM)
            )
            for place in range(point_count):
                point = assets.save_point(db, Point(machine, f"P{place}", Settings(bearing=DEMO_BEARING)))
                for week in range(reading_count):
                    recording, result = reading(point, place, week)
                    taken = Measurement(point.id, START + timedelta(weeks=week), f"{week}.wav", result)
                    measurements.add_measurement(db, taken, recording)


def analysed(point, samples):
    recording = Recording("simulated", (Signal("acc", samples, RATE_HZ, "g"),), simulated=True)
    return recording, analyse(point.machine, completed(recording, point, NO_SETTINGS))


def remembered(make):
    """Every machine gets the same few readings, so that filling a plant takes no longer than timing it."""
    made = {}

    def reading(point, place, week):
        key = place == 0, week
        made[key] = made.get(key) or make(point, *key)
        return made[key]

    return reading


def large_plant(folder, _):
    def short(point, is_first, week):
        """Listing reads no waveform, so these are cut short to spare the disk."""
        recording, result = analysed(
            point, waveform(week, Verdict.OUTER_RACE if is_first and week > 40 else None, 1.5)
        )
        return replace(
            recording, signals=(replace(recording.signals[0], samples=recording.signals[0].samples[:512]),)
        ), result

    path = folder / "large.bdx"
    fill(path, 500, 4, 50, remembered(short))
    bdx("2,000 points and 100,000 readings, all assessed afresh, as after an update of BDX", "status", path)
    bdx("The same plant opened and listed by `bdx status`", "status", path)
    window = open_window()
    began, cpu_began = time.perf_counter(), time.process_time()
    window.open_paths([path])
    wait_until(lambda: window.plant_view.list_page.table.items)
    window.grab()
    seconds, cpu_s = time.perf_counter() - began, time.process_time() - cpu_began
    print(f"The same in the window: {seconds:.2f} s, {cpu_s:.2f} s of CPU")
    window.close()


def route_report(folder, _):
    def whole(point, is_first, week):
        return analysed(point, waveform(week, Verdict.INNER_RACE if is_first and week > 3 else None))

    fill(folder / "report.bdx", 50, 2, 6, remembered(whole))
    bdx(
        "A route PDF of 50 machines that all need action",
        "report",
        folder / "report.bdx",
        folder / "route.pdf",
    )


def live_input(_, minutes):
    class Frames(QObject):
        def eventFilter(self, _, event):
            if event.type() == QEvent.Type.Paint:
                painted.append(time.perf_counter())
            return False

    played = motor_waveform(DEMO_BEARING, RPM, virtual_device.RATE_HZ, 10, Verdict.OUTER_RACE) / 20
    window, painted, memory_mb, frames = open_window(), [], [], Frames()
    with virtual_device.virtual_device(played, round(60 * minutes) + 30):
        window.show_live()
        view = window.live_view
        view.rate.setCurrentText(str(virtual_device.RATE_HZ))
        view.speed.setText(str(RPM))
        view.bearing.set_value(DEMO_BEARING)
        view.start()
        wait_until(lambda: view.diagnosis and view.diagnosis.verdict.is_fault)
        view.spectrogram.canvas.viewport().installEventFilter(frames)
        began, cpu_began, checked, breaks = time.perf_counter(), time.process_time(), view.capture.count, 0
        places = {value: index for index, value in enumerate(played.astype(np.float32).tolist())}
        while (now := time.perf_counter()) < began + 60 * minutes:
            wait_until(lambda: time.perf_counter() > now + 5)
            heard = view.capture.samples(checked - 1, checked := view.capture.count)
            starts = (places[value] - i for i, value in enumerate(heard[:4].tolist()))
            breaks += not any(
                np.array_equal(heard, played.take(np.arange(len(heard)) + s, mode="wrap")) for s in starts
            )
            memory_mb.append(
                int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 2**20
            )
        seconds = time.perf_counter() - began
        print(
            f"Live at 51.2 kHz for {seconds:.0f} s: {len(painted) / seconds:.1f} frames a second, "
            f"longest pause {1000 * np.diff(painted).max():.0f} ms, "
            f"{(time.process_time() - cpu_began) / seconds:.0%} of a core; "
            f"{view.capture.breaks} drops reported, {breaks} found by comparing every sample; "
            f"memory {memory_mb[len(memory_mb) // 10]:.0f} MB a tenth of the way in, "
            f"{memory_mb[-1]:.0f} MB at the end"
        )
        window.close()


def open_window():
    window = show_window()
    window.resize(1366, 730)
    window.open_paths([])
    wait_until(lambda: window.workers.idle)
    return window


PARTS = {"import": route_import, "large": large_plant, "report": route_report, "live": live_input}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--minutes", type=float, default=10.0, help="how long to run live input")
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["BDX_HOME"] = scratch
        for part in options.parts or PARTS:
            PARTS[part](Path(scratch), options.minutes)
