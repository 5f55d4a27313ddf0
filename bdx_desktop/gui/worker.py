"""Runs jobs off the interface thread, and hands their results back on it."""

from __future__ import annotations

import copy
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from bdx_desktop.domain.errors import BdxError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.logs import log_unexpected

_PULSE_MS = 4
# A turn of the interface thread that is shorter needs no help, and one that is longer may wait for the job.
_GIVE_WAY_S = 0.008, 0.1


def explain(error: BaseException) -> BdxError:
    """An error in words for the user. The traceback of an unexpected one goes to the log."""
    if isinstance(error, BdxError):
        return copy.copy(error)
    if isinstance(error, MemoryError):
        return BdxError("There is not enough memory for this. Close some files, or use a shorter recording.")
    if isinstance(error, OSError) and error.strerror:
        return BdxError(f"{error.filename or 'A file or device'} could not be used: {error.strerror}.")
    log_unexpected(error)
    return BdxError(f"BDX met an unexpected problem ({type(error).__name__}: {error}). Please report it.")


@dataclass(eq=False)
class Task:
    """Exactly one of `on_done` and `on_error` is called, unless the task is dropped first."""

    on_done: Callable[[Any], object]
    on_error: Callable[[BdxError], object]
    progress: Progress
    message: str
    fraction: float = 0.0


class Worker(QObject):
    """One thread and its queue. Jobs must not touch widgets; their callbacks may."""

    changed = Signal()
    _progressed = Signal(int, float, str)
    _finished = Signal(int, object, object)

    def __init__(self, name: str, parent: QObject) -> None:
        super().__init__(parent)
        self._executor = ThreadPoolExecutor(1, f"bdx-{name}")
        self._tasks: dict[int, Task] = {}
        self._count = 0
        self._pulse = QTimer(self, interval=_PULSE_MS)
        self._pulse.timeout.connect(self._beat)
        self._beat_s = 0.0
        self._progressed.connect(self._show_progress, Qt.ConnectionType.QueuedConnection)
        self._finished.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def tasks(self) -> list[Task]:
        """The running task, then those that wait."""
        return list(self._tasks.values())

    def submit(
        self,
        job: Callable[[Progress], Any],
        on_done: Callable[[Any], object],
        on_error: Callable[[BdxError], object],
        message: str = "",
    ) -> Task:
        self._count += 1
        task = Task(on_done, on_error, Progress(partial(self._report, self._count)), message)
        self._tasks[self._count] = task
        self._beat()
        self._executor.submit(self._run, self._count, job, task.progress)
        self.changed.emit()
        return task

    def drop(self, task: Task | None) -> None:
        """Stop a task whose result nobody wants any more; neither callback is called."""
        if task:
            task.progress.cancel()
            self._tasks = {number: each for number, each in self._tasks.items() if each is not task}
            self.changed.emit()

    def cancel_all(self) -> None:
        """Each task's `on_error` gets `Cancelled` when it stops. One that is already done still counts."""
        for task in self.tasks:
            task.progress.cancel()

    def shut_down(self) -> None:
        self.cancel_all()
        self._tasks.clear()
        self._executor.shutdown(wait=True, cancel_futures=True)

    def _run(self, number: int, job: Callable[[Progress], Any], progress: Progress) -> None:
        try:
            progress.report(0)
            self._finished.emit(number, [job(progress)], None)
        except Exception as error:
            self._finished.emit(number, None, explain(error))

    def _beat(self) -> None:
        self._beat_s = time.perf_counter()
        (self._pulse.start if self._tasks else self._pulse.stop)()

    def _report(self, number: int, fraction: float, message: str) -> None:
        """The job pauses while the interface thread is in a long turn, which it would draw out to a stall."""
        earliest_s, latest_s = _GIVE_WAY_S
        while earliest_s < time.perf_counter() - self._beat_s < latest_s:
            time.sleep(_PULSE_MS / 1000)
        self._progressed.emit(number, fraction, message)

    def _show_progress(self, number: int, fraction: float, message: str) -> None:
        if task := self._tasks.get(number):
            task.fraction, task.message = fraction, message or task.message
            self.changed.emit()

    def _deliver(self, number: int, result: list[Any], error: BdxError | None) -> None:
        if task := self._tasks.pop(number, None):
            if error:
                task.on_error(error)
            else:
                task.on_done(result[0])
            self.changed.emit()


class Workers:
    """Separate queues, so that neither a verdict nor a plot waits behind slower work."""

    def __init__(self, parent: QObject) -> None:
        self.analysis = Worker("analysis", parent)
        self.background = Worker("background", parent)
        self.plots = Worker("plots", parent)
        self.tuning = Worker("tuning", parent)
        self.plant = Worker("plant", parent)
        self.watch = Worker("watch", parent)
        self.all = (self.analysis, self.background, self.plots, self.tuning, self.plant, self.watch)

    @property
    def idle(self) -> bool:
        return not any(worker.tasks for worker in self.all)

    def shut_down(self) -> None:
        for worker in self.all:
            worker.cancel_all()
        for worker in self.all:
            worker.shut_down()
