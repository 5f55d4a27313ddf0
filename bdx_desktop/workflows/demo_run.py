"""A simulated bearing's history, for trying the Life tab without one."""

from datetime import datetime, timedelta
from functools import partial

import numpy as np

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.run import Run, Snapshot
from bdx_desktop.domain.signal import Origin, Recording, Signal, Source
from bdx_desktop.dsp.indicators import measure
from bdx_desktop.readers.run_builder import Reading, assemble
from bdx_desktop.simulation.demo import motor_waveform
from bdx_desktop.workflows.demo import DEMO_BEARING

_READINGS = 120
_DAYS_APART = 2
_DAMAGE_BEGINS = 70
_RATE_HZ = 12_800.0
_SHAFT_RPM = 1480.0
_SECONDS = 1.5


def demo_run(progress: Progress = SILENT) -> Run:
    """A pump motor measured every other day up to today, whose outer race has begun to spall."""
    readings = []
    for index in range(_READINGS):
        progress.report(index / _READINGS, "Simulating a bearing's history")
        snapshot = Snapshot(f"day {index * _DAYS_APART}", partial(_recording, index))
        readings.append(Reading(index * _DAYS_APART * 86400.0, snapshot, measure(snapshot.signal().samples)))
    morning = datetime.now().replace(hour=8, minute=0, second=0, microsecond=0)
    first = readings[0].snapshot.signal()
    return assemble(
        "Pump motor history (simulated)",
        readings,
        first,
        channels=(first.name,),
        started_at=morning - timedelta(seconds=readings[-1].time_s),
        timed_by="the simulation",
        simulated=True,
    )


def _recording(index: int) -> Recording:
    age = (index - _DAMAGE_BEGINS) / (_READINGS - _DAMAGE_BEGINS)
    fault = Verdict.OUTER_RACE if age > 0 else None
    # One seed keeps the same machine and defect throughout; only the noise and the load differ by day.
    machine = motor_waveform(DEMO_BEARING, _SHAFT_RPM, _RATE_HZ, _SECONDS, fault, 8 + 21 * age, seed=2)
    today = np.random.default_rng(index)
    samples = machine + today.normal(0, 0.03, len(machine))
    load = today.lognormal(0, 0.03) * (1 + 0.2 * np.exp(-index / 6))
    sources = dict.fromkeys(("sample_rate_hz", "unit", "shaft_rpm", "bearing"), Source(Origin.SIMULATION))
    signal = Signal(
        "Drive end",
        samples * load,
        _RATE_HZ,
        "g",
        shaft_rpm=_SHAFT_RPM,
        bearing=DEMO_BEARING,
        sources=sources,
    )
    return Recording(
        f"Pump motor, day {index * _DAYS_APART} (simulated)", (signal,), format="Simulation", simulated=True
    )
