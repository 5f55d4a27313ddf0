"""Tunes a life model on some runs, tests that on bearings left out, and recalibrates its interval."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.tuning import Life, LossListener, Trial, TuningOptions, Validation
from bdx_desktop.dsp.course import follow
from bdx_desktop.dsp.degradation import rise_over_baseline
from bdx_desktop.networks.cards import read_card
from bdx_desktop.networks.hours import Calibration, KnownMachine
from bdx_desktop.training.life_scoring import OWN_ONSET, Case, Prediction, interval_ends
from bdx_desktop.training.public_runs import PublicRun
from bdx_desktop.training.tuning.life_tuner import Lesson, Tuner
from bdx_desktop.training.tuning.rounds import CHANCE, FEWEST_BEARINGS, chance_of_gain, counted, rounds

_OWN_MACHINE = "own"
_MOST_CHECKS = 8
_LEAST_GAIN = 0.05
# In standard deviations of what shuffled readings would give.
_LEAST_RISE_SCORE = 2.5
# The starting model's wide interval counts for as much as this many of the user's own bearings.
_WIDE_INTERVAL_SAY = 3
# A few runs span little of what one machine can do: interval, crest factor, kurtosis, scatter.
_FINGERPRINT_MARGIN = np.array([0.4, 0.2, 0.2, 0.9])


@dataclass(frozen=True, eq=False)
class TunedLife:
    model: Any
    calibration: Calibration
    validation: Validation


def tuner_for(model: str | Path) -> Tuner:
    architecture = read_card(model).config["architecture"]
    if architecture == "trend":
        from bdx_desktop.training.tuning.trend_tuner import TrendTuner

        return TrendTuner(model)
    from bdx_desktop.training.tuning.network_tuners import ConvLstmTuner, DannTuner

    return DannTuner(model) if architecture == "dann-lstm" else ConvLstmTuner(model)


def case_for(life: Life, key: str) -> Case:
    """`key` tells this bearing from the others."""
    course = follow(life.lived, life.onset_index)
    bearing = PublicRun(key, _OWN_MACHINE, 0.0, 0.0, life.failed, life.onset_index)
    return Case(bearing, course, float(course.run.time_s[-1]), OWN_ONSET)


def tune_life(
    tuner: Tuner,
    lessons: Sequence[Lesson],
    wide: Calibration,
    options: TuningOptions,
    progress: Progress = SILENT,
    on_loss: LossListener | None = None,
) -> TunedLife:
    """Only failed runs can be scored. Nothing is chosen by those scores, so they stay fair."""
    failed = [lesson for lesson in lessons if lesson.failed]
    checks = min(len(failed), _MOST_CHECKS) if len(failed) > 1 else 0
    *checking, final = rounds(checks, options, progress, on_loss)
    held_out: dict[Lesson, Prediction] = {}
    for index, check in enumerate(checking):
        left_out = failed[index::checks]
        model = tuner.fit([lesson for lesson in lessons if lesson not in left_out], check)
        held_out |= {lesson: tuner.predicted(model, lesson) for lesson in left_out}
    trials = [
        _trial(lesson, tuner.predicted(tuner.start, lesson), held_out[lesson])
        for lesson in failed
        if lesson in held_out
    ]
    model = tuner.fit(lessons, final) if lessons else tuner.start
    return TunedLife(model, _recalibrated(wide, list(held_out.values())), _judged(trials, failed))


def _trial(lesson: Lesson, before: Prediction, after: Prediction) -> Trial:
    course, ends = lesson.case.course, lesson.ends
    time_h = course.run.time_h[course.start :]
    curves = lesson.labels, before.fractions[ends], after.fractions[ends]
    return Trial(course.run.name, time_h[ends] - time_h[0], *curves, before.rmse, after.rmse)


def _judged(trials: Sequence[Trial], failed: Sequence[Lesson]) -> Validation:
    if not trials:
        had = "a single failed run" if failed else "no usable run that ended in failure"
        sentence = f"With {had}, the new model could not be validated, so it keeps the wide interval."
        return Validation((), None, None, False, sentence)
    before = float(np.mean([trial.error_before for trial in trials]))
    after = float(np.mean([trial.error_after for trial in trials]))
    guessing = np.mean([np.sqrt(np.mean((trial.truth - 0.5) ** 2)) for trial in trials])
    chance = chance_of_gain([trial.error_before - trial.error_after for trial in trials])
    if after > (1 - _LEAST_GAIN) * before:
        doubt = "which is no real gain"
    elif not _rises_with_age(failed):
        doubt = "but vibration does not grow towards these failures, so check the order of the readings"
    elif after >= guessing:
        doubt = "which is still no better than a fixed guess"
    elif chance is None:
        doubt = f"but it takes {FEWEST_BEARINGS} failed runs to tell a gain from luck"
    else:
        doubt = "but the gain is too uneven to tell from luck" if chance > CHANCE else ""
    sentence = (
        f"On {counted(len(trials), 'bearing')} left out of training, the typical error in life left went "
        f"from {100 * before:.0f} to {100 * after:.0f} percentage points, "
        f"{doubt or 'a gain that luck is unlikely to explain'}."
    )
    return Validation(tuple(trials), before, after, not doubt, sentence, chance)


def _rises_with_age(failed: Sequence[Lesson]) -> bool:
    """If not, all that tuning can learn is how long these runs happened to be."""
    scores = []
    for lesson in failed:
        ranks = rise_over_baseline(lesson.case.course, "rms").argsort().argsort()
        scores.append(np.corrcoef(ranks, np.arange(len(ranks)))[0, 1] * np.sqrt(len(ranks) - 1))
    return bool(np.sum(scores) / np.sqrt(len(scores)) > _LEAST_RISE_SCORE)


def _recalibrated(wide: Calibration, held_out: Sequence[Prediction]) -> Calibration:
    """The starting model's known machines go, since their intervals were measured with other weights."""
    scored = [prediction for prediction in held_out if len(prediction.log_errors)]
    if len(scored) < 2:
        return Calibration(wide.unfamiliar_factors, [])
    own, usual = interval_ends(scored), np.log(wide.unfamiliar_factors)
    blended = np.average([own, usual], axis=0, weights=[len(scored), _WIDE_INTERVAL_SAY])
    marks = np.array([prediction.case.marks for prediction in scored])
    lowest, highest = np.fmin.reduce(marks) - _FINGERPRINT_MARGIN, np.fmax.reduce(marks) + _FINGERPRINT_MARGIN
    # A mark that some of the runs lack is not compared.
    lacking = np.isnan(marks).any(axis=0)
    bounds = (
        [None if gap else x for gap, x in zip(lacking, b.tolist(), strict=True)] for b in (lowest, highest)
    )
    machine = KnownMachine(_OWN_MACHINE, next(bounds), next(bounds), _widest(own, blended))
    return Calibration(_widest(own, usual), [machine])


def _widest(first: np.ndarray, second: np.ndarray) -> list[float]:
    return np.exp([min(first[0], second[0]), max(first[1], second[1])]).tolist()
