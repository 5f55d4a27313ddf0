"""The window once a file is open: the list on the left, and the chosen file's page."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QApplication, QSplitter, QStackedWidget

from bdx_desktop.domain.run import HoldsRun
from bdx_desktop.domain.signal import Recording
from bdx_desktop.gui import jobs
from bdx_desktop.gui.context import Context
from bdx_desktop.gui.documents import Document, Documents
from bdx_desktop.gui.file_list import FileList
from bdx_desktop.gui.histories import Histories, History
from bdx_desktop.gui.import_dialog import ImportDialog
from bdx_desktop.gui.life_page import LifePage
from bdx_desktop.gui.recording_page import RecordingPage
from bdx_desktop.gui.reporting import ask_and_export
from bdx_desktop.gui.widgets import button, column, frame, label
from bdx_desktop.workflows.importing import is_unclear

_SIDEBAR_WIDTH = 232


class Workspace(QSplitter):
    """`pages` holds one page for each kind of thing that can be open."""

    open_requested = Signal()
    history_requested = Signal()
    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(handleWidth=1)
        self.context = context
        self.documents = Documents(context.workers, self)
        self.histories = Histories(context.workers, self)
        self.files = FileList(self.documents, self.histories)
        self.page = RecordingPage(self.documents, replace(context))
        self.pages = QStackedWidget()
        self.pages.addWidget(self.page)
        self.pages.setContentsMargins(12, 8, 12, 8)
        open_button = button("Open files…", self.open_requested.emit, icon="open")
        history_button = button("Open a history…", self.history_requested.emit)
        self.sidebar = frame(
            column(open_button, history_button, label("Files", "caption"), self.files, margins=(8, 12)),
            "sidebar",
        )
        self.sidebar.setMinimumWidth(140)
        self.addWidget(self.sidebar)
        self.addWidget(self.pages)
        self.setCollapsible(1, False)
        self.setStretchFactor(1, 1)
        self.setSizes([_SIDEBAR_WIDTH, 1150])
        self._splitters = {"files": self, "verdict": self.page.result, "plots": self.page.diagnosis_tab}
        for name, splitter in self._splitters.items():
            splitter.restoreState(context.preferences.get_state(f"{name}_layout"))
        self.files.addAction("Close", self.close_current)
        self.files.addAction("Close all", self.close_all)
        self.files.chosen.connect(self._show)
        self.documents.changed.connect(self._document_changed)
        self.histories.changed.connect(self._history_changed)
        self.page.report_requested.connect(self.export_report)
        self.page.import_requested.connect(self.ask_how_to_import)

    @property
    def current(self) -> Document | None:
        """The recording on show, if it is one."""
        return self.files.current if isinstance(self.files.current, Document) else None

    @property
    def shown_page(self) -> RecordingPage | LifePage:
        return self.life_page if isinstance(self.files.current, History) else self.page

    @cached_property
    def life_page(self) -> LifePage:
        page = LifePage(self.histories, replace(self.context))
        page.snapshot_opened.connect(self._add_snapshot)
        self.pages.addWidget(page)
        return page

    def open_paths(self, paths: Sequence[Path]) -> None:
        histories = {each.path for each in self.histories.all}
        histories |= {path for path in paths if os.path.isdir(path)}
        opened = [(self.histories if path in histories else self.documents).open(path) for path in paths]
        if opened:
            self.files.select(opened[0])

    def open_history(self, path: Path) -> None:
        self.files.select(self.histories.open(path))

    def open_recording(self, recording: Recording) -> None:
        self.files.select(self.documents.add_recording(recording))

    def open_demo(self, bring_up: bool = True) -> None:
        self.context.workers.analysis.submit(
            jobs.simulate_demo,
            partial(self._add_demo, bring_up),
            self.context.banner.show_error,
            "Simulating the demo",
        )

    def close_current(self) -> None:
        if self.current:
            self.documents.close(self.current)
        elif isinstance(self.files.current, History):
            self.histories.close(self.files.current)

    def close_all(self) -> None:
        self.files.setCurrentRow(-1)
        for history in list(self.histories.all):
            self.histories.close(history)
        for document in list(self.documents.all):
            self.documents.close(document)

    def export_report(self) -> None:
        if self.current and self.current.inspection:
            ask_and_export(self.current, self.documents, self.context, self)
        elif isinstance(self.files.current, History):
            self.life_page.ask_for_report()

    def ask_how_to_import(self) -> None:
        if (document := self.current) and document.path and os.path.isfile(document.path):
            document.asked = True
            context = replace(self.context, subject=document.path.stem)
            dialog = ImportDialog(document.path, document.answers, context, self)
            dialog.chosen.connect(partial(self.documents.import_with, document))
            dialog.open()

    def share_settings(self) -> None:
        if self.current:
            count = self.documents.share_settings(self.current)
            self.context.banner.tell(
                f"Files that took the typed settings: {count}.", "good" if count else "neutral"
            )

    def toggle_sidebar(self) -> None:
        self.setSizes([0 if self.sizes()[0] else _SIDEBAR_WIDTH, self.width()])

    def remember(self) -> None:
        self.page.remember()
        for name, splitter in self._splitters.items():
            self.context.preferences.set_state(f"{name}_layout", splitter.saveState())

    def _add_demo(self, bring_up: bool, recordings: list[Recording]) -> None:
        present = {each.name: each for each in self.documents.all if each.path is None}
        demo = [present.get(each.name) or self.documents.add_recording(each) for each in recordings]
        self.histories.open(None)
        self.files.select(demo[0], bring_up)

    def _add_snapshot(self, recording: Recording, channel: int) -> None:
        place = recording.name, recording.path
        document = next((each for each in self.documents.all if (each.name, each.path) == place), None)
        document = document or self.documents.add_recording(recording)
        self.documents.choose_channel(document, channel)
        self.files.select(document)

    def _show(self, shown: Document | History | None) -> None:
        self.page.show_document(self.current)
        if isinstance(shown, History) or "life_page" in vars(self):
            self.life_page.show_history(shown if isinstance(shown, History) else None)
        self.pages.setCurrentWidget(self.shown_page)
        self.changed.emit()

    def _ask_if_unclear(self, document: Document) -> None:
        unprompted = document is self.current and not document.asked and not QApplication.activeModalWidget()
        document.asked = True
        # A snapshot of a history has no hash: it was read with the history's settings.
        if unprompted and document.original and document.original.sha256 and is_unclear(document.original):
            self.ask_how_to_import()

    def _history_changed(self, history: History) -> None:
        if history.path and history.has_result:
            self.context.preferences.add_recent(history.path)
        self.changed.emit()

    def _document_changed(self, document: Document) -> None:
        if isinstance(document.error, HoldsRun) and document.path:
            history = self.histories.open(document.path)
            if document is self.current:
                self.files.select(history)
            self.documents.close(document)
        if document.path and document.inspection and not document.has_opinions:
            self.context.preferences.add_recent(document.path)
            self._ask_if_unclear(document)
        self.changed.emit()
