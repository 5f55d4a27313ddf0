"""Turns the envelope model's line families into cursors for the plots and a sentence for the card."""

import numpy as np

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.diagnosis import (
    ELEMENT_WORDS,
    ELEMENTS,
    EnvelopeEvidence,
    Family,
    Verdict,
    strike_order,
)
from bdx_desktop.dsp.candidates import CAGE_SIDEBAND_LINES, HARMONICS, SHAFT, SHAFT_SIDEBAND_LINES, Candidates
from bdx_desktop.dsp.envelope import envelope_spectrum
from bdx_desktop.workflows.fitness import Stretch

_SYMBOLS = dict(zip(ELEMENTS, ("BPFO", "BPFI", "2×BSF", "FTF"), strict=True))
# Noise reaches this in fewer than one bin in a thousand.
_STANDS_OUT = 8.0
_SHOWN_ORDERS = 30.0


def harmonics_of(found: Candidates, index: int) -> tuple[int, ...]:
    return tuple(int(k) + 1 for k in np.flatnonzero(found.prominence[index, :HARMONICS] > _STANDS_OUT))


def found_family(found: Candidates, index: int, element: Verdict, bearing: Bearing | None) -> Family:
    shaft_hz = float(found.frequency_hz[SHAFT])
    lines = CAGE_SIDEBAND_LINES if element is Verdict.ROLLING_ELEMENT else SHAFT_SIDEBAND_LINES
    sidebands = np.count_nonzero(found.prominence[index, lines] > _STANDS_OUT) >= 3
    spacing_hz = _sideband_hz(element, bearing, shaft_hz)
    return Family(
        element,
        _SYMBOLS.get(element, "Defect"),
        float(found.frequency_hz[index]),
        harmonics_of(found, index),
        spacing_hz,
        bool(sidebands and spacing_hz),
    )


def envelope_evidence(
    stretch: Stretch,
    found: Candidates,
    bearing: Bearing | None,
    families: tuple[Family, ...],
    band_index: int,
) -> EnvelopeEvidence:
    """`families` are those found; the bearing's other elements get cursors where theory puts them."""
    shaft_hz = float(found.frequency_hz[SHAFT])
    named = {family.element for family in families}
    expected = [
        Family(
            element,
            _SYMBOLS[element],
            strike_order(bearing, element) * shaft_hz,
            (),
            _sideband_hz(element, bearing, shaft_hz),
        )
        for element in ELEMENTS
        if bearing and element not in named
    ]
    shown = (*families, *expected)
    low_hz, high_hz = found.band_hz[band_index]
    # Unbalance and its harmonics would swamp a band that starts at zero.
    band_hz = (max(low_hz, min(12 * shaft_hz, high_hz / 4)), high_hz)
    top_hz = max([_SHOWN_ORDERS * shaft_hz, *((HARMONICS + 0.5) * family.frequency_hz for family in shown)])
    return EnvelopeEvidence(
        envelope_spectrum(stretch.samples, stretch.rate_hz, band_hz, top_hz), band_hz, shaft_hz, shown
    )


def describe(family: Family, shaft_hz: float) -> str:
    """Such as "5 harmonics of the inner-race frequency, 162.1 Hz, with shaft sidebands"."""
    frequency = (
        f"{family.frequency_hz:.1f} Hz" if family.frequency_hz >= 10 else f"{family.frequency_hz:.2f} Hz"
    )
    if family.element in ELEMENT_WORDS:
        subject = f"the {ELEMENT_WORDS[family.element]} frequency, {frequency}"
    else:
        subject = f"{frequency}, which is {family.frequency_hz / shaft_hz:.2f} times the shaft speed"
    if len(family.harmonics) > 1:
        lines = f"{len(family.harmonics)} harmonics of"
    elif family.harmonics:
        lines = "a line at" if family.harmonics == (1,) else f"a line at {family.harmonics[0]} times"
    else:
        lines = "impacts that come and go at about"
    carrier = "cage" if family.element is Verdict.ROLLING_ELEMENT else "shaft"
    return f"{lines} {subject}" + (f", with {carrier} sidebands" if family.has_sidebands else "")


def _sideband_hz(element: Verdict, bearing: Bearing | None, shaft_hz: float) -> float | None:
    if element is Verdict.ROLLING_ELEMENT and bearing:
        return bearing.ftf * shaft_hz
    return shaft_hz if element in (Verdict.INNER_RACE, Verdict.UNLOCATED) else None
