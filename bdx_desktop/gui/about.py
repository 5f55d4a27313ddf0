"""About BDX: the version, the log, and every licence."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QLabel, QPlainTextEdit, QWidget

from bdx_desktop import __version__
from bdx_desktop.domain.errors import BdxError
from bdx_desktop.gui.dialog import Panel
from bdx_desktop.gui.manual import contents_list
from bdx_desktop.gui.widgets import STRETCH, button, column, label, row
from bdx_desktop.gui.worker import Worker
from bdx_desktop.licences import licences
from bdx_desktop.logs import log_file


class About(Panel):
    """A worker reads the licences, which are spread over the whole installation."""

    def __init__(self, worker: Worker, parent: QWidget) -> None:
        super().__init__("About BDX", parent)
        self._worker = worker
        self._licences: dict[str, Callable[[], str]] = {}
        emblem = QLabel(pixmap=parent.windowIcon().pixmap(56))
        heading = column(
            label(f"BDX {__version__}", "verdict"),
            label("Rolling-bearing diagnosis from vibration files. It makes no network connection.", "muted"),
            spacing=2,
        )
        self.text = QPlainTextEdit(readOnly=True)
        self.text.setAccessibleName("Licence")
        self.names = contents_list((), "Libraries")
        self.names.currentTextChanged.connect(self._show_licence)
        self.lay_out(
            [
                row(emblem, heading, STRETCH, spacing=14),
                label("Made with Qt for Python (under the LGPL) and this other software", "strong"),
                row(self.names, self.text),
            ],
            row(button("Open the log folder", self._open_logs), STRETCH, button("Close", self.close)),
        )
        self.resize(860, 560)
        self._task = worker.submit(lambda _: licences(), self._list, self._failed)

    def done(self, result: int) -> None:
        self._worker.drop(self._task)
        super().done(result)

    def _list(self, found: dict[str, Callable[[], str]]) -> None:
        self._licences = found
        self.names.addItems(list(found))
        self.names.setCurrentRow(0)

    def _show_licence(self, name: str) -> None:
        read = self._licences[name]
        self._worker.drop(self._task)
        self.text.clear()
        self._task = self._worker.submit(lambda _: read(), self.text.setPlainText, self._failed)

    def _failed(self, error: BdxError) -> None:
        self.text.setPlainText(str(error))

    def _open_logs(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(log_file().parent))
