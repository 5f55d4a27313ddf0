"""Areas, machines and points, each with the status of the worst point below it."""

from __future__ import annotations

from collections import defaultdict

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from bdx_desktop.domain.standing import Concern, Standing
from bdx_desktop.gui import style
from bdx_desktop.gui.plant.desk import PlantDesk
from bdx_desktop.gui.widgets import plain_tip

# ("plant", 0), ("area", its name), ("machine", its id) or ("point", its id).
Key = tuple[str, int | str]
PLANT: Key = ("plant", 0)
_KEY = Qt.ItemDataRole.UserRole
_WORDS = dict(zip(Concern, ("OK", "Unsure", "Raised", "Early", "High", "Fault", "Urgent"), strict=True))


class PlantTree(QTreeWidget):
    """A machine's points are added when it is opened, which keeps a large plant quick."""

    chosen = Signal()

    def __init__(self, desk: PlantDesk) -> None:
        super().__init__()
        self._desk, self._colours = desk, style.palette()
        self._items: dict[Key, QTreeWidgetItem] = {}
        self._points: dict[int, list[Standing]] = {}
        self._shown: object = None
        self.setAccessibleName("Plant")
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setIndentation(12)
        self.setUniformRowHeights(True)
        self.setRootIsDecorated(False)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().resizeSection(1, 52)
        self.itemExpanded.connect(self._fill)
        self.currentItemChanged.connect(self.chosen)

    @property
    def key(self) -> Key:
        return _key_of(self.currentItem()) if self.currentItem() else PLANT

    def select(self, key: Key) -> None:
        """A key that is gone selects the plant."""
        for standing in self._desk.standings if key[0] == "point" else ():
            if standing.point.id == key[1]:
                self._fill(self._items["machine", standing.point.machine.id])
        self.setCurrentItem(self._items.get(key) or self._items[PLANT])

    def refresh(self) -> None:
        desk, key, position = self._desk, self.key, self.verticalScrollBar().value()
        points = [(s.point.id, s.point.name, s.concern, s.judgement is None) for s in desk.standings]
        shown = self._colours, [(each.id, each.area, each.name) for each in desk.machines], points
        if shown == self._shown:
            return
        self._shown = shown
        expanded = {each: item.isExpanded() for each, item in self._items.items()}
        self._points, areas = defaultdict(list), defaultdict(list)
        for standing in desk.standings:
            self._points[standing.point.machine.id].append(standing)
            areas[standing.point.machine.area].append(standing)
        self.blockSignals(True)
        self.clear()
        self._items = {}
        root = self._add(self, PLANT, "Whole plant", desk.standings)
        for machine in sorted(desk.machines, key=lambda each: (each.area.casefold(), each.name.casefold())):
            parent = self._items.get(("area", machine.area)) if machine.area else root
            parent = parent or self._add(root, ("area", machine.area), machine.area, areas[machine.area])
            item = self._add(parent, ("machine", machine.id), machine.name, self._points[machine.id])
            if self._points[machine.id]:
                item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        for each, item in list(self._items.items()):
            if expanded.get(each, each[0] != "machine"):
                self._fill(item)
                item.setExpanded(True)
        self.select(key)
        self.verticalScrollBar().setValue(position)
        self.blockSignals(False)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._colours is not style.palette():
            self._colours = style.palette()
            self.refresh()

    def _fill(self, item: QTreeWidgetItem) -> None:
        kind, machine_id = _key_of(item)
        if kind == "machine" and not item.childCount():
            for standing in sorted(
                self._points[int(machine_id)], key=lambda each: each.point.name.casefold()
            ):
                self._add(item, ("point", standing.point.id), standing.point.name, [standing])

    def _add(
        self, parent: QTreeWidget | QTreeWidgetItem, key: Key, name: str, below: list[Standing]
    ) -> QTreeWidgetItem:
        """`below` is worst first."""
        concern = below[0].concern if below else Concern.UNKNOWN
        is_new = concern is Concern.UNKNOWN and not (below and below[0].judgement)
        item = self._items[key] = QTreeWidgetItem(parent, [name, "New" if is_new else _WORDS[concern]])
        ink = self._colours.inks[concern.tone]
        item.setData(0, _KEY, key)
        item.setToolTip(0, plain_tip(name))
        item.setIcon(0, style.icon(concern.tone, ink))
        item.setForeground(1, QColor(ink))
        return item


def _key_of(item: QTreeWidgetItem) -> Key:
    kind, value = item.data(0, _KEY)
    return kind, value
