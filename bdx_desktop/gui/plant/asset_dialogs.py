"""A machine's and a point's settings. Each dialog saves its answer, or stays open and says why not."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from bdx_desktop.domain.machine import MACHINE_CLASSES, MachineClass
from bdx_desktop.domain.plant import DIRECTIONS, Machine, Point
from bdx_desktop.domain.signal import Settings
from bdx_desktop.domain.units import RAW_UNITS, UNITS, unit_label
from bdx_desktop.gui.dialog import form
from bdx_desktop.gui.limits_dialog import LimitsDialog
from bdx_desktop.gui.plant.desk import PlantDesk
from bdx_desktop.gui.plant.fields import BearingField, NoteField, NumberField
from bdx_desktop.gui.plant.saving_dialog import Change, SavingDialog
from bdx_desktop.gui.widgets import Part, Picker, button, label, row
from bdx_desktop.workflows.plant import editing


def _earlier_too(is_saved: bool) -> QCheckBox:
    box = QCheckBox("Also correct the readings taken so far")
    box.setChecked(True)
    box.setToolTip("Clear this if the machine, sensor or collector has really changed since they were taken")
    box.setHidden(not is_saved)
    return box


def _picker(choices: dict[str, str], current: str) -> Picker:
    picker = Picker((text, value) for value, text in ({current: current} | choices).items())
    picker.setCurrentIndex(picker.findData(current))
    return picker


class MachineDialog(SavingDialog):
    def __init__(self, desk: PlantDesk, machine: Machine | None, parent: QWidget) -> None:
        super().__init__(desk, "Machine settings" if machine else "Add a machine", "Save", parent)
        self._machine = shown = machine or Machine("New")
        areas = sorted({each.area for each in desk.machines} - {""})
        self.name = QLineEdit(machine.name if machine else "", placeholderText="For example, Feed pump 1")
        self.area = Picker((each, None) for each in areas)
        self.area.setEditable(True)
        self.area.setEditText(shown.area)
        self.area.setToolTip("Optional. Machines of one area are listed together")
        self.speed = NumberField("Shaft speed", shown.shaft_rpm, "For files that do not give it")
        self.round = NumberField("Days between readings", shown.round_days, "30")
        self.machine_class = Picker()
        self._show_class(shown.machine_class)
        self.note, self.earlier = NoteField(shown.note), _earlier_too(bool(shown.id))
        fields: dict[str, Part] = {
            "Name": self.name,
            "Area": self.area,
            "Shaft speed (rpm)": self.speed,
            "Power and support": row(self.machine_class, button("Own limits…", self._ask_for_limits)),
            "Days between readings": self.round,
            "Note": self.note,
        }
        self.fill(form(fields), self.earlier)
        self.setMinimumWidth(520)

    def answer(self) -> Change:
        machine = replace(
            self._machine,
            name=self.name.text(),
            area=self.area.currentText(),
            machine_class=self._classes[self.machine_class.currentIndex()],
            shaft_rpm=self.speed.value,
            round_days=self.round.value_or(Machine.round_days),
            note=self.note.toPlainText(),
        )
        return partial(
            editing.save_machine,
            machine=machine,
            correct_earlier=self.earlier.isChecked(),
            seen=self._machine,
        )

    def _show_class(self, current: MachineClass | None) -> None:
        self._classes = list(dict.fromkeys([None, *MACHINE_CLASSES.values(), current]))
        self.machine_class.clear()
        self.machine_class.addItems([each.name if each else "Not set: no zone" for each in self._classes])
        self.machine_class.setCurrentIndex(self._classes.index(current))

    def _ask_for_limits(self) -> None:
        dialog = LimitsDialog(self._classes[self.machine_class.currentIndex()], self)
        dialog.chosen.connect(self._show_class)
        dialog.open()


class PointDialog(SavingDialog):
    """Neither the point nor its machine need be saved yet."""

    def __init__(self, desk: PlantDesk, point: Point, parent: QWidget, offers_another: bool = False) -> None:
        super().__init__(
            desk, f"{'Point settings' if point.id else 'New point'}: {point.machine.name}", "Save", parent
        )
        self._point, settings = point, point.settings
        machine_rpm = point.machine.shaft_rpm
        self.name = QLineEdit(point.name)
        self.direction = _picker(
            {"": "Not set"} | {each: each.capitalize() for each in DIRECTIONS}, point.direction
        )
        self.bearing = BearingField(settings.bearing, lambda: point.defaults.shaft_rpm)
        hint = "Not set" if machine_rpm is None else f"The machine's, {machine_rpm:g}"
        self.speed = NumberField("Shaft speed", settings.shaft_rpm, hint)
        self.rate = NumberField("Sample rate", settings.sample_rate_hz)
        self.unit = _picker({"": "Not set"} | {each: unit_label(each) for each in UNITS}, settings.unit or "")
        self.sensitivity = NumberField("Sensitivity", settings.sensitivity, "For volts or counts")
        per_g = {each: f"{each}/g" for each in sorted(RAW_UNITS, key="mV".__ne__)} | {"": "the file's unit/g"}
        self.sensitivity_unit = _picker(per_g, point.sensitivity_unit if settings.sensitivity else "mV")
        self.channel = QLineEdit(point.channel, placeholderText="All; trends follow the first")
        self.alert = NumberField("Alert level", point.alert_ratio, f"{Point.alert_ratio:g}")
        self.danger = NumberField("Danger level", point.danger_ratio, f"{Point.danger_ratio:g}")
        self.earlier = _earlier_too(bool(point.id))
        fields: dict[str, Part] = {
            "Name": self.name,
            "Direction": self.direction,
            "Bearing": self.bearing,
            "Channel": self.channel,
            "RMS alarms (× baseline)": row(
                label("Alert", "muted"), self.alert, label("Danger", "muted"), self.danger
            ),
        }
        lacking: dict[str, Part] = {
            "Shaft speed (rpm)": self.speed,
            "Sample rate (Hz)": self.rate,
            "Unit": self.unit,
            "Sensor sensitivity": row(self.sensitivity, self.sensitivity_unit),
        }
        layout = form(fields | lacking)
        layout.insertRow(len(fields), label("For files that do not say", "strong"))
        self.another = QCheckBox("Then add another point to this machine")
        self.another.setHidden(not offers_another)
        self.fill(layout, self.earlier, self.another)
        self.setMinimumWidth(520)
        self.name.selectAll()

    def answer(self) -> Change:
        settings = Settings(
            sample_rate_hz=self.rate.value,
            unit=self.unit.currentData() or None,
            sensitivity=self.sensitivity.value,
            shaft_rpm=self.speed.value,
            bearing=self.bearing.value,
        )
        point = replace(
            self._point,
            name=self.name.text(),
            settings=settings,
            direction=self.direction.currentData(),
            channel=self.channel.text(),
            sensitivity_unit=self.sensitivity_unit.currentData() if settings.sensitivity else "",
            alert_ratio=self.alert.value_or(Point.alert_ratio),
            danger_ratio=self.danger.value_or(Point.danger_ratio),
        )
        return partial(
            editing.save_point, point=point, correct_earlier=self.earlier.isChecked(), seen=self._point
        )
