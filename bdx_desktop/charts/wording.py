"""A diagnosis in the words that both the window and the report use."""

from __future__ import annotations

import math

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.diagnosis import Diagnosis, Inspection, Opinion, Severity, Verdict
from bdx_desktop.domain.machine import ZONE_MEANINGS
from bdx_desktop.domain.signal import Signal
from bdx_desktop.domain.units import unit_label

SIMULATED = "Simulated data, not a real machine"
ZONE_TONES = {"A": "good", "B": "good", "C": "warning", "D": "danger"}
SETTING_NAMES = {
    "sample_rate_hz": "sample rate",
    "unit": "unit",
    "sensitivity": "sensitivity",
    "shaft_rpm": "shaft speed",
    "bearing": "bearing",
    "machine": "machine class",
}
FAMILY_MEANINGS = {
    "BPFO": "Outer race",
    "BPFI": "Inner race",
    "BSF": "Ball spin",
    "2×BSF": "Rolling element (twice ball spin)",
    "FTF": "Cage",
    "1×": "Shaft speed",
}
_MODEL_NAMES = {"envelope": "Envelope", "dann-lstm": "DANN-LSTM", "mmdsc-cbam-bilstm": "MMDSC-CBAM-BiLSTM"}


def figure(value: float | None, digits: int = 3) -> str:
    """At least `digits` significant digits, with no exponent for everyday sizes."""
    if value is None or not math.isfinite(value):
        return "–"
    if not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{digits}g}"
    return f"{value:.{max(digits - 1 - math.floor(math.log10(abs(value))), 0)}f}"


def percent(confidence: float | None) -> str:
    """Rounding must not claim certainty."""
    if confidence is None:
        return "–"
    return ">99%" if confidence > 0.99 else f"{confidence:.0%}"


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def tone(verdict: Verdict, severity: Severity) -> str:
    if verdict.is_fault:
        return "danger" if severity >= Severity.DEVELOPING else "warning"
    return "good" if verdict is Verdict.HEALTHY else "neutral"


def severity_word(verdict: Verdict, severity: Severity) -> str:
    return "Unknown" if verdict is Verdict.INCONCLUSIVE else severity.name.capitalize()


def within(days: int) -> str:
    return {0: "Now", 1: "Within 1 day"}.get(days, f"Within {days} days")


def other_faults(diagnosis: Diagnosis) -> str:
    others = [fault.heading.lower() for fault in diagnosis.faults if fault is not diagnosis.verdict]
    return f"Also found: {listed(others)}." if others else ""


def model_name(opinion: Opinion) -> str:
    return _MODEL_NAMES.get(opinion.model, opinion.model)


def opinion_finding(opinion: Opinion) -> str:
    confidence = "" if opinion.confidence is None else f", {percent(opinion.confidence)}"
    return f"{opinion.verdict.heading}{confidence}"


def disagreement(diagnosis: Diagnosis) -> str:
    """Names the models that counted and still said something else."""
    dissent = [
        f"{model_name(opinion)} says “{opinion.verdict.heading}”"
        for opinion in diagnosis.opinions
        if opinion.counted
        and opinion.verdict not in (diagnosis.verdict, Verdict.INCONCLUSIVE, *diagnosis.faults)
        and not (opinion.verdict is Verdict.UNLOCATED and diagnosis.verdict.is_fault)
    ]
    return f"The models disagree: {listed(dissent)}." if dissent else ""


def level_rows(diagnosis: Diagnosis) -> list[tuple[str, str]]:
    levels = diagnosis.levels
    unit = f" {unit_label(diagnosis.signal.unit)}" if diagnosis.signal.unit else ""
    velocity = levels.velocity_rms_mm_s
    return [
        ("RMS", figure(levels.rms) + unit),
        ("Peak", figure(levels.peak) + unit),
        ("Crest factor", figure(levels.crest_factor)),
        ("Kurtosis", figure(levels.kurtosis)),
        ("Velocity RMS", "–" if velocity is None else f"{figure(velocity)} mm/s"),
        ("Zone", levels.zone or "–"),
    ]


def zone_sentence(diagnosis: Diagnosis) -> str:
    levels = diagnosis.levels
    band = "Velocity over {:g}–{:g} Hz.".format(*levels.velocity_band_hz) if levels.velocity_band_hz else ""
    if levels.zone is None:
        return f"{band} {levels.why_no_zone}".strip()
    return f"{band} Zone {levels.zone} is {ZONE_MEANINGS[levels.zone]}. A low zone does not clear a bearing."


def order_rows(bearing: Bearing) -> list[tuple[str, str, float]]:
    bpfo, bpfi, bsf, ftf = bearing.orders
    orders = {"BPFO": bpfo, "BPFI": bpfi, "BSF": bsf, "2×BSF": 2 * bsf, "FTF": ftf}
    return [(symbol, FAMILY_MEANINGS[symbol], order) for symbol, order in orders.items()]


def cautions(diagnosis: Diagnosis) -> list[str]:
    """What the analysis found wrong with the data, such as clipping, as opposed to notes on the file."""
    return [note for note in diagnosis.notes if note not in diagnosis.signal.notes]


def quality_notes(inspection: Inspection, diagnosis: Diagnosis) -> list[str]:
    return list(dict.fromkeys([*inspection.recording.notes, *diagnosis.signal.notes, *diagnosis.notes]))


def length(signal: Signal) -> str:
    samples = f"{len(signal.samples):,} samples"
    return f"{figure(signal.duration_s)} s, {samples}" if signal.duration_s else samples
