"""A channel's overall values and its severity zone."""

from dataclasses import replace

from bdx_desktop.domain.diagnosis import Levels, Spectrum
from bdx_desktop.domain.signal import Array, Signal
from bdx_desktop.domain.units import Quantity, Scale
from bdx_desktop.dsp.levels import overall_levels
from bdx_desktop.dsp.quality import without_dropouts
from bdx_desktop.dsp.spectra import amplitude_spectrum, band_rms, integrated
from bdx_desktop.workflows.fitness import has_ski_slope

_TOP_HZ = 1000.0
_SLOW_RPM = 600.0
# The spectrum needs a few bins below the band, or drift leaks into it.
_PERIODS_AT_BAND_EDGE = 5


def measure_levels(signal: Signal) -> Levels:
    scale, rate_hz = signal.scale, signal.sample_rate_hz
    # The steps of a dropout would be measured as vibration; a tachometer rests between its pulses.
    samples = signal.samples if signal.is_tachometer else without_dropouts(signal.samples, rate_hz)
    levels = overall_levels(samples)
    if not rate_hz:
        return replace(levels, why_no_zone="The sample rate is unknown.")
    if not scale:
        return replace(levels, why_no_zone="The unit or the sensor's sensitivity is unknown.")
    low_hz = 2.0 if signal.shaft_rpm and signal.shaft_rpm < _SLOW_RPM else 10.0
    if rate_hz < 2 * _TOP_HZ:
        return replace(levels, why_no_zone=f"The sample rate is too low to reach {_TOP_HZ:g} Hz.")
    if len(samples) / rate_hz < _PERIODS_AT_BAND_EDGE / low_hz:
        return replace(levels, why_no_zone=f"The record is too short to reach down to {low_hz:g} Hz.")
    if not levels.rms:
        return replace(levels, why_no_zone="The signal is flat.")
    if has_ski_slope(samples, rate_hz, (signal.shaft_rpm or _SLOW_RPM) / 60):
        return replace(levels, why_no_zone="The sensor's drift would be mistaken for velocity.")
    velocity_mm_s = band_rms(velocity_spectrum(samples, rate_hz, scale), low_hz, _TOP_HZ)
    levels = replace(levels, velocity_rms_mm_s=velocity_mm_s, velocity_band_hz=(low_hz, _TOP_HZ))
    if not signal.machine:
        return replace(levels, why_no_zone="The machine class is not set.")
    return replace(levels, zone=signal.machine.zone(velocity_mm_s))


def velocity_spectrum(samples: Array, rate_hz: float, scale: Scale) -> Spectrum:
    """In mm/s RMS, to a little past the top of the zones' band."""
    spectrum = amplitude_spectrum(samples, rate_hz, 1.05 * _TOP_HZ)
    velocity = integrated(spectrum) if scale.quantity is Quantity.ACCELERATION else spectrum
    return Spectrum(velocity.frequency_hz, velocity.amplitude * (1000 * scale.to_si))
