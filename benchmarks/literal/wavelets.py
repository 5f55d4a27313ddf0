"""Scalograms by PyWavelets."""

import numpy as np
import pywt


def wavelet_magnitudes(signals, cycles_per_sample, bandwidth=1.0, centre=2.0, **options):
    """`[signal, frequency, sample]`."""
    wavelet = f"cmor{bandwidth}-{centre}"
    return np.abs(
        pywt.cwt(signals, centre / cycles_per_sample, wavelet, method="fft", **options)[0]
    ).swapaxes(0, 1)


def column_means(magnitudes, width):
    length = magnitudes.shape[-1]
    if length % width == 0:
        return magnitudes.reshape(*magnitudes.shape[:-1], width, -1).mean(axis=-1)
    covered = np.clip(np.linspace(0, length, width + 1) - np.arange(length)[:, None], 0, 1)
    return magnitudes @ (np.diff(covered) * width / length).astype(np.float32)
