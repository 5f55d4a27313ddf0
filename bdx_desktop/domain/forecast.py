"""What the product expects of a run, as it stood after each reading."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from bdx_desktop.domain.run import Run
from bdx_desktop.domain.signal import Array

INTERVAL_COVERAGE = 0.8


class Stage(StrEnum):
    LEARNING = "learning_baseline"
    STEADY = "no_degradation"
    RISING = "unconfirmed_rise"
    TOO_FEW = "too_few_readings"
    DEGRADING = "degrading"
    OVERDUE = "overdue"


@dataclass(frozen=True)
class Onset:
    """Damage began at reading `index`, and that could first be known at reading `confirmed_index`."""

    index: int
    confirmed_index: int
    indicator: str = "rms"
    by_user: bool = False


@dataclass(frozen=True)
class Step:
    """The level jumped at reading `index` and then held, which was taken for a change in operation."""

    index: int
    confirmed_index: int
    after_restart: bool


def baseline_start(steps: Iterable[Step]) -> int:
    """A restart explains a step, so that the readings before it no longer say what is healthy."""
    return max((step.index for step in steps if step.after_restart), default=0)


@dataclass(frozen=True, eq=False)
class Forecast:
    """Every array has a value for each reading, worked out from that reading and earlier ones alone.

    `life_fraction` falls from 1 at the onset to 0 at failure. It and the hours are NaN where there is
    no forecast. `readings_needed` counts what a baseline, a confirmation or a first forecast still lacks.
    """

    run: Run
    model: str
    model_version: str
    onset: Onset | None
    running: NDArray[np.bool_]
    stages: tuple[Stage, ...]
    readings_needed: NDArray[np.intp]
    life_fraction: Array
    rul_hours: Array
    rul_low_hours: Array
    rul_high_hours: Array
    familiar: bool = False
    steps: tuple[Step, ...] = ()

    def head(self, count: int) -> Forecast:
        """The forecast as it stood after `count` readings."""
        known = self.onset if self.onset and self.onset.confirmed_index < count else None
        return Forecast(
            self.run.head(count),
            self.model,
            self.model_version,
            known,
            self.running[:count],
            self.stages[:count],
            self.readings_needed[:count],
            self.life_fraction[:count],
            self.rul_hours[:count],
            self.rul_low_hours[:count],
            self.rul_high_hours[:count],
            self.familiar and known is not None,
            tuple(step for step in self.steps if step.confirmed_index < count),
        )
