"""Parts that the wizard's pages and the Models page share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QCheckBox,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
    QWizardPage,
)

from bdx_desktop.domain.errors import BdxError
from bdx_desktop.domain.plant import Machine
from bdx_desktop.gui import style
from bdx_desktop.gui.widgets import Part, column, label, plain_tip, set_tone
from bdx_desktop.workflows.tuning.assignment import Users, model_of
from bdx_desktop.workflows.tuning.library import Task

if TYPE_CHECKING:
    from bdx_desktop.gui.tuning.wizard import TuningWizard


def fit_to_screen(window: QWidget) -> None:
    window.resize(QSize(1080, 620).boundedTo(window.screen().availableSize() - QSize(16, 40)))


class Page(QWizardPage):
    step: str

    def __init__(self, wizard: TuningWizard, heading: str, guidance: str = "") -> None:
        super().__init__()
        self.owner, self.shelf = wizard, wizard.shelf
        self.heading, self.guidance = label(heading, "verdict"), label(guidance, "muted", wrap=True)
        self.message = label(wrap=True)
        self.message.hide()

    def fill(self, *parts: Part, grows: Part = None) -> None:
        layout = column(self.heading, self.guidance, *parts, self.message, spacing=10, margins=(10, 4))
        if grows is not None:
            layout.setStretchFactor(grows, 1)
        self.setLayout(layout)

    def tell(self, text: str, tone: str = "warning") -> None:
        self.message.setText(text)
        set_tone(self.message, tone)
        self.message.setVisible(bool(text))

    def complain(self, error: BdxError) -> None:
        self.tell(str(error), "danger")


class Table(QTableWidget):
    """Read-only rows, of which one is selected. Column `wide` takes the spare width."""

    def __init__(self, headings: Sequence[str], wide: int = 0) -> None:
        super().__init__(0, len(headings))
        self.setHorizontalHeaderLabels(list(headings))
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(38)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setSectionResizeMode(wide, QHeaderView.ResizeMode.Stretch)

    def put(self, row: int, column: int, text: str, tone: str = "") -> QTableWidgetItem:
        """A tone, or "waiting", adds its icon."""
        item = QTableWidgetItem(text)
        item.setToolTip(plain_tip(text))
        if tone:
            item.setIcon(style.icon(tone, style.palette().inks.get(tone, style.palette().muted)))
        self.setItem(row, column, item)
        return item


class UserChooser(QWidget):
    """Ticks the machines that use a model."""

    def __init__(self) -> None:
        super().__init__()
        self.open_files = QCheckBox("Files and histories that I open outside a plant")
        self.table = Table(("Machine", "Uses now"))
        self.table.setColumnWidth(1, 200)
        self.table.verticalHeader().setDefaultSectionSize(28)
        self._hint = label("Open a plant to give the model to its machines.", "muted", wrap=True)
        self._machines: Sequence[Machine] = ()
        layout = column(self.open_files, self.table, self._hint, None)
        layout.setStretchFactor(self.table, 100)
        self.setLayout(layout)

    def offer(self, machines: Sequence[Machine], task: Task, ticked: Users) -> None:
        self._machines = machines
        self.open_files.setChecked(ticked.open_files)
        self.table.setVisible(bool(machines))
        self._hint.setVisible(not machines)
        self.table.setRowCount(len(machines))
        for index, machine in enumerate(machines):
            state = Qt.CheckState.Checked if machine.id in ticked.machine_ids else Qt.CheckState.Unchecked
            self.table.put(index, 0, machine.name).setCheckState(state)
            self.table.put(index, 1, model_of(machine, task) or "The default")

    @property
    def users(self) -> Users:
        items = (self.table.item(index, 0) for index in range(len(self._machines)))
        ticks = [item is not None and item.checkState() is Qt.CheckState.Checked for item in items]
        ids = [machine.id for machine, tick in zip(self._machines, ticks, strict=True) if tick]
        return Users(ids, self.open_files.isChecked())
