"""A reading's plots: its point's trend, its spectrum over an earlier one, and the bearing's life."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from bdx_desktop.charts import plant_wording as words
from bdx_desktop.charts.chart import Chart
from bdx_desktop.charts.frequency import FrequencyUnit, in_unit
from bdx_desktop.charts.life_charts import LifeCharts
from bdx_desktop.charts.plant_charts import TRENDS, Overlay, Trend, overlay
from bdx_desktop.domain.errors import BdxError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.gui.context import Context
from bdx_desktop.gui.plot import Plot
from bdx_desktop.gui.widgets import (
    Choice,
    Picker,
    column,
    frame,
    label,
    row,
)
from bdx_desktop.gui.worker import Task
from bdx_desktop.workflows.plant.assessing import forecast_for
from bdx_desktop.workflows.plant.history import Reading
from bdx_desktop.workflows.plant.runs import History

_MOST_EARLIER = 200


class PointPlots(QTabWidget):
    reading_clicked = Signal(object)

    def __init__(self, context: Context) -> None:
        super().__init__()
        self._worker = context.workers.plots
        self._shown: tuple[History, Reading] | None = None
        self._trend: Trend | None = None
        self._overlay: Overlay | None = None
        self._earlier: list[Reading | None] = []
        self._tasks: dict[Plot, Task] = {}
        self.indicator, self.kind = Choice(TRENDS), Choice(("Envelope", "Velocity", "Acceleration"))
        self.unit = Choice(FrequencyUnit, context.preferences.get("frequency_unit", ""))
        self.against = Picker(name="Earlier reading to compare with")
        self.against.setFixedWidth(172)
        self.trend, self.spectrum = Plot(context, self.indicator), Plot(context, self.kind)
        self.health, self.life = Plot(context), Plot(context)
        self.addTab(_stacked(self.trend, self.spectrum), "Trend")
        self.addTab(_stacked(self.health, self.life), "Life")
        self._corner = frame(row(label("Compare with", "caption"), self.against, self.unit, spacing=6))
        self.setCornerWidget(self._corner)
        self.indicator.changed.connect(self._draw_trend)
        self.trend.canvas.clicked.connect(self._trend_clicked)
        self.against.activated.connect(self._compare)
        self.kind.changed.connect(self._draw_spectrum)
        self.unit.changed.connect(self._draw_spectrum)
        self.currentChanged.connect(self._show_life)

    def show_reading(self, history: History | None, reading: Reading | None) -> None:
        shown = (history, reading) if history and reading else None
        if shown and shown == self._shown:
            return
        self._shown, self._trend = shown, Trend(*shown) if shown else None
        self.against.clear()
        if history and reading:
            alike = history.service_of(reading).like(reading)
            earlier = alike[: alike.index(reading)] if alike else []
            self._earlier = [*earlier[:1], *earlier[:0:-1][:_MOST_EARLIER], None]
            names = [words.moment_words(each.measurement.taken_at) for each in self._earlier if each]
            if earlier:
                names[0] = f"Baseline, {words.day(earlier[0].measurement.taken_at)}"
            self.against.addItems([*names, "Nothing"])
        self._draw_trend()
        self._compare()
        self._show_life()

    def _start(self, plot: Plot, job: Callable[[Progress], object] | None, done: Callable) -> None:
        self._worker.drop(self._tasks.pop(plot, None))
        plot.show_message()
        if job:
            self._tasks[plot] = self._worker.submit(job, done, lambda error: plot.show_message(str(error)))

    def _draw_trend(self) -> None:
        if self._trend:
            self.trend.show_chart(self._trend.chart(TRENDS[self.indicator.value]))
        else:
            self.trend.show_message()

    def _trend_clicked(self, x: float) -> None:
        if self._trend:
            self.reading_clicked.emit(self._trend.reading_at(x))

    def _compare(self) -> None:
        self._overlay = None
        job = self._shown and partial(overlay, *self._shown, self._earlier[self.against.currentIndex()])
        self._start(self.spectrum, job, self._compared)

    def _compared(self, spectra: Overlay) -> None:
        self._overlay = spectra
        self._draw_spectrum()

    def _draw_spectrum(self) -> None:
        if spectra := self._overlay:
            chart = getattr(spectra, self.kind.value.lower())
            self.spectrum.show_chart(in_unit(chart, FrequencyUnit(self.unit.value), spectra.shaft_hz))

    def _show_life(self) -> None:
        is_wanted = self.currentIndex() == 1
        self._corner.setEnabled(not is_wanted)
        self.life.show_message()
        job = partial(_life, *self._shown) if self._shown and is_wanted else None
        self._start(self.health, job, self._draw_life)

    def _draw_life(self, charts: tuple[Chart, Chart]) -> None:
        for plot, chart in zip((self.health, self.life), charts, strict=True):
            plot.show_chart(chart)


def _stacked(*plots: Plot) -> QWidget:
    """In equal shares, so that neither jumps while the other is empty."""
    layout = column()
    for plot in plots:
        layout.addWidget(plot, 1)
    return frame(layout)


def _life(history: History, reading: Reading, progress: Progress) -> tuple[Chart, Chart]:
    if not (run := history.run(history.service_of(reading))):
        raise BdxError("A forecast needs dated readings of the running machine.")
    charts = LifeCharts(forecast_for(history.point.machine, run)[0])
    return charts.health(len(run)), charts.remaining(len(run))
