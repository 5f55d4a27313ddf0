"""MS-ConvLSTM's input: a snapshot as a raw-sample image and a Morlet scalogram, against the baseline."""

from dataclasses import dataclass

import numpy as np

from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.scalogram import Morlet, scalogram

SIDE = 32
WINDOW_SAMPLES = SIDE * SIDE
_OMEGA_6 = Morlet(2.0, 0.955)
_CYCLES_PER_SAMPLE = np.geomspace(0.01, 0.45, SIDE)


@dataclass(frozen=True, eq=False)
class ImageScale:
    """The healthy level of the samples and of each scalogram row."""

    rms: float
    rows: Array

    @classmethod
    def of(cls, healthy_windows: Array) -> "ImageScale":
        rms = float(np.median(healthy_windows.std(axis=-1))) or 1.0
        return cls(rms, np.median(_scalograms(healthy_windows / rms).mean(axis=-1), axis=0) + 1e-3)

    def images(self, windows: Array) -> Array:
        """float32 `[window, (raw, scalogram), SIDE, SIDE]`, compressed because levels rise thirtyfold."""
        scaled = windows / self.rms
        raw = np.arcsinh(scaled).reshape(-1, SIDE, SIDE) / 2
        rise = np.log(_scalograms(scaled) / self.rows[:, None] + 0.1)
        return np.stack([raw, rise], axis=1).astype(np.float32)


def window_of(samples: Array, offset: int = 0) -> Array:
    """A stretch about its own mean; a snapshot that is too short repeats."""
    stretch = samples[np.isfinite(samples)][offset : offset + WINDOW_SAMPLES]
    window = np.resize(stretch, WINDOW_SAMPLES).astype(np.float64)
    return window - window.mean()


def _scalograms(windows: Array) -> Array:
    return scalogram(windows, 1.0, _CYCLES_PER_SAMPLE, SIDE, _OMEGA_6)
