"""Refines a stated shaft speed from the lines that the shaft leaves in the signal."""

import numpy as np

from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.combs import at

SEARCH_RANGE = 0.09
_TONE_WEIGHTS = np.array([1.3, 0.9, 0.7, 0.5, 0.4, 0.4, 0.3, 0.3])
_ENVELOPE_WEIGHTS = np.array([1.0, 0.7, 0.4, 0.3, 0.2, 0.2, 0.1, 0.1])


def mains_distance(bins: Array, bin_hz: float, multiple: int) -> Array:
    """Bins from the nearest harmonic of `multiple` times 50 or 60 Hz."""
    spacings = np.array([50.0, 60.0]) * multiple / bin_hz
    return np.abs(bins[..., None] - np.maximum(np.rint(bins[..., None] / spacings), 1) * spacings).min(
        axis=-1
    )


def refine_shaft_speed(
    tones: Array, envelope_salience: Array, stated: float, bin_hz: float
) -> tuple[float, float]:
    """The shaft's frequency, in bins like `stated`, and how far its harmonics stand above other speeds'."""
    trials = stated * (1 + np.linspace(-SEARCH_RANGE, SEARCH_RANGE, 2 * int(stated * SEARCH_RANGE * 12) + 21))
    harmonics = np.arange(1, 9)[:, None] * trials
    tone_heights = np.log1p(np.maximum(at(_peaks(tones), harmonics) - 2, 0) / 3)
    heights = _TONE_WEIGHTS[:, None] * tone_heights + _ENVELOPE_WEIGHTS[:, None] * at(
        envelope_salience, harmonics
    )
    # An induction motor runs just below a speed at which the mains' lines would pass for the shaft's.
    heights *= np.where(mains_distance(harmonics, bin_hz, 1) < np.maximum(0.5, 0.0015 * harmonics), 0.35, 1.0)
    # A bearing's line can pass for a third or higher harmonic, so those only confirm the first two.
    first_two = heights[:2].sum(axis=0)
    evidence = first_two + np.minimum(heights[2:], 0.3 + 0.25 * first_two).sum(axis=0)
    # A stated speed is usually right to a fraction of a percent, and now and then off by several.
    error = trials / stated - 1
    doubt = 0.7 * np.log1p((error / 0.006) ** 2) + (error / 0.06) ** 2 + 2 * (np.abs(error) > 0.008)
    best = np.argmax(evidence - doubt)
    return float(trials[best]), max(0.0, float(evidence[best] - np.median(evidence)))


def _peaks(power: Array) -> Array:
    """Without the skirts of strong lines, which would vouch for every speed near them."""
    return np.where(2 * power >= np.maximum(np.roll(power, 1), np.roll(power, -1)), power, 0)
