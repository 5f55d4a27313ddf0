"""What the window shows while no file is open."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QWidget

from bdx_desktop.gui import style
from bdx_desktop.gui.widgets import (
    STRETCH,
    IconLabel,
    ShortLabel,
    button,
    clear,
    column,
    frame,
    label,
    row,
    set_tone,
)

_SHOWN_RECENT = 5
_HINTS = (
    "MAT, CSV, HDF5, WAV, UFF, TDMS and more. Files stay on this computer.",
    "A history is one bearing over time: a folder of its recordings, or a trend table.",
)


class Welcome(QWidget):
    open_requested = Signal()
    history_requested = Signal()
    demo_requested = Signal()
    new_plant_requested = Signal()
    plant_requested = Signal()
    recent_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        logo = label()
        logo.setPixmap(QIcon(str(style.APP_ICON)).pixmap(56, 56))
        tagline = label(
            "Find out whether a rolling bearing is damaged, where, and how long it will last.", "muted"
        )
        self.open_button = button("Open files…", self.open_requested.emit, "primary", "open")
        self.history_button = button("Open a history…", self.history_requested.emit)
        self.demo_button = button("Try the demo (simulated)", self.demo_requested.emit)
        lines: list[Sequence[QWidget]] = [
            [IconLabel("drop", "trace", 64)],
            [label("Drop vibration files or a history here", "title")],
            *([label(hint, "muted")] for hint in _HINTS),
            [label()],
            [self.open_button, self.history_button, self.demo_button],
        ]
        centred = (row(STRETCH, *parts, STRETCH) for parts in lines)
        self._zone = frame(column(*centred, spacing=4, margins=(30, 24)), "drop")
        self._recent = column(spacing=0)
        plant = row(
            label("To follow many machines over time:", "muted"),
            button("New plant…", self.new_plant_requested.emit, "link"),
            button("Open a plant…", self.plant_requested.emit, "link"),
            STRETCH,
        )
        heading = row(logo, column(label("BDX", "hero"), tagline, spacing=0), STRETCH, spacing=16)
        centre = frame(column(heading, self._zone, plant, self._recent, spacing=20))
        centre.setFixedWidth(620)
        self.setLayout(column(STRETCH, row(STRETCH, centre, STRETCH), STRETCH, margins=(0, 12)))

    def highlight(self, dragging: bool) -> None:
        set_tone(self._zone, "good" if dragging else "")

    def show_recent(self, paths: list[Path]) -> None:
        clear(self._recent)
        if paths:
            self._recent.addWidget(label("Recent files", "strong"))
        for path in paths[:_SHOWN_RECENT]:
            name = self.fontMetrics().elidedText(path.name, Qt.TextElideMode.ElideMiddle, 300)
            link = button(name, partial(self.recent_chosen.emit, path), "link")
            self._recent.addWidget(frame(row(link, ShortLabel(str(path.parent), "caption"), STRETCH)))
