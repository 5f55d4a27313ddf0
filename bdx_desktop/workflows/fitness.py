"""Decides whether a channel can carry a bearing verdict at all, and on which of its samples."""

from dataclasses import dataclass

import numpy as np

from bdx_desktop.domain.signal import Array, Signal
from bdx_desktop.domain.units import STANDARD_GRAVITY, Quantity
from bdx_desktop.dsp.candidates import MOST_TURNS
from bdx_desktop.dsp.quality import clipped_share, distinct_levels, liveliest_stretch, without_gaps

LEAST_TURNS = 10
LEAST_RATE_HZ = 2000.0
_ADVISED_TURNS = 100
_LEAST_SAMPLES = 2048
_MOST_SAMPLES = 2**23
# A band must hold a few harmonics of the fastest fault for its envelope to show them.
_SAMPLES_PER_IMPACT = 12
_TYPICAL_BPFI = 6.0
_STILL_G = 0.004
_LEAST_LEVELS = 8


class Unfit(Exception):
    """Why there can be no verdict, what would give one, and which settings are missing."""

    def __init__(self, reason: str, remedy: str, needs: tuple[str, ...] = ()) -> None:
        super().__init__(reason)
        self.reason, self.remedy, self.needs = reason, remedy, needs


@dataclass(frozen=True, eq=False)
class Stretch:
    """The gap-free samples to judge."""

    samples: Array
    rate_hz: float
    shaft_hz: float
    clipped_share: float
    notes: tuple[str, ...]

    @property
    def turns(self) -> float:
        return len(self.samples) / self.rate_hz * self.shaft_hz


def usable_stretch(signal: Signal) -> Stretch:
    rate_hz, shaft_hz = _rate_and_speed(signal)
    wanted = int(np.clip(MOST_TURNS / shaft_hz * rate_hz, 8 * _LEAST_SAMPLES, _MOST_SAMPLES))
    part = liveliest_stretch(signal.samples, wanted)
    samples = without_gaps(signal.samples[part])
    _check_length(len(samples), rate_hz, shaft_hz, has_gaps=len(samples) < part.stop - part.start)
    _check_movement(samples, signal, shaft_hz)

    notes = []
    if len(signal.samples) > 2 * wanted:
        notes.append(
            f"The verdict rests on the most steadily vibrating part of the record, from {part.start / rate_hz:.1f} "
            f"to {part.stop / rate_hz:.1f} s."
        )
    if missing := np.count_nonzero(~np.isfinite(signal.samples[part])):
        notes.append(f"{missing:,} samples are missing from the part that was judged.")
    if clipped := clipped_share(samples):
        notes.append(
            f"The signal is clipped: {clipped:.2%} of its samples sit at the limit of the input range, so its "
            "levels read low. Lower the gain or use a less sensitive sensor."
        )
    return Stretch(samples, rate_hz, shaft_hz, clipped, tuple(notes))


def _rate_and_speed(signal: Signal) -> tuple[float, float]:
    rate_hz, shaft_rpm = signal.sample_rate_hz, signal.shaft_rpm
    if shaft_rpm == 0:
        raise Unfit("The machine was stopped: its shaft speed is 0 rpm.", "Measure again while it runs.")
    if rate_hz is not None:
        fastest_hz = (signal.bearing.bpfi if signal.bearing else _TYPICAL_BPFI) * (shaft_rpm or 0) / 60
        least_hz = max(LEAST_RATE_HZ, _SAMPLES_PER_IMPACT * fastest_hz)
        if rate_hz < least_hz:
            raise Unfit(
                f"A sample rate of {rate_hz:,.6g} Hz is too slow to show this bearing's impacts.",
                f"Measure again at {least_hz:,.0f} Hz or more; {max(12000, 2 * least_hz):,.0f} Hz is better.",
            )
    if rate_hz is None or shaft_rpm is None:
        unknown = {"sample_rate_hz": "sample rate", "shaft_rpm": "shaft speed"}
        needs = tuple(name for name in unknown if getattr(signal, name) is None)
        words = " and the ".join(unknown[name] for name in needs)
        raise Unfit(f"The file does not give the {words}.", f"Enter the {words}.", needs)
    return rate_hz, shaft_rpm / 60


def _check_length(count: int, rate_hz: float, shaft_hz: float, has_gaps: bool) -> None:
    seconds = count / rate_hz
    if seconds * shaft_hz < LEAST_TURNS or count < _LEAST_SAMPLES:
        subject = "The longest part without missing samples" if has_gaps else "The record"
        advised_s = max(1.0, _ADVISED_TURNS / shaft_hz, 2 * _LEAST_SAMPLES / rate_hz)
        raise Unfit(
            f"{subject} is too short: {seconds:.3g} s, which is {seconds * shaft_hz:.1f} shaft turns.",
            f"Measure again for {advised_s:,.0f} s or more.",
        )


def _check_movement(samples: Array, signal: Signal, shaft_hz: float) -> None:
    levels = distinct_levels(samples)
    if levels == 1:
        raise Unfit(
            "The signal is flat: it does not move.",
            "Check the sensor, its cable and its power, then measure again.",
        )
    scale = signal.scale
    # A slow shaft shakes its housing very little, so it is given the benefit of the doubt.
    still_g = _STILL_G * min(1.0, shaft_hz / 25) ** 2
    is_acceleration = scale is not None and scale.quantity is Quantity.ACCELERATION
    rms_g = float(samples.std()) * scale.to_si / STANDARD_GRAVITY if scale and is_acceleration else np.inf
    if rms_g < still_g or levels < _LEAST_LEVELS:
        found = f"only {rms_g:.2g} g RMS" if rms_g < still_g else f"only {levels} different values"
        raise Unfit(
            f"The machine seems to be stopped, or the sensor disconnected: the signal has {found}.",
            "Check the sensor and the unit, then measure again while the machine runs.",
        )
