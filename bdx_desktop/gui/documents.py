"""The open recordings, and the work that keeps each one's diagnosis in step with its settings."""

from __future__ import annotations

import time
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject
from PySide6.QtCore import Signal as QtSignal

from bdx_desktop.charts import wording
from bdx_desktop.domain.diagnosis import Diagnosis, Inspection, Verdict
from bdx_desktop.domain.errors import BdxError, Cancelled, ReadError
from bdx_desktop.domain.signal import NO_SETTINGS, Recording, Signal
from bdx_desktop.gui import jobs
from bdx_desktop.gui.worker import Task, Workers
from bdx_desktop.report.details import NO_DETAILS, ReportDetails

if TYPE_CHECKING:
    from bdx_desktop.workflows.importing import Answers

# For the first verdict to be drawn before the networks, and torch as it loads, take the interpreter.
_HEAD_START_S = 0.1


@dataclass(eq=False)
class Document:
    """`inspection` always belongs to the present settings: an edit clears it.

    `typed` holds the user's settings by channel index. `channel` follows the worst channel until `pinned`.
    `answers` are those from the import dialog; `asked` is set once that has been offered.
    `unread` is set while `original` is missing or older than the file and those answers.
    """

    name: str
    path: Path | None = None
    original: Recording | None = None
    typed: jobs.Typed = field(default_factory=dict)
    inspection: Inspection | None = None
    has_opinions: bool = False
    error: BdxError | None = None
    task: Task | None = None
    channel: int = 0
    pinned: bool = False
    report_draft: ReportDetails = NO_DETAILS
    answers: Answers | None = None
    asked: bool = False
    unread: bool = False

    @property
    def signals(self) -> tuple[Signal, ...]:
        return jobs.with_typed(self.original, self.typed) if self.original else ()

    @property
    def diagnosis(self) -> Diagnosis | None:
        return self.inspection.diagnoses[self.channel] if self.inspection else None

    @property
    def has_result(self) -> bool:
        return self.inspection is not None

    @property
    def status(self) -> tuple[str, str, str]:
        """Icon, tone and words."""
        if self.inspection:
            return diagnosis_status(self.inspection.headline)
        if isinstance(self.error, Cancelled):
            return "error", "neutral", "Cancelled"
        if self.error:
            return (
                "error",
                "danger",
                "Could not be opened" if isinstance(self.error, ReadError) else "Analysis failed",
            )
        return "waiting", "neutral", "Analysing…"


def needs_settings(diagnosis: Diagnosis) -> bool:
    return bool(diagnosis.needs) and diagnosis.verdict is Verdict.INCONCLUSIVE


def diagnosis_status(diagnosis: Diagnosis) -> tuple[str, str, str]:
    tone = wording.tone(diagnosis.verdict, diagnosis.severity)
    return tone, tone, "Needs settings" if needs_settings(diagnosis) else diagnosis.verdict.heading


def _stated(signal: Signal, setting: str) -> object:
    """A sensitivity means nothing without the unit that it is in."""
    return (signal.sensitivity, signal.unit) if setting == "sensitivity" else getattr(signal, setting)


