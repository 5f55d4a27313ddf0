"""The size of a family of envelope lines, in bands that stay the same from one reading to the next."""

import numpy as np

from bdx_desktop.domain.diagnosis import Spectrum
from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.envelope import envelope_spectrum

# As shares of the range up to half the sample rate.
BANDS = ((1 / 16, 1 / 4), (1 / 4, 1 / 2), (1 / 2, 1.0))
HARMONICS = np.arange(1, 4)
_SLIP = 0.015
_FLOOR_SPAN = 0.2
_LEAST_FLOOR_BINS = 12
_CLEAR_BINS = 2.0


def band_envelopes(samples: Array, rate_hz: float, top_hz: float) -> list[Spectrum]:
    return [
        envelope_spectrum(samples, rate_hz, (lo * rate_hz / 2, hi * rate_hz / 2), top_hz) for lo, hi in BANDS
    ]


def comb_size(spectrum: Spectrum, frequency_hz: float, shaft_hz: float) -> tuple[float, float]:
    """The amplitude of the best comb within the slip, and that over the local floor. Zeros if out of reach.

    A tooth that falls on a multiple of the shaft speed, or near zero, says nothing about the bearing.
    """
    amplitude, bin_hz = spectrum.amplitude, float(spectrum.frequency_hz[1])
    steps = 3 + int(2 * _SLIP * frequency_hz * HARMONICS[-1] / bin_hz * 2)
    teeth_hz = np.linspace(1 - _SLIP, 1 + _SLIP, steps)[:, None] * frequency_hz * HARMONICS
    bins = np.rint(teeth_hz / bin_hz).astype(int)
    reached = bins[-1] < len(amplitude)
    if not reached.any():
        return 0.0, 0.0
    teeth_hz, bins = teeth_hz[:, reached], bins[:, reached]
    reach = np.maximum(_FLOOR_SPAN * bins[steps // 2], _LEAST_FLOOR_BINS).astype(int)
    floors = np.array(
        [np.median(amplitude[max(b - r, 1) : b + r]) for b, r in zip(bins[steps // 2], reach, strict=True)]
    )
    orders = teeth_hz / shaft_hz
    masked = np.abs(orders - np.rint(orders)) * shaft_hz < _CLEAR_BINS * bin_hz
    size = float(np.linalg.norm(np.where(masked, floors, amplitude[bins]), axis=1).max())
    return size, size / (float(np.linalg.norm(floors)) or np.inf)
