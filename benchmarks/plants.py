"""Simulated routes and plants, for the benchmarks of the plant."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import cache

import soundfile

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.machine import MACHINE_CLASSES
from bdx_desktop.domain.plant import Machine, Measurement, Point
from bdx_desktop.domain.signal import NO_SETTINGS, Recording, Settings, Signal
from bdx_desktop.plant import assets, measurements
from bdx_desktop.plant.file import Plant
from bdx_desktop.simulation.demo import motor_waveform
from bdx_desktop.workflows.demo import DEMO_BEARING
from bdx_desktop.workflows.plant.analysis import analyse
from bdx_desktop.workflows.plant.recordings import completed

RATE_HZ = 25600
RPM = 1780.0
_START = datetime(2026, 1, 5, 8)
_POINT = Point(Machine("Pump", "", MACHINE_CLASSES["2-rigid"], RPM), "P", Settings(bearing=DEMO_BEARING))


def waveform(seed, seconds, is_damaged):
    fault = Verdict.OUTER_RACE if is_damaged else None
    return motor_waveform(DEMO_BEARING, RPM, RATE_HZ, seconds, fault, 8.0, seed)


def write_route(folder, machine_count, point_count, seconds, seed):
    """A reading for each point of a plant that `fill` made. Every tenth is damaged."""
    folder.mkdir()
    for number in range(machine_count * point_count):
        name = f"Pump {number // point_count}_P{number % point_count}_2027-01-04.wav"
        soundfile.write(folder / name, waveform(seed + number, seconds, number % 10 == 0), RATE_HZ, "FLOAT")


def fill(path, machine_count, point_count, days=0, seconds=4.0, seed=0, kept_samples=None):
    """A reading a day on each point. The first point of each machine is damaged for the last fifth of them.

    A few analysed readings stand in for all, so that filling a plant takes no longer than timing it.
    """

    @cache
    def reading(number, is_damaged):
        signal = Signal("acc", waveform(seed + number, seconds, is_damaged), RATE_HZ, "g")
        recording = Recording("simulated", (signal,), simulated=True)
        return recording, analyse(_POINT.machine, completed(recording, _POINT, NO_SETTINGS))

    with Plant.open(path, create=True).writing() as db:
        for number in range(machine_count):
            machine = replace(_POINT.machine, name=f"Pump {number}", area=f"Area {number % 20}")
            machine = assets.save_machine(db, machine)
            for place in range(point_count):
                settings = Settings(unit="g", bearing=DEMO_BEARING)
                point = assets.save_point(db, Point(machine, f"P{place}", settings))
                for day in range(days):
                    recording, result = reading(day % 10, place == 0 and day >= 0.8 * (days - 1))
                    # A point refuses a waveform that it has already.
                    samples = recording.signals[0].samples[day:][:kept_samples]
                    recording = replace(recording, signals=(replace(recording.signals[0], samples=samples),))
                    taken = Measurement(point.id, _START + timedelta(day), f"{day}.wav", result)
                    measurements.add_measurement(db, taken, recording)
    return path
