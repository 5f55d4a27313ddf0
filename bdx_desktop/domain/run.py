"""The history of one installed bearing, as one sensor saw it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np

from bdx_desktop.domain.errors import BdxError, SettingError
from bdx_desktop.domain.signal import NO_SETTINGS, Array, Recording, Settings, Signal

SECONDS_PER_HOUR = 3600.0
MAX_INTERVAL_S = 1e8

INDICATOR_LABELS = {
    "rms": "RMS",
    "peak": "Peak",
    "kurtosis": "Kurtosis",
    "envelope": "Envelope",
    "band_1": "Wavelet band 1",
    "band_2": "Wavelet band 2",
    "band_3": "Wavelet band 3",
    "band_4": "Wavelet band 4",
}


class ChannelNeeded(SettingError):
    """The file holds several histories, named in `choices`."""

    def __init__(self, message: str, choices: Sequence[str] = ()) -> None:
        super().__init__(message, "channel")
        self.choices = tuple(choices)


class HoldsRun(BdxError):
    """What was opened as one recording is a whole history."""


@dataclass(frozen=True, kw_only=True)
class RunSettings:
    """What the user says about a run. `interval_s` replaces any times that the files carry."""

    channel: str | None = None
    interval_s: float | None = None
    signal: Settings = NO_SETTINGS

    def __post_init__(self) -> None:
        if self.interval_s is not None and not 0 < self.interval_s <= MAX_INTERVAL_S:
            raise SettingError(
                f"The interval must be above 0 and at most {MAX_INTERVAL_S:g} s, not {self.interval_s:g}.",
                "interval_s",
            )


NO_RUN_SETTINGS = RunSettings()


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A waveform that stays on disk until it is wanted; `channel` indexes the run's signal in it."""

    name: str
    load: Callable[[], Recording]
    channel: int = 0

    def signal(self) -> Signal:
        return self.load().signals[self.channel]


@dataclass(frozen=True, eq=False)
class Run:
    """Readings in time order.

    `indicators` always has "rms", and may have any key of `INDICATOR_LABELS`; a missing value is NaN.
    A trend table has neither `snapshots` nor `spectra`. `spectra[reading, bin]` holds RMS amplitudes in
    equal bins up to half the sample rate. `started_at` is the date at which `time_s` is zero.
    `failed` says that the last running reading is the end of the bearing's life.
    """

    name: str
    time_s: Array
    indicators: Mapping[str, Array]
    snapshots: tuple[Snapshot, ...] = ()
    spectra: Array | None = None
    sample_rate_hz: float | None = None
    unit: str | None = None
    channel: str = ""
    channels: tuple[str, ...] = ()
    started_at: datetime | None = None
    timed_by: str = ""
    path: Path | None = None
    notes: tuple[str, ...] = ()
    failed: bool = False
    simulated: bool = False

    def __len__(self) -> int:
        return len(self.time_s)

    @property
    def time_h(self) -> Array:
        return self.time_s / SECONDS_PER_HOUR

    def date_at(self, time_h: float) -> datetime | None:
        """None if the run has no dates, or if the time is off the calendar."""
        try:
            return self.started_at + timedelta(hours=time_h) if self.started_at else None
        except OverflowError:
            return None

    def take(self, indices: Sequence[int] | np.ndarray) -> Run:
        """The run with these readings only."""
        kept = np.asarray(indices, dtype=int)
        return replace(
            self,
            time_s=self.time_s[kept],
            indicators={name: values[kept] for name, values in self.indicators.items()},
            snapshots=tuple(self.snapshots[index] for index in kept) if self.snapshots else (),
            spectra=None if self.spectra is None else self.spectra[kept],
        )

    def head(self, count: int) -> Run:
        """The run as it stood after `count` readings."""
        return self if count >= len(self) else replace(self.take(np.arange(count)), failed=False)
