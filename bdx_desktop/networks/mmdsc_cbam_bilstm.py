"""MMDSC-CBAM-BiLSTM: a fault class from a 224 x 224 scalogram."""

import torch
from torch import Tensor, nn

from bdx_desktop.networks.large_kernel import LargeKernelConv

IMAGE_SIZE = 224
_STEM_FILTERS, _STEM_KERNEL, _STEM_STRIDE = 16, 128, 8
_BRANCH_CHANNELS = 16
_ROWS = IMAGE_SIZE // _STEM_STRIDE // 2
_WIDTH = 128


class Cbam(nn.Module):
    """Attention over channels, then over positions."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.channel = nn.Sequential(
            nn.Linear(channels, channels // 4), nn.ReLU(), nn.Linear(channels // 4, channels)
        )
        self.spatial = nn.Conv2d(2, 1, 7, padding=3)

    def forward(self, maps: Tensor) -> Tensor:
        pooled = torch.stack([maps.mean((2, 3)), maps.amax((2, 3))])
        maps = maps * self.channel(pooled).sum(0).sigmoid()[..., None, None]
        return maps * self.spatial(torch.stack([maps.mean(1), maps.amax(1)], dim=1)).sigmoid()


def _separable(kernel: int) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(_STEM_FILTERS, _STEM_FILTERS, kernel, padding="same", groups=_STEM_FILTERS, bias=False),
        nn.Conv2d(_STEM_FILTERS, _BRANCH_CHANNELS, 1, bias=False),
    )


class MmdscCbamBilstm(nn.Module):
    """`without` names the part that an ablation leaves out: "mmdsc", "cbam" or "bilstm"."""

    def __init__(self, class_count: int = 10, without: str = "") -> None:
        super().__init__()
        self.stem: nn.Module = LargeKernelConv(_STEM_FILTERS, _STEM_KERNEL, _STEM_STRIDE)
        self.stem_activation = nn.Sequential(nn.BatchNorm2d(_STEM_FILTERS), nn.ReLU())
        convolutions = (
            [nn.Conv2d(_STEM_FILTERS, _BRANCH_CHANNELS, 3, padding="same", bias=False)]
            if without == "mmdsc"
            else [_separable(kernel) for kernel in (3, 5, 7)]
        )
        self.branches = nn.ModuleList(
            nn.Sequential(
                convolution,
                nn.MaxPool2d(2),
                nn.BatchNorm2d(_BRANCH_CHANNELS),
                nn.ReLU(),
                nn.Identity() if without == "cbam" else Cbam(_BRANCH_CHANNELS),
            )
            for convolution in convolutions
        )
        self.mlp = nn.Sequential(
            nn.Linear(len(convolutions) * _BRANCH_CHANNELS * _ROWS, _WIDTH),
            nn.ReLU(),
            nn.Linear(_WIDTH, _WIDTH),
            nn.LayerNorm(_WIDTH),
        )
        self.bilstm = (
            None
            if without == "bilstm"
            else nn.LSTM(_WIDTH, _WIDTH // 2, batch_first=True, bidirectional=True)
        )
        self.classifier = nn.Linear(_WIDTH, class_count)

    def forward(self, images: Tensor) -> Tensor:
        """Logits from `[batch, 1, frequency, time]`."""
        maps = self.stem_activation(self.stem(images).contiguous(memory_format=torch.channels_last))
        maps = torch.cat([branch(maps) for branch in self.branches], dim=1)
        columns = self.mlp(maps.permute(0, 3, 2, 1).flatten(2))
        if self.bilstm is not None:
            columns = self.bilstm(columns)[0]
        return self.classifier(columns.mean(1))
