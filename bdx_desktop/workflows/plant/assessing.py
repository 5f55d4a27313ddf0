"""Sums a point's history up as its standing, with the remaining life."""

from __future__ import annotations

import math
from dataclasses import replace

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.errors import ModelError
from bdx_desktop.domain.forecast import Forecast, Stage
from bdx_desktop.domain.plant import Machine
from bdx_desktop.domain.run import Run
from bdx_desktop.domain.standing import Concern, Standing
from bdx_desktop.workflows.plant.growth import rms_of
from bdx_desktop.workflows.plant.history import Reading
from bdx_desktop.workflows.plant.runs import History

_TREND_READINGS = 24
_UNTIMED = "No life forecast: the files carry no dates. Put the date in their names, or give --interval."


def forecast_for(machine: Machine, run: Run) -> tuple[Forecast, str]:
    """With the machine's own model; or, with a remark, without it."""
    from bdx_desktop.workflows.forecast import forecast_run

    if machine.life_model:
        try:
            return forecast_run(run, machine.life_model), ""
        except ModelError:
            remark = f" Its own model, {machine.life_model}, could not be used; the default was."
            return forecast_run(run), remark
    return forecast_run(run), ""


def standing_of(history: History) -> Standing:
    readings, trended = history.current.readings, history.current.trended
    closing = history.services[-2].replacement if len(history.services) > 1 else None
    standing = Standing(
        history.point, len(history.readings), replaced_at=closing.replaced_at if closing else None
    )
    if not readings:
        return standing
    latest, telling = readings[-1], _telling(readings)
    judgement, measured = telling.judgement, latest if latest.group is not None else telling
    if telling is not latest:
        when = f"{telling.measurement.taken_at:%Y-%m-%d}"
        reason = (
            f"On {when}: {judgement.reason} The latest reading is inconclusive: {latest.judgement.reason}"
        )
        judgement = replace(judgement, reason=reason)
    concern = max(telling.concern, latest.concern)
    before = max(_telling(readings[:-1]).concern, readings[-2].concern) if len(readings) > 1 else Concern.NONE
    standing = replace(
        standing,
        concern=concern,
        judgement=judgement,
        overruled=telling.ruling is not None,
        worse=concern > max(before, Concern.UNKNOWN),
        measurement_id=telling.measurement.id,
        judged_at=telling.measurement.taken_at,
        measured_at=latest.measurement.taken_at,
        zone=None if measured.group is None else measured.measurement.result.zone,
        velocity_mm_s=measured.measurement.result.velocity_mm_s,
        change=next((each.change for each in reversed(readings) if each.group is not None), None),
        trend=tuple(float(f"{rms_of(each.measurement):.4g}") for each in trended[-_TREND_READINGS:]),
    )
    return _with_life(standing, history)


def _telling(readings: tuple[Reading, ...]) -> Reading:
    """The latest, unless it is inconclusive after a fault: a loose sensor repairs no bearing."""
    last = next(
        (each for each in reversed(readings) if each.judgement.verdict is not Verdict.INCONCLUSIVE), None
    )
    return last if last and last.judgement.verdict.is_fault and not readings[-1].ruling else readings[-1]


def _with_life(standing: Standing, history: History) -> Standing:
    from bdx_desktop.workflows.outlook import outlook_of

    if not (run := history.run(history.current)):
        return replace(standing, life_note=_UNTIMED if history.current.trended else "")
    forecast, remark = forecast_for(history.point.machine, run)
    model = f"Model: {forecast.model}, version {forecast.model_version}."
    when = " at the last reading" * math.isfinite(forecast.rul_hours[-1])
    note = f"Life forecast{when}: {outlook_of(forecast).heading.lower()}. {model}{remark}"
    standing = replace(standing, life_note=note)
    is_cleared = standing.overruled and standing.verdict is Verdict.HEALTHY
    if is_cleared or not math.isfinite(forecast.rul_hours[-1]):
        return standing
    assert standing.measured_at is not None
    since_h = (standing.measured_at - history.current.trended[-1].measurement.taken_at).total_seconds() / 3600
    middle, low, high = (
        max(float(hours[-1]) - since_h, 0.0)
        for hours in (forecast.rul_hours, forecast.rul_low_hours, forecast.rul_high_hours)
    )
    least = Concern.HIGH if forecast.stages[-1] is Stage.OVERDUE else Concern.RAISED
    return replace(
        standing,
        concern=max(standing.concern, least),
        rul_hours=middle,
        rul_low_hours=low,
        rul_high_hours=high,
    )
