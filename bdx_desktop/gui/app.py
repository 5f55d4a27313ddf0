"""Starts the window."""

from __future__ import annotations

import logging
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QDeadlineTimer, QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from bdx_desktop.domain.cores import keep_cores_for_batches
from bdx_desktop.gui.main_window import MainWindow
from bdx_desktop.gui.unexpected import watch_for_errors
from bdx_desktop.logs import log_file

_EXPOSE_MS = 500


def show_window() -> MainWindow:
    """The window, on screen and painted, before anything slow has been loaded."""
    keep_cores_for_batches()
    application = QApplication.instance() or QApplication(["BDX"])
    application.setApplicationName("BDX")
    QApplication.setDesktopFileName("bdx")
    window = MainWindow()
    window.show()
    deadline = QDeadlineTimer(_EXPOSE_MS)
    while not window.windowHandle().isExposed() and not deadline.hasExpired():
        application.processEvents()
    application.processEvents()
    return window


def run(paths: Sequence[str | Path] = ()) -> int:
    qInstallMessageHandler(_log_qt_message)
    window = show_window()
    watch_for_errors(window)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    if not window.isVisible():
        return 0
    window.start(paths)
    return QApplication.exec()


def _log_qt_message(kind: QtMsgType, context: QMessageLogContext, message: str) -> None:
    logging.getLogger("Qt").warning("%s", message)
    if kind is QtMsgType.QtFatalMsg:
        print(f"{message}\nThe log is {log_file()}.", file=sys.stderr, flush=True)
