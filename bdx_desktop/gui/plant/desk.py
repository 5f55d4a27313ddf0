"""The open plant, its standings, and the work that keeps them current, whoever changes the file."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from bdx_desktop.domain.cores import size_of
from bdx_desktop.domain.errors import BdxError, Cancelled, SettingError
from bdx_desktop.domain.plant import Machine, PlantError, Point, Target
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.standing import Standing
from bdx_desktop.gui.context import Context
from bdx_desktop.gui.plant.jobs import after_painting
from bdx_desktop.gui.worker import Task
from bdx_desktop.plant.file import Plant
from bdx_desktop.workflows.plant.editing import machines
from bdx_desktop.workflows.plant.status import last_status, plant_status

if TYPE_CHECKING:
    from bdx_desktop.workflows.plant.watching import FolderWatch, News

_POLL_MS = 1000
# Listing at every look would slow an import down. An unchanged list still ages: dates fall due.
_WHILE_CHANGING_S, _UNCHANGED_S = 5.0, 3600.0


@dataclass(frozen=True)
class _Listing:
    """`stamp` is the file's before it was read, or None for a list that may be out of date."""

    stamp: object
    machines: list[Machine]
    points: list[Point]
    standings: list[Standing]
    simulated: bool
    pattern: str


@dataclass
class Watch:
    plant: Plant
    folder: Path
    target: Target | None
    pattern: str

    @cached_property
    def following(self) -> FolderWatch:
        """Made on a worker, since it loads the readers and the models."""
        from bdx_desktop.workflows.plant.preparing import Options
        from bdx_desktop.workflows.plant.watching import FolderWatch

        return FolderWatch(self.plant, self.folder, self.target, self.pattern, Options(remembered=True))


class PlantDesk(QObject):
    """`opening` names a plant that is on its way. `trouble` is why it or its folder cannot be followed."""

    changed = Signal()
    watched = Signal(object)

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self.context = context
        self.plant: Plant | None = None
        self.machines: list[Machine] = []
        self.points: list[Point] = []
        self.standings: list[Standing] = []
        self.simulated = False
        self.opening = self.trouble = self.pattern = ""
        self.watch: Watch | None = None
        self._stamp: object = None
        self._seen: object = None
        self._asked_at = 0.0
        self._is_paused = False
        self._task: Task | None = None
        self._poll: Task | None = None
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._look)

    @property
    def file(self) -> Plant:
        if self.plant is None:
            raise SettingError("No plant is open. Open or make one from the Plant menu.")
        return self.plant

    def open(self, path: Path, new: bool = False) -> None:
        self._open(path.stem, lambda progress: _created(path) if new else Plant.open(path, progress=progress))

    def open_demo(self) -> None:
        self._open("the demo plant", _demo)

    def close(self) -> None:
        self._timer.stop()
        self.context.workers.plant.drop(self._task)
        self._stop_polling()
        self.plant = self.watch = self._task = None
        self.machines, self.points, self.standings, self.opening, self.trouble = [], [], [], "", ""
        self.changed.emit()

    def refresh(self) -> None:
        if self.plant and not self.opening:
            self._submit(partial(_listing, self.plant), self._listed, f"Listing {self.plant.name}")

    def set_watch(self, folder: Path | None, target: Target | None = None, pattern: str = "") -> None:
        """Remembered on this computer, so that it resumes whenever the plant is opened here."""
        plant, preferences = self.file, self.context.preferences
        self._stop_polling()
        self.watch, self.trouble = None, ""
        if folder:
            self.watch = Watch(plant, folder, target, pattern)
        names = [target.machine, target.point, target.area] if target else []
        preferences.set(f"watch {plant.path}", [str(folder), pattern, *names] if folder else [])
        preferences.save()
        self.changed.emit()

    def _open(self, name: str, opened: Callable[[Progress], Plant]) -> None:
        """The plant that is open stays so if this one cannot be."""
        self.opening = name
        self._submit(opened, self._opened, f"Opening {name}")
        self.changed.emit()

    def _opened(self, plant: Plant) -> None:
        self._stop_polling()
        self.plant, self.watch, self.machines, self.points, self.standings = plant, None, [], [], []
        self.context.preferences.add_recent(plant.path)
        self._submit(partial(_last_listing, plant), self._listed, f"Listing {plant.name}")
        self._timer.start()
        if remembered := [
            str(each) for each in self.context.preferences.get(f"watch {plant.path}", list[object]())
        ]:
            with suppress(TypeError, ValueError):
                folder, pattern, *names = remembered
                self.set_watch(Path(folder), Target(*names) if names else None, pattern)

    def _submit(self, job: Callable[[Progress], object], done: Callable, message: str) -> None:
        worker = self.context.workers.plant
        worker.drop(self._task)
        self._asked_at = time.monotonic()
        self._task = worker.submit(after_painting(job), done, self._failed, message)

    def _listed(self, listing: _Listing) -> None:
        self.machines, self.points, self.standings = listing.machines, listing.points, listing.standings
        self._stamp, self.simulated, self.pattern = listing.stamp, listing.simulated, listing.pattern
        self._task, self.opening, self._is_paused = None, "", False
        self.changed.emit()
        if listing.stamp is None:
            self.refresh()

    def _failed(self, error: BdxError) -> None:
        self._task, self.opening, self._is_paused = None, "", isinstance(error, Cancelled)
        if self._is_paused and self.plant:
            error = Cancelled("Cancelled, so the plant's list may be out of date. Choose Refresh to go on.")
        self.context.banner.show_error(error)
        self.changed.emit()

    def _stop_polling(self) -> None:
        self.context.workers.watch.drop(self._poll)
        self._poll = None

    def _look(self) -> None:
        if self.plant and self._poll is None:
            job = partial(_poll, self.plant, self.watch)
            self._poll = self.context.workers.watch.submit(job, self._looked, self._could_not_look)

    def _looked(self, found: tuple[object, News | None, str]) -> None:
        stamp, news, trouble = found
        self._poll = None
        age_s, is_settled, self._seen = time.monotonic() - self._asked_at, stamp == self._seen, stamp
        is_due = is_settled or age_s > _WHILE_CHANGING_S or bool(news and news.outcomes)
        has_changed = stamp != self._stamp and is_due
        if (has_changed or age_s > _UNCHANGED_S) and self._task is None and not self._is_paused:
            # A listing that fails is tried again when the file next changes, or comes back.
            self._stamp = stamp
            if stamp is not None:
                self.refresh()
        if trouble != self.trouble:
            self.trouble = trouble
            self.changed.emit()
        if news and (news.outcomes or news.alerts):
            self.watched.emit(news)

    def _could_not_look(self, error: BdxError) -> None:
        self._looked((None, None, str(error)))


