"""Opens the wizard and the Models page from the window, and keeps its results in step with them."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from bdx_desktop.gui.tuning.models_page import ModelsPage
from bdx_desktop.gui.tuning.wizard import TuningWizard
from bdx_desktop.workflows.forecast import life_models
from bdx_desktop.workflows.tuning.library import chosen_for_files

if TYPE_CHECKING:
    from bdx_desktop.gui.main_window import MainWindow
    from bdx_desktop.plant.file import Plant


class ModelDesk:
    def __init__(self, window: MainWindow) -> None:
        self._window = window
        self.wizard: TuningWizard | None = None
        self._classifier = chosen_for_files("diagnose")

    @cached_property
    def models_page(self) -> ModelsPage:
        page = ModelsPage(self._window.workspace.context, self._open_plant, self._window)
        page.changed.connect(self._use_the_models)
        page.tuning_requested.connect(self.fine_tune)
        self._window.plant_desk.changed.connect(lambda: page.refresh() if page.isVisible() else None)
        return page

    def show_models(self) -> None:
        self.models_page.refresh()
        self.models_page.show()
        self.models_page.raise_()

    def fine_tune(self) -> None:
        if self.wizard is None:
            self.wizard = TuningWizard(self._window.workspace.context, self._open_plant, self._window)
            self.wizard.saved.connect(self._saved)
            self.wizard.finished.connect(self._forget_wizard)
        self.wizard.show()
        self.wizard.raise_()

    def close(self) -> None:
        for opened in (self.wizard, vars(self).get("models_page")):
            if opened:
                opened.close()

    def _open_plant(self) -> Plant | None:
        return self._window.plant_desk.plant

    def _forget_wizard(self) -> None:
        self.wizard = None

    def _saved(self, name: str, warning: str) -> None:
        self._window.banner.tell(
            f"Saved the model “{name}”. {warning}".strip(), "warning" if warning else "good"
        )
        if "models_page" in vars(self):
            self.models_page.refresh(name)
        self._use_the_models()

    def _use_the_models(self) -> None:
        workspace = self._window.workspace
        if "life_page" in vars(workspace):
            workspace.life_page.strip.list_models()
        offered = life_models()
        for history in workspace.histories.all:
            if history.model not in offered:
                history.model = None
            workspace.histories.update(history)
        if (classifier := chosen_for_files("diagnose")) != self._classifier:
            self._classifier = classifier
            for document in workspace.documents.all:
                workspace.documents.reload(document)
        if self._open_plant():
            self._window.plant_desk.refresh()
