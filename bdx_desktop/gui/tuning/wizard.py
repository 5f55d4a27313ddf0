"""The fine-tuning wizard."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget, QWizard

from bdx_desktop.domain.tuning import Goal
from bdx_desktop.gui.context import Context
from bdx_desktop.gui.interpreter import empty_when_destroyed
from bdx_desktop.gui.tuning.data_page import DataPage
from bdx_desktop.gui.tuning.goal_page import GoalPage
from bdx_desktop.gui.tuning.parts import fit_to_screen
from bdx_desktop.gui.tuning.result_page import ResultPage
from bdx_desktop.gui.tuning.review_page import ReviewPage
from bdx_desktop.gui.tuning.save_page import SavePage
from bdx_desktop.gui.tuning.shelf import Shelf
from bdx_desktop.gui.tuning.train_page import TrainPage
from bdx_desktop.gui.widgets import STRETCH, column, frame, label

if TYPE_CHECKING:
    from bdx_desktop.plant.file import Plant
    from bdx_desktop.workflows.tuning.tune import Tuning

_Button = QWizard.WizardButton


class TuningWizard(QWizard):
    """It is not modal. `saved` carries the model's name, and a warning if it could not be assigned."""

    saved = Signal(str, str)

    def __init__(self, context: Context, open_plant: Callable[[], Plant | None], parent: QWidget) -> None:
        super().__init__(parent)
        self.context, self._open_plant = replace(context, subject="Fine-tuning"), open_plant
        self.worker = context.workers.tuning
        self.shelf = Shelf(self.worker, self)
        self.tuning: Tuning | None = None
        self.setWindowTitle("Fine-tune a model")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWizardStyle(QWizard.WizardStyle.ClassicStyle)
        self.setOptions(QWizard.WizardOption.NoBackButtonOnStartPage | QWizard.WizardOption.NoDefaultButton)
        self.goal_page, self.data_page, self.review_page = GoalPage(self), DataPage(self), ReviewPage(self)
        self.train_page, self.result_page, self.save_page = TrainPage(self), ResultPage(self), SavePage(self)
        self._pages = (
            self.goal_page,
            self.data_page,
            self.review_page,
            self.train_page,
            self.result_page,
            self.save_page,
        )
        for page in self._pages:
            self.addPage(page)
        for holder in (self, self.shelf, *self._pages, self.data_page.strip):
            empty_when_destroyed(holder)
        self._steps = [label(page.step) for page in self._pages]
        # PySide does not pass a side widget's ownership to the wizard.
        self._side = frame(column(*self._steps, STRETCH, spacing=14, margins=(16, 14)), "card")
        self._side.setFixedWidth(120)
        self.setSideWidget(self._side)
        self.setButtonText(_Button.BackButton, "&Back")
        self.setButtonText(_Button.FinishButton, "&Save")
        for which in (_Button.NextButton, _Button.FinishButton):
            self.button(which).setProperty("role", "primary")
            self.style().unpolish(self.button(which))
            self.style().polish(self.button(which))
        self.currentIdChanged.connect(self._show_step)
        fit_to_screen(self)

    @property
    def plant(self) -> Plant | None:
        return self._open_plant()

    def nextId(self) -> int:
        skips_review = self.currentPage() is self.data_page and self.shelf.goal is not Goal.LIFE
        return super().nextId() + skips_review

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """A stray Escape must not throw away the data and the training."""
        if event.key() != Qt.Key.Key_Escape or self.currentPage() is self.goal_page:
            super().keyPressEvent(event)

    def done(self, result: int) -> None:
        super().done(result)
        if self.isHidden():
            for task in self.worker.tasks:
                self.worker.drop(task)

    def _show_step(self, current: int) -> None:
        shown = [page for page in self._pages if page is not self.review_page or self.shelf.goal is Goal.LIFE]
        for index, (page, step) in enumerate(zip(self._pages, self._steps, strict=True)):
            step.setVisible(page in shown)
            step.setText(f"{shown.index(page) + 1}  {page.step}" if page in shown else "")
            step.setEnabled(index <= current)
            step.setStyleSheet(f"font-weight: {600 if index == current else 400}")
        starts_training = self.page(self.nextId()) is self.train_page
        self.setButtonText(_Button.NextButton, "&Train" if starts_training else "&Next")
