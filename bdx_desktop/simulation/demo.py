"""A simulated pump motor, for trying the product without a file."""

import numpy as np

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.signal import Array
from bdx_desktop.simulation.defects import defect_force
from bdx_desktop.simulation.scene import Scene

_RESONANCES_HZ = np.array([1150.0, 2900.0, 4300.0])
_NOISE_G = 0.12


def motor_waveform(
    bearing: Bearing,
    shaft_rpm: float,
    rate_hz: float,
    seconds: float,
    fault: Verdict | None = None,
    fault_db: float = 10.0,
    seed: int = 0,
) -> Array:
    """Acceleration in g: noise, a little unbalance and misalignment, and at most one damaged element."""
    scene = Scene(np.random.default_rng(seed), rate_hz, shaft_rpm / 60, seconds, drift=2e-4)
    resonances_hz = _RESONANCES_HZ * min(1.0, rate_hz / 12000)
    scene.broadband += scene.ringing(scene.noise(), resonances_hz, np.full(3, 4.0), direct=1.0)
    to_g = _NOISE_G / scene.waveform().std()
    if fault:
        force = defect_force(scene, bearing, fault)
        scene.add(scene.ringing(force, resonances_hz[1:], np.full(2, 14.0)), fault_db)
    shaft = scene.periodic(scene.turns, np.arange(1, 5), np.array([0.034, 0.022, 0.012, 0.006]))
    return (scene.waveform() * to_g + shaft)[: round(seconds * rate_hz)]
