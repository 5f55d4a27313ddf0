"""Frame rates of the window's plots, counted in real paints."""

import time

from benchmarks.harness import WINDOW, Case, Timing

RATE_HZ = 25_600
SAMPLES = {"small": 3_000_000, "large": 30_000_000}
FRAMES = 60
PLAY_S = 3


def long_waveform(folder, size, seed):
    import numpy as np

    from bdx_desktop.domain.diagnosis import Verdict
    from bdx_desktop.simulation.demo import motor_waveform
    from bdx_desktop.workflows.demo import DEMO_BEARING

    stretch = motor_waveform(DEMO_BEARING, 1800, RATE_HZ, 20, Verdict.OUTER_RACE, seed=seed)
    np.save(folder / "waveform.npy", np.resize(stretch.astype("float32"), SAMPLES[size]))
    return folder / "waveform.npy"


def window_showing(path):
    import numpy as np

    from bdx_desktop.domain.signal import Recording, Signal
    from benchmarks.heartbeat import started_window, wait_until

    window, signal = started_window(), Signal("x", np.load(path), RATE_HZ, "g", shaft_rpm=1800)
    window.workspace.open_recording(Recording("Long", (signal,)))
    wait_until(lambda: window.workers.idle)
    return window, signal


def seconds_a_frame(view, box, spans):
    """As fast as the view can follow, with each span painted before the next is set."""
    from PySide6.QtWidgets import QApplication

    from benchmarks.heartbeat import Paints

    QApplication.processEvents()
    paints, started = Paints(view), time.perf_counter()
    for span in spans:
        painted = len(paints.times)
        box.setXRange(*span, padding=0)
        while len(paints.times) == painted:
            QApplication.processEvents()
    return (time.perf_counter() - started) / len(spans)


def pan_and_zoom(path):
    import numpy as np
    import pyqtgraph as pg

    from benchmarks.heartbeat import FRAME_S
    from benchmarks.stopwatch import peak_mb

    window, signal = window_showing(path)
    canvas, half_s = window.workspace.page.diagnosis_tab.waveform.canvas, signal.duration_s / 2
    moves = {
        "Pan": [(start, start + half_s) for start in np.linspace(0, half_s, FRAMES)],
        "Zoom": [(half_s - reach, half_s + reach) for reach in np.geomspace(half_s, 0.01, FRAMES)],
    }
    ours = {move: seconds_a_frame(canvas, canvas.box, spans) for move, spans in moves.items()}
    our_peak_mb = peak_mb()
    peer = pg.PlotWidget()
    peer.resize(canvas.size())
    peer.setDownsampling(auto=True, mode="peak")
    peer.setClipToView(True)
    peer.show()
    peer.plot(np.arange(len(signal.samples)) / RATE_HZ, signal.samples, skipFiniteCheck=True)
    for move, spans in moves.items():
        yield Timing(
            f"{move} on {len(signal.samples):,} samples, a frame",
            ours[move],
            "pyqtgraph's downsampling",
            seconds_a_frame(peer, peer.getViewBox(), spans),
            peak_mb=our_peak_mb,
            most_seconds=FRAME_S,
        )
    peer.hide()
    window.close()


def playing(path):
    from benchmarks.heartbeat import FRAME_S, Paints, wait_until, window_timing

    window, _ = window_showing(path)
    page = window.workspace.page
    page.tabs.setCurrentIndex(1)
    tab, canvas = page.spectrogram_tab, page.spectrogram_tab.spectrogram.canvas
    blank = []
    canvas.span_changed.connect(
        lambda _, high: blank.append(not canvas.chart.heatmap or canvas.chart.heatmap.x_extent[1] < high)
    )
    for transform, switch in tab.transform.buttons.items():
        switch.click()
        tab.transport.seek(1)
        wait_until(lambda: window.workers.idle)
        blank.clear()
        paints, busy_s = Paints(canvas), time.thread_time()
        played = window_timing("", tab.transport.toggle, lambda: tab.transport.position_s > 1 + PLAY_S)
        tab.transport.pause()
        busy_ms = 1000 * (time.thread_time() - busy_s) / len(blank)
        yield Timing(
            f"The {transform} spectrogram playing, a frame",
            (paints.times[-1] - paints.times[0]) / min(len(paints.times), len(blank)),
            stall_ms=played.stall_ms,
            most_seconds=FRAME_S,
            note=f"paced by a timer; {busy_ms:.1f} ms of work a frame; {sum(blank)} frames partly blank",
        )
    window.close()


CASES = [Case(WINDOW, pan_and_zoom, long_waveform), Case(WINDOW, playing, long_waveform)]
