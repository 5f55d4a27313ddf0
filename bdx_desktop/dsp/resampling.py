"""Changes a signal's sample rate."""

import numpy as np
from scipy import fft

from bdx_desktop.domain.signal import Array

_ROLL_OFF = 0.05


def resampled(samples: Array, length: int, band: float = 1.0) -> Array:
    """The last axis stretched to `length` samples, without its mean, as float32.

    `band` is the share of the new Nyquist frequency to keep. Its edge is soft, so the ringing at
    the signal's ends dies within a few dozen samples.
    """
    spectrum = fft.rfft(samples, norm="forward")[..., : length // 2 + 1]
    height = np.arange(spectrum.shape[-1]) / (band * length / 2)
    gain = np.sin(np.pi / 2 * np.clip((1 - height) / _ROLL_OFF, 0, 1)) ** 2
    gain[0] = 0
    return fft.irfft(spectrum * gain, length, norm="forward").astype(np.float32)
