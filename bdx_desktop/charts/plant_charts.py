"""A point's trends with their alarm levels, and a reading's spectra over an earlier reading's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from bdx_desktop.charts.chart import Axis, Chart, Curve, Marker, Trace
from bdx_desktop.charts.plant_wording import counted, day
from bdx_desktop.charts.signal_charts import signal_charts
from bdx_desktop.domain.diagnosis import Diagnosis
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.run import INDICATOR_LABELS
from bdx_desktop.domain.signal import Signal
from bdx_desktop.domain.units import unit_label
from bdx_desktop.dsp.envelope import envelope_spectrum
from bdx_desktop.workflows.plant.growth import baseline_rms
from bdx_desktop.workflows.plant.history import Reading
from bdx_desktop.workflows.plant.recordings import in_trend_unit, load
from bdx_desktop.workflows.plant.runs import History

VELOCITY = "velocity"
TRENDS = {"RMS": "rms", "Velocity": VELOCITY, "Peak": "peak", "Kurtosis": "kurtosis", "Envelope": "envelope"}
_MOST_DOTS = 150
_DAY_S = 86400.0
_MOST_ENVELOPE_SAMPLES = 2**21


class Trend:
    """The readings of one bearing that can be compared with `chosen`."""

    def __init__(self, history: History, chosen: Reading) -> None:
        self._point, self._chosen, self._service = history.point, chosen, history.service_of(chosen)
        self.readings = self._service.like(chosen) or self._service.trended or [chosen]
        self._start = self.readings[0].measurement.taken_at
        is_short = (self.readings[-1].measurement.taken_at - self._start).days < 2
        self._unit, self._unit_s = ("hours", 3600.0) if is_short else ("days", _DAY_S)
        self._x = np.array([self._at(each.measurement.taken_at) for each in self.readings])

    def reading_at(self, x: float) -> Reading:
        return self.readings[int(np.abs(self._x - x).argmin())]

    def chart(self, indicator: str = "rms") -> Chart:
        results = [each.measurement.result for each in self.readings]
        if indicator == VELOCITY:
            axis, values = Axis("Velocity RMS", "mm/s", True), [each.velocity_mm_s for each in results]
        else:
            unit = unit_label(results[-1].unit) if results[-1].unit and indicator != "kurtosis" else ""
            axis = Axis(INDICATOR_LABELS[indicator], unit, True)
            values = [each.indicators.get(indicator) for each in results]
        y, title = np.array(values, float), f"{axis.name} trend"
        time = Axis(f"Time since {day(self._start)}", self._unit)
        if not np.isfinite(y).any():
            return Chart(
                title, time, axis, caption="This needs the unit and, for volts or counts, the sensitivity."
            )
        markers = [
            Marker(
                self._at(self._chosen.measurement.taken_at), day(self._chosen.measurement.taken_at), "neutral"
            )
        ]
        if closing := self._service.replacement:
            markers.append(Marker(self._at(closing.replaced_at), "Replaced", "good"))
        places = [float(self._x[0]), float(self._x[-1]), *(each.x for each in markers)]
        low, high = min(places), max(places)
        margin = 0.04 * (high - low) or 1.0
        span = np.array([low - margin, high + 3 * margin])
        levels = [Curve(name, span, np.full(2, level), ink) for name, level, ink in self._levels(indicator)]
        caption = counted(len(y), "reading")
        if others := len(self._service.readings) - len(y):
            caption += f"; {others} at another speed or load, or unusable, left out"
        series = (Curve(axis.name, self._x, y, dots=len(y) <= _MOST_DOTS), *levels)
        return Chart(title, time, axis, series, tuple(markers), caption=caption, x_range=(span[0], span[1]))

    def _at(self, moment: datetime) -> float:
        return (moment - self._start).total_seconds() / self._unit_s

    def _levels(self, indicator: str) -> Sequence[tuple[str, float, str]]:
        point = self._point
        if indicator == VELOCITY and (machine_class := point.machine.machine_class):
            _, zone_c, zone_d = machine_class.limits_mm_s
            return ("Zone C", zone_c, "warning"), ("Zone D", zone_d, "danger")
        if indicator != "rms" or not (baseline := self.readings[-1].baseline):
            return ()
        level = baseline_rms(baseline)
        return (
            ("Baseline", level, "good"),
            ("Alert", point.alert_ratio * level, "warning"),
            ("Danger", point.danger_ratio * level, "danger"),
        )


@dataclass(frozen=True)
class Overlay:
    envelope: Chart
    velocity: Chart
    acceleration: Chart
    shaft_hz: float | None


def overlay(
    history: History, reading: Reading, earlier: Reading | None, progress: Progress = SILENT
) -> Overlay:
    """Both envelopes come from one band, and the earlier spectra are stretched to this reading's speed."""
    from bdx_desktop.workflows.diagnose import first_verdict

    plant = history.plant.during(progress)
    recording = load(plant, reading.measurement.id).recording
    channel = min(reading.measurement.result.channel, len(recording.signals) - 1)
    alone = replace(recording, signals=(in_trend_unit(recording.signals[channel]),))
    now = first_verdict(alone).diagnoses[0]
    if reading.judgement.verdict.is_fault:
        now = replace(now, verdict=reading.judgement.verdict)
    charts = signal_charts(now)
    shown = [charts.envelope, charts.velocity, charts.acceleration]
    if earlier:
        signals = load(plant, earlier.measurement.id).recording.signals
        before = in_trend_unit(signals[min(channel, len(signals) - 1)])
        if before.unit == now.signal.unit:
            old = signal_charts(_measured_like(now, before))
            stretch = (now.signal.shaft_rpm or 1.0) / (before.shaft_rpm or now.signal.shaft_rpm or 1.0)
            new, then = reading.measurement.taken_at, earlier.measurement.taken_at
            names = (day(new), day(then)) if day(new) != day(then) else (f"{new:%H:%M}", f"{then:%H:%M}")
            pairs = zip(shown, (old.envelope, old.velocity, old.acceleration), strict=True)
            shown = [_laid_over(top, under, names, stretch) for top, under in pairs]
    return Overlay(shown[0], shown[1], shown[2], charts.shaft_hz)


def _measured_like(now: Diagnosis, before: Signal) -> Diagnosis:
    evidence, rate_hz = now.evidence, before.sample_rate_hz
    if evidence and rate_hz:
        samples = before.samples[:_MOST_ENVELOPE_SAMPLES]
        samples = np.nan_to_num(samples - np.nanmean(samples))
        band_hz = evidence.band_hz[0], min(evidence.band_hz[1], rate_hz / 2)
        spectrum = envelope_spectrum(samples, rate_hz, band_hz, float(evidence.spectrum.frequency_hz[-1]))
        evidence = replace(evidence, spectrum=spectrum)
    return replace(now, signal=before, evidence=evidence)


def _laid_over(top: Chart, under: Chart, names: tuple[str, str], stretch: float) -> Chart:
    if top.is_empty or under.is_empty:
        return top
    new, old = top.series[0], under.series[0]
    assert isinstance(old, Trace)
    old = replace(
        old, name=f"Earlier, {names[1]}", start=old.start * stretch, step=old.step * stretch, ink="good"
    )
    return replace(top, series=(replace(new, name=f"This reading, {names[0]}"), old))
