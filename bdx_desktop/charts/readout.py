"""What the crosshair reads."""

from __future__ import annotations

import numpy as np

from bdx_desktop.charts.chart import Axis, Chart
from bdx_desktop.charts.wording import figure


def read_at(chart: Chart, x: float, y: float, reach: float) -> tuple[float, float, str]:
    """The point meant by (x, y), and its values. On a spectrum that is the peak within `reach`."""
    if heatmap := chart.heatmap:
        height = 10**y if heatmap.log_y else y
        row = np.abs(heatmap.row_centres - height).argmin()
        level = heatmap.decibels[row, np.abs(heatmap.column_centres - x).argmin()]
        return x, y, f"{_said(x, chart.x, 5)}   {_said(height, chart.y, 4)}   {figure(level)} {heatmap.unit}"
    candidates = []
    for series in chart.readable:
        xs, ys = series.outline((x - reach, x + reach), 200)
        if not len(xs):
            continue
        distance = np.abs(xs - x)
        near = np.flatnonzero((distance <= max(reach, distance.min())) & np.isfinite(ys))
        if len(near):
            best = near[(-ys[near] if chart.y.from_zero else np.abs(ys[near] - y)).argmin()]
            candidates.append((float(xs[best]), float(ys[best]), series.name))
    if not candidates:
        return x, y, f"{_said(x, chart.x, 5)}   no data"
    at, value, name = min(candidates, key=lambda candidate: abs(candidate[1] - y))
    which = f"{name}: " if len(chart.series) > 1 else ""
    return at, value, f"{_said(at, chart.x, 5)}   {which}{_said(value, chart.y, 3)}"


def _said(value: float, axis: Axis, digits: int) -> str:
    return f"{figure(value, digits)} {axis.unit}".strip()
