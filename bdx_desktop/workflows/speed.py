"""The shaft's speed through a record: from a tachometer, from the signal, or proposed to the user."""

from dataclasses import replace

import numpy as np

from bdx_desktop.domain.signal import Array, Origin, Recording, Signal, Source
from bdx_desktop.dsp.quality import liveliest_stretch, without_gaps
from bdx_desktop.dsp.tachometer import tachometer_pulses

_SEARCH_S = 10.0
_LEAST_SAMPLES = 2048
_STATED_WITHIN, _SEEN_WITHIN = 0.1, 0.03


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
    if signal.shaft_rpm == 0 or not (pulses_per_minute := _pulses_per_minute(signal)):
        return signal
    if signal.shaft_rpm:
        per_turn = _pulses_per_turn(pulses_per_minute, signal.shaft_rpm)
    else:
        per_turn = int(_is_seen(pulses_per_minute, proposed_speeds_rpm(signal)))
    if not per_turn:
        return signal
    source = Source(Origin.FILE, f"tachometer, {per_turn} pulse{'s' * (per_turn > 1)} a turn")
    return replace(
        signal, shaft_rpm=pulses_per_minute / per_turn, sources={**signal.sources, "shaft_rpm": source}
    )


def rpm_during(signal: Signal, part: slice) -> float | None:
    """The tachometer's speed in one part of the record, which need not be the whole record's."""
    if not (signal.shaft_rpm and (then := _pulses_per_minute(signal, part))):
        return None
    per_turn = _pulses_per_turn(_pulses_per_minute(signal), signal.shaft_rpm)
    per_turn = per_turn or _pulses_per_turn(then, signal.shaft_rpm)
    return then / per_turn if per_turn else None


def contrary_rpm(signal: Signal, part: slice) -> float | None:
    """The speed that both the tachometer and the vibration show, if neither shows the stated one."""
    pulses_per_minute = _pulses_per_minute(signal, part)
    if not (pulses_per_minute and signal.shaft_rpm) or rpm_during(signal, part):
        return None
    seen_rpm = proposed_speeds_rpm(signal)
    is_contrary = _is_seen(pulses_per_minute, seen_rpm) and not _is_seen(signal.shaft_rpm, seen_rpm)
    return pulses_per_minute if is_contrary else None


def _pulses_per_minute(signal: Signal, part: slice | None = None) -> float:
    """0 if no tachometer times this channel."""
    pulses, rate_hz = signal.tachometer_pulses, signal.sample_rate_hz
    if pulses is None or not rate_hz or signal.is_tachometer:
        return 0.0
    pulses = _inside(pulses, part) if part else pulses
    return 60 * rate_hz * (len(pulses) - 1) / float(pulses[-1] - pulses[0]) if len(pulses) > 1 else 0.0


def _pulses_per_turn(pulses_per_minute: float, stated_rpm: float) -> int:
    """0 if no number fits. A wheel of many teeth fits any speed, so it only shows how the speed varied."""
    for per_turn in range(1, round(0.5 / _STATED_WITHIN)):
        if abs(pulses_per_minute / per_turn / stated_rpm - 1) < _STATED_WITHIN:
            return per_turn
    return 0


def _is_seen(rpm: float, seen_rpm: list[float]) -> bool:
    return (
        any(abs(rpm / each - 1) < _SEEN_WITHIN for each in seen_rpm)
        and rpm < (1 + _SEEN_WITHIN) * seen_rpm[0]
    )


def _inside(pulses: Array, part: slice) -> Array:
    return pulses[(pulses >= part.start) & (pulses < part.stop)]


def travel_by_tachometer(pulses: Array, part: slice) -> Array | None:
    """The share of the part's turns completed at evenly spaced times."""
    inside = _inside(pulses, part)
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
