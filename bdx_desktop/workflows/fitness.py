"""Decides whether a channel can carry a bearing verdict at all, and on which of its samples."""

from dataclasses import dataclass

import numpy as np

from bdx_desktop.domain.signal import Array, Signal
from bdx_desktop.dsp import quality
from bdx_desktop.dsp.candidates import MOST_TURNS
from bdx_desktop.dsp.order_tracking import at_steady_speed, track_speed
from bdx_desktop.workflows.speed import contrary_rpm, proposed_speeds_rpm, rpm_during, travel_by_tachometer

_LEAST_TURNS, _ADVISED_TURNS = 10, 100
_LEAST_RATE_HZ = 2000.0
_LEAST_SAMPLES, _MOST_SAMPLES = 2048, 2**23
# A band must hold a few harmonics of the fastest fault for its envelope to show them.
_SAMPLES_PER_IMPACT = 12
_TYPICAL_BPFI = 6.0
_LEAST_LEVELS = 8
_HEAVY_CLIPPING = 0.01
_SKI_SLOPE_SHARE = 0.5
_NOTABLE_DRIFT = 0.004
CHECK_SENSOR = "Check the sensor, its mounting, cable and power, let it settle, and measure again."


class Unfit(Exception):
    """Why there can be no verdict, what would give one, and which settings are missing."""

    def __init__(self, reason: str, remedy: str, needs: tuple[str, ...] = ()) -> None:
        super().__init__(reason)
        self.reason, self.remedy, self.needs = reason, remedy, needs


@dataclass(frozen=True, eq=False)
class Stretch:
    """The samples to judge, gap-free and at a steady speed.

    `flaw` is a measurement problem that could hide a fault, so that the bearing cannot be cleared.
    """

    samples: Array
    rate_hz: float
    shaft_hz: float
    notes: tuple[str, ...]
    flaw: Unfit | None


def usable_stretch(signal: Signal) -> Stretch:
    rate_hz, shaft_hz = _rate_and_speed(signal)
    wanted = int(np.clip(MOST_TURNS / shaft_hz * rate_hz, 8 * _LEAST_SAMPLES, _MOST_SAMPLES))
    part = quality.liveliest_stretch(signal.samples, wanted)
    shaft_hz = (rpm_during(signal, part) or 60 * shaft_hz) / 60
    _check_length(part.stop - part.start, rate_hz, shaft_hz, "The record")
    _check_movement(signal.samples[part])
    marked = quality.without_dropouts(signal.samples[part], rate_hz)
    samples = quality.without_gaps(marked)
    _check_length(len(samples), rate_hz, shaft_hz, "The longest part without gaps or dropouts")

    notes, flaw = _flaws(samples, rate_hz, shaft_hz)
    if lost := np.count_nonzero(~np.isfinite(marked)):
        notes.append(
            f"Samples that are missing or frozen, or lone glitches: {lost:,} of {len(marked):,}. "
            "Check the cable and the logger."
        )
    if pulsing_rpm := contrary_rpm(signal, part):
        problem = (
            f"The tachometer and the vibration show {pulsing_rpm:,.0f} rpm, not {signal.shaft_rpm:,.0f}."
        )
        notes.append(problem)
        flaw = Unfit(problem, "Check the shaft speed.")
    if len(signal.samples) > 2 * wanted:
        notes.append(
            "The verdict rests on the most steadily vibrating part of the record, "
            f"from {part.start / rate_hz:.1f} to {part.stop / rate_hz:.1f} s."
        )
    travelled = None
    if signal.tachometer_pulses is not None and len(samples) == len(marked):
        travelled = travel_by_tachometer(signal.tachometer_pulses, part)
    if travelled is None:
        travelled = track_speed(samples, rate_hz, shaft_hz)
    if travelled is not None and (drift := np.ptp(np.diff(travelled)) * len(travelled)) > _NOTABLE_DRIFT:
        samples = at_steady_speed(samples, travelled)
        notes.append(f"The speed varied by {drift:.1%} during the record. The analysis follows it.")
    return Stretch(samples, rate_hz, shaft_hz, tuple(notes), flaw)


