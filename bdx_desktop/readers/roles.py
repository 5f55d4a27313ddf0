"""Sorts a file's series into waveforms, time axes, settings, spectra and the rest."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

import numpy as np

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.dsp.tachometer import tachometer_pulses
from bdx_desktop.readers.content import Content, Fact, Hints, Series
from bdx_desktop.readers.facts import path_words, setting_named
from bdx_desktop.readers.headings import HERTZ_PER, RPM_PER, SECONDS_PER, unit_key, vibration_unit, words

_TIME = re.compile(
    r"t|ts|tt|times?|timestamps?|datetime|date|elapsed|epoch|clock|secs?|seconds?|millis|micros|ms|us"
    r"|zeit(stempel)?|uhrzeit|temps|tiempo|tempo|tijd|tid|czas|cas|aika|время|时间|時間|tout|tvec"
)
_FREQUENCY = re.compile(
    r"f|ff|hz|cpm|freqs?|frequency|frequencies|frequenz|frequence|frecuencia|orders?|частота"
)
_SPECTRAL = re.compile(
    r"psd|asd|csd|spec|spectrum|spectra|spektrum|autospectrum|spectrogram|fft|frf|coh|coherence"
    r"|(auto|cross)?correlation|xcorr|cepstrum|pxx"
)
_AUXILIARY = re.compile(
    r"tach|tacho|tachometer|keyphasor|temp|temperature|temperatur|humidity|battery|label|class|status|marker"
    r"|gyr|gyro|gyroscope|angle|angular|magnetic|magnetometer|quaternion|latitude|longitude|altitude"
)
_AUXILIARY_UNITS = ("hz", "°c", "°f", "%", "°", "deg", "°/s", "deg/s", "rad/s")
_TACHOMETER = re.compile(r"tach|tacho|tachometer|keyphasor|rpm|speed|marker")
_COUNTER = re.compile(
    r"index|idx|n|no|nr|num|number|id|samples?|sequence|seq|count|counter|row|points?|unnamed"
)
_CLOCK_PARTS = ({3600.0}, {60.0}, {1.0}, {1e-3, 1e-6, 1e-9})
_PROBE = 4096


@dataclass
class Roles:
    """`left_out` gives the reason for each series that is no waveform."""

    waveforms: list[Series] = field(default_factory=list)
    times: list[Series] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    spectra: list[str] = field(default_factory=list)
    left_out: dict[Series, str] = field(default_factory=dict)


def assign_roles(content: Content, hints: Hints) -> Roles:
    roles = Roles(spectra=list(content.spectra))
    clock_parts = _clock_columns(content.series) if hints.time_column is None else []
    if clock_parts:
        roles.times.append(_joined_clock(clock_parts))
    kinds = {s: "time" if s in clock_parts else _kind(s, hints) for s in content.series}
    if hints.time_column is None and _is_unlabelled_spectrum(kinds):
        kinds = dict.fromkeys(kinds, "spectrum")
    frequency_axes = [series for series, kind in kinds.items() if kind == "frequency"]
    for series, kind in kinds.items():
        if kind == "waveform" and any(_is_spectrum_on(axis, series, kinds) for axis in frequency_axes):
            kind = "spectrum"
        if kind == "waveform" or (kind != "spectrum" and _is_tachometer(series)):
            roles.waveforms.append(series)
            continue
        roles.left_out[series] = kind
        if kind == "time" and series not in clock_parts:
            roles.times.append(series)
        elif kind in ("spectrum", "frequency"):
            roles.spectra.append(series.name)
        elif kind == "setting":
            roles.facts.append(_as_fact(series))
    if not roles.waveforms and not roles.spectra:
        # A dead sensor's file should open, and be called flat.
        roles.waveforms = [s for s, kind in roles.left_out.items() if kind in ("constant", "not vibration")]
        roles.left_out = {s: kind for s, kind in roles.left_out.items() if s not in roles.waveforms}
    if hints.time_column and not roles.times:
        raise ReadError(f"it has no time column “{hints.time_column}”.")
    return roles


def time_axis_for(series: Series, times: list[Series]) -> Series | None:
    """Of the time axes as long as `series`, the one that belongs to it."""
    own_words = path_words(series.path)

    def closeness(axis: Series) -> tuple[bool, int, bool, int, int]:
        axis_words = {word for word in path_words(axis.path) if not _TIME.fullmatch(word)}
        precedes = axis.column is not None and series.column is not None and axis.column < series.column
        probe = _probe(axis.values[:_PROBE])
        return (
            axis.scope == series.scope,
            round(10 * float(np.mean(probe[1:] > probe[:-1]))) if len(probe) > 1 else 0,
            seconds_per_unit(axis) is not None,
            len(axis_words & own_words),
            (axis.column or 0) if precedes else -1,
        )

    fitting = [
        axis
        for axis in times
        if len(axis.values) == len(series.values) and (axis.scope == series.scope or axis.column is None)
    ]
    return max(fitting, key=closeness) if len(fitting) > 1 else next(iter(fitting), None)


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


def _probe(values: np.ndarray) -> np.ndarray:
    """Finite values from the start, middle and end, enough to tell what a series is."""
    if len(values) > 3 * _PROBE:
        middle = len(values) // 2
        values = np.concatenate([values[:_PROBE], values[middle : middle + _PROBE], values[-_PROBE:]])
    return values[np.isfinite(values)]


def _as_fact(series: Series) -> Fact:
    """Some loggers write a setting in the first row, and zeros below it."""
    probe = _probe(series.values)
    return Fact(
        series.name, float(np.median(probe[probe != 0])) if probe.any() else 0.0, series.unit, series.scope
    )


def _is_constant(values: np.ndarray) -> bool:
    return bool(np.fmin.reduce(values) == np.fmax.reduce(values))


def _direction(series: Series) -> int:
    """1 if the values keep rising (a counter may wrap), -1 if they keep falling, else 0."""
    steps = np.diff(_probe(series.values).astype(np.float64))
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return 0 if rises == falls else 1 if rises >= 4 * falls else -1 if falls >= 4 * rises else 0


def _has_word(series: Series, pattern: re.Pattern[str]) -> bool:
    return any(map(pattern.fullmatch, words(series.name)))


def _kind(series: Series, hints: Hints) -> str:
    if series.values.dtype.kind == "c":
        return "spectrum"
    if hints.time_column == series.name:
        return "time"
    kind = "time" if series.values.dtype.kind in "mM" else _numeric_kind(series)
    return "index" if kind == "time" and hints.time_column is not None else kind


def _numeric_kind(series: Series) -> str:
    unit = unit_key(series.unit)
    probe = _probe(series.values)
    if not len(probe) and not np.isfinite(series.values).any():
        return "empty"
    if unit.endswith("/hz") or _is_named_spectrum(series):
        return "spectrum"
    direction = 0 if vibration_unit(series.unit) or series.declared else _direction(series)
    if direction and (kind := _axis_kind(series, direction)):
        return kind
    setting = setting_named(series.name) if series.named else None
    is_speed = (setting == "shaft_rpm" or RPM_PER.get(unit) == 1) and not vibration_unit(series.unit)
    if is_speed and len(probe) and probe.min() >= 0:
        running = probe[probe > 0]
        return (
            "setting" if not len(running) or np.std(running) <= 0.5 * np.median(running) else "not vibration"
        )
    if len(probe) and _is_constant(probe) and _is_constant(series.values):
        if setting:
            return "setting"
        if not series.declared and (series.column is not None or series.values[0] != 0):
            return "constant"
    if (unit in SECONDS_PER and _has_word(series, _TIME)) or words(series.name) in (
        ("timestamp",),
        ("index",),
    ):
        return "index"
    if (unit in _AUXILIARY_UNITS or _has_word(series, _AUXILIARY)) and not _is_vibration(series):
        return "not vibration"
    return "waveform"


def _is_tachometer(series: Series) -> bool:
    """Its pulses give the shaft speed, so it stays among the channels."""
    return _has_word(series, _TACHOMETER) and tachometer_pulses(series.values.astype(np.float64)) is not None


def _is_vibration(series: Series) -> bool:
    return vibration_unit(series.unit) not in (None, "V", "mV", "counts")


def _is_named_spectrum(series: Series) -> bool:
    if {"time", "waveform", "twf", "raw"} & {*words(series.name)}:
        return False
    return any(map(_SPECTRAL.fullmatch, path_words(series.path)))


def _axis_kind(series: Series, direction: int) -> str | None:
    """What a steadily rising or falling series is; None if it may be a short stretch of signal."""
    unit = unit_key(series.unit)
    if unit in SECONDS_PER or (not unit and _has_word(series, _TIME)):
        return "time"
    if unit in HERTZ_PER or unit in ("cpm", "order", "orders") or _has_word(series, _FREQUENCY):
        return None if setting_named(series.name) == "shaft_rpm" else "frequency"
    steps = np.diff(_probe(series.values).astype(np.float64))
    usual_step = np.median(steps)
    is_even = np.mean(np.abs(steps - usual_step) <= 0.1 * abs(usual_step)) > 0.8
    unlabelled = series.column in (0, 1) and not series.named
    never_turns = len(steps) >= 32 and (direction * steps >= 0).all()
    # Counters and clocks may wrap; a train of decaying impacts also falls far more often than it rises.
    wraps = is_even and direction > 0 and (unlabelled or not (steps % 1).any())
    if (
        not (never_turns or wraps or (is_even and np.ptp(np.sign(steps)) == 0))
        or setting_named(series.name) == "shaft_rpm"
    ):
        return None
    plain_axis = "x" in path_words(series.path) or words(series.name) in (("var", "1"), ("0",))
    counts = usual_step == 1 or _has_word(series, _COUNTER)
    return "time" if direction > 0 and not unit and not counts and (unlabelled or plain_axis) else "index"


def _is_spectrum_on(axis: Series, series: Series, kinds: dict[Series, str]) -> bool:
    if len(axis.values) != len(series.values):
        return False
    if axis.column is not None and series.column is not None and axis.scope == series.scope:
        # In a table that holds both, a column goes with the nearest axis on its left.
        time_columns = [
            s.column or 0 for s, kind in kinds.items() if kind == "time" and s.scope == axis.scope
        ]
        nearest_time = max((column for column in time_columns if column < series.column), default=-1)
        return not time_columns or (nearest_time < axis.column < series.column and not _swings(series))
    return not _swings(series) or (axis.scope == series.scope and bool(axis.scope))


def _is_unlabelled_spectrum(kinds: dict[Series, str]) -> bool:
    """Magnitudes, which crowd down to zero, beside an axis too coarse for any waveform's seconds."""
    if not kinds:
        return False
    axis, *others = kinds
    if axis.named or kinds[axis] != "time" or axis.values.dtype.kind != "f" or len(axis.values) < 100:
        return False
    probes = [_probe(series.values) for series in others if kinds[series] == "waveform"]
    magnitudes = [
        0 <= p.min() < 0.2 * np.median(p) and p.mean() > 1.1 * np.median(p) for p in probes if len(p)
    ]
    return bool(
        magnitudes and all(magnitudes) and axis.values[0] < 50 and axis.values[1] - axis.values[0] > 0.02
    )


def _swings(series: Series) -> bool:
    """Vibration swings about its mean; a magnitude or decibel spectrum keeps to one side of zero."""
    probe = _probe(series.values)
    return bool(0.2 < np.mean(probe > 0) < 0.8)


def _clock_columns(series: list[Series]) -> list[Series]:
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
        probe = _probe(part.values)
        if not len(probe) or probe.min() < 0 or probe.max() >= limit or (limit < 100 and (probe % 1).any()):
            return []
    if len(columns) < 5 or _direction(parts[3]) < 1:
        return []
    largest = np.nanmax(parts[3].values)
    for part, unit in zip(parts, ("h", "min", "s", "us" if largest > 1000 else "ms"), strict=True):
        part.unit = unit
    # A small count that never wraps could be in either unit.
    return parts if largest > 1000 or (largest > 900 and not _is_constant(parts[2].values)) else []


def _joined_clock(parts: list[Series]) -> Series:
    seconds = sum(part.values * SECONDS_PER[part.unit] for part in parts)
    return replace(parts[0], name="clock", values=np.asarray(seconds), unit="s", named=True)
