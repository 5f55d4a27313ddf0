"""A forecast's last reading in plain words, for the window, the report and the command line."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from bdx_desktop.domain.forecast import Forecast, Stage, baseline_start
from bdx_desktop.domain.run import Run
from bdx_desktop.dsp.onset import healthy_stretch

_UNITS_H = (
    ("years", 8766.0, 2),
    ("months", 730.5, 3),
    ("days", 24.0, 3),
    ("hours", 1.0, 2),
    ("minutes", 1 / 60, 2),
)
_RECEDED_RATIO = 1.15
_RECENT_READINGS = 5


@dataclass(frozen=True)
class Outlook:
    """`tone` is "good", "neutral", "warning" or "danger". `facts` are (label, value) pairs."""

    heading: str
    tone: str
    action: str
    facts: tuple[tuple[str, str], ...]
    notes: tuple[str, ...]
    replace_by: datetime | None
    next_reading_hours: float | None


def time_unit(hours: float) -> tuple[str, float]:
    """The unit that people would use for such a span, and its length in hours."""
    return next(
        ((name, size) for name, size, least in _UNITS_H if hours >= least * size), ("seconds", 1 / 3600)
    )


def duration_text(hours: float) -> str:
    name, size = time_unit(hours)
    amount = float(f"{hours / size:.2g}")
    return f"{amount:,g} {name.removesuffix('s') if amount == 1 else name}"


def moment_text(run: Run, time_h: float) -> str:
    """A date where the run has dates, and otherwise the time on the run's own clock."""
    span_h = max(run.time_h[-1], time_h) - run.time_h[0]
    if date := run.date_at(time_h):
        return f"{date.day} {date:%b %Y}" + (f", {date:%H:%M}" if span_h < 24 * 30 else "")
    name, size = time_unit(min(max(run.time_h[-1], time_h), 24 * 80))
    return f"{float(f'{time_h / size:.3g}'):,g} {name} into the run"


def outlook_of(forecast: Forecast, today: datetime | None = None) -> Outlook:
    """With `today`, a replace-by date that has gone by is pointed out."""
    run, stage = forecast.run, forecast.stages[-1]
    now_h = float(run.time_h[-1])
    low_h = float(forecast.rul_low_hours[-1])
    replace_by = None if np.isnan(low_h) or run.failed else run.date_at(now_h + low_h)
    next_h = _next_reading_hours(forecast)
    heading, tone, action = _verdict(forecast, next_h)
    notes = _notes(forecast)
    if replace_by and today and replace_by < today:
        notes.insert(
            0, "The replace-by date has gone by. If this bearing is still in service, measure it now."
        )
    facts = _facts(forecast)
    if next_h and stage in (Stage.DEGRADING, Stage.OVERDUE) and not run.failed:
        facts.append(("Measure again", f"within {duration_text(next_h)}"))
    facts.append(("Last reading", moment_text(run, now_h)))
    return Outlook(heading, tone, action, tuple(facts), (*notes, *run.notes), replace_by, next_h)


def _verdict(forecast: Forecast, next_h: float | None) -> tuple[str, str, str]:
    run, stage, needed = forecast.run, forecast.stages[-1], int(forecast.readings_needed[-1])
    readings = f"{needed} more reading{'s' * (needed > 1)}"
    if next_h:
        readings += f", {duration_text(next_h)} apart," if needed > 1 else f" within {duration_text(next_h)}"
    if run.failed:
        confirmed = forecast.onset and forecast.onset.confirmed_index
        warning_h = run.time_h[forecast.running][-1] - run.time_h[confirmed] if confirmed else 0
        warning = f"The onset was known {duration_text(warning_h)} before the end."
        return "Ran to failure", "neutral", warning if warning_h else "It failed without warning."
    if stage is Stage.LEARNING:
        return (
            "Too few readings to judge",
            "neutral",
            f"Take {readings} while the machine runs, to set its baseline.",
        )
    if stage is Stage.STEADY:
        return (
            "No degradation seen",
            "good",
            "Vibration has shown no lasting growth. Keep measuring as usual.",
        )
    if stage is Stage.RISING:
        action = f"Vibration is above its baseline. Take {readings} to tell damage from a passing change."
        return "Rise not yet confirmed", "warning", action
    if stage is Stage.TOO_FEW:
        return (
            "Degrading, too soon for a forecast",
            "warning",
            f"Take {readings} to show how fast it is going.",
        )
    left = duration_text(forecast.rul_hours[-1])
    if stage is Stage.OVERDUE:
        action = (
            "It has run past what earlier forecasts allowed. Inspect it, and replace it at the first chance."
        )
        return "Overdue: it has outlived its forecast", "danger", action
    low_h = float(forecast.rul_low_hours[-1])
    by_h = float(run.time_h[-1]) + low_h
    when = (
        f"by {moment_text(run, by_h)}"
        if run.date_at(by_h)
        else f"within {duration_text(low_h)} of the last reading"
    )
    tone = "danger" if forecast.life_fraction[-1] < 1 / 3 else "warning"
    return f"Degrading: about {left} left", tone, f"Plan to replace the bearing {when}."


