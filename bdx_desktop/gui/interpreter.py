"""Sets Python up so that workers neither hold up the interface thread nor crash it."""

from __future__ import annotations

import gc
import sys

from PySide6.QtCore import QObject, QTimer

# One repaint hands the interpreter over hundreds of times, and waits this long for a busy worker each time.
_SWITCH_INTERVAL_S = 0.0002
_USUAL_INTERVAL_S = sys.getswitchinterval()
_COLLECT_MS = 100
_MODULES_IN_A_LIBRARY = 20


def empty_when_destroyed(holder: QObject) -> None:
    """For a passing widget that holds samples. If it is frozen along with a library, its cycles never go."""
    holder.destroyed.connect(vars(holder).clear)


class SharedInterpreter(QObject):
    """Collects garbage on its own thread: a collection on a worker could destroy Qt objects there."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._frozen_modules = 0
        self._timer = QTimer(self, interval=_COLLECT_MS)
        self._timer.timeout.connect(self._collect)
        self._timer.start()
        sys.setswitchinterval(_SWITCH_INTERVAL_S)
        gc.disable()

    def release(self) -> None:
        self._timer.stop()
        sys.setswitchinterval(_USUAL_INTERVAL_S)
        gc.enable()

    def _collect(self) -> None:
        due = [age for age, limit in enumerate(gc.get_threshold()) if gc.get_count()[age] > limit]
        if due:
            gc.collect(max(due))
        # A library's many objects never die, and would make every full collection a stall.
        if len(sys.modules) > self._frozen_modules + _MODULES_IN_A_LIBRARY:
            self._frozen_modules = len(sys.modules)
            gc.freeze()
