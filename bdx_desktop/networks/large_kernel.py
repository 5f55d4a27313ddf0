"""A strided convolution with a very large kernel, computed as a product of spectra."""

import math
from functools import lru_cache

import torch
from torch import Tensor, nn
from torch.nn import functional


class LargeKernelConv(nn.Conv2d):
    """Equals `nn.Conv2d` on one square channel whose size is a multiple of the stride.

    Each stride x stride cell becomes a pixel with stride² channels, which removes the stride. The
    transforms are then short enough that matrix products beat an FFT, and they run in bfloat16 too.
    """

    def __init__(self, filters: int, kernel: int, stride: int) -> None:
        super().__init__(1, filters, kernel, stride, padding=(kernel - stride) // 2, bias=False)

    def forward(self, input: Tensor) -> Tensor:
        stride, count, filters = self.stride[0], len(input), self.out_channels
        shift, margin = divmod(int(self.padding[0]), stride)
        image = functional.pad(input, (margin, -margin % stride) * 2)
        size = input.shape[-1] // stride
        period = image.shape[-1] // stride + shift
        signal, kernel = (_cell_spectra(part, stride, period) for part in (image, self.weight))
        products = (signal @ kernel.mT).view(-1, period, 2, count, 2, filters)
        (real_real, real_imag), (imag_real, imag_imag) = (part.unbind(3) for part in products.unbind(2))
        spectra = torch.stack([real_real + imag_imag, imag_real - real_imag], dim=2)
        across, down = (each.to(input.device) for each in _inverse_matrices(size, period, shift))
        columns = down @ spectra.view(-1, 2 * period, count * filters)
        output = across @ columns.view(-1, size * count * filters)
        return output.view(size, size, count, filters).permute(2, 3, 1, 0)


def _cell_spectra(images: Tensor, stride: int, period: int) -> Tensor:
    """`[frequency, real and imaginary part x image, place in the cell]`."""
    count, cells = len(images), images.shape[-1] // stride
    pixels = images.view(count, cells, stride, cells, stride).permute(3, 1, 0, 2, 4).reshape(cells, -1)
    across, down = (each.to(images.device) for each in _forward_matrices(cells, period))
    spectra = down @ (across @ pixels).view(-1, 2 * cells, count * stride**2)
    return spectra.view(-1, 2 * count, stride**2)


def _waves(positions: Tensor, period: int) -> tuple[Tensor, Tensor]:
    angles = torch.outer(torch.arange(period), positions) % period * (2 * math.pi / period)
    return angles.cos(), angles.sin()


@lru_cache
def _forward_matrices(length: int, period: int) -> tuple[Tensor, Tensor]:
    cos, sin = _waves(torch.arange(length), period)
    across = torch.stack([cos, -sin], dim=1)[: period // 2 + 1].flatten(0, 1)
    down = torch.stack([torch.cat([cos, sin], dim=1), torch.cat([-sin, cos], dim=1)], dim=1).flatten(0, 1)
    return across, down


@lru_cache
def _inverse_matrices(length: int, period: int, shift: int) -> tuple[Tensor, Tensor]:
    cos, sin = _waves(torch.arange(length) - shift, period)
    frequency = torch.arange(period // 2 + 1)
    mirrored = torch.where((frequency == 0) | (2 * frequency == period), 1.0, 2.0) / period**2
    across = (torch.stack([cos, -sin], dim=1)[: len(frequency)] * mirrored[:, None, None]).flatten(0, 1)
    down = torch.stack([torch.cat([cos, sin], dim=1), torch.cat([-sin, cos], dim=1)], dim=1).flatten(0, 1)
    return across.T.contiguous(), down.T.contiguous()
