"""The window once a file is open: the list on the left, and the chosen file's page."""

from __future__ import annotations

import gc
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget

from bdx_desktop.domain.signal import Recording
from bdx_desktop.gui import jobs
from bdx_desktop.gui.documents import Document, Documents
from bdx_desktop.gui.file_list import FileList
from bdx_desktop.gui.plot import Context
from bdx_desktop.gui.recording_page import RecordingPage
from bdx_desktop.gui.reporting import ask_and_export
from bdx_desktop.gui.widgets import button, column, frame, label

_SIDEBAR_WIDTH = 232


class Workspace(QSplitter):
    """`pages` holds one page for each kind of thing that can be open."""

    open_requested = Signal()
    changed = Signal()

    def __init__(self, context: Context) -> None:
        super().__init__(handleWidth=1)
        self.context = context
        self.documents = Documents(context.workers, self)
        self.files = FileList(self.documents)
        self.page = RecordingPage(self.documents, context)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.page)
        self.pages.setContentsMargins(12, 8, 12, 8)
        open_button = button("Open files…", self.open_requested.emit, icon="open")
        self.sidebar = frame(
            column(open_button, label("Files", "caption"), self.files, margins=(8, 12)), "sidebar"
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
        self.files.chosen.connect(self._show)
        self.documents.changed.connect(self._document_changed)
        self.page.report_requested.connect(self.export_report)
        # Freezing keeps torch's many objects out of every later collection. Whatever stops the model from
        # loading is reported with the first file that needs it.
        context.workers.analysis.submit(
            jobs.load_model, lambda _: gc.freeze(), lambda _: None, "Loading the model"
        )

    @property
    def current(self) -> Document | None:
        return self.files.current

    def open_paths(self, paths: Sequence[Path]) -> None:
        if opened := [self.documents.open(path) for path in paths]:
            self.files.select(opened[0])

    def open_demo(self) -> None:
        self.context.workers.analysis.submit(
            jobs.simulate_demo, self._add_demo, self.context.banner.show_error, "Simulating the demo"
        )

    def close_current(self) -> None:
        if self.current:
            self.documents.close(self.current)

    def close_all(self) -> None:
        for document in sorted(self.documents.all, key=lambda each: each is self.current):
            self.documents.close(document)

    def export_report(self) -> None:
        if self.current and self.current.inspection:
            ask_and_export(self.current, self.documents, self.context, self)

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

    def _add_demo(self, recordings: list[Recording]) -> None:
        present = {each.name: each for each in self.documents.all if each.path is None}
        demo = [present.get(each.name) or self.documents.add_recording(each) for each in recordings]
        self.files.select(demo[0])

    def _show(self, document: Document | None) -> None:
        self.page.show_document(document)
        self.changed.emit()

    def _document_changed(self, document: Document) -> None:
        if document.path and document.inspection and not document.has_opinions:
            self.context.preferences.add_recent(document.path)
        self.changed.emit()
