"""Follows a drifting shaft speed, and resamples a waveform so that every turn takes equally long."""

import numpy as np
from scipy import fft

from bdx_desktop.domain.signal import Array
from bdx_desktop.dsp.envelope import local_median
from bdx_desktop.dsp.fourier import centred_to_one, lowest_lines
from bdx_desktop.dsp.spectra import hann

_POINTS_PER_TURN = 48
_FRAME_TURNS = 16
_LOG_STEP = 0.001
_LOG_ORDERS = np.exp(np.arange(np.log(0.8), np.log(20), _LOG_STEP))
_MOST_STEP, _MOST_DRIFT = 30, 150
_LEAST_DRIFT = 0.004
_WORTHWHILE = 1.6
_OVERSAMPLING = 8


def track_speed(samples: Array, rate_hz: float, shaft_hz: float) -> Array | None:
    """The share of all turns completed at evenly spaced times, or None if a steady speed fits as well."""
    turns = len(samples) / rate_hz * shaft_hz
    if turns < 2.5 * _FRAME_TURNS:
        return None
    carriers = _carriers(samples, turns)
    log_speed = _log_speed(carriers, carriers.shape[1] / turns)
    if np.ptp(log_speed) < _LEAST_DRIFT:
        return None
    travelled = np.concatenate([[0], np.cumsum(np.exp(log_speed[1:]))])
    travelled /= travelled[-1]
    at_even_angles = np.interp(np.linspace(0, 1, len(travelled)), travelled, np.arange(len(travelled)))
    tracked = _between(carriers, at_even_angles)
    return travelled if _sharpness(tracked, turns) > _WORTHWHILE * _sharpness(carriers, turns) + 30 else None


def at_steady_speed(samples: Array, travelled: Array) -> Array:
    """Straight lines between samples would ripple the top band, so the waveform is oversampled first."""
    length = fft.prev_fast_len(len(samples), real=True)
    centred = (samples[:length] - samples.mean(dtype=np.float64)).astype(np.float32)
    fine = fft.irfft(fft.rfft(centred), _OVERSAMPLING * length) * _OVERSAMPLING
    times = np.linspace(0, _OVERSAMPLING * (len(samples) - 1), len(travelled))
    position = np.interp(np.linspace(0, 1, len(samples)), travelled, times)
    return _between(fine, position[position < len(fine) - 1])


def _between(rows: Array, positions: Array) -> Array:
    """Each row's values at these fractional indices, on straight lines."""
    below = positions.astype(np.intp)
    lower, upper = (rows.take(index, axis=-1, mode="clip") for index in (below, below + 1))
    return lower + (upper - lower) * (positions - below).astype(rows.dtype)


def _carriers(samples: Array, turns: float) -> Array:
    """Two slow signals whose lines follow the shaft: the low orders, and the envelope of all above them."""
    points = fft.next_fast_len(round(_POINTS_PER_TURN * turns), real=True)
    length = fft.prev_fast_len(len(samples), real=True)
    spectrum = fft.rfft(centred_to_one(samples[:length])[0])
    magnitude = np.abs(spectrum) + np.float32(1e-12)
    count, block = points // 2 + 1, max(32, len(spectrum) // 96)
    whitened = spectrum[:count] / local_median(magnitude[None, : count + 2 * block], block)[0, :count]
    energy = np.abs(fft.ifft(spectrum * (1 / magnitude), fft.next_fast_len(len(spectrum)))) ** 2
    envelope = lowest_lines(np.log(energy / energy.mean() + 0.5), count)
    slow = np.stack([fft.irfft(lines, points) for lines in (whitened, envelope)])
    return slow - slow.mean(axis=1, keepdims=True)


def _log_speed(carriers: Array, points_per_turn: float) -> Array:
    """A change of speed slides every line along a logarithmic axis by the same amount."""
    frame = round(_FRAME_TURNS * points_per_turn)
    starts = np.linspace(0, carriers.shape[1] - frame, round(2 * carriers.shape[1] / frame)).astype(int)
    frames = np.lib.stride_tricks.sliding_window_view(carriers, frame, axis=1)[:, starts] * hann(frame)
    padded = fft.next_fast_len(4 * frame, real=True)
    power = np.abs(fft.rfft(frames, padded)) ** 2
    floor = local_median(power.mean(axis=1), padded // 16)[:, None] + 1e-20
    lines = np.log1p(np.maximum(power / floor - 2, 0)).sum(axis=0)
    rows = np.pad(_between(lines, _LOG_ORDERS * padded / points_per_turn), ((0, 0), (_MOST_DRIFT,) * 2))

    width = len(_LOG_ORDERS)
    template, offset = rows[0][_MOST_DRIFT : _MOST_DRIFT + width].copy(), _MOST_DRIFT
    offsets = [offset]
    for row in rows[1:]:
        low, high = max(0, offset - _MOST_STEP), min(2 * _MOST_DRIFT, offset + _MOST_STEP)
        offset = low + int(np.correlate(row[low : high + width], template, "valid").argmax())
        template += row[offset : offset + width]
        offsets.append(offset)
    centres, shifts = starts + frame / 2, np.array(offsets) * _LOG_STEP
    curve = np.polynomial.Chebyshev.fit(centres, shifts, min(8, len(starts) // 3))
    every = np.arange(carriers.shape[1])
    inside = np.clip(every, centres[0], centres[-1])
    return curve(inside) + curve.deriv()(inside) * (every - inside)


def _sharpness(carriers: Array, turns: float) -> float:
    power = np.abs(fft.rfft(carriers)[:, : round(20 * turns)]) ** 2
    prominence = power / (local_median(power, round(2 * turns)) + 1e-20)
    return float(np.sort(np.minimum(prominence[:, round(0.7 * turns) :], 2000), axis=1)[:, -6:].sum())
