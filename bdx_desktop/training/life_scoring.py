"""Scores life forecasts against finished runs, and calibrates their intervals. Every bearing counts once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bdx_desktop.domain.forecast import INTERVAL_COVERAGE
from bdx_desktop.domain.run import SECONDS_PER_HOUR, Run
from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.course import Course, follow
from bdx_desktop.dsp.onset import running_readings
from bdx_desktop.networks.hours import Calibration, KnownMachine, fingerprint, remaining_hours
from bdx_desktop.training.public_runs import PublicRun

SCORING_FPT = "scoring_fpt"
OWN_ONSET = "own onset"
MIN_BEARINGS = 5
RUN_SETS = {"XJTU-SY": "xjtu", "PRONOSTIA condition 1": "pronostia_1", "PRONOSTIA": "pronostia", "IMS": "ims"}
_FINGERPRINT_MARGIN = np.array([0.05, 0.05, 0.05, 0.3])
_LEAST_WIDENING = 1.2


@dataclass(frozen=True, eq=False)
class Case:
    """One failed run, seen from one onset, with every `stride`-th reading kept."""

    public: PublicRun
    course: Course
    failure_s: float
    origin: str
    stride: int = 1

    @cached_property
    def left_s(self) -> Array:
        return self.failure_s - self.course.run.time_s[self.course.start :]

    @property
    def first_forecast(self) -> int:
        """Counted from the onset."""
        assert self.course.onset is not None
        return self.course.onset.confirmed_index - self.course.start

    @cached_property
    def marks(self) -> Array:
        return fingerprint(self.course)


@dataclass(frozen=True, eq=False)
class Prediction:
    """`fractions` runs from the onset on; it may be NaN at readings that were not scored."""

    case: Case
    fractions: Array

    @property
    def rmse(self) -> float:
        """Against the papers' label, over the readings at which the product would have answered."""
        errors = self.fractions - self.case.left_s / max(self.case.left_s[0], 1e-9)
        return float(np.sqrt(np.nanmean(errors[self.case.first_forecast :] ** 2)))

    @cached_property
    def log_errors(self) -> Array:
        """The logarithm of true over forecast hours, up to the last reading before failure."""
        ratios = self.case.left_s / SECONDS_PER_HOUR / remaining_hours(self.case.course, self.fractions)
        return np.log(ratios[ratios > 0])


def case_of(public: PublicRun, run: Run, origin: str, stride: int = 1, offset: int = 0) -> Case | None:
    """None where there is no onset to start from."""
    if not public.failed or (origin == SCORING_FPT and public.scoring_fpt is None):
        return None
    kept = run.take(np.arange(offset, len(run), stride))
    course = follow(kept, public.scoring_fpt if origin == SCORING_FPT else None)
    failure_s = float(run.time_s[running_readings(run.indicators["rms"])][-1])
    return Case(public, course, failure_s, origin, stride) if course.onset else None


def bearing_count(predictions: Iterable[Prediction]) -> int:
    return len({prediction.case.public.name for prediction in predictions})


def calibrate(bearings_out: Sequence[Prediction], rigs_out: Sequence[Prediction] = ()) -> Calibration:
    """From forecasts for bearings, and for whole rigs, that the forecasting model had not seen."""
    machines = []
    for rig in sorted({prediction.case.public.rig for prediction in bearings_out}):
        dense = [p for p in bearings_out if p.case.public.rig == rig and p.case.stride == 1]
        if bearing_count(dense) >= MIN_BEARINGS:
            marks = np.array([prediction.case.marks for prediction in dense])
            lowest, highest = marks.min(axis=0) - _FINGERPRINT_MARGIN, marks.max(axis=0) + _FINGERPRINT_MARGIN
            machines.append(
                KnownMachine(rig, lowest.tolist(), highest.tolist(), np.exp(interval_ends(dense)).tolist())
            )
    familiar = [interval_ends(bearings_out), *(np.log(machine.factors) for machine in machines)]
    ends = np.array(
        [
            _LEAST_WIDENING * interval_ends(bearings_out),
            *familiar,
            *([interval_ends(rigs_out)] if rigs_out else []),
        ]
    )
    return Calibration(np.exp([ends[:, 0].min(), ends[:, 1].max()]).tolist(), machines)


def fraction_rmse(predictions: Sequence[Prediction]) -> float:
    return round(float(np.mean([prediction.rmse for prediction in predictions])), 3)


def error_factor(predictions: Sequence[Prediction]) -> float | None:
    """The median of forecast over truth or truth over forecast, whichever is above 1."""
    errors, weights = _pooled(predictions)
    return round(float(np.exp(_quantile(np.abs(errors), weights, 0.5))), 2) if len(errors) else None


def interval_scores(predictions: Sequence[Prediction], factors: Sequence[Sequence[float]]) -> dict:
    """Coverage, and the median of the high end over the low end; `factors` goes with `predictions`."""
    errors, weights = _pooled(predictions)
    if not len(errors):
        return {"coverage": None, "width": None}
    low, high = np.repeat(np.log(factors), [len(p.log_errors) for p in predictions], axis=0).T
    return {
        "coverage": round(float(np.average((errors >= low) & (errors <= high), weights=weights)), 2),
        "width": round(float(np.exp(_quantile(high - low, weights, 0.5))), 1),
    }


def interval_ends(predictions: Sequence[Prediction]) -> Array:
    """With few bearings a new one falls outside their range more often, so the tails are cut finer."""
    count = bearing_count(predictions)
    tail = (1 - INTERVAL_COVERAGE) / 2 * count / (count + 2)
    errors, weights = _pooled(predictions)
    return np.array([min(_quantile(errors, weights, tail), 0), max(_quantile(errors, weights, 1 - tail), 0)])


def _pooled(predictions: Sequence[Prediction]) -> tuple[Array, Array]:
    scored = [prediction for prediction in predictions if len(prediction.log_errors)]
    cases = Counter(prediction.case.public.name for prediction in scored)
    errors = [prediction.log_errors for prediction in scored]
    shares = [1 / cases[p.case.public.name] / len(p.log_errors) for p in scored]
    return np.concatenate([[], *errors]), np.repeat(shares, [len(each) for each in errors])


def _quantile(values: Array, weights: Array, share: float) -> float:
    return float(np.quantile(values, share, weights=weights, method="inverted_cdf"))
