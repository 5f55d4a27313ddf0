"""What to listen to, and the settings to judge it by."""

from __future__ import annotations

from contextlib import suppress

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from bdx_desktop.domain.errors import BdxError
from bdx_desktop.domain.plant import Point
from bdx_desktop.domain.signal import Settings
from bdx_desktop.gui.plant.desk import PlantDesk
from bdx_desktop.gui.plant.fields import BearingField, NumberField
from bdx_desktop.gui.widgets import (
    Picker,
    card,
    column,
    label,
    row,
)
from bdx_desktop.readers.sound_card import Capture, Device, DeviceError
from bdx_desktop.workflows.live import LiveSettings

_RATES_HZ = (8000, 16000, 22050, 25600, 32000, 44100, 48000, 51200, 96000)
_MOST_CHANNELS = 32


class LiveForm(QWidget):
    edited = Signal()

    def __init__(self, desk: PlantDesk) -> None:
        super().__init__()
        self._desk = desk
        self.devices: list[Device] = []
        self._points: list[Point | None] = []
        self._names: list[str] = []
        self.device, self.rate, self.channel, self.point = Picker(), Picker(), Picker(), Picker()
        self.point.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.full_scale = NumberField("Full scale", None, "Not set")
        self.full_scale.setToolTip(
            "The acceleration that drives the input to its limit; needed for g and mm/s"
        )
        self.speed = NumberField("Shaft speed", None, "Needed")
        self.bearing = BearingField(None, self._shaft_rpm)
        fields = row(spacing=10)
        for caption, editor, share in (
            ("Input device", self.device, 5),
            ("Sample rate (Hz)", self.rate, 3),
            ("Channel", self.channel, 2),
            ("Full scale (g)", self.full_scale, 3),
            ("Point", self.point, 7),
            ("Shaft speed (rpm)", self.speed, 3),
            ("Bearing", self.bearing, 4),
        ):
            editor.setAccessibleName(caption)
            editor.setMinimumWidth(60)
            fields.addLayout(column(label(caption, "caption"), editor, spacing=2), share)
        self.setLayout(column(card(fields)))
        self.device.currentIndexChanged.connect(self._show_device)
        self.point.activated.connect(self._take_point)
        for edited in (self.speed.editingFinished, self.full_scale.editingFinished, self.bearing.changed):
            edited.connect(self.edited)
        desk.changed.connect(self._show_points)
        self._show_points()

    @property
    def chosen_point(self) -> Point | None:
        return self._points[self.point.currentIndex()]

    @property
    def settings(self) -> LiveSettings:
        machine = self.chosen_point.machine.machine_class if self.chosen_point else None
        typed = Settings(shaft_rpm=self.speed.value, bearing=self.bearing.value, machine=machine)
        return LiveSettings(typed, self.full_scale.value)

    def show_devices(self, devices: list[Device]) -> None:
        """The device stays chosen if it is still there, and then so do its rate and channel."""
        pickers = self.device, self.rate, self.channel
        chosen, self.devices = [each.currentText() for each in pickers], devices
        self.device.clear()
        self.device.addItems([each.name for each in devices])
        for picker, text in zip(pickers, chosen, strict=True) if self.device.findText(chosen[0]) >= 0 else ():
            picker.setCurrentText(text)

    def open_capture(self, name: str) -> Capture:
        if self.device.currentText() != name:
            raise DeviceError(f"{name or 'The device'} is not plugged in. Choose another, or plug it in.")
        device = self.devices[self.device.currentIndex()]
        return Capture(device, self.rate.currentData(), self.channel.currentIndex())

    def _shaft_rpm(self) -> float | None:
        with suppress(BdxError):
            return self.settings.signal.shaft_rpm
        return None

    def _show_device(self) -> None:
        self.rate.clear()
        self.channel.clear()
        if self.devices and self.device.currentIndex() >= 0:
            device = self.devices[self.device.currentIndex()]
            for rate_hz in sorted({*_RATES_HZ, round(device.usual_rate_hz)}):
                self.rate.addItem(str(rate_hz), rate_hz)
            self.rate.setCurrentText(str(round(device.usual_rate_hz)))
            self.channel.addItems([str(each + 1) for each in range(min(device.channels, _MOST_CHANNELS))])

    def _show_points(self) -> None:
        chosen, self._points = self.point.currentText(), [None, *self._desk.points]
        if (names := [each.full_path if each else "None" for each in self._points]) != self._names:
            self._names = names
            self.point.clear()
            self.point.addItems(names)
            self.point.setCurrentText(chosen)

    def _take_point(self) -> None:
        if point := self.chosen_point:
            self.speed.setText("" if point.defaults.shaft_rpm is None else f"{point.defaults.shaft_rpm:g}")
            self.bearing.set_value(point.settings.bearing)
        self.edited.emit()
