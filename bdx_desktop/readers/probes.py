"""Quick looks at a run of values, however long it is."""

import numpy as np

PROBE = 4096


def probe_of(values: np.ndarray) -> np.ndarray:
    """Finite values from the start, middle and end, enough to tell what a series is."""
    if len(values) > 3 * PROBE:
        middle = len(values) // 2
        values = np.concatenate([values[:PROBE], values[middle : middle + PROBE], values[-PROBE:]])
    return values[np.isfinite(values)]


def is_constant(values: np.ndarray) -> bool:
    return bool(np.fmin.reduce(values) == np.fmax.reduce(values))


def direction_of(values: np.ndarray) -> int:
    """1 if the values keep rising (a counter may wrap), -1 if they keep falling, else 0."""
    steps = np.diff(probe_of(values).astype(np.float64))
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return 0 if rises == falls else 1 if rises >= 4 * falls else -1 if falls >= 4 * rises else 0
