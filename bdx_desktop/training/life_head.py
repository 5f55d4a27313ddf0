"""Trains the life head of DANN-LSTM: beside the other heads, then alone on the frozen encoder."""

from collections.abc import Sequence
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
from bdx_desktop.training.steps import take_step

# One run of each rig, as in the paper. Every other run is new to the encoder.
ENCODER_RUNS = ("pronostia_1_1", "xjtu_1_2", "ims2_1")
FOLDS = 5
_BASELINE_SNAPSHOTS = 8
_HISTORIES_PER_JOINT_STEP = 2
_HISTORIES_PER_HEAD_STEP = 16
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
    drawn, fractions = _drawn([len(run.growth) for run in runs], _HISTORIES_PER_JOINT_STEP, rng)
    windows = torch.cat([runs[index].windows[history, :1] for index, history in drawn])
    growth = torch.cat([runs[index].growth[history] for index, history in drawn])
    return history_loss(network, windows, growth, fractions)


def history_loss(network: DannLstm, windows: Tensor, growth: Tensor, fractions: Tensor) -> Tensor:
    """`windows` and `growth` hold the histories one after another, and `fractions` is true at their ends."""
    # The normalisation statistics are the diagnosis's: another rig must not move them.
    network.encoder.eval()
    features = life_features(network, windows, growth)
    network.encoder.train(network.training)
    return _life_loss(network.life, features, fractions)


def frozen_features(network: DannLstm, run: Decline) -> Tensor:
    with torch.no_grad():
        parts = zip(run.windows.split(32), run.growth.split(32), strict=True)
        return torch.cat([life_features(network.eval(), *part) for part in parts])


def fit_head(head: LifeHead, runs: Sequence[Tensor], job: Job, progress: Progress = SILENT) -> LifeHead:
    """Train the head alone on each run's frozen features. It takes seconds."""
    rng, steps = seeded(job), 2 if job.quick else _HEAD_STEPS
    optimiser = torch.optim.AdamW(head.requires_grad_().train().parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-3, steps)
    for step in range(steps):
        progress.report(step / steps, "Training the life head")
        drawn, fractions = _drawn([len(run) for run in runs], _HISTORIES_PER_HEAD_STEP, rng)
        features = torch.cat([_disguised(runs[index][history]) for index, history in drawn])
        take_step(optimiser, _life_loss(head, features, fractions))
        schedule.step()
    return head.eval().requires_grad_(False)


def held_out_fractions(network: DannLstm, job: Job, progress: Progress = SILENT) -> dict[str, Array]:
    """Each run's fractions from `scoring_fpt` on, by a fresh head that never saw it.

    The encoder did see `ENCODER_RUNS`.
    """
    features = {run.name: frozen_features(network, run) for run in declines(job)}
    fractions: dict[str, Array] = {}
    for fold in range(FOLDS):
        held = list(features)[fold::FOLDS]
        seeded(job)
        others = [run for name, run in features.items() if name not in held]
        head = fit_head(LifeHead(), others, job, progress.step(fold, FOLDS))
        fractions |= {name: remaining_fractions(head, head.project(features[name])) for name in held}
    return fractions


def _drawn(
    lengths: Sequence[int], count: int, rng: np.random.Generator
) -> tuple[list[tuple[int, Tensor]], Tensor]:
    """Random runs, each with the history of a random snapshot, and the fraction of life left there."""
    runs = rng.integers(len(lengths), size=count)
    last = np.array(lengths)[runs] - 1
    ends = rng.integers(last + 1)
    fractions = torch.tensor(1 - ends / last.clip(min=1), dtype=torch.float32)
    return list(zip(runs.tolist(), histories_to(torch.from_numpy(ends)).T, strict=True)), fractions


def _disguised(history: Tensor) -> Tensor:
    """With so few runs, the head would otherwise recognise each bearing by its features."""
    offset = 2 * torch.randn(history.shape[1]) * history.std(1, keepdim=True)
    return (history + offset) * (0.4 * torch.randn(1)).exp()


def _life_loss(head: LifeHead, features: Tensor, fractions: Tensor) -> Tensor:
    """`features` holds the histories one after another."""
    histories = torch.arange(len(features)).view(len(fractions), -1).T
    return functional.mse_loss(head(features, histories).float(), fractions)
