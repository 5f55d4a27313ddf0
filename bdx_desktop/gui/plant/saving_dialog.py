"""A dialog that changes the plant. The change waits on a worker, since another program may hold the file."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtWidgets import QDialog, QWidget

from bdx_desktop.domain.errors import BdxError
from bdx_desktop.gui.dialog import Dialog
from bdx_desktop.gui.plant.desk import PlantDesk
from bdx_desktop.gui.worker import Task
from bdx_desktop.plant.file import Plant

Change = Callable[[Plant], object]


class SavingDialog(Dialog):
    """Its `answer()` is the change. Once that is saved it emits `chosen` with the result, and closes."""

    def __init__(self, desk: PlantDesk, title: str, action: str, parent: QWidget) -> None:
        super().__init__(title, action, parent)
        self._plant, self._worker = desk.file, desk.context.workers.plots
        self._task: Task | None = None
        self._worker.changed.connect(self._show_wait)
        self.finished.connect(self._stop)

    def answer(self) -> Change:
        raise NotImplementedError

    def accept(self) -> None:
        if self._task is None:
            try:
                self.run(self.answer(), self._saved)
            except BdxError as error:
                self.complain(error)

    def run(self, job: Change, done: Callable) -> None:
        def finish(result: object) -> None:
            self._stop()
            self.complain(None)
            done(result)

        plant = self._plant
        self._task = self._worker.submit(lambda progress: job(plant.during(progress)), finish, self._failed)
        self.confirm.setEnabled(False)

    def _saved(self, result: object) -> None:
        QDialog.accept(self)
        self.chosen.emit(result)

    def _failed(self, error: BdxError) -> None:
        self._stop()
        self.complain(error)

    def _stop(self) -> None:
        task, self._task = self._task, None
        self._worker.drop(task)
        self.confirm.setEnabled(True)

    def _show_wait(self) -> None:
        if self._task and self._task.message:
            self.complain(BdxError(f"{self._task.message}…"))