def _flaws(samples: Array, rate_hz: float, shaft_hz: float) -> tuple[list[str], Unfit | None]:
    notes, flaw = [], None
    if clipped := quality.clipped_share(samples):
        remedy = "Lower the gain or use a less sensitive sensor."
        notes.append(
            f"The signal is clipped: {clipped:.2%} of its samples sit at the limit of the input range, so "
            f"its levels read low. {remedy}"
        )
        if clipped > _HEAVY_CLIPPING:
            flaw = Unfit("The signal is so clipped that a fault's impacts could be cut off.", remedy)
    if has_ski_slope(samples, rate_hz, shaft_hz):
        problem = "Slow drift dominates the signal (a ski slope), which points to the sensor or its cable."
        notes.append(problem)
        flaw = Unfit(problem, CHECK_SENSOR)
    return notes, flaw


def has_ski_slope(samples: Array, rate_hz: float, shaft_hz: float) -> bool:
    return quality.slow_share(samples, rate_hz, min(3.0, 0.15 * shaft_hz)) > _SKI_SLOPE_SHARE


def _rate_and_speed(signal: Signal) -> tuple[float, float]:
    rate_hz, shaft_rpm = signal.sample_rate_hz, signal.shaft_rpm
    if signal.is_tachometer:
        raise Unfit("This channel holds a tachometer's pulses, not vibration.", "Choose a vibration channel.")
    if shaft_rpm == 0:
        raise Unfit("The machine was stopped: its shaft speed is 0 rpm.", "Measure again while it runs.")
    if rate_hz is None:
        needs = ("sample_rate_hz", *(["shaft_rpm"] if shaft_rpm is None else []))
        words = "sample rate" if shaft_rpm else "sample rate and the shaft speed"
        raise Unfit(f"The file does not give the {words}.", f"Enter the {words}.", needs)
    fastest_hz = (signal.bearing.bpfi if signal.bearing else _TYPICAL_BPFI) * (shaft_rpm or 0) / 60
    least_hz = max(_LEAST_RATE_HZ, _SAMPLES_PER_IMPACT * fastest_hz)
    if rate_hz < least_hz:
        raise Unfit(
            f"A sample rate of {rate_hz:,.6g} Hz is too slow to show a bearing's impacts.",
            f"Measure again at {least_hz:,.0f} Hz or more; {max(12000, 2 * least_hz):,.0f} Hz is better.",
        )
    if shaft_rpm is None:
        _check_movement(signal.samples)
        speeds = " or ".join(f"{rpm:,.0f}" for rpm in proposed_speeds_rpm(signal))
        hint = f" The signal suggests {speeds} rpm: check that against the nameplate." if speeds else ""
        raise Unfit(
            "The file does not give the shaft speed.", f"Enter the shaft speed.{hint}", ("shaft_rpm",)
        )
    return rate_hz, shaft_rpm / 60


def _check_length(count: int, rate_hz: float, shaft_hz: float, subject: str) -> None:
    seconds = count / rate_hz
    if seconds * shaft_hz < _LEAST_TURNS or count < _LEAST_SAMPLES:
        advised_s = max(1.0, _ADVISED_TURNS / shaft_hz, 2 * _LEAST_SAMPLES / rate_hz)
        raise Unfit(
            f"{subject} is too short: {seconds:.3g} s, which is {seconds * shaft_hz:.1f} shaft turns.",
            f"Measure again for {advised_s:,.0f} s or more.",
        )


def _check_movement(samples: Array) -> None:
    levels = quality.distinct_levels(samples)
    if levels <= 1:
        raise Unfit("The signal is flat: it does not move.", CHECK_SENSOR)
    if levels < _LEAST_LEVELS:
        raise Unfit(
            f"The machine seems stopped, or the sensor disconnected: the signal takes only {levels} values.",
            "Check the sensor and the input range, then measure again while the machine runs.",
        )
