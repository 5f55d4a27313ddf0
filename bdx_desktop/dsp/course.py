"""A run as the life models see it: its running readings, their clock, the baseline and the onset."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.forecast import Onset, baseline_start
from bdx_desktop.domain.run import Run, Snapshot
from bdx_desktop.domain.signal import Array, Signal
from bdx_desktop.dsp.onset import Watch, healthy_stretch, restarts, running_readings, watch_for_onset

_BASELINE_SNAPSHOTS = 8
_LONGEST_STEPS = 3.0


@dataclass(frozen=True, eq=False)
class Course:
    """`run` holds the running readings only, and every index here counts those; `running` picks them."""

    run: Run
    running: NDArray[np.bool_]
    watch: Watch
    onset: Onset | None

    @property
    def start(self) -> int:
        assert self.onset is not None
        return self.onset.index

    @property
    def baseline(self) -> NDArray[np.intp]:
        """The healthy readings that later ones are compared with."""
        return healthy_stretch(np.arange(baseline_start(self.watch.steps), self.start))

    @property
    def baseline_sample(self) -> NDArray[np.intp]:
        """A few of those, for models that must load each one."""
        return self.baseline[:: -(-len(self.baseline) // _BASELINE_SNAPSHOTS)]

    def baseline_signals(self) -> list[Signal]:
        return [self.run.snapshots[index].signal() for index in self.baseline_sample]

    @property
    def snapshots_since_onset(self) -> tuple[Snapshot, ...]:
        return self.run.snapshots[self.start :]

    @property
    def elapsed_s(self) -> Array:
        """For each reading from the onset on. Damage began halfway between it and the reading before.

        A gap far longer than any before it is no part of the usual duty, and would inflate the forecast.
        """
        steps = np.diff(self.run.time_s)
        longest = np.maximum.accumulate(steps)[:-1]
        steps[1:] = np.where(longest > 0, np.minimum(steps[1:], _LONGEST_STEPS * longest), steps[1:])
        return np.cumsum(steps[self.start - 1 :]) - steps[self.start - 1] / 2


def follow(run: Run, onset_index: int | None = None) -> Course:
    """`onset_index` counts all readings, and replaces the detector."""
    running = running_readings(run.indicators["rms"])
    live = run if running.all() else run.take(np.flatnonzero(running))
    restarted = restarts(run.time_s, running)
    if onset_index is None:
        watch = watch_for_onset(live.indicators, restarted)
        return Course(live, running, watch, watch.onset)
    start = int(running[: max(0, onset_index)].sum())
    if not 0 < start < len(live):
        raise SettingError(
            f"The onset cannot be reading {onset_index} of {run.name}, which has 0 to {len(run) - 1}. "
            "It needs a running reading before it, and one at or after it.",
            "onset",
        )
    watch = watch_for_onset(
        {name: values[:start] for name, values in live.indicators.items()}, restarted[:start]
    )
    return Course(live, running, watch, Onset(start, start, by_user=True))
