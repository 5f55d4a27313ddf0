"""What happens on an error that nobody foresaw: it is logged and shown, and the window carries on."""

from __future__ import annotations

import logging
import sys
import threading
import traceback
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from bdx_desktop.gui.dialog import Panel
from bdx_desktop.gui.widgets import STRETCH, IconLabel, Part, button, label, row
from bdx_desktop.gui.worker import explain
from bdx_desktop.logs import LOG, installation, log_file

if TYPE_CHECKING:
    from bdx_desktop.gui.main_window import MainWindow


class ErrorDialog(Panel):
    def __init__(self, details: str, parent: QWidget) -> None:
        super().__init__("Unexpected error", parent)
        self.details = QPlainTextEdit(f"{installation()}\n\n{details}", readOnly=True)
        self.copy = button("Copy details", self._copy)
        close = button("Close", self.close, "primary")
        close.setDefault(True)
        body: list[Part] = [
            row(IconLabel("danger", "danger", 24), label("BDX met an unexpected error", "title"), STRETCH),
            label(
                "The last step did not finish. Your files, and everything saved before it, are safe, "
                "and you can carry on. If it happens again, send these details to whoever supports BDX.",
                wrap=True,
            ),
            self.details,
            label(f"They are also in {log_file()}", "caption", wrap=True),
        ]
        self.lay_out(body, row(self.copy, STRETCH, close))
        self.resize(640, 420)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.details.toPlainText())
        self.copy.setText("Copied")


class _Watch(QObject):
    """Carries errors from any thread to the window's own."""

    raised = Signal(object)
    logged = Signal(str, str)

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._places: set[str] = set()
        self.raised.connect(self._tell, Qt.ConnectionType.QueuedConnection)
        self.logged.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def _tell(self, error: Exception) -> None:
        self._window.banner.show_error(explain(error))

    def _show(self, place: str, details: str) -> None:
        # A fault in painting, or in a batch of files, repeats; one dialog for each place is enough.
        if place in self._places:
            return
        self._places.add(place)
        self._window.preferences.save()
        if dialog := next(
            (each for each in self._window.findChildren(ErrorDialog) if each.isVisible()), None
        ):
            dialog.details.appendPlainText(details)
        else:
            dialog = ErrorDialog(details, self._window)
            # Modal, or it could not be clicked while another dialog is open.
            dialog.setModal(True)
            dialog.show()


class _Forward(logging.Handler):
    def __init__(self, watch: _Watch) -> None:
        super().__init__(logging.ERROR)
        self._watch = watch

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info and (error := record.exc_info[1]):
            place = "".join(traceback.format_tb(error.__traceback__))
            self._watch.logged.emit(place, "".join(traceback.format_exception(error)))


def watch_for_errors(window: MainWindow) -> None:
    watch = _Watch(window)
    LOG.addHandler(_Forward(watch))
    sys.excepthook = lambda kind, error, trace: watch.raised.emit(error)
    threading.excepthook = lambda failure: watch.raised.emit(failure.exc_value)
