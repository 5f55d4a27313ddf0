"""The labelled recordings that the diagnosis networks learn from and are scored on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.job import Job
from bdx_desktop.domain.signal import Array
from bdx_desktop.readers.files import read_recording
from bdx_desktop.readers.manifest import read_manifest

_POSITIONS = {"DE": "drive end", "FE": "fan end"}


@dataclass(frozen=True, eq=False)
class Record:
    """One channel. `remote` marks a sensor that is not at the damaged bearing that `label` describes."""

    name: str
    channel: str
    samples: Array
    rate_hz: float
    label: Verdict
    rig: str
    bearing_id: str
    condition: str
    fault_size: str
    remote: bool = False

    @property
    def load_hp(self) -> int:
        return int(self.condition.partition("hp")[0])


def labelled_records(job: Job) -> list[Record]:
    if job.data_dir is None:
        raise SettingError(
            "This needs labelled recordings. Give the folder that holds recordings/ with --data."
        )
    records = []
    for row in read_manifest(job.data_dir / "recordings" / "manifest.csv"):
        if row.error or row.channel is None or row.settings.sample_rate_hz is None:
            raise SettingError(f"{row.file}: {row.error or 'the manifest must give its channel and rate.'}")
        records.append(
            Record(
                name=row.path.stem,
                channel=row.channel,
                samples=read_recording(row.path).channel(row.channel).samples,
                rate_hz=row.settings.sample_rate_hz,
                label=Verdict(row.extra["label"]),
                remote=False,
                **{key: row.extra.get(key, "") for key in ("rig", "bearing_id", "condition", "fault_size")},
            )
        )
    return records


def cwru_records(job: Job) -> list[Record]:
    return [record for record in labelled_records(job) if record.rig == "cwru"]


def paper_subset(records: Sequence[Record], rate_hz: float) -> list[Record]:
    """CWRU's drive end at one rate, with outer-race defects in the load zone, and its healthy records."""
    return [
        record
        for record in records
        if record.channel == "DE"
        and (record.rate_hz == rate_hz or not record.label.is_fault)
        and (record.label != Verdict.OUTER_RACE or record.condition.endswith("@6"))
    ]


def light_and_heavy(records: Sequence[Record]) -> tuple[list[Record], list[Record]]:
    return [r for r in records if r.load_hp < 2], [r for r in records if r.load_hp >= 2]


def original_cwru_records(job: Job, excerpts: list[Record]) -> list[Record]:
    """Every channel of the original CWRU files, labelled through the excerpt with the same number."""
    folder = (job.originals_dir or Path()) / "cwru"
    if job.originals_dir is None or not folder.is_dir():
        raise SettingError(
            "This needs CWRU's own .mat files. Give the folder that holds cwru/ with --originals."
        )
    by_number = {excerpt.name: excerpt for excerpt in excerpts if excerpt.rig == "cwru"}
    records = []
    for path in sorted(folder.rglob("*.mat")):
        excerpt = by_number.get(re.split(r"\D", path.stem)[0])
        if excerpt is not None:
            recording = read_recording(path)
            nearest = recording.channel(_POSITIONS[excerpt.channel])
            for signal in (signal for signal in recording.signals if signal.position):
                remote = excerpt.label.is_fault and not _is_copy(signal.samples, nearest.samples)
                records.append(replace(excerpt, channel=signal.name, samples=signal.samples, remote=remote))
    return records


def every_cwru_channel(job: Job) -> list[Record]:
    """The excerpts, and from the original files the sensors that are away from the damaged bearing."""
    excerpts = cwru_records(job)
    return excerpts + [record for record in original_cwru_records(job, excerpts) if record.remote]


def _is_copy(samples: Array, original: Array) -> bool:
    # In five of CWRU's files the fan-end channel is the drive-end one at another gain.
    return len(samples) == len(original) and np.corrcoef(samples, original)[0, 1] > 0.99
