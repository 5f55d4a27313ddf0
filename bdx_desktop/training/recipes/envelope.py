"""Trains the `envelope` model on simulated records alone."""

import hashlib
import inspect
from importlib import import_module
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from bdx_desktop.domain.cores import with_progress
from bdx_desktop.domain.diagnosis import ELEMENTS
from bdx_desktop.domain.job import Job
from bdx_desktop.domain.model_card import ModelCard
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.saving import replacing
from bdx_desktop.dsp.candidates import BLIND_CANDIDATES, CANDIDATES, find_candidates
from bdx_desktop.networks.envelope import (
    FOREIGN,
    NAME,
    SOUND,
    VISIBLE_DEPTH,
    VISIBLE_IMPULSIVENESS,
    Ensemble,
    EnvelopeNetwork,
    layer_sizes,
)
from bdx_desktop.simulation.records import random_record

SHARDS, SHARD_RECORDS = 31, 1000
MEMBERS, EPOCHS, BATCH, WIDTH = 4, 10, 128, 64
_BLIND_SHARE = 0.25
_EXAMPLE_MODULES = (
    *(f"simulation.{name}" for name in ("scene", "defects", "background", "records")),
    *(f"dsp.{name}" for name in ("fourier", "envelope", "combs", "shaft_speed", "candidates")),
)

Examples = dict[str, Tensor]


def train(job: Job, progress: Progress) -> ModelCard:
    shards, records, epochs = (2, 16, 1) if job.quick else (SHARDS, SHARD_RECORDS, EPOCHS)
    *parts, validation = (
        _shard(job, index, records, progress.part(0, 0.7).step(index, shards)) for index in range(shards)
    )
    examples = _without_hidden_faults({key: torch.cat([part[key] for part in parts]) for key in validation})
    sizes = {
        "features": examples["features"].shape[2],
        "geometry_features": examples["geometry"].shape[2],
        "width": WIDTH,
    }
    torch.manual_seed(job.seed)
    members = [_untrained(**sizes) for _ in range(MEMBERS)]
    for index, member in enumerate(members):
        _fit(member, examples, epochs, progress.part(0.7, 1).step(index, MEMBERS))
    ensemble = Ensemble([{name: w.detach().numpy() for name, w in each.weights.items()} for each in members])
    held_out = zip(
        validation["features"].float().numpy(), validation["geometry"].float().numpy(), strict=True
    )
    named = [ensemble.beliefs(*record).classes.argmax() for record in held_out]
    accuracy = float(np.mean(named == validation["label"].numpy()))
    card = ModelCard(
        name=NAME,
        version="2",
        tasks=["diagnose"],
        summary="Names the damaged element from the lines in the envelope spectrum, on any machine.",
        data=f"{len(examples['label']):,} simulated records of random machines, and no real recording. "
        f"{MEMBERS} networks, {epochs} epochs each, seed {job.seed}.",
        preprocessing="Up to 256 shaft turns; spectrum whitened; log-envelope spectra of 21 bands, each "
        "over its own noise floor; shaft speed refined within 9%; 16 candidate families, described by "
        "their harmonics, sidebands and distance from the bearing's orders.",
        rebuild=f"bdx train envelope --seed {job.seed} --out models/envelope",
        limits=[
            "Cage faults, two faults at once and shafts below 600 rpm were tested on simulation only.",
            "Real recordings were in view while the simulator was designed. Their scores, in "
            "docs/accuracy.md, are development figures.",
        ],
        scores={f"accuracy on {records:,} held-out simulated records": round(accuracy, 3)},
        config={"members": MEMBERS, **sizes},
    )
    ensemble.save(card, job.out_dir)
    return card


def _untrained(features: int, geometry_features: int, width: int) -> EnvelopeNetwork:
    weights = {"role": nn.Parameter(torch.zeros(CANDIDATES, 2 * width))}
    for name, sizes in layer_sizes(features, geometry_features, width).items():
        layer = nn.Linear(sizes[0], sizes[1]) if len(sizes) == 2 else nn.LayerNorm(sizes[0])
        weights.update(layer.named_parameters(prefix=name))
    return EnvelopeNetwork(weights, torch)


