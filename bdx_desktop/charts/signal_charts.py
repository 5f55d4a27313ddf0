"""The waveform, the spectra and the envelope spectrum of one diagnosed channel."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from bdx_desktop.charts.chart import Axis, Chart, Marker, Rank, Trace
from bdx_desktop.charts.frequency import FREQUENCY
from bdx_desktop.domain.diagnosis import ELEMENTS, Diagnosis, EnvelopeEvidence, Spectrum, Verdict
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import Signal
from bdx_desktop.domain.units import RAW_UNITS, STANDARD_GRAVITY, Quantity, unit_label
from bdx_desktop.dsp.decimation import MinMaxLevels
from bdx_desktop.dsp.spectra import amplitude_spectrum, differentiated, integrated

TIME = Axis("Time", "s")
SHAFT = "1×"
MIN_SAMPLES = 64
NEEDS_RATE = "This plot needs the sample rate."
TOO_SHORT = "The recording is too short for this plot."
_HARMONICS = 10
_SAME_SPEED = 0.005
_CLOSE_UP_TURNS = 6
_VELOCITY_TOP_HZ = 1000.0


@dataclass(frozen=True)
class SignalCharts:
    """`shaft_hz` is the stated speed, which orders are multiples of."""

    waveform: Chart
    acceleration: Chart
    velocity: Chart
    envelope: Chart
    shaft_hz: float | None


def signal_charts(diagnosis: Diagnosis, progress: Progress = SILENT) -> SignalCharts:
    signal, evidence = diagnosis.signal, diagnosis.evidence
    stated_hz = signal.shaft_rpm / 60 if signal.shaft_rpm else None
    progress.report(0, "Drawing the waveform")
    waveform = waveform_chart(signal)
    progress.report(0.3, "Computing the spectrum")
    acceleration, velocity = _spectra(signal, (evidence and evidence.shaft_hz) or stated_hz)
    return SignalCharts(waveform, acceleration, velocity, _envelope(diagnosis), stated_hz)


def close_up(charts: SignalCharts) -> Chart | None:
    """A few shaft turns around the highest peak, where single impacts can be told apart."""
    waveform = charts.waveform
    if not charts.shaft_hz or waveform.x != TIME:
        return None
    width_s, duration_s = _CLOSE_UP_TURNS / charts.shaft_hz, waveform.x_extent[1]
    if duration_s < 2 * width_s:
        return None
    times_s, values = waveform.series[0].outline(waveform.x_extent, round(4 * duration_s / width_s))
    peak_s = times_s[np.nan_to_num(values, nan=-np.inf).argmax()]
    start_s = float(np.clip(peak_s - width_s / 2, 0, duration_s - width_s))
    caption = f"{_CLOSE_UP_TURNS} shaft turns around the highest peak"
    return replace(
        waveform, title="Waveform, close up", caption=caption, x_range=(start_s, start_s + width_s)
    )


def _own_unit(signal: Signal, suffix: str = "") -> str:
    return f"{unit_label(signal.unit) if signal.unit else ''} {suffix}".strip()


def waveform_chart(signal: Signal) -> Chart:
    name = signal.scale.quantity.capitalize() if signal.scale else "Amplitude"
    x, step = (TIME, 1 / signal.sample_rate_hz) if signal.sample_rate_hz else (Axis("Sample"), 1.0)
    trace = Trace(name, 0.0, step, MinMaxLevels(signal.samples))
    return Chart("Waveform", x, Axis(name, _own_unit(signal)), (trace,))


def _spectrum_chart(title: str, name: str, unit: str, spectrum: Spectrum, gain: float = 1.0) -> Chart:
    start, second = spectrum.frequency_hz[:2].tolist()
    trace = Trace(name, start, second - start, MinMaxLevels(spectrum.amplitude * gain))
    return Chart(title, FREQUENCY, Axis(name, unit, from_zero=True), (trace,))


def _empty(title: str, why: str) -> Chart:
    return Chart(title, FREQUENCY, Axis("Amplitude"), caption=why)


def _spectra(signal: Signal, shaft_hz: float | None) -> tuple[Chart, Chart]:
    scale = signal.scale
    if not signal.sample_rate_hz or len(signal.samples) < MIN_SAMPLES:
        why = TOO_SHORT if signal.sample_rate_hz else NEEDS_RATE
        return _empty("Spectrum", why), _empty("Velocity spectrum", why)
    spectrum = amplitude_spectrum(signal.samples, signal.sample_rate_hz)
    if scale is None:
        why = "This plot needs the unit, and for volts or counts the sensitivity."
        plain = _spectrum_chart("Spectrum", "Amplitude", _own_unit(signal, "RMS"), spectrum)
        return plain, _empty("Velocity spectrum", why)

    if scale.quantity is Quantity.VELOCITY:
        acceleration, velocity = differentiated(spectrum), spectrum
    else:
        acceleration, velocity = spectrum, integrated(spectrum)
    unit, gain = _own_unit(signal, "RMS"), 1.0
    if scale.quantity is Quantity.VELOCITY or signal.unit in RAW_UNITS:
        unit, gain = "g RMS", scale.to_si / STANDARD_GRAVITY
    acceleration_chart = _spectrum_chart("Acceleration spectrum", "Acceleration", unit, acceleration, gain)

    # Integration inflates drift without bound, so the plot starts where it can be trusted.
    lowest_hz = min(10.0, max(2.0, shaft_hz / 3)) if shaft_hz else 2.0
    first = min(int(np.searchsorted(velocity.frequency_hz, lowest_hz)), len(velocity.frequency_hz) // 2)
    trusted = Spectrum(velocity.frequency_hz[first:], velocity.amplitude[first:])
    velocity_chart = _spectrum_chart("Velocity spectrum", "Velocity", "mm/s RMS", trusted, scale.to_si * 1000)
    return acceleration_chart, replace(
        velocity_chart,
        markers=tuple(_shaft_markers(shaft_hz, 3)),
        expanded=frozenset({SHAFT}),
        x_range=(0.0, min(_VELOCITY_TOP_HZ, signal.sample_rate_hz / 2)),
    )


def _envelope(diagnosis: Diagnosis) -> Chart:
    title, evidence = "Envelope spectrum", diagnosis.evidence
    if evidence is None or len(evidence.spectrum.frequency_hz) < 2:
        why = "the missing settings" if diagnosis.needs else "a recording that can be judged"
        return _empty(title, f"This plot needs {why}.")
    chart = _spectrum_chart(title, "Envelope", _own_unit(diagnosis.signal, "RMS"), evidence.spectrum)
    found = [
        family for family in evidence.families if family.element in (diagnosis.verdict, *diagnosis.faults)
    ]
    top_hz = max(
        [3.4 * family.frequency_hz for family in evidence.families]
        + [(min(max(family.harmonics, default=0), 5) + 0.5) * family.frequency_hz for family in found],
        default=np.inf,
    )
    caption = "Band {:,.0f}–{:,.0f} Hz".format(*evidence.band_hz)
    stated_rpm = diagnosis.signal.shaft_rpm
    if evidence.shaft_hz and stated_rpm and abs(evidence.shaft_hz * 60 / stated_rpm - 1) > _SAME_SPEED:
        caption += f", 1× at {evidence.shaft_hz * 60:,.0f} rpm"
    return replace(
        chart,
        markers=(*_fault_markers(evidence), *_shaft_markers(evidence.shaft_hz, _HARMONICS)),
        expanded=frozenset(family.symbol for family in found),
        caption=caption,
        x_range=(0.0, min(top_hz, chart.x_extent[1])),
    )


def _shaft_markers(shaft_hz: float | None, count: int) -> Iterator[Marker]:
    if shaft_hz:
        yield Marker(shaft_hz, SHAFT, "shaft", SHAFT)
        for order in range(2, count + 1):
            yield Marker(order * shaft_hz, f"{order}×", "shaft", SHAFT, Rank.HARMONIC)


def _fault_markers(evidence: EnvelopeEvidence) -> Iterator[Marker]:
    for family in sorted(evidence.families, key=lambda each: list(Verdict).index(each.element)):
        symbol = family.symbol
        ink = family.element.value if family.element in ELEMENTS else "warning"
        for order in range(1, _HARMONICS + 1):
            centre = order * family.frequency_hz
            if order == 1:
                yield Marker(centre, symbol, ink, symbol)
            else:
                yield Marker(centre, _multiple(order, symbol), ink, symbol, Rank.HARMONIC)
            if family.sideband_hz:
                for side in (-2, -1, 1, 2):
                    yield Marker(centre + side * family.sideband_hz, "", ink, symbol, Rank.SIDEBAND)


def _multiple(order: int, symbol: str) -> str:
    """The third harmonic of 2×BSF is 6×BSF."""
    factor, _, name = symbol.rpartition("×")
    return f"{order * int(factor) if factor.isdigit() else order}×{name}"
