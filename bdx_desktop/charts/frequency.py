"""Frequency in Hz, cycles per minute, or multiples of the shaft speed."""

from __future__ import annotations

import math
from dataclasses import replace
from enum import StrEnum

from bdx_desktop.charts.chart import Axis, Chart

FREQUENCY = Axis("Frequency", "Hz")


class FrequencyUnit(StrEnum):
    HZ = "Hz"
    CPM = "CPM"
    ORDERS = "Orders"


def in_unit(chart: Chart, unit: FrequencyUnit, shaft_hz: float | None) -> Chart:
    """The chart with its frequency axis converted. Without a shaft speed, orders stay in Hz."""
    if unit is FrequencyUnit.CPM:
        axis, factor = Axis("Frequency", "CPM"), 60.0
    elif unit is FrequencyUnit.ORDERS and shaft_hz:
        axis, factor = Axis("Frequency", "orders"), 1 / shaft_hz
    else:
        return chart
    if chart.x == FREQUENCY:
        return chart.with_x_scale(axis, factor)
    if chart.y == FREQUENCY and (heatmap := chart.heatmap):
        low, high = (y + math.log10(factor) if heatmap.log_y else y * factor for y in heatmap.y_extent)
        return replace(chart, y=axis, heatmap=replace(heatmap, y_extent=(low, high)))
    return chart
