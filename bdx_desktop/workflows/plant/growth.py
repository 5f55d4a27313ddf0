"""How a reading's verdict changes when its level and its fault lines are set against the baseline."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from statistics import median

from bdx_desktop.domain.diagnosis import ELEMENT_WORDS, Severity, Verdict
from bdx_desktop.domain.plant import Judgement, Line, Measurement, Point
from bdx_desktop.workflows.advice import advice_for

_BASELINE_READINGS = 5
# The best comb in noise reaches about twice the floor.
_STANDS_OUT = 3.5
_GROWN = 2.5
_GROWN_MUCH = 10.0
_STEADY = 1.4
_UNCHANGED = 1.2
_FIRM = 0.9
_STEADY_READINGS = 4
_STEADY_FOR = timedelta(days=30)

# The readings taken on the machine's other points at about the same time, with those points' names.
Nearby = Callable[[Measurement], Sequence[tuple[str, Measurement]]]


@dataclass
class Group:
    """Readings that can be compared, oldest first. `grown` is the line that had grown in the last."""

    number: int
    members: list[Measurement] = field(default_factory=list)
    baseline: tuple[Measurement, ...] = ()
    baseline_rms: float = math.nan
    grown: Verdict | None = None

    def add(self, measurement: Measurement) -> None:
        """The baseline ends at a reading that is worse than the very first: damage must not join it."""
        is_open = len(self.members) == len(self.baseline) < _BASELINE_READINGS
        self.members.append(measurement)
        if is_open and not _is_worse(measurement, self.members[0]):
            self.baseline += (measurement,)
            self.baseline_rms = baseline_rms(self.baseline)


@dataclass(frozen=True)
class _Growth:
    """A line against its baseline, in the band where it is clearest.

    It `is_clear` if it has grown both in size and over the floor, which neither gain nor noise alone can do.
    """

    element: Verdict
    band: int
    amplitude: float
    prominence: float
    factor: float
    is_clear: bool


def rms_of(measurement: Measurement) -> float:
    return measurement.result.indicators.get("rms", math.nan)


def baseline_rms(baseline: Iterable[Measurement]) -> float:
    return median(map(rms_of, baseline))


def _is_worse(one: Measurement, other: Measurement) -> bool:
    is_graver = one.result.judgement.severity > other.result.judgement.severity
    return is_graver or rms_of(one) > _STEADY * rms_of(other)


def against_baseline(
    point: Point, measurement: Measurement, change: float, group: Group, nearby: Nearby
) -> Judgement:
    """`change` is the measurement's RMS over the baseline's."""
    result, baseline = measurement.result, group.baseline
    own, zone = result.judgement, result.zone
    if own.verdict.is_fault:
        lines = [line for line in result.lines if line.channel == result.channel]
    else:
        lines = [line for line in result.lines if max(line.prominences) > _STANDS_OUT]
    growths = [each for line in lines if (each := _growth(line, baseline))]
    grown = max((each for each in growths if each.is_clear), key=lambda each: each.prominence, default=None)
    repeats = grown is not None and grown.element is group.grown
    group.grown = grown.element if grown else None
    if own.verdict.is_fault:
        growth = next((each for each in growths if each.element is own.verdict), None)
        if _is_flicker(own, growths, baseline, change):
            reason = (
                f"By itself this reading suggests a fault: {own.verdict.heading.lower()}. But its lines "
                "are no larger than at the baseline, which showed none."
            )
            return _judgement(Verdict.INCONCLUSIVE, reason, zone, "Measure again to be sure.")
        age = measurement.taken_at - baseline[0].taken_at
        is_old = len(group.members) >= _STEADY_READINGS and age >= _STEADY_FOR
        return _with_growth(point, own, growth, change, is_old, zone)
    # A suspicion is settled by one grown line; a clean verdict is overturned only by the same one twice.
    if grown and (repeats or (own.verdict is Verdict.INCONCLUSIVE and len(baseline) > 1)):
        if not (source := _louder_at(grown, nearby(measurement))):
            reason = f"{_has_grown(grown)} This reading alone would not establish a fault."
            return _with_growth(point, _judgement(grown.element, reason, zone), None, change, False, zone)
        own = replace(
            own, reason=f"{own.reason} {_has_grown(grown)} It is louder at {source}, its likely source."
        )
    if own.verdict is Verdict.INCONCLUSIVE and change >= point.alert_ratio:
        return replace(own, reason=f"{own.reason} RMS is {change:.1f} times its baseline.")
    if change >= point.alert_ratio:
        remedy = "Check the lubrication, the load and the sensor's mounting, and measure again."
        reason = f"{own.reason} But RMS is {change:.1f} times its baseline."
        # Late damage smears its lines, so a bearing that has become this loud is not cleared.
        if change >= point.danger_ratio:
            return _judgement(Verdict.INCONCLUSIVE, reason, zone, remedy)
        return replace(_judgement(own.verdict, reason, zone, remedy), confidence=own.confidence)
    return own


def _judgement(verdict: Verdict, reason: str, zone: str | None, remedy: str = "") -> Judgement:
    severity = Severity.EARLY if verdict.is_fault else Severity.NONE
    return Judgement(verdict, severity, None, reason, advice_for(verdict, severity, zone, remedy))


def _growth(line: Line, baseline: Sequence[Measurement]) -> _Growth | None:
    before = [
        each
        for measurement in baseline
        for each in measurement.result.lines
        if (each.channel, each.element) == (line.channel, line.element)
    ]
    band = line.prominences.index(max(line.prominences))
    if not before or not all(each.amplitudes[band] and each.prominences[band] for each in before):
        return None
    amplitude, prominence = line.amplitudes[band], line.prominences[band]
    factor = amplitude / median(each.amplitudes[band] for each in before)
    has_risen = prominence > max(_STANDS_OUT, _STEADY * median(each.prominences[band] for each in before))
    return _Growth(line.element, band, amplitude, prominence, factor, has_risen and factor >= _GROWN)


def _is_flicker(
    own: Judgement, growths: list[_Growth], baseline: Sequence[Measurement], change: float
) -> bool:
    """A borderline finding, on a bearing that has not changed since it was found sound."""
    sound = sum(each.result.judgement.verdict is Verdict.HEALTHY for each in baseline)
    is_borderline = own.severity is Severity.EARLY and (own.confidence or 0.0) < _FIRM
    is_unchanged = bool(growths) and max(each.factor for each in growths) < _GROWN and change < _UNCHANGED
    return is_borderline and is_unchanged and sound > max(1, len(baseline) / 2)


def _louder_at(grown: _Growth, others: Sequence[tuple[str, Measurement]]) -> str:
    """A fault travels along the shaft, and its line grows at the neighbouring bearings too."""
    heard = [
        (line.amplitudes[grown.band], name)
        for name, other in others
        for line in other.result.lines
        if line.prominences[grown.band] > _STANDS_OUT
    ]
    amplitude, name = max(heard, default=(0.0, ""))
    return name if amplitude > _STEADY * grown.amplitude else ""


def _has_grown(growth: _Growth) -> str:
    factor = f"{growth.factor:.{int(growth.factor < 10)}f}"
    return f"The {ELEMENT_WORDS[growth.element]} line has grown to {factor} times its baseline."


def _with_growth(
    point: Point, own: Judgement, growth: _Growth | None, change: float, is_old: bool, zone: str | None
) -> Judgement:
    severity, remarks = own.severity, []
    if growth and growth.is_clear:
        remarks.append(_has_grown(growth))
        severity = max(severity, Severity.DEVELOPING if growth.factor >= _GROWN_MUCH else Severity.EARLY)
    elif growth and is_old and growth.prominence > _STANDS_OUT and max(growth.factor, change) < _STEADY:
        remarks.append("The line was already there at the baseline, and has not grown.")
        severity = severity if severity is Severity.ADVANCED else Severity.EARLY
    if change >= point.alert_ratio:
        remarks.append(f"RMS is {change:.1f} times its baseline.")
        severity = max(severity, Severity.ADVANCED if change >= point.danger_ratio else Severity.DEVELOPING)
    advice = own.advice if severity is own.severity else advice_for(own.verdict, severity, zone)
    return replace(own, severity=severity, reason=" ".join([own.reason, *remarks]), advice=advice)
