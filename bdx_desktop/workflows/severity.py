"""How far a fault has gone."""

import numpy as np

from bdx_desktop.domain.diagnosis import EnvelopeEvidence, Family, Levels, Severity, Spectrum
from bdx_desktop.domain.signal import Signal
from bdx_desktop.domain.units import STANDARD_GRAVITY, Quantity

_DEVELOPING_DEPTH, _ADVANCED_DEPTH = 0.14, 0.42
_DEVELOPING_G, _ADVANCED_G = 0.3, 1.0


def severity_of(depth: float, signal: Signal, levels: Levels, evidence: EnvelopeEvidence) -> Severity:
    """`depth` is how deeply the impacts modulate the signal. With a known unit, their size counts too."""
    scale = signal.scale
    if scale is None or scale.quantity is not Quantity.ACCELERATION:
        return _graded(depth, _DEVELOPING_DEPTH, _ADVANCED_DEPTH)
    lines = [line_strength(evidence.spectrum, family) for family in evidence.families if family.harmonics]
    # Late damage smears its lines, so the whole signal's level stands in for them.
    size_g = max([*lines, levels.rms / 3]) * scale.to_si / STANDARD_GRAVITY
    by_depth = min(_graded(depth, _DEVELOPING_DEPTH, _ADVANCED_DEPTH), Severity.DEVELOPING)
    severity = max(by_depth, _graded(size_g, _DEVELOPING_G, _ADVANCED_G))
    return Severity(min(severity + (levels.zone == "D"), Severity.ADVANCED))


def line_strength(spectrum: Spectrum, family: Family) -> float:
    """The joint amplitude of a family's first three harmonics."""
    orders = spectrum.frequency_hz / family.frequency_hz
    near = (np.abs(orders - np.rint(orders)) < 0.02) & (orders > 0.5) & (orders < 3.5)
    return float(np.linalg.norm(spectrum.amplitude[near]))


def _graded(value: float, developing: float, advanced: float) -> Severity:
    return Severity(1 + int(value > developing) + int(value > advanced))
