"""The remaining life fraction of a run, from the life head of DANN-LSTM."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from bdx_desktop.domain.errors import ModelError, SettingError
from bdx_desktop.domain.signal import Array, Signal
from bdx_desktop.dsp.resampling import resampled
from bdx_desktop.networks.dann_lstm import WINDOW, DannLstm, LifeHead, histories_to
from bdx_desktop.networks.front_end import standardised
from bdx_desktop.networks.published import load_published

# The lowest rate among the training runs. A PRONOSTIA snapshot then fills exactly two windows.
_RATE_HZ = 20_480
_TAKEN = 2 * WINDOW
_GROWTH_LIMITS = (0.25, 100.0)
# Keeps the LSTM's gates out of saturation with 2,048 inputs.
_INPUT_SCALE = 1 / 8
_ENDS_PER_BATCH = 256


def life_fractions(name_or_dir: str | Path, baseline: Sequence[Signal], snapshots: Iterable[Signal]) -> Array:
    """The fraction of life left at each snapshot from the onset on: 1 at the onset, 0 at failure.

    Each value uses only `baseline`, a few healthy snapshots, and the snapshots up to its own.
    """
    network = load_published(name_or_dir).network
    if not isinstance(network, DannLstm):
        raise ModelError(f"{name_or_dir} has no life head. Use dann-lstm.")
    healthy_rms = baseline_rms(baseline)
    with torch.no_grad():
        features = [life_features(network, *life_inputs([snapshot], healthy_rms)) for snapshot in snapshots]
    return remaining_fractions(network.life, torch.cat(features)) if features else np.empty(0)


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
    return torch.from_numpy(standardised(np.stack(windows))), torch.tensor(
        np.log(growth), dtype=torch.float32
    )


def life_features(network: DannLstm, windows: Tensor, growth: Tensor) -> Tensor:
    """The encoder sees standardised windows, so the growth in level is put back on its output."""
    pooled = network.encode(windows.flatten(0, 1)).unflatten(0, windows.shape[:2]).mean(1)
    return pooled * (_INPUT_SCALE * growth[:, None])


def remaining_fractions(head: LifeHead, features: Tensor) -> Array:
    fractions = []
    with torch.no_grad():
        for ends in torch.arange(len(features)).split(_ENDS_PER_BATCH):
            used, histories = histories_to(ends).unique(return_inverse=True)
            fractions.append(head(features[used], histories))
    return torch.cat(fractions).clamp(0, 1).numpy()


def _finite(snapshot: Signal) -> Array:
    samples = snapshot.samples[np.isfinite(snapshot.samples)].astype(np.float64)
    return samples if len(samples) else np.zeros(1)
