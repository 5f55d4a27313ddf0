"""Proposes shaft speeds for a record that states none."""

import numpy as np

from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.combs import at, salience
from bdx_desktop.dsp.envelope import envelope_map
from bdx_desktop.dsp.shaft_speed import mains_distance

_SLOWEST_HZ, _FASTEST_HZ = 4.0, 120.0
_LEAST_TURNS = 10
_WEIGHTS = np.array([1.6, 1.0, 0.6, 0.4, 0.3, 0.2])
_LEAST_SCORE = 3.0


def likely_shaft_speeds(samples: Array, rate_hz: float, count: int = 3) -> list[float]:
    """In Hz, likeliest first: fundamentals that show in the spectrum itself and not only in its envelope."""
    envelopes = envelope_map(samples, rate_hz, 25.0, min(rate_hz / 2, (len(_WEIGHTS) + 1) * _FASTEST_HZ))
    bin_hz = envelopes.bin_hz
    trials = np.arange(max(_SLOWEST_HZ / bin_hz, _LEAST_TURNS), _FASTEST_HZ / bin_hz, 0.15)
    harmonics = np.arange(1, len(_WEIGHTS) + 1)[:, None] * trials
    tones = np.log1p(np.maximum(at(envelopes.tones, harmonics) - 3, 0) / 3)
    heights = np.minimum(tones, 5) + 0.7 * np.minimum(at(salience(envelopes), harmonics), 5)
    heights *= np.where(mains_distance(harmonics, bin_hz, 1) < 0.6, 0.4, 1.0)
    scores = _WEIGHTS @ np.minimum(heights, 1.5 * heights[0] + 0.5)
    speeds: list[float] = []
    while len(speeds) < count and scores.max(initial=0) > _LEAST_SCORE:
        best = trials[scores.argmax()]
        speeds.append(float(best * bin_hz))
        scores[np.abs(trials / best - 1) < 0.06] = 0
    return speeds
