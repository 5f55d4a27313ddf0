"""Play, pause and seek."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QElapsedTimer, Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QSlider

from bdx_desktop.gui import style
from bdx_desktop.gui.widgets import Picker, button, label, row

_FRAME_MS = 16
_SLIDER_STEPS = 10_000


class Transport(QFrame):
    """The position follows the clock, so a slow frame skips ahead and never slows the playback."""

    moved = Signal(float)

    def __init__(self, describe: Callable[[float], str] | None = None) -> None:
        """`describe` words a position, where it is not simply seconds."""
        super().__init__()
        self._describe = describe or self._in_seconds
        self.setProperty("role", "card")
        self.position_s = self._duration_s = 0.0
        self._clock = QElapsedTimer()
        self._timer = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._advance)
        self.play_button = button("Play", self.toggle, "primary", "play")
        self.play_button.setFixedWidth(92)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, _SLIDER_STEPS)
        self.slider.setSingleStep(_SLIDER_STEPS // 100)
        self.slider.setPageStep(_SLIDER_STEPS // 10)
        self.slider.setAccessibleName("Position")
        self.slider.valueChanged.connect(self._slid)
        self._time = label(role="caption")
        self._time.setMinimumWidth(84)
        self.speed = Picker(
            ((f"{speed:g}× speed", speed) for speed in (4.0, 1.0, 0.25, 0.05)), "Playback speed"
        )
        self.speed.setCurrentIndex(1)
        self.setLayout(row(self.play_button, self.slider, self._time, self.speed, spacing=12, margins=(8, 6)))

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def load(self, duration_s: float) -> None:
        self.pause()
        self._duration_s = duration_s
        self.setEnabled(duration_s > 0)
        self.seek(0.0)

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        elif self._duration_s:
            if self.position_s >= self._duration_s:
                self.seek(0.0)
            self._clock.start()
            self._timer.start()
            self._name_button("Pause")

    def pause(self) -> None:
        self._timer.stop()
        self._name_button("Play")

    def seek(self, position_s: float) -> None:
        self.position_s = min(max(position_s, 0.0), self._duration_s)
        self.slider.blockSignals(True)
        self.slider.setValue(round(_SLIDER_STEPS * self.position_s / (self._duration_s or 1)))
        self.slider.blockSignals(False)
        self._time.setText(self._describe(self.position_s))
        self.moved.emit(self.position_s)

    def _in_seconds(self, position_s: float) -> str:
        return f"{position_s:.2f} / {self._duration_s:.2f} s"

    def _name_button(self, action: str) -> None:
        self.play_button.setText(f" {action}")
        self.play_button.setIcon(style.icon(action.lower(), "#ffffff"))

    def _slid(self, value: int) -> None:
        self.seek(value / _SLIDER_STEPS * self._duration_s)

    def _advance(self) -> None:
        elapsed_s = self._clock.restart() / 1000
        if not self.slider.isSliderDown():
            self.seek(self.position_s + elapsed_s * self.speed.currentData())
            if self.position_s >= self._duration_s:
                self.pause()
