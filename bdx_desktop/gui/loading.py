"""Gets the window ready without stalling it: what it can on a worker, and the rest in short turns."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from inspect import getmembers

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from bdx_desktop.domain.progress import Progress

_QT_MODULES = ("QtCore", "QtGui", "QtWidgets", "QtOpenGL", "QtOpenGLWidgets", "QtTest")


def load_groundwork(progress: Progress) -> None:
    import_module("bdx_desktop.gui.groundwork")


def page_imports() -> list[Callable[[], object]]:
    """Short steps for the interface thread. pyqtgraph would make every Qt class within its own step."""
    parts = ("recording_page", "workspace", "plant.desk", "pages")
    return [
        *(partial(_make_classes, name) for name in _QT_MODULES),
        partial(import_module, "pyqtgraph"),
        *(partial(import_module, f"bdx_desktop.gui.{part}") for part in parts),
    ]


def _make_classes(qt_module: str) -> None:
    # The installers leave QtTest out, and pyqtgraph does without it.
    with suppress(ImportError):
        getmembers(import_module(f"PySide6.{qt_module}"))


def load_model(progress: Progress) -> None:
    from bdx_desktop.workflows.diagnose import warm_up

    warm_up()


def load_networks(progress: Progress) -> None:
    from bdx_desktop.workflows.opinions import warm_up_networks

    warm_up_networks()


def in_turns(window: QWidget, *steps: Callable[[], object]) -> None:
    """Run the steps in order, and let the window answer between them. Closing it drops the rest."""

    def take_turn() -> None:
        if window.isVisible():
            steps[0]()
            in_turns(window, *steps[1:])

    if steps:
        QTimer.singleShot(1, window, take_turn)
