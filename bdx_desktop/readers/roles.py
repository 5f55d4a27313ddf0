"""Sorts a file's series into waveforms, time axes, settings, spectra and the rest."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

import numpy as np

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.dsp.tachometer import tachometer_pulses
from bdx_desktop.readers.content import Content, Fact, Hints, Series
from bdx_desktop.readers.facts import path_words, setting_named
from bdx_desktop.readers.headings import HERTZ_PER, RPM_PER, SECONDS_PER, unit_key, vibration_unit, words
from bdx_desktop.readers.probes import direction_of, is_constant, probe_of
from bdx_desktop.readers.time_axes import TIME_WORD, clock_columns, joined_clock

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
    clock_parts = clock_columns(content.series) if hints.time_column is None else []
    if clock_parts:
        roles.times.append(joined_clock(clock_parts))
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


def _as_fact(series: Series) -> Fact:
    """Some loggers write a setting in the first row, and zeros below it."""
    probe = probe_of(series.values)
    return Fact(
        series.name, float(np.median(probe[probe != 0])) if probe.any() else 0.0, series.unit, series.scope
    )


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
    probe = probe_of(series.values)
    if not len(probe) and not np.isfinite(series.values).any():
        return "empty"
    if unit.endswith("/hz") or _is_named_spectrum(series):
        return "spectrum"
    direction = 0 if vibration_unit(series.unit) or series.declared else direction_of(series.values)
    if direction and (kind := _axis_kind(series, direction)):
        return kind
    setting = setting_named(series.name) if series.named else None
    is_speed = (setting == "shaft_rpm" or RPM_PER.get(unit) == 1) and not vibration_unit(series.unit)
    if is_speed and len(probe) and probe.min() >= 0:
        running = probe[probe > 0]
        return (
            "setting" if not len(running) or np.std(running) <= 0.5 * np.median(running) else "not vibration"
        )
    if len(probe) and is_constant(probe) and is_constant(series.values):
        if setting:
            return "setting"
        if not series.declared and (series.column is not None or series.values[0] != 0):
            return "constant"
    if (unit in SECONDS_PER and _has_word(series, TIME_WORD)) or words(series.name) in (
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
    if unit in SECONDS_PER or (not unit and _has_word(series, TIME_WORD)):
        return "time"
    if unit in HERTZ_PER or unit in ("cpm", "order", "orders") or _has_word(series, _FREQUENCY):
        return None if setting_named(series.name) == "shaft_rpm" else "frequency"
    steps = np.diff(probe_of(series.values).astype(np.float64))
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
    probes = [probe_of(series.values) for series in others if kinds[series] == "waveform"]
    magnitudes = [
        0 <= p.min() < 0.2 * np.median(p) and p.mean() > 1.1 * np.median(p) for p in probes if len(p)
    ]
    return bool(
        magnitudes and all(magnitudes) and axis.values[0] < 50 and axis.values[1] - axis.values[0] > 0.02
    )


def _swings(series: Series) -> bool:
    """Vibration swings about its mean; a magnitude or decibel spectrum keeps to one side of zero."""
    probe = probe_of(series.values)
    return bool(0.2 < np.mean(probe > 0) < 0.8)
