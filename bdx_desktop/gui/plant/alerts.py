"""Tells of the points that a watched folder has made worse."""

from collections.abc import Callable
from datetime import datetime

from PySide6.QtWidgets import QApplication, QFrame

from bdx_desktop.charts.plant_wording import alert_words
from bdx_desktop.domain.standing import Standing
from bdx_desktop.gui.widgets import IconLabel, button, label, row, set_tone

_SHOWN_ALERTS = 3


class AlertStrip(QFrame):
    """Above every view, and there until it is dismissed, so that an alert raised at night is seen."""

    def __init__(self, reveal: Callable[[int], object]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setObjectName("banner")
        set_tone(self, "danger")
        self._alerts: dict[int, str] = {}
        self.message = label(role="strong", wrap=True)
        self.show_button = button("Show", lambda: reveal(next(reversed(self._alerts))), "link")
        parts = (
            IconLabel("danger", "danger", 20),
            self.message,
            self.show_button,
            button("Dismiss", self.dismiss, "link"),
        )
        layout = row(*parts, margins=(12, 5))
        layout.setStretchFactor(self.message, 1)
        self.setLayout(layout)
        self.hide()

    def raise_for(self, standing: Standing) -> None:
        self._alerts.pop(standing.point.id, None)
        now = datetime.now()
        self._alerts[standing.point.id] = f"{now:%Y-%m-%d %H:%M}  {alert_words(standing, now)}"
        lines = list(reversed(self._alerts.values()))
        more = [f"And {len(lines) - _SHOWN_ALERTS} more; see Need action."] * (len(lines) > _SHOWN_ALERTS)
        self.message.setText("\n".join(lines[:_SHOWN_ALERTS] + more))
        self.show()
        QApplication.alert(self.window())
        QApplication.beep()

    def dismiss(self) -> None:
        self._alerts.clear()
        self.hide()
