"""What the analyst adds to a report."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from bdx_desktop.domain.diagnosis import Severity, Verdict
from bdx_desktop.domain.errors import ExportError

MAX_NAME_CHARACTERS = 200
MAX_TEXT_CHARACTERS = 20_000


class PageSize(StrEnum):
    A4 = "A4"
    LETTER = "Letter"


def _check_length(name: str, text: str, limit: int) -> None:
    if len(text) > limit:
        raise ExportError(f"The report's {name} field has {len(text):,} characters. Shorten it to {limit:,}.")


@dataclass(frozen=True)
class Override:
    """The analyst's own finding. The report still shows what the models said."""

    verdict: Verdict
    reason: str
    severity: Severity = Severity.NONE

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise ExportError("Give the reason for overriding the verdict; the report prints it.")
        if self.verdict.is_fault == (self.severity is Severity.NONE):
            raise ExportError("An override that names a fault needs a severity, and any other takes none.")
        _check_length("reason", self.reason, MAX_TEXT_CHARACTERS)


@dataclass(frozen=True)
class ReportDetails:
    machine: str = ""
    point: str = ""
    analyst: str = ""
    notes: str = ""
    page_size: PageSize = PageSize.A4
    logo: Path | None = None
    override: Override | None = None

    def __post_init__(self) -> None:
        for name in ("machine", "point", "analyst"):
            _check_length(name, getattr(self, name), MAX_NAME_CHARACTERS)
        _check_length("notes", self.notes, MAX_TEXT_CHARACTERS)


NO_DETAILS = ReportDetails()
