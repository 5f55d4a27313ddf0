"""What a life model must offer to be tuned."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.signal import Array
from bdx_desktop.training.life_scoring import Case, Prediction
from bdx_desktop.training.tuning.rounds import Round

Inputs = TypeVar("Inputs")
Model = TypeVar("Model")

_READINGS_PER_RUN = 80


@dataclass(frozen=True, eq=False)
class Lesson(Generic[Inputs]):
    """One run as a model's `inputs`. `ends` are the readings, counted from the onset, that get a label."""

    case: Case
    ends: Array
    inputs: Inputs

    @property
    def failed(self) -> bool:
        return self.case.public.failed

    @property
    def labels(self) -> Array:
        """The share of life left; for a survivor, the least that it can have been."""
        left_s = self.case.left_s
        return left_s[self.ends] / max(left_s[0], 1e-9)


class Tuner(ABC, Generic[Inputs, Model]):
    """`start` is the model before tuning."""

    start: Model

    @abstractmethod
    def inputs(self, case: Case, ends: Array, progress: Progress) -> Inputs: ...

    @abstractmethod
    def fit(self, lessons: Sequence[Lesson[Inputs]], round_: Round) -> Model: ...

    @abstractmethod
    def fractions(self, model: Model, lesson: Lesson[Inputs]) -> Array:
        """At the lesson's `ends`."""

    @abstractmethod
    def stored(self, model: Model) -> bytes: ...

    def lesson(self, case: Case, progress: Progress) -> Lesson[Inputs]:
        """A long life counts no more than a short one."""
        spread = np.linspace(case.first_forecast, len(case.left_s) - 1, _READINGS_PER_RUN)
        ends = np.unique(spread.round().astype(int))
        return Lesson(case, ends, self.inputs(case, ends, progress))

    def predicted(self, model: Model, lesson: Lesson[Inputs]) -> Prediction:
        fractions = np.full(len(lesson.case.left_s), np.nan)
        fractions[lesson.ends] = self.fractions(model, lesson)
        return Prediction(lesson.case, fractions)
