"""Where tick marks and cursor labels go."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

from bdx_desktop.charts.chart import Chart, Marker, Range, Rank

_LABEL_ROWS = 2


def ticks(span: Range, most: int) -> list[float]:
    """As many round values as fit within the span, up to `most`, and never fewer than two."""
    low, high = span
    decade = 10.0 ** math.floor(math.log10((high - low) / most))
    chosen: list[float] = []
    for step in (decade * multiple for multiple in (10, 5, 2, 1, 0.5)):
        values = [i * step for i in range(math.ceil(low / step), math.floor(high / step + 1e-9) + 1)]
        if len(values) <= most or len(chosen) < 2:
            chosen = values
    return chosen


def log_ticks(log_span: Range, most: int) -> list[float]:
    """Round values within a span that is given in log10."""
    low, high = log_span
    multiples = (1, 2, 5) if 2 * (high - low) <= most else (1,)
    values = (m * 10.0**decade for decade in range(math.floor(low), math.ceil(high)) for m in multiples)
    return [value for value in values if low <= math.log10(value) <= high]


def placed_markers(
    chart: Chart, span: Range, width: float, label_width: Callable[[str], float]
) -> Iterator[tuple[Marker, float, tuple[float, int] | None]]:
    """Each cursor in view, its distance from the left edge, and its label's left edge and row if it fits."""
    taken: list[list[Range]] = [[] for _ in range(_LABEL_ROWS)]
    for marker in chart.shown_markers:
        x = (marker.x - span[0]) / (span[1] - span[0]) * width
        if not 0 <= x <= width:
            continue
        place = None
        if marker.rank is not Rank.SIDEBAND:
            size = label_width(marker.label)
            left = min(max(x - size / 2, 0), width - size)
            for row, labels in enumerate(taken):
                if all(left >= end or left + size <= start for start, end in labels):
                    labels.append((left, left + size))
                    place = left, row
                    break
        yield marker, x, place
