"""Finds what can be worked on screen, names it, and keeps count of what has been."""

import re
from collections import Counter

from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QGraphicsView,
    QLineEdit,
    QMenu,
    QMenuBar,
    QPlainTextEdit,
    QScrollBar,
    QSplitterHandle,
    QTabBar,
    QTextEdit,
    QWidget,
)

_KINDS = (
    QAbstractButton,
    QLineEdit,
    QPlainTextEdit,
    QTextEdit,
    QAbstractSpinBox,
    QComboBox,
    QTabBar,
    QAbstractItemView,
    QAbstractSlider,
    QGraphicsView,
    QSplitterHandle,
)


def open_windows():
    """Those that take input."""
    if only := QApplication.activePopupWidget() or QApplication.activeModalWidget():
        return [only]
    shown = [each for each in QApplication.topLevelWidgets() if each.isVisible() and each.windowTitle()]
    return sorted(shown, key=lambda each: type(each).__name__)


def controls_in(window):
    """Widgets, and the actions of its menus."""
    if isinstance(window, QMenu):
        return _actions([window])
    widgets, menus = [], []

    def walk(parent):
        for child in parent.children():
            if isinstance(child, QMenuBar):
                menus.extend(window.findChildren(QMenu))
            elif (
                isinstance(child, QWidget)
                and child.isVisible()
                and child.isEnabled()
                and not child.isWindow()
            ):
                if isinstance(child, _KINDS) and not child.size().isEmpty():
                    widgets.append(child)
                if not isinstance(child, QAbstractSpinBox):
                    walk(child)

    walk(window)
    return widgets + _actions([menu for menu in menus if path_to(menu.menuAction())])


def _actions(menus):
    return [each for menu in menus for each in menu.actions() if each.text() and each.isEnabled()]


def path_to(action):
    """The holders and actions that lead from the menu bar to an action; empty if it is not under the bar."""
    for holder in action.associatedObjects():
        if isinstance(holder, QMenuBar):
            return [(holder, action)]
        if isinstance(holder, QMenu) and (above := path_to(holder.menuAction())):
            return [*above, (holder, action)]
    return []


def caption_of(control):
    has_caption = isinstance(control, QAbstractButton | QAction)
    return control.text().replace("&", "").strip() if has_caption else ""


def name_of(control):
    """Such as "ListPage: search". It does not vary with the data on show."""
    attribute, owner = "", control.parent()
    while owner is not None and not (is_ours(owner) and not _is_mere_part(owner)):
        owner = owner.parent()
    if owner is not None:
        attribute = next((name for name, value in vars(owner).items() if value is control), "")
    caption = caption_of(control)
    if re.search(r"[/\\]|\.\w{2,3}$|^snapshots$|^route$|^logger$", caption):
        caption = "a recent file"
    label = "" if isinstance(control, QAction) else control.accessibleName()
    words = attribute or label or re.sub(r"[\d,]+", "#", caption) or type(control).__name__
    return f"{type(owner).__name__}: {'scroll bar' if isinstance(control, QScrollBar) else words}"


def is_ours(thing):
    return type(thing).__module__.startswith("bdx_desktop.")


def _is_mere_part(thing):
    return type(thing).__module__.endswith(".widgets") or type(thing).__name__ in ("Field", "Table", "Canvas")


class Coverage:
    def __init__(self):
        self.seen, self.used, self.shown_classes = set(), Counter(), set()

    def note_classes(self):
        for widget in QApplication.allWidgets():
            if widget.isVisible():
                self.shown_classes.update(type(widget).__mro__)

    def summary(self):
        return {
            "used": dict(sorted(self.used.items())),
            "seen but not used": sorted(self.seen - set(self.used)),
            "widget classes shown": _names(self.shown_classes),
            "widget classes never shown": _names(set(_descendants(QWidget)) - self.shown_classes),
        }


def _descendants(kind):
    for each in kind.__subclasses__():
        yield each
        yield from _descendants(each)


def _names(classes):
    prefix = "bdx_desktop.gui."
    return sorted(
        f"{each.__module__.removeprefix(prefix)}.{each.__name__}"
        for each in classes
        if each.__module__.startswith(prefix)
    )
