"""Quick Fourier transforms of long waveforms, in single precision."""

from functools import lru_cache

import numpy as np
from scipy import fft

from bdx_desktop.domain.signal import Array

_WORTH_SPLITTING = range(2**14, 2**21)


def centred_to_one(samples: Array) -> tuple[Array, float]:
    """The samples less their mean, over their peak, and that peak: any offset or unit then fits 32 bits."""
    centred = np.subtract(samples, samples.mean(dtype=np.float64), dtype=np.result_type(samples, np.float32))
    peak = float(max(centred.max(), -centred.min()))
    centred /= peak or 1.0
    return centred.astype(np.float32, copy=False), peak


def lowest_lines(rows: Array, count: int) -> Array:
    """`rfft(rows)[..., :count]` of single-precision rows.

    SciPy fills the processor's vector lanes only from four rows at once, so each row is dealt into four.
    """
    points = rows.shape[-1]
    quarter = points // 4
    if points % 4 or points not in _WORTH_SPLITTING or count > quarter or rows.size >= 4 * points:
        return fft.rfft(rows)[..., :count]
    lines = fft.rfft(rows.reshape(*rows.shape[:-1], quarter, 4).swapaxes(-1, -2))[..., :count]
    mirrored = lines[..., (quarter - 1) // 2 : quarter - count : -1].conj()
    return (np.concatenate([lines, mirrored], axis=-1) * _delays(points, count)).sum(axis=-2)


@lru_cache(maxsize=8)
def _delays(points: int, count: int) -> Array:
    angles = np.outer(np.arange(4) * (-2 * np.pi / points), np.arange(count)).astype(np.float32)
    return np.cos(angles) + 1j * np.sin(angles)
