"""Asks what a report needs besides the measurements."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from bdx_desktop.domain.diagnosis import Diagnosis, Severity, Verdict
from bdx_desktop.gui.dialog import Dialog, form
from bdx_desktop.gui.letterhead import Letterhead
from bdx_desktop.gui.preferences import Preferences
from bdx_desktop.gui.widgets import Part, Picker, ask_save_path, frame, row
from bdx_desktop.report.details import Override, ReportDetails


class ReportDialog(Dialog):
    """`draft` is what was typed last time. `headline` is any finding that an override would replace."""

    def __init__(
        self,
        name: str,
        draft: ReportDetails,
        headline: Diagnosis | None,
        file_count: int,
        preferences: Preferences,
        parent: QWidget,
    ) -> None:
        super().__init__("Export report", "Save PDF…", parent)
        self._preferences, self._name = preferences, name
        self.scope = Picker([(f"This file: {name}", False), (f"All {file_count} diagnosed files", True)])
        self.scope.setEnabled(file_count > 1)
        self.scope.setMinimumWidth(200)
        self.machine, self.point = QLineEdit(draft.machine), QLineEdit(draft.point)
        self.machine.setPlaceholderText("For example, cooling water pump 2")
        self.point.setPlaceholderText("For example, motor drive end, horizontal")
        self.letterhead = Letterhead(preferences)
        self.notes = QPlainTextEdit(tabChangesFocus=True)
        self.notes.setPlainText(draft.notes)
        self.notes.setMinimumHeight(56)
        self.overriding = QCheckBox("Override the verdict with my own finding")
        self.verdict = Picker((verdict.heading, verdict.value) for verdict in Verdict)
        self.severity = Picker((level.name.capitalize(), int(level)) for level in Severity if level)
        self.reason = QLineEdit(placeholderText="Required; printed beside the automatic finding")
        self._override = frame(form({"Finding": row(self.verdict, self.severity), "Reason": self.reason}))
        if start := draft.override or headline:
            self.verdict.setCurrentIndex(self.verdict.findData(start.verdict.value))
            self.severity.setCurrentIndex(max(self.severity.findData(int(start.severity)), 0))
        if draft.override:
            self.overriding.setChecked(True)
            self.reason.setText(draft.override.reason)
        fields: dict[str, Part] = {
            "Report on": self.scope,
            "Machine": self.machine,
            "Point": self.point,
            **self.letterhead.fields(self.notes),
        }
        self.fill(form(fields), self.overriding, self._override)
        self.overriding.setVisible(headline is not None)
        for changed in (
            self.scope.currentIndexChanged,
            self.verdict.currentIndexChanged,
            self.overriding.toggled,
        ):
            changed.connect(self._enable)
        self._enable()
        self.resize(560, 460)
        self.machine.setFocus()

    def answer(self) -> tuple[ReportDetails, bool, Path] | None:
        """The details, whether to cover every file, and where to save."""
        override = None
        if self._override.isEnabled():
            severity = Severity(self.severity.currentData()) if self.severity.isEnabled() else Severity.NONE
            override = Override(Verdict(self.verdict.currentData()), self.reason.text(), severity)
        details = replace(
            self.letterhead.details(self.notes.toPlainText()),
            machine=self.machine.text(),
            point=self.point.text(),
            override=override,
        )
        every_file = self.scope.currentData()
        name = "Bearing" if every_file else Path(self._name).stem
        path = ask_save_path(
            self, "Save the report", self._preferences.folder("export") / f"{name} report.pdf"
        )
        return (details, every_file, path) if path else None

    def _enable(self) -> None:
        self.overriding.setEnabled(not self.scope.currentData())
        self._override.setEnabled(self.overriding.isEnabled() and self.overriding.isChecked())
        self._override.setVisible(self._override.isEnabled())
        self.severity.setEnabled(Verdict(self.verdict.currentData()).is_fault)
