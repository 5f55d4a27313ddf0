"""The complex Morlet scalogram, with each row inverted only over its own band."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from bdx_desktop.domain.signal import Array

# The wavelet counts as zero beyond this many standard deviations, in time and in frequency.
_REACH = 3.5
# A magnitude is wider in band than the coefficients that it comes from.
_OVERSAMPLING = 1.4
# Working arrays of about this many points stay in the processor's cache.
_BLOCK_POINTS = 1 << 16


@dataclass(frozen=True)
class Morlet:
    """PyWavelets' `cmor<bandwidth>-<centre>`."""

    bandwidth: float = 1.0
    centre: float = 2.0


CMOR_1_2 = Morlet()


@dataclass(frozen=True, eq=False)
class _Rows:
    """Rows that share one inverse transform length, and where the columns' edges fall in its output."""

    rows: NDArray[np.intp]
    bins: NDArray[np.intp]
    gains: Array
    points: int
    edge_index: NDArray[np.intp]
    edge_remainder: Array
    points_per_column: float


def scalogram(
    samples: Array,
    rate_hz: float,
    frequencies_hz: Array,
    width: int,
    wavelet: Morlet = CMOR_1_2,
    *,
    amplitude: bool = False,
) -> Array:
    """The magnitude of the wavelet transform along the last axis, as float32 `[..., frequency, column]`.

    A column is the mean over its stretch of time, so no impact falls between columns. The signal is
    zero outside its ends. Values are those of `abs(pywt.cwt(...))`; with `amplitude`, a sine at a
    row's frequency gives its own amplitude instead.
    """
    cycles = np.asarray(frequencies_hz, dtype=np.float64) / rate_hz
    length = samples.shape[-1]
    if length < 1 or width < 1 or not np.all((cycles > 0) & (cycles <= 0.5)):
        raise ValueError("A scalogram needs samples, columns, and frequencies from 0 to half the rate.")
    padded, groups = _plan(length, tuple(cycles), width, wavelet, amplitude)
    spectra = fft.fft(samples.reshape(-1, length).astype(np.float32), padded)
    image = np.empty((len(spectra), len(cycles), width), dtype=np.float32)
    for group in groups:
        block = max(1, _BLOCK_POINTS // (len(group.rows) * group.points))
        for start in range(0, len(spectra), block):
            image[start : start + block, group.rows] = _columns(spectra[start : start + block], group)
    return image.reshape(*samples.shape[:-1], len(cycles), width)


def _columns(spectra: NDArray[np.complex64], group: _Rows) -> Array:
    bands = spectra.take(group.bins, axis=-1, mode="wrap")
    bands *= group.gains
    magnitude = np.abs(fft.ifft(bands, group.points, norm="forward")[..., : group.edge_index[-1] + 1])
    left, right = group.edge_index[:-1], group.edge_index[1:]
    whole = np.add.reduceat(magnitude, group.edge_index, axis=-1)[..., :-1] * (right > left)
    partial = magnitude.take(group.edge_index, axis=-1) * group.edge_remainder
    return (whole + np.diff(partial)) / np.float32(group.points_per_column)


@lru_cache(maxsize=4)
def _plan(
    length: int, cycles: tuple[float, ...], width: int, wavelet: Morlet, amplitude: bool
) -> tuple[int, list[_Rows]]:
    scales = wavelet.centre / np.array(cycles)
    spread_samples = scales * np.sqrt(wavelet.bandwidth / 2)
    padded = fft.next_fast_len(length + int(_REACH * spread_samples.max()) + 1, real=True)
    half_band = _REACH * padded / (2 * np.pi * spread_samples)
    first_bin = np.floor(np.array(cycles) * padded - half_band).astype(np.intp)
    bin_count = np.ceil(2 * half_band).astype(np.intp) + 2
    needed = np.maximum(_OVERSAMPLING * bin_count, width * padded / length)
    half_octaves = np.ceil(2 * np.log2(needed / needed.min()))

    groups = []
    for level in np.unique(half_octaves):
        alike = np.flatnonzero(half_octaves == level)
        points = fft.next_fast_len(int(needed[alike].max()) + 1, real=True)
        edges = (np.linspace(0, length, width + 1) - 0.5) * points / padded + 0.5
        edge_index = np.clip(edges.astype(np.intp), 0, points - 1)
        for rows in np.array_split(alike, min(len(alike), 1 + len(alike) * points // (8 * _BLOCK_POINTS))):
            bins = first_bin[rows, None] + np.arange(bin_count[rows].max())
            gains = _response(bins / padded, scales[rows, None], wavelet, amplitude) / padded
            groups.append(
                _Rows(
                    rows=rows,
                    bins=bins,
                    gains=gains.astype(np.float32),
                    points=points,
                    edge_index=edge_index,
                    edge_remainder=(edges - edge_index).astype(np.float32),
                    points_per_column=edges[1] - edges[0],
                )
            )
    return padded, groups


def _response(cycles: Array, scales: Array, wavelet: Morlet, amplitude: bool) -> Array:
    bell = np.exp(-wavelet.bandwidth * (np.pi * (scales * cycles - wavelet.centre)) ** 2)
    # PyWavelets integrates the wavelet over each sample, hence the sinc.
    return 2 * bell if amplitude else np.sqrt(scales) * bell * np.sinc(cycles)
