"""Mouse and keyboard. Events enter at the window, so Qt decides on focus, hits, popups and modality."""

from pyqtgraph import InfiniteLine
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDragLeaveEvent, QDropEvent, QInputMethodEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QGraphicsView,
    QHeaderView,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QScrollArea,
    QTabBar,
    QTextBrowser,
)
from shiboken6 import isValid

from .controls import path_to

SANE = (
    "1800",
    "12000",
    "60",
    "100",
    "3",
    "9",
    "39",
    "0.4",
    "6205",
    "Pump/DE",
    "10 min",
    "{machine} {point} {date}",
)
ABSURD = (
    "",
    " ",
    "0",
    "-1",
    "1e-6",
    "1e-11",
    "1e-320",
    "999999",
    "1e10",
    "1e12",
    "1e999",
    "nan",
    "inf",
    "1,5.2",
)
ODD = (
    *(
        "9" * 400,
        "x" * 30_000,
        "<b>é&{x",
        "=1+1",
        "a/b",
        "..",
        "%s{0}",
        "*(",
        "'\"",
        "👩‍🔬",
        "\u202eאב",
        "a\0b",
    ),
    *("٣", "²", "0001-01-01", "9999-12-31", "9999999 days", "two\nlines", "{n}{n}*{rpm}*{load}"),
)
# Nothing here erases or pastes, so a field never holds a part of a path: that would lie outside the workshop.
KEYS = (
    *(Qt.Key_Tab, Qt.Key_Backtab, Qt.Key_Up, Qt.Key_Down, Qt.Key_Left, Qt.Key_Right, Qt.Key_Home, Qt.Key_End),
    *(Qt.Key_PageUp, Qt.Key_PageDown, Qt.Key_Return),
)


class OutOfReach(Exception):
    """The control is covered, or has gone since it was chosen."""


