"""A table of any objects that stays quick with many thousands of rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QPaintEvent, QResizeEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from bdx_desktop.gui import style
from bdx_desktop.gui.widgets import plain_tip

Index = QModelIndex | QPersistentModelIndex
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


class Table(QTableView):
    """Rows are filled in as they come into view. A model in Python would stall each painting during a job."""

    def __init__(
        self, name: str, columns: Sequence[Column], row_height: int = 28, many: bool = False
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.items: Sequence[Any] = ()
        self._columns, self._colours = columns, style.palette()
        self._filled: set[int] = set()
        self._cells = QStandardItemModel(self)
        self._cells.setHorizontalHeaderLabels([each.title for each in columns])
        self.setModel(self._cells)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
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
        columns = self._columns
        lacking = _LEAST_ROOM + sum(each.width for each in columns) - self.width()
        for number in sorted(range(len(columns)), key=lambda number: -columns[number].spare):
            self.setColumnHidden(number, lacking > 0 and columns[number].spare > 0)
            lacking -= columns[number].width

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
        self.selectionModel().reset()
        self.items = items
        self._filled.clear()
        self._cells.setRowCount(0)
        self._cells.setRowCount(len(items))
        for row in islice((i for i, each in enumerate(items) if key(each) in chosen), len(chosen)):
            self.selectRow(row)
        self.verticalScrollBar().setValue(position)
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._colours is not style.palette():
            self._colours = style.palette()
            self._filled.clear()
        first = max(self.rowAt(0), 0)
        count = self.viewport().height() // self.verticalHeader().defaultSectionSize() + 2
        with QSignalBlocker(self._cells):
            for row in set(range(first, min(first + count, len(self.items)))) - self._filled:
                self._filled.add(row)
                for number, column in enumerate(self._columns):
                    self._cells.setItem(row, number, self._cell(column, self.items[row]))
        super().paintEvent(event)

    def _cell(self, column: Column, item: Any) -> QStandardItem:
        cell = QStandardItem(column.text(item))
        cell.setToolTip(plain_tip((column.tip or column.text)(item)))
        if tone := column.tone(item):
            cell.setForeground(QColor(self._colours.inks[tone]))
            if column.icon:
                cell.setIcon(style.icon(tone, self._colours.inks[tone]))
        return cell
