"""Everything that shakes a machine whose bearing is sound: what the model must learn to ignore."""

import numpy as np
from scipy import fft

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.signal import Array
from bdx_desktop.simulation.defects import defect_force
from bdx_desktop.simulation.scene import Scene, log_uniform

# No bearing is perfect: (element, how often it shows in a sound one, its loudest level in dB).
_FAINT_LINES = (
    (Verdict.OUTER_RACE, 0.5, -4.0),
    (Verdict.INNER_RACE, 0.35, -3.0),
    (Verdict.ROLLING_ELEMENT, 0.2, -5.0),
    (Verdict.CAGE, 0.08, -5.0),
)


def through_random_path(scene: Scene, excitation: Array) -> Array:
    rng = scene.rng
    modes = rng.integers(1, 7)
    top_hz = min(0.47 * scene.rate_hz, log_uniform(rng, 3000, 30000))
    resonances_hz = rng.uniform(0.08, 1, modes) * top_hz
    return scene.ringing(excitation, resonances_hz, rng.uniform(3, 45, modes), log_uniform(rng, 0.02, 1.5))


def add_background(scene: Scene, bearing: Bearing) -> None:
    rng = scene.rng
    mains_hz = rng.choice([50.0, 60.0]) * (1 + rng.normal(0, 0.0005))
    _add_noise(scene, bearing)
    _add_shaft_tones(scene)
    if rng.random() < 0.5:
        _add_electrical(scene, mains_hz)
    if rng.random() < 0.3:
        _add_other_shaft(scene)
    if rng.random() < 0.55:
        _add_waviness(scene, bearing)
    if rng.random() < 0.4:
        _add_shaft_impacts(scene)
    if rng.random() < 0.4:
        _add_knocks(scene)
    if rng.random() < 0.15:
        turns = scene.event_turns(log_uniform(rng, 0.2, 16), log_uniform(rng, 0.001, 0.03))
        _add_impacts(scene, scene.time_at(turns), rng.uniform(-14, 0))
    for element, chance, loudest_db in _FAINT_LINES:
        if rng.random() < chance:
            force = defect_force(scene, bearing, element)
            scene.add(through_random_path(scene, force), loudest_db - rng.triangular(0, 3, 12))


def _add_noise(scene: Scene, bearing: Bearing) -> None:
    """Flow and friction noise, which swells with the shaft, the vanes and the cage."""
    rng = scene.rng
    swell = np.zeros(scene.length, np.float32)
    if rng.random() < 0.7:
        harmonics = np.arange(1, 13) * (rng.integers(2, 13) if rng.random() < 0.25 else 1)
        depths = (
            log_uniform(rng, 0.02, 0.4)
            * rng.lognormal(-0.3, 0.7, 12)
            / np.arange(1, 13) ** rng.uniform(0.7, 2)
        )
        swell += scene.periodic(scene.turns, harmonics, np.minimum(depths, 0.6))
    if rng.random() < 0.25:
        depths = (
            log_uniform(rng, 0.02, 0.2)
            * rng.lognormal(-0.3, 0.6, 6)
            / np.arange(1, 7) ** rng.uniform(0.3, 1.5)
        )
        swell += scene.periodic(scene.turns * bearing.ftf, np.arange(1, 7), depths)
    if rng.random() < 0.3:
        # A belt, a fan or a geared shaft has its own rhythm.
        depths = log_uniform(rng, 0.03, 0.25) * rng.lognormal(-0.3, 0.4, 3) / np.arange(1, 4) ** 2
        swell += scene.periodic(scene.turns * log_uniform(rng, 0.3, 16), np.arange(1, 4), depths)
    if rng.random() < 0.3:
        # Stiffness varies as the rolling elements pass through the load zone.
        depths = log_uniform(rng, 0.03, 0.22) * rng.lognormal(-0.3, 0.4, 3) / np.arange(1, 4) ** 2
        swell += scene.periodic(scene.turns * bearing.bpfo, np.arange(1, 4), depths)
    if rng.random() < 0.4:
        swell += log_uniform(rng, 0.03, 0.4) * scene.slow_noise(
            scene.length, scene.turns[-1] * log_uniform(rng, 0.03, 8)
        )
    scene.broadband += through_random_path(scene, scene.noise() * np.exp(swell))
    scene.add(fft.rfft(scene.noise()), rng.uniform(-15, 10))


def _add_shaft_tones(scene: Scene) -> None:
    """Unbalance, misalignment and looseness, and gear mesh with its sidebands."""
    rng = scene.rng
    harmonics = np.arange(1, 400)
    amplitudes = log_uniform(rng, 0.1, 20) * rng.lognormal(0, 1, 399) / harmonics ** rng.uniform(0.3, 1.8)
    for _ in range(rng.choice([0, 0, 1, 1, 2])):
        teeth, spacing = int(rng.integers(4, 70)), rng.choice([1, 1, 1, 2, 4])
        for mesh in range(teeth, min(4 * teeth + 1, 380), teeth):
            offsets = np.arange(-3, 4) * spacing
            sidebands = rng.lognormal(0, 0.7, 7) * rng.uniform(0.1, 0.7) ** np.abs(offsets / spacing)
            amplitudes[np.maximum(mesh + offsets - 1, 0)] += log_uniform(rng, 0.5, 25) * sidebands
    scene.add_tones(scene.periodic(scene.turns, harmonics, amplitudes))


