"""A chart's numbers as CSV."""

from __future__ import annotations

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bdx_desktop.charts.chart import Axis, Chart, Range
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.saving import replacing
from bdx_desktop.domain.signal import Array

_CHUNK_CELLS = 50_000


def write_csv(chart: Chart, span: Range, path: Path, progress: Progress = SILENT) -> None:
    """Save every point within `span`, not only those drawn. A missing value is an empty cell."""
    header, x, columns = _table(chart, span)
    with replacing(path) as scratch, scratch.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(_rows(x, columns, progress))


def _table(chart: Chart, span: Range) -> tuple[list[str], Array, list[Array]]:
    if heatmap := chart.heatmap:
        times = heatmap.column_centres
        inside = (times >= span[0]) & (times <= span[1])
        names = [f"{row:.6g} {chart.y.unit} ({heatmap.unit})" for row in heatmap.row_centres]
        return [chart.x.title, *names], times[inside], list(heatmap.decibels[:, inside])
    points = [series.points(span) for series in chart.readable]
    names = [Axis(series.name, chart.y.unit).title for series in chart.readable]
    if len(points) == 1:
        return [chart.x.title, *names], points[0][0], [points[0][1]]
    x = np.unique(np.concatenate([own_x for own_x, _ in points]))
    columns = np.full((len(points), len(x)), np.nan)
    for column, (own_x, y) in zip(columns, points, strict=True):
        column[np.searchsorted(x, own_x)] = y
    return [chart.x.title, *names], x, list(columns)


def _rows(x: Array, columns: list[Array], progress: Progress) -> Iterator[list[str]]:
    chunk = max(_CHUNK_CELLS // len(columns), 1)
    for first in range(0, len(x), chunk):
        progress.report(first / len(x), "Saving the table")
        block = np.column_stack([column[first : first + chunk] for column in (x, *columns)])
        for position, *values in block.tolist():
            yield [f"{position:.12g}", *(f"{value:.8g}" if value == value else "" for value in values)]
