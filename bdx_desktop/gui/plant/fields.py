"""Input fields that the plant's dialogs share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from datetime import datetime

from PySide6.QtCore import QDateTime, Qt, Signal
from PySide6.QtWidgets import QCompleter, QDateTimeEdit, QLineEdit, QPlainTextEdit, QPushButton

from bdx_desktop.domain.bearing import Bearing
from bdx_desktop.domain.errors import SettingError
from bdx_desktop.domain.plant import Point, Target
from bdx_desktop.gui.bearing_dialog import BearingDialog
from bdx_desktop.gui.typed_numbers import optional_number
from bdx_desktop.gui.widgets import Picker, no_mnemonic


class NumberField(QLineEdit):
    def __init__(self, caption: str, value: float | None, hint: str = "Not set") -> None:
        super().__init__("" if value is None else f"{value:.10g}", placeholderText=hint)
        self.setAccessibleName(caption)
        self._opening = self.text(), value

    @property
    def value(self) -> float | None:
        if self.text() == self._opening[0]:
            return self._opening[1]
        try:
            return optional_number(self.text())
        except SettingError as error:
            raise SettingError(f"{self.accessibleName()}: {error}") from error

    def value_or(self, default: float) -> float:
        return default if self.value is None else self.value


class MomentField(QDateTimeEdit):
    def __init__(self, moment: datetime) -> None:
        super().__init__(calendarPopup=True)
        self.setDisplayFormat("yyyy-MM-dd HH:mm")
        self.show_moment(moment)

    def show_moment(self, moment: datetime) -> None:
        self.setDateTime(QDateTime(*moment.timetuple()[:6]))
        self._opening = self.text(), moment

    @property
    def value(self) -> datetime:
        self.interpretText()
        return self._opening[1] if self.text() == self._opening[0] else datetime.fromisoformat(self.text())


class NoteField(QPlainTextEdit):
    def __init__(self, text: str = "", hint: str = "") -> None:
        super().__init__(tabChangesFocus=True, placeholderText=hint)
        self.setPlainText(text)
        self.setFixedHeight(64)


class BearingField(QPushButton):
    changed = Signal()

    def __init__(self, bearing: Bearing | None, shaft_rpm: Callable[[], float | None]) -> None:
        super().__init__(autoDefault=False)
        self.setProperty("role", "field")
        self._shaft_rpm = shaft_rpm
        self.set_value(bearing)
        self.clicked.connect(self._choose)

    def set_value(self, bearing: Bearing | None) -> None:
        self.value = bearing
        self.setText(no_mnemonic(bearing.name) if bearing else "Choose…")
        self.changed.emit()

    def _choose(self) -> None:
        dialog = BearingDialog(self.value, self._shaft_rpm(), self.window())
        dialog.chosen.connect(self.set_value)
        dialog.open()


class PointField(Picker):
    """One of the plant's points, found by typing any part of its name, or a new one as Machine/Point."""

    def __init__(self, points: Sequence[Point], current: Target | None = None) -> None:
        super().__init__(name="Point")
        self.setEditable(True)
        self.setInsertPolicy(Picker.InsertPolicy.NoInsert)
        self.setSizeAdjustPolicy(Picker.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumWidth(240)
        completer, editor = self.completer(), self.lineEdit()
        assert completer and editor
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        editor.setPlaceholderText("Choose one, or type Machine/Point")
        self.show_points(points)
        self.setEditText(str(current or ""))

    def show_points(self, points: Sequence[Point]) -> None:
        typed, self._points = self.currentText(), {each.full_path: each for each in points}
        self.clear()
        self.addItems(list(self._points))
        self.setEditText(typed)

    @property
    def point(self) -> Point | None:
        return self._points.get(self.currentText())

    @property
    def target(self) -> Target:
        return Target.of(self.point) if self.point else Target.parse(self.currentText())
