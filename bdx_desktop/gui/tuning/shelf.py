"""The runs or recordings that the wizard has been given, read and checked off the interface thread."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.errors import BdxError
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.run import NO_RUN_SETTINGS, Run, RunSettings
from bdx_desktop.domain.signal import Signal as Channel
from bdx_desktop.domain.tuning import Concern, Goal, Life, Specimen, TuningOptions
from bdx_desktop.gui.worker import Task, Worker
from bdx_desktop.workflows.tuning.checks import (
    NO_ONSET,
    ONSETLESS,
    check_lives,
    check_specimens,
    lacking,
    onset_of,
)


@dataclass(eq=False)
class Entry:
    """One from the plant has no `path`. `failed` is None until the user has said."""

    name: str
    path: Path | None = None
    settings: RunSettings = NO_RUN_SETTINGS
    failed: bool | None = None
    onset_index: int | None = None
    end_index: int | None = None
    label: Verdict | None = None
    bearing: str = ""
    machine: str = ""
    run: Run | None = None
    signal: Channel | None = None
    channels: tuple[str, ...] = ()
    error: BdxError | None = None
    concern: Concern | None = None
    shown_onset: int | None = None
    task: Task | None = None

    @property
    def is_read(self) -> bool:
        return self.run is not None or self.signal is not None

    @property
    def is_usable(self) -> bool:
        return self.is_read and not (self.concern and self.concern.leaves_out)

    @property
    def life(self) -> Life:
        assert self.run is not None
        return Life(self.run, bool(self.failed), self.onset_index, self.end_index)

    @property
    def specimen(self) -> Specimen:
        assert self.signal is not None
        return Specimen(self.name, self.signal, self.label, self.bearing)

    @property
    def status(self) -> tuple[str, str]:
        """Words and a tone."""
        if self.error:
            return str(self.error), "danger"
        if not self.is_read:
            return "Reading…", "waiting"
        if self.concern and self.concern not in ONSETLESS:
            return f"{'Not used. ' * self.concern.leaves_out}{self.concern.message}", "warning"
        if self.run is not None and self.failed is None:
            return "Say how it ended.", "neutral"
        if self.concern is NO_ONSET:
            return "No onset of damage was found. It is not used unless you place one in Review.", "warning"
        if self.concern:
            return f"Not used. {self.concern.message}", "neutral"
        return "Ready, as a lower bound on life" if self.failed is False else "Ready", "good"


class Shelf(QObject):
    """Runs and recordings are kept apart, so that going back to change the goal loses neither."""

    listed = Signal()
    changed = Signal(object)

    def __init__(self, worker: Worker, parent: QObject) -> None:
        super().__init__(parent)
        self.goal, self.options = Goal.LIFE, TuningOptions()
        self._worker = worker
        self._runs: list[Entry] = []
        self._recordings: list[Entry] = []
        self._checking: Task | None = None

    @property
    def entries(self) -> list[Entry]:
        return self._runs if self.goal is Goal.LIFE else self._recordings

    @property
    def is_busy(self) -> bool:
        return self._checking is not None or any(entry.task for entry in self.entries)

    @property
    def obstacle(self) -> str:
        """What keeps the data from going on to review; empty if nothing does."""
        if self.goal is not Goal.LIFE:
            return lacking([entry.specimen for entry in self.entries if entry.is_usable], self.goal)
        wanted = [
            e for e in self.entries if e.is_usable or e.concern in ONSETLESS or e.onset_index or e.end_index
        ]
        if any(entry.failed is None for entry in wanted):
            return "Say for each run whether it ended in failure."
        return "" if any(entry.failed for entry in wanted) else "Add a usable run that ended in failure."

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self.entries.append(entry)
            if entry.path and not entry.error:
                self._read(entry)
        self.listed.emit()
        self.check()

    def remove(self, entry: Entry) -> None:
        self._worker.drop(entry.task)
        self.entries.remove(entry)
        self.listed.emit()
        self.check()

    def reload(self, entry: Entry) -> None:
        self._read(entry)
        self.changed.emit(entry)

    def check(self) -> None:
        self._worker.drop(self._checking)
        self._checking = None
        if not any(entry.task for entry in self.entries):
            read = [entry for entry in self.entries if entry.is_read]
            if self.goal is Goal.LIFE:
                job = partial(_check_runs, [entry.life for entry in read], self.options.model or "trend")
            else:
                job = partial(_check_recordings, [entry.specimen for entry in read], self.goal)
            self._checking = self._worker.submit(
                job,
                partial(self._checked, read),
                lambda error: self._checked(read, [(Concern(str(error)), None)] * len(read)),
            )
        self.changed.emit(None)

    def _checked(
        self, entries: Sequence[Entry], results: Sequence[tuple[Concern | None, int | None]]
    ) -> None:
        self._checking = None
        for entry, result in zip(entries, results, strict=True):
            if (entry.concern, entry.shown_onset) != result:
                entry.concern, entry.shown_onset = result
                self.changed.emit(entry)
        self.changed.emit(None)

    def _read(self, entry: Entry) -> None:
        assert entry.path
        self._worker.drop(entry.task)
        entry.run = entry.signal = entry.error = entry.concern = None
        job = partial(_read_run if self.goal is Goal.LIFE else _read_recording, entry.path, entry.settings)
        done = partial(self._was_read, entry)
        entry.task = self._worker.submit(job, done, done, f"Reading {entry.name}")

    def _was_read(self, entry: Entry, result: Run | tuple[Channel, tuple[str, ...]] | BdxError) -> None:
        entry.task = None
        if isinstance(result, BdxError):
            entry.error = result
        elif isinstance(result, Run):
            entry.run, entry.channels = result, result.channels
        else:
            entry.signal, entry.channels = result
        self.changed.emit(entry)
        self.check()


def _read_run(path: Path, settings: RunSettings, progress: Progress) -> Run:
    from bdx_desktop.workflows.tuning.sources import open_first_channel

    return open_first_channel(path, settings, progress)


def _read_recording(path: Path, settings: RunSettings, progress: Progress) -> tuple[Channel, tuple[str, ...]]:
    from bdx_desktop.workflows.tuning.sources import open_channel

    return open_channel(path, settings, progress)


def _check_runs(lives: list[Life], model: str, progress: Progress) -> list[tuple[Concern | None, int | None]]:
    return list(zip(check_lives(lives, model, progress), map(onset_of, lives), strict=True))


def _check_recordings(
    specimens: list[Specimen], goal: Goal, progress: Progress
) -> list[tuple[Concern | None, int | None]]:
    return [(concern, None) for concern in check_specimens(specimens, goal)]
