"""The complex Morlet scalogram, with each half-octave inverted only over its own band."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import fft, sparse

from bdx_desktop.domain.signal import Array

# The wavelet counts as zero beyond this many standard deviations, in time and in frequency.
_REACH = 3.5
# A magnitude is wider in band than the coefficients that it comes from.
_OVERSAMPLING = 1.4
# As a share of the largest; it is less than the wavelet's own height at its reach.
_LEAST_SINGULAR_VALUE = 2e-3
# A half-octave holds about seven independent filters. With fewer rows than this, mixing saves nothing.
_FEWEST_ROWS_TO_MIX = 12
# Working arrays of about this many points stay in the processor's cache.
_BLOCK_POINTS = 1 << 17


@dataclass(frozen=True)
class Morlet:
    """PyWavelets' `cmor<bandwidth>-<centre>`."""

    bandwidth: float = 1.0
    centre: float = 2.0


CMOR_1_2 = Morlet()


@dataclass(frozen=True, eq=False)
class _Band:
    """Neighbouring rows that share the spectrum's `bins` and an inverse transform of `points`.

    `filters` are the rows' own, or a smaller basis from which `mixing` makes the rows. `averaging` turns
    the transform's points into columns.
    """

    rows: slice
    bins: NDArray[np.intp]
    filters: NDArray[np.complex64]
    mixing: Array | None
    points: int
    averaging: sparse.csr_array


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
    padded, bands = _plan(length, tuple(cycles.tolist()), width, wavelet, amplitude)
    spectra = fft.fft(samples.reshape(-1, length).astype(np.float32, copy=False), padded)
    image = np.empty((len(spectra), width, len(cycles)), dtype=np.float32)
    for band in bands:
        block = max(1, _BLOCK_POINTS // ((band.rows.stop - band.rows.start) * band.points))
        for start in range(0, len(spectra), block):
            image[start : start + block, :, band.rows] = _columns(spectra[start : start + block], band)
    return image.reshape(*samples.shape[:-1], width, len(cycles)).swapaxes(-1, -2)


def _columns(spectra: NDArray[np.complex64], band: _Band) -> Array:
    """`[signal, column, row]`. On the way, time is the first axis, which keeps the inner loops long."""
    width, used = band.averaging.shape
    filtered = spectra.take(band.bins, axis=-1)[:, None] * band.filters
    coefficients = fft.ifft(filtered.transpose(2, 0, 1), band.points, axis=0, norm="forward")[:used]
    if band.mixing is not None:
        parts = coefficients.view(np.float32).reshape(-1, len(band.mixing))
        coefficients = (parts @ band.mixing).view(np.complex64)
    columns = band.averaging @ np.abs(coefficients).reshape(used, -1)
    return columns.reshape(width, len(spectra), -1).swapaxes(0, 1)


@lru_cache(maxsize=4)
def _plan(
    length: int, cycles: tuple[float, ...], width: int, wavelet: Morlet, amplitude: bool
) -> tuple[int, list[_Band]]:
    scales = wavelet.centre / np.array(cycles)
    spread_samples = scales * np.sqrt(wavelet.bandwidth / 2)
    padded = fft.next_fast_len(length + int(_REACH * spread_samples.max()) + 1, real=True)
    half_band = _REACH * padded / (2 * np.pi * spread_samples)
    first_bin = np.floor(np.array(cycles) * padded - half_band).astype(np.intp)
    bin_count = np.ceil(2 * half_band).astype(np.intp) + 2
    needed = np.maximum(_OVERSAMPLING * bin_count, width * padded / length)
    half_octaves = np.ceil(2 * np.log2(_OVERSAMPLING * bin_count / needed.min()))

    bands = []
    for first, stop in pairwise([0, *np.flatnonzero(np.diff(half_octaves)) + 1, len(cycles)]):
        bins = np.arange(first_bin[first:stop].min(), (first_bin + bin_count)[first:stop].max())
        least = needed[half_octaves == half_octaves[first]].max()
        points = fft.next_fast_len(max(int(least) + 1, len(bins)), real=True)
        averaging = _averaging((np.linspace(0, length, width + 1) - 0.5) * points / padded + 0.5, points)
        most_rows = max(1, 4 * _BLOCK_POINTS // points)
        for start in range(first, stop, most_rows):
            rows = slice(start, min(start + most_rows, stop))
            filters, mixing = _factored(_response(bins / padded, scales[rows, None], wavelet, amplitude))
            filters = (filters / padded).astype(np.complex64)
            bands.append(_Band(rows, bins % padded, filters, mixing, points, averaging))
    return padded, bands


def _response(cycles: Array, scales: Array, wavelet: Morlet, amplitude: bool) -> Array:
    bell = np.exp(-wavelet.bandwidth * (np.pi * (scales * cycles - wavelet.centre)) ** 2)
    # PyWavelets integrates the wavelet over each sample, hence the sinc.
    return 2 * bell if amplitude else np.sqrt(scales) * bell * np.sinc(cycles)


def _factored(filters: Array) -> tuple[Array, Array | None]:
    """Filters this close together are mixtures of a few, and only those few need an inverse transform."""
    if len(filters) < _FEWEST_ROWS_TO_MIX:
        return filters, None
    squares, vectors = np.linalg.eigh(filters @ filters.T)
    weights = vectors[:, squares > _LEAST_SINGULAR_VALUE**2 * squares[-1]].T
    # Real and imaginary parts lie side by side, and mix alike.
    return weights @ filters, np.kron(weights, np.eye(2)).astype(np.float32)


def _averaging(edges: Array, points: int) -> sparse.csr_array:
    """`[column, point]`: the share of each column that the step from a point to the next covers."""
    cuts = np.union1d(edges, np.arange(1, edges[-1]))
    shares = (np.diff(cuts) / (edges[1] - edges[0])).astype(np.float32)
    steps = cuts[:-1].astype(np.intp).clip(0, points - 1)
    return sparse.csr_array((shares, steps, np.searchsorted(cuts, edges)))
