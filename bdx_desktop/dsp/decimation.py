"""Thins a long series for drawing without losing its peaks or its gaps."""

from __future__ import annotations

import numpy as np

from bdx_desktop.domain.signal import Array

_FACTOR = 16
_COARSEST_LENGTH = 4096


def _reduce(operation: np.ufunc, values: Array, size: int) -> Array:
    return operation.reduceat(values, np.arange(0, len(values), size))


class MinMaxLevels:
    """The extremes of ever larger blocks, so that any view costs the same however long the series is.

    A block is NaN only where all of it is missing: a gap shows once it is about a column wide, and a lone
    missing sample never hides the peak beside it.
    """

    def __init__(self, values: Array) -> None:
        self.values = values
        self._levels = [(values, values)]
        while len(self._levels[-1][0]) > _COARSEST_LENGTH:
            lows, highs = self._levels[-1]
            self._levels.append((_reduce(np.fmin, lows, _FACTOR), _reduce(np.fmax, highs, _FACTOR)))

    def outline(self, start: int, stop: int, columns: int) -> tuple[Array, Array]:
        """Positions and values that look like `values[start:stop]` when drawn `columns` wide."""
        start, stop = max(start, 0), min(max(stop, 0), len(self.values))
        per_column = (stop - start) // max(columns, 1)
        if per_column < 4:
            return np.arange(start, stop, dtype=float), self.values[start:stop]
        depth = min(int(np.log(per_column) / np.log(_FACTOR)), len(self._levels) - 1)
        block = _FACTOR**depth
        blocks_per_column = max(per_column // block, 1)
        # Columns start at fixed multiples, so that the trace does not shimmer as it scrolls.
        first = start // (block * blocks_per_column) * blocks_per_column
        lows, highs = (level[first : -(-stop // block)] for level in self._levels[depth])
        pairs = np.column_stack(
            [_reduce(np.fmin, lows, blocks_per_column), _reduce(np.fmax, highs, blocks_per_column)]
        )
        centres = (first + (np.arange(len(pairs)) + 0.5) * blocks_per_column) * block - 0.5
        return np.repeat(np.minimum(centres, len(self.values) - 1), 2), pairs.ravel()
