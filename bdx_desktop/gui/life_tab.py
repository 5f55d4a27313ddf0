"""The health indicator, remaining life and waterfall, with a draggable onset and replay."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QSplitter, QWidget

from bdx_desktop.charts.chart import Chart, Range
from bdx_desktop.charts.life_charts import ONSET_INK, LifeCharts, indicators_of
from bdx_desktop.domain.forecast import Forecast
from bdx_desktop.domain.run import INDICATOR_LABELS
from bdx_desktop.gui import style
from bdx_desktop.gui.context import Context
from bdx_desktop.gui.plot import Plot
from bdx_desktop.gui.transport import Transport
from bdx_desktop.gui.widgets import Choice, Picker, chip, column

_REPLAY_S = 12.0
_IN_TIME, _AS_SHARE = "Time", "Share"
# A shorter share of the time axis is too narrow to read a forecast from.
_LEAST_DAMAGE_SHARE = 0.25


class LifeTab(QWidget):
    """`replayed` carries the forecast as it stood at the moment on show. The page places `transport`."""

    onset_dragged = Signal(int)
    snapshot_chosen = Signal(int)
    replayed = Signal(object)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.charts: LifeCharts | None = None
        self.count = self._clicked_reading = 0
        self._opening_span: Range = (0.0, 1.0)
        self.indicator = Picker(name="Health indicator")
        self.indicator.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)
        self.measure = Choice((_IN_TIME, _AS_SHARE))
        self.close_up = chip("Close-up")
        self.close_up.setToolTip("Show only the time around the damage, and not the whole history")
        self.health = Plot(context, self.close_up, self.indicator)
        self.remaining, self.waterfall = Plot(context, self.measure), Plot(context)
        self.plots = (self.health, self.remaining, self.waterfall)
        self.transport = Transport(self._position_text)
        self.transport.setProperty("role", "")
        self.transport.setToolTip("Replay the history: see the forecast as it stood at each reading")
        self.transport.setFixedWidth(450)
        self.transport.layout().setContentsMargins(0, 0, 0, 0)  # type: ignore[union-attr]
        self.handle = pg.InfiniteLine(movable=True)
        self.handle.setCursor(Qt.CursorShape.SizeHorCursor)
        self.handle.addMarker("<|>", 0.5, 9)
        self.health.canvas.box.addItem(self.handle, ignoreBounds=True)
        # A double click resets the zoom, so its first click must not open a snapshot.
        self._click = QTimer(self, singleShot=True, interval=QApplication.doubleClickInterval())
        stack = QSplitter(Qt.Orientation.Vertical, handleWidth=6, childrenCollapsible=False)
        for plot, least_height in zip(self.plots, (150, 150, 110), strict=True):
            plot.setMinimumHeight(least_height)
            stack.addWidget(plot)
        stack.setSizes([360, 360, 280])
        self.setLayout(column(stack))

        self.indicator.activated.connect(self._draw)
        self.measure.changed.connect(self._draw)
        self.transport.moved.connect(self._replay)
        self.handle.sigDragged.connect(self._dragged)
        self.handle.sigPositionChangeFinished.connect(self._place_handle)
        self._click.timeout.connect(self._open_snapshot)
        self.close_up.clicked.connect(self._fit_time_axes)
        for plot in self.plots:
            plot.canvas.span_changed.connect(self._show_span)
            plot.canvas.clicked.connect(self._clicked)
            plot.canvas.double_clicked.connect(self._click.stop)

    def show_forecast(self, forecast: Forecast, interactive: bool) -> None:
        run, chosen = forecast.run, self.indicator.currentData()
        is_new = not self.charts or self.charts.forecast.run.time_s is not run.time_s
        self.charts, self.count = LifeCharts(forecast), len(run)
        self.close_up.setVisible(forecast.onset is not None)
        if is_new:
            self.close_up.setChecked(interactive and self.charts.damage_share < _LEAST_DAMAGE_SHARE)
        self.indicator.clear()
        for name in indicators_of(run):
            self.indicator.addItem(INDICATOR_LABELS[name], name)
        self.indicator.setCurrentIndex(max(self.indicator.findData(chosen), 0))
        self.waterfall.setVisible(bool(run.snapshots))
        self.handle.setMovable(interactive)
        self.handle.setBounds((self.charts.x[min(1, len(run) - 1)], self.charts.x[-1]))
        self.transport.blockSignals(True)
        self.transport.load(_REPLAY_S * interactive)
        self.transport.seek(_REPLAY_S)
        self.transport.blockSignals(False)
        if self.handle.moving:
            self._draw()
        else:
            self._fit_time_axes()

    def clear(self) -> None:
        self.transport.pause()
        self._click.stop()
        self.charts = None
        for plot in self.plots:
            plot.show_message()

    def reset_views(self) -> None:
        self._show_span(*self._opening_span)

    def _show_span(self, low: float, high: float) -> None:
        for plot in self.plots:
            if not np.allclose(plot.canvas.span, (low, high), 0, 1e-9 * (high - low)):
                plot.canvas.set_span(low, high)

    def _fit_time_axes(self) -> None:
        """The three plots share one, which goes on to the projected failure."""
        if self.charts is None:
            return
        self._opening_span = self.charts.damage_span if self.close_up.isChecked() else self.charts.span
        with ExitStack() as unlinked:
            for plot in self.plots:
                unlinked.enter_context(QSignalBlocker(plot.canvas))
                plot.canvas.set_limits(self.charts.span)
            self.reset_views()
        self._draw()

    def _show(self, plot: Plot, chart: Chart) -> None:
        plot.show_chart(replace(chart, x_range=self._opening_span), keep_view=True)

    def _draw(self) -> None:
        if self.charts is None:
            return
        health = self.charts.health(self.count, self.indicator.currentData() or "rms")
        hints = ["Drag the onset to move it."] * bool(self.charts.forecast.onset)
        hints += ["Click a reading to diagnose it."] * bool(self.charts.forecast.run.snapshots)
        self._show(self.health, replace(health, caption=health.caption or " ".join(hints)))
        self._show(self.remaining, self.charts.remaining(self.count, self.measure.value == _AS_SHARE))
        self._show(self.waterfall, self.charts.waterfall(self.count))
        if not self.handle.moving:
            self._place_handle()

    def _place_handle(self) -> None:
        onset = self.charts and self.charts.forecast.onset
        self.handle.setVisible(bool(onset and onset.confirmed_index < self.count))
        if self.charts and onset:
            ink = style.palette().inks[ONSET_INK]
            self.handle.setPen(ink, width=2)
            self.handle.setHoverPen(ink, width=4)
            self.handle.setValue(self.charts.x[onset.index])

    def _dragged(self) -> None:
        if self.charts:
            self.onset_dragged.emit(self.charts.reading_at(self.handle.value()))

    def _count_at(self, position_s: float) -> int:
        assert self.charts
        return 1 + round(position_s / _REPLAY_S * (len(self.charts.x) - 1))

    def _position_text(self, position_s: float) -> str:
        if self.charts is None or not self.transport.isEnabled():
            return ""
        return f"{self._count_at(position_s):,} of {len(self.charts.x):,}"

    def _replay(self, position_s: float) -> None:
        if self.charts and (count := self._count_at(position_s)) != self.count:
            self.count = count
            self._draw()
            self.replayed.emit(self.charts.forecast.head(count))

    def _clicked(self, x: float) -> None:
        if self.charts and self.charts.forecast.run.snapshots:
            self._clicked_reading = min(self.charts.reading_at(x), self.count - 1)
            self._click.start()

    def _open_snapshot(self) -> None:
        self.snapshot_chosen.emit(self._clicked_reading)
