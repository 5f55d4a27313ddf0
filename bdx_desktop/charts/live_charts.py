"""The scrolling pictures of a live input. Each frame transforms only the samples that are new."""

from __future__ import annotations

import numpy as np

from bdx_desktop.charts.chart import Axis, Chart, Curve, Heatmap
from bdx_desktop.charts.frequency import FREQUENCY
from bdx_desktop.dsp.stft import stft_columns
from bdx_desktop.readers.sound_card import Capture
from bdx_desktop.workflows.live import LiveSettings

_SHOWN_S = 10.0
# More a second than the screen has frames, so that each frame moves.
_COLUMNS = 800
_WINDOW = 256
_RANGE_DB = 55.0
_SILENCE = 1e-9
_CATCH_UP = 0.12
_AGO = Axis("Time", "s")


class Scroller:
    def __init__(self, capture: Capture) -> None:
        self._capture = capture
        self._step = max(round(_SHOWN_S * capture.rate_hz / _COLUMNS), _WINDOW)
        self._shown = 0
        self._decibels = np.full((_WINDOW // 2 + 1, _COLUMNS), np.nan, np.float32)
        self._levels = np.full((2, _COLUMNS), np.nan)
        self._top_db = -np.inf
        self._time_s = (np.arange(_COLUMNS) - _COLUMNS + 0.5) * self._step / capture.rate_hz

    def advance(self) -> bool:
        """Samples arrive in bursts, so a frame takes a share of those waiting. False if there were none."""
        waiting = (self._capture.count - self._shown) // self._step
        if waiting > _COLUMNS // 4:
            count = min(waiting, _COLUMNS)
            self._shown += (waiting - count) * self._step
        elif not (count := int(np.ceil(_CATCH_UP * waiting))):
            return False
        samples = self._capture.samples(self._shown, self._shown + count * self._step)
        self._shown += len(samples)
        decibels = 20 * np.log10(np.maximum(stft_columns(samples, 0, count, self._step, _WINDOW), _SILENCE))
        blocks = (samples - samples.mean()).reshape(count, -1)
        self._decibels = np.hstack([self._decibels[:, count:], decibels])
        self._levels = np.hstack([self._levels[:, count:], [np.abs(blocks).max(axis=1), blocks.std(axis=1)]])
        # The colours follow a louder signal at once, and a quieter one slowly.
        self._top_db = max(float(np.percentile(decibels, 99)) + 3, self._top_db - 0.02 * count)
        return True

    def charts(self, settings: LiveSettings) -> tuple[Chart, Chart]:
        """The spectrogram and the levels."""
        span = -_COLUMNS * self._step / self._capture.rate_hz, 0.0
        gain_db = 20 * float(np.log10(settings.gain))
        limits_db = self._top_db + gain_db - _RANGE_DB, self._top_db + gain_db
        heatmap = Heatmap(
            self._decibels + gain_db,
            span,
            (0.0, self._capture.rate_hz / 2),
            limits_db,
            f"dB re 1 {settings.unit}",
        )
        peak, rms = self._levels * settings.gain
        curves = Curve("Peak", self._time_s, peak, "shaft"), Curve("RMS", self._time_s, rms)
        return (
            Chart("Spectrogram", _AGO, FREQUENCY, heatmap=heatmap, caption=self._capture.device.name),
            Chart("Levels", _AGO, Axis("Level", settings.unit, from_zero=True), curves, x_range=span),
        )
