"""The light and dark themes, and the icons."""

from __future__ import annotations

from enum import StrEnum
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

from bdx_desktop.charts.palette import DARK, FONT_FAMILY, FONT_FILES, LIGHT, Palette
from bdx_desktop.locations import RESOURCES_DIR

APP_ICON = RESOURCES_DIR / "icon.svg"
_ICONS = RESOURCES_DIR / "icons"
_ICON_GREY = "#7d8a9c"
_TONES = ("good", "warning", "danger", "neutral")


class Theme(StrEnum):
    SYSTEM = "System"
    LIGHT = "Light"
    DARK = "Dark"


def palette() -> Palette:
    """The colours of the theme in use."""
    return DARK if QApplication.palette().window().color().name() == DARK.window else LIGHT


def font(pixels: int, bold: bool = False) -> QFont:
    chosen = QFont(FONT_FAMILY)
    chosen.setPixelSize(pixels)
    chosen.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return chosen


@cache
def icon(name: str, colour: str = _ICON_GREY) -> QIcon:
    drawing = (_ICONS / f"{name}.svg").read_text(encoding="utf-8").replace(_ICON_GREY, colour)
    renderer, result = QSvgRenderer(drawing.encode()), QIcon()
    for size in (16, 20, 32, 40, 64, 128):
        picture = QPixmap(size, size)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            renderer.render(painter)
        for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):
            result.addPixmap(picture, mode)
    return result


@cache
def _install_font() -> None:
    for path in FONT_FILES.values():
        QFontDatabase.addApplicationFont(str(path))
    QApplication.setStyle("Fusion")
    QApplication.setFont(font(13))


def apply_theme(theme: Theme, window: QWidget) -> None:
    """Styles the window and all that it parents. Qt takes five times as long to restyle the application."""
    _install_font()
    system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    colours = DARK if theme is Theme.DARK or (theme is Theme.SYSTEM and system_is_dark) else LIGHT
    if colours is not palette() or not window.styleSheet():
        QApplication.setPalette(_qt_palette(colours))
        window.setStyleSheet(_style_sheet(colours))


def _qt_palette(colours: Palette) -> QPalette:
    role = QPalette.ColorRole
    result = QPalette(QColor(colours.surface), QColor(colours.window))
    for colour, roles in (
        (colours.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (colours.surface, (role.Base, role.ToolTipBase)),
        (colours.window, (role.AlternateBase,)),
        (colours.muted, (role.PlaceholderText,)),
        (colours.accent, (role.Highlight, role.Link, role.Accent)),
        ("#ffffff", (role.HighlightedText,)),
    ):
        for each in roles:
            result.setColor(each, QColor(colour))
    return result


def _style_sheet(colours: Palette) -> str:
    template = (RESOURCES_DIR / "window.qss").read_text(encoding="utf-8")
    values = {
        **vars(colours),
        "link": colours.inks["trace"] if colours is DARK else colours.accent,
        "hover": colours.tint(colours.text, 0.06),
        "selected": colours.tint(colours.accent, 0.16),
        "faint": colours.tint(colours.muted, 0.55),
        "icons": _ICONS.as_posix(),
    }
    for tone in _TONES:
        ink = colours.inks[tone]
        values |= {
            tone: ink,
            f"{tone}_fill": colours.tint(ink, 0.08),
            f"{tone}_edge": colours.tint(ink, 0.35),
        }
    return Template(template).substitute(values)
