"""One point: how it stands, its readings, and the plots of the one that is chosen."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QMenu, QSplitter, QWidget

from bdx_desktop.charts import plant_wording as words
from bdx_desktop.charts import wording
from bdx_desktop.domain.errors import BdxError
from bdx_desktop.domain.plant import Replacement
from bdx_desktop.domain.standing import Standing
from bdx_desktop.gui.plant.commands import Commands
from bdx_desktop.gui.plant.desk import PlantDesk
from bdx_desktop.gui.plant.jobs import after_painting
from bdx_desktop.gui.plant.point_plots import PointPlots
from bdx_desktop.gui.plant.tables import Column, Table
from bdx_desktop.gui.widgets import (
    STRETCH,
    IconLabel,
    Part,
    ShortLabel,
    button,
    card,
    clear,
    column,
    figures,
    frame,
    label,
    row,
    scrolling,
)
from bdx_desktop.gui.worker import Task
from bdx_desktop.workflows.plant.history import Reading
from bdx_desktop.workflows.plant.runs import History, point_history

Event = Reading | Replacement


def _when(event: Event) -> str:
    return words.moment_words(event.measurement.taken_at if isinstance(event, Reading) else event.replaced_at)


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
    parts = event.judgement.reason * with_reason, measurement.note, undated, f"From {measurement.file_name}."
    return " ".join(filter(None, parts))


def _event_key(event: Event) -> tuple[type, int]:
    return type(event), event.measurement.id if isinstance(event, Reading) else event.id


class PointPage(QWidget):
    back_requested = Signal()

    def __init__(self, desk: PlantDesk, commands: Commands) -> None:
        super().__init__()
        self._desk, self._commands = desk, commands
        self.standing: Standing | None = None
        self.history: History | None = None
        self._task: Task | None = None
        self._shown: object = None
        self.plots = PointPlots(desk.context)
        self.title, self._facts, self.heading = ShortLabel(role="title"), ShortLabel(role="caption"), label()
        self._cards, self.detail = column(), label(role="caption", wrap=True)
        self._detail_card = card(self.detail)
        columns = Column("Taken", _when, 122), Column("Finding", _what, 0, _tone, icon=True, tip=_why)
        self.readings = Table("Readings", columns, 26)
        self.readings.horizontalHeader().hide()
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
        self.plots.reading_clicked.connect(self._select)

    @property
    def reading(self) -> Reading | None:
        return next((each for each in self.readings.selected if isinstance(each, Reading)), None)

    def show_point(self, standing: Standing) -> None:
        before, self.standing, point = self.standing, standing, standing.point
        shown = standing, point.revision, f"{datetime.now():%Y-%m-%d %H}"
        if shown == self._shown and self._is_loaded:
            return
        self._shown = shown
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
        worker, job = self._desk.context.workers.plots, partial(point_history, self._desk.file, point.id)
        worker.drop(self._task)
        self._task = worker.submit(after_painting(job), self._show_history, self._show_failure)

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
        body.addWidget(self.plots)
        body.setStretchFactor(1, 1)
        body.setSizes([385, 700])
        return body

    def _finding(self, standing: Standing) -> QWidget:
        tone, judgement = standing.concern.tone, standing.judgement
        self.heading = label(words.standing_words(standing), "title", tone, wrap=True)
        parts: list[Part] = [row(IconLabel(tone, tone, 24), self.heading, spacing=10)]
        if judgement is None:
            return card(*parts, label("Import a reading to set its baseline.", wrap=True), tone=tone)
        today = datetime.now()
        facts = [
            ("Act by", words.day(standing.act_by)),
            ("Next reading", words.due_words(standing, today)),
            ("Life left", words.life_words(standing, today)),
            ("Confidence", words.basis_words(standing)),
            ("RMS over baseline", words.change_words(standing.change)),
            (
                f"Velocity, zone {standing.zone}" if standing.zone else "Velocity",
                words.velocity_words(standing.velocity_mm_s),
            ),
        ]
        life = standing.life_note
        if standing.life_ends:
            life = (
                f"Life left (80% interval): {words.life_words(standing, today, with_interval=True).lower()}."
            )
        parts += [label(judgement.advice.action, "strong", wrap=True), label(judgement.reason, wrap=True)]
        return card(*parts, figures(facts, 2), label(life, "caption", wrap=True), tone=tone)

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
        is_shown_above = self.standing and reading and reading.measurement.id == self.standing.measurement_id
        details = [f"{_when(each)}: {_why(each, not is_shown_above)}" for each in self.readings.selected]
        self.detail.setText("".join(details))
        self._detail_card.setVisible(bool(details))
        self.plots.show_reading(history, reading)

    def _select(self, reading: Reading) -> None:
        self.readings.selectRow(self.readings.items.index(reading))

    def _show_failure(self, error: BdxError) -> None:
        self.plots.trend.show_message(str(error))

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
