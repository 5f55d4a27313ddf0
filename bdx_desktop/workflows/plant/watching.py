"""A folder that a logger writes into. It is polled, since change notices do not cross network shares."""

from __future__ import annotations

import os
import time
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from bdx_desktop.domain.errors import ReadError
from bdx_desktop.domain.plant import Target
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.standing import Concern, Standing
from bdx_desktop.plant.file import Plant
from bdx_desktop.workflows.plant.editing import points
from bdx_desktop.workflows.plant.finding import find_files
from bdx_desktop.workflows.plant.importing import Outcome, import_files
from bdx_desktop.workflows.plant.landing import Landed
from bdx_desktop.workflows.plant.placing import place_by_name, place_on
from bdx_desktop.workflows.plant.preparing import NO_OPTIONS, Options
from bdx_desktop.workflows.plant.status import plant_status

POLL_S = 1.0
QUIET_S = 3.0
_RETRY_S = 60.0

_Version = tuple[int, datetime | None]


@dataclass(frozen=True)
class News:
    """`alerts` are the points that now stand worse than before these files."""

    outcomes: list[Outcome] = field(default_factory=list)
    alerts: list[Standing] = field(default_factory=list)


@dataclass
class FolderWatch:
    """A file is taken once it has not changed for `quiet_s`. If it grows after all, its reading is completed.

    Files go to `target` or, without one, wherever `pattern` and their names say.
    """

    plant: Plant
    folder: Path
    target: Target | None = None
    pattern: str = ""
    options: Options = NO_OPTIONS
    quiet_s: float = QUIET_S
    _due: dict[Path, tuple[_Version, float]] = field(default_factory=dict)
    _failed: dict[Path, str] = field(default_factory=dict)
    _concerns: dict[int, Concern] | None = None

    def poll(self, progress: Progress = SILENT) -> News:
        plant = self.plant.during(progress)
        if not os.path.isdir(self.folder):
            raise ReadError(f"The watched folder {self.folder} is not there. Check the drive or the network.")
        now, files = time.monotonic(), find_files([self.folder])
        versions = {file.path: (file.size, file.saved_at) for file in files}
        self._due = {
            path: self._due[path]
            if self._due.get(path, (None,))[0] == version
            else (version, now + self.quiet_s)
            for path, version in versions.items()
        }
        ready = {file.path for file in files if file.size and self._due[file.path][1] <= now}
        if not ready:
            return News()
        # The alert must survive a pass that is cancelled or fails halfway.
        if self._concerns is None:
            self._concerns = {each.point.id: each.concern for each in plant_status(plant, progress)}
        # Other files may settle the order of a name's day and month, so the newest are placed too.
        context = sorted(files, key=lambda file: (file.path in ready, file.saved_at or datetime.min))[
            -len(ready) - 50 :
        ]
        if self.target:
            placements = place_on(context, self.target)
        else:
            placements = place_by_name(context, points(plant), self.pattern)
        placements = [each for each in placements if each.file.path in ready]
        outcomes = list(import_files(plant, placements, self.options, progress))
        alerts = [
            each
            for each in plant_status(plant, progress)
            if each.concern > max(self._concerns.get(each.point.id, Concern.NONE), Concern.UNKNOWN)
        ]
        self._concerns = None
        self._due |= {path: (versions[path], float("inf")) for path in ready}
        return News([each for each in outcomes if self._is_news(each, now)], alerts)

    def _is_news(self, outcome: Outcome, now: float) -> bool:
        """A bad file is told of once, but tried again: it may be locked, or its point not yet set up."""
        if isinstance(outcome.result, Landed):
            return outcome.result.is_new
        path, message = outcome.placement.file.path, str(outcome.result)
        self._due[path] = self._due[path][0], now + _RETRY_S
        is_new, self._failed[path] = self._failed.get(path) != message, message
        return is_new
