"""A recording, its channels, and the settings that say what the samples mean."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.machine import MachineClass
from bdx_desktop.domain.units import UNITS, Scale, known_unit, scale_of

Array = NDArray[Any]

_RANGES = {
    "sample_rate_hz": ("sample rate", 1e-6, 1e10, " Hz"),
    "shaft_rpm": ("shaft speed", 0.0, 1e6, " rpm"),
    "sensitivity": ("sensitivity", 1e-9, 1e12, ""),
}


class Origin(StrEnum):
    FILE = "from the file"
    LAYOUT = "recognised"
    USER = "typed"
    SIMULATION = "simulated"


@dataclass(frozen=True)
class Source:
    """Where a setting came from, such as `Source(Origin.FILE, "time column")`."""

    origin: Origin
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.origin}: {self.detail}" if self.detail else str(self.origin)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """What the user says about a channel. None leaves the file's own value in place."""

    sample_rate_hz: float | None = None
    unit: str | None = None
    sensitivity: float | None = None
    shaft_rpm: float | None = None
    bearing: Bearing | None = None
    machine: MachineClass | None = None

    def __post_init__(self) -> None:
        for name, (words, low, high, unit) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                raise SettingError(
                    f"The {words} must be from {low:g} to {high:g}{unit}, not {value:g}.", name
                )
        if self.unit is not None:
            spelling = known_unit(self.unit)
            if spelling is None:
                raise SettingError(f"Unknown unit “{self.unit}”. Use one of: {', '.join(UNITS)}.", "unit")
            object.__setattr__(self, "unit", spelling)

    def given(self) -> dict[str, Any]:
        return {f.name: value for f in fields(self) if (value := getattr(self, f.name)) is not None}


NO_SETTINGS = Settings()


@dataclass(frozen=True, eq=False)
class Signal:
    """One channel, in the file's own unit. A missing sample is NaN; an unknown setting is None.

    `sources` is keyed by the field names of `Settings`. `sensitivity` is in the file's unit per g.
    `position` is where the sensor sat ("drive end"), if the file's layout says so.
    `gap_samples` counts the NaNs that stand in for rows which the file's time column skips.
    `tachometer_pulses` are the samples at which a tachometer, recorded alongside, pulsed.
    """

    name: str
    samples: Array
    sample_rate_hz: float | None = None
    unit: str | None = None
    sensitivity: float | None = None
    shaft_rpm: float | None = None
    bearing: Bearing | None = None
    machine: MachineClass | None = None
    position: str = ""
    sources: Mapping[str, Source] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    gap_samples: int = 0
    tachometer_pulses: Array | None = None
    is_tachometer: bool = False

    @property
    def duration_s(self) -> float | None:
        return len(self.samples) / self.sample_rate_hz if self.sample_rate_hz else None

    @property
    def scale(self) -> Scale | None:
        return scale_of(self.unit, self.sensitivity)

    @property
    def label(self) -> str:
        return f"{self.position.capitalize()} ({self.name})" if self.position else self.name

    def with_settings(self, settings: Settings) -> Signal:
        given = settings.given()
        if given.get("unit", self.unit) != self.unit and "sensitivity" not in given:
            # A sensitivity is in the unit that it was given for.
            return replace(self, unit=settings.unit, sensitivity=None).with_settings(settings)
        return replace(self, **given, sources={**self.sources, **dict.fromkeys(given, Source(Origin.USER))})


@dataclass(frozen=True, eq=False)
class Recording:
    """One file's channels. `path` is None for a recording made in memory."""

    name: str
    signals: tuple[Signal, ...]
    path: Path | None = None
    format: str = ""
    recorded_at: datetime | None = None
    notes: tuple[str, ...] = ()
    sha256: str = ""
    simulated: bool = False

    def channel(self, name: str) -> Signal:
        """The channel with this name, in any letter case, or failing that, the only one that contains it."""
        wanted = name.strip().casefold()
        for matches in (
            [s for s in self.signals if s.name == name],
            [s for s in self.signals if wanted in (s.name.casefold(), s.position.casefold())],
            [s for s in self.signals if not wanted.isdigit() and wanted in s.name.casefold()],
        ):
            if len(matches) == 1:
                return matches[0]
        names = ", ".join(s.name for s in self.signals)
        raise SettingError(f"{self.name} has no single channel “{name}”. Its channels: {names}.", "channel")

    def with_settings(self, settings: Settings, channel: str | None = None) -> Recording:
        """A copy with the settings applied to one channel, or to all."""
        chosen = self.signals if channel is None else (self.channel(channel),)
        return replace(
            self, signals=tuple(s.with_settings(settings) if s in chosen else s for s in self.signals)
        )
