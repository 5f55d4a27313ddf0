"""The forces that a damaged bearing element makes."""

import numpy as np

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.diagnosis import Verdict, strike_order
from bdx_desktop.domain.signal import Array
from bdx_desktop.simulation.scene import Scene, log_uniform


def defect_force(
    scene: Scene, bearing: Bearing, element: Verdict, smeared: bool = False, evenly_loaded: bool = False
) -> Array:
    """`smeared` is late damage: spread along the race, so that impacts lose their rhythm.

    A bearing under thrust, as in a vertical pump, is `evenly_loaded`: its defects make no sidebands.
    """
    rng = scene.rng
    order = strike_order(bearing, element)
    jitter = rng.uniform(0.08, 0.25) if smeared else log_uniform(rng, 0.0005, 0.04)
    wander = log_uniform(rng, 0.0001, 0.06 if smeared else 0.015)
    if element is Verdict.ROLLING_ELEMENT and not evenly_loaded:
        wander = log_uniform(rng, 0.002, 0.2) if rng.random() < 0.75 else 0.5
    turns = scene.event_turns(order, jitter, wander)
    strengths = rng.lognormal(
        0, rng.uniform(0.5, 1.1) if smeared else log_uniform(rng, 0.02, 0.6), len(turns)
    )
    if element is Verdict.CAGE:
        strengths **= 0.5
    if not evenly_loaded:
        strengths *= _modulation(scene, bearing, element, turns)
    elif element is Verdict.ROLLING_ELEMENT:
        strengths[::2] *= min(1.0, rng.uniform(0.4, 1.4))
    if rng.random() < 0.35:
        # A wide defect is struck on the way in and again on the way out.
        turns = np.concatenate([turns, turns + rng.uniform(0.03, 0.35) / order])
        strengths = np.concatenate([strengths, strengths * rng.uniform(-1, 1)])
    train = scene.impacts(scene.time_at(turns), strengths)
    if rng.random() < (0.7 if smeared or element is Verdict.CAGE else 0.3):
        return scene.roughened(train, log_uniform(rng, 0.02, 0.35) / (max(order, 1.5) * scene.shaft_hz))
    return train


def _modulation(scene: Scene, bearing: Bearing, element: Verdict, turns: Array) -> Array:
    rng = scene.rng
    count = len(turns)
    gain = np.ones(count)
    if element is Verdict.INNER_RACE:
        gain *= _load_zone(rng, turns, rng.uniform(0.1, 1) ** 0.5)
        if rng.random() < 0.3:
            gain *= _load_zone(rng, 2 * turns, rng.uniform(0, 0.9))
    elif element is Verdict.ROLLING_ELEMENT:
        gain *= _load_zone(rng, turns * bearing.ftf, rng.uniform(0.1, 1) ** 0.5)
        if rng.random() < 0.4:
            # Gravity and the cage pockets load a ball unevenly within the zone too.
            gain *= _load_zone(rng, turns * bearing.ftf * rng.integers(1, 4), rng.uniform(0.5, 1))
        if rng.random() < 0.25:
            # Some defects strike only at one or two places on the way round.
            gain *= _load_zone(rng, turns * bearing.ftf * rng.integers(1, 4), 1.0) ** 3
        gain[::2] *= rng.uniform(0.2, 1)
        if rng.random() < 0.7:
            # A ball's axis drifts, so its defect meets the races only now and then.
            gain *= np.exp(
                rng.uniform(0.4, 1.6) * scene.slow_noise(count, turns[-1] / log_uniform(rng, 2, 30))
            )
    if element is not Verdict.INNER_RACE and rng.random() < 0.45:
        # Unbalance or a loose fit turns the load with the shaft.
        gain *= _load_zone(rng, turns, rng.uniform(0, 0.95 if element is Verdict.OUTER_RACE else 0.5))
    if element in (Verdict.OUTER_RACE, Verdict.INNER_RACE) and rng.random() < 0.6:
        # No two rolling elements are quite the same size.
        elements = round(bearing.bpfo + bearing.bpfi)
        gain *= rng.lognormal(0, log_uniform(rng, 0.05, 1.0), elements)[np.arange(count) % elements]
    return gain


def _load_zone(rng: np.random.Generator, cycles: Array, depth: float) -> Array:
    """Stribeck's load distribution, over a part of each cycle."""
    extent = rng.uniform(0.15, 1.0)
    load = np.maximum(0, 1 - (1 - np.cos(2 * np.pi * (cycles + rng.random()))) / (2 * extent)) ** 1.5
    return 1 - depth + depth * load
