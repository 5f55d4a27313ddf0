"""The wizard's third page: where each run's damage began, and where its life ended."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from bdx_desktop.charts.life_charts import ONSET_INK
from bdx_desktop.charts.tuning_charts import END_INK, review_chart, review_times
from bdx_desktop.gui import style
from bdx_desktop.gui.plot import Plot
from bdx_desktop.gui.tuning.parts import Page, Table
from bdx_desktop.gui.tuning.shelf import Entry
from bdx_desktop.gui.widgets import button, row

if TYPE_CHECKING:
    from bdx_desktop.gui.tuning.wizard import TuningWizard


class ReviewPage(Page):
    step = "Review"

    def __init__(self, wizard: TuningWizard) -> None:
        super().__init__(
            wizard,
            "Are the markers in the right place?",
            "The onset belongs where the level starts its lasting rise, and the end where the bearing failed "
            "or came out. Drag a marker only if it is clearly wrong.",
        )
        self._entries: list[Entry] = []
        self.table = Table(("Run",))
        self.table.setFixedWidth(220)
        self.reset = button("Reset the markers", self._reset, "link")
        self.plot = Plot(wizard.context, self.reset)
        self.onset, self.end = pg.InfiniteLine(movable=True), pg.InfiniteLine(movable=True)
        for handle in (self.onset, self.end):
            handle.setCursor(Qt.CursorShape.SizeHorCursor)
            handle.addMarker("<|>", 0.5, 9)
            handle.sigPositionChangeFinished.connect(partial(self._dropped, handle is self.onset))
            self.plot.canvas.box.addItem(handle, ignoreBounds=True)
        body = row(self.table, self.plot)
        self.fill(body, grows=body)
        self.table.itemSelectionChanged.connect(self._draw)
        self.shelf.changed.connect(self._refresh)

    @property
    def selected(self) -> Entry:
        return self._entries[max(self.table.currentRow(), 0)]

    def initializePage(self) -> None:
        self._entries = [entry for entry in self.shelf.entries if entry.run is not None]
        self.table.setRowCount(len(self._entries))
        self.table.selectRow(0)
        self._refresh(None)
        self._draw()

    def cleanupPage(self) -> None:
        self._entries = []

    def isComplete(self) -> bool:
        return not self.shelf.is_busy and any(entry.is_usable and entry.failed for entry in self._entries)

    def _refresh(self, changed: Entry | None) -> None:
        if self._entries and changed is None:
            for index, entry in enumerate(self._entries):
                self.table.put(index, 0, entry.name, entry.status[1])
            if not self.shelf.is_busy:
                self._draw(keep_view=True)
            self.completeChanged.emit()

    def _draw(self, keep_view: bool = False) -> None:
        if not self._entries:
            return
        entry = self.selected
        assert entry.run is not None
        x, last = review_times(entry.run)[1], len(entry.run) - 1
        end = last if entry.end_index is None else min(entry.end_index, last)
        onset = None if entry.shown_onset is None else min(entry.shown_onset, last)
        self.plot.show_chart(review_chart(entry.run, onset, end, bool(entry.failed)), keep_view)
        for handle, index, ink in ((self.onset, onset or 0, ONSET_INK), (self.end, end, END_INK)):
            handle.setPen(style.palette().inks[ink], width=2)
            handle.setHoverPen(style.palette().inks[ink], width=4)
            handle.setBounds((x[min(1, last)], x[-1]))
            handle.setValue(x[index] if onset or handle is self.end else x[-1] / 10)
        self.reset.setVisible((entry.onset_index, entry.end_index) != (None, None))
        words, tone = entry.status
        if onset is None and entry.concern:
            words = (
                "No onset was found, so this run is not used. If you can see one, drag the left marker to it."
            )
        self.tell(words, tone)

    def _dropped(self, is_onset: bool, handle: pg.InfiniteLine) -> None:
        entry = self.selected
        assert entry.run is not None
        index = int(np.abs(review_times(entry.run)[1] - handle.value()).argmin())
        if is_onset:
            entry.onset_index = index
        else:
            entry.end_index = index
        self.shelf.changed.emit(entry)
        self.shelf.check()

    def _reset(self) -> None:
        self.selected.onset_index = self.selected.end_index = None
        self.shelf.check()
