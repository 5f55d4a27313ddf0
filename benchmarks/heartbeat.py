"""Times work in the real window, with the longest time for which the window could not answer."""

import time
from itertools import pairwise

from PySide6.QtCore import Qt, QTimer

from bdx_desktop.gui.selftest import wait_until
from benchmarks.harness import Timing


def window_timing(job, start, is_done, **details):
    """From `start()` until `is_done()` holds and what that set off has been painted."""
    beats = [time.perf_counter()]
    heart = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start()
    start()
    wait_until(is_done)
    seen = len(beats)
    wait_until(lambda: len(beats) > seen + 1)
    heart.stop()
    stall_ms = 1000 * max(later - earlier for earlier, later in pairwise(beats))
    return Timing(job, beats[-1] - beats[0], stall_ms=stall_ms, **details)