def _next_reading_hours(forecast: Forecast) -> float | None:
    time_h, stage = forecast.run.time_h, forecast.stages[-1]
    usual_h = float(np.median(np.diff(time_h[-20:]))) if len(time_h) > 1 else 0.0
    if stage in (Stage.RISING, Stage.TOO_FEW):
        # A rise that shows between two readings may be much quicker than their spacing.
        usual_h = min(usual_h, (time_h[-1] - time_h[_last_calm(forecast)]) / 4)
    elif stage in (Stage.DEGRADING, Stage.OVERDUE):
        usual_h = min(usual_h, forecast.rul_low_hours[-1] / 2)
    return float(usual_h) or None


def _last_calm(forecast: Forecast) -> int:
    latest_first = reversed(range(len(forecast.stages)))
    return next(
        (index for index in latest_first if forecast.stages[index] in (Stage.STEADY, Stage.LEARNING)), 0
    )


def _facts(forecast: Forecast) -> list[tuple[str, str]]:
    run, onset = forecast.run, forecast.onset
    facts = []
    if np.isfinite(forecast.rul_hours[-1]) and not run.failed:
        low, high = duration_text(forecast.rul_low_hours[-1]), duration_text(forecast.rul_high_hours[-1])
        facts += [
            ("Remaining life", duration_text(forecast.rul_hours[-1])),
            ("80% interval", f"{low} to {high}"),
            ("Life used since onset", f"{1 - forecast.life_fraction[-1]:.0%}"),
        ]
    if onset:
        label = "Onset, set by hand" if onset.by_user else "Damage began"
        facts.append((label, moment_text(run, run.time_h[onset.index])))
    if ratio := _rms_over_baseline(forecast, 1):
        facts.append(("RMS now", f"{ratio:.1f} × baseline"))
    return facts


def baseline_of(forecast: Forecast, indicator: str) -> float | None:
    """An indicator's healthy median. Too few readings do not show which of them are healthy."""
    if forecast.stages[-1] is Stage.LEARNING:
        return None
    stop = forecast.onset.index if forecast.onset else _last_calm(forecast) + 1
    stretch = slice(baseline_start(forecast.steps), stop)
    values = forecast.run.indicators[indicator][stretch][forecast.running[stretch]]
    healthy = healthy_stretch(values[np.isfinite(values)])
    return float(np.median(healthy)) or None if len(healthy) else None


def _rms_over_baseline(forecast: Forecast, readings: int) -> float | None:
    baseline = baseline_of(forecast, "rms")
    recent = forecast.run.indicators["rms"][forecast.running][-readings:]
    return float(recent.max()) / baseline if baseline else None


def _notes(forecast: Forecast) -> list[str]:
    run, onset = forecast.run, forecast.onset
    notes = []
    if np.isfinite(forecast.rul_hours[-1]) and not forecast.familiar:
        notes.append(
            "The model has not seen this kind of machine, so the interval is wider. "
            "Fine-tuning on its own failed bearings would narrow it."
        )
    if (
        onset
        and onset.indicator == "rms"
        and (_rms_over_baseline(forecast, _RECENT_READINGS) or np.inf) < _RECEDED_RATIO
    ):
        notes.append(
            "RMS is at its baseline. Damage can smooth over for a time; but if the bearing was replaced or "
            "the rise had another cause, open only the readings since then."
        )
    if forecast.steps:
        notes.append(
            f"The level stepped up at {moment_text(run, run.time_h[forecast.steps[-1].index])} and then "
            "held. That was taken as a change of load, speed or mounting, not as damage."
        )
    if idle := int((~forecast.running & np.isfinite(run.indicators["rms"])).sum()):
        notes.append(f"Set aside as a stopped machine: {idle} reading{'s' * (idle > 1)}.")
    return notes
