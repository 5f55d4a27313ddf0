"""Which time axis goes with which channel, and in what unit it is."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial

import numpy as np

from bdx_desktop.readers.content import Series
from bdx_desktop.readers.facts import path_words
from bdx_desktop.readers.headings import SECONDS_PER, unit_key, words
from bdx_desktop.readers.probes import PROBE, direction_of, is_constant, probe_of

TIME_WORD = re.compile(
    r"t|ts|tt|times?|timestamps?|datetime|date|elapsed|epoch|clock|secs?|seconds?|millis|micros|ms|us"
    r"|zeit(stempel)?|uhrzeit|temps|tiempo|tempo|tijd|tid|czas|cas|aika|время|时间|時間|tout|tvec"
)
_CLOCK_PARTS = ({3600.0}, {60.0}, {1.0}, {1e-3, 1e-6, 1e-9})


def time_axes_of(waveforms: list[Series], times: list[Series]) -> dict[Series, Series | None]:
    """Of the time axes as long as each waveform, the one that belongs to it."""
    quality = {axis: (_steadiness(axis), seconds_per_unit(axis) is not None) for axis in times}
    names = {axis: {w for w in path_words(axis.path) if not TIME_WORD.fullmatch(w)} for axis in times}

    def closeness(series: Series, own_words: frozenset[str], axis: Series) -> tuple[object, ...]:
        precedes = axis.column is not None and series.column is not None and axis.column < series.column
        shared_words = len(names[axis] & own_words)
        return axis.scope == series.scope, quality[axis], shared_words, axis.column if precedes else -1

    def axis_of(series: Series) -> Series | None:
        near = (axis for axis in times if axis.column is None or axis.scope == series.scope)
        fitting = (axis for axis in near if len(axis.values) == len(series.values))
        return max(fitting, key=partial(closeness, series, path_words(series.path)), default=None)

    return {series: axis_of(series) for series in waveforms}


def _steadiness(axis: Series) -> int:
    """How many steps in ten go forward."""
    probe = probe_of(axis.values[:PROBE])
    return round(10 * float(np.mean(probe[1:] > probe[:-1]))) if len(probe) > 1 else 0


def seconds_per_unit(axis: Series) -> float | None:
    """The unit of a time axis, where its type, heading or size (an epoch count) settles it."""
    if axis.values.dtype.kind in "mM":
        return 1.0
    for word in (unit_key(axis.unit), *reversed(words(axis.name))):
        if word in SECONDS_PER:
            return SECONDS_PER[word]
    first = float(axis.values[0])
    if 7e5 < first < 7.6e5 or 3.6e4 < first < 5.5e4:
        # MATLAB and Excel count days, from year 0 and from 1900; a recording lasts a small part of one.
        return 86400.0 if float(axis.values[-1]) - first < 0.05 else None
    # A count of microseconds since power-on reaches the size of Unix time, but rises far faster.
    step = abs(float(axis.values[-1]) - first) / len(axis.values)
    units = (1.0, 1e-3, 1e-6, 1e-9)
    return next((unit for unit in units if 9e8 < first * unit < 4.2e9 and not step * unit > 1), None)


def clock_columns(series: list[Series]) -> list[Series]:
    """Neighbouring columns of hours, minutes, seconds and perhaps a fraction, each given its unit."""
    columns = [each for each in series if each.column is not None and each.values.dtype.kind in "fiu"]
    if len(columns) < 4:
        return []
    if not columns[0].named:
        return _unlabelled_clock(columns)
    for start in range(len(columns) - 3):
        parts = []
        for each, allowed in zip(columns[start:], _CLOCK_PARTS, strict=False):
            name = "".join(words(each.name))
            if (60.0 if name == "m" else SECONDS_PER.get(name)) not in allowed:
                break
            parts.append(each)
        if len(parts) >= 3:
            for part, unit in zip(parts, ("h", "min", "s", "".join(words(parts[-1].name))), strict=False):
                part.unit = unit
            return parts
    return []


def _unlabelled_clock(columns: list[Series]) -> list[Series]:
    parts = columns[:4]
    for part, limit in zip(parts, (24, 60, 61, 1e6 + 1), strict=True):
        probe = probe_of(part.values)
        if not len(probe) or probe.min() < 0 or probe.max() >= limit or (limit < 100 and (probe % 1).any()):
            return []
    if len(columns) < 5 or direction_of(parts[3].values) < 1:
        return []
    largest = np.nanmax(parts[3].values)
    for part, unit in zip(parts, ("h", "min", "s", "us" if largest > 1000 else "ms"), strict=True):
        part.unit = unit
    # A small count that never wraps could be in either unit.
    return parts if largest > 1000 or (largest > 900 and not is_constant(parts[2].values)) else []


def joined_clock(parts: list[Series]) -> Series:
    seconds = sum(part.values * SECONDS_PER[part.unit] for part in parts)
    return replace(parts[0], name="clock", values=np.asarray(seconds), unit="s", named=True)
