"""Asks where one recording belongs, which folder to watch, and how to head a route report."""

from __future__ import annotations

import os
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from bdx_desktop.charts.plant_wording import counted
from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.plant import Point, Target, local
from bdx_desktop.domain.signal import Recording
from bdx_desktop.gui.dialog import Dialog, form
from bdx_desktop.gui.letterhead import Letterhead
from bdx_desktop.gui.plant.desk import PlantDesk
from bdx_desktop.gui.plant.fields import MomentField, NoteField, PointField
from bdx_desktop.gui.plant.route_dialog import PATTERN_HELP
from bdx_desktop.gui.widgets import Part, Picker, ask_save_path, button, label, row
from bdx_desktop.report.details import ReportDetails
from bdx_desktop.workflows.plant.patterns import Pattern


class AddDialog(Dialog):
    """Its answer is the point, the date, and the one channel to keep, if not all."""

    def __init__(
        self, recording: Recording, points: Sequence[Point], target: Target | None, parent: QWidget
    ) -> None:
        super().__init__("Add to the plant", "Add", parent)
        stated = (
            recording.recorded_at if recording.recorded_at and recording.recorded_at.year > 1980 else None
        )
        self.point = PointField(points, target)
        self.taken = MomentField(local(stated) if stated else datetime.now())
        self.channel = Picker([("All", ""), *((each.label, each.name) for each in recording.signals)])
        fields: dict[str, Part] = {"Point": self.point, "Taken": self.taken}
        if len(recording.signals) > 1:
            fields["Channel"] = self.channel
        remark = (
            [] if stated else [label("The file does not say when it was taken. Check the date.", "caption")]
        )
        self.fill(label(recording.name, "strong", wrap=True), form(fields), *remark)
        self.setMinimumWidth(480)

    def answer(self) -> tuple[Target, datetime, str]:
        return self.point.target, self.taken.value, self.channel.currentData()


class WatchDialog(Dialog):
    def __init__(self, desk: PlantDesk, parent: QWidget) -> None:
        super().__init__("Watch a folder", "Watch", parent)
        self._desk, watch = desk, desk.watch
        self.folder = QLineEdit(
            str(watch.folder) if watch else "", placeholderText="Where the logger saves its files"
        )
        self.point = PointField(desk.points, watch.target if watch else None)
        self.pattern = QLineEdit(watch.pattern if watch else desk.pattern)
        fields: dict[str, Part] = {
            "Folder": row(self.folder, button("Browse…", self._browse)),
            "All on one point": self.point,
            "Or by name pattern": self.pattern,
        }
        self.fill(
            label(
                "Each file is imported once it is fully written. A point that gets worse raises an alert.",
                "muted",
                wrap=True,
            ),
            form(fields),
            label(PATTERN_HELP, "caption", wrap=True),
        )
        self.point.editTextChanged.connect(self._enable)
        self._enable()
        self.setMinimumWidth(600)

    def answer(self) -> Path:
        folder = Path(self.folder.text().strip())
        if not (folder.is_absolute() and os.path.isdir(folder)):
            raise SettingError("Choose a folder that exists.")
        target = self.point.target if self.point.currentText().strip() else None
        if (pattern := self.pattern.text().strip()) and not target:
            Pattern.parse(pattern)
        self._desk.set_watch(folder, target, pattern)
        return folder

    def _enable(self) -> None:
        self.pattern.setEnabled(not self.point.currentText().strip())

    def _browse(self) -> None:
        self.folder.setText(QFileDialog.getExistingDirectory(self, "Watch a folder") or self.folder.text())


class RouteReportDialog(Dialog):
    def __init__(self, desk: PlantDesk, count: int, parent: QWidget) -> None:
        super().__init__("Route report", "Save PDF…", parent)
        self._name, self._preferences = desk.file.name, desk.context.preferences
        self.letterhead, self.notes = Letterhead(self._preferences), NoteField()
        covers = f"It covers the whole plant: {counted(count, 'point')}."
        if count < len(desk.standings):
            covers = f"It covers only the {counted(count, 'point')} now listed, of {len(desk.standings):,}."
        self.fill(label(covers, "muted"), form(self.letterhead.fields(self.notes)))
        self.setMinimumWidth(520)

    def answer(self) -> tuple[ReportDetails, Path] | None:
        details = self.letterhead.details(self.notes.toPlainText())
        suggestion = self._preferences.folder("export") / f"{self._name} {date.today()}.pdf"
        path = ask_save_path(self, "Save the report", suggestion)
        return (details, path) if path else None
