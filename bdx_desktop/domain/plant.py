"""A plant's machines and points, and what has been measured and decided on them. Times are local."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, lru_cache

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.diagnosis import Advice, Severity, Verdict
from bdx_desktop.domain.errors import BdxError, SettingError
from bdx_desktop.domain.machine import MachineClass
from bdx_desktop.domain.signal import NO_SETTINGS, Array, Settings

PLANT_SUFFIX = ".bdx"
DIRECTIONS = ("horizontal", "vertical", "axial", "radial")
MAX_NAME_CHARACTERS = 200
MAX_NOTE_CHARACTERS = 20_000
_MAX_ROUND_DAYS = 3650
_MAX_LOAD_PERCENT = 300
_YEARS = range(1970, 2200)


class PlantError(BdxError):
    """The plant file could not be opened, read or written."""


@lru_cache(maxsize=2**15)
def name_key(name: str) -> str:
    """`Pump 1`, `pump_1` and `PUMP1` are one name; `1-1` and `11` are two."""
    plain = unicodedata.normalize("NFKC", name.encode(errors="replace").decode()).casefold()
    numbered = re.sub(r"(?<=\d)[\W_]+(?=\d)", "|", plain)
    return re.sub(r"[\s_./\\-]+", "", numbered) or name


def local(moment: datetime) -> datetime:
    return moment.astimezone().replace(tzinfo=None) if moment.tzinfo else moment


def _tidy(record: object, attribute: str, what: str, required: bool = True) -> None:
    name = " ".join(getattr(record, attribute).split())
    if required and not name:
        raise SettingError(f"Give the {what} a name.")
    if len(name) > MAX_NAME_CHARACTERS:
        raise SettingError(f"The {what}'s name is too long: the limit is {MAX_NAME_CHARACTERS} characters.")
    object.__setattr__(record, attribute, name)


def _check_note(text: str) -> None:
    if len(text) > MAX_NOTE_CHARACTERS:
        raise SettingError(f"The text has {len(text):,} characters. Shorten it to {MAX_NOTE_CHARACTERS:,}.")


def _check_date(moment: datetime) -> None:
    if moment.year not in _YEARS:
        raise SettingError(f"The date {moment:%Y-%m-%d} cannot be right. Correct it.")


@dataclass(frozen=True)
class Machine:
    """`id` is 0 until it is saved. A model is a name or folder, as for `--model`; empty is the default."""

    name: str
    area: str = ""
    machine_class: MachineClass | None = None
    shaft_rpm: float | None = None
    round_days: float = 30.0
    life_model: str = ""
    diagnosis_model: str = ""
    note: str = ""
    id: int = 0

    def __post_init__(self) -> None:
        _tidy(self, "name", "machine")
        _tidy(self, "area", "area", required=False)
        _check_note(self.note)
        Settings(shaft_rpm=self.shaft_rpm)
        if not 0 < self.round_days <= _MAX_ROUND_DAYS:
            raise SettingError(f"The days between readings must be above 0 and at most {_MAX_ROUND_DAYS}.")


@dataclass(frozen=True)
class Point:
    """`settings` fill in what a file does not say. With a `channel`, only that one of a file is kept.

    The sensitivity is in `sensitivity_unit` per g or, if that is empty, in each file's own unit per g.
    The ratios are alarm levels of RMS, as multiples of the baseline. `revision` counts changes.
    """

    machine: Machine
    name: str
    settings: Settings = NO_SETTINGS
    direction: str = ""
    channel: str = ""
    sensitivity_unit: str = ""
    alert_ratio: float = 2.0
    danger_ratio: float = 4.0
    id: int = 0
    revision: int = field(default=0, compare=False)

    def __post_init__(self) -> None:
        _tidy(self, "name", "point")
        _tidy(self, "channel", "channel", required=False)
        if not 1 < self.alert_ratio < self.danger_ratio < float("inf"):
            raise SettingError("The alert level must be above 1 × baseline, and the danger level above that.")

    @property
    def path(self) -> str:
        return f"{self.machine.name}/{self.name}"

    @cached_property
    def full_path(self) -> str:
        return str(Target.of(self))

    def matches(self, search: str) -> bool:
        text = self.full_path.casefold()
        return all(word in text for word in search.casefold().split())

    @property
    def defaults(self) -> Settings:
        """The point's settings, completed by its machine's."""
        own_rpm = self.settings.shaft_rpm
        rpm = self.machine.shaft_rpm if own_rpm is None else own_rpm
        return replace(self.settings, shaft_rpm=rpm, machine=self.machine.machine_class)

    @property
    def analysis_inputs(self) -> tuple[object, ...]:
        """A change in any of these puts the point's results out of date."""
        return self.defaults, self.sensitivity_unit, self.channel, self.machine.diagnosis_model


