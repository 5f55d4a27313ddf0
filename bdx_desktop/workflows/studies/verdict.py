"""The `envelope` model's published figures: on real recordings, on spoiled copies, and along runs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.signal import resample_poly

from bdx_desktop.domain.diagnosis import Diagnosis, Severity, Verdict
from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.signal import Signal
from bdx_desktop.networks.envelope import NAME
from bdx_desktop.training.figures import save_reliability
from bdx_desktop.training.parts import run_parts
from bdx_desktop.training.public_runs import public_runs, waveforms
from bdx_desktop.workflows.batch import rows_of_manifest
from bdx_desktop.workflows.bearings import find_bearing
from bdx_desktop.workflows.diagnose import diagnose_signal, first_verdict
from bdx_desktop.workflows.evaluate import label_of
from bdx_desktop.workflows.opening import open_recording
from bdx_desktop.workflows.speed import proposed_speeds_rpm
from bdx_desktop.workflows.verdict_scores import score_verdicts

Rows = Iterator[dict[str, Any]]
_CONFIDENCE_EDGES = (0.5, 0.7, 0.8, 0.9, 0.97, 1.0001)
_RUN_BEARINGS = {"ims": "ZA-2115", "xjtu": "UER204"}
_HOLDS_FOR = 5


@dataclass(frozen=True)
class Case:
    signal: Signal
    label: Verdict
    grade: str


def run(job: Job, progress: Progress) -> Rows:
    parts = {
        "confidence": _confidence,
        "no-geometry": _no_geometry,
        "no-speed": _no_speed,
        "decay": _decay,
        "runs": _runs,
        "neighbours": _neighbours,
    }
    return run_parts(parts, job, progress)


@cache
def labelled_cases(job: Job) -> list[Case]:
    if job.data_dir is None:
        raise SettingError("Give --data: the folder that holds recordings/manifest.csv.")
    manifest = job.data_dir / "recordings" / "manifest.csv"
    return [
        Case(
            open_recording(row.path, row.settings).channel(row.channel or ""),
            label_of(row, manifest),
            row.extra.get("grade", ""),
        )
        for row in rows_of_manifest(manifest)[:: 40 if job.quick else 1]
    ]


def _judged(
    job: Job, progress: Progress, change: Callable[[Signal], Signal] = replace
) -> list[tuple[Case, Diagnosis]]:
    cases = [case for case in labelled_cases(job) if case.signal.bearing]
    return [
        (case, diagnose_signal(change(case.signal), NAME, progress.step(i, len(cases))))
        for i, case in enumerate(cases)
    ]


def _scored(judged: list[tuple[Case, Diagnosis]]) -> dict[str, Any]:
    return score_verdicts([(case.label, diagnosis.verdict) for case, diagnosis in judged])


def _confidence(job: Job, progress: Progress) -> Rows:
    judged = _judged(job, progress)
    yield {
        "rows": "graded diagnosable",
        **_scored([pair for pair in judged if pair[0].grade.startswith("Y")]),
    }
    stated = np.array([diagnosis.confidence or 0.0 for _, diagnosis in judged])
    right = np.array(
        [d.verdict is c.label or (d.verdict is Verdict.UNLOCATED and c.label.is_fault) for c, d in judged]
    )
    bins = []
    for low, high in pairwise(_CONFIDENCE_EDGES):
        if (inside := (stated >= low) & (stated < high)).any():
            bins.append((float(stated[inside].mean()), float(right[inside].mean()), int(inside.sum())))
            yield {
                "confidence": f"{low:.0%} to {high:.0%}",
                "verdicts": int(inside.sum()),
                "right": int(right[inside].sum()),
            }
    yield {
        "confidence": "90% or more",
        "verdicts": int(np.sum(stated >= 0.9)),
        "right": int(right[stated >= 0.9].sum()),
    }
    save_reliability(bins, job.out_dir / "reliability.png")


def _no_geometry(job: Job, progress: Progress) -> Rows:
    yield {"rows": "bearing withheld", **_scored(_judged(job, progress, partial(replace, bearing=None)))}
    unknown = [case for case in labelled_cases(job) if not case.signal.bearing]
    yield {
        "rows": "bearing unknown",
        **_scored([(case, diagnose_signal(case.signal, NAME)) for case in unknown]),
    }


def _no_speed(job: Job, progress: Progress) -> Rows:
    """The speed that the verdict used stands in for the true one, which some rigs state loosely."""
    hits = [
        [abs(rpm / 60 / diagnosis.evidence.shaft_hz - 1) < 0.03 for rpm in proposed_speeds_rpm(case.signal)]
        for case, diagnosis in _judged(job, progress)
        if diagnosis.evidence and diagnosis.evidence.shaft_hz
    ]
    yield {
        "rows": len(hits),
        "first_proposal": sum(any(each[:1]) for each in hits),
        "among_three": sum(map(any, hits)),
    }


def _decay(job: Job, progress: Progress) -> Rows:
    rng = np.random.default_rng(job.seed)

    def noisy(snr_db: float, signal: Signal) -> Signal:
        noise = rng.standard_normal(len(signal.samples)) * signal.samples.std() * 10 ** (-snr_db / 20)
        return replace(signal, samples=signal.samples + noise)

    def cut(turns: int, signal: Signal) -> Signal:
        assert signal.sample_rate_hz and signal.shaft_rpm
        return replace(
            signal, samples=signal.samples[: int(turns * 60 / signal.shaft_rpm * signal.sample_rate_hz)]
        )

    def slower(most_hz: int, signal: Signal) -> Signal:
        assert signal.sample_rate_hz
        step = int(np.ceil(signal.sample_rate_hz / most_hz))
        return replace(
            signal,
            samples=resample_poly(signal.samples, 1, step),
            sample_rate_hz=signal.sample_rate_hz / step,
        )

    def misstated(error: float, signal: Signal) -> Signal:
        return replace(signal, shaft_rpm=(signal.shaft_rpm or 0) * (1 + error * rng.choice([-1, 1])))

    changes = {
        **{f"noise at {snr_db} dB SNR": partial(noisy, snr_db) for snr_db in (10, 0, -5)},
        **{f"at most {turns} turns": partial(cut, turns) for turns in (50, 25, 12)},
        **{f"at most {most_hz} Hz": partial(slower, most_hz) for most_hz in (12000, 6000)},
        **{f"speed off by {error:.1%}": partial(misstated, error) for error in (0.02, 0.05, 0.075)},
    }
    for index, (name, change) in enumerate(changes.items()):
        yield {"change": name, **_scored(_judged(job, progress.step(index, len(changes)), change))}


def _runs(job: Job, progress: Progress) -> Rows:
    runs = [public for public in public_runs(job) if public.failed and public.rig in _RUN_BEARINGS]
    for index, public in enumerate(runs):
        if (rows := waveforms(job, public)) is None:
            continue
        known = Signal(
            "1",
            rows[0],
            public.sample_rate_hz,
            "g",
            None,
            public.shaft_rpm,
            find_bearing(_RUN_BEARINGS[public.rig]),
        )
        step = progress.step(index, len(runs))
        found = [
            diagnose_signal(replace(known, samples=np.array(row)), NAME, step)
            for row in rows[:: 8 if job.quick else 1]
        ]
        outer = np.array([Verdict.OUTER_RACE in each.faults for each in found])
        held = np.flatnonzero(np.convolve(outer, np.ones(_HOLDS_FOR), "valid") == _HOLDS_FOR)
        turn = int(held[0]) if len(held) else len(found)
        yield {
            "run": public.name,
            "snapshots": len(found),
            "scoring_fpt": public.scoring_fpt,
            "outer_race_from": turn if len(held) else None,
            "alarms_before": sum(each.verdict.is_fault for each in found[:turn]),
            "outer_race_after": int(outer[turn:].sum()),
            "healthy_after": sum(each.verdict is Verdict.HEALTHY for each in found[turn:]),
            "advanced_from": next(
                (i for i, each in enumerate(found) if each.severity is Severity.ADVANCED), None
            ),
        }


def _neighbours(job: Job, progress: Progress) -> Rows:
    """Sound bearings beside a damaged one: CWRU's other end, and the three IMS survivors late in the test."""
    if job.originals_dir is None:
        return
    ims = sorted((job.originals_dir / "ims" / "data").glob("2004*"))[600:-2:10]
    cwru = [path for path in sorted((job.originals_dir / "cwru").rglob("*.mat")) if "_End_" in str(path)]
    for rig, paths in (("cwru", cwru), ("ims", ims)):
        beside = []
        for index, path in enumerate(paths):
            diagnoses = first_verdict(open_recording(path), progress.step(index, len(paths))).diagnoses
            damaged = "bearing 1" if rig == "ims" else "fan end" if "Fan_End" in str(path) else "drive end"
            beside += [each for each in diagnoses if each.signal.bearing and each.signal.position != damaged]
        yield {
            "rig": rig,
            "sound_neighbours": len(beside),
            "blamed": sum(each.verdict.is_fault for each in beside),
            "cleared": sum(each.verdict is Verdict.HEALTHY for each in beside),
        }
