"""Fits the `trend` model, choosing its penalty and calibrating its interval in folds of whole bearings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.degradation import degradation_features
from bdx_desktop.networks.hours import Calibration
from bdx_desktop.networks.trend import TrendModel
from bdx_desktop.training.life_scoring import (
    MIN_BEARINGS,
    OWN_ONSET,
    SCORING_FPT,
    Case,
    Prediction,
    calibrate,
    case_of,
)
from bdx_desktop.training.public_runs import public_runs, trend_run

PENALTIES = (0.1, 1.0, 10.0)
# Each run is learned from as (origin, stride, offset, weight), so that routes and loggers both suit.
_VIEWS = (
    (SCORING_FPT, 1, 0, 1.0),
    (OWN_ONSET, 1, 0, 1.2),
    (OWN_ONSET, 10, 0, 0.3),
    (OWN_ONSET, 10, 5, 0.3),
    (OWN_ONSET, 30, 0, 0.15),
    (OWN_ONSET, 30, 15, 0.15),
)
_ROWS_PER_EXAMPLE = 60
_INNER_FOLDS = 8
_NEWTON_STEPS = 6


@dataclass(frozen=True, eq=False)
class Example:
    case: Case
    features: Array
    weight: float

    @cached_property
    def rows(self) -> tuple[Array, Array, Array]:
        """Features, labels and weights at readings that get a forecast. A long life counts no more."""
        first, count = self.case.first_forecast, len(self.features)
        kept = np.linspace(first, count - 1, min(count - first, _ROWS_PER_EXAMPLE)).astype(int)
        labels = self.case.left_s / (self.case.left_s + self.case.course.elapsed_s)
        return self.features[kept], labels[kept], np.full(len(kept), self.weight / len(kept))

    def predicted(self, model: TrendModel) -> Prediction:
        return Prediction(self.case, model.fractions(self.features))


def public_examples(job: Job, progress: Progress) -> list[Example]:
    runs = public_runs(job)
    examples = []
    for done, public in enumerate(runs):
        progress.report(done / len(runs), f"Reading {public.name}")
        run = trend_run(job, public)
        for origin, stride, offset, weight in _VIEWS:
            if case := case_of(public, run, origin, stride, offset):
                examples.append(Example(case, degradation_features(case.course), weight))
    return examples


def fit(examples: Sequence[Example], penalty: float) -> TrendModel:
    features, labels, weights = map(np.concatenate, zip(*(example.rows for example in examples), strict=True))
    spread = np.maximum(features.std(axis=0), 1e-3)
    model = TrendModel(features.mean(axis=0), spread, np.zeros(features.shape[1] + 1))
    inputs = model.inputs(features)
    for _ in range(_NEWTON_STEPS):
        fitted = model.fractions(features)
        curvature = (inputs.T * weights * fitted * (1 - fitted)) @ inputs + penalty * np.eye(inputs.shape[1])
        slope = inputs.T @ (weights * (labels - fitted)) - penalty * model.weights
        model = replace(model, weights=model.weights + np.linalg.solve(curvature, slope))
    return model


def fit_and_calibrate(examples: Sequence[Example]) -> tuple[TrendModel, Calibration]:
    """Every choice is made among `examples` alone."""
    names = sorted({example.case.public.name for example in examples})
    folds = {name: place % _INNER_FOLDS for place, name in enumerate(names)}
    trials = {
        penalty: _held_out(examples, penalty, lambda case: folds[case.public.name]) for penalty in PENALTIES
    }
    penalty = min(trials, key=lambda tried: np.mean([p.rmse for p in trials[tried] if p.case.stride == 1]))
    rigs_out = _held_out(examples, penalty, lambda case: case.public.rig)
    calibration = calibrate(
        *([p for p in held if p.case.origin == OWN_ONSET] for held in (trials[penalty], rigs_out))
    )
    return fit(examples, penalty), calibration


def _held_out(
    examples: Sequence[Example], penalty: float, group: Callable[[Case], object]
) -> list[Prediction]:
    predictions = []
    for left_out in dict.fromkeys(group(example.case) for example in examples):
        sources = [example for example in examples if group(example.case) != left_out]
        if len({example.case.public.name for example in sources}) >= MIN_BEARINGS:
            model = fit(sources, penalty)
            predictions += [
                example.predicted(model) for example in examples if group(example.case) == left_out
            ]
    return predictions
