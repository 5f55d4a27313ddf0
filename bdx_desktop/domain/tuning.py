"""What fine-tuning is given, and how its result is judged."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.run import Run
from bdx_desktop.domain.signal import Array, Signal

MAX_LISTED = 500
EFFORT_RANGE = (0.05, 20.0)
TEACHABLE = (Verdict.HEALTHY, Verdict.OUTER_RACE, Verdict.INNER_RACE, Verdict.ROLLING_ELEMENT)

# Told the name of the round, the share of it that is done, and the training loss.
LossListener = Callable[[str, float, float], None]


class Goal(StrEnum):
    LIFE = "life"
    FAULTS = "faults"
    ALIGN = "align"

    @property
    def models(self) -> tuple[str, ...]:
        """What it can start from, the default first."""
        return ("trend", "dann-lstm", "ms-convlstm") if self is Goal.LIFE else _CLASSIFIERS


_CLASSIFIERS = ("dann-lstm", "mmdsc-cbam-bilstm")


@dataclass(frozen=True)
class TuningOptions:
    """`effort` multiplies a network's training steps."""

    model: str | None = None
    seed: int = 0
    effort: float = 1.0

    def __post_init__(self) -> None:
        low, high = EFFORT_RANGE
        if not low <= self.effort <= high:
            raise SettingError(f"The effort must be from {low:g} to {high:g}, not {self.effort:g}.")
        if not 0 <= self.seed < 2**32:
            raise SettingError(f"The seed must be from 0 to {2**32 - 1}.")


@dataclass(frozen=True, eq=False)
class Life:
    """A run to learn from. If it has not `failed`, its length is only a lower bound on the bearing's life.

    `onset_index` replaces the detector, and `end_index` is the last reading that belongs to this life.
    """

    run: Run
    failed: bool
    onset_index: int | None = None
    end_index: int | None = None

    @property
    def name(self) -> str:
        return self.run.name

    @property
    def lived(self) -> Run:
        kept = self.run if self.end_index is None else self.run.head(self.end_index + 1)
        return replace(kept, failed=self.failed)


@dataclass(frozen=True, eq=False)
class Specimen:
    """A recording to learn from. Those of one physical `bearing` are left out of training together."""

    name: str
    signal: Signal
    label: Verdict | None
    bearing: str = ""


@dataclass(frozen=True)
class Concern:
    """Something about one run or recording, with the remedy."""

    message: str
    leaves_out: bool = True


@dataclass(frozen=True, eq=False)
class Trial:
    """One bearing or recording, as the starting model and a model tuned without it saw it.

    For a life these are shares of life left at `time_h`. For a recording they are the probability given to
    its true condition in each window.
    """

    name: str
    time_h: Array
    truth: Array
    before: Array
    after: Array
    error_before: float
    error_after: float


@dataclass(frozen=True, eq=False)
class Validation:
    """`before` and `after` are life-fraction RMSEs or shares of recordings named right; None if untested."""

    trials: tuple[Trial, ...]
    before: float | None
    after: float | None
    recommended: bool
    sentence: str
    p_value: float | None = None
