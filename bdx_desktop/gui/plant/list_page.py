"""The plant's points, worst first, with search and filters."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QStackedWidget, QWidget

from bdx_desktop.charts import plant_wording as words
from bdx_desktop.charts import wording
from bdx_desktop.domain.plant import Machine
from bdx_desktop.domain.standing import Standing
from bdx_desktop.gui.plant.commands import Commands
from bdx_desktop.gui.plant.desk import PlantDesk
from bdx_desktop.gui.plant.list_columns import COLUMNS, TREND, Sparkline
from bdx_desktop.gui.plant.tables import Index, Table
from bdx_desktop.gui.widgets import STRETCH, ShortLabel, button, chip, column, frame, label, row

Scope = Machine | str | None
_FILTERS: dict[str, Callable[[Standing], bool]] = {
    "All": lambda _: True,
    "Need action": lambda each: each.needs_action,
    "Got worse": lambda each: each.worse,
    "Overdue": lambda each: each.overdue_days(datetime.now()) > 0,
}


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
        self.search.setMaximumWidth(280)
        self.filters = {name: chip(name) for name in _FILTERS}
        self.filters["All"].setChecked(True)
        group = QButtonGroup(self)
        for each in self.filters.values():
            group.addButton(each)
        self.table = Table("Points, worst first", [each for each, _ in COLUMNS], 32)
        self.table.setItemDelegateForColumn(TREND, Sparkline(self.table))
        header = self.table.horizontalHeader()
        header.setSortIndicator(1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        self._machine_tools = frame(
            row(
                button("Add a point…", lambda: commands.add_point(self._machine)),
                button("Machine settings…", lambda: commands.edit_machine(self._machine)),
                button("Delete the machine…", lambda: commands.delete_machine(self._machine)),
                STRETCH,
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
        top = row(names, self._exports)
        top.setStretch(0, 1)
        tools = row(self.search, *self.filters.values(), STRETCH, button("Refresh", desk.refresh, "link"))
        tools.setStretch(0, 4)
        self._tools = frame(tools)
        self.setLayout(column(top, self._machine_tools, self._tools, self._body))
        self.search.textChanged.connect(self.refresh)
        group.buttonClicked.connect(self.refresh)
        header.sortIndicatorChanged.connect(self.refresh)
        self.table.activated.connect(self._choose)
        self.table.clicked.connect(self._choose)

    @property
    def shown(self) -> list[Standing]:
        """What the search and filters leave, worst first."""
        return self._filtered(self._found)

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
        rows = sorted(self._filtered(found), key=COLUMNS[header.sortIndicatorSection()][1])
        is_reversed = header.sortIndicatorOrder() is Qt.SortOrder.DescendingOrder
        self.table.show_items(rows[::-1] if is_reversed else rows, lambda each: each.point.id)
        self._exports.setEnabled(bool(rows))
        self._body.setCurrentIndex(int(not rows or bool(desk.opening)))
        is_new = not (desk.standings or desk.opening or scope)
        self._starters.setVisible(is_new)
        self._tools.setVisible(not is_new)
        if desk.opening:
            self.message.setText(f"Opening {desk.opening}…")
        else:
            start = "Drop a folder of readings here, or start with the machines."
            self.message.setText(
                start if is_new else "No point matches." if found or self.search.text() else "No points."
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
            and (not search or each.point.matches(search))
        ]

    def _filtered(self, found: list[Standing]) -> list[Standing]:
        wanted = next(_FILTERS[name] for name, each in self.filters.items() if each.isChecked())
        return [each for each in found if wanted(each)]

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
