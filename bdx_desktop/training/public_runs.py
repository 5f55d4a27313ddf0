"""The public run-to-failure data, with waveforms cached as arrays."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.run import Run, RunSettings, Snapshot
from bdx_desktop.domain.saving import replacing
from bdx_desktop.domain.signal import Array, Recording, Signal
from bdx_desktop.dsp.indicators import measure
from bdx_desktop.readers.run_builder import Reading, assemble
from bdx_desktop.readers.runs import read_run
from bdx_desktop.readers.tables import number_at, read_table

RUN_CREDITS = (
    "PRONOSTIA is by FEMTO-ST (Nectoux et al., 2012), XJTU-SY by Xi'an Jiaotong University and Sumyoung "
    "(Wang et al., 2020), and IMS by the University of Cincinnati (Qiu et al., 2006)."
)
_SAMPLE_RATES_HZ = {"pronostia": 25600.0, "xjtu": 25600.0, "ims": 20480.0}


@dataclass(frozen=True)
class PublicRun:
    """A row of `runs/runs.csv`. `scoring_fpt` is a fixed onset, so that scores compare."""

    name: str
    rig: str
    shaft_rpm: float
    interval_s: float
    failed: bool
    scoring_fpt: int | None

    @property
    def sample_rate_hz(self) -> float:
        return _SAMPLE_RATES_HZ[self.rig]


def public_runs(job: Job) -> list[PublicRun]:
    table = read_table(_runs_dir(job) / "runs.csv")
    return [
        PublicRun(
            row["run"],
            row["rig"],
            float(row["shaft_rpm"]),
            float(row["interval_s"]),
            row["failed"] == "yes",
            None if (fpt := number_at(table, line, "scoring_fpt")) is None else int(fpt),
        )
        for line, row in table.iterrows()
    ]


def trend_run(job: Job, public: PublicRun) -> Run:
    """The run as a trend table: RMS, peak and kurtosis."""
    run = read_run(_runs_dir(job) / "trends" / f"{public.name}.csv")
    return replace(run, name=public.name, failed=public.failed)


def waveforms(job: Job, public: PublicRun, progress: Progress = SILENT) -> Array | None:
    """The first sensor in g, as memory-mapped float32 `[snapshot, sample]`; None where there is none."""
    source = _waveform_source(job, public)
    if source is None:
        return None
    cache = job.work_dir / "runs" / f"{public.name}{'' if source.is_dir() else '-excerpt'}.npy"
    if not cache.exists():
        channel = int(public.name[-1]) - 1 if public.rig == "ims" else 0
        run = read_run(source, RunSettings(interval_s=public.interval_s), progress.part(0, 0.5))
        rows = []
        for index, snapshot in enumerate(run.snapshots):
            progress.part(0.5, 1).report(index / len(run), f"Caching {public.name}")
            rows.append(snapshot.load().signals[channel].samples.astype(np.float32))
        cache.parent.mkdir(parents=True, exist_ok=True)
        with replacing(cache) as scratch:
            np.save(scratch, np.array(rows))
    return np.load(cache, mmap_mode="r")


def waveform_run(job: Job, public: PublicRun, progress: Progress = SILENT) -> Run | None:
    """The run with every indicator and its snapshots; None where there are no waveforms."""
    rows = waveforms(job, public, progress)
    if rows is None:
        return None

    def load(index: int) -> Recording:
        return Recording(public.name, (Signal("1", np.asarray(rows[index]), public.sample_rate_hz, "g"),))

    readings = (
        Reading(
            index * public.interval_s, Snapshot(str(index), partial(load, index)), measure(np.asarray(row))
        )
        for index, row in enumerate(rows)
    )
    return assemble(public.name, readings, load(0).signals[0], failed=public.failed)


def _runs_dir(job: Job) -> Path:
    if job.data_dir is None:
        raise SettingError("Give --data: the folder that holds runs/runs.csv.", "data")
    return job.data_dir / "runs"


def _waveform_source(job: Job, public: PublicRun) -> Path | None:
    bearing = "Bearing" + public.name.partition("_")[2]
    layouts = {
        "pronostia": (f"pronostia/Learning_set/{bearing}", f"pronostia/Full_Test_Set/{bearing}"),
        "xjtu": (f"xjtu/datasets/{bearing}",),
        "ims": ("ims/data",),
    }
    originals = [job.originals_dir / layout for layout in layouts[public.rig]] if job.originals_dir else []
    excerpt = _runs_dir(job) / "waveforms" / f"{public.name}.h5"
    return next((path for path in (*originals, excerpt) if path.exists()), None)
