"""The health indicators and coarse spectrum of one snapshot."""

from dataclasses import dataclass

import numpy as np
import pywt
from scipy import fft

from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.levels import overall_levels
from bdx_desktop.dsp.quality import without_dropouts

MIN_SAMPLES = 256
SPECTRUM_BINS = 128
_WAVELET_BANDS = 4
_MAX_ANALYSED_SAMPLES = 2**17


@dataclass(frozen=True, eq=False)
class Measures:
    indicators: dict[str, float]
    spectrum: Array


def measure(samples: Array) -> Measures:
    """Bands are fractions of the sample rate, so none is needed. Band 1 is the top octave."""
    samples = without_dropouts(samples)
    levels = overall_levels(samples)
    indicators = {"rms": levels.rms, "peak": levels.peak, "kurtosis": levels.kurtosis or np.nan}
    present = samples[np.isfinite(samples)][:_MAX_ANALYSED_SAMPLES].astype(np.float64)
    if len(present) < MIN_SAMPLES:
        return Measures(indicators, np.full(SPECTRUM_BINS, np.nan, dtype=np.float32))
    present -= present.mean()

    details = pywt.wavedec(present, "db4", mode="periodization", level=_WAVELET_BANDS)[:0:-1]
    for number, detail in enumerate(details, 1):
        # Not a dot product: that would wake BLAS's threads, which then spin on every other core.
        indicators[f"band_{number}"] = float(np.sqrt(np.square(detail).sum() / len(present)))

    lines = fft.rfft(present, norm="forward")[1:]
    # Impacts ring above the shaft and gear tones, which fill the lowest eighth of the band.
    indicators["envelope"] = float(2 * np.abs(fft.ifft(lines[len(lines) // 8 :], norm="forward")).std())
    edges = np.arange(SPECTRUM_BINS) * len(lines) // SPECTRUM_BINS
    power = np.add.reduceat(lines.real**2 + lines.imag**2, edges)
    return Measures(indicators, np.sqrt(2 * power).astype(np.float32))
