"""Trains the life head of DANN-LSTM: beside the other heads, then alone on the frozen encoder."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from bdx_desktop.domain.job import Job
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import Array, Signal
from bdx_desktop.networks.dann_life import baseline_rms, life_features, life_inputs, remaining_fractions
from bdx_desktop.networks.dann_lstm import DannLstm, LifeHead, histories_to
from bdx_desktop.training.classifier_loop import seeded
from bdx_desktop.training.public_runs import public_runs, waveforms

# One run of each rig, as in the paper. Every other run is new to the encoder.
ENCODER_RUNS = ("pronostia_1_1", "xjtu_1_2", "ims2_1")
FOLDS = 5
_BASELINE_SNAPSHOTS = 8
_SNAPSHOTS_PER_DRAW = 32
_RUNS_PER_STEP = 6
_HEAD_STEPS = 300


@dataclass(frozen=True, eq=False)
class Decline:
    """A failed run from its onset on, as `life_inputs` gives it."""

    name: str
    windows: Tensor
    growth: Tensor


def declines(job: Job, progress: Progress = SILENT) -> list[Decline]:
    found = []
    for public in public_runs(job):
        onset = public.scoring_fpt
        if not public.failed or onset is None or (rows := waveforms(job, public, progress)) is None:
            continue
        signals = [Signal("1", row, public.sample_rate_hz) for row in rows]
        healthy = np.linspace(0, onset - 1, _BASELINE_SNAPSHOTS).astype(int)
        healthy_rms = baseline_rms([signals[index] for index in healthy])
        while signals[-1].samples.std() < healthy_rms / 2:  # The machine has stopped.
            signals.pop()
        found.append(Decline(public.name, *life_inputs(signals[onset:], healthy_rms)))
    return found


def joint_life_loss(network: DannLstm, runs: Sequence[Decline], rng: np.random.Generator) -> Tensor:
    run = runs[rng.integers(len(runs))]
    chosen, fractions = _thinned(len(run.growth), rng)
    # The normalisation statistics are the diagnosis's: another rig must not move them.
    network.encoder.eval()
    features = life_features(network, run.windows[chosen, :1], run.growth[chosen])
    network.encoder.train()
    return functional.mse_loss(
        network.life(features, histories_to(torch.arange(len(chosen)))).float(), fractions
    )


def frozen_features(network: DannLstm, run: Decline) -> Tensor:
    with torch.no_grad():
        parts = zip(run.windows.split(32), run.growth.split(32), strict=True)
        return torch.cat([life_features(network.eval(), *part) for part in parts])


def fit_head(head: LifeHead, runs: Sequence[Tensor], job: Job, progress: Progress = SILENT) -> LifeHead:
    """Train the head alone on each run's frozen features. It takes seconds."""
    rng, steps = seeded(job), 2 if job.quick else _HEAD_STEPS
    optimiser = torch.optim.AdamW(head.requires_grad_().train().parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-3, steps)
    one_run = histories_to(torch.arange(_SNAPSHOTS_PER_DRAW))
    for step in range(steps):
        progress.report(step / steps, "Training the life head")
        features, histories, targets = [], [], []
        for place, index in enumerate(rng.integers(len(runs), size=_RUNS_PER_STEP)):
            chosen, fractions = _thinned(len(runs[index]), rng)
            ends = torch.from_numpy(rng.choice(_SNAPSHOTS_PER_DRAW, 8, replace=False))
            features.append(runs[index][chosen])
            histories.append(one_run[:, ends] + place * _SNAPSHOTS_PER_DRAW)
            targets.append(fractions[ends])
        predicted = head(functional.dropout(torch.cat(features), 0.5), torch.cat(histories, dim=1))
        optimiser.zero_grad()
        functional.mse_loss(predicted, torch.cat(targets)).backward()
        optimiser.step()
        schedule.step()
    return head.eval()


def held_out_fractions(network: DannLstm, job: Job, progress: Progress = SILENT) -> dict[str, Array]:
    """Each run's fractions from `scoring_fpt` on, by a fresh head that never saw it.

    The encoder did see `ENCODER_RUNS`.
    """
    features = {run.name: frozen_features(network, run) for run in declines(job)}
    fractions = {}
    for fold in range(FOLDS):
        held: Collection[str] = list(features)[fold::FOLDS]
        seeded(job)
        others = [run for name, run in features.items() if name not in held]
        head = fit_head(LifeHead(), others, job, progress.step(fold, FOLDS))
        fractions |= {name: remaining_fractions(head, features[name]) for name in held}
    return fractions


def _thinned(length: int, rng: np.random.Generator) -> tuple[Tensor, Tensor]:
    """One snapshot from each of equal stretches of a run, and the fraction of life left at each."""
    places = (np.arange(_SNAPSHOTS_PER_DRAW) + rng.random(_SNAPSHOTS_PER_DRAW)) / _SNAPSHOTS_PER_DRAW
    chosen = torch.from_numpy((places * length).astype(np.int64))
    return chosen, 1 - chosen / max(1, length - 1)
