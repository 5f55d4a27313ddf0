"""Whether a signal resembles one that a network was trained on.

A network's own confidence cannot tell: it is as sure on a foreign machine as at home. The shape of
the spectrum can, since it is set by the machine's resonances and the sensor's place.
"""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from torch import Tensor, nn

from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.spectra import hann
from bdx_desktop.networks.front_end import standardised

_SEGMENT = 256
# Clear of drift at one end and of the resampling filter at the other.
_BINS = slice(3, 117)


def spectral_shape(windows: Array) -> Tensor:
    """The mean spectrum in dB about its own mean level."""
    segments = sliding_window_view(standardised(windows), _SEGMENT, axis=-1)[:, :: _SEGMENT // 2]
    power = np.square(np.abs(fft.rfft(segments * hann(_SEGMENT))[..., _BINS])).mean(axis=(0, 1))
    level_db = 10 * np.log10(power + 1e-12)
    return torch.tensor(level_db - level_db.mean(), dtype=torch.float32)


@dataclass(frozen=True)
class Match:
    """The nearest training recording: its RMS difference in shape, and its class."""

    distance_db: float
    label: int


class KnownShapes(nn.Module):
    """The spectral shape and class of each training recording. It is stored with the weights."""

    shapes: Tensor
    labels: Tensor

    def __init__(self, count: int) -> None:
        super().__init__()
        self.register_buffer("shapes", torch.zeros(count, _BINS.stop - _BINS.start))
        self.register_buffer("labels", torch.zeros(count, dtype=torch.int64))

    def distances_db(self, shape: Tensor) -> Tensor:
        return (self.shapes - shape).square().mean(1).sqrt()

    def nearest(self, windows: Array) -> Match:
        distance_db, index = self.distances_db(spectral_shape(windows)).min(0)
        return Match(distance_db.item(), int(self.labels[index]))
