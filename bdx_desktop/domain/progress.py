"""Progress reporting and cancellation for long jobs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from threading import Event

from bdx_desktop.domain.errors import Cancelled


@dataclass(frozen=True)
class Progress:
    listener: Callable[[float, str], None] | None = None
    cancelled: Event = field(default_factory=Event)
    start: float = 0.0
    end: float = 1.0

    def report(self, fraction: float, message: str = "") -> None:
        """Tell the listener how far the job is, or raise `Cancelled` if it should stop."""
        if self.cancelled.is_set():
            raise Cancelled("Cancelled.")
        if self.listener:
            self.listener(self._overall(fraction), message)

    def part(self, start: float, end: float) -> Progress:
        """The progress of a step that spans `start` to `end` of this job."""
        return replace(self, start=self._overall(start), end=self._overall(end))

    def step(self, index: int, count: int) -> Progress:
        return self.part(index / count, (index + 1) / count)

    def cancel(self) -> None:
        self.cancelled.set()

    def _overall(self, fraction: float) -> float:
        return self.start + fraction * (self.end - self.start)


SILENT = Progress()
