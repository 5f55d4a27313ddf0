"""A point's history, cut into runs wherever its bearing was replaced."""

from __future__ import annotations

from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property, partial
from sqlite3 import Connection

import numpy as np

from bdx_desktop.domain.plant import Measurement, Point, Replacement
from bdx_desktop.domain.progress import SILENT, Progress
from bdx_desktop.domain.run import INDICATOR_LABELS, Run, Snapshot
from bdx_desktop.domain.signal import Recording
from bdx_desktop.plant import assets, measurements
from bdx_desktop.plant.file import Plant
from bdx_desktop.workflows.plant.history import Reading, comparable, weigh
from bdx_desktop.workflows.plant.recordings import in_trend_unit, load_recording, replacement_after

# Files saved closer together than this were copied together, and their times say nothing of the bearing.
COPIED_WITHIN_S = 5.0
_RECENT_READINGS = 8
_SAME_ROUND = timedelta(days=1)


@dataclass(frozen=True, eq=False)
class Service:
    """One bearing's time on a point. `replacement` is None while it is still fitted."""

    readings: tuple[Reading, ...]
    replacement: Replacement | None

    def like(self, reading: Reading) -> list[Reading]:
        return [each for each in self.readings if each.group is not None and each.group == reading.group]

    @property
    def trended(self) -> list[Reading]:
        """The readings at the usual speed and load: of late or, once the bearing is out, over its life."""
        judged = [each for each in reversed(self.readings) if each.group is not None]
        counts = Counter(each.group for each in (judged if self.replacement else judged[:_RECENT_READINGS]))
        return self.like(max(judged, key=lambda each: counts[each.group])) if judged else []


@dataclass(frozen=True, eq=False)
class History:
    """`services` are oldest first, and the last is always the bearing now fitted."""

    plant: Plant
    point: Point
    services: tuple[Service, ...]

    @property
    def current(self) -> Service:
        return self.services[-1]

    @property
    def readings(self) -> list[Reading]:
        return [reading for service in self.services for reading in service.readings]

    def service_of(self, reading: Reading) -> Service:
        return next(service for service in self.services if reading in service.readings)

    def run(self, service: Service) -> Run | None:
        """For the life models. None without comparable readings, or if their times are not to be trusted."""
        taken = list({each.measurement.taken_at: each.measurement for each in service.trended}.values())
        if not taken or _were_copied_together(taken):
            return None
        first, closing = taken[0], service.replacement
        return Run(
            self.point.path + (f", until {closing.replaced_at:%Y-%m-%d}" if closing else ""),
            np.array([(each.taken_at - first.taken_at).total_seconds() for each in taken]),
            {
                key: np.array([each.result.indicators.get(key, np.nan) for each in taken])
                for key in INDICATOR_LABELS
            },
            tuple(Snapshot(each.file_name, partial(_snapshot, self.plant, each.id)) for each in taken),
            np.array([each.result.spectrum for each in taken]),
            first.result.sample_rate_hz,
            first.result.unit,
            self.point.name,
            (self.point.name,),
            first.taken_at,
            "the plant's dates",
            failed=bool(closing and closing.failed),
        )


@dataclass(frozen=True, eq=False)
class ClosedRun:
    point: Point
    replacement: Replacement
    run: Run


@dataclass
class _Neighbours:
    """The machine's other points. They are read only if a verdict hangs on them."""

    plant: Plant
    point: Point

    @cached_property
    def _taken(self) -> list[tuple[str, list[Measurement]]]:
        with self.plant.reading() as db:
            others = [each for each in assets.points_of(db, self.point.machine) if each.id != self.point.id]
            return [(each.name, _measurements(self.plant, db, each.id)) for each in others]

    def nearby(self, own: Measurement) -> list[tuple[str, Measurement]]:
        found = []
        for name, taken in self._taken:
            after = bisect(taken, own.taken_at, key=lambda each: each.taken_at)
            for other in sorted(
                taken[max(after - 1, 0) : after + 1], key=lambda e: abs(e.taken_at - own.taken_at)
            )[:1]:
                if abs(other.taken_at - own.taken_at) <= _SAME_ROUND and comparable(own, other):
                    found.append((name, other))
        return found


def point_history(plant: Plant, point_id: int, progress: Progress = SILENT) -> History:
    with plant.during(progress).reading() as db:
        point = assets.point(db, point_id)
        replacements = assets.replacements(db, point_id)
        taken = _measurements(plant, db, point_id)
    runs: dict[Replacement | None, list[Measurement]] = {each: [] for each in (*replacements, None)}
    for each in taken:
        runs[replacement_after(replacements, each.taken_at)].append(each)
    nearby = _Neighbours(plant, point).nearby
    return History(
        plant, point, tuple(Service(tuple(weigh(point, run, nearby)), end) for end, run in runs.items())
    )


def closed_runs(plant: Plant, progress: Progress = SILENT) -> list[ClosedRun]:
    """Every replaced bearing's run, for fine-tuning. `run.failed` is what the user recorded."""
    with plant.reading() as db:
        points = [each for each in assets.points(db) if assets.replacements(db, each.id)]
    closed = []
    for index, point in enumerate(points):
        progress.report(index / len(points), f"Reading {point.path}")
        history = point_history(plant, point.id)
        for service in history.services:
            if service.replacement and (run := history.run(service)):
                closed.append(ClosedRun(history.point, service.replacement, run))
    return closed


def _were_copied_together(taken: Sequence[Measurement]) -> bool:
    times_s = [(each.taken_at - taken[0].taken_at).total_seconds() for each in taken if not each.dated]
    return len(times_s) > 1 and float(np.median(np.diff(times_s))) < COPIED_WITHIN_S


def _measurements(plant: Plant, db: Connection, point_id: int) -> list[Measurement]:
    return [
        replace(each, result=unsaved[1]) if (unsaved := plant.unsaved.get(each.id)) else each
        for each in measurements.measurements(db, point_id)
    ]


def _snapshot(plant: Plant, measurement_id: int) -> Recording:
    recording = load_recording(plant, measurement_id)
    return replace(recording, signals=(in_trend_unit(recording.signals[0]), *recording.signals[1:]))
