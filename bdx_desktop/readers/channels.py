"""Turns a file's content into channels, each with its settings and where they came from."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.signal import Array, Origin, Signal, Source
from bdx_desktop.readers.blocks import split_at_restarts
from bdx_desktop.readers.content import Content, Hints, Series
from bdx_desktop.readers.dates import as_datetime
from bdx_desktop.readers.facts import Facts, Finding
from bdx_desktop.readers.headings import HERTZ_PER, SECONDS_PER, is_unit, unit_key, vibration_unit
from bdx_desktop.readers.limits import check_channels
from bdx_desktop.readers.roles import assign_roles
from bdx_desktop.readers.time_axes import seconds_per_unit, time_axes_of
from bdx_desktop.readers.timebase import Timebase, fit_timebase, with_gaps

_DAY_S = 86400.0
_AGREEMENT = 0.005
_SHORTER_CHANNEL_ROWS = 16
_NO_UNIT = frozenset({"", "none", "-", "unknown", "n/a", "1"})


@dataclass
class Channels:
    """`roles` says in a word or two what each series was taken for."""

    signals: dict[Series, Signal]
    roles: dict[Series, str]
    clocks: list[Series]
    notes: list[str] = field(default_factory=list)
    recorded_at: datetime | None = None


@dataclass(frozen=True)
class _Clock:
    name: str
    timebase: Timebase
    seconds_per_unit: float | None
    newest_first: bool


def find_channels(content: Content, hints: Hints) -> Channels:
    roles = assign_roles(content, hints)
    if split_at_restarts(content, roles):
        roles = assign_roles(content, hints)
    facts = Facts([*content.facts, *roles.facts], [*content.series, *roles.times])
    waveforms = [series for series in roles.waveforms if not _runs_over_frequency(series, facts)]
    spectra = roles.spectra + [series.name for series in roles.waveforms if series not in waveforms]
    if not waveforms:
        raise ReadError(_no_waveform(content, spectra))
    check_channels(len(waveforms))
    axes = time_axes_of(waveforms, roles.times)
    clocks = {axis: _clock(axis, facts, hints) for axis in set(axes.values()) if axis}
    signals = {
        series: _signal(name, series, clocks[axis] if (axis := axes[series]) else None, facts)
        for series, name in zip(waveforms, _short_names(waveforms), strict=True)
    }
    taken_for = {
        series: "channel" if series in signals else roles.left_out.get(series, "spectrum")
        for series in content.series
    }
    notes = [*content.notes, *dict.fromkeys(facts.conflicts)]
    surprises = [
        f"{s.name} ({role})"
        for s, role in taken_for.items()
        if role in ("constant", "empty", "not vibration")
    ]
    if surprises:
        notes.append(f"Left out: {', '.join(surprises[:12])}.")
    starts = [
        content.recorded_at,
        *(as_datetime(axis.values[0]) for axis in clocks),
        facts.recorded_at(waveforms[0]),
    ]
    return Channels(signals, taken_for, roles.times, notes, next(filter(None, starts), None))


def _runs_over_frequency(series: Series, facts: Facts) -> bool:
    axis_unit = facts.find("axis_unit", series)
    return axis_unit is not None and unit_key(axis_unit.value) in {*HERTZ_PER, "frequency", "cpm", "order"}


def _no_waveform(content: Content, spectra: list[str]) -> str:
    if spectra:
        return (
            f"it is not a time signal but a spectrum ({', '.join(spectra[:3])}). "
            "Export the time waveform from the instrument."
        )
    if content.series:
        names = ", ".join(series.name for series in content.series[:6])
        return f"it holds no waveform, only times, counters or settings ({names}). Export the samples too."
    return "it holds no waveform: no array of numbers in it is long enough. Export the vibration samples."


def _short_names(waveforms: list[Series]) -> list[str]:
    """The shortest tail of each path that tells them apart."""
    names = []
    for depth in range(1, max(len(series.path) for series in waveforms) + 1):
        names = ["/".join(series.path[-depth:]) for series in waveforms]
        if len(set(names)) == len(names):
            return names
    seen: Counter[str] = Counter()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return numbered


def _clock(axis: Series, facts: Facts, hints: Hints) -> _Clock | None:
    times = axis.values
    unit_s = seconds_per_unit(axis)
    if times.dtype.kind in "mM":
        known = times[~np.isnat(times)]
        times = (times - known[0]) / np.timedelta64(1, "s") if len(known) else np.full(len(times), np.nan)
    elif hints.time_unit:
        unit_s = SECONDS_PER[hints.time_unit]
    elif unit_s is None and (stated := facts.find("unit", axis) or facts.find("axis_unit", axis)):
        unit_s = SECONDS_PER.get(unit_key(stated.value))
    if unit_s == 1 and float(times[0]) - float(times[-1]) > _DAY_S / 2 and axis.values.dtype.kind != "M":
        times = np.where(times < times[0] - _DAY_S / 2, times + _DAY_S, times)
    steps = np.diff(times[:4096].astype(np.float64))
    newest_first = bool(np.count_nonzero(steps < 0) > np.count_nonzero(steps > 0))
    timebase = fit_timebase(times[::-1] if newest_first else times)
    name = axis.name if axis.named else f"column {axis.name}"
    return _Clock(name, timebase, unit_s, newest_first) if timebase else None


def _rate(clock: _Clock | None, stated: Finding | None) -> tuple[Finding | None, str]:
    """The sample rate, and a note if the file leaves doubt about it."""
    if clock is None:
        return stated, ""
    timebase, unit_s = clock.timebase, clock.seconds_per_unit
    if stated:
        units_s = (unit_s,) if unit_s else (*SECONDS_PER.values(), 1 / stated.value)
        errors = [abs(timebase.step * unit * stated.value - 1) for unit in units_s]
        # Where the unit is known, a long span of times is more exact than a nominal rate or a rounded step.
        if min(errors) <= max(1e-4 if unit_s else _AGREEMENT, 3 * timebase.doubt):
            return stated, ""
    if unit_s is None and timebase.step >= 1:
        doubt = f"“{clock.name}” rises by {timebase.step:g} a row, but the file does not say in what unit."
        return stated, "" if stated else doubt
    rate_hz = timebase.rate_hz(unit_s or 1.0)
    if not 1e-6 < rate_hz < 1e10:
        return stated, ""
    if unit_s is None and (rival := timebase.rival_to_seconds()):
        return None, (
            f"“{clock.name}” has no unit: the sample rate is {rate_hz:.10g} Hz if it is in seconds, "
            f"and {rival[1]:g} Hz if in {rival[0]}."
        )
    measured = Finding(rate_hz, f"times in “{clock.name}”" + ("" if unit_s else ", taken as seconds"))
    if stated and abs(rate_hz / stated.value - 1) > _AGREEMENT:
        return measured, (
            f"The file states {stated.value:g} Hz ({stated.where}), but its times give {rate_hz:g} Hz, "
            "which is used. Enter the rate if that is wrong."
        )
    return measured, ""


def _unit(series: Series, facts: Facts) -> Finding | None:
    found = Finding(series.unit, "heading") if series.unit else facts.find("unit", series)
    if found is None or unit_key(found.value) in _NO_UNIT or unit_key(found.value) in SECONDS_PER:
        return None
    written = found.value.strip("[] ")
    if series.unit or series.declared or is_unit(written):
        return Finding(vibration_unit(written) or written, found.where)
    return None


def _float_samples(values: np.ndarray) -> Array:
    narrow = values.dtype.itemsize <= (4 if values.dtype.kind == "f" else 2)
    return np.ascontiguousarray(values, dtype=np.float32 if narrow else np.float64)


def _signal(name: str, series: Series, clock: _Clock | None, facts: Facts) -> Signal:
    rate, doubt = _rate(clock, facts.find("sample_rate_hz", series))
    unit = _unit(series, facts)
    found = {
        "sample_rate_hz": rate,
        "unit": unit,
        "shaft_rpm": facts.find("shaft_rpm", series),
        "sensitivity": facts.sensitivity(series, unit.value if unit else None),
    }
    settings = {key: finding for key, finding in found.items() if finding}
    signal = Signal(
        name,
        _float_samples(series.values[::-1] if clock and clock.newest_first else series.values),
        **{key: finding.value for key, finding in settings.items()},
        sources={key: Source(Origin.FILE, finding.where) for key, finding in settings.items()},
        notes=(doubt,) if doubt else (),
    )
    signal = _with_missing_values_marked(signal)
    return _with_gaps_marked(signal, clock.timebase) if clock else signal


def _with_missing_values_marked(signal: Signal) -> Signal:
    present = np.isfinite(signal.samples)
    if present.all():
        return signal
    trailing = int(np.argmax(present[::-1]))
    if trailing >= _SHORTER_CHANNEL_ROWS:
        present = present[:-trailing]
    samples = np.where(present, signal.samples[: len(present)], np.nan)
    notes = list(signal.notes)
    if missing := len(present) - np.count_nonzero(present):
        first = np.argmin(present) + 1
        notes.append(f"Missing values: {missing:,} of {len(present):,}, the first at sample {first:,}.")
    if trailing >= _SHORTER_CHANNEL_ROWS:
        notes.append(f"The values of the last {trailing:,} rows are missing, so the channel ends early.")
    return replace(signal, samples=samples, notes=tuple(notes))


def _with_gaps_marked(signal: Signal, timebase: Timebase) -> Signal:
    gaps = {row: count for row, count in timebase.gaps.items() if row < len(signal.samples)}
    notes = list(signal.notes)
    if skips := {row: count for row, count in gaps.items() if count}:
        notes.append(
            f"Gaps in the times: {len(skips):,}, the first after sample {min(skips):,}. "
            f"Samples missing in all: {sum(skips.values()):,}."
        )
    if jumps := gaps.keys() - skips.keys():
        notes.append(f"The clock jumps back after sample {min(jumps):,}; each jump is marked as a gap.")
    if timebase.wander > max(20, 0.005 * len(signal.samples)):
        notes.append(
            "The times are unevenly spaced, so the sample rate is an average and lines will be blurred."
        )
    if not gaps:
        return replace(signal, notes=tuple(notes))
    samples = with_gaps(signal.samples, gaps)
    return replace(
        signal, samples=samples, notes=tuple(notes), gap_samples=len(samples) - len(signal.samples)
    )
