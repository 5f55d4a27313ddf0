"""From a bearing's history to its onset and remaining life."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from bdx_desktop.domain.errors import ModelError, SettingError
from bdx_desktop.domain.forecast import Forecast, Onset, Stage, Step
from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.run import NO_RUN_SETTINGS, Run, RunSettings, Snapshot
from bdx_desktop.domain.signal import Array, Recording, Signal
from bdx_desktop.domain.tuning import Goal
from bdx_desktop.dsp.course import Course, follow
from bdx_desktop.dsp.degradation import degradation_features
from bdx_desktop.dsp.onset import MIN_BASELINE_READINGS, readings_to_confirm
from bdx_desktop.networks.cards import damaged_card, read_card
from bdx_desktop.networks.hours import Calibration, first_with_hours, remaining_hours
from bdx_desktop.networks.trend import TrendModel
from bdx_desktop.networks.tuned_trend import Decline, TunedTrend
from bdx_desktop.readers.run_builder import measure_like
from bdx_desktop.readers.run_folder import matching_channel
from bdx_desktop.readers.runs import read_run
from bdx_desktop.workflows.tuning.library import all_models

DEFAULT_MODEL = "trend"
# A sound forecast is outlived one time in ten, so that a single one proves nothing.
_OVERDUE_SHARE = 0.25

Event = TypeVar("Event", Onset, Step)


def life_models() -> list[str]:
    names = [model.name for model in all_models() if model.task == "forecast"]
    return sorted(names, key=lambda name: name != DEFAULT_MODEL)


def life_card(model: str | Path | None) -> ModelCard:
    card = read_card(model or DEFAULT_MODEL)
    if "forecast" not in card.tasks:
        raise ModelError(f"{card.name} does not forecast. Use one of: {', '.join(life_models())}.")
    if card.config.get("architecture") not in Goal.LIFE.models:
        raise damaged_card(card)
    return card


def open_run(
    path: str | Path,
    settings: RunSettings = NO_RUN_SETTINGS,
    progress: Progress = SILENT,
    on_partial: Callable[[Run], None] | None = None,
) -> Run:
    return read_run(path, settings, progress, on_partial)


def snapshot_recording(run: Run, index: int) -> Recording:
    """One reading's waveforms, dated by the run's clock, ready to diagnose."""
    recording = run.snapshots[index].load()
    return replace(recording, recorded_at=run.date_at(float(run.time_h[index])) or recording.recorded_at)


def add_snapshot(run: Run, recording: Recording, time_s: float) -> Run:
    """The run with one more reading, without measuring the earlier ones again."""
    if run.spectra is None or not time_s > run.time_s[-1]:
        raise SettingError(f"A snapshot can only be added to a run of snapshots, after its last: {run.name}.")
    followed = Signal(run.channel, np.empty(0), run.sample_rate_hz, run.unit)
    channel = matching_channel(recording, run.channels, followed)
    measures = measure_like(recording.signals[channel], followed)
    return replace(
        run,
        time_s=np.append(run.time_s, time_s),
        indicators={k: np.append(v, measures.indicators.get(k, np.nan)) for k, v in run.indicators.items()},
        snapshots=(*run.snapshots, Snapshot(recording.name, lambda: recording, channel)),
        spectra=np.vstack([run.spectra, measures.spectrum]),
    )


def forecast_run(
    run: Run, model: str | Path | None = None, onset_index: int | None = None, progress: Progress = SILENT
) -> Forecast:
    """`onset_index` places the first prediction time by hand."""
    card = life_card(model)
    if card.config["architecture"] != DEFAULT_MODEL and not run.snapshots:
        raise ModelError(
            f"{card.name} needs waveforms, and {run.name} is a trend table. Use {DEFAULT_MODEL}."
        )
    course = follow(run, onset_index)
    calibration = Calibration.of(card)
    stages, needed = _stages_before_onset(course)
    curves = np.full((4, len(course.run) + 1), np.nan)
    readings = np.flatnonzero(course.running)
    onset = course.onset
    if onset:
        fractions = _life_fractions(model or DEFAULT_MODEL, card, course, progress)
        hours = remaining_hours(course, fractions)
        curves[:, 1 + onset.index :] = [fractions, *np.outer([1, *calibration.factors(course)], hours)]
        curves[:, : 1 + onset.confirmed_index] = np.nan
        _stage_from_onset(course, curves[3, 1:], stages[1:], needed[1:])
        onset = _among(readings, onset)
    # A stopped machine keeps the answer of its last running reading. Slot 0 stands for "none yet".
    slots = np.cumsum(course.running)
    life_fraction, rul_hours, rul_low_hours, rul_high_hours = curves[:, slots]
    return Forecast(
        run,
        card.name,
        card.version,
        onset,
        course.running,
        tuple(stages[slots]),
        needed[slots],
        life_fraction,
        rul_hours,
        rul_low_hours,
        rul_high_hours,
        familiar=bool(onset and calibration.machine_like(course)),
        steps=tuple(_among(readings, step) for step in course.watch.steps),
    )


def _among(readings: NDArray[np.intp], event: Event) -> Event:
    """Counts all readings, where `event` counts the running ones."""
    return replace(
        event, index=int(readings[event.index]), confirmed_index=int(readings[event.confirmed_index])
    )


def _life_fractions(model: str | Path, card: ModelCard, course: Course, progress: Progress) -> Array:
    if card.config["architecture"] == DEFAULT_MODEL and card.tuned_from:
        return TunedTrend.load(model).fractions(Decline.of(course))
    if card.config["architecture"] == DEFAULT_MODEL:
        return TrendModel.load(model).fractions(degradation_features(course))
    from bdx_desktop.networks import dann_life, ms_convlstm

    network = ms_convlstm if card.config["architecture"] == "ms-convlstm" else dann_life
    return network.life_fractions(model, course, progress)


def _stages_before_onset(course: Course) -> tuple[NDArray[np.object_], NDArray[np.intp]]:
    """The stage, and the readings that it waits for, after 0, 1, 2... running readings."""
    counts = np.arange(len(course.run) + 1)
    raised = np.zeros_like(counts)
    raised[1 : 1 + len(course.watch.raised)] = course.watch.raised
    learning = counts <= MIN_BASELINE_READINGS
    stages = np.array([Stage.STEADY, Stage.RISING, Stage.LEARNING], dtype=object)
    to_confirm = np.maximum(readings_to_confirm(counts) - raised, 1) * (raised > 0)
    return stages[np.where(learning, 2, raised > 0)], np.where(
        learning, MIN_BASELINE_READINGS + 1 - counts, to_confirm
    )


def _stage_from_onset(
    course: Course, high_hours: Array, stages: NDArray[np.object_], needed: NDArray[np.intp]
) -> None:
    assert course.onset is not None
    time_h = course.run.time_h
    ends_h = np.sort((time_h + high_hours)[np.isfinite(high_hours)])
    # A forecast ends after it is made, so those that have ended by now were all made by now.
    outlived = np.searchsorted(ends_h, time_h)
    overdue = outlived > np.maximum(1, _OVERDUE_SHARE * np.cumsum(np.isfinite(high_hours)))
    for index in range(course.onset.confirmed_index, len(time_h)):
        waiting = np.isnan(high_hours[index])
        stages[index] = Stage.TOO_FEW if waiting else Stage.OVERDUE if overdue[index] else Stage.DEGRADING
    confirmed = course.onset.confirmed_index
    lacking = first_with_hours(course) - np.arange(confirmed, len(time_h))
    needed[confirmed:] = np.maximum(lacking, 1) * np.isnan(high_hours[confirmed:])
