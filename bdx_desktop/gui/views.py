"""The window's views, such as Files and Plant, with tabs once there is more than one."""

from __future__ import annotations

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from bdx_desktop.gui.widgets import STRETCH, column, frame, row

_ORDER = ("Plant", "Files", "Live")


class Views(QWidget):
    """`empty` shows while no view is on offer."""

    changed = Signal()

    def __init__(self, empty: QWidget) -> None:
        super().__init__()
        self._empty = empty
        self._views: dict[str, QWidget] = {}
        self._stack, self.tabs = QStackedWidget(), QTabBar()
        self._stack.addWidget(empty)
        self._strip = frame(row(self.tabs, STRETCH, margins=(10, 0)), "views")
        self._strip.hide()
        self.setLayout(column(self._strip, self._stack, spacing=0))
        self.tabs.currentChanged.connect(self._switch)

    @property
    def current(self) -> str:
        return self.tabs.tabText(self.tabs.currentIndex())

    def offer(self, title: str, view: QWidget, is_offered: bool = True) -> None:
        if self._stack.indexOf(view) < 0:
            self._stack.addWidget(view)
        self._views[title], titles = view, self._titles
        if is_offered != (title in titles):
            if is_offered:
                self.tabs.insertTab(sum(_ORDER.index(each) < _ORDER.index(title) for each in titles), title)
            else:
                self.tabs.removeTab(titles.index(title))
            # A hidden tab bar does not tell its layout that it has grown.
            self.tabs.updateGeometry()
            self._strip.setVisible(self.tabs.count() > 1)
        self._switch()

    def bring_up(self, title: str) -> None:
        if title in self._titles:
            self.tabs.setCurrentIndex(self._titles.index(title))

    @property
    def _titles(self) -> list[str]:
        return [self.tabs.tabText(index) for index in range(self.tabs.count())]

    def _switch(self) -> None:
        self._stack.setCurrentWidget(self._views.get(self.current, self._empty))
        self.changed.emit()
