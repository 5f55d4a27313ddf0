"""From samples to a diagnosis network's input, the same in training and in use."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.resampling import resampled
from bdx_desktop.dsp.scalogram import scalogram
from bdx_desktop.networks.mmdsc_cbam_bilstm import IMAGE_SIZE

# The wavelet is 11% of its frequency wide, so more scales would add nothing that resizing does not.
_SCALES = 64
_LOG_FLOOR = 1e-3
_BATCH = 32


@dataclass(frozen=True)
class FrontEnd:
    """Windows of `window` samples at `rate_hz`, with nothing above `top_hz`.

    With `lowest_hz`, the input is a scalogram from there up, otherwise the waveform.
    """

    rate_hz: float
    window: int
    top_hz: float
    lowest_hz: float | None = None
    logarithmic: bool = False

    def __post_init__(self) -> None:
        if not 0 < (self.lowest_hz or self.top_hz) <= self.top_hz <= self.rate_hz / 2:
            raise ValueError("A front end's band must lie below half its rate.")

    @property
    def frequencies_hz(self) -> Array:
        assert self.lowest_hz is not None
        return np.geomspace(self.lowest_hz, self.top_hz, _SCALES)

    def resample(self, samples: Array, rate_hz: float) -> Array:
        """The gain is not kept."""
        length = round(samples.shape[-1] * self.rate_hz / rate_hz)
        # Scaling by a power of two is exact, and keeps any square within float32.
        samples = np.ldexp(samples, -np.frexp(np.abs(samples).max(initial=0))[1])
        return resampled(samples, length, 2 * self.top_hz / self.rate_hz)

    def inputs(self, windows: Array) -> Tensor:
        windows = standardised(windows)
        if self.lowest_hz is None:
            return torch.from_numpy(windows)
        return self.images(scalogram(windows, self.rate_hz, self.frequencies_hz, IMAGE_SIZE))

    def apply(self, network: Callable[[Tensor], Tensor], windows: Array) -> Tensor:
        """The network's output for any number of windows."""
        with torch.no_grad():
            starts = range(0, len(windows), _BATCH)
            return torch.cat([network(self.inputs(windows[start : start + _BATCH])) for start in starts])

    def probabilities(self, network: Callable[[Tensor], Tensor], windows: Array) -> Array:
        """`[window, class]`."""
        return self.apply(network, windows).softmax(1).numpy()

    def images(self, magnitudes: Array) -> Tensor:
        """Square images from `[window, scale, column]`."""
        rows = torch.from_numpy(magnitudes)
        if self.logarithmic:
            rows = (rows + _LOG_FLOOR).log()
            rows = rows - rows.mean((1, 2), keepdim=True)
        else:
            rows = rows / rows.amax((1, 2), keepdim=True).clamp(min=_LOG_FLOOR)
        return (_row_resizer() @ rows)[:, None]


def standardised(windows: Array) -> Array:
    """Each window with zero mean and unit spread, so that gain is no cue. A flat one stays zero."""
    centred = windows - windows.mean(axis=-1, keepdims=True)
    spread = centred.std(axis=-1, keepdims=True)
    return (centred / np.where(spread > 0, spread, 1)).astype(np.float32)


@lru_cache
def _row_resizer() -> Tensor:
    rows = functional.interpolate(torch.eye(_SCALES)[None], IMAGE_SIZE, mode="linear", align_corners=True)
    return rows[0].T
