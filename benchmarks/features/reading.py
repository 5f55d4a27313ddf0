"""Reading each format. The large size is ten times the length, and then ten times the channels."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks.harness import API, COMMAND_LINE, WINDOW, Case, Timing, command_timing, seconds_of
from benchmarks.recording_files import FORMATS, RATE_HZ
from benchmarks.stopwatch import peak_mb

SHAPES = {"small": [(2, 4)], "large": [(2, 40), (20, 4)]}
BATCH = {"small": 100, "large": 1000}


def simulated(channels, seconds, seed):
    return np.random.default_rng(seed).normal(0, 0.1, (channels, seconds * RATE_HZ))


def recordings(folder, size, seed):
    """Each format's files, under the words for their shape."""
    files = {name: {} for name in FORMATS}
    for channels, seconds in SHAPES[size]:
        samples = simulated(channels, seconds, seed)
        for name, (suffix, write, _, _) in FORMATS.items():
            path = folder / f"{name} {channels}.{suffix}"
            write(path, samples)
            files[name][f"{name}, {channels} x {seconds} s"] = path
    return files


def batch(folder, size, seed):
    paths = [folder / f"{number}.csv" for number in range(BATCH[size])]
    _, write, _, _ = FORMATS["CSV"]
    write(paths[0], simulated(2, 1, seed))
    for path in paths[1:]:
        path.hardlink_to(paths[0])
    return paths


def read(name, files):
    """The peers go last, so that the peak is BDX's own."""
    import bdx_desktop as bdx

    _, _, peer, peer_read = FORMATS[name]
    ours = {job: (best_of(partial(bdx.read, path)), peak_mb()) for job, path in files[name].items()}
    for job, (seconds, peak) in ours.items():
        beside = {}
        with suppress(ImportError):
            beside = {"peer_seconds": best_of(partial(peer_read, files[name][job])), "peer": peer}
        yield Timing(f"Read and hash {job}", seconds, peak_mb=peak, **beside)


def reading(name):
    """A process for each format, so that each has its own peak."""
    measure = partial(read, name)
    measure.__name__ = f"read {name}"
    return measure


def best_of(work):
    """A first call that took long enough to hide its imports is not repeated."""
    first = seconds_of(work)
    return first if first > 1.5 else min(seconds_of(work) for _ in range(1 if first > 0.5 else 5))


def inspect(files):
    for shapes in files.values():
        job, path = next(iter(shapes.items()))
        yield command_timing(f"bdx inspect {job}", "inspect", path)


def inspect_batch(paths):
    yield command_timing(f"bdx inspect {len(paths):,} CSV files of 2 x 1 s", "inspect", "--json", *paths)


def open_in_window(files):
    """With no speed given there is no verdict to wait for. The peak is that of all the formats so far."""
    from benchmarks.heartbeat import started_window, window_timing

    window = started_window()
    for shapes in files.values():
        job, path = next(iter(shapes.items()))
        timing = window_timing(f"Open {job}", partial(window.open_paths, [path]), lambda: window.workers.idle)
        assert window.workspace.current.inspection, window.workspace.current.error
        yield replace(timing, peak_mb=peak_mb())
        window.workspace.close_all()
    window.close()


def preview_in_window(files):
    from PySide6.QtWidgets import QApplication

    from bdx_desktop.gui.selftest import wait_until
    from benchmarks.heartbeat import started_window, window_timing

    window = started_window()
    for job, path in files["European CSV"].items():
        window.open_paths([path])
        wait_until(lambda: window.workers.idle)
        yield window_timing(
            f"Import dialog, {job}", window.workspace.ask_how_to_import, lambda: window.workers.idle
        )
        QApplication.activeModalWidget().reject()
    window.close()


CASES = [
    *(Case(API, reading(name), recordings) for name in FORMATS),
    Case(COMMAND_LINE, inspect, recordings),
    Case(COMMAND_LINE, inspect_batch, batch),
    Case(WINDOW, open_in_window, recordings),
    Case(WINDOW, preview_in_window, recordings),
]
