"""Messages in place: the banner below the page, and the progress of long work."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from bdx_desktop.domain.errors import BdxError, Cancelled
from bdx_desktop.gui.widgets import IconLabel, ShortLabel, button, label, row, set_tone, tool
from bdx_desktop.gui.worker import Workers

_REFRESH_MS = 50
_GOOD_NEWS_MS = 30_000


class Banner(QFrame):
    """Good news goes by itself, and gives the page its room back. Anything else stays until dismissed."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setObjectName("banner")
        self.message = label(wrap=True)
        self._icon = IconLabel("good", "good", 20)
        self._saved = Path()
        self._open = button("Open", self._open_saved, "link")
        dismiss = tool("close", "Dismiss")
        dismiss.clicked.connect(self.hide)
        layout = row(self._icon, self.message, self._open, dismiss, margins=(12, 5))
        layout.setStretchFactor(self.message, 1)
        self.setLayout(layout)
        self.expiry = QTimer(self, singleShot=True, interval=_GOOD_NEWS_MS)
        self.expiry.timeout.connect(self.hide)
        self.hide()

    def tell(self, text: str, tone: str = "good") -> None:
        self.message.setText(text)
        self._icon.set_icon(tone, tone)
        self._open.hide()
        set_tone(self, tone)
        (self.expiry.start if tone == "good" else self.expiry.stop)()
        self.show()

    def show_error(self, error: BdxError) -> None:
        self.tell(str(error), "neutral" if isinstance(error, Cancelled) else "danger")

    def show_saved(self, path: Path, warning: str = "") -> None:
        self._saved = path
        self.tell(f"Saved {path}\n{warning}".strip(), "warning" if warning else "good")
        self._open.show()

    def _open_saved(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._saved)))


class Activity(QWidget):
    """What is running, how far it is, and Cancel."""

    def __init__(self, workers: Workers) -> None:
        super().__init__()
        self._workers = (workers.analysis, workers.background, workers.plant)
        self.message = ShortLabel("Ready", "caption")
        self.bar = QProgressBar()
        self.bar.setTextVisible(False)
        self.bar.setFixedWidth(160)
        self.cancel_button = button("Cancel", self.cancel, "link")
        layout = row(self.message, self.bar, self.cancel_button, margins=(10, 0))
        layout.setStretchFactor(self.message, 1)
        self.setLayout(layout)
        self.setFixedHeight(22)
        self._soon = QTimer(self, singleShot=True, interval=_REFRESH_MS)
        self._soon.timeout.connect(self._refresh)
        for worker in self._workers:
            worker.changed.connect(self._refresh_soon)
        self._refresh()

    def cancel(self) -> None:
        for worker in self._workers:
            worker.cancel_all()

    def _refresh_soon(self) -> None:
        """The bar repaints the window at once, and a job may report thousands of times a second."""
        if not self._soon.isActive():
            self._soon.start()

    def _refresh(self) -> None:
        tasks = [task for worker in self._workers for task in worker.tasks]
        self.bar.setVisible(bool(tasks))
        self.cancel_button.setVisible(bool(tasks))
        if not tasks:
            self.message.setText("Ready")
            return
        waiting = f" ({len(tasks) - 1} more to do)" if len(tasks) > 1 else ""
        self.message.setText(f"{tasks[0].message}…{waiting}")
        self.bar.setValue(round(100 * tasks[0].fraction))