def _add_electrical(scene: Scene, mains_hz: float) -> None:
    """Hum, and buzz at twice the supply frequency, which an inverter ties to the shaft less its slip."""
    rng = scene.rng
    if rng.random() < 0.35:
        mains_hz = scene.shaft_hz * rng.choice([1, 1, 2, 2, 3]) * (1 + log_uniform(rng, 0.002, 0.05))
    harmonics = np.arange(1, 100)
    amplitudes = log_uniform(rng, 0.2, 10) * rng.lognormal(0, 1, 99) / harmonics ** rng.uniform(0.2, 1.5)
    amplitudes[::2] *= rng.uniform(0, 1) ** 2
    hum = scene.periodic(scene.time_s * mains_hz, harmonics, amplitudes)
    if rng.random() < 0.5:
        carrier = scene.periodic(
            scene.time_s * rng.uniform(0.05, 0.4) * scene.rate_hz, np.ones(1), np.ones(1)
        )
        hum += carrier * scene.periodic(scene.time_s * mains_hz, harmonics[:8], amplitudes[:8] * 2)
    scene.add_tones(hum)
    if rng.random() < 0.55:
        pulse_hz = mains_hz * rng.choice([1, 2, 2, 2, 2, 4, 6])
        times_s = (np.arange(int(scene.time_s[-1] * pulse_hz) + 1) + rng.random()) / pulse_hz
        _add_impacts(scene, times_s, rng.uniform(-10, 18), pattern=rng.choice([1, 1, 2, 3]))


def _add_other_shaft(scene: Scene) -> None:
    """A belt or a geared shaft: tones that are no multiple of this shaft's speed."""
    rng = scene.rng
    harmonics = np.arange(1, 200)
    amplitudes = log_uniform(rng, 0.1, 5) * rng.lognormal(0, 1.3, 199) / harmonics ** rng.uniform(0.3, 1.3)
    scene.add_tones(scene.periodic(scene.turns * log_uniform(rng, 0.2, 4), harmonics, amplitudes))


def _add_waviness(scene: Scene, bearing: Bearing) -> None:
    """A sound bearing's imperfect rings and balls give steady tones at its fault frequencies, not impacts."""
    rng = scene.rng
    tones = np.zeros(scene.length, np.float32)
    for order in (bearing.bpfo, bearing.bpfi, bearing.ftf):
        if rng.random() < 0.6:
            harmonics = np.arange(1, 160 if order < 1 else 50)
            amplitudes = rng.lognormal(0, 1.1, len(harmonics)) / harmonics ** rng.uniform(0.1, 1.2)
            family = scene.periodic(
                scene.turns * order, harmonics, amplitudes * log_uniform(rng, 0.1, 4) * min(order, 1)
            )
            if order == bearing.bpfi:
                family *= 1 + scene.periodic(scene.turns, np.arange(1, 4), rng.uniform(0, 1, 3))
            tones += family
    scene.add_tones(tones)


def _add_shaft_impacts(scene: Scene) -> None:
    """Rubs, looseness, couplings and valves strike in step with the shaft."""
    rng = scene.rng
    per_turn = rng.choice([0.5, 1, 1, 1, 1, 2, 2, 3, 4, 5, 6, 7, 8])
    turns = scene.event_turns(per_turn, log_uniform(rng, 0.0005, 0.02))
    _add_impacts(scene, scene.time_at(turns), rng.uniform(-12, 12), pattern=max(1, int(per_turn)))


def _add_knocks(scene: Scene) -> None:
    rng = scene.rng
    count = 1 + int(scene.turns[-1] * log_uniform(rng, 0.01, 12))
    _add_impacts(scene, rng.uniform(0, scene.time_s[-1], count), rng.uniform(-16, 2))


def _add_impacts(scene: Scene, times_s: Array, level_db: float, pattern: int = 1) -> None:
    rng = scene.rng
    strengths = rng.lognormal(0, rng.uniform(0.02, 0.6), len(times_s))
    strengths *= np.resize(rng.lognormal(0, rng.uniform(0, 0.7), pattern), len(times_s))
    if rng.random() < 0.3:
        strengths *= 1 + rng.uniform(0, 0.7) * np.cos(2 * np.pi * scene.shaft_hz * times_s)
    train = scene.impacts(times_s, strengths)
    if rng.random() < 0.4:
        train = scene.roughened(
            train, log_uniform(rng, 0.01, 0.25) * min(scene.time_s[-1] / len(times_s), 0.05)
        )
    scene.add(through_random_path(scene, train), level_db)
