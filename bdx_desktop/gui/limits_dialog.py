"""The user's own severity zone limits."""

from __future__ import annotations

from PySide6.QtWidgets import QLineEdit, QWidget

from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.machine import MachineClass
from bdx_desktop.gui.dialog import Dialog, form
from bdx_desktop.gui.typed_numbers import typed_small_number
from bdx_desktop.gui.widgets import label

_BOUNDARIES = ("A to B (mm/s)", "B to C (mm/s)", "C to D (mm/s)")


class LimitsDialog(Dialog):
    def __init__(self, current: MachineClass | None, parent: QWidget) -> None:
        super().__init__("Own zone limits", "Use these limits", parent)
        texts = [f"{limit:g}" for limit in current.limits_mm_s] if current else ["", "", ""]
        self.limits = [QLineEdit(text) for text in texts]
        self.fill(
            label("The velocity RMS at which this machine passes from one zone to the next.", "muted"),
            form(dict(zip(_BOUNDARIES, self.limits, strict=True))),
        )

    def answer(self) -> MachineClass:
        if not all(editor.text().strip() for editor in self.limits):
            raise SettingError("Fill in all three limits.")
        low, middle, high = (typed_small_number(editor.text()) for editor in self.limits)
        return MachineClass(f"Own limits: {low:g} / {middle:g} / {high:g}", (low, middle, high))
