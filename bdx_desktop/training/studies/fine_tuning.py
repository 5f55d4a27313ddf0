"""What tuning a life model gains on a rig that it has never seen.

Parts: curve, gate, ms-convlstm, dann-lstm.
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np

from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.run import Run
from bdx_desktop.domain.tuning import Life, TuningOptions
from bdx_desktop.networks.cards import read_card
from bdx_desktop.networks.hours import Calibration
from bdx_desktop.training.life_scoring import OWN_ONSET, SCORING_FPT, case_of, fraction_rmse, interval_scores
from bdx_desktop.training.parts import run_parts
from bdx_desktop.training.public_runs import public_runs, trend_run, waveform_run
from bdx_desktop.training.trend_fitting import fit_and_calibrate, public_examples
from bdx_desktop.training.tuning.life import case_for, tune_life, tuner_for
from bdx_desktop.training.tuning.life_tuner import Lesson, Tuner
from bdx_desktop.training.tuning.rounds import Round

_RIGS = {"xjtu": "XJTU-SY", "pronostia": "PRONOSTIA"}
_DRAWS = 100


def run(job: Job, progress: Progress) -> Iterator[dict]:
    parts = {"curve": _curve, "gate": _gate, "ms-convlstm": _ms_convlstm, "dann-lstm": _dann_lstm}
    return run_parts(parts, job, progress)


def _trend_without(rig: str, job: Job) -> tuple[Tuner, Calibration]:
    model, calibration = fit_and_calibrate(
        [e for e in public_examples(job, SILENT) if e.case.public.rig != rig]
    )
    card, folder = read_card("trend"), job.work_dir / f"trend-without-{rig}"
    model.save(replace(card, config={**card.config, "hours": asdict(calibration)}), folder)
    return tuner_for(folder), calibration


def _lessons(tuner: Tuner, job: Job, rig: str, origin: str) -> list[Lesson]:
    cases = (
        case_of(public, trend_run(job, public), origin) for public in public_runs(job) if public.rig == rig
    )
    return [tuner.lesson(case, SILENT) for case in cases if case]


def _draws(lessons: Sequence[Lesson], count: int, job: Job) -> Iterator[tuple[list[Lesson], list[Lesson]]]:
    rng = np.random.default_rng(job.seed)
    for _ in range(2 if job.quick else _DRAWS):
        order = [lessons[index] for index in rng.permutation(len(lessons))]
        yield order[:count], order[count:]


def _rmse(tuner: Tuner, model: object, lessons: Sequence[Lesson]) -> float:
    return fraction_rmse([tuner.predicted(model, lesson) for lesson in lessons])


def _gain(pairs: Sequence[tuple[float, float]]) -> dict:
    before, after = np.mean(pairs, axis=0)
    return {
        "before": round(before, 3),
        "after": round(after, 3),
        "cut_percent": round(100 - 100 * after / before),
    }


def _curve(job: Job, progress: Progress) -> Iterator[dict]:
    for done, (rig, name) in enumerate(_RIGS.items()):
        tuner, _ = _trend_without(rig, job)
        for origin in (SCORING_FPT, OWN_ONSET):
            lessons = _lessons(tuner, job, rig, origin)
            for count in (1, 2, 3, 5):
                progress.report(done / len(_RIGS), f"Tuning on {count} of {name}")
                pairs = [
                    (_rmse(tuner, tuner.start, others), _rmse(tuner, tuner.fit(chosen, Round()), others))
                    for chosen, others in _draws(lessons, count, job)
                ]
                yield {"rig": name, "from": origin, "runs": count, **_gain(pairs)}


def _gate(job: Job, progress: Progress) -> Iterator[dict]:
    """How often the result is recommended, and what it then does on the rig's other bearings."""
    for done, (rig, name) in enumerate(_RIGS.items()):
        tuner, wide = _trend_without(rig, job)
        lessons = _lessons(tuner, job, rig, OWN_ONSET)
        for count, shuffled in ((3, False), (5, False), (8, False), (3, True), (5, True), (8, True)):
            progress.report(done / len(_RIGS), f"Validating on {count} of {name}")
            rng, advised, predictions, factors, familiar = np.random.default_rng(job.seed), [], [], [], []
            draws = list(_draws(lessons, count, job))
            for chosen, others in draws:
                taught = [_shuffled(tuner, lesson, rng) for lesson in chosen] if shuffled else chosen
                tuned = tune_life(tuner, taught, wide, TuningOptions())
                tested = [tuner.predicted(tuned.model, lesson) for lesson in others]
                if tuned.validation.recommended:
                    advised.append((_rmse(tuner, tuner.start, others), fraction_rmse(tested)))
                predictions += tested
                factors += [tuned.calibration.factors(each.case.course) for each in tested]
                familiar += [tuned.calibration.machine_like(each.case.course) is not None for each in tested]
            yield {
                "rig": name,
                "runs": count,
                "shuffled": shuffled,
                "recommended_percent": round(100 * len(advised) / len(draws)),
                "then_cut_percent": _gain(advised)["cut_percent"] if advised else None,
                "then_worse_percent": round(100 * np.mean([a > b for b, a in advised])) if advised else None,
                "familiar_percent": round(100 * np.mean(familiar)),
                **interval_scores(predictions, factors),
            }


