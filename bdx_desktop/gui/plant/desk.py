"""The open plant, its standings, and the work that keeps them current, whoever changes the file."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from bdx_desktop.domain.errors import BdxError, Cancelled, SettingError
from bdx_desktop.domain.plant import Machine, PlantError, Point, Target
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.standing import Standing
from bdx_desktop.gui.plot import Context
from bdx_desktop.gui.worker import Task
from bdx_desktop.plant.file import Plant
from bdx_desktop.workflows.plant.editing import machines
from bdx_desktop.workflows.plant.status import plant_status

if TYPE_CHECKING:
    from bdx_desktop.workflows.plant.watching import FolderWatch, News

_POLL_MS = 1000
_Listing = tuple[int, list[Machine], list[Standing], bool]


class PlantDesk(QObject):
    """`opening` names a plant that is on its way. `trouble` is why the watched folder cannot be followed."""

    changed = Signal()
    watched = Signal(object)

    def __init__(self, context: Context, parent: QObject) -> None:
        super().__init__(parent)
        self.context = context
        self.plant: Plant | None = None
        self.machines: list[Machine] = []
        self.standings: list[Standing] = []
        self.simulated = False
        self.opening = self.trouble = ""
        self.watch: FolderWatch | None = None
        self._listed_at = 0
        self._task: Task | None = None
        self._poll: Task | None = None
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._look)

    @property
    def points(self) -> list[Point]:
        return sorted(
            (each.point for each in self.standings), key=lambda each: str(Target.of(each)).casefold()
        )

    @property
    def file(self) -> Plant:
        if self.plant is None:
            raise SettingError("No plant is open. Open or make one from the Plant menu.")
        return self.plant

    def open(self, path: Path, new: bool = False) -> None:
        self._open(path.stem, lambda _: _created(path) if new else Plant.open(path))

    def open_demo(self) -> None:
        self._open("the demo plant", _demo)

    def close(self) -> None:
        self._timer.stop()
        self.context.workers.plant.drop(self._task)
        self._stop_polling()
        self.plant = self.watch = self._task = None
        self.machines, self.standings, self.opening, self.trouble = [], [], "", ""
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
            from bdx_desktop.workflows.plant.watching import FolderWatch

            self.watch = FolderWatch(plant, folder, target, pattern)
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
        self.plant, self.watch, self.machines, self.standings = plant, None, [], []
        self.context.preferences.add_recent(plant.path)
        self._submit(partial(_listing, plant), self._listed, f"Listing {plant.name}")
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
        self._task = worker.submit(job, done, self._failed, message)

    def _listed(self, listing: _Listing) -> None:
        self._listed_at, self.machines, self.standings, self.simulated = listing
        self._task, self.opening = None, ""
        self.changed.emit()

    def _failed(self, error: BdxError) -> None:
        self._task, self.opening, self._listed_at = None, "", 0
        if isinstance(error, Cancelled) and self.plant:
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

    def _looked(self, found: tuple[int, News | None, str]) -> None:
        saved_at, news, trouble = found
        self._poll = None
        if self._listed_at not in (0, saved_at) and self._task is None:
            self.refresh()
        if trouble != self.trouble:
            self.trouble = trouble
            self.changed.emit()
        if news and (news.outcomes or news.alerts):
            self.watched.emit(news)

    def _could_not_look(self, error: BdxError) -> None:
        self._looked((self._listed_at, None, str(error)))


def _created(path: Path) -> Plant:
    """A save dialog offers to replace a file, and no plant is ever lost that way."""
    if path.exists() and path.stat().st_size:
        raise PlantError(
            f"{path.name} exists, and BDX never replaces a plant. Open it, or choose another name."
        )
    return Plant.open(path, create=True)


def _demo(progress: Progress) -> Plant:
    from bdx_desktop.workflows.plant.demo import demo_plant

    return demo_plant(progress)


def _saved_at(plant: Plant) -> int:
    try:
        return plant.path.stat().st_mtime_ns
    except OSError as error:
        raise PlantError(f"{plant.path} can no longer be reached. Check the drive or the network.") from error


def _listing(plant: Plant, progress: Progress) -> _Listing:
    return _saved_at(plant), machines(plant), plant_status(plant, progress), bool(plant.get("simulated"))


def _poll(plant: Plant, watch: FolderWatch | None, progress: Progress) -> tuple[int, News | None, str]:
    try:
        news, trouble = watch.poll(progress) if watch else None, ""
    except BdxError as error:
        news, trouble = None, str(error)
    return _saved_at(plant), news, trouble
