"""Times work in the real window, with the longest time for which the window could not answer."""

import sys
import time
from itertools import pairwise

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, qInstallMessageHandler

from bdx_desktop.gui.app import show_window
from bdx_desktop.gui.selftest import wait_until
from benchmarks.harness import Timing

SCREEN = 1366, 768
FRAME_S = 1 / 60
_TORCH_STALL_MS = 250


def print_unless_offscreen_noise(kind, context, message):
    if not message.startswith("This plugin does not support"):
        print(message, file=sys.stderr)


qInstallMessageHandler(print_unless_offscreen_noise)


def started_window():
    """The window as a user finds it a few seconds after launch."""
    window = show_window()
    window.resize(*SCREEN)
    window.start([])
    wait_until(lambda: "torch" in sys.modules and window.workers.idle)
    return window


def shows_verdict(window):
    workspace = vars(window).get("workspace")
    document = workspace and workspace.current
    if document and document.error:
        raise document.error
    return document and document.inspection and not workspace.page.diagnosis_tab.envelope.chart.is_empty


def window_timing(job, start, is_done, **details):
    """From `start()` until `is_done()` holds and what that set off has been painted.

    If torch loads meanwhile, one stall of up to 250 ms is allowed, and goes into the note.
    """
    beats, had_torch = [time.perf_counter()], "torch" in sys.modules
    heart = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start()
    start()
    wait_until(is_done)
    seen = len(beats)
    wait_until(lambda: len(beats) > seen + 1)
    heart.stop()
    stalls_ms = sorted(1000 * (later - earlier) for earlier, later in pairwise(beats))
    if "torch" in sys.modules and not had_torch and stalls_ms[-1] <= _TORCH_STALL_MS:
        torch_note = f"torch loading: one stall of {stalls_ms.pop():.0f} ms"
        details["note"] = "; ".join(filter(None, [details.get("note"), torch_note]))
    return Timing(job, beats[-1] - beats[0], stall_ms=stalls_ms[-1], **details)


class Paints(QObject):
    """The times at which a plot was painted."""

    def __init__(self, view):
        super().__init__(view)
        self.times = []
        view.viewport().installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.times.append(time.perf_counter())
        return False
