"""Weighs each reading of a run against those before it. A reading is never judged by a later one."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from statistics import median

from bdx_desktop.domain.diagnosis import ELEMENT_WORDS, Severity, Verdict
from bdx_desktop.domain.plant import Judgement, Line, Measurement, Point, Ruling
from bdx_desktop.domain.standing import Concern
from bdx_desktop.workflows.advice import advice_for

SIMILAR_SPEED = 0.05
SIMILAR_LOAD_PERCENT = 15.0
_SIMILAR_RATE = 0.02
_BASELINE_READINGS = 5
# The best comb in noise reaches about twice the floor.
_STANDS_OUT = 3.5
_GROWN = 2.5
_GROWN_MUCH = 10.0
_STEADY = 1.4
_UNCHANGED = 1.2
_FIRM = 0.9
_START_OR_STOP = math.log(12)
_STEADY_READINGS = 4
_STEADY_FOR = timedelta(days=30)
_FAULT_CONCERNS = {
    Severity.EARLY: Concern.EARLY_FAULT,
    Severity.DEVELOPING: Concern.DEVELOPING_FAULT,
    Severity.ADVANCED: Concern.ADVANCED_FAULT,
}


# The readings taken on the machine's other points at about the same time, with those points' names.
Nearby = Callable[[Measurement], Sequence[tuple[str, Measurement]]]


@dataclass(frozen=True, eq=False)
class Reading:
    """`automatic` weighs the history, and `judgement` the `ruling` made on measurement `ruled_on`.

    Readings of one `group` can be compared; it is None for an unusable one. `baseline` holds
    the first readings of that group, and `change` is this one's RMS over theirs.
    """

    measurement: Measurement
    automatic: Judgement
    judgement: Judgement
    concern: Concern
    ruling: Ruling | None = None
    group: int | None = None
    baseline: tuple[Measurement, ...] = ()
    change: float | None = None
    ruled_on: int | None = None


@dataclass
class _Group:
    number: int
    members: list[Measurement] = field(default_factory=list)
    grown: Verdict | None = None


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


def comparable(one: Measurement, other: Measurement) -> bool:
    """Taken at a similar speed and load, and measured alike. A load that is not given is the usual one."""
    first, second, loads = one.result, other.result, (one.load_percent, other.load_percent)
    return (
        (first.unit, first.judged) == (second.unit, second.judged)
        and math.isclose(first.shaft_rpm or 0, second.shaft_rpm or 0, rel_tol=SIMILAR_SPEED)
        and math.isclose(first.sample_rate_hz or 0, second.sample_rate_hz or 0, rel_tol=_SIMILAR_RATE)
        and loads.count(None) != 1
        and abs((loads[0] or 0) - (loads[1] or 0)) <= SIMILAR_LOAD_PERCENT
    )


def weigh(point: Point, run: Sequence[Measurement], nearby: Nearby = lambda _: ()) -> list[Reading]:
    groups: list[_Group] = []
    readings: list[Reading] = []
    overruled: Reading | None = None
    for measurement in run:
        reading = _against_baseline(point, measurement, groups, nearby)
        if measurement.ruling:
            overruled = reading
        ruling = overruled.measurement.ruling if overruled else None
        if (
            overruled
            and ruling
            and reading.automatic.severity > max(overruled.automatic.severity, ruling.severity)
        ):
            overruled = None
        if overruled and ruling and _holds(ruling, overruled, reading):
            judgement = _as_ruled(ruling, measurement)
            zone = measurement.result.zone if reading.group is not None else None
            concern = _concern(point, judgement, zone, reading.change)
            reading = replace(
                reading,
                ruling=ruling,
                ruled_on=overruled.measurement.id,
                judgement=judgement,
                concern=concern,
            )
        readings.append(reading)
    return readings


def _holds(ruling: Ruling, overruled: Reading, reading: Reading) -> bool:
    """Until it gets worse, a ruled fault stays, and "healthy" answers the finding that it overruled."""
    if reading is overruled or ruling.verdict.is_fault:
        return True
    found = reading.automatic.verdict
    return ruling.verdict is Verdict.HEALTHY and found.is_fault and found is overruled.automatic.verdict


def _as_ruled(ruling: Ruling, measurement: Measurement) -> Judgement:
    reason = f"Overruled by {ruling.analyst or 'the analyst'} on {ruling.made_at:%Y-%m-%d}: {ruling.reason}"
    advice = advice_for(ruling.verdict, ruling.severity, measurement.result.zone)
    return Judgement(ruling.verdict, ruling.severity, None, reason, advice)


def _against_baseline(
    point: Point, measurement: Measurement, groups: list[_Group], nearby: Nearby
) -> Reading:
    own = measurement.result.judgement
    if not _can_be_trended(measurement, groups):
        return Reading(measurement, own, own, _concern(point, own, None, None))
    group = next((each for each in groups if _belongs(measurement, each)), None)
    if group is None:
        groups.append(group := _Group(len(groups)))
    baseline = _baseline(group.members)
    change = rms_of(measurement) / baseline_rms(baseline) if baseline else None
    judgement = _weighed(point, measurement, group, baseline, nearby) if change else own
    group.members.append(measurement)
    concern = _concern(point, judgement, measurement.result.zone, change)
    return Reading(measurement, judgement, judgement, concern, None, group.number, baseline, change)


def _can_be_trended(measurement: Measurement, groups: list[_Group]) -> bool:
    """Where no reading can be judged, as with very short ones, their levels still make a trend."""
    result = measurement.result
    is_usual = result.judged or not any(each.members[0].result.judged for each in groups)
    return is_usual and rms_of(measurement) > 0 and result.shaft_rpm != 0


def _belongs(measurement: Measurement, group: _Group) -> bool:
    """Among readings that could not be judged, only the level tells a stopped machine from a running one."""
    step = abs(math.log(rms_of(measurement) / rms_of(group.members[-1])))
    return comparable(group.members[0], measurement) and (measurement.result.judged or step < _START_OR_STOP)


def _baseline(members: Sequence[Measurement]) -> tuple[Measurement, ...]:
    """The first readings, up to one that is worse than the very first: damage must not join the baseline."""
    kept = list(members[:1])
    for each in members[1:_BASELINE_READINGS]:
        if each.result.judgement.severity > kept[0].result.judgement.severity or rms_of(
            each
        ) > _STEADY * rms_of(kept[0]):
            break
        kept.append(each)
    return tuple(kept)


def _weighed(
    point: Point, measurement: Measurement, group: _Group, baseline: Sequence[Measurement], nearby: Nearby
) -> Judgement:
    own, zone = measurement.result.judgement, measurement.result.zone
    change = rms_of(measurement) / baseline_rms(baseline)
    lines = [
        line
        for line in measurement.result.lines
        if line.channel == measurement.result.channel or not own.verdict.is_fault
    ]
    growths = [each for line in lines if (each := _growth(line, baseline))]
    grown = max((each for each in growths if each.is_clear), key=lambda each: each.prominence, default=None)
    repeats, group.grown = (
        grown is not None and grown.element is group.grown,
        grown.element if grown else None,
    )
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


def _concern(point: Point, judgement: Judgement, zone: str | None, change: float | None) -> Concern:
    concerns, change = [_FAULT_CONCERNS.get(judgement.severity, Concern.NONE)], change or 1.0
    if judgement.verdict is Verdict.INCONCLUSIVE:
        concerns.append(Concern.UNKNOWN)
    elif judgement.advice.deadline_days:
        concerns.append(Concern.RAISED)
    if zone == "C" or change >= point.alert_ratio:
        concerns.append(Concern.RAISED)
    if zone == "D" or change >= point.danger_ratio:
        concerns.append(Concern.HIGH)
    return max(concerns)