def _shuffled(tuner: Tuner, lesson: Lesson, rng: np.random.Generator) -> Lesson:
    """The readings after the onset in random order, so that each has another's label."""
    course = lesson.case.course
    order = np.append(np.arange(course.start), course.start + rng.permutation(len(course.run) - course.start))
    mixed: Run = replace(course.run.take(order), time_s=course.run.time_s)
    return tuner.lesson(case_for(Life(mixed, True, course.start), course.run.name), SILENT)


def _ms_convlstm(job: Job, progress: Progress) -> Iterator[dict]:
    from bdx_desktop.networks.weights import save_model
    from bdx_desktop.training.ms_convlstm_fitting import Plan, fitted, imaged_runs

    sources = [
        each for each in imaged_runs(job, progress.part(0, 0.1)) if each.case.public.rig == "pronostia"
    ]
    folder = job.work_dir / "ms-convlstm-on-pronostia"
    save_model(fitted(job, sources, Plan(), progress.part(0.1, 0.8)), read_card("ms-convlstm"), folder)
    yield from _on_xjtu_waveforms(folder, job, progress.part(0.8, 1))


def _dann_lstm(job: Job, progress: Progress) -> Iterator[dict]:
    """A fresh life head on PRONOSTIA. The bundled encoder under it did see XJTU-SY 1_2."""
    import copy

    from bdx_desktop.networks.dann_lstm import DannLstm, LifeHead
    from bdx_desktop.networks.published import load_published
    from bdx_desktop.training.classifier_loop import seeded
    from bdx_desktop.training.life_head import declines, fit_head, frozen_features

    bundled, folder = load_published("dann-lstm"), job.work_dir / "dann-lstm-on-pronostia"
    network = copy.deepcopy(bundled.network)
    assert isinstance(network, DannLstm)
    sources = [frozen_features(network, each) for each in declines(job) if each.name.startswith("pronostia")]
    seeded(job)
    network.life = fit_head(LifeHead(), sources, job, progress.part(0, 0.6))
    replace(bundled, network=network).save(folder)
    yield from _on_xjtu_waveforms(folder, job, progress.part(0.6, 1))


def _on_xjtu_waveforms(model: Path, job: Job, progress: Progress) -> Iterator[dict]:
    tuner, lessons = tuner_for(model), []
    for public in public_runs(job):
        if public.rig == "xjtu" and (full := waveform_run(job, public)):
            case = case_of(public, full, SCORING_FPT)
            lessons += [tuner.lesson(case, SILENT)] if case else []
    options = TuningOptions(seed=job.seed, effort=0.05 if job.quick else 1)
    for count in range(1, len(lessons)):
        pairs = []
        for first in range(len(lessons)):
            order = lessons[first:] + lessons[:first]
            tuned = tuner.fit(
                order[:count], Round("Tuning", options, progress.step(count - 1, len(lessons) - 1))
            )
            pairs.append((_rmse(tuner, tuner.start, order[count:]), _rmse(tuner, tuned, order[count:])))
        yield {"runs": count, **_gain(pairs)}
