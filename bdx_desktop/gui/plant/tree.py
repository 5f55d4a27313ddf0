"""Areas, machines and points, each with the status of the worst point below it."""

from __future__ import annotations

from collections import defaultdict

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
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
        self._below: dict[Key, list[Standing]] = defaultdict(list)
        self._statuses: dict[Key, Concern | None] = {}
        self._outline: object = None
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
        for standing in self._below[key] if key[0] == "point" else ():
            self._fill(self._items["machine", standing.point.machine.id])
        self.setCurrentItem(self._items.get(key) or self._items[PLANT])

    def refresh(self) -> None:
        desk, self._below = self._desk, defaultdict(list)
        for standing in desk.standings:
            point = standing.point
            for key in (
                PLANT,
                ("area", point.machine.area),
                ("machine", point.machine.id),
                ("point", point.id),
            ):
                self._below[key].append(standing)
        outline = (
            [(each.id, each.area, each.name) for each in desk.machines],
            {each.point.id: each.point.name for each in desk.standings},
        )
        if outline != self._outline:
            self._outline = outline
            self._rebuild()
        for key in self._items:
            self._show_status(key)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.StyleChange and self._colours is not style.palette():
            self._colours = style.palette()
            self._statuses.clear()
            self.refresh()

    def _rebuild(self) -> None:
        key, position = self.key, self.verticalScrollBar().value()
        expanded = {each: item.isExpanded() for each, item in self._items.items()}
        with QSignalBlocker(self):
            self.clear()
            self._items, self._statuses = {}, {}
            root = self._add(None, PLANT, "Whole plant")
            for machine in sorted(self._desk.machines, key=lambda e: (e.area.casefold(), e.name.casefold())):
                parent = self._items.get(("area", machine.area)) if machine.area else root
                parent = parent or self._add(root, ("area", machine.area), machine.area)
                item = self._add(parent, ("machine", machine.id), machine.name)
                if self._below["machine", machine.id]:
                    item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
            self.addTopLevelItem(root)
            for each, item in list(self._items.items()):
                if expanded.get(each, each[0] != "machine"):
                    self._fill(item)
                    item.setExpanded(True)
            self.select(key)
            self.verticalScrollBar().setValue(position)

    def _fill(self, item: QTreeWidgetItem) -> None:
        if (key := _key_of(item))[0] == "machine" and not item.childCount():
            for point in sorted((each.point for each in self._below[key]), key=lambda e: e.name.casefold()):
                self._add(item, ("point", point.id), point.name)

    def _add(self, parent: QTreeWidgetItem | None, key: Key, name: str) -> QTreeWidgetItem:
        item = self._items[key] = QTreeWidgetItem(parent, [name]) if parent else QTreeWidgetItem([name])
        item.setData(0, _KEY, f"{key[0]} {key[1]}")
        item.setToolTip(0, plain_tip(name))
        self._show_status(key)
        return item

    def _show_status(self, key: Key) -> None:
        worst = next(iter(self._below[key]), None)
        concern = worst.concern if worst and worst.judgement else None
        if key not in self._statuses or self._statuses[key] is not concern:
            self._statuses[key], item = concern, self._items[key]
            word, tone = ("New", "neutral") if concern is None else (_WORDS[concern], concern.tone)
            item.setText(1, word)
            item.setIcon(0, style.icon(tone, self._colours.inks[tone]))
            item.setForeground(1, QColor(self._colours.inks[tone]))


def _key_of(item: QTreeWidgetItem) -> Key:
    kind, _, value = item.data(0, _KEY).partition(" ")
    return kind, value if kind == "area" else int(value)
