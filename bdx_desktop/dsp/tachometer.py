"""Recognises a tachometer's channel by its shape, and times its pulses."""

import numpy as np

from bdx_desktop.domain.signal import Array

_LEAST_PULSES = 8
_GLANCE_SAMPLES = 8192


def tachometer_pulses(samples: Array) -> Array | None:
    """Where each pulse starts, in samples, if the channel steps regularly between two levels."""
    glance = samples[:: max(1, len(samples) // _GLANCE_SAMPLES) | 1]
    if len(glance) < 4 * _LEAST_PULSES or not np.isfinite(glance).all():
        return None
    low, high = float(glance.min()), float(glance.max())
    level = (glance - low) / ((high - low) or 1)
    near_middle = np.mean(np.abs(level - 0.5) < 0.25)
    if low == high or near_middle > np.min([0.05, np.mean(level < 0.25), np.mean(level > 0.75)]):
        return None
    # Two thresholds, so that noise on an edge is not counted as another pulse.
    is_high = samples > low + 0.7 * (high - low)
    settled = np.flatnonzero(is_high | (samples < low + 0.3 * (high - low)))
    pulses = settled[1:][is_high[settled[1:]] & ~is_high[settled[:-1]]]
    periods = np.diff(pulses)
    if len(pulses) < _LEAST_PULSES or np.any(np.abs(np.diff(periods)) > 0.1 * periods[1:] + 1.5):
        return None
    return pulses
