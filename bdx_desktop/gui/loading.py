"""Gets the window ready without stalling it: imports on a worker, and building in short turns."""

from collections.abc import Callable
from importlib import import_module

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from bdx_desktop.domain.progress import Progress


def load_pages(progress: Progress) -> None:
    import_module("bdx_desktop.gui.pages")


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
