"""Random machines with known faults: the only data that the envelope model learns from."""

from dataclasses import dataclass, replace

import numpy as np

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.diagnosis import ELEMENTS, Verdict, strike_order
from bdx_desktop.domain.signal import Array
from bdx_desktop.simulation.background import add_background, through_random_path
from bdx_desktop.simulation.defects import defect_force
from bdx_desktop.simulation.scene import Scene, log_uniform

_RATES_HZ = (2560, 5120, 8000, 10000, 12000, 12800, 16000, 20000, 25600, 32000, 48000, 51200, 64000)
_ELEMENT_CHANCES = (0.33, 0.31, 0.29, 0.07)
_FAULT_CHANCE = 0.55
_MOST_SAMPLES = 120_000


@dataclass(frozen=True, eq=False)
class SimulatedRecord:
    """`stated_shaft_hz` and `bearing` are what a user would type: both are a little off.

    `faults` holds each damaged element's true frequency, strongest first. A `foreign` fault is in a
    bearing other than the stated one.
    """

    samples: Array
    rate_hz: float
    stated_shaft_hz: float
    bearing: Bearing
    faults: dict[Verdict, float]
    foreign: bool


def random_record(seed: int | tuple[int, ...]) -> SimulatedRecord:
    rng = np.random.default_rng(seed)
    stated = _random_bearing(rng)
    bearing = _slipping(rng, stated)
    scene = _random_scene(rng, bearing)
    add_background(scene, bearing)

    faults, foreign = {}, False
    if rng.random() < _FAULT_CHANCE:
        foreign = rng.random() < 0.07
        bearing = _unlike(rng, stated) if foreign else bearing
        level_db = rng.uniform(5, 25) if foreign else rng.triangular(-5, 3, 32)
        count = 2 if not foreign and rng.random() < 0.08 else 1
        damaged = [ELEMENTS[i] for i in rng.choice(4, count, replace=False, p=_ELEMENT_CHANCES)]
        if foreign and damaged == [Verdict.CAGE]:
            damaged = [Verdict.OUTER_RACE]
        # Faint lines without sidebands are what sound machines show too.
        evenly_loaded = level_db > 6 and rng.random() < 0.15
        for element in reversed(damaged):
            smeared = level_db > 6 and rng.random() < 0.12
            force = defect_force(scene, bearing, element, smeared, evenly_loaded)
            scene.add(through_random_path(scene, force), np.clip(level_db, 3, 10) if count == 2 else level_db)
        faults = {element: strike_order(bearing, element) * scene.shaft_hz for element in damaged}

    speed_error = rng.choice(
        [rng.normal(0, 0.002), rng.normal(0, 0.015), rng.uniform(-0.08, 0.08)], p=[0.6, 0.27, 0.13]
    )
    return SimulatedRecord(
        scene.waveform(), scene.rate_hz, scene.shaft_hz / (1 + speed_error), stated, faults, foreign
    )


def _random_bearing(rng: np.random.Generator) -> Bearing:
    if rng.random() < 0.6:
        elements, fill = int(rng.integers(7, 11)), rng.uniform(1.65, 2.0)
    else:
        elements, fill = int(log_uniform(rng, 8, 30)), rng.uniform(1.7, 2.8)
    contact_deg = 0.0 if rng.random() < 0.7 else rng.uniform(8, 40)
    return Bearing.from_geometry(elements, fill / elements, 1.0, contact_deg)


def _unlike(rng: np.random.Generator, stated: Bearing) -> Bearing:
    """Another bearing, none of whose race frequencies could pass for the stated one's."""
    stated_orders = np.array([strike_order(stated, element) for element in ELEMENTS[:3]])
    while True:
        other = _random_bearing(rng)
        if np.abs(np.log(np.array([[other.bpfo], [other.bpfi]]) / stated_orders)).min() > 0.05:
            return other


def _slipping(rng: np.random.Generator, bearing: Bearing) -> Bearing:
    """Slip and an inexact table move the cage's speed, but BPFO + BPFI stays the number of elements."""
    spread = 0.004 if rng.random() < 0.8 else 0.014
    cage = 1 + rng.normal(0, spread)
    bpfo = min(bearing.bpfo * cage, (bearing.bpfo + bearing.bpfi) / 2)
    bsf = bearing.bsf * (1 + rng.normal(0, 1.5 * spread))
    return replace(
        bearing, bpfo=bpfo, bpfi=bearing.bpfo + bearing.bpfi - bpfo, bsf=bsf, ftf=bearing.ftf * cage
    )


def _random_scene(rng: np.random.Generator, bearing: Bearing) -> Scene:
    while True:
        rate_hz = float(rng.choice(_RATES_HZ))
        shaft_hz = log_uniform(rng, 3, 100) if rng.random() < 0.4 else log_uniform(rng, 10, 50)
        if rng.random() < 0.35:
            shaft_hz = rng.choice([50, 60]) / rng.choice([1, 2, 2, 3]) * (1 - log_uniform(rng, 0.001, 0.045))
        turns = min(log_uniform(rng, 9, 40) if rng.random() < 0.2 else log_uniform(rng, 30, 400), 256)
        if rate_hz > 12 * bearing.bpfi * shaft_hz and 2048 < turns / shaft_hz * rate_hz < _MOST_SAMPLES:
            drift = log_uniform(rng, 1e-4, 2e-3) if rng.random() < 0.75 else log_uniform(rng, 2e-3, 0.02)
            return Scene(rng, rate_hz, shaft_hz, turns / shaft_hz, drift)
