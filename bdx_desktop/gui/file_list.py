"""The open files, each with its status as an icon and in words."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from bdx_desktop.gui import style
from bdx_desktop.gui.documents import Document, Documents
from bdx_desktop.gui.histories import Histories, History
from bdx_desktop.gui.widgets import plain_tip

STATUS = Qt.ItemDataRole.UserRole
Listed = Document | History
Index = QModelIndex | QPersistentModelIndex


class _Row(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 50)

    def paint(self, painter: QPainter, option: Any, index: Index) -> None:
        colours, box = style.palette(), option.rect.adjusted(0, 1, 0, -1)
        icon, tone, words = index.data(STATUS)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        selected = option.state & QStyle.StateFlag.State_Selected
        if selected or option.state & QStyle.StateFlag.State_MouseOver:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.tint(colours.accent, 0.13 if selected else 0.06)))
            painter.drawRoundedRect(box, 6, 6)
        style.icon(icon, colours.inks[tone]).paint(painter, box.left() + 8, box.top() + 14, 20, 20)
        for text, font, ink, baseline, cut in (
            (index.data(), style.font(13, bold=True), colours.text, 21, Qt.TextElideMode.ElideMiddle),
            (words, style.font(12), colours.inks[tone], 38, Qt.TextElideMode.ElideRight),
        ):
            painter.setFont(font)
            painter.setPen(QColor(ink))
            fitted = painter.fontMetrics().elidedText(text, cut, box.width() - 42)
            painter.drawText(box.left() + 36, box.top() + baseline, fitted)
        painter.restore()


class FileList(QListWidget):
    chosen = Signal(object)
    selected = Signal()

    def __init__(self, *sources: Documents | Histories) -> None:
        super().__init__()
        self._listed: list[Listed] = []
        self.setAccessibleName("Open files")
        self.setItemDelegate(_Row(self))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.currentRowChanged.connect(self._announce)
        for source in sources:
            source.added.connect(self._add)
            source.changed.connect(self._update)
            source.removed.connect(self._remove)

    @property
    def current(self) -> Listed | None:
        return self._listed[self.currentRow()] if self.currentRow() >= 0 else None

    def select(self, document: Listed, bring_up: bool = True) -> None:
        self.setCurrentRow(self._listed.index(document))
        if bring_up:
            self.selected.emit()

    def step(self, rows: int) -> None:
        if self.count():
            self.setCurrentRow((self.currentRow() + rows) % self.count())

    def _announce(self) -> None:
        self.chosen.emit(self.current)

    def _add(self, document: Listed) -> None:
        self._listed.append(document)
        self.addItem(QListWidgetItem())
        self._update(document)

    def _update(self, document: Listed) -> None:
        item = self.item(self._listed.index(document))
        item.setData(STATUS, document.status)
        item.setText(document.name)
        item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{document.name}: {document.status[2]}")
        item.setToolTip(plain_tip(f"{document.path or document.name}: {document.status[2]}"))

    def _remove(self, document: Listed) -> None:
        # Qt announces the new row before it takes the old one out, when rows and documents would not match.
        shown = self.current
        self.blockSignals(True)
        self.takeItem(self._listed.index(document))
        self._listed.remove(document)
        self.blockSignals(False)
        if self.current is not shown:
            self._announce()
