"""The plant's points, worst first, with search and filters."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from typing import Any

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QStackedWidget, QStyledItemDelegate, QWidget

from bdx_desktop.charts import plant_wording as words
from bdx_desktop.charts import wording
from bdx_desktop.domain.plant import Machine
from bdx_desktop.domain.standing import Standing
from bdx_desktop.gui import style
from bdx_desktop.gui.plant.commands import Commands
from bdx_desktop.gui.plant.desk import PlantDesk
from bdx_desktop.gui.plant.tables import Column, Index, Table
from bdx_desktop.gui.widgets import STRETCH, ShortLabel, button, chip, column, frame, label, row

Scope = Machine | str | None
_LONG_AGO = datetime.min
_FILTERS: dict[str, Callable[[Standing], bool]] = {
    "All": lambda _: True,
    "Need action": lambda each: each.needs_action,
    "Got worse": lambda each: each.worse,
    "Overdue": lambda each: each.overdue_days(datetime.now()) > 0,
}
_TREND = 4


def _change_tone(standing: Standing) -> str:
    change, point = standing.change or 0.0, standing.point
    return "danger" if change >= point.danger_ratio else "warning" if change >= point.alert_ratio else ""


# Each column, and what puts its worst first.
_COLUMNS: tuple[tuple[Column, Callable[[Standing], Any]], ...] = (
    (
        Column("Machine and point", lambda each: f"{each.point.machine.name} · {each.point.name}"),
        lambda each: each.point.path.casefold(),
    ),
    (
        Column(
            "Verdict",
            lambda each: words.standing_words(each) + (" · worse" if each.worse else ""),
            290,
            lambda each: each.concern.tone,
            icon=True,
            tip=lambda each: each.judgement.reason if each.judgement else "",
        ),
        lambda _: 0,
    ),
    (
        Column(
            "Zone",
            lambda each: words.zone_words(each.zone, each.velocity_mm_s),
            96,
            lambda each: wording.ZONE_TONES[each.zone] if each.zone in ("C", "D") else "",
        ),
        lambda each: (-ord(each.zone or " "), -(each.velocity_mm_s or 0)),
    ),
    (
        Column("× baseline", lambda each: words.change_words(each.change), 80, _change_tone),
        lambda e: -(e.change or 0),
    ),
    (Column("RMS trend", lambda _: "", 96), lambda each: -(each.change or 0)),
    (
        Column("Life left", words.life_words, 78, tip=lambda each: each.life_note),
        lambda each: (each.rul_hours is None, each.rul_hours),
    ),
    (
        Column("Measured", lambda each: words.day(each.measured_at), 88),
        lambda each: each.measured_at or _LONG_AGO,
    ),
    (
        Column(
            "Next reading",
            lambda each: words.due_words(each, datetime.now()),
            122,
            lambda each: "warning" if each.overdue_days(datetime.now()) else "",
        ),
        lambda each: each.measure_by or _LONG_AGO,
    ),
)


class _Sparkline(QStyledItemDelegate):
    def __init__(self, table: Table) -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        """From zero to at least the alert level, so that a steady machine looks steady."""
        super().paint(painter, option, index)
        standing = self._table.items[index.row()]
        if len(values := standing.trend) < 2:
            return
        box, top = option.rect.adjusted(4, 5, -10, -5), max(*values, standing.point.alert_ratio * min(values))
        points = [
            QPointF(
                box.left() + box.width() * i / (len(values) - 1), box.bottom() - box.height() * value / top
            )
            for i, value in enumerate(values)
        ]
        ink = QColor(style.palette().inks[_change_tone(standing) or "trace"])
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(ink, 1.3))
        painter.drawPolyline(points)
        painter.setBrush(ink)
        painter.drawEllipse(points[-1], 1.6, 1.6)
        painter.restore()


class ListPage(QWidget):
    """`scope` is the area or machine that is chosen in the tree."""

    point_chosen = Signal(int)

    def __init__(self, desk: PlantDesk, commands: Commands) -> None:
        super().__init__()
        self._desk = desk
        self.scope: Scope = None
        self.title, self._facts = ShortLabel(role="title"), ShortLabel(role="caption")
        self.simulated = label("Simulated", "pill", "warning")
        self.simulated.setToolTip(wording.SIMULATED)
        self.search = QLineEdit(placeholderText="Search areas, machines and points", clearButtonEnabled=True)
        self.search.setFixedWidth(280)
        self.filters = {name: chip(name) for name in _FILTERS}
        self.filters["All"].setChecked(True)
        group = QButtonGroup(self)
        for each in self.filters.values():
            group.addButton(each)
        self.table = Table("Points, worst first", [each for each, _ in _COLUMNS], 32)
        self.table.setItemDelegateForColumn(_TREND, _Sparkline(self.table))
        header = self.table.horizontalHeader()
        header.setSortIndicator(1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        self._machine_tools = frame(
            row(
                button("Add a point…", lambda: commands.add_point(self._machine)),
                button("Machine settings…", lambda: commands.edit_machine(self._machine)),
                button("Delete…", lambda: commands.delete_machine(self._machine)),
            )
        )
        self._exports = frame(
            row(
                button("Export CSV…", lambda: commands.export_list(self.shown)),
                button("Route report…", lambda: commands.route_report(self.shown), "primary", "report"),
            )
        )
        self.message = label(role="muted")
        self._starters = frame(
            row(
                button("Import readings…", commands.ask_for_folder, "primary", "open"),
                button("Import a machine list…", commands.import_machine_list),
                button("Add a machine…", lambda: commands.edit_machine(None)),
            )
        )
        self._body = QStackedWidget()
        self._body.addWidget(self.table)
        empty = (row(STRETCH, each, STRETCH) for each in (self.message, self._starters))
        self._body.addWidget(frame(column(STRETCH, *empty, STRETCH, spacing=14), "card"))
        names = column(row(self.title, self.simulated, STRETCH), self._facts, spacing=0)
        top = row(names, self._machine_tools, self._exports)
        top.setStretch(0, 1)
        tools = row(self.search, *self.filters.values(), STRETCH, button("Refresh", desk.refresh, "link"))
        self.setLayout(column(top, tools, self._body))
        self.search.textChanged.connect(self.refresh)
        group.buttonClicked.connect(self.refresh)
        header.sortIndicatorChanged.connect(self.refresh)
        self.table.activated.connect(self._choose)
        self.table.clicked.connect(self._choose)

    @property
    def shown(self) -> list[Standing]:
        """What the search and filters leave, worst first."""
        wanted = next(_FILTERS[name] for name, each in self.filters.items() if each.isChecked())
        return [each for each in self._found if wanted(each)]

    def refresh(self) -> None:
        desk, scope, found = self._desk, self.scope, self._found
        name = desk.plant.name if desk.plant else ""
        self.title.setText(scope.name if isinstance(scope, Machine) else scope or desk.opening or name)
        self.simulated.setVisible(desk.simulated and not desk.opening)
        self._machine_tools.setVisible(isinstance(scope, Machine))
        self._facts.setText(self._describe(found))
        for title, each in self.filters.items():
            each.setText(f" {title}  {sum(map(_FILTERS[title], found)):,} ")
        header = self.table.horizontalHeader()
        rows = sorted(self.shown, key=_COLUMNS[header.sortIndicatorSection()][1])
        is_reversed = header.sortIndicatorOrder() is Qt.SortOrder.DescendingOrder
        self.table.show_items(rows[::-1] if is_reversed else rows, lambda each: each.point.id)
        self._exports.setEnabled(bool(rows))
        self._body.setCurrentIndex(int(not rows or bool(desk.opening)))
        is_new = not (desk.standings or desk.opening or scope)
        self._starters.setVisible(is_new)
        if desk.opening:
            self.message.setText(f"Opening {desk.opening}…")
        else:
            self.message.setText(
                "Drop a folder of readings here, or start with the machines." if is_new else "No points."
            )

    @property
    def _machine(self) -> Machine:
        assert isinstance(self.scope, Machine)
        return self.scope

    @property
    def _found(self) -> list[Standing]:
        scope, search = self.scope, self.search.text()
        return [
            each
            for each in self._desk.standings
            if (scope is None or scope in (each.point.machine.area, each.point.machine))
            and each.point.matches(search)
        ]

    def _describe(self, found: list[Standing]) -> str:
        facts = [
            words.counted(len(found), "point"),
            words.counted(sum(each.measurements for each in found), "reading"),
        ]
        if isinstance(machine := self.scope, Machine):
            speed = "" if machine.shaft_rpm is None else f"{machine.shaft_rpm:g} rpm"
            facts += [speed, machine.machine_class.name if machine.machine_class else "", machine.note]
        return "" if self._desk.opening else "  ·  ".join(filter(None, facts))

    def _choose(self, index: Index) -> None:
        self.point_chosen.emit(self.table.items[index.row()].point.id)
