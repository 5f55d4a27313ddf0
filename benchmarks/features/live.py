"""Live input, through PortAudio from a virtual sound card. The large size listens ten times as long."""

import time
from dataclasses import replace

from benchmarks.harness import WINDOW, Case, Unavailable

RPM = 1780.0
SECONDS = {"small": 2, "large": 20}


def sound(folder, size, seed):
    from bdx_desktop.domain.diagnosis import Verdict
    from bdx_desktop.simulation.demo import motor_waveform
    from bdx_desktop.workflows.demo import DEMO_BEARING
    from benchmarks import virtual_device

    if not virtual_device.is_available():
        raise Unavailable("PulseAudio is not installed")
    played = motor_waveform(DEMO_BEARING, RPM, virtual_device.RATE_HZ, 10, Verdict.OUTER_RACE, seed=seed)
    return (played / 20).astype("float32"), SECONDS[size]


def is_unbroken(heard, played):
    import numpy as np

    starts = np.flatnonzero(played == heard[0])
    return any(
        np.array_equal(heard, played.take(start + np.arange(len(heard)), mode="wrap")) for start in starts
    )


def live_spectrogram(prepared):
    from bdx_desktop.workflows.demo import DEMO_BEARING
    from benchmarks import virtual_device
    from benchmarks.heartbeat import FRAME_S, Paints, started_window, window_timing

    def has_verdict():
        assert not view.problem.text(), view.problem.text()
        return view.diagnosis

    (played, seconds), window = prepared, started_window()
    with virtual_device.virtual_device(played, seconds + 30):
        yield window_timing("Show the Live view", window.show_live, lambda: window.workers.idle)
        view = window.live_view
        view.form.rate.setCurrentText(str(virtual_device.RATE_HZ))
        view.form.speed.setText(str(RPM))
        view.form.bearing.set_value(DEMO_BEARING)
        yield window_timing("From Start to the first verdict", view.start, has_verdict)
        frames = Paints(view.spectrogram.canvas)
        first, end, cpu_s = view.capture.count, time.perf_counter() + seconds, time.process_time()
        job = f"A frame at 51.2 kHz, over {seconds} s"
        timing = window_timing(job, lambda: None, lambda: time.perf_counter() > end, most_seconds=FRAME_S)
        share = (time.process_time() - cpu_s) / seconds
        is_whole = is_unbroken(view.capture.samples(first, view.capture.count), played)
        note = f"{share:.0%} of a core; {'no sample' if is_whole else 'SAMPLES'} lost"
        yield replace(timing, seconds=timing.seconds / len(frames.times), note=note)
        window.close()


CASES = [Case(WINDOW, live_spectrogram, sound)]
