"""Draws a chart into the PDF, as vectors and searchable text."""

from __future__ import annotations

import numpy as np
from PIL import Image
from reportlab.lib.colors import HexColor
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.platypus import Flowable

from bdx_desktop.charts.chart import Chart, Curve, Heatmap, Range, Rank
from bdx_desktop.charts.layout import placed_markers, ticks
from bdx_desktop.charts.palette import LIGHT
from bdx_desktop.domain.signal import Array
from bdx_desktop.report.text import BOLD, REGULAR, printable

_LEFT, _BOTTOM, _TOP, _RIGHT = 44, 26, 24, 8
_SMALL = 7
_COLUMNS_PER_POINT = 2
_DASHES = {Rank.FUNDAMENTAL: (), Rank.HARMONIC: (3, 2), Rank.SIDEBAND: (0.8, 1.6)}


class Figure(Flowable):
    """A chart with linear axes, as wide as the page."""

    def __init__(self, chart: Chart, height: float) -> None:
        super().__init__()
        self.chart = chart
        self.height = _TOP + 12 if chart.is_empty else height

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        self.width = width
        self._size = width - _LEFT - _RIGHT, self.height - _BOTTOM - _TOP
        return width, self.height

    def draw(self) -> None:
        chart, canvas = self.chart, self.canv
        self._text(0, self.height - _TOP + 7, chart.title, font=BOLD, size=9.5, ink=LIGHT.text)
        if chart.is_empty:
            self._text(0, 6, chart.caption, size=8)
            return
        self._text(self.width - _RIGHT, self.height - _TOP + 7, self._caption(), align=1)
        canvas.translate(_LEFT, _BOTTOM)
        x_span = chart.opening_span
        outlines = [s.outline(x_span, int(self._size[0] * _COLUMNS_PER_POINT)) for s in chart.series]
        y_span = chart.y_span([y for _, y in outlines])
        self._axes(x_span, y_span)
        if chart.heatmap:
            picture = ImageReader(Image.fromarray(chart.heatmap.rgba()[::-1]))
            left, right = self._along(np.array(chart.heatmap.x_extent), x_span, 0)
            canvas.drawImage(picture, left, 0, right - left, self._size[1], mask="auto")
        if chart.band:
            x_values, y_values = chart.band.polygon(x_span, int(self._size[0]))
            self._shade(self._along(x_values, x_span, 0), self._along(y_values, y_span, 1), chart.band.ink)
        markers = list(
            placed_markers(chart, x_span, self._size[0], lambda t: stringWidth(t, BOLD, _SMALL) + 5)
        )
        for marker, x, _ in markers:
            canvas.setStrokeColor(LIGHT.tint(LIGHT.inks[marker.ink], 0.75))
            canvas.setDash(list(_DASHES[marker.rank]))
            canvas.line(x, 0, x, self._size[1] * (0.55 if marker.rank is Rank.SIDEBAND else 1))
        canvas.setDash([])
        for series, (x_values, y_values) in zip(chart.series, outlines, strict=True):
            places = self._along(x_values, x_span, 0), self._along(y_values, y_span, 1)
            self._line(*places, series.ink)
            if isinstance(series, Curve) and series.dots:
                canvas.setFillColor(LIGHT.inks[series.ink])
                for x, y in zip(*places, strict=True):
                    canvas.circle(x, y, 1, stroke=0, fill=1)
        for marker, _, place in markers:
            if place:
                left, top = place[0], self._size[1] - 1 - 11 * place[1]
                canvas.setFillColor(LIGHT.surface)
                canvas.rect(left, top - 10, stringWidth(marker.label, BOLD, _SMALL) + 5, 10, stroke=0, fill=1)
                self._text(left + 2.5, top - 7.5, marker.label, font=BOLD, ink=LIGHT.inks[marker.ink])

    def _caption(self) -> str:
        heatmap: Heatmap | None = self.chart.heatmap
        if heatmap is None:
            return self.chart.caption
        low, high = heatmap.limits_db
        return f"{self.chart.caption}; dark {low:g} to bright {high:g} {heatmap.unit}"

    def _along(self, values: Array, span: Range, axis: int) -> Array:
        return np.clip((values - span[0]) / (span[1] - span[0]), 0, 1) * self._size[axis]

    def _axes(self, x_span: Range, y_span: Range) -> None:
        canvas, (width, height) = self.canv, self._size
        canvas.setLineWidth(0.5)
        canvas.setStrokeColor(LIGHT.grid)
        x_ticks, y_ticks = np.array(ticks(x_span, 12)), np.array(ticks(y_span, max(int(height / 11), 3)))
        for value, x in zip(x_ticks, self._along(x_ticks, x_span, 0), strict=True):
            canvas.line(x, -2, x, height)
            self._text(x, -10, f"{value:.8g}", align=0.5)
        for value, y in zip(y_ticks, self._along(y_ticks, y_span, 1), strict=True):
            canvas.line(-2, y, width, y)
            self._text(-4, y - 2.4, f"{value:.6g}", align=1)
        canvas.setStrokeColor(LIGHT.border)
        canvas.rect(0, 0, width, height)
        self._text(width / 2, -21, self.chart.x.title, align=0.5)
        canvas.rotate(90)
        title = self.chart.y.title_within(height + _SMALL, lambda text: stringWidth(text, REGULAR, _SMALL))
        self._text(height / 2, _LEFT - 6, title, align=0.5)
        canvas.rotate(-90)

    def _shade(self, x_values: Array, y_values: Array, ink: str) -> None:
        self.canv.setFillColor(LIGHT.tint(LIGHT.inks[ink], 0.14))
        self.canv.addLiteral(f"{_path(x_values, y_values)} f")

    def _line(self, x_values: Array, y_values: Array, ink: str) -> None:
        self.canv.setStrokeColor(LIGHT.inks[ink])
        self.canv.setLineJoin(1)
        self.canv.setLineWidth(0.6)
        if path := _path(x_values, y_values):
            self.canv.addLiteral(f"{path} S")

    def _text(
        self,
        x: float,
        y: float,
        text: str,
        align: float = 0,
        font: str = REGULAR,
        size: float = _SMALL,
        ink: str = LIGHT.muted,
    ) -> None:
        text = printable(text)
        self.canv.setFont(font, size)
        self.canv.setFillColor(HexColor(ink))
        self.canv.drawString(x - align * stringWidth(text, font, size), y, text)


def _path(x_values: Array, y_values: Array) -> str:
    """PDF operators, broken at missing values. ReportLab's own path is much slower to write."""
    present = np.isfinite(y_values)
    operators = np.where(np.append(False, present)[:-1], "l", "m")
    points = zip(*(each[present].tolist() for each in (x_values, y_values, operators)), strict=True)
    return " ".join(f"{x:.2f} {y:.2f} {operator}" for x, y, operator in points)
