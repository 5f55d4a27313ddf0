"""A simulated plant with five months of rounds, diagnosed by the same code as a real one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from pathlib import Path

import numpy as np

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.machine import MACHINE_CLASSES
from bdx_desktop.domain.plant import Machine, Measurement, Point, Replacement
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.saving import replacing
from bdx_desktop.domain.signal import NO_SETTINGS, Origin, Recording, Settings, Signal, Source
from bdx_desktop.locations import user_dir
from bdx_desktop.plant import assets, measurements
from bdx_desktop.plant.file import Plant, insert
from bdx_desktop.simulation.demo import motor_waveform
from bdx_desktop.workflows.demo import DEMO_BEARING
from bdx_desktop.workflows.plant.analysis import analyse
from bdx_desktop.workflows.plant.recordings import completed

_RATE_HZ = 12_800.0
_SECONDS = 1.5
_WEEKS = 22
_FAINTEST_DB = -12.0


@dataclass(frozen=True)
class _Story:
    """Times are weeks before today. The fault grows from `since` until `replaced`, or until today."""

    area: str
    machine: str
    rpm: float
    fault: Verdict | None = None
    since: int = 0
    faults_db: tuple[float, float] = (_FAINTEST_DB, 0.0)
    replaced: int | None = None
    unbalance_g: float = 0.0
    last_measured: int = 0
    weeks_apart: int = 2


_STORIES = (
    _Story("Boiler house", "Feed pump 1", 1780, Verdict.INNER_RACE, 11, (4.0, 26.0), weeks_apart=1),
    _Story(
        "Boiler house", "Feed pump 2", 1780, Verdict.OUTER_RACE, 16, (4.0, 26.0), replaced=6, weeks_apart=1
    ),
    _Story("Boiler house", "Exhaust fan", 1475, unbalance_g=0.055),
    _Story("Cooling", "Cooling tower fan", 1470, Verdict.OUTER_RACE, 2, (-30.0, -2.0)),
    _Story("Cooling", "Circulating pump", 1485),
    _Story("Packing", "Conveyor drive", 1460, last_measured=6),
)


def demo_plant(progress: Progress = SILENT) -> Plant:
    """Built once a day, unless the user has put their own machines or readings into it."""
    path = user_dir() / "Demo plant (simulated).bdx"
    if not (path.exists() and _is_worth_keeping(Plant.open(path))):
        with replacing(path) as scratch:
            scratch.parent.mkdir(parents=True, exist_ok=True)
            build_demo(scratch, progress)
    return Plant.open(path)


def build_demo(path: Path, progress: Progress = SILENT) -> None:
    morning = datetime.combine(date.today() - timedelta(1), time(8))
    with Plant.open(path, create=True).writing() as db:
        insert(db, "properties", {"name": "simulated", "value": date.today().isoformat()})
        for number, story in enumerate(_STORIES):
            rounds = 7.0 * story.weeks_apart
            machine = Machine(story.machine, story.area, MACHINE_CLASSES["2-rigid"], story.rpm, rounds)
            machine = assets.save_machine(db, machine)
            for end, name in enumerate(("Drive end", "Non-drive end")):
                own = replace(story, fault=None, replaced=None, weeks_apart=4) if end else story
                point = assets.save_point(
                    db, Point(machine, name, Settings(bearing=DEMO_BEARING), "horizontal")
                )
                for week in reversed(range(own.last_measured, _WEEKS, own.weeks_apart)):
                    progress.report((number + end / 2) / len(_STORIES), f"Simulating {story.machine}")
                    taken_at = morning - timedelta(weeks=week, minutes=-20 * number - 3 * end)
                    recording = _recording(
                        own, f"{point.path} {taken_at:%Y-%m-%d}", week, 100 * (2 * number + end)
                    )
                    result = analyse(machine, completed(recording, point, NO_SETTINGS))
                    measurements.add_measurement(
                        db, Measurement(point.id, taken_at, recording.name, result), recording
                    )
                if own.replaced is not None and own.fault:
                    day = morning - timedelta(weeks=own.replaced, days=-1)
                    assets.add_replacements(
                        db, [Replacement(point.id, day, True, own.fault, "Spalled in the load zone.")]
                    )


def _is_worth_keeping(plant: Plant) -> bool:
    with plant.reading() as db:
        names = {each.name for each in assets.machines(db)}
        has_own = measurements.has_real(db) or not names <= {each.machine for each in _STORIES}
    return has_own or plant.get("simulated") in ("", date.today().isoformat())


def _recording(story: _Story, name: str, week: int, seed: int) -> Recording:
    end = story.replaced or 0
    is_damaged = story.fault is not None and end <= week <= story.since
    fault_db = float(np.interp(week, (end, story.since), story.faults_db[::-1]))
    fault = story.fault if is_damaged else None
    # One seed keeps the machine's character from week to week, and each week hears another stretch of it.
    start = round(week / _WEEKS * _SECONDS * _RATE_HZ)
    samples = motor_waveform(DEMO_BEARING, story.rpm, _RATE_HZ, 2 * _SECONDS, fault, fault_db, seed)
    samples = samples[start : start + round(_SECONDS * _RATE_HZ)]
    turning = np.exp(2j * np.pi * np.arange(len(samples)) * story.rpm / 60 / _RATE_HZ)
    in_step = np.real(turning * np.exp(1j * np.angle(samples @ turning.conj())))
    samples = samples * np.random.default_rng(seed + week).lognormal(0, 0.03)
    samples += story.unbalance_g * (1 - week / _WEEKS) ** 2 * in_step
    sources = dict.fromkeys(("sample_rate_hz", "unit"), Source(Origin.SIMULATION))
    signal = Signal("Acceleration", samples.astype(np.float32), _RATE_HZ, "g", sources=sources)
    return Recording(f"{name.replace('/', ', ')} (simulated)", (signal,), format="Simulation", simulated=True)
