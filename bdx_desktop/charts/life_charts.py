"""What a bearing's history shows: its health indicator, remaining life, and spectra over the life."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from bdx_desktop.charts.chart import Axis, Band, Chart, Curve, Heatmap, Marker, Range
from bdx_desktop.domain.forecast import Forecast, Stage
from bdx_desktop.domain.run import INDICATOR_LABELS, Run
from bdx_desktop.domain.signal import Array
from bdx_desktop.domain.units import unit_label
from bdx_desktop.workflows.outlook import baseline_of, time_unit

ONSET_INK = "warning"
_WATERFALL_COLUMNS = (600, 2000)
_WATERFALL_RANGE_DB = 45
_MARGIN = 0.03
_MOST_DOTS = 150
_LONGEST_IN_DAYS_H = 24 * 1000


def indicators_of(run: Run) -> list[str]:
    return [name for name, values in run.indicators.items() if np.isfinite(values).any()]


class LifeCharts:
    """Axes suit the whole forecast, so that they stand still while `count`, the readings shown, moves."""

    def __init__(self, forecast: Forecast) -> None:
        self.forecast, run = forecast, forecast.run
        span_h = float(run.time_h[-1] - run.time_h[0]) or 1.0
        self._unit, self._unit_h = ("days", 24.0) if 72 <= span_h < _LONGEST_IN_DAYS_H else time_unit(span_h)
        self.x = run.time_h / self._unit_h
        since = f"Time since {run.started_at.day} {run.started_at:%b %Y}" if run.started_at else "Time"
        self._axis = Axis(since, self._unit)
        last = float(self.x[-1])
        failure = last + (0.0 if run.failed else float(np.nan_to_num(forecast.rul_hours[-1])) / self._unit_h)
        self._end = failure + _MARGIN * ((failure - float(self.x[0])) or 1.0)
        self._spectra = self._spectra_over_time()

    @property
    def span(self) -> Range:
        return float(self.x[0]), self._end

    @property
    def damage_span(self) -> Range:
        """From a little before the onset, which leaves room to drag it; without an onset, the whole span."""
        if self.forecast.onset is None:
            return self.span
        first, start = float(self.x[0]), float(self.x[self.forecast.onset.index])
        end = self._end - _MARGIN * (start - first)
        return (max(first, start - (end - start) / 3), end) if end > start else self.span

    @property
    def damage_share(self) -> float:
        return float(np.ptp(self.damage_span) / np.ptp(self.span))

    def reading_at(self, x: float) -> int:
        return int(np.abs(self.x - x).argmin())

    def health(self, count: int, indicator: str = "rms") -> Chart:
        shown, name = self.forecast.head(count), INDICATOR_LABELS[indicator]
        unit = self.forecast.run.unit
        axis = Axis(name, unit_label(unit) if unit and indicator != "kurtosis" else "")
        values = self.forecast.run.indicators[indicator]
        live = shown.running & np.isfinite(values[:count])
        if not live.any():
            return Chart(
                "Health indicator", self._axis, axis, caption=f"No {name} value from a running machine."
            )
        series = [Curve(name, self.x[:count][live], values[:count][live], dots=len(self.x) <= _MOST_DOTS)]
        if baseline := baseline_of(shown, indicator):
            series.append(Curve("Baseline", self.x[[0, count - 1]], np.full(2, baseline), "good"))
        return Chart(
            "Health indicator",
            self._axis,
            axis,
            tuple(series),
            self._markers(shown),
            x_range=self.span,
            y_range=(0.0, 1.25 * float(np.nanmax(values[self.forecast.running]))),
        )

    def remaining(self, count: int, as_share: bool = False) -> Chart:
        """`as_share` gives the papers' curve: the share of the life after the onset that is left."""
        chart = self._remaining_time(count)
        if chart.band is None or not as_share:
            return chart
        shown = self.forecast.head(count)
        known = np.isfinite(shown.rul_hours)
        spent = (1 - shown.life_fraction[known]) / shown.life_fraction[known].clip(1e-9)
        low, high = (
            100 / (1 + spent * shown.rul_hours[known] / hours[known])
            for hours in (shown.rul_low_hours, shown.rul_high_hours)
        )
        middle = 100 * shown.life_fraction[known]
        ends = {"Forecast": middle, "Projected": np.array([middle[-1], 0]), "True": np.array([100.0, 0])}
        return replace(
            chart,
            y=Axis("Life left", "%"),
            y_range=(0.0, 125.0),
            series=tuple(
                replace(curve, y=ends[curve.name]) for curve in chart.series if isinstance(curve, Curve)
            ),
            band=replace(chart.band, low=low, high=high),
        )

    def _remaining_time(self, count: int) -> Chart:
        whole, shown = self.forecast, self.forecast.head(count)
        title, known = "Remaining life", np.isfinite(shown.rul_hours)
        if whole.onset is None or not known.any():
            why = "No onset, so no remaining life is given."
            if shown.onset or shown.stages[-1] is Stage.LEARNING:
                why = "Too few readings since the onset." if shown.onset else "Too few readings to judge."
            return Chart(title, self._axis, Axis(title), caption=why)
        start = float(self.x[whole.onset.index])
        true_end = float(self.x[whole.running][-1])
        x = self.x[:count][known]
        middle, low, high = (
            hours[known] / self._unit_h
            for hours in (shown.rul_hours, shown.rul_low_hours, shown.rul_high_hours)
        )
        series = [Curve("Forecast", x, middle, dots=len(x) <= _MOST_DOTS / 3)]
        if not shown.run.failed:
            series.append(
                Curve("Projected", x[-1] + np.array([0, middle[-1]]), np.array([middle[-1], 0]), "danger")
            )
        highest = float(np.nanmax(whole.rul_high_hours)) / self._unit_h
        if whole.run.failed:
            series.append(Curve("True", np.array([start, true_end]), np.array([true_end - start, 0]), "good"))
            highest = max(highest, true_end - start)
        return Chart(
            title,
            self._axis,
            Axis(title, self._unit),
            tuple(series),
            self._markers(shown, with_deadline=True),
            x_range=self.damage_span,
            y_range=(0.0, 1.1 * highest),
            caption="Shaded: the 80% interval",
            band=Band("80% interval", x, low, high),
        )

    def waterfall(self, count: int) -> Chart:
        title, rate_hz = "Spectra over the life", self.forecast.run.sample_rate_hz
        axis = Axis("Frequency", "Hz" if rate_hz else "× sample rate")
        if self._spectra is None:
            return Chart(
                title, self._axis, axis, caption="Spectra need the waveforms of two or more readings."
            )
        future = self._spectra.column_centres > self.x[count - 1] if count < len(self.x) else False
        heatmap = replace(self._spectra, decibels=np.where(future, np.nan, self._spectra.decibels))
        return Chart(title, self._axis, axis, heatmap=heatmap, caption="RMS in each band")

    def _markers(self, shown: Forecast, with_deadline: bool = False) -> tuple[Marker, ...]:
        now = float(self.x[len(shown.run) - 1])
        markers = [Marker(now, "Failed" if shown.run.failed else "Now", "neutral")]
        if shown.onset:
            markers.append(Marker(float(self.x[shown.onset.index]), "Onset (FPT)", ONSET_INK))
        if np.isfinite(shown.rul_hours[-1]) and not shown.run.failed:
            markers.append(Marker(now + shown.rul_hours[-1] / self._unit_h, "Projected failure", "danger"))
            if with_deadline:
                markers.append(Marker(now + shown.rul_low_hours[-1] / self._unit_h, "Replace by", "danger"))
        return tuple(markers)

    def _spectra_over_time(self) -> Heatmap | None:
        run = self.forecast.run
        if run.spectra is None or not self.x[-1] > self.x[0]:
            return None
        columns = np.clip(len(run), *_WATERFALL_COLUMNS)
        centres = self.x[0] + (np.arange(columns) + 0.5) / columns * np.ptp(self.x)
        nearest = np.searchsorted((self.x[1:] + self.x[:-1]) / 2, centres)
        decibels: Array = 20 * np.log10(np.maximum(run.spectra[nearest].T, 1e-30))
        top = float(np.ceil(np.nanpercentile(decibels, 99.8)))
        return Heatmap(
            decibels,
            (float(self.x[0]), float(self.x[-1])),
            (0.0, (run.sample_rate_hz or 1.0) / 2),
            (top - _WATERFALL_RANGE_DB, top),
            f"dB re 1 {unit_label(run.unit)}" if run.unit else "dB",
        )
