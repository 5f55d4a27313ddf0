"""A table of any objects that stays quick with many thousands of rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from bdx_desktop.gui import style
from bdx_desktop.gui.widgets import plain_tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_LEAST_ROOM = 180


@dataclass(frozen=True)
class Column:
    """A `width` of 0 takes the room that is left. With `icon`, the tone is shown by a shape too.

    Where the room is too little, the columns with the highest `spare` are hidden first.
    """

    title: str
    text: Callable[[Any], str]
    width: int = 0
    tone: Callable[[Any], str] = lambda _: ""
    icon: bool = False
    tip: Callable[[Any], str] | None = None
    spare: int = 0


class _Rows(QAbstractTableModel):
    def __init__(self, columns: Sequence[Column], parent: QTableView) -> None:
        super().__init__(parent)
        self.columns = columns
        self.items: Sequence[Any] = ()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.items)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        is_title = orientation is Qt.Orientation.Horizontal and role == Role.DisplayRole
        return self.columns[section].title if is_title else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        item, column = self.items[index.row()], self.columns[index.column()]
        if role == Role.DisplayRole:
            return column.text(item)
        if role == Role.ToolTipRole:
            return plain_tip((column.tip or column.text)(item))
        if role == Role.ForegroundRole and (tone := column.tone(item)):
            return QColor(style.palette().inks[tone])
        if role == Role.DecorationRole and column.icon and (tone := column.tone(item)):
            return style.icon(tone, style.palette().inks[tone])
        return None


class Table(QTableView):
    def __init__(
        self, name: str, columns: Sequence[Column], row_height: int = 28, many: bool = False
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._rows = _Rows(columns, self)
        self.setModel(self._rows)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        modes = QAbstractItemView.SelectionMode
        self.setSelectionMode(modes.ExtendedSelection if many else modes.SingleSelection)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(row_height)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setMinimumSectionSize(40)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        for number, column in enumerate(columns):
            if column.width:
                header.resizeSection(number, column.width)
            else:
                header.setSectionResizeMode(number, QHeaderView.ResizeMode.Stretch)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        columns = self._rows.columns
        lacking = _LEAST_ROOM + sum(each.width for each in columns) - self.width()
        for number in sorted(range(len(columns)), key=lambda number: -columns[number].spare):
            self.setColumnHidden(number, lacking > 0 and columns[number].spare > 0)
            lacking -= columns[number].width

    @property
    def items(self) -> Sequence[Any]:
        return self._rows.items

    @property
    def selected_rows(self) -> list[int]:
        selection = self.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))
        return sorted({row for span in spans for row in range(span.top(), span.bottom() + 1)})

    @property
    def selected(self) -> list[Any]:
        return [self.items[row] for row in self.selected_rows]

    def show_items(self, items: Sequence[Any], key: Callable[[Any], object] = id) -> None:
        """The scroll position stays, and so does the selection, by `key`."""
        position, chosen = self.verticalScrollBar().value(), [key(each) for each in self.selected[:1]]
        self._rows.beginResetModel()
        self._rows.items = items
        self._rows.endResetModel()
        for row in islice((i for i, each in enumerate(items) if key(each) in chosen), len(chosen)):
            self.selectRow(row)
        self.verticalScrollBar().setValue(position)
