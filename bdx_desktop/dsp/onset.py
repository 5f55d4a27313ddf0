"""Finds where lasting degradation began, using no reading later than the one that confirms it.

Every test compares logarithms with the bearing's own earlier readings, and counts readings rather than
hours, so neither the sensor's gain nor the time scale matters.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bdx_desktop.domain.forecast import Onset, Step
from bdx_desktop.domain.signal import Array

MIN_BASELINE_READINGS = 3
MAD_TO_SIGMA = 1.4826

# The least rise that counts, as a ratio. Narrow bands wander more than the overall level.
_LEAST_RISE = {
    "rms": 1.25,
    "kurtosis": 2.0,
    "envelope": 2.0,
    "band_1": 3.0,
    "band_2": 3.0,
    "band_3": 3.0,
    "band_4": 3.0,
}
_SCATTERS_TO_RISE = 4.0
_PRIOR_SCATTER = 0.08
_PRIOR_READINGS = 2
_SETTLED_READINGS = 20
# Stray knocks raise kurtosis in bursts, so on its own it must stay up this many times longer.
_KURTOSIS_PATIENCE = 4
_LEAST_GROWTH = np.log(1.15)
_DRASTIC = np.log(2.2)
_START_FROM_REST = np.log(15.0)
_MORE_IMPULSIVE = np.log(1.4)
_STOPPED_SHARE = 0.12
_GAP_STEPS = 3.0
_BASELINE_SAMPLES = 128


@dataclass(frozen=True, eq=False)
class Watch:
    """`raised` counts the readings in a row above the alarm level, up to the confirmation."""

    onset: Onset | None
    raised: NDArray[np.intp]
    steps: tuple[Step, ...]


def running_readings(rms: Array) -> NDArray[np.bool_]:
    """False where a reading is missing, or so far below the earlier ones that the machine stood still."""
    running = np.nan_to_num(rms, posinf=0) > 0
    for start, stop in _blocks(1, len(rms)):
        if len(earlier := _thinned(rms[:start][running[:start]])):
            running[start:stop] &= (
                rms[start:stop] > _STOPPED_SHARE * np.sort(earlier)[(len(earlier) - 1) // 2]
            )
    return running


def restarts(time_s: Array, running: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each running reading, whether a stop or an unusual gap came just before it."""
    steps = np.diff(time_s[running], prepend=np.nan)
    restarted = np.diff(np.flatnonzero(running), prepend=-1) > 1
    for start, stop in _blocks(2, len(steps)):
        restarted[start:stop] |= steps[start:stop] > _GAP_STEPS * median(_thinned(steps[1:start]))
    return restarted


def readings_to_confirm(count: NDArray[np.intp]) -> NDArray[np.intp]:
    """A long history has had more chances to spike, and each of its readings costs less warning."""
    return 2 + np.searchsorted([30, 200, 600], count)