@dataclass(frozen=True)
class Target:
    """A point by name, which need not exist yet."""

    machine: str
    point: str
    area: str = ""

    @classmethod
    def parse(cls, text: str) -> Target:
        parts = [part.strip() for part in text.split("/")]
        if len(parts) not in (2, 3) or not all(parts):
            raise SettingError(f"“{text}” does not name a point. Write Machine/Point or Area/Machine/Point.")
        return cls(parts[-2], parts[-1], *parts[:-2])

    @classmethod
    def of(cls, point: Point) -> Target:
        return cls(point.machine.name, point.name, point.machine.area)

    def __str__(self) -> str:
        return "/".join(filter(None, (self.area, self.machine, self.point)))


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    severity: Severity
    confidence: float | None
    reason: str
    advice: Advice


@dataclass(frozen=True)
class Line:
    """An element's fault lines in each of a few fixed bands: their size, and that over the noise floor."""

    channel: int
    element: Verdict
    amplitudes: tuple[float, ...]
    prominences: tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Result:
    """What one measurement shows by itself. It can always be worked out again from the waveforms.

    `judgement` is that of the worst `channel`, and `velocity_mm_s` the highest. `indicators` and `spectrum`
    are the first channel's, in `unit`. `judged` is false for a stopped machine or an unfit measurement.
    """

    judgement: Judgement
    channel: int
    judged: bool
    models: Mapping[str, str]
    sample_rate_hz: float | None
    shaft_rpm: float | None
    unit: str | None
    velocity_mm_s: float | None
    zone: str | None
    indicators: Mapping[str, float]
    spectrum: Array
    lines: tuple[Line, ...] = ()


@dataclass(frozen=True)
class Ruling:
    """The analyst's own verdict on a measurement."""

    verdict: Verdict
    severity: Severity
    reason: str
    analyst: str = ""
    made_at: datetime = field(default_factory=datetime.now)

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise SettingError("Give the reason for overruling the verdict; reports print it.")
        if self.verdict.is_fault == (self.severity is Severity.NONE):
            raise SettingError("A fault needs a severity, and any other verdict takes none.")
        _check_note(self.reason)
        _tidy(self, "analyst", "analyst", required=False)


@dataclass(frozen=True, eq=False)
class Measurement:
    """One reading, without its waveforms. `typed` holds settings for this reading alone.

    `dated` is false where `taken_at` is only the time at which the file was last saved.
    """

    point_id: int
    taken_at: datetime
    file_name: str
    result: Result
    dated: bool = True
    typed: Settings = NO_SETTINGS
    load_percent: float | None = None
    note: str = ""
    ruling: Ruling | None = None
    id: int = 0

    def __post_init__(self) -> None:
        _check_note(self.note)
        _check_date(self.taken_at)
        if self.load_percent is not None and not 0 <= self.load_percent <= _MAX_LOAD_PERCENT:
            raise SettingError(f"The load must be from 0 to {_MAX_LOAD_PERCENT}% of the rated load.")


@dataclass(frozen=True)
class Replacement:
    """Closes a run. `failed` says that the bearing was at the end of its life, and `bearing` what it was."""

    point_id: int
    replaced_at: datetime
    failed: bool
    found: Verdict = Verdict.INCONCLUSIVE
    note: str = ""
    bearing: Bearing | None = None
    id: int = 0

    def __post_init__(self) -> None:
        _check_note(self.note)
        _check_date(self.replaced_at)
        if self.failed and self.found is Verdict.HEALTHY:
            raise SettingError("A bearing in which no damage was found cannot have failed.")


@dataclass(frozen=True)
class Deletion:
    id: int
    deleted_at: datetime
    description: str
