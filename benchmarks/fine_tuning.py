"""Times the wizard on three simulated runs of 400 snapshots, from adding them to the saved model.

    python benchmarks/fine_tuning.py [trend|dann-lstm|ms-convlstm]

Goals on two cores, by default: 90 s, 1.5 GB, and no stall of the window over 100 ms.
"""

import os
import resource
import sys
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np
from PySide6.QtCore import Qt, QTimer

from bdx_desktop.gui.app import show_window
from bdx_desktop.gui.selftest import wait_until

SNAPSHOTS, SAMPLES = 400, 32768


def write_runs(folder):
    rng, rows = np.random.default_rng(0), ["path,interval_s,failed"]
    for onset in (150, 200, 250):
        age = np.clip((np.arange(SNAPSHOTS) - onset) / (SNAPSHOTS - onset), 0, None)
        with h5py.File(folder / f"{onset}.h5", "w") as file:
            matrix = file.create_dataset("horizontal", (SNAPSHOTS, SAMPLES), "float32")
            matrix.attrs.update(sample_rate_hz=25600.0, unit="g")
            for index, level in enumerate(12 ** (age**0.7) * rng.lognormal(0, 0.03, SNAPSHOTS)):
                matrix[index] = level * rng.standard_normal(SAMPLES, np.float32)
        rows.append(f"{onset}.h5,60,yes")
    (folder / "runs.csv").write_text("\n".join(rows))
    return folder / "runs.csv"


def main(folder, model):
    os.environ["BDX_HOME"] = str(folder)
    runs, window = write_runs(folder), show_window()
    window.model_desk.fine_tune()
    wizard = window.model_desk.wizard
    wizard.goal_page.model.setCurrentText(model)
    wait_until(lambda: window.workers.idle)
    beats = [time.perf_counter()]
    heart = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start()
    started, cpu_started = time.perf_counter(), time.process_time()
    steps = {
        "Data": lambda: (wizard.next(), wizard.data_page.add_list(runs)),
        "Review": wizard.next,
        "Train": wizard.next,
        "Result": wizard.next,
        "Name": wizard.next,
        "Save": wizard.accept,
    }
    for name, step in steps.items():
        first = len(beats) - 1
        step()
        wait_until(lambda first=first: window.workers.idle and len(beats) > first + 3)
        stall_ms = 1000 * np.diff(beats[first:]).max()
        print(f"{name:7} {beats[-1] - beats[first]:6.2f} s, longest stall {stall_ms:4.0f} ms")
    assert (folder / "models").is_dir()
    peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    elapsed_s, cpu_s = time.perf_counter() - started, time.process_time() - cpu_started
    print(f"{model}: {elapsed_s:.1f} s ({cpu_s:.1f} s of CPU), peak memory {peak_gb:.2f} GB")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1] if len(sys.argv) > 1 else "trend")
