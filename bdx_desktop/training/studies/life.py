"""The onset detector and the `trend` model on the public runs, with whole bearings or rigs left out.

Parts: onset, fraction, hours.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import Progress
from bdx_desktop.dsp.course import Course, follow
from bdx_desktop.networks.hours import Calibration
from bdx_desktop.training.life_scoring import (
    OWN_ONSET,
    RUN_SETS,
    SCORING_FPT,
    Case,
    Prediction,
    bearing_count,
    error_factor,
    fraction_rmse,
    interval_scores,
)
from bdx_desktop.training.parts import run_parts
from bdx_desktop.training.public_runs import PublicRun, public_runs, trend_run, waveform_run
from bdx_desktop.training.trend_fitting import Example, fit, fit_and_calibrate, public_examples

_EARLY_SHARE = 0.1

HeldOut = list[tuple[Prediction, Calibration]]


def run(job: Job, progress: Progress) -> Iterator[dict]:
    return run_parts({"onset": _onsets, "fraction": _fractions, "hours": _hours}, job, progress)


def _cross_validated(job: Job, progress: Progress) -> tuple[dict[str, HeldOut], dict[str, list[Prediction]]]:
    """The model's forecasts by what was left out, and the baselines' by name."""
    examples = public_examples(job, progress.part(0, 0.2))
    if job.quick:
        kept = sorted({example.case.public.name for example in examples})[1::2]
        examples = [example for example in examples if example.case.public.name in kept]
    held_out = {
        "bearing": _nested(examples, lambda case: case.public.name, progress.part(0.2, 0.9)),
        "rig": _nested(examples, lambda case: case.public.rig, progress.part(0.9, 1)),
    }
    return held_out, _baselines(examples)


def _onsets(job: Job, progress: Progress) -> Iterator[dict]:
    runs = public_runs(job)
    for done, public in enumerate(runs):
        progress.report(done / len(runs), f"Watching {public.name}")
        course = follow(trend_run(job, public))
        full = None if job.quick else waveform_run(job, public, progress.step(done, len(runs)))
        from_waveforms = follow(full) if full else None
        onset, time_h = course.onset, course.run.time_h
        yield {
            "run": public.name,
            "readings": len(course.running),
            "scoring_fpt": public.scoring_fpt,
            "onset": _onset_reading(course),
            "confirmed": onset and int(np.flatnonzero(course.running)[onset.confirmed_index]),
            "onset_from_waveforms": from_waveforms and _onset_reading(from_waveforms),
            "warning_min": onset and round(60 * float(time_h[-1] - time_h[onset.confirmed_index]), 1),
            "outcome": _outcome(public, onset.confirmed_index if onset else None, len(time_h)),
        }


def _onset_reading(course: Course) -> int | None:
    return int(np.flatnonzero(course.running)[course.start]) if course.onset else None


def _outcome(public: PublicRun, confirmed: int | None, readings: int) -> str:
    """An alarm is early if it comes over a tenth of the life before `scoring_fpt`."""
    if not public.failed:
        return "quiet" if confirmed is None else "alarm on a survivor"
    if confirmed is None or confirmed == readings - 1:
        return "miss"
    return "early" if confirmed < (public.scoring_fpt or 0) - _EARLY_SHARE * readings else "warned"


def _nested(examples: Sequence[Example], group: Callable[[Case], str], progress: Progress) -> HeldOut:
    groups = sorted({group(example.case) for example in examples})
    held_out = []
    for done, left_out in enumerate(groups):
        progress.report(done / len(groups), f"Leaving out {left_out}")
        model, calibration = fit_and_calibrate([e for e in examples if group(e.case) != left_out])
        held_out += [(e.predicted(model), calibration) for e in examples if group(e.case) == left_out]
    return held_out


def _baselines(examples: Sequence[Example]) -> dict[str, list[Prediction]]:
    """Always half, or "as long again" in hours; and elapsed time, fitted on the rig's other bearings."""
    timed = [Example(e.case, np.log(e.case.course.elapsed_s)[:, None], e.weight) for e in examples]
    elapsed = []
    for public in dict.fromkeys(example.case.public for example in timed):
        for origin in (SCORING_FPT, OWN_ONSET):
            alike = [example for example in timed if example.case.origin == origin]
            others = [e for e in alike if e.case.public != public and e.case.stride == 1]
            model = fit([e for e in others if e.case.public.rig == public.rig] or others, penalty=0.1)
            elapsed += [example.predicted(model) for example in alike if example.case.public == public]
    constant = [Prediction(e.case, np.full(len(e.features), 0.5)) for e in examples]
    return {"constant": constant, "elapsed_time": elapsed}


def _belongs(prediction: Prediction, prefix: str, origin: str, stride: int = 1) -> bool:
    case = prediction.case
    return case.public.name.startswith(prefix) and (case.origin, case.stride) == (origin, stride)


def _fractions(job: Job, progress: Progress) -> Iterator[dict]:
    held_out, baselines = _cross_validated(job, progress)
    columns = {f"trend_{unit}_out": [p for p, _ in pairs] for unit, pairs in held_out.items()} | baselines
    for origin in (SCORING_FPT, OWN_ONSET):
        for name, prefix in RUN_SETS.items():
            chosen = {
                key: [p for p in every if _belongs(p, prefix, origin)] for key, every in columns.items()
            }
            if chosen["constant"]:
                row = {"runs": name, "from": origin, "bearings": len(chosen["constant"])}
                yield row | {key: fraction_rmse(predictions) for key, predictions in chosen.items()}


def _hours(job: Job, progress: Progress) -> Iterator[dict]:
    held_out, baselines = _cross_validated(job, progress)
    for unit, pairs in held_out.items():
        for origin, stride in ((SCORING_FPT, 1), (OWN_ONSET, 1), (OWN_ONSET, 10), (OWN_ONSET, 30)):
            for name, prefix in RUN_SETS.items():
                chosen = [
                    (p, c) for p, c in pairs if _belongs(p, prefix, origin, stride) and len(p.log_errors)
                ]
                if not chosen or "condition" in name:
                    continue
                predictions = [prediction for prediction, _ in chosen]
                yield {
                    "left_out": unit,
                    "runs": name,
                    "from": origin,
                    "every": stride,
                    "bearings": bearing_count(predictions),
                    **interval_scores(predictions, [c.factors(p.case.course) for p, c in chosen]),
                    "error_factor": error_factor(predictions),
                    **{
                        key: error_factor([p for p in every if _belongs(p, prefix, origin, stride)])
                        for key, every in baselines.items()
                    },
                }
