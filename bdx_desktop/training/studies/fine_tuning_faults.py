"""The two classifiers, tuned on the `hit` rig at one speed. Every recording gets a random gain.

Parts: speeds, bearings, aligned, shuffled.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.signal import Signal
from bdx_desktop.domain.tuning import Specimen, TuningOptions
from bdx_desktop.networks.classes import VERDICTS
from bdx_desktop.networks.published import PUBLISHED_MODELS, Published, load_published
from bdx_desktop.networks.voting import opinion_of
from bdx_desktop.training.labelled import Record, labelled_records
from bdx_desktop.training.parts import run_parts
from bdx_desktop.training.tuning.classifier import Clip, familiar_with, fitted, tune_classifier
from bdx_desktop.training.tuning.rounds import Round

_SPEEDS = ("600 rpm", "900 rpm", "1200 rpm")
_MIDDLE = _SPEEDS[1]


def run(job: Job, progress: Progress) -> Iterator[dict]:
    parts = {"speeds": _speeds, "bearings": _bearings, "aligned": _aligned, "shuffled": _shuffled}
    return run_parts(parts, job, progress)


def _speeds(job: Job, progress: Progress) -> Iterator[dict]:
    """The same bearings at the other two speeds."""
    hit, foreign = _records(job)
    for name in PUBLISHED_MODELS:
        for speed in _SPEEDS:
            tuned = _tuned(name, [r for r in hit if r.condition == speed], (), job, progress)
            counted = sum(opinion_of(tuned, _signal(record)).counted for record in foreign)
            yield {
                "model": name,
                "tuned_at": speed,
                **_compared(name, [(tuned, [r for r in hit if r.condition != speed])]),
                "other_rigs_counted": f"{counted}/{len(foreign)}",
            }


def _bearings(job: Job, progress: Progress) -> Iterator[dict]:
    """Each defect size in turn is left out, and tested at the other two speeds."""
    hit, _ = _records(job)
    for name in PUBLISHED_MODELS:
        tests = []
        for size in sorted({record.fault_size for record in hit} - {""}):
            taught = [r for r in hit if r.condition == _MIDDLE and r.fault_size != size]
            unseen = [r for r in hit if r.condition != _MIDDLE and r.fault_size == size]
            tests.append((_tuned(name, taught, (), job, progress), unseen))
        yield {"model": name, "tuned_at": _MIDDLE, **_compared(name, tests)}


def _aligned(job: Job, progress: Progress) -> Iterator[dict]:
    """The first halves of the other speeds' recordings are given without labels, and the second tested."""
    hit, _ = _records(job)
    others = [record for record in hit if record.condition != _SPEEDS[-1]]
    given, tested = (
        [replace(r, samples=np.array_split(r.samples, 2)[half]) for r in others] for half in (0, 1)
    )
    for name in PUBLISHED_MODELS:
        tuned = _tuned(name, [r for r in hit if r.condition == _SPEEDS[-1]], given, job, progress)
        yield {"model": name, "tuned_at": _SPEEDS[-1], **_compared(name, [(tuned, tested)])}


def _shuffled(job: Job, progress: Progress) -> Iterator[dict]:
    """The whole workflow on the default classifier: with the true labels, then with shuffled ones."""
    records = [record for record in _records(job)[0] if record.condition == _MIDDLE]
    labels, rng = [record.label for record in records], np.random.default_rng(job.seed)
    for attempt in range(2 if job.quick else 4):
        order = rng.permutation(len(labels)) if attempt else range(len(labels))
        specimens = [_specimen(record, labels[at]) for record, at in zip(records, order, strict=True)]
        _, validation = tune_classifier(
            load_published(PUBLISHED_MODELS[0]), specimens, _options(job), progress
        )
        yield {
            "shuffled": bool(attempt),
            "recommended": validation.recommended,
            "result": validation.sentence,
        }


def _records(job: Job) -> tuple[list[Record], list[Record]]:
    """`hit`, and every tenth recording of the other rigs."""
    records, rng = labelled_records(job), np.random.default_rng(job.seed)
    hit = [replace(r, samples=r.samples * 10 ** rng.uniform(-2, 2)) for r in records if r.rig == "hit"]
    return hit, [record for record in records if record.rig != "hit"][::10]


def _options(job: Job) -> TuningOptions:
    return TuningOptions(seed=job.seed, effort=0.05 if job.quick else 1)


def _signal(record: Record) -> Signal:
    return Signal(record.channel, record.samples, record.rate_hz)


def _specimen(record: Record, label: Verdict | None) -> Specimen:
    return Specimen(record.name, _signal(record), label, record.bearing_id)


def _tuned(
    name: str, labelled: Sequence[Record], unlabelled: Sequence[Record], job: Job, progress: Progress
) -> Published:
    start = load_published(name)
    specimens = [*(_specimen(r, r.label) for r in labelled), *(_specimen(r, None) for r in unlabelled)]
    clips = [Clip.of(specimen, start.front) for specimen in specimens]
    return familiar_with(fitted(start, clips, Round(f"Tuning {name}", _options(job), progress)), clips)


def _compared(name: str, tests: Sequence[tuple[Published, Sequence[Record]]]) -> dict:
    records = [record for _, tested in tests for record in tested]
    before = [opinion_of(load_published(name), _signal(record)) for record in records]
    after = [opinion_of(model, _signal(record)) for model, tested in tests for record in tested]
    row: dict = {}
    for when, opinions in (("before", before), ("after", after)):
        pairs = list(zip(opinions, records, strict=True))
        windows = [
            o.timeline.probabilities.argmax(1) == VERDICTS.index(r.label) for o, r in pairs if o.timeline
        ]
        row[f"recordings_{when}"] = f"{sum(o.verdict == r.label for o, r in pairs)}/{len(pairs)}"
        row[f"windows_{when}_percent"] = round(100 * float(np.concatenate(windows).mean()), 1)
    return row | {"counted": f"{sum(opinion.counted for opinion in after)}/{len(after)}"}
