"""What the product concludes about a recording, and the evidence for it."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum, StrEnum

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.signal import Array, Recording, Signal


class Verdict(StrEnum):
    HEALTHY = "healthy"
    OUTER_RACE = "outer_race"
    INNER_RACE = "inner_race"
    ROLLING_ELEMENT = "rolling_element"
    CAGE = "cage"
    UNLOCATED = "unlocated"
    INCONCLUSIVE = "inconclusive"

    @property
    def is_fault(self) -> bool:
        return self not in (Verdict.HEALTHY, Verdict.INCONCLUSIVE)

    @property
    def heading(self) -> str:
        return _HEADINGS[self]


_HEADINGS = {
    Verdict.HEALTHY: "No bearing fault found",
    Verdict.OUTER_RACE: "Outer race fault",
    Verdict.INNER_RACE: "Inner race fault",
    Verdict.ROLLING_ELEMENT: "Rolling element fault",
    Verdict.CAGE: "Cage fault",
    Verdict.UNLOCATED: "Bearing fault, element unknown",
    Verdict.INCONCLUSIVE: "Inconclusive",
}
ELEMENTS = (Verdict.OUTER_RACE, Verdict.INNER_RACE, Verdict.ROLLING_ELEMENT, Verdict.CAGE)
ELEMENT_WORDS = dict(zip(ELEMENTS, ("outer-race", "inner-race", "rolling-element", "cage"), strict=True))


def strike_order(bearing: Bearing, element: Verdict) -> float:
    """How often a defect on this element strikes per turn. A ball's defect meets both races as it spins."""
    return (bearing.bpfo, bearing.bpfi, 2 * bearing.bsf, bearing.ftf)[ELEMENTS.index(element)]


class Severity(IntEnum):
    NONE = 0
    EARLY = 1
    DEVELOPING = 2
    ADVANCED = 3


@dataclass(frozen=True, eq=False)
class Spectrum:
    frequency_hz: Array
    amplitude: Array


@dataclass(frozen=True)
class Family:
    """One element's expected lines, at the frequency where the signal puts them.

    `harmonics` lists the multiples that stand out; it is empty if none does.
    """

    element: Verdict
    symbol: str
    frequency_hz: float
    harmonics: tuple[int, ...] = ()
    sideband_hz: float | None = None
    has_sidebands: bool = False


@dataclass(frozen=True, eq=False)
class EnvelopeEvidence:
    """The envelope spectrum of the clearest band, in the signal's own unit."""

    spectrum: Spectrum
    band_hz: tuple[float, float]
    shaft_hz: float | None
    families: tuple[Family, ...]


@dataclass(frozen=True)
class Levels:
    """Overall values with the mean removed, in the signal's own unit."""

    rms: float
    peak: float
    crest_factor: float | None
    kurtosis: float | None
    velocity_rms_mm_s: float | None = None
    velocity_band_hz: tuple[float, float] | None = None
    zone: str | None = None
    why_no_zone: str = ""


@dataclass(frozen=True, eq=False)
class Timeline:
    """Class probability over time: `probabilities[window, class]`."""

    time_s: Array
    classes: tuple[str, ...]
    probabilities: Array


@dataclass(frozen=True)
class Opinion:
    """One model's answer. `reason` says why it counted or was set aside."""

    model: str
    version: str
    verdict: Verdict
    confidence: float | None
    counted: bool
    reason: str
    detail: str = ""
    timeline: Timeline | None = None


@dataclass(frozen=True)
class Advice:
    action: str
    deadline_days: int | None
    next_measurement_days: int


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """`reason` is the evidence in a sentence; `needs` names the missing settings, as in `Settings`.

    `could_hide_fault` marks a flawed measurement, such as a clipped one, on which no bearing is cleared.
    """

    signal: Signal
    verdict: Verdict
    confidence: float | None
    faults: tuple[Verdict, ...]
    severity: Severity
    reason: str
    advice: Advice
    levels: Levels
    evidence: EnvelopeEvidence | None = None
    opinions: tuple[Opinion, ...] = ()
    notes: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    could_hide_fault: bool = False

    @property
    def urgency(self) -> tuple[float, ...]:
        """Sorts channels: faults, then raised vibration, doubtful signs, sound bearings, and the unjudged.

        A channel that could not be judged, such as a spare input, must not hide those that could.
        """
        deadline_days = self.advice.deadline_days
        return (
            self.verdict.is_fault,
            self.severity is Severity.ADVANCED,
            self.verdict in ELEMENTS,
            1 / (1 + deadline_days) if deadline_days is not None else 0.0,
            self.evidence is not None and self.verdict is Verdict.INCONCLUSIVE,
            self.verdict is not Verdict.INCONCLUSIVE,
            self.confidence or 0.0,
        )


@dataclass(frozen=True, eq=False)
class Inspection:
    """A recording with one diagnosis for each of its channels."""

    recording: Recording
    diagnoses: tuple[Diagnosis, ...]

    @property
    def headline(self) -> Diagnosis:
        return max(self.diagnoses, key=lambda diagnosis: diagnosis.urgency)
