"""What the analyst records about a case: a correction, a ruling, a replacement, a deletion."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from bdx_desktop.charts import plant_wording as words
from bdx_desktop.domain.diagnosis import Severity, Verdict
from bdx_desktop.domain.errors import BdxError, SettingError
from bdx_desktop.domain.plant import Deletion, Measurement, Point, Replacement, Ruling, Target
from bdx_desktop.gui.dialog import Dialog, Panel, form
from bdx_desktop.gui.plant.desk import PlantDesk
from bdx_desktop.gui.plant.fields import MomentField, NoteField, NumberField, PointField
from bdx_desktop.gui.plant.saving_dialog import Change, SavingDialog
from bdx_desktop.gui.plant.tables import Column, Table
from bdx_desktop.gui.widgets import STRETCH, Part, Picker, button, column, frame, label, row, scrolling
from bdx_desktop.workflows.plant import editing
from bdx_desktop.workflows.plant.history import Reading


class Question(Dialog):
    """Enter alone does not agree."""

    def __init__(self, title: str, text: str, action: str, parent: QWidget) -> None:
        super().__init__(title, action, parent)
        self.confirm.setDefault(False)
        self.fill(label(text, wrap=True))
        self.setMinimumWidth(440)

    def answer(self) -> bool:
        return True


class Notice(Panel):
    """A summary, with lines that can be read and copied."""

    def __init__(self, title: str, summary: str, lines: Sequence[str], parent: QWidget) -> None:
        super().__init__(title, parent)
        self.lines = QPlainTextEdit(readOnly=True)
        self.lines.setPlainText("\n\n".join(lines))
        close = button("Close", self.accept, "primary")
        close.setDefault(True)
        self.lay_out((label(summary, "strong", wrap=True), self.lines), row(STRETCH, close))
        self.resize(720, 380)


class ReadingDialog(SavingDialog):
    def __init__(self, desk: PlantDesk, measurement: Measurement, parent: QWidget) -> None:
        super().__init__(desk, "Edit the reading", "Save", parent)
        self._measurement, points, rpm = measurement, desk.points, measurement.result.shaft_rpm
        own = next((Target.of(each) for each in points if each.id == measurement.point_id), None)
        self.point = PointField(points, own)
        self.taken = MomentField(measurement.taken_at)
        usual = "As the file or the point says" + (
            f": {rpm:g}" if rpm and not measurement.typed.shaft_rpm else ""
        )
        self.speed = NumberField("Shaft speed", measurement.typed.shaft_rpm, usual)
        self.load = NumberField("Load", measurement.load_percent, "The usual load")
        self.note = NoteField(measurement.note)
        models = ", ".join(f"{name} {version}" for name, version in measurement.result.models.items())
        fields: dict[str, Part] = {
            "Point": self.point,
            "Taken": self.taken,
            "Shaft speed (rpm)": self.speed,
            "Load (%)": self.load,
            "Note": self.note,
        }
        self.fill(
            form(fields), label(f"From {measurement.file_name}. Versions: {models}.", "caption", wrap=True)
        )
        self.setMinimumWidth(520)

    def answer(self) -> Change:
        before = self._measurement
        if self.point.point is None:
            raise SettingError("Choose one of the plant's points.")
        edited = replace(
            before,
            point_id=self.point.point.id,
            taken_at=self.taken.value,
            dated=before.dated or self.taken.value != before.taken_at,
            typed=replace(before.typed, shaft_rpm=self.speed.value),
            load_percent=self.load.value,
            note=self.note.toPlainText(),
        )
        return partial(editing.save_measurement, measurement=edited, seen=before)


class OverruleDialog(SavingDialog):
    def __init__(self, desk: PlantDesk, reading: Reading, parent: QWidget) -> None:
        super().__init__(desk, "Overrule the verdict", "Save", parent)
        self._reading, self._preferences = reading, desk.context.preferences
        own, automatic = reading.measurement.ruling, reading.automatic
        self.verdict = Picker(
            [("Keep the automatic finding", ""), *((each.heading, each.value) for each in Verdict)]
        )
        self.severity = Picker((level.name.capitalize(), int(level)) for level in Severity if level)
        self.reason = NoteField(
            own.reason if own else "", "Required; reports print it beside the automatic finding"
        )
        self.analyst = QLineEdit(self._preferences.get("analyst", ""))
        self.verdict.currentIndexChanged.connect(self._enable)
        self.verdict.setCurrentIndex(self.verdict.findData(reading.judgement.verdict.value))
        self.severity.setCurrentIndex(max(self.severity.findData(int(reading.judgement.severity)), 0))
        found = f"{words.day(reading.measurement.taken_at)}: {words.finding_words(automatic)}"
        self.fill(
            label(found, "strong"),
            label(automatic.reason, "muted", wrap=True),
            form(
                {
                    "Your finding": row(self.verdict, self.severity),
                    "Reason": self.reason,
                    "Analyst": self.analyst,
                }
            ),
            label(
                "It also holds for later readings, until they get worse or the bearing is replaced.",
                "caption",
                wrap=True,
            ),
        )
        self.setMinimumWidth(540)

    def answer(self) -> Change:
        ruling = None
        if chosen := self.verdict.currentData():
            severity = Severity(self.severity.currentData()) if Verdict(chosen).is_fault else Severity.NONE
            ruling = Ruling(Verdict(chosen), severity, self.reason.toPlainText(), self.analyst.text())
        # A ruling carried over from an earlier reading is withdrawn where it was made.
        made_on = self._reading.ruled_on if ruling is None else None
        self._preferences.set("analyst", self.analyst.text())
        return partial(
            editing.overrule, measurement_id=made_on or self._reading.measurement.id, ruling=ruling
        )

    def _enable(self) -> None:
        chosen = self.verdict.currentData()
        self.severity.setEnabled(bool(chosen) and Verdict(chosen).is_fault)
        self.reason.setEnabled(bool(chosen))


class ReplacedDialog(SavingDialog):
    def __init__(self, desk: PlantDesk, point: Point, parent: QWidget) -> None:
        super().__init__(desk, f"Bearing replaced: {point.path}", "Save", parent)
        self._point = point
        others = [each for each in desk.points if each.machine.id == point.machine.id and each.id != point.id]
        self.when = MomentField(datetime.now())
        self.failed = Picker(
            [
                ("Choose…", None),
                ("Yes: it was at the end of its life", True),
                ("No: it could have run on", False),
            ]
        )
        found = [Verdict.INCONCLUSIVE, *(each for each in Verdict if each is not Verdict.INCONCLUSIVE)]
        self.found = Picker((words.found_words(each), each.value) for each in found)
        self.note = NoteField(hint="What was found, and the likely cause")
        self.others = {QCheckBox(each.name.replace("&", "&&")): each for each in others}
        fields: dict[str, Part] = {
            "Replaced": self.when,
            "Had it failed?": self.failed,
            "Found": self.found,
            "Note": self.note,
        }
        if others:
            fields["Also on this bearing"] = listing = scrolling(
                frame(column(*self.others, STRETCH, spacing=3))
            )
            listing.setFixedHeight(min(22 * len(others), 110))
        hint = "Later readings start a new baseline. Closed runs can be used for fine-tuning."
        self.fill(form(fields), label(hint, "caption", wrap=True))
        self.setMinimumWidth(520)

    def answer(self) -> Change:
        if (failed := self.failed.currentData()) is None:
            raise SettingError("Say whether the bearing had failed.")
        if self.when.value > datetime.now():
            raise SettingError("That date is still to come. Record the replacement once it is done.")
        points = [self._point, *(point for box, point in self.others.items() if box.isChecked())]
        found, note = Verdict(self.found.currentData()), self.note.toPlainText()
        replacements = [Replacement(each.id, self.when.value, failed, found, note) for each in points]
        return partial(editing.replace_bearing, replacements=replacements)


class DeletedDialog(SavingDialog):
    """`purge` is called with the deletions to make final."""

    def __init__(self, desk: PlantDesk, purge: Callable[[list[int]], object], parent: QWidget) -> None:
        super().__init__(desk, "Recently deleted", "Restore", parent)
        self._purge = purge
        columns = (
            Column("Deleted", lambda each: f"{each.deleted_at:%Y-%m-%d %H:%M}", 130),
            Column("What", lambda each: each.description[:1].upper() + each.description[1:]),
        )
        self.table = Table("Recently deleted", columns, many=True)
        self.purge_button = button("Delete for good…", self._ask_to_purge)
        self.fill(
            self.table,
            row(label("Kept here until you delete them for good.", "caption"), STRETCH, self.purge_button),
        )
        self.resize(640, 380)
        self.run(editing.deletions, self._show)

    def answer(self) -> Change:
        chosen = self._chosen()
        return lambda plant: editing.restore(plant, *chosen)

    def _show(self, deletions: list[Deletion]) -> None:
        self.table.show_items(deletions)
        self.table.selectRow(0)

    def _chosen(self) -> list[int]:
        if not self.table.selected:
            raise SettingError("Choose what was deleted first.")
        return [each.id for each in self.table.selected]

    def _ask_to_purge(self) -> None:
        try:
            chosen = self._chosen()
        except BdxError as error:
            self.complain(error)
        else:
            self.reject()
            self._purge(chosen)
