"""How fast files are read, and in how much memory. Times are the process's CPU time."""

# ruff: noqa: B023 (each lambda runs within its own turn of the loop)

import tempfile
import time
import tracemalloc
from pathlib import Path

import h5py
import nptdms
import numpy as np
import pandas as pd
import scipy.io
import soundfile

from bdx_desktop.charts.signal_charts import waveform_chart
from bdx_desktop.readers.files import read_recording

RATE_HZ = 51_200
LONG_S = 600
RNG = np.random.default_rng(0)


def cpu_s(run):
    start = time.process_time()
    run()
    return time.process_time() - start


def write_csv(path, channels, separator=",", decimal="."):
    with path.open("w") as file:
        file.write(separator.join(["time (s)", *(f"ch{n} (g)" for n in range(len(channels)))]) + "\n")
        line = separator.join(["%.8f", *["%.6f"] * len(channels)]) + "\n"
        for start in range(0, channels.shape[1], 2**18):
            block = channels[:, start : start + 2**18]
            rows = np.vstack([np.arange(start, start + block.shape[1]) / RATE_HZ, block]).T
            file.write((line * len(rows) % tuple(rows.ravel().tolist())).replace(".", decimal))


def against_pandas(folder):
    print("Clean CSV of time and three channels, against pandas.read_csv told the dialect")
    for seconds in (1, 10, 60):
        for separator, decimal in (",.", ";,"):
            path = folder / "clean.csv"
            write_csv(path, RNG.normal(size=(3, seconds * RATE_HZ)), separator, decimal)
            runs = (lambda: pd.read_csv(path, sep=separator, decimal=decimal), lambda: read_recording(path))
            theirs, ours = np.min(
                [[cpu_s(run) for run in runs] for _ in range(max(5, 60 // seconds))], axis=0
            )
            print(
                f"  {seconds:>3} s, '{separator}': {ours * 1e3:6.1f} ms, "
                f"pandas {theirs * 1e3:6.1f} ms, {ours / theirs:.2f}x"
            )


def write_hdf5(path, samples):
    with h5py.File(path, "w") as file:
        file.create_dataset("acc", data=samples).attrs["fs"] = RATE_HZ


def write_tdms(path, samples):
    with nptdms.TdmsWriter(path) as writer:
        for block in np.array_split(samples, LONG_S):
            writer.write_segment([nptdms.ChannelObject("pump", "acc", block, {"wf_increment": 1 / RATE_HZ})])


def long_recordings(folder):
    print(f"Ten minutes at {RATE_HZ} Hz: peak memory allocated, the samples included")
    samples = RNG.normal(0, 0.1, LONG_S * RATE_HZ)
    writers = {
        "csv": lambda path: write_csv(path, samples[None]),
        "mat": lambda path: scipy.io.savemat(path, {"acc": samples, "fs": RATE_HZ}),
        "h5": lambda path: write_hdf5(path, samples.astype(np.float32)),
        "wav": lambda path: soundfile.write(path, samples, RATE_HZ, "PCM_24"),
        "tdms": lambda path: write_tdms(path, samples),
    }
    for suffix, write in writers.items():
        path = folder / f"long.{suffix}"
        write(path)
        seconds = cpu_s(lambda: read_recording(path))
        tracemalloc.start()
        (signal,) = read_recording(path).signals
        chart = waveform_chart(signal)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        path.unlink()
        assert (len(signal.samples), signal.sample_rate_hz) == (len(samples), RATE_HZ)
        size = signal.samples.nbytes
        print(f"  {suffix:>4}: {seconds:5.2f} s, {peak / 2**20:4.0f} MB, {peak / size:.2f}x its samples")
    spans = [(300 - width / 2, 300 + width / 2) for width in np.geomspace(0.01, LONG_S, 40)]
    slowest = max(cpu_s(lambda: chart.series[0].outline(span, 1920)) for span in spans)
    print(f"  Slowest outline for a zoom step, 1,920 pixels wide: {slowest * 1e3:.1f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        against_pandas(Path(scratch))
        long_recordings(Path(scratch))
