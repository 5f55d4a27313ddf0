"""Stands in for a result while there is none: work in progress, or the error and its remedy."""

from __future__ import annotations

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from bdx_desktop.gui.documents import Document
from bdx_desktop.gui.histories import History
from bdx_desktop.gui.widgets import STRETCH, IconLabel, button, column, label, row


class StatusPage(QWidget):
    retry_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._icon, self.heading = IconLabel("waiting", "neutral", 40), label(role="title")
        self.message = label(wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setFixedWidth(520)
        self.retry = button("Try again", self.retry_requested.emit)
        self.buttons = row(STRETCH, self.retry, STRETCH)
        rows = (row(STRETCH, part, STRETCH) for part in (self._icon, self.heading, self.message))
        self.setLayout(column(STRETCH, *rows, self.buttons, STRETCH, spacing=10))

    def show_document(self, document: Document | History) -> None:
        icon, tone, words = document.status
        self._icon.set_icon(icon, tone)
        self.heading.setText(words)
        self.message.setText("" if str(document.error or "") in ("", f"{words}.") else str(document.error))
        self.retry.setVisible(document.error is not None)