def _created(path: Path) -> Plant:
    """A save dialog offers to replace a file, and no plant is ever lost that way."""
    if size_of(path):
        raise PlantError(
            f"{path.name} exists, and BDX never replaces a plant. Open it, or choose another name."
        )
    return Plant.open(path, create=True)


def _demo(progress: Progress) -> Plant:
    from bdx_desktop.workflows.plant.demo import demo_plant

    return demo_plant(progress)


def _listed_as(plant: Plant, stamp: object, standings: list[Standing]) -> _Listing:
    points = sorted((each.point for each in standings), key=lambda each: each.full_path.casefold())
    # A machine that another program deleted a moment ago still has its standings here.
    owners = {each.id: each for each in (*machines(plant), *(point.machine for point in points))}
    return _Listing(
        stamp, list(owners.values()), points, standings, bool(plant.get("simulated")), plant.get("pattern")
    )


def _listing(plant: Plant, progress: Progress) -> _Listing:
    plant = plant.during(progress)
    return _listed_as(plant, plant.stamp(), plant_status(plant, progress))


def _last_listing(plant: Plant, progress: Progress) -> _Listing:
    """After an update of BDX a large plant takes seconds to assess, and its last list shows meanwhile."""
    if (standings := last_status(plant.during(progress))) is None:
        return _listing(plant, progress)
    return _listed_as(plant.during(progress), None, standings)


def _poll(plant: Plant, watch: Watch | None, progress: Progress) -> tuple[object, News | None, str]:
    news, stamp = None, None
    try:
        stamp = plant.during(progress).stamp()
        if watch:
            news = watch.following.poll(progress)
            stamp = plant.during(progress).stamp() if news.outcomes else stamp
    except BdxError as error:
        return stamp, news, str(error)
    return stamp, news, ""
