"""Simulated recordings, for trying the product without a file."""

from dataclasses import replace

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.machine import MACHINE_CLASSES
from bdx_desktop.domain.signal import Origin, Recording, Settings, Signal, Source
from bdx_desktop.simulation.demo import motor_waveform

DEMO_BEARING = replace(Bearing.from_geometry(9, 7.94, 39.04), designation="6205")
_RATE_HZ = 25600.0
_SECONDS = 8.0
_MACHINES = (
    ("Feed pump", 1780.0, Verdict.INNER_RACE, 9.0, 3),
    ("Exhaust fan", 1475.0, Verdict.OUTER_RACE, -1.0, 2),
    ("Conveyor drive", 1485.0, None, 0.0, 1),
)


def demo_recordings() -> list[Recording]:
    recordings = []
    for name, shaft_rpm, fault, fault_db, seed in _MACHINES:
        samples = motor_waveform(DEMO_BEARING, shaft_rpm, _RATE_HZ, _SECONDS, fault, fault_db, seed)
        given = Settings(
            sample_rate_hz=_RATE_HZ,
            unit="g",
            shaft_rpm=shaft_rpm,
            bearing=DEMO_BEARING,
            machine=MACHINE_CLASSES["2-rigid"],
        ).given()
        signal = Signal(
            "Drive end", samples, **given, sources=dict.fromkeys(given, Source(Origin.SIMULATION))
        )
        recordings.append(Recording(f"{name} (simulated)", (signal,), format="Simulation", simulated=True))
    return recordings
