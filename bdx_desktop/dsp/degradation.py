"""Describes how damage has developed since the onset, in numbers free of gain, unit and time scale."""

import numpy as np

from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.course import Course
from bdx_desktop.dsp.onset import carried_logs

FEATURES = ("level", "highest", "mean", "earlier", "growth", "relapse", "travel", "crest", "detected")


def degradation_features(course: Course) -> Array:
    """`[reading from the onset on, feature]`, each row from that reading and earlier ones alone."""
    elapsed_s = course.elapsed_s
    rise = rise_over_baseline(course, "rms")
    level = _mean_over(elapsed_s, rise, 0.95, 1.0)
    # A level counts as reached once it has held for two readings.
    highest = np.maximum(level, np.maximum.accumulate(np.minimum(level, np.append(level[0], level[:-1]))))
    earlier = _mean_over(elapsed_s, rise, 0.7, 0.85)
    crest = np.nan_to_num(rise_over_baseline(course, "peak") - rise)
    features = {
        "level": level,
        "highest": highest,
        "mean": _mean_over(elapsed_s, rise, 0.0, 1.0),
        "earlier": earlier,
        "growth": np.maximum(level - earlier, 0),
        "relapse": highest - level,
        "travel": np.log(0.3 + np.cumsum(np.abs(np.diff(level, prepend=level[0])))),
        "crest": _mean_over(elapsed_s, crest, 0.95, 1.0),
        # Confirming an onset takes time, so the forecasts that follow one come later in life.
        "detected": np.full(len(rise), float(not (course.onset and course.onset.by_user))),
    }
    return np.column_stack([features[name] for name in FEATURES])


def rise_over_baseline(course: Course, indicator: str) -> Array:
    """The logarithm of an indicator over its healthy median, from the onset on; NaN if the run lacks it."""
    logs = carried_logs(course.run.indicators.get(indicator, np.full(len(course.run), np.nan)))
    return logs[course.start :] - np.median(logs[course.baseline])


def _mean_over(elapsed_s: Array, values: Array, first: float, last: float) -> Array:
    """At each reading, the mean between two shares of the time since the onset; at least one reading's."""
    # The margin keeps rounding from moving a reading that lies exactly on an edge.
    edges_s = elapsed_s * (1 + 1e-9)
    stop = np.clip(np.searchsorted(elapsed_s, last * edges_s, "right"), 1, np.arange(len(values)) + 1)
    start = np.minimum(np.searchsorted(elapsed_s, first * edges_s, "right"), stop - 1)
    sums = np.append(0, np.cumsum(values))
    return (sums[stop] - sums[start]) / (stop - start)
