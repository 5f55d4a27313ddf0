"""Tunes `trend`: its weights move only as far as the new runs insist."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.signal import Array
from bdx_desktop.networks.trend import TrendModel
from bdx_desktop.networks.tuned_trend import Decline, TunedTrend
from bdx_desktop.training.life_scoring import Case
from bdx_desktop.training.tuning.life_tuner import Lesson, Tuner
from bdx_desktop.training.tuning.rounds import Round

_PULL_TO_START = 1.0
_NEWTON_STEPS = 6


class TrendTuner(Tuner[Decline, TunedTrend]):
    def __init__(self, model: str | Path) -> None:
        base = TrendModel.load(model)
        self.start = TunedTrend(
            base.centre, base.spread, np.append(base.weights, 0), np.zeros(3), np.zeros((0, 4))
        )

    def inputs(self, case: Case, ends: Array, progress: Progress) -> Decline:
        decline = Decline.of(case.course)
        return Decline(decline.features[ends], decline.log_age[ends])

    def fractions(self, model: TunedTrend, lesson: Lesson[Decline]) -> Array:
        return model.fractions(lesson.inputs)

    def stored(self, model: TunedTrend) -> bytes:
        return model.stored()

    def fit(self, lessons: Sequence[Lesson[Decline]], round_: Round) -> TunedTrend:
        decline = Decline(
            np.concatenate([lesson.inputs.features for lesson in lessons]),
            np.concatenate([lesson.inputs.log_age for lesson in lessons]),
        )
        labels = np.concatenate([lesson.labels for lesson in lessons])
        sizes = [len(lesson.ends) for lesson in lessons]
        shares = np.repeat(1 / np.array(sizes), sizes)
        exact = np.repeat([lesson.failed for lesson in lessons], sizes)
        # A lower bound that the model already keeps teaches nothing, not even the range of ages.
        telling = exact | (self.start.regression(decline) < labels)
        if not telling.any():
            return self.start
        ages = decline.log_age[telling]
        model = replace(self.start, ages=np.array([ages.min(), ages.mean(), ages.max()]))
        inputs = model.inputs(decline)
        # Shifting one machine's curve costs the same wherever its features lie.
        centring = np.eye(inputs.shape[1])
        centring[0] = inputs[telling].mean(axis=0)
        pull = _PULL_TO_START * centring.T @ centring
        for step in range(_NEWTON_STEPS):
            fitted = model.regression(decline)
            weights = shares * (exact | (fitted < labels))
            round_.report(step, _NEWTON_STEPS, float(weights @ (labels - fitted) ** 2 / len(lessons)))
            curvature = (inputs.T * weights * fitted * (1 - fitted)) @ inputs + pull
            slope = inputs.T @ (weights * (labels - fitted)) - pull @ (model.weights - self.start.weights)
            model = replace(model, weights=model.weights + np.linalg.solve(curvature, slope))
        memory = np.column_stack([decline.places, labels, shares])
        recalled = replace(model, memory=memory[exact]).fractions(decline)
        return replace(model, memory=memory[exact | (recalled < labels)])
