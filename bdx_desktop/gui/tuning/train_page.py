"""The wizard's fourth page: training, while the rest of the window stays usable."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar

from bdx_desktop.charts.tuning_charts import loss_chart
from bdx_desktop.domain.errors import BdxError, Cancelled
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.tuning import Goal, Life, LossListener, Specimen, TuningOptions
from bdx_desktop.gui.plot import Plot
from bdx_desktop.gui.tuning.parts import Page
from bdx_desktop.gui.widgets import STRETCH, ShortLabel, button, label, row
from bdx_desktop.gui.worker import Task

if TYPE_CHECKING:
    from bdx_desktop.gui.tuning.wizard import TuningWizard
    from bdx_desktop.workflows.tuning.tune import Tuning

_REDRAW_MS = 250
_PACE_WINDOW_S = 15.0


class TrainPage(Page):
    step = "Train"

    def __init__(self, wizard: TuningWizard) -> None:
        super().__init__(
            wizard,
            "Training",
            "Each check trains with some bearings left out, and is then tested on those. The final model "
            "learns from all of them. You can go on working in BDX meanwhile.",
        )
        self.task: Task | None = None
        self._arrived: deque[tuple[str, float, float]] = deque()
        self._losses: dict[str, list[tuple[float, float]]] = {}
        self._pace: deque[tuple[float, float]] = deque()
        self.plot, self.bar = Plot(wizard.context), QProgressBar(textVisible=False)
        self.doing, self.time_left = ShortLabel(role="strong"), label(role="muted")
        self.stop, self.again = button("Cancel training", self._cancel), button("Train again", self.start)
        status = row(self.doing, self.time_left, STRETCH, self.stop, self.again)
        self.fill(status, self.bar, self.plot, grows=self.plot)
        self._timer = QTimer(self, interval=_REDRAW_MS)
        self._timer.timeout.connect(self._draw)

    def initializePage(self) -> None:
        self.start()

    def cleanupPage(self) -> None:
        self.owner.worker.drop(self.task)
        self.task = None
        self._timer.stop()

    def isComplete(self) -> bool:
        return self.owner.tuning is not None

    def start(self) -> None:
        self.owner.tuning, self._losses, self._pace, self._arrived = None, {}, deque(), deque()
        read, arrived = [entry for entry in self.shelf.entries if entry.is_read], self._arrived
        if self.shelf.goal is Goal.LIFE:
            job = partial(_tune, [entry.life for entry in read], ())
        else:
            job = partial(_tune, (), [entry.specimen for entry in read if entry.is_usable])
        job = partial(job, self.shelf.options, lambda *point: arrived.append(point))
        self.task = self.owner.worker.submit(job, self._done, self._failed, "Starting")
        self.tell("")
        self._timer.start()
        self._show_state("Training")

    def _cancel(self) -> None:
        if self.task:
            self.task.progress.cancel()

    def _done(self, tuning: Tuning) -> None:
        self.owner.tuning, self.task = tuning, None
        self.bar.setValue(100)
        self.doing.setText("Done. Next shows whether it helped.")
        self._show_state("Training has finished")
        self.owner.button(self.owner.WizardButton.NextButton).setFocus()

    def _failed(self, error: BdxError) -> None:
        self.task = None
        self.bar.setValue(0)
        self.doing.setText("Nothing was saved.")
        if not isinstance(error, Cancelled):
            self.complain(error)
        self._show_state("Training was stopped")

    def _show_state(self, heading: str) -> None:
        self.heading.setText(heading)
        self.stop.setVisible(self.task is not None)
        self.again.setVisible(self.task is None and self.owner.tuning is None)
        self.time_left.clear()
        self._draw()
        self.completeChanged.emit()

    def _draw(self) -> None:
        while self._arrived:
            name, done, loss = self._arrived.popleft()
            self._losses.setdefault(name, []).append((done, loss))
        self.plot.show_chart(loss_chart(self._losses))
        if self.task is None:
            self._timer.stop()
            return
        self.bar.setValue(round(100 * self.task.fraction))
        self.doing.setText(f"{self.task.message}…")
        self.time_left.setText(self._time_left(self.task.fraction))

    def _time_left(self, fraction: float) -> str:
        now = time.monotonic()
        if fraction:
            self._pace.append((now, fraction))
        while self._pace and now - self._pace[0][0] > _PACE_WINDOW_S:
            self._pace.popleft()
        if not self._pace or now - self._pace[0][0] < 1 or fraction <= self._pace[0][1]:
            return ""
        seconds = (1 - fraction) * (now - self._pace[0][0]) / (fraction - self._pace[0][1])
        return (
            f"About {seconds / 60:.0f} min left"
            if seconds > 90
            else f"About {5 * (seconds // 5 + 1):.0f} s left"
        )


def _tune(
    lives: Sequence[Life],
    specimens: Sequence[Specimen],
    options: TuningOptions,
    on_loss: LossListener,
    progress: Progress,
) -> Tuning:
    from bdx_desktop.workflows.tuning.tune import tune_on_lives, tune_on_specimens

    if lives:
        return tune_on_lives(lives, options, progress, on_loss)
    return tune_on_specimens(specimens, options, progress, on_loss)
