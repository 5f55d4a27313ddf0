"""Finds families of evenly spaced lines in an envelope map. Frequencies here are in bins."""

from collections.abc import Sequence

import numpy as np

from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.envelope import EnvelopeMap

_HARMONICS = np.arange(1, 6)
_WEIGHTS = np.array([1.2, 1.0, 0.8, 0.6, 0.5], np.float32)
_STEP_BINS = 0.2


def salience(envelopes: EnvelopeMap) -> Array:
    """One row, near 0 for noise, that grows with a line's height and its agreement across bands."""
    prominence = envelopes.prominence
    tallest = np.log1p(np.maximum(prominence.max(axis=0) - 4, 0) / 3)
    return tallest + np.log1p(np.maximum(prominence.mean(axis=0) - 1.2, 0) * 2)


def at(rows: Array, bins: Array) -> Array:
    """The values at the nearest bins. The first bin, which holds nothing, stands in outside the range."""
    return rows.take(nearest(bins, rows.shape[-1]), axis=-1)


def nearest(bins: Array, count: int) -> Array:
    index = np.abs(np.rint(bins)).astype(np.intp)
    index[index >= count] = 0
    return index


def comb_scores(row: Array, low: float, high: float) -> tuple[Array, Array]:
    """Trial fundamentals from `low` to `high`, and the weighted height of each one's harmonics."""
    trials = np.arange(low, high + _STEP_BINS, _STEP_BINS)
    heights = at(row, _HARMONICS[:, None] * trials)
    # Without the penalty, half of a true fundamental would score almost as well as the fundamental.
    missing = np.maximum(heights[1:].max(axis=0) - 2 * heights[0], 0)
    return trials, _WEIGHTS @ heights - 0.5 * missing


def best_comb(row: Array, centre: float, tolerance: float, avoid: Sequence[float] = ()) -> float:
    """The strongest fundamental within `tolerance` of `centre`, other than those to avoid."""
    trials, scores = comb_scores(row, centre * (1 - tolerance), centre * (1 + tolerance))
    scores -= 0.3 * np.abs(trials / centre - 1) / tolerance
    for taken in avoid:
        scores[np.abs(trials - taken) < max(1.0, 0.003 * taken)] -= 100
    return float(trials[scores.argmax()])


def without(row: Array, fundamental: float) -> Array:
    """A copy with the harmonics of one family erased."""
    multiples = np.arange(1, len(row) / fundamental) * fundamental
    erased = row.copy()
    erased[nearest(multiples[:, None] + np.arange(-1, 2), len(row))] = 0
    return erased


def best_spacings(row: Array, carriers: Array, low: float, high: float) -> Array:
    """For each carrier, the spacing from `low` to `high` that best fits its harmonics' sidebands."""
    trials = np.arange(low, high + 0.34, 0.34)
    offsets = np.array([-2, -1, 1, 2])[:, None] * trials
    heights = at(row, carriers[:, None, None, None] * np.arange(1, 4)[:, None, None] + offsets)
    scores = np.einsum("chst,s->ct", heights, [0.6, 1, 1, 0.6]) + at(row, trials)
    return trials[np.argmax(scores - np.abs(trials / trials.mean() - 1), axis=1)]
