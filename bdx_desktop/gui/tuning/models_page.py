"""The Models page: every model with its card, and what can be done with it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QFileDialog, QWidget

from bdx_desktop.domain.plant import Machine
from bdx_desktop.gui.context import Context
from bdx_desktop.gui.dialog import Dialog
from bdx_desktop.gui.notices import Banner
from bdx_desktop.gui.tuning.parts import Table, UserChooser, fit_to_screen
from bdx_desktop.gui.widgets import (
    STRETCH,
    ask_save_path,
    button,
    clear,
    column,
    frame,
    label,
    row,
    scrolling,
)
from bdx_desktop.networks.cards import CARD_FILE, PUBLISHED_MODELS
from bdx_desktop.networks.model_store import MODEL_SUFFIX
from bdx_desktop.workflows.forecast import DEFAULT_MODEL
from bdx_desktop.workflows.tuning.assignment import NOBODY, Users, assign, delete_model, machines_of, users_of
from bdx_desktop.workflows.tuning.library import Shelved, all_models, checked
from bdx_desktop.workflows.tuning.sharing import export_model, import_model

if TYPE_CHECKING:
    from bdx_desktop.plant.file import Plant

_TASKS = {"forecast": "Life", "diagnose": "Faults"}


class AssignDialog(Dialog):
    def __init__(self, model: Shelved, machines: list[Machine], parent: QWidget) -> None:
        super().__init__("Assign a model", "Assign", parent)
        assert model.task
        self.chooser = UserChooser()
        self.chooser.offer(machines, model.task, users_of(model.name, model.task, machines))
        self.fill(label(f"Use {model.name} for", "strong", wrap=True), self.chooser)
        self.resize(520, 420 if machines else 0)

    def answer(self) -> Users:
        return self.chooser.users


class DeleteDialog(Dialog):
    def __init__(self, model: Shelved, parent: QWidget) -> None:
        super().__init__("Delete a model", "Delete", parent)
        warning = f"Delete {model.name}? This cannot be undone. Machines that use it go back to the default."
        self.fill(label(warning, wrap=True))
        self.setMinimumWidth(420)

    def answer(self) -> bool:
        return True


class ModelsPage(QDialog):
    """`changed` says that a model or its users have changed."""

    changed = Signal()
    tuning_requested = Signal()

    def __init__(self, context: Context, open_plant: Callable[[], Plant | None], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Models")
        self._context, self._open_plant = context, open_plant
        self.models: list[Shelved] = []
        self._machines: list[Machine] = []
        self.banner = Banner()
        self.table = Table(("Model", "Origin", "Task", "Used for"), wide=3)
        self.table.setFixedWidth(540)
        for index, width in enumerate((190, 80, 95)):
            self.table.setColumnWidth(index, width)
        self._card = column(spacing=4, margins=(14, 11))
        self.assign_button = button("Assign…", self._ask_to_assign)
        self.revert_button = button("Revert to the default", partial(self.assign, NOBODY))
        self.export_button = button("Export…", self._ask_to_export)
        self.delete_button = button("Delete…", self._ask_to_delete)
        top = row(
            label("Models", "verdict"),
            STRETCH,
            button("Import…", self._ask_to_import),
            button("Fine-tune a model…", self.tuning_requested.emit, "primary"),
        )
        body = row(self.table, frame(column(scrolling(frame(self._card))), "card"))
        actions = row(self.assign_button, self.revert_button, self.export_button, self.delete_button)
        layout = column(
            top, body, row(actions, STRETCH, button("Close", self.close)), spacing=10, margins=(18, 14)
        )
        layout.setStretchFactor(body, 1)
        self.setLayout(column(layout, self.banner, spacing=0))
        self.table.itemSelectionChanged.connect(self._show_card)
        fit_to_screen(self)
        self._show_card()

    @property
    def selected(self) -> Shelved | None:
        index = self.table.currentRow()
        return self.models[index] if 0 <= index < len(self.models) else None

    def refresh(self, select: str = "") -> None:
        plant, wanted = self._open_plant(), select or (self.selected.name if self.selected else "")
        self._context.workers.background.submit(
            lambda _: ([*map(checked, all_models())], machines_of(plant)),
            lambda found: self._list(wanted, *found),
            self.banner.show_error,
            "Listing the models",
        )

    def assign(self, users: Users) -> None:
        if (model := self.selected) and model.task:
            self._change(partial(assign, model.name, model.task, users, self._open_plant()))

    def import_from(self, path: Path) -> None:
        self._change(partial(import_model, path.parent if path.name == CARD_FILE else path))

    def _change(self, job: Callable[[], str | None]) -> None:
        def done(imported: str | None) -> None:
            if imported:
                self.banner.tell(f"Imported as “{imported}”. Assign it to put it to use.")
            self.refresh(imported or "")
            self.changed.emit()

        self.banner.hide()
        self._context.workers.background.submit(
            lambda _: job(), done, self.banner.show_error, "Updating the models"
        )

    def _ask_to_assign(self) -> None:
        if model := self.selected:
            dialog = AssignDialog(model, self._machines, self)
            dialog.chosen.connect(self.assign)
            dialog.open()

    def _ask_to_delete(self) -> None:
        if model := self.selected:
            dialog = DeleteDialog(model, self)
            dialog.chosen.connect(lambda: self._change(partial(delete_model, model, self._open_plant())))
            dialog.open()

    def _ask_to_export(self) -> None:
        assert self.selected
        name, preferences = self.selected.name, self._context.preferences
        if path := ask_save_path(
            self, "Export the model", preferences.folder("export") / f"{name}{MODEL_SUFFIX}"
        ):
            preferences.set_folder("export", path.parent)
            self._context.workers.background.submit(
                lambda _: export_model(name, path),
                lambda _: self.banner.tell(f"Saved {path}"),
                self.banner.show_error,
                f"Exporting {name}",
            )

    def _ask_to_import(self) -> None:
        start, kinds = (
            str(self._context.preferences.folder("export")),
            f"BDX models (*{MODEL_SUFFIX} {CARD_FILE})",
        )
        if name := QFileDialog.getOpenFileName(self, "Import a model", start, kinds)[0]:
            self.import_from(Path(name))

    def _users(self, model: Shelved) -> list[str]:
        users = users_of(model.name, model.task, self._machines) if model.task else NOBODY
        return ["Open files"] * users.open_files + [
            m.name for m in self._machines if m.id in users.machine_ids
        ]

    def _list(self, wanted: str, models: list[Shelved], machines: list[Machine]) -> None:
        self.models, self._machines = sorted(models, key=lambda model: not model.is_own), machines
        self.table.setRowCount(len(models))
        for index, model in enumerate(self.models):
            self.table.put(index, 0, model.name, "danger" if model.problem else "")
            self.table.put(index, 1, "Yours" if model.is_own else "Bundled")
            self.table.put(
                index, 2, ", ".join(_TASKS.get(t, t) for t in model.card.tasks) if model.card else ""
            )
            self.table.put(index, 3, ", ".join(self._users(model)) or _standing(model))
        self.table.selectRow(next((i for i, model in enumerate(self.models) if model.name == wanted), 0))
        self._show_card()

    def _show_card(self) -> None:
        model = self.selected
        self.assign_button.setEnabled(bool(model and model.task))
        self.revert_button.setEnabled(bool(model and self._users(model)))
        self.export_button.setEnabled(bool(model and model.is_own and model.card))
        self.delete_button.setEnabled(bool(model and model.is_own))
        clear(self._card)
        if model:
            self._card.addWidget(label(model.name, "title", wrap=True))
            for heading, text in _sections(model).items():
                self._card.addSpacing(6)
                self._card.addWidget(label(heading, "strong"))
                self._card.addWidget(label(text, "muted", wrap=True))
            self._card.addStretch(1)


def _standing(model: Shelved) -> str:
    """What a model does without being assigned."""
    if model.card is None:
        return "Damaged"
    if not model.is_own and "diagnose" in model.card.tasks:
        return "A second opinion" if model.name in PUBLISHED_MODELS else "Every diagnosis"
    return "Forecasts, by default" if model.name == DEFAULT_MODEL else "Nothing yet"


def _listed(lines: list[str]) -> str:
    return "\n".join(f"• {line}" if len(lines) > 1 else line for line in lines)


def _sections(model: Shelved) -> dict[str, str]:
    if (card := model.card) is None:
        return {"It cannot be used": model.problem}
    scores = "\n".join(f"{key.replace('_', ' ').capitalize()}: {value}" for key, value in card.scores.items())
    verdict = "Recommended." if card.scores.get("recommended") else "Not recommended."
    sections = {
        "What it does": card.summary,
        "How well": f"{verdict} {card.scores.get('summary', '')}" if card.tuned_from else scores,
        "What it learned from": card.data,
        "Limits": _listed(card.limits),
        "What it is given": card.preprocessing,
        "Readings of its paper": _listed(card.readings),
        "Version": card.version,
    }
    return {heading: text for heading, text in sections.items() if text}
