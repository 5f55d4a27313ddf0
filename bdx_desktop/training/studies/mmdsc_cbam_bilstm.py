"""MMDSC-CBAM-BiLSTM under its paper's protocol, its ablations, and on held-out bearings."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace

from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import Progress
from bdx_desktop.networks.classes import FOUR_CLASSES, TEN_CLASSES, FaultClass
from bdx_desktop.training import bundling
from bdx_desktop.training import mmdsc_training as recipes
from bdx_desktop.training.classifier_loop import Recipe, Split
from bdx_desktop.training.figures import save_confusions
from bdx_desktop.training.labelled import Record, cwru_records, labelled_records, paper_subset
from bdx_desktop.training.mmdsc_training import train_mmdsc
from bdx_desktop.training.parts import run_parts
from bdx_desktop.training.scoring import (
    Row,
    Score,
    held_out_bearing_rows,
    mean_row,
    pooled,
    score_row,
    window_score,
)

# The paper's 70/30, with validation taken from the 70.
_SPLIT = Split(training_end=0.6, test_start=0.7)


@dataclass(frozen=True)
class _Rig:
    name: str
    conditions: dict[str, list[Record]]
    classes: Sequence[FaultClass]


def run(job: Job, progress: Progress) -> Iterator[Row]:
    parts = {"cwru": _cwru, "jiangnan": _jiangnan, "ablations": _ablations, "held-out": _held_out}
    return run_parts(parts, job, progress)


def _cwru(job: Job, progress: Progress) -> Iterator[Row]:
    return _compared(job, _cwru_rig(job), recipes.LITERAL_CWRU, recipes.IMPROVED_CWRU, progress)


def _jiangnan(job: Job, progress: Progress) -> Iterator[Row]:
    records = [record for record in labelled_records(job) if record.rig == "jnu"]
    speeds = {f"{rpm} rpm": [r for r in records if r.condition == f"{rpm} rpm"] for rpm in (600, 800, 1000)}
    rig = _Rig("jiangnan", speeds, FOUR_CLASSES[1:])
    return _compared(job, rig, recipes.LITERAL_JIANGNAN, recipes.IMPROVED_JIANGNAN, progress)


def _ablations(job: Job, progress: Progress) -> Iterator[Row]:
    rig = _cwru_rig(job)
    for index, part in enumerate(("mmdsc", "bilstm", "cbam")):
        name = f"literal, without {part}"
        yield from _transfers(job, rig, name, recipes.LITERAL_CWRU, progress.step(index, 3), without=part)


def _held_out(job: Job, progress: Progress) -> Iterator[Row]:
    recipe = replace(recipes.BUNDLED, epochs=2)
    return held_out_bearing_rows(
        cwru_records(job),
        lambda records, fold: train_mmdsc(job, recipe, records, bundling.SPLIT, TEN_CLASSES, fold),
        progress,
    )


def _cwru_rig(job: Job) -> _Rig:
    records = paper_subset(cwru_records(job), 48_000)
    return _Rig(
        "cwru", {f"{hp} hp": [r for r in records if r.load_hp == hp] for hp in (1, 2, 3)}, TEN_CLASSES
    )


def _compared(job: Job, rig: _Rig, literal: Recipe, improved: Recipe, progress: Progress) -> Iterator[Row]:
    totals = {
        "Literal": (yield from _transfers(job, rig, "literal", literal, progress.part(0, 0.5))),
        "Improved": (yield from _transfers(job, rig, "improved", improved, progress.part(0.5, 1))),
    }
    save_confusions(totals, rig.classes, job.out_dir / f"mmdsc-{rig.name}-confusion.png")


def _transfers(
    job: Job, rig: _Rig, name: str, recipe: Recipe, progress: Progress, without: str = ""
) -> Generator[Row, None, Score]:
    """Training uses no target data, so one network serves both of its targets."""
    scores = []
    for index, (source, records) in enumerate(rig.conditions.items()):
        step = progress.step(index, len(rig.conditions))
        trained = train_mmdsc(job, recipe, records, _SPLIT, rig.classes, step, without)
        for target in (target for target in rig.conditions if target != source):
            scores.append(window_score(trained, rig.conditions[target], _SPLIT.test_start))
            yield score_row(f"{source} to {target}", name, scores[-1], trained)
    yield mean_row("mean of six transfers", name, scores)
    return pooled(scores)
