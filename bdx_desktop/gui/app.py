"""Starts the window."""

from __future__ import annotations

import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QDeadlineTimer
from PySide6.QtWidgets import QApplication

from bdx_desktop.gui.main_window import MainWindow
from bdx_desktop.gui.worker import explain

_EXPOSE_MS = 500


def show_window() -> MainWindow:
    """The window, on screen and painted, before anything slow has been loaded."""
    application = QApplication.instance() or QApplication(["BDX"])
    application.setApplicationName("BDX")
    window = MainWindow()
    window.show()
    deadline = QDeadlineTimer(_EXPOSE_MS)
    while not window.windowHandle().isExposed() and not deadline.hasExpired():
        application.processEvents()
    application.processEvents()
    return window


def run(paths: Sequence[str | Path] = ()) -> int:
    window = show_window()
    sys.excepthook = lambda kind, error, trace: window.banner.show_error(explain(error))
    signal.signal(signal.SIGINT, lambda *_: window.close())
    if not window.isVisible():
        return 0
    window.open_paths(paths)
    return QApplication.exec()
