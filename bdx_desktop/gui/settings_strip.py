"""The settings that the verdict rests on, each with where it came from."""

from __future__ import annotations

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtCore import Signal as QtSignal
from PySide6.QtWidgets import QFrame, QLineEdit

from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.machine import MACHINE_CLASSES, MachineClass
from bdx_desktop.domain.signal import Settings, Signal
from bdx_desktop.domain.units import RAW_UNITS, UNITS, unit_label
from bdx_desktop.gui.bearing_dialog import BearingDialog
from bdx_desktop.gui.limits_dialog import LimitsDialog
from bdx_desktop.gui.typed_numbers import RATE_SUFFIXES, optional_number
from bdx_desktop.gui.widgets import (
    Field,
    Picker,
    button,
    column,
    label,
    no_mnemonic,
    row,
    set_tone,
)

_NUMBERS = ("sample_rate_hz", "sensitivity", "shaft_rpm")
_SUFFIXES = {"sample_rate_hz": RATE_SUFFIXES, "shaft_rpm": {"rpm": 1.0, "hz": 60.0}}
_UNSET = "Not set"
_WHY_OPTIONAL = {
    "unit": "needed for velocity",
    "sensitivity": "needed for velocity",
    "bearing": "needed to name the element",
    "machine": "needed for a severity zone",
}


class SettingsStrip(QFrame):
    """`edited` carries a field name of `Settings` and its value; None asks for the file's own value."""

    edited = QtSignal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._signal: Signal | None = None
        self._machines: list[MachineClass | None] = []
        self.numbers = {name: QLineEdit(placeholderText=_UNSET) for name in _NUMBERS}
        self.unit, self.machine = Picker(), Picker()
        self.bearing = button("", self._choose_bearing, "field")
        self.fields = {
            "sample_rate_hz": Field("Sample rate (Hz)", self.numbers["sample_rate_hz"]),
            "unit": Field("Unit", self.unit),
            "sensitivity": Field("Sensitivity", self.numbers["sensitivity"]),
            "shaft_rpm": Field("Shaft speed (rpm)", self.numbers["shaft_rpm"]),
            "bearing": Field("Bearing", self.bearing),
            "machine": Field("Machine class", self.machine),
        }
        self.problem = label(tone="danger", wrap=True)
        self.problem.hide()
        fields = row(spacing=12)
        for field, share in zip(self.fields.values(), (4, 4, 4, 4, 5, 5), strict=True):
            fields.addWidget(field, share)
        self.setLayout(column(fields, self.problem, spacing=2, margins=(14, 7)))
        for name, editor in self.numbers.items():
            editor.editingFinished.connect(partial(self._number_typed, name))
        self.unit.activated.connect(self._unit_chosen)
        self.machine.activated.connect(self._machine_chosen)

    def show_signal(self, signal: Signal, needs: tuple[str, ...]) -> None:
        """Half-typed text survives a refresh of the same channel, and of no other."""
        same = self._signal is not None and self._signal.samples is signal.samples
        self._signal = signal
        for name, editor in self.numbers.items():
            if not (same and editor.isModified()):
                value = getattr(signal, name)
                editor.setText("" if value is None else f"{value:.8g}")
        self.problem.setVisible(same and any(e.property("tone") == "danger" for e in self.numbers.values()))
        for name, field in self.fields.items():
            if not (isinstance(field.editor, QLineEdit) and field.editor.isModified()):
                set_tone(field.editor, "warning" if name in needs else "")
            if getattr(signal, name) is not None:
                source = str(signal.sources.get(name, ""))
            else:
                source = (
                    "needed for a verdict" if name in needs else _WHY_OPTIONAL.get(name, "not in the file")
                )
            field.source.setText(source[:1].upper() + source[1:])
        self._show_choices(signal)

    def forget(self) -> None:
        """Lets go of a closed file's samples."""
        self._signal = None

    def ask_for(self, setting: str) -> None:
        editor = self.fields[setting].editor
        editor.setFocus(Qt.FocusReason.ShortcutFocusReason)
        if isinstance(editor, Picker):
            editor.showPopup()
        elif editor is self.bearing:
            self._choose_bearing()

    def _show_choices(self, signal: Signal) -> None:
        self.unit.clear()
        for unit in dict.fromkeys([None, *UNITS, signal.unit]):
            self.unit.addItem(unit_label(unit) if unit else "As in the file" if signal.unit else _UNSET, unit)
        self.unit.setCurrentIndex(max(self.unit.findData(signal.unit), 0))
        self.fields["sensitivity"].setVisible(signal.unit in RAW_UNITS)
        self.fields["sensitivity"].caption.setText(f"Sensitivity ({signal.unit}/g)")
        self.bearing.setText(no_mnemonic(signal.bearing.name) if signal.bearing else "Choose…")
        self._machines = list(dict.fromkeys([None, *MACHINE_CLASSES.values(), signal.machine]))
        self.machine.clear()
        self.machine.addItems([*(each.name if each else _UNSET for each in self._machines), "Own limits…"])
        self.machine.setCurrentIndex(self._machines.index(signal.machine))

    def _number_typed(self, name: str) -> None:
        editor = self.numbers[name]
        if not editor.isModified():
            return
        try:
            value = optional_number(editor.text(), _SUFFIXES.get(name))
            Settings(**{name: value})  # type: ignore[arg-type]
        except SettingError as error:
            set_tone(editor, "danger")
            self.problem.setText(f"{error} The result below still uses the earlier value.")
            self.problem.show()
            return
        editor.setModified(False)
        set_tone(editor, "")
        self.edited.emit(name, value)

    def _unit_chosen(self) -> None:
        if self._signal and self.unit.currentData() != self._signal.unit:
            self.edited.emit("unit", self.unit.currentData())

    def _machine_chosen(self, index: int) -> None:
        if self._signal is None:
            return
        if index < len(self._machines):
            self.edited.emit("machine", self._machines[index])
            return
        self.machine.setCurrentIndex(self._machines.index(self._signal.machine))
        dialog = LimitsDialog(self._signal.machine, self)
        dialog.chosen.connect(partial(self.edited.emit, "machine"))
        dialog.open()

    def _choose_bearing(self) -> None:
        if signal := self._signal:
            dialog = BearingDialog(signal.bearing, signal.shaft_rpm, self)
            dialog.chosen.connect(partial(self.edited.emit, "bearing"))
            dialog.open()
