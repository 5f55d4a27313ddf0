"""Diagnoses one reading, and reduces it to what trends and the history need."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np

from bdx_desktop import __version__
from bdx_desktop.domain.diagnosis import ELEMENTS, Diagnosis, Inspection
from bdx_desktop.domain.errors import ModelError
from bdx_desktop.domain.plant import Judgement, Line, Machine, Result
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.signal import Recording
from bdx_desktop.dsp.indicators import measure
from bdx_desktop.dsp.lines import HARMONICS, band_envelopes, comb_size
from bdx_desktop.workflows.diagnose import add_opinions, first_verdict
from bdx_desktop.workflows.plant.recordings import trend_unit

_LINE_TURNS = 200
_LEAST_LINE_SAMPLES = 2**14


def _inspect(machine: Machine, recording: Recording, progress: Progress) -> tuple[Inspection, str]:
    """With the machine's own model; or, with a remark, without it, since a plant may move to another PC."""
    first = first_verdict(recording, progress.part(0, 0.6))
    ask = partial(add_opinions, first, progress.part(0.6, 1), familiar_only=True)
    if not machine.diagnosis_model:
        return ask(), ""
    try:
        return ask((machine.diagnosis_model,)), ""
    except ModelError:
        return ask(), f" This machine's own model, {machine.diagnosis_model}, could not be used."


def analyse(machine: Machine, recording: Recording, progress: Progress = SILENT) -> Result:
    inspection, remark = _inspect(machine, recording, progress)
    worst, first = inspection.headline, inspection.diagnoses[0]
    sensors = [each for each in inspection.diagnoses if not each.signal.is_tachometer]
    where = f"{worst.signal.label}: " if len(sensors) > 1 and worst.verdict.is_fault else ""
    judged = [each for each in sensors if each.evidence] or sensors
    roughest = max(judged, key=lambda each: each.levels.velocity_rms_mm_s or 0.0, default=first).levels
    unit, gain = trend_unit(first.signal)
    measures = measure(first.signal.samples * gain)
    return Result(
        Judgement(
            worst.verdict, worst.severity, worst.confidence, where + worst.reason + remark, worst.advice
        ),
        inspection.diagnoses.index(worst),
        first.evidence is not None,
        {"bdx": __version__, **{each.model: each.version for each in worst.opinions}},
        first.signal.sample_rate_hz,
        first.signal.shaft_rpm,
        unit,
        roughest.velocity_rms_mm_s,
        roughest.zone,
        measures.indicators,
        measures.spectrum,
        tuple(line for channel, each in enumerate(inspection.diagnoses) for line in _lines(channel, each)),
    )


def _lines(channel: int, diagnosis: Diagnosis) -> Iterator[Line]:
    signal, evidence = diagnosis.signal, diagnosis.evidence
    families = [each for each in evidence.families if each.element in ELEMENTS] if evidence else []
    if not (families and evidence and evidence.shaft_hz and signal.sample_rate_hz):
        return
    count = max(round(_LINE_TURNS / evidence.shaft_hz * signal.sample_rate_hz), _LEAST_LINE_SAMPLES)
    start = max(len(signal.samples) - count, 0) // 2
    samples = signal.samples[start : start + count]
    if np.isnan(samples).mean() > 0.5:
        return
    samples = (np.nan_to_num(samples - np.nanmean(samples)) * trend_unit(signal)[1]).astype(np.float32)
    top_hz = 1.3 * HARMONICS[-1] * max(each.frequency_hz for each in families)
    envelopes = band_envelopes(samples, signal.sample_rate_hz, top_hz)
    for family in families:
        sizes = [comb_size(each, family.frequency_hz, evidence.shaft_hz) for each in envelopes]
        amplitudes, prominences = (
            tuple(float(f"{v:.4g}") for v in each) for each in zip(*sizes, strict=True)
        )
        yield Line(channel, family.element, amplitudes, prominences)
