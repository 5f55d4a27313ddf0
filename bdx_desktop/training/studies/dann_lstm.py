"""DANN-LSTM under its paper's protocol, without alignment, and on held-out bearings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression

from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.signal import Array
from bdx_desktop.networks.classes import FOUR_CLASSES, SIZES
from bdx_desktop.networks.dann_lstm import DannLstm
from bdx_desktop.training import bundling
from bdx_desktop.training.classifier_loop import Split, Trained
from bdx_desktop.training.dann_training import BUNDLED, LITERAL, WHOLE_RAMP, train_dann
from bdx_desktop.training.figures import save_confusions, save_embeddings
from bdx_desktop.training.labelled import Record, cwru_records, light_and_heavy, paper_subset
from bdx_desktop.training.parts import run_parts
from bdx_desktop.training.scoring import Row, held_out_bearing_rows, mean_row, score_row, window_score
from bdx_desktop.training.windows import Windows

_SPLIT = Split(training_end=0.7, test_start=0.85)
_TRANSFERS_HP = ((0, 1), (0, 2), (1, 2), (2, 3), (1, 3))


def run(job: Job, progress: Progress) -> Iterator[Row]:
    parts = {"classes": _classes, "transfers": _transfers, "alignment": _alignment, "held-out": _held_out}
    return run_parts(parts, job, progress)


def _classes(job: Job, progress: Progress) -> Iterator[Row]:
    records, scores = _smallest_defects(job), {}
    trained = train_dann(job, LITERAL, records, _SPLIT, progress)
    for test, snr_db in (("four classes", None), ("5 dB SNR", 5)):
        scores[test] = window_score(trained, records, _SPLIT.test_start, snr_db)
        yield score_row(test, "literal", scores[test], trained)
    save_confusions(scores, FOUR_CLASSES, job.out_dir / "dann-lstm-confusion.png")


def _transfers(job: Job, progress: Progress) -> Iterator[Row]:
    loads = _by_load(job)
    for half, (name, aligned) in enumerate({"literal": True, "literal, no alignment": False}.items()):
        scores = []
        for index, (source, target) in enumerate(_TRANSFERS_HP):
            step = progress.step(half, 2).step(index, len(_TRANSFERS_HP))
            unlabelled = loads[target] if aligned else []
            trained = train_dann(job, LITERAL, loads[source], _SPLIT, step, target=unlabelled)
            scores.append(window_score(trained, loads[target], _SPLIT.test_start))
            yield score_row(f"{source} hp to {target} hp", name, scores[-1], trained)
        yield mean_row("mean of five transfers", name, scores)


def _alignment(job: Job, progress: Progress) -> Iterator[Row]:
    """How well the network's own discriminator, and a fresh linear one, tell 1 hp from 3 hp."""
    loads, embedded = _by_load(job), {}
    source, target = loads[1], loads[3]
    variants = {
        "literal, no alignment": (LITERAL, []),
        "literal": (LITERAL, target),
        "whole ramp": (WHOLE_RAMP, target),
    }
    for index, (name, (recipe, unlabelled)) in enumerate(variants.items()):
        trained = train_dann(
            job, recipe, source, _SPLIT, progress.step(index, len(variants)), target=unlabelled
        )
        features, _, is_target = _features(trained, source, target, (0, _SPLIT.training_end))
        probe = LogisticRegression(max_iter=1000).fit(features, is_target)
        features, labels, is_target = _features(trained, source, target, (_SPLIT.training_end, 1))
        own = trained.network.discriminator(torch.from_numpy(features)).argmax(1).numpy() == is_target
        embedded[name] = features
        yield {
            "recipe": name,
            "fault_accuracy_percent": window_score(trained, target, _SPLIT.test_start).percent,
            "own_domain_accuracy_percent": round(100 * float(own.mean()), 2) if unlabelled else None,
            "fresh_domain_accuracy_percent": round(100 * probe.score(features, is_target), 2),
            "count": len(features),
        }
    save_embeddings(embedded, labels, is_target, FOUR_CLASSES, job.out_dir / "dann-lstm-tsne.png")


def _held_out(job: Job, progress: Progress) -> Iterator[Row]:
    def train(records: Sequence[Record], fold: Progress) -> Trained[DannLstm]:
        light, heavy = light_and_heavy(records)
        recipe = replace(BUNDLED, epochs=2)
        return train_dann(job, recipe, light, bundling.SPLIT, fold, target=heavy, target_labelled=True)

    return held_out_bearing_rows(cwru_records(job), train, progress)


def _features(
    trained: Trained[DannLstm], source: Sequence[Record], target: Sequence[Record], span: tuple[float, float]
) -> tuple[Array, NDArray[np.int64], NDArray[np.bool_]]:
    cuts = [Windows(records, span, trained.front, FOUR_CLASSES).cut() for records in (source, target)]
    windows, labels = (np.concatenate(parts) for parts in zip(*cuts, strict=True))
    features = trained.front.apply(trained.network.encode, windows).numpy()
    return features, labels, np.arange(len(labels)) >= len(cuts[0][1])


def _smallest_defects(job: Job) -> list[Record]:
    return [
        record for record in paper_subset(cwru_records(job), 12_000) if record.fault_size in ("", SIZES[0])
    ]


def _by_load(job: Job) -> list[list[Record]]:
    records = _smallest_defects(job)
    return [[record for record in records if record.load_hp == hp] for hp in range(4)]
