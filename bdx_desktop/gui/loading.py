"""Gets the window ready without stalling it: imports on a worker, and building in short turns."""

from collections.abc import Callable
from importlib import import_module

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from bdx_desktop.domain.progress import Progress

# None of these may import torch or pandas: the first verdict waits for them.
_PAGES = (
    "workspace",
    "import_dialog",
    "life_page",
    "plant.view",
    "plant.live_view",
    "tuning.desk",
)


def load_pages(progress: Progress) -> None:
    for page in _PAGES:
        import_module(f"bdx_desktop.gui.{page}")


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
