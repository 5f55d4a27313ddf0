"""The manual in the window's Help."""

from functools import partial

from benchmarks.features.startup import nothing
from benchmarks.harness import WINDOW, Case


def read_help(_):
    from bdx_desktop.gui.manual import Manual, show_manual
    from benchmarks.heartbeat import started_window, window_timing

    window = started_window()
    yield window_timing("Open the manual", partial(show_manual, window), lambda: window.workers.idle)
    contents = window.findChild(Manual).contents
    turns = (partial(contents.setCurrentRow, row) for row in range(contents.count()))
    timings = [window_timing("Its slowest page", turn, lambda: True) for turn in turns]
    yield max(timings, key=lambda timing: timing.stall_ms)
    window.close()


CASES = [Case(WINDOW, read_help, nothing, ("small",))]
