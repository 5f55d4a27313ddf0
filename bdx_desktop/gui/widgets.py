"""Small parts that the window is built from. None of them reads its text as markup."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from html import escape
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QComboBox,
    QFileDialog,
    QFrame,
    QGridLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from bdx_desktop.gui import style

STRETCH = None
_SHORTEST_STUB = 8
Part = QWidget | QLayout | None


def set_tone(widget: QWidget, tone: str) -> None:
    """Colour a widget as "good", "warning", "danger" or "neutral"; an empty tone clears that."""
    if (widget.property("tone") or "") != tone:
        widget.setProperty("tone", tone)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def plain_tip(text: str) -> str:
    """Tool tips have no plain-text mode."""
    return f"<qt>{escape(text)}</qt>" if text else ""


def no_mnemonic(text: str) -> str:
    return text.replace("&", "&&")


def label(text: str = "", role: str = "", tone: str = "", wrap: bool = False) -> QLabel:
    result = QLabel()
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setText(text)
    result.setProperty("role", role)
    result.setProperty("tone", tone)
    if wrap:
        result.setWordWrap(True)
        result.setMinimumWidth(40)
        result.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return result


class ShortLabel(QLabel):
    """One line that shortens itself to fit, with the whole text as its tool tip."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(text.replace("\n", " "))
        self.setToolTip(plain_tip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width() + 1)
        if text == self.text() or len(text) > _SHORTEST_STUB:
            with QPainter(self) as painter:
                painter.drawText(self.rect(), self.alignment(), text)


class IconLabel(QWidget):
    """An icon in a tone's colour, which follows the theme."""

    def __init__(self, name: str, tone: str, size: int) -> None:
        super().__init__()
        self.setFixedSize(size, size)
        self.set_icon(name, tone)

    def set_icon(self, name: str, tone: str) -> None:
        self._name, self._tone = name, tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            style.icon(self._name, style.palette().inks[self._tone]).paint(painter, self.rect())


class Picker(QComboBox):
    """A drop-down list that a passing scroll wheel cannot change."""

    def __init__(self, items: Iterable[tuple[str, object]] = (), name: str = "") -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMaxVisibleItems(16)
        for text, value in items:
            self.addItem(text, value)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 30)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def button(text: str, action: Callable[[], object], role: str = "", icon: str = "") -> QPushButton:
    result = QPushButton(no_mnemonic(f" {text}" if icon else text))
    result.setProperty("role", role)
    result.setAutoDefault(False)
    if icon:
        result.setIcon(style.icon(icon, "#ffffff") if role == "primary" else style.icon(icon))
    result.clicked.connect(lambda: action())
    return result


def tool(icon: str, tip: str) -> QToolButton:
    result = QToolButton()
    result.setIcon(style.icon(icon))
    result.setToolTip(tip)
    result.setAccessibleName(tip)
    return result


def chip(text: str) -> QToolButton:
    result = QToolButton()
    result.setText(text)
    result.setCheckable(True)
    result.setProperty("role", "choice")
    return result


class Choice(QWidget):
    """A row of options of which one is on."""

    changed = Signal(str)

    def __init__(self, options: Iterable[str], value: str = "") -> None:
        super().__init__()
        self.buttons = {str(option): chip(option) for option in options}
        self._group = QButtonGroup(self)
        for each in self.buttons.values():
            self._group.addButton(each)
        self.buttons.get(value, next(iter(self.buttons.values()))).setChecked(True)
        self._group.buttonToggled.connect(self._toggled)
        self.setLayout(row(*self.buttons.values(), spacing=2))

    @property
    def value(self) -> str:
        return self._group.checkedButton().text()

    def advance(self) -> None:
        usable = [each for each in self.buttons.values() if each.isEnabled() or each.isChecked()]
        current = next(index for index, each in enumerate(usable) if each.isChecked())
        usable[(current + 1) % len(usable)].setChecked(True)

    def _toggled(self, _: QToolButton, checked: bool) -> None:
        if checked:
            self.changed.emit(self.value)


def _filled(layout: QBoxLayout, parts: Iterable[Part], spacing: int, margins: tuple[int, int]) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins, *margins)
    for part in parts:
        if part is STRETCH:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def row(*parts: Part, spacing: int = 8, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margins)


def column(*parts: Part, spacing: int = 8, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margins)


def frame(layout: QLayout, role: str = "", tone: str = "") -> QFrame:
    result = QFrame()
    result.setProperty("role", role)
    result.setProperty("tone", tone)
    result.setLayout(layout)
    return result


def card(*parts: Part, tone: str = "", spacing: int = 6) -> QFrame:
    return frame(column(*parts, spacing=spacing, margins=(14, 11)), "card", tone)


def figures(items: Sequence[tuple[str, str]], columns: int, tones: dict[str, str] | None = None) -> QLayout:
    """A grid of values, each under its caption."""
    grid = QGridLayout()
    grid.setVerticalSpacing(6)
    for index, (caption, value) in enumerate(items):
        shown = label(value, "value", (tones or {}).get(caption, ""))
        grid.addLayout(column(label(caption, "caption"), shown, spacing=0), *divmod(index, columns))
    return grid


class Field(QWidget):
    """An editor, between its caption and a line that says where its value came from."""

    def __init__(self, caption: str, editor: QWidget) -> None:
        super().__init__()
        self.editor = editor
        self.caption, self.source = ShortLabel(caption, "caption"), ShortLabel(role="small")
        editor.setAccessibleName(caption)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        editor.setMinimumWidth(60)
        self.setLayout(column(self.caption, editor, self.source, spacing=2))


def scrolling(content: QWidget) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setWidget(content)
    return area


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def ask_save_path(parent: QWidget, title: str, suggestion: Path) -> Path | None:
    """The dialog adds the suffix itself, so that its overwrite question is about the real name."""
    suffix = suggestion.suffix[1:]
    dialog = QFileDialog(parent, title, str(suggestion.parent), f"{suffix.upper()} files (*.{suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    dialog.selectFile(suggestion.name)
    chosen = dialog.selectedFiles() if dialog.exec() else []
    dialog.deleteLater()
    return Path(chosen[0]) if chosen else None
