"""The wizard's second page: the runs or recordings, and what is known of each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QLineEdit

from bdx_desktop.domain.diagnosis import Verdict
from bdx_desktop.domain.progress import Progress
from bdx_desktop.domain.tuning import MAX_LISTED, TEACHABLE, Goal
from bdx_desktop.gui.tuning import gathering
from bdx_desktop.gui.tuning.entry_strip import EntryStrip
from bdx_desktop.gui.tuning.parts import Page, Table
from bdx_desktop.gui.tuning.shelf import Entry
from bdx_desktop.gui.widgets import STRETCH, Picker, button, frame, row

if TYPE_CHECKING:
    from bdx_desktop.gui.tuning.wizard import TuningWizard

_NAME, _SIZE, _ANSWER, _BEARING, _STATUS = range(5)
_ROW_HEIGHT = 38
# Each row has editors, and making many at once would stall the window.
_ROWS_PER_TURN = 5
_BUSY = "Reading and checking…"
_ENDINGS = (("Choose…", None), ("It failed", True), ("Removed, still running", False))
_CONDITIONS = (("Unknown", None), *((each.replace("_", " ").capitalize(), each.value) for each in TEACHABLE))
_RECORDINGS = (
    "Add or drop recordings of this machine, and say what was found in each bearing. Give recordings of the "
    "same physical bearing the same name under Bearing, so that the test is fair."
)
_WORDS = {
    Goal.LIFE: (
        "Which bearings should it learn from?",
        "Add or drop one history for each bearing, all from the same kind of machine. A bearing that was "
        "removed while still running only shows that its life was at least that long.",
    ),
    Goal.FAULTS: ("Which recordings should it learn from?", _RECORDINGS),
    Goal.ALIGN: (
        "Which recordings should it learn from?",
        f"{_RECORDINGS} Leave those from the new speed or load as Unknown.",
    ),
}


class DataPage(Page):
    step = "Data"

    def __init__(self, wizard: TuningWizard) -> None:
        super().__init__(wizard, "")
        self.table = Table([""] * 5, wide=_STATUS)
        for index, width in {_NAME: 190, _SIZE: 70, _ANSWER: 195, _BEARING: 120}.items():
            self.table.setColumnWidth(index, width)
        self.strip = EntryStrip(self.shelf)
        self.from_plant = button("From the plant", self.add_plant_runs)
        self.add_folder = button("Add a folder…", self._ask_for_folder)
        self.add_files = button("Add files…", self._ask_for_files)
        self.remove = button("Remove", self._remove)
        listing = button("Add a list…", self._ask_for_list)
        listing.setToolTip("A table that names the files, as for “bdx finetune”")
        sources = row(self.add_files, self.add_folder, self.from_plant, listing, STRETCH, self.remove)
        self.fill(sources, self.table, self.strip, grows=self.table)
        self.setAcceptDrops(True)
        self._listed: list[Entry] = []
        self._listing = QTimer(self, singleShot=True, interval=1)
        self._listing.timeout.connect(self._list)
        self.shelf.listed.connect(self._list)
        self.shelf.changed.connect(self._refresh)
        self.table.itemSelectionChanged.connect(self._select)
        self.strip.refused.connect(self.complain)

    @property
    def selected(self) -> Entry | None:
        index = self.table.currentRow()
        return self._listed[index] if 0 <= index < len(self._listed) else None

    def initializePage(self) -> None:
        is_life = self.shelf.goal is Goal.LIFE
        self.heading.setText(_WORDS[self.shelf.goal][0])
        self.guidance.setText(_WORDS[self.shelf.goal][1])
        headings = ("Run", "Readings", "How did it end?") if is_life else ("Recording", "Length", "Condition")
        self.table.setHorizontalHeaderLabels([*headings, "Bearing", "Check"])
        self.table.setColumnHidden(_BEARING, is_life)
        self.add_folder.setVisible(is_life)
        self.from_plant.setVisible(is_life)
        self.from_plant.setEnabled(self.owner.plant is not None)
        self.from_plant.setToolTip("Every bearing that the open plant records as replaced")
        self._list()
        self.shelf.check()

    def isComplete(self) -> bool:
        return not self.shelf.is_busy and not self.shelf.obstacle

    def add_paths(self, paths: Sequence[Path]) -> None:
        self._gather(partial(gathering.chosen_paths, paths))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(event.mimeData().hasUrls())

    def dropEvent(self, event: QDropEvent) -> None:
        self.add_paths(self._asked([url.toLocalFile() for url in event.mimeData().urls()]))

    def add_list(self, path: Path) -> None:
        is_life = self.shelf.goal is Goal.LIFE
        self._gather(partial(gathering.listed_runs if is_life else gathering.listed_recordings, path))

    def add_plant_runs(self) -> None:
        if plant := self.owner.plant:
            self._gather(partial(gathering.plant_runs, plant))

    def _gather(self, job: Callable[[Progress], list[Entry]]) -> None:
        self.owner.worker.submit(job, partial(self._add, self.shelf.goal), self.complain)

    def _add(self, goal: Goal, entries: list[Entry]) -> None:
        if len(self.shelf.entries) + len(entries) > MAX_LISTED:
            self.tell(f"The wizard takes up to {MAX_LISTED} at once. Choose fewer.", "danger")
        elif goal is self.shelf.goal:
            self.shelf.add(entries)

    def _remove(self) -> None:
        if entry := self.selected:
            self.shelf.remove(entry)

    def _ask_for_files(self) -> None:
        self.add_paths(self._asked(QFileDialog.getOpenFileNames(self, "Add files", self._folder())[0]))

    def _ask_for_folder(self) -> None:
        title = "Add a bearing's folder of snapshots, or a folder of such folders"
        self.add_paths(self._asked([QFileDialog.getExistingDirectory(self, title, self._folder())]))

    def _ask_for_list(self) -> None:
        kinds = "Lists (*.csv *.tsv *.txt *.xlsx)"
        for path in self._asked([QFileDialog.getOpenFileName(self, "Add a list", self._folder(), kinds)[0]]):
            self.add_list(path)

    def _folder(self) -> str:
        return str(self.owner.context.preferences.folder("open"))

    def _asked(self, names: Sequence[str]) -> list[Path]:
        paths = [Path(name) for name in names if name]
        if paths:
            self.owner.context.preferences.set_folder("open", paths[0].parent)
        return paths

    def _list(self) -> None:
        current, wanted = self.table.currentRow(), set(self.shelf.entries)
        for index in reversed(range(len(self._listed))):
            if self._listed[index] not in wanted:
                del self._listed[index]
                self.table.removeRow(index)
        for entry in self.shelf.entries[len(self._listed) :][:_ROWS_PER_TURN]:
            index = len(self._listed)
            self._listed.append(entry)
            self.table.insertRow(index)
            self.table.put(index, _NAME, entry.name)
            self._add_editors(index, entry)
            self._show(index, entry)
        if len(self._listed) < len(wanted):
            self._listing.start()
        self.table.selectRow(min(max(current, 0), len(self._listed) - 1))
        self._select()

    def _add_editors(self, index: int, entry: Entry) -> None:
        is_life = self.shelf.goal is Goal.LIFE
        choices, answer = (_ENDINGS, entry.failed) if is_life else (_CONDITIONS, entry.label)
        picker = Picker(choices, f"What is known of {entry.name}")
        picker.setCurrentIndex([value for _, value in choices].index(answer))
        picker.currentIndexChanged.connect(lambda: self._answered(entry, picker.currentData()))
        self.table.setCellWidget(index, _ANSWER, frame(row(picker, margins=(4, 0))))
        if not is_life:
            bearing = QLineEdit(entry.bearing, placeholderText="Its own")
            bearing.textChanged.connect(lambda text: setattr(entry, "bearing", text.strip()))
            self.table.setCellWidget(index, _BEARING, frame(row(bearing, margins=(4, 0))))

    def _answered(self, entry: Entry, answer: bool | str | None) -> None:
        if self.shelf.goal is Goal.LIFE:
            entry.failed = None if answer is None else bool(answer)
        else:
            entry.label = Verdict(str(answer)) if answer else None
        self.shelf.changed.emit(entry)
        self.shelf.check()

    def _show(self, index: int, entry: Entry) -> None:
        seconds = entry.signal and entry.signal.duration_s
        self.table.put(
            index, _SIZE, f"{len(entry.run):,}" if entry.run else f"{seconds:.3g} s" if seconds else ""
        )
        self.table.put(index, _STATUS, *entry.status)
        self.table.setRowHeight(index, max(_ROW_HEIGHT, self.table.sizeHintForRow(index)))

    def _select(self) -> None:
        self.remove.setEnabled(self.selected is not None)
        self.strip.show_entry(self.selected)

    def _refresh(self, entry: Entry | None) -> None:
        if entry in self._listed:
            self._show(self._listed.index(entry), entry)
            if entry is self.selected:
                self._select()
        if self.shelf.is_busy and self.message.text() == _BUSY:
            return
        unread = sum(each.error is not None for each in self.shelf.entries)
        skipped = f"{unread} could not be read, and will not be used as things stand." if unread else ""
        words = f"{self.shelf.obstacle} {skipped}".strip()
        self.tell(_BUSY if self.shelf.is_busy else words, "warning" if unread else "")
        self.completeChanged.emit()
