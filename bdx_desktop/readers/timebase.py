"""The sample rate and the gaps that a column of times implies."""

from __future__ import annotations

from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from bdx_desktop.domain.signal import Array

_FASTEST_RECORDER_HZ = 3e5
_SLOWEST_RECORDER_HZ = 1000
# Sound cards' rates are whole multiples of 60, and far more usual than times in minutes.
_SOUND_CARD_RATES_HZ = (88_200, 96_000, 176_400, 192_000, 384_000)
_LONGER_UNITS_S = {"minutes": 60.0, "hours": 3600.0, "days": 86400.0}
_CHUNK = 2**18
_LAG = 32
_MOST_BACKWARD = 0.25
_CATCH_UP = 16
_LONGEST_PACKET = 600
_ACQUISITION_RATES_HZ = sorted(
    {base * 2**twos * 10**tens for base in (1, 3, 5, 25) for twos in range(18) for tens in range(5)}
    | {11025, 22050, 44100, 88200}
)


@dataclass(frozen=True)
class Timebase:
    """`step` is in the column's unit, give or take the fraction `doubt`.

    `gaps` maps a row to the number of samples missing before it; 0 where the clock jumps back.
    `wander` is how far the times stray from even spacing, in steps.
    """

    step: float
    doubt: float
    gaps: dict[int, int] = field(default_factory=dict)
    wander: float = 0.0

    def rate_hz(self, seconds_per_unit: float) -> float:
        """The roundest rate that the times allow."""
        exact = 1 / (self.step * seconds_per_unit)
        tolerance = exact * min(max(self.doubt, 1e-9), 1e-3)
        roundings = (float(f"{exact:.{digits}g}") for digits in range(1, 12))
        return next(rate for rate in roundings if abs(rate - exact) <= tolerance)

    def rival_to_seconds(self) -> tuple[str, float] | None:
        """Another unit in which times with no unit would give as likely a rate, and that rate."""
        rate_hz = self.rate_hz(1.0)
        if 1000 * rate_hz < _FASTEST_RECORDER_HZ:
            return "milliseconds", self.rate_hz(1e-3)
        rivals = {name: self.rate_hz(unit_s) for name, unit_s in _LONGER_UNITS_S.items()}
        likely = [
            (name, rival_hz)
            for name, rival_hz in reversed(rivals.items())
            if rival_hz >= _SLOWEST_RECORDER_HZ
            and rival_hz.is_integer()
            and _figures(rival_hz) <= _figures(rate_hz)
        ]
        return likely[0] if likely and rate_hz not in _SOUND_CARD_RATES_HZ else None


def _figures(number: float) -> int:
    return len(Decimal(str(number)).normalize().as_tuple().digits)


def fit_timebase(times: np.ndarray) -> Timebase | None:
    """Fit the whole span, so that rounded or jittery stamps average out. None if the times never advance."""
    span = float(times[-1]) - float(times[0])
    if span > 0:
        step = span / (len(times) - 1)
        stray = _largest_stray(times, step)
        if stray < step / 4:
            return Timebase(step, 2 * stray / span)
    return _fit_uneven(times)


def rate_from_step(step_s: float) -> float:
    """Headers round the step: 0.000977 s stands for 1024 Hz, the one acquisition rate that rounds to it."""
    exact = 1 / step_s
    written = Decimal(f"{step_s:.7g}").normalize().as_tuple()
    if abs(exact - round(exact)) > 1e-9 * exact and len(written.digits) >= (2 if exact > 1000 else 3):
        half_digit = max(0.5 * 10.0 ** int(written.exponent), 1e-7 * step_s)
        usual = [rate for rate in _ACQUISITION_RATES_HZ if abs(1 / rate - step_s) < half_digit]
        if len(usual) == 1:
            return float(usual[0])
    return float(f"{exact:.10g}")


