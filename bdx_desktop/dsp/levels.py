"""Overall values of a waveform."""

import math

import numpy as np

from bdx_desktop.domain.diagnosis import Levels
from bdx_desktop.domain.signal import Array

_CHUNK_SAMPLES = 2**16


def overall_levels(samples: Array) -> Levels:
    """RMS, peak, crest factor and kurtosis about the mean, skipping missing samples, in bounded memory."""
    count = 0
    sums = np.zeros(4)
    origin: float | None = None
    low, high = math.inf, -math.inf
    for start in range(0, len(samples), _CHUNK_SAMPLES):
        chunk = samples[start : start + _CHUNK_SAMPLES].astype(np.float64)
        if not np.isfinite(chunk.sum()):
            chunk = chunk[np.isfinite(chunk)]
        if not len(chunk):
            continue
        # Moments about a value near the mean stay exact under a large offset.
        origin = float(chunk.mean()) if origin is None else origin
        chunk -= origin
        squares = chunk * chunk
        sums += chunk.sum(), squares.sum(), (squares * chunk).sum(), (squares * squares).sum()
        low, high, count = min(low, chunk.min()), max(high, chunk.max()), count + len(chunk)
    if not count or low == high:
        return Levels(0.0, 0.0, None, None)
    mean, second, third, fourth = (sums / count).tolist()
    variance = second - mean**2
    peak = float(max(high - mean, mean - low))
    central_fourth = fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4
    return Levels(math.sqrt(variance), peak, peak / math.sqrt(variance), central_fourth / variance / variance)
