"""What the analyst records about a case: a correction, a ruling, a replacement, a deletion."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime

from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from bdx_desktop.charts import plant_wording as words
from bdx_desktop.domain.diagnosis import Severity, Verdict
from bdx_desktop.domain.errors import BdxError, SettingError
from bdx_desktop.domain.plant import Measurement, Point, Replacement, Ruling, Target
from bdx_desktop.gui.dialog import Dialog, form
from bdx_desktop.gui.plant.fields import MomentField, NoteField, NumberField, PointField
from bdx_desktop.gui.plant.tables import Column, Table
from bdx_desktop.gui.preferences import Preferences
from bdx_desktop.gui.widgets import STRETCH, Part, Picker, button, column, frame, label, row, scrolling
from bdx_desktop.plant.file import Plant
from bdx_desktop.workflows.plant import editing
from bdx_desktop.workflows.plant.history import Reading


class Question(Dialog):
    """Does `act` only if the user agrees. Enter alone does not agree."""

    def __init__(
        self, title: str, text: str, action: str, act: Callable[[], object], parent: QWidget
    ) -> None:
        super().__init__(title, action, parent)
        self._act = act
        self.confirm.setDefault(False)
        self.fill(label(text, wrap=True))
        self.setMinimumWidth(440)

    def answer(self) -> object:
        return self._act() or True


class Notice(Dialog):
    """A summary, with lines that can be read and copied."""

    def __init__(self, title: str, summary: str, lines: Sequence[str], parent: QWidget) -> None:
        super().__init__(title, "Close", parent)
        self.lines = QPlainTextEdit(readOnly=True)
        self.lines.setPlainText("\n\n".join(lines))
        self.setLayout(
            column(
                label(summary, "strong", wrap=True), self.lines, row(STRETCH, self.confirm), margins=(18, 16)
            )
        )
        self.resize(720, 380)

    def answer(self) -> bool:
        return True


class ReadingDialog(Dialog):
    def __init__(
        self, plant: Plant, measurement: Measurement, points: Sequence[Point], parent: QWidget
    ) -> None:
        super().__init__("Edit the reading", "Save", parent)
        self._plant, self._measurement, rpm = plant, measurement, measurement.result.shaft_rpm
        self.point = PointField(
            points, next(Target.of(each) for each in points if each.id == measurement.point_id)
        )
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

    def answer(self) -> Measurement:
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
        editing.save_measurement(self._plant, edited)
        return edited


class OverruleDialog(Dialog):
    def __init__(self, plant: Plant, reading: Reading, preferences: Preferences, parent: QWidget) -> None:
        super().__init__("Overrule the verdict", "Save", parent)
        self._plant, self._reading, self._preferences = plant, reading, preferences
        own, automatic = reading.measurement.ruling, reading.automatic
        self.verdict = Picker(
            [("Keep the automatic finding", ""), *((each.heading, each.value) for each in Verdict)]
        )
        self.severity = Picker((level.name.capitalize(), int(level)) for level in Severity if level)
        self.reason = NoteField(
            own.reason if own else "", "Required; reports print it beside the automatic finding"
        )
        self.analyst = QLineEdit(preferences.get("analyst", ""))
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

    def answer(self) -> bool:
        ruling = None
        if chosen := self.verdict.currentData():
            severity = Severity(self.severity.currentData()) if Verdict(chosen).is_fault else Severity.NONE
            ruling = Ruling(Verdict(chosen), severity, self.reason.toPlainText(), self.analyst.text())
        # A ruling carried over from an earlier reading is withdrawn where it was made.
        made_on = self._reading.ruled_on if ruling is None else None
        editing.overrule(self._plant, made_on or self._reading.measurement.id, ruling)
        self._preferences.set("analyst", self.analyst.text())
        return True

    def _enable(self) -> None:
        chosen = self.verdict.currentData()
        self.severity.setEnabled(bool(chosen) and Verdict(chosen).is_fault)
        self.reason.setEnabled(bool(chosen))


class ReplacedDialog(Dialog):
    def __init__(self, plant: Plant, point: Point, others: Sequence[Point], parent: QWidget) -> None:
        super().__init__(f"Bearing replaced: {point.path}", "Close the run", parent)
        self._plant, self._point = plant, point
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

    def answer(self) -> list[Replacement]:
        if (failed := self.failed.currentData()) is None:
            raise SettingError("Say whether the bearing had failed.")
        if self.when.value > datetime.now():
            raise SettingError("That date is still to come. Record the replacement once it is done.")
        points = [self._point, *(point for box, point in self.others.items() if box.isChecked())]
        found, note = Verdict(self.found.currentData()), self.note.toPlainText()
        replacements = [Replacement(each.id, self.when.value, failed, found, note) for each in points]
        editing.replace_bearing(self._plant, replacements)
        return replacements


class DeletedDialog(Dialog):
    """`purge` is called with the deletions to make final."""

    def __init__(self, plant: Plant, purge: Callable[[list[int]], object], parent: QWidget) -> None:
        super().__init__("Recently deleted", "Restore", parent)
        self._plant, self._purge = plant, purge
        columns = (
            Column("Deleted", lambda each: f"{each.deleted_at:%Y-%m-%d %H:%M}", 130),
            Column("What", lambda e: e.description),
        )
        self.table = Table("Recently deleted", columns, many=True)
        self.table.show_items(editing.deletions(plant))
        self.table.selectRow(0)
        self.purge_button = button("Delete for good…", self._ask_to_purge)
        self.fill(
            self.table,
            row(label("Kept here until you delete them for good.", "caption"), STRETCH, self.purge_button),
        )
        self.resize(640, 380)

    def answer(self) -> bool:
        for deletion in self._chosen():
            editing.restore(self._plant, deletion)
        return True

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
