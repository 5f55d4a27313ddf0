"""The open histories, and the work that keeps each one's forecast in step with its settings."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from bdx_desktop.domain.errors import BdxError, Cancelled, SettingError
from bdx_desktop.domain.forecast import Forecast
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.run import NO_RUN_SETTINGS, Run, RunSettings
from bdx_desktop.gui.worker import Task, Workers
from bdx_desktop.report.details import NO_DETAILS, ReportDetails
from bdx_desktop.workflows.outlook import outlook_of
from bdx_desktop.workflows.tuning.library import chosen_for_files


@dataclass(eq=False)
class History:
    """`path` is None for the demo. While `run` is None, `forecast` covers what has been read so far."""

    name: str
    path: Path | None
    settings: RunSettings = NO_RUN_SETTINGS
    model: str | None = None
    onset_index: int | None = None
    failed: bool = False
    run: Run | None = None
    forecast: Forecast | None = None
    error: BdxError | None = None
    task: Task | None = None
    report_draft: ReportDetails = NO_DETAILS

    @property
    def has_result(self) -> bool:
        return self.forecast is not None and self.task is None

    @property
    def status(self) -> tuple[str, str, str]:
        """Icon, tone and words."""
        if isinstance(self.error, Cancelled):
            return "error", "neutral", "Cancelled"
        if isinstance(self.error, SettingError):
            return "neutral", "neutral", "Needs settings"
        if self.error:
            return "error", "danger", "No forecast" if self.run else "Could not be opened"
        if self.task or self.forecast is None:
            return "waiting", "neutral", "Forecasting…" if self.run else "Reading the history…"
        outlook = outlook_of(self.forecast)
        return outlook.tone, outlook.tone, outlook.heading


class Histories(QObject):
    added = Signal(object)
    changed = Signal(object)
    removed = Signal(object)
    _grew = Signal(object, object, object)

    def __init__(self, workers: Workers, parent: QObject) -> None:
        super().__init__(parent)
        self._workers = workers
        self.all: list[History] = []
        self._grew.connect(self._show_partial, Qt.ConnectionType.QueuedConnection)

    def open(self, path: Path | None) -> History:
        """A history that is already open is read again, since it may have grown."""
        history = next((each for each in self.all if each.path == path), None)
        if history is None:
            history = History(path.name if path else "Simulated history", path)
            self.all.append(history)
            self.added.emit(history)
        self.reload(history)
        return history

    def close(self, history: History) -> None:
        self._stop(history)
        self.all.remove(history)
        self.removed.emit(history)

    def reload(self, history: History) -> None:
        history.run = history.forecast = None
        job = partial(_read, history.path, history.settings, partial(self._grew.emit, history))
        self._start(history, job, self._was_read, f"Reading {history.name}")

    def update(self, history: History) -> None:
        """Forecast again, after a change of model, onset or outcome."""
        if history.run:
            job = partial(
                _forecast, replace(history.run, failed=history.failed), history.model, history.onset_index
            )
            self._start(history, job, self._was_forecast, f"Forecasting {history.name}")

    def _start(
        self, history: History, job: Callable[[Progress], object], done: Callable, message: str
    ) -> None:
        self._stop(history)
        history.error = None
        history.task = self._workers.background.submit(
            job, partial(done, history), partial(self._failed, history), message
        )
        self.changed.emit(history)

    def _stop(self, history: History) -> None:
        self._workers.background.drop(history.task)
        history.task = None

    def _show_partial(self, history: History, progress: Progress, forecast: Forecast) -> None:
        if history.task and history.task.progress is progress:
            history.forecast = forecast
            self.changed.emit(history)

    def _was_read(self, history: History, run: Run) -> None:
        history.run, history.name = run, history.name if history.path else run.name
        self.update(history)

    def _was_forecast(self, history: History, forecast: Forecast) -> None:
        history.task, history.forecast = None, forecast
        self.changed.emit(history)

    def _failed(self, history: History, error: BdxError) -> None:
        history.task, history.forecast, history.error = None, None, error
        self.changed.emit(history)


def _read(
    path: Path | None, settings: RunSettings, show: Callable[[Progress, Forecast], None], progress: Progress
) -> Run:
    from bdx_desktop.workflows.demo_run import demo_run
    from bdx_desktop.workflows.forecast import forecast_run, open_run

    if path is None:
        return demo_run(progress)
    return open_run(path, settings, progress, lambda so_far: show(progress, forecast_run(so_far)))


def _forecast(run: Run, model: str | None, onset_index: int | None, progress: Progress) -> Forecast:
    from bdx_desktop.workflows.forecast import forecast_run

    return forecast_run(run, model or chosen_for_files("forecast"), onset_index, progress)
