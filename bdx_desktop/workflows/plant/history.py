"""A run's readings, grouped, weighed and overruled. A reading is never judged by a later one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bdx_desktop.domain.diagnosis import Severity, Verdict
from bdx_desktop.domain.plant import Judgement, Measurement, Point, Ruling
from bdx_desktop.domain.standing import Concern
from bdx_desktop.workflows.advice import advice_for
from bdx_desktop.workflows.plant.growth import Group, Nearby, against_baseline, rms_of

_SIMILAR_SPEED = 0.05
_SIMILAR_LOAD_PERCENT = 15.0
_SIMILAR_RATE = 0.02
_START_OR_STOP = math.log(12)
_FAULT_CONCERNS = {
    Severity.EARLY: Concern.EARLY_FAULT,
    Severity.DEVELOPING: Concern.DEVELOPING_FAULT,
    Severity.ADVANCED: Concern.ADVANCED_FAULT,
}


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


def comparable(one: Measurement, other: Measurement) -> bool:
    """Taken at a similar speed and load, and measured alike. A load that is not given is the usual one."""
    first, second, loads = one.result, other.result, (one.load_percent, other.load_percent)
    return (
        (first.unit, first.judged) == (second.unit, second.judged)
        and math.isclose(first.shaft_rpm or 0, second.shaft_rpm or 0, rel_tol=_SIMILAR_SPEED)
        and math.isclose(first.sample_rate_hz or 0, second.sample_rate_hz or 0, rel_tol=_SIMILAR_RATE)
        and loads.count(None) != 1
        and abs((loads[0] or 0) - (loads[1] or 0)) <= _SIMILAR_LOAD_PERCENT
    )


def weigh(point: Point, run: Sequence[Measurement], nearby: Nearby = lambda _: ()) -> list[Reading]:
    groups: list[Group] = []
    readings: list[Reading] = []
    overruled: Reading | None = None
    for measurement in run:
        reading = _unruled(point, measurement, groups, nearby)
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


def _unruled(point: Point, measurement: Measurement, groups: list[Group], nearby: Nearby) -> Reading:
    own = measurement.result.judgement
    if not _can_be_trended(measurement, groups):
        return Reading(measurement, own, own, _concern(point, own, None, None))
    group = next((each for each in groups if _belongs(measurement, each)), None)
    if group is None:
        groups.append(group := Group(len(groups)))
    baseline = group.baseline
    change = rms_of(measurement) / group.baseline_rms if baseline else None
    judgement = against_baseline(point, measurement, change, group, nearby) if change else own
    group.add(measurement)
    concern = _concern(point, judgement, measurement.result.zone, change)
    return Reading(measurement, judgement, judgement, concern, None, group.number, baseline, change)


def _can_be_trended(measurement: Measurement, groups: list[Group]) -> bool:
    """Where no reading can be judged, as with very short ones, their levels still make a trend."""
    result = measurement.result
    is_usual = result.judged or not any(each.members[0].result.judged for each in groups)
    return is_usual and rms_of(measurement) > 0 and result.shaft_rpm != 0


def _belongs(measurement: Measurement, group: Group) -> bool:
    """Among readings that could not be judged, only the level tells a stopped machine from a running one."""
    step = abs(math.log(rms_of(measurement) / rms_of(group.members[-1])))
    return comparable(group.members[0], measurement) and (measurement.result.judged or step < _START_OR_STOP)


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
