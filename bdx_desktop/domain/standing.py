"""How a point stands today: one row of the plant's list."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import IntEnum
from functools import cached_property

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.plant import Judgement, Point


class Concern(IntEnum):
    NONE = 0
    UNKNOWN = 1
    RAISED = 2
    EARLY_FAULT = 3
    HIGH = 4
    DEVELOPING_FAULT = 5
    ADVANCED_FAULT = 6

    @property
    def tone(self) -> str:
        return ("good", "neutral", "warning", "warning", "danger", "danger", "danger")[self]


@dataclass(frozen=True)
class Standing:
    """`judgement` weighs the history and the analyst's ruling; it is None until this bearing is measured.

    It rests on reading `measurement_id`, taken at `judged_at`. `change` is RMS over its baseline, and
    `trend` the latest RMS values. `worse` compares with the reading before.
    """

    point: Point
    measurements: int = 0
    concern: Concern = Concern.UNKNOWN
    judgement: Judgement | None = None
    overruled: bool = False
    worse: bool = False
    measurement_id: int | None = None
    judged_at: datetime | None = None
    measured_at: datetime | None = None
    replaced_at: datetime | None = None
    zone: str | None = None
    velocity_mm_s: float | None = None
    change: float | None = None
    trend: tuple[float, ...] = ()
    rul_hours: float | None = None
    rul_low_hours: float | None = None
    rul_high_hours: float | None = None
    life_note: str = ""

    @property
    def verdict(self) -> Verdict | None:
        return self.judgement.verdict if self.judgement else None

    @property
    def needs_action(self) -> bool:
        return self.concern >= Concern.RAISED

    @property
    def life_ends(self) -> datetime | None:
        """The hours of remaining life count from the latest reading."""
        if self.measured_at and self.rul_hours is not None:
            return self.measured_at + timedelta(hours=self.rul_hours)
        return None

    @property
    def act_by(self) -> datetime | None:
        """The advice's deadline or, if that is sooner, the low end of the remaining life."""
        dates = []
        if self.judged_at and self.judgement and (days := self.judgement.advice.deadline_days) is not None:
            dates.append(self.judged_at + timedelta(days))
        if self.measured_at and self.rul_low_hours is not None:
            dates.append(self.measured_at + timedelta(hours=self.rul_low_hours))
        return min(dates, default=None)

    @cached_property
    def measure_by(self) -> datetime | None:
        if not (self.measured_at and self.judgement):
            return self.replaced_at
        days = self.point.machine.round_days
        if self.concern is not Concern.NONE:
            days = min(days, self.judgement.advice.next_measurement_days)
        if self.rul_low_hours is not None:
            days = min(days, self.rul_low_hours / 24)
        return self.measured_at + timedelta(days)

    def overdue_days(self, today: datetime) -> int:
        return max((today.date() - self.measure_by.date()).days, 0) if self.measure_by else 0

    @property
    def urgency(self) -> tuple[int, timedelta, float]:
        """Worst is greatest: by concern, then the life that ends first, then the most growth."""
        return self.concern, datetime.max - (self.life_ends or datetime.max), round(self.change or 1.0, 1)
