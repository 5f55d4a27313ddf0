"""The spectrogram, scrolling as the recording plays, between its waveform and the class probabilities."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QHideEvent, QLinearGradient, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QSplitter, QWidget

from bdx_desktop.charts import wording
from bdx_desktop.charts.chart import Chart, Range
from bdx_desktop.charts.frequency import FrequencyUnit, in_unit
from bdx_desktop.charts.palette import HEAT_COLOURS
from bdx_desktop.charts.signal_charts import SignalCharts
from bdx_desktop.charts.spectrogram import (
    WAVELET_MAX_SAMPLES,
    WINDOWS,
    Method,
    Transform,
    probability_chart,
    spectrogram_chart,
)
from bdx_desktop.domain.diagnosis import Opinion
from bdx_desktop.domain.errors import BdxError
from bdx_desktop.domain.signal import Signal
from bdx_desktop.gui.context import Context
from bdx_desktop.gui.plot import Plot
from bdx_desktop.gui.transport import Transport
from bdx_desktop.gui.widgets import Choice, Picker, column, frame, label, plain_tip, row
from bdx_desktop.gui.worker import Task

_OPENING_SPAN_S = 1.0
# The picture reaches this many view widths behind and ahead of the view, so that playing rarely waits.
_BEHIND, _AHEAD = 0.25, 1.0
_VIEW_COLUMNS = 800
_ZOOM_TOLERANCE = 1.4


class _ColourScale(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedSize(QSize(48, 8))

    def paintEvent(self, event: QPaintEvent) -> None:
        gradient = QLinearGradient(0, 0, self.width(), 0)
        for index, colour in enumerate(HEAT_COLOURS):
            gradient.setColorAt(index / (len(HEAT_COLOURS) - 1), QColor(colour))
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), gradient)


class SpectrogramTab(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self._worker = context.workers.plots
        self._signal: Signal | None = None
        self._shaft_hz: float | None = None
        self._unit = FrequencyUnit.HZ
        self._opinions: list[Opinion] = []
        self._picture: Chart | None = None
        self._picture_width_s = 0.0
        self._task: Task | None = None
        self._following = False

        self.transform = Choice(Transform, context.preferences.get("transform", ""))
        self.window_length = Picker(((f"{size} samples", size) for size in WINDOWS), "Window length")
        self.window_length.setToolTip(
            "A longer window separates frequencies; a shorter one separates impacts"
        )
        self.window_length.setCurrentIndex(WINDOWS.index(Method().window))
        self.window_length.setMinimumWidth(60)
        self.model = Picker(name="Model")
        self.model.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToContents)
        self._low_db, self._high_db = label(role="small"), label(role="small")
        self._scale = frame(row(self._low_db, _ColourScale(), self._high_db, spacing=4))
        self.spectrogram = Plot(context, self._scale, self.transform, self.window_length)
        self.waveform, self.probability = Plot(context), Plot(context, self.model)
        self.plots = (self.spectrogram, self.waveform, self.probability)
        self.spectrogram.setMinimumHeight(180)
        self.transport = Transport()
        splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=6)
        for plot in self.plots:
            splitter.addWidget(plot)
            plot.canvas.span_changed.connect(self._follow)
            plot.canvas.clicked.connect(self.transport.seek)
            plot.canvas.double_clicked.disconnect()
            plot.canvas.double_clicked.connect(self.reset_view)
        splitter.setSizes([520, 230, 250])
        layout = column(self.transport, splitter, spacing=6)
        layout.setStretchFactor(splitter, 1)
        self.setLayout(layout)
        self.transport.moved.connect(self._scroll_to)
        self.transform.changed.connect(self._start_over)
        self.window_length.currentIndexChanged.connect(self._start_over)
        self.model.activated.connect(self._show_probability)

    def show_message(self, text: str = "") -> None:
        self._signal = None
        self._start_over()
        self.transport.load(0.0)
        for plot in (self.spectrogram, self.waveform):
            plot.show_message(text)

    def show_signal(self, signal: Signal, charts: SignalCharts) -> None:
        self._signal = None
        self._shaft_hz = charts.shaft_hz
        self.waveform.show_chart(charts.waveform, keep_view=True)
        self.transport.load(signal.duration_s or 0.0)
        self._signal = signal
        self._limit_view()
        self.reset_view()
        self._start_over()

    def show_opinions(self, opinions: tuple[Opinion, ...]) -> None:
        self._opinions = sorted(
            (each for each in opinions if each.timeline), key=lambda each: not each.counted
        )
        self.model.clear()
        self.model.addItems([wording.model_name(opinion) for opinion in self._opinions])
        self.probability.setVisible(bool(self._opinions))
        self._show_probability()

    def set_unit(self, unit: FrequencyUnit) -> None:
        self._unit = unit
        self._show_picture()

    def reset_view(self) -> None:
        if signal := self._signal:
            width = min(_OPENING_SPAN_S, signal.duration_s / 2) if signal.duration_s else len(signal.samples)
            self.waveform.canvas.set_span(0, width)
            self._scroll_to(self.transport.position_s)

    def show_span(self, low: float, high: float) -> None:
        self.transport.seek((low + high) / 2)
        self.waveform.canvas.set_span(low, high)

    def showEvent(self, event: QShowEvent) -> None:
        self._fetch()

    def hideEvent(self, event: QHideEvent) -> None:
        self.transport.pause()

    @property
    def _method(self) -> Method:
        return Method(Transform(self.transform.value), self.window_length.currentData())

    def _start_over(self) -> None:
        self._worker.drop(self._task)
        self._task = self._picture = None
        self._scale.hide()
        self.spectrogram.show_message()
        self.window_length.setVisible(self._method.transform is Transform.STFT)
        self._limit_view()
        self._follow(*self.waveform.canvas.span)

    def _limit_view(self) -> None:
        if signal := self._signal:
            is_wavelet = self._method.transform is Transform.WAVELET
            rate_hz = signal.sample_rate_hz or 1.0
            widest = min(len(signal.samples), WAVELET_MAX_SAMPLES) / rate_hz if is_wavelet else None
            self._following = True
            for plot in self.plots:
                plot.canvas.set_limits((0.0, max(len(signal.samples), 1) / rate_hz), widest)
            self._following = False

    def _show_probability(self) -> None:
        opinion = self._opinions[self.model.currentIndex()] if self._opinions else None
        self.probability.show_chart(probability_chart(opinion), keep_view=True)

    def _scroll_to(self, position_s: float) -> None:
        for plot in self.plots:
            plot.canvas.set_playhead(position_s)
        low, high = self.waveform.canvas.span
        self.waveform.canvas.set_span(position_s - (high - low) / 2, position_s + (high - low) / 2)

    def _follow(self, low: float, high: float) -> None:
        if not self._following:
            self._following = True
            for plot in self.plots:
                plot.canvas.set_span(low, high)
            self._following = False
            self._fetch()

    def _is_covered(self, span: Range, duration_s: float) -> bool:
        if self._picture is None or self._picture.heatmap is None:
            return self._picture is not None
        (low, high), (first, last) = span, self._picture.heatmap.x_extent
        width = high - low
        slack = width / _VIEW_COLUMNS
        sharp = 1 / _ZOOM_TOLERANCE < width / self._picture_width_s < _ZOOM_TOLERANCE
        return sharp and first <= low + slack and last >= min(high + width * _AHEAD / 2, duration_s) - slack

    def _fetch(self) -> None:
        """One picture is computed at a time; when it arrives, the view is checked again."""
        signal, (low, high) = self._signal, self.waveform.canvas.span
        if (
            not signal
            or self._task
            or not self.isVisible()
            or self._is_covered((low, high), signal.duration_s or 0)
        ):
            return
        width = high - low
        span = max(low - _BEHIND * width, 0.0), min(high + _AHEAD * width, signal.duration_s or 0.0)
        columns = max(round(_VIEW_COLUMNS * (span[1] - span[0]) / width), 1)
        limits_db = self._picture.heatmap.limits_db if self._picture and self._picture.heatmap else None
        job = partial(spectrogram_chart, signal, self._method, span, columns, limits_db)
        self._task = self._worker.submit(job, partial(self._arrived, (low, high)), self._failed)

    def _arrived(self, asked: Range, picture: Chart) -> None:
        self._task, self._picture, self._picture_width_s = None, picture, asked[1] - asked[0]
        self._show_picture()
        if self.waveform.canvas.span != asked:
            self._fetch()

    def _failed(self, error: BdxError) -> None:
        self._task = None
        self.spectrogram.show_message(str(error))

    def _show_picture(self) -> None:
        if self._picture is None:
            return
        chart = in_unit(self._picture, self._unit, self._shaft_hz)
        self.spectrogram.show_chart(chart, keep_view=True)
        if chart.heatmap:
            self._low_db.setText(f"{chart.heatmap.limits_db[0]:g}")
            self._high_db.setText(f"{chart.heatmap.limits_db[1]:g} dB")
            self._scale.setToolTip(plain_tip(f"RMS amplitude, {chart.heatmap.unit}"))
            self._scale.show()
