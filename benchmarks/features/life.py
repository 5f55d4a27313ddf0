"""Remaining life with each model, and the published networks' opinions of a recording."""

from functools import partial

from benchmarks.harness import API, COMMAND_LINE, WINDOW, Case, Timing, command_timing, home, seconds_of
from benchmarks.simulated_runs import RATE_HZ, write_folder, write_matrix
from benchmarks.stopwatch import peak_mb

LIFE_NETWORKS = ("dann-lstm", "ms-convlstm")
CLASSIFIERS = ("dann-lstm", "mmdsc-cbam-bilstm")


def histories(folder, size, seed):
    """A folder of snapshots as short as PRONOSTIA's, and a matrix of ones as long as XJTU-SY's."""
    import numpy as np

    rng, count = np.random.default_rng(seed), 2800 if size == "large" else 280
    return (
        count,
        write_folder(folder / "snapshots", rng, count, 2560),
        write_matrix(folder / "matrix.h5", rng, count, 32_768),
    )


def recording(folder, size, seed):
    import numpy as np

    from benchmarks.features.verdict import write_recording

    seconds = 100 if size == "large" else 10
    return seconds, write_recording(folder / "motor.h5", np.random.default_rng(seed), seconds, 1)


def forecasts(prepared):
    import bdx_desktop as bdx

    count, folder, matrix = prepared
    made = []

    def timed(job, work, repeats=1):
        return Timing(job, seconds_of(lambda: made.append(work()), repeats), peak_mb=peak_mb())

    yield timed(f"Forecast from a matrix of {count:,} x 32,768", partial(bdx.forecast, matrix))
    yield timed(f"Forecast from {count:,} files of 2,560 samples", partial(bdx.forecast, folder))
    run = made[-1].run
    assert (len(run), round(run.sample_rate_hz, -2)) == (count, RATE_HZ) and made[-1].onset

    def one_more():
        return bdx.forecast(bdx.add_snapshot(run, bdx.read(folder / "0h.csv"), run.time_s[-1] + 3600))

    yield timed("  one more file", one_more, 9)
    for model in LIFE_NETWORKS:
        bdx.forecast(run.head(9), model=model, fpt_index=4)
        yield timed(f"  again by {model}", partial(bdx.forecast, run, model=model))


def forecast_command(prepared):
    count, folder, matrix = prepared
    report = "--report", home() / "life.pdf"
    yield command_timing(f"bdx forecast --report, {count:,} files", "forecast", folder, *report)
    for model in LIFE_NETWORKS:
        yield command_timing(
            f"bdx forecast --model {model}, the matrix", "forecast", matrix, "--model", model
        )


def life_page(prepared):
    from benchmarks.heartbeat import started_window, window_timing

    count, folder, _ = prepared
    window = started_window()

    def timed(job, start):
        return window_timing(job, start, lambda: window.workers.idle)

    def choose(model):
        page.strip.model.setCurrentText(model)
        page.strip.model.activated.emit(page.strip.model.currentIndex())

    yield timed(f"Open {count:,} files", lambda: window.open_paths([folder]))
    page = window.workspace.life_page
    yield timed("  move the onset", lambda: page.strip.place_onset(count // 2))
    page.tab.transport.speed.setCurrentIndex(0)
    yield window_timing("  replay at 4x", page.play, lambda: not page.tab.transport.playing)
    for model in LIFE_NETWORKS:
        yield timed(f"  again by {model}", partial(choose, model))
        assert page.history.forecast.model == model
    window.close()


def opinions(prepared):
    """The window's are timed with its main job."""
    import bdx_desktop as bdx

    seconds, path = prepared
    signal = bdx.read(path).signals[0]
    for model in CLASSIFIERS:
        yield Timing(
            f"Diagnose {seconds} s by {model}", seconds_of(partial(bdx.diagnose, signal, model=model), 5)
        )


def opinion_command(prepared):
    seconds, path = prepared
    yield command_timing(
        f"bdx diagnose --model {CLASSIFIERS[1]}, {seconds} s", "diagnose", path, "--model", CLASSIFIERS[1]
    )


CASES = [
    Case(API, forecasts, histories),
    Case(COMMAND_LINE, forecast_command, histories),
    Case(WINDOW, life_page, histories),
    Case(API, opinions, recording),
    Case(COMMAND_LINE, opinion_command, recording),
]