class Documents(QObject):
    added = QtSignal(object)
    changed = QtSignal(object)
    removed = QtSignal(object)

    def __init__(self, workers: Workers, parent: QObject) -> None:
        super().__init__(parent)
        self._workers = workers
        self.all: list[Document] = []

    def open(self, path: Path) -> Document:
        """A file that is already open is read again, since it may have changed."""
        document = next((each for each in self.all if each.path == path), None)
        if document is None:
            return self._add(Document(path.name, path, unread=True))
        self.reload(document)
        return document

    def add_recording(self, recording: Recording) -> Document:
        return self._add(Document(recording.name, recording.path, recording))

    def close(self, document: Document) -> None:
        self._stop(document)
        self.all.remove(document)
        self.removed.emit(document)

    def reload(self, document: Document) -> None:
        document.unread = document.path is not None
        self._start(document)

    def import_with(self, document: Document, answers: Answers) -> None:
        """Read a file again with these answers. Open files that lack a rate may share its layout."""
        document.answers = answers
        superseded: dict[str, Any] = dict.fromkeys(("sample_rate_hz", "unit", "sensitivity"))
        document.typed = {index: replace(typed, **superseded) for index, typed in document.typed.items()}
        for each in self.all:
            if each is document or (each.path and any(s.sample_rate_hz is None for s in each.signals)):
                self.reload(each)

    def choose_channel(self, document: Document, channel: int) -> None:
        document.channel, document.pinned = channel, True
        self.changed.emit(document)

    def edit(self, document: Document, setting: str, value: object, alike_channels: bool) -> None:
        """Set a value, or with None return to the file's own; also on channels that shared the old value."""
        signals = document.signals
        old = _stated(signals[document.channel], setting)
        channels = [
            index
            for index, signal in enumerate(signals)
            if index == document.channel or (alike_channels and _stated(signal, setting) == old)
        ]
        for index in channels:
            self._type(document, index, {setting: value})
        document.pinned |= len(channels) < len(signals)
        self._start(document)

    def share_settings(self, source: Document) -> int:
        """Give what was typed for one file to the open files that lack it. Returns how many changed."""
        given = source.typed.get(source.channel, NO_SETTINGS).given()
        unit, count = source.signals[source.channel].unit if given else None, 0
        for document in self.all:
            before = dict(document.typed)
            for index, signal in enumerate(document.signals if document is not source else ()):
                lacking = {name: value for name, value in given.items() if getattr(signal, name) is None}
                if "sensitivity" in lacking and lacking.get("unit", signal.unit) != unit:
                    del lacking["sensitivity"]
                if lacking:
                    self._type(document, index, lacking)
            if document.typed != before:
                self._start(document)
                count += 1
        return count

    def _type(self, document: Document, channel: int, values: dict[str, Any]) -> None:
        old = document.typed.get(channel, NO_SETTINGS)
        # A sensitivity is in the old unit per g, so it cannot outlive that unit.
        stale: dict[str, Any] = {"sensitivity": None} if values.get("unit", old.unit) != old.unit else {}
        document.typed[channel] = replace(old, **stale | values)

    def _add(self, document: Document) -> Document:
        self.all.append(document)
        self.added.emit(document)
        self._start(document)
        return document

    def _stop(self, document: Document) -> None:
        for worker in self._workers.all:
            worker.drop(document.task)
        document.task = None

    def _start(self, document: Document) -> None:
        self._stop(document)
        document.inspection, document.has_opinions, document.error = None, False, None
        job = partial(
            jobs.analyse,
            document.path if document.unread else None,
            document.answers,
            document.original,
            dict(document.typed),
        )
        document.task = self._workers.analysis.submit(
            job,
            partial(self._diagnosed, document),
            partial(self._failed, document),
            f"Analysing {document.name}",
        )
        self.changed.emit(document)

    def _diagnosed(self, document: Document, result: tuple[Recording, jobs.Typed, Inspection]) -> None:
        original, document.typed, inspection = result
        document.pinned &= document.original is not None and original.sha256 == document.original.sha256
        document.pinned &= document.channel < len(original.signals)
        document.original, document.unread = original, False
        document.task = self._workers.background.submit(
            partial(jobs.ask_other_models_from, time.monotonic() + _HEAD_START_S, inspection),
            partial(self._completed, document),
            partial(self._failed, document),
            f"Asking the other models about {document.name}",
        )
        self._show(document, inspection)

    def _completed(self, document: Document, inspection: Inspection) -> None:
        document.task, document.has_opinions = None, True
        self._show(document, inspection)

    def _show(self, document: Document, inspection: Inspection) -> None:
        document.inspection = inspection
        if not document.pinned:
            document.channel = inspection.diagnoses.index(inspection.headline)
        self.changed.emit(document)

    def _failed(self, document: Document, error: BdxError) -> None:
        document.task, document.error = None, error
        self.changed.emit(document)
