"""Amplitude spectra, scaled so that a sine reads its RMS."""

import numpy as np
from scipy import fft

from bdx_desktop.domain.diagnosis import Spectrum
from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.fourier import centred_to_one, lowest_lines

HANN_BANDWIDTH_BINS = 1.5
_SEGMENT_SAMPLES = 2**17
_SEGMENT_S = 8.0


def hann(length: int) -> Array:
    return 0.5 - 0.5 * np.cos(np.arange(length, dtype=np.float32) * np.float32(2 * np.pi / length))


def amplitude_spectrum(samples: Array, rate_hz: float, top_hz: float = np.inf) -> Spectrum:
    """Hann-windowed, without the mean, averaged over segments if long. Missing samples add no power."""
    length = fft.prev_fast_len(
        min(len(samples), max(_SEGMENT_SAMPLES, round(_SEGMENT_S * rate_hz))), real=True
    )
    window = hann(length)
    segments = 1 + round(2 * (len(samples) - length) / length)
    power = np.zeros(int(min(top_hz / rate_hz, 0.5) * length) + 1)
    window_energy = 0.0
    for start in np.linspace(0, len(samples) - length, segments).astype(int):
        segment, weights = samples[start : start + length], window
        present = np.isfinite(segment)
        if not present.any():
            continue
        if not present.all():
            segment = np.where(present, segment, segment[present].mean(dtype=np.float64))
            weights = window * present
        waveform, peak = centred_to_one(segment)
        power += (np.abs(lowest_lines(waveform * weights, len(power))) * np.float64(peak)) ** 2
        window_energy += float(np.square(weights).sum())
    scale = 2 * HANN_BANDWIDTH_BINS / (length * window_energy) if window_energy else 0.0
    return Spectrum(np.arange(len(power)) * (rate_hz / length), np.sqrt(power * scale))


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
