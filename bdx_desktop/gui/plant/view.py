"""The Plant view: the tree on the left, and the list or one point on the right."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QStackedWidget

from bdx_desktop.charts.plant_wording import counted
from bdx_desktop.domain.errors import BdxError
from bdx_desktop.domain.plant import Target
from bdx_desktop.gui.plant.alerts import AlertStrip
from bdx_desktop.gui.plant.case_dialogs import Notice
from bdx_desktop.gui.plant.commands import Commands
from bdx_desktop.gui.plant.desk import PlantDesk
from bdx_desktop.gui.plant.list_page import ListPage
from bdx_desktop.gui.plant.point_page import PointPage
from bdx_desktop.gui.plant.tree import PLANT, Key, PlantTree
from bdx_desktop.gui.widgets import ShortLabel, button, column, frame, label

if TYPE_CHECKING:
    from bdx_desktop.workflows.plant.watching import News

_ROOM_FOR_ALL = 1280
_SPARE_MOMENT_MS = 150
_KEPT_PROBLEMS = 500


class PlantView(QSplitter):
    wanted = Signal()

    def __init__(self, desk: PlantDesk) -> None:
        super().__init__(handleWidth=1)
        self._desk, self._plant = desk, desk.plant
        self._list_key: Key = PLANT
        self._arrived = 0
        self._problems: list[str] = []
        self.commands, self.tree, self.alerts = Commands(desk, self), PlantTree(desk), AlertStrip(self.reveal)
        self.list_page = ListPage(desk, self.commands)
        self.watching, self.trouble = (
            ShortLabel(role="caption"),
            label(tone="danger", role="caption", wrap=True),
        )
        self.problems_button = button("", self._show_problems, "link")
        stop = button("Stop watching", lambda: desk.set_watch(None), "link")
        self._watch_box = frame(column(self.watching, self.problems_button, stop, spacing=0))
        self._pages = QStackedWidget()
        self._pages.addWidget(self.list_page)
        self._pages.currentChanged.connect(self._make_room)
        self._pages.setMinimumWidth(640)
        self._pages.setContentsMargins(12, 8, 12, 8)
        tools = (
            button("Import readings…", self.commands.ask_for_folder, icon="open"),
            button("Add a machine…", lambda: self.commands.edit_machine(None)),
        )
        self._sidebar = frame(
            column(*tools, self.tree, self.trouble, self._watch_box, margins=(8, 12)), "sidebar"
        )
        self._sidebar.setMinimumWidth(160)
        self.addWidget(self._sidebar)
        self.addWidget(self._pages)
        self.setCollapsible(1, False)
        self.setStretchFactor(1, 1)
        self.setSizes([230, 1136])
        self.restoreState(desk.context.preferences.get_state("plant_layout"))
        self.splitterMoved.connect(self._remember)
        desk.changed.connect(self._refresh)
        desk.watched.connect(self._tell)
        self.tree.chosen.connect(self._show_chosen)
        self.list_page.point_chosen.connect(self.show_point)
        self._refresh()
        QTimer.singleShot(_SPARE_MOMENT_MS, self, self._build_ahead)

    @cached_property
    def point_page(self) -> PointPage:
        page = PointPage(self._desk, self.commands)
        page.back_requested.connect(lambda: self.tree.select(self._list_key))
        self._pages.addWidget(page)
        return page

    def show_point(self, point_id: int) -> None:
        self.tree.select(("point", point_id))

    def reveal(self, point_id: int) -> None:
        self.show_point(point_id)
        self.wanted.emit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._make_room()

    def _build_ahead(self) -> None:
        """Built at the first click, or beside a job, the point's page would stall the window."""
        if self._desk.context.workers.idle:
            self.point_page.ensurePolished()
        else:
            QTimer.singleShot(_SPARE_MOMENT_MS, self, self._build_ahead)

    def _make_room(self) -> None:
        """On a small screen a point needs the tree's room, and has its own way back to the list."""
        is_list = self._pages.currentWidget() is self.list_page
        self._sidebar.setVisible(is_list or self.width() >= _ROOM_FOR_ALL)

    def _remember(self) -> None:
        self._desk.context.preferences.set_state("plant_layout", self.saveState())

    def _refresh(self) -> None:
        desk = self._desk
        self.tree.refresh()
        if desk.plant != self._plant:
            self._plant, self._arrived, self._problems = desk.plant, 0, []
            self.alerts.dismiss()
            self.tree.select(PLANT)
        self._sidebar.setEnabled(desk.plant is not None and not desk.opening)
        self._show_watch()
        self._show_chosen()

    def _show_chosen(self) -> None:
        desk, (kind, value) = self._desk, self.tree.key
        standing = (
            next((each for each in desk.standings if each.point.id == value), None)
            if kind == "point"
            else None
        )
        self.commands.target = Target.of(standing.point) if standing else None
        if standing and not desk.opening:
            self.point_page.show_point(standing)
            self._pages.setCurrentWidget(self.point_page)
            return
        self._list_key = kind, value
        machine = next((each for each in desk.machines if ("machine", each.id) == self._list_key), None)
        self.list_page.scope = str(value) if kind == "area" else machine
        self.list_page.refresh()
        self._pages.setCurrentWidget(self.list_page)

    def _show_watch(self) -> None:
        watch = self._desk.watch
        self._watch_box.setVisible(watch is not None)
        self.watching.setText(f"Watching {watch.folder.name}: {self._arrived:,} new" if watch else "")
        self.problems_button.setText(f"{counted(len(self._problems), 'file')} not imported…")
        self.problems_button.setVisible(bool(self._problems))
        self.trouble.setText(self._desk.trouble)
        self.trouble.setVisible(bool(self._desk.trouble))

    def _tell(self, news: News) -> None:
        problems = [str(each.result) for each in news.outcomes if isinstance(each.result, BdxError)]
        self._arrived += len(news.outcomes) - len(problems)
        self._problems = (self._problems + problems)[-_KEPT_PROBLEMS:]
        self._show_watch()
        for standing in reversed(news.alerts):
            self.alerts.raise_for(standing)

    def _show_problems(self) -> None:
        Notice(
            "Watched folder",
            "These files were not imported. They are tried again each minute.",
            self._problems,
            self,
        ).open()
        self._problems = []
        self._show_watch()
