"""One point: how it stands, its readings, its trends, and a spectrum over an earlier one."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QSplitter, QTabWidget, QWidget

from bdx_desktop.charts import plant_wording as words
from bdx_desktop.charts import wording
from bdx_desktop.charts.chart import Chart
from bdx_desktop.charts.frequency import FrequencyUnit, in_unit
from bdx_desktop.charts.life_charts import LifeCharts
from bdx_desktop.charts.plant_charts import TRENDS, Overlay, Trend, overlay
from bdx_desktop.domain.errors import BdxError
from bdx_desktop.domain.plant import Replacement
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.standing import Standing
from bdx_desktop.gui.plant.commands import Commands
from bdx_desktop.gui.plant.desk import PlantDesk
from bdx_desktop.gui.plant.tables import Column, Table
from bdx_desktop.gui.plot import Plot
from bdx_desktop.gui.verdict_card import figures
from bdx_desktop.gui.widgets import (
    STRETCH,
    Choice,
    IconLabel,
    Part,
    Picker,
    ShortLabel,
    button,
    card,
    clear,
    column,
    frame,
    label,
    row,
    scrolling,
)
from bdx_desktop.gui.worker import Task
from bdx_desktop.plant.file import Plant
from bdx_desktop.workflows.plant.history import Reading
from bdx_desktop.workflows.plant.runs import History, point_history
from bdx_desktop.workflows.plant.status import forecast_for

Event = Reading | Replacement
_MOST_EARLIER = 200


def _when(event: Event) -> str:
    return f"{event.measurement.taken_at if isinstance(event, Reading) else event.replaced_at:%Y-%m-%d %H:%M}"


def _what(event: Event) -> str:
    if isinstance(event, Replacement):
        return "Bearing replaced" + (" after failure" if event.failed else "")
    marks = ["overruled"] * bool(event.ruling) + ["note"] * bool(event.measurement.note)
    return " · ".join([words.finding_words(event.judgement), *marks])


def _why(event: Event, with_reason: bool = True) -> str:
    if isinstance(event, Replacement):
        return words.replacement_words(event)
    measurement = event.measurement
    undated = "" if measurement.dated else "Dated by when the file was saved."
    return " ".join(
        filter(
            None,
            (
                event.judgement.reason * with_reason,
                measurement.note,
                undated,
                f"From {measurement.file_name}.",
            ),
        )
    )


def _event_key(event: Event) -> tuple[type, int]:
    return type(event), event.measurement.id if isinstance(event, Reading) else event.id


class PointPage(QWidget):
    back_requested = Signal()

    def __init__(self, desk: PlantDesk, commands: Commands) -> None:
        super().__init__()
        self._desk, self._commands, context = desk, commands, desk.context
        self.standing: Standing | None = None
        self.history: History | None = None
        self._trend: Trend | None = None
        self._overlay: Overlay | None = None
        self._earlier: list[Reading | None] = []
        self._tasks: dict[str, Task] = {}
        self.title, self._facts, self.heading = ShortLabel(role="title"), ShortLabel(role="caption"), label()
        self._cards, self.detail = column(), label(role="caption", wrap=True)
        self._detail_card = card(self.detail)
        columns = Column("Taken", _when, 122), Column("Finding", _what, 0, _tone, icon=True, tip=_why)
        self.readings = Table("Readings", columns, 26)
        self.readings.horizontalHeader().hide()
        self.indicator, self.spectrum = Choice(TRENDS), Choice(("Envelope", "Velocity", "Acceleration"))
        self.unit = Choice(FrequencyUnit, context.preferences.get("frequency_unit", ""))
        self.against = Picker(name="Earlier reading to compare with")
        self.against.setFixedWidth(190)
        self.trend_plot, self.spectrum_plot = Plot(context, self.indicator), Plot(context, self.spectrum)
        self.health_plot, self.life_plot = Plot(context), Plot(context)
        self.tabs = QTabWidget()
        self.tabs.addTab(frame(column(self.trend_plot, self.spectrum_plot)), "Trend and spectrum")
        self.tabs.addTab(frame(column(self.health_plot, self.life_plot)), "Life")
        self._corner = frame(row(label("Compare with", "caption"), self.against, self.unit, spacing=6))
        self.tabs.setCornerWidget(self._corner)
        self.reading_buttons = [
            button(text, partial(self._on_reading, run), "link")
            for text, run in (
                ("Open", commands.open_reading),
                ("Edit…", commands.edit_reading),
                ("Export…", commands.export_reading),
            )
        ]
        self.delete_button = button("Delete…", self._delete_event, "link")
        self.overrule_button = button("Overrule…", partial(self._on_reading, commands.overrule))
        self.setLayout(column(self._header(), self._body()))
        self.readings.selectionModel().selectionChanged.connect(self._show_reading)
        self.readings.activated.connect(partial(self._on_reading, commands.open_reading))
        self.indicator.changed.connect(self._draw_trend)
        self.trend_plot.canvas.clicked.connect(self._trend_clicked)
        self.against.activated.connect(self._compare)
        self.spectrum.changed.connect(self._draw_spectrum)
        self.unit.changed.connect(self._draw_spectrum)
        self.tabs.currentChanged.connect(self._show_life)

    @property
    def reading(self) -> Reading | None:
        return next((each for each in self.readings.selected if isinstance(each, Reading)), None)

    def show_point(self, standing: Standing) -> None:
        before, self.standing, point = self.standing, standing, standing.point
        if before == standing and before.point.revision == point.revision and self._is_loaded:
            return
        if before is None or before.point.id != point.id or not self._is_loaded:
            self.history = None
            self.readings.show_items(())
            self._show_reading()
        self._desk.context.subject = point.path.replace("/", " ")
        self.title.setText(f"{point.machine.name} · {point.name}")
        bearing, rpm = point.settings.bearing, point.defaults.shaft_rpm
        facts = [point.machine.area, point.direction, bearing.name if bearing else "no bearing set"]
        facts += ["" if rpm is None else f"{rpm:g} rpm", words.counted(standing.measurements, "reading")]
        self._facts.setText("  ·  ".join(filter(None, [*facts, wording.SIMULATED * self._desk.simulated])))
        clear(self._cards)
        self._cards.addWidget(self._finding(standing))
        self._start("history", partial(_history, self._desk.file, point.id), self._show_history)

    @property
    def _is_loaded(self) -> bool:
        return self.history is not None and self.history.plant == self._desk.plant

    def _header(self) -> Part:
        commands, more = self._commands, button("More", lambda: None)
        menu = QMenu(more)
        for text, run in (
            ("Analyse its readings again", commands.analyse_again),
            ("Delete this point…", commands.delete_point),
        ):
            menu.addAction(text, partial(self._on_point, run))
        more.setMenu(menu)
        self.replaced_button = button("Bearing replaced…", partial(self._on_point, commands.bearing_replaced))
        self.settings_button = button("Settings…", partial(self._on_point, commands.edit_point))
        header = row(
            button("‹ List", self.back_requested.emit, "link"),
            column(self.title, self._facts, spacing=0),
            self.overrule_button,
            self.replaced_button,
            self.settings_button,
            more,
        )
        header.setStretch(1, 1)
        return header

    def _body(self) -> QWidget:
        tools = row(
            label("Readings", "strong"), STRETCH, *self.reading_buttons, self.delete_button, spacing=2
        )
        left = QSplitter(Qt.Orientation.Vertical, handleWidth=6, childrenCollapsible=False)
        left.addWidget(scrolling(frame(column(self._cards, self._detail_card, STRETCH))))
        left.addWidget(frame(column(tools, self.readings, spacing=2)))
        left.setSizes([385, 215])
        left.setMinimumWidth(320)
        body = QSplitter(handleWidth=10, childrenCollapsible=False)
        body.addWidget(left)
        body.addWidget(self.tabs)
        body.setStretchFactor(1, 1)
        body.setSizes([385, 700])
        return body

    def _finding(self, standing: Standing) -> QWidget:
        tone, judgement = standing.concern.tone, standing.judgement
        self.heading = label(words.standing_words(standing), "title", tone, wrap=True)
        parts: list[Part] = [row(IconLabel(tone, tone, 24), self.heading, spacing=10)]
        if judgement is None:
            return card(*parts, label("Import a reading to set its baseline.", wrap=True), tone=tone)
        facts = [
            ("Act by", words.day(standing.act_by)),
            ("Next reading", words.due_words(standing, datetime.now())),
            ("Zone", words.zone_words(standing.zone, standing.velocity_mm_s)),
            ("RMS over baseline", words.change_words(standing.change)),
            ("Confidence", words.basis_words(standing)),
            ("Remaining life", words.life_words(standing)),
        ]
        parts += [label(judgement.reason, wrap=True), label(judgement.advice.action, "strong", wrap=True)]
        life = (
            standing.life_note if standing.rul_hours is None else f"{words.life_words(standing, True)} left."
        )
        return card(
            *parts,
            figures(facts, 2),
            label(life and f"Life: {life}", "caption", wrap=True),
            tone=tone,
        )

    def _start(
        self, purpose: str, job: Callable[[Progress], object], done: Callable, plot: Plot | None = None
    ) -> None:
        def failed(error: BdxError) -> None:
            (plot or self.trend_plot).show_message(str(error))

        worker = self._desk.context.workers.plots
        worker.drop(self._tasks.get(purpose))
        self._tasks[purpose] = worker.submit(job, done, failed)

    def _show_history(self, history: History) -> None:
        follows_latest = self.readings.selected_rows in ([], [0])
        self.history = history
        events = [each for s in history.services for each in (*s.readings, s.replacement) if each]
        self.readings.show_items(events[::-1], _event_key)
        if follows_latest or not self.readings.selected:
            self.readings.selectRow(
                next((i for i, each in enumerate(events[::-1]) if isinstance(each, Reading)), 0)
            )
        self._show_reading()

    def _show_reading(self) -> None:
        history, reading = self.history, self.reading
        for each in (*self.reading_buttons, self.overrule_button):
            each.setEnabled(reading is not None)
        self.delete_button.setEnabled(bool(self.readings.selected))
        self.against.clear()
        is_shown_above = self.standing and reading and reading.measurement.id == self.standing.measurement_id
        details = [f"{_when(each)}: {_why(each, not is_shown_above)}" for each in self.readings.selected]
        self.detail.setText("".join(details))
        self._detail_card.setVisible(bool(details))
        self._trend = Trend(history, reading) if history and reading else None
        self._earlier = []
        if history and reading:
            alike = history.service_of(reading).like(reading)
            earlier = alike[: alike.index(reading)] if alike else []
            self._earlier = [*earlier[:1], *earlier[:0:-1][:_MOST_EARLIER], None]
            self.against.addItems([_when(each) if each else "Nothing" for each in self._earlier])
            if earlier:
                self.against.setItemText(0, f"Baseline, {words.day(earlier[0].measurement.taken_at)}")
        self._draw_trend()
        self._compare()
        self._show_life()

    def _draw_trend(self) -> None:
        if self._trend:
            self.trend_plot.show_chart(self._trend.chart(TRENDS[self.indicator.value]))
        else:
            self.trend_plot.show_message()

    def _trend_clicked(self, x: float) -> None:
        if self._trend:
            self.readings.selectRow(self.readings.items.index(self._trend.reading_at(x)))

    def _compare(self) -> None:
        self._desk.context.workers.plots.drop(self._tasks.get("overlay"))
        self._overlay = None
        self.spectrum_plot.show_message()
        if (history := self.history) and (reading := self.reading):
            earlier = self._earlier[self.against.currentIndex()]
            self._start(
                "overlay", lambda _: overlay(history, reading, earlier), self._compared, self.spectrum_plot
            )

    def _compared(self, spectra: Overlay) -> None:
        self._overlay = spectra
        self._draw_spectrum()

    def _draw_spectrum(self) -> None:
        if spectra := self._overlay:
            chart = getattr(spectra, self.spectrum.value.lower())
            self.spectrum_plot.show_chart(in_unit(chart, FrequencyUnit(self.unit.value), spectra.shaft_hz))

    def _show_life(self) -> None:
        self._desk.context.workers.plots.drop(self._tasks.get("life"))
        self._corner.setEnabled(self.tabs.currentIndex() == 0)
        for plot in (self.health_plot, self.life_plot):
            plot.show_message()
        if self.tabs.currentIndex() == 1 and self.history and self.reading:
            self._start("life", partial(_life, self.history, self.reading), self._draw_life, self.health_plot)

    def _draw_life(self, charts: tuple[Chart, Chart]) -> None:
        for plot, chart in zip((self.health_plot, self.life_plot), charts, strict=True):
            plot.show_chart(chart)

    def _on_point(self, run: Callable) -> None:
        if self.standing:
            run(self.standing.point)

    def _on_reading(self, run: Callable[[Reading], object], *_: object) -> None:
        if self.reading:
            run(self.reading)

    def _delete_event(self) -> None:
        if self.standing and self.readings.selected:
            self._commands.delete_event(self.standing.point, self.readings.selected[0])


def _tone(event: Event) -> str:
    return event.concern.tone if isinstance(event, Reading) else ""


def _history(plant: Plant, point_id: int, progress: Progress) -> History:
    return point_history(plant, point_id)


def _life(history: History, reading: Reading, progress: Progress) -> tuple[Chart, Chart]:
    if not (run := history.run(history.service_of(reading))):
        raise BdxError("A forecast needs dated readings of the running machine.")
    charts = LifeCharts(forecast_for(history.point.machine, run)[0])
    return charts.health(len(run)), charts.remaining(len(run))
