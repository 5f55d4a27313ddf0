"""The bidirectional multi-scale ConvLSTM with a non-positive linear prior, and its SRC-FPT calibration."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.course import Course
from bdx_desktop.dsp.life_images import ImageScale, window_of
from bdx_desktop.networks.threads import in_batches
from bdx_desktop.networks.weights import load_weights

STEPS = 5
_HIDDEN = 16
_FOLD = 2
_BATCH = 32


@dataclass(frozen=True)
class Design:
    """The paper's parts; an ablation turns one off."""

    multi_scale: bool = True
    bidirectional: bool = True
    prior: bool = True
    raw_channel: bool = True


FULL_DESIGN = Design()


class MultiScaleCell(nn.Module):
    def __init__(self, inputs: int, kernels: Sequence[int]) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            nn.Conv2d(inputs + _HIDDEN, 4 * _HIDDEN, k, padding=k // 2) for k in kernels
        )
        self.fusion = nn.Conv2d(len(kernels) * 4 * _HIDDEN, 4 * _HIDDEN, 1)

    def folded(self) -> tuple[Tensor, Tensor]:
        """Nothing non-linear lies between the branches and their fusion, so they are exactly one kernel."""
        weights = [branch.get_parameter("weight") for branch in self.branches]
        size = max(weight.shape[-1] for weight in weights)
        stacked = torch.cat([functional.pad(w, [(size - w.shape[-1]) // 2] * 4) for w in weights])
        mixing = self.fusion.weight.flatten(1)
        bias = mixing @ torch.cat([branch.get_parameter("bias") for branch in self.branches])
        kernel = (mixing @ stacked.flatten(1)).unflatten(1, stacked.shape[1:])
        return kernel.contiguous(memory_format=torch.channels_last), bias + self.fusion.get_parameter("bias")

    def forward(self, frames: Sequence[Tensor]) -> list[Tensor]:
        """The hidden state after each frame, averaged over the image."""
        kernel, bias = self.folded()
        hidden = cell = None
        states = []
        for frame in frames:
            # The first hidden state is zero, so its share of the kernel can be skipped.
            seen = frame if hidden is None else torch.cat([frame.to(hidden.dtype), hidden], dim=1)
            gates = functional.conv2d(seen, kernel[:, : seen.shape[1]], bias, padding=kernel.shape[-1] // 2)
            openings, candidate = gates.split([3 * _HIDDEN, _HIDDEN], dim=1)
            admit, keep, emit = openings.sigmoid().chunk(3, dim=1)
            cell = admit * candidate.tanh() if cell is None else keep * cell + admit * candidate.tanh()
            hidden = emit * cell.tanh()
            states.append(hidden.mean(dim=(2, 3)).float())
        return states


class MsConvLstm(nn.Module):
    shortest_life: Tensor

    def __init__(self, design: Design = FULL_DESIGN) -> None:
        super().__init__()
        self.design = design
        inputs = (1 + design.raw_channel) * _FOLD**2
        kernels = (3, 5, 7) if design.multi_scale else (3,)
        self.cells = nn.ModuleList(MultiScaleCell(inputs, kernels) for _ in range(1 + design.bidirectional))
        self.head = nn.Sequential(
            nn.Linear(STEPS * _HIDDEN * len(self.cells), 32), nn.GELU(), nn.Linear(32, 1)
        )
        self.steepness = nn.Parameter(torch.zeros(()))
        # In readings, from the onset to failure.
        self.register_buffer("shortest_life", torch.ones(()))

    @property
    def alpha(self) -> Tensor:
        return -functional.softplus(self.steepness) * self.design.prior

    def source_tau(self, readings_since_onset: Tensor) -> Tensor:
        """Age over the shortest source life, saturated so that it stays below 1."""
        tau = readings_since_onset / self.shortest_life
        return tau / (1 + tau)

    def forward(self, sequences: Tensor) -> Tensor:
        """The data-driven term, from `[sequence, step, channel, row, column]`."""
        return self.data_term(self.states(sequences))

    def states(self, sequences: Tensor) -> Tensor:
        images = sequences if self.design.raw_channel else sequences[:, :, 1:]
        frames = [
            functional.pixel_unshuffle(image, _FOLD).contiguous(memory_format=torch.channels_last)
            for image in images.unbind(1)
        ]
        states = [
            state for cell, way in zip(self.cells, (1, -1), strict=False) for state in cell(frames[::way])
        ]
        return torch.cat(states, dim=1)

    def data_term(self, states: Tensor) -> Tensor:
        with torch.autocast("cpu", enabled=False):
            return 1 + self.head(states)[:, 0]

    def calibrated(self, data_term: Tensor, tau: Tensor) -> Tensor:
        """Adds the prior, and shifts the curve so that it is 1 at the onset, the first of the last axis."""
        raw = data_term + self.alpha * tau
        return raw + 1 - raw[..., :1]


def trailing(ends: Tensor) -> Tensor:
    """Which snapshots make the sequences that end at `ends`. Before the onset, its own repeats."""
    return (ends[:, None] + torch.arange(1 - STEPS, 1)).clamp(min=0)


def states_at(network: MsConvLstm, course: Course, ends: Tensor, progress: Progress) -> Tensor:
    """`ends` count from the onset. Only the snapshots that their sequences hold are loaded."""
    scale = ImageScale.of(np.array([window_of(signal.samples) for signal in course.baseline_signals()]))
    snapshots = course.snapshots_since_onset

    @lru_cache(maxsize=STEPS)
    def window(index: int) -> Array:
        return window_of(snapshots[index].signal().samples)

    def sequences(batch: slice) -> Tensor:
        used, places = trailing(ends[batch]).unique(return_inverse=True)
        return torch.from_numpy(scale.images(np.array([window(index) for index in used.tolist()])))[places]

    message = f"Running ms-convlstm on {course.run.name}"
    return in_batches(sequences, network.states, len(ends), _BATCH, progress, message)


def life_fractions(name_or_dir: str | Path, course: Course, progress: Progress = SILENT) -> Array:
    """The share of life left at each snapshot from the onset on."""
    network, ends = load_weights(MsConvLstm(), name_or_dir), torch.arange(len(course.run) - course.start)
    terms = network.data_term(states_at(network, course, ends, progress))
    return network.calibrated(terms, network.source_tau(ends)).clamp(0, 1).double().numpy()
