"""Turns a network trained on CWRU into a model that knows its own limits."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.networks.familiarity import KnownShapes, spectral_shape
from bdx_desktop.networks.published import Published
from bdx_desktop.training.classifier_loop import Split, Trained
from bdx_desktop.training.labelled import Record
from bdx_desktop.training.scoring import window_score
from bdx_desktop.training.windows import Windows

SPLIT = Split(training_end=0.85, test_start=1.0)
DATA = (
    "All 161 records of the Case Western Reserve University Bearing Data Center: 0 to 3 hp, 12 and 48 kHz, "
    "both bearing ends, every defect size (48 kHz faults: up to 4 s each). The first 85% of each trains, the "
    "rest validates. Sensors away from the damaged bearing teach the network to stay undecided."
)
LIMITS = [
    "It has learned the individual bearings of one test rig, so its opinion counts only on signals whose "
    "spectrum is close to that of a training recording.",
    "Its scores here are on later stretches of the training recordings, and are no claim of accuracy. "
    "The manual has the figures for held-out bearings and other rigs.",
    "It has no class for a cage fault or for two faults at once.",
]


def published(trained: Trained[Any], records: Sequence[Record], card: ModelCard) -> Published:
    known = KnownShapes(len(records))
    for index, record in enumerate(records):
        windows, labels = Windows([record], (0, SPLIT.training_end), trained.front, trained.classes).cut()
        known.shapes[index], known.labels[index] = spectral_shape(windows), int(labels[0])
    at_bearing = [record for record in records if not record.remote]
    validation = window_score(trained, at_bearing, SPLIT.training_end)
    scores = {
        "validation_window_accuracy_percent": validation.percent,
        "validation_windows": validation.count,
        "epochs": trained.epochs_run,
        "best_epoch": trained.best_epoch,
    }
    within_db = _closest_bearings_db(known, records)
    return Published(
        replace(card, scores=scores), card.name, trained.network, trained.front, known, within_db, "CWRU"
    )


def _closest_bearings_db(known: KnownShapes, records: Sequence[Record]) -> float:
    """A familiar signal is nearer to a training recording than any two bearings are to each other."""
    near = [index for index, record in enumerate(records) if not record.remote]
    bearings = np.array([records[index].bearing_id for index in near])
    distances_db = torch.stack([known.distances_db(known.shapes[index])[near] for index in near]).numpy()
    return round(float(distances_db[bearings[:, None] != bearings].min()), 2)
