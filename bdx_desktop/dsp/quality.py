"""Checks on the measurement itself, and the choice of the stretch to judge."""

import numpy as np

from bdx_desktop.domain.signal import Array

_BLOCKS_PER_STRETCH = 8
_MOST_MISSING = 0.05


def liveliest_stretch(samples: Array, length: int) -> slice:
    """The `length` samples that vibrate most steadily, which avoids pauses, gaps and lone knocks."""
    if len(samples) <= length:
        return slice(0, len(samples))
    block = max(1, length // _BLOCKS_PER_STRETCH)
    with np.errstate(invalid="ignore"):
        spreads = np.array([samples[i : i + block].std() for i in range(0, len(samples) - block + 1, block)])
    windows = np.lib.stride_tricks.sliding_window_view(
        np.nan_to_num(spreads), min(_BLOCKS_PER_STRETCH, len(spreads))
    )
    start = min(int(windows.min(axis=1).argmax()) * block, len(samples) - length)
    return slice(start, start + length)


def without_gaps(samples: Array) -> Array:
    """Bridge a few missing samples, keeping the timing. If many are missing, keep the longest run."""
    present = np.isfinite(samples)
    if present.all():
        return samples
    if present.mean() >= 1 - _MOST_MISSING:
        index = np.arange(len(samples))
        return np.interp(index, index[present], samples[present])
    edges = np.flatnonzero(np.diff(present, prepend=False, append=False)).reshape(-1, 2)
    return samples[slice(*max(edges, key=lambda run: run[1] - run[0], default=(0, 0)))]


def clipped_share(samples: Array) -> float:
    """The share of samples stuck at the highest or lowest value, if that is far more than chance gives."""
    low, high = samples.min(), samples.max()
    margin = 0.02 * (high - low)
    stuck = 0
    for at_limit, near_limit in (
        (samples == high, samples > high - margin),
        (samples == low, samples < low + margin),
    ):
        count = np.count_nonzero(at_limit)
        others = np.count_nonzero(near_limit) - count
        if count >= 8 and count > 2 * others:
            stuck += int(count)
    return stuck / len(samples)


def distinct_levels(samples: Array) -> int:
    """How many values the converter used, counted on a sample of the record."""
    return len(np.unique(samples[:: max(1, len(samples) // 4096)]))


def without_dropouts(samples: Array, rate_hz: float) -> Array:
    """Marks as missing the spells in which the value froze, as it does when a cable or a logger drops out."""
    block = max(32, round(0.004 * rate_hz))
    blocks = samples[: len(samples) // block * block].reshape(-1, block)
    frozen = blocks.min(axis=1) == blocks.max(axis=1)
    if frozen.all() or not frozen.any():
        return samples
    frozen = np.convolve(frozen, np.ones(3), "same") > 0
    marked = samples.astype(np.float64)
    marked[: blocks.size][np.repeat(frozen[: len(blocks)], block)] = np.nan
    return marked


def slow_share(samples: Array, rate_hz: float, below_hz: float) -> float:
    """The share of the signal's power that is slower than `below_hz`: a ski slope, if it is most of it."""
    block = round(rate_hz / below_hz / 2)
    samples = samples[: max(2**20, 16 * block)]
    if len(samples) < 4 * block or block < 1 or not 0 < np.ptp(samples) < np.inf:
        return 0.0
    means = samples[: len(samples) // block * block].reshape(-1, block).mean(axis=1, dtype=np.float64)
    return float(means.var() / samples.var(dtype=np.float64))
