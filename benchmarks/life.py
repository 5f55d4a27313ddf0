"""Times a run from its folder to its curve, and one more snapshot.

python benchmarks/life.py ORIGINALS/pronostia/Learning_set/Bearing1_1
"""

import resource
import statistics
import sys
import time
from pathlib import Path


def clocks():
    return time.perf_counter(), time.process_time()


def since(start):
    wall_s, cpu_s = (now - then for now, then in zip(clocks(), start, strict=True))
    return f"{wall_s:.2f} s ({cpu_s:.2f} s of CPU)"


def main(folder):
    start = clocks()
    from bdx_desktop.charts.life_charts import LifeCharts
    from bdx_desktop.readers.files import read_recording
    from bdx_desktop.workflows.forecast import add_snapshot, forecast_run, life_models, open_run

    def curves(run):
        charts = LifeCharts(forecast_run(run))
        return charts.health(len(run)), charts.remaining(len(run)), charts.waterfall(len(run))

    drawings = []
    run = open_run(folder, on_partial=lambda so_far: drawings.append((curves(so_far), since(start))[1]))
    curves(run)
    print(f"{len(run):,} snapshots, folder to curve, imports included: {since(start)}")
    print(f"Curves on the way: {len(drawings)}" + (f", the first after {drawings[0]}" if drawings else ""))
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")

    earlier, timings = run.head(len(run) - 1), []
    for _ in range(15):
        start = clocks()
        curves(add_snapshot(earlier, read_recording(folder / run.snapshots[-1].name), run.time_s[-1]))
        timings.append([1000 * (now - then) for now, then in zip(clocks(), start, strict=True)])
    wall_ms, cpu_ms = map(statistics.median, zip(*timings, strict=True))
    print(f"One more snapshot, file to curve: {wall_ms:.0f} ms ({cpu_ms:.0f} ms of CPU)")

    for model in life_models()[1:]:
        start = clocks()
        forecast_run(run, model)
        print(f"The open run by {model}: {since(start)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
