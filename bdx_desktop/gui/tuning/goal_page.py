"""The wizard's first page: what should get better."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtGui import QIntValidator
from PySide6.QtWidgets import QButtonGroup, QLineEdit, QRadioButton

from bdx_desktop.domain.tuning import Goal, TuningOptions
from bdx_desktop.gui.tuning.parts import Page
from bdx_desktop.gui.widgets import STRETCH, Field, Picker, button, card, frame, label, row

if TYPE_CHECKING:
    from bdx_desktop.gui.tuning.wizard import TuningWizard

_GOALS = {
    Goal.LIFE: (
        "Better forecasts of remaining life",
        "You need the histories of bearings that failed on this kind of machine: three or more.",
    ),
    Goal.FAULTS: (
        "Teach the fault classifier this machine",
        "You need recordings of sound and of damaged bearings, and to know what was found in each.",
    ),
    Goal.ALIGN: (
        "Adapt the fault classifier to a new speed or load",
        "You need the same, and recordings from the new speed or load. Their condition may be unknown.",
    ),
}
_EFFORTS = (("Usual", 1.0), ("Quick", 0.3), ("Thorough", 3.0))


class GoalPage(Page):
    step = "Goal"

    def __init__(self, wizard: TuningWizard) -> None:
        super().__init__(
            wizard,
            "What should get better?",
            "BDX learns from your own machines, tests the result, and tells you whether it is worth using. "
            "It takes a few minutes at most, and the bundled models stay as they are.",
        )
        self.goals = {goal: QRadioButton(title) for goal, (title, _) in _GOALS.items()}
        self._group = QButtonGroup(self)
        cards = []
        for goal, choice in self.goals.items():
            choice.setStyleSheet("font-weight: 600; font-size: 14px")
            self._group.addButton(choice)
            needs = label(_GOALS[goal][1], "muted", wrap=True)
            needs.setIndent(22)
            cards.append(card(choice, needs))
        self.model, self.effort, self.seed = Picker(), Picker(_EFFORTS), QLineEdit("0")
        self.seed.setValidator(QIntValidator(0, 999, self))
        editors = {"Start from": self.model, "Training of a network": self.effort, "Random seed": self.seed}
        fields = row(spacing=12)
        for caption, editor in editors.items():
            fields.addWidget(Field(caption, editor), 1)
        self.advanced = frame(fields)
        self.advanced.hide()
        self.fold = button("Show advanced options", self._toggle_advanced, "link")
        self.fill(*cards, row(self.fold, STRETCH), self.advanced, STRETCH)
        self._group.buttonToggled.connect(self._offer_models)
        self.model.currentIndexChanged.connect(
            lambda: self.effort.setEnabled(self.model.currentText() != "trend")
        )
        self.goals[Goal.LIFE].setChecked(True)

    @property
    def goal(self) -> Goal:
        return next(goal for goal, choice in self.goals.items() if choice.isChecked())

    def validatePage(self) -> bool:
        seed = int("".join(filter(str.isdecimal, self.seed.text())) or 0)
        self.shelf.goal = self.goal
        self.shelf.options = TuningOptions(self.model.currentText(), seed, self.effort.currentData())
        return True

    def _offer_models(self, _: QRadioButton, checked: bool) -> None:
        if checked:
            self.model.clear()
            self.model.addItems(self.goal.models)

    def _toggle_advanced(self) -> None:
        self.advanced.setVisible(self.advanced.isHidden())
        self.fold.setText(f"{'Show' if self.advanced.isHidden() else 'Hide'} advanced options")
