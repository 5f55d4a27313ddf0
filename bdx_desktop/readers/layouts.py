"""Recognises the files of public bearing data sets, which do not state their own settings."""

from __future__ import annotations

import csv
import re
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.signal import Origin, Signal, Source
from bdx_desktop.locations import RESOURCES_DIR
from bdx_desktop.readers.bearing_list import bundled_bearing
from bdx_desktop.readers.channels import Channels
from bdx_desktop.readers.content import Content

_CWRU_VARIABLE = re.compile(r"X(\d{3})_(DE|FE|BA)_time", re.IGNORECASE)
_CWRU_POSITIONS = {"DE": ("drive end", "6205-2RS"), "FE": ("fan end", "6203-2RS"), "BA": ("base", None)}
# These records' variables carry another number than the record's own.
_CWRU_RENUMBERED = {173: 174, 56: 3001, 57: 3002, 58: 3003, 59: 3004, 48: 3005, 49: 3006, 50: 3007, 51: 3008}
_CWRU_SPEED_TOLERANCE = 0.015
_IMS_VOLTS_PER_COUNT = 10 / 4096


def recognise_layout(content: Content, channels: Channels, file_name: str) -> str:
    """Fill in what a known layout implies and the file does not say. Returns its name, or ""."""
    recognisers = {"CWRU": _cwru, "PRONOSTIA": _pronostia, "XJTU-SY": _xjtu, "IMS": _ims, "MFPT": _mfpt}
    return next((name for name, fill in recognisers.items() if fill(content, channels, file_name)), "")


def _implied(signal: Signal, detail: str, **settings: Any) -> Signal:
    new = {
        key: value for key, value in settings.items() if value is not None and getattr(signal, key) is None
    }
    return replace(
        signal, **new, sources={**signal.sources, **dict.fromkeys(new, Source(Origin.LAYOUT, detail))}
    )


@cache
def _cwru_records() -> dict[int, tuple[float, float]]:
    with (RESOURCES_DIR / "cwru-records.csv").open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file)
        return {int(row["record"]): (float(row["sample_rate_hz"]), float(row["nominal_rpm"])) for row in rows}


def _cwru(content: Content, channels: Channels, file_name: str) -> bool:
    recognised = {}
    for series, signal in channels.signals.items():
        if not (match := _CWRU_VARIABLE.fullmatch(series.name)):
            continue
        record = _CWRU_RENUMBERED.get(int(match[1]), int(match[1]))
        if record not in _cwru_records():
            return False
        rate_hz, nominal_rpm = _cwru_records()[record]
        if signal.shaft_rpm is not None and abs(signal.shaft_rpm / nominal_rpm - 1) > _CWRU_SPEED_TOLERANCE:
            note = (
                f"The file stores {signal.shaft_rpm:g} rpm, but this record ran at about "
                f"{nominal_rpm:g} rpm, which is used."
            )
            signal = replace(signal, shaft_rpm=None, notes=(*signal.notes, note))
        position, designation = _CWRU_POSITIONS[match[2].upper()]
        recognised[series] = _implied(
            replace(signal, position=position),
            f"CWRU record {record}",
            sample_rate_hz=rate_hz,
            unit="g",
            shaft_rpm=nominal_rpm,
            bearing=bundled_bearing(designation) if designation else None,
        )
    if recognised:
        # Some records carry leftovers of their makers' MATLAB session, under these two default names.
        leftovers = [series for series in channels.signals if series.name in ("i", "ans")]
        channels.roles.update(dict.fromkeys(leftovers, "not vibration"))
        others = {s: signal for s, signal in channels.signals.items() if s not in (*recognised, *leftovers)}
        # Record 99 holds 98's variables as well; its own come first.
        by_record = sorted(recognised.items(), key=lambda item: -int(item[0].name[1:4]))
        channels.signals = dict(by_record) | others
    return bool(recognised)


def _pronostia(content: Content, channels: Channels, file_name: str) -> bool:
    shape = [(series.named, len(series.values)) for series in content.series]
    if shape != [(False, 2560)] * 6 or [clock.name for clock in channels.clocks] != ["clock"]:
        return False
    rates_hz = [signal.sample_rate_hz or 0 for signal in channels.signals.values()]
    if len(rates_hz) != 2 or abs(rates_hz[0] / 25600 - 1) > 0.01:
        return False
    bearing = bundled_bearing("PRONOSTIA test bearing")
    for series, name in zip(channels.signals, ("horizontal", "vertical"), strict=True):
        # The clock is written to five digits, too few for an exact rate.
        signal = replace(channels.signals[series], name=name, sample_rate_hz=None)
        channels.signals[series] = _implied(
            signal, "PRONOSTIA layout", sample_rate_hz=25600.0, unit="g", bearing=bearing
        )
    return True


def _xjtu(content: Content, channels: Channels, file_name: str) -> bool:
    names = sorted(series.name.lower() for series in channels.signals)
    if names != ["horizontal_vibration_signals", "vertical_vibration_signals"]:
        return False
    _imply_for_all(
        channels, "XJTU-SY layout", sample_rate_hz=25600.0, unit="g", bearing=bundled_bearing("UER204")
    )
    return True


def _ims(content: Content, channels: Channels, file_name: str) -> bool:
    shape = [(series.named, len(series.values)) for series in content.series]
    if shape not in ([(False, 20480)] * 4, [(False, 20480)] * 8) or channels.clocks:
        return False
    values = np.concatenate([series.values[:500] for series in content.series])
    stamp = re.match(r"\d{4}(\.\d\d){5}", file_name)
    three_decimals = np.abs(values - values.round(3)).max() < 1e-6
    # The rig's 12-bit converter leaves every value within a rounding of a whole count.
    counts = values / _IMS_VOLTS_PER_COUNT
    on_converter_steps = np.abs(counts - counts.round()).max() < 0.25 and len(np.unique(values)) > 2
    if not (three_decimals and (stamp or on_converter_steps)):
        return False
    _imply_for_all(
        channels, "IMS layout", sample_rate_hz=20480.0, shaft_rpm=2000.0, bearing=bundled_bearing("ZA-2115")
    )
    for index, (series, signal) in enumerate(channels.signals.items()):
        channels.signals[series] = replace(signal, position=f"bearing {index * 4 // len(shape) + 1}")
    return True


def _mfpt(content: Content, channels: Channels, file_name: str) -> bool:
    fields = {fact.name: fact.value for fact in content.facts if fact.scope == ("bearing",)}
    if [series.path for series in channels.signals] != [("bearing", "gs")] or not {
        "sr",
        "rate",
    } <= fields.keys():
        return False
    shaft_rpm, bearing = None, None
    with suppress(ValueError):
        shaft_hz = float(fields["rate"])
        shaft_rpm = 60 * shaft_hz if 0 < shaft_hz < 1000 else None
    # The set's three field recordings have no load, and other bearings than the test rig's.
    if "load" in fields and shaft_rpm == 1500 and fields["sr"] in (48828, 97656):
        bearing = replace(Bearing.from_geometry(8, 5.969, 31.623), designation="MFPT rig bearing")
    _imply_for_all(channels, "MFPT layout", unit="g", shaft_rpm=shaft_rpm, bearing=bearing)
    return True


def _imply_for_all(channels: Channels, detail: str, **settings: Any) -> None:
    channels.signals = {s: _implied(signal, detail, **settings) for s, signal in channels.signals.items()}
