"""What a format's reader finds in a file, before anything is taken for a channel."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from datetime import datetime

Scope = tuple[str, ...]


@dataclass(frozen=True)
class Hints:
    """The user's corrections to how a file is taken apart. None leaves the matter to the reader.

    `time_column` is "" to say that the file has none.
    """

    separator: str | None = None
    time_column: str | None = None
    time_unit: str | None = None


NO_HINTS = Hints()


@dataclass(frozen=True)
class Fact:
    """A named value: a variable, an attribute or a line of a preamble. `scope` is the group that holds it."""

    name: str
    value: float | str
    unit: str = ""
    scope: Scope = ()


@dataclass(eq=False)
class Series:
    """A run of numbers, dates (datetime64) or durations (timedelta64).

    `column` counts from 0 in a table or matrix, and is None for an array that stands alone.
    `declared` is set where the format itself says that this is a channel.
    """

    name: str
    values: np.ndarray
    unit: str = ""
    scope: Scope = ()
    column: int | None = None
    named: bool = True
    declared: bool = False

    @property
    def path(self) -> Scope:
        return (*self.scope, self.name)


@dataclass
class Content:
    """`form` describes the file's dialect in words. `spectra` names what the format says is no waveform."""

    format: str
    series: list[Series] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    spectra: list[str] = field(default_factory=list)
    form: str = ""
    recorded_at: datetime | None = None
