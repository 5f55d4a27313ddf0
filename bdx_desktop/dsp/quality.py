"""Checks on the measurement itself, and the choice of the stretch to judge."""

import numpy as np

from bdx_desktop.domain.signal import Array

_BLOCKS_PER_STRETCH = 8
_MOST_MISSING = 0.05
# An impact rings on, so nothing physical stands this far above the samples beside it.
_GLITCH_RATIO = 20.0
_MOST_GLITCHES = 8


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
    margin = 0.02 * (float(high) - float(low))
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


def without_dropouts(samples: Array, rate_hz: float | None = None) -> Array:
    """Marks as missing what a cable or a logger spoiled: spells in which the value froze, and glitches."""
    block = max(32, round(0.004 * (rate_hz or 0)))
    blocks = samples[: len(samples) // block * block].reshape(-1, block)
    starts = np.arange(0, blocks.size, block)
    highest, lowest = (each.reduceat(blocks.ravel(), starts) for each in (np.maximum, np.minimum))
    with np.errstate(invalid="ignore"):
        spans = np.subtract(highest, lowest, dtype=np.float64)
    frozen = spans == 0
    if frozen.all():
        return samples
    glitches = _glitches(blocks, spans)
    if not (frozen.any() or glitches):
        return samples
    frozen = np.convolve(frozen, np.ones(3))[1:-1] > 0
    marked = samples.astype(np.result_type(samples.dtype, np.float32))
    marked[: blocks.size][np.repeat(frozen, block)] = np.nan
    marked[glitches] = np.nan
    return marked


def _glitches(blocks: Array, spans: Array) -> list[int]:
    """The few lone samples that dwarf the rest, such as a logger's 9999 for a failed reading."""
    moving = np.flatnonzero(np.isfinite(spans) & (spans > 0))
    wild = moving[spans[moving] > _GLITCH_RATIO * np.median(spans[moving])] if len(moving) else moving
    found = []
    for index in wild if len(wild) <= _MOST_GLITCHES else ():
        distances = np.abs(blocks[index] - np.median(blocks[index]))
        if distances.max() > _GLITCH_RATIO * np.sort(distances)[-2]:
            found.append(int(index * blocks.shape[1] + distances.argmax()))
    return found


def slow_share(samples: Array, rate_hz: float, below_hz: float) -> float:
    """The share of the signal's power that is slower than `below_hz`: a ski slope, if it is most of it."""
    block = round(rate_hz / below_hz / 2)
    samples = without_gaps(samples[: max(2**20, 16 * block)])
    if len(samples) < 4 * block or block < 1 or samples.min() == samples.max():
        return 0.0
    means = samples[: len(samples) // block * block].reshape(-1, block).mean(axis=1, dtype=np.float64)
    return float(means.var() / samples.var(dtype=np.float64))