def healthy_stretch(values: Array) -> Array:
    """The readings that make a baseline: the first third is left to running-in."""
    return _thinned(values[min(len(values) // 3, max(0, len(values) - 5)) :])


def watch_for_onset(indicators: Mapping[str, Array], restarted: NDArray[np.bool_]) -> Watch:
    """Takes running readings only. An onset, once confirmed, stands."""
    return _Watcher(indicators, restarted).watch()


class _Watcher:
    def __init__(self, indicators: Mapping[str, Array], restarted: NDArray[np.bool_]) -> None:
        self.names = [name for name in _LEAST_RISE if name in indicators]
        self.logs = np.column_stack([carried_logs(indicators[name]) for name in self.names])
        self.least_rise = np.log([_LEAST_RISE[name] for name in self.names])
        self.patience = np.array([_KURTOSIS_PATIENCE if name == "kurtosis" else 1 for name in self.names])
        self.kurtosis = carried_logs(indicators.get("kurtosis", np.ones(len(restarted))))
        self.restarted = restarted
        self.needed = readings_to_confirm(np.arange(len(restarted)))
        self.streaks = np.zeros(len(self.names), dtype=np.intp)
        self.unexplained_step = 0.0
        self.steps: list[Step] = []
        self._start_baseline(0)

    def watch(self) -> Watch:
        count = len(self.logs)
        raised = np.zeros(count, dtype=np.intp)
        now = MIN_BASELINE_READINGS
        while now < count:
            if now >= self.refresh_at:
                self._refresh_baseline(now)
            above = self.logs[now : self.refresh_at] > self.alarm_level
            if not above.any():
                self.streaks[:], now = 0, self.refresh_at
                continue
            self.streaks = (self.streaks + 1) * above[0]
            raised[now] = self.streaks[self.patience == 1].max()
            if onset := self._judge(now):
                return Watch(onset, raised, tuple(self.steps))
            now += 1
        return Watch(None, raised, tuple(self.steps))

    def _start_baseline(self, start: int) -> None:
        self.base_start = self.refresh_at = start
        self.lowest_level = self.lowest_scatter = np.full(len(self.names), np.inf)
        self.streaks[:] = 0

    def _refresh_baseline(self, now: int) -> None:
        # The newest readings may be the rise itself, so they stay out of the baseline.
        stop = max(self.base_start + MIN_BASELINE_READINGS, now - self.streaks.max())
        healthy = healthy_stretch(self.logs[self.base_start : stop])
        level = median(healthy)
        scatter = _scatter(healthy, level)
        if len(healthy) >= _SETTLED_READINGS:
            self.lowest_level = np.fmin(self.lowest_level, level)
        if len(healthy) >= 3 * _SETTLED_READINGS:
            self.lowest_scatter = np.fmin(self.lowest_scatter, scatter)
        # A baseline that followed the readings without limit would hide a slow, steady rise.
        self.level = np.minimum(level, self.lowest_level + self.least_rise)
        self.scatter = np.minimum(scatter, 2 * self.lowest_scatter)
        self.alarm_level = self.level + np.maximum(self.least_rise, _SCATTERS_TO_RISE * self.scatter)
        self.refresh_at = now + 1 + (now - self.base_start) // 25

    def _judge(self, now: int) -> Onset | None:
        """Damage grows, rings or is drastic. A plain step is a change of load, speed or mounting."""
        needed = self.needed[now]
        for column in np.flatnonzero(self.streaks >= needed * self.patience):
            scatter = self.scatter[column]
            history = self.logs[self.base_start : now + 1, column] - self.level[column]
            calm = _start_of_rise(history, scatter, self.streaks[column])
            start, rise = self.base_start + calm, history[calm:]
            late = median(rise[-needed:])
            usual_kurtosis = median(healthy_stretch(self.kurtosis[self.base_start : start]))
            rings = median(self.kurtosis[start : now + 1]) - usual_kurtosis > _MORE_IMPULSIVE
            first_above = now + 1 - self.streaks[column]
            after_restart = self.restarted[max(start, first_above - needed) - 1 : first_above + 1].any()
            after_restart |= late > _START_FROM_REST and start < 3 * _SETTLED_READINGS
            drastic = not after_restart and late + self.unexplained_step > _DRASTIC
            if _grows(rise, scatter, needed) or rings or drastic:
                return Onset(int(start), now, self.names[column])
            has_held = len(rise) >= max(2 * needed + 2, 0 if after_restart else calm // 5)
            if has_held and median(rise[:needed]) > 0.7 * late:
                if not after_restart:
                    self.unexplained_step += min(float(late), _DRASTIC / 2)
                self.steps.append(Step(int(start), now, bool(after_restart)))
                self._start_baseline(start)
                break
        return None


def carried_logs(values: Array) -> Array:
    """Logarithms, in which a missing value repeats the last one; NaN until there is one."""
    present = np.nan_to_num(values, posinf=0) > 0
    latest = np.maximum.accumulate(np.where(present, np.arange(len(values)), 0))
    return np.log(np.where(present, values, np.nan))[latest]


def _grows(rise: Array, scatter: float, needed: int) -> bool:
    """The jump at the start of a step is no growth."""
    halfway = int(np.argmax(rise > median(rise[-needed:]) / 2))
    if halfway <= needed and (halfway < 2 or median(rise[:halfway]) < 3 * scatter):
        rise = rise[halfway:]
    third = max(1, len(rise) // 3)
    return bool(median(rise[-third:]) - median(rise[:third]) > max(_LEAST_GROWTH, 5 * scatter / third**0.5))


def _start_of_rise(rise: Array, scatter: float, streak: int) -> int:
    """Walks back to the last reading that, with a neighbour, still lay on the baseline."""
    # Beside a large rise, a slight earlier drift is no part of it.
    height = float(median(rise[-streak:]))
    calm = rise[: len(rise) - streak] <= max(1.5 * scatter, 0.1 * height, 0.6 * (height - 0.3))
    if len(calm) >= _SETTLED_READINGS:
        calm[2:] &= calm[1:-1] | calm[:-2]
    return int(np.flatnonzero(calm).max(initial=MIN_BASELINE_READINGS - 1)) + 1


def _scatter(healthy: Array, level: Array) -> Array:
    """A few readings can agree by luck, so they are pooled with the scatter of hand-held readings."""
    measured = MAD_TO_SIGMA * median(np.abs(healthy - level))
    pooled = (len(healthy) * measured**2 + _PRIOR_READINGS * _PRIOR_SCATTER**2) / (
        len(healthy) + _PRIOR_READINGS
    )
    return np.sqrt(pooled)


def median(values: Array) -> Array:
    """Along the first axis; several times quicker than `np.median` on short arrays."""
    ordered = np.sort(values, axis=0)
    return (ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


def _thinned(values: Array) -> Array:
    return values[:: 1 + len(values) // _BASELINE_SAMPLES]


def _blocks(start: int, count: int) -> list[tuple[int, int]]:
    """Stretches that lengthen with the history, whose edges do not depend on what comes later."""
    blocks = []
    while start < count:
        blocks.append((start, stop := start + 1 + start // 8))
        start = stop
    return blocks
