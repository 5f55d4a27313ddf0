"""Time-frequency pictures of any stretch of a channel, and the models' opinions over time."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from bdx_desktop.charts.chart import Axis, Chart, Curve, Heatmap, Range
from bdx_desktop.charts.frequency import FREQUENCY
from bdx_desktop.charts.signal_charts import MIN_SAMPLES, NEEDS_RATE, TIME, TOO_SHORT
from bdx_desktop.domain.diagnosis import ELEMENTS, Opinion, Verdict
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import Array, Signal
from bdx_desktop.domain.units import unit_label
from bdx_desktop.dsp.scalogram import scalogram
from bdx_desktop.dsp.stft import stft_columns

WAVELET_MAX_SAMPLES = 2**17
WINDOWS = (64, 128, 256, 512, 1024, 2048, 4096)
_WAVELET_OCTAVES = 7
_WAVELET_ROWS = 112
_WAVELET_MARGIN_SAMPLES = 2048
_MOST_COLUMNS_A_WINDOW = 32
_RANGE_DB = 50.0
_LOUDER_DB = 6.0
_SILENCE_DB = -400.0


class Transform(StrEnum):
    STFT = "STFT"
    WAVELET = "Wavelet"


@dataclass(frozen=True)
class Method:
    transform: Transform = Transform.STFT
    window: int = 256


def spectrogram_chart(
    signal: Signal,
    method: Method,
    span_s: Range,
    columns: int,
    limits_db: Range | None = None,
    progress: Progress = SILENT,
) -> Chart:
    """The span in about `columns` columns, or fewer. Earlier `limits_db` keep the colours steady in play."""
    rate_hz, samples = signal.sample_rate_hz, signal.samples
    if not rate_hz or len(samples) < MIN_SAMPLES:
        return Chart("Spectrogram", TIME, FREQUENCY, caption=TOO_SHORT if rate_hz else NEEDS_RATE)
    low, high = (min(max(round(edge * rate_hz), 0), len(samples)) for edge in span_s)
    is_wavelet = method.transform is Transform.WAVELET
    window = min(method.window, len(samples) // 2 * 2)
    step = max((high - low) // columns, 1 if is_wavelet else window // _MOST_COLUMNS_A_WINDOW, 1)
    start = min(low, len(samples) - step) // step * step
    count = max(math.ceil((high - start) / step), 1)
    if is_wavelet:
        logs = math.log10(0.45 * rate_hz) + np.linspace(-_WAVELET_OCTAVES * math.log10(2), 0, _WAVELET_ROWS)
        progress.report(0, "Computing the spectrogram")
        amplitude = _wavelet_columns(samples, rate_hz, 10**logs, start, count, step)
        first, last, caption = logs[0], logs[-1], "Complex Morlet wavelet"
    else:
        amplitude = stft_columns(samples, start, count, step, window, progress)
        first, last, caption = 0.0, rate_hz / 2, f"STFT, {window}-sample Hann window"
    half_row = (last - first) / (len(amplitude) - 1) / 2
    decibels = 20 * np.log10(np.maximum(amplitude, 10 ** (_SILENCE_DB / 20)))
    heatmap = Heatmap(
        decibels,
        x_extent=(start / rate_hz, (start + count * step) / rate_hz),
        y_extent=(first - half_row, last + half_row),
        limits_db=_limits(decibels, limits_db),
        unit=f"dB re 1 {unit_label(signal.unit)}" if signal.unit else "dB",
        log_y=is_wavelet,
    )
    return Chart("Spectrogram", TIME, FREQUENCY, heatmap=heatmap, caption=caption)


def _limits(decibels: Array, earlier: Range | None) -> Range:
    """Earlier limits hold until something clearly louder comes, as when a machine starts."""
    finite = decibels[np.isfinite(decibels)]
    top = float(np.ceil(np.percentile(finite, 99.9))) + 2 if finite.size else _SILENCE_DB
    top = max(top, _SILENCE_DB + _RANGE_DB)
    return earlier if earlier and top < earlier[1] + _LOUDER_DB else (top - _RANGE_DB, top)


def _wavelet_columns(
    samples: Array, rate_hz: float, frequencies_hz: Array, start: int, count: int, step: int
) -> Array:
    """RMS amplitude. The transform runs past both ends, so that the stretch's own edges leave no mark."""
    extra = math.ceil(_WAVELET_MARGIN_SAMPLES / step)
    first, stop = start - extra * step, start + (count + extra) * step
    stretch = samples[max(first, 0) : stop].astype(np.float64)
    present = np.isfinite(stretch)
    centred = np.where(present, stretch - stretch.sum(where=present) / max(present.sum(), 1), 0)
    padding = max(-first, 0), max(stop - len(samples), 0)
    image = scalogram(np.pad(centred, padding), rate_hz, frequencies_hz, count + 2 * extra, amplitude=True)
    image[:, ~np.pad(present, padding).reshape(-1, step).any(axis=1)] = np.nan
    return image[:, extra:-extra] / np.sqrt(2)


def probability_chart(opinion: Opinion | None) -> Chart:
    title, axis = "Class probability", Axis("Probability")
    if opinion is None or opinion.timeline is None or not len(opinion.timeline.time_s):
        return Chart(title, TIME, axis, caption="No model has scored this recording over time.")
    timeline = opinion.timeline
    curves = []
    for name, values in zip(timeline.classes, timeline.probabilities.T, strict=True):
        ink = next((v.value for v in (Verdict.HEALTHY, *ELEMENTS) if name.startswith(v.value)), "shaft")
        curves.append(Curve(name.replace("_", " ").capitalize(), timeline.time_s, values, ink))
    caption = "Counted" if opinion.counted else "Set aside"
    return Chart(title, TIME, axis, tuple(curves), caption=caption, y_range=(-0.08, 1.08))
