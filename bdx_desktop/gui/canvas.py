"""Draws a chart with pyqtgraph: traces, heat map, cursors and crosshair."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QLineF, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QGraphicsView

from bdx_desktop.charts.chart import Axis, Chart, Curve, Marker, Range, Rank
from bdx_desktop.charts.layout import log_ticks, placed_markers, ticks
from bdx_desktop.charts.readout import read_at
from bdx_desktop.domain.signal import Array
from bdx_desktop.gui import style
from bdx_desktop.gui.interpreter import empty_when_destroyed

BLANK = Chart("", Axis(""), Axis(""))
_LINES = {
    Rank.FUNDAMENTAL: Qt.PenStyle.SolidLine,
    Rank.HARMONIC: Qt.PenStyle.DashLine,
    Rank.SIDEBAND: Qt.PenStyle.DotLine,
}
_SNAP_PIXELS = 5
_LABEL_HEIGHT = 16
_LEFT = 66
_MOST_SMOOTHED_POINTS = 500


class Canvas(pg.GraphicsView):
    """The wheel zooms and dragging pans along x; y fits what is in view."""

    span_changed = Signal(float, float)
    clicked = Signal(float)
    double_clicked = Signal()

    def __init__(self) -> None:
        self.chart = BLANK
        self.playhead: float | None = None
        self.curves: list[pg.PlotCurveItem] = []
        self._pointer: QPointF | None = None
        self._colours = style.palette()
        super().__init__()
        empty_when_destroyed(self)
        self.box = pg.ViewBox(enableMenu=False)
        self.centralLayout.addItem(self.box, 0, 0)
        self.centralLayout.setContentsMargins(_LEFT, 7, 10, 21)
        self.image = pg.ImageItem(axisOrder="row-major")
        self.box.addItem(self.image)
        self.box.setMouseEnabled(y=False)
        self.box.disableAutoRange()
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        self.setAcceptDrops(False)
        self.box.sigXRangeChanged.connect(self._view_moved)
        self.box.sigResized.connect(self._fit_to_size)
        self.scene().sigMouseClicked.connect(self._scene_clicked)
        self.restyle()

    @property
    def span(self) -> Range:
        low, high = self.box.viewRange()[0]
        return low, high

    def set_span(self, low: float, high: float) -> None:
        self.box.setXRange(low, high, padding=0)

    def set_limits(self, extent: Range, widest: float | None = None) -> None:
        low, high = extent
        self.box.setLimits(xMin=low, xMax=high, minXRange=(high - low) * 1e-7, maxXRange=widest or high - low)

    def set_chart(self, chart: Chart) -> None:
        """Keeps the view where it is."""
        self.chart = chart
        while len(self.curves) > len(chart.series):
            self.box.removeItem(self.curves.pop())
        while len(self.curves) < len(chart.series):
            self.curves.append(pg.PlotCurveItem())
            self.box.addItem(self.curves[-1])
        self._fit_to_size()

    def restyle(self) -> None:
        self._colours = style.palette()
        self._redraw()

    def set_playhead(self, x: float | None) -> None:
        self.playhead = x
        self.viewport().update()

    def readout(self, pointer: QPointF) -> tuple[QPointF, str]:
        """Where the crosshair settles near a position in the widget, and what it reads there."""
        at = self.box.mapSceneToView(pointer)
        reach = _SNAP_PIXELS * (self.span[1] - self.span[0]) / self.box.width()
        x, y, text = read_at(self.chart, at.x(), at.y(), reach)
        return self.box.mapViewToScene(QPointF(x, y)), text

    def _view_moved(self) -> None:
        self._redraw()
        self.span_changed.emit(*self.span)

    def _fit_to_size(self) -> None:
        if heatmap := self.chart.heatmap:
            (left, right), (bottom, top) = heatmap.x_extent, heatmap.y_extent
            rows = max(int(self.box.height() * self.devicePixelRatioF()), 1)
            self.image.setImage(heatmap.rgba(rows), autoLevels=False)
            self.image.setRect(left, bottom, right - left, top - bottom)
        else:
            self.image.clear()
        self._redraw()

    def _redraw(self) -> None:
        columns = max(int(self.box.width() * self.devicePixelRatioF()), 100)
        outlines = [series.outline(self.span, columns) for series in self.chart.series]
        for curve, series, (x, y) in zip(self.curves, self.chart.series, outlines, strict=True):
            # A pen wider than a pixel is slow, and adds nothing to a waveform that fills its columns.
            is_solid = len(x) > columns and not self.chart.y.from_zero
            width = 1 if is_solid else max(int(self.devicePixelRatioF()), 1)
            curve.setData(
                x,
                np.asarray(y, float),
                pen=pg.mkPen(self._colours.inks[series.ink], width=width),
                connect="finite",
                antialias=len(x) < _MOST_SMOOTHED_POINTS,
            )
        self.box.setYRange(*self.chart.y_span([y for _, y in outlines]), padding=0)
        self.viewport().update()

    def _scene_clicked(self, event: Any) -> None:
        if event.double():
            self.double_clicked.emit()
        elif event.button() == Qt.MouseButton.LeftButton and self._area().contains(event.scenePos()):
            self.clicked.emit(self.box.mapSceneToView(event.scenePos()).x())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._pointer = event.position()
        self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self._pointer = None
        self.viewport().update()

    def _area(self) -> QRectF:
        return self.box.mapRectToScene(self.box.rect())

    def _markers(self, painter: QPainter) -> list[tuple[Marker, float, tuple[float, int] | None]]:
        painter.setFont(style.font(11, bold=True))
        measure = painter.fontMetrics().horizontalAdvance
        return list(
            placed_markers(self.chart, self.span, self._area().width(), lambda text: measure(text) + 8)
        )

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        """Cursors lie behind the trace, so that they never hide the peak that they point at."""
        with _borrowed(painter):
            painter.fillRect(rect, QColor(self._colours.surface))
            for draw in (self._draw_axes, self._draw_band_and_dots, self._draw_cursors):
                draw(painter, self._area())

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        with _borrowed(painter):
            self._draw_labels_and_pointers(painter, self._area())

    def _draw_cursors(self, painter: QPainter, area: QRectF) -> None:
        for marker, x, _ in self._markers(painter):
            ink = self._colours.inks[marker.ink]
            leads = marker.rank is not Rank.SIDEBAND and marker.family in {"", *self.chart.expanded}
            top = area.top() + (0.45 * area.height() if marker.rank is Rank.SIDEBAND else 0)
            painter.setPen(
                QPen(QColor(self._colours.tint(ink, 0.85 if leads else 0.55)), 1, _LINES[marker.rank])
            )
            painter.drawLine(QLineF(area.left() + x, top, area.left() + x, area.bottom()))

    def _draw_band_and_dots(self, painter: QPainter, area: QRectF) -> None:
        def placed(x: Array, y: Array) -> QPolygonF:
            polygon = pg.functions.create_qpolygonf(len(x))
            if len(x):
                pg.functions.ndarray_from_qpolygonf(polygon)[:] = np.column_stack([x, y])
            return (self.box.childTransform() * self.box.sceneTransform()).map(polygon)

        painter.save()
        painter.setClipRect(area)
        painter.setPen(Qt.PenStyle.NoPen)
        if band := self.chart.band:
            shade = QColor(self._colours.inks[band.ink])
            shade.setAlphaF(0.16)
            painter.setBrush(shade)
            painter.drawPolygon(placed(*band.polygon(self.span, int(area.width()))))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for series in self.chart.series:
            if isinstance(series, Curve) and series.dots:
                painter.setPen(QPen(QColor(self._colours.inks[series.ink]), 4, c=Qt.PenCapStyle.RoundCap))
                painter.drawPoints(placed(*series.points(self.span)))
        painter.restore()

    def _draw_axes(self, painter: QPainter, area: QRectF) -> None:
        """Drawn here, since pyqtgraph's axes read their titles as markup and take twice the height."""
        colours, y_span = self._colours, self.box.viewRange()[1]
        painter.setFont(style.font(11))
        measure = painter.fontMetrics().horizontalAdvance
        is_log = bool(self.chart.heatmap and self.chart.heatmap.log_y)
        for value in (log_ticks if is_log else ticks)(y_span, max(int(area.height() / 20), 3)):
            y = self.box.mapViewToScene(QPointF(0, math.log10(value) if is_log else value)).y()
            painter.setPen(QColor(colours.grid))
            painter.drawLine(QLineF(area.left() - 3, y, area.right(), y))
            painter.setPen(QColor(colours.muted))
            painter.drawText(QPointF(area.left() - 6 - measure(f"{value:.6g}"), y + 4), f"{value:.6g}")
        title_left, baseline = area.right() - measure(self.chart.x.title), area.bottom() + 16
        painter.setPen(QColor(colours.muted))
        painter.drawText(QPointF(title_left, baseline), self.chart.x.title)
        for value in ticks(self.span, max(int(area.width() / 64), 3)):
            x, text = self.box.mapViewToScene(QPointF(value, 0)).x(), f"{value:.10g}"
            if x + measure(text) / 2 < title_left - 8:
                painter.drawText(QPointF(x - measure(text) / 2, baseline), text)
                painter.drawLine(QLineF(x, area.bottom() + 1, x, area.bottom() + 3))
        title = self.chart.y.title_within(area.height(), measure)
        painter.rotate(-90)
        painter.drawText(QPointF(-area.center().y() - measure(title) / 2, 15), title)
        painter.rotate(90)
        painter.setPen(QColor(colours.border))
        painter.drawLine(QLineF(area.bottomLeft(), area.bottomRight()))

    def _draw_labels_and_pointers(self, painter: QPainter, area: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for marker, _, place in self._markers(painter):
            if place:
                corner = area.topLeft() + QPointF(place[0], place[1] * (_LABEL_HEIGHT + 1))
                ink = self._colours.inks[marker.ink]
                _tag(painter, corner, marker.label, ink, self._colours.tint(ink, 0.12))
        if self.playhead is not None and self.span[0] <= self.playhead <= self.span[1]:
            x = self.box.mapViewToScene(QPointF(self.playhead, 0)).x()
            painter.setPen(QPen(QColor("white" if self.chart.heatmap else self._colours.text), 1.5))
            painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
        if self._pointer is not None and area.contains(self._pointer) and not self.chart.is_empty:
            self._draw_crosshair(painter, area, *self.readout(self._pointer))

    def _draw_crosshair(self, painter: QPainter, area: QRectF, point: QPointF, text: str) -> None:
        painter.setClipRect(area)
        painter.setPen(QPen(QColor(self._colours.muted), 1, Qt.PenStyle.DashLine))
        painter.drawLine(QLineF(point.x(), area.top(), point.x(), area.bottom()))
        painter.drawLine(QLineF(area.left(), point.y(), area.right(), point.y()))
        width = painter.fontMetrics().horizontalAdvance(text) + 8
        left = point.x() + 8 if point.x() + 8 + width < area.right() else point.x() - 8 - width
        corner = QPointF(max(left, area.left()), max(point.y() - _LABEL_HEIGHT - 4, area.top()))
        _tag(painter, corner, text, self._colours.surface, self._colours.text)


@contextmanager
def _borrowed(painter: QPainter) -> Iterator[None]:
    """PySide 6.9 crashes on an error that leaves a nested override without passing a `finally`."""
    painter.save()
    try:
        yield
    finally:
        painter.restore()


def _tag(painter: QPainter, corner: QPointF, text: str, ink: str, fill: str) -> None:
    box = QRectF(corner.x(), corner.y(), painter.fontMetrics().horizontalAdvance(text) + 8, _LABEL_HEIGHT)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(fill))
    painter.drawRoundedRect(box, 3, 3)
    painter.setPen(QColor(ink))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