class Hands:
    def __init__(self, random):
        self._random = random

    def work(self, control, careful=False):
        """Uses a control in one of the ways that suit it, and says how."""
        pick = self._random.choice
        if isinstance(control, QAction):
            return self._choose(control)
        if isinstance(control, QAbstractButton):
            at = QPoint(min(10, control.width() // 2), control.height() // 2)
            return self.click(control, at, twice=not careful and self._random.random() < 0.05)
        if isinstance(control, QLineEdit | QPlainTextEdit | QAbstractSpinBox):
            return self._type(control, pick(pick([SANE, SANE, ABSURD, ODD])))
        if isinstance(control, QTabBar):
            return self.click(control, control.tabRect(self._random.randrange(control.count() or 1)).center())
        if isinstance(control, QHeaderView):
            return pick([self.click, self._drag])(control.viewport())
        if isinstance(control, QAbstractItemView):
            return self._pick_row(control)
        if isinstance(control, QGraphicsView):
            return (
                self.click(control.viewport(), control.rect().center())
                if careful
                else self._work_plot(control)
            )
        if isinstance(control, QTextBrowser):
            return self._follow_link(control)
        return pick([self.click, self.click, self._drag, self._wheel])(control)

    def click(self, widget, at=None, twice=False, modifier=Qt.NoModifier):
        window, at = self._aim(widget, at)
        QTest.mouseMove(window, at)
        (QTest.mouseDClick if twice else QTest.mouseClick)(window, Qt.LeftButton, modifier, at)
        return "double click" if twice else "click"

    def press(self, window, key, modifier=Qt.NoModifier):
        _activate(window)
        QTest.keyClick(window.windowHandle(), key, modifier)
        return f"press {key.name}"

    def drop(self, window, paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        how = window.rect().center(), Qt.CopyAction, data, Qt.LeftButton, Qt.NoModifier
        QApplication.sendEvent(window, QDragEnterEvent(*how))
        QApplication.sendEvent(window, QDropEvent(*how) if self._random.random() < 0.9 else QDragLeaveEvent())

    def _aim(self, widget, at=None):
        _activate(_present(widget).window())
        ancestor = _present(widget).parentWidget()
        while ancestor is not None and at is not None and not widget.visibleRegion().contains(at):
            if isinstance(ancestor, QScrollArea) and ancestor.widget().isAncestorOf(widget):
                ancestor.ensureVisible(*widget.mapTo(ancestor.widget(), at).toTuple())
            ancestor = ancestor.parentWidget()
        at = self._anywhere(widget) if at is None else at
        window = widget.window()
        at = widget.mapTo(window, at)
        hit = window.childAt(at) or window
        if not (window.rect().contains(at) and (hit is widget or widget.isAncestorOf(hit))):
            raise OutOfReach
        return window.windowHandle(), at

    def _anywhere(self, widget):
        box = widget.visibleRegion().boundingRect()
        if box.isEmpty():
            raise OutOfReach
        between = self._random.randint
        return QPoint(between(box.left(), box.right()), between(box.top(), box.bottom()))

    def _choose(self, action):
        if menu := QApplication.activePopupWidget():
            steps = [(menu, action)]
        elif action.shortcut().isEmpty() or self._random.random() < 0.3:
            steps = path_to(action)
        else:
            keys = action.shortcut()[0]
            return self.press(path_to(action)[0][0].window(), keys.key(), keys.keyboardModifiers())
        for holder, each in steps:
            if isinstance(holder, QMenu) and not holder.isVisible():
                self.press(QApplication.activePopupWidget() or _present(holder), Qt.Key_Right)
            if not isValid(each):
                raise OutOfReach
            self.click(holder, holder.actionGeometry(each).center())
        return "choose"

    def _type(self, editor, text):
        self.click(editor, QPoint(6, editor.height() // 2))
        window = _present(editor).window()
        if QApplication.activePopupWidget() or not editor.hasFocus():
            raise OutOfReach
        if isinstance(editor, QAbstractSpinBox):
            text = self._random.choice([text, "1752-09-14 00:00", "9999-12-31 23:59", "2024-02-01 00:00"])
        self.press(window, Qt.Key_A, Qt.ControlModifier)
        if not text:
            self.press(window, Qt.Key_Backspace)
        elif len(text) < 20 and text.isascii() and text.isprintable():
            QTest.keyClicks(_present(editor), text)
        else:
            typed = QInputMethodEvent()
            typed.setCommitString(text)
            QApplication.sendEvent(_present(editor), typed)
        ending = self._random.choice([Qt.Key_Tab, Qt.Key_Tab, Qt.Key_Return, None])
        return f"type {text[:24]!r}, {ending and self.press(_present(window), ending)}"

    def _pick_row(self, view):
        area = view.viewport()
        spots = [self._anywhere(area) for _ in range(12)]
        at = next((spot for spot in spots if view.indexAt(spot).isValid()), spots[0])
        if view.indexAt(at).data(Qt.CheckStateRole) is not None:
            at = view.visualRect(view.indexAt(at)).center()
            at.setX(view.visualRect(view.indexAt(at)).left() + 10)
        modifier = self._random.choice([Qt.NoModifier] * 6 + [Qt.ControlModifier, Qt.ShiftModifier])
        row = view.indexAt(at).row()
        if self._random.random() < 0.15 and not QApplication.activePopupWidget():
            return f"{self._right_click(area, at)} row {row}"
        return f"{self.click(area, at, self._random.random() < 0.15, modifier)} row {row}"

    def _work_plot(self, view):
        area = view.viewport()
        lines = [each for each in view.scene().items() if isinstance(each, InfiniteLine) and each.isVisible()]
        if lines and self._random.random() < 0.5:
            x = view.mapFromScene(self._random.choice(lines).scenePos()).x()
            return f"{self._drag(area, QPoint(x, area.height() // 2))} a marker"
        return self._random.choice([self.click, self._drag, self._wheel, self._wheel, self._double_click])(
            area
        )

    def _follow_link(self, browser):
        spots = (self._anywhere(browser.viewport()) for _ in range(500))
        link = next((spot for spot in spots if browser.anchorAt(spot)), None)
        return self.click(browser.viewport(), link) if link else self._wheel(browser.viewport())

    def _right_click(self, widget, at=None):
        window, at = self._aim(widget, at)
        QTest.mouseClick(window, Qt.RightButton, Qt.NoModifier, at)
        return "right click"

    def _double_click(self, widget):
        return self.click(widget, twice=True)

    def _drag(self, widget, at=None):
        window, at = self._aim(widget, at)
        way = QPoint(self._random.randint(-200, 200), self._random.randint(-100, 100))
        QTest.mouseMove(window, at)
        QTest.mousePress(window, Qt.LeftButton, Qt.NoModifier, at)
        for step in (1, 2, 3):
            QTest.qWait(11)  # pyqtgraph drops moves that come faster than 100 a second.
            if not isValid(window):
                QTest.mouseRelease(
                    QApplication.topLevelWindows()[0], Qt.LeftButton, Qt.NoModifier, QPoint(1, 1)
                )
                raise OutOfReach
            QTest.mouseMove(window, at + way * step)
        QTest.mouseRelease(window, Qt.LeftButton, Qt.NoModifier, at + way * 3)
        return f"drag by {(way * 3).toTuple()}"

    def _wheel(self, widget):
        window, at = self._aim(widget)
        notches = self._random.choice([-200, -20, -1, 1, 5, 20, 200])
        QTest.wheelEvent(window, QPointF(at), QPoint(0, 120 * notches))
        return f"wheel {notches}"


def _present(widget):
    if not (isValid(widget) and widget.isVisible()):
        raise OutOfReach
    return widget


def _activate(window):
    if not (QApplication.focusWindow() is window.windowHandle() or QApplication.activePopupWidget()):
        window.windowHandle().requestActivate()
        QApplication.processEvents()
        _present(window)
