"""The shaft's speed through a record: from a tachometer, from the signal, or proposed to the user."""

from dataclasses import replace

import numpy as np

from bdx_desktop.domain.signal import Array, Origin, Recording, Signal, Source
from bdx_desktop.dsp.quality import liveliest_stretch, without_gaps
from bdx_desktop.dsp.tachometer import tachometer_pulses

_SEARCH_S = 10.0
_LEAST_SAMPLES = 2048
_STATED_WITHIN = 0.1


def with_tachometer(recording: Recording) -> Recording:
    """Hands a tachometer channel's pulses to the channels that were sampled with it."""
    for tachometer in recording.signals if len(recording.signals) > 1 else ():
        if (pulses := tachometer_pulses(tachometer.samples)) is None:
            continue
        together = (len(tachometer.samples), tachometer.sample_rate_hz)
        signals = (
            replace(signal, tachometer_pulses=pulses, is_tachometer=signal is tachometer)
            if (len(signal.samples), signal.sample_rate_hz) == together
            else signal
            for signal in recording.signals
        )
        return replace(recording, signals=tuple(signals))
    return recording


def with_measured_speed(signal: Signal) -> Signal:
    """A tachometer does not say how many pulses make a turn: the stated speed or the vibration must."""
    pulses, rate_hz = signal.tachometer_pulses, signal.sample_rate_hz
    if pulses is None or not rate_hz or signal.is_tachometer or signal.shaft_rpm == 0:
        return signal
    pulses_per_minute = 60 * rate_hz * (len(pulses) - 1) / float(pulses[-1] - pulses[0])
    if signal.shaft_rpm:
        per_turn = max(1, round(pulses_per_minute / signal.shaft_rpm))
        fits = abs(pulses_per_minute / per_turn / signal.shaft_rpm - 1) < _STATED_WITHIN
        # A wheel of many teeth fits any speed, so it only shows how the speed varied.
        fits &= per_turn * _STATED_WITHIN < 0.5
    else:
        seen_rpm = proposed_speeds_rpm(signal)
        per_turn = 1
        fits = bool(seen_rpm) and any(abs(pulses_per_minute / rpm - 1) < 0.03 for rpm in seen_rpm)
        fits = fits and pulses_per_minute < 1.03 * seen_rpm[0]
    if not fits:
        return signal
    source = Source(Origin.FILE, f"tachometer, {per_turn} pulse{'s' * (per_turn > 1)} a turn")
    return replace(
        signal, shaft_rpm=pulses_per_minute / per_turn, sources={**signal.sources, "shaft_rpm": source}
    )


def travel_by_tachometer(pulses: Array, part: slice) -> Array | None:
    """The share of the part's turns completed at evenly spaced times."""
    inside = pulses[(pulses >= part.start) & (pulses < part.stop)]
    if len(inside) < 8:
        return None
    # The fit smooths away the pulses' rounding to whole samples.
    turns = np.polynomial.Chebyshev.fit(inside, np.arange(len(inside)), min(12, len(inside) // 4))
    travelled = turns(np.linspace(part.start, part.stop - 1, 1024))
    return (
        (travelled - travelled[0]) / (travelled[-1] - travelled[0])
        if np.all(np.diff(travelled) > 0)
        else None
    )


def proposed_speeds_rpm(signal: Signal) -> list[float]:
    from bdx_desktop.dsp.speed_search import likely_shaft_speeds

    if not signal.sample_rate_hz:
        return []
    wanted = min(2**21, round(_SEARCH_S * signal.sample_rate_hz))
    samples = without_gaps(signal.samples[liveliest_stretch(signal.samples, wanted)])
    if len(samples) < max(_LEAST_SAMPLES, 0.3 * signal.sample_rate_hz) or samples.min() == samples.max():
        return []
    return [60 * hz for hz in likely_shaft_speeds(samples, signal.sample_rate_hz)]
