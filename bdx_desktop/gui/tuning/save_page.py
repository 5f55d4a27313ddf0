"""The wizard's last page: the model's name, and who uses it."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QLineEdit

from bdx_desktop.domain.errors import BdxError
from bdx_desktop.domain.plant import Machine
from bdx_desktop.domain.tuning import Goal
from bdx_desktop.gui.tuning.parts import Page, UserChooser
from bdx_desktop.gui.widgets import label
from bdx_desktop.networks.model_store import MAX_NAME_CHARACTERS, check_name, free_name
from bdx_desktop.workflows.tuning.assignment import Users, machines_of, save_and_assign
from bdx_desktop.workflows.tuning.library import Task

if TYPE_CHECKING:
    from bdx_desktop.gui.tuning.wizard import TuningWizard


class SavePage(Page):
    step = "Save"

    def __init__(self, wizard: TuningWizard) -> None:
        super().__init__(
            wizard,
            "Save the model",
            "Nothing uses it unless you tick it here or on the Models page, or choose it for a history. "
            "Reports will carry its name.",
        )
        self._saving = self._saved = False
        self.name, self.chooser = QLineEdit(maxLength=MAX_NAME_CHARACTERS), UserChooser()
        self.name.setAccessibleName("Name")
        self.name.setMaximumWidth(420)
        self.fill(
            label("Name", "strong"),
            self.name,
            label("Use it for", "strong"),
            self.chooser,
            grows=self.chooser,
        )

    @property
    def _task(self) -> Task:
        return "forecast" if self.shelf.goal is Goal.LIFE else "diagnose"

    def initializePage(self) -> None:
        assert self.owner.tuning
        self.name.setText(free_name("My life model" if self._task == "forecast" else "My fault model"))
        self.name.selectAll()
        doubt = "This model is not recommended. It is safer to save it without putting it to use."
        self.tell("" if self.owner.tuning.recommended else doubt)
        self._offer([])
        # The ticks belong to this plant, even if another is opened meanwhile.
        plant = self._plant = self.owner.plant
        self.owner.worker.submit(lambda _: machines_of(plant), self._offer, self.complain)

    def isComplete(self) -> bool:
        return not self._saving

    def validatePage(self) -> bool:
        """The wizard closes when the worker has saved."""
        if self._saved or self._saving:
            return self._saved
        assert self.owner.tuning
        name = " ".join(self.name.text().split())
        try:
            check_name(name)
        except BdxError as error:
            self.complain(error)
            return False
        job = partial(
            save_and_assign, self.owner.tuning.model, name, self._task, self.chooser.users, self._plant
        )
        self.owner.worker.submit(lambda _: job(), partial(self._was_saved, name), self._failed)
        self._saving = True
        self.completeChanged.emit()
        return False

    def _offer(self, machines: list[Machine]) -> None:
        recommended = self.owner.tuning is not None and self.owner.tuning.recommended
        sources = {entry.machine for entry in self.shelf.entries if entry.is_usable and recommended}
        self.chooser.offer(
            machines, self._task, Users([each.id for each in machines if each.name in sources])
        )

    def _was_saved(self, name: str, warning: str) -> None:
        self._saved = True
        self.owner.saved.emit(name, warning)
        self.owner.accept()

    def _failed(self, error: BdxError) -> None:
        self._saving = False
        self.complain(error)
        self.completeChanged.emit()