def with_gaps(samples: Array, gaps: dict[int, int]) -> Array:
    """Put NaN where samples are missing. Long pauses are shortened, so that they never outgrow the data."""
    counts = np.maximum(list(gaps.values()), 1)
    if counts.sum() > len(samples):
        counts = np.minimum(counts, max(len(samples) // len(counts), 1))
    return np.insert(samples, np.repeat(list(gaps), counts), np.nan)


def _largest_stray(times: np.ndarray, step: float) -> float:
    strays = []
    for start in range(0, len(times), _CHUNK):
        chunk = times[start : start + _CHUNK].astype(np.float64) - float(times[0])
        strays.append(np.abs(chunk - np.arange(start, start + len(chunk)) * step).max())
    return float(np.max(strays))


def _ticks(times: np.ndarray) -> np.ndarray:
    """The rows at which the clock shows a new value. However coarse it is, these are right to one step."""
    rows = np.flatnonzero(np.isfinite(times))
    changed = np.flatnonzero(np.diff(times[rows])) + 1
    starts_mid_tick = len(changed) > 2 and len(changed) < len(rows) / 2
    return rows[changed] if starts_mid_tick else np.concatenate([rows[:1], rows[changed]])


def _fit_uneven(times: np.ndarray) -> Timebase | None:
    rows = _ticks(times)
    if len(rows) < 2:
        return None
    stamps = times[rows].astype(np.float64)
    lag = max(min(_LAG, len(rows) // 8), 1)
    strides, advances = np.diff(rows), np.diff(stamps)
    # Jitter reverses single steps, and a restart whole stretches. Only a waveform keeps doing both.
    if min(np.mean(advances < 0), np.mean(stamps[lag:] < stamps[:-lag])) > _MOST_BACKWARD:
        return None
    step = float(np.median(advances / strides))
    if np.mean(np.abs(advances / strides - step) < 0.03 * step) < 0.7:
        step = float(np.median((stamps[lag:] - stamps[:-lag]) / (rows[lag:] - rows[:-lag])))
    if not step > 0:
        return None
    broken = _breaks(rows, stamps, step)
    if (
        broken.sum() > max(8, len(times) / _LONGEST_PACKET)
        and advances[broken].sum() > 0.8 * advances.sum() > 0
    ):
        # Stamped on arrival, a packet at a time: the samples themselves were evenly spaced.
        broken[:] = False
    if broken.all() or advances[~broken].sum() <= 0:
        return None
    step = float(advances[~broken].sum() / strides[~broken].sum())
    excess = advances - strides * step
    wander = float(np.ptp(np.cumsum(np.where(broken, 0, excess)))) / step
    missing = np.maximum(np.rint(excess[broken] / step), 0).clip(max=2**53).astype(np.int64)
    gaps = dict(zip(rows[1:][broken].tolist(), missing.tolist(), strict=True))
    return Timebase(step, wander * (len(gaps) + 1) ** 0.5 / strides[~broken].sum(), gaps, wander)


def _breaks(rows: np.ndarray, stamps: np.ndarray, step: float) -> np.ndarray:
    """Which steps between ticks are gaps or jumps back, as against rounding, jitter or a late stamp."""
    lateness = stamps - stamps[0] - (rows - rows[0]) * step
    excess = np.diff(lateness)
    backward = np.diff(stamps) < -_CATCH_UP * step
    # Rounding and jitter shorten steps as well as lengthen them; gaps only lengthen them.
    shortening = -float(np.quantile(excess[~backward], 0.01)) if not backward.all() else 0.0
    allowance = max(step / 2, 3 * shortening)
    suspects = np.flatnonzero(excess > allowance)
    ahead = np.minimum(suspects[:, None] + np.arange(1, _CATCH_UP), len(rows) - 1)
    later = np.where(stamps[ahead] > stamps[suspects, None], lateness[ahead], np.inf)
    lasting = suspects[later.min(axis=1) - lateness[suspects] > allowance]
    overall_step = (stamps[-1] - stamps[0]) / (rows[-1] - rows[0])
    if len(lasting) > 2 and np.ptp(stamps - rows * overall_step) < 1.05 * overall_step:
        # A clock that ticks about as fast as the samples come skips a tick at even intervals.
        return backward
    backward[lasting] = True
    return backward
