"""The window's main job: from launch to a verdict, and what a user then does with open files."""

import json
import statistics
import subprocess
import sys
import time
from dataclasses import replace

from benchmarks.features.startup import cwru_file
from benchmarks.features.verdict import simulated_files, subjects
from benchmarks.harness import WINDOW, Case, Timing
from benchmarks.stopwatch import peak_mb

LAUNCHES = 3
ROUNDS = 5


def launch(path):
    def launched():
        command = [sys.executable, "-m", "benchmarks.launch", str(time.time()), path]
        return [Timing(**row) for row in json.loads(subprocess.check_output(command))]

    for runs in zip(*(launched() for _ in range(LAUNCHES)), strict=True):
        middle = sorted(runs, key=lambda each: each.seconds)[LAUNCHES // 2]
        stall_ms = middle.stall_ms and statistics.median(each.stall_ms for each in runs)
        yield replace(middle, job=f"{middle.job}, {path.name}", stall_ms=stall_ms)


def launch_on_long_file(files):
    yield from launch(files[1])


def later_cwru_files(first):
    from benchmarks.heartbeat import shows_verdict, started_window, wait_until, window_timing

    window = started_window()
    for path in (first, first.with_stem("97"), first.with_stem("279")):
        yield window_timing(
            f"A later file to its verdict, {path.name}",
            lambda path=path: window.open_paths([path]),
            lambda: shows_verdict(window),
            most_seconds=0.3,
        )
        wait_until(lambda: window.workers.idle)
    window.close()


def working_with_files(files):
    from bdx_desktop.gui.main_window import MAX_FILES_AT_ONCE
    from bdx_desktop.gui.style import Theme
    from bdx_desktop.workflows.bearings import find_bearing
    from benchmarks.heartbeat import started_window, window_timing

    window = started_window()
    workspace, page = window.workspace, window.workspace.page

    def timed(job, start):
        return replace(window_timing(job, start, lambda: window.workers.idle), peak_mb=peak_mb())

    for subject, paths in reversed(subjects(files).items()):
        paths = paths[:MAX_FILES_AT_ONCE]
        subject = f"{len(paths)} files" if len(paths) > 1 else subject
        yield timed(f"Open {subject}, with all opinions", lambda paths=paths: window.open_paths(paths))
    workspace.files.select(workspace.documents.all[1])
    yield timed(
        "Choose the long file's bearing", lambda: page.strip.edited.emit("bearing", find_bearing("6205"))
    )
    yield timed("Switch to the Spectrogram tab", lambda: page.tabs.setCurrentIndex(1))
    yield timed("Switch file", lambda: workspace.files.step(-1))
    yield timed("Switch channel", page.next_channel)
    yield timed("Switch theme", lambda: window.set_theme(Theme.DARK))
    yield timed("Close all files", workspace.close_all)
    window.close()


def opening_and_closing(files):
    """The peak would rise with each round if a closed file were kept."""
    from benchmarks.heartbeat import started_window, window_timing

    window, rounds = started_window(), []

    def reopen():
        window.workspace.close_all()
        window.open_paths([files[1]])

    for _ in range(2 * ROUNDS):
        rounds.append((window_timing("", reopen, lambda: window.workers.idle), peak_mb()))
    window.close()
    yield Timing(
        f"Close the long file and open it again, each of {len(rounds)} times",
        statistics.median(timing.seconds for timing, _ in rounds),
        stall_ms=max(timing.stall_ms for timing, _ in rounds),
        note=f"the last {ROUNDS} added {rounds[-1][1] - rounds[ROUNDS - 1][1]:.0f} MB to the peak",
    )


def demo(_):
    from benchmarks.heartbeat import started_window, window_timing

    window = started_window()
    yield window_timing("Try the demo, with its plant", window.try_demo, lambda: window.workers.idle)
    window.close()


CASES = [
    Case(WINDOW, launch, cwru_file, ("small",)),
    Case(WINDOW, later_cwru_files, cwru_file, ("small",)),
    Case(WINDOW, launch_on_long_file, simulated_files, ("large",)),
    Case(WINDOW, working_with_files, simulated_files),
    Case(WINDOW, opening_and_closing, simulated_files),
    Case(WINDOW, demo, simulated_files, ("small",)),
]
