"""Amplitude spectra, scaled so that a sine reads its RMS."""

import numpy as np
from scipy import fft

from bdx_desktop.domain.diagnosis import Spectrum
from bdx_desktop.domain.signal import Array

HANN_BANDWIDTH_BINS = 1.5
_SEGMENT_SAMPLES = 2**17
_SEGMENT_S = 8.0


def hann(length: int) -> Array:
    return 0.5 - 0.5 * np.cos(np.arange(length, dtype=np.float32) * np.float32(2 * np.pi / length))


def amplitude_spectrum(samples: Array, rate_hz: float) -> Spectrum:
    """Hann-windowed, without the mean, averaged over segments if long. Missing samples add no power."""
    length = fft.prev_fast_len(
        min(len(samples), max(_SEGMENT_SAMPLES, round(_SEGMENT_S * rate_hz))), real=True
    )
    window = hann(length)
    segments = 1 + round(2 * (len(samples) - length) / length)
    power = np.zeros(length // 2 + 1)
    window_energy = 0.0
    for start in np.linspace(0, len(samples) - length, segments).astype(int):
        segment = samples[start : start + length].astype(np.float64)
        present = np.isfinite(segment)
        if present.any():
            segment = np.where(present, segment - segment.mean(where=present), 0.0)
            power += np.abs(fft.rfft(segment * window)) ** 2
            window_energy += float(np.sum(window**2, where=present))
    scale = 2 * HANN_BANDWIDTH_BINS / (length * window_energy) if window_energy else 0.0
    return Spectrum(fft.rfftfreq(length, 1 / rate_hz), np.sqrt(power * scale))


def integrated(spectrum: Spectrum) -> Spectrum:
    """Acceleration to velocity, in the same unit of length."""
    angular = 2 * np.pi * spectrum.frequency_hz
    amplitude = np.divide(
        spectrum.amplitude, angular, out=np.zeros_like(spectrum.amplitude), where=angular > 0
    )
    return Spectrum(spectrum.frequency_hz, amplitude)


def differentiated(spectrum: Spectrum) -> Spectrum:
    """Velocity to acceleration, in the same unit of length."""
    return Spectrum(spectrum.frequency_hz, spectrum.amplitude * 2 * np.pi * spectrum.frequency_hz)


def band_rms(spectrum: Spectrum, low_hz: float, high_hz: float) -> float:
    """A tone on the band's edge spreads over the neighbouring bins, so those count too."""
    margin_hz = 1.5 * spectrum.frequency_hz[1]
    inside = (spectrum.frequency_hz >= low_hz - margin_hz) & (spectrum.frequency_hz <= high_hz + margin_hz)
    return float(np.sqrt(np.sum(spectrum.amplitude[inside] ** 2) / HANN_BANDWIDTH_BINS))
