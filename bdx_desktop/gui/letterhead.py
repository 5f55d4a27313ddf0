"""The fields that head every report, and that are remembered from one report to the next."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from bdx_desktop.gui.preferences import Preferences
from bdx_desktop.gui.widgets import Part, Picker, button, row
from bdx_desktop.report.details import PageSize, ReportDetails


class Letterhead:
    def __init__(self, preferences: Preferences) -> None:
        self._preferences = preferences
        self.analyst = QLineEdit(preferences.get("analyst", ""))
        self.paper = Picker((size.value, None) for size in PageSize)
        self.paper.setCurrentText(preferences.get("page_size", ""))
        self.logo = QLineEdit(preferences.get("logo", ""), placeholderText="Optional: a PNG or JPEG picture")

    def fields(self, notes: QWidget) -> dict[str, Part]:
        logo = row(self.logo, button("Browse…", self._ask_for_logo))
        return {"Analyst": self.analyst, "Notes": notes, "Paper": self.paper, "Logo": logo}

    def details(self, notes: str) -> ReportDetails:
        logo, paper = self.logo.text().strip(), PageSize(self.paper.currentText())
        details = ReportDetails("", "", self.analyst.text(), notes, paper, Path(logo) if logo else None)
        for key, value in {"analyst": details.analyst, "page_size": paper.value, "logo": logo}.items():
            self._preferences.set(key, value)
        return details

    def _ask_for_logo(self) -> None:
        kinds = "Pictures (*.png *.jpg *.jpeg)"
        if name := QFileDialog.getOpenFileName(self.logo.window(), "Choose a logo", "", kinds)[0]:
            self.logo.setText(name)
