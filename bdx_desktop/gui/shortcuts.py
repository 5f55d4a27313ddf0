"""The list of keyboard shortcuts, read from the menus."""

from __future__ import annotations

from collections.abc import Iterator

from PySide6.QtWidgets import QMenu, QWidget

from bdx_desktop.gui.dialog import Panel, form
from bdx_desktop.gui.widgets import STRETCH, Part, button, column, label, row


class Shortcuts(Panel):
    def __init__(self, columns: list[list[QMenu]], parent: QWidget) -> None:
        super().__init__("Keyboard shortcuts", parent)
        lists = (column(*(part for menu in menus for part in _listed(menu)), STRETCH) for menus in columns)
        hint = label("On a plot, the wheel zooms, dragging pans and a double click resets.", "muted")
        self.lay_out([row(*lists, spacing=32)], row(hint, STRETCH, button("Close", self.close)))


def _listed(menu: QMenu) -> Iterator[Part]:
    yield label(menu.title().replace("&", ""), "value")
    yield form(
        {
            action.iconText().rstrip("…"): label(keys, "strong")
            for action in menu.actions()
            if (keys := action.shortcut().toString())
        }
    )
