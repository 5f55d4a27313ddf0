"""The remaining life fraction of a run, from the life head of DANN-LSTM."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from bdx_desktop.domain.errors import ModelError, SettingError
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.run import Snapshot
from bdx_desktop.domain.signal import Array, Signal
from bdx_desktop.dsp.course import Course
from bdx_desktop.dsp.resampling import resampled
from bdx_desktop.networks.dann_lstm import WINDOW, DannLstm, LifeHead, histories_to
from bdx_desktop.networks.front_end import standardised
from bdx_desktop.networks.published import load_published
from bdx_desktop.networks.threads import in_batches

# The lowest rate among the training runs. A PRONOSTIA snapshot then fills exactly two windows.
_RATE_HZ = 20_480
_TAKEN = 2 * WINDOW
_GROWTH_LIMITS = (0.25, 100.0)
# Keeps the LSTM's gates out of saturation with 2,048 inputs.
_INPUT_SCALE = 1 / 8
_SNAPSHOTS_PER_BATCH = 32
_ENDS_PER_BATCH = 256


def life_fractions(name_or_dir: str | Path, course: Course, progress: Progress = SILENT) -> Array:
    """The fraction of life left at each snapshot from the onset on: 1 at the onset, 0 at failure.

    Each value uses only a few healthy snapshots, and the snapshots up to its own.
    """
    network = life_network(name_or_dir)
    projected = projected_snapshots(network, course, progress.part(0, 0.9))
    return remaining_fractions(network.life, projected, progress.part(0.9, 1))


def life_network(name_or_dir: str | Path) -> DannLstm:
    network = load_published(name_or_dir).network
    if not isinstance(network, DannLstm):
        raise ModelError(f"{name_or_dir} has no life head. Use dann-lstm.")
    return network


def projected_snapshots(network: DannLstm, course: Course, progress: Progress) -> Tensor:
    """What the life head's first layer receives from each snapshot, from the onset on."""
    healthy_rms, snapshots = baseline_rms(course.baseline_signals()), course.snapshots_since_onset
    return in_batches(
        lambda batch: life_inputs(map(Snapshot.signal, snapshots[batch]), healthy_rms),
        lambda inputs: network.life.project(life_features(network, *inputs)),
        len(snapshots),
        _SNAPSHOTS_PER_BATCH,
        progress,
        f"Running dann-lstm on {course.run.name}",
    )


def baseline_rms(baseline: Sequence[Signal]) -> float:
    return float(np.median([_finite(snapshot).std() for snapshot in baseline]))


def life_inputs(snapshots: Iterable[Signal], healthy_rms: float) -> tuple[Tensor, Tensor]:
    """`[snapshot, window, sample]`, and the logarithm of each snapshot's growth in RMS."""
    windows, levels = [], []
    for snapshot in snapshots:
        if not snapshot.sample_rate_hz:
            raise SettingError("dann-lstm needs the snapshots' sample rate.", "sample_rate_hz")
        samples = _finite(snapshot)
        start = np.resize(samples, np.clip(round(_TAKEN * snapshot.sample_rate_hz / _RATE_HZ), 2, 2**20))
        windows.append(resampled(start, _TAKEN).reshape(-1, WINDOW))
        levels.append(samples.std())
    growth = np.clip(np.array(levels) / (healthy_rms or np.inf), *_GROWTH_LIMITS)
    return torch.from_numpy(standardised(np.stack(windows))), torch.from_numpy(np.log(growth)).float()


def life_features(network: DannLstm, windows: Tensor, growth: Tensor) -> Tensor:
    """The encoder sees standardised windows, so the growth in level is put back on its output."""
    pooled = network.encode(windows.flatten(0, 1)).unflatten(0, windows.shape[:2]).mean(1)
    return pooled * (_INPUT_SCALE * growth[:, None])


def remaining_fractions(head: LifeHead, projected: Tensor, progress: Progress = SILENT) -> Array:
    ends = torch.arange(len(projected))
    recur = partial(head.recur, projected)
    fractions = in_batches(
        lambda batch: histories_to(ends[batch]), recur, len(ends), _ENDS_PER_BATCH, progress
    )
    return fractions.clamp(0, 1).double().numpy()


def _finite(snapshot: Signal) -> Array:
    samples = snapshot.samples[np.isfinite(snapshot.samples)].astype(np.float64)
    return samples if len(samples) else np.zeros(1)
