"""When the bundled published networks count, and what they would say if they always did."""

from collections.abc import Iterator, Sequence

from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.signal import Signal
from bdx_desktop.networks.published import PUBLISHED_MODELS, Published, load_published
from bdx_desktop.networks.voting import opinion_of, voting_windows
from bdx_desktop.simulation.records import random_record
from bdx_desktop.training.labelled import Record, cwru_records, labelled_records, original_cwru_records
from bdx_desktop.training.parts import run_parts
from bdx_desktop.training.scoring import Row

_SIMULATED_MACHINES = 2000


def run(job: Job, progress: Progress) -> Iterator[Row]:
    return run_parts({"rigs": _rigs, "originals": _originals, "simulated": _simulated}, job, progress)


def _rigs(job: Job, progress: Progress) -> Iterator[Row]:
    records = labelled_records(job)
    rigs = dict.fromkeys(record.rig for record in records)
    return _rows({rig: [record for record in records if record.rig == rig] for rig in rigs}, job, progress)


def _originals(job: Job, progress: Progress) -> Iterator[Row]:
    records = original_cwru_records(job, cwru_records(job))
    groups = {
        "cwru, at the bearing": [record for record in records if not record.remote],
        "cwru, away from it": [record for record in records if record.remote],
    }
    return _rows(groups, job, progress)


def _simulated(job: Job, progress: Progress) -> Iterator[Row]:
    """Machines with random resonances stand in for the rigs that we do not have."""
    model, count = load_published(PUBLISHED_MODELS[0]), 2 if job.quick else _SIMULATED_MACHINES
    distances_db = []
    for index in range(count):
        progress.report(index / count, "Simulating machines")
        record = random_record((job.seed, index))
        _, windows = voting_windows(model.front, record.samples, record.rate_hz)
        if record.rate_hz >= 2 * model.front.top_hz and len(windows):
            distances_db.append(model.known.nearest(windows).distance_db)
    yield {
        "group": "simulated",
        "recordings": len(distances_db),
        "familiar": sum(distance <= model.familiar_within_db for distance in distances_db),
        "nearest_db": round(min(distances_db, default=0), 1),
    }


def _rows(groups: dict[str, list[Record]], job: Job, progress: Progress) -> Iterator[Row]:
    for index, (group, records) in enumerate(groups.items()):
        for name in PUBLISHED_MODELS:
            progress.report(index / len(groups), f"{name} on {group}")
            yield {
                "model": name,
                "group": group,
                **_tally(load_published(name), records[: 2 if job.quick else None]),
            }


def _tally(model: Published, records: Sequence[Record]) -> Row:
    """`right` and `false_alarms` take every answer, whether it counted or not."""
    answers = [(r, opinion_of(model, Signal(r.channel, r.samples, r.rate_hz))) for r in records]
    windows = (voting_windows(model.front, record.samples, record.rate_hz)[1] for record in records)
    distances_db = [model.known.nearest(part).distance_db for part in windows]
    return {
        "recordings": len(records),
        "counted": sum(opinion.counted for _, opinion in answers),
        "counted_wrong": sum(o.counted and (r.remote or o.verdict != r.label) for r, o in answers),
        "right": sum(opinion.verdict == record.label for record, opinion in answers),
        "healthy": sum(not record.label.is_fault for record in records),
        "false_alarms": sum(
            opinion.verdict.is_fault and not record.label.is_fault for record, opinion in answers
        ),
        "nearest_db": round(min(distances_db), 1),
        "farthest_db": round(max(distances_db), 1),
    }
