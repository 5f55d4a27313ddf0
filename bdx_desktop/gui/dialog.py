"""What the window's dialogs share."""

from __future__ import annotations

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from bdx_desktop.domain.errors import BdxError
from bdx_desktop.gui.widgets import STRETCH, Part, button, column, label, row


def form(rows: Mapping[str, Part]) -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(14)
    layout.setVerticalSpacing(8)
    for caption, part in rows.items():
        assert part is not None
        layout.addRow(caption, part)
    return layout


class Dialog(QDialog):
    """Emits `chosen` with its `answer()`, or stays open if there is none or the input is wrong."""

    chosen = Signal(object)

    def __init__(self, title: str, action: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.problem = label(tone="danger", wrap=True)
        self.problem.hide()
        self.confirm = button(action, self.accept, "primary")
        self.confirm.setDefault(True)

    def fill(self, *parts: Part) -> None:
        buttons = row(STRETCH, button("Cancel", self.reject), self.confirm)
        self.setLayout(column(*parts, self.problem, buttons, spacing=10, margins=(18, 16)))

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
