"""The short-time Fourier transform of any stretch of a recording, at the resolution of a picture."""

from __future__ import annotations

import numpy as np

from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import Array

_CHUNK_SAMPLES = 1 << 20


def stft_columns(
    samples: Array, start: int, columns: int, column_samples: int, window: int, progress: Progress = SILENT
) -> Array:
    """RMS amplitude as `[frequency, column]`, from 0 Hz to half the sample rate.

    Column `c` covers `column_samples` samples from `start + c * column_samples`. A column wider than half a
    window averages the power of overlapping frames, so no sample is skipped. Frames that touch a missing
    sample are left out, and a column with no whole frame is NaN.
    """
    taper = np.hanning(window + 1)[:-1]
    taper *= np.sqrt(2) / taper.sum()
    frames = np.lib.stride_tricks.sliding_window_view(samples, window)
    per_column = -(-2 * column_samples // window)
    offsets = (np.arange(per_column) + 0.5) * column_samples / per_column - window / 2
    amplitude = np.empty((window // 2 + 1, columns), np.float32)
    chunk = max(_CHUNK_SAMPLES // (per_column * window), 1)
    for first in range(0, columns, chunk):
        progress.report(first / columns, "Computing the spectrogram")
        edges = start + np.arange(first, min(first + chunk, columns)) * column_samples
        picked = frames[np.clip((edges[:, None] + offsets).astype(int), 0, len(frames) - 1)]
        power = np.abs(np.fft.rfft((picked - picked.mean(axis=-1, keepdims=True)) * taper)) ** 2
        with np.errstate(invalid="ignore"):
            mean = np.nansum(power, axis=1) / np.isfinite(power).sum(axis=1)
        amplitude[:, first : first + chunk] = np.sqrt(mean).T
    return amplitude
