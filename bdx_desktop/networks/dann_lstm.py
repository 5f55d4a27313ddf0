"""DANN-LSTM: one encoder under a fault head, an adversarial condition head and a life head."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

WINDOW = 1024
FEATURES = 2048
HISTORY_STEPS = 32
_HIDDEN = 128
# Inputs, outputs, kernel and cell.
_LAYERS = ((1, 32, 64, 32), (32, 64, 32, 2), (64, 128, 16, 2))


class ReverseGradient(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, features: Tensor, strength: float) -> Tensor:
        ctx.strength = strength
        return features.view_as(features)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return -ctx.strength * gradients[0], None


def reversal_ramp(done: float) -> float:
    """The strength of the reversal when this fraction of the training is done."""
    return 2 / (1 + math.exp(-10 * done)) - 1


def histories_to(ends: Tensor) -> Tensor:
    """For each end, a column of 32 snapshots spread evenly from the first, whatever their interval."""
    return (torch.linspace(0, 1, HISTORY_STEPS)[:, None] * ends).round().long()


class HalvingConv(nn.Conv2d):
    """Equals a convolution of stride 2 along a row, which is two-dimensional for the channels-last kernels.

    Each `cell` of samples becomes the channels of one, which removes the stride. A stride or a single input
    channel makes the gradient several times slower than the convolution itself. With no `cell`, they stay.
    """

    def __init__(self, inputs: int, outputs: int, kernel: int, cell: int | None) -> None:
        super().__init__(inputs, outputs, (1, kernel), stride=(1, 2), padding=(0, kernel // 2 - 1))
        self.cell = cell

    def forward(self, input: Tensor) -> Tensor:
        if self.cell is None:
            return super().forward(input)
        cell, padding = self.cell, int(self.padding[1])
        margin, shifts = -padding % cell, range(0, cell, 2)
        kernels = torch.cat(
            [functional.pad(self.weight, (margin + s, margin + cell - 2 - s)) for s in shifts]
        )
        output = functional.conv2d(
            _regrouped(input, cell * self.in_channels),
            _regrouped(kernels, cell * self.in_channels),
            self.get_parameter("bias").repeat(len(shifts)),
            padding=(0, (padding + margin) // cell),
        )
        return _regrouped(output, self.out_channels)


def _regrouped(rows: Tensor, channels: int) -> Tensor:
    """The same values in the same channels-last order, with this many channels."""
    return rows.permute(0, 2, 3, 1).reshape(len(rows), 1, -1, channels).permute(0, 3, 1, 2)


def _block(inputs: int, outputs: int, kernel: int, cell: int | None) -> nn.Module:
    return nn.Sequential(
        HalvingConv(inputs, outputs, kernel, cell),
        nn.ReLU(),
        nn.BatchNorm2d(outputs),
        nn.MaxPool2d((1, 2)),
    )


def _head(outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.Linear(FEATURES, _HIDDEN), nn.ReLU(), nn.Dropout(0.5), nn.Linear(_HIDDEN, outputs)
    )


class LifeHead(nn.Module):
    """Two LSTM layers, one step per snapshot."""

    def __init__(self) -> None:
        super().__init__()
        self.lower = nn.LSTMCell(FEATURES, _HIDDEN)
        self.upper = nn.LSTM(_HIDDEN, _HIDDEN)
        self.dropout = nn.Dropout(0.2)
        self.output = nn.Linear(_HIDDEN, 1)
        nn.init.constant_(self.output.bias, 0.5)

    def forward(self, features: Tensor, histories: Tensor) -> Tensor:
        """The remaining life fraction after each column of `histories`, which indexes `features`."""
        return self.recur(self.project(features), histories)

    def project(self, features: Tensor) -> Tensor:
        """Histories share snapshots, so the lower layer is stepped by hand to project each only once."""
        return functional.linear(features, self.lower.weight_ih, self.lower.bias_ih)

    def recur(self, projected: Tensor, histories: Tensor) -> Tensor:
        hidden = memory = projected.new_zeros(histories.shape[1], _HIDDEN)
        states = []
        for step in functional.embedding(histories, projected):
            gates = step + functional.linear(hidden, self.lower.weight_hh, self.lower.bias_hh)
            admit, keep, candidate, emit = gates.chunk(4, dim=1)
            memory = keep.sigmoid() * memory + admit.sigmoid() * candidate.tanh()
            hidden = emit.sigmoid() * memory.tanh()
            states.append(hidden)
        last = self.upper(self.dropout(torch.stack(states)))[0][-1]
        return self.output(self.dropout(last)).squeeze(1)


class DannLstm(nn.Module):
    def __init__(self, class_count: int = 4, strided: bool = False) -> None:
        super().__init__()
        blocks = (
            _block(inputs, outputs, kernel, None if strided else cell)
            for inputs, outputs, kernel, cell in _LAYERS
        )
        self.encoder = nn.Sequential(*blocks, nn.Flatten())
        self.classifier = _head(class_count)
        self.discriminator = _head(2)
        self.life = LifeHead()
        self.encoder.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def encode(self, windows: Tensor) -> Tensor:
        return self.encoder(windows[:, None, :, None].permute(0, 3, 1, 2))

    def condition(self, features: Tensor, reversal: float) -> Tensor:
        return self.discriminator(ReverseGradient.apply(features, reversal))

    def forward(self, windows: Tensor) -> Tensor:
        """Logits from `[batch, 1024]`."""
        return self.classifier(self.encode(windows))
