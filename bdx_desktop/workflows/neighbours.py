"""Gives a fault that several sensors hear to the bearing that it is in."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bdx_desktop.domain.diagnosis import ELEMENTS, Diagnosis, Family, Verdict
from bdx_desktop.dsp.envelope import envelope_spectrum
from bdx_desktop.dsp.quality import liveliest_stretch, without_gaps
from bdx_desktop.workflows.fusion import as_told
from bdx_desktop.workflows.severity import line_strength

_SAME_LINE = 0.006
_CLEARLY_LOUDER = 1.5


def attribute_faults(diagnoses: Sequence[Diagnosis], everyone: Sequence[Diagnosis]) -> tuple[Diagnosis, ...]:
    """Only channels known to sit at different places are compared: one bearing's three axes are not."""
    return tuple(_attributed(diagnosis, everyone) for diagnosis in diagnoses)


def _attributed(heard: Diagnosis, everyone: Sequence[Diagnosis]) -> Diagnosis:
    sources = [other for other in everyone if _explains(other, heard)]
    if not sources:
        return heard
    source = sources[0]
    if len(sources) > 1:
        source = max(sources, key=lambda other: _loudness(other, found_families(other)[0]))
    frequency_hz = found_families(source)[0].frequency_hz
    told = as_told(
        heard,
        Verdict.INCONCLUSIVE,
        None,
        f"The impacts at {frequency_hz:.1f} Hz come from the {source.verdict.heading.lower()} "
        f"({source.signal.position}), and could hide a fault here.",
        "Deal with that bearing first, then measure here again.",
    )
    return replace(
        told, opinions=tuple(replace(each, verdict=told.verdict, confidence=None) for each in told.opinions)
    )


def _explains(source: Diagnosis, heard: Diagnosis) -> bool:
    places = {source.signal.position, heard.signal.position}
    if (
        len(places) < 2
        or "" in places
        or source.verdict not in ELEMENTS
        or not (found_families(source) and found_families(heard))
    ):
        return False
    if len(heard.faults) > 1 or not _is_line_of(
        found_families(heard)[0].frequency_hz, found_families(source)[0]
    ):
        return False
    family = found_families(source)[0]
    return heard.verdict not in ELEMENTS or _loudness(source, family) > _CLEARLY_LOUDER * _loudness(
        heard, family
    )


def found_families(diagnosis: Diagnosis) -> list[Family]:
    families = diagnosis.evidence.families if diagnosis.evidence else ()
    return [family for family in families if family.harmonics]


def _is_line_of(frequency_hz: float, family: Family) -> bool:
    lines = np.arange(1, 3)[:, None] * family.frequency_hz + np.arange(-2, 3) * (family.sideband_hz or 0.0)
    return bool(np.abs(lines / frequency_hz - 1).min() < _SAME_LINE)


def _loudness(diagnosis: Diagnosis, family: Family) -> float:
    """The family's envelope amplitude over the whole band, so that channels compare, in SI units if known."""
    signal = diagnosis.signal
    rate_hz = signal.sample_rate_hz or 0.0
    samples = without_gaps(
        signal.samples[liveliest_stretch(signal.samples, round(200 * rate_hz / family.frequency_hz))]
    )
    spectrum = envelope_spectrum(samples, rate_hz, (rate_hz / 16, rate_hz / 2), 4 * family.frequency_hz)
    return line_strength(spectrum, family) * (signal.scale.to_si if signal.scale else 1.0)
