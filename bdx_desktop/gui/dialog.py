"""What the window's dialogs share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QDialog, QFormLayout, QFrame, QWidget

from bdx_desktop.domain.errors import BdxError
from bdx_desktop.gui.interpreter import empty_when_destroyed
from bdx_desktop.gui.widgets import STRETCH, Part, button, column, label, row, scrolling

_WINDOW_FRAME = QSize(16, 40)


def form(rows: Mapping[str, Part]) -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(14)
    layout.setVerticalSpacing(8)
    for caption, part in rows.items():
        assert part is not None
        layout.addRow(caption, part)
    return layout


class Panel(QDialog):
    """A window of its own that fits the screen. Where its body cannot, that scrolls above the buttons."""

    def __init__(self, title: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        empty_when_destroyed(self)
        self._body = QFrame()

    def lay_out(self, body: Sequence[Part], *foot: Part) -> None:
        self._body.setLayout(column(*body, spacing=10))
        self._layout = column(self._body, *foot, spacing=10, margins=(18, 16))
        self._layout.setStretch(0, 1)
        self.setLayout(self._layout)

    def showEvent(self, event: QShowEvent) -> None:
        room, least = self.screen().availableSize() - _WINDOW_FRAME, self.minimumSizeHint()
        if least.boundedTo(room) != least and self._body.parent() is self:
            area = scrolling(self._body)
            self._layout.insertWidget(0, area, 1)
            area.show()
            self._layout.activate()
        self.resize(self.size().boundedTo(room))
        super().showEvent(event)


class Dialog(Panel):
    """Emits `chosen` with its `answer()`, or stays open if there is none or the input is wrong."""

    chosen = Signal(object)

    def __init__(self, title: str, action: str, parent: QWidget) -> None:
        super().__init__(title, parent)
        self.problem = label(tone="danger", wrap=True)
        self.problem.hide()
        self.confirm = button(action, self.accept, "primary")
        self.confirm.setDefault(True)

    def fill(self, *parts: Part) -> None:
        self.lay_out(parts, self.problem, row(STRETCH, button("Cancel", self.reject), self.confirm))

    def answer(self) -> object:
        raise NotImplementedError

    def complain(self, error: BdxError | None) -> None:
        self.problem.setText(str(error or ""))
        self.problem.setVisible(error is not None)

    def accept(self) -> None:
        try:
            answer = self.answer()
        except BdxError as error:
            self.complain(error)
            return
        if answer is not None:
            super().accept()
            self.chosen.emit(answer)
