"""A stored waveform together with the settings that its point and machine give it."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from sqlite3 import Connection
from typing import Any

from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.plant import Measurement, Point, Replacement
from bdx_desktop.domain.signal import Origin, Recording, Settings, Signal, Source
from bdx_desktop.domain.units import RAW_UNITS, STANDARD_GRAVITY, Quantity
from bdx_desktop.plant import assets, measurements, waveforms
from bdx_desktop.plant.file import Plant

_FROM_POINT = Source(Origin.USER, "the point's settings")
_THE_PLANTS = ("bearing", "machine")
_SENSITIVITY_FACTORS = {("mV", "V"): 1e-3, ("V", "mV"): 1e3}


@dataclass(frozen=True, eq=False)
class Stored:
    point: Point
    measurement: Measurement
    recording: Recording


def load(plant: Plant, measurement_id: int) -> Stored:
    from bdx_desktop.workflows.speed import with_tachometer

    with plant.reading() as db:
        measurement = measurements.measurement(db, measurement_id)
        point = assets.point(db, measurement.point_id)
        then = point_at(db, point, measurement.taken_at)
        recording = waveforms.stored_recording(db, measurement_id)
    recording = with_tachometer(recording)
    # The point may have been given its channel after this reading was stored.
    with suppress(SettingError):
        recording = narrowed(recording, point.channel)
    return Stored(point, measurement, completed(recording, then, measurement.typed))


def load_recording(plant: Plant, measurement_id: int) -> Recording:
    return load(plant, measurement_id).recording


def narrowed(recording: Recording, channel: str) -> Recording:
    """The named channel, or all, and then any tachometer. Trends follow the first."""
    sensors = (
        [recording.channel(channel)] if channel else [s for s in recording.signals if not s.is_tachometer]
    )
    tachometers = [s for s in recording.signals if s.is_tachometer and s not in sensors]
    return replace(recording, signals=(*sensors, *tachometers))


def point_at(db: Connection, point: Point, moment: datetime) -> Point:
    """With the bearing that was fitted then."""
    closing = replacement_after(assets.replacements(db, point.id), moment)
    if closing and closing.bearing:
        return replace(point, settings=replace(point.settings, bearing=closing.bearing))
    return point


def replacement_after(replacements: Sequence[Replacement], moment: datetime) -> Replacement | None:
    """The one that closed the run in which `moment` lies."""
    return next((each for each in replacements if moment < each.replaced_at), None)


def completed(recording: Recording, point: Point, typed: Settings) -> Recording:
    """What was typed for the reading comes first, then what the file says, then the point's settings."""
    from bdx_desktop.workflows.speed import with_measured_speed

    signals = []
    for signal in recording.signals:
        signal = signal.with_settings(typed)
        given = {name: value for name, value in supplied(point, signal).items() if name not in typed.given()}
        filled = replace(signal, **given, sources={**signal.sources, **dict.fromkeys(given, _FROM_POINT)})
        signals.append(with_measured_speed(filled))
    return replace(recording, signals=tuple(signals))


def supplied(point: Point, signal: Signal) -> dict[str, Any]:
    """The settings that the signal lacks, and always those that only the plant can know."""
    given = {
        k: v for k, v in point.defaults.given().items() if k in _THE_PLANTS or getattr(signal, k) is None
    }
    unit = signal.unit or point.settings.unit
    if (sensitivity := given.pop("sensitivity", None)) and unit in RAW_UNITS:
        if point.sensitivity_unit in ("", unit):
            given["sensitivity"] = sensitivity
        elif factor := _SENSITIVITY_FACTORS.get((point.sensitivity_unit, unit)):
            given["sensitivity"] = sensitivity * factor
    return given


def trend_unit(signal: Signal) -> tuple[str | None, float]:
    """The one unit in which a point's readings are compared, and the gain that takes the samples there."""
    if not (scale := signal.scale):
        return signal.unit, 1.0
    is_velocity = scale.quantity is Quantity.VELOCITY
    return ("mm/s", 1000 * scale.to_si) if is_velocity else ("g", scale.to_si / STANDARD_GRAVITY)


def in_trend_unit(signal: Signal) -> Signal:
    unit, gain = trend_unit(signal)
    return replace(signal, samples=signal.samples * gain, unit=unit, sensitivity=None)
