"""The health indicator, remaining life and waterfall, with a draggable onset and replay."""

from __future__ import annotations

from dataclasses import replace

import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QSplitter, QWidget

from bdx_desktop.charts.life_charts import ONSET_INK, LifeCharts, indicators_of
from bdx_desktop.domain.forecast import Forecast
from bdx_desktop.domain.run import INDICATOR_LABELS
from bdx_desktop.gui import style
from bdx_desktop.gui.plot import Context, Plot
from bdx_desktop.gui.transport import Transport
from bdx_desktop.gui.widgets import Choice, Picker, column

_REPLAY_S = 12.0
_IN_TIME, _AS_SHARE = "Time", "Share"


class LifeTab(QWidget):
    """`replayed` carries the forecast as it stood at the moment on show. The page places `transport`."""

    onset_dragged = Signal(int)
    snapshot_chosen = Signal(int)
    replayed = Signal(object)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self.charts: LifeCharts | None = None
        self.count = self._clicked_reading = 0
        self.indicator = Picker(name="Health indicator")
        self.indicator.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)
        self.measure = Choice((_IN_TIME, _AS_SHARE))
        self.health, self.remaining, self.waterfall = (
            Plot(context, self.indicator),
            Plot(context, self.measure),
            Plot(context),
        )
        self.plots = (self.health, self.remaining, self.waterfall)
        self.transport = Transport(self._position_text)
        self.transport.setProperty("role", "")
        self.transport.setFixedWidth(600)
        self.transport.layout().setContentsMargins(0, 0, 0, 0)  # type: ignore[union-attr]
        self.handle = pg.InfiniteLine(movable=True)
        self.handle.setCursor(Qt.CursorShape.SizeHorCursor)
        self.handle.addMarker("<|>", 0.5, 9)
        self.health.canvas.box.addItem(self.handle, ignoreBounds=True)
        # A double click resets the zoom, so its first click must not open a snapshot.
        self._click = QTimer(self, singleShot=True, interval=QApplication.doubleClickInterval())
        stack = QSplitter(Qt.Orientation.Vertical, handleWidth=6, childrenCollapsible=False)
        for plot in self.plots:
            stack.addWidget(plot)
        stack.setSizes([360, 360, 280])
        self.setLayout(column(stack))

        self.indicator.activated.connect(self._draw)
        self.measure.changed.connect(self._draw)
        self.transport.moved.connect(self._replay)
        self.handle.sigDragged.connect(self._dragged)
        self.handle.sigPositionChangeFinished.connect(self._place_handle)
        self._click.timeout.connect(self._open_snapshot)
        self.health.canvas.span_changed.connect(self.waterfall.canvas.set_span)
        self.waterfall.canvas.span_changed.connect(self.health.canvas.set_span)
        self.waterfall.canvas.double_clicked.connect(self.health.reset_view)
        for plot in self.plots:
            plot.canvas.clicked.connect(self._clicked)
            plot.canvas.double_clicked.connect(self._click.stop)

    def show_forecast(self, forecast: Forecast, interactive: bool) -> None:
        run, chosen = forecast.run, self.indicator.currentData()
        self.charts, self.count = LifeCharts(forecast), len(run)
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
        self._draw()
        if not self.handle.moving:
            self._fit_time_axes()

    def clear(self) -> None:
        self.transport.pause()
        self._click.stop()
        self.charts = None

    def reset_views(self) -> None:
        for plot in (self.health, self.remaining):
            plot.reset_view()

    def _fit_time_axes(self) -> None:
        """The waterfall ends now, yet shares the health plot's axis, which goes on to the failure."""
        span = self.health.chart.opening_span
        self.waterfall.canvas.set_limits(span)
        self.health.show_chart(self.health.chart)
        self.waterfall.canvas.set_span(*span)

    def _draw(self) -> None:
        assert self.charts
        health = self.charts.health(self.count, self.indicator.currentData() or "rms")
        hints = ["Drag the onset to move it."] * bool(self.charts.forecast.onset)
        hints += ["Click a reading for its diagnosis."] * bool(self.charts.forecast.run.snapshots)
        self.health.show_chart(replace(health, caption=health.caption or " ".join(hints)), keep_view=True)
        remaining = self.charts.remaining(self.count, as_share=self.measure.value == _AS_SHARE)
        self.remaining.show_chart(remaining, keep_view=remaining.x_range == self.remaining.chart.x_range)
        self.waterfall.show_chart(self.charts.waterfall(self.count), keep_view=True)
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
        return f"Replay: {self._count_at(position_s):,} of {len(self.charts.x):,} readings"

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