def _without_hidden_faults(examples: Examples) -> Examples:
    """A fault that leaves less of a trace than sound bearings do would only teach false alarms."""
    hidden = (examples["depth"] < VISIBLE_DEPTH) & (examples["impulsiveness"] < VISIBLE_IMPULSIVENESS)
    kept = ~hidden | (examples["label"] == SOUND)
    return {key: values[kept] for key, values in examples.items()}


def _shard(job: Job, index: int, records: int, progress: Progress) -> Examples:
    """A cached batch of examples, under a name that changes with the code that makes them."""
    code = "".join(inspect.getsource(import_module(f"bdx_desktop.{module}")) for module in _EXAMPLE_MODULES)
    digest = hashlib.sha256((code + inspect.getsource(_example)).encode()).hexdigest()[:12]
    path = job.work_dir / NAME / f"{digest}-{job.seed}-{index}-{records}.npz"
    if not path.exists():
        seeds = [(job.seed, index, number) for number in range(records)]
        examples = with_progress(
            lambda seed, _: _example(seed), seeds, progress, lambda _: "Simulating machines"
        )
        _save(path, list(examples))
    with np.load(path) as stored:
        return {key: torch.from_numpy(stored[key]) for key in stored}


def _save(path: Path, examples: list[dict[str, np.ndarray]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    stacked = {key: np.stack([example[key] for example in examples]) for key in examples[0]}
    with replacing(path) as scratch:
        np.savez(scratch, allow_pickle=False, **stacked)


def _example(seed: tuple[int, ...]) -> dict[str, np.ndarray]:
    record = random_record(seed)
    found = find_candidates(record.samples, record.rate_hz, record.stated_shaft_hz, record.bearing)
    true_hz = np.array([record.faults.get(element, np.nan) for element in ELEMENTS])
    tolerance_hz = np.maximum(0.008 * true_hz, record.rate_hz / len(record.samples))
    blind_label = 1 + ELEMENTS.index(next(iter(record.faults))) if record.faults else SOUND
    lines = np.abs(found.frequency_hz[:, None] - true_hz) < tolerance_hz
    return {
        "features": found.features.astype(np.float16),
        "geometry": np.asarray(found.geometry, np.float16),
        "label": np.array(FOREIGN if record.foreign else blind_label),
        "blind_label": np.array(blind_label),
        "damaged": np.isfinite(true_hz),
        "lines": lines,
        "depth": np.array(np.max(found.depth * lines.any(axis=1))),
        "impulsiveness": np.array(found.impulsiveness),
    }


def _fit(network: EnvelopeNetwork, examples: Examples, epochs: int, progress: Progress) -> None:
    count = len(examples["label"])
    batches = [batch for _ in range(epochs) for batch in torch.randperm(count).split(BATCH)]
    optimiser = torch.optim.AdamW(network.weights.values(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 3e-3, total_steps=len(batches) + 20, pct_start=0.1
    )
    for step, batch in enumerate(batches):
        progress.report(step / len(batches), "Training")
        loss = _loss(network, {key: values[batch] for key, values in examples.items()})
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.weights.values(), 1.0)
        optimiser.step()
        schedule.step()


def _loss(network: EnvelopeNetwork, batch: Examples) -> Tensor:
    """Some batches withhold the bearing, so that one network also serves users who do not know theirs."""
    features, lines, damaged = batch["features"].float(), batch["lines"].float(), batch["damaged"].float()
    # Hiding a feature from all of a record's families stops the network leaning on a quirk of the simulator.
    features = 0.5 + (features - 0.5) * (torch.rand(len(features), 1, features.shape[2]) > 0.05)
    if torch.rand(()) < _BLIND_SHARE:
        label, lines = batch["blind_label"], lines[:, :BLIND_CANDIDATES]
        class_logits, damaged_logits, line_logits = network.logits(features[:, :BLIND_CANDIDATES], None)
    else:
        label = batch["label"]
        damaged = damaged * (label != FOREIGN)[:, None]
        class_logits, damaged_logits, line_logits = network.logits(features, batch["geometry"].float())
    return (
        functional.cross_entropy(class_logits, label, label_smoothing=0.01)
        + functional.binary_cross_entropy_with_logits(damaged_logits, damaged)
        + 8 * functional.binary_cross_entropy_with_logits(line_logits, lines)
    )
