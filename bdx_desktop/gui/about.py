"""About BDX: the version, the log, and every licence."""

from __future__ import annotations

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QDialog, QLabel, QPlainTextEdit, QWidget

from bdx_desktop import __version__
from bdx_desktop.gui.manual import contents_list
from bdx_desktop.gui.widgets import STRETCH, button, column, label, row
from bdx_desktop.licences import licences
from bdx_desktop.logs import log_file


class About(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("About BDX")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._licences = licences()
        emblem = QLabel(pixmap=parent.windowIcon().pixmap(56))
        heading = column(
            label(f"BDX {__version__}", "verdict"),
            label("Rolling-bearing diagnosis from vibration files. It makes no network connection.", "muted"),
            spacing=2,
        )
        self.text = QPlainTextEdit(readOnly=True)
        self.text.setAccessibleName("Licence")
        self.names = contents_list(self._licences, "Libraries")
        self.names.currentTextChanged.connect(self._show_licence)
        self.names.setCurrentRow(0)
        self.setLayout(
            column(
                row(emblem, heading, STRETCH, spacing=14),
                label("Made with Qt for Python (under the LGPL) and this other software", "strong"),
                row(self.names, self.text),
                row(button("Open the log folder", self._open_logs), STRETCH, button("Close", self.close)),
                spacing=12,
                margins=(18, 16),
            )
        )
        self.resize(860, 560)

    def _show_licence(self, name: str) -> None:
        self.text.setPlainText(self._licences[name]())

    def _open_logs(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(log_file().parent))
