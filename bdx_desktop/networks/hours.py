"""Turns a life model's fraction into hours, with an interval learned from held-out bearings."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.domain.run import SECONDS_PER_HOUR
from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.course import Course
from bdx_desktop.dsp.onset import carried_logs, readings_to_confirm
from bdx_desktop.networks.cards import damaged_card

_MARKS = 4
_FRACTION_RANGE = (0.03, 0.95)
_MOST_READINGS_NEEDED = 3


@dataclass(frozen=True)
class KnownMachine:
    """The range of `fingerprint` over one machine's bearings, and the interval's factors there."""

    name: str
    lowest: list[float | None]
    highest: list[float | None]
    factors: list[float]

    def holds(self, marks: Array) -> bool:
        """A mark whose range is None is not compared."""
        lowest, highest = np.array([self.lowest, self.highest], float)
        return bool(np.all(np.isnan(lowest) | ((marks >= lowest) & (marks <= highest))))


@dataclass(frozen=True)
class Calibration:
    """Factors multiply the forecast hours into the low and the high end of the 80% interval."""

    unfamiliar_factors: list[float]
    machines: list[KnownMachine]

    @classmethod
    def of(cls, card: ModelCard) -> Calibration:
        try:
            stored = card.config["hours"]
            machines = [KnownMachine(**machine) for machine in stored["machines"]]
            for machine in machines:
                machine.holds(np.zeros(_MARKS))
            for low, high in (stored["unfamiliar_factors"], *(machine.factors for machine in machines)):
                if not 0 < low <= high < np.inf:
                    raise ValueError("The factors bound no interval.")
        except (KeyError, TypeError, ValueError) as error:
            raise damaged_card(card) from error
        return cls(stored["unfamiliar_factors"], machines)

    def machine_like(self, course: Course) -> KnownMachine | None:
        marks = fingerprint(course)
        return next((machine for machine in self.machines if machine.holds(marks)), None)

    def factors(self, course: Course) -> list[float]:
        machine = self.machine_like(course)
        return machine.factors if machine else self.unfamiliar_factors


def fingerprint(course: Course) -> Array:
    """How a healthy machine is logged and sounds: interval, crest factor, kurtosis, scatter."""
    baseline = course.baseline
    missing = np.full(course.start, np.nan)
    rms, peak, kurtosis = (
        carried_logs(course.run.indicators.get(name, missing))[baseline]
        for name in ("rms", "peak", "kurtosis")
    )
    step_s = np.median(np.diff(course.run.time_s[: course.start + 1]))
    scatter = np.median(np.abs(rms - np.median(rms)))
    return np.array(
        [np.log(step_s + 1e-9), np.median(peak - rms), np.median(kurtosis), np.log(scatter + 0.01)]
    )


def first_with_hours(course: Course) -> int:
    """The first reading that has enough before it, since the onset, to show a pace."""
    assert course.onset is not None
    needed = min(_MOST_READINGS_NEEDED, int(readings_to_confirm(np.array(course.start))))
    return max(course.onset.confirmed_index, course.start + needed - 1)


def remaining_hours(course: Course, fractions: Array) -> Array:
    """If the time since the onset has used up `1 - fraction`, the rest takes this long. From the onset on."""
    left = np.clip(fractions, *_FRACTION_RANGE)
    hours = course.elapsed_s / SECONDS_PER_HOUR * left / (1 - left)
    hours[: first_with_hours(course) - course.start] = np.nan
    return np.where(hours > 0, hours, np.nan)
